//! Says in a few words what a stretch of a model does.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::calls::Work;
use super::{Finder, Stretch};
use crate::base::wording::commas;
use crate::features::view::modules::common_module;

/// The most kernels or operators that a name lists.
const LISTED: usize = 4;

impl<'n> Finder<'n, '_> {
    /// `attention + MLP`, `conv 1×1, 3×3, 1×1`, or the operators of a stretch that has no product.
    pub(super) fn name(&self, stretch: &Stretch) -> String {
        let (mut kernels, mut parts) = (Vec::new(), IndexMap::<String, usize>::new());
        for unit in self.sequence.units(stretch) {
            let calls = &self.sequence.order[unit.calls];
            for &place in calls {
                if let Work::Convolution { kernel } = &self.sequence.work[place] {
                    let sizes = Vec::from_iter(kernel.iter().map(ToString::to_string));
                    kernels.push(sizes.join("×"));
                    parts.entry(String::new()).or_default();
                }
            }
            for part in self.parts(calls) {
                *parts.entry(part).or_default() += 1;
            }
        }
        let spell = |(part, count): (String, usize)| match (count, kernels.len()) {
            (0, ..=LISTED) => format!("conv {}", commas(&kernels)),
            (0, all) => format!("{all} conv"),
            (1, _) => part,
            _ => format!("{count} {part}"),
        };
        match parts.is_empty() {
            true => self.operators(&self.sequence.order[stretch.calls.clone()]),
            false => Vec::from_iter(parts.into_iter().map(spell)).join(" + "),
        }
    }

    /// The innermost module that holds every call of the stretch whose module the dump names.
    pub(super) fn module(&self, stretch: &Stretch) -> &'n str {
        let calls = self.sequence.order[stretch.calls.clone()].iter();
        let modules = calls.filter_map(|&place| self.nodes.named_module(place));
        modules.reduce(common_module).unwrap_or_default()
    }

    /// What the products of one unit amount to, its convolutions apart.
    fn parts(&self, calls: &[usize]) -> Vec<String> {
        let work = |place: &usize| &self.sequence.work[*place];
        let those =
            |wanted: &'static [Work]| calls.iter().filter(move |at| wanted.contains(work(at)));
        let is_batched = |place: &usize| *work(place) == Work::BatchedProduct;
        // Once decomposed, an attention is two batched products with a softmax between them.
        let mut rest = calls.iter().skip_while(|at| !is_batched(at));
        let is_decomposed = rest.any(|at| *work(at) == Work::Light) && rest.any(is_batched);
        let products = those(&[Work::Linear, Work::BatchedProduct]);
        let depths = Vec::from_iter(products.map(|&place| self.sequence.depths[place]));
        let attends = is_decomposed || those(&[Work::Attention]).next().is_some();
        let main = match depths[..] {
            _ if attends && self.has_parallel_mlp(calls) => Some("attention beside MLP"),
            _ if attends => Some("attention"),
            [] => None,
            [first, ..] if depths.iter().any(|&depth| depth != first) => Some("MLP"),
            _ if calls.iter().any(is_batched) => Some("batched product"),
            _ => Some("linear"),
        };
        let others = those(&[Work::Heavy]).map(|&place| self.nodes.operator_name(place));
        main.map(String::from).into_iter().chain(others).collect()
    }

    /// Whether one linear layer feeds another, with neither before nor after the attention, as in GPT-J.
    fn has_parallel_mlp(&self, calls: &[usize]) -> bool {
        let (work, operands) = (&self.sequence.work, &self.nodes.operands);
        let attends =
            |&place: &usize| matches!(work[place], Work::Attention | Work::BatchedProduct);
        let mut before = FxHashSet::from_iter(calls.iter().copied().filter(attends));
        let (mut after, mut fed) = (before.clone(), FxHashSet::default());
        for &place in calls.iter().rev() {
            if before.contains(&place) {
                before.extend(&operands[place]);
            }
        }
        for &place in calls {
            let reads = |set: &FxHashSet<usize>| operands[place].iter().any(|at| set.contains(at));
            if reads(&after) {
                after.insert(place);
            } else if !before.contains(&place) {
                match (work[place] == Work::Linear, reads(&fed)) {
                    (true, true) => return true,
                    (false, false) => {}
                    _ => _ = fed.insert(place),
                }
            }
        }
        false
    }

    /// The first operators that do more than work on each element, if there are such.
    fn operators(&self, calls: &[usize]) -> String {
        let reads = |place: usize| !self.nodes.operands[place].is_empty();
        let names = |work: &Work| {
            let chosen = calls
                .iter()
                .filter(|&&at| self.sequence.work[at] == *work && reads(at));
            indexmap::IndexSet::<String>::from_iter(chosen.map(|&at| self.nodes.operator_name(at)))
        };
        let mut choices = [Work::Light, Work::Elementwise, Work::None]
            .into_iter()
            .map(|work| names(&work));
        let Some(names) = choices.find(|names| !names.is_empty()) else {
            return "constants".into();
        };
        let more = (names.len() >= LISTED).then_some("…");
        let first = names.iter().map(String::as_str).take(LISTED - 1);
        commas(Vec::from_iter(first.chain(more))).to_string()
    }
}
