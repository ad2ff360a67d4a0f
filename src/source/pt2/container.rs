//! The zip archive itself: its entries by their names below the one folder that holds them all.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::{Mutex, PoisonError};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use indexmap::IndexMap;
use zip::{CompressionMethod, ZipArchive};

use super::{damage, refusal};
use crate::base::limits;
use crate::base::wording::{cause, clip};

#[derive(Debug)]
pub(super) struct Container {
    zip: Mutex<ZipArchive<BufReader<File>>>,
    entries: IndexMap<String, Entry>,
}

#[derive(Debug)]
struct Entry {
    index: usize,
    bytes: u64,
    packed_bytes: u64,
}

impl Container {
    pub(super) fn open(file: File) -> io::Result<Container> {
        let length = file.metadata()?.len();
        let broken =
            |_| refusal("it is a zip archive, such as a saved model, that is cut off or damaged");
        let zip = ZipArchive::new(BufReader::new(file)).map_err(broken)?;
        let mut entries = IndexMap::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(broken)?;
            let name = String::from_utf8_lossy(entry.name_raw());
            // The archiver of macOS adds a folder of its own.
            if !name.starts_with("__MACOSX/") {
                let own = Entry {
                    index,
                    bytes: entry.size(),
                    packed_bytes: entry.compressed_size().min(length),
                };
                let below = name.split_once('/').map_or(&*name, |(_, below)| below);
                entries.insert(below.to_owned(), own);
            }
        }
        Ok(Container {
            zip: Mutex::new(zip),
            entries,
        })
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    /// How many bytes an entry says that it unpacks to.
    pub(super) fn size_of(&self, name: &str) -> Option<u64> {
        Some(self.entries.get(name)?.bytes)
    }

    /// An entry of text, which uses up `room`.
    pub(super) fn document(&self, name: &str, room: &mut u64) -> io::Result<Vec<u8>> {
        let entry = self.entry(name)?;
        let past = |limit: String| {
            let message = format!("its entry `{}` unpacks past {limit}", clip(name, 100));
            io::Error::new(io::ErrorKind::FileTooLarge, message)
        };
        *room = (room.checked_sub(entry.bytes))
            .ok_or_else(|| past(format!("the limit of {} MiB", limits::FILE_BYTES >> 20)))?;
        if entry.bytes > limits::WHOLE_BYTES as u64
            && entry.bytes / limits::PACKING_RATIO as u64 > entry.packed_bytes
        {
            let ratio = limits::PACKING_RATIO;
            return Err(past(format!("{ratio} times its size, which is the limit")));
        }
        let mut bytes = vec![0; entry.bytes as usize];
        self.fill(name, &mut bytes).map(|()| bytes)
    }

    /// Reads a whole entry into `bytes`, which has its size.
    pub(super) fn fill(&self, name: &str, bytes: &mut [u8]) -> io::Result<()> {
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let raw = (zip.by_index_raw(self.entry(name)?.index))
            .map_err(|error| damage(name, &cause(&error)))?;
        let checksum = raw.crc32();
        let unpacked: Box<dyn Read + '_> = match raw.compression() {
            _ if raw.encrypted() => return Err(refusal("it is an encrypted zip archive")),
            CompressionMethod::STORE => Box::new(raw),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(raw)),
            _ => return Err(refusal("it is packed by another method than deflate")),
        };
        let mut summed = CrcReader::new(unpacked);
        summed
            .read_exact(bytes)
            .map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => damage(name, "it ends early"),
                _ => damage(name, &cause(&error)),
            })?;
        // PyTorch writes a zero if it is told to compute no checksums.
        match checksum == 0 || checksum == summed.crc().sum() {
            true => Ok(()),
            false => Err(damage(name, "its checksum is wrong")),
        }
    }

    fn entry(&self, name: &str) -> io::Result<&Entry> {
        (self.entries.get(name))
            .ok_or_else(|| refusal(&format!("it lacks the entry `{}`", clip(name, 100))))
    }
}
