//! A kill, a full disk, a read-only folder and a closed pipe lose nothing, and leave nothing half written.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Output};

use super::{REPORTS, available, errors, fxi_in, workplace};
use crate::scratch::Scratch;
use crate::support::files_below;

/// Each writes a file of more than 512 bytes, where there is none or over the file `old`.
const WRITERS: [&str; 12] = [
    "check fixable.py --fix",
    "split run.log --out .",
    "view graph.py --out old --force",
    "diff graph.py graph.py --html old --force",
    "extract graph.py --out old --force",
    "cost graph.py --svg old --force",
    "dry-run plan.yaml --trace old --force",
    "spec build conv* --out .",
    "spec workload mm --out .",
    "ingest graph.py --into . --model s/infer/m",
    "inputs graph.py --save old --force",
    "reduce broken.py --repro --out old --force -- grep -q mm.default {}",
];

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn files(scratch: &Scratch) -> Files {
    let entry = |path: PathBuf| {
        (
            path.strip_prefix(scratch.root()).unwrap().into(),
            fs::read(path).unwrap(),
        )
    };
    files_below(scratch.root().as_ref())
        .into_iter()
        .map(entry)
        .collect()
}

fn prepared() -> Scratch {
    let scratch = workplace();
    scratch.write("old", "what was here before");
    scratch
}

/// Runs the command after a line of the shell.
fn after(setting: &str, scratch: &Scratch, command: &str) -> Output {
    let mut shell = Command::new("sh");
    shell
        .args([
            "-c",
            &format!("{setting} \"$@\""),
            "sh",
            env!("CARGO_BIN_EXE_fxi"),
        ])
        .args(command.split(' '));
    shell.current_dir(scratch.root()).output().unwrap()
}

fn assert_refused(output: &Output, cause: &str, command: &str) {
    assert!(
        output.status.code() == Some(2) && errors(output).contains(cause),
        "{command}: {}",
        errors(output)
    );
}

#[test]
fn a_kill_or_a_full_disk_within_a_write_leaves_each_file_old_or_whole() {
    for command in available(&WRITERS) {
        let scratch = prepared();
        let before = files(&scratch);
        // Past this size a write fails as on a full disk, or, unless the signal is ignored, kills the process.
        assert_refused(
            &after("trap '' XFSZ; ulimit -f 1; exec", &scratch, command),
            "file too large",
            command,
        );
        assert!(
            after("ulimit -c 0; ulimit -f 1; exec", &scratch, command)
                .status
                .signal()
                .is_some(),
            "{command}"
        );
        let interrupted = files(&scratch);

        let undisturbed = prepared();
        for scratch in [&scratch, &undisturbed] {
            assert!(
                fxi_in(scratch, command).output().unwrap().status.success(),
                "{command}"
            );
        }
        let whole = files(&undisturbed);
        assert!(
            whole != before && files(&scratch) == whole,
            "{command}: the next run does not complete it"
        );
        assert!(
            before.keys().all(|path| interrupted.contains_key(path)),
            "{command}"
        );
        for (path, contents) in &interrupted {
            assert!(
                [before.get(path), whole.get(path)].contains(&Some(contents)),
                "{command}: {}",
                path.display()
            );
        }
    }
}

#[test]
fn a_read_only_folder_is_an_error_that_changes_nothing() {
    for command in available(&WRITERS) {
        let scratch = prepared();
        let (before, is_root) = (
            files(&scratch),
            fs::metadata(scratch.root()).unwrap().uid() == 0,
        );
        fs::set_permissions(scratch.root(), Permissions::from_mode(0o555)).unwrap();
        let unprivileged = "exec setpriv --bounding-set=-dac_override --inh-caps=-dac_override";
        let output = after(
            if is_root { unprivileged } else { "exec" },
            &scratch,
            command,
        );
        fs::set_permissions(scratch.root(), Permissions::from_mode(0o755)).unwrap();
        assert_refused(&output, "permission denied", command);
        assert!(files(&scratch) == before, "{command}");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_standard_output_is_one() {
    let others = [
        "normalize graph.py",
        "extract graph.py",
        "view graph.py",
        "check fixable.py --diff",
        "explain",
        "man",
    ];
    let scratch = workplace();
    for command in available(&[&REPORTS[..], &others].concat()) {
        let (_, closed) = std::io::pipe()
            .map(|(reader, writer)| (drop(reader), writer))
            .unwrap();
        let output = fxi_in(&scratch, command).stdout(closed).output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1)) && !errors(&output).contains("pipe"),
            "{command}: {}",
            errors(&output)
        );

        let format = if REPORTS.contains(&command) {
            &["--format", "json"][..]
        } else {
            &[]
        };
        let output = fxi_in(&scratch, command)
            .args(format)
            .stdout(File::create("/dev/full").unwrap())
            .output()
            .unwrap();
        assert_refused(&output, "no space left", command);
    }
}
