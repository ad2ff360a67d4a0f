//! Graphs behind labels, in JSON and in notebooks, and the findings about those that cannot be read.

use fxi::Code;
use proptest::prelude::*;
use serde_json::json;

use super::{TRAIN_LOG, dialect, inferred};
use crate::limits;
use crate::scratch::Scratch;
use crate::support::{BROKEN, fxi, fxi_with_input, graph, read, seeded, source};

/// Each makes a line of a file out of one that a program printed, from its number and its writer's.
const WRAPPERS: [fn(&str, usize, usize) -> String; 16] = [
    |line, _, writer| format!("trainer-{writer}  | {line}").trim_end().into(),
    |line, _, writer| format!("[{writer}] {line}"),
    |line, _, writer| format!("{writer:>3}: {line}"),
    |line, _, writer| format!("[1,{writer}]<stdout>:{line}"),
    |line, _, writer| format!("10.0.0.{writer}: {line}"),
    |line, n, writer| {
        format!(
            "test ({writer})\tRun tests\t2026-03-04T10:11:{:02}.{n:07}Z {line}",
            n % 60
        )
    },
    |line, n, writer| {
        format!(
            "[pod/job-{writer}-x7k/main] [{:8.3}] {line}",
            n as f64 * 0.7
        )
    },
    |line, n, writer| format!("#1{writer} {n}.25 {line}"),
    |line, _, writer| format!("\x1b[36m(VllmWorker rank={writer} pid=812)\x1b[0m {line}"),
    |line, n, writer| {
        json!({"log": format!("{line}\n"), "pod": writer, "time": format!("10:11:12.{n}")})
            .to_string()
    },
    |line, _, writer| {
        format!("web-{writer} | {}", json!({"level": "info", "msg": line})).replace('<', "\\u003c")
    },
    |line, _, writer| format!("Mär 04 10:11:12 node{writer} python[77]: {line}"),
    |line, n, writer| {
        format!(
            "time=10:11:12.{n} pod={writer} msg={} level=info",
            json!(line)
        )
    },
    |line, n, writer| format!("10:11:12.{n},pod{writer},{}", csv_field(line)),
    |line, n, writer| format!("10:11:12.{n},{},pod{writer}", csv_field(line)),
    |line, n, writer| {
        format!(
            "\"{}\";\"pod{writer}\";\"10:11:12.{n}\"",
            line.replace('"', "\"\"")
        )
    },
];

/// A CSV file has the same columns throughout.
const FIRST_CSV: usize = 13;

fn csv_field(text: &str) -> String {
    match text.contains([',', '"']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.into(),
    }
}

const HEADER: &str = "V0101 00:00:00.000000 1 /opt/my env/torch/x.py:1] [0/0] [__aot_graphs] ";

fn each_line(text: &str, wrap: impl Fn(&str, usize) -> String) -> String {
    text.lines()
        .zip(1..)
        .map(|(line, number)| wrap(line, number) + "\n")
        .collect()
}

/// Each finding's code and line.
fn findings(text: &str) -> Vec<(Code, usize)> {
    let source = source(text);
    let line = |finding: &fxi::Diagnostic| source.position(finding.span().range().start).line;
    fxi::check(&source)
        .diagnostics()
        .iter()
        .map(|finding| (finding.code(), line(finding)))
        .collect()
}

#[test]
fn every_form_reads_the_same_behind_any_label() {
    let names = [
        "log_train.log",
        "hop_cond_dynamo.py",
        "graph_str_dynamo.txt",
        "debug_cond_fx_graph_runnable.py",
    ];
    let counters: [fn(&str, usize, usize) -> String; 4] = [
        |line, number, _| format!("{number:>6}\t{line}"),
        |line, number, _| format!("{:08x}-{:04x} {line}", number * 0xAB_CDEF, 0xFFF0 - number),
        |line, number, _| format!("run.log:{number}:{line}"),
        |line, number, _| json!({"id": format!("a{number}"), "textPayload": line}).to_string(),
    ];
    for text in names
        .into_iter()
        .chain(["export_mlp.txt", "symbolic_trace_code.py"])
        .map(dialect)
    {
        let expected = inferred(&text);
        for wrap in WRAPPERS.into_iter().chain(counters) {
            let wrapped = each_line(&text, |line, number| wrap(line, number, 0));
            assert_eq!(inferred(&wrapped), expected, "{wrapped}");
        }
    }
}

#[test]
fn a_finding_is_at_its_own_character_in_the_wrapped_file() {
    for (wrap, header) in WRAPPERS
        .into_iter()
        .flat_map(|wrap| [(wrap, ""), (wrap, HEADER)])
    {
        let text = each_line(&read(BROKEN), |line, number| {
            wrap(&format!("{header}{line}"), number, 0)
        });
        let source = source(&text);
        let place = source.position(fxi::check(&source).diagnostics()[0].span().range().start);
        let rest: String = text
            .lines()
            .nth(place.line - 1)
            .unwrap()
            .chars()
            .skip(place.column - 1)
            .collect();
        assert!(
            place.line == 5 && rest.starts_with("weight);"),
            "{place:?} in {text}"
        );
    }
}

#[test]
fn a_label_gives_the_rank_unless_it_counts_lines() {
    let rank = |wrap: &dyn Fn(&str, usize) -> String| graph(&each_line(&read(BROKEN), wrap)).rank();
    for wrapper in [1, 2, 3, 8] {
        assert_eq!(
            rank(&|line, number| WRAPPERS[wrapper](line, number, 3)),
            Some(3)
        );
    }
    assert_eq!(
        rank(&|line, _| format!("[default1]:[rank9]:{HEADER}{line}")),
        Some(9)
    );
    assert_eq!(rank(&|line, number| format!("{number}: {line}")), None);
}

#[test]
fn a_header_may_stand_on_the_first_line_of_a_message_alone() {
    let header = "[2023-03-04 10:11:12,485] torch._functorch.aot_autograd: [DEBUG] ";
    let log = format!(
        "{header}====== Forward graph 0 ======\n{header}{}",
        read(BROKEN)
    );
    for log in [each_line(&log, |line, _| format!("web | {line}")), log] {
        assert_eq!(graph(&log).stage(), Some("aot_forward_graph"));
    }
}

#[test]
fn docker_parts_a_long_line_among_records() {
    let inputs: String = (0..1200).map(|n| format!(", x{n}: \"f32[{n}]\"")).collect();
    let text = format!(
        "class GraphModule(torch.nn.Module):\n    def forward(self{inputs}):\n        return x7\n"
    );
    let parts = text
        .split_inclusive('\n')
        .flat_map(|line| line.as_bytes().chunks(16_384));
    let log: String = parts
        .map(|part| format!("{}\n", json!({"log": str::from_utf8(part).unwrap()})))
        .collect();
    assert_eq!((log.lines().count(), inferred(&log)), (4, inferred(&text)));
}

#[test]
fn a_notebook_is_read_however_it_holds_its_outputs() {
    let text = read(BROKEN);
    let model = [
        "class Net(nn.Module):\n",
        "    def forward(self, x):\n",
        "        return self.head(x)",
    ];
    let as_repr = format!("'{}'", text.replace('\n', "\\n"));
    let outputs = [
        json!({"text": Vec::from_iter(text.split_inclusive('\n'))}),
        json!({"text": text}),
        json!({"data": {"text/plain": [as_repr]}}),
    ];
    for output in outputs {
        let notebook = json!({"cells": [{"outputs": [output], "source": model}]});
        for saved in [format!("{notebook:#}"), notebook.to_string()] {
            let line = 1 + saved
                .lines()
                .position(|line| line.contains("mm.default"))
                .unwrap();
            assert_eq!(findings(&saved), [(Code::ShapeMismatch, line)], "{saved}");
        }
    }
}

#[test]
fn what_looks_like_a_graph_and_is_not_read_is_a_finding() {
    let text = dialect("aot_mlp_forward.py");
    let headless = each_line(&text, |line, number| {
        if number > 2 {
            line.into()
        } else {
            String::new()
        }
    });
    let unread = [
        text.replace(": \"", ": “")
            .replace("\" ", "” ")
            .replace("\",", "”,")
            .replace("\")", "”)"),
        each_line(&headless, |line, _| format!("{HEADER}{line}")),
        format!("step 1\n{headless}"),
        format!("EXPECTED = '''\n{text}'''\n"),
        format!("graph: {text:?} (end)\n"),
    ];
    for unread in unread {
        for file in [
            format!("{unread}\n{}", read(TRAIN_LOG)).replace("'''", "..."),
            unread.clone(),
        ] {
            let is_read = file.contains("EXPECTED = ...");
            let count = findings(&file)
                .iter()
                .filter(|(code, _)| *code == Code::UnreadGraph)
                .count();
            assert_eq!(count, usize::from(!is_read), "{file}");
        }
        let scratch = Scratch::empty();
        scratch.write("good.py", &text);
        scratch.write("notes.txt", &unread);
        for command in ["check", "list"] {
            let run = fxi(&[command, scratch.root()]);
            assert!(
                run.status > 0 && (run.stdout + &run.stderr).contains("unread-graph"),
                "{unread}"
            );
        }
    }
}

#[test]
fn a_wrapped_log_gets_one_finding_for_each_graph() {
    let log = each_line(&dialect("aot_mlp_forward.py"), |line, _| {
        format!("{HEADER}{line}")
    })
    .repeat(2);
    let wrapped = each_line(&log, |line, _| match line.split_at_checked(150) {
        Some((start, rest)) => format!("{start}\n{rest}"),
        None => line.into(),
    });
    assert_eq!(
        findings(&wrapped),
        [
            (Code::UnreadGraph, 2),
            (Code::UnreadGraph, 2 + wrapped.lines().count() / 2)
        ]
    );
    assert_eq!(findings(&log.replace('\n', "\nstep 1\n")), []);
}

#[test]
fn messages_that_quote_nodes_are_no_graphs() {
    let node = |n: usize| format!("    mm_{n} = torch.ops.aten.mm.default(a, b);  a = b = None\n");
    let row = |n: usize| {
        format!("%mm_{n} : [num_users=1] = call_function[target=torch.ops.aten.mm.default]()\n")
    };
    let noises = [
        node(1).repeat(8),
        (0..5)
            .map(|n| format!("{HEADER}lowering {}", row(n)))
            .collect(),
        (0..5).map(|n| format!("#   {}", row(n))).collect(),
        format!(
            "line 5 of the traced Module's generated forward function:\n{}",
            String::from_iter((0..4).map(node))
        ),
        "Write `def forward(self, x: \"f32[4]\")` to give a type.\n".into(),
        "(Worker pid=7) UserWarning: slow [repeated 3x across cluster]\n".into(),
    ];
    for noise in noises {
        assert_eq!(
            findings(&format!("{noise}{}", read(TRAIN_LOG))),
            [],
            "{noise}"
        );
    }
}

#[test]
fn a_models_own_source_is_no_graph() {
    let sources = [
        "def forward(self, x):\n    a = b = c = None\n    if x:\n        a = self.f(x)\n    return a\n".into(),
        format!("def fuse(gm):\n    r\"\"\"Matches:\n\n{}\n    \"\"\"\n    return gm\n", read(BROKEN)),
    ];
    for text in sources {
        assert_eq!(findings(&text), [(Code::NoGraph, 1)], "{text}");
    }
}

#[test]
fn a_log_that_ray_has_thinned_gets_one_finding() {
    let holed = each_line(&read(TRAIN_LOG), |line, number| match number % 3 {
        0 => String::new(),
        _ => format!("(Worker pid=7) {line}"),
    });
    let mark = format!(
        "(Worker pid=8) {HEADER}        return (mm,)\x1b[32m [repeated 2x across cluster]\x1b[0m\n"
    );
    let padding = format!("{}\n", "x".repeat(1 << 16)).repeat(1 + (limits::WHOLE_BYTES >> 16));
    for log in [
        format!("{holed}{mark}{mark}"),
        format!("{holed}{mark}{padding}"),
    ] {
        let run = fxi_with_input(&["check", "-", "--format", "short"], log);
        assert_eq!(
            (run.status, run.stdout.lines().count()),
            (2, 1),
            "{}",
            run.stdout
        );
        assert!(
            run.stdout
                .starts_with(&format!("-:{}:", holed.lines().count() + 1))
        );
        assert!(run.stdout.contains("error[thinned-log]: Ray has dropped"));
    }
}

#[test]
fn an_encoding_that_is_not_read_is_named() {
    let text = read(BROKEN);
    let utf32 = format!("\u{feff}{text}")
        .chars()
        .flat_map(|c| u32::from(c).to_le_bytes())
        .collect();
    let unmarked: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [utf32, unmarked] {
        let scratch = Scratch::empty();
        scratch.write("graph.py", bytes);
        let run = fxi(&["check", scratch.root()]);
        assert_eq!(run.status, 2);
        assert!(
            run.stdout
                .contains("UTF-32, or UTF-16 with no byte order mark"),
            "{}",
            run.stdout
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// The writers have one process id and one clock, as containers may.
    #[test]
    fn writers_with_any_labels_may_be_interleaved(
        wrappers in prop_oneof![
            4 => prop::array::uniform3(0..FIRST_CSV),
            1 => (FIRST_CSV..WRAPPERS.len()).prop_map(|one| [one; 3]),
        ],
        header in prop::sample::select(&["", HEADER][..]),
        turns in prop::collection::vec(0..3usize, 80),
    ) {
        let texts = ["hop_cond_dynamo.py", "graph_str_dynamo.txt", "aot_expanded_def.py"].map(dialect);
        let mut lines = texts.each_ref().map(|text| text.lines());
        let turns = turns.into_iter().chain((0..3).flat_map(|writer| [writer; 100]));
        let log: String = (turns.enumerate())
            .filter_map(|(n, writer)| Some(WRAPPERS[wrappers[writer]](&format!("{header}{}", lines[writer].next()?), n, writer) + "\n"))
            .collect();
        let [mut found, mut expected] = [inferred(&log), texts.iter().flat_map(inferred).collect()];
        found.sort();
        expected.sort();
        prop_assert_eq!(found, expected);
    }
}
