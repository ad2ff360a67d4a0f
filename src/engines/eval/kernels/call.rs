//! One call of an operator, as its kernel sees it. The rule has checked the arguments, so reading one cannot fail.

use crate::engines::eval::array::{Array, Sizes, sizes};
use crate::engines::eval::interpret::{Context, Datum, Fallible};
use crate::ir::ArgKind;
use crate::ir::meta::{DType, TensorType, Value};
use crate::ops::{Base, Operator, counterpart};

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) operator: &'static Operator,
    /// One for each parameter.
    pub(crate) arguments: &'a [Datum],
    /// What the rule gives.
    pub(crate) result: &'a Value,
    pub(crate) context: &'a Context,
}

/// A parameter, by its name or by its place.
pub(super) trait Which: Copy {
    fn position(self, operator: &Operator) -> Option<usize>;
}

impl Which for usize {
    fn position(self, _: &Operator) -> Option<usize> {
        Some(self)
    }
}

/// Overloads name some parameters differently, so this may be several names with `|` between them.
impl Which for &str {
    fn position(self, operator: &Operator) -> Option<usize> {
        self.split('|')
            .find_map(|name| operator.schema.position(name))
    }
}

impl Call<'_> {
    /// Whether this overload has such a parameter.
    pub(super) fn has(&self, name: &str) -> bool {
        name.position(self.operator).is_some()
    }

    /// `None` also if this overload has no such parameter.
    pub(super) fn get(&self, which: impl Which) -> &Datum {
        which
            .position(self.operator)
            .and_then(|index| self.arguments.get(index))
            .unwrap_or(&Datum::None)
    }

    pub(super) fn maybe(&self, which: impl Which) -> Option<Array> {
        self.get(which).to_array()
    }

    /// A tensor, or a number in its place.
    pub(super) fn tensor(&self, which: impl Which) -> Array {
        debug_assert!(
            self.maybe(which).is_some(),
            "{} lacks a tensor",
            self.operator.name
        );
        self.maybe(which).unwrap_or_else(|| Array::integer(0))
    }

    pub(super) fn tensors(&self, which: impl Which) -> Vec<Array> {
        self.get(which)
            .items()
            .iter()
            .filter_map(Datum::to_array)
            .collect()
    }

    /// A tensor as an operand of arithmetic: converted to the result's dtype, and then widened.
    pub(super) fn operand(&self, which: impl Which) -> Array {
        self.tensor(which).to(self.dtype()).wide()
    }

    /// Like [`Call::operand`], but not rounded on the way, as PyTorch treats factors and parameters.
    pub(super) fn unrounded(&self, which: impl Which) -> Array {
        self.tensor(which).to(self.dtype().wide())
    }

    pub(super) fn optional(&self, which: impl Which) -> Option<Array> {
        self.maybe(which).map(|array| array.to(self.dtype().wide()))
    }

    pub(super) fn int(&self, which: impl Which) -> i64 {
        self.int_or(which, 0)
    }

    pub(super) fn int_or(&self, which: impl Which, default: i64) -> i64 {
        self.get(which).as_int().unwrap_or(default)
    }

    pub(super) fn size(&self, which: impl Which) -> usize {
        self.int(which).max(0) as usize
    }

    pub(super) fn float(&self, which: impl Which) -> f64 {
        self.float_or(which, 0.0)
    }

    pub(super) fn float_or(&self, which: impl Which, default: f64) -> f64 {
        self.get(which).as_float().unwrap_or(default)
    }

    pub(super) fn flag(&self, which: impl Which) -> bool {
        self.get(which).is_true()
    }

    pub(super) fn text(&self, which: impl Which) -> &str {
        if let Datum::Literal(ArgKind::Str(text)) = self.get(which) {
            text
        } else {
            ""
        }
    }

    pub(super) fn ints(&self, which: impl Which) -> Vec<i64> {
        self.get(which)
            .items()
            .iter()
            .filter_map(Datum::as_int)
            .collect()
    }

    pub(super) fn sizes(&self, which: impl Which) -> Sizes {
        self.ints(which)
            .into_iter()
            .map(|size| size.max(0) as usize)
            .collect()
    }

    /// One size for each of `count` axes. A lone one stands for all, and none means `default`.
    pub(super) fn per_axis(&self, which: impl Which, count: usize, default: usize) -> Sizes {
        let given = self.sizes(which);
        (0..count)
            .map(|axis| *given.get(axis).or(given.first()).unwrap_or(&default))
            .collect()
    }

    /// The axis of `array` that an argument names.
    pub(super) fn axis(&self, which: impl Which, array: &Array) -> usize {
        wrapped(self.int(which), array.rank())
    }

    /// The axes that a reduction names. None means all.
    pub(super) fn axes(&self, which: impl Which, array: &Array) -> Sizes {
        match self.ints(which) {
            given if given.is_empty() || array.rank() == 0 => array.axes(),
            given => given
                .into_iter()
                .map(|axis| wrapped(axis, array.rank()))
                .collect(),
        }
    }

    /// The type of a result, if it is a tensor.
    pub(super) fn result_at(&self, index: usize) -> Option<&TensorType> {
        match self.result {
            Value::Tuple(items) => items.get(index)?.as_tensor(),
            single => single.as_tensor().filter(|_| index == 0),
        }
    }

    /// The dtype of the first tensor among the results.
    pub(super) fn dtype(&self) -> DType {
        (0..4)
            .find_map(|index| self.result_at(index))
            .map_or(DType::F32, TensorType::dtype)
    }

    /// The shape of the first result.
    pub(super) fn shape(&self) -> Sizes {
        self.result_at(0)
            .and_then(|ty| sizes(ty.shape()))
            .unwrap_or_default()
    }

    /// Zeros in the first result's dtype and layout, to be written to.
    pub(super) fn blank(&self) -> Array {
        let (shape, strides) = (
            self.shape(),
            self.result_at(0).and_then(|ty| sizes(ty.strides()?)),
        );
        Array::blank(
            self.dtype(),
            &shape,
            &strides.unwrap_or_else(|| crate::engines::eval::array::row_major(&shape)),
            0,
        )
    }

    /// Calls another overload, named without `aten.`, on its first arguments.
    pub(super) fn call(&self, overload: &str, arguments: &[Datum]) -> Fallible<Datum> {
        self.context.call(&format!("aten.{overload}"), arguments)
    }

    /// Zeros if an operand is empty. For some operators PyTorch then checks no shape, and so neither does the rule.
    pub(super) fn unless_empty(&self, values: impl FnOnce() -> Array) -> Array {
        let is_empty =
            |argument: &Datum| matches!(argument, Datum::Tensor(array) if array.numel() == 0);
        if self.arguments.iter().any(is_empty) {
            Array::number(0.0, self.dtype())
        } else {
            values()
        }
    }

    /// The same arguments for an overload that this one is a form of. With `item`, each list stands for that item of it.
    pub(crate) fn arguments_for(&self, base: &Operator, item: Option<usize>) -> Vec<Datum> {
        let argument = |(index, parameter): (usize, &crate::ops::Parameter)| {
            let source = counterpart(self.operator, base, index);
            match (source.map(|source| &self.arguments[source]), item) {
                (Some(Datum::List(items)), Some(item)) if parameter.ty.list.is_none() => {
                    items[item].clone()
                }
                (Some(Datum::Tensor(numbers)), Some(item)) if parameter.ty.base != Base::Tensor => {
                    Datum::item_of(
                        &numbers
                            .flat()
                            .select(0, item.min(numbers.numel().max(1) - 1)),
                    )
                }
                (Some(given), _) => given.clone(),
                (None, _) => parameter
                    .default
                    .as_ref()
                    .map_or(Datum::None, |default| Datum::of(default, &|_| Datum::None)),
            }
        };
        base.schema
            .parameters
            .iter()
            .enumerate()
            .map(argument)
            .collect()
    }
}

/// Negative axes count from the end.
pub(super) fn wrapped(axis: i64, rank: usize) -> usize {
    axis.rem_euclid(rank.max(1) as i64) as usize
}
