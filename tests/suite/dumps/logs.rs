use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use serde_json::json;

use super::{TRAIN_LOG, dialect, inferred};
use crate::limits;
use crate::scratch::Scratch;
use crate::support::{BROKEN, fxi, fxi_with_input, read, seeded, source};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 3).unwrap()
}

fn prefixed(text: &str, prefix: &str) -> Vec<String> {
    text.lines()
        .map(|line| format!("{prefix}{line}\n"))
        .collect()
}

#[test]
fn a_finding_points_into_the_users_own_file_whatever_comes_before_each_line() {
    let prefixes = [
        "V1225 04:51:56.257000 14367 torch/_dynamo/output_graph.py:2936] [0/0] [__graph_code] ",
        "[default1]:[rank9]:I0516 11:47:27.920000 139733182882816 torch/x.py:1] [!0/1/2_1] ",
        "[2023-10-12 14:41:29,485] [0/10] torch._dynamo.output_graph.__graph_code: [DEBUG] ",
        "2026-01-02T03:04:05.0000006Z  3: [rank3]: V0101 00:00:00.000000 7 torch/x.py:1] ",
        "\x1b[36m(Worker pid=81)\x1b[0m INFO 05-16 11:47:27 [backends.py:12] ",
    ];
    for prefix in prefixes {
        let log = format!(
            "starting\n 10%|é\r 20%|é\n{}done\n",
            prefixed(&read(BROKEN), prefix).concat()
        );
        let finding = &fxi_with_input(&["check", "-", "--format", "json"], &*log).json()["files"]
            [0]["diagnostics"][0];
        assert_eq!(
            (&finding["line"], &finding["column"]),
            (&json!(7), &json!(73 + prefix.chars().count())),
            "{prefix}"
        );
    }
}

#[test]
fn colours_within_a_line_count_as_columns() {
    let text = dialect("color_dynamo.txt").replace("linear.relu()", "linear.relu(). ");
    let (source, line) = (source(&text), text.lines().nth(8).unwrap());
    let position = source.position(fxi::check(&source).diagnostics()[0].span().range().start);
    assert_eq!(
        (position.line, position.column),
        (9, line.find(". ").unwrap() + 2)
    );
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let log = read(TRAIN_LOG);
    let utf16: Vec<u8> = format!("\u{feff}{log}𝄞")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let (first, second) = log.as_bytes().split_at(log.len() / 2);
    let saved = [
        log.replace('\n', "\r\n").into(),
        log.replace('\n', "\r").into(),
        gzip(&utf16),
        utf16,
        [gzip(first), gzip(second)].concat(),
        [zstd(first), zstd(second)].concat(),
    ];
    for bytes in saved {
        assert_eq!(inferred(bytes), inferred(&log));
    }
}

#[test]
fn a_cut_off_archive_is_read_as_far_as_it_goes() {
    let noise = |lines: u64| {
        String::from_iter(
            (0..lines).map(|n| format!("{:0200x}\n", n.wrapping_mul(0x9E37_79B9_7F4A_7C15))),
        )
    };
    let logs =
        [2000, 2 * limits::WHOLE_BYTES as u64 / 200].map(|lines| read(TRAIN_LOG) + &noise(lines));
    for (packed, format) in [
        (gzip(logs[0].as_bytes()), "gzip"),
        (zstd(logs[0].as_bytes()), "zstd"),
        (zstd(logs[1].as_bytes()), "zstd"),
    ] {
        let run = fxi_with_input(
            &["check", "-", "--format", "short"],
            &packed[..packed.len() - 100],
        );
        assert_eq!(
            (run.status, run.stdout.lines().count()),
            (1, 1),
            "{}",
            run.stdout
        );
        assert!(
            run.stdout.contains(&format!(
                "[damaged-archive]: its {format} stream is cut off"
            )),
            "{}",
            run.stdout
        );
        assert!(run.stderr.contains("5 graphs"), "{}", run.stderr);
    }
}

#[test]
fn an_enormous_archive_is_refused() {
    for bomb in [gzip, zstd].map(|pack| pack(&vec![b' '; 1 << 20]).repeat(4096)) {
        let run = fxi_with_input(&["check", "-"], bomb);
        assert_eq!(run.status, 2);
        assert!(
            run.stdout.contains("more than 400 times its size"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_log_that_is_read_in_pieces_gives_the_report_of_one_that_is_read_whole() {
    let broken = prefixed(&read(BROKEN), "V0101 00:00:00.000000 7 torch/x.py:1] ").concat();
    let graphs = [
        &*read(TRAIN_LOG),
        &broken,
        &dialect("custom_op_post_grad.py"),
        &broken,
        &dialect("custom_op_post_grad.py"),
    ]
    .concat();
    let long = format!(
        "{graphs}{}",
        format!("{}\n", "x".repeat(1 << 16)).repeat(1 + (limits::WHOLE_BYTES >> 16))
    );
    for arguments in [
        &["check", "-"][..],
        &["check", "-", "--format", "json"],
        &["infer", "--", "-#6"],
        &["list", "-"],
    ] {
        let [whole, pieces] = [&graphs, &long].map(|log| fxi_with_input(arguments, log.as_str()));
        assert!(
            whole.status < 2 && whole.stdout.len() > 200,
            "{arguments:?}: {}",
            whole.stderr
        );
        assert_eq!(
            (whole.status, whole.stdout, whole.stderr),
            (pieces.status, pieces.stdout, pieces.stderr)
        );
    }
}

#[test]
fn a_trace_names_each_graphs_stage() {
    let listed = fxi(&[
        "list",
        "corpus/dialects/trace_train.log",
        "--format",
        "json",
    ])
    .json();
    let graphs = listed["files"][0]["graphs"].as_array().unwrap();
    let stages: Vec<&str> = graphs
        .iter()
        .map(|graph| graph["stage"].as_str().unwrap())
        .collect();
    assert_eq!(
        stages[..4],
        [
            "dynamo_output_graph",
            "before_pre_grad_graph",
            "after_pre_grad_graph",
            "aot_joint_graph"
        ]
    );
    assert_eq!(
        (
            &graphs[0]["line"],
            &graphs[0]["compile_id"],
            &graphs[0]["nodes"]
        ),
        (&json!(112), &json!("0/0"), &json!(6))
    );
}

#[test]
fn a_stage_has_one_name_wherever_it_is_read_from() {
    let renamed = dialect("trace_train.log")
        .replace("{\"aot_forward_graph\"", "{\"aot_inference_graph\"")
        .replace("inductor_post_grad_graph", "after_post_grad_graph");
    let stages = |log: &str| {
        Vec::from_iter(
            fxi::parse(&source(log))
                .graphs
                .iter()
                .map(|graph| graph.stage().map(String::from)),
        )
    };
    assert_eq!(stages(&renamed), stages(&dialect("trace_train.log")));
}

#[test]
fn a_tlparse_folder_is_read_once_and_its_paths_say_what_was_recompiled() {
    let scratch = Scratch::empty();
    let graph = |ty: &str| format!("def forward(self, x: \"{ty}\"):\n    return x\n");
    scratch.write(
        "rank_1/-_0_0_0/dynamo_output_graph_0.txt",
        graph("f32[2, 3][3, 1]cpu"),
    );
    scratch.write(
        "rank_1/-_0_1_0/dynamo_output_graph_4.txt",
        graph("f32[2, 3][1, 2]cpu"),
    );
    scratch.write("rank_1/raw.log", dialect("trace_train.log"));
    scratch.write(
        "rank_1/-_0_0_0/fx_graph_cache_miss_2.json",
        json!({"components": [graph("f32[1]")]}).to_string(),
    );
    scratch.write("rank_1/index.html", graph("f32[1]"));
    let listed = fxi(&["list", scratch.root(), "--format", "json"]).json();
    let [_, second] = &listed["files"].as_array().unwrap()[..] else {
        panic!("{listed}")
    };
    let graph = &second["graphs"][0];
    assert_eq!(
        (&graph["stage"], &graph["compile_id"], &graph["rank"]),
        (&json!("dynamo_output_graph"), &json!("0/1"), &json!(1))
    );
    assert_eq!(graph["recompiles"]["changes"][0]["what"], "stride");
}

#[test]
fn a_selector_picks_one_graph() {
    let third = format!("{TRAIN_LOG}#3");
    let file = &fxi(&["check", &third, "--format", "json"]).json()["files"][0];
    assert_eq!((&file["path"], &file["graphs"]), (&json!(third), &json!(1)));
    assert_eq!(fxi(&["infer", &third]).stdout, inferred(read(TRAIN_LOG))[2]);
    for (command, number) in [("check", 0), ("check", 6), ("list", 6)] {
        let run = fxi(&[command, &format!("{TRAIN_LOG}#{number}")]);
        assert_eq!(run.status, 2);
        assert!((run.stdout + &run.stderr).contains(&format!(
            "there is no graph #{number}: the file holds 5 graphs"
        )));
    }
}

#[test]
fn split_writes_files_that_read_as_the_log_does_and_replaces_nothing_unasked() {
    for name in [
        "trace_train.log",
        "log_cond.log",
        "export_mlp.txt",
        "graph_str_dynamo.txt",
    ] {
        let scratch = Scratch::empty();
        let arguments = [
            "split",
            &format!("corpus/dialects/{name}"),
            "--out",
            scratch.root(),
        ];
        let written = fxi(&arguments).stdout;
        assert_eq!(
            written
                .lines()
                .flat_map(|path| inferred(read(path)))
                .collect::<Vec<_>>()
                .concat()
                .replace("<lambda>", "GraphModule"),
            inferred(dialect(name))
                .concat()
                .replace("<lambda>", "GraphModule")
                .replace(" : torch.Tensor", "")
        );

        let first = written.lines().next().unwrap();
        assert!(read(first).starts_with("class ") && read(first).contains("\n    def "));
        std::fs::write(first, "edited").unwrap();
        assert_eq!((fxi(&arguments).status, read(first)), (2, "edited".into()));
    }
}

#[test]
fn a_title_in_a_log_cannot_name_a_file_outside_the_folder() {
    let scratch = Scratch::empty();
    let log = prefixed(
        &format!("===== ../../x =====\n{}", read(BROKEN)),
        "V0101 00:00:00.000000 7 torch/x.py:1] ",
    )
    .concat();
    fxi_with_input(&["split", "-", "--out", scratch.root()], log);
    assert_eq!(
        Vec::from_iter(scratch.contents().into_keys()),
        [std::path::PathBuf::from("001_______x.py")]
    );
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn the_lines_of_ranks_may_be_interleaved_in_any_way(turns in prop::collection::vec(0..3usize, 60)) {
        let texts = ["hop_cond_dynamo.py", "graph_str_dynamo.txt", "aot_expanded_def.py"].map(dialect);
        let mut ranks: Vec<_> = (texts.iter().enumerate())
            .map(|(rank, text)| prefixed(text, &format!("[rank{rank}]:V0101 00:00:00.000000 {rank} torch/x.py:1] ")).into_iter())
            .collect();
        let mut log: String = turns.into_iter().filter_map(|rank| Some(ranks[rank].next()? + "step done\n")).collect();
        log.extend(ranks.into_iter().flatten());
        let mut graphs = fxi::parse(&source(&log)).graphs;
        graphs.sort_by_key(fxi::Graph::rank);
        prop_assert_eq!(graphs, texts.map(|text| crate::support::graph(&text)));
    }
}
