//! What a graph costs, whether it fits, and whether its ranks agree.
//!
//! | To | Start at |
//! |---|---|
//! | count FLOPs, bytes moved and live memory | [`cost()`] |
//! | give symbols values | [`bind`] |
//! | supply data-dependent values by rule, or add a kind of rule | [`dry_run`] |

mod advice;
pub(crate) mod binding;
pub(crate) mod calls;
pub(crate) mod collective;
pub(crate) mod cost;
pub mod dry_run;
pub(crate) mod dtensor;
mod folding;
pub(crate) mod lowering;
pub(crate) mod ranks;
mod scope;
mod site;
pub(crate) mod sizing;
pub(crate) mod units;

pub(crate) use advice::advise;
pub use binding::{Bound, bind};
pub use cost::{Cost, Peak, Phase, Role, Step, Storage, cost};
pub use scope::Scope;
pub(crate) use scope::Scopes;
pub use site::Site;
