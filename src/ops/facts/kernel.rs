//! How PyTorch's kernel treats its operands, where no schema says so.

#[derive(Clone, Copy, Debug)]
pub(crate) enum KernelFact {}

facts! {}
