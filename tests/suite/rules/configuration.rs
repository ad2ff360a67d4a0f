//! Finding `fxi.toml`, and choosing findings there, on the command line and in comments.

use crate::scratch::Scratch;
use crate::support::{check, fxi};

/// One `shape-mismatch` and one `no-rule`.
const GRAPH: &str = r#"def forward(self, x: "f32[2, 3]"):
    mm = torch.ops.aten.mm.default(x, x)
    custom = torch.ops.mylib.kernel.default(x)
    return (mm, custom)
"#;

/// The codes that are reported for a graph in `a/b`, beside these files.
fn codes(files: &[(&str, &[u8])], flags: &[&str]) -> Vec<String> {
    let scratch = Scratch::empty();
    scratch.write("a/b/graph.py", GRAPH);
    files
        .iter()
        .for_each(|(name, contents)| scratch.write(name, contents));
    let flags: Vec<String> = flags
        .iter()
        .map(|flag| flag.replace("ROOT", scratch.root()))
        .collect();
    let mut arguments = vec!["check", scratch.root(), "--format", "json"];
    arguments.extend(flags.iter().map(String::as_str));
    let report = fxi(&arguments).json();
    let findings = report["files"][0]["diagnostics"].as_array().unwrap();
    findings
        .iter()
        .map(|finding| finding["code"].as_str().unwrap().to_owned())
        .collect()
}

const NO_WARNING: &[u8] = b"ignore = ['no-rule']";
const NO_ERROR: &[u8] = b"select = ['no-rule']";

#[test]
fn the_nearest_file_governs_alone() {
    assert_eq!(codes(&[], &[]), ["shape-mismatch", "no-rule"]);
    assert_eq!(codes(&[("fxi.toml", NO_WARNING)], &[]), ["shape-mismatch"]);
    assert_eq!(
        codes(&[("fxi.toml", NO_WARNING), ("a/fxi.toml", NO_ERROR)], &[]),
        ["no-rule"]
    );
    assert_eq!(
        codes(&[("fxi.toml", NO_WARNING), (".fxi.toml", NO_ERROR)], &[]),
        ["no-rule"]
    );
    assert_eq!(
        codes(&[("a/c/fxi.toml", NO_WARNING)], &[]),
        ["shape-mismatch", "no-rule"]
    );
}

#[test]
fn a_pyproject_counts_only_if_it_has_a_table_for_fxi() {
    assert_eq!(
        codes(
            &[("pyproject.toml", b"[tool.fxi]\nselect = ['no-rule']")],
            &[]
        ),
        ["no-rule"]
    );
    assert_eq!(
        codes(
            &[
                ("fxi.toml", NO_WARNING),
                ("a/pyproject.toml", b"[tool.ruff")
            ],
            &[]
        ),
        ["shape-mismatch"]
    );
}

#[test]
fn flags_go_before_the_file() {
    let files = [("fxi.toml", NO_WARNING), ("other.toml", NO_ERROR)];
    assert_eq!(
        codes(&files, &["--isolated"]),
        ["shape-mismatch", "no-rule"]
    );
    assert_eq!(codes(&files, &["--config", "ROOT/other.toml"]), ["no-rule"]);
    assert_eq!(codes(&files, &["--select", "no-rule"]), ["no-rule"]);
    assert_eq!(codes(&files, &["--ignore", "shape-mismatch"]), [""; 0]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "\u{feff}# quiet\r\nignore = [\r\n\t'no-rule',\r\n]\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [text.as_bytes(), &utf16] {
        assert_eq!(codes(&[("fxi.toml", contents)], &[]), ["shape-mismatch"]);
    }
}

#[test]
fn a_bad_file_stops_the_run_and_names_the_place() {
    for (contents, complaint) in [
        (
            "\nignore = ['no-rul']",
            "fxi.toml:2:11: there is no code called `no-rul`: did you mean `no-rule`?",
        ),
        ("ignored = []", "fxi.toml:1:1: unknown field `ignored`"),
        ("ignore = 'no-rule'", "fxi.toml:1:10: invalid type"),
        ("ignore = [", "fxi.toml:1:11: "),
    ] {
        let scratch = Scratch::empty();
        scratch.write("graph.py", GRAPH);
        scratch.write("fxi.toml", contents);
        let run = fxi(&["check", scratch.root()]);
        assert_eq!((run.status, &*run.stdout), (2, ""));
        assert!(run.stderr.contains(complaint), "{}", run.stderr);
    }
}

#[test]
fn a_comment_silences_the_codes_that_it_names_on_its_own_line() {
    check(
        r#"
def forward(self, x: "f32[2, 3]"):
    a = torch.ops.aten.mm.default(x, x)  # fxi: ignore
    b = torch.ops.aten.mm.default(x, x)  # fxi: ignore[no-rule, shape-mismatch]
    c = torch.ops.aten.mm.default(x, x)  # fxi: ignore[no-rule]  # error: [shape-mismatch]
    d = torch.ops.aten.mm.default(x, x)  # fxi: ignored  # error: [shape-mismatch]
    # fxi: ignore
    e = torch.ops.aten.mm.default(x, x)  # error: [shape-mismatch]
    f = torch.ops.mylib.kernel.default(x)  # fxi: ignore[no-rule]
    return (a, b, c, d, e, f)
"#,
    );
}
