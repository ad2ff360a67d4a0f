//! Keeps the text of single graphs until they are wanted: in memory at first, and past a limit in a temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use tempfile::SpooledTempFile;

use super::{Position, Section, Source};
use crate::base::limits;

/// A run's start, line and column.
const PLACE_BYTES: usize = 3 * size_of::<usize>();

pub(crate) struct Shelf(Mutex<SpooledTempFile>);

/// Where a text is on the shelf.
#[derive(Clone, Debug)]
pub(crate) struct Shelved {
    start: u64,
    text_bytes: usize,
    places: usize,
    sections: Vec<Section>,
}

impl Default for Shelf {
    fn default() -> Self {
        Shelf(Mutex::new(SpooledTempFile::new(limits::SHELF_BYTES)))
    }
}

impl Shelf {
    pub(crate) fn put(&mut self, source: Source) -> io::Result<Shelved> {
        let file = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0))?;
        let numbers = (source.places.iter()).flat_map(|&(start, at)| [start, at.line, at.column]);
        file.write_all(&Vec::from_iter(numbers.flat_map(usize::to_ne_bytes)))?;
        file.write_all(source.text.as_bytes())?;
        Ok(Shelved {
            start,
            text_bytes: source.text.len(),
            places: source.places.len(),
            sections: source.sections,
        })
    }

    pub(crate) fn get(&self, shelved: &Shelved) -> io::Result<Source> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut places, mut text) = (
            vec![0; shelved.places * PLACE_BYTES],
            vec![0; shelved.text_bytes],
        );
        file.seek(SeekFrom::Start(shelved.start))?;
        file.read_exact(&mut places)?;
        file.read_exact(&mut text)?;
        let places = places.as_chunks().0.as_chunks().0.iter().map(|numbers| {
            let [start, line, column] = numbers.map(usize::from_ne_bytes);
            (start, Position { line, column })
        });
        Ok(Source {
            text: String::from_utf8(text).map_err(io::Error::other)?,
            places: places.collect(),
            sections: shelved.sections.clone(),
            ..Source::default()
        })
    }
}

impl Source {
    /// For each graph that stands at one of `extents`, a text that holds it and no other.
    pub(crate) fn parts<'a>(&'a self, extents: &'a [Range<usize>]) -> impl Iterator<Item = Source> {
        let sections = Vec::from_iter(self.sections());
        let section_of = move |extent: &Range<usize>| {
            let after = sections.partition_point(|(range, _)| range.start <= extent.start);
            sections[after.saturating_sub(1)].clone()
        };
        extents.iter().enumerate().map(move |(index, extent)| {
            if self.is_verbatim() && extents.len() == 1 {
                return self.clone();
            }
            let (whole, section) = section_of(extent);
            let mut neighbours = [index.wrapping_sub(1), index + 1]
                .into_iter()
                .filter_map(|other| extents.get(other));
            let is_shared = neighbours.any(|other| whole.contains(&other.start));
            let own = if is_shared { extent } else { &whole };
            let mut part = Source {
                sections: vec![Section {
                    start: 0,
                    ..section
                }],
                ..Source::default()
            };
            for line in self.line_of(own.start)..=self.line_of(own.end.saturating_sub(1)) {
                part.quote(self, line);
            }
            part
        })
    }
}
