//! The placement of a node, from the graphs of the other ranks that lie beside a document.

use std::path::{Path, PathBuf};

use crate::base::limits::FOLLOWED_RANKS;
use crate::command::inputs::Input;
use crate::command::rank_files::RankFile;
use crate::engines::distributed::dtensor;
use crate::features::ranks::command::stating::Stating;
use crate::features::ranks::derived::Derived;
use crate::infer::Site;
use crate::load::Dump;
use crate::lsp::document::Analysis;
use crate::lsp::uri;

/// The file in a document's folder that has the placements of its inputs.
const PLACEMENTS: &str = "placements.toml";

/// The files that differ from this one in the last number of its name, from 0 on. Without any, it has all ranks itself.
fn ranks_beside(path: &Path) -> Option<Vec<PathBuf>> {
    let name = path.file_name()?.to_str()?;
    let end = name
        .rfind(|c: char| c.is_ascii_digit())
        .map_or(0, |last| last + 1);
    let start = name[..end].trim_end_matches(|c: char| c.is_ascii_digit());
    let each = (0..=FOLLOWED_RANKS)
        .map(|rank| path.with_file_name(format!("{start}{rank}{}", &name[end..])));
    let all = Vec::from_iter(each.take_while(|it| it.is_file()));
    match all.iter().any(|it| it == path) {
        true => (all.len() <= FOLLOWED_RANKS).then_some(all),
        false => Some(vec![path.into()]),
    }
}

/// `None` unless a file or DTensor annotations give the placements of the inputs.
pub(super) fn derived(analysis: &Analysis<'_>, site: Site<'_>) -> Option<String> {
    let (path, config) = (uri::to_path(analysis.uri)?, analysis.config);
    let placements = Some(path.with_file_name(PLACEMENTS)).filter(|it| it.is_file());
    let graphs = Vec::from_iter(analysis.checked.graphs().map(|it| it.0));
    let mut nodes = graphs.iter().flat_map(|graph| graph.nodes());
    (placements.is_some() || nodes.any(|it| dtensor::written(it.1).is_some())).then_some(())?;
    let place = graphs.iter().position(|&it| std::ptr::eq(it, site.graph))?;
    let read = |own: PathBuf| {
        let (source, checked) = match own == path {
            true => Dump {
                reader: Box::new(analysis.text.as_str().as_bytes()),
                path: Some(&path),
                selected: None,
            }
            .check(config)
            .ok()?,
            false => Input::named(&own).check(config, false)?,
        };
        let (path, config) = (own.to_string_lossy().into_owned(), config.clone());
        Some(RankFile {
            path,
            source,
            checked,
            config,
        })
    };
    let files = ranks_beside(&path)?
        .into_iter()
        .map(read)
        .collect::<Option<_>>()?;
    let stated = Stating {
        placements,
        ..Stating::default()
    }
    .read()
    .ok()?;
    let derived = Derived::new(files, &stated).ok()?;
    derived
        .of(&path.to_string_lossy(), place)?
        .get(site.node().name())
        .cloned()
}
