//! The values of a plan, each with its place, whatever the file's format.

use std::fmt;

use crate::base::wording::{clip, either, nearest};

/// What is wrong with a plan, and where.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PlanError {
    /// The way to the value: `value_dependencies.rules[2].inputs`. Empty for the file as a whole.
    pub place: String,
    /// The line, from 1, or 0 if the value is not from the file.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.place.is_empty() {
            f.write_str(&self.message)
        } else {
            write!(f, "{}: {}", self.place, self.message)
        }
    }
}

impl std::error::Error for PlanError {}

/// A value of a plan. Each way to read it fails, with an error that points at it, if it is of another kind.
#[derive(Clone, Debug)]
pub struct Field {
    pub(super) place: String,
    pub(super) position: (usize, usize),
    pub(super) content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Field>),
    Map(Vec<(String, Field)>),
}

impl Field {
    /// A value that comes from elsewhere than the file, such as a flag.
    pub(crate) fn outside(place: &str, value: i64) -> Field {
        Field {
            place: place.into(),
            position: (0, 0),
            content: Content::Int(value),
        }
    }

    /// An error about this value.
    pub fn error(&self, message: impl Into<String>) -> PlanError {
        let (line, column) = self.position;
        PlanError {
            place: self.place.clone(),
            line,
            column,
            message: clip(&message.into(), 400).into_owned(),
        }
    }

    /// The integer. A boolean is not one.
    pub fn int(&self) -> Result<i64, PlanError> {
        if let Content::Int(value) = self.content {
            Ok(value)
        } else {
            Err(self.expected("an integer"))
        }
    }

    /// The integer, which must lie in `range`.
    pub fn int_in(&self, range: std::ops::RangeInclusive<i64>) -> Result<i64, PlanError> {
        Some(self.int()?)
            .filter(|value| range.contains(value))
            .ok_or_else(|| match range.into_inner() {
                (least, i64::MAX) => self.expected(&format!("at least {least}")),
                (least, most) => self.expected(&format!("an integer from {least} to {most}")),
            })
    }

    /// The number, whole or not.
    pub fn number(&self) -> Result<f64, PlanError> {
        match self.content {
            Content::Float(value) => Ok(value),
            Content::Int(value) => Ok(value as f64),
            _ => Err(self.expected("a number")),
        }
    }

    /// The boolean.
    pub fn bool(&self) -> Result<bool, PlanError> {
        if let Content::Bool(value) = self.content {
            Ok(value)
        } else {
            Err(self.expected("true or false"))
        }
    }

    /// The string.
    pub fn text(&self) -> Result<&str, PlanError> {
        if let Content::Text(text) = &self.content {
            Ok(text)
        } else {
            Err(self.expected("a string"))
        }
    }

    /// The items of the list.
    pub fn list(&self) -> Result<&[Field], PlanError> {
        if let Content::List(items) = &self.content {
            Ok(items)
        } else {
            Err(self.expected("a list"))
        }
    }

    /// The entries of the map, in order. A key with nothing after it is an empty map.
    pub fn entries(&self) -> Result<&[(String, Field)], PlanError> {
        match &self.content {
            Content::Map(entries) => Ok(entries),
            Content::Null => Ok(&[]),
            _ => Err(self.expected("a map")),
        }
    }

    /// The map's values for `keys`. Any other key is an error that suggests the near one.
    pub fn fields<const N: usize>(
        &self,
        keys: [&str; N],
    ) -> Result<[Option<&Field>; N], PlanError> {
        let entries = self.entries()?;
        match entries.iter().find(|(key, _)| !keys.contains(&&**key)) {
            Some((key, field)) => Err(field.unknown("field", key, keys)),
            None => Ok(keys.map(|wanted| {
                entries
                    .iter()
                    .find(|(key, _)| key == wanted)
                    .map(|(_, field)| field)
            })),
        }
    }

    /// The map's value for `key`, which must be there.
    pub fn required(&self, key: &str) -> Result<&Field, PlanError> {
        let found = self.entries()?.iter().find(|(own, _)| own == key);
        found
            .map(|(_, field)| field)
            .ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// The string, which must be one of `choices`.
    pub(super) fn one_of<'a>(
        &self,
        noun: &str,
        choices: impl IntoIterator<Item = &'a str> + Clone,
    ) -> Result<&'a str, PlanError> {
        let text = self.text()?;
        choices
            .clone()
            .into_iter()
            .find(|&choice| choice == text)
            .ok_or_else(|| self.unknown(noun, text, choices))
    }

    pub(super) fn unknown<'a>(
        &self,
        noun: &str,
        name: &str,
        choices: impl IntoIterator<Item = &'a str> + Clone,
    ) -> PlanError {
        let listed: Vec<String> = choices
            .clone()
            .into_iter()
            .map(|choice| format!("`{choice}`"))
            .collect();
        let hint = match nearest(name, choices) {
            Some(near) => format!("did you mean `{near}`?"),
            None if listed.is_empty() => "none is taken here".into(),
            None => format!("expected {}", either(listed)),
        };
        self.error(format!("there is no {noun} called `{name}`: {hint}"))
    }

    /// A name that YAML may have read as a number, as that of group 0.
    pub(super) fn name(&self) -> Result<String, PlanError> {
        self.int()
            .map(|number| number.to_string())
            .or_else(|_| self.text().map(Into::into))
    }

    pub(super) fn expected(&self, wanted: &str) -> PlanError {
        let found = match &self.content {
            Content::Null => "nothing".into(),
            Content::Bool(value) => value.to_string(),
            Content::Int(value) => value.to_string(),
            Content::Float(value) => format!("{value:?}"),
            Content::Text(text) => format!("the string {:?}", clip(text, 40)),
            Content::List(_) => "a list".into(),
            Content::Map(_) => "a map".into(),
        };
        self.error(format!("expected {wanted}, but found {found}"))
    }
}
