//! A tree of groups, whose leaves are a graph's nodes in an order in which they could run.

use serde::Serialize;

use crate::base::wording::clip;
use crate::infer::Site;

const LONGEST_LABEL: usize = 200;

/// A node, by its place in the graph, or a group.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Member {
    Node(usize),
    Group(Group),
}

#[derive(Serialize)]
pub(super) struct Group {
    #[serde(flatten)]
    pub(super) label: Label,
    /// Set if the members are the rounds of one block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) repeat: Option<Likeness>,
    pub(super) members: Vec<Member>,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub(super) struct Label {
    #[serde(rename = "label")]
    pub(super) name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) detail: String,
}

/// What the rounds of a repeated block have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Likeness {
    /// Their products, with the sizes of those.
    Same,
    /// Their products, at sizes that differ.
    Resized,
}

/// The groups around a node, outermost first. Neighbours with the same beginning share those groups.
pub(super) type Path = Vec<Label>;

impl Label {
    pub(super) fn new(name: &str, detail: &str) -> Label {
        Label {
            name: clip(name, LONGEST_LABEL).into(),
            detail: clip(detail, LONGEST_LABEL).into(),
        }
    }

    /// The line of the model that a node was traced from.
    pub(super) fn of_line(site: Site<'_>) -> Option<Label> {
        let origin = site.node().origin()?;
        let file = origin.file.rsplit(['/', '\\']).next().unwrap_or_default();
        Some(Label::new(
            &format!("{file}:{}", origin.line),
            &origin.code.unwrap_or_default(),
        ))
    }

    pub(super) fn around(self, members: Vec<Member>) -> Member {
        Member::Group(Group {
            label: self,
            repeat: None,
            members,
        })
    }
}

/// The tree of nodes that have these paths. A group of one member is just that member.
pub(super) fn nest(nodes: &[(usize, Path)], depth: usize) -> Vec<Member> {
    let together = |a: &(usize, Path), b: &(usize, Path)| {
        a.1.len() > depth && a.1.get(depth) == b.1.get(depth)
    };
    let member = |run: &[(usize, Path)]| match run {
        [(place, _)] => Member::Node(*place),
        _ => match <[Member; 1]>::try_from(nest(run, depth + 1)) {
            Ok([only]) => only,
            Err(members) => run[0].1[depth].clone().around(members),
        },
    };
    nodes.chunk_by(together).map(member).collect()
}
