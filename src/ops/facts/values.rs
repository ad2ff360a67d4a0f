//! Which values the operands of a call may hold, and what becomes of them.
//!
//! A fact names its parameters as the schema does, with `|` between several. `infer::domains` applies
//! the facts to a call, and follows them back to a graph's inputs.

use super::Fact;
use crate::ops::{Operator, counterpart};

type Names = &'static str;

#[derive(Clone, Copy, Debug)]
pub(crate) enum ValuesFact {
    /// These operands must lie in this domain. Of several such facts, the first that applies counts.
    Needs(Names, Domain),
    Gives(Flow),
    /// The call sums products of its operands, as a layer does with its weights.
    Contracts(Contraction),
    /// This operand says which elements count.
    Masks(Names, Masking),
}

/// The values for which a call is valid, and has a finite result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Domain {
    /// Positions below this.
    Position(Extent),
    /// Positions below this that are written to, and so had better not repeat.
    WrittenPosition(Extent),
    /// Positions along `dim` that do not repeat: along that axis of the operand, or along its only one.
    DistinctAlong,
    /// A list with the positions along each axis of `self`.
    Indices,
    /// The same, where the call writes.
    WrittenIndices,
    /// Positions within a pooling window.
    WindowOffset,
    /// Integers from 1, below this.
    Label(Extent),
    /// Integers that rise from 0 to this.
    Offsets(Extent),
    /// The lengths of parts that make up this.
    Lengths(Extent),
    /// The ends of the groups of a grouped product.
    GroupEnds,
    /// Integers that are all this.
    Length(Extent),
    /// How often each element is repeated.
    Repeats,
    /// Rows of a matrix, counted from 1.
    Pivots,
    /// Fewer than the dtype has bits.
    Shift,
    Divisor,
    Integer(i64),
    Constant(f64),
    /// Strictly between two bounds.
    Between(f64, f64),
    /// Positive, unless the exponent is whole.
    Base,
    /// Above the argument `p`.
    AboveOrder,
    /// A mask that takes no more elements than `source` has.
    SourceMask,
    /// 1 or -1.
    Sign,
    Sorted,
    PositiveDefinite,
    Invertible,
}

/// A number that follows from the other arguments of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent {
    Number(i64),
    /// An integer argument, if it is positive.
    Count(Names),
    /// The product of a list of integers.
    Product(Names),
    Elements(Names),
    Size(Names, i64),
    /// The size of an operand along the axis that another argument names.
    Along(Names, Names),
    /// The elements of this many last axes of `self`.
    Plane(i64),
    /// The first that the call has.
    First(&'static [Extent]),
}

/// How the elements of a result follow from those of the operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    /// They are the elements of these operands, moved or converted.
    Copies(Names),
    /// They are picked from these operands, or are sums or means of their elements.
    Blends(Names),
    Fills(f64),
    /// `self` and `alpha * other`, each with this sign.
    Adds(f64, f64),
    /// `other - alpha * self`
    SubtractsSelf,
    Negates,
    Multiplies,
    Divides,
    /// The first operand plus the product of the other two.
    MultipliesAndAdds([Names; 3]),
    Raises,
    /// The logical `not`.
    Inverts,
    /// The logical `and` or `or`.
    Joins,
    /// Whether `self` equals `other`, or with `false` whether it does not.
    Equals(bool),
    Exceeds,
    /// A view that reads the bits as other numbers.
    Reinterprets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Contraction {
    /// The last axis of `left` with the one before the last of `right`.
    Matrices { left: Names, right: Names, bias: Names },
    /// Every axis of `weight` but that of the outputs, with `input`.
    Layer,
    /// As `equation` says.
    Equation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Masking {
    /// The elements where it is true count.
    Keeps,
    /// It chooses the first of these where it is true, and the second elsewhere.
    Chooses(Names, Names),
}

impl Domain {
    pub(crate) const POSITIVE: Domain = Domain::Between(0.0, f64::INFINITY);
    const PROBABILITY: Domain = Domain::Between(0.0, 1.0);
    const WITHIN_ONE: Domain = Domain::Between(-1.0, 1.0);

    /// What follows from a parameter's name, which means the same in every schema.
    fn of_parameter(name: &str) -> Option<Domain> {
        Some(match name {
            "index" => Domain::Position(Extent::Along("self", "dim")),
            "pivots" | "LU_pivots" => Domain::Pivots,
            "zero_point" => Domain::Integer(0),
            "boundaries" | "sorted_sequence" => Domain::Sorted,
            "prob" | "random_samples" | "dropout_p" | "momentum" => Domain::PROBABILITY,
            "running_var" | "save_var" | "save_invstd" | "rstd" | "scale" | "lr" => Domain::POSITIVE,
            "eps" => Domain::Between(0.0, 1e-4),
            "grid" => Domain::WITHIN_ONE,
            _ => return None,
        })
    }
}

impl Operator {
    pub(crate) fn values_facts(&self) -> impl Iterator<Item = ValuesFact> {
        self.facts().filter_map(|fact| if let Fact::Values(fact) = fact { Some(fact) } else { None })
    }

    /// The places of the parameters that a fact names. A form may call them otherwise than its base does.
    pub(crate) fn places(&self, names: Names) -> impl Iterator<Item = usize> {
        names.split('|').filter_map(|name| self.place(name))
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.schema.position(name).or_else(|| counterpart(self, self.base()?, self.base()?.place(name)?))
    }

    /// The domains of the parameter at `place`, from the most specific.
    pub(crate) fn domains(&self, place: usize) -> impl Iterator<Item = Domain> {
        let stated = self.values_facts().filter_map(move |fact| match fact {
            ValuesFact::Needs(names, domain) => self.places(names).any(|named| named == place).then_some(domain),
            _ => None,
        });
        stated.chain(Domain::of_parameter(self.schema.parameters[place].name))
    }

    /// Whether the schema says that the result shares an operand's memory, and that nothing is written.
    pub(crate) fn returns_view(&self) -> bool {
        self.schema.results.iter().any(|result| result.alias.is_some()) && self.written(|_| false).next().is_none()
    }

    /// A view keeps the values of its first operand, unless another flow is stated.
    pub(crate) fn flow(&self) -> Option<Flow> {
        let stated =
            self.values_facts().find_map(|fact| if let ValuesFact::Gives(flow) = fact { Some(flow) } else { None });
        let mut forms = std::iter::successors(Some(self), |form| form.base());
        stated.or_else(|| Some(Flow::Copies(forms.find(|form| form.returns_view())?.schema.parameters.first()?.name)))
    }
}

facts! {
    // Positions.
    "aten.embedding" | "aten.embedding_backward" | "aten.embedding_dense_backward" | "aten.embedding_sparse_backward"
        | "aten.embedding_renorm" | "aten.embedding_renorm_" | "aten._embedding_bag_dense_backward"
        | "aten._embedding_bag" | "aten._embedding_bag_backward" | "aten._embedding_bag_forward_only"
        | "aten._embedding_bag_per_sample_weights_backward" | "aten._embedding_bag_sparse_backward"
        | "aten.embedding_bag" =>
        Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::First(&[Extent::Count("num_weights"), Extent::Size("weight|self", 0)])))),
    "aten._embedding_bag" | "aten._embedding_bag_backward" | "aten._embedding_bag_forward_only"
        | "aten._embedding_bag_per_sample_weights_backward" | "aten._embedding_bag_sparse_backward"
        | "aten.embedding_bag" =>
        Fact::Values(ValuesFact::Needs("offsets", Domain::Offsets(Extent::Elements("indices")))),
    "aten.take" => Fact::Values(ValuesFact::Needs("index", Domain::Position(Extent::Elements("self")))),
    "aten.put" => Fact::Values(ValuesFact::Needs("index", Domain::WrittenPosition(Extent::Elements("self")))),
    "aten.take_along_dim" =>
        Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::First(&[Extent::Along("self", "dim"), Extent::Elements("self")])))),
    "aten.index_copy" | "aten.scatter" => Fact::Values(ValuesFact::Needs("index", Domain::DistinctAlong)),
    "aten.index" | "aten._unsafe_index" | "aten._unsafe_masked_index" | "aten._unsafe_masked_index_put_accumulate" =>
        Fact::Values(ValuesFact::Needs("indices", Domain::Indices)),
    "aten.index_put" | "aten._index_put_impl" | "aten._unsafe_index_put" | "prims._unsafe_index_put_" =>
        Fact::Values(ValuesFact::Needs("indices", Domain::WrittenIndices)),
    "aten.max_unpool2d" | "aten.max_unpool3d" =>
        Fact::Values(ValuesFact::Needs("indices", Domain::WrittenPosition(Extent::Product("output_size")))),
    "aten.adaptive_max_pool2d_backward" | "aten.fractional_max_pool2d_backward"
        | "aten.max_pool2d_with_indices_backward" | "aten.adaptive_max_pool2d" | "aten.fractional_max_pool2d"
        | "aten.max_pool2d_with_indices" =>
        Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::Plane(2)))),
    "aten.adaptive_max_pool3d_backward" | "aten.fractional_max_pool3d_backward"
        | "aten.max_pool3d_with_indices_backward" | "aten.adaptive_max_pool3d" | "aten.fractional_max_pool3d"
        | "aten.max_pool3d_with_indices" =>
        Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::Plane(3)))),
    "prims._low_memory_max_pool_offsets_to_indices" => Fact::Values(ValuesFact::Needs("self", Domain::WindowOffset)),
    "aten.one_hot" => Fact::Values(ValuesFact::Needs("self", Domain::Position(Extent::Count("num_classes")))),
    "aten.multi_margin_loss" | "aten.multi_margin_loss_backward" | "aten.multilabel_margin_loss"
        | "aten.multilabel_margin_loss_backward" | "aten.multilabel_margin_loss_forward" =>
        Fact::Values(ValuesFact::Needs("target", Domain::Position(Extent::Size("self", -1)))),
    "aten.nll_loss" | "aten.nll_loss_nd" | "aten.nll_loss_forward" | "aten.nll_loss_backward" | "aten.nll_loss2d"
        | "aten.nll_loss2d_forward" | "aten.nll_loss2d_backward" | "aten.cross_entropy_loss" =>
        Fact::Values(ValuesFact::Needs("target", Domain::Position(Extent::First(&[Extent::Size("self", 1), Extent::Size("self", 0)])))),

    // Other integers.
    "aten.ctc_loss" | "aten._ctc_loss" | "aten._ctc_loss_backward" | "aten._cudnn_ctc_loss"
        | "aten._use_cudnn_ctc_loss" | "aten.miopen_ctc_loss" | "aten._use_miopen_ctc_loss" =>
        Fact::Values(ValuesFact::Needs("targets", Domain::Label(Extent::Size("log_probs", -1)))),
    "aten.ctc_loss" | "aten._ctc_loss" | "aten._ctc_loss_backward" | "aten._cudnn_ctc_loss"
        | "aten._use_cudnn_ctc_loss" | "aten.miopen_ctc_loss" | "aten._use_miopen_ctc_loss" =>
        Fact::Values(ValuesFact::Needs("input_lengths", Domain::Length(Extent::Size("log_probs", 0)))),
    "aten.ctc_loss" | "aten._ctc_loss" | "aten._ctc_loss_backward" | "aten._cudnn_ctc_loss"
        | "aten._use_cudnn_ctc_loss" | "aten.miopen_ctc_loss" | "aten._use_miopen_ctc_loss" =>
        Fact::Values(ValuesFact::Needs("target_lengths", Domain::Length(Extent::Number(1)))),
    "aten._grouped_mm" | "aten._scaled_grouped_mm" | "aten._scaled_grouped_mm_v2" =>
        Fact::Values(ValuesFact::Needs("offs", Domain::GroupEnds)),
    "aten.segment_reduce" => Fact::Values(ValuesFact::Needs("lengths", Domain::Lengths(Extent::Along("data", "axis")))),
    "aten.segment_reduce" => Fact::Values(ValuesFact::Needs("offsets", Domain::Offsets(Extent::Along("data", "axis")))),
    "aten.repeat_interleave" => Fact::Values(ValuesFact::Needs("repeats", Domain::Repeats)),
    "aten.__lshift__" | "aten.__rshift__" | "aten.__ilshift__" | "aten.__irshift__" | "aten.bitwise_left_shift"
        | "aten.bitwise_right_shift" | "prims.shift_left" | "prims.shift_right_arithmetic" =>
        Fact::Values(ValuesFact::Needs("other", Domain::Shift)),
    "aten.div" | "aten.divide" | "aten.true_divide" | "aten.floor_divide" | "aten.fmod" | "aten.remainder"
        | "prims.div" | "prims.fmod" | "prims.remainder" => Fact::Values(ValuesFact::Needs("other", Domain::Divisor)),
    "aten.addcdiv" => Fact::Values(ValuesFact::Needs("tensor2", Domain::Divisor)),
    "aten._linalg_check_errors" => Fact::Values(ValuesFact::Needs("info", Domain::Integer(0))),

    // Matrices and sequences.
    "aten.linalg_cholesky" | "aten.linalg_cholesky_ex" | "aten.linalg_ldl_factor" | "aten.linalg_ldl_factor_ex"
        | "aten.linalg_eigh" | "aten._linalg_eigh" | "aten.linalg_eigvalsh" | "aten.linalg_matrix_sqrth"
        | "aten.logdet" => Fact::Values(ValuesFact::Needs("self|A", Domain::PositiveDefinite)),
    "aten.linalg_inv" | "aten.linalg_inv_ex" | "aten.inverse" | "aten.cholesky_inverse"
        | "aten.linalg_solve_triangular" | "aten.linalg_matrix_power" | "aten.matrix_power" | "aten._lu_with_info" =>
        Fact::Values(ValuesFact::Needs("self|A", Domain::Invertible)),
    "aten.linalg_solve" | "aten.linalg_solve_ex" | "aten._linalg_solve_ex" | "aten.triangular_solve"
        | "aten.linalg_lu_factor" | "aten.linalg_lu_factor_ex" | "aten.linalg_lu" =>
        Fact::Values(ValuesFact::Needs("A", Domain::Invertible)),
    "aten.cholesky_solve" => Fact::Values(ValuesFact::Needs("input2", Domain::Invertible)),
    "aten.linalg_lu_solve" | "aten.lu_solve" | "aten.linalg_ldl_solve" =>
        Fact::Values(ValuesFact::Needs("LU|LU_data|LD", Domain::Invertible)),
    "aten.histogram" => Fact::Values(ValuesFact::Needs("bins", Domain::Sorted)),

    // Ranges of numbers.
    "aten._assert_async" => Fact::Values(ValuesFact::Needs("self", Domain::Constant(1.0))),
    "aten.binomial" => Fact::Values(ValuesFact::Needs("count", Domain::Constant(5.0))),
    "aten.randint_like" => Fact::Values(ValuesFact::Needs("high", Domain::Constant(5.0))),
    "aten.bernoulli" | "aten.bernoulli_" => Fact::Values(ValuesFact::Needs("self|p", Domain::PROBABILITY)),
    "aten.dropout" | "aten.native_dropout" | "aten.feature_dropout" | "aten.alpha_dropout" =>
        Fact::Values(ValuesFact::Needs("p", Domain::PROBABILITY)),
    "aten.binary_cross_entropy" | "aten.binary_cross_entropy_backward" =>
        Fact::Values(ValuesFact::Needs("self|target", Domain::PROBABILITY)),
    "aten.binary_cross_entropy_with_logits" | "aten.cross_entropy_loss" | "aten.kl_div" =>
        Fact::Values(ValuesFact::Needs("target", Domain::PROBABILITY)),
    "aten.logit" | "aten.special_logit" | "aten.logit_backward" | "aten.special_ndtri" | "prims.ndtri" =>
        Fact::Values(ValuesFact::Needs("self", Domain::PROBABILITY)),
    "aten.quantile" | "aten.nanquantile" => Fact::Values(ValuesFact::Needs("q", Domain::PROBABILITY)),
    "aten.log" | "aten.log2" | "aten.log10" | "aten.log1p" | "aten.special_log1p" | "aten.sqrt" | "aten.rsqrt"
        | "aten.lgamma" | "aten.special_gammaln" | "aten.digamma" | "aten.special_digamma" | "aten.special_psi"
        | "aten.polygamma" | "aten.special_polygamma" | "aten.special_entr" | "aten.poisson" | "aten._standard_gamma"
        | "aten._sample_dirichlet" | "aten.multinomial" | "aten.special_bessel_y0" | "aten.special_bessel_y1"
        | "aten.special_modified_bessel_k0" | "aten.special_modified_bessel_k1"
        | "aten.special_scaled_modified_bessel_k0" | "aten.special_scaled_modified_bessel_k1" | "prims.log"
        | "prims.log2" | "prims.log10" | "prims.log1p" | "prims.sqrt" | "prims.rsqrt" | "prims.lgamma"
        | "prims.digamma" => Fact::Values(ValuesFact::Needs("self|x", Domain::POSITIVE)),
    "aten.pow" | "aten.float_power" | "prims.pow" => Fact::Values(ValuesFact::Needs("self", Domain::Base)),
    "aten.reciprocal" | "prims.reciprocal" => Fact::Values(ValuesFact::Gives(Flow::Divides)),
    "aten.igamma" | "aten.igammac" | "aten.special_gammainc" | "aten.special_gammaincc" | "prims.igamma"
        | "prims.igammac" => Fact::Values(ValuesFact::Needs("self|other", Domain::POSITIVE)),
    "aten.xlogy" | "aten.special_xlogy" | "aten.special_xlog1py" =>
        Fact::Values(ValuesFact::Needs("other", Domain::POSITIVE)),
    "aten.normal" | "aten.normal_" => Fact::Values(ValuesFact::Needs("std", Domain::POSITIVE)),
    "aten.polar" => Fact::Values(ValuesFact::Needs("abs", Domain::POSITIVE)),
    "aten.poisson_nll_loss" => Fact::Values(ValuesFact::Needs("input|target", Domain::POSITIVE)),
    "aten.acos" | "aten.arccos" | "aten.asin" | "aten.arcsin" | "aten.atanh" | "aten.arctanh" | "aten.erfinv"
        | "aten.special_erfinv" | "prims.acos" | "prims.asin" | "prims.atanh" | "prims.erf_inv" =>
        Fact::Values(ValuesFact::Needs("self", Domain::WITHIN_ONE)),
    "aten.acosh" | "aten.arccosh" | "prims.acosh" | "aten.special_zeta" | "prims.zeta" =>
        Fact::Values(ValuesFact::Needs("self|other", Domain::Between(1.0, f64::INFINITY))),
    "aten.mvlgamma" | "aten.special_multigammaln" => Fact::Values(ValuesFact::Needs("self", Domain::AboveOrder)),
    "aten.masked_scatter" => Fact::Values(ValuesFact::Needs("mask", Domain::SourceMask)),
    "aten.hinge_embedding_loss" | "aten.cosine_embedding_loss" | "aten.margin_ranking_loss" | "aten.soft_margin_loss" =>
        Fact::Values(ValuesFact::Needs("target", Domain::Sign)),

    // What becomes of the values.
    "aten.clone" | "aten._to_copy" | "aten._unsafe_view" | "aten.lift_fresh_copy" | "aten.type_as"
        | "aten.constant_pad_nd" | "aten.item" | "aten._local_scalar_dense" | "aten.unsafe_split"
        | "aten.unsafe_split_with_sizes" | "aten.unsafe_chunk" | "prims.clone" | "prims.convert_element_type"
        | "prims.device_put" | "prims.reshape" | "prims.item" =>
        Fact::Values(ValuesFact::Gives(Flow::Copies("self|a"))),
    "aten.cat" | "aten.concat" | "aten.concatenate" | "aten.stack" | "prims.cat" =>
        Fact::Values(ValuesFact::Gives(Flow::Copies("tensors"))),
    "aten.where.self" | "aten.where.ScalarSelf" | "aten.where.ScalarOther" | "aten.where.Scalar" | "prims.where" =>
        Fact::Values(ValuesFact::Gives(Flow::Copies("self|other|a|b"))),
    "aten.copy" | "aten.copy_" => Fact::Values(ValuesFact::Gives(Flow::Copies("src"))),
    "aten.full" | "aten.full_like" | "aten.new_full" | "aten.scalar_tensor" | "aten.fill" | "aten.fill_" =>
        Fact::Values(ValuesFact::Gives(Flow::Copies("fill_value|s|value"))),
    "aten.ones" | "aten.ones_like" | "aten.new_ones" => Fact::Values(ValuesFact::Gives(Flow::Fills(1.0))),
    "aten.zeros" | "aten.zeros_like" | "aten.new_zeros" => Fact::Values(ValuesFact::Gives(Flow::Fills(0.0))),
    "aten.view.dtype" | "prims.view_of_dtype" => Fact::Values(ValuesFact::Gives(Flow::Reinterprets)),
    "aten.sum" | "aten.mean" | "aten.cumsum" | "aten.amax" | "aten.amin" | "aten.max.default" | "aten.min.default"
        | "aten.index" | "aten._unsafe_index" | "aten.index_select" | "aten.gather" | "aten.repeat" | "aten.tile"
        | "aten.flip" | "aten.roll" | "aten.tril" | "aten.triu" | "aten.all" | "aten.any" =>
        Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
    "aten.maximum" | "aten.minimum" => Fact::Values(ValuesFact::Gives(Flow::Blends("self|other"))),
    "aten.masked_fill" => Fact::Values(ValuesFact::Gives(Flow::Blends("self|value"))),
    "aten.slice_scatter" | "aten.select_scatter" => Fact::Values(ValuesFact::Gives(Flow::Blends("self|src"))),
    "aten.lerp" => Fact::Values(ValuesFact::Gives(Flow::Blends("self|end"))),
    "aten.add" | "prims.add" => Fact::Values(ValuesFact::Gives(Flow::Adds(1.0, 1.0))),
    "aten.sub" | "aten.subtract" | "prims.sub" => Fact::Values(ValuesFact::Gives(Flow::Adds(1.0, -1.0))),
    "aten.rsub" => Fact::Values(ValuesFact::Gives(Flow::SubtractsSelf)),
    "aten.neg" | "aten._neg_view" | "prims.neg" => Fact::Values(ValuesFact::Gives(Flow::Negates)),
    "aten.mul" | "aten.multiply" | "prims.mul" => Fact::Values(ValuesFact::Gives(Flow::Multiplies)),
    "aten.div" | "aten.divide" | "aten.true_divide" | "prims.div" => Fact::Values(ValuesFact::Gives(Flow::Divides)),
    "aten.addcmul" => Fact::Values(ValuesFact::Gives(Flow::MultipliesAndAdds(["self", "tensor1", "tensor2"]))),
    "prims.fma" => Fact::Values(ValuesFact::Gives(Flow::MultipliesAndAdds(["c", "a", "b"]))),
    "aten.pow" | "aten.float_power" | "prims.pow" => Fact::Values(ValuesFact::Gives(Flow::Raises)),
    "aten.logical_not" | "aten.bitwise_not" => Fact::Values(ValuesFact::Gives(Flow::Inverts)),
    "aten.logical_and" | "aten.logical_or" | "aten.bitwise_and" | "aten.bitwise_or" | "aten.__and__" | "aten.__or__" =>
        Fact::Values(ValuesFact::Gives(Flow::Joins)),
    "aten.eq" => Fact::Values(ValuesFact::Gives(Flow::Equals(true))),
    "aten.ne" => Fact::Values(ValuesFact::Gives(Flow::Equals(false))),
    "aten.gt" => Fact::Values(ValuesFact::Gives(Flow::Exceeds)),

    // Weights and masks.
    "aten.mm" | "aten.bmm" | "aten.matmul" | "aten.linalg_matmul" | "aten.mv" | "aten._grouped_mm" =>
        Fact::Values(ValuesFact::Contracts(Contraction::Matrices { left: "self", right: "mat2|other|vec", bias: "bias" })),
    "aten.addmm" | "aten._addmm_activation" | "aten.baddbmm" | "aten.addbmm" | "aten.addmv" =>
        Fact::Values(ValuesFact::Contracts(Contraction::Matrices { left: "mat1|batch1|mat", right: "mat2|batch2|vec", bias: "self" })),
    "aten.linear" | "aten.bilinear" | "aten.convolution" | "aten._convolution" | "aten.convolution_backward"
        | "aten.conv1d" | "aten.conv2d" | "aten.conv3d" | "aten.conv_transpose1d" | "aten.conv_transpose2d"
        | "aten.conv_transpose3d" => Fact::Values(ValuesFact::Contracts(Contraction::Layer)),
    "aten.einsum" => Fact::Values(ValuesFact::Contracts(Contraction::Equation)),
    "aten.where.self" | "aten.where.ScalarSelf" | "aten.where.ScalarOther" | "aten.where.Scalar" =>
        Fact::Values(ValuesFact::Masks("condition", Masking::Chooses("self", "other"))),
    "aten.masked_fill" => Fact::Values(ValuesFact::Masks("mask", Masking::Chooses("value", "self"))),
    "aten.scaled_dot_product_attention" | "aten._scaled_dot_product_attention_math" =>
        Fact::Values(ValuesFact::Masks("attn_mask", Masking::Keeps)),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fact_names_a_parameter_of_each_of_its_operators() {
        for (operators, fact) in FACTS {
            let names = match *fact {
                Fact::Values(ValuesFact::Needs(names, _) | ValuesFact::Masks(names, _)) => names,
                Fact::Values(ValuesFact::Gives(Flow::Copies(names) | Flow::Blends(names))) => names,
                Fact::Values(ValuesFact::Contracts(Contraction::Matrices { right, .. })) => right,
                _ => continue,
            };
            for name in *operators {
                let mut overloads = Operator::names(name).filter_map(Operator::find);
                let has = |own: &Operator| [own.name, own.packet()].contains(name) && own.places(names).count() > 0;
                assert!(overloads.any(has), "{name} has no `{names}`");
            }
        }
    }
}
