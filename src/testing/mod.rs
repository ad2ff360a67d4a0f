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
//! | compare graphs | `equiv`, `Equiv` | yes |

mod count;
#[cfg(feature = "eval")]
mod equiv;
mod loss;
mod normalize;
mod reduce;
#[cfg(feature = "eval")]
mod same;
mod snapshot;
mod variants;

pub use count::{Count, Expected, Unmet, count};
#[cfg(feature = "eval")]
pub use equiv::{Equiv, Equivalence, Parting, RunError, Side, Speedup, Subject, equiv};
#[cfg(feature = "eval")]
pub use loss::scalar_loss;
pub use loss::with_scalar_loss;
pub use normalize::{Normalizer, normalize};
pub use reduce::{Reducer, Reduction};
#[cfg(feature = "eval")]
pub use same::{Comparison, Cosine, Element, Rmse, Rule, Same, Tree, Verdict, Worst, same};
pub use snapshot::{Snapshot, SnapshotError, assert_snapshot};
pub use variants::{Case, Ending, Setting, Variants};
