//! Unpacks gzip and zstd, as a stream.

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use flate2::read::MultiGzDecoder;

use crate::base::limits;

/// Why an archive gives no more bytes. Those that it gave before are as they were packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its {format} stream is {}", if *.is_cut_off { "cut off" } else { "damaged" })]
pub(super) struct Damage {
    format: &'static str,
    is_cut_off: bool,
}

impl Damage {
    /// Tells the damage that ended a read from the failures after which nothing is of use.
    pub(super) fn behind<T>(read: io::Result<T>) -> io::Result<Option<Damage>> {
        let Err(error) = read else { return Ok(None) };
        error.downcast::<Damage>().map(Some)
    }
}

/// The stream's own bytes, or what they unpack to.
pub(super) fn unpacked<'a>(mut reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut magic)?;
    let (whole, packed_bytes) = (Cursor::new(magic.clone()).chain(reader), Rc::default());
    let counted = |reader| Counted {
        reader,
        bytes: Rc::clone(&packed_bytes),
    };
    let (format, decoder): (_, Box<dyn Read + 'a>) = match magic[..] {
        [0x1F, 0x8B, ..] => ("gzip", Box::new(MultiGzDecoder::new(counted(whole)))),
        // The second is a frame to be skipped, with which pzstd begins.
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            ("zstd", Box::new(zstd::Decoder::new(counted(whole))?))
        }
        _ => return Ok(Box::new(whole)),
    };
    Ok(Box::new(Unpacker {
        format,
        decoder,
        packed_bytes,
        unpacked_bytes: 0,
    }))
}

struct Counted<R> {
    reader: R,
    bytes: Rc<Cell<usize>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader
            .read(buffer)
            .inspect(|read| self.bytes.set(self.bytes.get() + read))
    }
}

struct Unpacker<'a> {
    format: &'static str,
    decoder: Box<dyn Read + 'a>,
    packed_bytes: Rc<Cell<usize>>,
    unpacked_bytes: usize,
}

impl Read for Unpacker<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self
            .decoder
            .read(buffer)
            .map_err(|error| match error.raw_os_error() {
                Some(_) => error,
                None => {
                    let damage = Damage {
                        format: self.format,
                        is_cut_off: error.kind() == io::ErrorKind::UnexpectedEof,
                    };
                    io::Error::new(io::ErrorKind::InvalidData, damage)
                }
            })?;
        self.unpacked_bytes += read;
        if self.unpacked_bytes > limits::WHOLE_BYTES
            && self.unpacked_bytes / limits::PACKING_RATIO > self.packed_bytes.get()
        {
            let message = format!(
                "it unpacks to more than {} times its size, which is the limit",
                limits::PACKING_RATIO
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(read)
    }
}
