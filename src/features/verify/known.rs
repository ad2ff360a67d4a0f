//! Compares each distinct step once.

use std::sync::{Mutex, PoisonError};

use md5::{Digest, Md5};
use rustc_hash::FxHashMap;

use crate::engines::equivalence::pairing::{Pairing, Version};
use crate::engines::equivalence::{Findings, Solved, Study};

/// What has been compared. Ranks and recompilations repeat whole steps, and layers repeat stretches.
#[derive(Default)]
pub(crate) struct Known {
    pub(super) stretches: Solved,
    /// By a digest of the graphs, their pairing and the configuration.
    steps: Mutex<FxHashMap<[u8; 16], Findings>>,
}

impl Known {
    pub(super) fn compare(
        &self,
        study: &Study<'_>,
        versions: [Version<'_>; 2],
        pairing: &Pairing,
    ) -> Option<Findings> {
        let (key, steps) = (digest(study, versions, pairing), || {
            self.steps.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let known = steps().get(&key).cloned();
        let findings = known.or_else(|| study.compare(versions, pairing))?;
        Some(steps().entry(key).or_insert(findings).clone())
    }
}

/// Of all that a comparison depends on, but for the seed.
fn digest(study: &Study<'_>, versions: [Version<'_>; 2], pairing: &Pairing) -> [u8; 16] {
    let mut digest = Md5::new_with_prefix(format!("{pairing:?} {:?}", study.config));
    for typed in versions.into_iter().flat_map(Version::stages) {
        digest.update(format!("{} {}", typed.graph.id_bound(), typed.graph));
    }
    for (name, tensor) in study
        .given
        .iter()
        .filter_map(|(name, data)| Some((name, data.to_tensor()?)))
    {
        digest.update(name);
        match tensor.dtype().is_integral() {
            true => tensor
                .to_i64()
                .iter()
                .for_each(|it| digest.update(it.to_le_bytes())),
            false => tensor
                .to_f64()
                .iter()
                .for_each(|it| digest.update(it.to_le_bytes())),
        }
    }
    digest.finalize().into()
}
