//! Symbolic sizes: formulas, bound values, tables and the largest size that fits.

use serde_json::json;

use super::{assert_fails, cost_of, graph_text, run_with};

/// Its peak is 56 bytes a row and 192 more.
fn batched(assertion: &str) -> String {
    graph_text(
        r#"n: "Sym(s0)", x: "f32[s0, 8][8, 1]cpu", w: "f32[8, 6][6, 1]cpu""#,
        &format!("{assertion}mm = aten.mm.default(x, w)\nreturn (mm,)"),
    )
}

const MULTIPLE_OF_8: &str =
    "rest = n % 8\nholds = rest == 0\ncheck = aten._assert_scalar.default(holds, '')\n";

#[test]
fn a_symbol_gives_a_formula_until_it_is_bound() {
    let open = cost_of(&batched(""), "");
    assert_eq!(
        json!([open["flops"], open["peak_live_bytes"], open["peak_node"]]),
        json!([null, null, null])
    );
    assert_eq!(
        json!([open["flops_formula"], open["peak_live_bytes_formula"]]),
        json!(["96*s0", "56*s0 + 192"])
    );
    let bound = cost_of(&batched(""), "--bind s0=4");
    assert_eq!(
        json!([bound["flops"], bound["peak_live_bytes"], bound["peak_node"]]),
        json!([384, 416, "mm"])
    );
}

#[test]
fn peaks_that_depend_on_the_sizes_are_a_max() {
    let text = graph_text(
        r#"x: "f32[s0][1]cpu", y: "f32[s1][1]cpu""#,
        "a = aten.neg.default(x)\nb = aten.neg.default(y)\nreturn (x,)",
    );
    assert_eq!(
        cost_of(&text, "")["peak_live_bytes_formula"],
        "Max(4*s0 + 8*s1, 8*s0 + 4*s1)"
    );
}

#[test]
fn several_values_give_a_table() {
    let report = cost_of(&batched(""), "--bind s0=8,16,32");
    let rows: Vec<_> = report["sweep"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["symbols"]["s0"], row["peak_live_bytes"]]))
        .collect();
    assert_eq!(
        rows,
        [json!([8, 640]), json!([16, 1088]), json!([32, 1984])]
    );
    assert_fails(
        &run_with(
            &[("g.py", &batched(""))],
            "cost g.py --bind s0=8,16 --memory-limit 1000",
        ),
        1,
        "does not fit",
    );
}

#[test]
fn the_largest_size_that_fits_is_one_that_the_graph_accepts() {
    let largest = |assertion: &str| {
        cost_of(&batched(assertion), "--memory-limit 1MB")["largest_fit"]["value"].clone()
    };
    assert_eq!(largest(""), (1_000_000 - 192) / 56);
    assert_eq!(largest(MULTIPLE_OF_8), (1_000_000 - 192) / 56 / 8 * 8);
    assert_eq!(
        largest("holds = n <= 1000\ncheck = aten._assert_scalar.default(holds, '')\n"),
        1000
    );
    assert_fails(
        &run_with(&[("g.py", &batched(""))], "cost g.py --memory-limit 200"),
        1,
        "fits at no value of s0",
    );
}

#[test]
fn a_value_that_breaks_an_assertion_gets_no_figures() {
    let run = run_with(
        &[("g.py", &batched(MULTIPLE_OF_8))],
        "cost g.py --bind s0=12",
    );
    assert_fails(&run, 1, "g.py:5:");
    assert_fails(&run, 1, "with s0 = 12: `check` asserts Eq(Mod(s0, 8), 0)");
    assert!(!run.stdout.contains("FLOPs"));
}

#[test]
fn a_bad_binding_says_why() {
    for (flags, message) in [
        ("--bind s1=4", "did you mean `s0`?"),
        ("--bind s0", "s0=16"),
        ("--bind s0=-1", "cannot be -1"),
        ("--bind s0=four", "not an integer"),
        ("--bind s0=4 --bind s0=8", "bound twice"),
        ("--memory-limit lots", "such as 80GiB"),
    ] {
        assert_fails(
            &run_with(&[("g.py", &batched(""))], &format!("cost g.py {flags}")),
            2,
            message,
        );
    }
    assert_fails(
        &run_with(
            &[("g.py", &batched(""))],
            "cost g.py --bind s0=9223372036854775807",
        ),
        1,
        "too large",
    );
}

#[test]
fn a_constant_folds_without_a_value() {
    let body = "full = aten.full.default([2], 3)\ntotal = aten.sum.default(full)\nn: \"Sym(u0)\" = aten._local_scalar_dense.default(total)
                zeros = aten.zeros.default([n])\nreturn (zeros,)";
    assert_eq!(cost_of(&graph_text("", body), "")["peak_live_bytes"], 24);
    let written = body.replace("total = ", "filled = aten.random_.default(full)\ntotal = ");
    assert_eq!(
        cost_of(&graph_text("", &written), "")["peak_live_bytes"],
        json!(null)
    );
}

#[test]
fn the_results_of_one_call_share_the_dumps_name_for_their_size() {
    let body = "found = aten._unique2.default(x, True, False, True)\nvalues: \"i64[u3][1]cpu\" = found[0]\nreturn (values,)";
    assert_eq!(
        cost_of(&graph_text(r#"x: "i64[10][1]cpu""#, body), "--bind u3=4")["peak_live_bytes"]
            .as_i64()
            .map(|peak| peak >= 80 + 64),
        Some(true)
    );
}

#[test]
fn no_size_is_the_largest_that_fits_where_a_smaller_one_may_not() {
    for (size, status) in [("n % 7", 2), ("n % 5000", 2), ("n // 7", 0)] {
        let body = format!("m = {size}\nones = aten.ones.default([m, 100])\nreturn (ones,)");
        let graph = graph_text(r#"n: "Sym(s0)""#, &body);
        assert_eq!(
            run_with(&[("g.py", &graph)], "cost g.py --memory-limit 1000").status,
            status,
            "{size}"
        );
    }
}
