use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Dim, Truth};

#[derive(Clone, Debug)]
enum Expr {
    Int(i64),
    Symbol(usize),
    Apply(usize, Box<Expr>, Box<Expr>),
}

const NAMES: [&str; 3] = ["s0", "s1", "u0"];

impl Expr {
    fn dim(&self) -> Dim {
        let operations: [fn(Dim, Dim) -> Dim; 7] = [
            |a, b| a + b,
            |a, b| a - b,
            |a, b| a * b,
            Dim::floor_div,
            Dim::modulo,
            Dim::max,
            Dim::min,
        ];
        match self {
            Expr::Int(value) => Dim::from(*value),
            Expr::Symbol(index) => Dim::symbol(NAMES[*index]),
            Expr::Apply(operation, a, b) => operations[*operation](a.dim(), b.dim()),
        }
    }

    /// Plain arithmetic, which shares nothing with `Dim`. `None` for a division by zero.
    fn value(&self, symbols: [i64; 3]) -> Option<i64> {
        match self {
            Expr::Int(value) => Some(*value),
            Expr::Symbol(index) => Some(symbols[*index]),
            Expr::Apply(operation, a, b) => {
                let (a, b) = (a.value(symbols)?, b.value(symbols)?);
                let quotient = (b != 0).then(|| (a as f64 / b as f64).floor() as i64);
                [
                    Some(a + b),
                    Some(a - b),
                    Some(a * b),
                    quotient,
                    quotient.map(|q| a - q * b),
                    Some(a.max(b)),
                    Some(a.min(b)),
                ][*operation]
            }
        }
    }
}

fn expressions() -> impl Strategy<Value = Expr> {
    let leaf = prop_oneof![
        (-3..9i64).prop_map(Expr::Int),
        (0..3usize).prop_map(Expr::Symbol)
    ];
    leaf.prop_recursive(3, 12, 2, |inner| {
        (0..7usize, inner.clone(), inner)
            .prop_map(|(operation, a, b)| Expr::Apply(operation, a.into(), b.into()))
    })
}

fn bindings() -> impl Strategy<Value = [i64; 3]> {
    [2..12i64, 2..6i64, 0..5i64]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_normal_form_keeps_the_value(expr in expressions(), symbols in bindings()) {
        if let Some(value) = expr.value(symbols) {
            let bound = expr.dim().substitute(&|name| NAMES.iter().position(|&n| n == name).map(|i| symbols[i].into()));
            prop_assert_eq!(bound, Dim::from(value), "{}", expr.dim());
        }
    }

    #[test]
    fn what_is_proven_holds_for_concrete_values(a in expressions(), b in expressions(), symbols in bindings()) {
        if let (Some(x), Some(y)) = (a.value(symbols), b.value(symbols)) {
            prop_assert_ne!(a.dim().equals(b.dim()), Truth::from(x != y), "{} == {}", a.dim(), b.dim());
            prop_assert_ne!(a.dim().at_least(b.dim()), Truth::from(x < y), "{} >= {}", a.dim(), b.dim());
        }
    }
}

#[test]
fn spellings_of_one_size_share_a_normal_form() {
    let (s0, s1) = (Dim::symbol("s0"), Dim::symbol("s1"));
    assert_eq!((s0 - 1).floor_div(2) + 1, (s0 + 1).floor_div(2));
    assert_eq!(s0.ceil_div(2), (s0 + 1).floor_div(2));
    assert_eq!(s0.floor_div(2).floor_div(3), s0.floor_div(6));
    assert_eq!((s0 * s1 * 64).floor_div(s1 * 32), s0 * 2);
    assert_eq!(((s0 + 1) * (s1 - 1)).floor_div(s1 - 1), s0 + 1);
    assert_eq!((s0 * 8 + 3).modulo(4), Dim::from(3));
    assert_eq!(s0.floor_div(2).max(1), s0.floor_div(2));
}

#[test]
fn relations_are_proven_only_where_they_always_hold() {
    let (s0, s1, u0) = (Dim::symbol("s0"), Dim::symbol("s1"), Dim::symbol("u0"));
    assert_eq!(s0.equals(s1), Truth::Unknown);
    assert_eq!(s0.equals(64), Truth::Unknown);
    assert_eq!(s0.equals(1), Truth::No);
    assert_eq!(u0.equals(1), Truth::Unknown);
    assert_eq!(s0.equals((s0 + 1).floor_div(2)), Truth::No);
    assert_eq!((s0 * 2).equals(s1 * 2 + 1), Truth::No);
    assert_eq!((s0 * s1).greater_than(s1), Truth::Yes);
    assert_eq!(s0.equals(s0.floor_div(4) * 4 + s0.modulo(4)), Truth::Yes);
    assert_eq!(Dim::UNKNOWN.equals(Dim::UNKNOWN), Truth::Unknown);
}

#[test]
fn arithmetic_never_wraps_or_grows_without_bound() {
    assert_eq!(Dim::from(i64::MAX) + 1 - 1, Dim::OVERFLOW);
    assert_eq!(Dim::from(i64::MIN).floor_div(-1), Dim::OVERFLOW);
    assert_eq!(Dim::from(i64::MIN).modulo(-1), Dim::ZERO);
    assert_eq!(
        [Dim::symbol("u0") + i64::MIN, Dim::symbol("u0") * i64::MIN],
        [Dim::UNKNOWN; 2]
    );
    let product: Dim = (0..40).map(|n| Dim::symbol(&format!("s{n}")) + 1).product();
    assert_eq!(product, Dim::UNKNOWN);
}
