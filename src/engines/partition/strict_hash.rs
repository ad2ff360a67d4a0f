//! The strict hash, which sees all that decides what a region computes.
//!
//! It ignores only spelling: names, the names of symbols, a -1 in a shape, strides that cannot
//! matter, and which device of a kind is used.

use std::fmt::{self, Display, Write};

use super::numbering::{Order, target_name};
use super::{Canonical, digest};
use crate::base::wording::{commas, list};
use crate::ir::meta::{Dims, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, OrderedMap, Target};

pub(super) fn hash(canonical: &Canonical, order: &Order) -> String {
    let hasher = Hasher {
        canonical,
        order,
        symbols: neutral_symbols(canonical),
    };
    let mut text = String::new();
    for &id in &order.nodes {
        let (node, value) = (&canonical.graph[id], &canonical.values[id.index()]);
        let (name, args) = (
            target_name(&node.target),
            node.args.iter().map(|arg| hasher.argument(arg)),
        );
        // Writing to a string cannot fail.
        let _ = match (&node.target, value, node.args.first()) {
            (Target::Input, Value::Tuple(_), _) => writeln!(text, "shape"),
            (Target::Input, ..) => writeln!(text, "{}", hasher.input(value)),
            (Target::Output, ..) => writeln!(text, "return {}", list(&order.operands(node))),
            (_, Value::Tensor(result), Some(operand)) if TAKE_A_SHAPE.contains(&name) => {
                writeln!(
                    text,
                    "{name}({}, {})",
                    hasher.argument(operand),
                    list(&hasher.neutral(result.shape()))
                )
            }
            _ => {
                let keywords = node
                    .keywords()
                    .map(|(keyword, arg)| format!("{keyword}={}", hasher.argument(arg)));
                writeln!(
                    text,
                    "{name}({}; {})",
                    commas(args),
                    keywords.collect::<Vec<_>>().join(", ")
                )
            }
        };
    }
    digest(&text, 16)
}

/// Their result's shape stands for their argument, which may hold a -1.
const TAKE_A_SHAPE: [&str; 3] = [
    "aten.view.default",
    "aten._unsafe_view.default",
    "aten.expand.default",
];

/// Numbers the inputs' symbols as they appear: lone ones first, as that order does not depend on their names.
fn neutral_symbols(canonical: &Canonical) -> OrderedMap<&'static str, Dim> {
    let dims: Vec<Dim> = canonical.inputs().flat_map(Value::dims).collect();
    let mut symbols = OrderedMap::default();
    for name in dims
        .iter()
        .filter_map(|dim| dim.as_symbol())
        .chain(dims.iter().flat_map(|dim| dim.symbols()))
    {
        let neutral = format!(
            "{}{}",
            if name.starts_with('s') { 's' } else { 'u' },
            symbols.len()
        );
        symbols.entry(name).or_insert_with(|| Dim::symbol(&neutral));
    }
    symbols
}

struct Hasher<'a> {
    canonical: &'a Canonical,
    order: &'a Order,
    symbols: OrderedMap<&'static str, Dim>,
}

impl Hasher<'_> {
    fn neutral(&self, dims: &[Dim]) -> Dims {
        dims.iter()
            .map(|dim| dim.substitute(&|name| self.symbols.get(name).copied()))
            .collect()
    }

    fn input(&self, value: &Value) -> String {
        let Value::Tensor(tensor) = value else {
            return list(&self.neutral(&value.dims())).to_string();
        };
        let strides = tensor
            .strides()
            .into_iter()
            .flatten()
            .zip(tensor.shape())
            .filter(|(_, size)| !size.is(1));
        let strides = self.neutral(&strides.map(|(&stride, _)| stride).collect::<Dims>());
        let device = tensor.device.map_or("", |device| device.kind());
        format!(
            "{}{}{}{device}",
            tensor.dtype,
            list(&self.neutral(tensor.shape())),
            list(&strides)
        )
    }

    fn argument<'a>(&'a self, arg: &'a Arg) -> Box<dyn Display + 'a> {
        Box::new(fmt::from_fn(move |f| match (&arg.kind, arg.items()) {
            (&ArgKind::Node(id), _) => match &self.canonical.values[id.index()] {
                shape @ Value::Tuple(_) if self.canonical.graph[id].target.is_input() => {
                    shape.fmt(f)
                }
                _ => write!(f, "%{}", self.order.number(id)),
            },
            (ArgKind::Device(device), _) => f.write_str(device.kind()),
            (_, Some(items)) => write!(
                f,
                "[{}]",
                commas(items.iter().map(|item| self.argument(item)))
            ),
            _ => arg.repr(&self.canonical.graph).fmt(f),
        }))
    }
}
