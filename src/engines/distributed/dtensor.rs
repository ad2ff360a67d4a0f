//! DTensors: their placements, a rank's part of them, and the collectives that a redistribution implies.

use super::collective::{Buffer, Collective};
use crate::infer::Site;
use crate::ir::meta::{Dims, TensorType};
use crate::ir::sym::Dim;
use crate::ir::{Node, Target};
use crate::ops::facts::collectives::CollectiveKind;

/// How a tensor lies along one dimension of its mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement<'a> {
    Replicate,
    Shard(usize),
    /// Each rank holds a term of this reduction.
    Partial(&'a str),
}

/// The sizes of the device mesh, if they are known, and the rank whose part is meant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mesh {
    pub(crate) sizes: Option<Vec<i64>>,
    pub(crate) rank: usize,
}

/// The placements as the dump writes them, if the node is a DTensor: `S(0)R`.
pub(crate) fn written(node: &Node) -> Option<&str> {
    let annotation = node
        .annotation()
        .filter(|annotation| annotation.text().starts_with("DTensor"))?;
    annotation.subclass().map(|(_, placements)| placements)
}

/// Reads `P(sum)S(1)[1]S(1)[0]R`. `None` unless the node is a DTensor whose placements are all understood.
pub(crate) fn placements(node: &Node) -> Option<Vec<Placement<'_>>> {
    let (mut rest, mut placements) = (written(node)?, Vec::new());
    while !rest.is_empty() {
        let name = ["R", "S", "_S", "P", "MaskP", "_NormP"]
            .into_iter()
            .find(|name| rest.starts_with(name))?;
        rest = &rest[name.len()..];
        let mut details = "";
        if rest.starts_with('(') {
            let mut depth = 0;
            let end = rest.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            })?;
            (details, rest) = (rest[1..end].split(',').next()?, &rest[end + 1..]);
        }
        // The order in which one dimension is sharded again does not change the sizes much.
        rest = rest
            .strip_prefix('[')
            .map_or(Some(rest), |order| Some(order.split_once(']')?.1))?;
        placements.push(match name {
            "R" => Placement::Replicate,
            "S" | "_S" => Placement::Shard(details.parse().ok()?),
            _ => Placement::Partial(if details.is_empty() { "sum" } else { details }),
        });
    }
    Some(placements)
}

/// Whether a call is this method of DTensor, or the function that Dynamo wraps it in.
pub(crate) fn is_method(node: &Node, method: &str) -> bool {
    match &node.target {
        Target::Method(name) => &**name == method,
        Target::Function(name) => name
            .strip_suffix(method)
            .is_some_and(|rest| rest.ends_with("prim_") || rest.ends_with("DTensor.")),
        _ => false,
    }
}

impl Mesh {
    /// The size of one of the mesh's dimensions. A tensor with another number of them is on another mesh.
    pub(crate) fn size(&self, axis: usize, placements: &[Placement<'_>]) -> Option<i64> {
        Some(
            self.sizes
                .as_ref()
                .filter(|sizes| sizes.len() == placements.len())?[axis],
        )
    }

    /// The shape of the rank's part. The last ranks get less of a size that does not divide.
    pub(crate) fn local_shape(&self, tensor: &TensorType, placements: &[Placement<'_>]) -> Dims {
        let mut shape = tensor.shape.clone();
        for (axis, placement) in placements.iter().enumerate() {
            let Some(size) = (if let Placement::Shard(own) = placement {
                shape.get_mut(*own)
            } else {
                None
            }) else {
                continue;
            };
            *size = self.size(axis, placements).map_or(Dim::UNKNOWN, |ranks| {
                let inner = self.sizes.iter().flatten().skip(axis + 1);
                let place = inner.fold(self.rank as i64, |rank, &size| rank / size) % ranks;
                let chunk = size.ceil_div(ranks);
                if place == 0 {
                    chunk
                } else {
                    (*size - chunk * place).max(0).min(chunk)
                }
            });
        }
        shape
    }

    /// The collectives of a `redistribute` or a `full_tensor`, each with its result. Inner dimensions go first.
    pub(crate) fn implied(&self, site: Site<'_>) -> Option<Vec<(Collective, Buffer)>> {
        let node = site.node();
        let gathers = is_method(node, "full_tensor");
        let source = site.operand(
            site.at(0)
                .filter(|_| gathers || is_method(node, "redistribute"))?,
        )?;
        let (tensor, mut current) = (
            source.value().as_tensor()?,
            placements(annotated(source).node())?,
        );
        let wanted = if gathers {
            vec![Placement::Replicate; current.len()]
        } else {
            placements(node)?
        };
        let mut implied = Vec::new();
        for (axis, &new) in wanted.iter().enumerate().take(current.len()).rev() {
            let part = |placements: &[Placement<'_>]| Buffer {
                dtype: tensor.dtype,
                shape: self.local_shape(tensor, placements),
            };
            let input = part(&current);
            let (kind, reduction) = match (std::mem::replace(&mut current[axis], new), new) {
                (Placement::Shard(_), Placement::Replicate | Placement::Partial(_)) => {
                    (CollectiveKind::AllGather, None)
                }
                (Placement::Shard(old), Placement::Shard(new)) if old != new => {
                    (CollectiveKind::AllToAll, None)
                }
                (Placement::Partial(reduction), Placement::Replicate) => {
                    (CollectiveKind::AllReduce, Some(reduction.into()))
                }
                (Placement::Partial(reduction), Placement::Shard(_)) => {
                    (CollectiveKind::ReduceScatter, Some(reduction.into()))
                }
                _ => continue,
            };
            let (group_size, inputs) = (self.size(axis, &current), vec![Some(input)]);
            let collective = Collective {
                kind,
                is_coalesced: false,
                is_even: true,
                group: None,
                group_size,
                reduction,
                source: None,
                inputs,
                splits: None,
                transfers: Vec::new(),
            };
            implied.push((collective, part(&current)));
        }
        Some(implied)
    }
}

/// The node that has a value's annotation. Dynamo's other names for its inputs have none.
pub(crate) fn annotated(site: Site<'_>) -> Site<'_> {
    let is_bare = site.node().target == Target::Alias && site.node().annotation().is_none();
    site.at(0)
        .filter(|_| is_bare)
        .and_then(|arg| site.operand(arg))
        .unwrap_or(site)
}
