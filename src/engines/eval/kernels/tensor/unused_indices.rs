//! The indices that PyTorch checks although the result has no elements. Such a call runs this in place of its kernel.

use super::checked;
use super::indexing::{addresses, repeats};
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "index.Tensor" | "_unsafe_index" | "index_put" | "_unsafe_index_put" | "_index_put_impl" =>
        |call| addresses(call, &call.tensor(0), false),
    "index_select" | "index_reduce" | "scatter" | "scatter_add" | "scatter_reduce" => along_dim,
    "index_copy" | "index_fill" => |call| {
        let x = call.tensor(0).at_least_1d();
        let slices_are_empty = x.shape_with(call.axis("dim", &x), 1).contains(&0);
        if slices_are_empty { Ok(x) } else { along_dim(call) }
    },
    "embedding" => |call| checked(&call.tensor("indices"), call.tensor(0).at_least_1d().shape[0], false),
    "put" => |call| checked(&call.tensor("index"), 0, true),
    "one_hot" => |call| checked(&call.tensor(0), call.size("num_classes"), false),
    "repeat_interleave.Tensor" | "repeat_interleave.self_Tensor" => |call| repeats(call).map(|_| Datum::None),
    "searchsorted" => |call| match (call.maybe("sorter"), call.tensor(0).shape.last()) {
        (Some(order), Some(&size)) => checked(&order, size, false),
        _ => Ok(call.tensor(0)),
    },
}

fn along_dim(call: &Call<'_>) -> Fallible<Array> {
    let x = call.tensor(0).at_least_1d();
    checked(&call.tensor("index"), x.shape[call.axis("dim", &x)], false)
}
