//! Numbers that are read from tensors, and assertions.

use crate::engines::eval::kernels::prelude::*;
use crate::ir::ArgKind;
use crate::ir::meta::MemoryFormat;

kernels! {
    "item" | "_local_scalar_dense" | "prims.item" => |call| Datum::item_of(&call.tensor(0)),
    "sym_storage_offset.default" => |call| Datum::Int(call.tensor(0).offset as i64),
    "sym_is_contiguous.default" => is_contiguous,
    "_assert_scalar" | "_assert_async" => |call| assert(call.flag(0), call.text("assert_msg")),
    "sym_constrain_range" => |call| in_range(call, i64::MIN),
    "sym_constrain_range_for_size" => |call| in_range(call, 0),
}

fn is_contiguous(call: &Call<'_>) -> Datum {
    let format = if let &Datum::Literal(ArgKind::MemoryFormat(format)) = call.get(1) {
        format
    } else {
        MemoryFormat::Contiguous
    };
    Datum::Bool(call.tensor(0).ty().is_in(format).is_yes())
}

fn assert(holds: bool, message: &str) -> Fallible<Datum> {
    match message {
        _ if holds => Ok(Datum::None),
        "" => Fault::raise("the assertion does not hold"),
        _ => Fault::raise(format!("the assertion does not hold: {message}")),
    }
}

fn in_range(call: &Call<'_>, least: i64) -> Fallible<Datum> {
    let range = call.int_or("min", least)..=call.int_or("max", i64::MAX);
    assert(
        range.contains(&call.int(0)),
        &format!("{} is out of its range", call.int(0)),
    )
}
