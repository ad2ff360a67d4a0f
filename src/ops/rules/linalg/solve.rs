//! Linear systems and inverses.

use super::matrices::{LAPACK, Matrices, column_major, only};
use crate::ops::rules::prelude::*;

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
}

/// Whether the system is `AX = B`, and not `XA = B`.
fn is_left(call: &Call<'_>) -> Outcome<bool> {
    Ok(call.option("left")?.unwrap_or(true))
}

fn system(call: &Call<'_>, coefficients: &str, constants: &str) -> Outcome<TensorType> {
    solution(Matrices::new(call.tensor(coefficients)?)?, Matrices::new(call.tensor(constants)?)?, is_left(call)?)
}

/// A contiguous solution: the matrices of `constants`, in the batch that both broadcast to.
fn solution(coefficients: Matrices<'_>, constants: Matrices<'_>, left: bool) -> Outcome<TensorType> {
    let (a, b) = (coefficients.square()?.tensor, constants.tensor);
    let (dtype, device) = same_kind(a, &[b])?;
    let side = (b, constants.batch.len() + usize::from(!left));
    same_size((a, a.rank() - 1), side, "each equation needs one right-hand side")?;
    let mut shape = broadcast_shapes([a.with(coefficients.batch), b.with(constants.batch)].into_iter())?;
    shape.extend([constants.rows, constants.columns]);
    let result = TensorType::contiguous(dtype, &shape, device);
    a.typed_unless_empty(&result, LAPACK)?;
    Ok(result)
}

/// `XA = B` is solved as its transpose, which leaves the solution row-major.
fn laid_out(call: &Call<'_>, solution: TensorType) -> Outcome<TensorType> {
    Ok(if is_left(call)? { column_major(solution) } else { solution })
}

fn solve(call: &Call<'_>) -> Outcome<[TensorType; 4]> {
    let (a, b, left) = (Matrices::new(call.tensor("A")?.typed(Dtypes::INEXACT)?)?, call.tensor("B")?, is_left(call)?);
    let vectors = a.shape(&[a.rows]);
    let are_vectors = match b.ranked(1..)?.rank() {
        1 => true,
        rank if rank != vectors.len() || b.shape.iter().zip(&vectors).any(|(own, &size)| own.differs(size)) => false,
        _ if b.shape == vectors && vectors.iter().all(|size| size.is_known()) => true,
        _ => return Err(Stop::Unknown),
    };
    if are_vectors && !left {
        return call.get::<bool>("left")?.invalid(format_args!("be `True` when {b} holds vectors"), "False");
    }
    let result = if are_vectors {
        let columns = solution(a, Matrices::new(b.with(&b.unsqueezed(b.rank())))?, left)?;
        columns.new_contiguous(&columns.shape[..columns.rank() - 1])
    } else {
        solution(a, Matrices::new(b)?, left)?
    };
    Ok([laid_out(call, result)?, a.overwritten(), a.pivots(), a.info()])
}

/// `B` is copied into the result, so it may have any dtype.
fn solve_triangular(call: &Call<'_>) -> Outcome<TensorType> {
    let (a, b) = (Matrices::for_lapack(call, "self")?, call.tensor("B")?);
    let copy = b.new_like().with_dtype(a.tensor.dtype);
    solution(a, Matrices::new(b.with(&copy))?, is_left(call)?).map(column_major)
}

fn cholesky_solve(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("self")?.typed(LAPACK)?;
    system(call, "input2", "self").map(column_major)
}

/// Also returns the coefficients, broadcast to the batch of the solution.
fn triangular_solve(call: &Call<'_>) -> Outcome<Value> {
    let (result, a) = (system(call, "A", "self")?, call.tensor("A")?.typed(LAPACK)?);
    let solved = Matrices::new(a.with(&result))?;
    Ok(Value::tuple([solved.overwritten(), solved.factor(solved.rows, solved.rows)]))
}

/// Requires a pivot for each row of each factorization.
fn pivoted(factors: Tensor<'_>, pivots: Tensor<'_>) -> Outcome<()> {
    let wanted = Matrices::new(factors.typed(Dtypes::INEXACT)?)?.pivots();
    pivots.shaped(wanted.shape(), format_args!("the rows of {factors}"))?;
    same_device([factors, pivots]).map(drop)
}

fn lu_solve(call: &Call<'_>, factors: &str, pivots: &str, constants: &str) -> Outcome<TensorType> {
    let result = system(call, factors, constants)?;
    pivoted(call.tensor(factors)?, call.tensor(pivots)?.typed(Dtypes::I32)?)?;
    laid_out(call, result)
}

fn ldl_solve(call: &Call<'_>) -> Outcome<TensorType> {
    let result = system(call, "LD", "B")?;
    pivoted(call.tensor("LD")?, call.tensor("pivots")?.typed(Dtypes::INTEGER)?)?;
    Ok(column_major(result))
}

fn inverse(call: &Call<'_>, name: &str) -> Outcome<[TensorType; 2]> {
    let input = Matrices::for_lapack(call, name)?.square()?;
    Ok([input.overwritten(), input.info()])
}
