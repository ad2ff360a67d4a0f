//! The top-level help, with the commands grouped by task.

use std::fmt::Write;

use clap::CommandFactory;

use super::commands::{Arguments, HEADINGS};

pub(super) fn command() -> clap::Command {
    let command = Arguments::command();
    let (heading, name) = (
        *command.get_styles().get_header(),
        *command.get_styles().get_literal(),
    );
    let (mut groups, mut last) = (String::new(), "");
    for (own, &title) in command.get_subcommands().zip(HEADINGS) {
        if std::mem::replace(&mut last, title) != title {
            let _ = writeln!(groups, "\n{heading}{title}:{heading:#}");
        }
        let _ = writeln!(
            groups,
            "  {name}{:13}{name:#}{}",
            own.get_name(),
            own.get_about().unwrap_or_default()
        );
    }
    command.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{groups}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}
