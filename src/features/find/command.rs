//! `fxi find`, and the flags that select nodes.

use std::path::PathBuf;

use anyhow::Context;
use globset::GlobMatcher;

use super::{patterns, report};
use crate::base::wording::many;
use crate::command::batch::Batch;
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::rule_file::RuleFile;
use crate::command::{Exit, Sink};
use crate::engines::select::{self, Reason, Selection, ShapePattern, SourceLines};
use crate::ir::meta::DType;
use crate::output::{File, Format, Frame, Json};

/// Show the nodes that have a name, operator, dtype, shape or source line, or that match a pattern
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// How to show the nodes
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    /// A file of rules: show the matches of each one's pattern, or else its nearest miss
    #[arg(long, value_name = "RULES.py", conflicts_with = "criteria")]
    pattern: Option<PathBuf>,

    #[command(flatten)]
    criteria: Criteria,
}

#[derive(Debug, clap::Args)]
#[command(
    next_help_heading = "Selection (a node must meet each flag; a flag that is repeated gives choices)"
)]
#[group(id = "criteria", multiple = true)]
pub(crate) struct Criteria {
    /// The node's name, such as 'view_*'
    #[arg(long, value_name = "GLOB", value_parser = select::glob)]
    name: Vec<GlobMatcher>,

    /// Its operator, such as mm, aten.add.Tensor or 'conv*'
    #[arg(long, value_name = "GLOB", value_parser = select::glob)]
    op: Vec<GlobMatcher>,

    /// Its dtype, such as f64
    #[arg(long, value_parser = dtype)]
    dtype: Vec<DType>,

    /// Its shape, such as '8, *, 64' or '..., 64'
    #[arg(long, value_name = "SIZES")]
    shape: Vec<ShapePattern>,

    /// The model's line that it was traced from, such as model.py:12 or model.py:12-20
    #[arg(long, value_name = "FILE:LINE")]
    source: Vec<SourceLines>,

    /// Also take what a match is computed from, this many steps back, or `all`
    #[arg(long, value_name = "DEPTH", value_parser = depth)]
    ancestors: Option<usize>,

    /// Also take what is computed from a match, this many steps on, or `all`
    #[arg(long, value_name = "DEPTH", value_parser = depth)]
    users: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
enum BadCriterion {
    #[error("a dtype is written like f32, bf16, i64 or b8")]
    DType,
    #[error("it must be a whole number or `all`")]
    Depth,
}

fn dtype(name: &str) -> Result<DType, BadCriterion> {
    let found = DType::from_short_name(name)
        .or_else(|| DType::from_torch_name(name.trim_start_matches("torch.")));
    found.ok_or(BadCriterion::DType)
}

fn depth(text: &str) -> Result<usize, BadCriterion> {
    if text == "all" {
        Ok(usize::MAX)
    } else {
        text.parse().map_err(|_| BadCriterion::Depth)
    }
}

impl Criteria {
    /// `None` if no flag says which nodes match.
    pub(crate) fn selection(&self) -> Option<Selection> {
        let given = self.name.len()
            + self.op.len()
            + self.dtype.len()
            + self.shape.len()
            + self.source.len();
        (given > 0).then(|| Selection {
            names: self.name.clone(),
            operators: self.op.clone(),
            dtypes: self.dtype.clone(),
            shapes: self.shape.clone(),
            sources: self.source.clone(),
            ancestors: self.ancestors.unwrap_or(0),
            users: self.users.unwrap_or(0),
        })
    }
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let is_json = arguments.format == TextOrJson::Json;
    let frame = if is_json {
        Json.frame()
    } else {
        Frame::default()
    };
    let batch = Batch {
        sink,
        inputs: &arguments.inputs,
        frame,
        findings_aside: true,
        findings_only: false,
    };
    if let Some(path) = &arguments.pattern {
        return patterns::run(&batch, &RuleFile::read(path)?, is_json);
    }
    let selection = arguments.criteria.selection();
    let selection = selection
        .context("say what to find with --name, --op, --dtype, --shape, --source or --pattern")?;
    let render = |file: &File<'_>, _: &_| {
        let nodes = report::search(file, &selection);
        let matches = nodes
            .iter()
            .filter(|node| node.reason == Reason::Match)
            .count();
        (
            if is_json {
                report::json(file, &nodes)
            } else {
                report::text(file, &nodes)
            },
            matches,
        )
    };
    let mut matches = 0;
    let tally = batch.run(render, |own| matches += own)?;
    Ok(batch.conclude(
        &tally,
        &format!(
            "Found {} in {}.",
            many(matches, "node"),
            many(tally.files, "file")
        ),
    ))
}
