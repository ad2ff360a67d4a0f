//! Numbers the storages of a graph, and refuses tensors that could not exist.

use crate::base::diag::{Code, Diagnostic};
use crate::base::limits;
use crate::ir::Node;
use crate::ir::meta::{Storage, StorageId, Value};
use crate::ir::sym::Dim;

#[derive(Debug, Default)]
pub(super) struct Storages {
    count: u32,
}

impl Storages {
    fn next(&mut self, bytes: Option<i64>) -> Storage {
        self.count = self.count.wrapping_add(1);
        Storage::Known {
            id: StorageId(self.count),
            bytes,
        }
    }

    /// Sets so many ids aside, and gives the first.
    pub(super) fn reserve(&mut self, count: u32) -> StorageId {
        let first = StorageId(self.count.wrapping_add(1));
        self.count = self.count.wrapping_add(count);
        first
    }

    /// Gives an input a storage of its own, whose size no dump tells.
    pub(super) fn input(&mut self, mut value: Value) -> Value {
        value.for_each_tensor(&mut |tensor| {
            (tensor.storage, tensor.offset) = (self.next(None), Dim::ZERO)
        });
        value
    }

    /// Gives each tensor that `node` has just made a storage.
    pub(super) fn allocate(&mut self, value: &mut Value, node: &Node) -> Result<(), Diagnostic> {
        let mut overflows = matches!(value, Value::Int(Dim::OVERFLOW));
        let mut rank = 0;
        value.for_each_tensor(&mut |tensor| {
            overflows |= tensor.overflows();
            rank = rank.max(tensor.rank());
            if let Storage::New { tight } = tensor.storage {
                tensor.storage = self.next(tensor.spanned_bytes().as_int().filter(|_| tight));
            }
        });
        if overflows {
            let finding = Diagnostic::new(
                Code::SizeOverflow,
                format!("`{}` is too large to exist", node.name()),
            );
            Err(finding.label(node.target_span, "the result overflows 64 bits"))
        } else if rank > limits::RANK {
            let message = format!(
                "`{}` has {rank} dimensions, and the limit is {}",
                node.name(),
                limits::RANK
            );
            Err(Diagnostic::new(Code::LimitExceeded, message)
                .label(node.target_span, "too many dimensions"))
        } else {
            Ok(())
        }
    }
}
