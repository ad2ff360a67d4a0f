//! The kernels: for each operator, a function from its arguments to the values of its result.
//!
//! The operator's rule has accepted the call, so a kernel checks only what depends on the data. It
//! may give its values in any dtype and layout, and in any shape that reshapes or broadcasts to the
//! right one. Views need no kernel, and in-place, `out=`, `_foreach_` and copying forms are derived.

/// Declares a family's table. A name is an overload, or a packet for all of its overloads, without `aten.`.
macro_rules! kernels {
    ($($($name:literal)|+ => $kernel:expr,)+) => {
        pub(crate) const KERNELS: crate::engines::eval::kernels::Family =
            &[$((&[$($name),+], |call| crate::engines::eval::kernels::apply($kernel, call))),+];
    };
}

mod call;
mod complex;
mod elementwise;
mod linalg;
mod nn;
mod tensor;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(super) use self::call::Call;
pub(super) use self::complex::{run, takes_complex};
use super::array::Array;
use super::interpret::{Datum, Fallible};
use crate::ir::meta::Value;
use crate::ops::Operator;

pub(super) type Kernel = fn(&Call<'_>) -> Fallible<Datum>;

type Family = &'static [(&'static [&'static str], Kernel)];

const GROUPS: &[&[Family]] = &[elementwise::FAMILIES, linalg::FAMILIES, nn::FAMILIES, tensor::FAMILIES];

/// How an overload gets its values.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Its rule says all.
    View,
    Kernel(Kernel),
    InPlace(&'static Operator),
    Out(&'static Operator),
    ForEach(&'static Operator),
    ViewCopy(&'static Operator),
    OnCopy(&'static Operator),
}

/// What a kernel may return.
trait Returned {
    fn into_datum(self) -> Fallible<Datum>;
}

macro_rules! returned {
    ($($(const $length:ident)? for $ty:ty,)+) => {$(
        impl$(<const $length: usize>)? Returned for $ty {
            fn into_datum(self) -> Fallible<Datum> {
                Ok(self.into())
            }
        }
    )+};
}

returned! {
    for Datum,
    for Array,
    const N for [Array; N],
    const N for [Option<Array>; N],
}

impl<T: Returned> Returned for Fallible<T> {
    fn into_datum(self) -> Fallible<Datum> {
        self?.into_datum()
    }
}

fn apply<T: Returned>(kernel: fn(&Call<'_>) -> T, call: &Call<'_>) -> Fallible<Datum> {
    kernel(call).into_datum()
}

fn entries() -> impl Iterator<Item = (&'static str, Form)> {
    let families = GROUPS.iter().copied().flatten().copied().flatten();
    let kernels = families.flat_map(|&(names, kernel)| names.iter().map(move |&name| (name, Form::Kernel(kernel))));
    kernels.chain(tensor::VIEWS.split_whitespace().map(|name| (name, Form::View)))
}

/// An overload's name and its packet's, as the tables have them.
fn names(operator: &Operator) -> [&'static str; 2] {
    [operator.name, operator.packet()].map(|name| name.trim_start_matches("aten."))
}

pub(super) fn find(operator: &Operator) -> Option<Form> {
    static TABLE: LazyLock<FxHashMap<&str, Form>> = LazyLock::new(|| entries().collect());
    let ([overload, packet], (source, base)) = (names(operator), operator.rule_source());
    // Only a kernel that is named in full may do without a rule.
    let of_packet = || TABLE.get(packet).filter(|_| source != "none" && operator.schema.outs().next().is_none());
    if let Some(&form) = TABLE.get(overload).or_else(of_packet) {
        return Some(form);
    }
    let base = Operator::find(base?)?;
    Some(match (source, find(base)?) {
        ("in-place", Form::View) => Form::View,
        ("in-place", _) => Form::InPlace(base),
        ("out", _) => Form::Out(base),
        ("foreach", _) => Form::ForEach(base),
        ("view copy", _) => Form::ViewCopy(base),
        ("on a copy", _) => Form::OnCopy(base),
        _ => return None,
    })
}

/// PyTorch conjugates and negates lazily, by a flag on a view. Arrays have no such flag, so the result is a copy.
pub(super) fn stands_in_for_view(operator: &Operator, result: &Value) -> bool {
    match names(operator)[1] {
        "conj" | "_conj" | "prims.conj" => result.as_tensor().is_some_and(|ty| ty.dtype.is_complex()),
        packet => packet == "_neg_view",
    }
}

/// Whether `fxi run` can compute an overload, such as `aten.mm.default` or `higher_order.cond`.
pub(crate) fn has_kernel(overload: &str) -> bool {
    Operator::find(overload)
        .map_or_else(|| super::interpret::is_higher_order(overload), |operator| find(operator).is_some())
}

/// What every kernel file uses.
mod prelude {
    pub(super) use super::Call;
    pub(super) use crate::engines::eval::array::{Array, Fold, Native, Sizes, by_lane};
    pub(super) use crate::engines::eval::interpret::{Datum, Fallible, Fault};
    pub(super) use crate::ir::meta::DType;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_is_for_one_operator_of_the_table() {
        let mut seen = std::collections::HashSet::new();
        for (name, _) in entries() {
            let full = if name.starts_with("prims.") || name.starts_with("_c10d") {
                name.into()
            } else {
                format!("aten.{name}")
            };
            let has_rule = |name| Operator::find(name).is_some_and(Operator::has_rule);
            assert!(
                Operator::find(&full).is_some() || Operator::names(&format!("{full}.")).any(has_rule),
                "{name} has no rule"
            );
            assert!(seen.insert(name), "{name} has two kernels");
        }
    }
}
