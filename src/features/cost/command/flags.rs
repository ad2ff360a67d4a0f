//! The flags that the analyses share.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::atomic;
use crate::command::outputs::{Kind, Overwrite};
use crate::command::sharing::Sharing;
use crate::engines::cost::{Hardware, Machine};
use crate::features::cost::report::{Costed, chart, export};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Estimates")]
pub(crate) struct Estimates {
    /// Also estimate the cost with the regions of `fxi partition` fused
    #[arg(long)]
    pub(crate) fused: bool,

    /// Predict the time on v100, a100, h100, h200, b200, mi300x, the device in a .toml file, or one like flops=100T,bandwidth=2TB
    #[arg(long, value_name = "DEVICE")]
    pub(crate) device: Option<Hardware>,

    /// Model the allocator with expandable_segments:True
    #[arg(long)]
    expandable_segments: bool,
}

impl Estimates {
    pub(crate) fn machine(&self) -> Machine<'_> {
        Machine {
            hardware: self.device.as_ref(),
            has_expandable_segments: self.expandable_segments,
        }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The memory timeline")]
pub(crate) struct Timeline {
    /// Draw it in the terminal
    #[arg(long)]
    chart: bool,

    /// Draw it as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Write it as CSV, a row for each call
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Write its storages as CSV, each with its maker and its last reader
    #[arg(long, value_name = "FILE")]
    storages: Option<PathBuf>,

    /// Write it as a Chrome trace, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    #[command(flatten)]
    sharing: Sharing,

    #[command(flatten)]
    overwrite: Overwrite,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot draw {0}: that needs a call, and a number for every size (see --bind)")]
struct Undrawable(PathBuf);

impl Timeline {
    fn files(&self) -> Vec<(&Path, Kind<'static>)> {
        let files = [
            (&self.svg, Kind::TimelineSvg),
            (&self.csv, Kind::TimelineCsv),
            (&self.storages, Kind::StoragesCsv),
            (&self.trace, Kind::Trace),
        ];
        files
            .into_iter()
            .filter_map(|(path, kind)| Some((path.as_deref()?, kind)))
            .collect()
    }

    pub(crate) fn writes_files(&self) -> bool {
        !self.files().is_empty()
    }

    /// Fails if a file would replace one of `inputs`, or anything else that it may not.
    pub(crate) fn permit<'p>(
        &self,
        inputs: impl IntoIterator<Item = &'p PathBuf>,
    ) -> io::Result<()> {
        Ok(self.overwrite.permit(self.files(), inputs)?)
    }

    pub(crate) fn chart(&self, costed: Costed<'_>) -> String {
        let live = self.chart.then(|| chart::numbers(costed.cost, None));
        self.chart_of(live.flatten().as_deref())
    }

    /// `live` has the bytes at each call, if they are known.
    pub(crate) fn chart_of(&self, live: Option<&[i64]>) -> String {
        let drawn = self.chart.then(|| chart::terminal(live?));
        drawn.map_or(String::new(), |drawn| {
            drawn.unwrap_or_else(|| {
                "\n  A chart needs a call, and a number for every size.\n".into()
            })
        })
    }

    /// Writes all of the files or, if one cannot be made, none.
    pub(crate) fn write(
        &self,
        costed: Costed<'_>,
        title: &str,
        hardware: Option<&Hardware>,
    ) -> io::Result<()> {
        let (redaction, path) = (&self.sharing.redaction(), costed.files[0].path);
        let title = &title.replace(path, &redaction.path(path));
        let files = [
            self.svg
                .as_ref()
                .map(|path| (path, chart::svg(costed.cost, title))),
            self.csv
                .as_ref()
                .map(|path| (path, Some(export::timeline(costed, redaction)))),
            self.storages
                .as_ref()
                .map(|path| (path, Some(export::storages(costed)))),
            self.trace
                .as_ref()
                .map(|path| (path, export::trace(costed, title, hardware, redaction))),
        ];
        let made = files.into_iter().flatten().map(|(path, contents)| {
            let undrawable =
                || io::Error::new(io::ErrorKind::InvalidInput, Undrawable(path.clone()));
            contents
                .map(|contents| (path, contents))
                .ok_or_else(undrawable)
        });
        made.collect::<io::Result<Vec<_>>>()?
            .iter()
            .try_for_each(|(path, contents)| atomic::write(path, contents))
    }
}
