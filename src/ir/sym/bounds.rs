//! Proves signs of expressions. Every method here is sound, and none is complete.

use super::division::gcd;
use super::poly::{Atom, Function, Key, Poly};
use super::{Dim, Truth};

/// How many `//`, `Mod`, `Max` or `Min` are taken apart in one proof. The work doubles with each.
const UNFOLDINGS: u32 = 4;

pub(super) fn is_non_negative(value: Dim) -> Truth {
    if lower(value, UNFOLDINGS) >= 0.0 {
        Truth::Yes
    } else if lower(-value, UNFOLDINGS) > 0.0 {
        Truth::No
    } else {
        Truth::Unknown
    }
}

pub(super) fn is_zero(value: Dim) -> Truth {
    if let Some(poly) = value.expression() {
        // 2*s0 + 1 is never 0.
        let common = poly
            .variable_terms()
            .fold(0, |g, term| gcd(g, term.coefficient.unsigned_abs()));
        if !poly.constant_term().unsigned_abs().is_multiple_of(common) {
            return Truth::No;
        }
    }
    match (lower(value, UNFOLDINGS), -lower(-value, UNFOLDINGS)) {
        (low, high) if low > 0.0 || high < 0.0 => Truth::No,
        (0.0, 0.0) => Truth::Yes,
        _ => Truth::Unknown,
    }
}

/// The values that an expression can take lie between these. Floats supply the infinities;
/// an end too large for a float to hold exactly is moved outwards.
#[derive(Clone, Copy)]
struct Interval {
    low: f64,
    high: f64,
}

impl Interval {
    const ANY: Interval = Interval {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };

    fn new(low: f64, high: f64) -> Interval {
        const EXACT: f64 = (1u64 << 52) as f64;
        Interval {
            low: if low < -EXACT {
                f64::NEG_INFINITY
            } else {
                low.min(EXACT)
            },
            high: if high > EXACT {
                f64::INFINITY
            } else {
                high.max(-EXACT)
            },
        }
    }

    fn point(value: i64) -> Interval {
        Interval::new(value as f64, value as f64)
    }

    fn plus(self, other: Interval) -> Interval {
        Interval::new(self.low + other.low, self.high + other.high)
    }

    fn times(self, other: Interval) -> Interval {
        let product = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| product(a, b)));
        let pick = |choose: fn(f64, f64) -> f64| {
            corners
                .as_flattened()
                .iter()
                .copied()
                .fold(corners[0][0], choose)
        };
        Interval::new(pick(f64::min), pick(f64::max))
    }

    fn of(value: Dim) -> Interval {
        let Some(poly) = value.expression() else {
            return value.as_int().map_or(Interval::ANY, Interval::point);
        };
        poly.terms.iter().fold(Interval::point(0), |sum, term| {
            sum.plus(
                term.atoms
                    .iter()
                    .map(Interval::of_atom)
                    .fold(Interval::point(term.coefficient), Interval::times),
            )
        })
    }

    fn of_atom(atom: &Atom) -> Interval {
        let (function, a, b) = match *atom {
            Atom::Symbol(_, [low, high]) => return Interval::new(low as f64, high as f64),
            Atom::Opaque(_) => return Interval::ANY,
            Atom::Binary(function, a, b) => (function, Interval::of(a.0), Interval::of(b.0)),
        };
        match function {
            Function::Max => Interval::new(a.low.max(b.low), a.high.max(b.high)),
            Function::Min => Interval::new(a.low.min(b.low), a.high.min(b.high)),
            // A divisor of 0 would have raised, so one that is not negative is at least 1.
            Function::Mod if b.low >= 0.0 => Interval::new(0.0, (b.high - 1.0).max(0.0)),
            Function::FloorDiv if b.low >= 1.0 && b.low == b.high => {
                Interval::new((a.low / b.low).floor(), (a.high / b.low).floor())
            }
            Function::FloorDiv if b.low >= 0.0 && a.low >= 0.0 => {
                Interval::new(0.0, (a.high / b.low.max(1.0)).floor())
            }
            Function::Mod | Function::FloorDiv => Interval::ANY,
        }
    }
}

/// A number that `value` is never below.
fn lower(value: Dim, unfoldings: u32) -> f64 {
    let plain = Interval::of(value).low;
    match value.expression() {
        Some(poly) if plain <= 0.0 && poly.terms.len() > 1 => plain
            .max(lower_by_shifting(value, poly))
            .max(lower_by_unfolding(value, poly, unfoldings)),
        _ => plain,
    }
}

/// Writes each atom as its least value plus something non-negative. If no coefficient is then
/// negative, the constant is a bound: `s0*s1 - s1` becomes `x*y + 2*x + y + 2`.
fn lower_by_shifting(value: Dim, poly: &Poly) -> f64 {
    if poly.terms[0].atoms.len() < 2 {
        return f64::NEG_INFINITY;
    }
    let shifted = value.map_atoms(|atom| match Interval::of_atom(&atom).low {
        f64::NEG_INFINITY => Dim::UNKNOWN,
        low => Dim::atom(atom) + low as i64,
    });
    match shifted.expression() {
        Some(poly) if poly.variable_terms().all(|term| term.coefficient > 0) => {
            Interval::point(poly.constant_term()).low
        }
        _ => f64::NEG_INFINITY,
    }
}

/// Takes one function apart, so that its operands can cancel against the other terms.
fn lower_by_unfolding(value: Dim, poly: &Poly, unfoldings: u32) -> f64 {
    let candidates = poly.terms.iter().filter_map(|term| match term.atoms[..] {
        [atom @ Atom::Binary(function, Key(a), Key(b))] => {
            Some((function, atom, a, b, term.coefficient))
        }
        _ => None,
    });
    // A remainder goes before a quotient, because it unfolds into one that may cancel.
    let chosen = candidates.max_by_key(|&(function, ..)| function);
    let (Some((function, atom, a, b, factor)), Some(left)) = (chosen, unfoldings.checked_sub(1))
    else {
        return f64::NEG_INFINITY;
    };
    let rest = value - Dim::atom(atom) * factor;
    let with = |replacement: Dim| lower(rest + replacement * factor, left);
    match (function, b.as_int()) {
        (Function::Max | Function::Min, _) if (function == Function::Max) == (factor > 0) => {
            with(a).max(with(b))
        }
        (Function::Max | Function::Min, _) => with(a).min(with(b)),
        (Function::Mod, _) => with(a - a.floor_div(b) * b),
        // b*(a//b) lies between a - (b - 1) and a.
        (Function::FloorDiv, Some(divisor @ 1..=0xffff_ffff)) => {
            let least = if factor > 0 { a - (divisor - 1) } else { a };
            (lower(rest * divisor + least * factor, left) / divisor as f64).ceil()
        }
        (Function::FloorDiv, _) => f64::NEG_INFINITY,
    }
}
