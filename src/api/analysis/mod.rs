//! What a graph costs, whether it fits, and whether its ranks agree.
//!
//! | To | Start at |
//! |---|---|
//! | count FLOPs, bytes moved and live memory | [`cost()`] |
//! | give symbols values | [`bind`] |
//! | supply data-dependent values by rule, or add a kind of rule | [`dry_run`] |

pub mod dry_run;

pub use crate::engines::binding::{Bound, bind};
pub use crate::engines::cost::{Cost, Peak, Phase, Role, Step, Storage, cost};
pub use crate::engines::scope::Scope;
pub use crate::infer::Site;
