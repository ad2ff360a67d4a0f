//! The FLOPs of one call: those of products, convolutions and attention, with no bias and no discount for masks.

use super::contraction::{self, Einsum};
use crate::engines::binding::broadcast;
use crate::engines::distributed::dtensor::is_method;
use crate::infer::higher_order::{Calls, HigherOrder};
use crate::infer::typed::site::spread;
use crate::infer::{Site, Status};
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, PythonOperator, Target};
use crate::ops::Operator;
use crate::ops::facts::cost::Flops;

/// Whether the FLOPs of an overload, such as `aten.mm.default`, have a formula.
pub(crate) fn has_formula(overload: &str) -> bool {
    let formula = Operator::find(overload).and_then(Operator::flops);
    let formula = formula.or_else(|| flex_attention(HigherOrder::find(overload)?));
    formula.is_some_and(|formula| formula != Flops::Uncounted)
}

fn flex_attention(operator: HigherOrder) -> Option<Flops> {
    let is_backward = operator == HigherOrder::FlexAttentionBackward;
    (operator.calls() == Calls::Attention).then_some(Flops::Attention {
        positions_first: false,
        is_backward,
    })
}

/// `None` if the call's work is in step with its bytes.
pub(super) fn formula(site: Site<'_>) -> Option<Flops> {
    site.operator
        .map_or_else(|| formula_without_schema(site), Operator::flops)
}

/// The formula for a call that has no schema. `None` if it is known to be cheap.
pub(super) fn formula_without_schema(site: Site<'_>) -> Option<Flops> {
    let node = site.node();
    let is_cheap = match (&node.target, site.value()) {
        (Target::Operator(PythonOperator::MatMul), _) => return Some(Flops::Product { left: 0 }),
        (Target::Operator(_) | Target::InPlaceOperator(_), _) => true,
        (Target::GetItem | Target::SetItem | Target::GetAttr(_), _) => true,
        _ if ["redistribute", "full_tensor", "to_local", "from_local"]
            .iter()
            .any(|name| is_method(node, name)) =>
        {
            true
        }
        (Target::Method(name), _) if matches!(&**name, "size" | "stride") => true,
        (Target::Function(name), _)
            if &**name == "torch.tensor"
                || name.starts_with("math.")
                || name.ends_with("_exit_autocast") =>
        {
            true
        }
        (_, value) if value.is_scalar() => true,
        // Such as the checks of an exported module.
        (Target::Module(_), Value::None) if site.inference.status(site.id) == Status::Inferred => {
            true
        }
        // Switches such as `torch._C._set_grad_enabled` and assertions get no tensor to work on.
        (Target::Function(_), Value::Unknown | Value::None) => node
            .operands()
            .iter()
            .all(|&id| site.inference.value(id).is_scalar()),
        _ => false,
    };
    HigherOrder::of(&node.target)
        .and_then(flex_attention)
        .or((!is_cheap).then_some(Flops::Uncounted))
}

/// `None` if the call is not counted. The figure is unknown if sizes are missing.
pub(super) fn count(formula: Option<Flops>, site: Site<'_>) -> Option<Dim> {
    match formula {
        None => Some(Dim::ZERO),
        Some(Flops::Uncounted) => None,
        Some(formula) => Some(multiplications(formula, site).unwrap_or(Dim::UNKNOWN) * 2),
    }
}

/// Each comes with an addition.
fn multiplications(formula: Flops, site: Site<'_>) -> Option<Dim> {
    let (operand, result) = (|index| site.tensor_at(index), || site.value().as_tensor());
    Some(match formula {
        Flops::Product { left } => {
            let shape = |arg: &Arg| Some(site.value_of(arg).as_tensor()?.shape());
            let pairs = spread(site.at(left)?)
                .iter()
                .zip(spread(site.at(left + 1)?));
            pairs
                .map(|(left, right)| product(shape(left)?, shape(right)?))
                .sum::<Option<Dim>>()?
        }
        Flops::OuterProduct => operand(1)?.numel() * operand(2)?.numel(),
        // With a scalar, it is a pointwise multiplication.
        Flops::InnerProduct if operand(0)?.rank() == 0 || operand(1)?.rank() == 0 => Dim::ZERO,
        Flops::InnerProduct => rows(operand(0)?) * operand(1)?.numel(),
        Flops::VectorProducts => broadcast([operand(0)?.shape(), operand(1)?.shape()])
            .into_iter()
            .product(),
        Flops::Linear => rows(operand(0)?) * operand(1)?.numel(),
        Flops::PackedLinear => operand(0)?.numel() * *result()?.shape.last()?,
        Flops::LinearBackward => rows(operand(0)?) * operand(2)?.numel() * gradients_asked(site)?,
        Flops::GroupedProduct => grouped(operand(0)?, operand(1)?)?,
        Flops::Einsum => Einsum::of(site)?
            .pairs()
            .iter()
            .map(|pair| pair.multiplications)
            .sum(),
        Flops::Tensordot => contraction::tensordot(site)?,
        Flops::Bilinear => {
            let &[features, first, second] = operand(2)?.shape() else {
                return None;
            };
            rows(operand(0)?) * features * (first + 1) * second
        }
        Flops::Trilinear => contraction::trilinear(site)?,
        Flops::Chain => contraction::chain(site)?,
        Flops::MatrixPower => {
            // By repeated squaring. The inverse for a negative power is not counted.
            let power = site.size(site.at(1)?).as_int()?.unsigned_abs().max(1);
            operand(0)?.numel()
                * *operand(0)?.shape.last()?
                * i64::from(power.ilog2() + power.count_ones() - 1)
        }
        Flops::Convolution { is_transposed } => convolution(site, 0, result()?, is_transposed)?,
        Flops::ConvolutionBackward => {
            convolution(site, 1, operand(0)?, false)? * gradients_asked(site)?
        }
        Flops::TimeFirstConvolution => rows(result()?) * operand(1)?.numel(),
        Flops::Attention {
            positions_first,
            is_backward,
        } => attention(site, positions_first, is_backward)?,
        Flops::MultiHeadAttention => {
            let (query, key) = (operand(0)?, operand(1)?);
            (query.numel() + key.numel()) * 2 * *query.shape.last()?
                + query.numel() * *key.shape.get(1)? * 2
        }
        Flops::EncoderLayer => {
            let weights = matrices(
                site,
                &["qkv_weight", "proj_weight", "ffn_weight_1", "ffn_weight_2"],
            )?;
            rows(operand(0)?) * weights + operand(0)?.numel() * *operand(0)?.shape.get(1)? * 2
        }
        Flops::Recurrent { weights, passes } => {
            rows(operand(0)?) * matrices(site, weights)? * passes
        }
        Flops::Uncounted => return None,
    })
}

/// How many vectors a tensor has along its last dimension.
fn rows(tensor: &TensorType) -> Dim {
    tensor.shape.iter().rev().skip(1).copied().product()
}

/// The batch dimensions of an operand of `matmul`, and the others.
pub(super) fn split_batch(shape: &[Dim]) -> (&[Dim], &[Dim]) {
    shape.split_at(shape.len().saturating_sub(2))
}

fn product(left: &[Dim], right: &[Dim]) -> Option<Dim> {
    let ((left_batch, left), (right_batch, right)) = (split_batch(left), split_batch(right));
    let columns = right.get(1..)?;
    Some(
        broadcast([left_batch, right_batch])
            .iter()
            .chain(left)
            .chain(columns)
            .copied()
            .product(),
    )
}

/// The groups of a 2-D operand share out its rows or columns, so they multiply the work only if both are 3-D.
fn grouped(left: &TensorType, right: &TensorType) -> Option<Dim> {
    let groups = if left.rank() == 3 && right.rank() == 3 {
        left.shape[0]
    } else {
        Dim::ONE
    };
    let [rows, inner] = *left.shape.last_chunk()?;
    Some(groups * rows * inner * *right.shape.last()?)
}

/// The input is at `first`, and the weight after it.
fn convolution(
    site: Site<'_>,
    first: usize,
    output: &TensorType,
    is_transposed: bool,
) -> Option<Dim> {
    let (input, weight) = (site.tensor_at(first)?, site.tensor_at(first + 1)?);
    let is_transposed = is_transposed
        || site
            .arg("transposed")
            .is_some_and(|flag| flag.kind == ArgKind::Bool(true));
    let swept = if is_transposed { input } else { output };
    let channels = swept.rank().checked_sub(weight.rank().checked_sub(1)?)?;
    let positions = swept
        .shape
        .iter()
        .enumerate()
        .filter(|&(axis, _)| axis != channels)
        .map(|(_, &size)| size);
    Some(positions.product::<Dim>() * weight.numel())
}

/// Those of the input and of the weight each cost as much as the forward call.
fn gradients_asked(site: Site<'_>) -> Option<i64> {
    let mask = site.arg("output_mask")?.items()?;
    Some(
        mask.iter()
            .take(2)
            .filter(|flag| flag.kind == ArgKind::Bool(true))
            .count() as i64,
    )
}

fn attention(site: Site<'_>, positions_first: bool, is_backward: bool) -> Option<Dim> {
    let first = site
        .operator
        .and_then(|operator| operator.schema.position("query"))
        .unwrap_or(0);
    let (query, key, value) = (
        site.tensor_at(first)?,
        site.tensor_at(first + 1)?,
        site.tensor_at(first + 2)?,
    );
    let positions = match positions_first {
        true if key.rank() == 4 => 1,
        // Sequences are packed into 3 dimensions, and data gives their lengths.
        true => return None,
        false => key.rank().checked_sub(2)?,
    };
    let (&key_features, &value_features) = (query.shape.last()?, value.shape.last()?);
    let features = if is_backward {
        key_features * 3 + value_features * 2
    } else {
        key_features + value_features
    };
    Some(rows(query) * key.shape[positions] * features)
}

/// The elements of the matrices among these parameters. The other tensors there are biases.
fn matrices(site: Site<'_>, parameters: &[&str]) -> Option<Dim> {
    let mut elements = Dim::ZERO;
    for name in parameters {
        for weight in spread(site.arg(name)?) {
            let weight = site.value_of(weight).as_tensor()?;
            elements = elements
                + if weight.rank() == 2 {
                    weight.numel()
                } else {
                    Dim::ZERO
                };
        }
    }
    Some(elements)
}
