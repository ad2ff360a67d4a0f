//! Files that are not graphs, are cut off, or are past a limit.

use fxi::Code;

use crate::limits;
use crate::support::{BROKEN, CLEAN, check_calls, fxi, fxi_with_input, read, source};

fn codes(text: &str) -> Vec<Code> {
    fxi::check(&source(text))
        .diagnostics()
        .iter()
        .map(fxi::Diagnostic::code)
        .collect()
}

#[test]
fn a_file_without_a_graph_is_said_to_be_what_it_is() {
    let model = "import torch\nclass Net(torch.nn.Module):\n    def forward(self, x):\n        return self.fc(x).relu()\n";
    let cases: [(&[u8], &str); 7] = [
        (b" \n", "is empty"),
        (b"\x7fELF\x02\x01\0\0\0\xff", "binary data"),
        (
            b"I1225 04:51:56.441000 14367 torch/_dynamo/x.py:413] [0/0] Step 1\n",
            "without `TORCH_LOGS=",
        ),
        (b"{\"inputs\": []}", "JSON"),
        (model.as_bytes(), "a model's own source"),
        (b"import os\n", "ordinary Python"),
        (b"Dear all,\n", "plain text"),
    ];
    for (bytes, appearance) in cases {
        let run = fxi_with_input(&["check", "-"], bytes);
        assert_eq!(run.status, 2);
        assert!(
            run.stdout.contains("no-graph") && run.stdout.contains(appearance),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn an_unreadable_path_does_not_stop_the_others() {
    let run = fxi(&["check", "--format", "short", "missing.py", BROKEN]);
    assert_eq!(run.status, 2);
    assert!(
        run.stdout
            .starts_with("missing.py:1:1: error[unreadable-file]: cannot read it: "),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("error[shape-mismatch]"));
    assert!(run.stderr.ends_with("Could not check 1 path.\n"));
}

#[test]
fn a_graph_that_is_cut_anywhere_gets_one_finding() {
    let text = read(CLEAN);
    let (start, end) = (
        text.find("forward(").unwrap() + 8,
        text.rfind("return (").unwrap(),
    );
    for cut in (start..end).step_by(41) {
        assert_eq!(
            codes(&text[..cut]),
            [Code::IncompleteGraph],
            "{}",
            &text[cut.saturating_sub(80)..cut]
        );
    }
}

#[test]
fn nesting_is_refused_past_its_limit_and_read_up_to_it() {
    let nested = |depth| {
        format!(
            "def forward(self, x: \"f32[1]\"):\n    return {}x{}\n",
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert_eq!(codes(&nested(limits::BRACKET_DEPTH)), []);
    assert_eq!(codes(&nested(100_000)), [Code::LimitExceeded]);

    let sized = |size: String| format!("def forward(self, x: \"f32[{size}]\"):\n    return x\n");
    assert_eq!(
        codes(&sized("(".repeat(100_000) + "1" + &")".repeat(100_000))),
        [Code::LimitExceeded]
    );
    assert_eq!(
        codes(&sized(
            "(".repeat(limits::BRACKET_DEPTH) + "1" + &")".repeat(limits::BRACKET_DEPTH)
        )),
        []
    );
    assert_eq!(codes(&sized("-".repeat(100_000) + "1")), []);
    assert_eq!(codes(&sized("1, ".repeat(100_000))), [Code::LimitExceeded]);

    let classes: String = (0..1000)
        .map(|depth| format!("{}class A:\n", " ".repeat(depth)))
        .collect();
    assert_eq!(codes(&classes), [Code::LimitExceeded]);
}

#[test]
fn a_file_or_statement_past_its_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file()
        .set_len(limits::FILE_BYTES as u64 + 1)
        .unwrap();
    assert!(
        fxi::Source::read(file.path())
            .unwrap_err()
            .to_string()
            .contains("larger than the limit of 256 MiB")
    );
    let run = fxi(&["check", file.path().to_str().unwrap()]);
    assert_eq!(run.status, 2);
    assert!(run.stdout.contains("binary data"));

    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut packer, &vec![b' '; limits::WHOLE_BYTES + 1]).unwrap();
    let run = fxi_with_input(&["check", "-"], packer.finish().unwrap());
    assert!(
        run.status == 2 && run.stdout.contains("help: docs/reference/limits.md"),
        "{}",
        run.stdout
    );

    let long = "a".repeat(limits::STATEMENT_BYTES);
    assert_eq!(
        codes(&format!(
            "def forward(self, x: \"f32[1]\"):\n    y = f('{long}')\n    return y\n"
        )),
        [Code::LimitExceeded]
    );
}

#[test]
fn sizes_that_overflow_are_errors() {
    check_calls(
        "aten.repeat.default(<f32[4294967296]>, [4294967296]) -> size-overflow
         aten.expand.default(<f32[1]>, [4294967296, 4294967296]) -> size-overflow
         aten.view.default(<f32[4]>, [9223372036854775807, 2]) -> size-overflow
         aten.empty.memory_format([4611686018427387904]) -> size-overflow
         aten.constant_pad_nd.default(<f32[4]>, [9223372036854775807, 1]) -> size-overflow
         aten.replication_pad1d_backward.default(<f32[1, 6]>, <f32[1, 3]>, [9223372036854775807, 2]) -> size-overflow
         aten.convolution_backward.default(<f32[2, 6, 6]>, <f32[2, 4, 7]>, <f32[6, 4, 2]>, [0], [1], [9223372036854775807], [1], False, [0], 1, [True, False, False]) -> size-overflow
         aten.slice.Tensor(<f32[4][2]>, 0, -9223372036854775808, None, 9223372036854775807) -> f32[1][2]
         aten.unbind.int(<f32[1000000000000]>) -> unknown",
    );
}

#[test]
fn a_finding_on_a_long_line_prints_a_clipped_line() {
    let inputs: String = (0..2000)
        .map(|n| format!(", x{n}: \"f32[{n}][1]cpu\""))
        .collect();
    let text = format!(
        "def forward(self{inputs}):\n    y = torch.ops.aten.add.Tensor(x700, x1500)\n    return y\n"
    );
    let run = fxi_with_input(&["check", "-"], &*text);
    assert!(
        text.len() > 40_000 && run.stdout.lines().all(|line| line.chars().count() < 220),
        "{}",
        run.stdout
    );
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn findings_past_the_limit_are_counted_and_errors_are_kept() {
    let warnings: String = (0..limits::FINDINGS)
        .map(|n| format!("    a = torch.ops.lib.op{n}.default(x)\n"))
        .collect();
    let text = format!("def forward(self, x: \"f32[1]\"):\n{warnings}    return nowhere\n");
    let run = fxi_with_input(&["check", "-", "--format", "json"], text);
    let file = &run.json()["files"][0];
    assert_eq!((run.status, &file["omitted_diagnostics"]), (1, &1.into()));
    assert_eq!(
        file["diagnostics"][limits::FINDINGS - 1]["code"],
        "undefined-name"
    );
}

#[test]
fn text_from_the_input_cannot_act_on_a_terminal_or_a_workflow() {
    let text = read(BROKEN)
        .replace("self.head", "\u{1b}[2J\u{202e}%0A::error::x")
        .replace("weight = None", "weight = None # \u{1b}[2J");
    for arguments in [
        ["check", "--format=full"],
        ["check", "--format=short"],
        ["check", "--format=github"],
        ["infer", "-q"],
    ] {
        let run = fxi_with_input(&[arguments[0], arguments[1], "-"], &*text);
        assert!(
            run.status == 1 && !run.stdout.contains(['\u{1b}', '\u{202e}']),
            "{}",
            run.stdout
        );
    }
    assert!(
        fxi_with_input(&["check", "--format=github", "-"], text)
            .stdout
            .contains("%250A::error")
    );
}

#[test]
fn a_graph_holds_results_in_step_with_its_size() {
    let lines: String = (0..100)
        .map(|n| format!("    rows{n} = torch.ops.aten.unbind.int(x)\n"))
        .collect();
    let counts = fxi::check(&source(&format!(
        "def forward(self, x: \"f32[1000]\"):\n{lines}    return x\n"
    )))
    .counts();
    let allowed = limits::GRAPH_RESULTS + limits::NODE_RESULTS * counts.nodes;
    assert_eq!(
        (counts.errors, 100 - counts.unverified()),
        (0, allowed / 1000)
    );
}

#[test]
fn the_least_integer_is_no_overflow() {
    let taking = |ty: &str| {
        codes(&format!(
            "def forward(self, n: \"Sym({ty})\"):\n    return n\n"
        ))
    };
    assert_eq!(taking("-9223372036854775808"), []);
    assert_eq!(taking("-9223372036854775809"), [Code::SizeOverflow]);
}

#[test]
fn a_sidecar_names_a_wrong_number_plainly() {
    let scratch = crate::scratch::Scratch::small();
    let check = || {
        fxi(&[
            "check",
            "--format=short",
            scratch.path(crate::scratch::GRAPH).to_str().unwrap(),
        ])
    };
    for (sidecar, message) in [
        (r#"{"schema_version": "2"}"#, "expected a whole number"),
        (r#"{"inputs": [[[NaN], "f32"]]}"#, "`NaN` is not an integer"),
    ] {
        scratch.write(crate::scratch::SIDECAR, sidecar);
        assert!(check().stdout.contains(message), "{}", check().stdout);
    }
}
