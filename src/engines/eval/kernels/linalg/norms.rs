//! The norms of matrices, and the operators that choose between those and a vector's.

use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::norm;

kernels! {
    "linalg_norm" | "linalg_matrix_norm" | "frobenius_norm" => |call| by_order(call, call.text("ord") == "nuc"),
    "nuclear_norm" => |call| by_order(call, true),
}

fn by_order(call: &Call<'_>, is_nuclear: bool) -> Fallible<Array> {
    let x = call.operand(0);
    let axes = match call.has("dim") {
        true => call.axes("dim", &x),
        false => (x.rank().saturating_sub(2)..x.rank()).collect(),
    };
    let order = call.get("ord").as_float();
    let (&[rows, columns], true) = (&axes[..], is_nuclear || order.is_some()) else {
        return Ok(norm(&x, order.unwrap_or(2.0), &axes));
    };
    let order = order.unwrap_or(1.0);
    let extreme = if order > 0.0 { Fold::Max } else { Fold::Min };
    if x.numel() == 0 {
        return Ok(Array::number(0.0, x.dtype));
    }
    if is_nuclear || order.abs() == 2.0 {
        let others = (0..x.rank()).filter(|axis| !axes.contains(axis));
        let matrices = x.permute(&Vec::from_iter(others.chain([rows, columns])));
        let values = call.call("linalg_svdvals.default", &[matrices.into()])?;
        let fold = if is_nuclear { Fold::Sum } else { extreme };
        return Ok(values
            .to_array()
            .map_or(x, |values| values.reduce(fold, &[values.rank() - 1])));
    }
    let [summed, compared] = if order.is_finite() {
        [rows, columns]
    } else {
        [columns, rows]
    };
    Ok(x.abs().sum(&[summed]).reduce(extreme, &[compared]))
}
