//! The top-level help, with the commands grouped by task.

use std::fmt::Write;

use clap::CommandFactory;

use super::args::Arguments;

/// A command that is named nowhere goes under the last heading.
const GROUPS: [(&str, &[&str]); 7] = [
    ("Check", &["check", "infer", "ranks"]),
    ("Explore", &["list", "split", "find", "diff", "view", "calls"]),
    ("Estimate", &["cost", "dry-run"]),
    ("Run and test", &["run", "inputs", "equiv", "same", "reduce", "count", "normalize", "spec"]),
    ("Keep a corpus", &["partition", "extract", "ingest", "sweep", "stats"]),
    ("Look up", &["ops", "explain"]),
    ("Set up", &[]),
];

pub(super) fn command() -> clap::Command {
    let command = Arguments::command();
    let (heading, name) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let is_grouped = |own: &&clap::Command| GROUPS.iter().any(|(_, names)| names.contains(&own.get_name()));
    let mut groups = String::new();
    for (title, names) in GROUPS {
        let others = command.get_subcommands().filter(|own| names.is_empty() && !is_grouped(own));
        let _ = writeln!(groups, "\n{heading}{title}:{heading:#}");
        for own in names.iter().filter_map(|name| command.find_subcommand(name)).chain(others) {
            let _ = writeln!(groups, "  {name}{:13}{name:#}{}", own.get_name(), own.get_about().unwrap_or_default());
        }
    }
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{groups}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}
