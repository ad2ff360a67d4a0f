//! How an operator maps its operands' dimensions to its results'. How it treats a sharded operand follows from that.
//!
//! Dimensions with one label run together. A label that a result lacks is reduced for it, and a dimension without a
//! label is needed whole. An operator that is not here is read by its definition.

use super::placement::axis;
use super::tape::sizes;
use crate::infer::Site;
use crate::infer::typed::site::spread;
use crate::ir::meta::{DType, Value};
use crate::ir::{Arg, ArgKind};

pub(super) type Labels = Vec<Option<usize>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Reduction {
    #[default]
    Sum,
    Max,
    Min,
}

#[derive(Debug, Default)]
pub(super) struct Mapping {
    /// One for each node that the call reads, in order.
    pub(super) operands: Vec<Labels>,
    /// `None` for a result that does not follow the operands.
    pub(super) results: Vec<Option<Labels>>,
    pub(super) reduction: Reduction,
    /// The operands in each of which alone it is linear.
    pub(super) linear: Vec<usize>,
    /// Whether it broadcasts every operand by itself.
    pub(super) is_pointwise: bool,
    /// Whether several indices of a label may share one of a smaller operand, as the heads of a query share a key.
    /// Such a call reduces no label.
    pub(super) is_grouped: bool,
}

/// A call, with the sizes of what it reads and of what it gives.
pub(super) struct Shaped<'a> {
    site: Site<'a>,
    operands: Vec<Vec<i64>>,
    results: Vec<Option<Vec<i64>>>,
}

type Map = fn(&Shaped<'_>) -> Option<Mapping>;

/// Each with its packets, and the parameters in which they are linear.
pub(super) const MAPPINGS: &[(&[&str], &[&str], Map)] = &[
    (
        &["aten.mul", "prims.mul"],
        &["self", "other", "a", "b"],
        pointwise,
    ),
    (&["aten.div", "aten.true_divide"], &["self"], pointwise),
    (
        &["aten.neg", "prims.neg", "aten._to_copy", "prims.device_put"],
        &["self", "a"],
        pointwise,
    ),
    (
        &[
            "aten.gelu_backward",
            "aten.silu_backward",
            "aten.threshold_backward",
            "aten.sigmoid_backward",
            "aten.tanh_backward",
            "aten.native_dropout_backward",
        ],
        &["grad_output"],
        pointwise,
    ),
    (&["aten.sum"], &["self"], |call| {
        call.reduced(Reduction::Sum)
    }),
    (&["aten.amax"], &[], |call| call.reduced(Reduction::Max)),
    (&["aten.amin"], &[], |call| call.reduced(Reduction::Min)),
    (&["aten.mean"], &["self"], |call| call.along()),
    (
        &[
            "aten._softmax",
            "aten.softmax",
            "aten._log_softmax",
            "aten.log_softmax",
            "aten._safe_softmax",
            "aten.var",
            "aten.var_mean",
            "aten.std",
            "aten.logsumexp",
            "aten.linalg_vector_norm",
            "aten.argmax",
            "aten.argmin",
            "aten.any",
            "aten.all",
            "aten.prod",
            "aten.sort",
            "aten.argsort",
            "aten.topk",
            "aten.cumprod",
            "aten.glu",
            "aten.max",
            "aten.min",
            "aten.scatter",
            "aten.scatter_add",
            "prims.prepare_softmax_online",
        ],
        &[],
        |call| call.along(),
    ),
    (
        &[
            "aten.cumsum",
            "aten.gather",
            "aten.slice",
            "aten.flip",
            "aten.roll",
        ],
        &["self"],
        |call| call.along(),
    ),
    (
        &[
            "aten._softmax_backward_data",
            "aten._log_softmax_backward_data",
        ],
        &["grad_output"],
        |call| call.along(),
    ),
    (&["aten.tril", "aten.triu"], &["self"], |call| {
        call.leading(call.operands[0].len().checked_sub(2)?)
    }),
    (&["aten.mm", "aten.bmm"], &["self", "mat2"], |call| {
        call.product(true)
    }),
    (&["aten.addmm", "aten.baddbmm"], &[], |call| {
        call.product(false)
    }),
    (&["aten.embedding"], &["weight"], |call| {
        call.looked_up(0, 1)
    }),
    (&["aten.index", "aten._unsafe_index"], &["self"], |call| {
        call.indexed()
    }),
    (&["aten.index_select"], &["self"], |call| {
        call.looked_up(call.dims()?.pop()?, 1)
    }),
    (
        &["aten.embedding_dense_backward"],
        &["grad_output"],
        |call| call.embedding_gradient(),
    ),
    (&["aten.index_put", "aten._unsafe_index_put"], &[], |call| {
        call.accumulated()
    }),
    (
        &[
            "aten.layer_norm",
            "aten.native_layer_norm",
            "aten.rms_norm",
            "aten._fused_rms_norm",
        ],
        &[],
        |call| call.normalised(false),
    ),
    (
        &[
            "aten.native_layer_norm_backward",
            "aten._fused_rms_norm_backward",
        ],
        &["grad_out"],
        |call| call.normalised(true),
    ),
    (&["aten.convolution"], &[], |call| call.convolution()),
    (&["aten.convolution_backward"], &["grad_output"], |call| {
        call.convolution_gradient()
    }),
    (
        &[
            "aten.max_pool2d_with_indices",
            "aten.max_pool2d_with_indices_backward",
            "aten.avg_pool2d",
            "aten.avg_pool2d_backward",
            "aten._adaptive_avg_pool2d",
            "aten._adaptive_avg_pool2d_backward",
        ],
        &[],
        |call| call.leading(call.operands[0].len().checked_sub(2)?),
    ),
    (
        &[
            "aten.scaled_dot_product_attention",
            "aten._scaled_dot_product_flash_attention",
            "aten._scaled_dot_product_flash_attention_backward",
            "aten._scaled_dot_product_flash_attention_for_cpu",
            "aten._scaled_dot_product_flash_attention_for_cpu_backward",
            "aten._scaled_dot_product_efficient_attention",
            "aten._scaled_dot_product_efficient_attention_backward",
            "aten._scaled_dot_product_cudnn_attention",
            "aten._scaled_dot_product_cudnn_attention_backward",
        ],
        &["grad_out", "grad_out_"],
        |call| call.attention(),
    ),
];

pub(super) fn mapping(site: Site<'_>) -> Option<Mapping> {
    let operator = site
        .operator
        .filter(|it| site.higher_order().is_none() && !it.is_declared())?;
    let call = Shaped {
        site,
        operands: site
            .operands()
            .map(|it| sizes(it.value()))
            .collect::<Option<_>>()?,
        results: match site.value() {
            Value::Tuple(items) => items.iter().map(sizes).collect(),
            only => vec![Some(sizes(only)?)],
        },
    };
    call.operands.first()?;
    let Some((_, linear, map)) = MAPPINGS.iter().find(|it| it.0.contains(&operator.packet()))
    else {
        return operator.has_tag("pointwise").then(|| pointwise(&call))?;
    };
    // A cast that cuts fractions off or wraps around is not linear, and nor is a division that rounds.
    let keeps = |from: DType, to: DType| from == to || (to.is_float() && to.item_size() > 1);
    let rounds = site
        .arg("rounding_mode")
        .is_some_and(|mode| mode.kind != ArgKind::None);
    let is_kept = |&place: &usize| {
        let own = site
            .operands()
            .nth(place)
            .and_then(|it| it.value().as_tensor());
        !rounds
            && own
                .zip(site.value().as_tensor())
                .is_none_or(|(own, result)| keeps(own.dtype, result.dtype))
    };
    Some(Mapping {
        linear: linear
            .iter()
            .filter_map(|name| call.place(name))
            .filter(is_kept)
            .collect(),
        ..map(&call)?
    })
}

/// Labels from `first` on.
fn counted(first: usize, count: usize) -> Labels {
    (first..first + count).map(Some).collect()
}

/// The last of `labels`, for an operand that is broadcast.
fn trailing(labels: &[Option<usize>], rank: usize) -> Option<Labels> {
    Some(labels[labels.len().checked_sub(rank)?..].to_vec())
}

fn pointwise(call: &Shaped<'_>) -> Option<Mapping> {
    let labels = counted(0, call.results.first()?.as_ref()?.len());
    let operands = call.operands.iter().map(|own| trailing(&labels, own.len()));
    Some(Mapping {
        operands: operands.collect::<Option<_>>()?,
        results: vec![Some(labels); call.results.len()],
        is_pointwise: true,
        ..Mapping::default()
    })
}

impl Shaped<'_> {
    /// Where a parameter's tensor stands among the nodes that the call reads.
    fn place(&self, name: &str) -> Option<usize> {
        let (wanted, mut place, mut count) = (self.site.arg(name)?, None, 0);
        self.site.node().for_each_leaf(|leaf| {
            place =
                place.or((std::ptr::eq(leaf, wanted) && leaf.as_node().is_some()).then_some(count));
            count += usize::from(leaf.as_node().is_some());
        });
        place
    }

    fn is_set(&self, name: &str) -> bool {
        self.site
            .arg(name)
            .is_some_and(|arg| arg.kind == ArgKind::Bool(true))
    }

    fn of(operands: Vec<Labels>, result: Labels) -> Option<Mapping> {
        Some(Mapping {
            operands,
            results: vec![Some(result)],
            ..Mapping::default()
        })
    }

    /// The dimensions that the call works along, which are all unless it names some.
    fn dims(&self) -> Option<Vec<usize>> {
        let (rank, named) = (
            self.operands[0].len(),
            self.site.arg("dim").or(self.site.arg("dims")),
        );
        match named
            .filter(|dim| dim.kind != ArgKind::None)
            .map_or(&[][..], spread)
        {
            [] => Some((0..rank).collect()),
            dims => dims.iter().map(|dim| axis(dim.as_int()?, rank)).collect(),
        }
    }

    /// Each other dimension is a batch.
    fn along(&self) -> Option<Mapping> {
        let (dims, first) = (self.dims()?, &self.operands[0]);
        if self.site.arg("other").is_some() {
            return pointwise(self);
        }
        let labels =
            Vec::from_iter((0..first.len()).map(|dim| Some(dim).filter(|dim| !dims.contains(dim))));
        let is_alike = |own: &Vec<i64>| {
            own.len() == first.len() && labels.iter().flatten().all(|&dim| own[dim] == first[dim])
        };
        self.operands.iter().all(is_alike).then_some(())?;
        let result = |own: &Option<Vec<i64>>| match own.as_ref()?.len() == first.len() {
            true => Some(labels.clone()),
            false => Some(labels.iter().copied().filter(Option::is_some).collect()),
        };
        Some(Mapping {
            results: self.results.iter().map(result).collect(),
            operands: vec![labels; self.operands.len()],
            ..Mapping::default()
        })
    }

    fn reduced(&self, reduction: Reduction) -> Option<Mapping> {
        let (own, result) = (
            self.site.tensor_at(0)?.dtype,
            self.site.value().as_tensor()?.dtype,
        );
        (reduction != Reduction::Sum
            || (result != DType::Bool && (own.is_integral() || !result.is_integral())))
        .then_some(())?;
        Some(Mapping {
            operands: vec![counted(0, self.operands[0].len())],
            reduction,
            ..self.along()?
        })
    }

    /// So many first dimensions of everything are a batch.
    fn leading(&self, count: usize) -> Option<Mapping> {
        let labels = |own: &Vec<i64>| {
            Vec::from_iter((0..own.len()).map(|dim| Some(dim).filter(|&dim| dim < count)))
        };
        Some(Mapping {
            operands: self.operands.iter().map(labels).collect(),
            results: self
                .results
                .iter()
                .map(|own| own.as_ref().map(labels))
                .collect(),
            ..Mapping::default()
        })
    }

    /// A term that is added would be counted once for each part of the sum, so that is then needed whole.
    fn product(&self, is_bare: bool) -> Option<Mapping> {
        let result = counted(0, self.results[0].as_ref()?.len());
        let ([batch @ .., rows, columns], inner) = (&result[..], is_bare.then_some(result.len()))
        else {
            return None;
        };
        let mut operands = vec![
            [batch, &[*rows, inner]].concat(),
            [batch, &[inner, *columns]].concat(),
        ];
        if !is_bare {
            operands.insert(0, trailing(&result, self.operands[0].len())?);
        }
        Shaped::of(operands, result)
    }

    /// The operands after the first are indices for `count` of its dimensions, from `dim` on.
    fn looked_up(&self, dim: usize, count: usize) -> Option<Mapping> {
        let (table, result) = (
            self.operands[0].len(),
            counted(0, self.results[0].as_ref()?.len()),
        );
        let after = (dim + result.len() + count)
            .checked_sub(table)
            .filter(|&after| dim <= after && after <= result.len())?;
        let mut operands = vec![[&result[..dim], &vec![None; count], &result[after..]].concat()];
        for index in &self.operands[1..] {
            operands.push(trailing(&result[dim..after], index.len())?);
        }
        Shaped::of(operands, result)
    }

    /// The first dimension that the indices are for, and their number, if they are neighbours and no masks.
    fn indices(&self) -> Option<(usize, usize)> {
        let all = self.site.at(1)?.items()?;
        let first = all.iter().position(|it| it.as_node().is_some())?;
        let is_integer = |it: &Arg| {
            self.site
                .value_of(it)
                .as_tensor()
                .is_some_and(|ty| matches!(ty.dtype, DType::I64 | DType::I32))
        };
        let count = all[first..].iter().take_while(|it| is_integer(it)).count();
        all[first + count..]
            .iter()
            .all(|it| it.kind == ArgKind::None)
            .then_some((first, count))
    }

    fn indexed(&self) -> Option<Mapping> {
        let (dim, count) = self.indices()?;
        self.looked_up(dim, count)
    }

    /// Rows that are added to zeros: the gradient of a lookup.
    fn accumulated(&self) -> Option<Mapping> {
        let base = self
            .site
            .operands()
            .next()
            .filter(|it| it.operator.is_some_and(|it| it.packet() == "aten.full"))?;
        let is_zero = base.at(1).and_then(super::joined::number) == Some(0.0)
            && base.value().as_tensor()?.dtype != DType::Bool;
        let ([table, index, rows], (0, 1), true) = (
            &self.operands[..],
            self.indices()?,
            is_zero && self.is_set("accumulate"),
        ) else {
            return None;
        };
        (*rows == [index, &table[1..]].concat()).then_some(())?;
        let result = [vec![None], counted(index.len(), table.len() - 1)].concat();
        Shaped::of(
            vec![
                result.clone(),
                counted(0, index.len()),
                counted(0, rows.len()),
            ],
            result,
        )
    }

    fn embedding_gradient(&self) -> Option<Mapping> {
        let rank = self
            .operands
            .get(1)
            .filter(|it| {
                it.len() + 1 == self.operands[0].len() && !self.is_set("scale_grad_by_freq")
            })?
            .len();
        Shaped::of(
            vec![counted(0, rank + 1), counted(0, rank)],
            vec![None, Some(rank)],
        )
    }

    /// The gradients of the weight and the bias are sums over the rows.
    fn normalised(&self, is_backward: bool) -> Option<Mapping> {
        let inner = self.site.arg("normalized_shape")?.items()?.len();
        let outer = self.operands[0].len().checked_sub(inner)?;
        let mut mapping = self.leading(outer)?;
        for place in ["weight", "bias"]
            .into_iter()
            .filter_map(|name| self.place(name))
        {
            mapping.operands[place].fill(None);
        }
        mapping
            .results
            .iter_mut()
            .skip(1)
            .flatten()
            .filter(|_| is_backward)
            .for_each(|labels| labels.fill(None));
        Some(mapping)
    }

    fn convolution(&self) -> Option<Mapping> {
        let (rank, is_plain) = (
            self.operands[0].len(),
            self.site.arg("groups")?.as_int() == Some(1) && !self.is_set("transposed"),
        );
        (self.operands.get(1)?.len() == rank).then_some(())?;
        let (made, read) = (
            is_plain.then_some(1),
            (is_plain && self.operands.len() == 2).then_some(2),
        );
        let spatial = |first: [Option<usize>; 2]| [first.to_vec(), vec![None; rank - 2]].concat();
        let mut operands = vec![spatial([Some(0), read]), spatial([made, read]), vec![made]];
        operands.truncate(self.operands.len());
        Shaped::of(operands, spatial([Some(0), made]))
    }

    fn convolution_gradient(&self) -> Option<Mapping> {
        let mut mapping = self.leading(1).filter(|_| {
            self.operands
                .iter()
                .all(|it| it.len() == self.operands[0].len())
        })?;
        mapping.operands.get_mut(2)?.fill(None);
        mapping
            .results
            .iter_mut()
            .skip(1)
            .flatten()
            .for_each(|labels| labels.fill(None));
        Some(mapping)
    }

    /// Batches and heads are independent. The seeds and offsets that a kernel also returns are of no use without dropout.
    fn attention(&self) -> Option<Mapping> {
        (self.site.arg("dropout_p").and_then(super::joined::number)? == 0.0).then_some(())?;
        let query = &self.operands[self.place("query")?];
        let is_batched = |name: &&str| {
            self.place(name)
                .is_some_and(|it| self.operands[it].len() == 4 && self.operands[it][0] == query[0])
        };
        ["query", "key", "value"]
            .iter()
            .all(is_batched)
            .then_some(())?;
        let mut mapping = Mapping {
            is_grouped: true,
            ..self.leading(2)?
        };
        for labels in mapping
            .operands
            .iter_mut()
            .chain(mapping.results.iter_mut().flatten())
            .filter(|it| it.len() < 3)
        {
            labels.fill(None);
        }
        for place in ["attn_mask", "attn_bias"]
            .into_iter()
            .filter_map(|name| self.place(name))
        {
            mapping.operands[place] =
                trailing(&[Some(0), Some(1), None, None], self.operands[place].len())?;
        }
        // The gradient of a mask is summed wherever that was broadcast.
        if let [_, _, _, bias] = &mut mapping.results[..]
            && self.site.arg("grad_input_mask").is_some()
        {
            *bias = None;
        }
        Some(mapping)
    }
}
