//! For a pass that builds a graph out of typed ones, and knows most of its types already.

use std::cell::RefCell;

use super::{Callee, Typed};
use crate::base::limits;
use crate::infer::higher_order::HigherOrder;
use crate::infer::{Inference, Status};
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{Node, NodeId};
use crate::ops::{Call, Context, Operator, Values};

impl Inference {
    /// Records the graph's newest node, without applying a rule.
    pub(crate) fn adopt(
        &mut self,
        id: NodeId,
        node: &Node,
        operator: Option<&'static Operator>,
        value: Value,
    ) {
        debug_assert_eq!(id.index(), self.nodes.len());
        let wrapping = HigherOrder::wrapped_by(node).map_or(0, |(_, wrapping)| wrapping);
        self.nodes.push(Some((value, Status::Given)));
        self.callees.push(Callee { operator, wrapping });
    }
}

struct Supposed<'a>(&'a Inference, Option<(NodeId, &'a Value)>);

impl Values for Supposed<'_> {
    fn value(&self, node: NodeId) -> &Value {
        match self.1 {
            Some((id, value)) if id == node => value,
            _ => self.0.value(node),
        }
    }
}

/// What the rule gives for a call on nodes of `typed`, one of which may be `supposed` to have another type.
pub(crate) fn result_of(
    typed: Typed<'_>,
    operator: &'static Operator,
    node: &Node,
    supposed: Option<(NodeId, &Value)>,
) -> Option<Value> {
    let context = Context {
        graph: typed.graph,
        values: &Supposed(typed.inference, supposed),
        fresh_size: &|| Dim::UNKNOWN,
        notes: &RefCell::default(),
        most_results: limits::RESULTS,
    };
    Call::bind(operator, node, context).ok()?.result().ok()
}
