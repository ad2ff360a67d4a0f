//! Keeps the docs true. `UPDATE_DOCS=1 cargo test` rewrites the generated pages.

use fxi::Code;

use crate::support::{files_below, fxi, read, source};

/// Holds the part of a page from `marker` on to be `generated`.
pub fn assert_generated(path: &str, marker: &str, generated: &str) {
    let page = read(path);
    let (written, old) = page.split_at(page.find(marker).unwrap());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{written}{generated}")).unwrap();
    } else {
        assert!(
            old == generated,
            "{path} is out of date: run `UPDATE_DOCS=1 cargo test`"
        );
    }
}

#[test]
fn the_page_of_diagnostics_is_what_explain_prints() {
    assert_generated(
        "docs/reference/diagnostics.md",
        "## unreadable-file",
        &fxi(&["explain", "--all"]).stdout,
    );
}

#[test]
fn the_example_of_each_code_gives_that_code_alone() {
    let about_files = [
        Code::UnreadableFile,
        Code::NoGraph,
        Code::UnreadGraph,
        Code::ThinnedLog,
        Code::DamagedArchive,
        Code::UnfamiliarSchema,
        Code::BackwardMismatch,
        Code::MissingRank,
        Code::UnjudgedCall,
        Code::LimitExceeded,
        Code::SidecarMismatch,
        Code::InvalidSidecar,
        Code::CannotRun,
        Code::RuntimeFault,
        Code::NonFiniteValue,
        Code::CollectiveMismatch,
        Code::GroupMismatch,
        Code::UnmatchedTransfer,
        Code::WaitingCycle,
        Code::UnwaitedResult,
        Code::LoneGroup,
        Code::PartialSum,
        Code::RepeatedSum,
        Code::UnresolvedValue,
        Code::OverMemoryLimit,
        Code::Miscompilation,
        Code::UnverifiedStep,
        Code::NonFinite,
        Code::SignedZero,
        Code::Precision,
        Code::Aliasing,
        Code::Layout,
        Code::Raises,
    ];
    for &code in Code::ALL
        .iter()
        .filter(|code| !about_files.contains(code) && !code.is_advice())
    {
        let explanation = code.explanation();
        let example = explanation
            .split("```")
            .nth(1)
            .unwrap()
            .strip_prefix("python\n")
            .unwrap();
        let found: Vec<Code> = fxi::check(&source(example))
            .diagnostics()
            .iter()
            .map(fxi::Diagnostic::code)
            .collect();
        assert_eq!(found, [code]);
    }
}

#[test]
fn the_page_of_limits_states_each() {
    let (page, source) = (
        read("docs/reference/limits.md").replace(',', ""),
        read("src/base/limits.rs"),
    );
    let row = |line: &str| {
        let (name, rest) = line.strip_prefix("pub(crate) const ")?.split_once(':')?;
        let value = rest
            .split_once("= ")?
            .1
            .trim_end_matches(';')
            .trim_end_matches(".0")
            .replace('_', "");
        let value = match value.split_once(" << ") {
            Some((count, "20")) => format!("{count} MiB"),
            Some((count, "30")) => format!("{count} GiB"),
            Some((count, shift)) => {
                (count.parse::<u64>().unwrap() << shift.parse::<u32>().unwrap()).to_string()
            }
            None => value,
        };
        Some(format!("| `{name}` | {value} |"))
    };
    let rows: Vec<String> = source.lines().filter_map(row).collect();
    assert_eq!(
        (rows.len(), rows.len()),
        (
            source.matches(" const ").count(),
            page.matches("\n| `").count()
        )
    );
    rows.iter()
        .for_each(|row| assert!(page.contains(row), "{row}"));
}

/// A `console` block with what its commands print now.
fn rerun(block: &str) -> String {
    let commands = block.lines().filter_map(|line| line.strip_prefix("$ fxi "));
    let session = |command: &str| {
        let run = fxi(&command
            .split(' ')
            .map(|word| word.trim_matches('\''))
            .collect::<Vec<_>>());
        format!("$ fxi {command}\n{}{}", run.stdout, run.stderr)
    };
    commands.map(session).collect()
}

#[test]
fn the_commands_that_the_docs_show_print_what_they_say() {
    let pages = files_below("docs".as_ref())
        .into_iter()
        .chain(["README.md".into()]);
    let pages: Vec<_> = pages
        .filter(|path| {
            path.extension().is_some_and(|end| end == "md") && read(path).contains("```console")
        })
        .collect();
    assert!(pages.len() >= 2);
    let needs_evaluator = |path: &str| {
        [
            "README",
            "docs/guide/sharding",
            "docs/guide/run",
            "docs/guide/rules",
            "docs/guide/equivalence",
            "docs/reference/operators",
        ]
        .iter()
        .any(|start| path.starts_with(start))
    };
    for path in pages
        .iter()
        .filter(|path| cfg!(feature = "eval") || !needs_evaluator(&path.to_string_lossy()))
    {
        let renew = |part: &str| {
            part.strip_prefix("console\n")
                .map_or(part.into(), |block| format!("console\n{}", rerun(block)))
        };
        let page = read(path)
            .split("```")
            .map(renew)
            .collect::<Vec<String>>()
            .join("```");
        assert_generated(path.to_str().unwrap(), "", &page);
    }
}

#[test]
fn links_lead_somewhere_and_each_page_is_linked_to() {
    let pages: Vec<_> = files_below("docs".as_ref())
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .collect();
    let mut linked = Vec::new();
    for page in pages
        .iter()
        .cloned()
        .chain(["README.md".into(), "CONTRIBUTING.md".into()])
    {
        let prose: String = read(&page)
            .split("```")
            .step_by(2)
            .flat_map(|text| text.split('`').step_by(2))
            .collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            assert!(target.exists(), "{}: {link}", page.display());
            let anchor = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(['`', ',', '\''], "")
            };
            assert!(
                heading.is_empty()
                    || read(&target)
                        .lines()
                        .any(|line| line.starts_with('#') && anchor(line) == heading),
                "{}: {link}",
                page.display()
            );
            linked.push(target.canonicalize().unwrap());
        }
    }
    pages.iter().for_each(|page| {
        assert!(
            linked.contains(&page.canonicalize().unwrap()),
            "nothing links to {}",
            page.display()
        )
    });
}
