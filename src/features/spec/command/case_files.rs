//! `--out` of `fxi spec build` and `fxi spec mine`: each case as a graph file of its own.

use std::io;
use std::path::PathBuf;

use crate::base::atomic;
use crate::command::outputs::{Kind, Overwrite};
use crate::features::spec::Case;
use crate::output::json::to_text;

#[derive(Debug, clap::Args)]
pub(crate) struct CaseFiles {
    /// Also write each case into this folder, as a graph file with a sidecar, for `fxi run`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    overwrite: Overwrite,
}

impl CaseFiles {
    /// Writes each case as `<id>.py`, with a sidecar that says how to make its inputs. Writes none if one may not be.
    pub(crate) fn write<'a>(
        &self,
        cases: impl IntoIterator<Item = &'a Case>,
        read: &[PathBuf],
    ) -> io::Result<()> {
        let Some(folder) = &self.out else {
            return Ok(());
        };
        let files_of = |case: &Case| {
            let texts = [
                ("py", case.graph().to_string()),
                ("meta.json", to_text(&case.sidecar()) + "\n"),
            ];
            texts.map(|(ending, text)| (folder.join(format!("{}.{ending}", case.id())), text))
        };
        let files: Vec<(PathBuf, String)> = cases.into_iter().flat_map(files_of).collect();
        self.overwrite.permit(
            files
                .iter()
                .map(|(path, text)| (path, Kind::Unmarked(text))),
            read,
        )?;
        files
            .iter()
            .try_for_each(|(path, text)| atomic::write(path, text))
    }
}
