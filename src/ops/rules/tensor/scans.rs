//! Running totals and differences along one dimension.

use super::factory::of_dtype;
use super::joining::cat;
use super::reduction::accumulator;
use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.cumsum.default" | "aten.cumprod.default" => accumulate,
    "aten.cummax.default" | "aten.cummin.default" => |call| scan(call, Dtypes::REAL).map(with_positions),
    "aten.logcumsumexp.default" | "aten._logcumsumexp.default" => logcumsumexp,
    "aten.diff.default" => differences,

    facts {
        "aten.cumprod" | "aten.cumsum"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::FullResult)),
        "aten.diff" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(4))),
        "aten.cumsum" | "aten.cumprod" | "aten._logcumsumexp"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten.diff" => Fact::Kernel(KernelFact::CastsToOut),
        "aten.cumsum" => Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
    }
}

/// A tensor of rank 0 is copied without the kernel, and so may have any dtype.
fn scan(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    input.axis(call.int("dim")?)?;
    if input.rank() > 0 {
        input.typed_unless_empty(&input, allowed)?;
    }
    Ok(copied(&input))
}

fn accumulate(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    if input.rank() > 0 && input.is_empty().is_no() {
        of_dtype(call, Dtypes::NUMERIC)?;
    }
    Ok(scan(call, Dtypes::ANY)?.with_dtype(accumulator(call, input)?))
}

fn logcumsumexp(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("self")?.typed_on_cpu(Dtypes::INEXACT)?;
    scan(call, Dtypes::INEXACT)
}

fn differences(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dim, order) = (
        call.tensor("self")?.ranked(1..)?,
        call.int("dim")?,
        call.size("n")?.no_less_than(0)?,
    );
    let axis = input.axis(dim)?;
    if order.equals(0).known().ok_or(Stop::Unknown)? {
        return Ok(input.new_like());
    }
    let parts: List<Tensor> = [
        call.optional("prepend")?,
        Some(input),
        call.optional("append")?,
    ]
    .into_iter()
    .flatten()
    .collect();
    let whole = if parts.len() > 1 {
        cat(&parts, dim)?
    } else {
        input.value.clone()
    };
    let shorter = |tensor: &TensorType, by: Dim| {
        let part = tensor.sliced(axis, Dim::ZERO, (whole.shape[axis] - by).max(0), Dim::ONE);
        elementwise(&[input.with(&part); 2], whole.dtype)
    };
    // The first difference makes the tensor dense, and the later ones keep its order.
    let first = shorter(&whole, Dim::ONE)?;
    if order.is(1) {
        Ok(first)
    } else {
        shorter(&first, order)
    }
}
