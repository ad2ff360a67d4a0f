//! Turns SymPy's constructors, `Mul(Integer(2), Symbol('s0', integer=True))`, into the notation of annotations, `2*s0`.

use super::schema::is_of_a_name;
use crate::base::limits;

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Logic,
    Comparison,
    Sum,
    Product,
    Power,
    Atom,
}

struct Term(String, Binding);

/// `None` if it is not SymPy's `srepr`.
pub(super) fn plain(mut text: &str) -> Option<String> {
    let Term(written, _) = term(&mut text, 0)?;
    text.is_empty().then_some(written)
}

fn term(rest: &mut &str, depth: usize) -> Option<Term> {
    let is_of_a_word = |c: char| is_of_a_name(c) || "-+.='".contains(c);
    let word = &rest[..rest.find(|c| !is_of_a_word(c)).unwrap_or(rest.len())];
    *rest = &rest[word.len()..];
    if word.is_empty() || depth > limits::BRACKET_DEPTH {
        return None;
    }
    let Some(inside) = rest.strip_prefix('(') else {
        return Some(atom(word));
    };
    *rest = inside;
    let mut operands = vec![term(rest, depth + 1)?];
    while let Some(more) = rest.strip_prefix(',') {
        *rest = more.trim_start();
        operands.push(term(rest, depth + 1)?);
    }
    *rest = rest.strip_prefix(')')?;
    Some(applied(word, operands))
}

fn atom(word: &str) -> Term {
    match word.trim_matches('\'') {
        "true" => Term("True".into(), Binding::Atom),
        "false" => Term("False".into(), Binding::Atom),
        negative if negative.starts_with('-') => Term(negative.into(), Binding::Product),
        other => Term(other.into(), Binding::Atom),
    }
}

fn applied(function: &str, mut operands: Vec<Term>) -> Term {
    let joined = |sign: &str, least: Binding| {
        let each = operands.iter().map(|Term(text, own)| match *own < least {
            true => format!("({text})"),
            false => text.clone(),
        });
        Vec::from_iter(each).join(sign)
    };
    let compared = |sign| Term(joined(sign, Binding::Sum), Binding::Comparison);
    let call = |name| {
        let text = format!("{name}({})", joined(", ", Binding::Logic));
        Term(text, Binding::Atom)
    };
    match function {
        // What follows the first operand are assumptions, or a precision.
        "Symbol" | "Integer" | "Float" => operands.swap_remove(0),
        "Add" => Term(
            joined(" + ", Binding::Sum).replace(" + -", " - "),
            Binding::Sum,
        ),
        "Mul" => {
            let product = joined("*", Binding::Product);
            let negated = product.strip_prefix("-1*").map(|rest| format!("-{rest}"));
            Term(negated.unwrap_or(product), Binding::Product)
        }
        "FloorDiv" | "CleanDiv" => {
            Term(format!("({})", joined("//", Binding::Power)), Binding::Atom)
        }
        "Rational" => Term(
            format!("({})", joined("/", Binding::Product)),
            Binding::Atom,
        ),
        "Pow" => Term(joined("**", Binding::Atom), Binding::Power),
        "GreaterThan" => compared(" >= "),
        "LessThan" => compared(" <= "),
        "StrictGreaterThan" => compared(" > "),
        "StrictLessThan" => compared(" < "),
        "And" => Term(joined(" & ", Binding::Atom), Binding::Logic),
        "Or" => Term(joined(" | ", Binding::Atom), Binding::Logic),
        "Not" => Term(format!("~{}", joined("", Binding::Atom)), Binding::Product),
        "Equality" => call("Eq"),
        "Unequality" => call("Ne"),
        "ExprCondPair" => call(""),
        other => call(other),
    }
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn brackets_stand_where_the_meaning_needs_them() {
        for (written, meant) in [
            ("Add(Mul(Integer(-1), S), Integer(-3))", "-s0 - 3"),
            ("Mul(Integer(2), Add(S, Integer(1)))", "2*(s0 + 1)"),
            ("Mul(S, FloorDiv(S, Integer(2)))", "s0*(s0//2)"),
            ("FloorDiv(S, Mul(Integer(2), S))", "(s0//(2*s0))"),
            ("Pow(Integer(-2), S)", "(-2)**s0"),
            (
                "Equality(Mod(S, Integer(4)), Integer(0))",
                "Eq(Mod(s0, 4), 0)",
            ),
            ("And(LessThan(S, Integer(8)), true)", "(s0 <= 8) & True"),
            (
                "Mul(Float('1.5', precision=53), ToFloat(S))",
                "1.5*ToFloat(s0)",
            ),
        ] {
            let written = written.replace('S', "Symbol('s0', positive=True, integer=True)");
            assert_eq!(plain(&written).as_deref(), Some(meant));
        }
    }

    #[test]
    fn what_is_no_expression_is_refused() {
        for text in ["", "Add(s0", "s0\"", "s0)\nx", &"f(".repeat(100_000)] {
            assert_eq!(plain(text), None);
        }
    }
}
