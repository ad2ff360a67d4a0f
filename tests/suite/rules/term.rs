//! A call as a tree that a test can change, read from the notation of `conformance.txt`.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug)]
pub enum Term {
    /// `<f32[2, 3][3, 1]cpu>`
    Tensor(Tensor),
    /// A list, a tuple or a call: `opening` is all the text up to and with its bracket.
    Group {
        opening: String,
        items: Vec<Term>,
    },
    Keyword(String, Box<Term>),
    Word(String),
}

#[derive(Clone, Debug)]
pub struct Tensor {
    pub dtype: String,
    pub shape: Vec<String>,
    pub strides: Option<Vec<String>>,
    pub device: String,
}

/// The pieces between the commas that no bracket or quote holds.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0, false);
    let separates = move |c: char| {
        is_quoted ^= c == '\'';
        depth += i32::from("[(".contains(c)) - i32::from("])".contains(c));
        c == ',' && depth == 0 && !is_quoted
    };
    text.split(separates)
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

impl Term {
    pub fn parse(text: &str) -> Term {
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if let Some((name, value)) = text.split_once(" = ").filter(|(name, _)| is_name(name)) {
            return Term::Keyword(name.into(), Term::parse(value).into());
        }
        let sizes = |list: &str| {
            items(list.trim_end_matches(']'))
                .map(String::from)
                .collect()
        };
        match (text.strip_prefix('<'), text.find(['[', '('])) {
            (Some(_), Some(bracket)) if text[bracket..].starts_with('[') => {
                let (lists, device) = text[bracket + 1..text.len() - 1].rsplit_once(']').unwrap();
                let mut lists = lists.split('[').map(sizes);
                let (shape, strides) = (lists.next().unwrap(), lists.next());
                Term::Tensor(Tensor {
                    dtype: text[1..bracket].into(),
                    shape,
                    strides,
                    device: device.into(),
                })
            }
            (None, Some(bracket))
                if !text.starts_with(['\'', '"'])
                    && !text.starts_with("device(")
                    && !text.ends_with("j)") =>
            {
                let items = items(&text[bracket + 1..text.len() - 1])
                    .map(Term::parse)
                    .collect();
                Term::Group {
                    opening: text[..=bracket].into(),
                    items,
                }
            }
            _ => Term::Word(text.into()),
        }
    }

    /// Visits the terms within this one.
    pub fn for_each(&mut self, visit: &mut dyn FnMut(&mut Term)) {
        let Term::Group { items, .. } = self else {
            return;
        };
        for item in items {
            let item = if let Term::Keyword(_, value) = item {
                &mut **value
            } else {
                item
            };
            item.for_each(visit);
            visit(item);
        }
    }

    pub fn for_each_tensor(&mut self, mut visit: impl FnMut(&mut Tensor)) {
        self.for_each(&mut |term| {
            if let Term::Tensor(tensor) = term {
                visit(tensor);
            }
        });
    }
}

impl Tensor {
    /// Makes the strides those of a contiguous tensor.
    pub fn pack(&mut self) {
        let stride = |axis: usize| {
            self.shape[axis + 1..]
                .iter()
                .fold("1".to_owned(), |all, size| format!("{all}*({size})"))
        };
        let is_writable = self.shape.len() < 8 && self.shape.iter().all(|size| size != "?");
        self.strides = is_writable.then(|| (0..self.shape.len()).map(stride).collect());
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Term::Tensor(Tensor {
                dtype,
                shape,
                strides,
                device,
            }) => {
                let strides = strides
                    .as_ref()
                    .map_or(String::new(), |strides| format!("[{}]", strides.join(", ")));
                write!(f, "<{dtype}[{}]{strides}{device}>", shape.join(", "))
            }
            Term::Group { opening, items } => {
                f.write_str(opening)?;
                items.iter().try_for_each(|item| write!(f, "{item}, "))?;
                f.write_str(if opening.ends_with('[') { "]" } else { ")" })
            }
            Term::Keyword(name, value) => write!(f, "{name} = {value}"),
            Term::Word(text) => f.write_str(text),
        }
    }
}
