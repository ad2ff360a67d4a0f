//! What the tests share.

use std::path::{Path, PathBuf};

use fxi::{Checked, Graph, Inference, Source};
use proptest::test_runner::{Config, RngSeed};

pub const BROKEN: &str = "corpus/broken/missing_transpose.py";
pub const CLEAN: &str = "corpus/models/tiny/infer/convnet/full_graph_000.py";

pub fn source(text: &str) -> Source {
    Source::from_text(text).unwrap()
}

pub fn graph(text: &str) -> Graph {
    let mut parsed = fxi::parse(&source(text));
    assert_eq!(
        (parsed.graphs.len(), &parsed.diagnostics[..]),
        (1, &[][..]),
        "{text}"
    );
    parsed.graphs.remove(0)
}

/// Checks a graph against the comments in it. `# error: [code]` and `# warning: [code]` mark every
/// finding, and `# infers: type` states a line's value.
#[track_caller]
pub fn check(text: &str) -> Checked {
    let source = source(text);
    let checked = fxi::check(&source);
    let line = |span: fxi::Span| source.position(span.range().start).line;
    let mut found: Vec<(usize, String)> = checked
        .diagnostics()
        .iter()
        .map(|d| (line(d.span()), format!("{}: [{}]", d.severity(), d.code())))
        .collect();

    let mut marked = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        let is_mark = |comment: &&str| {
            ["error: [", "warning: [", "infers: "]
                .iter()
                .any(|start| comment.starts_with(start))
        };
        marked.extend(
            text.split("  # ")
                .skip(1)
                .filter(is_mark)
                .map(|mark| (number, mark.to_owned())),
        );
    }
    let mut pending: Vec<(&Graph, &Inference)> = checked.graphs().collect();
    while let Some((graph, inference)) = pending.pop() {
        pending.extend(
            graph
                .subgraphs()
                .map(|subgraph| (subgraph, inference.subgraph(subgraph.name()).unwrap())),
        );
        for (id, node) in graph.nodes() {
            if marked
                .iter()
                .any(|(number, mark)| *number == line(node.span()) && mark.starts_with("infers"))
            {
                found.push((
                    line(node.span()),
                    format!("infers: {}", inference.value(id)),
                ));
            }
        }
    }
    found.sort();
    marked.sort();
    assert_eq!(found, marked, "{:#?}", checked.diagnostics());
    checked
}

/// A graph that makes one call, `out`. Its operands are written in place: `aten.relu.default(<f32[2]>)`.
pub fn graph_of_call(call: &str) -> String {
    let (mut inputs, mut line) = (String::new(), String::new());
    for (index, piece) in call.split(['<', '>']).enumerate() {
        if index % 2 == 0 {
            line += piece;
        } else {
            inputs += &format!(", x{index}: \"{piece}\"");
            line += &format!("x{index}");
        }
    }
    format!(
        "class GraphModule(torch.nn.Module):\n    def forward(self{inputs}):\n        out = torch.ops.{line}\n        return (out,)\n"
    )
}

/// The type of such a call, or the code of its first finding.
pub fn result_of(call: &str) -> Result<fxi::Value, fxi::Code> {
    let checked = fxi::check(&source(&graph_of_call(call)));
    let (graph, inference) = checked.graphs().next().unwrap();
    checked.diagnostics().first().map_or_else(
        || Ok(inference.value(graph.find("out").unwrap()).clone()),
        |d| Err(d.code()),
    )
}

/// Holds each line of the form `call -> type` or `call -> code` to be true, to the letter.
#[track_caller]
pub fn check_calls(table: &str) {
    for (call, expected) in table
        .trim()
        .lines()
        .map(|line| line.trim().split_once(" -> ").unwrap())
    {
        assert_eq!(
            result_of(call).map_or_else(|code| code.to_string(), |value| value.to_string()),
            expected,
            "{call}"
        );
    }
}

pub fn files_below(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .flatten()
            .flat_map(|entry| files_below(&entry.path()))
            .collect(),
        Err(_) => vec![path.into()],
    }
}

pub fn corpus_graphs() -> Vec<PathBuf> {
    let mut paths = files_below(Path::new("corpus/models"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "py"));
    paths.sort();
    assert!(paths.len() >= 9);
    paths
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// A fixed seed, unless `PROPTEST_RNG_SEED` and `PROPTEST_CASES` ask for a longer search.
pub fn seeded(cases: u32) -> Config {
    let config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if std::env::var_os("PROPTEST_CASES").is_some() {
        config
    } else {
        Config {
            cases,
            rng_seed: RngSeed::Fixed(1),
            ..config
        }
    }
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn fxi(arguments: &[&str]) -> Run {
    fxi_with_input(arguments, "")
}

pub fn fxi_with_input(arguments: &[&str], input: impl Into<Vec<u8>>) -> Run {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_fxi"));
    let output = command
        .args(arguments)
        .env_remove("CLICOLOR_FORCE")
        .write_stdin(input)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}
