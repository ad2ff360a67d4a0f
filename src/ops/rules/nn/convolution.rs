//! Convolution in one to three dimensions, plain or transposed, and its gradients.

use super::window::Window;
use crate::ir::sym::Truth;
use crate::ops::rules::prelude::*;

rules! {
    "aten.convolution.default" | "aten._convolution.default" | "aten._convolution.deprecated" => convolution,
    "aten.convolution_backward.default" => backward,

    facts {
        "aten._convolution" | "aten.convolution"
            => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.convolution" | "aten._convolution"
            => Fact::Cost(CostFact::Flops(Flops::Convolution { is_transposed: false })),
        "aten.convolution_backward" => Fact::Cost(CostFact::Flops(Flops::ConvolutionBackward)),
        "aten.convolution" | "aten._convolution" | "aten.convolution_backward"
            => Fact::Values(ValuesFact::Contracts(Contraction::Layer)),
    }
}

/// What the CPU's kernels for dilated and transposed convolution take.
const SPREAD: Dtypes = Dtypes {
    contains: |dtype| !dtype.is_integral() || dtype == DType::I64,
    description: "floating-point or i64",
};

/// A convolution whose arguments have been checked.
pub(super) struct Convolution<'a> {
    input: Tensor<'a>,
    weight: Tensor<'a>,
    window: Window<'a>,
    groups: Dim,
    /// Whether oneDNN is ruled out: by the operator, or by an output padding that reaches the stride.
    is_native: Truth,
    output: Dims,
    device: Option<Device>,
}

impl<'a> Convolution<'a> {
    fn new(call: &Call<'a>) -> Outcome<Self> {
        let input = call.tensor("input")?;
        if input.is_on_cpu() {
            input.typed_unless_empty(&input, Dtypes::REAL)?;
        }
        Convolution::of(
            call,
            input,
            call.sizes("padding")?,
            call.flag("transposed")?,
        )
    }

    pub(super) fn of<'c: 'a>(
        call: &Call<'c>,
        input: Tensor<'a>,
        padding: Given<'a, Dims>,
        transposed: bool,
    ) -> Outcome<Self> {
        let weight = call.tensor("weight")?.ranked(3..=5)?;
        let ranked = input.ranked(weight.rank()..=weight.rank());
        let input = ranked.map_err(|stop| {
            stop.also(
                &weight,
                format!("{weight} has {} dimensions", weight.rank()),
            )
        })?;
        let window = window_of(call, weight, padding)?;
        let output_padding = call
            .optional::<Dims>("output_padding")?
            .map(|_| per_axis(call, weight, "output_padding", 0));
        let (output_padding, groups) = (
            output_padding.transpose()?,
            call.optional("groups")?.unwrap_or(weight.with(Dim::ONE)),
        );
        // Only the gradient of the input reads more of the weight than its shape.
        if call
            .option::<List<bool>>("output_mask")?
            .is_none_or(|wanted| wanted.first() != Some(&false))
        {
            same_dtype(input, &[weight])?;
        }
        let device = same_device([input.typed(Dtypes::NUMERIC)?, weight])?;
        require_whole_groups(weight, groups)?;
        let writes = output_channels(input, weight, *groups, transposed)?;
        if input.shape[..2].iter().all(|size| size.differs(0)) {
            input.filled_along(
                2..input.rank(),
                "only the batch or the channels may be empty",
            )?;
        }
        if input.is_empty().is_no() {
            weight.filled_along(2..weight.rank(), "a kernel needs at least one element")?;
        }
        let output_padding = output_padding.filter(|_| transposed);
        let mut output = match &output_padding {
            Some(output_padding) => spread(input, &window, output_padding)?,
            None => window.placements(input, false)?,
        };
        let extras = output_padding
            .iter()
            .flat_map(|extra| extra.iter().zip(&window.stride));
        let is_native = Truth::from(is_slow(call))
            | !Truth::all(extras.map(|(extra, &stride)| extra.less_than(stride)));
        if input.is_on_cpu() && (transposed || window.dilation.iter().any(|step| step.differs(1))) {
            input.typed_unless_empty(&input, SPREAD)?;
        }
        output[1] = if input.shape[1].is(0) {
            Dim::ZERO
        } else {
            writes
        };
        let convolution = Convolution {
            input,
            weight,
            window,
            groups: *groups,
            is_native,
            output,
            device,
        };
        if transposed
            && convolution.output[2..].iter().any(|size| size.is(0))
            && convolution.needs_a_result(call)
        {
            let padding = &convolution.window.padding;
            return padding.invalid("leave the result some elements", list(padding));
        }
        Ok(convolution)
    }

    /// PyTorch's own kernels refuse to make an empty result. cuDNN, MIOpen and oneDNN do not.
    fn needs_a_result(&self, call: &Call<'_>) -> bool {
        is_slow(call) || (self.input.is_on_cpu() && self.uses_onednn() == Some(false))
    }

    /// A result of this shape, in the layout that the back end chooses.
    fn result(&self, shape: &[Dim]) -> TensorType {
        let input = &self.prepared_input();
        let result = if self.input.rank() == 3 {
            // One dimension is convolved as two, with a height of 1.
            let format = self.format(&input.unsqueezed(2), &self.weight.unsqueezed(2));
            input
                .new_in(&[shape[0], shape[1], Dim::ONE, shape[2]], format)
                .picked([0, 1, 3].into_iter())
        } else {
            input.new_in(shape, self.format(input, &self.weight))
        };
        TensorType {
            device: self.device,
            ..result
        }
    }

    /// Channels-last if either operand is, and the back end has a kernel for it.
    fn format(&self, input: &TensorType, weight: &TensorType) -> Option<MemoryFormat> {
        let contiguous = Some(MemoryFormat::Contiguous);
        let channels_last = MemoryFormat::channels_last_for(input.rank());
        let suggested = [input.suggested_format(), weight.suggested_format()];
        if suggested == [contiguous; 2] || input.is_empty().is_yes() {
            return contiguous;
        }
        let has_kernel = match (self.device.map(Device::kind), input.dtype, input.rank()) {
            (Some("cuda"), dtype, _) => dtype != DType::F64,
            (Some("cpu"), _, 4) => true,
            (Some("cpu"), _, _) => self.uses_onednn()?,
            (None, DType::F32 | DType::F16 | DType::BF16, 4) => true,
            _ => return None,
        };
        if has_kernel {
            channels_last.filter(|_| suggested.contains(&channels_last))
        } else {
            contiguous
        }
    }

    /// Whether the CPU hands the work to oneDNN, given several threads and its half-precision kernels.
    fn uses_onednn(&self) -> Option<bool> {
        match self.input.dtype {
            _ if self.is_native.known()? => Some(false),
            DType::F16 | DType::BF16 => Some(true),
            DType::F32 => {
                let kernel = &self.window.kernel;
                let wide = match kernel[..] {
                    [.., height, width] => height.greater_than(3) & width.greater_than(3),
                    _ => Truth::No,
                };
                (wide
                    | self.groups.greater_than(1)
                    | self.input.shape[0].greater_than(1)
                    | self.input.numel().greater_than(20480))
                .known()
            }
            _ => Some(false),
        }
    }

    /// The input as the back end gets it: with one spatial dimension, it is made contiguous first.
    fn prepared_input(&self) -> TensorType {
        if self.input.rank() == 3 && !self.input.is_contiguous().is_yes() {
            self.input.new_contiguous(self.input.shape())
        } else {
            self.input.value.clone()
        }
    }
}

fn per_axis<'a>(
    call: &Call<'a>,
    weight: Tensor<'_>,
    name: &str,
    least: i64,
) -> Outcome<Given<'a, Dims>> {
    call.sizes(name)?
        .for_each_of(weight.rank() - 2)?
        .each_at_least(least)
}

fn window_of<'a, 'c: 'a>(
    call: &Call<'c>,
    weight: Tensor<'a>,
    padding: Given<'a, Dims>,
) -> Outcome<Window<'a>> {
    Ok(Window {
        kernel: weight.with(weight.shape[2..].into()),
        stride: per_axis(call, weight, "stride", 1)?.value,
        padding: padding.for_each_of(weight.rank() - 2)?.each_at_least(0)?,
        dilation: match call.option::<Dims>("dilation")? {
            Some(_) => per_axis(call, weight, "dilation", 1)?.value,
            None => Dims::from_elem(Dim::ONE, weight.rank() - 2),
        },
    })
}

fn require_whole_groups(weight: Tensor<'_>, groups: Given<'_, Dim>) -> Outcome<()> {
    if weight.shape[0].less_than(groups.no_less_than(1)?).is_yes()
        || weight.shape[0].modulo(*groups).differs(0)
    {
        let message = format!(
            "cannot split the {} of {weight} into {}",
            count(weight.shape[0], "filter"),
            count(*groups, "group")
        );
        return Diagnostic::new(Code::ShapeMismatch, message)
            .blame(
                &weight,
                format!("{weight} has size {} in dimension 0", weight.shape[0]),
            )
            .blame(&groups, format!("`groups` is {}", *groups))
            .with_help("`groups` must divide the weight's first size")
            .fail();
    }
    Ok(())
}

/// How many channels the weight writes, if the input has as many as it reads.
fn output_channels(
    input: Tensor<'_>,
    weight: Tensor<'_>,
    groups: Dim,
    transposed: bool,
) -> Outcome<Dim> {
    let (whole, grouped) = (weight.shape[0], weight.shape[1] * groups);
    let (reads, writes) = if transposed {
        (whole, grouped)
    } else {
        (grouped, whole)
    };
    if input.shape[1].differs(reads) {
        let (has, takes) = (count(input.shape[1], "channel"), count(reads, "channel"));
        let message = format!(
            "{input} has {has}, but {weight} {} takes {reads}",
            list(weight.shape())
        );
        return Diagnostic::new(Code::ShapeMismatch, message)
            .blame(&input, format!("{input} has {has}"))
            .blame(&weight, format!("in {}, {weight} takes {takes}", count(groups, "group")))
            .with_help("a weight is [out, in / groups, ...], or [in, out / groups, ...] if it is transposed")
            .fail();
    }
    Ok(writes)
}

/// The spatial sizes of a transposed convolution: those that the plain one would shrink to the input's.
fn spread(
    input: Tensor<'_>,
    window: &Window<'_>,
    output_padding: &Given<'_, Dims>,
) -> Outcome<Dims> {
    let mut shape = input.shape.clone();
    for (axis, size) in shape[2..].iter_mut().enumerate() {
        if output_padding[axis]
            .at_least(window.stride[axis].max(window.dilation[axis]))
            .is_yes()
        {
            return output_padding.invalid(
                "be less than the stride or the dilation",
                list(output_padding),
            );
        }
        *size = (*size - 1) * window.stride[axis] - window.padding[axis] * 2
            + window.reach(axis)
            + output_padding[axis];
        if size.less_than(0).is_yes() {
            return window
                .padding
                .invalid("leave the result some elements", list(&window.padding));
        }
    }
    Ok(shape)
}

fn convolution(call: &Call<'_>) -> Outcome<TensorType> {
    forward(call, &Convolution::new(call)?)
}

/// Whether the call names one of PyTorch's own kernels, and so never reaches oneDNN.
pub(super) fn is_slow(call: &Call<'_>) -> bool {
    call.operator.schema.position("kernel_size").is_some()
}

pub(super) fn forward(call: &Call<'_>, convolution: &Convolution<'_>) -> Outcome<TensorType> {
    if let Some(bias) = call.optional::<&TensorType>("bias")?
        && !convolution.input.shape[1].is(0)
    {
        same_device([
            convolution.input,
            bias.shaped(&convolution.output[1..2], "the channels of the result")?,
        ])?;
        // Some of the CPU's kernels convert the bias.
        if bias.is_on_cuda() {
            same_dtype(convolution.input, &[bias])?;
        }
    }
    Ok(convolution.result(&convolution.output))
}

fn backward(call: &Call<'_>) -> Outcome<Value> {
    let convolution = Convolution::new(call)?;
    let Convolution {
        input,
        weight,
        ref output,
        ..
    } = convolution;
    same_kind(
        input,
        &[call
            .tensor("grad_output")?
            .shaped(output, "the result of the convolution")?],
    )?;
    let wanted = call.mask("output_mask", 3)?;
    Ok(Value::tuple([
        wanted[0].then(|| convolution.result(input.shape())),
        wanted[1].then(|| convolution.result(weight.shape())),
        wanted[2].then(|| input.new_contiguous(&output[1..2])),
    ]))
}
