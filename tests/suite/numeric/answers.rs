//! Single calls against PyTorch's recorded results, and the coverage of the kernels.

use fxi::DType;
use fxi::eval::{Generator, NamedData, Runner};

use super::{device, numbers};
use crate::support::{corpus_graphs, fxi, graph, graph_of_call, read};

/// The two sums that `tools/agreement/record.py` writes.
fn sums(values: &[f64]) -> [f64; 2] {
    let finite = values.iter().map(|&value| {
        if value.is_nan() {
            7.0
        } else if value.is_infinite() {
            7f64.copysign(value)
        } else {
            value
        }
    });
    let weighted = finite
        .clone()
        .zip(1..)
        .map(|(value, place)| value * f64::from(place).cos());
    [weighted.sum(), finite.map(f64::abs).sum()]
}

/// The inputs that are no integers, drawn without the call, so that they also lie outside of its domain.
fn unconstrained(text: &str) -> NamedData {
    let signature = &text[..text.find("out = ").unwrap()];
    let inputs = Generator::new()
        .inputs(&graph(&format!("{signature}return ()\n")))
        .unwrap();
    let is_kept = |dtype: DType| !dtype.to_string().starts_with(['i', 'u']);
    inputs
        .iter()
        .filter(|(_, data)| is_kept(data.as_tensor().unwrap().dtype()))
        .map(|(name, data)| (name, data.clone()))
        .collect()
}

#[test]
fn calls_give_the_values_that_pytorch_gives() {
    hold_to_answers(&Runner::new());
}

#[test]
fn calls_give_those_values_on_the_path_of_a_gpu() {
    device::runners().for_each(|runner| hold_to_answers(&runner));
}

fn hold_to_answers(runner: &Runner) {
    let (answers, mut wrong) = (read("tests/suite/numeric/answers.txt"), Vec::new());
    for (call, recorded) in answers
        .lines()
        .skip(1)
        .map(|line| line.split_once(" -> ").unwrap())
    {
        let text = graph_of_call(call);
        let graph = graph(&text);
        let inputs = Generator::new()
            .given(unconstrained(&text))
            .inputs(&graph)
            .expect(call);
        let ours = Vec::from_iter(
            numbers(&runner.run(&graph, &inputs).expect(call))
                .iter()
                .map(|values| sums(values)),
        );
        let theirs =
            Vec::from_iter(recorded.split("; ").map(|pair| {
                Vec::from_iter(pair.split(' ').map(|sum| sum.parse::<f64>().unwrap()))
            }));
        let tolerance = if call.contains("f16") || call.contains("float16") {
            1e-2
        } else {
            2e-5
        };
        let agrees = |(a, b): (&[f64; 2], &Vec<f64>)| {
            (0..2).all(|index| (a[index] - b[index]).abs() <= tolerance * (b[1] + 0.1))
        };
        if ours.len() != theirs.len() || !ours.iter().zip(&theirs).all(agrees) {
            wrong.push(format!("{call} gives {ours:?}, not {theirs:?}"));
        }
    }
    assert!(
        answers.lines().count() > 300 && wrong.is_empty(),
        "{}",
        wrong.join("\n")
    );
}

#[test]
fn all_of_core_aten_and_prims_and_the_corpus_can_run() {
    // These read or make the state of a GPU's generator, or convert to a format of its own.
    let excused = [
        "prims.inductor_rand_eager_offset",
        "prims.inductor_cvt_e8m0_rceil",
    ];
    let table = read("src/ops/schemas.tsv");
    let rows = table
        .lines()
        .skip(1)
        .map(|row| Vec::from_iter(row.split('\t')));
    let wanted = rows.filter(|row| {
        row[0].starts_with("prims.") || row[row.len() - 1].split(' ').any(|tag| tag == "core")
    });
    let mut names = Vec::from_iter(wanted.map(|row| row[0].to_owned()));
    for path in corpus_graphs() {
        names.extend(
            graph(&read(path))
                .nodes()
                .filter_map(|(_, node)| node.target().overload().map(String::from)),
        );
    }
    let listed = fxi(&["ops", "--format", "json"]).json();
    let running = listed["ops"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["kernel"] == true);
    let running = std::collections::HashSet::<&str>::from_iter(
        running.map(|entry| entry["name"].as_str().unwrap()),
    );
    names.retain(|name| {
        !running.contains(&**name) && !excused.iter().any(|start| name.starts_with(start))
    });
    assert_eq!(names, [""; 0]);
}
