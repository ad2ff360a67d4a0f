//! What `fxi ops` says can run, runs.

use fxi::eval::{Generator, Runner};
use fxi::spec::{Catalog, Platform};

use super::{assert_close, numbers, on_six, run, six, text};
use crate::support::{fxi, graph};

#[test]
fn every_overload_that_claims_a_kernel_runs_its_case_on_generated_inputs() {
    let (report, catalogs) = (
        fxi(&["ops", "--format", "json"]).json(),
        [Platform::Cpu, Platform::Cuda].map(Catalog::new),
    );
    let claimed = report["ops"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["kernel"] == true);
    let cases = claimed.filter_map(|entry| {
        catalogs
            .iter()
            .find_map(|all| all.cases(entry["name"].as_str()?).ok())
    });
    let (mut ran, mut failures) = (0, Vec::new());
    for case in cases.flatten() {
        let graph = case.graph();
        match Generator::new()
            .inputs(&graph)
            .and_then(|inputs| Runner::new().run(&graph, &inputs))
        {
            Ok(_) => ran += 1,
            Err(error) => failures.push(format!("{case}: {error}")),
        }
    }
    assert!(
        failures.is_empty() && ran > 2200,
        "{ran} ran, but not:\n{}",
        failures.join("\n")
    );
}

#[test]
fn the_calls_of_gradient_clipping_and_of_where_with_one_operand_run() {
    let norms = [
        "norms = aten._foreach_norm.Scalar([x, x], 1.0)",
        "second = norms[1]",
        "return second",
    ];
    assert_eq!(on_six(&norms), [[15.0]]);
    let places = [
        "m = aten.view.default(x, [2, 3])",
        "large = aten.gt.Scalar(m, 1)",
        "both = aten.where.default(large)",
        "return both",
    ];
    assert_eq!(
        on_six(&places),
        [[0.0, 1.0, 1.0, 1.0], [2.0, 0.0, 1.0, 2.0]]
    );
}

#[test]
fn singular_values_rebuild_their_matrix_or_are_an_error() {
    let lines = |first| {
        [
            first,
            "m = aten.view.default(y, [2, 3])",
            "svd = aten.linalg_svd.default(m, False)",
            "u = svd[0]",
            "s = svd[1]",
            "v = svd[2]",
            "scaled = aten.mul.Tensor(u, s)",
            "again = aten.mm.default(scaled, v)",
            "return again",
        ]
    };
    let result = |first| run(&text("x: 'f32[6]'", &lines(first)), six());
    assert_close(
        &numbers(&result("y = aten.clone.default(x)").unwrap())[0],
        &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0],
        1e-6,
    );
    assert!(
        result("y = aten.log.default(x)")
            .unwrap_err()
            .to_string()
            .contains("do not converge")
    );
}

#[test]
fn a_saved_random_state_draws_the_same_again() {
    let lines = [
        "both = torch.ops.higher_order.run_and_save_rng_state(aten.rand_like.default, x)",
        "state = both[0]",
        "first = both[1]",
        "other = aten.rand_like.default(x)",
        "again = torch.ops.higher_order.run_with_rng_state(state, aten.rand_like.default, x)",
        "return (first, other, again)",
    ];
    let drawn = on_six(&lines);
    assert!(drawn[0] == drawn[2] && drawn[0] != drawn[1]);
}

#[test]
fn the_structured_dropouts_drop_whole_channels_and_keep_their_moments() {
    let outcome = |call| {
        let lines = ["ones = aten.ones_like.default(x)", call, "return y"];
        numbers(&run(&text("x: 'f32[20, 100, 4]'", &lines), Default::default()).unwrap()).remove(0)
    };
    let dropped = outcome("y = aten.feature_dropout.default(ones, 0.5, True)");
    assert!(
        dropped
            .chunks(4)
            .all(|channel| channel == [0.0; 4] || channel == [2.0; 4])
            && dropped.contains(&0.0)
    );
    let values = outcome("y = aten.alpha_dropout.default(x, 0.3, True)");
    let moment =
        |order| values.iter().map(|value| value.powi(order)).sum::<f64>() / values.len() as f64;
    assert_close(&[moment(1), moment(2)], &[0.0, 1.0], 0.05);
}

#[test]
fn a_backward_takes_the_statistics_that_the_kernel_gave_where_both_graphs_print_a_fake_dtype() {
    let lines = [
        "norm = aten.native_batch_norm.default(x, w, None, None, None, True, 0.1, 1e-05)",
        "mean: 'bf16[3]' = norm[1]",
        "return (mean,)",
    ];
    let forward = graph(&text("x: 'bf16[4, 3]cpu', w: 'f32[3]cpu'", &lines));
    let step = |saved| {
        let backward = graph(&text(saved, &["return (mean,)"]));
        Runner::new().train(
            &forward,
            &backward,
            &Generator::new().inputs(&forward).unwrap(),
        )
    };
    assert_eq!(
        step("mean: 'bf16[3]'").unwrap().backward.outputs()[0]
            .as_tensor()
            .unwrap()
            .dtype(),
        fxi::DType::F32
    );
    assert!(step("mean: 'f16[3]'").is_err());
}
