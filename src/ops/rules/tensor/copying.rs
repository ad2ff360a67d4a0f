//! Copies and conversions.

use super::factory::new_like;
use crate::ir::meta::Storage;
use crate::ops::rules::prelude::*;

rules! {
    "aten.clone.default" | "prims.clone.default" | "aten._to_copy.default" => new_like,
    "aten.lift_fresh_copy.default" => |call| Ok(copied(call.tensor("self")?.value)),
    "aten._lazy_clone.default" => |call| Ok(copy_of_storage(call.tensor("self")?.value)),
    "aten.contiguous.default" => contiguous,
    "aten.to.dtype" | "aten.to.device" | "aten.to.dtype_layout" | "aten.to.other" | "aten.type_as.default"
        | "prims.device_put.default" => |call| convert_to(call, new_like(call)?),
    "aten.copy.default" => |call| Ok(copy_with_strides(copy_destination(call)?.value)),
    "aten.copy_.default" => copy_in_place,
    "prims.copy_to.default"
        => |call| same_count(call.tensor("b")?, call.tensor("a")?).and_then(|()| copy_in_place(call)),
    "prims.convert_element_type.default" => new_like,
    "prims.copy_strided.default" | "prims.inductor_force_stride_order.default" => copy_strided,
    "aten._pin_memory.default" => pinned_copy,
    "aten.pin_memory.default" => |call| Ok(itself_or(call.tensor("self")?.value, pinned_copy(call)?)),
    "aten.chalf.default" => |call| convert_to(call, new_like(call)?.with_dtype(DType::C32)),
    "quantized_decomposed.convert_element_type.no_fuse" => new_like,

    facts {
        "aten.copy" | "aten.copy_" => Fact::Cost(CostFact::Touches(Touch::AllButFirst)),
        "aten.to" => Fact::Cost(CostFact::MayCopy),
        "aten.contiguous" => Fact::Cost(CostFact::UsuallyCopies),
        "aten._to_copy" | "aten.to" | "prims.convert_element_type"
            => Fact::Cost(CostFact::Converts),
        "aten.lift_fresh_copy" => Fact::Cost(CostFact::LiftsConstant),
        "aten.type_as" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.clone" | "aten._to_copy" | "prims.convert_element_type"
            => Fact::Cost(CostFact::Folds(Folding::KeepsElements)),
        "aten.clone" | "aten.contiguous" => Fact::Effect(EffectFact::Copies(Copying::Layout)),
        "aten._to_copy" | "aten.to" | "prims.device_put" | "prims.convert_element_type"
            => Fact::Effect(EffectFact::Copies(Copying::Conversion)),
        "aten.copy" | "aten.copy_" => Fact::Effect(EffectFact::Copies(Copying::Into)),
        "aten._to_copy" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten.clone" | "aten._to_copy" | "aten.lift_fresh_copy" | "aten.type_as" | "prims.clone"
            | "prims.convert_element_type" | "prims.device_put"
            => Fact::Values(ValuesFact::Gives(Flow::Copies("self|a"))),
        "aten.copy" | "aten.copy_" => Fact::Values(ValuesFact::Gives(Flow::Copies("src"))),
    }
}

/// A copy of the whole storage, so that gaps and the offset survive.
fn copy_of_storage(input: &TensorType) -> TensorType {
    TensorType {
        storage: Storage::New { tight: false },
        ..input.clone()
    }
}

/// Like [`copy_of_storage`]. A tensor that overlaps itself could not be written to afterwards,
/// and is made dense instead.
pub(super) fn copy_with_strides(input: &TensorType) -> TensorType {
    if input.overlaps_itself().is_yes() {
        input.new_like()
    } else {
        copy_of_storage(input)
    }
}

/// The copy has the very strides of the original, gaps included.
fn pinned_copy(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    if input.is_on_cuda() {
        let message = format!(
            "only memory of the CPU can be pinned, and {input} is {}",
            *input
        );
        return input.reject(Code::DeviceMismatch, message, "this is on a GPU");
    }
    Ok(TensorType::new(
        input.dtype,
        input.shape.clone(),
        input.strides.clone(),
        input.device.or(Some(Device::CPU)),
    ))
}

fn contiguous(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, format) = (
        call.tensor("self")?,
        call.get::<MemoryFormat>("memory_format")?,
    );
    if *format == MemoryFormat::Preserve && !input.is_contiguous().is_no() {
        return Ok(input.value.clone());
    }
    Ok(contiguous_in(&input, format.for_rank(input.rank())?))
}

/// Returns the operand itself if nothing is to change, and no copy is asked for.
fn convert_to(call: &Call<'_>, mut copy: TensorType) -> Outcome<TensorType> {
    let input = operand(call)?;
    let mut stays = call.option::<Device>("device")?.is_none();
    if let Some(other) = call.option::<&TensorType>("other")? {
        (copy.dtype, copy.device, stays) = (other.dtype, other.device, false);
    }
    let same_device = match input.device.zip(copy.device) {
        _ if stays => Some(true),
        Some((own, new)) if own.unify(new).is_none() => Some(false),
        devices => devices.filter(|(own, new)| own == new).map(|_| true),
    };
    let same_format = match call.option("memory_format")? {
        None | Some(MemoryFormat::Preserve) => Some(true),
        Some(format) => input.suggested_format().map(|own| own == format),
    };
    Ok(
        match [
            Some(input.dtype == copy.dtype && !call.flag("copy")?),
            same_device,
            same_format,
        ] {
            [Some(true), Some(true), Some(true)] => input.value.clone(),
            kept if kept.contains(&Some(false)) => copy,
            _ => itself_or(&input, copy),
        },
    )
}

/// `self`, once `src` is known to fit it. A copy may change both dtype and device.
fn copy_destination<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    let destination = operand(call)?;
    let label = || format!("{destination} has shape {}", list(destination.shape()));
    call.at::<Tensor>(1)?
        .broadcasts_to(destination.shape(), destination)
        .map_err(|stop| stop.also(&destination, label()))?;
    Ok(destination)
}

fn copy_in_place(call: &Call<'_>) -> Outcome<TensorType> {
    Ok(copy_destination(call)?.writable()?.value.clone())
}

fn copy_strided(call: &Call<'_>) -> Outcome<TensorType> {
    let input = operand(call)?;
    let strides = call.shape("stride")?.with_length(input.rank())?;
    let result = TensorType::new(
        input.dtype,
        input.shape.clone(),
        Some(strides.value.clone()),
        input.device,
    );
    strides.with(&result).writable()?;
    Ok(copy_of_storage(&result))
}
