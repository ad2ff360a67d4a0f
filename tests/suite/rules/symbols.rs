//! Sizes as values, and what assertions teach about them.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{check, seeded, source};

#[test]
fn arithmetic_on_sizes_flows_into_shapes() {
    check(
        r#"
def forward(self, x: "f32[s0, 6][6, 1]cpu"):
    rows = torch.ops.aten.sym_size.int(x, 0)
    twice = rows * 2
    view = torch.ops.aten.view.default(x, [twice, -1])  # infers: f32[2*s0, 3][3, 1]cpu
    odd = twice + 1
    half: "Sym(s0)" = odd // 2
    rest: "Sym(0)" = odd % 2  # error: [annotation-mismatch]
    bad = torch.ops.aten.view.default(x, [odd, 3])  # error: [shape-mismatch]
    return (view, half)
"#,
    );
}

#[test]
fn an_asserted_range_decides_later_lines() {
    check(
        r#"
def forward(self, x: "f32[10][1]cpu", n: "i64[][]cpu"):
    item: "Sym(u0)" = torch.ops.aten.item.default(n)
    constrain = torch.ops.aten.sym_constrain_range_for_size.default(item)
    before = torch.ops.aten.slice.Tensor(x, 0, 0, item)  # infers: f32[Min(10, u0)][1]cpu
    le = item <= 5
    _assert_scalar = torch.ops.aten._assert_scalar.default(le, 'u0 <= 5')
    after = torch.ops.aten.slice.Tensor(x, 0, 0, item)  # infers: f32[u0][1]cpu
    select = torch.ops.aten.select.int(after, 0, 7)  # error: [index-out-of-range]
    ge = item >= 6
    _assert_scalar_1 = torch.ops.aten._assert_scalar.default(ge, 'u0 >= 6')  # error: [failed-assertion]
    return (before, after)
"#,
    );
}

#[test]
fn an_asserted_equation_proves_an_annotation_wrong() {
    check(
        r#"
def forward(self, x: "f32[s0][1]cpu", mask: "b8[s0][1]cpu"):
    picked: "f32[u0][1]cpu" = torch.ops.aten.masked_select.default(x, mask)
    before: "f32[s0 + 1][1]cpu" = torch.ops.aten.neg.default(picked)
    kept = torch.ops.aten.sym_size.int(picked, 0)
    all = torch.ops.aten.sym_size.int(x, 0)
    eq = kept == all
    _assert_scalar = torch.ops.aten._assert_scalar.default(eq, 'Eq(u0, s0)')
    right: "f32[s0][1]cpu" = torch.ops.aten.neg.default(picked)
    wrong: "f32[s0 + 1][1]cpu" = torch.ops.aten.neg.default(picked)  # error: [annotation-mismatch]
    return (before, right, wrong)
"#,
    );
}

#[test]
fn a_symbolic_float_changes_no_shape_or_dtype() {
    check(
        r#"
def forward(self, x: "f16[2, 3][3, 1]cpu", rate: "f64[][]cpu"):
    p = torch.ops.aten.item.default(rate)
    mul = torch.ops.aten.mul.Tensor(x, p)  # infers: f16[2, 3][3, 1]cpu
    dropout = torch.ops.aten.dropout.default(x, p, True)  # infers: f16[2, 3][3, 1]cpu
    full = torch.ops.aten.full.default([2], p)  # infers: f32[2][1]cpu
    huber = torch.ops.aten.huber_loss.default(x, x, 1, p)  # infers: f16[][]cpu
    return (mul, dropout, full, huber)
"#,
    );
}

proptest! {
    #![proptest_config(seeded(1_000))]

    /// Each line is annotated with its value at one choice of the symbols, and each assertion is true there.
    #[test]
    fn facts_never_rule_out_values_at_which_they_hold(
        symbols in [2..9i64, 2..9i64, 0..9i64, 0..4i64],
        steps in prop::collection::vec((any::<Index>(), 0..11usize, any::<Index>(), prop::option::of(-2..9i64)), 1..14),
    ) {
        let mut text = "def forward(self, n0: \"Sym(s0)\", n1: \"Sym(s1)\", n2: \"Sym(u0)\", n3: \"Sym(u1)\"):\n".to_owned();
        let mut values = symbols.to_vec();
        for (line, (left, operator, right, literal)) in steps.into_iter().enumerate() {
            let [left, right] = [left, right].map(|choice| choice.index(values.len()));
            let (a, b) = (values[left], literal.unwrap_or(values[right]));
            let right = literal.map_or(format!("n{right}"), |literal| literal.to_string());
            let quotient = (b > 0).then(|| a.div_euclid(b));
            let arithmetic = [("+", Some(a + b)), ("-", Some(a - b)), ("*", Some(a * b)), ("//", quotient), ("%", quotient.map(|q| a - q * b))];
            if let Some(&(symbol, result)) = arithmetic.get(operator) {
                let Some(result) = result.filter(|result| result.abs() < 10_000) else { continue };
                text += &format!("    n{}: \"Sym({result})\" = n{left} {symbol} {right}\n", values.len());
                values.push(result);
            } else {
                let relations = [(a == b, "==", "!="), (a <= b, "<=", ">"), (a >= b, ">=", "<")];
                let (holds, relation, opposite) = relations[operator % 3];
                text += &format!("    c{line} = n{left} {} {right}\n", if holds { relation } else { opposite });
                text += &format!("    a{line} = torch.ops.aten._assert_scalar.default(c{line}, '')\n");
            }
        }
        text += "    return (n0,)\n";
        let checked = fxi::check(&source(&text));
        prop_assert!(checked.diagnostics().is_empty(), "{text}{:?}", checked.diagnostics());
    }
}
