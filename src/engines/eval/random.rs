//! Random numbers that depend only on their key: not on threads, and not on the platform.

use md5::{Digest, Md5};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::array::each_chunk;
use super::array::memory::{Budget, collected};
use super::array::{Array, Native};
use crate::ir::meta::DType;

/// How many elements come from one stream. Changing it changes every generated value.
const CHUNK: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Key([u8; 32]);

pub(super) struct Stream {
    generator: ChaCha8Rng,
    spare_normal: Option<f64>,
}

impl Key {
    pub(super) fn new(seed: u64, name: &str) -> Key {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[16..].copy_from_slice(&Md5::digest(name));
        Key(key)
    }

    pub(super) fn stream(self, number: usize) -> Stream {
        let mut generator = ChaCha8Rng::from_seed(self.0);
        generator.set_stream(number as u64);
        Stream {
            generator,
            spare_normal: None,
        }
    }

    /// A vector of `dtype`, which is not complex. Each chunk is converted at once, so narrow dtypes take no more room.
    pub(super) fn draw<T: Native>(
        self,
        dtype: DType,
        count: usize,
        sample: &(dyn Fn(&mut Stream) -> T + Sync),
    ) -> Array {
        let (size, budget) = (dtype.item_size() as usize, Budget::current());
        let Ok(array) = Array::from_bytes(dtype, &[count], |bytes| {
            each_chunk(bytes, CHUNK * size, 1, |number, bytes| {
                let mut stream = self.stream(number);
                budget.enter(|| {
                    let values =
                        Array::vector((0..bytes.len() / size).map(|_| sample(&mut stream)));
                    bytes.copy_from_slice(&values.to(dtype).bytes());
                });
            });
            Ok::<(), std::convert::Infallible>(())
        });
        array
    }

    /// Each number below `length`, once.
    pub(super) fn permutation(self, length: usize) -> Vec<i64> {
        let (mut numbers, mut stream) = (collected(0..length as i64), self.stream(0));
        (1..length)
            .rev()
            .for_each(|last| numbers.swap(last, stream.between(0, last as i64 + 1) as usize));
        numbers
    }
}

impl Stream {
    /// From 0 and below 1, in steps that a float with so many bits of precision holds.
    pub(super) fn uniform(&mut self, bits: u32) -> f64 {
        let drawn = if bits <= 32 {
            (self.generator.next_u32() >> (32 - bits)).into()
        } else {
            self.generator.next_u64() >> (64 - bits)
        };
        drawn as f64 / (1u64 << bits) as f64
    }

    /// From `low` and below `high`.
    pub(super) fn between(&mut self, low: i64, high: i64) -> i64 {
        low.wrapping_add(
            ((u128::from(self.generator.next_u64()) * u128::from(high.abs_diff(low))) >> 64) as i64,
        )
    }

    /// Marsaglia's polar method.
    pub(super) fn normal(&mut self) -> f64 {
        if let Some(spare) = self.spare_normal.take() {
            return spare;
        }
        loop {
            let [x, y] = [(); 2].map(|()| 2.0 * self.uniform(32) - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                let scale = (-2.0 * libm::log(square) / square).sqrt();
                self.spare_normal = Some(y * scale);
                return x * scale;
            }
        }
    }
}
