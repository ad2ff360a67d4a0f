//! Calls that AOTAutograd wraps to make them functional, as the calls that they were. Only a schema says how.

use super::flatten::{Flattener, Followed, Held, Unfollowed};
use crate::infer::Site;
use crate::infer::higher_order::HigherOrder;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind};
use crate::ops::Operator;

impl Flattener<'_, '_> {
    /// The result, if the call is such a wrapper around a known operator.
    pub(super) fn unwrapped(
        &mut self,
        site: Site<'_>,
        held: &[Held],
        value: &Value,
    ) -> Followed<Option<Held>> {
        let (Some(operator), Value::Tuple(values)) =
            (site.operator.filter(|it| !it.hides_effects()), value)
        else {
            return Ok(None);
        };
        let (node, count) = (site.node(), operator.schema.results.len().max(1));
        let (arguments, before, after) = match HigherOrder::of(&node.target) {
            Some(HigherOrder::WithEffects) => {
                let token = self.held(node.args.first().ok_or(Unfollowed)?, held)?;
                (
                    self.arguments(site, operator, held)?,
                    vec![token],
                    Vec::new(),
                )
            }
            Some(HigherOrder::AutoFunctionalized) => {
                let (mut arguments, mut copies) =
                    (self.arguments(site, operator, held)?, Vec::new());
                for place in operator.written(|_| false) {
                    arguments[place] = copies.push_mut(self.copy_of(&arguments[place])?).clone();
                }
                (arguments, Vec::new(), copies)
            }
            Some(HigherOrder::AutoFunctionalizedV2)
                if let Some((arguments, copies)) = self.on_bases(site, operator, held)? =>
            {
                (arguments, Vec::new(), copies)
            }
            _ => return Ok(None),
        };
        let own = match values
            .get(before.len()..before.len() + count)
            .ok_or(Unfollowed)?
        {
            [only] => only.clone(),
            several => Value::tuple(several.iter().cloned()),
        };
        let result = self.apply(operator, arguments, own)?;
        let results = result.items().filter(|_| count > 1).unwrap_or(vec![result]);
        Ok(Some(Held::Tuple([before, results, after].concat())))
    }

    /// The arguments, and the copies of the bases among them. `None` if the call writes to a part of a base.
    fn on_bases(
        &mut self,
        site: Site<'_>,
        operator: &Operator,
        held: &[Held],
    ) -> Followed<Option<(Vec<Held>, Vec<Held>)>> {
        let node = site.node();
        let is_known = |name: &str| {
            operator.schema.position(name).is_some()
                || name == "_all_bases"
                || name.ends_with("_base_index")
                || name.ends_with("_alias")
        };
        let Some(bases) = node
            .keyword("_all_bases")
            .filter(|_| node.keywords().all(|(name, _)| is_known(name)))
        else {
            return Ok(None);
        };
        let bases = self.held(bases, held)?;
        let (copies, mut arguments) =
            (self.copy_of(&bases)?.items().ok_or(Unfollowed)?, Vec::new());
        for (index, parameter) in operator.schema.parameters.iter().enumerate() {
            arguments.push(
                match node
                    .keyword(&format!("_{}_base_index", parameter.name))
                    .map(Arg::kind)
                {
                    Some(&ArgKind::Int(base)) => {
                        copies.get(base as usize).ok_or(Unfollowed)?.clone()
                    }
                    Some(_) => Held::NONE,
                    None => self.held(site.at(index).ok_or(Unfollowed)?, held)?,
                },
            );
        }
        Ok(Some((arguments, copies)))
    }

    /// The same values in memory of their own.
    fn copy_of(&mut self, original: &Held) -> Followed<Held> {
        Ok(match original {
            Held::Literal(_) => original.clone(),
            Held::Tuple(items) => Held::Tuple(
                items
                    .iter()
                    .map(|item| self.copy_of(item))
                    .collect::<Followed<_>>()?,
            ),
            Held::Tensor(_) => {
                let step = self.read(original)?.as_node().ok_or(Unfollowed)?;
                Held::Tensor(self.memory.root(step))
            }
        })
    }
}
