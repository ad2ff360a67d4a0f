//! What tests of graphs and of passes need. Each function returns data.
//!
//! | To | Start at | Needs the feature `eval` |
//! |---|---|---|
//! | take the noise out of a dump | [`normalize`], [`Normalizer`] | |
//! | hold a graph to a file | [`assert_snapshot`], [`Snapshot`] | |
//! | count frames and calls | [`count`], [`Expected`] | |
//! | run tests under several settings | [`Variants`] | |
//! | shrink a failing graph | [`Reducer`] | |
//! | make a graph return a loss | [`with_scalar_loss`] | |
//! | take the loss of values | `scalar_loss` | yes |
//! | compare results | `same`, `Same` | yes |
//! | compare graphs | `equiv`, `Equiv`, `assert_equivalent` | yes |
//! | apply rules, and check each application | `rewrite`, `Rewriter` | yes |

#[cfg(feature = "eval")]
pub use crate::engines::equivalence::{EdgeKind, Grade, Side};
#[cfg(feature = "eval")]
pub use crate::engines::rules::rewrite::CleanUp;
pub use crate::features::count::{Count, Expected, Unmet, count};
#[cfg(feature = "eval")]
pub use crate::features::equiv::{
    Edge, Equiv, Equivalence, Parting, RunError, Speedup, Subject, assert_equivalent, equiv,
};
#[cfg(feature = "eval")]
pub use crate::features::loss::scalar_loss;
pub use crate::features::loss::with_scalar_loss;
pub use crate::features::normalize::snapshot::{Snapshot, SnapshotError, assert_snapshot};
pub use crate::features::normalize::{Normalizer, normalize};
pub use crate::features::reduce::{Reducer, Reduction};
#[cfg(feature = "eval")]
pub use crate::features::rewrite::{Applied, Refusal, RewriteError, Rewriter, Rewritten, rewrite};
#[cfg(feature = "eval")]
pub use crate::features::same::{
    Comparison, Cosine, Element, Rmse, Rule, Same, Tree, Verdict, Worst, same,
};
pub use crate::features::variants::{Case, Ending, Setting, Variants};
