//! The timeline as a chart, as CSV and as a trace.

use serde_json::json;

use super::{MATRICES, assert_fails, graph_text, run_with};
use crate::scratch::Scratch;
use crate::support::{fxi, read};

#[test]
fn the_timeline_is_written_in_each_form_and_the_models_text_stays_text() {
    let scratch = Scratch::empty();
    scratch.write(
        "<b>&.py",
        graph_text(
            MATRICES,
            "# File: =cmd.py:3 in f, code: x\nmm = aten.mm.default(x, w)\nneg = aten.neg.default(mm)\nreturn (neg,)",
        ),
    );
    let paths = ["<b>&.py", "svg", "csv", "storages", "trace"]
        .map(|name| scratch.path(name).display().to_string());
    let [graph, svg, csv, storages, trace] = paths.each_ref().map(String::as_str);
    let run = fxi(&[
        "cost",
        graph,
        "--chart",
        "--svg",
        svg,
        "--csv",
        csv,
        "--storages",
        storages,
        "--trace",
        trace,
    ]);
    assert!(
        run.status == 0 && run.stdout.contains("512 B ┤"),
        "{}{}",
        run.stdout,
        run.stderr
    );
    assert_eq!(
        read(csv).lines().nth(1),
        Some("0,forward,mm,aten.mm.default,f,4,'=cmd.py:3,384,416,416")
    );
    assert_eq!(
        read(storages).lines().nth(3),
        Some("mm,forward,96,temporary,cpu,\"f32[4, 6]\",neg,0,1")
    );
    assert!(read(svg).contains("&lt;b&gt;&amp;.py") && read(svg).contains("Peak 512 B at neg"));
    assert_eq!(
        scratch.json("trace")["traceEvents"][5]["args"],
        json!({"inputs": 320, "outputs": 96, "temporaries": 96})
    );
    assert_fails(
        &fxi(&["cost", "corpus/models", "--svg", svg]),
        2,
        "one graph",
    );
}

#[test]
fn a_formula_is_not_run_wherever_a_spreadsheet_cuts_the_row() {
    let scratch = Scratch::empty();
    let body = "# Annotation: {'module_fqn': 'a;=1+1; @b'} File: m.py:3 in f, code: x\nneg = aten.neg.default(x)\nreturn (neg,)";
    let csv = scratch.path("t.csv").display().to_string();
    assert_eq!(
        run_with(
            &[("g.py", &graph_text(MATRICES, body))],
            &format!("cost g.py --csv {csv}")
        )
        .status,
        0
    );
    assert_eq!(
        read(csv)
            .lines()
            .nth(1)
            .and_then(|row| row.split(',').nth(4)),
        Some("a;'=1+1;' @b")
    );
}

#[test]
fn a_timeline_is_not_written_over_an_input_or_over_another() {
    let files = [
        ("g.py", &*graph_text(MATRICES, "return (x,)")),
        ("p.yaml", ""),
        ("out", ""),
    ];
    assert_fails(
        &run_with(&files, "cost g.py --csv g.py"),
        2,
        "g.py is an input",
    );
    assert_fails(
        &run_with(&files, "dry-run p.yaml g.py --storages p.yaml"),
        2,
        "p.yaml is an input",
    );
    assert_fails(
        &run_with(&files, "cost g.py --csv out --storages out"),
        2,
        "two flags would write out",
    );
}
