//! Calls that seed the generator, or save its state so that a backward can draw the same numbers again.

use super::draws::SEEDS;
use super::flatten::{Flattener, Followed, Frame, Held};
use crate::infer::Site;
use crate::infer::higher_order::HigherOrder;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Name, Node, Target};

/// The state that an input stands for, if the partitioner added it so that the backward can draw the same again.
pub(super) fn state_of(input: &str) -> Option<Held> {
    let number = ["fwd_rng_state_", "bwd_rng_state_"]
        .iter()
        .find_map(|prefix| input.strip_prefix(prefix))?;
    Some(Held::Literal(format!("generator {number}").as_str().into()))
}

impl Held {
    pub(super) fn as_state(&self) -> Option<&str> {
        match self {
            Held::Literal(Arg {
                kind: ArgKind::Str(name),
                ..
            }) => Some(&**name),
            _ => None,
        }
    }
}

impl Flattener<'_, '_> {
    /// Lowering drops a `manual_seed`, which has to keep its place.
    pub(super) fn reseeds(&mut self, frame: &Frame<'_, '_>) -> bool {
        let node = &frame.original.graph[self.place.node];
        let reseeds =
            matches!(&node.target, Target::Function(path) if path.ends_with(".manual_seed"));
        if reseeds && node.operands().is_empty() {
            let (kind, count) = (self.kind_of_call(false, true), self.draws.count as i64);
            let args = node.args.iter().cloned().chain([count.into()]);
            self.step(
                Node::new(node.name.clone(), node.target.clone(), Vec::from_iter(args)),
                None,
                Value::None,
                kind,
            );
        }
        reseeds
    }

    /// The result, if the call saves the generator's state or draws again from one that was saved.
    pub(super) fn with_state(
        &mut self,
        site: Site<'_>,
        held: &[Held],
        value: &Value,
    ) -> Followed<Option<Held>> {
        let (node, Some(operator)) = (site.node(), site.operator) else {
            return Ok(None);
        };
        let given = |arg: Option<&Arg>| held[arg?.as_node()?.index()].as_state().map(Name::from);
        let (state, value, saves) = match (HigherOrder::of(&node.target), value) {
            (Some(HigherOrder::RunAndSaveRngState), Value::Tuple(items)) if items.len() == 2 => (
                Some(format!("state {}", self.draws.states.len()).into()),
                &items[1],
                true,
            ),
            (Some(HigherOrder::RunWithRngState), _) => (given(node.args.first()), value, false),
            (Some(HigherOrder::GraphsafeRunWithRngState), _) => {
                (given(node.keyword("rng_state")), value, false)
            }
            _ => return Ok(None),
        };
        let Some(state) = state else {
            return Ok(None);
        };
        let (now, earlier) = (self.draws.count, self.draws.states.get(&state).cloned());
        if let Some((_, Some(seeds))) = earlier {
            return Ok(Some(seeds));
        }
        self.draws.count = earlier.as_ref().map_or(now, |&(count, _)| count);
        let arguments = self.arguments(site, operator, held)?;
        let result = self.apply(operator, arguments, value.clone())?;
        match earlier {
            Some(_) => self.draws.count = now,
            None => {
                _ = self.draws.states.insert(
                    state.clone(),
                    (now, (operator.packet() == SEEDS).then(|| result.clone())),
                )
            }
        }
        Ok(Some(if saves {
            Held::Tuple(vec![Held::Literal((&*state).into()), result])
        } else {
            result
        }))
    }
}
