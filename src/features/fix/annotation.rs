//! Corrects an annotation, and the later ones that only repeat its mistake.

use rustc_hash::FxHashSet;

use super::{Edit, Fix};
use crate::base::diag::Span;
use crate::base::wording::{clip, count, list};
use crate::infer::{Site, Status};
use crate::ir::Annotation;
use crate::ir::meta::{TensorType, Value};
use crate::source::Source;

#[derive(Default)]
pub(super) struct Cascades {
    /// The nodes that a fix has dealt with, by where they are defined.
    covered: FxHashSet<Span>,
}

impl Cascades {
    pub(super) fn correct(&mut self, at: Site<'_>, source: &Source) -> Option<Fix> {
        let first = correction(at, source).filter(|_| self.covered.insert(at.node().span()))?;
        let (mut title, mut edits) = (
            format!("Annotate as {}", clip(&first.text, 80)),
            vec![first],
        );
        let (mut pending, mut readers) = (vec![at], Vec::new());
        while let Some(site) = pending.pop() {
            for user in site.users() {
                readers.push(user.node().span());
                let edit = correction(user, source);
                // A line with no annotation passes the mistake on unseen.
                let passes_it_on = edit.is_some() || !user.node().claim().is_known();
                if passes_it_on && self.covered.insert(user.node().span()) {
                    edits.extend(edit);
                    pending.push(user);
                }
            }
        }
        if edits.len() > 1 {
            title += &format!(", and correct {} after it", count(edits.len() - 1, "line"));
        }
        Some(Fix {
            title,
            edits,
            is_safe: true,
            readers,
        })
    }
}

/// The inferred type in place of an annotation that contradicts it. It says no more than the
/// annotation did, so a dump without strides stays one.
fn correction(at: Site<'_>, source: &Source) -> Option<Edit> {
    let (node, inferred) = (at.node(), at.value());
    let is_inferred = matches!(
        at.inference.status(at.id),
        Status::Inferred | Status::UnknownOperands
    );
    if !is_inferred || !Annotation::fits(inferred) || !node.claim().contradicts(inferred) {
        return None;
    }
    let (span, written) = (node.annotation_span, node.annotation()?.text());
    let corrected = match (inferred, node.claim()) {
        (Value::Tensor(inferred), Value::Tensor(claimed)) => respelt(written, claimed, inferred),
        _ => inferred.to_string(),
    };
    let line = &source.text()[source.line_range(source.line_of(span.range().start))];
    // A type may be wrapped, as in `DTensor(...)`, and what else that says would be lost.
    let is_plain = !written.contains("Tensor(") && !written.contains('\n');
    (is_plain
        && inferred.dims().iter().all(|size| size.is_known())
        && !line.contains("# fxi: ignore"))
    .then(|| Edit {
        span,
        text: source.text()[span.range()].replacen(written, &corrected, 1),
    })
}

/// Of dtype, shape, strides and device, the parts that are right stay as they are written.
fn respelt(written: &str, claimed: &TensorType, inferred: &TensorType) -> String {
    let (dtype, rest) = written.split_at(written.find('[').unwrap_or(0));
    let (shape, rest) = rest.split_at(rest.find(']').map_or(0, |end| end + 1));
    let (strides, device) = rest.split_at(rest.find(']').map_or(0, |end| end + 1));
    let keeps_shape = claimed.could_have_shape(inferred.shape());
    let layout = Value::from(TensorType {
        dtype: inferred.dtype,
        device: None,
        ..claimed.clone()
    });
    let keeps_strides = strides.is_empty() || !layout.contradicts(&inferred.clone().into());
    let other_device = inferred
        .device
        .filter(|&own| claimed.device.is_some_and(|said| said.unify(own).is_none()));
    [
        if claimed.dtype == inferred.dtype {
            dtype.into()
        } else {
            inferred.dtype.to_string()
        },
        if keeps_shape {
            shape.into()
        } else {
            list(inferred.shape()).to_string()
        },
        if keeps_strides {
            strides.into()
        } else {
            inferred
                .strides()
                .map(|own| list(own).to_string())
                .unwrap_or_default()
        },
        other_device.map_or(device.into(), |own| own.to_string()),
    ]
    .concat()
}
