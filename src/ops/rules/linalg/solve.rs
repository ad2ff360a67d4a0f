//! Linear systems and inverses.

use super::matrices::{Matrices, column_major, only};
use crate::ops::rules::prelude::*;
use crate::ops::rules::tensor::reshaped;

rules! {
    "aten._linalg_solve_ex.default" => |call| solve(call).map(Value::tuple),
    "aten.linalg_solve_ex.default" => |call| solve(call).map(|[result, .., info]| Value::tuple([result, info])),
    "aten.linalg_solve.default" => |call| Ok(only(solve(call)?, 0..1)),
    "aten.linalg_solve_triangular.default" => solve_triangular,
    "aten.triangular_solve.default" => triangular_solve,
    "aten.cholesky_solve.default" => cholesky_solve,
    "aten.linalg_lu_solve.default" => |call| lu_solve(call, "LU", "pivots", "B"),
    "aten.lu_solve.default" => |call| lu_solve(call, "LU_data", "LU_pivots", "self"),
    "aten.linalg_ldl_solve.default" => ldl_solve,
    "aten.linalg_inv_ex.default" => |call| inverse(call, "A").map(Value::tuple),
    "aten.linalg_inv.default" => |call| Ok(only(inverse(call, "A")?, 0..1)),
    "aten.inverse.default" => |call| Ok(only(inverse(call, "self")?, 0..1)),
    "aten.cholesky_inverse.default" => |call| Ok(Matrices::for_lapack(call, "self")?.square()?.overwritten()),
    "aten._linalg_check_errors.default" => |call| call.tensor("info")?.typed(Dtypes::I32).map(|_| Value::None),
    "aten.linalg_lstsq.default" => least_squares,
    "aten.linalg_tensorinv.default" => tensor_inverse,
    "aten.linalg_tensorsolve.default" => tensor_solve,

    facts {
        "aten._linalg_solve_ex" | "aten.cholesky_inverse" | "aten.cholesky_solve" | "aten.inverse"
            | "aten.linalg_inv" | "aten.linalg_inv_ex" | "aten.linalg_ldl_solve"
            | "aten.linalg_lstsq" | "aten.linalg_lu_solve" | "aten.linalg_solve"
            | "aten.linalg_solve_ex" | "aten.linalg_solve_triangular" | "aten.linalg_tensorinv"
            | "aten.linalg_tensorsolve" | "aten.lu_solve" | "aten.triangular_solve"
            => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten.linalg_lstsq" => Fact::Effect(EffectFact::SeldomWaitsForData),
        "aten.cholesky_inverse" | "aten.cholesky_solve" | "aten.linalg_lstsq"
            | "aten.linalg_tensorinv" | "aten.linalg_tensorsolve"
            => Fact::Kernel(KernelFact::CastsToOut),
        "aten.cholesky_inverse" | "aten.cholesky_solve" | "aten.linalg_lstsq"
            | "aten.linalg_tensorinv" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten._linalg_check_errors" => Fact::Values(ValuesFact::Needs("info", Domain::Integer(0))),
        "aten.linalg_inv" | "aten.linalg_inv_ex" | "aten.inverse" | "aten.cholesky_inverse"
            | "aten.linalg_solve_triangular"
            => Fact::Values(ValuesFact::Needs("self|A", Domain::Invertible)),
        "aten.linalg_solve" | "aten.linalg_solve_ex" | "aten._linalg_solve_ex"
            | "aten.triangular_solve" => Fact::Values(ValuesFact::Needs("A", Domain::Invertible)),
        "aten.cholesky_solve" => Fact::Values(ValuesFact::Needs("input2", Domain::Invertible)),
        "aten.linalg_lu_solve" | "aten.lu_solve" | "aten.linalg_ldl_solve"
            => Fact::Values(ValuesFact::Needs("LU|LU_data|LD", Domain::Invertible)),
    }
}

/// Whether the system is `AX = B`, and not `XA = B`.
fn is_left(call: &Call<'_>) -> Outcome<bool> {
    Ok(call.option("left")?.unwrap_or(true))
}

fn system(call: &Call<'_>, coefficients: &str, constants: &str) -> Outcome<TensorType> {
    solution(
        Matrices::new(call.tensor(coefficients)?)?,
        Matrices::new(call.tensor(constants)?)?,
        is_left(call)?,
    )
}

/// A contiguous solution: the matrices of `constants`, in the batch that both broadcast to.
fn solution(
    coefficients: Matrices<'_>,
    constants: Matrices<'_>,
    left: bool,
) -> Outcome<TensorType> {
    let (a, b) = (coefficients.square()?.tensor, constants.tensor);
    let (dtype, device) = same_kind(a, &[b])?;
    let side = (b, constants.batch.len() + usize::from(!left));
    same_size(
        (a, a.rank() - 1),
        side,
        "each equation needs one right-hand side",
    )?;
    let mut shape =
        broadcast_shapes([a.with(coefficients.batch), b.with(constants.batch)].into_iter())?;
    shape.extend([constants.rows, constants.columns]);
    let result = TensorType::contiguous(dtype, &shape, device);
    a.typed_unless_empty(&result, Dtypes::LAPACK)?;
    Ok(result)
}

/// `XA = B` is solved as its transpose, which leaves the solution row-major.
fn laid_out(call: &Call<'_>, solution: TensorType) -> Outcome<TensorType> {
    Ok(if is_left(call)? {
        column_major(solution)
    } else {
        solution
    })
}

/// Whether the right-hand sides are one vector, or one for each matrix.
fn holds_vectors(a: Matrices<'_>, b: Tensor<'_>) -> Outcome<bool> {
    let vectors = a.shape(&[a.rows]);
    match b.ranked(1..)?.rank() {
        1 => Ok(true),
        _ if !b.could_have_shape(&vectors) => Ok(false),
        _ if b.shape == vectors && vectors.iter().all(|size| size.is_known()) => Ok(true),
        _ => Err(Stop::Unknown),
    }
}

fn solve(call: &Call<'_>) -> Outcome<[TensorType; 4]> {
    let (a, b, left) = (
        Matrices::new(call.tensor("A")?.typed(Dtypes::INEXACT)?)?,
        call.tensor("B")?,
        is_left(call)?,
    );
    let are_vectors = holds_vectors(a, b)?;
    if are_vectors && !left {
        return call
            .get::<bool>("left")?
            .invalid(format_args!("be `True` when {b} holds vectors"), "False");
    }
    let result = if are_vectors {
        let columns = solution(a, Matrices::new(b.with(&b.unsqueezed(b.rank())))?, left)?;
        columns.new_contiguous(&columns.shape[..columns.rank() - 1])
    } else {
        solution(a, Matrices::new(b)?, left)?
    };
    Ok([
        laid_out(call, result)?,
        a.overwritten(),
        a.pivots(),
        a.info(),
    ])
}

/// `B` is copied into the result, so it may have any dtype.
fn solve_triangular(call: &Call<'_>) -> Outcome<TensorType> {
    let (a, b) = (Matrices::for_lapack(call, "self")?, call.tensor("B")?);
    let copy = b.new_like().with_dtype(a.tensor.dtype);
    solution(a, Matrices::new(b.with(&copy))?, is_left(call)?).map(column_major)
}

fn cholesky_solve(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("self")?.typed(Dtypes::LAPACK)?;
    system(call, "input2", "self").map(column_major)
}

/// Also returns the coefficients, broadcast to the batch of the solution.
fn triangular_solve(call: &Call<'_>) -> Outcome<Value> {
    let (result, a) = (
        system(call, "A", "self")?,
        call.tensor("A")?.typed(Dtypes::LAPACK)?,
    );
    let solved = Matrices::new(a.with(&result))?;
    Ok(Value::tuple([
        solved.overwritten(),
        solved.factor(solved.rows, solved.rows),
    ]))
}

/// Requires a pivot for each row of each factorization.
fn pivoted(factors: Tensor<'_>, pivots: Tensor<'_>) -> Outcome<()> {
    let wanted = Matrices::new(factors.typed(Dtypes::INEXACT)?)?.pivots();
    pivots.shaped(wanted.shape(), format_args!("the rows of {factors}"))?;
    same_device([factors, pivots]).map(drop)
}

fn lu_solve(call: &Call<'_>, factors: &str, pivots: &str, constants: &str) -> Outcome<TensorType> {
    let result = system(call, factors, constants)?;
    pivoted(
        call.tensor(factors)?,
        call.tensor(pivots)?.typed(Dtypes::I32)?,
    )?;
    laid_out(call, result)
}

fn ldl_solve(call: &Call<'_>) -> Outcome<TensorType> {
    let result = system(call, "LD", "B")?;
    pivoted(
        call.tensor("LD")?,
        call.tensor("pivots")?.typed(Dtypes::INTEGER)?,
    )?;
    Ok(column_major(result))
}

fn inverse(call: &Call<'_>, name: &str) -> Outcome<[TensorType; 2]> {
    let input = Matrices::for_lapack(call, name)?.square()?;
    Ok([input.overwritten(), input.info()])
}

/// The solution, the residuals, the ranks and the singular values. What the driver does not compute is empty.
fn least_squares(call: &Call<'_>) -> Outcome<Value> {
    let (a, given) = (Matrices::for_lapack(call, "self")?, call.tensor("b")?);
    let are_vectors = holds_vectors(a, given.ranked(a.batch.len() + 1..=a.batch.len() + 2)?)?;
    let columns = if are_vectors {
        given.unsqueezed(given.rank())
    } else {
        given.value.clone()
    };
    let b = Matrices::new(given.with(&columns))?;
    same_kind(a.tensor, &[given])?;
    same_size(
        (a.tensor, a.batch.len()),
        (given, b.batch.len()),
        "each equation needs one right-hand side",
    )?;
    let batch = broadcast_shapes([a.tensor.with(a.batch), given.with(b.batch)].into_iter())?;
    let each = |sizes: &[Dim]| a.tensor.new_contiguous(&[&batch, sizes].concat());

    // LAPACK writes the solution over the right-hand sides, in a buffer that holds either.
    let buffer = column_major(each(&[a.rows.max(a.columns), b.columns]));
    let solution = buffer.sliced(batch.len(), Dim::ZERO, a.columns, Dim::ONE);
    let solution = if are_vectors {
        solution.picked(0..=batch.len())
    } else {
        solution
    };
    let driver = match call.optional::<&str>("driver")? {
        Some(driver) => Some(driver.one_of(&["gels", "gelsy", "gelsd", "gelss"])?),
        None => per_device(&a.tensor, "gelsy", "gels"),
    };
    let real = |result: TensorType| Value::from(result.with_dtype(a.tensor.dtype.real()));
    let residuals = match (driver, a.rows.greater_than(a.columns).known()) {
        (Some("gelsy"), _) | (_, Some(false)) => real(a.omitted()),
        (Some("gels"), Some(true)) => real(each(&[b.columns])),
        // The other drivers give them only if the data has full rank.
        _ => Value::Unknown,
    };
    let ranks = driver.map(|driver| {
        if driver == "gels" {
            a.omitted()
        } else {
            a.each(&[])
        }
        .with_dtype(DType::I64)
    });
    let singular_values = if matches!(driver, Some("gelsd" | "gelss")) {
        a.each(&[a.diagonal()])
    } else {
        a.omitted()
    };
    Ok(Value::tuple([
        solution.into(),
        residuals,
        ranks.map_or(Value::Unknown, Value::from),
        real(singular_values),
    ]))
}

/// The first `ind` dimensions are the rows of one matrix, and the others its columns.
fn tensor_inverse(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::LAPACK)?;
    call.size("ind")?.no_less_than(1)?;
    let split = *call.int("ind")? as usize;
    let (rows, columns) = input.ranked(split..)?.value.shape.split_at(split);
    let matrix =
        input.new_contiguous(&[rows, columns].map(|sizes| sizes.iter().copied().product()));
    let inverse = Matrices::new(input.with(&matrix))?.square()?.overwritten();
    Ok(TensorType {
        storage: inverse.storage,
        offset: Dim::ZERO,
        ..reshaped(&inverse, [columns, rows].concat().into())
    })
}

/// The unknowns have the dimensions that are left after those of `other`, once `dims` are moved to the end.
fn tensor_solve(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, other) = (
        call.tensor("self")?.typed(Dtypes::LAPACK)?,
        call.tensor("other")?,
    );
    let moved = call
        .optional("dims")?
        .map(|dims| input.axes(&dims))
        .transpose()?
        .unwrap_or_default();
    let order = (0..input.ranked(other.rank()..)?.rank()).filter(|axis| !moved.contains(axis));
    let shape: Dims = order
        .chain(moved.iter().copied())
        .skip(other.rank())
        .map(|axis| input.size(axis))
        .collect();
    let result = input.new_contiguous(&shape);
    holding(other, result.numel(), "unknowns")?;
    holding(input, result.numel() * result.numel(), "coefficients")?;
    same_kind(input, &[other]).map(|_| result)
}
