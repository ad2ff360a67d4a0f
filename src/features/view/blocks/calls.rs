//! What a call is, as far as that tells blocks apart.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::features::view::nodes::Nodes;
use crate::infer::Site;
use crate::infer::typed::site::each_tensor;
use crate::ir::Target;
use crate::ir::sym::Dim;
use crate::ops::facts::cost::Flops;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Work {
    /// It gives a view, or no tensor.
    None,
    Elementwise,
    /// Any other call that counts no FLOPs, such as a reduction or a lookup.
    Light,
    Linear,
    BatchedProduct,
    Convolution {
        kernel: Vec<Dim>,
    },
    Attention,
    /// Any other call that counts FLOPs, or that runs a subgraph.
    Heavy,
}

impl Work {
    pub(super) fn is_product(&self) -> bool {
        !matches!(self, Work::None | Work::Elementwise | Work::Light)
    }

    fn of(site: Site<'_>) -> Work {
        let rank = |index| site.tensor_at(index).map_or(0, |tensor| tensor.rank());
        let convolution = |weight: usize| Work::Convolution {
            kernel: site
                .tensor_at(weight)
                .and_then(|weight| weight.shape().get(2..))
                .map_or(Vec::new(), Vec::from),
        };
        let Some(operator) = site.operator else {
            return match site.node().target {
                _ if subgraphs(site).next().is_some() => Work::Heavy,
                Target::Operator(_) | Target::InPlaceOperator(_) => Work::Elementwise,
                Target::Function(_) | Target::Method(_) | Target::Module(_) => Work::Light,
                _ => Work::None,
            };
        };
        match operator.flops() {
            Some(Flops::Product { left }) if rank(left + 1) > 2 => Work::BatchedProduct,
            Some(Flops::Product { .. } | Flops::Linear | Flops::PackedLinear) => Work::Linear,
            Some(Flops::Convolution { .. }) => convolution(1),
            Some(Flops::ConvolutionBackward) => convolution(2),
            Some(Flops::Attention { .. } | Flops::MultiHeadAttention) => Work::Attention,
            Some(_) => Work::Heavy,
            None if operator.has_tag("pointwise") || operator.converts() => Work::Elementwise,
            None if operator.may_share_storage() || site.value().is_scalar() => Work::None,
            None if operator.lifts_constant() => Work::None,
            None => Work::Light,
        }
    }
}

impl Nodes<'_> {
    /// Of the ATen calls that a node stands for, the one that does the most.
    fn main_call(&self, place: usize) -> (Site<'_>, Work) {
        let weight = |(_, work): &(Site<'_>, Work)| match work {
            Work::None => 0,
            Work::Elementwise => 1,
            Work::Light => 2,
            _ => 3,
        };
        let calls = self.aten_calls(place).map(|site| (site, Work::of(site)));
        calls
            .max_by_key(weight)
            .unwrap_or((self.sites[place], Work::None))
    }

    pub(super) fn work(&self, place: usize) -> Work {
        self.main_call(place).1
    }

    /// The name of a node's operator without its namespace and its overload: `var_mean`.
    pub(super) fn operator_name(&self, place: usize) -> String {
        let (site, _) = self.main_call(place);
        let callee = site.callee().to_string();
        let name = match site.operator {
            Some(_) => callee.split('.').nth(1),
            None => callee.rsplit('.').next(),
        };
        name.unwrap_or(&callee).trim_start_matches('_').into()
    }

    /// Equal for calls of one kind. The layers of a list differ in their numbers, so digits do not count.
    pub(super) fn kind_digest(&self, place: usize) -> u64 {
        let ((site, work), mut hasher) = (self.main_call(place), FxHasher::default());
        let mut callee = site.callee().to_string();
        if matches!(site.node().target, Target::Module(_)) {
            callee.retain(|c| !c.is_ascii_digit());
        }
        (callee, work, Vec::from_iter(subgraphs(site))).hash(&mut hasher);
        hasher.finish()
    }

    /// Equal for calls of one kind whose operands and results have the same shapes.
    pub(super) fn sized_digest(&self, place: usize) -> u64 {
        let (site, mut hasher) = (self.sites[place], FxHasher::default());
        self.kind_digest(place).hash(&mut hasher);
        for own in site.operands().chain([site]) {
            each_tensor(own.value(), &mut |tensor| tensor.shape().hash(&mut hasher));
        }
        hasher.finish()
    }
}

/// The length of each subgraph that a call runs.
fn subgraphs(site: Site<'_>) -> impl Iterator<Item = usize> {
    let is_read = |own: &Site<'_>| matches!(own.node().target, Target::Attribute(_));
    let called = Some(site).filter(|own| !is_read(own));
    let naming = site.operands().filter(is_read).chain(called);
    naming.filter_map(|own| Some(own.graph.subgraph_of(own.node())?.len()))
}
