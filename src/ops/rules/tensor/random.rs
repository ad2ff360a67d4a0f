//! Random numbers from a generator.

use super::factory::{create, new_like, of_dtype, sized, strided};
use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.rand.default" | "aten.rand.generator" => |call| fresh(call, sized(call, DType::F32)?, uniform),
    "aten.randn.default" | "aten.randn.generator" | "aten.normal.float_float" | "prims.normal.default"
        => |call| fresh(call, sized(call, DType::F32)?, normal),
    "prims.uniform.default" => uniform_strided,
    "aten.randint.default" | "aten.randint.generator" | "aten.randint.low" | "aten.randint.low_generator"
        => |call| fresh(call, sized(call, DType::F32)?, integers),
    "aten.rand_like.default" | "aten.rand_like.generator" | "aten.uniform.default" => |call| like(call, uniform),
    "aten.randn_like.default" | "aten.randn_like.generator" | "aten.normal_functional.default"
        => |call| like(call, normal),
    "aten.randint_like.default" | "aten.randint_like.generator" | "aten.randint_like.low_dtype"
        | "aten.randint_like.low_generator_dtype" | "aten.random.default" | "aten.random.from" | "aten.random.to"
        => |call| like(call, integers),
    "aten.randint_like.Tensor" | "aten.randint_like.Tensor_generator"
        => |call| call.tensor("high")?.ranked(0..=0).and_then(|_| like(call, integers)),
    "aten.cauchy.default" => |call| like(call, cauchy),
    "aten.exponential.default" => |call| like(call, exponential),
    "aten.geometric.default" => |call| like(call, geometric),
    "aten.log_normal.default" => |call| like(call, log_normal),
    "aten.bernoulli.Tensor" => |call| like(call, bernoulli_each),
    "aten.bernoulli.p" => |call| fresh(call, copied(operand(call)?.value), bernoulli),
    "aten.uniform_.default" => |call| in_place(call, uniform),
    "aten.normal_.default" => |call| in_place(call, normal),
    "aten.random_.default" | "aten.random_.from" | "aten.random_.to" => |call| in_place(call, integers),
    "aten.cauchy_.default" => |call| in_place(call, cauchy),
    "aten.exponential_.default" => |call| in_place(call, exponential),
    "aten.geometric_.default" => |call| in_place(call, geometric),
    "aten.log_normal_.default" => |call| in_place(call, log_normal),
    "aten.bernoulli_.float" => |call| in_place(call, bernoulli),
    "aten.bernoulli_.Tensor" => |call| in_place(call, bernoulli_each),
    "aten.bernoulli.default" => one_for_each,
    "aten.poisson.default" => |call| Ok(copied(operand(call)?.typed(Dtypes::FLOAT)?.value)),
    "aten._standard_gamma.default" | "aten._sample_dirichlet.default"
        => |call| Ok(copied(operand(call)?.typed(Dtypes::FLOAT)?.typed_on_cpu(Dtypes::F32_OR_F64)?.value)),
    "aten.binomial.default" => binomial,
    "aten.normal.Tensor_float" | "aten.normal.float_Tensor" | "aten.normal.Tensor_Tensor" => normal_each,
    "aten.randperm.default" | "aten.randperm.generator" => randperm,
    "aten.multinomial.default" => multinomial,

    facts {
        "aten.rand_like" | "aten.randn_like" | "aten.randint_like"
            => Fact::Cost(CostFact::Touches(Touch::AllButFirst)),
        "aten.rand" | "aten.randn" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.rand" | "aten.randn" | "aten.rand_like" | "aten.randn_like" | "aten.normal"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::Inexact)),
        "aten.randperm" => Fact::Kernel(KernelFact::OutMayBe(OutKind::RealNumeric)),
        "aten.randint" | "aten.randint_like" | "aten.bernoulli"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::Real)),
        "aten.bernoulli" | "aten.normal" | "aten.rand_like" | "aten.randint_like"
            | "aten.randn_like" => Fact::Kernel(KernelFact::ConvertsOperandsToOut),
        "aten.randint_like" => Fact::Kernel(KernelFact::TakesRangeOfOut),
        "aten.binomial" => Fact::Values(ValuesFact::Needs("count", Domain::Constant(5.0))),
        "aten.randint_like" => Fact::Values(ValuesFact::Needs("high", Domain::Constant(5.0))),
        "aten.bernoulli" | "aten.bernoulli_"
            => Fact::Values(ValuesFact::Needs("self|p", Domain::PROBABILITY)),
        "aten.poisson" | "aten._standard_gamma" | "aten._sample_dirichlet" | "aten.multinomial"
            => Fact::Values(ValuesFact::Needs("self|x", Domain::POSITIVE)),
        "aten.normal" | "aten.normal_" => Fact::Values(ValuesFact::Needs("std", Domain::POSITIVE)),
    }
}

/// Checks the parameters of a distribution, and the tensor that it is to fill.
type Distribution = fn(&Call<'_>, Tensor<'_>) -> Outcome<()>;

/// Fills `result`. Its dtype comes from the `dtype` argument, or else from the first.
fn fresh(call: &Call<'_>, result: TensorType, distribution: Distribution) -> Outcome<TensorType> {
    let origin = call
        .optional::<Dim>("dtype")?
        .map_or_else(|| call.at(0), Ok)?;
    distribution(call, origin.with(&result)).map(|()| result)
}

fn like(call: &Call<'_>, distribution: Distribution) -> Outcome<TensorType> {
    fresh(call, new_like(call)?, distribution)
}

fn in_place(call: &Call<'_>, distribution: Distribution) -> Outcome<TensorType> {
    fresh(
        call,
        call.tensor("self")?.writable()?.value.clone(),
        distribution,
    )
}

fn uniform_strided(call: &Call<'_>) -> Outcome<TensorType> {
    let result = strided(call, sized(call, DType::F32)?)?;
    call.sizes("stride")?.with(&result).writable()?;
    fresh(call, result, uniform)
}

fn drawn(target: Tensor<'_>, allowed: Dtypes) -> Outcome<()> {
    target.typed_unless_empty(&target, allowed).map(drop)
}

fn uniform(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    for (low, high) in [("from", "to"), ("low", "high")] {
        if let Ok(Some(least)) = call.option::<f64>(low) {
            number_that(
                call,
                high,
                &format!("be at least `{low}`, which is {least}"),
                |value| value >= least,
            )?;
        }
    }
    target.typed(Dtypes::INEXACT).map(drop)
}

fn normal(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    not_negative(call, "std")?;
    drawn(target, Dtypes::INEXACT)
}

fn cauchy(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    positive(call, "sigma")?;
    target.typed(Dtypes::FLOAT).map(drop)
}

fn exponential(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    positive(call, "lambd")?;
    drawn(target, Dtypes::FLOAT)
}

fn log_normal(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    positive(call, "std")?;
    drawn(target, Dtypes::FLOAT)
}

fn geometric(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    number_that(call, "p", "lie strictly between 0 and 1", |p| {
        0.0 < p && p < 1.0
    })?;
    drawn(target, Dtypes::REAL_NUMERIC)
}

fn bernoulli(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    probability(call, "p")?;
    drawn(target, Dtypes::REAL)
}

fn bernoulli_each(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    if !target.is_empty().is_yes() {
        call.tensor("p")?
            .typed(Dtypes::FLOAT)?
            .broadcasts_to(target.shape(), target)?;
    }
    drawn(target, Dtypes::REAL)
}

fn integers(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    let Some((low, high)) = integer_range(call)? else {
        return drawn(target, Dtypes::REAL);
    };
    let dtype = target.typed(Dtypes::REAL)?.dtype;
    let fits = |value: Dim| match dtype {
        DType::Bool => !(value.less_than(0) | value.greater_than(1)).is_yes(),
        DType::U8 if value.less_than(0).is_yes() => false,
        _ => !Number::Int(value).overflows(dtype),
    };
    if !fits(low) || !fits(*high - 1) {
        let message = format!(
            "the integers from {low} to {} do not fit in {dtype}",
            *high - 1
        );
        return high.reject(Code::InvalidValue, message, "this range is too wide");
    }
    Ok(())
}

/// The bounds, if there is an upper one. There must be an integer to draw between them.
pub(super) fn integer_range<'a>(call: &Call<'a>) -> Outcome<Option<(Dim, Given<'a, Dim>)>> {
    let low = call
        .option("low")?
        .or(call.option("from")?)
        .unwrap_or(Dim::ZERO);
    match call.optional::<Dim>("high")?.or(call.optional("to")?) {
        Some(high) if low.at_least(*high).is_yes() => high.invalid(
            format_args!("be greater than the lower bound, which is {low}"),
            *high,
        ),
        high => Ok(high.map(|high| (low, high))),
    }
}

/// Each element of the operand is the parameter of one draw.
fn one_for_each(call: &Call<'_>) -> Outcome<TensorType> {
    let input = operand(call)?;
    Ok(copied(
        input.typed_unless_empty(&input, Dtypes::FLOAT)?.value,
    ))
}

fn binomial(call: &Call<'_>) -> Outcome<TensorType> {
    let (trials, probability) = (
        call.tensor("count")?.typed(Dtypes::FLOAT)?,
        call.tensor("prob")?,
    );
    same_dtype(trials.typed_on_cpu(Dtypes::F32_OR_F64)?, &[probability])?;
    let result = elementwise(&[trials, probability], trials.dtype)?;
    // The result starts out contiguous, and is laid out anew only if broadcasting makes it grow.
    Ok(if result.shape == trials.shape {
        copied(&result)
    } else {
        result
    })
}

fn normal_each(call: &Call<'_>) -> Outcome<TensorType> {
    let (mean, deviation) = (
        call.tensor("mean")?,
        call.tensor("std")?.typed(Dtypes::REAL)?,
    );
    let model = if mean.is_number() { deviation } else { mean };
    let result = model.new_contiguous(&broadcast(&[mean, deviation])?);
    normal(call, model.with(&result))?;
    common_device(&[mean, deviation])?;
    // The fake result has the operands' common dtype.
    if let Ok(common) = common_dtype(&[mean, deviation]) {
        call.may_also_give(result.clone().with_dtype(common));
    }
    Ok(result)
}

fn randperm(call: &Call<'_>) -> Outcome<TensorType> {
    of_dtype(call, Dtypes::REAL_NUMERIC)?;
    create(call, &[call.size("n")?.no_less_than(0)?], DType::F32)
}

fn multinomial(call: &Call<'_>) -> Outcome<TensorType> {
    let (weights, samples) = (
        call.tensor("self")?.ranked(1..=2)?.typed(Dtypes::FLOAT)?,
        call.size("num_samples")?,
    );
    let last = weights.rank() - 1;
    if last == 0 {
        weights.filled_along([last], "there is no category to draw")?;
    }
    let samples = if call.flag("replacement")? {
        samples.no_less_than(1)?
    } else {
        within_size(weights, last, samples, 1)?
    };
    Ok(TensorType::contiguous(
        DType::I64,
        &weights.shape_with(last, samples),
        weights.device,
    ))
}
