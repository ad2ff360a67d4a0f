//! What Inductor, FSDP and the stream and profiler APIs put in a graph to manage memory and order.

use crate::ops::rules::prelude::*;

rules! {
    "inductor.resize_storage_bytes_.default" | "fsdp.copy_.default" | "fsdp.chunk_cat.default"
        | "fsdp.split_with_sizes_copy.default" | "c10d.check_for_nan.default" | "c10d.monitored_barrier_.default"
        | "profiler._record_function_exit.*" | "streams.fork.default" | "streams.join.default"
        | "streams.record_event.default" | "streams.record_stream.default" | "streams.sync_dealloc.default"
        | "streams.synchronize_device.default" | "streams.synchronize_event.default"
        | "streams.synchronize_stream.default" | "streams.wait_event.default" | "streams.wait_stream.default"
        => |_| Ok(Value::None),
    "fsdp.all_gather_copy_in.default" => all_gather_copy_in,
    "rngprims.philox_rand.default" => philox_rand,

    facts {
        "c10d.monitored_barrier_" => Fact::Collective(CollectiveFact::Is(CollectiveKind::Barrier)),
    }
}

/// This rank's part of the buffer, and the whole buffer.
fn all_gather_copy_in(call: &Call<'_>) -> Outcome<Value> {
    let (whole, length) = (
        call.tensor("all_gather_output")?.ranked(1..=1)?,
        *call.size("all_gather_input_numel")?,
    );
    let start = whole
        .strides()
        .map_or(Dim::UNKNOWN, |strides| length * strides[0])
        * *call.size("rank")?;
    let part = TensorType {
        offset: whole.offset + start,
        ..whole.viewed([length][..].into(), whole.strides.clone())
    };
    Ok(Value::tuple([part, whole.value.clone()]))
}

/// The numbers, and how far the generator has moved.
fn philox_rand(call: &Call<'_>) -> Outcome<Value> {
    let dtype = call.option("dtype")?.unwrap_or(DType::F32);
    let numbers = TensorType::contiguous(dtype, &call.shape("size")?, call.option("device")?);
    Ok(Value::tuple([
        numbers,
        TensorType::contiguous(DType::I64, &[], Some(Device::CPU)),
    ]))
}
