//! The values of constants that Dynamo's graph writes out, as in `torch.tensor([1, 2])` or `x[0] = 1`, and later graphs only name.

use crate::engines::equivalence::bare;
use crate::engines::eval::{Data, NamedData, Runner, Tensor, value_name};
use crate::infer::{Site, Typed};
use crate::ir::meta::DType;
use crate::ir::{Arg, ArgKind, Graph, Node, OrderedMap, Target};

/// A line of the model, with a dtype and a shape.
type Key<'a> = (&'a str, u32, String);

/// By the names that `later` has for them. The constants of one key pair in order, if there are as many on both sides.
pub(super) fn constants(dynamo: Typed<'_>, later: Typed<'_>) -> NamedData {
    let mut literals = OrderedMap::<Key<'_>, Vec<Data>>::default();
    for (value, (file, line)) in dynamo
        .sites()
        .filter_map(|site| literal(site).zip(site.traced_from()))
    {
        literals
            .entry((file, line, bare(&value.ty().into())))
            .or_default()
            .push(value.into());
    }
    let is_constant = |site: &Site<'_>| {
        value_name(later.graph, site.node())
            .is_some_and(|name| name.starts_with("_tensor_constant"))
    };
    let mut found = NamedData::new();
    for (key, sites) in by_key(later.sites().filter(is_constant)) {
        let Some(values) = literals
            .get(&key)
            .filter(|all| all.len() == sites.len() || all.iter().all(|it| *it == all[0]))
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
            .entry((file, line, bare(site.value())))
            .or_default()
            .push(site);
    }
    groups
}

fn literal(site: Site<'_>) -> Option<Tensor> {
    let node = site.node();
    match (&node.target, &node.args[..]) {
        (Target::Function(path), _)
            if ["torch.tensor", "torch.as_tensor"].contains(&&**path)
                && node.operands().is_empty() =>
        {
            let mut graph = Graph::with_capacity("", 2);
            let id = graph.insert(node.clone(), None);
            graph.insert(Node::new("output", Target::Output, [Arg::from(id)]), None);
            Runner::new()
                .run(&graph, &NamedData::new())
                .ok()?
                .result
                .to_tensor()
        }
        (Target::SetItem, [target, _, value]) => {
            number(value, site.value_of(target).as_tensor()?.dtype)
        }
        // A decomposition of one of these makes a tensor of its number for each item.
        (Target::Function(path), args) if path.starts_with("torch._foreach_") => {
            let dtype = site.operands().next()?.value().as_tensor()?.dtype;
            args.iter().find_map(|arg| number(arg, dtype))
        }
        _ => None,
    }
}

fn number(arg: &Arg, dtype: DType) -> Option<Tensor> {
    let number = match arg.kind {
        ArgKind::Bool(value) => Data::Bool(value).to_tensor()?,
        ArgKind::Int(value) => Data::Int(value).to_tensor()?,
        ArgKind::Float(value) => Tensor::from_f64(DType::F64, &[], &[value]),
        _ => return None,
    };
    Some(number.to_dtype(dtype))
}
