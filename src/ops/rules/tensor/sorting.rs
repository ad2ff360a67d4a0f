//! Operators that order elements, and return them with their positions.

use crate::ops::rules::prelude::*;

rules! {
    "aten.sort.default" | "aten.sort.stable" => sort,
    "aten.topk.default" => topk,
}

fn with_positions(values: TensorType) -> Value {
    Value::tuple([values.clone(), values.with_dtype(DType::I64)])
}

fn sort(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?.typed(Dtypes::REAL)?;
    input.axis(call.int("dim")?)?;
    Ok(with_positions(input.new_like()))
}

fn topk(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?;
    let (axis, k) = (input.axis(call.int("dim")?)?, call.size("k")?);
    let size = input.size(axis);
    if k.no_less_than(0)?.greater_than(size).is_yes() {
        let has = format!("has size {size} in dimension {axis}");
        return Diagnostic::new(Code::IndexOutOfRange, format!("cannot take the top {} of {input}, which {has}", *k))
            .blame(&k, format!("`k` is {}", *k))
            .blame(&input, format!("{input} {has}"))
            .with_help("`k` can be at most the size of that dimension")
            .fail();
    }
    Ok(with_positions(input.new_contiguous(&input.shape_with(axis, *k))))
}
