//! Makes up inputs.

use std::io;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::bind::{as_claimed, retyped, takers};
use super::description::{Description, Entry, real};
use super::fill::Layout;
use super::roles;
use super::symbols::Symbols;
use crate::base::diag::{Code, Diagnostic};
use crate::base::limits;
use crate::base::wording::count;
use crate::engines::eval::array::{Sizes, item_size};
use crate::engines::eval::error::{LOWER_MEMORY, finding_on, in_units};
use crate::engines::eval::{DEFAULT_SEED, Data, Error, NamedData, Stored, Tensor, within_memory};
use crate::ir::meta::{DType, Value};
use crate::ir::{Graph, Node, OrderedMap, Store, Target};
use crate::syntax::parse_size;

/// The value of a symbol for which nothing gives one.
const DEFAULT_SIZE: i64 = 16;

/// Makes inputs. Their values depend only on the seed, on each input's name, and on what the graph does with it.
///
/// Weights are scaled as an initialiser would, variances are positive, indices are in range, and masks
/// hide no whole row. Other floats are standard normal, booleans are random, and integers run from 0 to
/// below the largest size.
///
/// ```
/// use fxi::eval::{Generator, Runner};
///
/// let path = "corpus/models/tiny/infer/convnet_dynamic/full_graph_000.py";
/// let graph = &fxi::parse(&fxi::Source::read(path)?).graphs[0];
/// let inputs = Generator::new().seed(7).beside(path)?.inputs(graph)?;
/// assert_eq!(Runner::new().run(graph, &inputs)?.outputs().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    pub(super) seed: u64,
    pub(super) zeros: bool,
    memory_limit: u64,
    symbols: FxHashMap<String, i64>,
    description: Option<Description>,
    given: NamedData,
    /// What an archive or a file of constants holds. A given value outranks it.
    stored: NamedData,
    /// Symbolic sizes, each with the value that an archive's program was traced at.
    traced: Vec<(Value, i64)>,
    pub(super) fills_gaps: bool,
}

impl Default for Generator {
    fn default() -> Generator {
        let (seed, memory_limit, given) = (DEFAULT_SEED, limits::RUN_BYTES, NamedData::new());
        Generator {
            seed,
            zeros: false,
            memory_limit,
            symbols: FxHashMap::default(),
            description: None,
            given,
            stored: NamedData::new(),
            traced: Vec::new(),
            fills_gaps: true,
        }
    }
}

impl Generator {
    /// Draws with the seed 1337, from annotations alone.
    pub fn new() -> Generator {
        Generator::default()
    }

    /// The seed.
    pub fn seed(self, seed: u64) -> Generator {
        Generator { seed, ..self }
    }

    /// Fills integer, boolean and complex tensors with zeros, as PyTorch's `rand_strided` does.
    pub fn zeros(self, zeros: bool) -> Generator {
        Generator { zeros, ..self }
    }

    /// Refuses to make inputs that take more bytes than this. It is 8 GiB at first.
    pub fn memory_limit(self, memory_limit: u64) -> Generator {
        Generator {
            memory_limit,
            ..self
        }
    }

    /// Gives a symbol such as `s0` a value. Others get the sidecar's, or else 16.
    pub fn symbol(mut self, name: impl Into<String>, value: i64) -> Generator {
        self.symbols.insert(name.into(), value);
        self
    }

    /// Follows the sidecar beside this graph file, or the first point of the `shapes.json` beside a `repro.py`, if there is one.
    pub fn beside(self, graph: impl AsRef<Path>) -> io::Result<Generator> {
        self.at_point(graph.as_ref(), None)
    }

    /// Like [`Generator::beside`], for the point with this number or shape hash.
    pub(crate) fn at_point(self, graph: &Path, point: Option<&str>) -> io::Result<Generator> {
        Ok(Generator {
            description: Description::beside(graph, point)?,
            ..self
        })
    }

    /// Uses these values where they have an input's name. Their sizes bind the symbols.
    pub fn given(self, given: NamedData) -> Generator {
        Generator { given, ..self }
    }

    /// Uses the weights of the `.pt2` archive that `graph` was read from, and the sizes that it was traced at.
    ///
    /// # Errors
    /// If they are damaged or pass the memory limit, or if one can be read only by pickle and is not given.
    pub fn with_weights(self, graph: &Graph) -> io::Result<Generator> {
        let stored = Stored::of(graph, &mut { self.memory_limit })?;
        let mut missed =
            (stored.left_out.iter()).filter(|(name, _)| self.given.get(name).is_none());
        match missed.next() {
            Some((name, reason)) => {
                Err(io::Error::other(format!("`{name}` has no value: {reason}")))
            }
            None => Ok(self.with_stored(graph, &stored)),
        }
    }

    pub(crate) fn with_stored(mut self, graph: &Graph, stored: &Stored) -> Generator {
        self.stored.merge(&stored.values);
        if let Store::Archive(weights) = &graph.printing.store {
            let hints = weights.hints.iter();
            let hints =
                hints.filter_map(|(size, hint)| Some((Value::Int(parse_size(size)?), *hint)));
            self.traced.extend(hints);
        }
        self
    }

    fn value(&self, name: &str) -> Option<&Data> {
        self.given.get(name).or(self.stored.get(name))
    }

    /// Without this, no value is drawn: a tensor that is neither given nor spelled out in the sidecar is left out.
    pub(crate) fn fill_gaps(self, fills_gaps: bool) -> Generator {
        Generator { fills_gaps, ..self }
    }

    /// A view of a new buffer, which has `extra` elements more than the view needs.
    ///
    /// ```
    /// let rows = fxi::eval::Generator::new().rand_strided("x", fxi::DType::F32, &[4, 3], &[0, 1], 0)?;
    /// assert_eq!(rows.buffer_bytes(), 3 * 4);
    /// assert_eq!(rows.to_f64()[..3], rows.to_f64()[9..]);
    /// # Ok::<(), fxi::eval::Error>(())
    /// ```
    pub fn rand_strided(
        &self,
        name: &str,
        dtype: DType,
        shape: &[i64],
        strides: &[i64],
        extra: i64,
    ) -> Result<Tensor, Error> {
        let refuse = |problem: String| {
            Error::from(Diagnostic::new(
                Code::CannotRun,
                format!("cannot make `{name}`: {problem}"),
            ))
        };
        if shape.len() != strides.len() {
            return Err(refuse(format!(
                "there are {} but {}",
                count(shape.len(), "size"),
                count(strides.len(), "stride")
            )));
        }
        let natural = |numbers: &[i64]| {
            numbers
                .iter()
                .map(|&number| usize::try_from(number).ok())
                .collect::<Option<Sizes>>()
        };
        let (Some(shape), Some(strides), Ok(extra)) =
            (natural(shape), natural(strides), usize::try_from(extra))
        else {
            return Err(refuse("a size, a stride or `extra` is negative".into()));
        };
        if shape
            .iter()
            .try_fold(1i64, |count, &size| count.checked_mul(size as i64))
            .is_none()
        {
            return Err(refuse(
                "the number of its elements overflows 64 bits".into(),
            ));
        }
        let layout = Layout {
            dtype,
            shape,
            strides,
            offset: extra,
        };
        self.room_for(layout.bytes())?;
        let buffer = within_memory(u64::MAX, || {
            self.buffer(
                name,
                &layout,
                layout.bytes() as usize / item_size(dtype),
                None,
            )
        })?;
        Ok(Tensor(buffer.view(&layout.shape, &layout.strides, 0)))
    }

    /// A value for every input and tensor attribute of `graph`.
    ///
    /// # Errors
    /// If the type of one is not known, the sidecar is that of another graph, or they would pass the memory limit.
    pub fn inputs(&self, graph: &Graph) -> Result<NamedData, Error> {
        self.draw(graph, None)
    }

    /// The inputs of `forward`, and the `tangents_*` and attributes of `backward`.
    pub fn step_inputs(&self, forward: &Graph, backward: &Graph) -> Result<NamedData, Error> {
        self.draw(forward, Some(backward))
    }

    pub(crate) fn draw(&self, graph: &Graph, backward: Option<&Graph>) -> Result<NamedData, Error> {
        // The limit is on the inputs themselves, which are measured before any is made.
        within_memory(u64::MAX, || self.make(graph, backward))?
    }

    /// The symbols that have been given a value.
    pub(crate) fn bound_symbols(&self) -> Vec<(String, i64)> {
        self.symbols
            .iter()
            .map(|(name, &value)| (name.clone(), value))
            .collect()
    }

    /// Whether it draws values of other types or kinds than the annotations alone would give.
    pub(crate) fn is_particular(&self) -> bool {
        self.zeros || self.description.as_ref().is_some_and(|it| it.is_point)
    }

    fn make(&self, graph: &Graph, backward: Option<&Graph>) -> Result<NamedData, Error> {
        let mut wanted = self.described(graph)?;
        let own = wanted.len();
        for (name, node) in backward.into_iter().flat_map(takers) {
            if node.is_tangent() || node.target != Target::Input {
                wanted.entry(name).or_insert((
                    node,
                    Entry {
                        value: node.claim().clone(),
                        ..Entry::default()
                    },
                ));
            }
        }
        self.settle_sizes(&mut wanted);
        self.choose_fills(graph, &mut wanted);
        let groups = self.group_bytes(&wanted)?;

        let overrule_annotations = self
            .description
            .as_ref()
            .is_some_and(|description| description.is_point);
        let (mut inputs, mut buffers) = (NamedData::new(), FxHashMap::default());
        inputs.overrule_annotations = overrule_annotations;
        for (position, (name, (node, entry))) in wanted.iter().enumerate() {
            let given = self.value(name);
            let data = match (&entry.value, given) {
                (Value::Tensor(ty), _) if let Some(layout) = Layout::of(ty) => {
                    let mut buffer = |fill| match entry.group {
                        Some(group) => {
                            let length =
                                (groups[&group] as usize).div_ceil(item_size(layout.dtype));
                            buffers
                                .entry(group)
                                .or_insert_with(|| self.buffer(name, &layout, length, fill))
                                .clone()
                        }
                        None => self.buffer(
                            name,
                            &layout,
                            layout.bytes() as usize / item_size(layout.dtype),
                            fill,
                        ),
                    };
                    self.tensor(&layout, entry, given, &mut buffer)
                }
                (claim, Some(given)) => {
                    Some(as_claimed(given, claim).to_data(&mut Default::default()))
                }
                (_, None) if !node.args.is_empty() => None,
                (value, None) => Some(number(value, entry.literal.as_ref()).ok_or_else(|| {
                    let error = Error::from(untyped(name, node));
                    if position < own {
                        error
                    } else {
                        error.in_backward()
                    }
                })?),
            };
            data.into_iter().for_each(|data| inputs.insert(name, data));
        }
        Ok(inputs)
    }

    /// The bytes of each buffer that inputs share, if there is room for all the inputs.
    fn group_bytes(
        &self,
        wanted: &OrderedMap<String, (&Node, Entry)>,
    ) -> Result<FxHashMap<usize, u128>, Error> {
        let (mut groups, mut total) = (FxHashMap::<usize, u128>::default(), 0);
        for (_, entry) in wanted.values() {
            let layout = entry.value.as_tensor().and_then(Layout::of);
            layout
                .iter()
                .try_for_each(|layout| self.room_for(layout.dense_bytes()))?;
            let bytes = layout.map_or(0, |layout| layout.bytes());
            let stated = entry
                .group
                .and_then(|group| self.description.as_ref()?.group_bytes.get(group).copied());
            match entry
                .group
                .map(|group| groups.entry(group).or_insert(stated.unwrap_or(0).into()))
            {
                Some(largest) => *largest = bytes.max(*largest),
                None => total += bytes,
            }
        }
        self.room_for(total + groups.values().sum::<u128>())?;
        Ok(groups)
    }

    /// Each value that the graph takes, with the sidecar's entry for it or else its annotation.
    fn described<'a>(
        &self,
        graph: &'a Graph,
    ) -> Result<OrderedMap<String, (&'a Node, Entry)>, Error> {
        let takers = takers(graph);
        let parameters = takers
            .iter()
            .filter(|(_, node)| node.target == Target::Input)
            .count();
        if let Some(listed) = self
            .description
            .as_ref()
            .map(|given| given.inputs.len())
            .filter(|&listed| listed != parameters)
        {
            let message = format!(
                "the graph takes {}, but its sidecar lists {listed}",
                count(parameters, "input")
            );
            return Err(Diagnostic::new(Code::SidecarMismatch, message).into());
        }
        // An exported program keeps an input for each Python constant that it was specialised on, and never reads it.
        let users = graph.users();
        let idle = (graph.inputs().into_iter())
            .filter(|id| users[id.index()].is_empty() && graph[*id].annotation().is_none());
        let idle: FxHashSet<&str> = idle.map(|id| graph[id].name()).collect();
        let described = takers
            .into_iter()
            .enumerate()
            .map(|(position, (name, node))| {
                let entry = self
                    .description
                    .as_ref()
                    .and_then(|given| given.inputs.get(position).or(given.attributes.get(&name)));
                let entry = entry.cloned().unwrap_or_else(|| Entry {
                    value: match idle.contains(&*name) {
                        true => Value::None,
                        false => node.claim().clone(),
                    },
                    ..Entry::default()
                });
                (name, (node, entry))
            });
        Ok(described.collect())
    }

    /// Replaces each symbol by a number. A symbolic annotation outranks the sidecar's example of it.
    fn settle_sizes(&self, wanted: &mut OrderedMap<String, (&Node, Entry)>) {
        let mut symbols = Symbols::default();
        self.symbols
            .iter()
            .for_each(|(name, value)| symbols.suggest(name, *value));
        let given = wanted.iter().filter_map(|(name, (node, _))| {
            Some((
                node.claim(),
                as_claimed(self.value(name)?, node.claim()).ty(),
            ))
        });
        symbols.learn(&Vec::from_iter(given));
        let traced = self.traced.iter();
        symbols.learn(&Vec::from_iter(
            traced.map(|(size, hint)| (size, Value::Int((*hint).into()))),
        ));
        let hints = self
            .description
            .iter()
            .flat_map(|description| &description.hints);
        hints.for_each(|(name, value)| symbols.suggest(name, *value));
        symbols.learn(&Vec::from_iter(
            wanted
                .values()
                .map(|(node, entry)| (node.claim(), symbols.applied(&entry.value))),
        ));
        let is_point = self
            .description
            .as_ref()
            .is_some_and(|description| description.is_point);
        for (node, entry) in wanted.values_mut() {
            if !is_point
                && node
                    .claim()
                    .dims()
                    .iter()
                    .any(|size| !size.symbols().is_empty())
            {
                entry.value = node.claim().clone();
            }
            entry.value.map_dims(&|size| {
                symbols
                    .apply(size)
                    .substitute(&|_| Some(DEFAULT_SIZE.into()))
            });
        }
    }

    /// Where nothing says how a tensor is filled, the graph's use of it does.
    fn choose_fills(&self, graph: &Graph, wanted: &mut OrderedMap<String, (&Node, Entry)>) {
        let is_open =
            |name: &str, entry: &Entry| entry.fill.is_none() && self.value(name).is_none();
        if !self.fills_gaps || !wanted.iter().any(|(name, (_, entry))| is_open(name, entry)) {
            return;
        }
        let mut fills = roles::fills(&retyped(graph, &|name| {
            Some(wanted.get(name)?.1.value.clone())
        }));
        for (name, (_, entry)) in wanted
            .iter_mut()
            .filter(|(name, (_, entry))| is_open(name, entry))
        {
            entry.fill = fills.remove(name);
        }
    }

    fn room_for(&self, bytes: u128) -> Result<(), Error> {
        if bytes <= self.memory_limit.min(isize::MAX as u64).into() {
            return Ok(());
        }
        let message = format!(
            "the inputs would take {}, and the memory limit is {}",
            in_units(bytes),
            in_units(self.memory_limit.into())
        );
        Err(Diagnostic::new(Code::CannotRun, message)
            .with_help(LOWER_MEMORY)
            .into())
    }
}

fn number(value: &Value, literal: Option<&Json>) -> Option<Data> {
    match (value, literal) {
        (_, Some(&Json::Bool(value))) => Some(Data::Bool(value)),
        (_, Some(other)) => real(other).map(Data::Float),
        (Value::None, _) => Some(Data::None),
        (Value::Int(size), _) => size.as_int().map(Data::Int),
        (Value::Float(text), _) => Some(Data::Float(text.parse().unwrap_or(0.5))),
        (Value::Condition(condition), _) => Some(Data::Bool(!condition.truth().is_no())),
        (Value::Tuple(items), _) => items
            .iter()
            .map(|item| number(item, None))
            .collect::<Option<_>>()
            .map(Data::List),
        _ => None,
    }
}

fn untyped(name: &str, node: &Node) -> Diagnostic {
    finding_on(
        node,
        Code::CannotRun,
        format!("no value can be made for `{name}`, whose type is not known"),
        "this needs a type",
    )
    .with_help("annotate it, describe it in a sidecar, or give its value with `--inputs`")
}
