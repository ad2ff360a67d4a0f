//! Runs graphs on real numbers. Start at [`Runner`], and at [`Generator`] for inputs.
//!
//! Invariants:
//! - The shape rules decide each result's dtype, shape, strides and aliasing. Kernels give only values.
//! - What cannot run is reported before anything is computed.
//! - A run never changes the caller's inputs, and its results do not depend on the number of threads.

mod array;
mod data;
mod error;
mod file;
mod inputs;
mod interpret;
mod kernels;
mod partitioned;
mod random;
mod runner;
mod stored;
mod tensor;
mod training;

pub use data::{Data, NamedData};
pub use error::Error;
pub(crate) use error::within_memory;
pub use inputs::Generator;
pub(crate) use inputs::value_name;
pub(crate) use interpret::Harmless;
pub(crate) use kernels::has_kernel;
pub(crate) use runner::Timing;
pub use runner::{Backend, Outcome, Runner};
pub(crate) use stored::Stored;
pub use tensor::Tensor;
pub(crate) use tensor::{Statistics, unravel};
pub use training::Step;
pub(crate) use training::{backward_inputs, returned, returned_names};

/// The seed of generated inputs and of random operators, unless another is given.
pub(crate) const DEFAULT_SEED: u64 = 1337;
