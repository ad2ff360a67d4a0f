//! The server under damaged messages, wild positions and any edits. `PROPTEST_CASES=10000` makes these a fuzzer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::client::Client;
use super::lsp::sample;
use crate::support::seeded;

const METHODS: &str = "hover definition references documentHighlight prepareRename rename completion signatureHelp \
    inlayHint documentSymbol documentLink codeAction diagnostic";
const INTERNAL_ERROR: i32 = -32603;
const DAMAGE: &[&[u8]] = &[
    b"",
    b"\xff",
    b"\0",
    b"\r\n\r\n",
    b"\"",
    b"-",
    b"Content-Length: 7",
];

/// A graph with faults that have fixes, as it may be saved or logged.
fn documents() -> impl Strategy<Value = String> {
    let faulty = sample()
        .replace("t = torch", "t: \"f16[6, 4]\" = torch")
        .replace("relu", "rellu")
        .replace("t, x)", "t, é𝛼)");
    let each_line = |before: &str, after: &str| {
        faulty
            .lines()
            .map(|line| [before, line, after].concat())
            .collect()
    };
    select(vec![
        sample(),
        each_line("", "\r\n"),
        each_line("", "\r"),
        format!("\u{feff}{}", faulty.replace("    ", "\t")),
        faulty.replace("    ", "\u{a0}\u{a0}"),
        each_line("[rank0]:V0516 11:47:27.920000 812 torch/fx/x.py:12] [0/0] [__aot_graphs] ", "\nnoise é\n"),
        faulty.replace("torch.ops", "\x1b[2mtorch.ops\x1b[0m"),
        json!({"graph": faulty}).to_string(),
        "graph():\n    %x : [num_users=1] = placeholder[target=x]\n    %y : [num_users=1] = \
            call_function[target=torch.ops.aten.rellu.default](args = (%x, %z), kwargs = {})\n    return (y,)"
            .into(),
        faulty,
    ])
}

fn positions() -> impl Strategy<Value = [u32; 2]> {
    let number =
        |most: u32| prop_oneof![12 => 0..most, 1 => select(vec![1000, i32::MAX as u32, u32::MAX])];
    [number(10), number(130)]
}

fn range(ends: [[u32; 2]; 2]) -> Value {
    let [start, end] = ends.map(|[line, character]| json!({"line": line, "character": character}));
    json!({"start": start, "end": end})
}

/// What serves as the parameters of any request.
fn parameters(ends: [[u32; 2]; 2]) -> Value {
    let context = json!({"includeDeclaration": true});
    json!({"position": range(ends)["start"], "range": range(ends), "context": context, "newName": "fresh"})
}

/// Where a position is, by the protocol: past the end of a line is that end. Within a character is its start.
fn offset(text: &str, [line, character]: [u32; 2], units: fn(char) -> usize) -> usize {
    let starts = text
        .match_indices(['\r', '\n'])
        .filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    let start = [0]
        .into_iter()
        .chain(starts.map(|(at, _)| at + 1))
        .nth(line as usize)
        .unwrap_or(text.len());
    let mut counted = 0;
    let is_before = |&c: &char| {
        counted += units(c);
        counted <= character as usize && !"\r\n".contains(c)
    };
    start
        + text[start..]
            .chars()
            .take_while(is_before)
            .map(char::len_utf8)
            .sum::<usize>()
}

fn values() -> impl Strategy<Value = Value> {
    let numbers = ["-1", "0", "1.5", "4294967296", "1e999"]
        .map(|number| serde_json::from_str(number).unwrap());
    let others = json!([
        null,
        true,
        "",
        "é",
        "file:///%",
        "file:///%é0",
        "file:///%00",
        [],
        [[]],
        [null],
        {}
    ]);
    select([&numbers[..], others.as_array().unwrap()].concat())
}

/// The JSON pointer of each part of a value.
fn pointers(value: &Value, path: &str) -> Vec<String> {
    let members = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, inner)| (key.clone(), inner));
    let items = value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, inner)| (index.to_string(), inner));
    members
        .chain(items)
        .flat_map(|(key, inner)| pointers(inner, &format!("{path}/{key}")))
        .chain([path.into()])
        .collect()
}

/// A message of each kind, but those that end a session.
fn messages() -> impl Strategy<Value = Value> {
    let document =
        json!({"uri": "untitled:graph", "languageId": "python", "version": 1, "text": sample()});
    let mut params = parameters([[3, 9], [4, 20]]);
    params["textDocument"] = document;
    params["contentChanges"] = json!([{"range": params["range"], "text": "x"}]);
    let message = |method: &str| json!({"jsonrpc": "2.0", "method": format!("textDocument/{method}"), "params": params});
    let request = |method| {
        let mut request = message(method);
        request["id"] = 1.into();
        request
    };
    let notifications = [
        "didOpen",
        "didOpen",
        "didChange",
        "didChange",
        "didSave",
        "didClose",
    ]
    .map(message);
    select(Vec::from_iter(
        METHODS.split(' ').map(request).chain(notifications),
    ))
}

/// The protocol's ids are strings and 32-bit integers.
fn is_request(message: &Value) -> bool {
    let id = &message["id"];
    message["method"].is_string()
        && (id.is_string() || id.as_i64().is_some_and(|id| i32::try_from(id).is_ok()))
}

fn framed(body: &str) -> Vec<u8> {
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_edits_leave_the_server_answering_as_if_the_text_were_just_opened(
        mut text in documents(),
        encoding in 0..3_usize,
        edits in prop::collection::vec(
            (positions(), prop::option::weighted(0.2, positions()), 0..6_u32, "[ (),.:;=\"'#\\\\\n\r\\[é𝛼a-c]{0,4}"),
            1..8,
        ),
    ) {
        let units = [char::len_utf8, char::len_utf16, |_| 1][encoding];
        let encoding = ["utf-8", "utf-16", "utf-32"][encoding];
        let editing = |text: &str| {
            let mut client = Client::with(json!({"general": {"positionEncodings": [encoding]}}));
            client.open(text);
            client
        };
        let mut client = editing(&text);
        for (start, end, removed, typed) in edits {
            let ends = [start, end.unwrap_or([start[0], start[1].saturating_add(removed)])];
            for method in METHODS.split(' ') {
                let error = client.try_ask(method, parameters(ends))["error"].take();
                prop_assert_ne!(&error["code"], INTERNAL_ERROR, "{} of {:?}", method, text);
            }
            client.change(json!([{"range": range(ends), "text": typed}]));
            let [a, b] = ends.map(|position| offset(&text, position, units));
            text.replace_range(a.min(b)..a.max(b), &typed);
        }
        let mut fresh = editing(&text);
        prop_assert_eq!(client.diagnostics(), fresh.diagnostics());
        prop_assert_eq!(client.ask("documentSymbol", json!({})), fresh.ask("documentSymbol", json!({})));
    }

    #[test]
    fn every_request_is_answered_whatever_its_fields_hold(
        messages in prop::collection::vec((messages(), any::<Index>(), values()), 1..30),
    ) {
        let (mut stream, mut requests) = (Vec::new(), 0);
        for (mut message, place, value) in messages {
            let pointer = place.get(&pointers(&message, "")).clone();
            *message.pointer_mut(&pointer).unwrap() = value;
            requests += usize::from(is_request(&message));
            stream.extend(framed(&message.to_string()));
        }
        stream.extend(framed(r#"{"id": 2, "method": "shutdown"}"#));
        let (answers, status) = Client::editing(&sample()).hang_up(stream);
        prop_assert!(answers.iter().all(|answer| answer["error"]["code"] != INTERNAL_ERROR));
        let responses = answers.iter().filter(|answer| answer.get("id").is_some()).count();
        prop_assert_eq!((responses, status), (requests + 1, Some(0)));
    }

    #[test]
    fn after_damaged_bytes_the_server_goes_on_or_ends_with_an_error(
        messages in prop::collection::vec(messages(), 1..4),
        damage in prop::collection::vec(
            (any::<Index>(), 0..40_usize, 0..3_usize, select(DAMAGE)),
            1..5,
        ),
    ) {
        let mut frames = Vec::from_iter(messages.iter().map(|message| framed(&message.to_string())));
        for (place, near_start, removed, inserted) in damage {
            let frame = place.get_mut(&mut frames);
            // Half of the damage falls on a header.
            let start = if near_start < 20 { near_start } else { place.index(frame.len() - removed) };
            frame.splice(start..start + removed, inserted.iter().copied());
        }
        frames.push(framed(r#"{"id": "last", "method": "shutdown"}"#));
        let (answers, status) = Client::editing(&sample()).hang_up(frames.concat());
        prop_assert!(answers.iter().all(|answer| answer["error"]["code"] != INTERNAL_ERROR));
        let is_answered = answers.iter().any(|answer| answer["id"] == "last");
        prop_assert_eq!(status, Some(if is_answered { 0 } else { 2 }));
    }
}
