//! The peak of a timeline, and what is live there.

use crate::base::wording::{commas, count};
use crate::engines::cost::{Cost, Footprint, Group, Peak, Phase, Role, Storage, split};
use crate::ir::units;
use crate::output::costed::{Costed, source_line};
use crate::output::figures::{cell, section, shape_of, share, short_path};
use crate::output::table::table;

/// What the figures for live bytes leave out.
pub(crate) const MODEL: &str = "eager order, with no fusion, workspace or allocator rounding";

/// The lines that say what the peak rests on, and how much higher it can be.
pub(crate) fn caveats(cost: &Cost<'_>) -> Vec<(&'static str, String)> {
    let estimate = if cost.is_estimate() {
        "; an estimate, as strides or rules are missing"
    } else {
        ""
    };
    let mut rows = vec![("", format!("in {MODEL}{estimate}"))];
    let unmeasured = cost.unmeasured();
    if !unmeasured.is_empty() {
        rows.push((
            "",
            format!(
                "without the working memory of {}, which is not known",
                operators_text(&unmeasured)
            ),
        ));
    } else if let Some(most) = cost.most_bytes().map(|most| units::bytes(most.into()))
        && most != units::bytes(cost.peak().bytes)
    {
        rows.push((
            "",
            format!("at most {most}, with any data and with every copy that PyTorch may make"),
        ));
    }
    rows
}

pub(crate) fn footprint_line(footprint: Footprint) -> (&'static str, String) {
    let [allocated, reserved] =
        [footprint.allocated, footprint.reserved].map(|bytes| units::bytes(bytes.into()));
    let overhead = footprint
        .overhead
        .map_or("--device adds the context".into(), |bytes| {
            format!(
                "the context and communicators take {} more",
                units::bytes(bytes.into())
            )
        });
    (
        "On the device",
        format!("{allocated} allocated, {reserved} reserved; {overhead}"),
    )
}

/// "aten.cdist.default (2 calls), mylib.kernel.default (1 call)"
pub(crate) fn operators_text(groups: &[Group]) -> String {
    let each: Vec<String> = groups
        .iter()
        .map(|group| format!("{} ({})", group.name, count(group.calls, "call")))
        .collect();
    commas(&each).to_string()
}

/// The name of a role's field in JSON.
pub(crate) fn plural_key(role: Role) -> &'static str {
    if role == Role::OptimizerState {
        "optimizer_state"
    } else {
        plural(role)
    }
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
    pub(super) live: Vec<&'a Storage<'a>>,
    /// The storages of unknown size.
    pub(super) unknown: Vec<&'a Storage<'a>>,
}

impl<'a> Summit<'a> {
    pub(crate) fn new(costed: Costed<'a>, counts: impl Fn(&Storage<'_>) -> bool) -> Summit<'a> {
        let peak = costed.cost.peak_of(&counts);
        let mut live = peak
            .step
            .map_or_else(Vec::new, |step| costed.cost.live_at(step));
        live.retain(|storage| counts(storage));
        let unknown = costed
            .cost
            .storages()
            .iter()
            .filter(|storage| !storage.bytes.is_known() && counts(storage))
            .collect();
        Summit {
            costed,
            peak,
            live,
            unknown,
        }
    }

    /// "1.50 GiB at `mm` (line 12, from model.py:9)"
    pub(crate) fn headline(&self) -> String {
        let estimate = match self.costed.cost {
            _ if !self.peak.bytes.is_known() => "",
            cost if cost.is_estimate() => "about ",
            cost if !cost.unmeasured().is_empty() => "at least ",
            _ => "",
        };
        let place = match (
            self.peak.step.map(|step| &self.costed.cost.steps()[step]),
            &self.unknown[..],
        ) {
            (Some(step), _) => {
                let phase = if step.phase == Phase::Backward {
                    "backward, "
                } else {
                    ""
                };
                let source = source_line(step.site).map_or(String::new(), |line| {
                    format!(", from {}", short_path(&line))
                });
                format!(
                    " at `{}` ({phase}line {}{source})",
                    step.site.node().name(),
                    self.costed.line(step.site, step.phase)
                )
            }
            (None, [first, others @ ..]) => {
                let more = if others.is_empty() {
                    String::new()
                } else {
                    format!(" and {}", count(others.len(), "other"))
                };
                let line = self.costed.line(first.maker, first.phase);
                format!(
                    ", for want of the size of `{}` (line {line}){more}",
                    first.maker.node().name()
                )
            }
            _ if !self.peak.bytes.is_known() => {
                ", as the formula is too long: bind its symbols".into()
            }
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
            let reader = storage
                .last_reader
                .map(|step| self.costed.cost.steps()[step].site.node().name());
            [
                storage.maker.node().name().into(),
                cell(&units::bytes(storage.bytes)),
                share(storage.bytes, self.peak.bytes),
                storage.role.to_string(),
                storage.tensor.map_or(
                    if storage.bytes.is_known() {
                        "working memory"
                    } else {
                        ""
                    }
                    .into(),
                    shape_of,
                ),
                self.costed.line(storage.maker, storage.phase).to_string(),
                reader.unwrap_or("-").into(),
            ]
        };
        if top == 0 || self.live.is_empty() {
            return String::new();
        }
        section(&table(
            [
                "live at the peak",
                ">size",
                ">",
                "role",
                "type",
                ">line",
                "last reader",
            ],
            self.live.iter().take(top).map(row),
        ))
    }
}
