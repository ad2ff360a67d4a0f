//! Which operator a node calls, whether outright or through a wrapper.

use crate::config::Config;
use crate::infer::higher_order::HigherOrder;
use crate::ir::{Arg, Node};
use crate::ops::Operator;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::infer) struct Callee {
    pub(super) operator: Option<&'static Operator>,
    /// How many arguments belong to a wrapper, such as `with_effects`, and not to the operator.
    pub(super) wrapping: usize,
}

impl Callee {
    /// `named` is the operator that the node's own target names, if it names one.
    pub(in crate::infer) fn resolve(
        node: &Node,
        named: Option<&'static Operator>,
        config: &Config,
    ) -> Callee {
        match (named, node.target.overload()) {
            (None, Some(name)) => match HigherOrder::wrapped_by(node) {
                Some((inner, wrapping)) => Callee {
                    operator: config.operator(inner),
                    wrapping,
                },
                None => Callee {
                    operator: collective(name),
                    wrapping: 0,
                },
            },
            _ => Callee {
                operator: named,
                wrapping: 0,
            },
        }
    }

    /// The argument for the parameter at `index`, or its default.
    pub(super) fn at(self, node: &Node, index: usize) -> Option<&Arg> {
        let parameter = self
            .operator
            .and_then(|operator| operator.schema.parameters.get(index));
        let named = || {
            parameter
                .and_then(|parameter| node.keyword(parameter.name).or(parameter.default.as_ref()))
        };
        node.args.get(index + self.wrapping).or_else(named)
    }

    pub(super) fn arg<'a>(self, node: &'a Node, name: &str) -> Option<&'a Arg> {
        self.at(node, self.operator?.schema.position(name)?)
    }
}

/// Dynamo calls a collective without its overload, and may do so in the namespace of the differentiable ones.
fn collective(name: &str) -> Option<&'static Operator> {
    let name = name.strip_prefix("_c10d_functional")?.split('.').nth(1)?;
    Operator::find(&format!("_c10d_functional.{name}.default"))
}
