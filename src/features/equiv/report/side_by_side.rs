//! What was found, as the page of `fxi view` takes it.

use rustc_hash::FxHashMap;

use super::{Files, changes, witness};
use crate::engines::equivalence::{Change, Grade, Place};
use crate::features::equiv::Equivalence;
use crate::features::view::comparison::{Comparison, Verdict, Window};
use crate::infer::Site;

impl From<Grade> for Verdict {
    fn from(grade: Grade) -> Verdict {
        match grade {
            Grade::Proved => Verdict::Proved,
            Grade::Tested => Verdict::Tested,
            Grade::Unknown => Verdict::Unknown,
            Grade::Differs => Verdict::Differs,
        }
    }
}

impl<'a> Files<'a> {
    pub(crate) fn side_by_side(&self, found: &Equivalence) -> Comparison<'a> {
        let first_edge = found.findings.edges.first().map(|edge| &edge.at);
        let parting = found.places.as_ref().or(first_edge);
        let pairs = found.findings.counterparts.iter();
        Comparison {
            graphs: self.0.map(|[forward, _]| Some(forward.typed)),
            verdict: match found.verdict.passes() && first_edge.is_some() {
                true => Verdict::Edge,
                false => found.verdict.into(),
            },
            notes: notes(found),
            pairs: pairs.map(|places| self.sites(places)).collect(),
            windows: self.windows(found),
            parting: parting.map_or([None; 2], |places| self.sites(places).map(Some)),
        }
    }

    fn sites(&self, places: &[Place; 2]) -> [Site<'a>; 2] {
        [0, 1].map(|side| self.site(side, &places[side]))
    }

    fn window(&self, change: &Change) -> Window<'a> {
        let nodes = [0, 1].map(|side| {
            let mut places = Vec::from_iter(&change.nodes[side]);
            places.dedup();
            Vec::from_iter(places.into_iter().map(|place| self.site(side, place)))
        });
        let alone = change.witness.iter().map(|it| {
            let (inputs, outcome) = (witness::inputs(it), witness::outcome(it));
            format!("Alone, with {inputs}, {outcome}")
        });
        Window {
            nodes,
            verdict: change.grade.into(),
            notes: [changes::summary(change, self)]
                .into_iter()
                .chain(alone)
                .collect(),
        }
    }

    /// One for each change. The parting and each edge join the window that they lie in, or else get their own.
    fn windows(&self, found: &Equivalence) -> Vec<Window<'a>> {
        let mut windows = Vec::from_iter(found.findings.changes.iter().map(|it| self.window(it)));
        let mut owners = FxHashMap::default();
        for (index, change) in found.findings.changes.iter().enumerate() {
            let nodes = windows[index].nodes.iter().flatten();
            owners.extend(nodes.map(|site| (site.key(), index)));
            // A change that only drops calls shows at a later node, such as the return.
            if Some(&change.parting) == found.places.as_ref() {
                windows[index].add(self.sites(&change.parting));
            }
        }
        let is_placed =
            |at: &&[Place; 2]| found.findings.changes.iter().any(|it| it.parting == **at);
        if let Some((at, parting)) = found
            .places
            .as_ref()
            .filter(|at| !is_placed(at))
            .zip(found.parting.as_ref())
        {
            windows.push(Window {
                nodes: self.sites(at).map(|site| vec![site]),
                verdict: found.verdict.into(),
                notes: vec![parting.verdict.reason()],
            });
        }
        for (edge, told) in found.findings.edges.iter().zip(&found.edges) {
            let sites = self.sites(&edge.at);
            let owner = sites.iter().rev().find_map(|site| owners.get(&site.key()));
            let index = owner.copied().unwrap_or(windows.len());
            if owner.is_none() {
                owners.extend(sites.map(|site| (site.key(), index)));
                windows.push(Window {
                    nodes: Default::default(),
                    verdict: Verdict::Edge,
                    notes: Vec::new(),
                });
            }
            let window = &mut windows[index];
            window.add(sites);
            window
                .notes
                .push(format!("Edge [{}]: {}", edge.kind.name(), told.message));
            if matches!(window.verdict, Verdict::Proved | Verdict::Tested) {
                window.verdict = Verdict::Edge;
            }
        }
        windows
    }
}

impl<'a> Window<'a> {
    fn add(&mut self, sites: [Site<'a>; 2]) {
        for (nodes, site) in self.nodes.iter_mut().zip(sites) {
            if nodes.iter().all(|own| own.key() != site.key()) {
                nodes.push(site);
            }
        }
    }
}

fn notes(found: &Equivalence) -> Vec<String> {
    let meaning = match found.verdict {
        Grade::Proved => {
            "It is proved that the graphs compute the same for finite inputs, up to rounding."
                .into()
        }
        Grade::Tested => {
            "What had no proof ran on many inputs, and no difference was found.".into()
        }
        Grade::Unknown => format!(
            "It is unknown, because {}.",
            found.doubt().unwrap_or_default()
        ),
        Grade::Differs => match &found.findings.witness {
            Some(shown) => format!("The graphs differ with {}.", witness::inputs(shown)),
            None => "The graphs differ.".into(),
        },
    };
    let edges = if found.edges.is_empty() {
        ""
    } else {
        " B has an edge, at which it behaves otherwise."
    };
    let differences = found
        .comparison
        .differences()
        .filter(|_| found.verdict == Grade::Differs);
    let unmet = found.unmet.iter().map(|unmet| format!("B: {unmet}"));
    let remarks = found.notes.iter().map(|note| format!("Note: {note}"));
    [meaning + edges]
        .into_iter()
        .chain(unmet)
        .chain(remarks)
        .chain(differences.map(ToString::to_string))
        .collect()
}
