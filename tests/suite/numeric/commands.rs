//! `fxi run`, `fxi inputs` and `fxi sweep --numeric`.

use fxi::eval::NamedData;

use super::{MODELS, text};
use crate::scratch::Scratch;
use crate::support::{BROKEN, CLEAN, fxi, fxi_with_input};

#[test]
fn saved_inputs_give_the_results_of_generated_ones_on_any_number_of_threads() {
    let scratch = Scratch::empty();
    let [inputs, first, second] =
        ["in", "a", "b"].map(|name| format!("{}/{name}.safetensors", scratch.root()));
    let graph = format!("{MODELS}/train/transformer_dynamic/full_graph_000.py");
    assert_eq!(fxi(&["inputs", &graph, "--save", &inputs]).status, 0);
    assert_eq!(fxi(&["run", &graph, "--save", &first, "-j1"]).status, 0);
    assert_eq!(
        fxi(&["run", &graph, "--save", &second, "-j3", "--inputs", &inputs]).status,
        0
    );
    assert_eq!(
        NamedData::load(&first).unwrap(),
        NamedData::load(&second).unwrap()
    );
    let refused = fxi(&["run", &graph, "--inputs", &inputs, "--save", &inputs]);
    assert!(refused.status == 2 && refused.stderr.contains("is an input"));
    assert_eq!(fxi(&["run", &graph, "--inputs", &first]).status, 2);
}

#[test]
fn a_training_step_gives_the_same_as_its_regions() {
    let [forward, backward] =
        [0, 1].map(|number| format!("{MODELS}/train/convnet/full_graph_00{number}.py"));
    let run = fxi(&[
        "run",
        &forward,
        "--backward",
        &backward,
        "--partitioned",
        "--time",
        "--format",
        "json",
    ]);
    let report = run.json();
    assert!(
        run.status == 0
            && report["results"]
                .as_array()
                .unwrap()
                .iter()
                .any(|row| row["name"] == "grad_primals_1")
    );
    assert!(!report["mutated"].as_array().unwrap().is_empty());
    assert!(
        report["operators"]
            .as_array()
            .unwrap()
            .iter()
            .any(|row| row["name"] == "aten.convolution_backward.default")
    );
    let unpaired = fxi(&["run", CLEAN, "--backward", &backward]);
    assert!(
        unpaired.status == 2
            && unpaired
                .stderr
                .contains("which the forward does not return")
    );
}

#[test]
fn a_graph_with_an_error_does_not_run_and_no_device_is_swapped_in_silence() {
    assert_eq!(fxi(&["run", BROKEN]).status, 1);
    assert_eq!(
        fxi(&["run", "Cargo.toml", "--format", "json"]).json()["ok"],
        false
    );
    let run = fxi(&["run", CLEAN, "--device", "cuda:99"]);
    let missing = if cfg!(feature = "cuda") {
        "there is no GPU cuda:99"
    } else {
        "without the feature `cuda`"
    };
    assert!(
        run.status == 2 && run.stdout.is_empty() && run.stderr.contains(missing),
        "{}",
        run.stderr
    );
}

#[test]
fn a_sweep_runs_the_graphs_that_fit_and_says_which_it_skips() {
    let scratch = Scratch::small();
    let model = |flag| scratch.sweep(&[flag, "--format", "json"]).json()["models"][0].clone();
    assert_eq!(model("--numeric")["d"], "ok");
    assert_eq!(model("--numeric=100B")["d"], "skipped");
    assert!(model("--quiet").get("d").is_none());
}

#[test]
fn the_configuration_and_the_types_on_the_command_line_are_followed() {
    let scratch = Scratch::empty();
    let graph = format!("{}/g.py", scratch.root());
    scratch.write(
        "g.py",
        text(
            "x: 'f32[s0]'",
            &["y = aten.neg.default(x);  x = None", "return (y, x)"],
        ),
    );
    scratch.write(
        "g.meta.json",
        r#"{"schema_version": 2, "inputs": [[[4], "f32"]]}"#,
    );
    assert_eq!(fxi(&["run", &graph]).status, 1);
    let code = fxi(&["run", &graph, "--format", "json"]).json()["diagnostics"][0]["code"].clone();
    scratch.write("fxi.toml", format!("ignore = [{code}]"));
    let ty = |flags: &[&str]| {
        fxi(&[&["inputs", &graph, "--format", "json"], flags].concat()).json()["inputs"][0]["type"]
            .clone()
    };
    assert_eq!(
        [
            ty(&[]),
            ty(&["--bind", "s0=3"]),
            ty(&["--input", "x=i64[2, 5]"])
        ],
        ["f32[4]", "f32[3]", "i64[2, 5]"]
    );
    assert_eq!(fxi(&["run", &graph, "--isolated"]).status, 1);
    for (flags, problem) in [
        (&["--bind", "s1=3"][..], "`s1`, which is no symbol"),
        (&["--input", "s0=3", "--backward", &graph], "--bind"),
        (&["--input", "s0=3", "--point", "0"], "use one"),
    ] {
        let run = fxi(&[&["run", &graph], flags].concat());
        assert!(
            run.status == 2 && run.stderr.contains(problem),
            "{}",
            run.stderr
        );
    }
}

#[cfg(unix)]
#[test]
fn values_may_come_through_a_pipe_and_one_that_nothing_takes_is_named() {
    let scratch = Scratch::empty();
    super::six().save(scratch.path("six")).unwrap();
    let bytes = std::fs::read(scratch.path("six")).unwrap();
    let run = fxi_with_input(
        &["run", CLEAN, "--inputs", "/dev/stdin", "--fill", "--quiet"],
        bytes,
    );
    assert_eq!(
        (run.status, &*run.stderr),
        (0, "warning: no input has the name of these values: x\n")
    );
}
