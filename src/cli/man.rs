//! `fxi man`

use std::io;

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::commands;
use crate::command::{Exit, Sink};

/// Print the manual page
#[derive(Debug, clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_: &Arguments, sink: &Sink) -> io::Result<Exit> {
    sink.text(&page()?)
}

/// One page, with a section for each command.
fn page() -> io::Result<String> {
    let mut root = commands::Arguments::command().disable_help_subcommand(true);
    root.build();
    let (man, mut page) = (Man::new(root.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    Roff::new()
        .control("SH", ["EXIT STATUS"])
        .text([roman(after_help(&root))])
        .to_writer(&mut page)?;
    commands(&root, &mut page)?;
    Ok(String::from_utf8_lossy(&page).into_owned())
}

fn commands(parent: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent
        .get_subcommands()
        .filter(|command| command.get_name() != "help")
    {
        let (name, usage) = (
            command.get_bin_name().unwrap_or_default(),
            command.clone().render_usage().to_string(),
        );
        let mut section = Roff::new();
        section
            .control("SH", [&*name.to_uppercase()])
            .text([bold(usage.trim_start_matches("Usage: "))]);
        section.control("PP", []).text([roman(format!(
            "{}.",
            command.get_about().unwrap_or_default()
        ))]);
        if command.get_after_help().is_some() && after_help(command) != after_help(parent) {
            section.text([roman(
                command.get_after_help().unwrap_or_default().to_string(),
            )]);
        }
        section.to_writer(page)?;

        let hide_shared = |arg: clap::Arg| {
            if arg.is_global_set() || arg.get_id() == "help" {
                arg.hide(true)
            } else {
                arg
            }
        };
        let mut options = Vec::new();
        Man::new(command.clone().mut_args(hide_shared)).render_options_section(&mut options)?;
        let options = String::from_utf8_lossy(&options)
            .replace(".SH OPTIONS\n", "")
            .replace(".SH ", ".SS ");
        page.extend(options.bytes());
        commands(command, page)?;
    }
    Ok(())
}

fn after_help(command: &clap::Command) -> String {
    command
        .get_after_help()
        .unwrap_or_default()
        .to_string()
        .replace("Exit status: ", "")
}
