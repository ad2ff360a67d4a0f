//! The placement of each node, as it follows from those of the inputs.

use rustc_hash::FxHashMap;

use super::command::stating::Stated;
use super::graphs::{Graphs, RankGraphs};
use super::traced::Settled;
use crate::command::rank_files::RankFile;

pub(crate) struct Derived {
    /// Each rank's file, and its graph's place in that.
    graphs: Vec<(String, usize)>,
    placements: FxHashMap<String, String>,
}

impl Derived {
    pub(crate) fn new(files: Vec<RankFile>, stated: &Stated) -> anyhow::Result<Derived> {
        let mut ranks = RankGraphs::of_files(files, None)?;
        anyhow::ensure!(
            ranks.len() > 1,
            "placements follow from the graphs of all ranks, and there is only one"
        );
        ranks.refuse_unfit()?;
        let (settled, symbols) = (Settled::of_ranks(&ranks, stated)?, ranks.symbols(&[])?);
        if !symbols.is_empty() {
            ranks.bind(&symbols)?;
        }
        let home = |rank: usize| {
            (
                ranks.file(rank).file().path_as_given(),
                ranks.number_of(rank),
            )
        };
        let homes = (0..ranks.len()).map(home).collect();
        let graphs = Graphs {
            ranks: vec![ranks],
            ..Graphs::default()
        };
        let found = stated.with(&settled, |it| {
            it.derived(&graphs.of_ranks(), &graphs.ranks[0].file(0).config)
        });
        Ok(Derived {
            graphs: homes,
            placements: found.map_err(|stop| graphs.error(&stop))?,
        })
    }

    /// By name, for the graph at this place in a file.
    pub(crate) fn of(&self, path: &str, place: usize) -> Option<&FxHashMap<String, String>> {
        let is_of_rank = self.graphs.iter().any(|it| (&*it.0, it.1) == (path, place));
        is_of_rank.then_some(&self.placements)
    }
}
