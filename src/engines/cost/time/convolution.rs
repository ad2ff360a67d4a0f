//! The time of a convolution, which the libraries compute as a matrix product unless each channel is on its own.

use super::product::Product;
use super::terms::{Kernel, Terms, is_misaligned, number, padded, sizes, when};
use crate::engines::cost::Hardware;
use crate::ir::ArgKind;
use crate::ir::meta::{DType, TensorType};

/// By whether it is a backward, has channels last, and has a window of one element that does not skip.
const KINDS: [[[&str; 2]; 2]; 2] = [
    [["conv", "conv_1x1"], ["conv_nhwc", "conv_nhwc_1x1"]],
    [
        ["conv_backward", "conv_backward_1x1"],
        ["conv_backward_nhwc", "conv_backward_nhwc_1x1"],
    ],
];

struct Convolution {
    dtype: DType,
    groups: f64,
    /// Of one group.
    inputs: f64,
    outputs: f64,
    /// The elements of the window, and how many places it is put on.
    taps: f64,
    positions: f64,
    input_elements: f64,
    /// The elements of one channel of one sample.
    plane: f64,
    is_strided: bool,
    has_channels_last: bool,
    has_bias: bool,
    /// Whether the gradients of the input and of the weight are asked for. `None` for a forward.
    gradients: Option<[bool; 2]>,
}

pub(super) fn terms<'h>(
    kernel: Kernel<'_>,
    is_backward: bool,
    hardware: &'h Hardware,
) -> Option<Terms<'h>> {
    let call = Convolution::of(kernel, is_backward)?;
    let mut terms = Terms::new(hardware, "convolutions");
    // The bias has a kernel of its own.
    let result = call.positions * call.groups * call.outputs * call.dtype.item_size() as f64;
    terms
        .events("bias_launch", when(call.has_bias))
        .bytes("bias_bytes", when(call.has_bias) * result);
    if call.inputs == 1.0 && call.groups > 1.0 {
        call.depthwise(kernel, &mut terms);
    } else {
        terms.bytes("result_bytes", result);
        call.as_products(kernel, &mut terms);
    }
    Some(terms)
}

impl Convolution {
    fn of(kernel: Kernel<'_>, is_backward: bool) -> Option<Convolution> {
        let (site, first) = (kernel.site, usize::from(is_backward));
        let (input, weight) = (site.tensor_at(first)?, site.tensor_at(first + 1)?);
        let (shape, filters) = (sizes(input)?, sizes(weight)?);
        let [outputs, inputs, ref window @ ..] = filters[..] else {
            return None;
        };
        let groups = site
            .arg("groups")
            .and_then(|groups| number(site.size(groups)));
        let groups = groups.unwrap_or(1.0).max(1.0);
        let asked = |index: usize| {
            let mask = site
                .arg("output_mask")
                .and_then(|mask| mask.items()?.get(index));
            mask.is_some_and(|flag| flag.kind == ArgKind::Bool(true))
        };
        let gradients = is_backward.then(|| [asked(0), asked(1)]);
        let passes = gradients.map_or(1.0, |asked| asked.into_iter().map(when).sum());
        let steps = site.sizes("stride").unwrap_or_default();
        Some(Convolution {
            dtype: weight.dtype,
            groups,
            inputs,
            outputs: outputs / groups,
            taps: window.iter().product(),
            positions: kernel.flops / (2.0 * passes * filters.iter().product::<f64>()),
            input_elements: shape.iter().product(),
            plane: shape.iter().rev().take(window.len()).product(),
            is_strided: steps.iter().any(|step| !step.is(1)),
            has_channels_last: has_channels_last(input)
                || (has_channels_last(weight) && !weight.strides()?.last()?.is(1)),
            has_bias: asked(2)
                || site
                    .arg("bias")
                    .is_some_and(|bias| bias.as_node().is_some()),
            gradients,
        })
    }

    fn depthwise(&self, kernel: Kernel<'_>, terms: &mut Terms<'_>) {
        let kind = match (self.gradients, self.has_channels_last) {
            (Some(_), _) => "depthwise_backward",
            (None, true) => "depthwise_nhwc",
            (None, false) => "depthwise",
        };
        terms
            .of(kind)
            .events("launch", 1.0)
            .events("taps", self.taps / 9.0)
            .bytes("bytes", kernel.bytes)
            .elements("flops", kernel.flops);
        if self.gradients.is_some() {
            terms
                .elements(
                    "strided",
                    when(self.is_strided) * self.input_elements * self.taps,
                )
                .events("positions", self.positions / 1e5);
        }
    }

    fn as_products(&self, kernel: Kernel<'_>, terms: &mut Terms<'_>) {
        let Convolution {
            groups,
            inputs,
            outputs,
            taps,
            positions,
            dtype,
            ..
        } = *self;
        let product = |rows, inner, columns| Product {
            batch: groups,
            rows,
            inner,
            columns,
        };
        let (main, of_weight) = match self.gradients {
            None => (Some(product(positions, inputs * taps, outputs)), None),
            Some([input, weight]) => (
                input.then(|| product(positions, outputs * taps, inputs)),
                weight.then(|| product(outputs, positions, inputs * taps)),
            ),
        };
        let (rate, is_1x1) = (terms.rate(dtype, true), taps == 1.0 && !self.is_strided);
        let misaligned = when(is_misaligned(inputs, dtype) || is_misaligned(outputs, dtype));
        let odd_plane = when(is_1x1 && !self.has_channels_last && is_misaligned(self.plane, dtype));
        let forward_depth = main
            .filter(|_| self.gradients.is_none())
            .map(Product::exposed_depth);
        terms
            .events("depth", forward_depth.unwrap_or(0.0))
            .events(
                "weight_depth",
                of_weight.map_or(0.0, Product::exposed_depth),
            )
            .elements(
                "window",
                when(!is_1x1) * positions * taps * padded(inputs, 8.0) * groups,
            )
            .flops(
                "few_channels",
                when(inputs < 8.0) * positions * taps * padded(outputs, 64.0) * 64.0,
                rate,
            )
            .bytes("misaligned_bytes", misaligned * kernel.bytes)
            .events("odd_plane_launch", odd_plane)
            .bytes("odd_plane_bytes", odd_plane * kernel.bytes)
            .flops("odd_plane_flops", odd_plane * kernel.flops, rate);
        let weight = groups * outputs * inputs * taps * dtype.item_size() as f64;
        terms
            .of(if self.has_channels_last {
                "convolutions_nhwc"
            } else {
                "convolutions_nchw"
            })
            .flops("tiles", main.map_or(0.0, Product::tiled_flops), rate)
            .flops(
                "weight_tiles",
                of_weight.map_or(0.0, Product::tiled_flops),
                rate,
            )
            .bytes("weight_bytes", weight);
        let [pass, layout, window] =
            [self.gradients.is_some(), self.has_channels_last, is_1x1].map(usize::from);
        terms
            .of(KINDS[pass][layout][window])
            .events("launch", 1.0)
            .bytes("bytes", kernel.bytes);
    }
}

/// The sizes of 1 do not count, so a tensor with one element in each channel has both layouts.
fn has_channels_last(tensor: &TensorType) -> bool {
    let Some(strides) = tensor.strides().filter(|_| tensor.rank() >= 4) else {
        return false;
    };
    tensor.shape[1].is(1) || strides[1].is(1)
}
