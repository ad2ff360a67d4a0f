//! Factorizations of matrices. What LAPACK writes is column-major.

use super::matrices::{Matrices, only};
use crate::ops::rules::prelude::*;

rules! {
    "aten.linalg_cholesky_ex.default" => |call| cholesky(call).map(Value::tuple),
    "aten.linalg_cholesky.default" => |call| Ok(only(cholesky(call)?, 0..1)),
    "aten.linalg_lu_factor_ex.default" => |call| lu_factor(call, "A").map(Value::tuple),
    "aten._lu_with_info.default" => |call| lu_factor(call, "self").map(Value::tuple),
    "aten.linalg_lu_factor.default" => |call| Ok(only(lu_factor(call, "A")?, 0..2)),
    "aten.linalg_lu.default" => lu,
    "aten.lu_unpack.default" => lu_unpack,
    "aten.linalg_ldl_factor_ex.default" => |call| ldl_factor(call).map(Value::tuple),
    "aten.linalg_ldl_factor.default" => |call| Ok(only(ldl_factor(call)?, 0..2)),
    "aten.linalg_qr.default" => qr,
    "aten.qr.default" => earlier_qr,
    "aten.geqrf.default" => geqrf,
    "aten.linalg_householder_product.default" => |call| householder_product(call, "input", "tau"),
    "aten.orgqr.default" => |call| householder_product(call, "self", "input2"),
    "aten.ormqr.default" => ormqr,
    "aten._linalg_eigh.default" => |call| eigh(call, "A", call.flag("compute_v")?).map(Value::tuple),
    "aten.linalg_eigh.default" => |call| eigh(call, "self", true).map(Value::tuple),
    "aten.linalg_eigvalsh.default" => |call| Ok(only(eigh(call, "self", false)?, 0..1)),
    "aten.linalg_eig.default" => |call| eig(call).map(Value::tuple),
    "aten.linalg_eigvals.default" | "aten._linalg_eigvals.default" => |call| Ok(only(eig(call)?, 0..1)),
    "aten._linalg_svd.default" | "aten.linalg_svd.default" | "prims.svd.default" => |call| svd(call).map(Value::tuple),
    "aten.linalg_svdvals.default" => |call| Ok(only(svd(call)?, 1..2)),
    "aten.svd.default" => svd_with_v,
    "aten.linalg_polar.default" => polar,

    facts {
        "aten.linalg_polar"
            => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Mixed)),
        "aten._linalg_eigh" | "aten._linalg_eigvals" | "aten._linalg_svd" | "aten._lu_with_info"
            | "aten.geqrf" | "aten.linalg_cholesky" | "aten.linalg_cholesky_ex" | "aten.linalg_eig"
            | "aten.linalg_eigh" | "aten.linalg_eigvals" | "aten.linalg_eigvalsh"
            | "aten.linalg_householder_product" | "aten.linalg_ldl_factor"
            | "aten.linalg_ldl_factor_ex" | "aten.linalg_lu" | "aten.linalg_lu_factor"
            | "aten.linalg_lu_factor_ex" | "aten.linalg_polar" | "aten.linalg_qr"
            | "aten.linalg_svd" | "aten.linalg_svdvals" | "aten.orgqr" | "aten.ormqr" | "aten.svd"
            | "prims.svd" => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten.geqrf" | "aten.linalg_eig" | "aten.linalg_eigvals" | "aten.linalg_householder_product"
            | "aten.orgqr" => Fact::Kernel(KernelFact::CastsToOut),
        "aten.geqrf" | "aten.linalg_eig" | "aten.linalg_householder_product" | "aten.orgqr"
            | "aten.ormqr" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.linalg_cholesky" | "aten.linalg_cholesky_ex" | "aten.linalg_ldl_factor"
            | "aten.linalg_ldl_factor_ex" | "aten.linalg_eigh" | "aten._linalg_eigh"
            | "aten.linalg_eigvalsh"
            => Fact::Values(ValuesFact::Needs("self|A", Domain::PositiveDefinite)),
        "aten._lu_with_info" => Fact::Values(ValuesFact::Needs("self|A", Domain::Invertible)),
        "aten.linalg_lu_factor" | "aten.linalg_lu_factor_ex" | "aten.linalg_lu"
            => Fact::Values(ValuesFact::Needs("A", Domain::Invertible)),
    }
}

fn cholesky(call: &Call<'_>) -> Outcome<[TensorType; 2]> {
    let input = Matrices::read(call, "self")?.square()?;
    input.tensor.typed(Dtypes::INEXACT)?;
    Ok([input.overwritten(), input.info()])
}

/// The input of an LU factorization, which only a GPU can do without pivoting.
fn lu_input<'a>(call: &Call<'a>, name: &str) -> Outcome<Matrices<'a>> {
    let (input, pivot) = (Matrices::read(call, name)?, call.get::<bool>("pivot")?);
    if !*pivot && input.tensor.is_on_cpu() && input.tensor.is_empty().is_no() {
        return pivot.invalid("be `True` on the CPU", "False");
    }
    Ok(input)
}

fn lu_factor(call: &Call<'_>, name: &str) -> Outcome<[TensorType; 3]> {
    let input = lu_input(call, name)?;
    Ok([input.overwritten(), input.pivots(), input.info()])
}

fn lu(call: &Call<'_>) -> Outcome<Value> {
    Ok(unpacked(lu_input(call, "A")?, call.flag("pivot")?, true))
}

fn lu_unpack(call: &Call<'_>) -> Outcome<Value> {
    let (packed, with_pivots) = (
        Matrices::new(call.tensor("LU_data")?)?,
        call.flag("unpack_pivots")?,
    );
    if with_pivots {
        let pivots = call.tensor("LU_pivots")?.typed(Dtypes::I32)?;
        pivots.shaped(
            packed.pivots().shape(),
            "the diagonals of the factorization",
        )?;
    }
    Ok(unpacked(packed, with_pivots, call.flag("unpack_data")?))
}

/// The permutation, and the lower and upper triangles.
fn unpacked(input: Matrices<'_>, permutation: bool, triangles: bool) -> Value {
    let Matrices { rows, columns, .. } = input;
    let inner = input.diagonal();
    let parts = [
        (permutation, [rows, rows]),
        (triangles, [rows, inner]),
        (triangles, [inner, columns]),
    ];
    Value::tuple(parts.map(|(wanted, sizes)| {
        if wanted {
            input.each(&sizes)
        } else {
            input.omitted()
        }
    }))
}

fn ldl_factor(call: &Call<'_>) -> Outcome<[TensorType; 3]> {
    let input = Matrices::read(call, "self")?.square()?;
    input.tensor.typed(Dtypes::INEXACT)?;
    Ok([input.overwritten(), input.pivots(), input.info()])
}

fn qr(call: &Call<'_>) -> Outcome<Value> {
    orthogonal_factors(
        Matrices::for_lapack(call, "A")?,
        call.get::<&str>("mode")?
            .one_of(&["reduced", "complete", "r"])?,
    )
}

fn earlier_qr(call: &Call<'_>) -> Outcome<Value> {
    orthogonal_factors(
        Matrices::for_lapack(call, "self")?,
        if call.flag("some")? {
            "reduced"
        } else {
            "complete"
        },
    )
}

fn orthogonal_factors(input: Matrices<'_>, mode: &str) -> Outcome<Value> {
    let inner = if mode == "complete" {
        input.rows
    } else {
        input.diagonal()
    };
    let orthogonal = if mode == "r" {
        input.omitted()
    } else {
        input.factor(input.rows, inner)
    };
    Ok(Value::tuple([
        orthogonal,
        input.factor(inner, input.columns),
    ]))
}

fn geqrf(call: &Call<'_>) -> Outcome<Value> {
    let input = Matrices::for_lapack(call, "self")?;
    Ok(Value::tuple([
        input.overwritten(),
        input.each(&[input.diagonal()]),
    ]))
}

/// Requires at most `most` scale factors for each matrix of Householder vectors, and gives their number.
fn reflections(vectors: Matrices<'_>, scales: Tensor<'_>, most: Dim) -> Outcome<Dim> {
    let number = scales.ranked(1..)?.shape[scales.rank() - 1];
    scales.shaped(
        &vectors.shape(&[number]),
        format_args!("the batch of {}", vectors.tensor),
    )?;
    same_kind(vectors.tensor, &[scales])?;
    if number.greater_than(most).is_yes() {
        let message = format!(
            "{scales} has {}, but {} holds only {most}",
            count(number, "reflection"),
            vectors.tensor
        );
        return scales.reject(
            Code::ShapeMismatch,
            message,
            format!("the last size is {number}"),
        );
    }
    Ok(number)
}

fn householder_product(call: &Call<'_>, vectors: &str, scales: &str) -> Outcome<TensorType> {
    let vectors = Matrices::read(call, vectors)?.tall()?;
    reflections(vectors, call.tensor(scales)?, vectors.columns)?;
    Ok(vectors.overwritten())
}

fn ormqr(call: &Call<'_>) -> Outcome<TensorType> {
    let (vectors, other) = (
        Matrices::new(call.tensor("self")?)?,
        Matrices::for_lapack(call, "input3")?,
    );
    let scales = call.tensor("input2")?;
    reflections(vectors, scales, vectors.diagonal())?;
    scales.shaped(
        &vectors.shape(&[vectors.diagonal()]),
        format_args!("the diagonals of {}", vectors.tensor),
    )?;
    let sizes = if call.flag("left")? {
        [vectors.rows, other.columns]
    } else {
        [other.rows, vectors.rows]
    };
    other.tensor.shaped(
        &vectors.shape(&sizes),
        format_args!("the batch and the rows of {}", vectors.tensor),
    )?;
    same_kind(vectors.tensor, &[other.tensor])?;
    Ok(other.overwritten())
}

fn eigh(call: &Call<'_>, name: &str, with_vectors: bool) -> Outcome<[TensorType; 2]> {
    let (input, triangle) = (
        Matrices::read(call, name)?.square()?,
        call.get::<&str>("UPLO")?,
    );
    triangle
        .with(triangle.to_uppercase().as_str())
        .one_of(&["L", "U"])?;
    Ok([
        input.each_real(&[input.rows]),
        if with_vectors {
            input.overwritten()
        } else {
            input.omitted()
        },
    ])
}

fn eig(call: &Call<'_>) -> Outcome<[TensorType; 2]> {
    let input = Matrices::for_lapack(call, "self")?.square()?;
    let dtype = input.tensor.dtype.complex().ok_or(Stop::Unknown)?;
    // On CUDA, the fake eigenvectors are contiguous.
    if !input.tensor.is_on_cpu() {
        call.items_may_also_be([1], copied(&input.tensor).with_dtype(dtype));
    }
    Ok([
        input.each(&[input.rows]).with_dtype(dtype),
        input.overwritten().with_dtype(dtype),
    ])
}

fn svd(call: &Call<'_>) -> Outcome<[TensorType; 3]> {
    let input = Matrices::read(call, "A")?;
    input.tensor.typed(Dtypes::INEXACT)?;
    if let Some(driver) = call.optional::<&str>("driver")? {
        if input.tensor.is_on_cpu() {
            return driver.invalid("be `None` on the CPU", format_args!("'{}'", *driver));
        }
        driver.one_of(&["gesvd", "gesvdj", "gesvda"])?;
    }
    Ok(match call.option("compute_uv")? {
        Some(false) => [
            input.omitted(),
            input.each_real(&[input.diagonal()]),
            input.omitted(),
        ],
        _ => singular(input, call.flag("full_matrices")?),
    })
}

fn singular(input: Matrices<'_>, full: bool) -> [TensorType; 3] {
    let (left, right) = if full {
        (input.rows, input.columns)
    } else {
        (input.diagonal(), input.diagonal())
    };
    // cuSOLVER returns V where LAPACK returns its transpose.
    let transposed = if input.tensor.is_on_cpu() {
        input.factor(right, input.columns)
    } else {
        let format = input
            .tensor
            .is_on_cuda()
            .then_some(MemoryFormat::Contiguous);
        input
            .tensor
            .new_in(&input.shape(&[right, input.columns]), format)
    };
    [
        input.factor(input.rows, left),
        input.each_real(&[input.diagonal()]),
        transposed,
    ]
}

/// The older form returns V itself, and zeros for vectors that it does not compute.
fn svd_with_v(call: &Call<'_>) -> Outcome<Value> {
    let input = Matrices::read(call, "self")?;
    input.tensor.typed(Dtypes::INEXACT)?;
    let [mut left, values, mut right] = singular(input, !call.flag("some")?);
    if !call.flag("compute_uv")? {
        (left, right) = (
            input.each(&[input.rows; 2]),
            input.each(&[input.columns; 2]),
        );
    }
    Ok(Value::tuple([
        left,
        values,
        right.transposed(right.rank() - 2, right.rank() - 1),
    ]))
}

fn polar(call: &Call<'_>) -> Outcome<Value> {
    let input = Matrices::for_lapack(call, "A")?.tall()?;
    Ok(Value::tuple([
        input.each(&[input.rows, input.columns]),
        input.each(&[input.columns; 2]),
    ]))
}
