//! Operators that look each element up among boundaries, or in a set.

use crate::ops::rules::prelude::*;

rules! {
    "aten.searchsorted.Tensor" | "aten.searchsorted.Scalar" => |call| search(call, call.tensor("sorted_sequence")?),
    "aten.bucketize.Tensor" | "aten.bucketize.Scalar" => |call| search(call, call.tensor("boundaries")?.ranked(1..=1)?),
    "aten.isin.Tensor_Tensor" | "aten.isin.Tensor_Scalar" | "aten.isin.Scalar_Tensor" => is_in,
    "aten.histogram.bin_ct" | "aten.histogram.bins_tensor" => histogram,
    "aten.histc.default" => histc,

    facts {
        "aten.histogram" => Fact::Values(ValuesFact::Needs("bins", Domain::Sorted)),
    }
}

/// One sequence serves all values. Otherwise there is one for each row of them.
fn search(call: &Call<'_>, sequence: Tensor<'_>) -> Outcome<TensorType> {
    let (values, last) = (call.tensor("self")?, sequence.ranked(1..)?.rank() - 1);
    if last > 0 {
        values.ranked(last + 1..=last + 1)?;
        values.shaped(
            &sequence.shape_with(last, values.size(last)),
            format_args!("{sequence}, but for the last size"),
        )?;
    }
    if let Some(side) = call.optional::<&str>("side")?
        && side.one_of(&["left", "right"])? == "left"
        && call.flag("right")?
    {
        return side.invalid("agree with `right=True`", "'left'");
    }
    if let Some(sorter) = call.optional::<&TensorType>("sorter")? {
        same_device([
            sequence,
            sorter
                .typed(Dtypes::I64)?
                .shaped(sequence.shape(), sequence)?,
        ])?;
    }
    if values.is_empty().is_no() {
        sequence.leads_to(common_dtype(&[sequence, values])?, Dtypes::REAL_NUMERIC)?;
    }
    let device = if values.is_number() {
        sequence.device
    } else {
        same_device([sequence, values])?
    };
    Ok(TensorType::contiguous(
        if call.flag("out_int32")? {
            DType::I32
        } else {
            DType::I64
        },
        values.shape(),
        device,
    ))
}

fn is_in(call: &Call<'_>) -> Outcome<TensorType> {
    let [elements, set] = [0, 1].map(|index| call.at::<Tensor>(index)?.typed(Dtypes::REAL_NUMERIC));
    let (elements, set) = (elements?, set?);
    Ok(TensorType::contiguous(
        DType::Bool,
        elements.shape(),
        if elements.is_number() {
            set.device
        } else {
            elements.device
        },
    ))
}

fn histc(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call
        .tensor("self")?
        .typed(Dtypes::REAL_NUMERIC)?
        .typed_on_cpu(Dtypes::FLOAT)?;
    let bins = call.size("bins")?.no_less_than(1)?;
    let (min, max) = (call.get::<f64>("min")?, call.get::<f64>("max")?);
    // Equal bounds ask for the range of the data.
    if let Some(bound) = [min, max]
        .iter()
        .find(|bound| !bound.is_finite() && *min != *max)
    {
        return bound.invalid("be finite", **bound);
    }
    if *max < *min {
        return max.invalid(format_args!("be at least `min`, which is {}", *min), *max);
    }
    Ok(input.new_contiguous(&[bins]))
}

/// The counts and the edges. `bins` is either the number of counts or the edges themselves.
fn histogram(call: &Call<'_>) -> Outcome<Value> {
    let (input, edges) = (
        call.tensor("self")?.typed(Dtypes::FLOAT)?,
        call.tensor("bins")?,
    );
    let bins = if edges.is_number() {
        call.size("bins")?.no_less_than(1)?
    } else {
        same_kind(input, &[edges])?;
        let [length] = edges.dims()?;
        if length.less_than(2).is_yes() {
            let message = format!("{edges} must hold at least 2 edges, but has {length}");
            return edges.reject(Code::ShapeMismatch, message, "this makes no bin");
        }
        length - 1
    };
    if let Some(weight) = call.optional::<&TensorType>("weight")? {
        same_kind(input, &[weight])?;
        same_count(weight, input)?;
    }
    Ok(Value::tuple(
        [bins, bins + 1].map(|size| input.new_contiguous(&[size])),
    ))
}
