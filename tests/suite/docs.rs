//! Keeps the docs true. `UPDATE_DOCS=1 cargo test` rewrites the generated pages.

use fxi::{Code, limits};

use crate::support::{fxi, read, source};

/// Holds the part of a page from `marker` on to be `generated`.
pub fn assert_generated(path: &str, marker: &str, generated: &str) {
    let page = read(path);
    let (written, old) = page.split_at(page.find(marker).unwrap());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{written}{generated}")).unwrap();
    } else {
        assert!(old == generated, "{path} is out of date: run `UPDATE_DOCS=1 cargo test`");
    }
}

#[test]
fn the_page_of_diagnostics_is_what_explain_prints() {
    assert_generated("docs/diagnostics.md", "## unreadable-file", &fxi(&["explain", "--all"]).stdout);
}

#[test]
fn the_example_of_each_code_gives_that_code_alone() {
    let about_files =
        [Code::UnreadableFile, Code::NoGraph, Code::LimitExceeded, Code::SidecarMismatch, Code::InvalidSidecar];
    for &code in Code::ALL.iter().filter(|code| !about_files.contains(code)) {
        let explanation = code.explanation();
        let example = explanation.split("```").nth(1).unwrap().strip_prefix("python\n").unwrap();
        let found: Vec<Code> = fxi::check(&source(example)).diagnostics().iter().map(fxi::Diagnostic::code).collect();
        assert_eq!(found, [code]);
    }
}

#[test]
fn the_page_of_limits_states_each() {
    let page = read("docs/limits.md").replace(',', "");
    let mebibytes = [("FILE_BYTES", limits::FILE_BYTES), ("STATEMENT_BYTES", limits::STATEMENT_BYTES)];
    let counts = [
        ("BRACKET_DEPTH", limits::BRACKET_DEPTH),
        ("CLASS_DEPTH", limits::CLASS_DEPTH),
        ("RANK", limits::RANK),
        ("RESULTS", limits::RESULTS),
        ("EXPRESSION_SIZE", limits::EXPRESSION_SIZE),
        ("FINDINGS", limits::FINDINGS),
    ];
    let rows: Vec<String> = (mebibytes.iter().map(|(name, bytes)| format!("| `{name}` | {} MiB |", bytes >> 20)))
        .chain(counts.iter().map(|(name, count)| format!("| `{name}` | {count} |")))
        .collect();
    assert_eq!(rows.len(), read("src/limits.rs").matches("pub const").count());
    for row in rows {
        assert!(page.contains(&row), "{row}");
    }
}

#[test]
fn the_commands_that_the_docs_show_print_what_they_say() {
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| read(entry.unwrap().path())).chain([read("README.md")]);
    let mut commands = 0;
    for page in pages {
        for block in page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            for (command, shown) in block.split("$ fxi ").skip(1).map(|session| session.split_once('\n').unwrap()) {
                let run = fxi(&command.split(' ').map(|word| word.trim_matches('\'')).collect::<Vec<_>>());
                assert_eq!(run.stdout + &run.stderr, shown, "fxi {command}");
                commands += 1;
            }
        }
    }
    assert!(commands >= 3);
}
