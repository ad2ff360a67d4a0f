//! The values that a dump does not print, from where they are kept: in its archive, or in a file beside it.

use std::io;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::array::{Array, item_size};
use super::inputs::takers;
use super::{NamedData, Tensor, within_memory};
use crate::ir::meta::DType;
use crate::ir::{Graph, Store};
use crate::source::{Weights, unreadable};

/// The values of a graph's constants, and of the parameters and buffers of an exported program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stored {
    /// Under the names that a run takes them by: `p_weight`, `_tensor_constant0`, `true_graph_0._tensor_constant0`.
    pub(crate) values: NamedData,
    /// What an archive lists and gives no value for, with the reason.
    pub(crate) left_out: Vec<(String, String)>,
}

impl Stored {
    /// Reads the files at each call. The values use up `room`, in bytes. Where nothing is kept, there are none.
    pub(crate) fn of(graph: &Graph, room: &mut u64) -> io::Result<Stored> {
        let mut stored = Stored::default();
        match &graph.printing.store {
            Store::None => {}
            Store::Beside { dump, number } => stored.values = beside(graph, dump, *number, room)?,
            Store::Archive(weights) => {
                let read = within_memory(u64::MAX, || archived(weights, room));
                stored.values = (read
                    .map_err(|error| io::Error::other(error.to_string()))
                    .flatten())
                .map_err(|error| unreadable("the weights in the archive".as_ref(), &error))?;
                stored.left_out.clone_from(&weights.left_out);
            }
        }
        Ok(stored)
    }
}

/// In the file beside a log, `3/name` is a value of its third graph. A plain name serves every graph.
fn beside(graph: &Graph, dump: &Path, number: usize, room: &mut u64) -> io::Result<NamedData> {
    let path = dump.with_extension("constants.safetensors");
    if !path.exists() {
        return Ok(NamedData::new());
    }
    let all = NamedData::load_within(&path, room)?;
    let own = takers(graph).into_iter().filter_map(|(name, _)| {
        let kept = |name: &str| all.get(&format!("{number}/{name}")).or(all.get(name));
        let value = kept(&name).or_else(|| kept(&dotted(&name)))?;
        Some((name, value.clone()))
    });
    Ok(own.collect())
}

/// `blocks.0.weight`, which FX prints as `getattr(self.blocks, "0").weight`. A module may itself be called `self`.
fn dotted(name: &str) -> String {
    let name = name.replace("getattr(self", "").replace("getattr(", "");
    let parts = name
        .split(['.', ',', ' ', '"', '\'', ')'])
        .filter(|part| !part.is_empty());
    Vec::from_iter(parts).join(".")
}

/// Tied weights are views of one entry, and so share a buffer.
fn archived(weights: &Weights, room: &mut u64) -> io::Result<NamedData> {
    let sizes = (weights.readable.iter()).map(|(_, payload)| (&payload.entry, payload.entry_bytes));
    let bytes = FxHashMap::from_iter(sizes)
        .into_values()
        .fold(0, u64::saturating_add);
    *room = room.checked_sub(bytes).ok_or_else(|| {
        io::Error::other("they do not fit the memory limit; raise the limit with `--memory-limit`")
    })?;
    let (mut values, mut buffers) = (NamedData::new(), FxHashMap::<_, Array>::default());
    for (name, payload) in &weights.readable {
        let dtype = DType::from_short_name(payload.dtype)
            .expect("the archive's reader names dtypes as annotations do");
        if !buffers.contains_key(&payload.entry) {
            let length = payload.entry_bytes as usize;
            let fill = |bytes: &mut [u8]| weights.fill(payload, &mut bytes[..length]);
            let buffer = Array::from_bytes(dtype, &[length.div_ceil(item_size(dtype))], fill)?;
            buffers.insert(&payload.entry, buffer);
        }
        let mut view =
            buffers[&payload.entry].view(&payload.shape, &payload.strides, payload.offset);
        view.dtype = dtype;
        values.insert(name, Tensor(view));
    }
    Ok(values)
}
