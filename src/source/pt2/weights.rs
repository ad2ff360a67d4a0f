//! Where an archive keeps the values of a program's parameters, buffers and constants.

#![cfg_attr(
    not(feature = "eval"),
    expect(dead_code, reason = "only the evaluator reads values")
)]

use std::io;
use std::sync::Arc;

use super::arguments::scalar;
use super::container::Container;
use super::damage;
use super::schema::{PayloadMeta, Payloads, Program, Scalar, TensorMeta};
use crate::base::limits;
use crate::base::wording::clip;

#[derive(Debug)]
pub(crate) struct Weights {
    zip: Arc<Container>,
    /// By the names of the graph's inputs.
    pub(crate) readable: Vec<(String, Payload)>,
    /// The other inputs that stand for a part of the model, each with the reason: "`data/weights/model.pt` is a pickle".
    pub(crate) left_out: Vec<(String, String)>,
    /// The entry with the inputs that the program was traced on, which is always a pickle.
    pub(crate) sample_inputs: Option<String>,
    /// The inputs' symbolic sizes, each with the value that it was traced at.
    pub(crate) hints: Vec<(String, i64)>,
}

/// A view of the bytes of one entry. It lies within them.
#[derive(Debug)]
pub(crate) struct Payload {
    pub(crate) entry: String,
    pub(crate) entry_bytes: u64,
    /// As an annotation spells it.
    pub(crate) dtype: &'static str,
    pub(crate) shape: Vec<usize>,
    pub(crate) strides: Vec<usize>,
    pub(crate) offset: usize,
}

/// The weights of a program, or its constants.
struct Folder {
    path: String,
    /// PyTorch 2.8 has no list, and pickles them all in one entry.
    contents: Result<Payloads, String>,
}

impl Weights {
    pub(super) fn list(
        zip: &Arc<Container>,
        model: &str,
        program: &Program,
        room: &mut u64,
    ) -> io::Result<Weights> {
        let folders = [
            Folder::read(zip, "weights", model, room)?,
            Folder::read(zip, "constants", model, room)?,
        ];
        let is_big_endian =
            zip.size_of("byteorder").is_some() && zip.document("byteorder", room)? == b"big";
        let module = &program.graph_module;
        let mut weights = Weights {
            zip: Arc::clone(zip),
            readable: Vec::new(),
            left_out: Vec::new(),
            sample_inputs: Some(format!("data/sample_inputs/{model}.pt"))
                .filter(|entry| zip.size_of(entry).is_some_and(|bytes| bytes > 0)),
            hints: hints(program),
        };
        for (input, spec) in module
            .graph
            .inputs
            .iter()
            .zip(&module.signature.input_specs)
        {
            let target = spec
                .first()
                .and_then(|(kind, spec)| Some((kind, spec.target.as_ref()?)));
            let (Some(name), Some((kind, target))) = (input.name(), target) else {
                continue;
            };
            let listed = folders.iter().find_map(|folder| {
                Some((folder, folder.contents.as_ref().ok()?.config.get(target)?))
            });
            let own = &folders[usize::from(!matches!(&**kind, "parameter" | "buffer"))];
            let payload = match (listed, &own.contents) {
                _ if is_big_endian => Err("the archive is big-endian".into()),
                (Some((folder, meta)), _) => folder.payload(zip, target, meta)?,
                (None, Err(entry)) => Err(pickled(entry)),
                (None, Ok(_)) => Err("the archive lists no value".into()),
            };
            match payload {
                Ok(payload) => weights.readable.push((name.into(), payload)),
                Err(reason) => weights.left_out.push((name.into(), reason)),
            }
        }
        Ok(weights)
    }

    /// Reads the whole entry that `payload` is a view of.
    pub(crate) fn fill(&self, payload: &Payload, bytes: &mut [u8]) -> io::Result<()> {
        self.zip.fill(&payload.entry, bytes)
    }
}

fn pickled(entry: &str) -> String {
    format!("only pickle can read `{}`", clip(entry, 100))
}

impl Folder {
    fn read(zip: &Container, kind: &str, model: &str, room: &mut u64) -> io::Result<Folder> {
        let path = format!("data/{kind}/");
        let (list, whole) = (
            format!("{path}{model}_{kind}_config.json"),
            format!("{path}{model}.pt"),
        );
        let contents = match zip.size_of(&whole) {
            Some(_) => Err(whole),
            None => Ok(serde_json::from_slice(&zip.document(&list, room)?)
                .map_err(|error| damage(&list, &error.to_string()))?),
        };
        Ok(Folder { path, contents })
    }

    /// The inner error says why a sound entry gives no value.
    fn payload(
        &self,
        zip: &Container,
        target: &str,
        meta: &PayloadMeta,
    ) -> io::Result<Result<Payload, String>> {
        let entry = format!("{}{}", self.path, meta.path_name);
        let entry_bytes = zip
            .size_of(&entry)
            .ok_or_else(|| damage(&entry, "it is missing"))?;
        let Some(tensor) = meta.tensor_meta.as_ref().filter(|_| !meta.use_pickle) else {
            return Ok(Err(pickled(&entry)));
        };
        let unfit = || damage(&entry, &format!("it does not hold `{}`", clip(target, 60)));
        let (shape, strides, offset) = layout(tensor).ok_or_else(unfit)?;
        let needed =
            bytes_spanned(&shape, &strides, offset, tensor.dtype.bytes).ok_or_else(unfit)?;
        if entry_bytes == 0 && needed > 0 {
            return Ok(Err("the program was saved with fake or meta tensors".into()));
        }
        if needed as u64 > entry_bytes {
            return Err(unfit());
        }
        Ok(Ok(Payload {
            entry,
            entry_bytes,
            dtype: tensor.dtype.short_name,
            shape,
            strides,
            offset: if needed == 0 { 0 } else { offset },
        }))
    }
}

fn layout(tensor: &TensorMeta) -> Option<(Vec<usize>, Vec<usize>, usize)> {
    let number = |size: &Scalar| match size {
        Scalar::Int(size) => usize::try_from(*size).ok(),
        _ => None,
    };
    let [shape, strides] = [&tensor.sizes, &tensor.strides]
        .map(|all| all.iter().map(number).collect::<Option<Vec<_>>>());
    let (shape, strides) = (shape?, strides?);
    shape
        .iter()
        .try_fold(1i64, |count, &size| count.checked_mul(size.max(1) as i64))?;
    (shape.len() == strides.len() && shape.len() <= limits::RANK).then_some((
        shape,
        strides,
        number(&tensor.storage_offset)?,
    ))
}

fn bytes_spanned(
    shape: &[usize],
    strides: &[usize],
    offset: usize,
    item_bytes: usize,
) -> Option<usize> {
    if shape.contains(&0) {
        return Some(0);
    }
    let mut steps = shape.iter().zip(strides);
    let last = steps.try_fold(offset, |reach, (size, &stride)| {
        reach.checked_add((size - 1).checked_mul(stride)?)
    })?;
    last.checked_add(1)?.checked_mul(item_bytes)
}

fn hints(program: &Program) -> Vec<(String, i64)> {
    let graph = &program.graph_module.graph;
    let names: rustc_hash::FxHashSet<&str> = graph
        .inputs
        .iter()
        .filter_map(|input| input.name())
        .collect();
    let is_input = |name: &String| names.contains(&**name);
    let tensors = graph
        .tensor_values
        .iter()
        .filter(|(name, _)| is_input(name));
    let numbers = graph
        .sym_int_values
        .iter()
        .filter(|(name, _)| is_input(name));
    let sizes = tensors
        .flat_map(|(_, meta)| &meta.sizes)
        .chain(numbers.map(|(_, size)| size));
    let hinted = sizes.filter_map(|size| match size {
        Scalar::Expression {
            hint: Some(hint), ..
        } => match **hint {
            Scalar::Int(value @ 0..) => Some((scalar(size).ok()?, value)),
            _ => None,
        },
        _ => None,
    });
    hinted.collect()
}
