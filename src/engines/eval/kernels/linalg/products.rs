//! Products of matrices and vectors.

use crate::engines::eval::kernels::call::wrapped;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "mm" | "bmm" | "mv" | "dot" | "vdot" | "matmul" | "linalg_matmul" => |call| product(&call.tensor(0), &call.tensor(1)),
    "_int_mm" => |call| product(&call.operand(0), &call.operand(1)),
    "addmm" | "baddbmm" | "addmv" => |call| added(call, product(&call.tensor(1), &call.tensor(2))),
    "addbmm" => |call| added(call, product(&call.tensor(1), &call.tensor(2)).sum(&[0])),
    "addr" => |call| added(call, call.operand(1).unsqueeze(1) * call.operand(2)),
    "_addmm_activation" => |call| {
        let sum = added(call, product(&call.tensor(1), &call.tensor(2))).to(call.dtype());
        call.call(if call.flag("use_gelu") { "gelu.default" } else { "relu.default" }, &[sum.into()])
    },
    "outer" | "ger" => |call| call.operand(0).unsqueeze(1) * call.operand(1),
    "linear" => linear,
    "linalg_multi_dot" => |call| Datum::from(call.tensors(0).into_iter().reduce(|a, b| product(&a, &b))),
    "linalg_vecdot" => |call| {
        let products = call.operand(0) * call.operand(1);
        products.sum(&call.axes("dim", &products))
    },
    "inner" => inner,
    "tensordot" => |call| contract(&call.tensor(0), &call.tensor(1), &call.ints("dims_self"), &call.ints("dims_other")),
    "kron" => kron,
    "linalg_cross" | "cross" => cross,
    "_trilinear" => |call| call.unless_empty(|| trilinear(call)),
    "bilinear" => |call| {
        let (a, b) = (call.operand(0), call.operand(1));
        let pairs = (a.unsqueeze(a.rank()) * b.unsqueeze(b.rank() - 1)).around(a.rank() - 1..a.rank() + 1).select(2, 0);
        let result = pairs.matmul(&call.operand(2).around(1..3).select(2, 0).transposed());
        call.optional("bias").into_iter().fold(result, |sum, bias| sum + bias)
    },
    "_grouped_mm" => grouped,
    "_weight_int8pack_mm" => |call| call.operand(0).matmul(&call.operand(1).transposed()) * call.operand(2),
    "_scaled_mm" => scaled,
}

/// As `torch.matmul`: a vector is a row on the left, and a column on the right.
fn product(a: &Array, b: &Array) -> Array {
    match (a.rank(), b.rank()) {
        (_, 1) => {
            let column = product(a, &b.unsqueeze(1));
            column.select(column.rank() - 1, 0)
        }
        (1, rank) => product(&a.unsqueeze(0), b).select(rank - 2, 0),
        (3.., 2) => {
            let rows = a.around(a.rank() - 1..a.rank()).select(2, 0);
            rows.matmul(b)
                .reshape(&a.shape_with(a.rank() - 1, b.shape[1]))
        }
        _ => a.matmul(b),
    }
}

/// `beta * self + alpha * product`. With a `beta` of 0, NaNs in `self` do not count.
fn added(call: &Call<'_>, product: Array) -> Array {
    let scaled = |x: Array, name| {
        if call.float(name) == 1.0 {
            x
        } else {
            x * call.unrounded(name)
        }
    };
    let product = scaled(product, "alpha");
    if call.float("beta") == 0.0 {
        product
    } else {
        product + scaled(call.unrounded(0), "beta")
    }
}

fn linear(call: &Call<'_>) -> Array {
    let weight = call.tensor("weight");
    let result = product(
        &call.tensor(0),
        &if weight.rank() > 1 {
            weight.transposed()
        } else {
            weight
        },
    );
    call.optional("bias")
        .into_iter()
        .fold(result, |sum, bias| sum + bias)
}

fn inner(call: &Call<'_>) -> Array {
    let (a, b) = (call.operand(0), call.operand(1));
    if a.rank() == 0 || b.rank() == 0 {
        a * b
    } else {
        contract(&a, &b, &[-1], &[-1])
    }
}

fn contract(a: &Array, b: &Array, ours: &[i64], theirs: &[i64]) -> Array {
    let wrap =
        |x: &Array, axes: &[i64]| Vec::from_iter(axes.iter().map(|&axis| wrapped(axis, x.rank())));
    let (a, b) = (a.at_least_1d(), b.at_least_1d());
    let (ours, theirs) = (wrap(&a, ours), wrap(&b, theirs));
    let matrix = |x: &Array, own: &[usize], other: &Array, others: &[usize]| {
        let mut shape = x.shape.clone();
        own.iter()
            .zip(others)
            .filter(|pair| x.shape[*pair.0] == 1)
            .for_each(|(&axis, &other_axis)| shape[axis] = other.shape[other_axis]);
        let order = Vec::from_iter(
            (0..x.rank())
                .filter(|axis| !own.contains(axis))
                .chain(own.iter().copied()),
        );
        x.expand(&shape)
            .permute(&order)
            .around(x.rank() - own.len()..x.rank())
            .select(2, 0)
    };
    matrix(&a, &ours, &b, &theirs).matmul(&matrix(&b, &theirs, &a, &ours).transposed())
}

fn kron(call: &Call<'_>) -> Array {
    let rank = call.shape().len();
    let spread = |index: usize| {
        let x = (call.tensor(index).rank()..rank).fold(call.operand(index), |x, _| x.unsqueeze(0));
        (0..rank).fold(x, |x, axis| x.unsqueeze(2 * axis + 1 - index))
    };
    spread(0) * spread(1)
}

fn cross(call: &Call<'_>) -> Array {
    let shape = call.shape();
    let axis = wrapped(
        call.int_or(
            "dim",
            shape.iter().position(|&size| size == 3).unwrap_or(0) as i64,
        ),
        shape.len(),
    );
    let turned = |index: usize, by: i64| {
        call.operand(index)
            .expand(&shape)
            .take(axis, &Array::vector((0..3).map(|place| (place + by) % 3)))
    };
    turned(0, 1) * turned(1, 2) - turned(0, 2) * turned(1, 1)
}

fn trilinear(call: &Call<'_>) -> Array {
    let rank = call.tensor(0).rank() + call.ints("expand1").len();
    let lacks = |index: usize, axis| {
        call.ints(index + 3)
            .iter()
            .any(|&new| wrapped(new, rank) == axis)
    };
    let expanded = [0, 1, 2].map(|index| {
        (0..rank)
            .filter(|&axis| lacks(index, axis))
            .fold(call.operand(index), |x, axis| x.unsqueeze(axis))
    });
    // The last operand with this axis says how far the others are read along it.
    let unrolled = call.size("unroll_dim");
    let steps = (0..3)
        .rfind(|&index| !lacks(index, unrolled))
        .map_or(0, |index| expanded[index].shape[unrolled]);
    let [first, second, third] =
        expanded.map(|x| x.narrow(unrolled, 0, steps.min(x.shape[unrolled])));
    (first * second * third).sum(&Vec::from_iter(
        call.ints("sumdim")
            .into_iter()
            .map(|axis| wrapped(axis, rank)),
    ))
}

/// `offs` are the ends of the groups along the axis that a matrix among the operands shares. Rows past the last are zero.
fn grouped(call: &Call<'_>) -> Fallible<Array> {
    let (a, b) = (call.tensor(0), call.tensor(1));
    let Some(ends) = call.maybe("offs") else {
        return Ok(a.matmul(&b));
    };
    let (result, mut start) = (call.blank(), 0);
    let size = if a.rank() == 3 {
        b.shape[1]
    } else if b.rank() == 3 {
        a.shape[0]
    } else {
        a.shape[1]
    };
    for (group, &end) in ends.values::<i64>().iter().enumerate() {
        let Some(length) = usize::try_from(end)
            .ok()
            .filter(|&end| end <= size)
            .and_then(|end| end.checked_sub(start))
        else {
            return Fault::raise(format!(
                "the offsets must rise from 0 to at most {size}, but {end} follows {start}"
            ));
        };
        let part = |x: &Array, axis| x.narrow(axis, start, length);
        match (a.rank(), b.rank()) {
            (2, 3) => part(&result, 0).write(&part(&a, 0).matmul(&b.select(0, group))),
            (3, 2) => part(&result, 1).write(&a.select(0, group).matmul(&part(&b, 1))),
            _ => result
                .select(0, group)
                .write(&part(&a, 1).matmul(&part(&b, 0))),
        }
        start += length;
    }
    Ok(result)
}

fn scaled(call: &Call<'_>) -> Fallible<Array> {
    let (product, scales) = (
        call.tensor(0).matmul(&call.tensor(1)),
        [call.tensor("scale_a"), call.tensor("scale_b")],
    );
    let is_simple = |index: usize| {
        scales[index].numel() == 1 || scales[index].shape == product.shape_with(1 - index, 1)
    };
    if !is_simple(0) || !is_simple(1) || call.tensor(0).dtype == DType::F4E2M1FnX2 {
        return Fault::unsupported("fxi scales whole tensors and rows, but not blocks");
    }
    let result = product * scales[0].wide() * scales[1].wide();
    Ok(call
        .optional("bias")
        .into_iter()
        .fold(result, |sum, bias| sum + bias))
}
