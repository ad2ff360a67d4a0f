//! torchvision's operators on boxes, and its deformable convolution.

use crate::ops::rules::prelude::*;

rules! {
    "torchvision.nms.default" => kept_boxes,
    "torchvision.roi_align.default" => regions,
    "torchvision.roi_pool.default"
        => |call| regions(call).map(|pooled| Value::tuple([pooled.clone(), pooled.with_dtype(DType::I32)])),
    "torchvision._roi_align_backward.default" | "torchvision._roi_pool_backward.default" => image_gradient,
    "torchvision.deform_conv2d.default" => deformable,

    facts {
        "torchvision.deform_conv2d" => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
    }
}

fn kept_boxes(call: &Call<'_>) -> Outcome<TensorType> {
    let (boxes, scores) = (
        call.tensor("dets")?.ranked(2..=2)?,
        call.tensor("scores")?.ranked(1..=1)?,
    );
    let count = same_size((boxes, 0), (scores, 0), "each box has one score")?;
    boxes.shaped(&[count, 4.into()], "two corners for each box")?;
    Ok(boxes
        .new_contiguous(&[call.data_dependent_size()])
        .with_dtype(DType::I64))
}

fn regions(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, boxes) = (call.tensor("input")?, call.tensor("rois")?);
    let ([_, channels, _, _], [count, _]) = (input.dims()?, boxes.dims()?);
    boxes.shaped(
        &[count, 5.into()],
        "an image's index and two corners for each box",
    )?;
    Ok(input.new_contiguous(&[
        count,
        channels,
        *call.size("pooled_height")?,
        *call.size("pooled_width")?,
    ]))
}

fn image_gradient(call: &Call<'_>) -> Outcome<TensorType> {
    let sizes =
        ["batch_size", "channels", "height", "width"].map(|name| call.size(name)?.no_less_than(0));
    Ok(call
        .tensor("grad")?
        .new_contiguous(&sizes.into_iter().collect::<Outcome<Dims>>()?))
}

/// There are offsets for each position of the result.
fn deformable(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("input")?;
    let ([batch, _, _, _], [channels, _, _, _]) = (input.dims()?, call.tensor("weight")?.dims()?);
    let [_, _, height, width] = call.tensor("offset")?.dims()?;
    Ok(input.new_contiguous(&[batch, channels, height, width]))
}
