//! Decides whether an output may replace a file. Start at [`Overwrite::permit`].
//!
//! An output replaces only an earlier output of the same kind, which is known by its contents and never by its name.
//! Anything else needs `--force`, and a file that the command reads is not replaced even then.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::inputs::Input;
use crate::base::atomic;
use crate::base::wording::{clip, commas};

/// How much of each end of a file is searched for the marks of its kind.
const MARKED_BYTES: u64 = 64 << 10;

/// What a command writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    not(feature = "eval"),
    allow(dead_code, reason = "only the evaluator saves results")
)]
pub(crate) enum Kind<'a> {
    Page,
    Dot,
    Repro,
    ReducedGraph,
    SavedInputs,
    SavedResults,
    TimelineSvg,
    TimelineCsv,
    StoragesCsv,
    Trace,
    Workload,
    Manifest,
    /// A plain graph or sidecar with this text. Nothing in one says who wrote it, so it replaces only its equal.
    Unmarked(&'a str),
}

/// Why nothing is written.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{0} is an input: write to another file")]
    Input(PathBuf),
    #[error("two flags would write {0}: give each its own file")]
    Twice(PathBuf),
    #[error("cannot write {0}: it is a folder")]
    Folder(PathBuf),
    #[error("cannot write {0}: it is read-only")]
    ReadOnly(PathBuf),
    #[error("{}", occupied(.0))]
    Occupied(Vec<PathBuf>),
}

/// Names every file, because `--force` would replace them all.
fn occupied(paths: &[PathBuf]) -> String {
    let names = commas(paths.iter().map(|path| path.display())).to_string();
    let (verb, them) = if paths.len() == 1 {
        ("holds", "it")
    } else {
        ("hold", "them")
    };
    format!(
        "{} {verb} something other than an earlier output of this kind: write elsewhere, or replace {them} with --force",
        clip(&names, 1000)
    )
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> io::Error {
        io::Error::new(io::ErrorKind::AlreadyExists, refusal)
    }
}

/// The flag of every command that writes files.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub(crate) struct Overwrite {
    /// Replace a file even if it is not an earlier output of the same kind
    #[arg(long)]
    force: bool,
}

impl Overwrite {
    /// Fails unless all of `written` may be written. `read` are the command's inputs, as on its command line.
    /// A command asks before it starts its work, and names its side files too.
    pub(crate) fn permit<'a>(
        self,
        written: impl IntoIterator<Item = (impl AsRef<Path>, Kind<'a>)>,
        read: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Refusal> {
        let read = FxHashSet::from_iter(
            read.into_iter()
                .flat_map(|path| files_behind(path.as_ref())),
        );
        let (mut taken, mut occupied) = (FxHashSet::default(), Vec::new());
        for (path, kind) in written {
            let path = path.as_ref();
            if is_stream(path) {
                continue;
            }
            let destination = atomic::destination(path);
            if !taken.insert(destination.clone()) {
                return Err(Refusal::Twice(path.into()));
            }
            if destination.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(Refusal::Folder(path.into()));
            }
            let Ok(existing) = fs::metadata(&destination) else {
                continue;
            };
            if read.contains(&destination) {
                return Err(Refusal::Input(path.into()));
            } else if existing.permissions().readonly() {
                return Err(Refusal::ReadOnly(path.into()));
            }
            let is_replaceable =
                || existing.len() == 0 || kind.is_in(&destination, &existing).unwrap_or(false);
            if !(self.force || existing.is_file() && is_replaceable()) {
                occupied.push(path.into());
            }
        }
        if occupied.is_empty() {
            Ok(())
        } else {
            Err(Refusal::Occupied(occupied))
        }
    }
}

/// The file that a path on the command line stands for, and the sidecar that is read with it.
fn files_behind(path: &Path) -> [PathBuf; 2] {
    let input = Input::named(path);
    let file = if input.path() == Path::new("-") {
        Path::new("/dev/stdin")
    } else {
        input.path()
    };
    [
        atomic::destination(file),
        atomic::destination(&file.with_extension("meta.json")),
    ]
}

/// Whether writing only passes bytes on, as to a terminal or a pipe, and so replaces nothing. A disk is no stream.
pub(crate) fn is_stream(path: &Path) -> bool {
    #[cfg(unix)]
    let passes_on = |kind: fs::FileType| {
        use std::os::unix::fs::FileTypeExt;
        kind.is_char_device() || kind.is_fifo() || kind.is_socket()
    };
    #[cfg(not(unix))]
    let passes_on = |kind: fs::FileType| !kind.is_file() && !kind.is_dir();
    atomic::is_descriptor(path)
        || fs::metadata(path).is_ok_and(|existing| passes_on(existing.file_type()))
}

impl Kind<'_> {
    /// Whether the file at `path` is an output of this kind. Every release has written these marks.
    fn is_in(self, path: &Path, metadata: &Metadata) -> io::Result<bool> {
        let mut file = File::open(path)?;
        let head = text_at(&mut file, 0)?;
        let tail = text_at(&mut file, metadata.len().saturating_sub(MARKED_BYTES))?;
        let has = |start: &str, mark: &str| head.starts_with(start) && head.contains(mark);
        let closing_comments = || tail.lines().rev().take_while(|line| line.starts_with("# "));
        let is_reduced = || {
            closing_comments()
                .any(|line| line.starts_with("# reduced from ") && line.contains(" by fxi "))
        };
        Ok(match self {
            Kind::Page => has("<!doctype html>\n", "<b class=\"brand\">fxi</b>"),
            Kind::Dot => has(
                "digraph \"",
                "{\n  graph [fontname=\"sans-serif\", labeljust=l]\n  node [shape=box, style=rounded, fontname=",
            ),
            // The repro of a stored pattern ends in another way, and belongs to its corpus.
            Kind::Repro => {
                head.starts_with("\"\"\"Runs `Repro` on generated inputs: ")
                    && tail.ends_with("}])\n")
            }
            Kind::ReducedGraph => is_reduced(),
            Kind::SavedInputs => saved_names(file)?.is_some_and(|names| !are_results(&names)),
            Kind::SavedResults => {
                saved_names(file)?.is_some_and(|names| names.is_empty() || are_results(&names))
            }
            Kind::TimelineSvg => has(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 900 400\" ",
                "\n<text x=\"80\" y=\"42\" fill=\"#555\">Peak ",
            ),
            Kind::TimelineCsv => {
                head.starts_with("step,phase,node,operator,scope,line,origin,flops,bytes_moved,")
            }
            Kind::StoragesCsv => {
                head.starts_with("maker,phase,bytes,role,device,type,last_reader,first_step,")
            }
            Kind::Trace => has(
                "{\"traceEvents\":[\n",
                "\"name\":\"thread_name\",\"args\":{\"name\":\"calls (",
            ),
            Kind::Workload => has(
                "\"\"\"Runs operator cases in PyTorch",
                "Written by `fxi spec workload`.",
            ),
            Kind::Manifest => has(
                "{\n  \"schema\": 1,\n  \"workload\": \"",
                "\",\n  \"sample\": {\"command\":",
            ),
            Kind::Unmarked(text) => {
                metadata.len() == text.len() as u64 && fs::read(path)? == text.as_bytes()
            }
        })
    }
}

fn text_at(file: &mut File, start: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(MARKED_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// The names of the tensors in a safetensors file, if fxi saved it.
fn saved_names(mut file: File) -> io::Result<Option<Vec<String>>> {
    const HEADER_LENGTH_BYTES: u64 = 8;
    if !text_at(&mut file, HEADER_LENGTH_BYTES)?.starts_with("{\"__metadata__\":{\"fxi.numbers\":")
    {
        return Ok(None);
    }
    file.seek(SeekFrom::Start(HEADER_LENGTH_BYTES))?;
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(file));
    let header = BTreeMap::<String, IgnoredAny>::deserialize(&mut json)?;
    Ok(Some(
        header
            .into_keys()
            .filter(|name| name != "__metadata__")
            .collect(),
    ))
}

/// Results are `output_0`, `output_1` and so on, with the gradients of a backward after them.
fn are_results(names: &[String]) -> bool {
    let is_output = |name: &String| {
        name.strip_prefix("output_")
            .is_some_and(|number| number.parse::<usize>().is_ok())
    };
    names.iter().any(is_output)
        && names
            .iter()
            .all(|name| is_output(name) || name.starts_with("grad_"))
}
