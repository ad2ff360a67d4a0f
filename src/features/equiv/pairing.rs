//! Guesses which nodes of two graphs stand for the same value.
//!
//! Passes renumber names, so structure comes first: from the inputs forwards, and from the outputs backwards.
//! Names fill the gaps between rewritten places, but only if they agree wherever the structure can tell.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::engines::eval::returned;
use crate::ir::{Graph, Node, NodeId, Target};

pub(super) struct Pairing<'a> {
    a: &'a Graph,
    b: &'a Graph,
    /// By node id of B.
    partners: Vec<Option<NodeId>>,
    /// By node id of A.
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// `inputs` are known to correspond, and so are the first `results` outputs.
    pub(super) fn new(
        a: &'a Graph,
        b: &'a Graph,
        inputs: Vec<(NodeId, NodeId)>,
        results: usize,
    ) -> Pairing<'a> {
        let mut pairing = Pairing {
            a,
            b,
            partners: vec![None; b.id_bound()],
            is_taken: vec![false; a.id_bound()],
        };
        inputs
            .into_iter()
            .for_each(|(ours, theirs)| pairing.pair(ours, theirs));
        pairing.forwards();
        for (ours, theirs) in returned(a).into_iter().zip(returned(b)).take(results) {
            ours.zip(theirs)
                .into_iter()
                .for_each(|(ours, theirs)| pairing.pair(ours, theirs));
        }
        pairing.backwards();
        pairing.by_name();
        pairing.forwards();
        pairing
    }

    /// The node of A for this one of B.
    pub(super) fn partner(&self, theirs: NodeId) -> Option<NodeId> {
        self.partners[theirs.index()]
    }

    fn pair(&mut self, ours: NodeId, theirs: NodeId) {
        if self.partner(theirs).is_none() {
            (self.partners[theirs.index()], self.is_taken[ours.index()]) = (Some(ours), true);
        }
    }

    /// Pairs calls of one target on paired operands. Their literals may differ, as a fault often lies there.
    fn forwards(&mut self) {
        /// How many calls of the same form are searched for equal literals.
        const LOOKAHEAD: usize = 64;
        let (a, b) = (self.a, self.b);
        let is_open = |node: &Node| !node.target.is_input() && node.target != Target::Output;
        let mut calls = FxHashMap::<(&Target, Vec<NodeId>), VecDeque<NodeId>>::default();
        for (id, node) in a
            .nodes()
            .filter(|(id, node)| is_open(node) && !self.is_taken[id.index()])
        {
            calls
                .entry((&node.target, node.operands()))
                .or_default()
                .push_back(id);
        }
        // Exact matches go first, so that a changed call cannot take the partner of an unchanged one.
        for needs_equal_literals in [true, false] {
            for (id, node) in b.nodes().filter(|(_, node)| is_open(node)) {
                if self.partner(id).is_some()
                    || node
                        .operands()
                        .iter()
                        .any(|&operand| self.partner(operand).is_none())
                {
                    continue;
                }
                let mut theirs = node.clone();
                theirs.map_operands(|operand| self.partner(operand).unwrap_or(operand));
                let Some(alike) = calls.get_mut(&(&node.target, theirs.operands())) else {
                    continue;
                };
                let is_equal = |&ours: &NodeId| {
                    (&a[ours].args, &a[ours].keywords) == (&theirs.args, &theirs.keywords)
                };
                let place = alike
                    .iter()
                    .take(LOOKAHEAD)
                    .position(is_equal)
                    .or((!needs_equal_literals).then_some(0));
                place
                    .and_then(|place| alike.remove(place))
                    .into_iter()
                    .for_each(|ours| self.pair(ours, id));
            }
        }
    }

    /// Pairs the operands of paired calls of one target.
    fn backwards(&mut self) {
        let (a, b) = (self.a, self.b);
        for (id, node) in Vec::from_iter(b.nodes()).into_iter().rev() {
            let Some(partner) = self
                .partner(id)
                .filter(|&partner| a[partner].target == node.target)
            else {
                continue;
            };
            let open = a[partner].operands().into_iter().zip(node.operands());
            let open = Vec::from_iter(open.filter(|&(ours, theirs)| {
                !self.is_taken[ours.index()] && self.partner(theirs).is_none()
            }));
            for &(ours, theirs) in open
                .iter()
                .filter(|&&(ours, theirs)| open.len() == 1 || a[ours].target == b[theirs].target)
            {
                self.pair(ours, theirs);
            }
        }
    }

    fn by_name(&mut self) {
        let (a, b) = (self.a, self.b);
        let calls = || b.nodes().filter(|(_, node)| node.target.is_call());
        let mut known = calls().filter_map(|(id, node)| Some((&a[self.partner(id)?], node)));
        if known.any(|(ours, theirs)| ours.target == theirs.target && ours.name != theirs.name) {
            return;
        }
        let named: FxHashMap<&str, NodeId> =
            a.nodes().map(|(id, node)| (node.name(), id)).collect();
        for (id, node) in calls() {
            if let Some(&ours) = named
                .get(node.name())
                .filter(|ours| !self.is_taken[ours.index()])
            {
                self.pair(ours, id);
            }
        }
    }
}
