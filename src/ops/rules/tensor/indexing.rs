//! Advanced indexing: `x[i, :, j]` with tensors, to read and to write.

use super::factory::holds;
use super::reshaping::reshaped;

use crate::ir::meta::elementwise::result_strides;
use crate::ops::rules::prelude::*;

rules! {
    "aten.index.Tensor" => |call| index(call, INDEX_OR_MASK),
    "aten._unsafe_index.Tensor" => |call| index(call, Dtypes::INDEX),
    "aten.index_put.default" | "aten._unsafe_index_put.default" | "aten._index_put_impl.default"
        => |call| index_put(call, INDEX_OR_MASK),
    "prims._unsafe_index_put_.default"
        => |call| index_put(call, INDEX_OR_MASK).and(Ok(call.tensor("self")?.value.clone())),
    "aten._unsafe_masked_index.default" => masked_index,
    "aten._unsafe_masked_index_put_accumulate.default" => masked_index_put,

    facts {
        "aten.index_put" => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),
        "aten.index" | "aten._unsafe_index" | "aten._unsafe_masked_index"
            => Fact::Cost(CostFact::Touches(Touch::Gathers)),
        "aten.index_put_" => Fact::Cost(CostFact::Touches(Touch::Scatters)),
        "aten._unsafe_masked_index" | "aten._unsafe_masked_index_put_accumulate"
            => Fact::Cost(CostFact::Holds(Intermediates::MaskedIndexing)),
        "aten.index" => Fact::Cost(CostFact::Selects(Selection::Indexed)),
        "aten.index" => Fact::Effect(EffectFact::SeldomWaitsForData),
        "aten._index_put_impl" | "aten.index_put" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten._unsafe_index" | "aten._unsafe_index_put" | "aten._unsafe_masked_index"
            | "aten._unsafe_masked_index_put_accumulate" | "prims._unsafe_index_put_"
            => Fact::Kernel(KernelFact::TrustsOperands),
        "aten._unsafe_masked_index"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["fill"], NumberDtype::Own)),
        "aten.index" | "aten._unsafe_index" | "aten._unsafe_masked_index"
            | "aten._unsafe_masked_index_put_accumulate"
            => Fact::Values(ValuesFact::Needs("indices", Domain::Indices)),
        "aten.index_put" | "aten._index_put_impl" | "aten._unsafe_index_put"
            | "prims._unsafe_index_put_"
            => Fact::Values(ValuesFact::Needs("indices", Domain::WrittenIndices)),
        "aten.index" | "aten._unsafe_index"
            => Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
    }
}

const INDEX_OR_MASK: Dtypes = Dtypes {
    contains: |dtype| matches!(dtype, DType::I64 | DType::I32 | DType::Bool | DType::U8),
    description: "i64, i32 or a mask",
};

/// The positions along one dimension of the indexed tensor.
struct Index<'a> {
    axis: usize,
    positions: Given<'a, TensorType>,
}

/// Matches the indices with dimensions. A mask covers as many as it has, and lists its true positions.
fn indices<'a>(call: &Call<'a>, input: Tensor<'_>, allowed: Dtypes) -> Outcome<Vec<Index<'a>>> {
    let given = call.get::<List<Option<Tensor<'a>>>>("indices")?;
    let is_mask = |index: &Tensor<'_>| matches!(index.dtype, DType::Bool | DType::U8);
    let covered: usize = given
        .iter()
        .map(|index| index.filter(is_mask).map_or(1, |mask| mask.rank()))
        .sum();
    if covered.max(given.len()) > input.rank() {
        let has = format!("has {}", count(input.rank(), "dimension"));
        return Diagnostic::new(
            Code::RankMismatch,
            format!("too many indices for {input}, which {has}"),
        )
        .blame(
            &given,
            format!(
                "these index {}",
                count(covered.max(given.len()), "dimension")
            ),
        )
        .blame(&input, format!("{input} {has}"))
        .with_help("give at most one index for each dimension")
        .fail();
    }

    let (mut found, mut axis) = (Vec::new(), 0);
    for &index in given.iter() {
        let Some(index) = index else {
            axis += 1;
            continue;
        };
        if !index.typed(allowed)?.is_on_cpu() {
            same_device([input, index])?;
        }
        if is_mask(&index) {
            let positions =
                TensorType::contiguous(DType::I64, &[call.data_dependent_size()], input.device);
            for own in 0..index.rank() {
                same_size(
                    (input, axis),
                    (index, own),
                    "a mask must have the sizes of the dimensions that it covers",
                )?;
                found.push(Index {
                    axis,
                    positions: index.with(positions.clone()),
                });
                axis += 1;
            }
        } else {
            let widened = if index.dtype == DType::I64 {
                index.value.clone()
            } else {
                index.new_like()
            };
            found.push(Index {
                axis,
                positions: index.with(widened),
            });
            axis += 1;
        }
    }
    if found.is_empty() {
        return given.invalid(
            "hold at least one tensor",
            if given.is_empty() {
                "empty"
            } else {
                "all `None`"
            },
        );
    }
    Ok(found)
}

/// The indices broadcast to one shape. It stands in their place if they are adjacent, and else comes first.
fn indexed(call: &Call<'_>, input: Tensor<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let indices = indices(call, input, allowed)?;
    let picked = broadcast_shapes(
        indices
            .iter()
            .map(|index| index.positions.with(index.positions.shape())),
    )?;
    if picked.iter().all(|size| size.differs(0)) {
        input.filled_along(
            indices.iter().map(|index| index.axis),
            "there is no element to index",
        )?;
    }
    let adjacent = indices
        .windows(2)
        .all(|pair| pair[0].axis + 1 == pair[1].axis);
    let place = if adjacent { indices[0].axis } else { 0 };

    // The kernel is pointwise over the input, held still along the new dimensions, and the indices.
    let mut source = input
        .picked((0..input.rank()).filter(|&axis| indices.iter().all(|index| index.axis != axis)));
    source.strides = source.strides().map(Dims::from_slice);
    source.shape.insert_from_slice(place, &picked);
    if let Some(strides) = &mut source.strides {
        strides.insert_many(place, picked.iter().map(|_| Dim::ZERO));
    }
    let spread = |index: &Index<'_>| {
        let mut shape = Dims::from_elem(Dim::ONE, source.rank());
        shape[place..place + picked.len()].copy_from_slice(&picked);
        reshaped(&index.positions.expanded(picked.clone()), shape)
    };
    let positions: Vec<TensorType> = indices.iter().map(spread).collect();
    let strides = result_strides(
        source.shape(),
        &std::iter::once(&source)
            .chain(&positions)
            .collect::<Vec<_>>(),
    );
    Ok(TensorType::new(
        input.dtype,
        source.shape,
        strides,
        input.device,
    ))
}

fn index(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    indexed(call, call.tensor("self")?, allowed)
}

/// Where the mask is false no element is read, so even an empty dimension can be indexed.
fn masked_index(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, mask) = (call.tensor("self")?, call.tensor("mask")?);
    let mut filled = input.value.clone();
    for index in indices(call, input, Dtypes::INDEX)? {
        filled.shape[index.axis] = Dim::ONE;
    }
    let part = indexed(call, input.with(&filled), Dtypes::INDEX)?;
    holds(call, "fill", &part)?;
    if input.is_empty().is_yes() {
        return Ok(input.new_contiguous(part.shape()));
    }
    Ok(input.new_contiguous(&broadcast(&[input.with(&part), mask])?))
}

fn index_put(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let (input, values) = (call.tensor("self")?, call.tensor("values")?);
    let part = index(call, allowed)?;
    values.broadcasts_to(part.shape(), format_args!("the indexed part of {input}"))?;
    // One value under a mask is a fill, which converts it.
    let is_masked_fill = !values.numel().differs(1) && part.numel().as_int().is_none();
    // Inductor decomposes `index_fill` into this call, and converts the value only when it generates code.
    let is_converted =
        || input.dtype != values.dtype && call.is_made_by(&values, "aten.expand.default");
    if !is_masked_fill && !is_converted() {
        same_dtype(input, &[values])?;
    }
    if values.numel().differs(1) {
        same_device([input, values])?;
    }
    Ok(input.new_like())
}

fn masked_index_put(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, mask) = (call.tensor("self")?, call.tensor("mask")?);
    if input.is_empty().is_yes() {
        return Ok(input.new_like());
    }
    mask.broadcasts_to(
        index(call, Dtypes::INDEX)?.shape(),
        format_args!("the indexed part of {input}"),
    )?;
    index_put(call, Dtypes::INDEX)
}
