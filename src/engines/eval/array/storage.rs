//! The memory that views share: making it, computing what is deferred, reading it and writing to it.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::buffer::{Buffer, items};
use super::memory::collected;
use super::program::{Program, Source, Work};
use super::reduce::reading_order;
use super::walk::Access;
use super::{
    Accelerator, Array, Native, Signs, Sizes, extent, fastest_first, is_dense, item_size, machine,
    packed, row_major, same_places,
};
use crate::ir::meta::DType;

/// Work that costs no more than this is done again for each reader, which is quicker than storing it.
const CHEAP: usize = 6;

#[derive(Debug)]
pub(super) struct Storage {
    contents: Mutex<Contents>,
    bytes: AtomicUsize,
    writes: AtomicU64,
}

#[derive(Clone, Debug)]
enum Contents {
    Stored(Arc<Buffer>),
    Deferred(Arc<Deferred>),
}

/// A program whose results fill a storage without gaps.
#[derive(Debug)]
struct Deferred {
    program: Program,
    dtype: DType,
    shape: Sizes,
    strides: Sizes,
}

impl Storage {
    fn new(contents: Contents, bytes: usize) -> Arc<Storage> {
        Arc::new(Storage {
            contents: Mutex::new(contents),
            bytes: bytes.into(),
            writes: AtomicU64::new(0),
        })
    }

    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn contents(&self) -> Contents {
        self.lock().clone()
    }
}

/// The elements of an array in row-major order, borrowed if they lie that way. Take the slice once, outside a loop.
pub(crate) struct Elements<T> {
    buffer: Arc<Buffer>,
    range: Range<usize>,
    item: PhantomData<T>,
}

impl<T: bytemuck::Pod> Elements<T> {
    /// A copy to work on, if there is room for it.
    pub(crate) fn copied(&self) -> Vec<T> {
        collected(self.iter().copied())
    }
}

impl<T: bytemuck::Pod> Deref for Elements<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        items(self.buffer.bytes())
            .get(self.range.clone())
            .unwrap_or_default()
    }
}

impl Array {
    pub(super) fn stored(buffer: Buffer, dtype: DType, shape: &[usize]) -> Array {
        let bytes = buffer.len();
        let storage = Storage::new(Contents::Stored(Arc::new(buffer)), bytes);
        Array {
            storage,
            dtype,
            shape: shape.into(),
            strides: row_major(shape),
            offset: 0,
            signs: Signs::default(),
            label: None,
        }
    }

    /// `strides` are dense.
    pub(super) fn deferred(
        program: Program,
        dtype: DType,
        shape: &[usize],
        strides: Sizes,
    ) -> Array {
        let deferred = Deferred {
            program,
            dtype,
            shape: shape.into(),
            strides: strides.clone(),
        };
        let bytes = shape
            .iter()
            .fold(item_size(dtype), |bytes, &size| bytes.saturating_mul(size));
        let storage = Storage::new(Contents::Deferred(Arc::new(deferred)), bytes);
        Array {
            storage,
            dtype,
            shape: shape.into(),
            strides,
            offset: 0,
            signs: Signs::default(),
            label: None,
        }
    }

    pub(crate) fn from_vec<T: Native>(items: Vec<T>, shape: &[usize]) -> Array {
        debug_assert_eq!(items.len(), shape.iter().product::<usize>());
        Array::stored(Buffer::on_host(T::carried(items)), T::DTYPE, shape)
    }

    pub(crate) fn vector<T: Native>(items: impl IntoIterator<Item = T>) -> Array {
        Array::owning(collected(items))
    }

    /// As [`Array::vector`], without a copy.
    pub(crate) fn owning<T: Native>(items: Vec<T>) -> Array {
        let length = items.len();
        Array::from_vec(items, &[length])
    }

    /// A contiguous array whose zeroed bytes `fill` gets to write.
    pub(crate) fn from_bytes<E>(
        dtype: DType,
        shape: &[usize],
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Array, E> {
        let mut buffer = Buffer::zeroed(dtype, shape.iter().product());
        fill(buffer.bytes_mut()).map(|()| Array::stored(buffer, dtype, shape))
    }

    /// Zeros in any layout, with a storage that is just large enough.
    pub(crate) fn blank(dtype: DType, shape: &[usize], strides: &[usize], offset: usize) -> Array {
        let length = offset.saturating_add(extent(shape, strides));
        Array::stored(Buffer::zeroed(dtype, length), dtype, &[length]).view(shape, strides, offset)
    }

    pub(crate) fn storage_bytes(&self) -> usize {
        self.storage.bytes.load(Ordering::Relaxed)
    }

    /// How often the storage has been written to.
    pub(crate) fn writes(&self) -> u64 {
        self.storage.writes.load(Ordering::Relaxed)
    }

    /// The same view of a copy of the whole storage. The bytes are shared until one of the two is written to.
    pub(crate) fn copy(&self) -> Array {
        Array {
            storage: Storage::new(self.storage.contents(), self.storage_bytes()),
            ..self.clone()
        }
    }

    /// This view, of the storage of `other`.
    pub(crate) fn moved_to(&self, other: &Array) -> Array {
        Array {
            storage: other.storage.clone(),
            ..self.clone()
        }
    }

    /// The storage's buffer, which is computed now if it was deferred.
    pub(super) fn buffer(&self) -> Arc<Buffer> {
        self.buffer_preferring(None)
    }

    /// A program runs where its operands are, and else on `accelerator`.
    fn buffer_preferring(&self, accelerator: Option<&Arc<Accelerator>>) -> Arc<Buffer> {
        let deferred = match self.storage.contents() {
            Contents::Stored(buffer) => return buffer,
            Contents::Deferred(deferred) => deferred,
        };
        let Deferred {
            program,
            dtype,
            shape,
            strides,
        } = &*deferred;
        let whole = self.view(shape, strides, 0).reinterpreted(*dtype);
        let on_device = program
            .accelerator()
            .as_ref()
            .or(accelerator)
            .and_then(|device| device.execute(program, &whole));
        let buffer = Arc::new(on_device.unwrap_or_else(|| {
            let mut buffer = Buffer::zeroed(*dtype, whole.numel());
            machine::execute(program, &whole, buffer.bytes_mut());
            buffer
        }));
        *self.storage.lock() = Contents::Stored(buffer.clone());
        buffer
    }

    /// Puts the storage on a device if it can lie there, and says whether it was on the CPU.
    pub(crate) fn move_to(&self, accelerator: &Arc<Accelerator>) -> bool {
        let buffer = self.buffer_preferring(Some(accelerator));
        let was_on_host = buffer.resident().is_none() && buffer.len() > 0;
        if was_on_host && let Some(copy) = accelerator.upload(&buffer, self.dtype.real()) {
            *self.storage.lock() = Contents::Stored(Arc::new(copy));
        }
        was_on_host
    }

    /// Does whatever work is deferred.
    pub(crate) fn compute(&self) -> &Array {
        self.buffer();
        self
    }

    /// Computes the values, and makes sure that the CPU has them.
    pub(crate) fn fetched(&self) -> &Array {
        self.buffer().host();
        self
    }

    /// Prepares for being read several times.
    pub(crate) fn shared(self) -> Array {
        if let Contents::Deferred(deferred) = self.storage.contents()
            && deferred.program.cost() > CHEAP
        {
            let Deferred {
                program,
                dtype,
                shape,
                strides,
            } = &*deferred;
            let order = reading_order(program, &self.view(shape, strides, 0));
            // What comes from a convolution has the channels last, and the next one wants them so.
            if shape.len() > 3
                && order[0] == 1
                && fastest_first(strides) != order
                && program.accelerator().is_none()
            {
                let stored = Array::deferred(program.clone(), *dtype, shape, packed(shape, order));
                let read =
                    Array::deferred(stored.compute().program(), *dtype, shape, strides.clone());
                *self.storage.lock() = read.storage.contents();
            } else {
                self.compute();
            }
        }
        self
    }

    /// The program that gives each element. The dtype is not complex.
    pub(super) fn program(&self) -> Program {
        if self.shape.contains(&0) {
            return Program::leaf(Work::Constant(0), self.dtype.lane());
        }
        if self.signs.negated {
            return self.as_stored().negated().program();
        }
        if let Contents::Deferred(deferred) = self.storage.contents()
            && let Deferred { program, dtype, shape, strides } = &*deferred
            && *dtype == self.dtype
            // A view that repeats elements would repeat their work.
            && (self.numel() <= shape.iter().product() || program.steps.len() == 1 || program.is_uniform())
            && let Some(program) = program.seen_as(shape, strides, self)
        {
            return program;
        }
        let source = Source {
            buffer: self.buffer(),
            dtype: self.dtype,
        };
        Program::leaf(
            Work::Load(source, Access::new(&self.shape, &self.strides, self.offset)),
            self.dtype.lane(),
        )
    }

    /// The same values in a new storage with these strides.
    pub(crate) fn laid_out(&self, strides: &[usize], offset: usize) -> Array {
        let is_same = self.offset == offset && same_places(&self.shape, &self.strides, strides);
        if is_same
            && !self.signs.any()
            && self.storage_bytes()
                == (offset + extent(&self.shape, strides)) * item_size(self.dtype)
        {
            return Array {
                strides: strides.into(),
                ..self.copy()
            };
        }
        if offset == 0 && is_dense(&self.shape, strides) && !self.dtype.is_complex() {
            return Array::deferred(self.program(), self.dtype, &self.shape, strides.into());
        }
        let blank = Array::blank(self.dtype, &self.shape, strides, offset);
        blank.write(self);
        blank.copy()
    }

    /// Converts and broadcasts `value`, and writes it to this view's places in its storage.
    pub(crate) fn write(&self, value: &Array) {
        if self.signs.any() {
            return self
                .as_stored()
                .write(&value.to(self.dtype).toggled(self.signs));
        }
        self.storage.writes.fetch_add(1, Ordering::Relaxed);
        let value = value.to(self.dtype).expand(&self.shape);
        if self.dtype.is_complex() {
            return self.pairs().write(&value.pairs());
        }
        let mut program = value.program();
        if self.numel() * item_size(self.dtype) == self.storage_bytes()
            && is_dense(&self.shape, &self.strides)
        {
            let whole = Array::deferred(program, self.dtype, &self.shape, self.strides.clone());
            *self.storage.lock() = whole.storage.contents();
            return;
        }
        if self.numel() == 0 {
            return;
        }
        let accelerator = program.accelerator();
        let mut buffer = self.buffer_preferring(accelerator.as_ref());
        let accelerator = accelerator
            .as_ref()
            .or(buffer.resident().map(|own| &own.accelerator));
        // The storage has one reference, and this function another.
        let is_shared = Arc::strong_count(&buffer) > 2;
        if let Some(written) =
            accelerator.and_then(|device| device.write(&program, self, &buffer, is_shared))
        {
            *self.storage.lock() = Contents::Stored(Arc::new(written));
            return;
        }
        // A program that held on to this buffer would make the write copy all of it.

        if program.steps.iter().any(|step| {
            step.work
                .source()
                .is_some_and(|read| Arc::ptr_eq(&read.buffer, &buffer))
        }) {
            program = Array::deferred(program, self.dtype, &self.shape, row_major(&self.shape))
                .compute()
                .program();
        }
        drop(value);
        *self.storage.lock() = Contents::Stored(Arc::new(Buffer::zeroed(self.dtype, 0)));
        machine::execute(&program, self, Arc::make_mut(&mut buffer).bytes_mut());
        *self.storage.lock() = Contents::Stored(buffer);
    }

    /// Another view from the same offset. The storage grows if it must, and what is new is zero.
    pub(crate) fn resized(&self, shape: &[usize], strides: &[usize]) -> Array {
        let (length, size) = (self.offset + extent(shape, strides), item_size(self.dtype));
        if length * size > self.storage_bytes() {
            let mut buffer = Buffer::zeroed(self.dtype, length);
            buffer.bytes_mut()[..self.storage_bytes()].copy_from_slice(self.buffer().bytes());
            *self.storage.lock() = Contents::Stored(Arc::new(buffer));
            self.storage.bytes.store(length * size, Ordering::Relaxed);
        }
        self.view(shape, strides, self.offset)
    }

    /// The elements, converted.
    pub(crate) fn values<T: Native>(&self) -> Elements<T> {
        let flat = self.to(T::DTYPE).contiguous();
        Elements {
            buffer: flat.buffer(),
            range: flat.offset..flat.offset + flat.numel(),
            item: PhantomData,
        }
    }

    /// The whole storage, whose elements are `T` already.
    pub(crate) fn storage_values<T: Native>(&self) -> Elements<T> {
        Elements {
            buffer: self.buffer(),
            range: 0..self.storage_bytes() / size_of::<T>(),
            item: PhantomData,
        }
    }

    pub(crate) fn bytes(&self) -> Elements<u8> {
        let (flat, size) = (self.contiguous(), item_size(self.dtype));
        Elements {
            buffer: flat.buffer(),
            range: flat.offset * size..(flat.offset + flat.numel()) * size,
            item: PhantomData,
        }
    }

    /// The first element, or 0 if there is none.
    pub(crate) fn item<T: Native>(&self) -> T {
        if self.numel() == 0 {
            T::from_f64(0.0)
        } else {
            self.view(&[], &[], self.offset).values()[0]
        }
    }
}
