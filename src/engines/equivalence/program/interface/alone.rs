//! The functional form of one version, with no other to compare it to.

use super::{Attributes, Flattener, Frame, Given, Kind, Lowered, Program, StepId, Symbols};
use crate::config::Config;
use crate::engines::equivalence::Side;
use crate::engines::equivalence::pairing::{Pairing, Version};
use crate::ir::Arg;
use crate::ir::meta::Value;

pub(crate) struct Alone<'a> {
    pub(crate) program: Program<'a>,
    /// The forward's inputs and then the tangents, without sizes, and without objects that nothing reads, such as a mesh.
    pub(crate) inputs: Vec<StepId>,
    /// By stage.
    pub(crate) outputs: Vec<Vec<Given>>,
    /// Each input or attribute that is written to, with what it holds afterwards.
    pub(crate) written: Vec<(StepId, Given)>,
}

fn is_input(program: &Program<'_>, id: StepId) -> bool {
    *program.kind(id) == Kind::Input
        && (program.value(id).as_tensor().is_some() || program.site(id).users().len() > 0)
}

impl<'a> Alone<'a> {
    /// Whether the step is a parameter or a weight.
    pub(crate) fn takes(&self, id: StepId) -> bool {
        is_input(&self.program, id)
    }

    /// `None` if its writes cannot be followed, it has no end, or its backward takes what its forward does not give.
    pub(crate) fn new(version: Version<'a>, config: &Config) -> Option<Alone<'a>> {
        let lowered = Vec::from_iter(
            version
                .stages()
                .map(|it| Lowered::new(it.graph, it.inference, config)),
        );
        let stages = version.stages().zip(&lowered).enumerate();
        let frames = Vec::from_iter(stages.map(|(stage, (original, lowered))| Frame {
            lowered: lowered.get().into(),
            original,
            stage,
            calls: [].into(),
        }));
        let taken = version.inputs(0).into_iter().chain(version.tangents());
        let pairing = Pairing {
            inputs: taken.map(|at| [at; 2]).collect(),
            ..Pairing::default()
        };
        let mut program = Program::empty(Symbols::default());
        let given = Vec::from_iter(
            pairing
                .inputs
                .iter()
                .map(|&[at, _]| match version.value(at) {
                    &Value::Int(size) if size.is_known() => program.size(size),
                    Value::None => Arg::NONE,
                    value => {
                        let place = Some(frames[at.stage].place(at.node));
                        program
                            .leaf(version.name(at).into(), value.clone(), Kind::Input, place)
                            .into()
                    }
                }),
        );
        let mut attributes = Attributes {
            steps: Default::default(),
            of_both: super::attributes(&frames),
            apart: Default::default(),
            drawn: Default::default(),
        };
        let start = frames[0].place(frames[0].lowered.graph.output()?);
        let flattener = Flattener::new(&mut program, Side::A, &mut attributes, start);
        let left = flattener.version(&frames, &pairing, &given, true).ok()?;
        let inputs = given.iter().zip(left.inputs);
        let inputs = inputs
            .filter_map(|(input, (value, place, _))| Some((input.as_node()?, (value, place?))));
        let held = left.written_attributes.into_iter();
        let written = inputs
            .chain(held.map(|(name, given)| (attributes.steps[&name], given)))
            .collect();
        let steps = given.iter().filter_map(Arg::as_node);
        Some(Alone {
            inputs: steps.filter(|&id| is_input(&program, id)).collect(),
            outputs: left.outputs,
            written,
            program,
        })
    }
}
