//! Reads a stream of any length in pieces that each fit in memory.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;

use super::extract::Extractor;
use super::pt2::{self, Opened};
use super::remarks::Listener;
use super::unpack::Damage;
use super::{Source, decode, sniff};
use crate::base::limits;

/// A short stream is one piece. A long one gives a piece for each graph, or else one empty piece.
pub(crate) fn pieces<'a>(
    reader: impl Read + 'a,
    path: Option<&Path>,
    listener: Option<&'a mut Listener>,
) -> io::Result<Box<dyn Iterator<Item = io::Result<Source>> + 'a>> {
    let reader = match pt2::open(reader, path)? {
        Opened::Stream(reader) => reader,
        Opened::Archive(programs) => return Ok(Box::new(std::iter::once(Ok(programs)))),
    };
    let likely_bytes = (path.and_then(|path| path.metadata().ok())).map_or(0, |found| found.len());
    let room = likely_bytes.min(limits::WHOLE_BYTES as u64) as usize + 1;
    let mut reader = Listener::overhear(listener, decode::utf8(reader)?);
    let mut head = Vec::with_capacity(room);
    let damage = Damage::behind(
        reader
            .by_ref()
            .take(limits::WHOLE_BYTES as u64 + 1)
            .read_to_end(&mut head),
    )?;
    if head.len() <= limits::WHOLE_BYTES || sniff::is_wide(&head) {
        return Ok(Box::new(std::iter::once(Source::from_utf8(head, damage))));
    }
    let appearance = Some(sniff::appearance(&String::from_utf8_lossy(
        &head[..sniff::SAMPLE_BYTES],
    )));
    let nothing = std::iter::once(Ok(Source {
        appearance,
        ..Source::default()
    }));
    if head[..sniff::BINARY_BYTES].contains(&0) {
        return Ok(Box::new(nothing));
    }
    let counts_returns = !head.contains(&b'\n') && head.contains(&b'\r');
    let lines = BufReader::with_capacity(1 << 16, Cursor::new(head).chain(reader));
    let mut graphs = Extractor::new(lines, counts_returns)
        .map(move |piece| {
            Ok(Source {
                appearance,
                ..piece?
            })
        })
        .peekable();
    Ok(if graphs.peek().is_some() {
        Box::new(graphs)
    } else {
        Box::new(nothing)
    })
}

/// Whether a file's first bytes show that it is no text and no saved program, so that a folder's checkpoints are not read.
pub(crate) fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(decode::utf8).and_then(|text| {
        text.take(sniff::BINARY_BYTES as u64)
            .read_to_end(&mut start)
    });
    Damage::behind(read).is_ok()
        && start.contains(&0)
        && !sniff::is_wide(&start)
        && !pt2::is_at(path)
}
