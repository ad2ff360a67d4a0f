//! Conjugated and negated views share their base's memory. The expected values are PyTorch's.

use fxi::eval::{Error, NamedData, Tensor};
use fxi::{Code, DType};

use super::{numbers, run, text};

/// The results of lines that start from `z`, which is `[1+2j, 3+4j]`, and its conjugate view `c`.
fn results(lines: &[&str]) -> Result<Vec<Vec<f64>>, Error> {
    let z = Tensor::from_f64(DType::C64, &[2], &[1.0, 2.0, 3.0, 4.0]);
    let lines = [&["c = aten._conj.default(z)"], lines].concat();
    run(
        &text("z: 'c64[2]'", &lines),
        NamedData::from_iter([("z", z)]),
    )
    .map(|outcome| numbers(&outcome))
}

#[test]
fn a_write_to_a_view_reaches_its_base_through_the_sign() {
    for (view, write, z) in [
        ("alias.default(c)", "mul_.Tensor(v, 2)", [2, 4, 6, 8]),
        ("alias.default(c)", "add_.Tensor(v, 1j)", [1, 1, 3, 3]),
        ("alias.default(c)", "copy_.default(v, z)", [1, -2, 3, -4]),
        ("alias.default(c)", "neg.out(z, out = v)", [-1, 2, -3, 4]),
        ("select.int(c, 0, 1)", "fill_.Scalar(v, 5j)", [1, 2, 0, -5]),
        ("real.default(c)", "add_.Tensor(v, 1)", [2, 2, 4, 4]),
        ("imag.default(c)", "add_.Tensor(v, 1)", [1, 1, 3, 3]),
        ("conj.default(c)", "add_.Tensor(v, 1j)", [1, 3, 3, 5]),
        ("_neg_view.default(z)", "add_.Tensor(v, 1)", [0, 2, 2, 4]),
        ("_neg_view.default(c)", "fill_.Scalar(v, 1j)", [0, 1, 0, 1]),
        ("contiguous.default(c)", "zero_.default(v)", [0; 4]),
        ("resolve_conj.default(z)", "zero_.default(v)", [0; 4]),
        ("resolve_neg.default(c)", "zero_.default(v)", [0; 4]),
        ("resolve_conj.default(c)", "zero_.default(v)", [1, 2, 3, 4]),
        ("conj_physical.default(z)", "zero_.default(v)", [1, 2, 3, 4]),
    ] {
        let lines = [format!("v = aten.{view}"), format!("w = aten.{write}")];
        let found = results(&[&lines[0], &lines[1], "return (z,)"]).unwrap();
        assert_eq!(found, [z.map(f64::from)], "{view}, {write}");
    }
}

#[test]
fn a_view_shows_a_later_write_to_its_base() {
    let found = results(&[
        "i = aten.imag.default(c)",
        "both = aten.broadcast_tensors.default([z, c])",
        "second = both[1]",
        "row = aten.unsqueeze.default(z, 0)",
        "column = aten.mH.default(row)",
        "w = aten.mul_.Tensor(z, 2)",
        "pairs = aten.view_as_real_copy.default(c)",
        "order = aten.sort.default(i)",
        "sorted = order[0]",
        "return (c, second, column, pairs, i, sorted)",
    ])
    .unwrap();
    assert_eq!(found[..4], [[2.0, -4.0, 6.0, -8.0]; 4]);
    assert_eq!(found[4..], [[-4.0, -8.0], [-8.0, -4.0]]);
}

#[test]
fn an_unresolved_view_cannot_be_seen_as_another_dtype() {
    for call in [
        "view_as_real.default(c)",
        "view.dtype(c, torch.float64)",
        "view.dtype(i, torch.int32)",
    ] {
        let bad = format!("bad = aten.{call}");
        let error = results(&["i = aten.imag.default(c)", &bad, "return (bad,)"]).unwrap_err();
        assert_eq!(error.code(), Code::RuntimeFault, "{call}");
    }
}
