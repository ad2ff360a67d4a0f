//! What a call asks of the other ranks.

use serde::Deserialize;

use super::Fact;
use crate::ops::{Base, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CollectiveFact {
    Is(CollectiveKind),
    /// It does the same for each tensor of a list, in one exchange.
    Coalesced,
    /// The parameter with the tensors that it exchanges, if that is not the first tensor.
    Input(&'static str),
    /// The parameter that names the group, if that is not `group_name`.
    Group(&'static str),
    /// The parameter with the number of members, if that is not `group_size`.
    GroupSize(&'static str),
    /// It waits for the collective that makes its operand.
    Waits,
    /// It hands on the result of a collective without reading it.
    HandsOn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CollectiveKind {
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    Broadcast,
    Reduce,
    Gather,
    Scatter,
    Barrier,
    Send,
    Receive,
    #[serde(skip)]
    SendsAndReceives,
}

/// How to read the calls of a collective. The numbers are places in its schema.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Communication {
    pub(crate) kind: CollectiveKind,
    pub(crate) is_coalesced: bool,
    /// Whether it returns at once, and runs until its result is waited for.
    pub(crate) is_asynchronous: bool,
    pub(crate) input: Option<usize>,
    pub(crate) group: &'static str,
    pub(crate) group_size: &'static str,
}

// These operators have no rule to stand beside.
facts! {
    "c10d.allreduce_coalesced_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllReduce)),
    "c10d.allgather_" | "c10d.allgather_coalesced_" | "c10d.allgather_into_tensor_coalesced_"
        => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllGather)),
    "c10d.reduce_scatter_tensor_coalesced_"
        => Fact::Collective(CollectiveFact::Is(CollectiveKind::ReduceScatter)),
    "c10d.alltoall_base_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::AllToAll)),
    "c10d.reduce_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Reduce)),
    "c10d.gather_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Gather)),
    "c10d.barrier" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Barrier)),
    "c10d.send" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Send)),
    "c10d.recv_" | "c10d.recv_any_source_"
        => Fact::Collective(CollectiveFact::Is(CollectiveKind::Receive)),
    "c10d.allreduce_coalesced_" | "c10d.allgather_coalesced_"
        | "c10d.allgather_into_tensor_coalesced_" | "c10d.reduce_scatter_tensor_coalesced_"
        => Fact::Collective(CollectiveFact::Coalesced),
    "c10d.allgather_" | "c10d.gather_" => Fact::Collective(CollectiveFact::Input("input_tensors")),
    "c10d.allgather_into_tensor_coalesced_" | "c10d.reduce_scatter_tensor_coalesced_"
        => Fact::Collective(CollectiveFact::Input("inputs")),
    "c10d.allgather_coalesced_" => Fact::Collective(CollectiveFact::Input("input_list")),
    "c10d.alltoall_base_" => Fact::Collective(CollectiveFact::Input("input")),
    "c10d_functional.isend" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Send)),
    "c10d_functional.irecv" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Receive)),
    "c10d_functional.batch_p2p_ops"
        => Fact::Collective(CollectiveFact::Is(CollectiveKind::SendsAndReceives)),
}

impl Operator {
    /// Whether it exchanges anything with other ranks, or waits for them to arrive.
    pub(crate) fn communicates(&self) -> bool {
        // Symmetric memory lets a kernel reach other ranks in ways that no `Communication` describes.
        self.communication().is_some() || self.namespace() == "symm_mem"
    }

    pub(crate) fn communication(&self) -> Option<Communication> {
        let kind = self.collective_facts().find_map(|fact| match fact {
            CollectiveFact::Is(kind) => Some(kind),
            _ => None,
        })?;
        let mut communication = Communication {
            kind,
            is_coalesced: false,
            is_asynchronous: matches!(
                self.namespace(),
                "_c10d_functional" | "_c10d_functional_autograd" | "c10d_functional"
            ),
            input: self
                .schema
                .parameters
                .iter()
                .position(|parameter| parameter.ty.base == Base::Tensor),
            group: "group_name",
            group_size: "group_size",
        };
        for fact in self.collective_facts() {
            match fact {
                CollectiveFact::Coalesced => communication.is_coalesced = true,
                CollectiveFact::Input(name) => communication.input = self.schema.position(name),
                CollectiveFact::Group(name) => communication.group = name,
                CollectiveFact::GroupSize(name) => communication.group_size = name,
                CollectiveFact::Is(_) | CollectiveFact::Waits | CollectiveFact::HandsOn => {}
            }
        }
        // The tensor of a barrier only says which device to use.
        communication.input = communication
            .input
            .filter(|_| kind != CollectiveKind::Barrier);
        Some(communication)
    }

    pub(crate) fn waits_for_collective(&self) -> bool {
        self.collective_facts()
            .any(|fact| fact == CollectiveFact::Waits)
    }

    pub(crate) fn hands_on_collective(&self) -> bool {
        self.collective_facts()
            .any(|fact| fact == CollectiveFact::HandsOn)
    }

    fn collective_facts(&self) -> impl Iterator<Item = CollectiveFact> {
        self.own_facts().iter().filter_map(|fact| match fact {
            Fact::Collective(fact) => Some(*fact),
            _ => None,
        })
    }
}

impl CollectiveKind {
    /// As `_c10d_functional` calls it, where that has it.
    pub(crate) fn name(self, is_coalesced: bool) -> &'static str {
        match (self, is_coalesced) {
            (CollectiveKind::AllReduce, false) => "all_reduce",
            (CollectiveKind::AllReduce, true) => "all_reduce_coalesced",
            (CollectiveKind::AllGather, false) => "all_gather_into_tensor",
            (CollectiveKind::AllGather, true) => "all_gather_into_tensor_coalesced",
            (CollectiveKind::ReduceScatter, false) => "reduce_scatter_tensor",
            (CollectiveKind::ReduceScatter, true) => "reduce_scatter_tensor_coalesced",
            (CollectiveKind::AllToAll, _) => "all_to_all_single",
            (CollectiveKind::Broadcast, _) => "broadcast",
            (CollectiveKind::Reduce, _) => "reduce",
            (CollectiveKind::Gather, _) => "gather",
            (CollectiveKind::Scatter, _) => "scatter",
            (CollectiveKind::Barrier, _) => "barrier",
            (CollectiveKind::Send, _) => "isend",
            (CollectiveKind::Receive, _) => "irecv",
            (CollectiveKind::SendsAndReceives, _) => "batch_p2p_ops",
        }
    }
}
