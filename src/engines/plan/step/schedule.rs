//! Runs the forwards and backwards of one stage in their order, and hands tensors from piece to piece.
//!
//! Nothing in a dump says which result of one graph is which input of the next. An input is taken for the latest result
//! with its dtype and number of elements, and the gradient goes back the same way.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ledger::{Id, Ledger, Place, Purpose};
use super::weights::{Device, Weights};
use super::{Body, Piece, WholeStep};
use crate::base::limits;
use crate::engines::cost::outline::{Input, Kind, Outline};
use crate::engines::cost::{Clock, Hardware, Phase, Prediction, Role};
use crate::engines::plan::PlanError;
use crate::ir::OrderedMap;
use crate::ops::facts::collectives::CollectiveKind;

/// One repetition of a piece.
struct Unit<'a> {
    piece: &'a Piece,
    place: (usize, usize),
    outline: &'a Outline,
    /// The inputs that are no parameters.
    operands: Vec<&'a Input>,
    weights: Weights<'a>,
}

/// A micro-batch between its forward and its backward.
#[derive(Default)]
struct Flight {
    /// By unit and tensor.
    memory: Vec<Vec<Option<Id>>>,
    results: FxHashMap<Kind, Vec<Id>>,
    /// The results that no piece takes, which the training loop keeps.
    untaken: FxHashSet<Id>,
    /// By the result that it is for.
    gradients: FxHashMap<Id, Id>,
}

pub(super) struct Schedule<'a> {
    step: &'a WholeStep,
    stage: usize,
    units: Vec<Unit<'a>>,
    pub(super) device: Device<'a>,
    /// By piece and tensor, the inputs that no piece makes.
    shared: FxHashMap<(usize, usize), Id>,
    /// What the graphs show the plan to lack.
    pub(super) missing: OrderedMap<String, ()>,
    /// The time, the communication and the waiting of one micro-batch in the midst of the others.
    pub(super) round: [f64; 3],
    /// How many micro-batches have been run. The others would only repeat them.
    simulated: usize,
}

impl<'a> Schedule<'a> {
    /// `outlines` has the pieces of the stage, each by its number, as it is and with its recomputation.
    pub(super) fn run(
        step: &'a WholeStep,
        stage: usize,
        outlines: &'a [(usize, [Outline; 2])],
        hardware: &'a Hardware,
    ) -> Result<Schedule<'a>, PlanError> {
        let in_flight = step.in_flight(stage);
        let simulated = step.micro_batches.min(in_flight + 2);
        let size = |(index, [_, own]): &(usize, [Outline; 2])| {
            step.pieces[*index].repeat
                * (1 + own.calls[0].len() + own.calls[1].len() + own.inputs.len())
        };
        if outlines
            .iter()
            .map(size)
            .sum::<usize>()
            .saturating_mul(simulated)
            > limits::STEP_CALLS
        {
            return Err(step.field.error(format!(
                "a stage may run at most {} calls before it repeats itself",
                limits::STEP_CALLS
            )));
        }
        let mut schedule = Schedule {
            step,
            stage,
            units: Vec::new(),
            device: Device {
                hardware,
                sharding: step.sharding,
                ledger: Ledger::default(),
                clock: Clock::default(),
                last_gather: None,
                last_reduction: None,
            },
            shared: FxHashMap::default(),
            missing: OrderedMap::default(),
            round: [0.0; 3],
            simulated,
        };
        outlines
            .iter()
            .for_each(|(index, own)| schedule.add_units(*index, own));
        let mut flights = VecDeque::new();
        for number in 0..simulated + in_flight - 1 {
            if number < simulated {
                flights.push_back(schedule.timed(number, |own| own.forward(number)));
            }
            if let Some(oldest) = (number + 1).checked_sub(in_flight) {
                let flight = flights.pop_front().unwrap_or_default();
                schedule.timed(oldest, |own| own.backward(oldest, flight));
            }
        }
        schedule.update();
        Ok(schedule)
    }

    /// For all micro-batches.
    pub(super) fn prediction(&self, untimed: usize) -> Prediction {
        let (clock, skipped) = (self.device.clock, self.step.micro_batches - self.simulated);
        let [seconds, communication, exposed] = self.round.map(|part| part * skipped as f64);
        Prediction {
            seconds: clock.now + seconds,
            communication: clock.communication + communication,
            exposed: clock.exposed + exposed,
            untimed,
            ..Prediction::default()
        }
    }

    fn add_units(&mut self, index: usize, outlines: &'a [Outline; 2]) {
        let piece = &self.step.pieces[index];
        let names = FxHashSet::from_iter(piece.parameters.iter().map(String::as_str));
        for repetition in 0..piece.repeat {
            let outline = &outlines[usize::from(repetition < piece.recomputed_repeats)];
            let (parameters, operands) = outline
                .inputs
                .iter()
                .partition(|own| names.contains(&*own.port.name));
            let weights = Weights::new(parameters, self.step.optimizer, &mut self.device);
            self.units.push(Unit {
                piece,
                place: (index, repetition),
                outline,
                operands,
                weights,
            });
        }
    }

    fn timed<T>(&mut self, micro_batch: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let read = |clock: Clock| [clock.now, clock.communication, clock.exposed];
        let (before, result) = (read(self.device.clock), work(self));
        if micro_batch == (self.simulated - 1).min(1) {
            let after = read(self.device.clock);
            (0..3).for_each(|part| self.round[part] += after[part] - before[part]);
        }
        result
    }

    fn forward(&mut self, micro_batch: usize) -> Flight {
        let mut flight = Flight::default();
        for number in 0..self.units.len() {
            let Unit {
                outline,
                piece,
                place,
                ..
            } = self.units[number];
            self.device.ledger.now.place = Some(Place {
                piece: place.0,
                repetition: place.1,
                micro_batch,
                phase: Phase::Forward,
            });
            let mut memory = vec![None; outline.tensors.len()];
            let operands = self.operands(number, micro_batch, &mut flight);
            let parameters = self.units[number].weights.gather(&mut self.device, true);
            operands
                .iter()
                .chain(&parameters)
                .for_each(|&(tensor, id)| memory[tensor] = Some(id));
            if let Some(next) = self.units.get_mut(number + 1) {
                next.weights.request(&mut self.device);
            }
            self.calls(outline, Phase::Forward, &mut memory);
            self.device.clock.communication += outline.prediction.communication;
            self.device.clock.exposed += outline.prediction.exposed;
            for (output, id) in outline
                .outputs
                .iter()
                .filter_map(|own| Some((own, memory[own.tensor]?)))
            {
                flight.results.entry(output.kind).or_default().push(id);
                flight.untaken.insert(id);
            }
            let ledger = &mut self.device.ledger;
            ledger.hold_all(operands.iter().map(|own| own.1));
            if !piece.keeps_gathered {
                self.units[number].weights.release(ledger);
            }
            ledger.advance();
            flight.memory.push(memory);
        }
        self.device.ledger.hold_all(self.device.last_gather.take());
        flight
    }

    /// Finds the memory of each input that is no parameter.
    fn operands(
        &mut self,
        number: usize,
        micro_batch: usize,
        flight: &mut Flight,
    ) -> Vec<(usize, Id)> {
        let (mut taken, mut found) = (FxHashMap::<Kind, usize>::default(), Vec::new());
        for Input { port, gradient, .. } in self.units[number].operands.clone() {
            let Unit {
                outline,
                piece,
                place,
                ..
            } = self.units[number];
            let (skipped, bytes) = (
                taken.entry(port.kind).or_default(),
                outline.tensors[port.tensor].bytes,
            );
            let made = flight
                .results
                .get(&port.kind)
                .and_then(|all| all.iter().rev().nth(*skipped));
            let id = if let Some(&id) = made {
                *skipped += 1;
                flight.untaken.remove(&id);
                id
            } else if number == 0 && self.stage > 0 && (gradient.is_some() || !outline.has_backward)
            {
                self.receive(bytes, micro_batch)
            } else if gradient.is_some() && !self.step.is_one_graph {
                if !number
                    .checked_sub(1)
                    .is_some_and(|earlier| self.is_stated(earlier))
                {
                    let (name, input) = (&piece.name, &port.name);
                    let gap = format!(
                        "`{input}` of `{name}` has a gradient, and is neither a parameter nor the result of an earlier piece"
                    );
                    self.missing.insert(gap, ());
                }
                self.device.ledger.open(bytes, Purpose::Activation)
            } else {
                let ledger = &mut self.device.ledger;
                *self
                    .shared
                    .entry((place.0, port.tensor))
                    .or_insert_with(|| ledger.open_resident(bytes, Purpose::Input))
            };
            found.push((port.tensor, id));
        }
        found
    }

    fn is_stated(&self, number: usize) -> bool {
        matches!(self.units[number].piece.body, Body::Stated { .. })
    }

    /// A stage has a buffer for every micro-batch, also for those that are not simulated.
    fn receive(&mut self, bytes: i64, micro_batch: usize) -> Id {
        let Device {
            ledger,
            clock,
            hardware,
            sharding,
            ..
        } = &mut self.device;
        let others = if micro_batch == 0 {
            self.step.micro_batches - self.simulated
        } else {
            0
        };
        ledger.open_resident(bytes.saturating_mul(others as i64), Purpose::Buffer);
        let reach = sharding.shards * sharding.replicas * sharding.stride + 1;
        let arrival = clock.send(hardware.links.seconds(
            CollectiveKind::Send,
            bytes as f64,
            2,
            reach,
        ));
        clock.wait(arrival);
        ledger.open_resident(bytes, Purpose::Buffer)
    }

    fn calls(&mut self, outline: &Outline, phase: Phase, memory: &mut [Option<Id>]) {
        let Device { ledger, clock, .. } = &mut self.device;
        for call in &outline.calls[phase as usize] {
            for &made in &call.makes {
                let tensor = outline.tensors[made];
                memory[made] = Some(match tensor.role {
                    _ if !tensor.is_sure => ledger.open_unsure(tensor.bytes),
                    Role::Activation | Role::Output => {
                        ledger.open(tensor.bytes, Purpose::Activation)
                    }
                    Role::Gradient => ledger.open(tensor.bytes, Purpose::Gradient),
                    _ => ledger.open(tensor.bytes, Purpose::Temporary),
                });
            }
            ledger.hold_all(call.holds.iter().filter_map(|&tensor| memory[tensor]));
            ledger.now.call = Some(call.name.clone());
            ledger.advance();
            clock.now += call.seconds;
        }
    }

    fn backward(&mut self, micro_batch: usize, mut flight: Flight) {
        let is_last = micro_batch + 1 == self.simulated;
        let trained = Vec::from_iter(
            (0..self.units.len())
                .rev()
                .filter(|&own| self.units[own].outline.has_backward),
        );
        for (order, &number) in trained.iter().enumerate() {
            let Unit { outline, place, .. } = self.units[number];
            self.device.ledger.now.place = Some(Place {
                piece: place.0,
                repetition: place.1,
                micro_batch,
                phase: Phase::Backward,
            });
            let mut memory = std::mem::take(&mut flight.memory[number]);
            let tangents = self.tangents(number, micro_batch, &memory, &mut flight);
            let parameters = self.units[number].weights.gather(&mut self.device, false);
            tangents
                .iter()
                .chain(&parameters)
                .for_each(|&(tensor, id)| memory[tensor] = Some(id));
            if let Some(&next) = trained.get(order + 1) {
                self.units[next].weights.prefetch(&mut self.device);
            }
            self.calls(outline, Phase::Backward, &mut memory);

            let (unit, ledger) = (&mut self.units[number], &mut self.device.ledger);
            ledger.hold_all(tangents.iter().map(|own| own.1));
            let gradient_of = |input: &Input| memory[input.gradient.as_ref()?.tensor];
            for (input, gradient) in unit
                .operands
                .iter()
                .filter_map(|own| memory[own.port.tensor].zip(gradient_of(own)))
            {
                ledger.hold(gradient);
                flight.gradients.entry(input).or_insert(gradient);
            }
            // A pipeline keeps the weights from a backward to the next forward.
            if is_last || self.step.stages() == 1 {
                unit.weights.release(ledger);
            }
            let fresh = unit.weights.trained().filter_map(gradient_of).collect();
            unit.weights.accumulate(
                fresh,
                is_last || !self.step.sharding.reduces_once,
                &mut self.device,
            );
            self.device.ledger.advance();
        }
        let Device {
            ledger,
            clock,
            last_reduction,
            ..
        } = &mut self.device;
        ledger.hold_all(
            flight
                .untaken
                .into_iter()
                .chain(flight.gradients.into_values())
                .chain(last_reduction.take()),
        );
        ledger.advance();
        clock.finish();
    }

    /// Finds the memory of each gradient that a backward takes.
    fn tangents(
        &mut self,
        number: usize,
        micro_batch: usize,
        memory: &[Option<Id>],
        flight: &mut Flight,
    ) -> Vec<(usize, Id)> {
        let Unit { outline, piece, .. } = self.units[number];
        let mut given: FxHashMap<Kind, Vec<Id>> = FxHashMap::default();
        for output in &outline.outputs {
            let gradient = memory[output.tensor].and_then(|id| flight.gradients.remove(&id));
            given.entry(output.kind).or_default().extend(gradient);
        }
        let (is_last_unit, mut found) = (number + 1 == self.units.len(), Vec::new());
        for tangent in &outline.tangents {
            let (given, bytes) = (
                given.get_mut(&tangent.kind).and_then(Vec::pop),
                outline.tensors[tangent.tensor].bytes,
            );
            let id = match given {
                Some(id) => id,
                None if is_last_unit && self.stage + 1 < self.step.stages() => {
                    self.receive(bytes, micro_batch)
                }
                None => {
                    let is_loss = outline.tangents.iter().any(|own| own.kind.elements == 1);
                    if is_last_unit && !is_loss && !self.step.is_one_graph {
                        let gap =
                            format!("the last piece, `{}`, does not end in a loss", piece.name);
                        self.missing.insert(gap, ());
                    }
                    self.device.ledger.open(bytes, Purpose::Gradient)
                }
            };
            found.push((tangent.tensor, id));
        }
        found
    }

    /// The optimizer's step. The gradients are freed after it.
    fn update(&mut self) {
        let Device {
            ledger,
            clock,
            hardware,
            sharding,
            ..
        } = &mut self.device;
        self.units
            .iter_mut()
            .for_each(|unit| unit.weights.release(ledger));
        ledger.advance();
        let sizes = Vec::from_iter(
            self.units
                .iter()
                .flat_map(|unit| unit.weights.updated(*sharding)),
        );
        if let Some(optimizer) = self.step.optimizer.filter(|_| !sizes.is_empty()) {
            ledger.now.place = None;
            clock.now += optimizer.step(&sizes, ledger, hardware);
        }
        ledger.hold_all(
            self.units
                .iter()
                .flat_map(|unit| unit.weights.gradients.iter().copied()),
        );
        ledger.advance();
    }
}
