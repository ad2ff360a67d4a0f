//! The values of constants that Dynamo's graph writes out, as in `torch.tensor([1, 2])`, and later graphs only name.

use crate::engines::eval::{Data, NamedData, Runner, value_name};
use crate::infer::{Site, Typed};
use crate::ir::{Arg, Graph, Node, OrderedMap, Target};

/// A line of the model, with a dtype and a shape.
type Key<'a> = (&'a str, u32, String);

/// By the names that `later` has for them. The constants of one key pair in order, if there are as many on both sides.
pub(super) fn constants(dynamo: Typed<'_>, later: Typed<'_>) -> NamedData {
    let is_literal = |site: &Site<'_>| {
        let is_tensor = matches!(&site.node().target, Target::Function(path) if ["torch.tensor", "torch.as_tensor"].contains(&&**path));
        is_tensor && site.operands().next().is_none()
    };
    let literals = by_key(dynamo.sites().filter(is_literal));
    let is_constant = |site: &Site<'_>| {
        value_name(later.graph, site.node())
            .is_some_and(|name| name.starts_with("_tensor_constant"))
    };
    let mut found = NamedData::new();
    for (key, sites) in by_key(later.sites().filter(is_constant)) {
        let values: Option<Vec<Data>> = literals
            .get(&key)
            .and_then(|own| own.iter().map(|site| value(site.node())).collect());
        let Some(values) =
            values.filter(|all| all.len() == sites.len() || all.iter().all(|it| *it == all[0]))
        else {
            continue;
        };
        for (site, value) in sites.iter().zip(values.iter().cycle()) {
            value_name(later.graph, site.node())
                .into_iter()
                .for_each(|name| found.insert(name, value.clone()));
        }
    }
    found
}

fn by_key<'a>(sites: impl Iterator<Item = Site<'a>>) -> OrderedMap<Key<'a>, Vec<Site<'a>>> {
    let mut groups = OrderedMap::<Key<'a>, Vec<Site<'a>>>::default();
    for (site, (file, line)) in sites.filter_map(|site| Some((site, site.traced_from()?))) {
        groups
            .entry((file, line, crate::engines::equivalence::bare(site.value())))
            .or_default()
            .push(site);
    }
    groups
}

fn value(literal: &Node) -> Option<Data> {
    let mut graph = Graph::with_capacity("", 2);
    let id = graph.insert(literal.clone(), None);
    graph.insert(Node::new("output", Target::Output, [Arg::from(id)]), None);
    Some(Runner::new().run(&graph, &NamedData::new()).ok()?.result)
}
