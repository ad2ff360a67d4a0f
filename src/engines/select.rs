//! Picks nodes by what they are, and then their neighbours. Start at [`Selection`].

use std::str::FromStr;

use globset::{Glob, GlobMatcher};

use crate::infer::Inference;
use crate::infer::higher_order::HigherOrder;
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::names::short_names;
use crate::ir::sym::Dim;
use crate::ir::{Graph, Node, NodeId};
use crate::syntax::parse_size;

/// A node matches if it meets one choice of each list that is not empty.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub(crate) names: Vec<GlobMatcher>,
    pub(crate) operators: Vec<GlobMatcher>,
    pub(crate) dtypes: Vec<DType>,
    pub(crate) shapes: Vec<ShapePattern>,
    pub(crate) sources: Vec<SourceLines>,
    /// How many steps back from a match, and how many on, nodes are taken with it.
    pub(crate) ancestors: usize,
    pub(crate) users: usize,
}

/// Why a node is selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reason {
    Match,
    Ancestor,
    User,
}

impl Selection {
    /// In the order of the graph.
    pub(crate) fn apply(&self, graph: &Graph, inference: &Inference) -> Vec<(NodeId, Reason)> {
        let ids: Vec<NodeId> = graph.nodes().map(|(id, _)| id).collect();
        let mut from_match = vec![usize::MAX; graph.id_bound()];
        ids.iter()
            .filter(|&&id| self.matches(&graph[id], inference.value(id)))
            .for_each(|id| from_match[id.index()] = 0);

        // Operands come before their users, so one pass in each direction finds every distance.
        let (mut back, mut on) = (from_match.clone(), from_match);
        for &id in ids.iter().rev() {
            let further = back[id.index()].saturating_add(1);
            graph[id]
                .operands()
                .iter()
                .for_each(|operand| back[operand.index()] = back[operand.index()].min(further));
        }
        for &id in &ids {
            let nearest = graph[id]
                .operands()
                .iter()
                .map(|operand| on[operand.index()].saturating_add(1))
                .min();
            on[id.index()] = on[id.index()].min(nearest.unwrap_or(usize::MAX));
        }
        let within = |distance: usize, depth: usize| distance != usize::MAX && distance <= depth;
        let reason = |id: NodeId| match (back[id.index()], on[id.index()]) {
            (0, _) => Some(Reason::Match),
            (distance, _) if within(distance, self.ancestors) => Some(Reason::Ancestor),
            (_, distance) => within(distance, self.users).then_some(Reason::User),
        };
        ids.into_iter()
            .filter_map(|id| Some((id, reason(id)?)))
            .collect()
    }

    fn matches(&self, node: &Node, value: &Value) -> bool {
        fn meets<T>(choices: &[T], test: impl Fn(&T) -> bool) -> bool {
            choices.is_empty() || choices.iter().any(test)
        }
        meets(&self.names, |glob| glob.is_match(node.name()))
            && meets(&self.operators, |glob| {
                spellings(node).iter().any(|name| glob.is_match(name))
            })
            && meets(&self.dtypes, |&dtype| {
                value
                    .as_tensor()
                    .is_some_and(|tensor| tensor.dtype == dtype)
            })
            && meets(&self.shapes, |pattern| {
                value
                    .as_tensor()
                    .is_some_and(|tensor| pattern.matches(tensor))
            })
            && meets(&self.sources, |lines| lines.hold(node))
    }
}

/// `aten.mm.default` also goes by `aten.mm` and `mm`, and `torch.nn.functional.relu` by `relu`.
/// A wrapper, such as `with_effects`, goes by its operator's names too.
fn spellings(node: &Node) -> Vec<String> {
    let wrapped = HigherOrder::wrapped_by(node).map(|(operator, _)| spellings_of(operator, true));
    let own = spellings_of(&node.target.to_string(), node.target.overload().is_some());
    own.into_iter()
        .chain(wrapped.into_iter().flatten())
        .collect()
}

fn spellings_of(full: &str, is_overload: bool) -> Vec<String> {
    let qualified = is_overload.then(|| format!("torch.ops.{full}"));
    short_names(full, is_overload)
        .map(String::from)
        .chain(qualified)
        .collect()
}

pub(crate) fn glob(text: &str) -> Result<GlobMatcher, globset::Error> {
    Glob::new(text).map(|glob| glob.compile_matcher())
}

/// `8, *, 64`, where `*` is any size, or `..., 64`, where `...` is any run of them.
#[derive(Clone, Debug)]
pub(crate) struct ShapePattern {
    first: Vec<Option<Dim>>,
    /// What follows the `...`, if there is one.
    last: Option<Vec<Option<Dim>>>,
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is no size: write a shape like '8, *, 64' or '..., 64'")]
pub(crate) struct NoSize(String);

impl FromStr for ShapePattern {
    type Err = NoSize;

    fn from_str(text: &str) -> Result<Self, NoSize> {
        let sizes = |part: &str| {
            let mut depth = 0;
            let at_comma = move |c: char| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                c == ',' && depth == 0
            };
            let size = |size: &str| match size {
                "*" | "_" => Ok(None),
                _ => parse_size(size)
                    .map(Some)
                    .ok_or_else(|| NoSize(size.into())),
            };
            part.split(at_comma)
                .map(str::trim)
                .filter(|size| !size.is_empty())
                .map(size)
                .collect::<Result<Vec<_>, _>>()
        };
        let text = text.trim().trim_start_matches('[').trim_end_matches(']');
        let (first, last) = text
            .split_once("...")
            .map_or((text, None), |(first, last)| (first, Some(last)));
        Ok(ShapePattern {
            first: sizes(first)?,
            last: last.map(sizes).transpose()?,
        })
    }
}

impl ShapePattern {
    fn matches(&self, tensor: &TensorType) -> bool {
        let (shape, last) = (tensor.shape(), self.last.as_deref().unwrap_or_default());
        let named = self.first.len() + last.len();
        let fits =
            |(wanted, size): (&Option<Dim>, &Dim)| wanted.is_none_or(|wanted| wanted == *size);
        (shape.len() == named || (shape.len() > named && self.last.is_some()))
            && self
                .first
                .iter()
                .zip(shape)
                .chain(last.iter().rev().zip(shape.iter().rev()))
                .all(fits)
    }
}

/// `model.py`, `model.py:12` or `model.py:12-20`. The file is the end of a path.
#[derive(Clone, Debug)]
pub(crate) struct SourceLines {
    file: String,
    lines: std::ops::RangeInclusive<u32>,
}

#[derive(Debug, thiserror::Error)]
#[error("write it like model.py, model.py:12 or model.py:12-20")]
pub(crate) struct NoLines;

impl FromStr for SourceLines {
    type Err = NoLines;

    fn from_str(text: &str) -> Result<Self, NoLines> {
        let Some((file, lines)) = text
            .rsplit_once(':')
            .filter(|(_, lines)| !lines.contains(['/', '\\']))
        else {
            return Ok(SourceLines {
                file: text.into(),
                lines: 0..=u32::MAX,
            });
        };
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        match (first.parse(), last.parse()) {
            (Ok(first), Ok(last)) => Ok(SourceLines {
                file: file.into(),
                lines: first..=last,
            }),
            _ => Err(NoLines),
        }
    }
}

impl SourceLines {
    fn hold(&self, node: &Node) -> bool {
        let is_whole = |folder: &str| {
            folder.is_empty() || self.file.is_empty() || folder.ends_with(['/', '\\'])
        };
        node.origin().is_some_and(|origin| {
            self.lines.contains(&origin.line)
                && origin.file.strip_suffix(&self.file).is_some_and(is_whole)
        })
    }
}
