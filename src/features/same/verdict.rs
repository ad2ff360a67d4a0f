//! What a comparison found.

use std::fmt;

use crate::base::wording::{count, list};

/// A verdict for each tensor or other value. It is displayed as a line for each difference.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Comparison {
    /// In the order of the reference.
    pub verdicts: Vec<Verdict>,
}

/// Whether one pair of values is the same, and why.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Where the values are in the results: `[2].weight`.
    pub path: String,
    /// Whether they count as the same.
    pub passed: bool,
    /// The step that decided.
    pub rule: Rule,
    /// What the reference is: `f32[2, 3]`, `None`, or `absent`.
    pub reference: String,
    /// What the result is.
    pub result: String,
    /// How many elements were compared.
    pub elements: usize,
    /// How many of them are not close, or for integers not equal.
    pub differing: usize,
    /// How many are NaN on both sides, and so prove nothing.
    pub shared_nans: usize,
    /// The one that is furthest outside the tolerance.
    pub worst: Option<Worst>,
    /// The intersection over the union, if [`Rule::Iou`] decided.
    pub iou: Option<f64>,
    /// If [`Rule::Cosine`] decided.
    pub cosine: Option<Cosine>,
    /// If [`Rule::Rmse`] decided.
    pub rmse: Option<Rmse>,
}

/// The steps of a comparison, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// Lists need equal lengths, and maps equal keys.
    Structure,
    /// Shapes must be equal.
    Shape,
    /// Dtypes must be equal, or of one kind.
    Dtype,
    /// Integers and booleans pass unseen.
    Ignored,
    /// Integers, booleans, strings and `None` must be equal.
    Equal,
    /// Masks must mostly overlap.
    Iou,
    /// Floats must be within the tolerance.
    Close,
    /// NaNs and infinities must be in the same places.
    NonFinite,
    /// The two must point the same way.
    Cosine,
    /// The result must be about as near to the `f64` reference as the reference is.
    Rmse,
    /// Two graphs were compared, and it is not known whether they give the same.
    Unknown,
}

/// One pair of elements.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Worst {
    /// Where they are in their tensors.
    pub index: Vec<usize>,
    /// That of the reference.
    pub reference: Element,
    /// That of the result.
    pub result: Element,
}

/// The exact value of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Element {
    /// An integer or a boolean.
    Int(i128),
    /// A float.
    Real(f64),
    /// The real and the imaginary part.
    Complex(f64, f64),
}

/// The angle between two tensors, and the scale that it is blind to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cosine {
    /// It passes from 0.99.
    pub similarity: f64,
    /// The result's norm over the reference's.
    pub norm_ratio: f64,
}

/// The root mean square errors from the `f64` reference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rmse {
    /// That of the reference.
    pub reference: f64,
    /// That of the result.
    pub result: f64,
    /// How many times the reference's the result's may be.
    pub multiplier: f64,
}

impl Comparison {
    /// Whether every value passed.
    pub fn is_same(&self) -> bool {
        self.differences().next().is_none()
    }

    /// The verdicts that did not pass.
    pub fn differences(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(|verdict| !verdict.passed)
    }
}

impl Verdict {
    pub(crate) fn new(
        path: &str,
        rule: Rule,
        passed: bool,
        [reference, result]: [String; 2],
    ) -> Verdict {
        Verdict {
            path: path.into(),
            passed,
            rule,
            reference,
            result,
            elements: 0,
            differing: 0,
            shared_nans: 0,
            worst: None,
            iou: None,
            cosine: None,
            rmse: None,
        }
    }

    pub(super) fn decided(self, rule: Rule, passed: bool) -> Verdict {
        Verdict {
            rule,
            passed,
            ..self
        }
    }

    /// What was found, without the path.
    pub(crate) fn reason(&self) -> String {
        let mut text = match self.elements {
            0 => format!("{} against {}", self.reference, self.result),
            all => {
                let verb = if self.differing == 1 {
                    "differs"
                } else {
                    "differ"
                };
                format!("{} of {} {verb}", self.differing, count(all, "element"))
            }
        };
        if let Some(Worst {
            index,
            reference,
            result,
        }) = &self.worst
        {
            text += &format!(
                ", the worst at {}: {reference} against {result}",
                list(index)
            );
        }
        let show = |number: f64| Element::Real(format!("{number:.3e}").parse().unwrap_or(number));
        if let Some(iou) = self.iou {
            text += &format!("; IoU {iou:.4}");
        }
        if let Some(Cosine {
            similarity,
            norm_ratio,
        }) = self.cosine
        {
            text += &format!(
                "; cosine {similarity:.6}, with {} times the norm",
                show(norm_ratio)
            );
        }
        if let Some(Rmse {
            reference,
            result,
            multiplier,
        }) = self.rmse
        {
            text += &format!(
                "; RMSE {}, and the reference's is {} (m = {multiplier})",
                show(result),
                show(reference)
            );
        }
        text
    }
}

impl Rule {
    /// The name in reports: `non-finite`.
    pub fn name(self) -> &'static str {
        match self {
            Rule::Structure => "structure",
            Rule::Shape => "shape",
            Rule::Dtype => "dtype",
            Rule::Ignored => "ignored",
            Rule::Equal => "equal",
            Rule::Iou => "iou",
            Rule::Close => "close",
            Rule::NonFinite => "non-finite",
            Rule::Cosine => "cosine",
            Rule::Rmse => "rmse",
            Rule::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.differences()
            .try_for_each(|verdict| writeln!(f, "{verdict}"))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.path.is_empty() {
            "the result"
        } else {
            &self.path
        };
        write!(
            f,
            "{path} {} [{}]: {}",
            if self.passed { "passes" } else { "fails" },
            self.rule.name(),
            self.reason()
        )
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Element::Int(value) => value.fmt(f),
            // Most values come from an `f32`, whose digits are fewer.
            Element::Real(value) if f64::from(value as f32) == value => {
                write!(f, "{:?}", value as f32)
            }
            Element::Real(value) => write!(f, "{value:?}"),
            Element::Complex(real, imaginary) => {
                let sign = if imaginary.is_sign_negative() {
                    '-'
                } else {
                    '+'
                };
                write!(
                    f,
                    "{}{sign}{}j",
                    Element::Real(real),
                    Element::Real(imaginary.abs())
                )
            }
        }
    }
}
