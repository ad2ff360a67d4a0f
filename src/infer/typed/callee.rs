//! Which operator a node calls, whether outright or through a wrapper.

use crate::config::Config;
use crate::ir::{Arg, ArgKind, Node};
use crate::ops::Operator;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::infer) struct Callee {
    pub(super) operator: Option<&'static Operator>,
    /// How many arguments belong to a wrapper, such as `with_effects`, and not to the operator.
    pub(super) wrapping: u8,
}

impl Callee {
    /// `named` is the operator that the node's own target names, if it names one.
    pub(in crate::infer) fn resolve(node: &Node, named: Option<&'static Operator>, config: &Config) -> Callee {
        match (named, node.target.overload()) {
            (None, Some(name)) => match wrapped(node) {
                Some((inner, wrapping)) => Callee { operator: config.operator(inner), wrapping },
                None => Callee { operator: collective(name), wrapping: 0 },
            },
            _ => Callee { operator: named, wrapping: 0 },
        }
    }

    /// The argument for the parameter at `index`, or its default.
    pub(super) fn at(self, node: &Node, index: usize) -> Option<&Arg> {
        let parameter = self.operator.and_then(|operator| operator.schema.parameters.get(index));
        let named = || parameter.and_then(|parameter| node.keyword(parameter.name).or(parameter.default.as_ref()));
        node.args.get(index + usize::from(self.wrapping)).or_else(named)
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

/// The operator that a higher-order one calls, and how many arguments come before the operator's own.
pub(super) fn wrapped(node: &Node) -> Option<(&str, u8)> {
    node.target.overload()?.strip_prefix("higher_order.")?;
    // A token or a generator's state may come first.
    node.args.iter().zip(1..=2).find_map(|(arg, wrapping)| match &arg.kind {
        ArgKind::Global(name) => Some((name.strip_prefix("torch.ops.")?, wrapping)),
        _ => None,
    })
}
