use fxi::DType::{self, BF16, Bool, C64, F16, F32, F64, I32, I64, U64};
use fxi::eval::{NamedData, Tensor};
use fxi::testing::{Element, Rule, Same, Tree, Verdict, same};
use proptest::prelude::*;

use super::{file, path};
use crate::scratch::Scratch;
use crate::support::{fxi, seeded};

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

fn of(dtype: DType, values: &[f64]) -> Tensor {
    Tensor::from_f64(dtype, &[values.len()], values)
}

fn f(values: &[f64]) -> Tensor {
    of(F32, values)
}

fn filled(dtype: DType, shape: &[usize], value: f64) -> Tensor {
    Tensor::from_f64(dtype, shape, &vec![value; shape.iter().product()])
}

fn verdict(same: &Same, reference: Tensor, result: Tensor) -> Verdict {
    same.compare(reference, result).verdicts.remove(0)
}

#[track_caller]
fn check(rows: Vec<(Tensor, Tensor, Same, bool, Rule)>) {
    for (reference, result, same, passes, rule) in rows {
        let found = verdict(&same, reference.clone(), result.clone());
        assert_eq!(
            (found.passed, found.rule),
            (passes, rule),
            "{reference:?} against {result:?}: {found}"
        );
    }
}

fn exact(values: &[f64]) -> Same {
    Same::new().fp64_ref(of(F64, values))
}

#[test]
fn it_agrees_with_pytorch_where_pytorch_is_right() {
    check(vec![
        (f(&[1.0]), f(&[1.00019]), Same::new(), true, Rule::Close),
        (f(&[1.0]), f(&[1.0003]), Same::new(), false, Rule::Close),
        (f(&[1.01]), f(&[1.02]), exact(&[1.0]), true, Rule::Rmse),
        (f(&[1.01]), f(&[1.04]), exact(&[1.0]), false, Rule::Rmse),
        (f(&[NAN]), f(&[1.03]), exact(&[1.0]), true, Rule::NonFinite),
    ]);
}

#[test]
fn it_fails_what_pytorch_wrongly_passes() {
    let (new, mut one_off) = (Same::new, vec![0.0; 1_000_000]);
    one_off[7] = 0.009;
    check(vec![
        (
            filled(F32, &[3], 1.0),
            filled(F32, &[2, 3], 1.0),
            new(),
            false,
            Rule::Shape,
        ),
        (f(&[1.0]), f(&[]), new(), false, Rule::Shape),
        (
            of(I64, &[100000.0]),
            of(I64, &[100005.0]),
            new(),
            false,
            Rule::Equal,
        ),
        (
            f(&[1.7]),
            of(I64, &[1.0]),
            new().exact_dtype(false),
            false,
            Rule::Dtype,
        ),
        (
            f(&[1.0]),
            f(&[9.0]),
            new().ignore_non_fp(true),
            false,
            Rule::Close,
        ),
        (
            of(F64, &[NAN, 1.0]),
            of(F64, &[500.0, NAN]),
            new().equal_nan(true),
            false,
            Rule::NonFinite,
        ),
        (
            f(&[INF, 1.0]),
            f(&[5.0, 999.0]),
            exact(&[1e39, 1.0]),
            false,
            Rule::NonFinite,
        ),
        (
            filled(F64, &[1_000_000], 0.0),
            of(F64, &one_off),
            new(),
            false,
            Rule::Close,
        ),
        (
            filled(F32, &[2, 3], 1.0),
            filled(F32, &[3, 2], 1.0),
            new().cosine(true),
            false,
            Rule::Shape,
        ),
        (
            f(&[NAN]),
            f(&[NAN]),
            new().cosine(true),
            false,
            Rule::NonFinite,
        ),
    ]);
}

#[test]
fn each_step_has_its_edges() {
    let (new, loose) = (Same::new, || Same::new().exact_dtype(false));
    let mask = |trues: usize| {
        of(
            Bool,
            &Vec::from_iter((0..200).map(|place| f64::from(place < trues))),
        )
    };
    let complex = |parts: [f64; 2]| Tensor::from_f64(C64, &[1], &parts);
    check(vec![
        (f(&[1.0]), of(F64, &[1.0]), new(), false, Rule::Dtype),
        (f(&[1.003]), of(BF16, &[1.0]), loose(), true, Rule::Close),
        (of(I32, &[3.0]), of(I64, &[3.0]), loose(), true, Rule::Equal),
        (
            of(Bool, &[1.0]),
            of(I64, &[1.0]),
            loose(),
            false,
            Rule::Dtype,
        ),
        (
            Tensor::from_i64(U64, &[], &[-1]),
            Tensor::from_i64(I64, &[], &[-1]),
            loose(),
            false,
            Rule::Equal,
        ),
        (
            of(I64, &[1.0]),
            of(I64, &[9.0]),
            new().ignore_non_fp(true),
            true,
            Rule::Ignored,
        ),
        (mask(100), mask(99), new().iou(0.99), true, Rule::Iou),
        (mask(100), mask(98), new().iou(0.99), false, Rule::Iou),
        (mask(100), mask(98), new().iou(0.9), true, Rule::Iou),
        (mask(0), mask(0), new().iou(0.99), true, Rule::Equal),
        (f(&[1.0]), f(&[3.0]), new().tol(0.5), true, Rule::Close),
        (f(&[3.0]), f(&[1.0]), new().tol(0.5), false, Rule::Close),
        (
            f(&[0.0, INF]),
            f(&[-0.0, INF]),
            new().tol(0.0),
            true,
            Rule::Close,
        ),
        (
            f(&[1.0]),
            f(&[1.0000001]),
            new().tol(0.0),
            false,
            Rule::Close,
        ),
        (f(&[1.0]), f(&[INF]), new(), false, Rule::NonFinite),
        (f(&[-INF]), f(&[INF]), new(), false, Rule::NonFinite),
        (
            f(&[NAN]),
            f(&[NAN]),
            new().equal_nan(true).cosine(true),
            true,
            Rule::Close,
        ),
        (f(&[NAN]), f(&[1.1]), exact(&[1.0]), false, Rule::NonFinite),
        (
            f(&[INF, 1.01]),
            f(&[INF, 1.02]),
            exact(&[1e39, 1.0]),
            true,
            Rule::Rmse,
        ),
        (
            f(&[1.0, 1.0]),
            f(&[9.0, 1.0]),
            exact(&[NAN, 1.0]),
            false,
            Rule::NonFinite,
        ),
        (
            of(F64, &[1e200]),
            of(F64, &[9e200]),
            exact(&[0.0]),
            false,
            Rule::Rmse,
        ),
        (
            f(&[1.01]),
            f(&[1.02]),
            exact(&[1.0, 1.0]),
            false,
            Rule::Shape,
        ),
        (
            f(&[1.01, 0.0]),
            f(&[1.02, 1.0]),
            exact(&[1.0, 9.0]).cosine(true),
            false,
            Rule::Cosine,
        ),
        (
            f(&[0.0]),
            f(&[1.0]),
            new().cosine(true),
            false,
            Rule::Cosine,
        ),
        (
            complex([100.0, 0.0]),
            complex([100.0, 0.005]),
            new(),
            true,
            Rule::Close,
        ),
        (
            complex([100.0, 0.0]),
            complex([100.0, 0.05]),
            new(),
            false,
            Rule::Close,
        ),
    ]);
}

#[test]
fn cosine_is_blind_to_scale_and_says_by_how_much() {
    let found = verdict(
        &Same::new().cosine(true),
        f(&[1.0, 2.0]),
        f(&[100.0, 200.0]),
    );
    assert!(
        found.passed
            && found
                .to_string()
                .ends_with("cosine 1.000000, with 100.0 times the norm"),
        "{found}"
    );
}

#[test]
fn the_multiplier_is_that_of_the_first_row_that_fits() {
    let (new, small) = (Same::new, || Same::new().larger_multiplier_for_small(true));
    let rows: [(Same, DType, &[usize], f64); 11] = [
        (small().force_max_multiplier(true), F32, &[1000], 10.0),
        (small(), F32, &[10], 10.0),
        (small(), F32, &[11], 8.0),
        (small(), F32, &[500], 8.0),
        (small(), F32, &[501], 3.0),
        (new(), F32, &[999], 3.0),
        (new(), F16, &[1000], 3.0),
        (new(), BF16, &[1000], 3.0),
        (new(), F32, &[10, 100, 1, 1], 3.0),
        (new().tol(0.02), F32, &[1000], 3.0),
        (new(), F32, &[1000], 2.0),
    ];
    for (same, dtype, shape, multiplier) in rows {
        let found = verdict(
            &same.fp64_ref(filled(F64, shape, 0.0)),
            filled(dtype, shape, 1.0),
            filled(dtype, shape, 2.5),
        );
        assert_eq!(
            (found.rmse.unwrap().multiplier, found.passed),
            (multiplier, multiplier > 2.5),
            "{dtype}{shape:?}"
        );
    }
}

#[test]
fn every_difference_has_its_path_and_its_worst_element() {
    let matrix = |values: &[f64]| Tensor::from_f64(F32, &[2, 2], values);
    let results = |weight, label: &str, count: i64| {
        vec![
            label.into(),
            count.into(),
            Tree::map([("weight", weight)]),
            Tree::None,
        ]
    };
    let found = same(
        results(matrix(&[1.0, 2.0, 3.0, 4.0]), "a", 1),
        results(matrix(&[1.5, 2.0, 9.0, 4.0]), "b", 2),
    );
    assert_eq!(
        Vec::from_iter(found.differences().map(|verdict| &*verdict.path)),
        ["[0]", "[1]", "[2].weight"]
    );
    let worst = found.verdicts[2].worst.clone().unwrap();
    assert_eq!(
        (worst.index, worst.reference, worst.result),
        (vec![1, 0], Element::Real(3.0), Element::Real(9.0))
    );
    assert_eq!(
        (found.verdicts[2].differing, found.verdicts[3].passed),
        (2, true)
    );

    assert_eq!(
        same(vec![1.0], vec![1.0, 1.0]).verdicts[0].rule,
        Rule::Structure
    );
    assert!(same(1.0, filled(F64, &[], 1.0)).is_same());
    let keys = same(Tree::map([("a", 1.0)]), Tree::map([("b", 1.0)])).to_string();
    assert_eq!(
        keys,
        "a fails [structure]: 1.0 against absent\nb fails [structure]: absent against 1.0\n"
    );
}

#[test]
fn with_model_names_an_absent_gradient_is_zeros_and_the_wrapper_is_ignored() {
    let reference = || Tree::map([("w", f(&[1.0]))]);
    let result = |gradient| {
        Tree::map([
            ("_orig_mod.w", f(&[1.0])),
            ("_orig_mod.w.grad", f(&[gradient])),
        ])
    };
    let named = Same::new().model_names(true);
    assert!(named.compare(reference(), result(0.0)).is_same());
    assert!(
        named
            .compare(
                Tree::map([("grad_w", Tree::None)]),
                Tree::map([("grad_w", f(&[0.0]))])
            )
            .is_same()
    );
    assert!(!named.compare(reference(), result(1.0)).is_same());
    assert!(
        !named
            .compare(
                reference(),
                Tree::map([("w", f(&[2.0])), ("_orig_mod.w", f(&[1.0]))])
            )
            .is_same()
    );
    assert!(!same(reference(), result(0.0)).is_same());
}

proptest! {
    #![proptest_config(seeded(100))]
    #[test]
    fn a_tensor_is_the_same_as_itself_and_never_as_one_with_a_new_nan(
        values in prop::collection::vec(prop::num::f64::ANY, 1..8),
        cosine: bool,
    ) {
        let same = exact(&values).equal_nan(true).cosine(cosine).tol(0.0);
        prop_assert!(same.compare(of(F64, &values), of(F64, &values)).is_same());
        let spoilt = [&[NAN], &values[1..]].concat();
        prop_assert_eq!(same.compare(of(F64, &values), of(F64, &spoilt)).is_same(), values[0].is_nan());
    }
}

#[test]
fn the_command_pairs_tensors_by_name() {
    let scratch = Scratch::empty();
    let save = |name: &str, tensors: [(&str, f64); 2]| {
        NamedData::from_iter(tensors.map(|(name, value)| (name, f(&[value]))))
            .save(scratch.path(name))
            .unwrap();
        path(&scratch, name)
    };
    let (reference, result) = (
        save("ref", [("a", 1.01), ("b", 2.0)]),
        save("res", [("b", 2.0), ("a", 1.02)]),
    );
    let run = |flags: &[&str]| fxi(&[&["same", &reference, &result], flags].concat());
    assert_eq!(
        run(&[]).stdout,
        "a fails [close]: 1 of 1 element differs, the worst at [0]: 1.01 against 1.02\n"
    );
    assert_eq!(
        [&[][..], &["--tol", "0.01"], &["--tol", "nan"]].map(|flags| run(flags).status),
        [1, 0, 2]
    );
    let json = run(&[
        "--fp64-ref",
        &save("fp64", [("a", 1.0), ("b", 2.0)]),
        "--format",
        "json",
    ])
    .json();
    assert_eq!(
        (&json["ok"], &json["values"][0]["rule"]),
        (&true.into(), &"rmse".into())
    );
    let broken = fxi(&[
        "same",
        &reference,
        &file(&scratch, "text", "hello"),
        "--format",
        "json",
    ]);
    assert_eq!((broken.status, &broken.json()["ok"]), (2, &false.into()));
}
