//! A DTensor's type is that of the whole tensor. This turns the figures for those into one rank's.

use rustc_hash::FxHashSet;

use super::Cost;
use crate::engines::distributed::dtensor::{Mesh, Placement, annotated, placements, written};
use crate::infer::Site;
use crate::infer::typed::site::{SiteKey, each_tensor, payload};
use crate::ir::sym::Dim;

impl Cost<'_> {
    pub(super) fn localise(&mut self, mesh: &Mesh) {
        let makers = self.storages.iter().map(|storage| storage.maker);
        let mut spread: FxHashSet<SiteKey> = makers
            .chain(self.steps.iter().map(|step| step.site))
            .filter(|site| written(site.node()).is_some())
            .map(|site| site.key())
            .collect();
        if spread.is_empty() {
            return;
        }
        for step in &mut self.steps {
            let (site, node) = (step.site, step.site.node());
            let operands: Vec<Site<'_>> = node
                .operands()
                .into_iter()
                .map(|id| annotated(Site::new(site.graph, site.inference, id)))
                .collect();
            if !operands
                .iter()
                .any(|operand| spread.contains(&operand.key()))
            {
                continue;
            }
            // What is made of a DTensor is one, unless its annotation says otherwise.
            spread.extend(node.annotation().is_none().then(|| site.key()));
            if !step.bytes_moved.is(0) {
                step.bytes_moved = operands
                    .iter()
                    .chain([&site])
                    .map(|&site| local_bytes(site, mesh, &spread))
                    .sum::<Dim>()
                    * step.rounds;
            }
            step.flops = step.flops.map(|flops| {
                if flops.is(0) {
                    flops
                } else {
                    local_flops(site, flops, mesh).unwrap_or(Dim::UNKNOWN)
                }
            });
        }
        for storage in self
            .storages
            .iter_mut()
            .filter(|storage| spread.contains(&storage.maker.key()))
        {
            storage.bytes = local_bytes(storage.maker, mesh, &spread);
        }
    }
}

fn local_bytes(site: Site<'_>, mesh: &Mesh, spread: &FxHashSet<SiteKey>) -> Dim {
    let mut bytes = Dim::ZERO;
    each_tensor(site.value(), &mut |tensor| {
        let part = |placements: Vec<_>| {
            mesh.local_shape(tensor, &placements)
                .into_iter()
                .product::<Dim>()
                * tensor.dtype.item_size()
        };
        bytes = bytes
            + if spread.contains(&site.key()) {
                placements(site.node()).map_or(Dim::UNKNOWN, part)
            } else {
                payload(tensor)
            };
    });
    bytes
}

/// A rank computes its shard of the result, and of a partial result only its own term.
fn local_flops(site: Site<'_>, flops: Dim, mesh: &Mesh) -> Option<Dim> {
    let (result, placements) = (site.value().as_tensor()?, placements(site.node())?);
    let partial = placements
        .iter()
        .enumerate()
        .filter(|(_, placement)| matches!(placement, Placement::Partial(_)));
    let terms: Dim = partial
        .map(|(axis, _)| mesh.size(axis, &placements).map_or(Dim::UNKNOWN, Dim::from))
        .product();
    Some(
        (flops.floor_div(result.numel())
            * mesh
                .local_shape(result, &placements)
                .into_iter()
                .product::<Dim>())
        .floor_div(terms),
    )
}
