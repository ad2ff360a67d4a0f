//! `moe_routing`: how many rows each rank sends to each expert, and the splits that follow from that.

use super::{Field, Handler, PlanError, Request};
use crate::base::limits;
use crate::base::wording::{count, list};
use crate::engines::distributed::collective::Collective;

/// The lists that `bind` can give to symbols.
const BINDABLE: [&str; 3] = ["local_expert_loads", "sent_loads", "received_loads"];

pub(super) struct Routing {
    /// Stands for the rule in messages.
    inputs: Field,
    experts: (usize, Field),
    path: Path,
    /// Tokens times top-k.
    rows: Option<i64>,
    /// For each of [`BINDABLE`], the names of its symbols.
    bind: [Option<Field>; 3],
}

enum Path {
    Balanced,
    Hotspot(usize),
    /// By source rank: its loads, their sum, and where they are written.
    Explicit(Vec<(Vec<i64>, i64, Field)>, Field),
}

impl Handler for Routing {
    fn paths() -> &'static [&'static str] {
        &["balanced", "hotspot", "explicit"]
    }

    fn new(path: Option<&str>, inputs: &Field) -> Result<Routing, PlanError> {
        let [_, tokens, top_k, bind, hotspot, loads] = inputs.fields([
            "num_experts",
            "tokens",
            "top_k",
            "bind",
            "hotspot_expert",
            "source_expert_loads",
        ])?;
        for (field, own) in [(hotspot, "hotspot"), (loads, "explicit")] {
            if let Some(field) = field.filter(|_| path != Some(own)) {
                return Err(field.error(format!("this belongs to the path `{own}`")));
            }
        }
        let number = inputs.required("num_experts")?;
        let experts = number.int_in(1..=limits::EXPERTS)?;
        let row = |row: &Field| {
            let loads: Vec<i64> = row
                .list()?
                .iter()
                .map(|load| load.int_in(0..=1 << 40))
                .collect::<Result<_, _>>()?;
            match loads.len() as i64 {
                length if length == experts => Ok((loads.clone(), loads.iter().sum(), row.clone())),
                length => Err(row.error(format!(
                    "expected a load for each of {}, but found {length}",
                    count(experts, "expert")
                ))),
            }
        };
        let path = match path {
            Some("hotspot") => {
                Path::Hotspot(inputs.required("hotspot_expert")?.int_in(0..=experts - 1)? as usize)
            }
            Some("explicit") => {
                let rows = inputs.required("source_expert_loads")?;
                Path::Explicit(
                    rows.list()?
                        .iter()
                        .map(row)
                        .collect::<Result<_, PlanError>>()?,
                    rows.clone(),
                )
            }
            _ => Path::Balanced,
        };
        let rows = match tokens.or(top_k) {
            Some(_) => Some(
                inputs.required("tokens")?.int_in(0..=1 << 40)?
                    * inputs.required("top_k")?.int_in(1..=experts)?,
            ),
            None => None,
        };
        let bind = bind.map_or(Ok([None; 3]), |bind| bind.fields(BINDABLE))?;
        for names in bind.iter().flatten() {
            names
                .list()?
                .iter()
                .try_for_each(|name| name.text().map(drop))?;
        }
        Ok(Routing {
            inputs: inputs.clone(),
            experts: (experts as usize, number.clone()),
            path,
            rows,
            bind: bind.map(Option::<&Field>::cloned),
        })
    }

    fn resolve(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError> {
        let mut has_dispatch = false;
        for site in request.nodes() {
            let Some(Collective {
                splits: Some([sent, received]),
                group,
                inputs,
                ..
            }) = Collective::of(*site)
            else {
                continue;
            };
            let rows = inputs
                .first()
                .and_then(|input| request.value(*input.as_ref()?.shape.first()?))
                .or(self.rows);
            // The way back has the dispatch's splits, which are resolved by then.
            let Some(rows) = rows.filter(|_| {
                sent.iter()
                    .chain(&received)
                    .any(|&split| request.value(split).is_none())
            }) else {
                continue;
            };
            let (name, ranks) = (site.node().name(), sent.len());
            if let Some(stated) = self.rows.filter(|&stated| stated != rows) {
                return Err(self.inputs.error(format!(
                    "`tokens` times `top_k` is {stated}, but `{name}` sends {rows} rows"
                )));
            }
            let place = match request.place_in(group.as_deref().unwrap_or("0"), &self.inputs) {
                Ok((place, size)) if size == ranks => place,
                Err(_) if ranks == request.plan.world_size() => request.rank(),
                Ok((_, size)) => {
                    let message = format!(
                        "`{name}` has splits for {ranks} ranks, but its group has {size}: see `world_size` and `groups`"
                    );
                    return Err(self.inputs.error(message));
                }
                Err(error) => return Err(error),
            };
            let values = self.route(request, place, ranks, rows, !has_dispatch)?;
            for (&split, &value) in sent
                .iter()
                .zip(&values[0])
                .chain(received.iter().zip(&values[1]))
            {
                request.bind(split, value, &self.inputs)?;
            }
            has_dispatch = true;
        }
        if has_dispatch {
            Ok(())
        } else {
            self.resolve_without_dispatch(request)
        }
    }
}

impl Routing {
    /// The rows that the rank at `source` sends to `expert`.
    fn load(&self, source: usize, expert: usize, rows: i64) -> i64 {
        let experts = self.experts.0 as i64;
        match &self.path {
            Path::Balanced => rows / experts + i64::from((expert as i64) < rows % experts),
            Path::Hotspot(hot) => rows * i64::from(expert == *hot),
            Path::Explicit(loads, _) => loads[source].0[expert],
        }
    }

    /// The input and the output splits of the rank at `place` among `ranks`, each of which sends `rows` rows.
    fn route(
        &self,
        request: &mut Request<'_, '_>,
        place: usize,
        ranks: usize,
        rows: i64,
        binds: bool,
    ) -> Result<[Vec<i64>; 2], PlanError> {
        self.require_fit(ranks, rows)?;
        let experts = self.experts.0;
        let own = experts / ranks;
        let total = |loads: &mut dyn Iterator<Item = i64>| loads.fold(0, i64::saturating_add);
        let sent: Vec<i64> = (0..experts)
            .map(|expert| self.load(place, expert, rows))
            .collect();
        let received: Vec<i64> = (0..experts)
            .map(|index| self.load(index / own, place * own + index % own, rows))
            .collect();
        let local: Vec<i64> = (0..own)
            .map(|expert| total(&mut received.iter().copied().skip(expert).step_by(own)))
            .collect();
        let splits = [&sent, &received].map(|loads| {
            loads
                .chunks(own)
                .map(|part| total(&mut part.iter().copied()))
                .collect::<Vec<_>>()
        });
        request.record("input_split_sizes", list(&splits[0]));
        request.record("output_split_sizes", list(&splits[1]));
        request.record(BINDABLE[0], list(&local));

        if binds {
            self.bind_loads(request, [local, sent, received])?;
        }
        Ok(splits)
    }

    /// The experts, and the loads if they are spelt out, must fit `ranks` ranks that send `rows` rows each.
    fn require_fit(&self, ranks: usize, rows: i64) -> Result<(), PlanError> {
        let (experts, number) = (self.experts.0, &self.experts.1);
        if !experts.is_multiple_of(ranks) {
            return Err(number.error(format!(
                "{} cannot be shared out evenly among {ranks} ranks",
                count(experts, "expert")
            )));
        }
        if let Path::Explicit(loads, field) = &self.path {
            if loads.len() != ranks {
                return Err(field.error(format!(
                    "expected a row for each of {}, but found {}",
                    count(ranks, "rank"),
                    loads.len()
                )));
            }
            if let Some((_, sum, row)) = loads.iter().find(|row| row.1 != rows) {
                return Err(row.error(format!(
                    "these add up to {sum}, but each rank sends {rows} rows"
                )));
            }
        }
        Ok(())
    }

    /// Gives the symbols in `bind` their values. `loads` are in the order of [`BINDABLE`].
    fn bind_loads(
        &self,
        request: &mut Request<'_, '_>,
        loads: [Vec<i64>; 3],
    ) -> Result<(), PlanError> {
        for (field, values) in self.bind.iter().zip(loads) {
            let Some(field) = field else { continue };
            // A rule for many layers lists the symbols of them all, and each layer takes its own.
            let all = field.list()?;
            let names = if all.len() == values.len() {
                all.iter().collect()
            } else {
                request.made_here(all)
            };
            if names.len() != values.len() {
                let (wanted, scope) = (count(values.len(), "symbol"), request.scope());
                return Err(field.error(format!(
                    "expected {wanted} for scope `{scope}`, but found {}",
                    if names.is_empty() {
                        all.len()
                    } else {
                        names.len()
                    }
                )));
            }
            names
                .into_iter()
                .zip(values)
                .try_for_each(|(name, value)| request.bind_named(name, value))?;
        }
        Ok(())
    }

    /// Routes within one rank, or notes why there is nothing to do.
    fn resolve_without_dispatch(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError> {
        let is_open = |name: &&Field| {
            name.text()
                .is_ok_and(|name| request.value(crate::ir::sym::Dim::symbol(name)).is_none())
        };
        let has_symbols = self.bind.iter().flatten().any(|names| {
            request
                .made_here(names.list().unwrap_or_default())
                .iter()
                .any(is_open)
        });
        match self.rows {
            Some(rows) if has_symbols || self.bind.iter().all(Option::is_none) => {
                _ = self.route(request, 0, 1, rows, true)?
            }
            None if has_symbols => {
                return Err(self.inputs.error(format!(
                    "scope `{}` has no dispatch, so `tokens` and `top_k` are needed",
                    request.scope()
                )));
            }
            None => {
                request.idle = Some(
                    "it finds no `all_to_all_single` with unresolved splits, and has no `tokens` and `top_k`",
                )
            }
            Some(_) => {
                request.idle =
                    Some("no symbol in its `bind` is made there and still without a value")
            }
        }
        Ok(())
    }
}
