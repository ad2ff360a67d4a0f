//! The three types that all arithmetic is done in, and how each dtype is read into and written from them.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;
use candle_core::CpuStorage;

use super::buffer::{items, items_mut};
use super::lanes::vectorised;
use super::narrow_float::{decode_f8, decode_f16, encode_f8, encode_f16};
use super::walk::Walk;
use crate::ir::meta::DType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    F32,
    F64,
    I64,
}

impl DType {
    /// Booleans are 0 and 1 among the floats, because masks mostly meet floats.
    pub(crate) fn lane(self) -> Lane {
        match self.real() {
            DType::F64 => Lane::F64,
            DType::Bool => Lane::F32,
            other if other.is_float() && other != DType::F4E2M1FnX2 => Lane::F32,
            _ => Lane::I64,
        }
    }

    /// The dtype of the steps within one operator: narrow floats are rounded only at its end.
    pub(crate) fn wide(self) -> DType {
        if self.is_float() && self.lane() == Lane::F32 {
            DType::F32
        } else {
            self
        }
    }
}

/// The Rust type of a [`Lane`].
pub(crate) trait Native:
    Pod
    + Send
    + Sync
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    const DTYPE: DType;
    fn from_f64(value: f64) -> Self;
    fn carried(items: Vec<Self>) -> CpuStorage;
    /// Sums and products that wrap around, as integers do in PyTorch.
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// A NaN wins, here and in [`Native::least`].
    #[inline(always)]
    fn greatest(self, other: Self) -> Self {
        if (other > self) | other.is_nan() {
            other
        } else {
            self
        }
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        if (other < self) | other.is_nan() {
            other
        } else {
            self
        }
    }
}

macro_rules! native {
    ($($ty:ty: $name:ident $plus:ident $times:ident,)+) => {$(
        impl Native for $ty {
            const DTYPE: DType = DType::$name;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $ty
            }

            fn carried(items: Vec<Self>) -> CpuStorage {
                CpuStorage::$name(items)
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.$times(other)
            }
        }
    )+};
}

native! {
    f32: F32 add mul,
    f64: F64 add mul,
    i64: I64 wrapping_add wrapping_mul,
}

/// Evaluates an expression with `$T` as the Rust type of a dtype's lane.
macro_rules! by_lane {
    ($dtype:expr, $T:ident => $body:expr) => {
        match $dtype.lane() {
            $crate::engines::eval::array::Lane::F32 => {
                type $T = f32;
                $body
            }
            $crate::engines::eval::array::Lane::F64 => {
                type $T = f64;
                $body
            }
            $crate::engines::eval::array::Lane::I64 => {
                type $T = i64;
                $body
            }
        }
    };
}
pub(crate) use by_lane;

/// Calls a function with a dtype's decoder and encoder before its other arguments. An encoder gets
/// only values that the dtype holds.
macro_rules! with_codec {
    ($dtype:expr, $function:ident($($argument:expr),*)) => {
        match ($dtype, $dtype.item_size()) {
            (DType::F32, _) => $function(|x: f32| x, |x| x, $($argument),*),
            (DType::F64, _) => $function(|x: f64| x, |x| x, $($argument),*),
            (DType::BF16, _) => $function(
                |x: u16| f32::from_bits(u32::from(x) << 16),
                |x| (x.to_bits() >> 16) as u16,
                $($argument),*
            ),
            (DType::F16, _) => $function(decode_f16, encode_f16, $($argument),*),
            (DType::Bool, _) => $function(|x: u8| if x == 0 { 0f32 } else { 1.0 }, |x| u8::from(x != 0.0), $($argument),*),
            (dtype, 1) if dtype.lane() == Lane::F32 =>
                $function(|x| decode_f8(dtype, x), |x| encode_f8(dtype, x), $($argument),*),
            (DType::I8, _) => $function(|x: i8| i64::from(x), |x| x as i8, $($argument),*),
            (DType::I16, _) => $function(|x: i16| i64::from(x), |x| x as i16, $($argument),*),
            (DType::I32, _) => $function(|x: i32| i64::from(x), |x| x as i32, $($argument),*),
            (_, 1) => $function(|x: u8| i64::from(x), |x| x as u8, $($argument),*),
            (_, 2) => $function(|x: u16| i64::from(x), |x| x as u16, $($argument),*),
            (_, 4) => $function(|x: u32| i64::from(x), |x| x as u32, $($argument),*),
            _ => $function(|x: i64| x, |x| x, $($argument),*),
        }
    };
}

/// Fills `lanes` with the elements that `walk` visits from `start` on.
pub(super) fn load(dtype: DType, memory: &[u8], walk: &Walk, start: usize, lanes: &mut [u8]) {
    fn typed<T: Pod, L: Pod>(
        decode: impl Fn(T) -> L,
        _: impl Fn(L) -> T,
        memory: &[u8],
        (walk, start): (&Walk, usize),
        lanes: &mut [u8],
    ) {
        let (memory, lanes, stride) = (items::<T>(memory), items_mut::<L>(lanes), walk.stride());
        if !walk.tile.is_empty() {
            let mut first = start % walk.tile.len();
            for (range, address) in walk.runs(start, lanes.len()) {
                let offsets = &walk.tile[std::mem::take(&mut first)..];
                for (lane, offset) in lanes[range].iter_mut().zip(offsets) {
                    *lane = decode(memory[(address + offset) as usize]);
                }
            }
            return;
        }
        vectorised!(for (range, address) in walk.runs(start, lanes.len()) {
            let run = &mut lanes[range];
            if stride == 1 {
                let source = &memory[address as usize..][..run.len()];
                for (lane, &item) in run.iter_mut().zip(source) {
                    *lane = decode(item);
                }
            } else if stride == 0 {
                run.fill(decode(memory[address as usize]));
            } else {
                for (step, lane) in run.iter_mut().enumerate() {
                    *lane = decode(memory[(address + step as i64 * stride) as usize]);
                }
            }
        })
    }
    with_codec!(dtype, typed(memory, (walk, start), lanes))
}

/// The reverse of [`load`]. `memory` begins at the element `base`.
pub(super) fn store(
    dtype: DType,
    memory: &mut [u8],
    base: usize,
    walk: &Walk,
    start: usize,
    lanes: &[u8],
) {
    fn typed<T: Pod, L: Pod>(
        _: impl Fn(T) -> L,
        encode: impl Fn(L) -> T,
        (memory, base): (&mut [u8], usize),
        (walk, start): (&Walk, usize),
        lanes: &[u8],
    ) {
        let (memory, lanes, stride) = (
            items_mut::<T>(memory),
            items::<L>(lanes),
            walk.stride() as usize,
        );
        vectorised!(for (range, address) in walk.runs(start, lanes.len()) {
            let (run, target) = (&lanes[range], &mut memory[address as usize - base..]);
            if stride == 1 {
                for (item, &lane) in target[..run.len()].iter_mut().zip(run) {
                    *item = encode(lane);
                }
            } else {
                for (step, &lane) in run.iter().enumerate() {
                    target[step * stride] = encode(lane);
                }
            }
        })
    }
    with_codec!(dtype, typed((memory, base), (walk, start), lanes))
}

pub(super) fn gather(dtype: DType, memory: &[u8], addresses: &[i64], lanes: &mut [u8]) {
    fn typed<T: Pod, L: Pod>(
        decode: impl Fn(T) -> L,
        _: impl Fn(L) -> T,
        memory: &[u8],
        at: &[i64],
        lanes: &mut [u8],
    ) {
        let memory = items::<T>(memory);
        for (lane, &address) in items_mut::<L>(lanes).iter_mut().zip(at) {
            *lane = decode(memory[address as usize]);
        }
    }
    with_codec!(dtype, typed(memory, addresses, lanes))
}
