//! `fxi lsp`

use serde_json::{Value, json};

use super::client::{Client, apply, position, slice};
use super::forward;
use crate::scratch::Scratch;
use crate::support::{BROKEN, CLEAN, fxi, graph, read};

pub fn sample() -> String {
    forward(
        "x: \"f32[4, 8][8, 1]cpu\", w: \"f32[8, 6][6, 1]cpu\"",
        &[
            "# File: /elsewhere/net/my model.py:12 in forward, code: y = x @ w  # `x`",
            "mm = aten.mm.default(x, w);  w = None",
            "t = aten.t.default(mm)",
            "dim = aten.relu.default(mm);  mm = None",
            "sum_1 = aten.sum.dim_IntList(dim, dim = [0]);  dim = None",
            "return (sum_1, t, x)",
        ],
    )
}

fn at(text: &str, marked: &str) -> Value {
    json!({"position": position(text, marked)})
}

fn everything() -> Value {
    json!({"start": {"line": 0, "character": 0}, "end": {"line": 100_000, "character": 0}})
}

fn strings<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap())
        .collect()
}

#[test]
fn diagnostics_have_the_places_of_check_and_follow_the_edits() {
    let text = read(BROKEN);
    let mut client = Client::editing(&text);
    let (found, checked) = (
        client.diagnostics(),
        fxi(&["check", BROKEN, "--format", "json"]).json(),
    );
    let labels = checked["files"][0]["diagnostics"][0]["labels"]
        .as_array()
        .unwrap();
    assert_eq!(
        (found.len(), &found[0]["code"], &found[0]["severity"]),
        (1, &json!("shape-mismatch"), &json!(1))
    );
    assert_eq!(slice(&text, &found[0]["range"]), "weight");
    assert_eq!(
        found[0]["relatedInformation"].as_array().unwrap().len(),
        labels.len()
    );
    for (related, label) in found[0]["relatedInformation"]
        .as_array()
        .unwrap()
        .iter()
        .zip(labels)
    {
        let [line, character] = ["line", "column"].map(|field| label[field].as_u64().unwrap() - 1);
        assert_eq!(
            related["location"]["range"]["start"],
            json!({"line": line, "character": character})
        );
        assert_eq!(related["message"], label["message"]);
    }

    let range = json!({"start": position(&text, "f32[|10, 64]"), "end": position(&text, "f32[10, 64][64, 1|]")});
    client.change(json!([{"range": range, "text": "64, 10][10, 1"}]));
    assert_eq!(client.diagnostics(), [] as [Value; 0]);
    client.change(json!([{"text": text}]));
    assert_eq!(client.diagnostics(), found);
    client.notify(
        "textDocument/didClose",
        json!({"textDocument": {"uri": client.uri}}),
    );
    assert_eq!(client.diagnostics(), [] as [Value; 0]);
}

#[test]
fn a_client_that_pulls_diagnostics_is_not_sent_them_too() {
    let mut client = Client::with(json!({"textDocument": {"diagnostic": {}}}));
    client.open(&read(BROKEN));
    assert_eq!(
        strings(&client.ask("diagnostic", json!({}))["items"], "code"),
        ["shape-mismatch"]
    );
    assert!(client.capabilities["diagnosticProvider"].is_object() && client.notices.is_empty());
}

#[test]
fn positions_count_in_the_encoding_that_was_agreed() {
    let text = "\u{feff}def forward(self, a = '𝛼é', x: \"f99[4]\"):\r\n    b = a;  a = None\r\n    return ('𝛼é', nope)\r\n";
    for (offered, agreed, mark, wide) in [
        (json!(["utf-8", "utf-16"]), "utf-8", 3, 6),
        (json!(["ebcdic", "utf-32"]), "utf-32", 1, 2),
        (Value::Null, "utf-16", 1, 3),
    ] {
        let mut client = Client::with(json!({"general": {"positionEncodings": offered}}));
        assert_eq!(client.capabilities["positionEncoding"], agreed);
        client.open(text);
        let found = client.diagnostics();
        assert_eq!(
            found[0]["range"]["start"],
            json!({"line": 0, "character": mark + 29 + wide}),
            "{agreed}"
        );
        assert_eq!(
            found[1]["range"]["start"],
            json!({"line": 2, "character": 16 + wide})
        );
        client.change(
            json!([{"range": found[1]["range"], "text": "b"}, {"range": found[0]["range"], "text": "'f32[4]'"}]),
        );
        assert_eq!(client.diagnostics(), [] as [Value; 0]);
    }
}

#[test]
fn ordinary_python_gets_no_answers() {
    let text = "import torch\nclass Net(torch.nn.Module):\n    def forward(self, x):\n        return torch.ops.aten.(x\n";
    let mut client = Client::editing(text);
    assert_eq!(client.diagnostics(), [] as [Value; 0]);
    for method in [
        "hover",
        "definition",
        "completion",
        "signatureHelp",
        "documentSymbol",
    ] {
        assert_eq!(client.ask(method, at(text, "aten.|")), Value::Null);
    }
}

#[test]
fn hover_tells_what_is_known_of_a_node() {
    let text = sample();
    let mut client = Client::editing(&text);
    let hover = client.ask("hover", at(&text, "t.default(m|m)"));
    assert_eq!(slice(&text, &hover["range"]), "mm");
    insta::assert_snapshot!(hover["contents"]["value"].as_str().unwrap());
    let of_operator = client.ask("hover", at(&text, "aten.re|lu"))["contents"]["value"].take();
    assert!(
        of_operator.as_str().unwrap().contains("Region: 1, `sum_"),
        "{of_operator}"
    );
    assert_eq!(client.ask("hover", at(&text, "code: y = |x")), Value::Null);
}

#[test]
fn hints_stand_where_annotations_are_missing_and_can_be_written_there() {
    let text = sample();
    let hints = Client::editing(&text).ask("inlayHint", json!({"range": everything()}));
    assert_eq!(
        strings(&hints, "label"),
        [
            ": f32[4, 6][6, 1]cpu",
            ": f32[6, 4][1, 6]cpu",
            ": f32[4, 6][6, 1]cpu",
            ": f32[6][1]cpu"
        ]
    );
    assert_eq!(hints[0]["position"], position(&text, "mm| ="));
    let annotated = apply(
        &text,
        &hints
            .as_array()
            .unwrap()
            .iter()
            .map(|hint| hint["textEdits"][0].clone())
            .collect(),
    );
    let mut client = Client::editing(&annotated);
    assert_eq!(
        (
            client.ask("inlayHint", json!({"range": everything()})),
            client.diagnostics().len()
        ),
        (json!([]), 0)
    );
}

#[test]
fn names_are_found_in_releases_and_not_in_keywords_operators_or_comments() {
    let text = sample();
    let mut client = Client::editing(&text);
    assert_eq!(
        client.ask("definition", at(&text, "m|m = None"))["range"]["start"],
        position(&text, "|mm = torch")
    );
    let mut references = |marked: &str, declaration: bool| {
        let params = json!({"position": position(&text, marked), "context": {"includeDeclaration": declaration}});
        let found = client.ask("references", params);
        Vec::from_iter(
            found
                .as_array()
                .unwrap()
                .iter()
                .map(|place| place["range"]["start"]["line"].as_u64().unwrap()),
        )
    };
    assert_eq!(references("|mm = torch", true), [3, 4, 5, 5]);
    assert_eq!(references("(dim|,", false), [6, 6]);
    assert_eq!(references("t, |x)", true), [1, 3, 7]);
}

#[test]
fn a_name_that_is_defined_twice_is_two_nodes() {
    let text = forward("x: \"f32[4]\"", &["x = aten.neg.default(x)", "return (x,)"]);
    let mut client = Client::editing(&text);
    let edit = client.ask(
        "rename",
        json!({"position": position(&text, "(|x,)"), "newName": "y"}),
    );
    assert_eq!(
        apply(&text, &edit["changes"][&client.uri]),
        forward("x: \"f32[4]\"", &["y = aten.neg.default(x)", "return (y,)"])
    );
    for taken in ["x1 x", "lambda", "torch", ""] {
        assert_eq!(
            client.try_ask(
                "rename",
                json!({"position": position(&text, "(|x,)"), "newName": taken})
            )["error"]["code"],
            -32803
        );
    }
}

#[test]
fn renaming_any_node_of_a_real_graph_leaves_the_same_graph() {
    let text = read(CLEAN);
    let (mut client, original) = (Client::editing(&text), graph(&text));
    let symbols = client.ask("documentSymbol", json!({}));
    assert_eq!(symbols.as_array().unwrap().len(), original.len());
    for symbol in symbols.as_array().unwrap().iter().skip(1).step_by(3) {
        let (name, start) = (
            symbol["name"].as_str().unwrap(),
            &symbol["location"]["range"]["start"],
        );
        let edit = client.ask("rename", json!({"position": start, "newName": "fresh"}));
        let renamed = apply(&text, &edit["changes"][&client.uri]);
        assert!(
            graph(&renamed).find(name).is_none() && renamed.replace("fresh", name) == text,
            "{name}"
        );
        assert_eq!(
            graph(&renamed).to_string().matches("fresh").count(),
            renamed.matches("fresh").count(),
            "{name}"
        );
    }
}

#[test]
fn a_subgraph_has_its_own_names_and_its_place_in_the_outline() {
    let outer = forward("x: \"f32[4]\"", &["body = self.body", "return (x,)"]);
    let inner = forward("x: \"i64[2]\"", &["return (x, 1)"]).replace("GraphModule", "body");
    let text = outer
        + &inner
            .lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>();
    let mut client = Client::with(
        json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}),
    );
    client.open(&text);
    let symbols = client.ask("documentSymbol", json!({}));
    assert_eq!(
        strings(&symbols[0]["children"], "name"),
        ["x", "body", "body"]
    );
    assert_eq!(
        strings(&symbols[0]["children"][2]["children"], "detail"),
        ["i64[2] = input"]
    );
    for marked in ["(|x, 1)", "self.bo|dy"] {
        assert_eq!(
            client.ask("definition", at(&text, marked))["range"]["start"],
            position(&text, "|x: \"i64")
        );
    }
}

#[test]
fn a_half_typed_line_gets_completions_and_signatures() {
    let mut client = Client::with(json!({}));
    let mut ask = |method: &str, line: &str| {
        let text = sample().replace(
            "        return",
            &format!("        y = {line}\n        return"),
        );
        client.open(&text);
        client.ask(method, at(&text, &format!("y = {line}|\n")))
    };
    let mut labels = |line: &str| strings(&ask("completion", line)["items"], "label").join(" ");
    assert_eq!(labels("torch.ops.aten.relu."), "default out");
    assert!(
        labels("torch.ops.aten.re").contains(" relu ") && labels("torch.ops.").starts_with("aten ")
    );
    assert_eq!(
        labels("torch.ops.aten.sum.dim_IntList(t, [0], s"),
        "keepdim dtype sum_1"
    );
    assert_eq!(ask("completion", "t  # torch.ops."), Value::Null);

    let mut active = |line: &str| {
        let help = ask("signatureHelp", line);
        let parameters =
            &help["signatures"][help["activeSignature"].as_u64()? as usize]["parameters"];
        Some(
            parameters[help["activeParameter"].as_u64()? as usize]["label"]
                .as_str()?
                .to_owned(),
        )
    };
    assert_eq!(
        active("torch.ops.aten.sum.dim_IntList(t, [0, ").unwrap(),
        "int[1]? dim"
    );
    assert_eq!(
        active("torch.ops.aten.sum.dim_IntList(t, [0], dtype = ").unwrap(),
        "ScalarType? dtype=None"
    );
    assert_eq!(active("torch.ops.aten.relu.default(t)"), None);
}

#[test]
fn past_the_last_parameter_none_is_marked() {
    let line = "y = torch.ops.aten.relu.default(t, ";
    let text = sample().replace("        return", &format!("        {line}\n        return"));
    for takes_null in [true, false] {
        let information = json!({"signatureInformation": {"noActiveParameterSupport": takes_null}});
        let mut client = Client::with(json!({"textDocument": {"signatureHelp": information}}));
        client.open(&text);
        let help = client.ask("signatureHelp", at(&text, &format!("{line}|")));
        assert_eq!(
            help.get("activeParameter"),
            takes_null.then_some(&Value::Null)
        );
        assert_eq!(
            help["signatures"][0].get("parameters").is_some(),
            takes_null
        );
    }
}

#[test]
fn a_header_without_a_usable_length_ends_the_session_with_an_error() {
    let headers = [
        "Content-Length: 99999999999999\r\n\r\n",
        "Content-Length: x\r\n\r\n{}",
        "{}\n",
        "\r\n",
    ];
    for header in headers
        .map(String::from)
        .into_iter()
        .chain(["x".repeat(100_000)])
    {
        let run = crate::support::fxi_with_input(&["lsp"], header);
        assert!(
            run.status == 2 && run.stderr.contains("without a Content-Length"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn quick_fixes_mend_their_findings() {
    let right = sample().replace("t = torch", "t: \"f32[6, 4]\" = torch");
    for (from, to, title, is_safe) in [
        ("f32[6, 4]", "f32[4, 6]", "Annotate as \"f32[6, 4]\"", true),
        (
            "aten.relu",
            "aten.rellu",
            "Change to `aten.relu.default`",
            false,
        ),
        (
            "relu.default",
            "relu.defualt",
            "Change to `aten.relu.default`",
            true,
        ),
        ("(sum_1,", "(sum_2,", "Change to `sum_1`", false),
        ("dim = [0]", "dmi = [0]", "Change to `dim`", false),
        (
            ";  w = None",
            ";  x = w = None",
            "Do not release `x` so soon",
            false,
        ),
        (
            "t.default(mm)",
            "t.default(mm);  x = None",
            "Do not release `x` so soon",
            false,
        ),
    ] {
        let wrong = right.replace(from, to);
        let mut client = Client::editing(&wrong);
        let range = client.diagnostics()[0]["range"].clone();
        let actions = client.ask(
            "codeAction",
            json!({"range": range, "context": {"diagnostics": []}}),
        );
        assert_eq!(
            (&actions[0]["title"], &actions[0]["isPreferred"]),
            (&json!(title), &json!(is_safe))
        );
        assert_eq!(
            apply(&wrong, &actions[0]["edit"]["changes"][&client.uri]),
            right
        );

        let all = client.ask(
            "codeAction",
            json!({"range": everything(), "context": {"only": ["source.fixAll"]}}),
        );
        let fixed = all
            .get(0)
            .map(|action| apply(&wrong, &action["edit"]["changes"][&client.uri]));
        assert_eq!(fixed, is_safe.then(|| right.clone()));
    }
}

#[test]
fn a_comment_links_to_the_model_although_it_was_captured_elsewhere() {
    let (scratch, text, mut client) = (Scratch::empty(), sample(), Client::with(json!({})));
    client.uri = format!("file://{}/dumps/gr%61ph.py", scratch.root());
    client.open(&text);
    assert_eq!(client.ask("documentLink", json!({})), json!([]));
    scratch.write("net/my model.py", "");
    let (links, model) = (
        client.ask("documentLink", json!({})),
        format!("file://{}/net/my%20model.py", scratch.root()),
    );
    assert_eq!(
        (slice(&text, &links[0]["range"]), &links[0]["target"]),
        (
            "/elsewhere/net/my model.py:12",
            &json!(format!("{model}#L12"))
        )
    );
    let definition = client.ask("definition", at(&text, "# Fi|le"));
    assert_eq!(
        (&definition["uri"], &definition["range"]["start"]["line"]),
        (&json!(model), &json!(11))
    );
}

#[test]
fn the_configuration_is_followed_as_it_changes() {
    let (scratch, mut client) = (Scratch::empty(), Client::with(json!({})));
    client.uri = format!("file://{}/g.py", scratch.root());
    client.open(&read(BROKEN));
    for (config, findings) in [("ignore = [\"shape-mismatch\"]", 0), ("ignore = [", 1)] {
        scratch.write("fxi.toml", config);
        client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
        assert_eq!(client.diagnostics().len(), findings);
    }
    let complaints = Vec::from_iter(
        client
            .notices
            .iter()
            .filter(|notice| notice["method"] == "window/showMessage"),
    );
    assert!(
        complaints.len() == 1
            && complaints[0]["params"]["message"]
                .as_str()
                .unwrap()
                .contains("fxi.toml:1:")
    );
}

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::spawn();
    assert_eq!(
        client.request("textDocument/hover", json!({}))["error"]["code"],
        -32002
    );
    assert!(client.request("initialize", json!(7))["result"]["capabilities"].is_object());
    client.open(&read(BROKEN));
    let found = client.diagnostics();
    let deep = "[".repeat(100_000);
    for body in [
        "{not json",
        &deep,
        "[]",
        r#"{"method": "x", "params": "\ud800"}"#,
    ] {
        client.send(body);
        let logged = client.receive()["params"]["message"].take();
        assert!(
            logged
                .as_str()
                .is_some_and(|text| text.contains("passed over") && text.len() < 400),
            "{logged}"
        );
    }
    client.change(json!([{"range": {"start": {"line": -1}}, "text": ""}]));
    client.notify("textDocument/didOpen", json!(null));
    assert_eq!(
        client.try_ask("hover", json!({"position": "here"}))["error"]["code"],
        -32602
    );
    assert_eq!(
        client.request("textDocument/nothing", json!({}))["error"]["code"],
        -32601
    );
    assert_eq!(client.diagnostics(), found);
    assert_eq!(
        client.request("shutdown", Value::Null)["result"],
        Value::Null
    );
    assert_eq!(
        client.request("shutdown", Value::Null)["error"]["code"],
        -32600
    );
    assert_eq!(
        (client.exit(), Client::with(json!({})).exit()),
        (Some(0), Some(1))
    );
}

#[test]
#[cfg(feature = "eval")]
fn a_log_is_verified_on_request_until_it_is_edited() {
    let text = read("corpus/compare/run.log");
    let mut client = Client::editing(&text);
    assert_eq!(client.diagnostics(), [] as [Value; 0]);
    let actions = client.ask(
        "codeAction",
        json!({"range": everything(), "context": {"only": ["source.verify"]}}),
    );
    let summary = client.request("workspace/executeCommand", actions[0]["command"].clone());
    assert!(summary["result"].as_str().unwrap().contains("1 differs"));
    let found = client.diagnostics();
    assert_eq!(
        (found.len(), &found[0]["code"]),
        (1, &json!("miscompilation"))
    );
    assert_eq!(slice(&text, &found[0]["range"]), "copy__1");
    client.change(json!([{"text": text}]));
    assert_eq!(client.diagnostics(), [] as [Value; 0]);
}

#[cfg(feature = "eval")]
#[test]
fn hover_shows_a_placement_that_follows_from_the_ranks_beside_a_graph() {
    let (scratch, mut client) = (Scratch::empty(), Client::with(json!({})));
    let texts = [0, 1].map(|rank| read(format!("corpus/sharded/mlp/right/rank{rank}.py")));
    scratch.write("rank0.py", &texts[0]);
    scratch.write("rank1.py", &texts[1]);
    client.uri = format!("file://{}/rank1.py", scratch.root());
    client.open(&texts[1]);
    let mut shown = || {
        client.ask("hover", at(&texts[1], "all_reduce.default(m|m"))["contents"]["value"]
            .to_string()
    };
    assert!(!shown().contains("Placements"));
    scratch.write(
        "placements.toml",
        "[placements]\n\"[wb]1\" = \"Shard(0)\"\nw2 = \"Shard(1)\"\n",
    );
    let text = shown();
    assert!(
        text.contains("Placements: ") && text.contains("Partial"),
        "{text}"
    );
}
