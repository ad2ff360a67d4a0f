//! The values that a call needs beyond what its shapes say: indices in range, domains, definite matrices.

use super::Values;
use super::draft::{Draft, Input, Operand, Step};
use crate::base::diag::{Code, Diagnostic};
use crate::ir::ArgKind;
use crate::ir::meta::{Category, DType, Value};

/// The most elements that are written out one by one, as offsets that must rise to a total are.
const LISTED: i64 = 1 << 16;

const POSITIVE: Values = Values::Uniform(0.5, 2.5);
const PROBABILITY: Values = Values::Uniform(0.05, 0.95);

/// Gives each input that has no values those that its calls need. Fails if given values cannot serve.
pub(super) fn constrain(draft: &mut Draft, results: &[Value]) -> Result<(), Diagnostic> {
    let mut needs = Vec::new();
    for step in &draft.steps {
        let site = Site { draft, results, step, stem: stem(step.operator.name) };
        for (parameter, operand) in step.given() {
            for (position, item) in operand.items().iter().enumerate() {
                if let &Operand::Input(index) = item {
                    needs.push((index, parameter.name, site.need(parameter.name, position, &draft.inputs[index])));
                }
            }
        }
    }
    for (index, name, need) in needs {
        let input = &mut draft.inputs[index];
        let invalid = |problem: String| Err(Diagnostic::new(Code::InvalidValue, format!("`{name}` {problem}")));
        match (&input.values, need) {
            (None, need) => input.values = need,
            (Some(given), Some(Values::Index(0, size) | Values::Permutation(size) | Values::Distinct { size, .. }))
                if given.largest().is_some_and(|largest| largest >= size as f64) =>
            {
                return invalid(format!("must be below {size}, but is {given}"));
            }
            _ => {}
        }
        if let Some(problem) = input.values.as_ref().and_then(|values| values.misfit(&input.shape)) {
            return invalid(problem);
        }
    }
    Ok(())
}

/// The name that an operator shares with its forms and aliases: `log` for `aten._foreach_log_.default`.
pub(super) fn stem(overload: &str) -> &str {
    let name = overload.split('.').nth(1).unwrap_or_default().trim_matches('_');
    ["foreach_", "special_", "linalg_", "unsafe_"].iter().fold(name, |name, prefix| name.trim_start_matches(prefix))
}

struct Site<'a> {
    draft: &'a Draft,
    results: &'a [Value],
    step: &'a Step,
    stem: &'a str,
}

impl Site<'_> {
    fn need(&self, name: &str, position: usize, input: &Input) -> Option<Values> {
        let is_integer = input.dtype.category() == Category::Integer;
        let need = is_integer.then(|| self.integers(name, position, input)).flatten();
        match need.or_else(|| self.matrices(name)).or_else(|| self.domain(name, input))? {
            Values::Uniform(low, high) if input.dtype.is_integral() => {
                let (low, high) = (low.ceil() as i64, high.floor() as i64);
                Some(if low < high { Values::Index(low, high + 1) } else { Values::Constant(low as f64) })
            }
            need => Some(need),
        }
    }

    fn integers(&self, name: &str, position: usize, input: &Input) -> Option<Values> {
        let (stem, below) = (self.stem, |size: i64| Values::Index(0, size));
        let has = |part: &str| stem.contains(part);
        let distinct = |size: i64, axis: usize| match input.shape.get(axis) {
            Some(&length) if length <= size => Values::Distinct { size, axis },
            _ => below(size),
        };
        Some(match (stem, name) {
            (_, "indices") if has("embedding") => {
                below(self.int("num_weights").or_else(|| self.size("weight", 0)).or_else(|| self.size("self", 0))?)
            }
            (_, "offsets") if has("embedding_bag") => Values::Offsets(self.elements("indices")?),
            ("take", "index") => below(self.elements("self")?),
            ("put", "index") => Values::Permutation(self.elements("self")?),
            ("take_along_dim", "indices") => below(self.along("self").or_else(|| self.elements("self"))?),
            ("index_copy", "index") => distinct(self.along("self")?, 0),
            ("scatter", "index") => {
                distinct(self.along("self")?, self.int("dim")?.rem_euclid(input.shape.len().max(1) as i64) as usize)
            }
            (_, "index") => below(self.along("self")?),
            (_, "indices") if has("max_unpool") => Values::Permutation(self.product("output_size")?),
            (_, "indices") if has("max_pool") => {
                let axes = if has("3d") { -3..0 } else { -2..0 };
                below(
                    axes.map(|axis| self.size("self", axis))
                        .try_fold(1, |plane: i64, size| plane.checked_mul(size?))?,
                )
            }
            ("low_memory_max_pool_offsets_to_indices", "self") => below(self.product("kernel_size")?),
            // In a list of indices, bytes are a mask.
            (_, "indices") if has("index") && input.dtype != DType::U8 => {
                let size = self.size("self", self.indexed_axis(position)?)?;
                if has("put") && !has("accumulate") && !self.flag("accumulate") {
                    Values::Permutation(size)
                } else {
                    below(size)
                }
            }
            (_, "target") if has("multi") => below(self.size("self", -1)?),
            (_, "target") if has("nll_loss") || has("cross_entropy_loss") => {
                below(self.size("self", 1).or_else(|| self.size("self", 0))?)
            }
            (_, "targets") if has("ctc_loss") => Values::Index(1, self.size("log_probs", -1)?),
            (_, "input_lengths") if has("ctc_loss") => Values::Constant(self.size("log_probs", 0)? as f64),
            (_, "target_lengths") if has("ctc_loss") => Values::Constant(1.0),
            ("one_hot", "self") => below(self.int("num_classes").filter(|&classes| classes > 0)?),
            (_, "offs") if has("grouped_mm") => {
                let total = match (self.shape("self")?.len(), self.shape("mat2")?.len()) {
                    (2, 2) => self.size("self", 1),
                    (2, _) => self.size("self", 0),
                    _ => self.size("mat2", 1),
                };
                shares(total?, input, |_, end| end)?
            }
            ("segment_reduce", "lengths") => {
                shares(self.size("data", self.int("axis")?)?, input, |start, end| end - start)?
            }
            ("segment_reduce", "offsets") => Values::Offsets(self.size("data", self.int("axis")?)?),
            ("repeat_interleave", "repeats") => match self.int("output_size") {
                Some(total) if input.shape.iter().any(|&size| size > 1) => {
                    shares(total, input, |start, end| end - start)?
                }
                Some(total) => {
                    let repeated = self.along("self").or_else(|| self.elements("self")).unwrap_or(1);
                    Values::Constant(total.checked_div(repeated)? as f64)
                }
                None => Values::Index(1, 4),
            },
            (_, "pivots" | "LU_pivots") => Values::Index(1, input.shape.last()?.saturating_add(1)),
            (_, "other") if has("shift") => below(input.dtype.item_size() * 8),
            ("div" | "divide" | "true_divide" | "floor_divide" | "fmod" | "remainder", "other")
            | ("addcdiv", "tensor2") => Values::Index(1, 5),
            ("check_errors", "info") | (_, "zero_point") => Values::Constant(0.0),
            _ => return None,
        })
    }

    fn matrices(&self, name: &str) -> Option<Values> {
        let stem = self.stem.trim_end_matches("_ex");
        match (stem, name) {
            ("cholesky" | "ldl_factor" | "eigh" | "eigvalsh" | "matrix_sqrth" | "logdet", "self" | "A") => {
                Some(Values::PositiveDefinite)
            }
            (
                "inv" | "inverse" | "cholesky_inverse" | "solve_triangular" | "matrix_power" | "lu_with_info",
                "self" | "A",
            )
            | ("solve" | "triangular_solve" | "lu_factor" | "lu", "A")
            | ("cholesky_solve", "input2")
            | ("lu_solve" | "ldl_solve", "LU" | "LU_data" | "LD") => Some(Values::Invertible),
            (_, "boundaries" | "sorted_sequence") | ("histogram", "bins") => Some(Values::Sorted),
            _ => None,
        }
    }

    fn domain(&self, name: &str, input: &Input) -> Option<Values> {
        Some(match (self.stem, name) {
            ("assert_async", "self") => Values::Constant(1.0),
            ("bernoulli", "self" | "p")
            | ("binary_cross_entropy" | "binary_cross_entropy_backward", "self" | "target")
            | ("binary_cross_entropy_with_logits" | "cross_entropy_loss" | "kl_div", "target")
            | ("logit" | "logit_backward" | "ndtri", "self")
            | ("quantile" | "nanquantile", "q")
            | (_, "prob" | "random_samples") => PROBABILITY,
            (
                "log"
                | "log2"
                | "log10"
                | "log1p"
                | "sqrt"
                | "rsqrt"
                | "lgamma"
                | "gammaln"
                | "digamma"
                | "psi"
                | "polygamma"
                | "entr"
                | "poisson"
                | "standard_gamma"
                | "sample_dirichlet"
                | "multinomial"
                | "pow"
                | "float_power"
                | "bessel_y0"
                | "bessel_y1"
                | "modified_bessel_k0"
                | "modified_bessel_k1"
                | "scaled_modified_bessel_k0"
                | "scaled_modified_bessel_k1",
                "self" | "x",
            )
            | ("igamma" | "igammac" | "gammainc" | "gammaincc", "self" | "other")
            | ("xlogy" | "xlog1py", "other")
            | ("normal", "std")
            | ("polar", "abs")
            | ("poisson_nll_loss", "input" | "target")
            | (_, "running_var" | "save_var" | "save_invstd" | "rstd" | "scale" | "lr") => POSITIVE,
            ("acos" | "arccos" | "asin" | "arcsin" | "atanh" | "arctanh" | "erfinv" | "erf_inv", "self")
            | (_, "grid") => Values::Uniform(-0.9, 0.9),
            ("acosh" | "arccosh", "self") | ("zeta", "self" | "other") => Values::Uniform(1.5, 4.0),
            ("mvlgamma" | "multigammaln", "self") => {
                let order = self.int("p")? as f64;
                Values::Uniform(order, order + 2.0)
            }
            ("binomial", "count") | ("randint_like", "high") => Values::Constant(5.0),
            // Each true element takes one of the source's, so there must not be more of them.
            ("masked_scatter", "mask") if self.elements("source")? < self.elements("self")? => Values::Constant(0.0),
            (
                "hinge_embedding_loss" | "cosine_embedding_loss" | "margin_ranking_loss" | "soft_margin_loss",
                "target",
            ) if !input.shape.contains(&0) => Values::Constant(1.0),
            _ => return None,
        })
    }

    fn shape(&self, name: &str) -> Option<Vec<i64>> {
        self.draft.tensor(self.step.arg(name)?, self.results)?.shape.iter().map(|size| size.as_int()).collect()
    }

    fn elements(&self, name: &str) -> Option<i64> {
        self.shape(name)?.into_iter().try_fold(1, i64::checked_mul)
    }

    /// A tensor of rank 0 is indexed as if it had one element.
    fn size(&self, name: &str, axis: i64) -> Option<i64> {
        let shape = Some(self.shape(name)?).filter(|shape| !shape.is_empty()).unwrap_or(vec![1]);
        shape.get(usize::try_from(if axis < 0 { axis + shape.len() as i64 } else { axis }).ok()?).copied()
    }

    fn along(&self, name: &str) -> Option<i64> {
        self.size(name, self.int("dim")?)
    }

    fn int(&self, name: &str) -> Option<i64> {
        let schema = &self.step.operator.schema;
        match self.step.arg(name) {
            Some(operand) => operand.as_int(),
            None => schema.parameters[schema.position(name)?].default.as_ref()?.as_int(),
        }
    }

    fn flag(&self, name: &str) -> bool {
        self.step.arg(name) == Some(&Operand::Literal(ArgKind::Bool(true).into()))
    }

    fn product(&self, name: &str) -> Option<i64> {
        self.step.arg(name)?.items().iter().try_fold(1i64, |product, item| product.checked_mul(item.as_int()?))
    }

    /// The dimension that an item of `indices` applies to. A mask takes as many as it has.
    fn indexed_axis(&self, position: usize) -> Option<i64> {
        let width = |item| match self.draft.tensor(item, self.results) {
            Some(mask) if matches!(mask.dtype, DType::Bool | DType::U8) => mask.rank() as i64,
            _ => 1,
        };
        Some(self.step.arg("indices")?.items()[..position].iter().map(width).sum())
    }
}

/// Cuts `total` into even shares along the input's last dimension, and describes each by its start and end.
fn shares(total: i64, input: &Input, describe: fn(i128, i128) -> i128) -> Option<Values> {
    let elements = input.shape.iter().copied().try_fold(1, i64::checked_mul).filter(|&elements| elements <= LISTED)?;
    let parts = i128::from(*input.shape.last()?);
    let bound = |part: i128| i128::from(total) * part / parts;
    let share = |place: i128| describe(bound(place % parts), bound(place % parts + 1)) as f64;
    Some(Values::Data((0..elements.into()).map(share).collect()))
}
