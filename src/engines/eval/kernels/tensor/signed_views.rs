//! Views that set, clear or refuse a lazy conjugation or negation. Unlike other kernels, these see their operand's
//! signs, and what they give is the result as it stands. `None` leaves the view to the rule.

use crate::engines::eval::kernels::prelude::*;

kernels! {
    "conj" | "_conj" | "prims.conj" => |call| call.tensor(0).conjugate_view(),
    "_neg_view" => |call| match call.tensor(0) {
        x if x.dtype == DType::Bool => Fault::unsupported("booleans have no negative"),
        x => Ok(x.negative_view()),
    },
    "adjoint" | "mH" | "matrix_H" => |call| match call.tensor(0).conjugate_view() {
        x if x.rank() < 2 => x,
        x => x.transposed(),
    },
    "real" | "prims.real" => |call| call.tensor(0).parts()[0].clone(),
    "imag" | "prims.imag" => |call| call.tensor(0).parts()[1].clone(),
    "resolve_conj" => |call| resolved_if(call, call.tensor(0).signs.conjugated),
    "resolve_neg" => |call| resolved_if(call, call.tensor(0).signs.negated),
    "view_as_real" => |call| refused_if(call.tensor(0).signs.conjugated),
    "view.dtype" | "prims.view_of_dtype" => |call| refused_if(call.tensor(0).signs.any()),
}

fn resolved_if(call: &Call<'_>, is_lazy: bool) -> Array {
    let x = call.tensor(0);
    if is_lazy { x.resolved() } else { x }
}

fn refused_if(is_lazy: bool) -> Fallible<Datum> {
    if is_lazy {
        return Fault::raise(
            "a conjugated or negated view cannot be seen as another dtype before `resolve_conj` or `resolve_neg`",
        );
    }
    Ok(Datum::None)
}
