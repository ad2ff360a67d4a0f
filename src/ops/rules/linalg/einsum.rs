//! Sums of products over labelled dimensions.
//!
//! The operands are viewed with one common list of dimensions and multiplied in pairs. The layout
//! of the result is whatever the last of those steps leaves.

use super::matmul::multiplied;
use crate::base::limits;
use crate::ir::meta::dense_strides;
use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.einsum.default" => einsum,
    "aten._trilinear.default" => trilinear,

    facts {
        "aten.einsum" => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.einsum" => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Low)),
        "aten.einsum" => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Cpu)),
        "aten.einsum" => Fact::Cost(CostFact::Flops(Flops::Einsum)),
        "aten._trilinear" => Fact::Cost(CostFact::Flops(Flops::Trilinear)),
        "aten.einsum" => Fact::Cost(CostFact::Holds(Intermediates::Einsum)),
        "aten._trilinear" => Fact::Cost(CostFact::Holds(Intermediates::Unknown)),
        "aten.einsum" => Fact::Values(ValuesFact::Contracts(Contraction::Equation)),
    }
}

/// Stands for `...` in a term.
const ELLIPSIS: u8 = b'.';

/// The name of a dimension. The order is the one in which PyTorch lines them up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    /// Covered by `...`, and this far from its end, as a negative number.
    Covered(isize),
    Letter(u8),
}

/// An operand or a partial result, with the argument that is blamed for it.
type Factor<'a> = Given<'a, TensorType>;

fn einsum(call: &Call<'_>) -> Outcome<TensorType> {
    let (equation, operands) = (call.get::<&str>("equation")?, call.tensors("tensors")?);
    let (inputs, output) = equation
        .split_once("->")
        .map_or((*equation, None), |(left, right)| (left, Some(right)));
    if inputs.split(',').count() != operands.len() {
        return malformed(
            equation,
            &format!(
                "have a term for each of {}",
                count(operands.len(), "operand")
            ),
        );
    }
    if operands.len() > limits::EINSUM_OPERANDS {
        return Err(Stop::Unknown);
    }
    let terms = inputs
        .split(',')
        .zip(operands.iter())
        .map(|(text, &operand)| input_labels(equation, text, operand));
    let terms = terms.collect::<Outcome<Vec<_>>>()?;
    let mut used = terms.concat();
    used.sort_unstable();
    let mut order = output_labels(equation, output, &used)?;
    let kept = order.len();
    used.dedup();
    used.retain(|label| !order.contains(label));
    order.extend(used);

    let factors = operands
        .iter()
        .zip(&terms)
        .map(|(&operand, labels)| aligned(operand, labels, &order));
    let mut factors = factors.collect::<Outcome<Vec<_>>>()?;
    for &label in &order {
        let places = operands.iter().zip(&terms);
        let places = places
            .filter_map(|(&x, labels)| Some((x, labels.iter().position(|&own| own == label)?)));
        let mut long = places.filter(|&(x, axis)| x.size(axis).differs(1));
        let Some(first) = long.next() else { continue };
        let why = "dimensions with one label must have one size, or size 1";
        long.try_for_each(|other| same_size(first, other, why).map(drop))?;
    }

    let path = call.optional::<List<i64>>("path")?;
    if let Some(path) = path
        .as_ref()
        .filter(|path| path.len() != (2 * operands.len() - 2).max(1))
    {
        return path.invalid("name two operands for each product", list(path));
    }
    for step in 0..operands.len() - 1 {
        let (first, second) = path
            .as_ref()
            .map_or(Ok((0, 1)), |path| chosen_pair(path, step, factors.len()))?;
        let (right, left) = (factors.remove(second), factors.remove(first));
        let product = left.with(pair_product(left.clone(), right, &factors, kept)?);
        factors.insert(if path.is_some() { factors.len() } else { 0 }, product);
    }
    let last = &factors[0].value;
    Ok(if operands.len() == 1 && kept < order.len() {
        summed(last, &last.shape[..kept])
    } else {
        last.picked(0..kept)
    })
}

fn malformed<T>(equation: Given<'_, &str>, requirement: &str) -> Outcome<T> {
    equation.invalid(requirement, format_args!("'{}'", *equation))
}

/// The letters of a term, and at most one [`ELLIPSIS`].
fn subscripts(equation: Given<'_, &str>, term: &str) -> Outcome<Vec<u8>> {
    let pieces: Vec<Vec<u8>> = term
        .splitn(2, "...")
        .map(|piece| piece.replace(' ', "").into_bytes())
        .collect();
    if !pieces.iter().flatten().all(u8::is_ascii_alphabetic) {
        return malformed(
            equation,
            "have only letters and at most one `...` in each term",
        );
    }
    Ok(pieces.join(&ELLIPSIS))
}

fn expand(subscripts: &[u8], covered: usize) -> Vec<Label> {
    let labels = |&subscript: &u8| match subscript {
        ELLIPSIS => (-(covered as isize)..0).map(Label::Covered).collect(),
        letter => vec![Label::Letter(letter)],
    };
    subscripts.iter().flat_map(labels).collect()
}

fn input_labels(equation: Given<'_, &str>, term: &str, operand: Tensor<'_>) -> Outcome<Vec<Label>> {
    let subscripts = subscripts(equation, term)?;
    let named = subscripts
        .iter()
        .filter(|&&subscript| subscript != ELLIPSIS)
        .count();
    let ranked = if named < subscripts.len() {
        operand.ranked(named..)
    } else {
        operand.ranked(named..=named)
    };
    ranked.map_err(|stop| stop.also(&equation, format!("its term is '{term}'")))?;
    Ok(expand(&subscripts, operand.rank() - named))
}

/// `used` holds the labels of all the inputs, sorted and with repeats.
fn output_labels(
    equation: Given<'_, &str>,
    term: Option<&str>,
    used: &[Label],
) -> Outcome<Vec<Label>> {
    let runs = used.chunk_by(|a, b| a == b);
    let is_covered = |run: &&[Label]| matches!(run[0], Label::Covered(_));
    let Some(term) = term else {
        return Ok(runs
            .filter(|run| run.len() == 1 || is_covered(run))
            .map(|run| run[0])
            .collect());
    };
    let labels = expand(
        &subscripts(equation, term)?,
        runs.filter(is_covered).count(),
    );
    if labels
        .iter()
        .enumerate()
        .any(|(index, label)| !used.contains(label) || labels[..index].contains(label))
    {
        return malformed(
            equation,
            "have only letters of the inputs in its output, each at most once",
        );
    }
    Ok(labels)
}

/// A view with a dimension for each label of `order`. A repeated label takes the diagonal.
fn aligned<'a>(operand: Tensor<'a>, labels: &[Label], order: &[Label]) -> Outcome<Factor<'a>> {
    let axes = |label: Label| (0..labels.len()).filter(move |&axis| labels[axis] == label);
    let mut shape = Dims::new();
    for &label in order {
        let first = axes(label).next();
        for (first, other) in first.into_iter().cycle().zip(axes(label)) {
            same_size(
                (operand, first),
                (operand, other),
                "a label that is repeated takes a diagonal",
            )?;
        }
        shape.push(first.map_or(Dim::ONE, |axis| operand.size(axis)));
    }
    let stride = |own: &[Dim], label| {
        axes(label)
            .map(|axis| own[axis])
            .reduce(|a, b| a + b)
            .unwrap_or(Dim::ONE)
    };
    let strides = operand
        .strides()
        .map(|own| order.iter().map(|&label| stride(own, label)).collect());
    Ok(operand.with(operand.viewed(shape, strides)))
}

fn chosen_pair(
    path: &Given<'_, List<i64>>,
    step: usize,
    remaining: usize,
) -> Outcome<(usize, usize)> {
    let (a, b) = (path[2 * step], path[2 * step + 1]);
    if a == b || a.min(b) < 0 || a.max(b) >= remaining as i64 {
        return path.invalid(
            "name two of the remaining operands at each step",
            list(path),
        );
    }
    Ok((a.min(b) as usize, a.max(b) as usize))
}

fn summed(terms: &TensorType, shape: &[Dim]) -> TensorType {
    terms
        .new_contiguous(shape)
        .with_dtype(if terms.dtype.is_integral() {
            DType::I64
        } else {
            terms.dtype
        })
}

/// Multiplies two factors, and sums the dimensions past `kept` that none of the `others` needs.
fn pair_product(
    mut left: Factor<'_>,
    mut right: Factor<'_>,
    others: &[Factor<'_>],
    kept: usize,
) -> Outcome<TensorType> {
    let (rank, spans) = (left.rank(), |x: &TensorType, axis: usize| {
        !x.shape[axis].is(1)
    });
    let mut shared = Axes::new();
    for axis in (kept..rank).filter(|&axis| !others.iter().any(|other| spans(other, axis))) {
        match (spans(&left, axis), spans(&right, axis)) {
            (true, true) => shared.push(axis),
            (true, false) => {
                left.value = summed(&left, &left.with(&left.value).shape_with(axis, Dim::ONE))
            }
            (false, true) => {
                right.value = summed(&right, &right.with(&right.value).shape_with(axis, Dim::ONE))
            }
            (false, false) => {}
        }
    }
    let (left, right) = (left.with(&left.value), right.with(&right.value));
    if shared.is_empty() {
        return elementwise(&[left, right], common_dtype(&[left, right])?);
    }

    // One `bmm` gives the batch, then the dimensions of one side, then those of the other.
    let mut shape = broadcast(&[left, right])?;
    shared.iter().for_each(|&axis| shape[axis] = Dim::ONE);
    let group = |sides: fn(bool, bool) -> bool| -> Axes {
        (0..rank)
            .filter(|axis| {
                !shared.contains(axis) && sides(spans(&left, *axis), spans(&right, *axis))
            })
            .collect()
    };
    let (batch, mut rows, mut columns) = (
        group(|a, b| a && b),
        group(|a, b| a && !b),
        group(|a, _| !a),
    );
    if columns
        .last()
        .zip(rows.first())
        .is_some_and(|(column, row)| column < row)
    {
        std::mem::swap(&mut rows, &mut columns);
    }
    let mut product = multiplied(left, right, &shape)?;
    product.strides = Some(dense_strides(
        &shape,
        [&shared[..], &batch, &rows, &columns]
            .concat()
            .into_iter()
            .rev(),
    ));
    Ok(product)
}

/// Each operand gains dimensions of size 1 at its `expand`, and the product is summed over `sumdim`.
fn trilinear(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [call.tensor("i1")?, call.tensor("i2")?, call.tensor("i3")?];
    let rank = operands[0].rank() + call.ints("expand1")?.len();
    let unrolled = call.int("unroll_dim")?;
    if !(0..rank as i64).contains(&*unrolled) {
        return unrolled.invalid(
            format_args!("name one of {}", count(rank, "dimension")),
            *unrolled,
        );
    }
    // A dimension that no operand has is empty.
    let mut whole = operands[0].new_contiguous(&Dims::from_elem(Dim::ZERO, rank));
    let (mut shapes, mut walked) = (List::new(), List::new());
    for (operand, name) in operands.into_iter().zip(["expand1", "expand2", "expand3"]) {
        let added = operand.with(&whole).axes(&call.ints(name)?)?;
        operand.ranked(rank - added.len()..=rank - added.len())?;
        let mut shape = Dims::from_elem(Dim::ONE, rank);
        for (axis, &size) in (0..rank)
            .filter(|axis| !added.contains(axis))
            .zip(operand.shape())
        {
            whole.shape[axis] = size;
            // This one is walked index by index, as far as the last operand that has it goes.
            if axis == *unrolled as usize {
                walked.push(operand.with(size));
            } else {
                shape[axis] = size;
            }
        }
        shapes.push(operand.with(shape));
    }
    let axes = |name| operands[0].with(&whole).axes(&call.ints(name)?);
    let (sums, absent) = (axes("sumdim")?, axes("expand3")?);
    let kept = || (0..rank).filter(|axis| !sums.contains(axis));
    let shape = whole.picked(kept()).shape;
    if operands.iter().all(|operand| operand.is_empty().is_no()) && !shape.contains(&Dim::ZERO) {
        let steps = whole.shape[*unrolled as usize];
        if let Some(short) = walked.iter().find(|size| size.less_than(steps).is_yes()) {
            let message = format!(
                "{short} has size {} along `unroll_dim`, but needs {steps}",
                **short
            );
            return short.reject(Code::ShapeMismatch, message, "this is too short");
        }
        let product = broadcast_shapes(shapes.iter().map(|shape| shape.with(&shape[..])))?;
        if let Some(axis) = kept().find(|&axis| whole.shape[axis].is(1) && product[axis].differs(1))
        {
            let message = format!(
                "the result has size 1 in dimension {axis}, but the product has {}",
                product[axis]
            );
            return operands[2].reject(
                Code::ShapeMismatch,
                message,
                "the last operand with a dimension sets its size",
            );
        }
        let summed = sums
            .iter()
            .copied()
            .filter(|&axis| axis != *unrolled as usize);
        require_summable(operands, summed, &absent)?;
    }
    Ok(TensorType::contiguous(
        whole.dtype,
        &shape,
        same_device(operands)?,
    ))
}

/// A step that sums is a `bmm`, which does not promote. The first sums what is `absent` from the third operand.
fn require_summable(
    [first, second, third]: [Tensor<'_>; 3],
    summed: impl Iterator<Item = usize>,
    absent: &[usize],
) -> Outcome<()> {
    let wider = if common_dtype(&[first, second])? == first.dtype {
        first
    } else {
        second
    };
    for axis in summed {
        let (left, right) = if absent.contains(&axis) {
            (first, second)
        } else {
            (wider, third)
        };
        if !(left.dtype.is_integral() && right.dtype.is_integral()) {
            same_dtype(left, &[right])?;
        }
    }
    Ok(())
}
