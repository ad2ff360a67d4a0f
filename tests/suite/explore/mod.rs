//! Fixes, the language server, and the commands that show and compare graphs.

mod blocks;
mod client;
mod diff;
mod diff_runs;
mod fix;
mod lsp;
mod lsp_fuzz;
mod side_by_side;
mod view;

use serde_json::json;

use crate::support::{BROKEN, fxi, fxi_with_input, read};

/// A graph with these parameters and lines. `aten.` stands for `torch.ops.aten.`
fn forward(parameters: &str, lines: &[&str]) -> String {
    let body: String = lines
        .iter()
        .map(|line| format!("        {}\n", line.replace("= aten.", "= torch.ops.aten.")))
        .collect();
    format!("class GraphModule(torch.nn.Module):\n    def forward(self, {parameters}):\n{body}")
}

#[test]
fn the_manual_page_has_a_section_with_the_flags_of_each_command() {
    let (page, help) = (fxi(&["man"]).stdout, fxi(&["--help"]).stdout);
    let listed = help
        .lines()
        .take_while(|line| *line != "Options:")
        .filter(|line| line.starts_with("  "));
    let commands: Vec<&str> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.contains(&"diff"));
    for command in commands {
        assert!(
            page.contains(&format!(".SH \"FXI {}\"", command.to_uppercase())),
            "{command}"
        );
    }
    let check = page
        .split(".SH ")
        .find(|section| section.starts_with("\"FXI CHECK\""))
        .unwrap();
    assert!(
        check.contains(r"\-\-fix") && !check.contains(r"\-\-fold"),
        "{check}"
    );
}

#[test]
fn the_docs_show_the_editors_set_up_as_it_is_shipped() {
    for file in ["editors/neovim/fxi.lua", "editors/helix/languages.toml"] {
        assert!(
            read("docs/guide/install.md").contains(&read(file)),
            "{file}"
        );
    }
}

#[test]
fn a_dynamo_level_call_costs_what_its_aten_calls_do() {
    let text = forward(
        "x: \"f32[2, 4, 8]\", w: \"f32[6, 8]\"",
        &["y = torch._C._nn.linear(x, w, None)", "return (y,)"],
    );
    let hover = client::Client::editing(&text).ask(
        "hover",
        json!({"position": client::position(&text, "|y =")}),
    );
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("FLOPs: 768"),
        "{hover}"
    );
    assert!(
        fxi_with_input(&["view", "-"], &*text)
            .stdout
            .contains(r#""flops":768"#)
    );
    let compared = fxi_with_input(&["diff", "-", BROKEN, "--format", "json"], text).json();
    assert_eq!(compared["files"][0]["graphs"][0]["old"]["flops"], 768);
}

#[test]
fn a_graph_in_a_log_is_edited_at_its_own_places() {
    let log = |name: &str, dtype: &str| {
        let lines = [
            &format!("{name}: \"{dtype}[4]\" = aten.neg.default(x)"),
            &format!("return ({name},)")[..],
        ];
        let prefixed = |line: &str| {
            format!("V0516 11:47:27.920000 812 torch/fx/x.py:12] [0/0] [__aot_graphs] {line}\n")
        };
        forward("x: \"f32[4]\"", &lines)
            .lines()
            .map(prefixed)
            .collect::<String>()
    };
    let wrong = log("a", "f16");
    assert_eq!(
        fxi_with_input(&["check", "--fix", "-"], &*wrong).stdout,
        log("a", "f32")
    );
    let mut client = client::Client::editing(&wrong);
    assert_eq!(
        client::slice(&wrong, &client.diagnostics()[0]["range"]),
        "\"f16[4]\""
    );
    let edit = client.ask(
        "rename",
        json!({"position": client::position(&wrong, "(|a,)"), "newName": "b"}),
    );
    assert_eq!(
        client::apply(&wrong, &edit["changes"][&client.uri]),
        log("b", "f16")
    );
}
