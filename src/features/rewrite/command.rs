//! `fxi rewrite`

use std::path::PathBuf;

use anyhow::bail;

use super::report::{self, Json};
use super::{Refusal, RewriteError, Rewriter};
use crate::base::wording::{either, inert_lines};
use crate::command::configs::Configs;
use crate::command::flags::{Settings, TextOrJson};
use crate::command::inputs::Input;
use crate::command::rule_file::RuleFile;
use crate::command::{Exit, Sink, complain, short_findings, summarize};
use crate::engines::equivalence::Grade;
use crate::engines::rules::rewrite::CleanUp;
use crate::output::nodes::line_of;
use crate::output::{File, Format};

/// Apply rules to a graph, and print it if each application computes the same
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Edges, for --ignore: non-finite, signed-zero, precision, aliasing, layout, raises.\n\n\
    Exit status: 0 if the graph is printed, 1 if an application differs or has an edge, 2 if that is unknown or a rule has a fault."
)]
pub(crate) struct Arguments {
    /// A file with one graph, FILE#N for one of several, or - for standard input
    graph: PathBuf,

    /// A file of classes, each with a `pattern` and a `replacement`
    #[arg(long, value_name = "RULES.py", required_unless_present = "clean")]
    rules: Option<PathBuf>,

    /// Also remove dead code, common subexpressions and needless views and casts [default: dead,common,views,casts]
    #[arg(long, value_name = "KINDS", num_args = 0..=1, require_equals = true, value_delimiter = ',', value_parser = clean_up)]
    clean: Option<Vec<CleanUp>>,

    /// Go on where an application can be neither proved nor tested, as with a custom operator
    #[arg(long)]
    accept_unknown: bool,

    /// How to give the graph and its applications
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    settings: Settings,
}

fn clean_up(name: &str) -> Result<CleanUp, String> {
    let found = CleanUp::ALL.iter().copied().find(|own| own.name() == name);
    found.ok_or_else(|| {
        format!(
            "it must be {}",
            either(CleanUp::ALL.iter().map(|own| own.name()))
        )
    })
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let rules = arguments
        .rules
        .as_deref()
        .map(RuleFile::read)
        .transpose()?
        .unwrap_or_default();
    let input = Input::named(&arguments.graph);
    let config = Configs::new(&arguments.settings)?.of_input(&input)?;
    let (source, checked) = input.check(&config, false).unwrap_or_default();
    let file = File {
        path: &input.path().to_string_lossy(),
        source: &source,
        checked: &checked,
    };
    let graph = match (
        &Vec::from_iter(checked.graphs())[..],
        checked.counts().errors,
    ) {
        (&[(only, _)], 0) => only,
        (several @ [_, _, ..], _) => bail!(
            "the file holds {} graphs: pick one with PATH#N",
            several.len()
        ),
        (graphs, _) => {
            short_findings().file(&file).lines().for_each(complain);
            bail!(if graphs.is_empty() {
                "there is no graph to rewrite"
            } else {
                "a graph with errors cannot be rewritten"
            });
        }
    };
    let clean_ups =
        arguments.clean.as_deref().map_or(
            &[][..],
            |own| if own.is_empty() { CleanUp::ALL } else { own },
        );
    let rewriter = Rewriter::new()
        .config(config)
        .clean(clean_ups)
        .accept_unknown(arguments.accept_unknown);
    let is_json = arguments.format == TextOrJson::Json;
    match rewriter.apply(graph, &rules.rules) {
        Ok(done) => {
            match is_json {
                true => sink.json(&Json::of(&done, &file))?,
                false => sink.text(&inert_lines(&done.graph.to_string()))?,
            };
            summarize(&inert_lines(&report::summary(&done)));
            Ok(Exit::Clean)
        }
        Err(RewriteError::Refused(refusal)) => {
            match is_json {
                true => _ = sink.json(&Json::of_refusal(&refusal, &file))?,
                false => inert_lines(&refused(&refusal, &rules, &file))
                    .lines()
                    .for_each(complain),
            }
            let is_unknown =
                refusal.found.verdict == Grade::Unknown && refusal.found.edges.is_empty();
            Ok(if is_unknown {
                Exit::Failed
            } else {
                Exit::Faults
            })
        }
        Err(RewriteError::Rule(fault)) => Err(rules.refuse(fault)),
        Err(error) => Err(error.into()),
    }
}

fn refused(refusal: &Refusal, rules: &RuleFile, file: &File<'_>) -> String {
    let line = refusal
        .application
        .as_ref()
        .map_or(String::new(), |own| format!(":{}", line_of(file, own.span)));
    let mut text = format!("{}{line}: error: {refusal}", file.path);
    if let Some(line) = rules
        .line_of(refusal.span)
        .filter(|_| refusal.application.is_some())
    {
        text += &format!(
            "  A is the match, and B the replacement of {}:{line}.\n",
            rules.path
        );
    }
    text + &report::remedy(refusal).map_or("Nothing was rewritten.".into(), |flags| {
        format!("Nothing was rewritten. To accept that, add {flags}")
    })
}
