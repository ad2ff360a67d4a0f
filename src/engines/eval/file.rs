//! Reads and writes safetensors files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::{Metadata, View};

use super::array::memory::reserve;
use super::array::{Array, item_size};
use super::interpret::Datum;
use super::{Data, NamedData, Tensor, within_memory};
use crate::base::wording::cause;
use crate::base::{atomic, limits};
use crate::ir::meta::DType;

/// The format's own limit on its header.
const HEADER_BYTES: u64 = 100_000_000;

/// In the metadata: a JSON list of the tensors that stand for Python numbers, or lists of them.
/// It is always written, because it also marks the file as one that fxi may replace.
const NUMBERS: &str = "fxi.numbers";

const DTYPES: [(DType, Dtype); 19] = [
    (DType::Bool, Dtype::BOOL),
    (DType::U8, Dtype::U8),
    (DType::U16, Dtype::U16),
    (DType::U32, Dtype::U32),
    (DType::U64, Dtype::U64),
    (DType::I8, Dtype::I8),
    (DType::I16, Dtype::I16),
    (DType::I32, Dtype::I32),
    (DType::I64, Dtype::I64),
    (DType::F16, Dtype::F16),
    (DType::BF16, Dtype::BF16),
    (DType::F32, Dtype::F32),
    (DType::F64, Dtype::F64),
    (DType::C64, Dtype::C64),
    (DType::F8E4M3Fn, Dtype::F8_E4M3),
    (DType::F8E4M3Fnuz, Dtype::F8_E4M3FNUZ),
    (DType::F8E5M2, Dtype::F8_E5M2),
    (DType::F8E5M2Fnuz, Dtype::F8_E5M2FNUZ),
    (DType::F8E8M0Fnu, Dtype::F8_E8M0),
];

impl NamedData {
    /// Reads a safetensors file. Its tensors are contiguous, in the order of their bytes.
    ///
    /// # Errors
    /// If it cannot be read, is damaged or is another kind of file. The message names it.
    pub fn load(path: impl AsRef<Path>) -> io::Result<NamedData> {
        NamedData::load_within(path.as_ref(), &mut { u64::MAX })
    }

    /// Like [`NamedData::load`], unless the tensors take more bytes than there is `room` for. They use it up.
    pub(crate) fn load_within(path: &Path, room: &mut u64) -> io::Result<NamedData> {
        let values = within_memory(u64::MAX, || read(path, room));
        values
            .unwrap_or_else(|error| Err(broken(error.to_string())))
            .map_err(|error| {
                let problem = if error.kind() == io::ErrorKind::InvalidData {
                    error.to_string()
                } else {
                    cause(&error)
                };
                io::Error::new(
                    error.kind(),
                    format!("cannot read {}: {problem}", path.display()),
                )
            })
    }

    /// Writes a safetensors file, whole or not at all. Tensors become contiguous, a number becomes a tensor
    /// of rank 0, a list of integers becomes a vector, and `None` is left out.
    ///
    /// # Errors
    /// If it cannot be written, or the format cannot hold one of the values.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        let refuse = |problem: String| {
            io::Error::other(format!("cannot write {}: {problem}", path.display()))
        };
        let (mut tensors, mut numbers) = (Vec::new(), Vec::new());
        for (name, data) in self.iter().filter(|(_, data)| !matches!(data, Data::None)) {
            if name == "__metadata__" {
                return Err(refuse(format!(
                    "safetensors keeps the name `{name}` for itself"
                )));
            }
            let Tensor(array) = stored(data)
                .ok_or_else(|| refuse(format!("`{name}` is a list of more than integers")))?;
            let dtype = DTYPES.iter().find(|pair| pair.0 == array.dtype);
            let dtype = dtype.ok_or_else(|| {
                refuse(format!(
                    "`{name}` is {}, which safetensors lacks",
                    array.dtype
                ))
            })?;
            numbers.extend(data.as_tensor().is_none().then_some(name));
            tensors.push((name, Saved(array, dtype.1)));
        }
        let metadata = Some([(NUMBERS.into(), serde_json::to_string(&numbers)?)].into());
        let bytes = within_memory(u64::MAX, || {
            let _file = reserve::<u8>(tensors.iter().map(|(_, tensor)| tensor.data_len()).sum());
            safetensors::serialize(tensors, metadata).map_err(|error| error.to_string())
        });
        atomic::write(
            path,
            &bytes
                .unwrap_or_else(|error| Err(error.to_string()))
                .map_err(refuse)?,
        )
    }
}

fn stored(data: &Data) -> Option<Tensor> {
    let Data::List(items) = data else {
        return data.to_tensor();
    };
    let integers = items.iter().map(|item| {
        if let Data::Int(value) = item {
            Some(*value)
        } else {
            None
        }
    });
    Some(Tensor(Array::vector(
        integers.collect::<Option<Vec<i64>>>()?,
    )))
}

struct Saved(Array, Dtype);

impl View for Saved {
    fn dtype(&self) -> Dtype {
        self.1
    }

    fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        self.0.bytes().copied().into()
    }

    fn data_len(&self) -> usize {
        self.0.numel() * item_size(self.0.dtype)
    }
}

fn broken(problem: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.into())
}

/// Why a file that starts with these bytes cannot be read.
fn other_format(start: &[u8]) -> &'static str {
    match start {
        [] => "it is empty",
        [b'P', b'K', ..] => {
            "it is a zip archive, as `torch.save` writes; use `safetensors.torch.save_file`"
        }
        [0x80, 2..=5, ..] => {
            "it is a pickle, as `torch.save` once wrote; use `safetensors.torch.save_file`"
        }
        [0x93, b'N', b'U', b'M', ..] => "it is a NumPy array; use `safetensors.numpy.save_file`",
        [0x1f, 0x8b, ..] => "it is gzipped; unpack it first",
        _ if start.starts_with(b"version h") => {
            "it is a pointer of Git LFS; fetch the file with `git lfs pull`"
        }
        _ => "it is not a safetensors file",
    }
}

/// The header, and where the tensors start.
fn header(file: &mut File) -> io::Result<(Metadata, u64)> {
    let mut start = Vec::new();
    file.take(9).read_to_end(&mut start)?;
    let length = start
        .first_chunk()
        .map_or(0, |&bytes| u64::from_le_bytes(bytes));
    if start.get(8) != Some(&b'{') || !(2..=HEADER_BYTES).contains(&length) {
        return Err(broken(other_format(&start)));
    }
    let mut text = start.split_off(8);
    file.take(length - 1).read_to_end(&mut text)?;
    if (text.len() as u64) < length {
        return Err(broken("it is cut off within its header"));
    }
    let metadata = serde_json::from_slice(&text)
        .map_err(|error| broken(format!("its header is broken: {error}")))?;
    Ok((metadata, 8 + length))
}

fn read(path: &Path, room: &mut u64) -> io::Result<NamedData> {
    let mut file = File::open(path)?;
    let ((metadata, start), status) = (header(&mut file)?, file.metadata()?);
    // A header that lists more than its file holds is reported as damage.
    let bytes = (metadata.data_len() as u64).min(if status.is_file() {
        status.len()
    } else {
        u64::MAX
    });
    *room = (room.checked_sub(bytes)).ok_or_else(|| {
        broken("its tensors do not fit the memory limit; raise the limit with `--memory-limit`")
    })?;
    if status.is_file() {
        return tensors(&metadata, &mut file, status.len().saturating_sub(start));
    }
    // A pipe does not tell its length, and the header is not to be trusted with memory.
    let mut body = Vec::new();
    file.take((metadata.data_len() as u64).saturating_add(1))
        .read_to_end(&mut body)?;
    tensors(&metadata, &mut &body[..], body.len() as u64)
}

fn tensors(metadata: &Metadata, body: &mut dyn Read, length: u64) -> io::Result<NamedData> {
    if length > metadata.data_len() as u64 {
        return Err(broken(
            "it goes on after the last tensor that its header lists",
        ));
    }
    let numbers = metadata
        .metadata()
        .as_ref()
        .and_then(|fields| serde_json::from_str(fields.get(NUMBERS)?).ok());
    let numbers: rustc_hash::FxHashSet<String> = numbers.unwrap_or_default();

    let mut tensors = Vec::from_iter(metadata.tensors());
    tensors.sort_by(|a, b| (a.1.data_offsets, &a.0).cmp(&(b.1.data_offsets, &b.0)));
    let mut values = NamedData::new();
    for (name, info) in tensors {
        if info.data_offsets.1 as u64 > length {
            return Err(broken(format!("it is cut off within the tensor `{name}`")));
        }
        let elements = info.shape.iter().try_fold(1i64, |count, &size| {
            count.checked_mul(size.max(1).try_into().ok()?)
        });
        if info.shape.len() > limits::RANK || elements.is_none() {
            return Err(broken(format!("the shape of `{name}` is too large")));
        }
        let dtype = DTYPES.iter().find(|pair| pair.1 == info.dtype);
        let dtype = dtype.ok_or_else(|| {
            broken(format!(
                "`{name}` is {}, which fxi does not read",
                info.dtype
            ))
        })?;
        let array = Array::from_bytes(dtype.0, &info.shape, |bytes| body.read_exact(bytes))?;
        let data = match (numbers.contains(&name), array.rank(), array.dtype) {
            (true, 0, DType::Bool | DType::I64 | DType::F64) => {
                Datum::item_of(&array).to_data(&mut Default::default())
            }
            (true, 1, DType::I64) => {
                Data::List(array.values().iter().copied().map(Data::Int).collect())
            }
            _ => Tensor(array).into(),
        };
        values.insert(name, data);
    }
    Ok(values)
}
