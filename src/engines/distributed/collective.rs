//! What a call asks of the other ranks.

use std::fmt;
use std::sync::Arc;

use crate::base::wording::{commas, list};
use crate::infer::Site;
use crate::ir::meta::{DType, Dims, TensorType};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind};
use crate::ops::facts::collectives::CollectiveKind;

/// One collective, or one batch of sends and receives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Collective {
    pub(crate) kind: CollectiveKind,
    pub(crate) is_coalesced: bool,
    /// Whether the inputs must have the same sizes on all ranks. Lists of tensors may be exchanged unevenly.
    pub(crate) is_even: bool,
    /// `None` if the group is handed in as an object.
    pub(crate) group: Option<Arc<str>>,
    pub(crate) group_size: Option<i64>,
    pub(crate) reduction: Option<Arc<str>>,
    /// The rank that broadcasts or scatters, or that gets the result, counted within the group.
    pub(crate) source: Option<i64>,
    pub(crate) inputs: Vec<Option<Buffer>>,
    /// The rows that go to each rank, and those that come from each.
    pub(crate) splits: Option<[Vec<Dim>; 2]>,
    /// One for each input, if this sends or receives.
    pub(crate) transfers: Vec<Transfer>,
}

/// A tensor as the other ranks see it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Buffer {
    pub(crate) dtype: DType,
    pub(crate) shape: Dims,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Transfer {
    pub(crate) sends: bool,
    /// Counted within the group.
    pub(crate) peer: Option<i64>,
    pub(crate) tag: Option<i64>,
}

impl Collective {
    pub(crate) fn of(site: Site<'_>) -> Option<Collective> {
        let communication = site.operator?.communication()?;
        let (kind, is_coalesced) = (communication.kind, communication.is_coalesced);
        let int = |name| site.size(site.arg(name)?).as_int();
        let inputs = buffers(site, communication.input);
        // The collectives of `c10d` take their outputs first.
        let outputs = buffers(
            site,
            communication.input.filter(|&input| input > 0).map(|_| 0),
        );
        let is_even = match kind {
            CollectiveKind::AllGather | CollectiveKind::AllToAll
                if !is_coalesced && outputs.len() > 1 =>
            {
                inputs
                    .iter()
                    .chain(&outputs)
                    .all(|buffer| *buffer == outputs[0])
            }
            _ => true,
        };
        let splits: Option<[Vec<Dim>; 2]> = site
            .sizes("input_split_sizes")
            .zip(site.sizes("output_split_sizes"))
            .map(Into::into);
        let counted = splits
            .as_ref()
            .map(|[sent, _]| sent.len() as i64)
            .filter(|&count| count > 0);
        let transfers = transfers(site, kind, inputs.len());
        Some(Collective {
            kind,
            is_coalesced,
            is_even,
            group: site.text(communication.group).map(Into::into),
            group_size: int(communication.group_size)
                .or(counted)
                .or_else(|| members(kind, &inputs, &outputs)),
            reduction: site
                .text("reduce_op")
                .or(site.text("reduceOp"))
                .map(Into::into),
            source: int("src")
                .or(int("root_rank"))
                .filter(|_| transfers.is_empty()),
            inputs,
            splits,
            transfers,
        })
    }

    /// The same for all forms of an operator, and in all namespaces: `all_reduce`.
    pub(crate) fn name(&self) -> &'static str {
        self.kind.name(self.is_coalesced)
    }

    /// The bytes that a member sends, in a ring of `members`. `place` is its own place among them.
    pub(crate) fn sent(&self, members: Option<i64>, place: Option<usize>) -> Dim {
        let (bytes, members) = (
            self.bytes(),
            members
                .filter(|&count| count > 0)
                .map_or(Dim::UNKNOWN, Dim::from),
        );
        let all_but_own_share = bytes - bytes.floor_div(members);
        let is_root = place
            .zip(self.source)
            .map(|(place, root)| place as i64 == root);
        match self.kind {
            _ if members.is(1) && self.transfers.is_empty() => Dim::ZERO,
            CollectiveKind::AllReduce => all_but_own_share * 2,
            CollectiveKind::AllGather => bytes * (members - 1),
            CollectiveKind::ReduceScatter => all_but_own_share,
            CollectiveKind::AllToAll => match &self.splits {
                Some([rows, _]) if rows.iter().any(|own| *own != rows[0]) => {
                    self.bytes_to_others(rows, place).unwrap_or(Dim::UNKNOWN)
                }
                _ if self.is_even => all_but_own_share,
                _ => place
                    .and_then(|own| self.inputs.get(own)?.as_ref())
                    .map_or(Dim::UNKNOWN, |own| bytes - own.bytes()),
            },
            CollectiveKind::Reduce | CollectiveKind::Gather if is_root == Some(true) => Dim::ZERO,
            CollectiveKind::Broadcast | CollectiveKind::Reduce | CollectiveKind::Gather => bytes,
            CollectiveKind::Scatter => is_root.map_or(Dim::UNKNOWN, |is_root| {
                bytes * (members - 1) * i64::from(is_root)
            }),
            CollectiveKind::Barrier => Dim::ZERO,
            CollectiveKind::Send | CollectiveKind::Receive | CollectiveKind::SendsAndReceives => {
                let sent = self
                    .transfers
                    .iter()
                    .zip(&self.inputs)
                    .filter(|(transfer, _)| transfer.sends);
                sent.map(|(_, input)| input.as_ref().map_or(Dim::UNKNOWN, Buffer::bytes))
                    .sum()
            }
        }
    }

    fn bytes_to_others(&self, rows: &[Dim], place: Option<usize>) -> Option<Dim> {
        let input = self.inputs.first()?.as_ref()?;
        let row = input.shape.iter().skip(1).copied().product::<Dim>() * input.dtype.item_size();
        Some((rows.iter().copied().sum::<Dim>() - *rows.get(place?)?) * row)
    }

    /// The bytes of the inputs.
    pub(crate) fn bytes(&self) -> Dim {
        self.inputs
            .iter()
            .map(|input| input.as_ref().map_or(Dim::UNKNOWN, Buffer::bytes))
            .sum()
    }

    /// How the data goes with respect to the source rank.
    pub(crate) fn root_word(&self) -> &'static str {
        if matches!(self.kind, CollectiveKind::Reduce | CollectiveKind::Gather) {
            "to"
        } else {
            "from"
        }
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

/// The tensors for a parameter, which may come in a list of lists.
fn buffers(site: Site<'_>, parameter: Option<usize>) -> Vec<Option<Buffer>> {
    let mut buffers = Vec::new();
    if let Some(arg) = parameter.and_then(|parameter| site.at(parameter)) {
        arg.for_each_leaf(&mut |leaf: &Arg| {
            buffers.push(site.value_of(leaf).as_tensor().map(Buffer::of))
        });
    }
    buffers
}

/// The size of a group, where the outputs that a collective is handed show it.
fn members(
    kind: CollectiveKind,
    inputs: &[Option<Buffer>],
    outputs: &[Option<Buffer>],
) -> Option<i64> {
    let (parts, whole) = match kind {
        CollectiveKind::AllToAll => return Some(outputs.len() as i64).filter(|&count| count > 1),
        CollectiveKind::AllGather => (inputs, outputs),
        CollectiveKind::ReduceScatter => (outputs, inputs),
        _ => return None,
    };
    if whole.len() > parts.len() {
        return Some(whole.len().checked_div(parts.len())? as i64);
    }
    let bytes = |buffers: &[Option<Buffer>]| buffers.first()?.as_ref()?.bytes().as_int();
    bytes(whole)?
        .checked_div(bytes(parts)?)
        .filter(|&count| count > 0)
}

fn transfers(site: Site<'_>, kind: CollectiveKind, tensors: usize) -> Vec<Transfer> {
    let int = |name| site.size(site.arg(name)?).as_int();
    let items = |name| site.arg(name).and_then(Arg::items).unwrap_or_default();
    let tag = || {
        if site.arg("tag").is_some() {
            int("tag")
        } else {
            Some(0)
        }
    };
    match kind {
        CollectiveKind::Send => vec![
            Transfer {
                sends: true,
                peer: int("dst"),
                tag: tag()
            };
            tensors
        ],
        CollectiveKind::Receive => vec![
            Transfer {
                sends: false,
                peer: int("src"),
                tag: tag()
            };
            tensors
        ],
        CollectiveKind::SendsAndReceives => (items("op_list")
            .iter()
            .zip(items("peer_list"))
            .zip(items("tag_list")))
        .map(|((action, peer), tag)| Transfer {
            sends: matches!(&action.kind, ArgKind::Str(action) if &**action == "isend"),
            peer: peer.as_int(),
            tag: tag.as_int(),
        })
        .collect(),
        _ => Vec::new(),
    }
}

impl Buffer {
    pub(crate) fn of(tensor: &TensorType) -> Buffer {
        Buffer {
            dtype: tensor.dtype,
            shape: tensor.shape.clone(),
        }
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
        f.write_str(self.name())?;
        self.reduction
            .iter()
            .try_for_each(|reduction| write!(f, " ({reduction})"))?;
        self.source
            .iter()
            .try_for_each(|source| write!(f, " ({} {source})", self.root_word()))?;
        let known = self.inputs.iter().flatten();
        if known.clone().next().is_some() {
            write!(f, " of {}", commas(known))
        } else {
            Ok(())
        }
    }
}
