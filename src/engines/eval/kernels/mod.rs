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
pub(super) use self::complex::takes_complex;
pub(super) use self::nn::softmax;
use super::array::Array;
use super::interpret::{Datum, Fallible};
use crate::ops::{Form, Operator, RuleSource};

pub(super) type Kernel = fn(&Call<'_>) -> Fallible<Datum>;

type Family = &'static [(&'static [&'static str], Kernel)];

const GROUPS: &[&[Family]] = &[
    elementwise::FAMILIES,
    linalg::FAMILIES,
    nn::FAMILIES,
    tensor::FAMILIES,
];

/// How an overload gets its values.
#[derive(Clone, Copy)]
pub(super) enum Method {
    /// Its rule says all, as that of a view does.
    Rule,
    Kernel(Kernel),
    /// A view that depends on whether its operand is lazily conjugated or negated.
    SignedView(Kernel),
    /// By the overload that it is a form of.
    Derived(Form, &'static Operator),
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

fn each_name(family: Family) -> impl Iterator<Item = (&'static str, Kernel)> {
    family
        .iter()
        .flat_map(|&(names, kernel)| names.iter().map(move |&name| (name, kernel)))
}

fn entries() -> impl Iterator<Item = (&'static str, Method)> {
    let kernels = GROUPS
        .iter()
        .copied()
        .flatten()
        .copied()
        .flat_map(each_name);
    let views = each_name(tensor::SIGNED_VIEWS);
    kernels
        .map(|(name, kernel)| (name, Method::Kernel(kernel)))
        .chain(views.map(|(name, kernel)| (name, Method::SignedView(kernel))))
        .chain(tensor::BY_RULE.iter().map(|&name| (name, Method::Rule)))
}

/// An overload's name and its packet's, as the tables have them.
fn names(operator: &Operator) -> [&'static str; 2] {
    [operator.name, operator.packet()].map(|name| name.trim_start_matches("aten."))
}

pub(super) fn find(operator: &Operator) -> Option<Method> {
    static TABLE: LazyLock<FxHashMap<&str, Method>> = LazyLock::new(|| entries().collect());
    if operator.is_superseded() {
        return None;
    }
    let ([overload, packet], form) = (names(operator), operator.form());
    // Only a kernel that is named in full may do without a rule.
    let of_packet = || {
        TABLE
            .get(packet)
            .filter(|_| operator.has_rule() && operator.schema.outs().next().is_none())
    };
    let own = TABLE
        .get(overload)
        .or_else(of_packet)
        .filter(|_| !matches!(form, Some((Form::Earlier, _))));
    if let Some(&method) = own {
        return Some(method);
    }
    let Some((form, base)) = form else {
        let is_view = operator.source() == RuleSource::Written && operator.returns_view();
        return (is_view && !tensor::PLACED_BY_DATA.contains(&overload)).then_some(Method::Rule);
    };
    Some(match (form, find(base)?) {
        (Form::InPlace, Method::Rule) => Method::Rule,
        _ => Method::Derived(form, base),
    })
}

/// Runs a kernel on operands that have no lazy sign. As in PyTorch, what it writes to a resolved copy is written back.
pub(super) fn run(kernel: Kernel, call: &Call<'_>) -> Fallible<Datum> {
    let mut is_signed = false;
    for argument in call.arguments {
        argument.for_each_array(&mut |array| is_signed |= array.signs.any());
    }
    if !is_signed || call.operator.has_tag("inplace_view") {
        return complex::run(kernel, call);
    }
    let mut copies = Vec::new();
    let mut resolve = |array: &Array| {
        let copy = array.resolved();
        copies.extend(array.signs.any().then(|| (array.clone(), copy.clone())));
        copy
    };
    let arguments = Vec::from_iter(
        call.arguments
            .iter()
            .map(|given| given.mapped(&mut resolve)),
    );
    let values = complex::run(
        kernel,
        &Call {
            arguments: &arguments,
            ..*call
        },
    )?;
    for (view, copy) in copies.iter().filter(|(_, copy)| copy.writes() > 0) {
        view.write(copy);
    }
    Ok(values)
}

/// Raises where PyTorch would, for a call whose result has no elements.
pub(super) fn check_empty_call(call: &Call<'_>) -> Fallible<()> {
    each_name(tensor::CHECKS_OF_EMPTY_CALLS)
        .find(|(name, _)| names(call.operator).contains(name))
        .map_or(Ok(()), |(_, check)| check(call).map(drop))
}

/// Whether `fxi run` can compute an overload, such as `aten.mm.default` or `higher_order.cond`.
pub(crate) fn has_kernel(overload: &str) -> bool {
    Operator::find(overload).map_or_else(
        || super::interpret::is_higher_order(overload),
        |operator| find(operator).is_some(),
    )
}

/// What every kernel file uses.
mod prelude {
    pub(super) use super::Call;
    pub(super) use crate::engines::eval::array::memory;
    pub(super) use crate::engines::eval::array::{Array, Fold, Native, Sizes, by_lane, each_chunk};
    pub(super) use crate::engines::eval::interpret::{Datum, Fallible, Fault};
    pub(super) use crate::ir::meta::DType;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a table's name is that of an overload, or of a packet with a rule.
    pub(super) fn is_known(name: &str) -> bool {
        let has_rule = |name| Operator::find(name).is_some_and(Operator::has_rule);
        [name.into(), format!("aten.{name}")].iter().any(|full| {
            Operator::find(full).is_some() || Operator::names(&format!("{full}.")).any(has_rule)
        })
    }

    #[test]
    fn every_kernel_is_for_one_operator_of_the_table() {
        let mut seen = std::collections::HashSet::new();
        for name in entries()
            .map(|(name, _)| name)
            .chain(tensor::PLACED_BY_DATA.iter().copied())
        {
            assert!(is_known(name), "{name} has no rule");
            assert!(seen.insert(name), "{name} has two kernels");
        }
        for (name, _) in each_name(tensor::CHECKS_OF_EMPTY_CALLS) {
            assert!(is_known(name), "{name} has no rule");
        }
    }
}
