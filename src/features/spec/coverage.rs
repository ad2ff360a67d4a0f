//! How much has a case: of all overloads, and of the calls in real graphs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::mine::Mining;
use super::sample::{Sample, Skipped};
use super::{Catalog, Skip};

/// The overloads of one namespace.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Namespace {
    pub(crate) overloads: usize,
    pub(crate) with_case: usize,
    /// Of those with a case, the ones that no shape rule vouches for.
    pub(crate) unverified: usize,
    /// By the name of the source.
    pub(crate) sources: BTreeMap<&'static str, usize>,
}

/// One overload that real graphs call.
#[derive(Debug, Default)]
pub(crate) struct Called {
    pub(crate) calls: usize,
    pub(crate) mined_calls: usize,
    /// Why `fxi spec build` gives it no case.
    pub(crate) skip: Option<Skip>,
}

pub(crate) fn by_namespace(sample: &Sample) -> BTreeMap<&str, Namespace> {
    fn of<'m, 'a>(
        counts: &'m mut BTreeMap<&'a str, Namespace>,
        overload: &'a str,
    ) -> &'m mut Namespace {
        let namespace = counts
            .entry(overload.split('.').next().unwrap_or_default())
            .or_default();
        namespace.overloads += 1;
        namespace
    }
    let mut counts = BTreeMap::new();
    for cases in sample.cases.chunk_by(|a, b| a.overload() == b.overload()) {
        let namespace = of(&mut counts, cases[0].overload());
        namespace.with_case += 1;
        namespace.unverified += usize::from(!cases[0].is_verified());
        *namespace.sources.entry(cases[0].source.name()).or_default() += 1;
    }
    for Skipped { overload, .. } in sample.skips.iter().chain(&sample.draw.excluded) {
        of(&mut counts, overload);
    }
    counts
}

pub(crate) fn by_call<'a>(mining: &'a Mining, catalog: &Catalog) -> BTreeMap<&'a str, Called> {
    let mut called: BTreeMap<&str, Called> = BTreeMap::new();
    for mined in &mining.cases {
        let counts = called.entry(mined.case.overload()).or_default();
        counts.calls += mined.seen.calls;
        counts.mined_calls += mined.seen.calls;
    }
    for ((overload, _), calls) in &mining.missed {
        called.entry(overload).or_default().calls += calls;
    }
    called
        .iter_mut()
        .for_each(|(overload, counts)| counts.skip = catalog.cases(overload).err());
    called
}
