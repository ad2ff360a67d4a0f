//! Habits that the kernels of many layers share, and the places where devices part ways.

use crate::ops::rules::prelude::*;

/// For the CPU kernels that lack half precision.
pub(super) const NOT_HALF: Dtypes =
    Dtypes { contains: |dtype| !(Dtypes::HALF.contains)(dtype), description: "neither f16 nor bf16" };

/// What holds on the tensor's device. On any other, or an unknown one, only what holds on both.
pub(super) fn per_device<T: PartialEq>(tensor: &TensorType, cpu: T, cuda: T) -> Option<T> {
    if tensor.is_on_cuda() { Some(cuda) } else { (tensor.is_on_cpu() || cpu == cuda).then_some(cpu) }
}

/// A result that comes from one of two kernels. Its strides are known if they agree.
pub(super) fn either_layout(one: TensorType, other: &TensorType) -> TensorType {
    let agree = one.strides().zip(other.strides()).is_some_and(|(ours, theirs)| {
        one.shape.iter().zip(ours.iter().zip(theirs)).all(|(size, (a, b))| size.is(1) || a == b)
    });
    if agree { one } else { TensorType { strides: None, ..one } }
}

/// Like [`per_device`], for results that differ only in their strides.
pub(super) fn layout_per_device(cpu: TensorType, cuda: TensorType) -> TensorType {
    match per_device(&cpu, true, false) {
        Some(true) => cpu,
        Some(false) => cuda,
        None => either_layout(cpu, &cuda),
    }
}

/// A result in the input's memory format on the CPU. CUDA's kernels tend to be contiguous where tracing says
/// otherwise, so there the strides are known only if both agree.
pub(super) fn kept_on_cpu(input: Tensor<'_>, shape: &[Dim]) -> TensorType {
    let kept = input.new_in(shape, input.suggested_format());
    if input.is_on_cpu() { kept } else { either_layout(input.new_contiguous(shape), &kept) }
}

/// Without a batch, the first dimension holds channels, and no channels-last format applies.
pub(super) fn in_format_of(input: Tensor<'_>, shape: &[Dim], spatial: usize) -> TensorType {
    if input.rank() == spatial + 2 {
        input.new_in(shape, input.suggested_format())
    } else {
        input.new_contiguous(shape)
    }
}

/// `self`, with channels, `spatial` further dimensions and perhaps a batch. Only the batch may be empty.
pub(super) fn image<'a>(call: &Call<'a>, spatial: usize) -> Outcome<Tensor<'a>> {
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?;
    input.filled_along(input.rank() - spatial - 1..input.rank(), "only the batch may be empty")
}

/// The shape of `input`, with `sizes` for its last dimensions, of which it has at least as many.
pub(super) fn resized(input: Tensor<'_>, sizes: &[Dim]) -> Dims {
    input.shape[..input.rank() - sizes.len()].iter().chain(sizes).copied().collect()
}

/// The dtype in which sums of `dtype` are kept.
pub(super) fn accumulator(dtype: DType) -> DType {
    if (Dtypes::HALF.contains)(dtype) { DType::F32 } else { dtype }
}

/// Requires the dtype and device of `first`, unless it is empty and no kernel reads the others.
pub(super) fn same_kind_if_read(first: Tensor<'_>, others: &[Tensor<'_>]) -> Outcome<()> {
    if first.is_empty().is_yes() { Ok(()) } else { same_kind(first, others).map(drop) }
}

/// The tensors given for these parameters. Those that are `None`, or that the overload lacks, are left out.
pub(super) fn present<'a>(call: &Call<'a>, names: &[&str]) -> Outcome<List<Tensor<'a>>> {
    names.iter().filter_map(|name| call.optional(name).transpose()).collect()
}

/// Requires `wanted` elements in any shape, which is the number of `what`.
pub(super) fn holding<'a>(tensor: Tensor<'a>, wanted: Dim, what: &str) -> Outcome<Tensor<'a>> {
    if !tensor.numel().differs(wanted) {
        return Ok(tensor);
    }
    let (has, needs) = (count(tensor.numel(), "element"), count(wanted, "element"));
    Diagnostic::new(Code::ShapeMismatch, format!("{tensor} must have {needs}, but has {has}"))
        .blame(&tensor, format!("{tensor} has shape {}", list(tensor.shape())))
        .with_help(format!("that is the number of {what}"))
        .fail()
}

/// The size of each of `parts` equal parts of a dimension. `cause` is the argument that asks for them.
pub(super) fn divided<T>(input: Tensor<'_>, axis: usize, parts: Dim, cause: &Given<'_, T>) -> Outcome<Dim> {
    let size = input.size(axis);
    if !size.modulo(parts).differs(0) {
        return Ok(size.floor_div(parts));
    }
    let message = format!("dimension {axis} of {input} {} is not a multiple of {parts}", list(input.shape()));
    Diagnostic::new(Code::ShapeMismatch, message)
        .blame(&input, format!("{input} has size {size} in dimension {axis}"))
        .blame(cause, format!("`{}` needs a multiple of {parts}", cause.site.parameter.name))
        .fail()
}

/// Requires a probability.
pub(super) fn probability(call: &Call<'_>, name: &str) -> Outcome<f64> {
    let given = call.get::<f64>(name)?;
    if (0.0..=1.0).contains(&given.value) { Ok(*given) } else { given.invalid("lie between 0 and 1", *given) }
}
