//! The kinds of rule. Each turns a rule's inputs into values for symbols and branches.

mod branch;
mod cross_entropy;
mod mock;
mod routing;

use super::{Field, PlanError, Request};

/// A kind of rule. One value is made for each rule that names it.
///
/// ```
/// use fxi::analysis::dry_run::{PlanError, Field, Handler, Handlers, Plan, Program, Request};
///
/// /// Says that every `nonzero` finds some percentage of its input's elements.
/// struct Density(Field);
///
/// impl Handler for Density {
///     fn new(_path: Option<&str>, inputs: &Field) -> Result<Density, PlanError> {
///         inputs.fields(["percent"])?;
///         Ok(Density(inputs.required("percent")?.clone()))
///     }
///
///     fn resolve(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError> {
///         for site in request.nodes().iter().filter(|site| site.callee().to_string() == "aten.nonzero.default") {
///             let input = site.arg("self").and_then(|arg| site.operand(arg)?.value().as_tensor());
///             if let Some(count) = input.and_then(|input| request.value(input.numel()))
///                 && let Some(result) = site.value().as_tensor()
///             {
///                 request.bind(result.shape()[0], count * self.0.int_in(0..=100)? / 100, &self.0)?;
///             }
///         }
///         Ok(())
///     }
/// }
///
/// let source = fxi::Source::from_text(r#"
/// def forward(self, x: "f32[200]"):
///     nonzero: "i64[u0, 1]" = torch.ops.aten.nonzero.default(x)
///     return (nonzero,)
/// "#)?;
/// let graph = &fxi::parse(&source).graphs[0];
/// let yaml = "value_dependencies: {rules: [{match: '*', handler: density, inputs: {percent: 15}}]}";
/// let plan = Plan::from_yaml(yaml, &Handlers::default().with::<Density>("density"))?;
/// let rank = plan.resolve(0, &Program::new(graph, &fxi::infer(graph)), &fxi::Config::default())?;
/// assert_eq!(rank.value("u0"), Some(30));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Handler: Send + Sync + 'static {
    /// What a rule's `path` may be. With one choice or none, the rule may leave it out.
    fn paths() -> &'static [&'static str]
    where
        Self: Sized,
    {
        &[]
    }

    /// Reads a rule's `inputs`.
    ///
    /// # Errors
    /// If they are not valid, whatever the graph.
    fn new(path: Option<&str>, inputs: &Field) -> Result<Self, PlanError>
    where
        Self: Sized;

    /// Supplies values for one scope that the rule matches, on one rank.
    ///
    /// # Errors
    /// If the rule does not fit the graph.
    fn resolve(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError>;
}

/// The handlers that a plan may name. The default has `branch`, `operator_debug`, `tp_cross_entropy` and
/// `moe_routing`, which run in that order.
#[derive(Clone, Debug)]
pub struct Handlers(Vec<Known>);

type Make = fn(Option<&str>, &Field) -> Result<Box<dyn Handler>, PlanError>;

#[derive(Clone, Debug)]
pub(super) struct Known {
    pub(super) name: String,
    pub(super) paths: &'static [&'static str],
    pub(super) make: Make,
}

impl Default for Handlers {
    fn default() -> Handlers {
        Handlers(Vec::new())
            .with::<branch::Branch>("branch")
            .with::<mock::Mocks>("operator_debug")
            .with::<cross_entropy::CrossEntropy>("tp_cross_entropy")
            .with::<routing::Routing>("moe_routing")
    }
}

impl Handlers {
    /// Adds a handler, which runs after the others and replaces any of the same name.
    #[must_use]
    pub fn with<H: Handler>(mut self, name: &str) -> Handlers {
        self.0.retain(|known| known.name != name);
        self.0.push(Known {
            name: name.into(),
            paths: H::paths(),
            make: |path, inputs| Ok(Box::new(H::new(path, inputs)?)),
        });
        self
    }

    pub(super) fn find(&self, name: &Field) -> Result<(usize, &Known), PlanError> {
        let text = name.text()?;
        let found = self
            .0
            .iter()
            .enumerate()
            .find(|(_, known)| known.name == text);
        found.ok_or_else(|| {
            name.unknown(
                "handler",
                text,
                self.0.iter().map(|known| known.name.as_str()),
            )
        })
    }
}
