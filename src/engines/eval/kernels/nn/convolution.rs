//! Convolutions, as products of a weight with the patches of an input.
//!
//! A transposed convolution is the gradient of a plain one's input, so three functions serve all.

use super::window::Window;
use crate::engines::eval::kernels::prelude::*;

/// About how many elements of patches exist at a time.
const PATCHES: usize = 1 << 22;

kernels! {
    "convolution" | "_convolution" | "conv1d" | "conv2d" | "conv3d" => |call| convolution(call, call.flag("transposed")),
    "conv_transpose1d" | "conv_transpose2d" | "conv_transpose3d" => |call| convolution(call, true),
    "convolution_backward" => backward,
    "im2col" => |call| {
        let (x, window) = (call.tensor(0), Window::new(call, 2));
        window.unfold(&x, &[0, 1].map(|axis| window.count(axis, x.shape[x.rank() - 2 + axis])))
    },
    "col2im" => |call| {
        let (shape, window) = (call.shape(), Window::new(call, 2));
        window.fold(&call.operand(0), &shape, &[0, 1].map(|axis| window.count(axis, shape[shape.len() - 2 + axis])))
    },
    "pixel_shuffle" => |call| {
        let (x, factor) = (call.tensor(0), call.size(1));
        let [channels, height, width] = [3, 2, 1].map(|back| x.shape[x.rank() - back]);
        let batch = x.shape[..x.rank() - 3].iter().product();
        x.reshape(&[batch, channels / factor / factor, factor, factor, height, width]).permute(&[0, 1, 4, 2, 5, 3])
    },
    "pixel_unshuffle" => |call| {
        let (x, factor) = (call.tensor(0), call.size(1));
        let (planes, height, width) = (x.shape[..x.rank() - 2].iter().product(), x.shape[x.rank() - 2], x.shape[x.rank() - 1]);
        x.reshape(&[planes, height / factor, factor, width / factor, factor]).permute(&[0, 2, 4, 1, 3])
    },
    "channel_shuffle" | "native_channel_shuffle" =>
        |call| call.tensor(0).split_axis(1, call.size(1), call.tensor(0).shape[1] / call.size(1)).move_axis(1, 2),
}

/// The geometry of a plain convolution. Tensors are `[batch, channels, positions…]`.
pub(super) struct Convolution {
    pub(super) window: Window,
    pub(super) groups: usize,
    /// `[outputs, inputs of a group, taps…]`
    pub(super) weight: Array,
}

impl Convolution {
    fn new(call: &Call<'_>) -> Convolution {
        let weight = call.unrounded("weight");
        let mut window = Window::of_kernel(call, &weight.shape[2..]);
        if call.text("padding") == "same" {
            window.padding = window
                .size
                .iter()
                .zip(&window.dilation)
                .map(|(size, dilation)| dilation * (size - 1) / 2)
                .collect();
        }
        Convolution {
            window,
            groups: call.size("groups"),
            weight,
        }
    }

    /// `[…, channels, positions…]` as `[…, groups, channels of one, positions]`, from the axis of the channels on.
    fn grouped(&self, x: &Array, axis: usize, last: usize) -> Array {
        let (before, inner) = (
            &x.shape[..axis],
            x.shape[axis..last].iter().product::<usize>() / self.groups,
        );
        x.reshape(
            &[
                before,
                &[self.groups, inner, x.shape[last..].iter().product()],
            ]
            .concat(),
        )
    }

    fn patches(&self, x: &Array, places: &[usize]) -> Array {
        self.grouped(&self.window.unfold(x, places), 1, x.rank())
    }

    /// The batch in pieces whose patches are few enough: the start and length of each.
    fn pieces(
        &self,
        batch: usize,
        places: &[usize],
    ) -> impl Iterator<Item = (usize, usize)> + use<> {
        let each = self.weight.shape[1..]
            .iter()
            .chain(places)
            .product::<usize>()
            * self.groups;
        let length = (PATCHES / each.max(1)).max(1);
        (0..batch)
            .step_by(length)
            .map(move |start| (start, length.min(batch - start)))
    }

    fn forward(&self, x: &Array, places: &[usize]) -> Array {
        if let Window {
            padding,
            stride,
            dilation,
            ..
        } = &self.window
            && [padding, stride, dilation]
                .iter()
                .all(|sizes| sizes.len() == 2 && sizes[0] == sizes[1])
            && let Some(result) = x.convolved_on_device(
                &self.weight,
                [padding[0], stride[0], dilation[0], self.groups],
                places,
            )
        {
            return result;
        }
        if x.dtype == DType::F32 && !x.is_on_device() {
            return self.direct(x, places);
        }
        let weight = self.grouped(&self.weight, 0, 1);
        let piece =
            |(start, length)| weight.matmul(&self.patches(&x.narrow(0, start, length), places));
        let pieces = Vec::from_iter(self.pieces(x.shape[0], places).map(piece));
        Array::concat(&pieces, 0).reshape(&[&[x.shape[0], self.weight.shape[0]], places].concat())
    }

    /// Without a stride, the gradient of the input is a convolution too: with the taps reversed, and outputs for inputs.
    fn reversed(&self) -> Option<Convolution> {
        let Window {
            size,
            stride,
            padding,
            dilation,
        } = &self.window;
        let padding = (0..size.len()).map(|axis| {
            (dilation[axis] * (size[axis] - 1))
                .checked_sub(padding[axis])
                .filter(|_| stride[axis] == 1)
        });
        let window = Window {
            padding: padding.collect::<Option<_>>()?,
            size: size.clone(),
            stride: stride.clone(),
            dilation: dilation.clone(),
        };
        let (outputs, inputs) = (self.weight.shape[0] / self.groups, self.weight.shape[1]);
        let weight = self
            .weight
            .flip(&self.weight.axes()[2..])
            .split_axis(0, self.groups, outputs)
            .move_axis(1, 2);
        Some(Convolution {
            window,
            groups: self.groups,
            weight: weight.reshape(&[&[self.groups * inputs, outputs], &size[..]].concat()),
        })
    }

    fn input_gradient(&self, gradient: &Array, shape: &[usize]) -> Array {
        if let Some(reversed) = self.reversed() {
            return reversed.forward(gradient, &shape[2..]);
        }
        let (weight, places) = (
            self.grouped(&self.weight, 0, 1).transposed(),
            &gradient.shape[2..],
        );
        let piece = |(start, length)| {
            let patches = weight.matmul(&self.grouped(&gradient.narrow(0, start, length), 1, 2));
            self.window
                .fold(&patches, &[&[length], &shape[1..]].concat(), places)
        };
        Array::concat(&Vec::from_iter(self.pieces(shape[0], places).map(piece)), 0)
    }

    fn weight_gradient(&self, gradient: &Array, x: &Array) -> Array {
        let places = &gradient.shape[2..];
        let piece = |(start, length)| {
            let patches = self.patches(&x.narrow(0, start, length), places);
            self.grouped(&gradient.narrow(0, start, length), 1, 2)
                .matmul(&patches.transposed())
                .sum(&[0])
        };
        self.pieces(x.shape[0], places)
            .map(piece)
            .fold(Array::number(0.0, x.dtype), |sum, piece| {
                (sum + piece).compute().clone()
            })
    }
}

fn convolution(call: &Call<'_>, is_transposed: bool) -> Array {
    let (convolution, mut x, mut shape) =
        (Convolution::new(call), call.tensor(0).wide(), call.shape());
    if x.rank() < convolution.weight.rank() {
        x = x.unsqueeze(0);
        shape.insert(0, 1);
    }
    let result = match is_transposed {
        _ if shape.contains(&0) || x.numel() == 0 => Array::full(0.0, x.dtype, &shape),
        true => convolution.input_gradient(&x, &shape),
        false => convolution.forward(&x, &shape[2..]),
    };
    call.optional("bias")
        .into_iter()
        .fold(result, |sum, bias| sum + bias.along(1, shape.len()))
}

fn backward(call: &Call<'_>) -> [Option<Array>; 3] {
    let (convolution, gradient, x) = (
        Convolution::new(call),
        call.tensor(0).wide(),
        call.tensor("input").wide(),
    );
    let wanted =
        |index: usize| call.result_at(index).is_some() && gradient.numel() > 0 && x.numel() > 0;
    let others = Vec::from_iter((0..x.rank()).filter(|&axis| axis != 1));
    let is_transposed = call.flag("transposed");
    [
        wanted(0).then(|| {
            if is_transposed {
                convolution.forward(&gradient, &x.shape[2..])
            } else {
                convolution.input_gradient(&gradient, &x.shape)
            }
        }),
        wanted(1).then(|| {
            if is_transposed {
                convolution.weight_gradient(&x, &gradient)
            } else {
                convolution.weight_gradient(&gradient, &x)
            }
        }),
        wanted(2).then(|| gradient.sum(&others)),
    ]
}
