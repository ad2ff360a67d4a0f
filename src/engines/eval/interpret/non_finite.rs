//! Finds the node that makes the first NaN or infinity.
//!
//! An infinity that a node was handed, like the `-inf` of an attention mask, is not of its making.

use super::Datum;
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, list};
use crate::engines::eval::array::{Array, Fold};
use crate::engines::eval::error::finding_on;
use crate::engines::eval::{Error, Tensor, unravel};
use crate::ir::{Arg, Graph, Node};

fn has_infinity(datum: &Datum) -> bool {
    let mut found = matches!(datum, Datum::Float(value) if value.is_infinite());
    datum.for_each_array(&mut |array| found |= !array.dtype.is_integral() && mask(array, false).any());
    found
}

fn mask(array: &Array, of_nans: bool) -> Array {
    let test = |part: Array| if of_nans { part.is_nan() } else { part.wide().abs().eq(f64::INFINITY) };
    let [real, imaginary] = array.compute().parts().map(test);
    real | imaginary
}

pub(super) fn reads_infinity(node: &Node, datum: &dyn Fn(&Arg) -> Datum) -> bool {
    let mut found = !node.target.is_call();
    node.for_each_leaf(|arg| found = found || has_infinity(&datum(arg)));
    found
}

pub(super) fn check(
    graph: &Graph,
    node: &Node,
    value: &Datum,
    had_infinity: bool,
    datum: &dyn Fn(&Arg) -> Datum,
) -> Result<(), Error> {
    let mut arrays = Vec::new();
    value.for_each_array(&mut |array| arrays.extend((!array.dtype.is_integral()).then_some(array)));
    let kinds = if had_infinity { &[true][..] } else { &[true, false] };
    let masks = kinds.iter().flat_map(|&of_nans| arrays.iter().map(move |array| (of_nans, mask(array, of_nans))));
    let Some((of_nans, mask)) = masks.into_iter().find(|(_, mask)| mask.any()) else { return Ok(()) };

    let (many, noun) = (mask.total(Fold::Sum).item::<i64>(), if of_nans { "NaN" } else { "infinite value" });
    let index = unravel(mask.values::<f32>().iter().position(|&found| found != 0.0).unwrap_or(0), &mask.shape);
    let verb = if node.target.is_call() { "makes" } else { "holds" };
    let message = format!("`{}` {verb} {} among {}", node.name(), count(many, noun), count(mask.numel(), "element"));
    let mut finding = finding_on(node, Code::NonFiniteValue, message, &format!("the first is at {}", list(&index)));
    node.for_each_leaf(|arg| finding = with_range(finding.clone(), graph, arg, &datum(arg)));
    Err(finding.into())
}

fn with_range(finding: Diagnostic, graph: &Graph, arg: &Arg, value: &Datum) -> Diagnostic {
    const MOST_LABELS: usize = 5;
    let array = value.as_array().filter(|_| finding.labels().len() < MOST_LABELS);
    let range = array.map(|array| Tensor(array.clone()).statistics()).and_then(|values| values.min.zip(values.max));
    match (arg.as_node(), range) {
        (Some(id), Some((min, max))) => {
            finding.label(arg.span, format!("`{}` runs from {:?} to {:?}", graph[id].name(), min as f32, max as f32))
        }
        _ => finding,
    }
}
