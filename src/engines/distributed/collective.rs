//! What a call of `_c10d_functional` asks of the other ranks.

use std::fmt;
use std::sync::Arc;

use crate::base::wording::{commas, list};
use crate::infer::Site;
use crate::infer::typed::site::spread;
use crate::ir::meta::{DType, Dims, TensorType};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind};

/// One collective, or one batch of sends and receives.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Collective {
    /// The operator, the same for its in-place and `out` forms: `all_reduce`.
    pub(crate) kind: &'static str,
    /// `None` if the group is handed in as an object.
    pub(crate) group: Option<Arc<str>>,
    pub(crate) group_size: Option<i64>,
    pub(crate) reduction: Option<Arc<str>>,
    /// The rank that broadcasts, counted within the group.
    pub(crate) source: Option<i64>,
    pub(crate) inputs: Vec<Option<Buffer>>,
    /// The rows that go to each rank, and those that come from each.
    pub(crate) splits: Option<[Vec<Dim>; 2]>,
    /// One for each input, if this sends or receives.
    pub(crate) transfers: Vec<Transfer>,
}

/// A tensor as the other ranks see it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Buffer {
    pub(crate) dtype: DType,
    pub(crate) shape: Dims,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transfer {
    pub(crate) sends: bool,
    /// Counted within the group.
    pub(crate) peer: Option<i64>,
    pub(crate) tag: Option<i64>,
}

impl Collective {
    pub(crate) fn of(site: Site<'_>) -> Option<Collective> {
        site.operator
            .filter(|operator| operator.name.starts_with("_c10d_functional."))?
            .schema
            .position("group_name")?;
        let kind = site.stem().trim_end_matches("_out");
        let int = |name| site.size(site.arg(name)?).as_int();
        let items = |name| site.arg(name).and_then(Arg::items).unwrap_or_default();
        let transfers = match kind {
            "isend" => vec![Transfer { sends: true, peer: int("dst"), tag: int("tag") }],
            "irecv" => vec![Transfer { sends: false, peer: int("src"), tag: int("tag") }],
            _ => (items("op_list").iter().zip(items("peer_list")).zip(items("tag_list")))
                .map(|((action, peer), tag)| Transfer {
                    sends: matches!(&action.kind, ArgKind::Str(action) if &**action == "isend"),
                    peer: peer.as_int(),
                    tag: tag.as_int(),
                })
                .collect(),
        };
        let inputs = site.arg("tensors").or(site.at(0)).map_or(&[][..], spread);
        let splits = site.sizes("input_split_sizes").zip(site.sizes("output_split_sizes"));
        Some(Collective {
            kind,
            group: site.text("group_name").map(Into::into),
            group_size: int("group_size")
                .or(splits.as_ref().map(|(sent, _)| sent.len() as i64).filter(|&count| count > 0)),
            reduction: site.text("reduce_op").map(Into::into),
            source: int("src").filter(|_| transfers.is_empty()),
            inputs: inputs.iter().map(|input| site.value_of(input).as_tensor().map(Buffer::of)).collect(),
            splits: splits.map(Into::into),
            transfers,
        })
    }

    /// The bytes of the inputs.
    pub(crate) fn bytes(&self) -> Dim {
        self.inputs.iter().map(|input| input.as_ref().map_or(Dim::UNKNOWN, Buffer::bytes)).sum()
    }

    /// "0", or "of 4" for a group without a name.
    pub(crate) fn group_label(&self) -> String {
        match (&self.group, self.group_size) {
            (Some(name), _) => name.to_string(),
            (None, Some(size)) => format!("of {size}"),
            (None, None) => "of unknown size".into(),
        }
    }
}

impl Buffer {
    pub(crate) fn of(tensor: &TensorType) -> Buffer {
        Buffer { dtype: tensor.dtype, shape: tensor.shape.clone() }
    }

    pub(crate) fn bytes(&self) -> Dim {
        self.shape.iter().copied().product::<Dim>() * self.dtype.item_size()
    }
}

impl fmt::Display for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.dtype, list(&self.shape))
    }
}

impl fmt::Display for Collective {
    /// `all_reduce (sum) of f32[4, 6]`
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind)?;
        self.reduction.iter().try_for_each(|reduction| write!(f, " ({reduction})"))?;
        self.source.iter().try_for_each(|source| write!(f, " (from {source})"))?;
        let known = self.inputs.iter().flatten();
        if known.clone().next().is_some() { write!(f, " of {}", commas(known)) } else { Ok(()) }
    }
}
