//! A file of rules that a command is given, and the findings in it.

use std::io;
use std::path::Path;

use anyhow::{anyhow, bail};

use super::{complain, has_color};
use crate::base::diag::{Diagnostic, Span};
use crate::engines::rules::Rules;
use crate::load::check::Checked;
use crate::output::{File, Format, Full};
use crate::source::Source;

#[derive(Default)]
pub(crate) struct RuleFile {
    pub(crate) path: String,
    source: Source,
    pub(crate) rules: Rules,
}

impl RuleFile {
    pub(crate) fn read(path: &Path) -> anyhow::Result<RuleFile> {
        let (source, path) = (Source::read_pasted(path)?, path.display().to_string());
        let mut file = RuleFile {
            path,
            source,
            rules: Rules::default(),
        };
        file.rules = Rules::parse(file.source.text()).map_err(|fault| file.refuse(fault))?;
        if file.rules.rules.is_empty() {
            bail!(
                "{} holds no rule, which is a class with a method `pattern`",
                file.path
            );
        }
        Ok(file)
    }

    pub(crate) fn line_of(&self, span: Span) -> Option<usize> {
        (span != Span::NONE).then(|| self.source.position(span.range().start).line)
    }

    /// Draws a finding on standard error.
    pub(crate) fn show(&self, fault: Diagnostic) {
        let file = File {
            path: &self.path,
            source: &self.source,
            checked: &Checked::failed(fault),
        };
        Full {
            color: has_color(io::stderr()),
        }
        .file(&file)
        .lines()
        .for_each(complain);
    }

    /// Draws a finding, and gives the error that ends the command.
    pub(crate) fn refuse(&self, fault: Diagnostic) -> anyhow::Error {
        let line = self
            .line_of(fault.span())
            .map_or(String::new(), |line| format!(":{line}"));
        let node = fault
            .node()
            .map_or(String::new(), |node| format!(", at the node `{node}`"));
        let error = anyhow!("{}{line}: {}{node}", self.path, fault.message());
        self.show(fault);
        error
    }
}
