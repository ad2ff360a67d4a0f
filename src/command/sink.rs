//! Where a command's result goes: text to standard output at once, and a report into the one JSON object of the run.

use std::cell::RefCell;
use std::io;

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{Exit, streams};
use crate::output::json::to_text;

const SCHEMA: u32 = 1;

/// The JSON object has an `ok` that goes with the exit status, so it is written when the run ends.
pub(crate) struct Sink {
    wants_json: bool,
    object: RefCell<Object>,
}

#[derive(Default)]
struct Object {
    fields: Map<String, Json>,
    has_open_list: bool,
}

impl Sink {
    pub(crate) fn new(wants_json: bool) -> Sink {
        Sink {
            wants_json,
            object: RefCell::default(),
        }
    }

    #[cfg_attr(
        not(feature = "eval"),
        expect(dead_code, reason = "only the commands that run graphs ask")
    )]
    pub(crate) fn wants_json(&self) -> bool {
        self.wants_json
    }

    /// Gives a result as text.
    pub(crate) fn text(&self, text: &str) -> io::Result<Exit> {
        streams::write(text).map(|()| Exit::Clean)
    }

    /// Adds the fields of a report to the run's object.
    pub(crate) fn json(&self, report: &impl Serialize) -> io::Result<Exit> {
        let Json::Object(fields) = serde_json::to_value(report)? else {
            unreachable!("a report is a struct")
        };
        self.object.borrow_mut().fields.extend(fields);
        Ok(Exit::Clean)
    }

    /// Begins a field that is too long to hold. The caller writes its items, and a line break after them.
    pub(crate) fn open_list(&self, name: &str) -> io::Result<()> {
        self.object.borrow_mut().has_open_list = true;
        streams::write(&format!("{},{}:[\n", opening(), to_text(&name)))
    }

    /// Writes the object, or what is left of it after a list.
    pub(crate) fn close(self, exit: Exit, error: Option<&str>) -> io::Result<()> {
        let Object {
            fields,
            has_open_list,
        } = self.object.into_inner();
        let mut members = vec![if has_open_list { "]".into() } else { opening() }];
        members.push(member("ok", &(exit == Exit::Clean).into()));
        members.extend(error.map(|error| member("error", &error.into())));
        members.extend(fields.iter().map(|(name, value)| member(name, value)));
        streams::write(&(members.join(",") + "}\n"))
    }
}

fn opening() -> String {
    format!("{{{}", member("schema", &SCHEMA.into()))
}

fn member(name: &str, value: &Json) -> String {
    format!("{}:{}", to_text(&name), to_text(value))
}
