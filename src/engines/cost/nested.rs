//! Calls that run subgraphs. The subgraph's calls become steps of the same timeline.

use rustc_hash::FxHashMap;

use super::frame::{Frame, Held};
use super::walk::Walk;
use super::{Part, Role};
use crate::base::limits;
use crate::engines::binding::predicate;
use crate::infer::Site;
use crate::infer::higher_order::Calls;
use crate::infer::typed::site::{each_tensor, spread};
use crate::ir::Arg;
use crate::ir::sym::Dim;

/// What the choice between branches rests on.
#[derive(Default)]
pub(super) struct Branches {
    /// By the address of a branch: its FLOPs, and the most memory that it takes beyond its inputs.
    weights: FxHashMap<usize, (Dim, Dim)>,
    /// The steps of all subgraphs so far, those walked only to be weighed included.
    steps: usize,
}

/// Such a call has no schema, but it allocates nothing and stays on its device.
pub(crate) fn runs_triton_kernel(site: Site<'_>) -> bool {
    let names = [
        "higher_order.triton_kernel_wrapper_mutation",
        "higher_order.triton_kernel_wrapper_functional",
    ];
    site.node()
        .target
        .overload()
        .is_some_and(|name| names.contains(&name))
}

impl<'a> Walk<'a> {
    /// Walks what a call runs. Gives the FLOPs of the call itself, and its results' storages if they are the subgraph's.
    pub(super) fn nested(
        &mut self,
        frame: &Frame<'a, '_>,
        site: Site<'a>,
        calls: Calls,
    ) -> Option<(Option<Dim>, Option<Held>)> {
        let part = |index: usize| {
            let (graph, inference) = site.subgraph(site.at(index)?)?;
            Some(Part {
                graph,
                inference,
                scopes: frame.part.scopes.subgraph(graph.name())?,
            })
        };
        let operands = |first: usize| -> Vec<&Arg> {
            site.node()
                .args
                .iter()
                .skip(first)
                .flat_map(spread)
                .collect()
        };
        let (mut flops, mut extra) = (Some(Dim::ZERO), None);
        let returned = match calls {
            Calls::Once {
                body,
                operands: first,
            } => self.enter(frame, part(body)?, &operands(first))?,
            Calls::Branch {
                branches: [yes, no],
                operands: first,
                ..
            } => {
                let (yes, no) = (part(yes)?, part(no)?);
                let taken = predicate(site, |size| size).unwrap_or_else(|| {
                    let taken;
                    (taken, flops, extra) = self.dearer_branch(yes, no);
                    taken
                });
                self.enter(frame, if taken { yes } else { no }, &operands(first))?
            }
            Calls::Operator { .. } | Calls::Attention => return None,
            Calls::While { body, .. } | Calls::EachSlice { body, .. } => {
                let sequences = if let Calls::EachSlice { sequences, .. } = calls {
                    Some(sequences)
                } else {
                    None
                };
                let outer = self.rounds;
                self.rounds = outer
                    * sequences.map_or(Dim::ONE, |index| {
                        sequence_length(site, index).unwrap_or(Dim::UNKNOWN)
                    });
                let entered = part(body).and_then(|part| self.enter(frame, part, &[]));
                self.rounds = outer;
                // One round of a `while_loop` is counted, and the loop is listed for the others.
                return entered.map(|_| (sequences.map(|_| Dim::ZERO), None));
            }
        };
        let step = self.cost.steps.len();
        for &storage in &returned {
            self.cost.storages[storage].live.end =
                self.cost.storages[storage].live.end.max(step + 1);
        }
        if let Some(bytes) = extra {
            self.reserve_for_other_branch(site, &returned, bytes);
        }
        let mut count = 0;
        each_tensor(site.value(), &mut |_| count += 1);
        // An autograd function returns what it saves after its results.
        Some((
            flops,
            returned
                .get(..count)
                .filter(|_| site.value().is_known())
                .map(Held::from_slice),
        ))
    }

    /// Whether to count `yes`, and what the other branch needs beyond the counted one: more FLOPs, or its own peak of bytes.
    fn dearer_branch(
        &mut self,
        yes: Part<'a, '_>,
        no: Part<'a, '_>,
    ) -> (bool, Option<Dim>, Option<Dim>) {
        let (a, b) = (self.weigh(yes), self.weigh(no));
        let taken = !if a.0 == b.0 {
            b.1.greater_than(a.1)
        } else {
            b.0.greater_than(a.0)
        }
        .is_yes();
        let (own, other) = if taken { (a, b) } else { (b, a) };
        // The branch with fewer FLOPs may be the one that needs more memory.
        let flops = Some(own.0.max(other.0) - own.0);
        let extra = Some(other.1).filter(|_| !own.1.at_least(other.1).is_yes());
        (taken, flops, extra)
    }

    /// Holds enough during the call to make `bytes` together with what the counted branch returns.
    fn reserve_for_other_branch(&mut self, site: Site<'a>, returned: &[usize], bytes: Dim) {
        let step = self.cost.steps.len();
        let storages = returned.iter().map(|&storage| &self.cost.storages[storage]);
        let kept: Dim = storages
            .filter(|storage| storage.maker.key().0 != site.key().0)
            .map(|storage| storage.bytes)
            .sum();
        let tensor = returned
            .first()
            .and_then(|&storage| self.cost.storages[storage].tensor);
        let storage = self.allocate(site, tensor, Role::Temporary, step..step + 1);
        self.cost.storages[storage].bytes = (bytes - kept).max(0);
    }

    /// The storages that a subgraph returns. `None` past the limit.
    fn enter(
        &mut self,
        frame: &Frame<'a, '_>,
        part: Part<'a, '_>,
        operands: &[&Arg],
    ) -> Option<Held> {
        self.branches.steps += part.graph.len();
        if self.branches.steps > limits::NESTED_NODES {
            return None;
        }
        let inputs = part
            .graph
            .nodes()
            .filter(|(_, node)| node.target.is_input())
            .count();
        let mut operands = operands.iter().filter(|_| operands.len() == inputs);
        let first_storage = self.cost.storages.len();
        let returned = self
            .graph(part, &mut |_| {
                operands.next().map(|&arg| frame.held_by(Some(arg)))
            })
            .returned();
        // An input that was not matched with an operand is still the caller's memory.
        for storage in self.cost.storages[first_storage..]
            .iter_mut()
            .filter(|storage| storage.maker.node().target.is_input())
        {
            storage.bytes = Dim::ZERO;
        }
        Some(returned)
    }

    fn weigh(&mut self, branch: Part<'a, '_>) -> (Dim, Dim) {
        let address = std::ptr::from_ref(branch.graph).addr();
        if !self.branches.weights.contains_key(&address) {
            let mut alone = Walk::new(std::mem::take(&mut self.branches));
            let returned = alone.graph(branch, &mut |_| None).returned();
            alone.keep(returned, Role::Output);
            let cost = alone.finish();
            self.branches = alone.branches;
            let memory = cost.peak_of(|storage| storage.role != Role::Input).bytes;
            self.branches
                .weights
                .insert(address, (cost.flops(), memory));
        }
        self.branches.weights[&address]
    }
}

/// How many slices the sequences in the argument at `index` have.
fn sequence_length(site: Site<'_>, index: usize) -> Option<Dim> {
    let first = site.value_of(spread(site.at(index)?).first()?);
    first.as_tensor()?.shape.first().copied()
}
