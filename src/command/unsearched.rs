//! Names the files of a folder that may hold graphs, and that fxi does not look into.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::summarize;
use crate::base::limits;
use crate::base::wording::{commas, inert, many};

const ARCHIVES: [&str; 11] = [
    ".xz", ".bz2", ".lz4", ".7z", ".zip", ".tar", ".tar.gz", ".tar.zst", ".tgz", ".txz", ".tbz2",
];

/// How many of them are named.
const NAMED: usize = 3;

/// Whether a file is an archive that fxi does not unpack, or a page that shows a graph and is none of fxi's.
pub(super) fn is_worth_naming(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let shows_a_graph = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| {
            file.take(limits::WHOLE_BYTES as u64)
                .read_to_end(&mut start)
        });
        let has = |words: &str| memchr::memmem::find(&start, words.as_bytes()).is_some();
        read.is_ok()
            && has("def forward(")
            && (has("torch.ops.") || has("GraphModule("))
            && !has("<b class=\"brand\">fxi</b>")
    };
    ARCHIVES.iter().any(|end| name.ends_with(end)) || (name.ends_with(".html") && shows_a_graph())
}

pub(super) fn tell(paths: &[PathBuf]) {
    if !paths.is_empty() {
        let named = commas(paths.iter().take(NAMED).map(|path| path.display()));
        let more = if paths.len() > NAMED { ", …" } else { "" };
        summarize(&inert(&format!(
            "note: {} may hold graphs, and fxi reads only what you unpack or save as text: {named}{more}",
            many(paths.len(), "skipped file")
        )));
    }
}
