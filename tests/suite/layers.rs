//! Holds the code to the edges that are allowed between its folders. docs/internals/architecture.md has their jobs.

use std::collections::BTreeSet;

use crate::support::{files_below, read};

/// Each may use those before it, and every other folder may use them all.
const CORE: [&str; 8] = [
    "base", "source", "ir", "syntax", "ops", "config", "infer", "builder",
];

/// What else a folder may use. A name without `::` stands for all that is below it.
const EDGES: &[(&str, &[&str])] = &[
    ("load", &["engines::advice"]),
    ("engines::advice", &["engines::binding", "engines::cost"]),
    (
        "engines::cost",
        &[
            "engines::binding",
            "engines::distributed",
            "engines::partition",
            "engines::scope",
        ],
    ),
    (
        "engines::equivalence",
        &[
            "engines::distributed",
            "engines::eval",
            "engines::rules",
            "engines::sizes",
        ],
    ),
    ("engines::eval", &["load", "engines::partition"]),
    ("engines::excerpt", &["engines::partition"]),
    (
        "engines::plan",
        &[
            "load",
            "engines::binding",
            "engines::cost",
            "engines::distributed",
            "engines::scope",
        ],
    ),
    ("engines::repro", &["load", "engines::partition"]),
    ("engines::rules", &["engines::eval"]),
    ("output", &["load", "engines::cost"]),
    ("command", &["load", "output", "engines::rules"]),
    ("features", &["load", "engines", "output", "command"]),
    ("features::check", &["features::fix"]),
    ("features::diff", &["features::view"]),
    ("features::dry_run", &["features::cost", "features::ranks"]),
    (
        "features::equiv",
        &[
            "features::count",
            "features::ranks",
            "features::run",
            "features::same",
            "features::view",
        ],
    ),
    ("features::extract", &["features::find"]),
    ("features::infer", &["features::ranks"]),
    ("features::inputs", &["features::run"]),
    ("features::loss", &["features::same"]),
    ("features::ops", &["features::spec"]),
    (
        "features::reduce",
        &[
            "features::count",
            "features::equiv",
            "features::run",
            "features::same",
            "features::verify",
        ],
    ),
    ("features::rewrite", &["features::equiv"]),
    ("features::run", &["features::ranks"]),
    ("features::verify", &["features::equiv", "features::view"]),
    (
        "lsp",
        &[
            "load",
            "engines::cost",
            "engines::distributed",
            "engines::partition",
            "output",
            "command",
            "engines::eval",
            "features::fix",
            "features::ranks",
            "features::verify",
        ],
    ),
    ("cli", &["command", "features", "lsp"]),
    ("api", &["engines", "features"]),
];

/// `features::diff` or `syntax`, from the first two parts of a path.
fn folder(first: &str, second: &str) -> String {
    match first {
        "engines" | "features" if second != "mod" => format!("{first}::{second}"),
        _ => first.into(),
    }
}

fn word(text: &str) -> &str {
    text.trim_start()
        .split(|c: char| !c.is_ascii_lowercase() && c != '_')
        .next()
        .unwrap()
}

/// Each source file's path, its folder, and its code without comments or unit tests.
fn sources() -> Vec<(String, String, String)> {
    let paths = files_below("src".as_ref())
        .into_iter()
        .map(|path| path.to_str().unwrap().replace('\\', "/"));
    let source = |path: String| {
        let parts = Vec::from_iter(path.split('/').map(word));
        let (own, text) = (folder(parts[1], parts.get(2).unwrap_or(&"")), read(&path));
        let lines = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines();
        let code = lines
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n");
        (path, own, code)
    };
    paths
        .filter(|path| path.ends_with(".rs") && !["src/lib.rs", "src/main.rs"].contains(&&**path))
        .map(source)
        .collect()
}

/// The folders that `code` names, from the crate's root or by climbing out of its own.
fn used(path: &str, code: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for rest in code
        .split("crate::")
        .skip(1)
        .filter(|rest| rest.starts_with(char::is_lowercase))
    {
        let after = rest[word(rest).len()..].trim_start_matches("::");
        let names = after
            .strip_prefix('{')
            .map_or(after, |list| list.split(';').next().unwrap());
        let names = names
            .split(',')
            .take(if after.starts_with('{') {
                usize::MAX
            } else {
                1
            })
            .map(word);
        found.extend(
            names
                .filter(|name| !name.is_empty() || !after.starts_with('{'))
                .map(|name| folder(word(rest), name)),
        );
    }
    let parts = Vec::from_iter(path.trim_end_matches("/mod.rs").split('/'));
    if let ["src", tier @ ("engines" | "features"), _] = parts[..] {
        found.extend(
            code.split("super::")
                .skip(1)
                .map(|rest| folder(tier, word(rest))),
        );
    }
    found.retain(|name| name != "call");
    found
}

#[test]
fn each_folder_uses_only_what_it_may_and_each_edge_is_used() {
    let is_within =
        |name: &str, named: &str| name == named || name.split("::").next() == Some(named);
    let edges = EDGES
        .iter()
        .flat_map(|&(from, to)| to.iter().map(move |&to| (from, to)));
    let (mut unused, mut forbidden) = (BTreeSet::from_iter(edges.clone()), Vec::new());
    for (path, own, code) in sources() {
        let level = |name: &str| {
            CORE.iter()
                .position(|core| *core == name)
                .unwrap_or(CORE.len())
        };
        for other in used(&path, &code)
            .iter()
            .filter(|&other| *other != own && level(other) >= level(&own))
        {
            match edges
                .clone()
                .find(|(from, to)| is_within(&own, from) && is_within(other, to))
            {
                Some(edge) => _ = unused.remove(&edge),
                None => forbidden.push(format!("{path} uses {other}")),
            }
        }
    }
    assert_eq!((forbidden, unused), (Vec::new(), BTreeSet::new()));
}

#[test]
fn only_the_evaluator_uses_candle_and_only_commands_use_clap() {
    for (path, own, code) in sources() {
        assert!(
            own == "engines::eval" || !code.contains("candle_core"),
            "{path}"
        );
        assert!(
            own == "cli" || path.contains("command") || !code.contains("clap::"),
            "{path}"
        );
    }
}

#[test]
fn every_operator_that_the_code_spells_out_has_a_schema() {
    let schemas = read("src/ops/schemas.tsv") + &read("src/ops/earlier_schemas.tsv");
    let overloads = schemas.lines().filter_map(|row| row.split('\t').next());
    let packets = overloads
        .clone()
        .filter_map(|name| Some(name.rsplit_once('.')?.0));
    let known = BTreeSet::from_iter(overloads.chain(packets));
    let is_name = |text: &&str| {
        ["aten.", "prims."]
            .iter()
            .any(|space| text.starts_with(space))
            && !text.ends_with('.')
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
    };
    let (mut count, mut unknown) = (0, Vec::new());
    for (path, _, code) in sources() {
        let code = code.replace("strip_prefix(\"", "(\"prefix ");
        for name in code.split('"').filter(is_name) {
            count += 1;
            unknown.extend((!known.contains(name)).then(|| format!("{path}: {name}")));
        }
    }
    assert!(count > 1000 && unknown.is_empty(), "{unknown:#?}");
}
