//! Calls and types spelt out as words, so that work on equal ones is done once.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::meta::{Storage, Value};
use super::sym::Dim;
use super::{Arg, ArgKind, Node, NodeId};

/// All that has been hashed into it, with nothing lost. So equal fingerprints are of equal things.
#[derive(Debug, Default)]
pub(crate) struct Fingerprint(Vec<u64>);

/// Adds what stands for an operand, or gives `None` if nothing can.
type Operands<'a> = &'a mut dyn FnMut(&mut Fingerprint, NodeId) -> Option<()>;

impl Hasher for Fingerprint {
    fn finish(&self) -> u64 {
        unreachable!("a fingerprint is compared whole")
    }

    fn write(&mut self, bytes: &[u8]) {
        let word = |chunk: &[u8]| {
            chunk
                .iter()
                .fold(0, |word, &byte| word << 8 | u64::from(byte))
        };
        self.0.push(bytes.len() as u64);
        self.0.extend(bytes.chunks(8).map(word));
    }

    fn write_u8(&mut self, number: u8) {
        self.0.push(number.into());
    }

    fn write_u32(&mut self, number: u32) {
        self.0.push(number.into());
    }

    fn write_u64(&mut self, number: u64) {
        self.0.push(number);
    }

    fn write_usize(&mut self, number: usize) {
        self.0.push(number as u64);
    }
}

impl Fingerprint {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.0
    }

    pub(crate) fn add(&mut self, item: impl Hash) {
        item.hash(self);
    }

    /// `None` if an argument is an object or the like, which is too rare to be worth it.
    pub(crate) fn add_arguments(&mut self, node: &Node, operands: Operands<'_>) -> Option<()> {
        self.add_items(&node.args, operands)?;
        self.add(node.keywords.len());
        node.keywords().try_for_each(|(name, arg)| {
            self.add(name);
            self.add_argument(arg, operands)
        })
    }

    fn add_items(&mut self, items: &[Arg], operands: Operands<'_>) -> Option<()> {
        self.add(items.len());
        items
            .iter()
            .try_for_each(|item| self.add_argument(item, operands))
    }

    fn add_argument(&mut self, arg: &Arg, operands: Operands<'_>) -> Option<()> {
        self.add(std::mem::discriminant(&arg.kind));
        match &arg.kind {
            &ArgKind::Node(id) => operands(self, id)?,
            ArgKind::None => {}
            ArgKind::Bool(value) => self.add(value),
            ArgKind::Int(value) => self.add(value),
            ArgKind::Float(value) => self.add(value.to_bits()),
            ArgKind::Str(text) | ArgKind::Global(text) => self.add(text),
            ArgKind::DType(dtype) => self.add(dtype),
            ArgKind::Device(device) => self.add(device),
            ArgKind::MemoryFormat(format) => self.add(format),
            ArgKind::List(items) | ArgKind::Tuple(items) => self.add_items(items, operands)?,
            _ => return None,
        }
        Some(())
    }

    /// All but which storage a tensor has. `None` for a value that is known only by its text.
    pub(crate) fn add_type(&mut self, value: &Value) -> Option<()> {
        self.add(std::mem::discriminant(value));
        match value {
            Value::Unknown | Value::None => {}
            Value::Int(size) => self.add(size),
            Value::Tensor(tensor) => {
                self.add((
                    tensor.dtype,
                    tensor.device,
                    tensor.offset,
                    std::mem::discriminant(&tensor.storage),
                ));
                match tensor.storage {
                    Storage::Known { bytes, .. } => self.add(bytes),
                    Storage::New { tight } => self.add(tight),
                    Storage::Unknown => {}
                }
                self.add_dims(Some(&tensor.shape));
                self.add_dims(tensor.strides.as_deref());
            }
            Value::Tuple(items) => {
                self.add(items.len());
                items.iter().try_for_each(|item| self.add_type(item))?;
            }
            Value::Condition(_) | Value::Float(_) | Value::Opaque(_) => return None,
        }
        Some(())
    }

    /// One word for each plain size, which is never negative.
    pub(crate) fn add_dims(&mut self, dims: Option<&[Dim]>) {
        self.add(dims.map_or(usize::MAX, <[Dim]>::len));
        for dim in dims.unwrap_or_default() {
            match dim.as_int() {
                Some(size @ 0..) => self.add(size),
                _ => self.add((-1i64, dim)),
            }
        }
    }
}

/// What has been worked out, by the fingerprint of what it was worked out from.
pub(crate) type ByFingerprint<T> = FxHashMap<Box<[u64]>, T>;
