//! PyTorch's caching allocator for CUDA, with its default settings. Its sizes are those of `c10/core/AllocatorConfig.h`.

use std::collections::{BTreeMap, BTreeSet};

const MIB: i128 = 1 << 20;
/// Every block is a multiple of this.
const GRAIN: i128 = 512;
/// A request up to this size goes to the pool of small blocks.
const SMALL_REQUEST: i128 = MIB;
const SMALL_SEGMENT: i128 = 2 * MIB;
/// A request below this size gets a segment that it can share.
const SHARING_REQUEST: i128 = 10 * MIB;
const SHARED_SEGMENT: i128 = 20 * MIB;
const SEGMENT_GRAIN: i128 = 2 * MIB;
/// Segments lie this far apart, so that each can grow, and no block borders on another segment's.
const SPACING: i128 = 1 << 96;

/// Blocks are reused only on their own stream, and small ones apart from large ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pool {
    stream: u64,
    is_small: bool,
}

#[derive(Clone, Copy)]
struct Block {
    size: i128,
    pool: Pool,
    is_free: bool,
}

/// The bytes of the blocks that are in use, and of the segments that they are cut from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub(crate) allocated: i128,
    pub(crate) reserved: i128,
}

#[derive(Default)]
pub(crate) struct Allocator {
    is_expandable: bool,
    /// By address.
    blocks: BTreeMap<i128, Block>,
    /// By size and address.
    free: BTreeSet<(Pool, i128, i128)>,
    segments: i128,
    /// Where each pool's expandable segment ends.
    ends: BTreeMap<Pool, i128>,
    now: Usage,
    pub(crate) peak: Usage,
}

fn rounded_up(size: i128, grain: i128) -> i128 {
    (size + grain - 1) / grain * grain
}

impl Pool {
    /// What an expandable segment grows by.
    fn page(self) -> i128 {
        if self.is_small {
            SMALL_SEGMENT
        } else {
            SHARED_SEGMENT
        }
    }
}

impl Allocator {
    pub(crate) fn new(is_expandable: bool) -> Allocator {
        Allocator {
            is_expandable,
            ..Allocator::default()
        }
    }

    /// Gives the address. An empty tensor has none.
    pub(crate) fn allocate(&mut self, bytes: i64, stream: u64) -> Option<i128> {
        let size = rounded_up(Some(bytes).filter(|&bytes| bytes > 0)?.into(), GRAIN);
        let pool = Pool {
            stream,
            is_small: size <= SMALL_REQUEST,
        };
        let address = self
            .best_fit(pool, size)
            .unwrap_or_else(|| self.reserve(pool, size));
        let rest = self.remove(address)?.size - size;
        let splits = rest
            > if pool.is_small || self.is_expandable {
                0
            } else {
                SMALL_REQUEST
            };
        let size = if splits { size } else { size + rest };
        self.blocks.insert(
            address,
            Block {
                size,
                pool,
                is_free: false,
            },
        );
        if splits {
            self.add_free(address + size, rest, pool);
        }
        self.now.allocated += size;
        self.peak.allocated = self.peak.allocated.max(self.now.allocated);
        Some(address)
    }

    pub(crate) fn free(&mut self, address: i128) {
        if let Some(block) = self.remove(address) {
            self.now.allocated -= block.size;
            self.add_free(address, block.size, block.pool);
        }
    }

    /// Gives back the segments that are wholly free, and the free pages at the end of an expandable one.
    pub(crate) fn empty_cache(&mut self) {
        for (pool, size, address) in self.free.clone() {
            let kept = match self.is_expandable {
                _ if self.blocks.contains_key(&(address + size)) => continue,
                true => size % pool.page(),
                false if address % SPACING == 0 => 0,
                false => continue,
            };
            self.remove(address);
            self.now.reserved -= size - kept;
            self.ends
                .entry(pool)
                .and_modify(|end| *end = address + kept);
            if kept > 0 {
                self.add_free(address, kept, pool);
            }
        }
    }

    /// The smallest free block that is large enough. One that can still grow comes last.
    fn best_fit(&self, pool: Pool, size: i128) -> Option<i128> {
        let fitting = self.free.range((pool, size, 0)..(pool, i128::MAX, 0));
        let can_grow = |size, address| self.ends.get(&pool) == Some(&(address + size));
        let best = fitting
            .take(2)
            .min_by_key(|&&(_, size, address)| can_grow(size, address));
        best.map(|&(_, _, address)| address)
    }

    /// Takes memory from the driver, and gives the address of a free block of at least `size`.
    fn reserve(&mut self, pool: Pool, size: i128) -> i128 {
        self.segments += 1;
        let start = *self.ends.get(&pool).unwrap_or(&(self.segments * SPACING));
        let spare = self.free_before(start).map_or(0, |address| start - address);
        let added = match size {
            _ if self.is_expandable => rounded_up(size - spare, pool.page()),
            ..SHARING_REQUEST => pool.page(),
            _ => rounded_up(size, SEGMENT_GRAIN),
        };
        self.ends
            .extend(self.is_expandable.then_some((pool, start + added)));
        self.now.reserved += added;
        self.peak.reserved = self.peak.reserved.max(self.now.reserved);
        self.add_free(start, added, pool);
        start - spare
    }

    /// The free block that ends at `end`.
    fn free_before(&self, end: i128) -> Option<i128> {
        let (&address, block) = self.blocks.range(..end).next_back()?;
        (block.is_free && address + block.size == end).then_some(address)
    }

    /// Joins it with its free neighbours.
    fn add_free(&mut self, address: i128, size: i128, pool: Pool) {
        let (start, mut end) = (self.free_before(address).unwrap_or(address), address + size);
        self.remove(start);
        if self.blocks.get(&end).is_some_and(|next| next.is_free) {
            end += self.remove(end).map_or(0, |next| next.size);
        }
        self.blocks.insert(
            start,
            Block {
                size: end - start,
                pool,
                is_free: true,
            },
        );
        self.free.insert((pool, end - start, start));
    }

    fn remove(&mut self, address: i128) -> Option<Block> {
        let block = self.blocks.remove(&address)?;
        if block.is_free {
            self.free.remove(&(block.pool, block.size, address));
        }
        Some(block)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A positive number is a request in KiB, and another frees the request at that place. The peaks are in KiB.
    fn peaks(is_expandable: bool, events: &[i64]) -> (i128, i128) {
        let (mut allocator, mut addresses) = (Allocator::new(is_expandable), Vec::new());
        for &event in events {
            match event {
                1.. => addresses.extend(allocator.allocate(event << 10, 0)),
                _ => allocator.free(addresses[-event as usize]),
            }
        }
        (
            allocator.peak.allocated >> 10,
            allocator.peak.reserved >> 10,
        )
    }

    #[test]
    fn requests_are_rounded_pooled_and_split() {
        assert_eq!(peaks(false, &[1024, 1024]), (2048, 2048));
        assert_eq!(peaks(false, &[1, 1025]), (1026, 2048 + 20480));
        // A rest of 1 MiB is not worth a block of its own.
        assert_eq!(peaks(false, &[11264]), (12288, 12288));
        assert_eq!(peaks(false, &[10241]), (10241, 12288));
        assert_eq!(peaks(false, &[8192, 8192, 0, -1, 20480]), (20480, 20480));
    }

    #[test]
    fn only_an_expandable_segment_joins_what_was_reserved_apart() {
        let events = [20480, 20480, 0, -1, 40960];
        assert_eq!(peaks(false, &events), (40960, 81920));
        assert_eq!(peaks(true, &events), (40960, 40960));
    }

    #[test]
    fn a_stream_does_not_reuse_the_blocks_of_another() {
        let mut allocator = Allocator::new(false);
        let first = allocator.allocate(1, 0).unwrap();
        allocator.free(first);
        allocator.allocate(1, 7);
        assert_eq!(
            allocator.peak,
            Usage {
                allocated: 512,
                reserved: 4 * MIB
            }
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn blocks_never_overlap_and_all_memory_comes_back(
            is_expandable: bool,
            events in prop::collection::vec((1..64_i64, 0..21_u32, 0..60_usize), 1..80),
        ) {
            let (mut allocator, mut held) = (Allocator::new(is_expandable), Vec::new());
            for (count, shift, freed) in events {
                let (start, size) = (allocator.allocate(count << shift, 0).unwrap(), i128::from(count << shift));
                prop_assert!(held.iter().all(|&(other, length)| other + length <= start || start + size <= other));
                held.push((start, size));
                prop_assert!(held.iter().map(|own| own.1).sum::<i128>() <= allocator.now.allocated);
                prop_assert!(allocator.now.allocated <= allocator.now.reserved);
                match freed {
                    _ if freed < held.len() => allocator.free(held.swap_remove(freed).0),
                    55.. => allocator.empty_cache(),
                    _ => {}
                }
            }
            held.into_iter().for_each(|(address, _)| allocator.free(address));
            allocator.empty_cache();
            prop_assert_eq!(allocator.now, Usage::default());
        }
    }
}
