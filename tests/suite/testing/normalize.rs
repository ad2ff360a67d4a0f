use fxi::testing::{Normalizer, Snapshot, SnapshotError, assert_snapshot, normalize};
use proptest::prelude::*;

use super::{AFTER, BEFORE, file, path, text};
use crate::scratch::Scratch;
use crate::support::{fxi, fxi_with_input, read, seeded, source};

#[test]
fn text_comes_out_as_from_pytorch() {
    let cases = [
        ("a  \n  # c\n\n\n\tb # d\n", "a\n\n\tb # d\n"),
        ("", ""),
        ("# only", ""),
        ("a\n# last", "a\n"),
        ("a\n\n# last", "a\n"),
        ("a\n\n\n", "a\n"),
        ("\n\n\na", "\na"),
        ("\t# after a tab\n", "\t# after a tab\n"),
        ("a\r\n# c\r\n\r\n\r\nb\r\n", "a\n\nb\n"),
        ("a\rb\r# c\n", "a\rb\r# c\n"),
        ("a\x1c\u{a0}\u{3000}\nb\u{200b}\n", "a\nb\u{200b}\n"),
    ];
    for (text, normal) in cases {
        assert_eq!(normalize(text), normal, "{text:?}");
    }
    assert_eq!(
        Normalizer::new()
            .drop_empty_lines(true)
            .apply("\na\r\rb\n\n\nc")
            .unwrap(),
        "\na\nb\nc"
    );
}

proptest! {
    #![proptest_config(seeded(300))]
    #[test]
    fn doing_it_twice_changes_nothing(text in "[ \n\n\r\t#a\u{a0}]{0,30}") {
        let once = normalize(&text);
        prop_assert_eq!(normalize(&once), once);
    }
}

#[test]
fn each_option_drops_only_its_own_part() {
    let dump = "def forward(self, x: \"DTensor(f32[4][1]cuda:0, S(0))\"):\n    \
        y: \"f32[s0, 2][2, 1]cpu\" = f(x, ';  x = None');  x = None\n    return (y,)\n";
    let apply = |normalizer: Normalizer| normalizer.apply(dump).unwrap();
    let new = Normalizer::new();
    assert!(
        apply(new.drop_strides(true))
            .contains("\"DTensor(f32[4]cuda:0, S(0))\"):\n        y: \"f32[s0, 2]cpu\"")
    );
    assert!(
        apply(new.drop_devices(true))
            .contains("y: \"f32[s0, 2][2, 1]\" = f(x, ';  x = None');  x = None\n")
    );
    assert!(apply(new.drop_releases(true)).contains("[2, 1]cpu\" = f(x, ';  x = None')\n"));
    assert!(
        apply(new.rename(true))
            .contains("= f(arg0, ';  x = None');  arg0 = None\n        return (v0,)\n")
    );
}

#[test]
fn a_bare_graph_is_still_valid_and_stays_as_it_is() {
    let bare = Normalizer::new()
        .drop_strides(true)
        .drop_devices(true)
        .drop_releases(true)
        .rename(true);
    for name in [
        "hop_cond_post_grad.py",
        "in_place_dynamo.py",
        "log_train.log",
        "export_mlp.txt",
    ] {
        let once = bare
            .apply(&read(format!("corpus/dialects/{name}")))
            .unwrap();
        assert_eq!(fxi::check(&source(&once)).counts().errors, 0, "{once}");
        assert_eq!(bare.apply(&once).unwrap(), once);
    }
}

#[test]
fn the_command_keeps_every_other_byte_and_decodes_wide_files() {
    let log = "corpus/dialects/log_train.log";
    assert_eq!(fxi(&["normalize", log]).stdout, normalize(&read(log)));
    assert!(
        fxi(&["normalize", &format!("{log}#2")])
            .stdout
            .starts_with("class GraphModule")
    );
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_fxi"));
    assert_eq!(
        command
            .arg("normalize")
            .write_stdin(*b"caf\xe9 \n# c\n")
            .output()
            .unwrap()
            .stdout,
        b"caf\xe9\n"
    );
    let wide: Vec<u8> = "\u{feff}# c\r\na \r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(fxi_with_input(&["normalize"], wide).stdout, "a\n");
}

#[test]
fn options_that_parse_refuse_what_does_not() {
    let broken = fxi_with_input(
        &["normalize", "--rename"],
        text("x: 'f32[2]'", "y = aten.relu.default(x x); return y"),
    );
    assert_eq!((broken.status, &*broken.stdout), (1, ""));
    assert!(
        broken.stderr.starts_with("-:2: error[syntax-error]"),
        "{}",
        broken.stderr
    );
    assert_eq!(
        fxi_with_input(&["normalize", "--rename"], "hello").status,
        2
    );
    assert_eq!(fxi(&["normalize", "no/such/file"]).status, 2);
}

#[test]
fn a_snapshot_is_written_only_when_asked() {
    let scratch = Scratch::empty();
    let snapshot = Snapshot::at(path(&scratch, "new/a.py"));
    assert!(matches!(snapshot.check("a\n"), Err(SnapshotError::Io(_))));
    assert!(!scratch.path("new").exists());
    snapshot.clone().update(true).check("a  \n# c\n").unwrap();
    assert!(
        matches!(snapshot.check("b\n"), Err(SnapshotError::Differs(diff)) if diff.ends_with("-a\n+b\n"))
    );
    assert_eq!(read(scratch.path("new/a.py")), "a\n");

    let saved_on_windows = file(&scratch, "b.py", "\u{feff}# kept\r\na\r\n");
    Snapshot::at(&saved_on_windows)
        .update(true)
        .check("a\n")
        .unwrap();
    assert!(read(saved_on_windows).contains("# kept"));
}

#[test]
fn a_snapshot_applies_its_normalizer_to_both_sides() {
    let renamed = read(AFTER).replace("arg0_1", "state");
    assert!(Snapshot::at(AFTER).check(&renamed).is_err());
    Snapshot::at(AFTER)
        .normalizer(Normalizer::new().rename(true))
        .check(&renamed)
        .unwrap();
}

#[test]
#[should_panic(expected = "-        alias: ")]
fn the_assertion_shows_a_line_diff() {
    let scratch = Scratch::empty();
    assert_snapshot(file(&scratch, "before.py", read(BEFORE)), read(AFTER));
}
