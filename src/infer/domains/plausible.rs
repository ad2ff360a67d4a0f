//! The part that each input plays in a model: a weight, a variance, a divisor, a mask.

use std::cmp::Ordering;

use super::Values;
use super::needs::{Need, inside, shape_of};
use super::trace::{Call, Demand, Source, Traced, trace};
use crate::infer::Inference;
use crate::ir::meta::{Category, DType};
use crate::ir::{Arg, ArgKind, Graph, NodeId};
use crate::ops::facts::values::{Contraction, Domain, Flow, Masking, ValuesFact};

/// Attention hides a score by adding or writing this, or less.
const HIDDEN: f64 = -1e4;

/// From the weakest demand to the strongest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// A factor in sums of this many products. The data that a weight meets count as 1.
    Weight(i64),
    Divisor,
    /// Strictly between two bounds.
    Between(f64, f64),
    /// Ones and zeros, of which this value marks the elements that count.
    Mask(bool),
    /// Nothing less will do than these values.
    Holds(Values),
}

const POSITIVE: Role = Role::Between(0.0, f64::INFINITY);

type Demands = Vec<(NodeId, Role)>;

/// For each input or attribute whose use says what it is.
pub(crate) fn roles(graph: &Graph, inference: &Inference) -> Traced<Role> {
    trace(graph, inference)
}

impl Role {
    /// The values that suit a tensor of this dtype, where [`Values`] can say that.
    pub(crate) fn values(&self, dtype: DType) -> Option<Values> {
        let values = match *self {
            Role::Between(low, high) => inside(low, high),
            Role::Divisor if dtype.is_integral() => inside(0.0, 4.5),
            Role::Holds(ref values) => values.clone(),
            _ => return None,
        };
        Some(if dtype.is_integral() {
            values.whole()
        } else {
            values
        })
    }

    fn strength(&self) -> u8 {
        match self {
            Role::Weight(_) => 0,
            Role::Divisor => 1,
            Role::Between(..) => 2,
            Role::Mask(_) => 3,
            Role::Holds(_) => 4,
        }
    }

    fn needed(call: &Call<'_>, need: Need<'_>) -> Option<Role> {
        match need.domain {
            Domain::Between(low, high) => Some(Role::Between(low, high)),
            Domain::Base => match call
                .arg("exponent|other")
                .and_then(|exponent| call.constant(exponent))
            {
                Some(exponent) if exponent.fract() == 0.0 => {
                    (exponent < 0.0).then_some(Role::Divisor)
                }
                _ => Some(POSITIVE),
            },
            _ => Some(Role::Holds(need.values)),
        }
    }
}

impl Demand for Role {
    const FOLLOWS_WRITES: bool = true;

    fn raised(call: &Call<'_>) -> Demands {
        let Some(operator) = call.site.operator else {
            return Vec::new();
        };
        let needs = call
            .site
            .needs()
            .into_iter()
            .filter(|need| need.domain != Domain::Divisor);
        let mut demands = Vec::from_iter(
            needs.filter_map(|need| Some((need.operand.id, Role::needed(call, need)?))),
        );
        for fact in operator.values_facts() {
            demands.extend(match fact {
                ValuesFact::Needs(names, Domain::Divisor) => call.each(names, Role::Divisor),
                ValuesFact::Gives(Flow::Divides) if call.arg("other").is_none() => {
                    call.each("self", Role::Divisor)
                }
                ValuesFact::Contracts(contraction) => {
                    weights(call, contraction).unwrap_or_default()
                }
                ValuesFact::Masks(names, masking) => {
                    let keeps = kept_by(call, names, masking);
                    keeps.map_or(Vec::new(), |keeps| call.each(names, Role::Mask(keeps)))
                }
                ValuesFact::Gives(Flow::Multiplies) if is_hiding(call, "self|other") => {
                    call.each("self|other", Role::Mask(false))
                }
                _ => Vec::new(),
            });
        }
        demands
    }

    fn passed(&self, call: &Call<'_>) -> Demands {
        let Some(flow) = call.flow() else {
            return Vec::new();
        };
        match (self, flow) {
            (Role::Holds(values), Flow::Copies(names)) => {
                let shape = |id| call.site.inference.value(id).as_tensor().map(shape_of);
                let is_pointwise = matches!(
                    values,
                    Values::Index(..) | Values::Uniform(..) | Values::Constant(_)
                );
                let mut demands = call.each(names, self.clone());
                demands.retain(|&(id, _)| is_pointwise || shape(id) == shape(call.site.id));
                demands
            }
            (_, Flow::Copies(names)) => call.each(names, self.clone()),
            (&Role::Mask(keeps), _) => masks(call, flow, keeps),
            (&Role::Between(low, high), _) => bounded(call, flow, low, high),
            (Role::Divisor, Flow::Multiplies | Flow::Negates) => {
                call.each("self|other", Role::Divisor)
            }
            (Role::Divisor, Flow::Divides) => call.each("self", Role::Divisor),
            // Terms of one sign do not cancel.
            (Role::Divisor, _) => bounded(call, flow, 0.0, f64::INFINITY),
            _ => Vec::new(),
        }
    }

    fn merged(self, earlier: Role) -> Role {
        match (self.strength().cmp(&earlier.strength()), &self, &earlier) {
            (_, &Role::Between(a, b), &Role::Between(c, d)) if a.max(c) < b.min(d) => {
                Role::Between(a.max(c), b.min(d))
            }
            (Ordering::Greater, ..) => self,
            // In a joint graph, the forward says what a tensor is.
            _ => earlier,
        }
    }
}

fn is_hiding(call: &Call<'_>, names: &'static str) -> bool {
    call.args(names)
        .into_iter()
        .any(|arg| call.constant(arg).is_some_and(|value| value <= HIDDEN))
}

/// The value of a mask that lets a score through, if the call hides scores with it.
fn kept_by(call: &Call<'_>, names: &'static str, masking: Masking) -> Option<bool> {
    match masking {
        Masking::Keeps => (call.site.tensor_named(names)?.dtype == DType::Bool).then_some(true),
        Masking::Chooses(first, second) => {
            (is_hiding(call, first) != is_hiding(call, second)).then(|| is_hiding(call, second))
        }
    }
}

/// The masks that the result is made from, if it is a mask.
fn masks(call: &Call<'_>, flow: Flow, keeps: bool) -> Demands {
    let compared = call.arg("other").and_then(|other| call.constant(other));
    let is_integer = call
        .site
        .tensor_named("self")
        .is_some_and(|ty| ty.dtype.category() == Category::Integer);
    let is_number = |arg: &Arg| {
        call.site
            .value_of(arg)
            .as_tensor()
            .is_none_or(|tensor| tensor.rank() == 0)
    };
    match (flow, compared) {
        (Flow::Blends(names), _) => call.each(names, Role::Mask(keeps)),
        (Flow::Joins, _) | (Flow::Multiplies | Flow::Adds(1.0, 1.0), None) => {
            call.each("self|other", Role::Mask(keeps))
        }
        (Flow::Inverts, _) | (Flow::SubtractsSelf, Some(1.0)) => {
            call.each("self", Role::Mask(!keeps))
        }
        (Flow::Adds(1.0, -1.0), None) if call.arg("self").is_some_and(is_number) => {
            call.each("other", Role::Mask(!keeps))
        }
        (Flow::Equals(equals), Some(value @ (0.0 | 1.0))) => {
            call.each("self", Role::Mask(keeps == (equals == (value == 1.0))))
        }
        (Flow::Exceeds, Some(0.0)) if is_integer => call.each("self", Role::Mask(keeps)),
        _ => Vec::new(),
    }
}

/// What keeps the result between two bounds.
fn bounded(call: &Call<'_>, flow: Flow, low: f64, high: f64) -> Demands {
    // Where several operands meet, each is taken to be positive, and below 1 if the result has an upper bound.
    let top = if high.is_finite() {
        high.min(1.0)
    } else {
        high
    };
    let part = (top > low.max(0.0)).then_some(Role::Between(low.max(0.0), top));
    let parts = |names| {
        part.clone()
            .map_or(Vec::new(), |part| call.each(names, part))
    };
    let scaled = |id, factor: f64, shift: f64| {
        let [a, b] = [low, high].map(|bound| (bound - shift) / factor);
        Vec::from_iter(
            (a.min(b) < a.max(b) && factor != 0.0)
                .then_some((id, Role::Between(a.min(b), a.max(b)))),
        )
    };
    // A square is positive whatever its factors are.
    let is_square =
        |names| high.is_infinite() && matches!(call.args(names)[..], [a, b] if is_same(call, a, b));
    let operands = call.args("self|other");
    let constants = Vec::from_iter(operands.iter().map(|arg| call.constant(arg)));
    match (flow, &operands[..], &constants[..], call.terms()) {
        (.., Some((terms, shift))) => match terms[..] {
            [(only, factor)] => scaled(only, factor, shift),
            [(_, 0.0..), (_, 0.0..)] => parts("self|other"),
            _ => Vec::new(),
        },
        (Flow::Blends(names), ..) => parts(names),
        (Flow::Multiplies, [only, _], [None, Some(factor)], _)
        | (Flow::Multiplies, [_, only], [Some(factor), None], _) => only
            .as_node()
            .map_or(Vec::new(), |only| scaled(only, *factor, 0.0)),
        (Flow::Divides, [only, _], [None, Some(divisor)], _) => only
            .as_node()
            .map_or(Vec::new(), |only| scaled(only, divisor.recip(), 0.0)),
        (Flow::Multiplies, ..) if is_square("self|other") => Vec::new(),
        (Flow::Multiplies, ..) => parts("self|other"),
        (Flow::Divides, ..) => call.each("self|other", POSITIVE),
        (Flow::MultipliesAndAdds([addend, first, second]), ..) => {
            let factors = call.arg(first).zip(call.arg(second));
            let is_square = factors.is_some_and(|(a, b)| is_same(call, a, b));
            [
                parts(addend),
                if is_square {
                    Vec::new()
                } else {
                    [parts(first), parts(second)].concat()
                },
            ]
            .concat()
        }
        // The power of a constant, as in Adam's `1 - beta ** step`.
        (Flow::Raises, _, [Some(_), ..], _) => call.each("exponent|other", POSITIVE),
        (Flow::Raises, ..) => match call
            .arg("exponent|other")
            .and_then(|exponent| call.constant(exponent))
        {
            Some(exponent) if exponent % 2.0 == 0.0 && high.is_infinite() => Vec::new(),
            _ => parts("self"),
        },
        _ => Vec::new(),
    }
}

/// Whether both are one value, or one is the other times a constant.
fn is_same(call: &Call<'_>, a: &Arg, b: &Arg) -> bool {
    let unscaled = |arg: &Arg| match call.site.operand(arg) {
        Some(site)
            if site.operator.and_then(|operator| operator.flow()) == Some(Flow::Multiplies) =>
        {
            if let [only] = site.node().operands()[..] {
                Some(only)
            } else {
                arg.as_node()
            }
        }
        _ => arg.as_node(),
    };
    unscaled(a) == unscaled(b)
}

/// Of the factors that the graph is given, the last is the weight.
fn weights(call: &Call<'_>, contraction: Contraction) -> Option<Demands> {
    let shape = |arg: &Arg| call.site.value_of(arg).as_tensor().map(shape_of);
    let (factors, bias) = match contraction {
        Contraction::Matrices { left, right, bias } => {
            (vec![call.arg(left)?, call.arg(right)?], bias)
        }
        Contraction::Layer => (vec![call.arg("input|input1")?, call.arg("weight")?], "bias"),
        Contraction::Equation => (call.args("tensors"), "bias"),
    };
    let weight = factors
        .iter()
        .rposition(|factor| call.source(factor) == Source::Given)?;
    let sizes = match contraction {
        Contraction::Matrices { .. } => shape(factors[0])?.last().into_iter().copied().collect(),
        Contraction::Layer => {
            let is_transposed = call.site.arg("output_padding").is_some()
                && call
                    .site
                    .arg("transposed")
                    .is_none_or(|flag| flag.kind == ArgKind::Bool(true));
            let sizes = shape(factors[1])?;
            let outputs = if sizes.len() == 1 {
                usize::MAX
            } else {
                is_transposed.into()
            };
            sizes
                .into_iter()
                .enumerate()
                .filter(|&(axis, _)| axis != outputs)
                .map(|(_, size)| size)
                .collect()
        }
        Contraction::Equation => summed_sizes(
            call.site.text("equation")?,
            weight,
            &shape(factors[weight])?,
        )?,
    };
    let fan_in = Role::Weight(sizes.into_iter().fold(1, i64::saturating_mul).max(1));
    let role = |index| {
        if index == weight {
            fan_in.clone()
        } else {
            Role::Weight(1)
        }
    };
    let factors = factors
        .iter()
        .enumerate()
        .filter_map(|(index, factor)| Some((factor.as_node()?, role(index))));
    Some(factors.chain(call.each(bias, fan_in.clone())).collect())
}

/// The sizes of the axes of one operand that an `einsum` sums over.
fn summed_sizes(equation: &str, operand: usize, shape: &[i64]) -> Option<Vec<i64>> {
    let (inputs, output) = equation
        .split_once("->")
        .map_or((equation, None), |(inputs, output)| (inputs, Some(output)));
    let is_summed = |label: char| {
        output.map_or(inputs.matches(label).count() > 1, |output| {
            !output.contains(label)
        })
    };
    let subscripts = inputs.split(',').nth(operand)?.replace(' ', "");
    let (first, last) = subscripts.split_once("...").unwrap_or((&subscripts, ""));
    let axes = first
        .chars()
        .zip(shape)
        .chain(last.chars().rev().zip(shape.iter().rev()));
    Some(
        axes.filter(|&(label, _)| is_summed(label))
            .map(|(_, &size)| size)
            .collect(),
    )
}
