//! The time of a kernel whose work is in step with its bytes: a fused region, or one such call.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::terms::{Kernel, Terms, axes_by_stride, is_misaligned, number, sizes, when};
use crate::base::arrange::Arrange;
use crate::engines::cost::{Hardware, Step};
use crate::infer::Site;
use crate::infer::typed::site::{SiteKey, spread};
use crate::ir::Target;
use crate::ir::meta::{DType, TensorType};
use crate::ops::Operator;
use crate::ops::facts::work::Work;

/// Inductor unrolls a reduction of at most this many elements.
const UNROLLED: f64 = 8.0;
/// A longer row is read again for each pass over it.
const RESIDENT_ROW: f64 = 8192.0;
/// With fewer rows than this, long ones are split among two kernels.
const BUSY_ROWS: f64 = 296.0;
/// Below this many bytes, a kernel does not reach its full speed.
const SMALL: f64 = 4e6;
/// More bytes than this no longer come from the cache.
const CACHED: f64 = 64e6;

/// Where the axes of a reduction lie in memory.
#[derive(Clone, Copy, PartialEq)]
enum Along {
    /// Innermost, as in a softmax.
    Rows,
    /// Outside of an axis that is kept, as in the gradient of a bias.
    Columns,
    /// On both sides of one, as in a batch norm of NCHW.
    Channels,
}

#[derive(Clone, Copy, PartialEq)]
struct Reduction {
    along: Along,
    /// The elements for each result, and the results.
    length: f64,
    results: f64,
    /// How many reductions in a row lead to it, itself included.
    depth: u32,
}

#[derive(Default)]
struct Region {
    /// Those that can share a loop are listed once.
    reductions: Vec<Reduction>,
    /// With whether it is a variance, and the dtype that it reads.
    largest: Option<(Reduction, bool, DType)>,
    /// The elements that are reduced by sums and the like, and by variances.
    reduced: [f64; 2],
    depths: FxHashMap<SiteKey, u32>,
    /// The most reductions in a row whose result is applied to all elements again.
    passes: u32,
    calls: f64,
}

/// A region with more kinds of reduction is timed as if it had this many, which keeps the work linear.
const MOST_REDUCTIONS: usize = 64;

pub(super) fn pointwise(hardware: &Hardware, read: f64, written: f64) -> Terms<'_> {
    let mut terms = Terms::new(hardware, "pointwise");
    terms.events("launch", 1.0).bytes("read", read);
    terms
        .of("regions")
        .bytes("written", written)
        .events("ramp", ((read + written) / SMALL).min(1.0));
    terms
}

pub(super) fn terms<'h>(
    kernel: Kernel<'_>,
    members: &[&Step<'_>],
    hardware: &'h Hardware,
) -> Option<Terms<'h>> {
    let (mut region, read) = (Region::default(), kernel.bytes - kernel.written);
    let mut work = FxHashMap::default();
    for step in members {
        region.add(step.site, &mut work)?;
    }
    let mut terms = match region.largest {
        Some(largest) => region.reduction_terms(largest, kernel, hardware),
        None => pointwise(hardware, read, kernel.written),
    };
    let mut work = Vec::from_iter(work);
    work.arrange_by(|&(term, _)| term);
    for (term, amount) in work {
        if term.ends_with("launch") {
            terms.of("regions").events(term, amount);
        } else {
            terms.of("regions").elements(term, amount);
        }
    }
    Some(terms)
}

impl Region {
    /// Notes a call, and adds its elements to the term for its kind of work.
    fn add(&mut self, site: Site<'_>, work: &mut FxHashMap<&'static str, f64>) -> Option<()> {
        let depths = site
            .operands()
            .filter_map(|operand| self.depths.get(&operand.key()));
        let depth = depths.copied().max().unwrap_or(0);
        self.depths.insert(site.key(), depth);
        self.calls += 1.0;
        if site.node().target == Target::GetItem
            || site.operator.is_some_and(Operator::returns_view)
        {
            return Some(());
        }
        let kind = site.operator.and_then(Operator::work);
        let operands = || {
            site.operands()
                .filter_map(|operand| operand.value().as_tensor())
        };
        if let Some(reduction) = Reduction::of(site, depth + 1) {
            self.depths.insert(site.key(), depth + 1);
            self.reduce(
                reduction,
                kind == Some(Work::Variance),
                site.tensor_at(0)?.dtype,
            );
            return Some(());
        }
        let Some(result) = site.value().as_tensor().or_else(|| operands().next()) else {
            return Some(());
        };
        let elements = number(result.numel())?;
        if self
            .largest
            .is_some_and(|(own, ..)| elements >= own.elements())
        {
            self.passes = self.passes.max(depth);
        }
        let largest = |skipped| {
            let counts = operands()
                .skip(skipped)
                .filter_map(|own| number(own.numel()));
            counts.fold(0.0, f64::max)
        };
        let mut add = |term, amount| *work.entry(term).or_default() += amount;
        match kind {
            Some(Work::Draws) => add("random", elements),
            Some(Work::Slides) => add("window", largest(0)),
            Some(Work::Joins) => add("join", elements),
            Some(Work::Accumulates) => {
                add(
                    "scatter",
                    largest(usize::from(
                        largest(1) > 0.0 && !site.operator?.is_backward(),
                    )),
                );
                add("scatter_launch", 1.0);
            }
            _ => add("arithmetic", elements),
        }
        let transposed = operands().filter(|operand| is_transposed(operand, result));
        add("transpose", transposed.count() as f64 * elements);
        Some(())
    }

    fn reduce(&mut self, reduction: Reduction, is_variance: bool, dtype: DType) {
        self.reduced[usize::from(is_variance)] += reduction.elements();
        if self.reductions.len() < MOST_REDUCTIONS && !self.reductions.contains(&reduction) {
            self.reductions.push(reduction);
        }
        let order =
            |(own, _, _): (Reduction, _, _)| reduction.elements().total_cmp(&own.elements());
        match self.largest.map_or(Ordering::Greater, order) {
            Ordering::Greater => self.largest = Some((reduction, is_variance, dtype)),
            Ordering::Equal if is_variance => self.largest = Some((reduction, true, dtype)),
            _ => {}
        }
    }

    fn reduction_terms<'h>(
        &self,
        (largest, is_variance, dtype): (Reduction, bool, DType),
        kernel: Kernel<'_>,
        hardware: &'h Hardware,
    ) -> Terms<'h> {
        let has = |along| self.reductions.iter().any(|own| own.along == along);
        let kind = match (largest.along, is_variance) {
            _ if has(Along::Rows) && has(Along::Columns) => "rows_and_columns",
            (Along::Rows, _) => "rows",
            (Along::Columns, false) => "columns",
            (Along::Columns, true) => "column_variance",
            (Along::Channels, false) => "channels",
            (Along::Channels, true) => "channel_variance",
        };
        let (
            Reduction {
                length, results, ..
            },
            passes,
        ) = (largest, f64::from(self.passes));
        let (read, ramp) = (
            kernel.bytes - kernel.written,
            (kernel.bytes / SMALL).min(1.0),
        );
        let others = self
            .reductions
            .iter()
            .filter(|own| (own.along, own.length, own.results) != (largest.along, length, results));
        let mut terms = Terms::new(hardware, "regions");
        terms
            .bytes("written", kernel.written)
            .events("reduction_launch", self.reductions.len() as f64 - 1.0)
            .elements("other_reductions", others.map(|own| own.elements()).sum());
        if kind != "rows" {
            terms
                .elements("sum", self.reduced[0])
                .elements("variance", self.reduced[1]);
        }
        terms
            .of(kind)
            .events("launch", 1.0)
            .bytes("read", read)
            .events("ramp", ramp);
        if kind == "rows" {
            // A block holds a power of two.
            let unused = (length.log2().ceil().exp2() - length) * results;
            let is_long = length > RESIDENT_ROW;
            terms
                .bytes("reread", when(is_long) * passes * read)
                .events(
                    "length",
                    length.min(4.0 * RESIDENT_ROW) / 1e4 * (1.0 + passes),
                )
                .events("split_launch", when(is_long && results < BUSY_ROWS))
                .elements("padding", unused * self.calls)
                .bytes(
                    "misaligned_bytes",
                    when(is_misaligned(length, dtype)) * kernel.bytes,
                );
        } else {
            terms
                .bytes("reread", passes * read)
                .events("reread_launch", passes.min(1.0));
        }
        if matches!(kind, "channels" | "channel_variance") {
            terms
                .events("length", length / 1e5 * (1.0 + passes))
                .bytes("uncached", kernel.bytes - CACHED);
        }
        terms
    }
}

impl Reduction {
    /// `None` unless the call is a reduction that needs a loop.
    fn of(site: Site<'_>, depth: u32) -> Option<Reduction> {
        let input = site
            .tensor_at(0)
            .filter(|_| site.operator.is_some_and(|own| own.has_tag("reduction")))?;
        let rank = input.rank().max(1) as i64;
        let named = site.arg("dim").map_or(&[][..], spread).iter();
        let axes =
            Vec::from_iter(named.filter_map(|axis| Some(axis.as_int()?.rem_euclid(rank) as usize)));
        let is_reduced = |axis: usize| axes.is_empty() || axes.contains(&axis);
        let (mut length, mut results) = (1.0, 1.0);
        for (axis, size) in sizes(input)?.into_iter().enumerate() {
            *(if is_reduced(axis) {
                &mut length
            } else {
                &mut results
            }) *= size;
        }
        let order = Vec::from_iter(axes_by_stride(input).into_iter().map(is_reduced));
        let along = match order.first() {
            Some(false) => Along::Columns,
            _ if order.is_sorted_by(|inner, outer| inner >= outer) => Along::Rows,
            _ => Along::Channels,
        };
        (length > UNROLLED).then_some(Reduction {
            along,
            length,
            results,
            depth,
        })
    }

    fn elements(self) -> f64 {
        self.length * self.results
    }
}

/// Whether a whole operand is read across its layout.
fn is_transposed(operand: &TensorType, result: &TensorType) -> bool {
    if operand.shape() != result.shape() || operand.strides() == result.strides() {
        return false;
    }
    let (own, wanted) = (axes_by_stride(operand), axes_by_stride(result));
    own.len() == wanted.len() && own.first() != wanted.first()
}
