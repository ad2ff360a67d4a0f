//! The peak of a timeline, and what is live there.

use serde_json::{Map, Value as Json};

use super::{Costed, put, section, share, short_path, source_line};
use crate::base::units;
use crate::base::wording::{commas, count};
use crate::engines::cost::{Peak, Phase, Role, Storage, split};
use crate::output::table::table;

/// What every figure for memory leaves out.
pub(crate) const MODEL: &str = "eager order, with no fusion, workspace or allocator rounding";

pub(crate) fn caveat(cost: &crate::engines::cost::Cost<'_>) -> String {
    format!("in {MODEL}{}", if cost.is_estimate() { "; an estimate, as strides or rules are missing" } else { "" })
}

pub(crate) fn plural(role: Role) -> &'static str {
    match role {
        Role::Input => "inputs",
        Role::Activation => "activations",
        Role::Gradient => "gradients",
        Role::OptimizerState => "optimizer state",
        Role::Output => "outputs",
        Role::Temporary => "temporaries",
    }
}

/// A peak, and the storages that make it up.
pub(crate) struct Summit<'a> {
    pub(crate) costed: Costed<'a>,
    pub(crate) peak: Peak,
    live: Vec<&'a Storage<'a>>,
    /// The storages of unknown size.
    unknown: Vec<&'a Storage<'a>>,
}

impl<'a> Summit<'a> {
    pub(crate) fn new(costed: Costed<'a>, counts: impl Fn(&Storage<'_>) -> bool) -> Summit<'a> {
        let peak = costed.cost.peak_of(&counts);
        let mut live = peak.step.map_or_else(Vec::new, |step| costed.cost.live_at(step));
        live.retain(|storage| counts(storage));
        let unknown =
            costed.cost.storages().iter().filter(|storage| !storage.bytes.is_known() && counts(storage)).collect();
        Summit { costed, peak, live, unknown }
    }

    /// "1.50 GiB at `mm` (line 12, from model.py:9)"
    pub(crate) fn headline(&self) -> String {
        let estimate = if self.costed.cost.is_estimate() && self.peak.bytes.is_known() { "about " } else { "" };
        let place = match (self.peak.step.map(|step| &self.costed.cost.steps()[step]), &self.unknown[..]) {
            (Some(step), _) => {
                let phase = if step.phase == Phase::Backward { "backward, " } else { "" };
                let source =
                    source_line(step.site).map_or(String::new(), |line| format!(", from {}", short_path(&line)));
                format!(
                    " at `{}` ({phase}line {}{source})",
                    step.site.node().name(),
                    self.costed.line(step.site, step.phase)
                )
            }
            (None, [first, others @ ..]) => {
                let more =
                    if others.is_empty() { String::new() } else { format!(" and {}", count(others.len(), "other")) };
                let line = self.costed.line(first.maker, first.phase);
                format!(", for want of the size of `{}` (line {line}){more}", first.maker.node().name())
            }
            _ if !self.peak.bytes.is_known() => ", as the formula is too long: bind its symbols".into(),
            _ => String::new(),
        };
        format!("{estimate}{}{place}", units::bytes(self.peak.bytes))
    }

    /// "inputs 1.00 GiB, temporaries 512 MiB"
    pub(crate) fn parts(&self) -> Option<String> {
        let parts: Vec<String> = split(&self.live)
            .into_iter()
            .map(|(role, bytes)| format!("{} {}", plural(role), units::bytes(bytes)))
            .collect();
        (!parts.is_empty()).then(|| commas(&parts).to_string())
    }

    /// The `top` largest storages.
    pub(crate) fn table(&self, top: usize) -> String {
        let row = |storage: &&Storage<'_>| {
            let reader = storage.last_reader.map(|step| self.costed.cost.steps()[step].site.node().name());
            [
                storage.maker.node().name().into(),
                super::cell(units::bytes(storage.bytes)),
                share(storage.bytes, self.peak.bytes),
                storage.role.to_string(),
                storage.tensor.map_or(String::new(), super::shape_of),
                self.costed.line(storage.maker, storage.phase).to_string(),
                reader.unwrap_or("-").into(),
            ]
        };
        if top == 0 || self.live.is_empty() {
            return String::new();
        }
        section(&table(
            ["live at the peak", ">size", ">", "role", "type", ">line", "last reader"],
            self.live.iter().take(top).map(row),
        ))
    }

    pub(crate) fn json(&self, top: usize) -> Map<String, Json> {
        let mut object = Map::new();
        put(&mut object, "peak_live_bytes", self.peak.bytes);
        let step =
            self.peak.step.filter(|_| self.peak.bytes.as_int().is_some()).map(|step| &self.costed.cost.steps()[step]);
        object.insert("peak_node".into(), step.map(|step| step.site.node().name()).into());
        object.insert("peak_at".into(), step.map(|step| self.costed.node_json(step.site, step.phase)).into());
        let mut parts = Map::new();
        split(&self.live).into_iter().for_each(|(role, bytes)| put(&mut parts, &plural(role).replace(' ', "_"), bytes));
        object.insert("peak_split".into(), parts.into());
        let listed = |storage: &&Storage<'_>| {
            let mut entry = self.costed.node_json(storage.maker, storage.phase);
            put(&mut entry, "bytes", storage.bytes);
            entry.insert("role".into(), storage.role.to_string().into());
            entry.insert("type".into(), storage.tensor.map(ToString::to_string).into());
            let reader = storage.last_reader.map(|step| self.costed.cost.steps()[step].site.node().name());
            entry.insert("last_reader".into(), reader.into());
            entry
        };
        object.insert("live_at_peak".into(), self.live.iter().take(top).map(listed).collect());
        object.insert("unknown_sizes".into(), self.unknown.iter().map(|storage| storage.maker.node().name()).collect());
        object
    }
}
