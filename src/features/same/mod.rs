//! Compares two sets of results. Start at [`same`]; `tensors` has the steps for one pair of tensors.

pub(crate) mod command;
pub(crate) mod report;
mod tensors;
mod tree;
mod verdict;

pub use tree::Tree;
pub use verdict::{Comparison, Cosine, Element, Rmse, Rule, Verdict, Worst};

use crate::engines::eval::Tensor;
use crate::ir::OrderedMap;
use crate::ir::names::uncompiled;

/// Compares `result` with `reference`, with the default options of [`Same`].
///
/// ```
/// use fxi::testing::{Tree, same};
///
/// let results = |weight: f64| vec![Tree::from("relu"), Tree::map([("weight", weight)])];
/// assert!(same(results(1.0), results(1.00019)).is_same());
/// assert_eq!(
///     same(results(1.0), results(1.0003)).to_string(),
///     "[1].weight fails [close]: 1 of 1 element differs, the worst at []: 1.0 against 1.0003\n"
/// );
/// ```
pub fn same(reference: impl Into<Tree>, result: impl Into<Tree>) -> Comparison {
    Same::new().compare(reference, result)
}

/// What counts as the same.
///
/// ```
/// // Twice as far from the true value as the reference is, is near enough.
/// let same = fxi::testing::Same::new().fp64_ref(1.0);
/// assert!(same.compare(1.01, 1.02).is_same());
/// assert_eq!(same.compare(1.01, 1.04).verdicts[0].rmse.unwrap().multiplier, 3.0);
/// ```
#[derive(Clone, Debug)]
pub struct Same {
    tol: f64,
    equal_nan: bool,
    exact_dtype: bool,
    ignore_non_fp: bool,
    cosine: bool,
    iou: Option<f64>,
    force_max_multiplier: bool,
    larger_multiplier_for_small: bool,
    model_names: bool,
    fp64_ref: Option<Tree>,
}

impl Default for Same {
    fn default() -> Same {
        Same {
            tol: Same::DEFAULT_TOL,
            equal_nan: false,
            exact_dtype: true,
            ignore_non_fp: false,
            cosine: false,
            iou: None,
            force_max_multiplier: false,
            larger_multiplier_for_small: false,
            model_names: false,
            fp64_ref: None,
        }
    }
}

impl Same {
    pub(crate) const DEFAULT_TOL: f64 = 1e-4;

    /// A tolerance of 1e-4, equal dtypes, and no NaNs.
    pub fn new() -> Same {
        Same::default()
    }

    /// Floats are close if `|reference − result| ≤ tol + tol·|result|`.
    pub fn tol(self, tol: f64) -> Same {
        Same { tol, ..self }
    }

    /// Makes a NaN close to a NaN.
    pub fn equal_nan(self, equal_nan: bool) -> Same {
        Same { equal_nan, ..self }
    }

    /// Without this, two float or two integer dtypes may differ, and a float reference is rounded to the result's.
    pub fn exact_dtype(self, exact_dtype: bool) -> Same {
        Same {
            exact_dtype,
            ..self
        }
    }

    /// Passes the elements of integer and boolean tensors unseen.
    pub fn ignore_non_fp(self, ignore_non_fp: bool) -> Same {
        Same {
            ignore_non_fp,
            ..self
        }
    }

    /// Passes floats that are not close if their cosine similarity is at least 0.99.
    pub fn cosine(self, cosine: bool) -> Same {
        Same { cosine, ..self }
    }

    /// Passes boolean tensors whose intersection over union is at least this, which is usually 0.99.
    pub fn iou(self, threshold: impl Into<Option<f64>>) -> Same {
        Same {
            iou: threshold.into(),
            ..self
        }
    }

    /// The same computation in `f64`. Floats that are not close pass if the result is about as near to it as the reference is.
    pub fn fp64_ref(self, fp64_ref: impl Into<Tree>) -> Same {
        Same {
            fp64_ref: Some(fp64_ref.into()),
            ..self
        }
    }

    /// Lets the result's error be 10 times the reference's.
    pub fn force_max_multiplier(self, force_max_multiplier: bool) -> Same {
        Same {
            force_max_multiplier,
            ..self
        }
    }

    /// Lets the result's error be 10 times the reference's for up to 10 elements, and 8 times for up to 500.
    pub fn larger_multiplier_for_small(self, larger_multiplier_for_small: bool) -> Same {
        Same {
            larger_multiplier_for_small,
            ..self
        }
    }

    /// Reads keys as a model's names: a leading `_orig_mod.` is ignored, and a gradient (`grad_NAME` or `NAME.grad`)
    /// that is absent or `None` equals zeros.
    pub fn model_names(self, model_names: bool) -> Same {
        Same {
            model_names,
            ..self
        }
    }

    /// Compares every value, whether or not an earlier one differs.
    pub fn compare(&self, reference: impl Into<Tree>, result: impl Into<Tree>) -> Comparison {
        let mut verdicts = Vec::new();
        self.walk(
            "",
            [Some(&reference.into()), Some(&result.into())],
            self.fp64_ref.as_ref(),
            &mut verdicts,
        );
        Comparison { verdicts }
    }

    fn walk(
        &self,
        path: &str,
        pair: [Option<&Tree>; 2],
        fp64: Option<&Tree>,
        verdicts: &mut Vec<Verdict>,
    ) {
        let verdict = |rule, passed| {
            Verdict::new(
                path,
                rule,
                passed,
                pair.map(|side| side.map_or("absent".into(), Tree::describe)),
            )
        };
        match (pair, pair.map(|side| side?.to_tensor())) {
            (_, [Some(reference), Some(result)]) => {
                let fp64 = fp64.and_then(Tree::to_tensor);
                verdicts.push(self.tensors(
                    verdict(Rule::Shape, false),
                    &reference,
                    &result,
                    fp64.as_ref(),
                ));
            }
            ([Some(Tree::List(ours)), Some(Tree::List(theirs))], _)
                if ours.len() == theirs.len() =>
            {
                for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
                    let fp64 = if let Some(Tree::List(items)) = fp64 {
                        items.get(index)
                    } else {
                        None
                    };
                    self.walk(
                        &format!("{path}[{index}]"),
                        [Some(ours), Some(theirs)],
                        fp64,
                        verdicts,
                    );
                }
            }
            ([Some(Tree::Map(_)), Some(Tree::Map(_))], _) => {
                self.walk_members(path, pair, fp64, verdicts);
            }
            (
                [
                    Some(ours @ (Tree::None | Tree::Bool(_) | Tree::Int(_) | Tree::Str(_))),
                    Some(theirs),
                ],
                _,
            ) => {
                verdicts.push(verdict(Rule::Equal, ours == theirs));
            }
            _ => verdicts.push(verdict(Rule::Structure, false)),
        }
    }

    fn walk_members(
        &self,
        path: &str,
        pair: [Option<&Tree>; 2],
        fp64: Option<&Tree>,
        verdicts: &mut Vec<Verdict>,
    ) {
        let [ours, theirs, exact] = [pair[0], pair[1], fp64].map(|side| self.members(side));
        for key in ours
            .keys()
            .chain(theirs.keys().filter(|key| !ours.contains_key(*key)))
        {
            let mut pair = [ours.get(key).copied(), theirs.get(key).copied()];
            let zeros;
            if self.model_names && (key.starts_with("grad_") || key.ends_with(".grad")) {
                zeros = pair
                    .iter()
                    .find_map(|side| zeros_like((*side)?))
                    .unwrap_or(Tree::None);
                pair = pair.map(|side| {
                    side.filter(|side| !matches!(side, Tree::None))
                        .or(Some(&zeros))
                });
            }
            self.walk(
                &Tree::path_to(path, key),
                pair,
                exact.get(key).copied(),
                verdicts,
            );
        }
    }

    fn members<'a>(&self, tree: Option<&'a Tree>) -> OrderedMap<&'a str, &'a Tree> {
        let mut found = OrderedMap::default();
        if let Some(Tree::Map(members)) = tree {
            let keys: rustc_hash::FxHashSet<&str> = members.iter().map(|(key, _)| &**key).collect();
            // A name that is there with and without the prefix keeps it, or one of the two would go unseen.
            let bare = |key: &'a str| {
                Some(uncompiled(key)).filter(|bare| self.model_names && !keys.contains(bare))
            };
            found.extend(
                members
                    .iter()
                    .map(|(key, member)| (bare(key).unwrap_or(key), member)),
            );
        }
        found
    }
}

fn zeros_like(tree: &Tree) -> Option<Tree> {
    let tensor = tree.to_tensor()?;
    Some(Tensor::from_i64(tensor.dtype(), tensor.shape(), &vec![0; tensor.numel()]).into())
}
