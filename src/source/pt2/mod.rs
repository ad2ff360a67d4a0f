//! Reads the `.pt2` archives of `torch.export.save`. Start at [`open`].
//!
//! An archive holds each program as JSON. That becomes the text that `print(program)` would give, with strides and
//! devices, and goes the way of any dump. The weights stay in the file until they are asked for. Nothing is unpickled.

mod arguments;
mod container;
mod printer;
mod schema;
mod sympy;
mod weights;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

pub(crate) use self::weights::Weights;

use self::container::Container;
use self::schema::{Program, Version};
use super::flaw::Flaw;
use super::{Section, Source};
use crate::base::limits;
use crate::base::wording::clip;

const MAGIC: &[u8] = b"PK\x03\x04";
const MAJOR: u32 = 8;
const MINORS: RangeInclusive<u32> = 8..=20;
pub(super) const KNOWN_SCHEMAS: &str = "8.8 to 8.20, which PyTorch 2.8 to 2.14 write";

pub(super) enum Opened<R> {
    /// The whole stream, which is no zip archive.
    Stream(io::Chain<Cursor<Vec<u8>>, R>),
    Archive(Source),
}

/// `path` is the file that `reader` gives, if there is one. A zip archive is read from its end, so a pipe is copied.
pub(super) fn open<R: Read>(mut reader: R, path: Option<&Path>) -> io::Result<Opened<R>> {
    let mut magic = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut magic)?;
    let is_zip = magic == MAGIC;
    let whole = Cursor::new(magic).chain(reader);
    if !is_zip {
        return Ok(Opened::Stream(whole));
    }
    let file = match path.filter(|path| path.is_file()) {
        Some(path) => File::open(path)?,
        None => spooled(whole)?,
    };
    programs(Container::open(file)?).map(Opened::Archive)
}

/// Whether a file is meant as such an archive, by its name or by what it holds.
pub(super) fn is_at(path: &Path) -> bool {
    let holds_programs = |mut file: File| {
        let mut magic = [0; 4];
        file.read_exact(&mut magic).is_ok()
            && magic == MAGIC
            && Container::open(file).is_ok_and(|zip| zip.size_of("archive_format").is_some())
    };
    path.extension().is_some_and(|end| end == "pt2") || File::open(path).is_ok_and(holds_programs)
}

fn spooled(stream: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    let limit = limits::PIPED_ARCHIVE_BYTES;
    if io::copy(&mut stream.take(limit + 1), &mut file)? > limit {
        let message = format!(
            "it is a piped archive of more than {} GiB; give its path",
            limit >> 30
        );
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(file)
}

fn programs(zip: Container) -> io::Result<Source> {
    let zip = Arc::new(zip);
    let names = zip.names();
    let models = names.iter().filter_map(|name| {
        let model = name.strip_prefix("models/")?.strip_suffix(".json")?;
        Some((name, model)).filter(|_| zip.size_of("archive_format").is_some())
    });
    let (mut source, mut room) = (Source::default(), limits::FILE_BYTES as u64);
    for (entry, model) in models {
        let program = parse(entry, &zip.document(entry, &mut room)?)?;
        let Version { major, minor } = program.schema_version;
        if !MINORS.contains(&minor) {
            source.flaw = Some(Flaw::Schema(major, minor));
        }
        source.sections.push(Section {
            start: source.text.len(),
            weights: Some(Arc::new(Weights::list(&zip, model, &program, &mut room)?)),
            ..Section::default()
        });
        printer::print(&program, &mut source.text)?;
    }
    if source.sections.is_empty() {
        source.appearance = Some(appearance(&names)?);
    }
    Ok(source)
}

fn parse(entry: &str, json: &[u8]) -> io::Result<Program> {
    #[derive(Deserialize)]
    struct Versioned {
        schema_version: Version,
    }
    let program = serde_json::from_slice::<Program>(json);
    let version = match &program {
        Ok(program) => Some(program.schema_version),
        Err(_) => serde_json::from_slice(json)
            .map(|only: Versioned| only.schema_version)
            .ok(),
    };
    match version {
        Some(Version { major, minor })
            if major != MAJOR || (program.is_err() && !MINORS.contains(&minor)) =>
        {
            Err(refusal(&format!(
                "its program has the schema {major}.{minor}, and fxi reads {KNOWN_SCHEMAS}"
            )))
        }
        _ => program.map_err(|error| damage(entry, &error.to_string())),
    }
}

/// What a zip archive with no program is, as the end of a sentence.
fn appearance(names: &[String]) -> io::Result<&'static str> {
    let has = |start: &str| names.iter().any(|name| name.starts_with(start));
    if has("serialized_exported_program.json") {
        return Err(refusal(
            "it is a program as PyTorch 2.7 and earlier saved it; load and save it with 2.8 or later, or print it",
        ));
    }
    Ok(if has("data/aotinductor/") {
        "is a package of AOTInductor, which holds compiled code; `torch.export.save` writes the graph"
    } else if has("code/") && has("constants.pkl") {
        "is a TorchScript archive; `torch.export.save` writes one that fxi reads"
    } else if has("data.pkl") {
        "is a zip archive of `torch.save`, which only pickle can read; `torch.export.save` writes one that fxi reads"
    } else {
        "is a zip archive with no exported program; unpack it"
    })
}

/// Whatever stands before a colon would be taken for a library's prefix, and dropped.
fn refusal(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.replace(": ", ", "))
}

fn damage(entry: &str, problem: &str) -> io::Error {
    refusal(&format!(
        "its entry `{}` is damaged ({})",
        clip(entry, 100),
        clip(problem, 160)
    ))
}
