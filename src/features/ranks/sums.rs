//! Partial sums that are taken for whole ones, and sums of what is whole already.

use super::command::stating::Stated;
use super::graphs::{Graphs, RankGraphs};
use super::{Mismatch, Place};
use crate::base::diag::Diagnostic;
use crate::command::rank_files::RankFile;
use crate::engines::equivalence::sharding::At;

pub(super) fn misused(files: Vec<RankFile>, stated: &Stated) -> anyhow::Result<Vec<Mismatch>> {
    let graphs = Graphs {
        ranks: vec![RankGraphs::of_files(files, None)?],
        ..Graphs::default()
    };
    let own = &graphs.ranks[0];
    let found = stated.with(&Default::default(), |sharding| {
        sharding.inspect(&graphs.of_ranks(), &own.file(0).config)
    });
    let found = found.map_err(|stop| graphs.error(&stop))?;
    stated.refuse_unused()?;
    let site = |at: &At| at.place.graph(graphs.home(at).1).site(at.place.node);
    let mismatches = found.into_iter().filter_map(|(code, fault)| {
        let (first, rest) = fault.places.split_first()?;
        let rank = first.rank?;
        let mut finding = Diagnostic::new(code, fault.message)
            .label(site(first).node().span(), format!("on rank {rank}"));
        for at in rest.iter().take(1).filter(|at| at.rank == first.rank) {
            finding = finding.label(site(at).node().span(), "from here");
        }
        Some(Mismatch::at(
            Place {
                rank,
                file: own.place_of(rank),
            },
            site(first).own(finding),
        ))
    });
    Ok(mismatches.collect())
}
