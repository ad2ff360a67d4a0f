//! Reads YAML, TOML and JSON into the same [`Field`]s.

use std::fmt;
use std::path::Path;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;
use toml::de::{DeTable, DeValue};

use super::field::{Content, Field, PlanError};
use crate::base::arrange::Arrange;
use crate::base::limits;
use crate::source::Source;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    #[default]
    Yaml,
    Toml,
    Json,
}

impl Notation {
    pub(super) fn of(path: &Path) -> Notation {
        match path
            .extension()
            .map(|extension| extension.to_ascii_lowercase())
        {
            Some(extension) if extension == "toml" => Notation::Toml,
            Some(extension) if extension == "json" => Notation::Json,
            _ => Notation::Yaml,
        }
    }
}

pub(super) fn broken((line, column): (usize, usize), message: impl Into<String>) -> PlanError {
    PlanError {
        place: String::new(),
        line,
        column,
        message: message.into(),
    }
}

pub(super) fn read(source: &Source, notation: Notation) -> Result<Field, PlanError> {
    let text = source.text();
    if text.len() > limits::PLAN_BYTES {
        return Err(broken(
            (1, 1),
            format!("a plan may have at most {} MiB", limits::PLAN_BYTES >> 20),
        ));
    }
    let mut root = match notation {
        Notation::Toml => {
            let table = DeTable::parse(text).map_err(|error| {
                broken(
                    at(source, error.span().unwrap_or_default().start),
                    error.message(),
                )
            })?;
            from_toml(source, 0, &DeValue::Table(table.into_inner()))?
        }
        Notation::Yaml => from_yaml(text)?,
        // JSON is also YAML, whose reader knows the places. So its own reader only has to accept it.
        Notation::Json => match serde_json::from_str::<serde_json::Value>(text) {
            Ok(_) => from_yaml(&text.replace('\t', " "))?,
            Err(error) => {
                return Err(broken(
                    (error.line(), error.column().max(1)),
                    without_place(&error),
                ));
            }
        },
    };
    name_places(&mut root, String::new());
    Ok(root)
}

fn without_place(error: &impl fmt::Display) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ")
        .map_or(&*text, |(message, _)| message)
        .into()
}

fn name_places(field: &mut Field, place: String) {
    match &mut field.content {
        Content::List(items) => items
            .iter_mut()
            .enumerate()
            .for_each(|(index, item)| name_places(item, format!("{place}[{index}]"))),
        Content::Map(entries) => {
            let dot = if place.is_empty() { "" } else { "." };
            // Every value below repeats the key, so a long one must not be kept whole.
            let clipped = |key: &str| crate::base::wording::clip(key, 100).into_owned();
            entries.iter_mut().for_each(|(key, value)| {
                name_places(value, format!("{place}{dot}{}", clipped(key)))
            });
        }
        _ => {}
    }
    field.place = place;
}

fn at(source: &Source, offset: usize) -> (usize, usize) {
    let position = source.position(offset);
    (position.line, position.column)
}

fn from_toml(source: &Source, offset: usize, value: &DeValue<'_>) -> Result<Field, PlanError> {
    // Counting the characters before each item of a long line would take quadratic time.
    let line = source.line_of(offset);
    let position = (line, offset - source.line_range(line).start + 1);
    let content = match value {
        DeValue::String(text) => Content::Text(text.to_string()),
        DeValue::Integer(number) => Content::Int(
            i64::from_str_radix(number.as_str(), number.radix())
                .map_err(|_| broken(position, "this integer is too large"))?,
        ),
        DeValue::Float(number) => Content::Float(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Boolean(truth) => Content::Bool(*truth),
        DeValue::Datetime(time) => Content::Text(time.to_string()),
        DeValue::Array(items) => Content::List(
            items
                .iter()
                .map(|item| from_toml(source, item.span().start, item.get_ref()))
                .collect::<Result<_, _>>()?,
        ),
        DeValue::Table(table) => {
            let entry = |(key, value): (&toml::Spanned<_>, &toml::Spanned<DeValue<'_>>)| {
                Ok((
                    String::from(std::borrow::Cow::<str>::clone(key.get_ref())),
                    from_toml(source, key.span().start, value.get_ref())?,
                ))
            };
            let mut entries: Vec<(String, Field)> =
                table.iter().map(entry).collect::<Result<_, PlanError>>()?;
            entries.arrange_by(|(_, field)| field.position);
            Content::Map(entries)
        }
    };
    Ok(Field {
        place: String::new(),
        position,
        content,
    })
}

fn from_yaml(text: &str) -> Result<Field, PlanError> {
    // In YAML 1.1, `y` and `no` are booleans. Here they are names of nodes.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    match serde_saphyr::from_str_with_options::<Yaml>(text, options) {
        Ok(root) => Ok(Field {
            place: String::new(),
            position: (1, 1),
            content: root.0,
        }),
        Err(error) => {
            let message =
                without_place(&error.render_with_formatter(&serde_saphyr::UserMessageFormatter));
            Err(broken(error.location().map_or((1, 1), position), message))
        }
    }
}

fn position(location: serde_saphyr::Location) -> (usize, usize) {
    (location.line() as usize, location.column() as usize)
}

struct Yaml(Content);

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Yaml, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Yaml)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number of at most 64 bits, a string, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Null)
    }

    fn visit_none<E>(self) -> Result<Content, E> {
        Ok(Content::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Content, E> {
        Ok(Content::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Content, E> {
        Ok(Content::Int(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Content, E> {
        i64::try_from(value)
            .map(Content::Int)
            .map_err(|_| E::custom("this integer is too large"))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Content, E> {
        Ok(Content::Float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Content, E> {
        Ok(Content::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Content, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element::<Spanned<Yaml>>()? {
            list.push(Field {
                place: String::new(),
                position: position(item.referenced),
                content: item.value.0,
            });
        }
        Ok(Content::List(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Content, A::Error> {
        let mut map = Vec::new();
        while let Some((key, value)) = entries.next_entry::<Spanned<String>, Yaml>()? {
            map.push((
                key.value,
                Field {
                    place: String::new(),
                    position: position(key.referenced),
                    content: value.0,
                },
            ));
        }
        Ok(Content::Map(map))
    }
}
