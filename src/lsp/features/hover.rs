//! What is known of the node or the operator under the cursor.

#[cfg(feature = "eval")]
mod placements;

use gen_lsp_types as lsp;

use super::markup::Markup;
use super::{Answer, Client};
use crate::base::wording::{commas, count};
use crate::engines::cost::cost;
use crate::engines::partition::partition;
use crate::infer::typed::lowering::Lowered;
use crate::infer::{Site, Status};
use crate::ir::Target;
use crate::ir::meta::TensorType;
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::load::positions::Places;
use crate::lsp::document::Analysis;
use crate::lsp::names::mentions;
use crate::output::nodes::element_bytes;

/// How many names of the same storage are listed.
const ALIASES: usize = 8;

pub(in crate::lsp) fn hover(
    analysis: &Analysis<'_>,
    client: &Client,
    at: lsp::TextDocumentPositionParams,
) -> Answer<Option<lsp::Hover>> {
    let offset = analysis.offset(at.position);
    let on_own_line = || {
        let site = Places::new(analysis.checked)
            .at(offset)
            .filter(|site| site.node().target != Target::Output)?;
        let spans = [site.node().target_span, site.node().annotation_span];
        spans
            .into_iter()
            .find(|span| span.range().contains(&offset))
            .map(|span| (site, span))
    };
    Ok(mentions(analysis, offset)
        .map(|found| (found.of, found.here))
        .or_else(on_own_line)
        .map(|(site, span)| {
            let mut markup = Markup::new(client.reads_markdown);
            describe(analysis, site, &mut markup);
            lsp::Hover {
                contents: lsp::Contents::MarkupContent(markup.finish()),
                range: Some(analysis.range(span)),
            }
        }))
}

fn describe(analysis: &Analysis<'_>, site: Site<'_>, markup: &mut Markup) {
    let node = site.node();
    markup.block(&format!("{}: {}", node.name(), site.value()));
    markup.paragraph(match site.inference.status(site.id) {
        Status::Given | Status::Inferred => "",
        Status::Rejected => "Not inferred: this line has an error.",
        Status::NoRule => "Unverified: fxi has no rule for this call, and trusts its annotation.",
        Status::UnknownOperands => "Unverified: too little is known of the operands.",
    });
    let mut facts = Vec::from_iter(
        element_bytes(site.value())
            .map(|bytes| format!("Size: {}", markup.amount(units::bytes, bytes))),
    );
    let placed = node
        .annotation()
        .filter(|it| it.text().starts_with("DTensor"))
        .and_then(|it| it.subclass());
    let placed = placed.map(|(_, placements)| placements.to_string());
    #[cfg(feature = "eval")]
    let placed = placed.or_else(|| placements::derived(analysis, site));
    facts.extend(placed.map(|it| format!("Placements: {}", markup.code(&it))));
    facts.extend(aliases(site, markup));
    if node.target.is_call() {
        let aten = Lowered::new(site.graph, site.inference, analysis.config);
        let cost = cost(aten.get().0, aten.get().1);
        let steps = &cost.steps()[aten.steps(&cost, site)];
        let is_rejected = site.inference.status(site.id) == Status::Rejected;
        let flops = steps
            .iter()
            .map(|step| step.flops.filter(|_| !is_rejected).unwrap_or(Dim::UNKNOWN))
            .sum();
        facts.push(format!("FLOPs: {}", markup.amount(units::flops, flops)));
        facts.push(format!("Region: {}", region(site, markup)));
        let scope = steps
            .last()
            .map(|step| &step.scope)
            .filter(|scope| !scope.is_derived() && !scope.path().is_empty());
        facts.extend(scope.map(|scope| format!("Module: {}", markup.code(scope.path()))));
    }
    facts.extend(node.origin().map(|origin| {
        let code = origin
            .code
            .as_ref()
            .map_or(String::new(), |code| format!(", {}", markup.code(code)));
        format!(
            "From: {}{code}",
            markup.code(&format!("{}:{}", origin.file, origin.line))
        )
    }));
    markup.paragraph(
        &facts
            .iter()
            .map(|fact| format!("- {fact}"))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    if let Some(operator) = site.operator {
        markup.block(&format!("{}{}", operator.name, operator.schema.text));
    }
}

fn aliases(site: Site<'_>, markup: &Markup) -> Option<String> {
    let storage = |site: Site<'_>| site.value().as_tensor().and_then(TensorType::storage);
    let own = storage(site)?;
    let others: Vec<Site> = Site::all(site.graph, site.inference)
        .filter(|&other| other.id != site.id && storage(other) == Some(own))
        .collect();
    let names = commas(
        others
            .iter()
            .take(ALIASES)
            .map(|other| markup.code(other.node().name())),
    );
    match others.len() {
        0 => None,
        1..=ALIASES => Some(format!("Aliases: {names}")),
        all => Some(format!("Aliases: {names} and {} more", all - ALIASES)),
    }
}

fn region(site: Site<'_>, markup: &Markup) -> String {
    let partitioning = partition(site.graph, site.inference);
    let found = (1..)
        .zip(partitioning.regions())
        .find(|(_, region): &(usize, _)| region.nodes().contains(&site.id));
    found.map_or("none".into(), |(number, region)| {
        let name = region
            .pattern_hash()
            .map_or(region.label(), |hash| format!("{}_{hash}", region.label()));
        format!(
            "{number}, {}, of {}",
            markup.code(&name),
            count(region.nodes().len(), "node")
        )
    })
}
