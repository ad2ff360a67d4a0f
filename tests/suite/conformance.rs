//! The rules against answers that PyTorch gave, which `tools/differential` recorded.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use fxi::{Code, Severity, TensorType, Value};

use crate::rules::uncompared::UNCOMPARED;
use crate::support::{fxi, graph, graph_of_call, source};

pub fn recorded() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../conformance.txt")
        .lines()
        .skip(1)
        .map(|line| line.rsplit_once(" -> ").unwrap())
}

/// What `fxi ops` lists. It takes a while, so the tests share it.
pub fn all_operators() -> &'static serde_json::Value {
    static LISTED: LazyLock<serde_json::Value> =
        LazyLock::new(|| fxi(&["ops", "--isolated", "--format", "json"]).json());
    &LISTED
}

fn valid() -> impl Iterator<Item = (&'static str, &'static str)> {
    recorded().filter(|&(_, answer)| answer != "error")
}

fn overload(call: &str) -> &str {
    call.split_once('(').unwrap().0
}

fn annotated(text: &str) -> Value {
    let graph = graph(&format!(
        "class GraphModule:\n  def forward(self, x: \"{text}\"):\n    return x"
    ));
    graph
        .nodes()
        .next()
        .unwrap()
        .1
        .annotation()
        .unwrap()
        .claim()
        .clone()
}

/// Reads a result such as `(f32[2][1]cpu, None)`, through fxi's own annotations.
fn values(mut text: &str) -> Vec<Value> {
    let mut values = Vec::new();
    let marks = ["cpu", "cuda:0", "None", "Sym("];
    while let Some(end) = marks
        .iter()
        .filter_map(|mark| Some(text.find(mark)? + mark.len()))
        .min()
    {
        let end = if text[..end].ends_with("Sym(") {
            end + text[end..].find(')').unwrap() + 1
        } else {
            end
        };
        let item = text[..end].trim_start_matches([' ', '(', ',', ')']);
        values.push(if item == "None" {
            Value::None
        } else {
            annotated(item)
        });
        text = &text[end..];
    }
    values
}

fn flattened(value: &Value) -> Vec<Value> {
    match value {
        Value::Tuple(items) => items.iter().flat_map(flattened).collect(),
        other => vec![other.clone()],
    }
}

/// The results of a call, or the code of its first error.
fn inferred(call: &str) -> Result<Vec<Value>, Code> {
    let checked = fxi::check(&source(&graph_of_call(call)));
    let (graph, inference) = checked.graphs().next().unwrap();
    match checked
        .diagnostics()
        .iter()
        .find(|finding| finding.severity() == Severity::Error)
    {
        Some(error) => Err(error.code()),
        None => Ok(flattened(inference.value(graph.find("out").unwrap()))),
    }
}

/// How an inferred value stands to the real one, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
enum Fit {
    Exact,
    /// The strides or the device are unknown.
    ShapeAndDtype,
    Unknown,
    Wrong,
}

/// Strides that cannot matter are not compared, nor is a number that depends on data.
fn fit(ours: &Value, real: &Value) -> Fit {
    let (ours, real) = match (ours, real) {
        (Value::Tensor(ours), Value::Tensor(real)) => (ours, real),
        (Value::Unknown, _) => return Fit::Unknown,
        (Value::Int(ours), Value::Int(real)) if ours.as_int().is_none() || ours == real => {
            return Fit::Exact;
        }
        (Value::Float(_), _) => return Fit::Exact,
        _ if ours.to_string() == real.to_string() || ours.to_string().starts_with("Sym(Eq(u") => {
            return Fit::Exact;
        }
        _ => return Fit::Wrong,
    };
    let differ = |ours: &fxi::Dim, real: &fxi::Dim| ours.as_int().is_some() && ours != real;
    let matters =
        |axis: &usize| real.shape()[*axis].as_int() != Some(1) && real.numel().as_int() != Some(0);
    let strides = || {
        (0..real.rank())
            .filter(matters)
            .map(|axis| Some((ours.strides()?[axis], real.strides()?[axis])))
    };
    if (ours.dtype(), ours.rank()) != (real.dtype(), real.rank())
        || ours
            .shape()
            .iter()
            .zip(real.shape())
            .any(|(ours, real)| differ(ours, real))
        || ours
            .device()
            .is_some_and(|device| Some(device) != real.device())
        || strides().flatten().any(|(ours, real)| differ(&ours, &real))
    {
        Fit::Wrong
    } else if !ours.shape().iter().all(|size| size.is_known()) {
        Fit::Unknown
    } else if ours.device().is_none() || strides().any(|pair| pair.is_none()) {
        Fit::ShapeAndDtype
    } else {
        Fit::Exact
    }
}

fn worst_fit(ours: &Result<Vec<Value>, Code>, answer: &str) -> Fit {
    match (ours, values(answer)) {
        (Ok(ours), _) if ours[..] == [Value::Unknown] => Fit::Unknown,
        (Ok(ours), real) if ours.len() == real.len() => ours
            .iter()
            .zip(&real)
            .map(|(ours, real)| fit(ours, real))
            .max()
            .unwrap_or(Fit::Exact),
        _ => Fit::Wrong,
    }
}

/// Whether a call fits as `wanted`. The operators in `undecided` may be unknown, as may those with a side result that
/// only the kernel can size.
fn is_good(call: &str, fit: Fit, wanted: Fit, undecided: &str) -> bool {
    let mut names = undecided.split_whitespace().chain([
        "cudnn_batch_norm",
        "embedding_bag",
        "lstsq",
        "mkldnn_rnn_layer",
    ]);
    fit <= wanted || (fit == Fit::Unknown && names.any(|name| overload(call).contains(name)))
}

#[test]
fn every_recorded_call_gets_pytorchs_answer() {
    let fails = |&(call, answer): &(&str, &str)| match inferred(call) {
        Err(code) => answer != "error" || code == Code::SyntaxError,
        ours => answer == "error" || !is_good(call, worst_fit(&ours, answer), Fit::Exact, ""),
    };
    let failures: Vec<_> = recorded()
        .filter(fails)
        .map(|case| format!("{case:?}: {:?}", inferred(case.0).map(shown)))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn shown(values: Vec<Value>) -> Vec<String> {
    values.iter().map(Value::to_string).collect()
}

#[test]
fn every_overload_with_a_rule_has_a_valid_call_on_record() {
    // No single call gives a known offset: `rules::mutation` has the test for that.
    let confirmed: BTreeSet<&str> = valid()
        .map(|(call, _)| overload(call))
        .chain(["aten.sym_storage_offset.default"])
        .collect();
    let listed = all_operators();
    let with_rule = listed["ops"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|op| op["rule"] == true && op["schema"].is_string());
    let is_missing = |name: &&str| {
        !confirmed.contains(name)
            && !UNCOMPARED
                .iter()
                .any(|start| name.starts_with(&format!("{start}.")))
    };
    let missing: Vec<&str> = with_rule
        .map(|op| op["name"].as_str().unwrap())
        .filter(is_missing)
        .collect();
    assert!(
        confirmed.len() > 2500 && missing.is_empty(),
        "run `python -m tools.differential --record` for {missing:?}"
    );
}

/// Holds each valid call, with its operands respelt, to be accepted and not to get a wrong type. Only the operators
/// in `undecided` may lose their shape or dtype.
fn holds_with_operands(
    respell: fn(&TensorType) -> String,
    read_back: fn(Value) -> Value,
    undecided: &str,
) {
    let mut failures = Vec::new();
    for (call, answer) in valid() {
        let respelt = |(index, piece): (usize, &str)| match index % 2 {
            0 => piece.to_owned(),
            _ => format!("<{}>", respell(annotated(piece).as_tensor().unwrap())),
        };
        let call: String = call.split(['<', '>']).enumerate().map(respelt).collect();
        let ours = inferred(&call).map(|values| values.into_iter().map(read_back).collect());
        if !is_good(
            &call,
            worst_fit(&ours, answer),
            Fit::ShapeAndDtype,
            undecided,
        ) {
            failures.push(format!("{call} -> {answer}: {:?}", ours.map(shown)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn shapes_and_dtypes_need_neither_strides_nor_devices() {
    let bare = |operand: &TensorType| {
        operand
            .to_string()
            .split_inclusive(']')
            .next()
            .unwrap()
            .to_owned()
    };
    // The sizes or dtypes of their side results depend on the device or the layout.
    let undecided =
        "batch_norm layer_norm log_sigmoid_forward unique_ native_dropout stride is_contiguous";
    holds_with_operands(bare, |value| value, undecided);
}

#[test]
fn a_symbol_in_place_of_each_size_gives_the_same_type_in_symbols() {
    // The symbol `s5` stands for 5, so dropping the letter evaluates a result.
    let symbolic = |operand: &TensorType| {
        let sizes = operand.shape().iter().map(|size| size.as_int().unwrap());
        let sizes: Vec<String> = sizes
            .map(|size| {
                if size < 2 {
                    size.to_string()
                } else {
                    format!("s{size}")
                }
            })
            .collect();
        let (mut strides, mut step, mut is_contiguous) = (Vec::new(), (1, "1".to_owned()), true);
        for axis in (0..operand.rank()).rev() {
            is_contiguous &= operand.strides().unwrap()[axis].as_int() == Some(step.0);
            strides.insert(0, step.1.clone());
            step = (
                step.0 * operand.shape()[axis].as_int().unwrap(),
                format!("{}*{}", step.1, sizes[axis]),
            );
        }
        let strides = if is_contiguous {
            format!("[{}]", strides.join(", "))
        } else {
            String::new()
        };
        format!(
            "{}[{}]{strides}{}",
            operand.dtype(),
            sizes.join(", "),
            operand.device().unwrap()
        )
    };
    let evaluated = |value: Value| match value {
        Value::Tensor(_) | Value::Int(_) => annotated(&value.to_string().replace('s', "")),
        other => other,
    };
    // A size decides how many results they have, or which form of the operator is meant.
    // Others scale a size by an inexact float, or ask for strides, which only contiguous operands keep here.
    let undecided = "split chunk unbind solve sum_to_size upsample stride.int is_contiguous";
    holds_with_operands(symbolic, evaluated, undecided);
}
