//! The command line's contract: statuses, streams and formats.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{BROKEN, CLEAN, fxi, fxi_with_input, read};

const UNVERIFIED: &str = r#"def forward(self, n: "Sym(s0)", x: "f32[s0, 6][6, 1]cpu"):
    a: "f32[3]" = torch.ops.mylib.magic.default(x)
    b = torch.ops.mylib.magic.default(x)
    c = torch.ops.aten.neg.default(b)
    d = torch.ops.aten.max.dim(x, 0)
    return (a, c, d)
"#;

#[test]
fn the_status_tells_clean_from_faulty_from_failed() {
    assert_eq!(fxi(&["check", CLEAN]).status, 0);
    assert_eq!(fxi_with_input(&["check", "-"], UNVERIFIED).status, 0);
    assert_eq!(fxi(&["check", CLEAN, BROKEN]).status, 1);
    assert_eq!(fxi(&["infer", BROKEN]).status, 1);
    assert_eq!(fxi(&["check", "--no-such-flag", CLEAN]).status, 2);
    assert_eq!(fxi(&["check", "grammar"]).status, 2);
}

#[test]
fn the_summary_says_why_nodes_are_unverified() {
    assert_eq!(
        fxi_with_input(&["check", "-"], UNVERIFIED).stderr,
        "Checked 1 file, 7 nodes: 0 errors, 1 warning, 3 unverified nodes (2 with no rule, 1 with unknown operands).\n"
    );
    let quiet = fxi(&["check", "--quiet", CLEAN]);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
}

#[test]
fn each_format_shows_the_same_finding() {
    for format in ["full", "short", "json", "github"] {
        insta::assert_snapshot!(format, fxi(&["check", BROKEN, "--format", format]).stdout);
    }
    let sarif = fxi(&[
        "check",
        CLEAN,
        BROKEN,
        "missing file.py",
        "--format",
        "sarif",
    ])
    .json();
    let (rules, results) = (
        &sarif["runs"][0]["tool"]["driver"]["rules"],
        &sarif["runs"][0]["results"],
    );
    assert_eq!(rules.as_array().unwrap().len(), fxi::Code::ALL.len());
    assert_eq!(results[0]["ruleId"], "shape-mismatch");
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": BROKEN}, "region": {"startLine": 5, "startColumn": 73, "endLine": 5, "endColumn": 79}})
    );
    assert_eq!(
        results[1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "missing%20file.py"
    );
}

#[test]
fn colour_needs_a_terminal_or_a_flag() {
    assert!(!fxi(&["check", BROKEN]).stdout.contains('\u{1b}'));
    assert!(
        fxi(&["check", BROKEN, "--color", "always"])
            .stdout
            .contains("\u{1b}[31m")
    );
}

#[test]
fn infer_prints_every_type_and_marks_those_that_are_trusted() {
    insta::assert_snapshot!(fxi_with_input(&["infer", "-"], UNVERIFIED).stdout);
    let values = json!({
        "n": "Sym(s0)", "x": "f32[s0, 6][6, 1]cpu", "a": "f32[3]", "b": null, "c": null, "d": "(f32[6][1]cpu, i64[6][1]cpu)",
    });
    let report = fxi_with_input(&["infer", "-", "--format", "json"], UNVERIFIED).json();
    assert_eq!(
        report["files"][0]["graphs"],
        json!([{"values": values, "trusted": ["a"], "subgraphs": {}}])
    );
}

#[test]
fn a_folder_is_searched_in_order_and_other_files_are_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    ["a", ".hidden", "env"]
        .iter()
        .for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    fs::write(folder.path().join("env/pyvenv.cfg"), "").unwrap();
    fs::write(
        folder.path().join("log.jsonl"),
        json!({"message": read(BROKEN)}).to_string(),
    )
    .unwrap();
    for name in [
        "b.py",
        "a/dump.txt",
        "ignored.py",
        ".hidden/c.py",
        "env/d.py",
    ] {
        fs::copy(BROKEN, folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join(".gitignore"), "ignored.py").unwrap();
    fs::write(folder.path().join("notes.py"), "import os").unwrap();
    fs::File::create(folder.path().join("weights.pt"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();

    let report = fxi(&["check", folder.path().to_str().unwrap(), "--format", "json"]).json();
    let paths: Vec<_> = report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["path"].as_str().unwrap())
        .collect();
    assert_eq!(
        paths,
        ["a/dump.txt", "b.py", "ignored.py", "log.jsonl"].map(|name| folder
            .path()
            .join(name)
            .display()
            .to_string())
    );
}

#[test]
fn the_output_does_not_depend_on_the_number_of_threads() {
    let with = |jobs| fxi(&["infer", "corpus", "--format", "json", "--jobs", jobs]).stdout;
    assert_eq!(with("1"), with("7"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fxi"));
    let mut child = command
        .args(["infer", "corpus/models"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn explain_takes_a_code_and_suggests_a_near_one() {
    assert!(
        read("docs/reference/diagnostics.md").contains(&fxi(&["explain", "shape-mismatch"]).stdout)
    );
    assert_eq!(
        fxi(&["explain"]).stdout.lines().count(),
        fxi::Code::ALL.len()
    );
    let misspelt = fxi(&["explain", "shape-mismach"]);
    assert_eq!(misspelt.status, 2);
    assert!(misspelt.stderr.contains("did you mean `shape-mismatch`?"));
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(fxi(&["completions", shell]).stdout.contains("explain"));
    }
}

#[test]
fn the_help_and_the_page_of_commands_name_the_same_commands() {
    let help = fxi(&["--help"]).stdout;
    let listed = help
        .split("Options:")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let (listed, page) = (
        Vec::from_iter(listed),
        crate::support::read("docs/reference/commands.md"),
    );
    let rows = page
        .lines()
        .filter_map(|row| row.strip_prefix("| `fxi ")?.split([' ', '`']).next());
    let built = |name: &&str| cfg!(feature = "eval") || fxi(&[name, "--help"]).status == 0;
    assert_eq!(listed, rows.filter(built).collect::<Vec<_>>());
}

#[test]
fn the_code_that_the_contributors_guide_quotes_is_in_the_source() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let source: String = crate::support::files_below("src".as_ref())
        .iter()
        .map(|path| squeezed(&crate::support::read(path)))
        .collect();
    let guide = crate::support::read("CONTRIBUTING.md");
    let quotes: Vec<&str> = guide
        .split("```")
        .filter_map(|block| block.strip_prefix("rust"))
        .collect();
    assert_eq!(quotes.len(), 5);
    quotes
        .into_iter()
        .for_each(|quote| assert!(source.contains(&squeezed(quote)), "{quote}"));
}
