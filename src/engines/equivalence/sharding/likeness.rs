//! The whole graph at small sizes, for a comparison that is too large to run. Start at [`Likeness::of`].
//!
//! Real models have many sizes that are equal by chance, so sizes cannot be shrunk by their values. Here each dimension is
//! a product of factors, which the calls tie together. A factor that counts parts stays, and the others shrink.

mod factors;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::factors::{Factor, Factors};
use super::facts::mapping;
use super::joined::number;
use super::placement::axis;
use super::region::gcd;
use super::tape::{Tape, resized, sizes};
use crate::infer::Site;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Node, NodeId, Target};
use crate::ops::Base;

/// Sizes and numbers up to this are taken to mean only themselves.
const SMALL: i64 = 3;

/// The dimensions of one tensor.
type Dims = Vec<Factor>;

pub(super) struct Likeness<'t> {
    whole: &'t Tape,
    order: Vec<NodeId>,
    factors: Factors,
    /// For each result of each node.
    dims: FxHashMap<NodeId, Vec<Dims>>,
    /// For each integer of a call that is a size: its place among the call's leaves, and the multiple of a factor that it is.
    written: FxHashMap<NodeId, Vec<(usize, i64, Factor)>>,
    /// Whether no position is compared with a number that smaller sizes might not reach.
    pub(super) hides_nothing: bool,
}

/// A literal that stays as it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Literal {
    bits: u64,
    /// Whether it meets integers, so that it may be an offset.
    is_position: bool,
}

fn items(value: &Value) -> &[Value] {
    match value {
        Value::Tuple(items) => items,
        only => std::slice::from_ref(only),
    }
}

fn leaves(node: &Node) -> Vec<&Arg> {
    let mut all = Vec::new();
    node.for_each_leaf(|leaf| all.push(leaf));
    all
}

/// The literal numbers of a call other than dimensions, each with its place among the leaves and whether it has to be whole.
fn literals(site: Site<'_>) -> Vec<(usize, f64, bool)> {
    let (leaves, mut all) = (leaves(site.node()), Vec::new());
    let parameters = site.operator.map_or(&[][..], |it| &it.schema.parameters);
    for (index, parameter) in parameters.iter().enumerate() {
        let is_whole = matches!(parameter.ty.base, Base::Int | Base::SymInt);
        let given = site.at(index).filter(|_| !parameter.name.contains("dim"));
        for arg in given.map_or(&[][..], crate::infer::typed::site::spread) {
            let place = leaves.iter().position(|&leaf| std::ptr::eq(leaf, arg));
            all.extend(place.zip(number(arg)).map(|it| (it.0, it.1, is_whole)));
        }
    }
    all
}

impl<'t> Likeness<'t> {
    /// `sides` has the results of the two graphs. `None` if a size is not a number.
    pub(super) fn of(
        whole: &'t Tape,
        kept: &[NodeId],
        sides: &[Vec<NodeId>; 2],
        ranks: usize,
    ) -> Option<Likeness<'t>> {
        let mut likeness = Likeness {
            order: whole.needed([kept, &sides[0], &sides[1]].concat()),
            whole,
            factors: Factors::default(),
            dims: FxHashMap::default(),
            written: FxHashMap::default(),
            hides_nothing: true,
        };
        for id in likeness.order.clone() {
            likeness.tie(id)?;
        }
        for (ours, theirs) in sides[0].iter().zip(&sides[1]) {
            let [ours, theirs] = [ours, theirs].map(|id| likeness.dims[id].concat());
            likeness.tie_each(&ours, &theirs, None);
        }
        likeness.keep_written_sizes(sides, ranks);
        Some(likeness)
    }

    fn tie_each(&mut self, ours: &[Factor], theirs: &[Factor], except: Option<usize>) {
        for (dim, (&a, &b)) in ours.iter().zip(theirs).enumerate() {
            if Some(dim) != except && self.factors.size(a) == self.factors.size(b) {
                self.factors.equate(&[a], &[b]);
            }
        }
    }

    fn tie(&mut self, id: NodeId) -> Option<()> {
        let (site, packet) = (self.whole.site(id), self.whole.packet(id));
        if let (Target::GetItem, [tuple, index]) = (&site.node().target, site.node().args()) {
            let own = self.dims[&tuple.as_node()?].get(usize::try_from(index.as_int()?).ok()?)?;
            return self
                .dims
                .insert(id, vec![own.clone()])
                .is_none()
                .then_some(());
        }
        let mut results = Vec::new();
        for value in items(site.value()) {
            let shape = sizes(value).or(matches!(value, Value::None).then(Vec::new))?;
            let each = shape.into_iter().map(|size| self.factors.add(size));
            results.push(each.collect::<Dims>());
        }
        let operands = Vec::from_iter(site.operands().map(|it| self.dims[&it.id].concat()));
        let (first, result) = (operands.first(), results.first()?);
        let dim = || axis(site.at(1)?.as_int()?, result.len());
        let written = match packet {
            "aten.reshape" | "aten.expand" | "aten.full" | "aten.rand" | "aten.randn" => {
                match first {
                    Some(own) if packet == "aten.reshape" => self.factors.equate(own, result),
                    Some(own) => self.tie_each(own, &result[result.len() - own.len()..], None),
                    None => {}
                }
                let sizes = (operands.len()..).zip(result);
                Vec::from_iter(sizes.map(|(place, &factor)| (place, 1, factor)))
            }
            "aten.permute" => {
                let order = site.at(1)?.items()?.iter();
                let moved = order.map(|dim| Some(first?[axis(dim.as_int()?, result.len())?]));
                self.tie_each(&moved.collect::<Option<Dims>>()?, result, None);
                Vec::new()
            }
            "aten.slice" if let [_, _, start, end] = site.node().args() => {
                let bounds = [start.as_int()?, end.as_int()?];
                let unit = self.parts(&[first?, result], dim()?, bounds[0]);
                let size = self.factors.size(unit).max(1);
                vec![(2, bounds[0] / size, unit), (3, bounds[1] / size, unit)]
            }
            "aten.cat" | "aten.chunk" => {
                let dim = axis(site.arg("dim")?.as_int()?, result.len())?;
                self.parts(&Vec::from_iter(operands.iter().chain(&results)), dim, 0);
                Vec::new()
            }
            _ => self.tie_call(site, &operands, &results),
        };
        self.written.insert(id, written);
        self.dims.insert(id, results).is_none().then_some(())
    }

    /// Tensors that are cut from each other along `dim`, at `start`. Gives the factor of which all are fixed multiples there.
    fn parts(&mut self, all: &[&Dims], dim: usize, start: i64) -> Factor {
        let all = Vec::from_iter(all.iter().filter(|own| dim < own.len()));
        let lengths = Vec::from_iter(all.iter().map(|own| self.factors.size(own[dim])));
        let size = lengths.iter().copied().fold(start, gcd).max(1);
        let unit = self.factors.add(size);
        for (own, length) in all.iter().zip(lengths).filter(|it| it.1 > 0) {
            let count = self.factors.add(length / size);
            self.factors.keep(count);
            self.factors.equate(&[own[dim]], &[count, unit]);
            self.tie_each(own, all[0], Some(dim));
        }
        unit
    }

    /// Dimensions with one label are one. One without a label is taken for any other of its size.
    fn tie_call(
        &mut self,
        site: Site<'_>,
        operands: &[Dims],
        results: &[Dims],
    ) -> Vec<(usize, i64, Factor)> {
        let labels = mapping(site).map_or(Vec::new(), |it| {
            let results = it.results.into_iter().map(Option::unwrap_or_default);
            it.operands.into_iter().chain(results).collect()
        });
        let mut all = Vec::<(Factor, i64, Option<usize>)>::new();
        for (place, own) in operands.iter().chain(results).enumerate() {
            let label = |dim: usize| *labels.get(place)?.get(dim)?;
            let each = own.iter().enumerate();
            all.extend(each.map(|(dim, &it)| (it, self.factors.size(it), label(dim))));
        }
        all.retain(|it| it.1 > 1 && site.node().target != Target::Input);
        for &(own, size, label) in &all {
            let is_tied = |it: &&(Factor, i64, Option<usize>)| match label {
                Some(_) => it.2 == label && it.1 % size == 0,
                None => it.1 == size,
            };
            for &(other, longer, _) in all.iter().filter(is_tied) {
                let count = self.factors.add(longer / size);
                self.factors.keep(count);
                self.factors.equate(&[other], &[own, count]);
            }
            // Positions may index a table, so its rows stay more than those.
            if label.is_none() && all.iter().filter(is_tied).count() == 1 && !operands.is_empty() {
                self.factors.favour(own);
            }
        }
        let size = |(place, value, is_whole): (usize, f64, bool)| {
            let is_size = is_whole || site.operator.is_some_and(|it| it.packet() == "aten.arange");
            let own = all.iter().find(|it| it.2.is_none() && it.1 as f64 == value);
            Some((place, 1, own.filter(|it| is_size && it.1 > SMALL)?.0))
        };
        let starts_later = site
            .arg("start")
            .and_then(number)
            .is_some_and(|it| it != 0.0);
        match starts_later {
            true => all.iter().for_each(|it| self.factors.keep(it.0)),
            false => return literals(site).into_iter().filter_map(size).collect(),
        }
        Vec::new()
    }

    fn literals_of(&self, results: &[NodeId]) -> BTreeSet<Literal> {
        let mut all = BTreeSet::new();
        for id in self.whole.needed(results.iter().copied()) {
            let (site, written) = (self.whole.site(id), self.written.get(&id));
            let first = site.tensor_at(0).or(site.value().as_tensor());
            for (place, value, is_whole) in literals(site) {
                if written.is_none_or(|it| it.iter().all(|own| own.0 != place)) {
                    all.insert(Literal {
                        bits: value.to_bits(),
                        is_position: is_whole || first.is_some_and(|ty| ty.dtype.is_integral()),
                    });
                }
            }
        }
        all
    }

    /// A number that only one side has may stand for a size there, as an offset or a count does. That size then stays.
    fn keep_written_sizes(&mut self, sides: &[Vec<NodeId>; 2], ranks: usize) {
        let value = |it: &Literal| f64::from_bits(it.bits);
        let is_whole = |it: f64| it > 0.5 && it < 1e12 && (it - it.round()).abs() < 1e-4;
        let both = sides.each_ref().map(|results| self.literals_of(results));
        self.hides_nothing =
            (both.iter().flatten()).all(|it| !it.is_position || value(it) <= SMALL as f64);
        for (ours, theirs) in [(&both[0], &both[1]), (&both[1], &both[0])] {
            for literal in ours - theirs {
                let own = value(&literal).abs();
                // Each side divides by a count, and one is off by a group's size at any size.
                let is_off = |other: &Literal| {
                    let ratio = (value(other).abs() / own).max(own / value(other).abs());
                    !other.is_position && is_whole(ratio) && ratio < ranks as f64 + 0.5
                };
                let meanings = match literal.is_position {
                    true => vec![own - 1.0, own, own + 1.0],
                    false if (theirs - ours).iter().any(is_off) => continue,
                    false => [1, -1, 2, -2].map(|it| own.powi(it)).into(),
                };
                self.factors
                    .keep_where(|size| meanings.iter().any(|it| is_whole(it / size as f64)));
            }
        }
    }

    /// With no factor past `most` unless it has to stay, and each node's copy. `None` if the calls do not fit those sizes.
    pub(super) fn at(&self, most: i64) -> Option<(Tape, FxHashMap<NodeId, NodeId>)> {
        let (mut tape, mut copies) = (Tape::new(false), FxHashMap::default());
        for &id in &self.order {
            let site = self.whole.site(id);
            let shape =
                |dims: &Dims| Vec::from_iter(dims.iter().map(|&it| self.factors.shrunk(it, most)));
            let mut node = site.node().clone();
            node.map_operands(|operand| copies[&operand]);
            let (written, mut place) = (self.written.get(&id).map_or(&[][..], |it| it), 0);
            let keywords = node.keywords.values_mut().map(|it| &mut it.value);
            for arg in node.args.iter_mut().chain(keywords) {
                each_leaf(arg, &mut |leaf| {
                    if let Some(&(_, count, factor)) = written.iter().find(|it| it.0 == place) {
                        *leaf = (count * self.factors.shrunk(factor, most)).into();
                    }
                    place += 1;
                });
            }
            tape.name = node.name.clone();
            let copy = match node.target {
                Target::Input => {
                    let ty = resized(site.value().as_tensor()?, &shape(&self.dims[&id][0]));
                    tape.input(node.name(), ty.into())
                }
                Target::GetItem => {
                    tape.item(node.args[0].as_node()?, node.args[1].as_int()? as usize)
                }
                _ => tape.typed(node, site.operator?)?,
            };
            let found = items(tape.value(copy)).iter();
            found
                .map(|it| sizes(it).unwrap_or_default())
                .eq(self.dims[&id].iter().map(shape))
                .then(|| copies.insert(id, copy))?;
        }
        Some((tape, copies))
    }
}

fn each_leaf(arg: &mut Arg, visit: &mut impl FnMut(&mut Arg)) {
    match &mut arg.kind {
        ArgKind::List(items) | ArgKind::Tuple(items) => {
            items.iter_mut().for_each(|item| each_leaf(item, visit))
        }
        _ => visit(arg),
    }
}
