//! Proves values equal. Start at [`Algebra::meaning`], which gives a call's results as views of terms.
//!
//! Floats count as real numbers, so a cast between two of them changes nothing. Equal views are a proof; unequal
//! ones show nothing.

mod functions;
mod layout;
mod pieces;
mod polynomial;
mod primitives;
mod terms;
mod views;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use self::functions::kind_of;
pub(super) use self::layout::{Layout, row_major};
use self::primitives::Reading;
use self::terms::{Term, Terms};
pub(super) use self::terms::{TermId, View};
pub(super) use self::views::viewed;
use super::program::{Symbols, Token, spell_call};
use crate::base::limits;
use crate::engines::rules::{Definition, definition};
use crate::infer::typed::site::results;
use crate::infer::{Site, Typed};
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{NodeId, Target};
use crate::ops::facts::values::Flow;

/// One for each item of a tuple, or else one.
pub(super) type Views = SmallVec<[View; 1]>;

/// What was needed to say what a call means.
#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    pub(super) rules: Vec<&'static str>,
    /// Whether it is more than views, sums and products.
    pub(super) has_functions: bool,
}

pub(super) struct Algebra<'a> {
    terms: Terms,
    symbols: &'a Symbols,
    definitions: FxHashMap<Vec<Token>, Option<Rc<Defined>>>,
    decided: FxHashMap<[View; 2], bool>,
    usage: Usage,
}

/// A definition, with the place among a call's operands of each of its inputs.
struct Defined {
    definition: Definition,
    places: Vec<usize>,
}

type Operands<'o> = &'o dyn Fn(NodeId) -> &'o [View];

impl<'a> Algebra<'a> {
    /// Constants count as equal if they round to the same `f32`, unless something `is_double`.
    pub(super) fn new(symbols: &'a Symbols, is_double: bool) -> Algebra<'a> {
        Algebra {
            terms: Terms::new(if is_double { 1e-15 } else { 6e-8 }),
            symbols,
            definitions: FxHashMap::default(),
            decided: FxHashMap::default(),
            usage: Usage::default(),
        }
    }

    /// Terms from this one on are yet to be made.
    pub(super) fn next_term(&self) -> TermId {
        self.terms.next()
    }

    pub(super) fn equal(&mut self, a: &[View], b: &[View]) -> bool {
        let equal = |(a, b): (&View, &View)| {
            let share = if self.terms.look_alike(a, b) { 1 } else { 20 };
            let known = self.decided.get(&[a.clone(), b.clone()]).copied();
            let is_equal = known.unwrap_or_else(|| self.terms.equal(a, b, share));
            self.decided.insert([a.clone(), b.clone()], is_equal);
            is_equal
        };
        a.len() == b.len() && a.iter().zip(b).all(equal)
    }

    /// `identity` tells apart calls that are alike but are no function of their operands, and is otherwise empty.
    pub(super) fn meaning(
        &mut self,
        site: Site<'_>,
        identity: &[Token],
        operands: Operands<'_>,
    ) -> (Views, Usage) {
        let views = match identity {
            [] => self.of_call(site, operands, 0),
            _ => self.uninterpreted(site, identity, operands),
        };
        (views, std::mem::take(&mut self.usage))
    }

    fn of_call(&mut self, site: Site<'_>, operands: Operands<'_>, depth: usize) -> Views {
        if let Some(item) = self.item(site, operands) {
            return smallvec![item];
        }
        let is_plain = |site: Site<'_>| self.symbols.is_plain(site.value());
        let can_read = site.operator.is_some()
            && site.higher_order().is_none()
            && is_plain(site)
            && site.operands().all(is_plain);
        let first = |id: NodeId| operands(id).first().cloned();
        let read = can_read.then(|| {
            (self.reading(site, &first).primitive())
                .or_else(|| self.defined(site, operands, depth))
                .or_else(|| self.reading(site, &first).pointwise())
        });
        let views = (read.flatten()).unwrap_or_else(|| self.uninterpreted(site, &[], operands));
        views
            .into_iter()
            .map(|view| self.terms.settle(view))
            .collect()
    }

    fn reading<'r>(
        &'r mut self,
        site: Site<'r>,
        operands: &'r dyn Fn(NodeId) -> Option<View>,
    ) -> Reading<'r> {
        Reading {
            terms: &mut self.terms,
            has_functions: &mut self.usage.has_functions,
            site,
            operands,
        }
    }

    fn item(&self, site: Site<'_>, operands: Operands<'_>) -> Option<View> {
        let (Target::GetItem, [tuple, index]) = (&site.node().target, site.node().args()) else {
            return None;
        };
        let Value::Tuple(items) = site.value_of(tuple) else {
            return None;
        };
        let index = usize::try_from(index.as_int()?).ok()?;
        items.get(index)?.as_tensor()?;
        operands(tuple.as_node()?).get(index).cloned()
    }

    fn defined(&mut self, site: Site<'_>, operands: Operands<'_>, depth: usize) -> Option<Views> {
        let ids = site.node().operands();
        let place = |id: NodeId| ids.iter().position(|&own| own == id);
        let mut key = Vec::new();
        spell_call(site, &mut key, &mut |id, key| {
            key.extend(place(id).map(Token::Place));
            Token::spell_type(site.with(id).value(), key);
        });
        let defined = self.definitions.entry(key).or_insert_with(|| {
            let definition = definition(site)?;
            let places = definition
                .operands
                .iter()
                .map(|&id| place(id))
                .collect::<Option<_>>()?;
            Some(Rc::new(Defined { definition, places }))
        });
        let defined = defined
            .clone()
            .filter(|_| depth < limits::DEFINITION_DEPTH)?;
        let Definition {
            graph,
            inference,
            rule,
            ..
        } = &defined.definition;
        self.usage.rules.push(rule);

        let (mut values, mut places) =
            (vec![Views::new(); graph.id_bound()], defined.places.iter());
        for step in Typed::new(graph, inference).sites() {
            values[step.id.index()] = match step.node().target {
                Target::Input => operands(ids[*places.next()?]).into(),
                Target::Output => break,
                _ => self.of_call(step, &|id| &values[id.index()], depth + 1),
            };
        }
        let result = |(index, wanted): (usize, &Value)| {
            let id = results(graph).get(index)?.as_node()?;
            let (own, wanted) = (inference.value(id).as_tensor()?, wanted.as_tensor()?);
            let fits = own.numel() == wanted.numel() && kind_of(own.dtype) == kind_of(wanted.dtype);
            values[id.index()].first().filter(|_| fits).cloned()
        };
        let found = Vec::from_iter(items_of(site.value()).iter().enumerate().map(result));
        if found.iter().all(Option::is_some) {
            return found.into_iter().collect();
        }
        let others = self.uninterpreted(site, &[], operands);
        Some(
            (found.into_iter().zip(others))
                .map(|(own, other)| own.unwrap_or(other))
                .collect(),
        )
    }

    fn uninterpreted(
        &mut self,
        site: Site<'_>,
        identity: &[Token],
        operands: Operands<'_>,
    ) -> Views {
        self.usage.has_functions |= site.node().target.is_call();
        let reads_bits = site
            .operator
            .is_none_or(|it| it.flow() == Some(Flow::Reinterprets));
        let (mut name, mut views) = (identity.to_vec(), Vec::new());
        spell_call(site, &mut name, &mut |id, name| {
            let value = site.with(id).value();
            match value {
                &Value::Int(size) if self.symbols.is_plain(value) => {
                    return name.push(Token::Size(size));
                }
                Value::Tensor(ty) if self.symbols.is_plain(value) => {
                    name.push(if reads_bits {
                        Token::DType(ty.dtype)
                    } else {
                        kind_of(ty.dtype)
                    });
                    name.extend(ty.shape().iter().copied().map(Token::Size));
                }
                _ => {}
            }
            name.push(Token::Place(views.len()));
            views.extend_from_slice(operands(id));
        });
        let call = self
            .terms
            .view(Term::Call(name, views), Layout::identity(Dim::ONE));
        let item = |(index, value): (usize, &Value)| {
            // No layout of a value is ever read unless its type is plain.
            let ty = value.as_tensor().filter(|_| self.symbols.is_plain(value));
            let layout = Layout::identity(ty.map_or(Dim::ONE, |ty| ty.numel()));
            self.terms.view(
                Term::Call(vec![Token::Place(index)], vec![call.clone()]),
                layout,
            )
        };
        items_of(site.value())
            .iter()
            .enumerate()
            .map(item)
            .collect()
    }
}

fn items_of(value: &Value) -> &[Value] {
    match value {
        Value::Tuple(items) if !items.is_empty() => items,
        _ => std::slice::from_ref(value),
    }
}
