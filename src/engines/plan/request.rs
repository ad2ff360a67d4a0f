//! What a handler sees of one scope on one rank, and how it answers.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::field::{Field, PlanError};
use super::reading::Plan;
use super::usage::Usage;
use crate::engines::binding::{Supply, is_cond, symbols_of};
use crate::engines::cost::Phase;
use crate::infer::Site;
use crate::infer::typed::site::SiteKey;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;

/// What has been supplied on one rank so far, and by whom.
#[derive(Default)]
pub(super) struct Ledger {
    pub(super) supply: Supply,
    /// The place in the plan that each symbol's value is from.
    pub(super) givers: FxHashMap<String, String>,
    pub(super) deciders: FxHashMap<SiteKey, PlanError>,
    /// Expressions that must come to a value once their symbols have theirs.
    pub(super) promises: Vec<(Dim, i64, PlanError)>,
    /// For each symbol of the graphs, the first node that has it.
    pub(super) makers: FxHashMap<&'static str, SiteKey>,
    pub(super) usage: Usage,
}

/// One rule, applied to one scope of one rank's graph.
pub struct Request<'r, 'a> {
    pub(super) plan: &'r Plan,
    pub(super) ledger: &'r mut Ledger,
    pub(super) rank: usize,
    pub(super) scope: &'a str,
    pub(super) phase: Phase,
    pub(super) nodes: &'r [Site<'a>],
    /// The names in all the scopes of a rule that is not optional. Only the request for its first scope has them.
    pub(super) all_names: Option<FxHashSet<&'a str>>,
    pub(super) values: Vec<(String, String)>,
    pub(super) optional: bool,
    /// Why the rule has had nothing to do here.
    pub(super) idle: Option<&'static str>,
}

impl<'r, 'a> Request<'r, 'a> {
    /// The rank, among all.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The scope that the rule has matched.
    pub fn scope(&self) -> &'a str {
        self.scope
    }

    /// The graph that the scope is in.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The nodes that the rule governs, in order, those of subgraphs included.
    pub fn nodes(&self) -> &'r [Site<'a>] {
        self.nodes
    }

    /// What a size comes to, with the values that have been supplied so far.
    pub fn value(&self, size: Dim) -> Option<i64> {
        self.ledger.supply.size(size).as_int()
    }

    /// The rank's place in a group, and the group's size.
    ///
    /// # Errors
    /// At `blame`, if the plan does not put the rank in that group.
    pub fn place_in(&self, group: &str, blame: &Field) -> Result<(usize, usize), PlanError> {
        self.plan
            .groups
            .place(group, self.rank, self.plan.world_size())
            .map_err(|problem| blame.error(problem.to_string()))
    }

    /// Says that `size`, which is most often a symbol, is `value`, on the word of `giver`.
    ///
    /// # Errors
    /// If it already has another value.
    pub fn bind(&mut self, size: Dim, value: i64, giver: &Field) -> Result<(), PlanError> {
        let (rank, open) = (self.rank, self.ledger.supply.size(size));
        match (open.as_int(), Supply::solution(&Value::Int(open), value)) {
            (Some(earlier), _) if earlier != value => {
                let givers = size
                    .symbols()
                    .into_iter()
                    .filter_map(|name| self.ledger.givers.get(name))
                    .next();
                return Err(giver.error(match givers {
                    Some(other) => {
                        format!("on rank {rank} this makes {size} = {value}, but {other} makes it {earlier}")
                    }
                    None => format!("on rank {rank} this gives {value} for what the graph has as {earlier}"),
                }));
            }
            (None, Some((name, solved))) => {
                self.ledger.supply.symbols.insert(name.into(), solved);
                self.ledger.givers.insert(name.into(), giver.place.clone());
            }
            (None, None) => self.ledger.promises.push((
                size,
                value,
                giver.error(format!("on rank {rank} this makes {size} = {value}")),
            )),
            _ => {}
        }
        self.idle = None;
        Ok(())
    }

    /// Says which way a `cond` goes. `node` is the `cond`, its predicate, or any other boolean.
    ///
    /// # Errors
    /// If that is already decided the other way, or if the node decides nothing.
    pub fn decide(&mut self, node: Site<'a>, truth: bool, giver: &Field) -> Result<(), PlanError> {
        let is_its_cond = |site: &Site<'_>| {
            is_cond(*site)
                && (site.id == node.id || site.at(0).and_then(|arg| arg.as_node()) == Some(node.id))
        };
        let conds: Vec<Site<'a>> = match node.higher_order() {
            Some(_) => [node].into_iter().filter(is_its_cond).collect(),
            None => node.users().filter(is_its_cond).collect(),
        };
        let predicate = conds
            .first()
            .and_then(|cond| cond.operand(cond.at(0)?))
            .unwrap_or(node);
        match Supply::solution(predicate.value(), i64::from(truth)) {
            Some((name, value)) if is_boolean_item(predicate) => {
                self.bind(Dim::symbol(name), value, giver)?
            }
            _ if conds.is_empty() => {
                let name = node.node().name();
                return Err(giver.error(format!(
                    "`{name}` is {}, and neither a `cond`, its predicate nor a boolean item",
                    node.value()
                )));
            }
            _ => {}
        }
        for cond in conds {
            let claim = giver.error(format!("this makes `{}` {truth}", cond.node().name()));
            if self.ledger.supply.decisions.insert(cond.key(), truth) == Some(!truth) {
                let other = self
                    .ledger
                    .deciders
                    .get(&cond.key())
                    .map_or("the graph", |earlier| &earlier.place);
                return Err(giver.error(format!(
                    "{}, but {other} makes it {}",
                    claim.message, !truth
                )));
            }
            self.ledger.deciders.insert(cond.key(), claim);
        }
        self.idle = None;
        Ok(())
    }

    /// Adds a value to what the report shows for this rule.
    pub fn record(&mut self, name: &str, value: impl fmt::Display) {
        self.values.push((name.into(), value.to_string()));
        self.idle = None;
    }

    /// Says whether an entry of the rule's inputs was of use here. One that is of none on any rank is an error.
    pub(super) fn note_use(&mut self, entry: &Field, is_used: bool) {
        if !self.optional {
            self.ledger.usage.note(entry, is_used, || {
                "no node in the rule's scopes reads this, on any rank".into()
            });
        }
    }

    /// Judges the rule's entries once, and not in each of its scopes. One with a name is of use if a node has it,
    /// and any other only once [`Request::note_use`] says so.
    pub(super) fn note_entries<'e>(
        &mut self,
        entries: impl Iterator<Item = (&'e Field, Option<&'e str>)>,
    ) {
        let Some(names) = self.all_names.take() else {
            return;
        };
        for (entry, name) in entries {
            match name {
                Some(name) => self.ledger.usage.note_name(entry, name, &names, || {
                    format!("no rank has a node called `{name}` in the rule's scopes")
                }),
                None => self.note_use(entry, false),
            }
        }
    }

    /// Binds the symbol that `name` names, if the graphs have it.
    pub(super) fn bind_named(&mut self, name: &Field, value: i64) -> Result<(), PlanError> {
        let symbol = self
            .ledger
            .makers
            .get_key_value(name.text()?)
            .map(|(&symbol, _)| symbol);
        self.note_use(name, symbol.is_some());
        symbol.map_or(Ok(()), |symbol| self.bind(Dim::symbol(symbol), value, name))
    }

    /// Those of `names` whose symbols first appear in this scope.
    pub(super) fn made_here<'f>(&self, names: &'f [Field]) -> Vec<&'f Field> {
        let is_made =
            |site: &Site<'_>, name: &&str| self.ledger.makers.get(name) == Some(&site.key());
        let made: FxHashSet<&str> = self
            .nodes
            .iter()
            .flat_map(|site| {
                symbols_of(site.value())
                    .into_iter()
                    .filter(|name| is_made(site, name))
                    .collect::<Vec<_>>()
            })
            .collect();
        names
            .iter()
            .filter(|name| name.text().is_ok_and(|name| made.contains(name)))
            .collect()
    }
}

impl fmt::Debug for Request<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Request {
            rank, scope, phase, ..
        } = self;
        f.debug_struct("Request")
            .field("rank", rank)
            .field("scope", scope)
            .field("phase", phase)
            .finish_non_exhaustive()
    }
}

/// Whether a node is an element of a boolean tensor, and so has a symbol of its own, unlike a comparison of sizes.
fn is_boolean_item(site: Site<'_>) -> bool {
    matches!(site.value(), Value::Condition(_))
        && site
            .at(0)
            .is_some_and(|arg| site.value_of(arg).as_tensor().is_some())
}
