//! Writes sizes as Python expressions, in PyTorch's notation.

use std::fmt::{self, Debug, Display, Formatter};

use super::Dim;
use super::poly::{Atom, Function, Key, Term};

impl Display for Dim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(poly) = self.expression() else {
            return match self.as_int() {
                Some(value) => Display::fmt(&value, f),
                None => f.write_str("?"),
            };
        };
        for (index, term) in poly.terms.iter().enumerate() {
            f.write_str(match (index, term.coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            write_magnitude(term, f)?;
        }
        Ok(())
    }
}

impl Debug for Dim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

fn write_magnitude(term: &Term, f: &mut Formatter<'_>) -> fmt::Result {
    let mut separator = "";
    if term.coefficient.unsigned_abs() != 1 || term.atoms.is_empty() {
        write!(f, "{}", term.coefficient.unsigned_abs())?;
        separator = "*";
    }
    for power in term.atoms.chunk_by(|a, b| a == b) {
        write!(f, "{separator}{}", power[0])?;
        if power.len() > 1 {
            write!(f, "**{}", power.len())?;
        }
        separator = "*";
    }
    Ok(())
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Atom::Symbol(text, _) | Atom::Opaque(text) => f.write_str(text),
            Atom::Binary(Function::FloorDiv, Key(a), Key(b)) => {
                write!(f, "({}//{})", grouped(a), grouped(b))
            }
            Atom::Binary(function, Key(a), Key(b)) => {
                write!(
                    f,
                    "{function:?}({}, {})",
                    arguments(function, a),
                    arguments(function, b)
                )
            }
        }
    }
}

/// As in PyTorch, a `Max` within a `Max` is written as further arguments, and so is a `Min`.
fn arguments(outer: Function, value: Dim) -> String {
    match value.expression().map(|poly| &poly.terms[..]) {
        Some(
            [
                Term {
                    coefficient: 1,
                    atoms,
                },
            ],
        ) => match atoms[..] {
            [Atom::Binary(inner, Key(a), Key(b))] if inner == outer && outer != Function::Mod => {
                format!("{}, {}", arguments(outer, a), arguments(outer, b))
            }
            _ => value.to_string(),
        },
        _ => value.to_string(),
    }
}

/// In parentheses, unless it is a number or a lone atom.
fn grouped(value: Dim) -> impl Display {
    let compound =
        |terms: &[Term]| !matches!(terms, [Term { coefficient: 1, atoms }] if atoms.len() == 1);
    fmt::from_fn(move |f| match value.expression() {
        Some(poly) if compound(&poly.terms) => write!(f, "({value})"),
        _ => write!(f, "{value}"),
    })
}
