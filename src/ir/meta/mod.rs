//! Facts about tensors, apart from their data: dtypes, devices and layouts. Start at [`TensorType`].
//!
//! Strides are those of real execution. Where they depend on something that is not known, they
//! are `None`: nothing here assumes that a tensor is contiguous.

mod device;
mod dtype;
pub(crate) mod elementwise;
mod layout;
pub(crate) mod promote;
mod tensor;
mod value;
pub(crate) mod view;

pub use device::Device;
pub(crate) use dtype::Category;
pub use dtype::DType;
pub use layout::MemoryFormat;
pub(crate) use layout::dense_strides;
pub(crate) use tensor::{Dims, Storage};
pub use tensor::{StorageId, TensorType};
pub use value::Value;
