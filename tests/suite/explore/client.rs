//! A language client, for the tests of the server.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    pub uri: String,
    /// The answer to `initialize`.
    pub capabilities: Value,
    /// What the server has sent unasked.
    pub notices: Vec<Value>,
}

impl Client {
    pub fn spawn() -> Client {
        let mut server = Command::new(env!("CARGO_BIN_EXE_fxi"))
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Client {
            server,
            output,
            uri: "untitled:graph".into(),
            capabilities: Value::Null,
            notices: Vec::new(),
        }
    }

    pub fn with(capabilities: Value) -> Client {
        let mut client = Client::spawn();
        client.capabilities =
            client.request("initialize", json!({"capabilities": capabilities}))["result"]["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    /// A client that can do nothing optional, with a document open.
    pub fn editing(text: &str) -> Client {
        let mut client = Client::with(json!({}));
        client.open(text);
        client
    }

    pub fn open(&mut self, text: &str) {
        let document = json!({"uri": self.uri, "languageId": "python", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, changes: Value) {
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": self.uri, "version": 2}, "contentChanges": changes}),
        );
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(bytes)
            .unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(
                self.output.read_line(&mut header).unwrap() > 0,
                "the server has ended"
            );
        }
        let mut body = vec![
            0;
            header
                .trim()
                .strip_prefix("Content-Length: ")
                .unwrap()
                .parse()
                .unwrap()
        ];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({"jsonrpc": "2.0", "id": "test", "method": method, "params": params})
                .to_string(),
        );
        loop {
            match self.receive() {
                response if response["id"] == "test" => return response,
                notice => self.notices.push(notice),
            }
        }
    }

    /// The response to a request about the document.
    pub fn try_ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri});
        self.request(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.try_ask(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// The latest that were published, once the server has caught up.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        self.request("$/sync", Value::Null);
        let latest = self
            .notices
            .iter()
            .rfind(|notice| notice["method"] == "textDocument/publishDiagnostics");
        latest.unwrap()["params"]["diagnostics"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Sends these last bytes and hangs up. Gives the server's remaining messages and its status.
    pub fn hang_up(mut self, bytes: Vec<u8>) -> (Vec<Value>, Option<i32>) {
        let (mut input, mut messages) = (self.server.stdin.take().unwrap(), Vec::new());
        // The server may end before it has read them all.
        let writer = std::thread::spawn(move || _ = input.write_all(&bytes));
        while !self.output.fill_buf().unwrap().is_empty() {
            messages.push(self.receive());
        }
        writer.join().unwrap();
        (messages, self.server.wait().unwrap().code())
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The server ends with its input.
        drop(self.server.stdin.take());
        let _ = std::io::copy(&mut self.output, &mut std::io::sink());
        let _ = self.server.wait();
    }
}

/// The position, in UTF-16, of the `|` in `marked`, where the rest of that first occurs in `text`.
#[track_caller]
pub fn position(text: &str, marked: &str) -> Value {
    let before = &text[..text.find(&marked.replace('|', "")).unwrap() + marked.find('|').unwrap()];
    json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count()})
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, units] =
        ["line", "character"].map(|field| position[field].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start
        + String::from_utf16(&text[start..].encode_utf16().take(units).collect::<Vec<_>>())
            .unwrap()
            .len()
}

pub fn slice<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

pub fn apply(text: &str, edits: &Value) -> String {
    let place =
        |edit: &Value| offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
    let (mut edits, mut edited) = (Vec::from_iter(edits.as_array().unwrap()), text.to_owned());
    edits.sort_by_key(|edit| place(edit).start);
    edits
        .iter()
        .rev()
        .for_each(|edit| edited.replace_range(place(edit), edit["newText"].as_str().unwrap()));
    edited
}
