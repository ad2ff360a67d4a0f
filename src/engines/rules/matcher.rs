//! Lays a pattern over a graph, by what its calls mean. Start at [`Matcher::attempts`].

use std::ops::ControlFlow;

use super::compare::{equal, integer};
use super::obstacle::{Cause, Obstacle};
use super::pattern::Pattern;
use super::spelling::permutation;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::infer::{Site, Typed};
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};
use crate::ops::{Base, Operator, Parameter};

static OFF: Arg = Arg {
    kind: ArgKind::Bool(false),
    span: Span::NONE,
};

#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub(super) pattern: &'a Pattern,
    /// In ATen calls.
    pub(super) typed: Typed<'a>,
    /// The same graph before it was lowered. Its nodes have the same ids.
    pub(super) written: &'a Graph,
    /// How many obstacles an attempt may have. With any, it is a near miss.
    pub(super) tolerance: usize,
}

/// One way to lay the pattern over the graph. Its tables go by the ids of the pattern's nodes.
#[derive(Clone)]
pub(super) struct Attempt<'a> {
    pub(super) parameters: Vec<Option<&'a Arg>>,
    pub(super) calls: Vec<Option<NodeId>>,
    /// The aliases and the steps of lowered calls that lie within the match.
    pub(super) passed: Vec<NodeId>,
    /// The arguments that must have the value of an expression.
    pub(super) deferred: Vec<Goal<'a>>,
    pub(super) obstacles: Vec<Obstacle<'a>>,
    goals: Vec<Goal<'a>>,
}

/// An argument of the pattern, which is to match one of the graph.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub(super) wanted: &'a Arg,
    pub(super) found: &'a Arg,
    /// The call that has `found`, and its name for it.
    pub(super) call: NodeId,
    pub(super) parameter: &'a str,
    pub(super) reading: Reading<'a>,
}

/// Which other spellings an argument has.
#[derive(Clone, Copy)]
pub(super) enum Reading<'a> {
    Plain,
    /// Axes of a tensor of this rank, which may count from the end.
    Axes(i64),
    /// The sizes of a view, where `-1` stands for one of these.
    Sizes(&'a [Dim]),
}

impl Reading<'_> {
    /// Whether two arguments in one graph say the same.
    pub(super) fn equal(self, a: &Arg, b: &Arg, values: &crate::infer::Inference) -> bool {
        match (
            self,
            integer(a, values).zip(integer(b, values)),
            a.items().zip(b.items()),
        ) {
            (_, _, Some((ours, theirs))) if ours.len() == theirs.len() => {
                (ours.iter().zip(theirs).enumerate())
                    .all(|(index, (a, b))| self.item(index).equal(a, b, values))
            }
            (Reading::Axes(rank), Some((a, b)), _) => {
                [0, rank, -rank].iter().any(|&turn| a == b + turn)
            }
            (Reading::Sizes(&[size]), Some((a, b)), _) => [a, b]
                .iter()
                .all(|own| own.is(-1) || own.equals(size).is_yes()),
            _ => equal(a, b, values).is_yes(),
        }
    }

    fn item(self, index: usize) -> Self {
        match self {
            Reading::Sizes(sizes) => sizes
                .get(index..=index)
                .map_or(Reading::Plain, Reading::Sizes),
            other => other,
        }
    }
}

impl<'a> Goal<'a> {
    pub(super) fn obstacle(self) -> Obstacle<'a> {
        Obstacle {
            node: self.call,
            span: self.wanted.span,
            cause: Cause::Argument {
                parameter: self.parameter,
                wanted: self.wanted,
                found: self.found,
            },
        }
    }
}

impl<'a> Matcher<'a> {
    /// Shows `visit` each way to lay the pattern's last result on `root`, until it breaks off.
    pub(super) fn attempts<T>(
        self,
        root: NodeId,
        mut visit: impl FnMut(Attempt<'a>) -> ControlFlow<T>,
    ) -> Result<Option<T>, Diagnostic> {
        if self.tolerance == 0 && !self.may_be(self.pattern.root, self.typed.site(root)) {
            return Ok(None);
        }
        let parts = self.pattern.parts.len();
        let empty = Attempt {
            parameters: vec![None; parts],
            calls: vec![None; parts],
            passed: Vec::new(),
            deferred: Vec::new(),
            obstacles: Vec::new(),
            goals: Vec::new(),
        };
        let (mut pending, mut tries) = (Vec::new(), 0);
        self.enter(empty, self.pattern.root, root, &mut pending);
        while let Some(mut attempt) = pending.pop() {
            let waiting = pending.len();
            let is_open = |id: &&NodeId| attempt.calls[id.index()].is_none();
            let result = self.pattern.results.iter().find(is_open);
            match (attempt.goals.pop(), result) {
                _ if attempt.obstacles.len() > self.tolerance => {}
                (Some(goal), _) => self.pursue(attempt, goal, &mut pending),
                (None, Some(&result)) => {
                    for node in self
                        .places_for(result, &attempt)
                        .into_iter()
                        .rev()
                        .take(limits::MATCH_TRIES + 2)
                    {
                        self.enter(attempt.clone(), result, node, &mut pending);
                    }
                }
                (None, None) => {
                    if let ControlFlow::Break(found) = visit(attempt) {
                        return Ok(Some(found));
                    }
                }
            }
            tries += (pending.len() - waiting).saturating_sub(1);
            if tries > limits::MATCH_TRIES {
                let (name, limit) = (self.typed.graph[root].name(), limits::MATCH_TRIES);
                let message =
                    format!("a pattern can be tried in more than {limit} ways at `{name}`");
                return Err(Diagnostic::new(Code::LimitExceeded, message)
                    .label(
                        self.pattern.graph[self.pattern.root].span(),
                        "in the pattern that ends here",
                    )
                    .with_help("divide it into smaller patterns"));
            }
        }
        Ok(None)
    }

    /// A call of the pattern as one of the operator that `site` calls, or of another spelling of that.
    fn spelling(self, part: NodeId, site: Site<'a>) -> Option<(&'static Operator, &'a Node)> {
        let called = site.operator.filter(|_| site.higher_order().is_none());
        let own = &self.pattern.graph[part];
        let declared =
            called.filter(|called| called.is_declared() && own.target == site.node().target);
        let spellings = self
            .pattern
            .part(part)
            .map_or(&[][..], |part| &part.spellings);
        let called = called.filter(|_| !spellings.is_empty());
        let exact = called.and_then(|called| {
            spellings
                .iter()
                .find(|(wanted, _)| wanted.name == called.name)
        });
        let spelt = exact.or_else(|| {
            spellings
                .iter()
                .find(|(wanted, _)| called.is_some_and(|called| spells(wanted, called, site)))
        });
        spelt
            .map(|(wanted, node)| (*wanted, node))
            .or(declared.map(|called| (called, own)))
    }

    /// The one goal that is left where both calls put the axes of their operand in the same order.
    fn reordering(self, part: NodeId, site: Site<'a>) -> Option<Goal<'a>> {
        let (operator, node) = self.pattern.part(part)?.spellings.first()?;
        let rank = site
            .operator
            .filter(|called| called.returns_view())
            .and(site.tensor_at(0))?
            .rank();
        let wanted = permutation(operator, |index| node.args.get(index), rank)?;
        let is_same = wanted == permutation(site.operator?, |index| site.at(index), rank)?;
        is_same.then_some(plain(site.id, "", node.args.first()?, site.at(0)?))
    }

    /// The node as it was written, if that has the very target of the pattern's call.
    fn as_written(self, part: NodeId, site: Site<'a>) -> Option<&'a Node> {
        let written = self
            .written
            .contains(site.id)
            .then(|| &self.written[site.id]);
        let nodes = written.into_iter().chain([site.node()]);
        nodes
            .into_iter()
            .find(|node| node.target == self.pattern.graph[part].target)
    }

    pub(super) fn may_be(self, part: NodeId, site: Site<'a>) -> bool {
        self.spelling(part, site).is_some()
            || self.reordering(part, site).is_some()
            || self.as_written(part, site).is_some()
    }

    /// Lays a call of the pattern on a node, in each way that it may fit. The first way is the last in `pending`.
    fn enter(
        self,
        mut attempt: Attempt<'a>,
        part: NodeId,
        id: NodeId,
        pending: &mut Vec<Attempt<'a>>,
    ) {
        let (site, own) = (self.typed.site(id), &self.pattern.graph[part]);
        attempt.calls[part.index()] = Some(id);
        let mut ways = Vec::from_iter(self.reordering(part, site).map(|goal| vec![goal]));
        if let Some((operator, node)) = self.spelling(part, site).filter(|_| ways.is_empty()) {
            let goals = by_schema(operator, node, site);
            let is_unscaled = site
                .arg("alpha")
                .is_none_or(|alpha| alpha.as_int() == Some(1));
            let swapped = (operator.commutes() && is_unscaled && goals[0].found != goals[1].found)
                .then(|| {
                    let mut swapped = goals.clone();
                    (swapped[0].found, swapped[1].found) = (goals[1].found, goals[0].found);
                    swapped
                });
            ways.extend([goals].into_iter().chain(swapped));
        }
        if ways.is_empty() {
            let written = self.as_written(part, site);
            ways.extend(written.and_then(|node| by_position(own, node, id)));
            if ways.is_empty() {
                attempt.obstacles.push(Obstacle {
                    node: id,
                    span: own.span(),
                    cause: Cause::Operator,
                });
                ways.push(by_operands(own, site));
            } else {
                let earlier =
                    std::iter::successors(Some(id), |&step| self.typed.graph.previous(step));
                attempt.passed.extend(
                    earlier
                        .skip(1)
                        .take_while(|&step| !self.written.contains(step)),
                );
            }
        }
        for (mut attempt, goals) in vec![attempt; ways.len()].into_iter().zip(ways).rev() {
            attempt.goals.extend(goals.into_iter().rev());
            pending.push(attempt);
        }
    }

    fn pursue(self, mut attempt: Attempt<'a>, mut goal: Goal<'a>, pending: &mut Vec<Attempt<'a>>) {
        let wanted = goal.wanted.as_node();
        while let Some(alias) = goal
            .found
            .as_node()
            .filter(|&id| self.typed.graph[id].target == Target::Alias)
        {
            goal.found = &self.typed.graph[alias].args[0];
            if wanted.is_some_and(|part| self.pattern.part(part).is_some()) {
                attempt.passed.push(alias);
            }
        }
        let found = goal.found.as_node().map(|id| self.typed.site(id));
        match wanted.map(|id| (id, self.pattern.part(id), attempt.calls[id.index()])) {
            None => self.descend(&mut attempt, goal),
            Some((parameter, None, _)) => {
                let first = *attempt.parameters[parameter.index()].get_or_insert(goal.found);
                if !goal.reading.equal(first, goal.found, self.typed.inference) {
                    let cause = Cause::Repeated {
                        first,
                        found: goal.found,
                    };
                    attempt.obstacles.push(Obstacle {
                        cause,
                        ..goal.obstacle()
                    });
                }
            }
            Some((_, _, Some(node))) if goal.found.as_node() == Some(node) => {}
            Some((_, _, Some(_))) => attempt.obstacles.push(goal.obstacle()),
            Some((part, ..)) => match found.filter(|&site| self.is_matched_as_call(part, site)) {
                Some(site) => return self.enter(attempt, part, site.id, pending),
                None if self.gives_tensors(part, goal) => attempt.obstacles.push(goal.obstacle()),
                None => attempt.deferred.push(goal),
            },
        }
        pending.push(attempt);
    }

    /// A size is matched by its value, since a graph has many ways to compute one.
    fn is_matched_as_call(self, part: NodeId, site: Site<'a>) -> bool {
        let reads_data = site
            .operator
            .is_some_and(|own| own.has_tag("data_dependent_output"));
        let is_size = match site.value() {
            Value::Tuple(items) => items.iter().all(Value::is_scalar),
            value => value.is_scalar() && !reads_data,
        };
        self.pattern.graph[part].target.is_call() && site.node().target.is_call() && !is_size
    }

    /// Whether the pattern has a call here that can only match a call, where others are worked out.
    fn gives_tensors(self, part: NodeId, goal: Goal<'a>) -> bool {
        let target = &self.pattern.graph[part].target;
        let is_tensor = goal
            .found
            .as_node()
            .is_some_and(|id| self.typed.inference.value(id).as_tensor().is_some());
        let mut spellings = self
            .pattern
            .part(part)
            .into_iter()
            .flat_map(|part| &part.spellings);
        let gives_tensor = |operator: &Operator| {
            operator
                .schema
                .results
                .iter()
                .any(|ty| ty.base == Base::Tensor)
        };
        match target {
            Target::GetItem => false,
            Target::Operator(_) => is_tensor,
            _ => {
                spellings.any(|(operator, _)| gives_tensor(operator))
                    && (is_tensor || target.overload().is_some())
            }
        }
    }

    /// For an argument of the pattern that is no node.
    fn descend(self, attempt: &mut Attempt<'a>, goal: Goal<'a>) {
        let parts = |arg: &'a Arg| match &arg.kind {
            ArgKind::Object(object) if object.keywords.is_empty() => Some(&object.args[..]),
            _ => arg.items(),
        };
        let is_object = |arg: &Arg| matches!(arg.kind, ArgKind::Object(_));
        let is_number = |arg: &Arg| arg.as_int().is_some();
        let pairs: Vec<(&Arg, &Arg)> = match (parts(goal.wanted), parts(goal.found)) {
            (Some(wanted), Some(found))
                if wanted.len() == found.len()
                    && is_object(goal.wanted) == is_object(goal.found) =>
            {
                wanted.iter().zip(found).collect()
            }
            // Where a schema has a list of integers, a lone one stands for each.
            (Some(wanted @ [_, ..]), None) if is_number(goal.found) => {
                wanted.iter().map(|own| (own, goal.found)).collect()
            }
            (None, Some(found @ [_, ..])) if is_number(goal.wanted) => {
                found.iter().map(|own| (goal.wanted, own)).collect()
            }
            (None, None)
                if goal
                    .reading
                    .equal(goal.wanted, goal.found, self.typed.inference) =>
            {
                return;
            }
            _ => return attempt.obstacles.push(goal.obstacle()),
        };
        let goals = pairs
            .into_iter()
            .enumerate()
            .map(|(index, (wanted, found))| Goal {
                wanted,
                found,
                reading: goal.reading.item(index),
                ..goal
            });
        attempt.goals.extend(goals.rev());
    }

    /// The nodes that a further result may lie on: those that follow from what is matched already.
    fn places_for(self, result: NodeId, attempt: &Attempt<'a>) -> Vec<NodeId> {
        let mut places: Vec<Option<Vec<NodeId>>> = Vec::new();
        for (part, node) in self.pattern.graph.nodes().take(result.index() + 1) {
            let bound = attempt.parameters[part.index()]
                .and_then(Arg::as_node)
                .or(attempt.calls[part.index()]);
            let anchors = node
                .operands()
                .into_iter()
                .filter_map(|operand| places[operand.index()].as_ref());
            let readers = anchors.min_by_key(|nodes| nodes.len()).map(|nodes| {
                let (mut readers, mut read) = (Vec::new(), nodes.clone());
                while let Some(id) = read.pop() {
                    for reader in self.typed.site(id).users() {
                        match reader.node().target {
                            Target::Alias => read.push(reader.id),
                            _ => readers.extend(self.may_be(part, reader).then_some(reader.id)),
                        }
                    }
                }
                readers.sort_unstable();
                readers.dedup();
                readers
            });
            places.push(bound.map(|id| vec![id]).or(readers));
        }
        let anywhere = || {
            self.typed
                .sites()
                .filter(|&site| self.may_be(result, site))
                .map(|site| site.id)
                .collect()
        };
        let mut places = places.pop().flatten().unwrap_or_else(anywhere);
        places.retain(|&id| !attempt.calls.contains(&Some(id)));
        places
    }
}

/// Whether a call of `called` is a way to write one of `wanted`.
fn spells(wanted: &Operator, called: &Operator, site: Site<'_>) -> bool {
    let takes_operands = |rank: usize| {
        let batch = |index| {
            site.tensor_at(index)
                .filter(|own| own.rank() == rank)
                .map(|own| &own.shape[..rank - 2])
        };
        batch(0).is_some() && batch(0) == batch(1)
    };
    wanted.name == called.name
        || (wanted.common_name() == called.common_name()
            && wanted.rank_of_matrices().is_none_or(takes_operands))
}

/// Pairs the arguments of a call of `operator` with those of `site`, whose schema may name them otherwise.
fn by_schema<'a>(operator: &'static Operator, node: &'a Node, site: Site<'a>) -> Vec<Goal<'a>> {
    let (ours, theirs) = (&operator.schema, &site.operator.unwrap_or(operator).schema);
    let goal = |parameter: &'static Parameter, wanted, found| Goal {
        wanted,
        found,
        call: site.id,
        parameter: parameter.name,
        reading: reading(parameter, site),
    };
    let (mut goals, mut unpaired) = (
        Vec::new(),
        Vec::from_iter(theirs.parameters.iter().enumerate().map(Some)),
    );
    for (index, parameter) in ours.parameters.iter().enumerate() {
        let is_renamed =
            |other: &&Parameter| other.default.is_none() && parameter.default.is_none();
        let place = theirs.position(parameter.name).or(theirs
            .parameters
            .get(index)
            .filter(is_renamed)
            .map(|_| index));
        let other = place.and_then(|place| unpaired[place].take());
        let default = parameter.default.as_ref().unwrap_or(&OFF);
        let found = other
            .and_then(|(place, _)| site.at(place))
            .unwrap_or(default);
        match node.args.get(index).or(node.keyword(parameter.name)) {
            None if says_nothing(parameter, found, site) => {}
            wanted => goals.push(goal(parameter, wanted.unwrap_or(default), found)),
        }
    }
    for (place, parameter) in unpaired.into_iter().flatten() {
        let found = site
            .at(place)
            .filter(|found| !says_nothing(parameter, found, site));
        goals.extend(
            found.map(|found| goal(parameter, parameter.default.as_ref().unwrap_or(&OFF), found)),
        );
    }
    goals
}

/// Whether this is one of the arguments that PyTorch spells out, though they leave the call as it is without them.
fn says_nothing(parameter: &Parameter, found: &Arg, site: Site<'_>) -> bool {
    match (parameter.name, &found.kind) {
        ("layout", ArgKind::Global(name)) => &**name == "torch.strided",
        ("pin_memory", ArgKind::Bool(false)) => true,
        ("memory_format", ArgKind::MemoryFormat(format)) => {
            format.torch_name() == "preserve_format"
        }
        ("device", &ArgKind::Device(device)) => site
            .tensor_at(0)
            .is_none_or(|own| own.device == Some(device)),
        _ => false,
    }
}

fn reading<'a>(parameter: &Parameter, site: Site<'a>) -> Reading<'a> {
    let result = site.value().as_tensor();
    let is_view = || {
        site.operator
            .is_some_and(|own| own.common_name() == "aten.view.default")
    };
    match (parameter.name, result) {
        ("dim" | "dims" | "dim0" | "dim1" | "start_dim" | "end_dim", _) => {
            let ranks = [site.tensor_at(0), result]
                .into_iter()
                .flatten()
                .map(TensorType::rank);
            ranks
                .max()
                .map_or(Reading::Plain, |rank| Reading::Axes(rank as i64))
        }
        ("size" | "shape", Some(result)) if is_view() => Reading::Sizes(result.shape()),
        _ => Reading::Plain,
    }
}

fn plain<'a>(call: NodeId, parameter: &'a str, wanted: &'a Arg, found: &'a Arg) -> Goal<'a> {
    Goal {
        wanted,
        found,
        call,
        parameter,
        reading: Reading::Plain,
    }
}

/// For a call that has no schema. `None` unless both are written with the same arguments.
fn by_position<'a>(ours: &'a Node, theirs: &'a Node, call: NodeId) -> Option<Vec<Goal<'a>>> {
    let named = ours
        .keywords()
        .map(|(name, wanted)| Some(plain(call, name, wanted, theirs.keyword(name)?)));
    let placed = ours
        .args
        .iter()
        .zip(&theirs.args)
        .map(|(wanted, found)| Some(plain(call, "", wanted, found)));
    let is_alike =
        (ours.args.len(), ours.keywords.len()) == (theirs.args.len(), theirs.keywords.len());
    is_alike.then(|| placed.chain(named).collect())?
}

/// Past a call that differs, a near miss goes on with the operands in their order.
fn by_operands<'a>(ours: &'a Node, site: Site<'a>) -> Vec<Goal<'a>> {
    let pairs = ours.args.iter().zip(&site.node().args);
    let nodes =
        pairs.filter(|(wanted, found)| wanted.as_node().is_some() && found.as_node().is_some());
    nodes
        .map(|(wanted, found)| plain(site.id, "", wanted, found))
        .collect()
}
