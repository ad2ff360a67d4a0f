//! The JSON files of a corpus: read however they were saved, and written as their tools write them.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::atomic;
use crate::base::wording::cause;
use crate::source::Source;

/// Python writes these bare, although JSON has no such numbers. They travel as marked strings.
const NON_FINITE: [&str; 3] = ["-Infinity", "Infinity", "NaN"];
const MARK: &str = "\\u0000";

/// What is wrong with a file, and where in it.
#[derive(Clone, Debug)]
pub(crate) struct Malformed {
    pub(crate) path: PathBuf,
    /// A line and column, or a field such as `inputs[3]`. Empty for the file as a whole.
    place: String,
    problem: String,
}

impl Malformed {
    pub(crate) fn new(path: &Path, place: impl Display, problem: impl Display) -> Malformed {
        Malformed {
            path: path.into(),
            place: place.to_string(),
            problem: problem.to_string(),
        }
    }

    /// Names the file from `root` on, so that reports and stamps do not depend on where a corpus lies.
    pub(crate) fn within(self, root: &Path) -> Malformed {
        Malformed {
            path: self.path.strip_prefix(root).unwrap_or(&self.path).into(),
            ..self
        }
    }
}

impl Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.place.is_empty() {
            String::new()
        } else {
            format!(", at {}", self.place)
        };
        write!(f, "{}{place}: {}", self.path.display(), self.problem)
    }
}

impl std::error::Error for Malformed {}

impl From<Malformed> for io::Error {
    fn from(malformed: Malformed) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, malformed)
    }
}

/// Reads a file as `T`. `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Malformed> {
    let source = match Source::read_document(path) {
        Ok(source) => source,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Malformed::new(path, "", cause(&error))),
    };
    let text = mark_non_finite(source.text());
    if !text.trim_start().starts_with('{') {
        return Err(Malformed::new(
            path,
            "line 1",
            format!("it must hold a JSON object, but {}", source.appearance()),
        ));
    }
    serde_json::from_str(&text).map(Some).map_err(|error| {
        let message = error.to_string();
        let problem = if error.is_eof() {
            "the file is cut off"
        } else {
            message.split(" at line ").next().unwrap_or_default()
        };
        let problem = ["u64", "i64", "u32", "usize"]
            .iter()
            .fold(problem.to_owned(), |problem, rust| {
                problem.replace(&format!("expected {rust}"), "expected a whole number")
            });
        Malformed::new(
            path,
            format_args!("line {}, column {}", error.line(), error.column()),
            problem,
        )
    })
}

/// Reads a file that must exist.
pub(crate) fn require<T: DeserializeOwned>(path: &Path) -> Result<T, Malformed> {
    read(path)?.ok_or_else(|| Malformed::new(path, "", "there is no such file"))
}

fn mark_non_finite(text: &str) -> Cow<'_, str> {
    if !NON_FINITE[1..]
        .iter()
        .any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
    {
        return text.into();
    }
    let (mut marked, mut rest, mut in_string) = (String::new(), text, false);
    while let Some(c) = rest.chars().next() {
        let word = NON_FINITE
            .iter()
            .find(|word| !in_string && rest.starts_with(**word));
        let escape = rest
            .chars()
            .take(if c == '\\' { 2 } else { 1 })
            .map(char::len_utf8)
            .sum();
        let (piece, after) = rest.split_at(word.map_or(escape, |word| word.len()));
        marked.extend(if word.is_some() {
            ["\"", MARK, piece, "\""]
        } else {
            [piece, "", "", ""]
        });
        (rest, in_string) = (after, in_string ^ (c == '"'));
    }
    marked.into()
}

pub(super) fn unmark_non_finite(json: String) -> String {
    NON_FINITE.iter().fold(json, |text, word| {
        text.replace(&format!("\"{MARK}{word}\""), word)
    })
}

/// A JSON object that is being edited.
pub(crate) struct Document {
    path: PathBuf,
    pub(crate) fields: Map<String, Value>,
    original: Option<Map<String, Value>>,
}

impl Document {
    /// Empty if there is no such file yet.
    pub(crate) fn open(path: PathBuf) -> Result<Document, Malformed> {
        let original: Option<Map<String, Value>> = read(&path)?;
        Ok(Document {
            fields: original.clone().unwrap_or_default(),
            original,
            path,
        })
    }

    pub(crate) fn is_new(&self) -> bool {
        self.original.is_none()
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.fields.insert(name.into(), value.into());
    }

    pub(crate) fn malformed(&self, place: impl Display, problem: &str) -> Malformed {
        Malformed::new(&self.path, place, problem)
    }

    /// Leaves the file alone if nothing in it has changed.
    pub(crate) fn save(&self) -> io::Result<()> {
        if self.original.as_ref() == Some(&self.fields) {
            return Ok(());
        }
        let mut text = String::new();
        layout(&Value::Object(self.fields.clone()), 0, false, &mut text);
        atomic::write(&self.path, &unmark_non_finite(text + "\n"))
    }
}

/// The object under `name`, which is made if there is none. `None` if something else stands there, which is kept.
pub(crate) fn object<'a>(
    fields: &'a mut Map<String, Value>,
    name: &str,
) -> Option<&'a mut Map<String, Value>> {
    let field = fields.entry(name).or_insert(Value::Null);
    if field.is_null() {
        *field = Map::new().into();
    }
    field.as_object_mut()
}

/// An indent of 2, with each input spec on one line.
fn layout(value: &Value, depth: usize, holds_specs: bool, text: &mut String) {
    let (entries, brackets): (Vec<(Option<&str>, &Value)>, _) = match value {
        Value::Array(items) if !items.is_empty() => {
            (items.iter().map(|item| (None, item)).collect(), ['[', ']'])
        }
        Value::Object(fields) if !fields.is_empty() => (
            fields
                .iter()
                .map(|(name, item)| (Some(&**name), item))
                .collect(),
            ['{', '}'],
        ),
        _ => return text.push_str(&value.to_string()),
    };
    // Writing to a string cannot fail.
    for (index, (name, item)) in entries.into_iter().enumerate() {
        let label = name.map_or(String::new(), |name| format!("{}: ", Value::from(name)));
        let _ = write!(
            text,
            "{}\n{}{label}",
            if index == 0 { brackets[0] } else { ',' },
            "  ".repeat(depth + 1)
        );
        if holds_specs {
            let _ = write!(text, "{item}");
        } else {
            layout(
                item,
                depth + 1,
                matches!(name, Some("inputs" | "outputs" | "tensor_attrs")),
                text,
            );
        }
    }
    let _ = write!(text, "\n{}{}", "  ".repeat(depth), brackets[1]);
}
