//! Operators that move the pixels of an image into its channels, back again, or among them.

use super::image::{image, resized};
use super::window::Window;
use crate::ops::rules::prelude::*;

rules! {
    "aten.im2col.default" => im2col,
    "aten.col2im.default" => col2im,
    "aten.pixel_shuffle.default" => pixel_shuffle,
    "aten.pixel_unshuffle.default" => pixel_unshuffle,
    "aten.channel_shuffle.default" | "aten.native_channel_shuffle.default" => channel_shuffle,

    facts {
        "aten.col2im" | "aten.im2col" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
    }
}

const UNFOLDED: Dtypes = Dtypes {
    contains: |dtype| !dtype.is_integral() || dtype == DType::Bool,
    description: "floating-point, complex or boolean",
};

fn window<'a>(call: &Call<'a>) -> Outcome<Window<'a>> {
    let pair = |name, least| call.sizes(name)?.with_length(2)?.each_at_least(least);
    Ok(Window {
        kernel: pair("kernel_size", 1)?,
        stride: pair("stride", 1)?.value,
        padding: pair("padding", 0)?,
        dilation: pair("dilation", 1)?.value,
    })
}

fn im2col(call: &Call<'_>) -> Outcome<TensorType> {
    let (window, input) = (window(call)?, image(call, 2)?.typed(UNFOLDED)?);
    let (mut shape, channels) = (window.placements(input, false)?, input.rank() - 3);
    shape[channels] = shape[channels] * window.kernel[0] * window.kernel[1];
    shape[channels + 1] = shape[channels + 1] * shape[channels + 2];
    Ok(input.new_contiguous(&shape[..channels + 2]))
}

fn col2im(call: &Call<'_>) -> Outcome<TensorType> {
    let (window, input) = (window(call)?, image(call, 1)?.typed(UNFOLDED)?);
    let (sizes, channels) = (call.shape("output_size")?.with_length(2)?, input.rank() - 2);
    let planes = divided(
        input,
        channels,
        window.kernel[0] * window.kernel[1],
        &window.kernel,
    )?;
    let result = input.new_contiguous(&[&input.shape[..channels], &[planes], &sizes].concat());
    let blocks = window.placements(sizes.with(&result), false)?[channels + 1..]
        .iter()
        .copied()
        .product();
    input.shaped(
        &resized(input, &[blocks]),
        "the number of windows in `output_size`, in its last dimension",
    )?;
    Ok(result)
}

fn pixel_shuffle(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, given) = (
        call.tensor("self")?.ranked(3..)?,
        call.size("upscale_factor")?,
    );
    let (factor, channels) = (given.no_less_than(1)?, input.rank() - 3);
    let [height, width] = [1, 2].map(|axis| input.shape[channels + axis] * factor);
    Ok(kept_on_cpu(
        input,
        &resized(
            input,
            &[
                divided(input, channels, factor * factor, &given)?,
                height,
                width,
            ],
        ),
    ))
}

fn pixel_unshuffle(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, given) = (
        call.tensor("self")?.ranked(3..)?,
        call.size("downscale_factor")?,
    );
    let (factor, channels) = (given.no_less_than(1)?, input.rank() - 3);
    let [height, width] = [1, 2].map(|axis| divided(input, channels + axis, factor, &given));

    let shape = resized(
        input,
        &[input.shape[channels] * factor * factor, height?, width?],
    );
    // The CPU copies an empty input as it is.
    let copied = per_device(&input, input.shape(), &shape).filter(|_| input.is_empty().is_yes());
    Ok(kept_on_cpu(input, copied.unwrap_or(&shape)))
}

fn channel_shuffle(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, groups) = (call.tensor("self")?.ranked(3..)?, call.size("groups")?);
    divided(input, 1, groups.no_less_than(1)?, &groups)?;
    Ok(kept_on_cpu(input, input.shape()))
}
