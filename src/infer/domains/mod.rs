//! Which values a graph's inputs should hold, judged by how the graph uses them. Start at [`Site::needs`].
//!
//! The facts are those of `ops::facts::values`. [`needs`] applies them to one call, and [`trace`] carries
//! what a call needs back to the inputs: positions in [`indices`], and everything else in `plausible`.
//!
//! [`Site::needs`]: super::Site::needs

pub(crate) mod indices;
mod needs;
#[cfg(feature = "eval")]
pub(crate) mod plausible;
mod trace;
mod values;

#[cfg(feature = "eval")]
pub(crate) use trace::Traced;
pub use values::Values;
