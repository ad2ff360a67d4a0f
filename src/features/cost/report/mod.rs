//! What a graph costs, as text, JSON, charts and exported timelines.

pub(crate) mod chart;
pub(crate) mod export;
pub(crate) mod json;
pub(crate) mod memory;
pub(crate) mod time;
pub(crate) mod totals;

pub(crate) use crate::output::costed::Costed;
use crate::output::figures::shape_of;
