//! Ranks, `dim` arguments and literal indices.

use std::ops::{Bound, RangeBounds};

use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, list};
use crate::ir::meta::Dims;
use crate::ir::sym::Dim;
use crate::ops::operand::{Given, Tensor};
use crate::ops::read::List;
use crate::ops::{Blame, Outcome};

/// Distinct dimensions, counted from the front, in the order in which they were given.
pub(crate) type Axes = List<usize>;

impl Tensor<'_> {
    /// Requires a rank within `ranks`.
    pub(crate) fn ranked(self, ranks: impl RangeBounds<usize>) -> Outcome<Self> {
        if ranks.contains(&self.rank()) {
            return Ok(self);
        }
        let wanted = match (ranks.start_bound(), ranks.end_bound()) {
            (Bound::Included(low), Bound::Included(high)) if low == high => count(low, "dimension"),
            (Bound::Included(low), Bound::Included(high)) if low + 1 == *high => {
                format!("{low} or {high} dimensions")
            }
            (Bound::Included(low), Bound::Included(high)) => format!("{low} to {high} dimensions"),
            (Bound::Included(low), _) => format!("at least {}", count(low, "dimension")),
            (_, Bound::Included(high)) => format!("at most {}", count(high, "dimension")),
            _ => "another number of dimensions".into(),
        };
        let message = format!(
            "{self} must have {wanted} here, but has shape {}",
            list(self.shape())
        );
        self.reject(
            Code::RankMismatch,
            message,
            format!("{self} has {}", count(self.rank(), "dimension")),
        )
    }

    /// Requires exactly `N` dimensions, and gives their sizes.
    pub(crate) fn dims<const N: usize>(self) -> Outcome<[Dim; N]> {
        self.ranked(N..=N)?;
        Ok(std::array::from_fn(|axis| self.shape[axis]))
    }

    /// The dimension that `dim` names. As in PyTorch, a tensor of rank 0 counts as having one.
    pub(crate) fn axis(self, dim: Given<'_, i64>) -> Outcome<usize> {
        self.axis_among(dim, self.rank().max(1))
    }

    /// Like [`Tensor::axis`], where there are `places` to choose from.
    pub(crate) fn axis_among(self, dim: Given<'_, i64>, places: usize) -> Outcome<usize> {
        let places = places as i64;
        if (-places..places).contains(&dim.value) {
            return Ok(dim.rem_euclid(places) as usize);
        }
        let has = format!("has {}", count(self.rank(), "dimension"));
        Diagnostic::new(
            Code::InvalidDimension,
            format!("dimension {} is out of range for {self}, which {has}", *dim),
        )
        .blame(&dim, format!("there is no dimension {}", *dim))
        .blame(&self, format!("{self} {has}"))
        .with_help(format!(
            "`{}` must lie between {} and {}",
            dim.site.parameter.name,
            -places,
            places - 1
        ))
        .fail()
    }

    /// The dimensions that `dims` names, each at most once.
    pub(crate) fn axes(self, dims: &Given<'_, List<i64>>) -> Outcome<Axes> {
        let mut axes = Axes::new();
        for &dim in dims.iter() {
            let axis = self.axis(dims.with(dim))?;
            if axes.contains(&axis) {
                let message = format!("{} names dimension {axis} of {self} twice", list(dims));
                return dims.reject(
                    Code::InvalidDimension,
                    message,
                    format!("dimension {axis} is repeated"),
                );
            }
            axes.push(axis);
        }
        Ok(axes)
    }

    /// The size along a dimension that [`Tensor::axis`] gave.
    pub(crate) fn size(self, axis: usize) -> Dim {
        self.shape.get(axis).copied().unwrap_or(Dim::ONE)
    }

    /// The shape, with `size` along a dimension that [`Tensor::axis`] gave.
    pub(crate) fn shape_with(self, axis: usize, size: Dim) -> Dims {
        self.shape
            .iter()
            .enumerate()
            .map(|(index, &own)| if index == axis { size } else { own })
            .collect()
    }

    /// The position along `axis` that `index` names.
    pub(crate) fn position(self, axis: usize, index: Given<'_, Dim>) -> Outcome<Dim> {
        let size = self.size(axis);
        if (index.at_least(size) | index.less_than(-size)).is_yes() {
            let has = format!("has size {size} in dimension {axis}");
            return Diagnostic::new(
                Code::IndexOutOfRange,
                format!("index {} is out of range for {self}, which {has}", *index),
            )
            .blame(&index, "out of range")
            .blame(&self, format!("{self} {has}"))
            .fail();
        }
        Ok(index.less_than(0).known().map_or(Dim::UNKNOWN, |negative| {
            if negative { *index + size } else { *index }
        }))
    }
}
