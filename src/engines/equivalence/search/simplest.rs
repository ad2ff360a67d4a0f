//! Makes the values of a witness as plain as they can be while they still show the same.

use super::judge::Finding;
use super::trials::Range;
use super::{Observed, Search, Source, Subjects};
use crate::engines::eval::{NamedData, Tensor};

/// The most work, summed over its runs, that is spent on one witness.
const WORK: u64 = 1 << 18;
const RUNS: u64 = 60;

/// Past so many elements, a tensor is only changed as a whole.
const SINGLE_ELEMENTS: usize = 8;

impl Search<'_> {
    /// `None` if nothing could be changed. Results that were finite stay so, since an infinity looks like another fault.
    pub(super) fn simplest(
        &self,
        subjects: &Subjects,
        inputs: &NamedData,
        range: Range,
        finding: Finding,
        was_non_finite: bool,
    ) -> Option<(NamedData, Observed)> {
        let (mut best, mut runs) = (
            None::<(NamedData, Observed)>,
            RUNS.min(WORK / subjects.work.max(1)),
        );
        let varied = subjects
            .sources
            .iter()
            .zip(inputs.iter())
            .filter(|(source, _)| **source == Source::Any);
        for (name, data) in varied.map(|(_, named)| named) {
            let Some(mut tensor) = data
                .as_tensor()
                .filter(|it| !it.dtype().is_complex())
                .cloned()
            else {
                continue;
            };
            let mut adopts = |values: Vec<f64>, tensor: &mut Tensor| {
                let simpler = Tensor::from_f64(tensor.dtype(), tensor.shape(), &values);
                if simpler == *tensor || runs == 0 {
                    return simpler == *tensor;
                }
                let mut tried = best.as_ref().map_or(inputs, |(inputs, _)| inputs).clone();
                tried.insert(name, simpler.clone());
                runs -= 1;
                let observed = self
                    .observe(subjects, &tried, range, false)
                    .ok()
                    .filter(|it| it.shows(finding) && it.has_non_finite(finding) <= was_non_finite);
                observed
                    .map(|observed| (best, *tensor) = (Some((tried, observed)), simpler))
                    .is_some()
            };
            let (values, count) = (tensor.to_f64(), tensor.numel());
            // One value everywhere reads best, and an element of its own may do for that.
            let own = values
                .iter()
                .take(SINGLE_ELEMENTS)
                .flat_map(|&value| [rounded(value), value]);
            if [1.0, 0.0]
                .into_iter()
                .chain(own.take(if count <= SINGLE_ELEMENTS { 16 } else { 2 }))
                .any(|value| adopts(vec![value; count], &mut tensor))
            {
                continue;
            }
            adopts(values.iter().copied().map(rounded).collect(), &mut tensor);
            for place in (0..count).filter(|_| count <= SINGLE_ELEMENTS) {
                let mut values = tensor.to_f64();
                values[place] = 0.0;
                adopts(values, &mut tensor);
            }
        }
        best
    }
}

/// To one significant digit.
fn rounded(value: f64) -> f64 {
    format!("{value:.0e}").parse().unwrap_or(value)
}
