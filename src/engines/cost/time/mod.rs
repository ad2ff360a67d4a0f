//! Predicts how long a timeline takes on a device. Start at [`Cost::predict`].
//!
//! A kernel's time is a sum of terms. Each is a nominal time, such as its bytes over the bandwidth, times a constant
//! from the device's file. `tools/fit_device.py` fits the constants, and takes the terms from fxi's own report.

mod attention;
mod convolution;
mod links;
mod product;
mod region;
mod terms;

use rustc_hash::FxHashMap;

pub(crate) use links::Clock;
use terms::{Kernel, Terms};

use super::exchanges::Exchange;
use super::{Cost, Hardware, Step};
use crate::ir::OrderedMap;
use crate::ops::facts::cost::Flops;

#[derive(Clone, Debug, Default)]
pub(crate) struct Prediction {
    /// By step, how far it moves the device's clock. A wait takes what is left of its collective.
    pub(crate) elapsed: Vec<f64>,
    pub(crate) seconds: f64,
    /// How long the links are busy, and for how much of that the device has nothing to do.
    pub(crate) communication: f64,
    pub(crate) exposed: f64,
    /// Calls whose FLOPs are not counted, and collectives of unknown size. The time lacks those.
    pub(crate) untimed: usize,
    /// The nominal seconds of each term, by the kind of kernel and the term's name.
    pub(crate) terms: OrderedMap<(&'static str, &'static str), f64>,
}

impl Cost<'_> {
    /// `None` unless every size is a number.
    pub(crate) fn predict(
        &self,
        hardware: &Hardware,
        exchanges: &[Exchange],
    ) -> Option<Prediction> {
        let mut prediction = Prediction::default();
        let (mut clock, mut exchanges) = (Clock::default(), exchanges.iter().peekable());
        // By storage, when the collective that fills it is done.
        let mut arrivals: FxHashMap<usize, f64> = FxHashMap::default();
        let mut regions: FxHashMap<usize, Vec<&Step<'_>>> = FxHashMap::default();
        for (index, step) in self.steps.iter().enumerate() {
            let (before, rounds) = (clock.now, step.rounds.as_int()? as f64);
            let (accesses, operator) = (&self.accesses[step.accesses.clone()], step.site.operator);
            let mut arrival = None;
            while let Some(exchange) = exchanges.next_if(|own| own.step == index) {
                let seconds = hardware.links.exchange(exchange);
                prediction.untimed += usize::from(seconds.is_none());
                arrival = Some(clock.send(seconds.unwrap_or(0.0) * rounds));
            }
            match arrival {
                Some(time) if step.is_awaited => {
                    let filled = accesses.iter().filter(|access| access.writes);
                    arrivals.extend(filled.map(|access| (access.storage, time)));
                }
                Some(time) => clock.wait(time),
                None if operator.is_some_and(|own| own.waits_for_collective()) => accesses
                    .iter()
                    .filter_map(|access| arrivals.remove(&access.storage))
                    .for_each(|time| clock.wait(time)),
                None => {
                    let last = step.kernel.unwrap_or(index);
                    regions.entry(last).or_default().push(step);
                    if let Some(members) = (last == index).then(|| regions.remove(&last)).flatten()
                    {
                        clock.now += self.run(&members, hardware, &mut prediction)?;
                    }
                    prediction.untimed += usize::from(step.flops.is_none());
                }
            }
            prediction.elapsed.push(clock.now - before);
        }
        clock.finish();
        let mut terms = Terms::new(hardware, "graph");
        terms.events("launch", 1.0);
        Some(Prediction {
            seconds: clock.now + prediction.count(&terms, 1.0),
            communication: clock.communication,
            exposed: clock.exposed,
            ..prediction
        })
    }

    /// The seconds of one kernel, whose bytes the last of its steps carries.
    fn run(
        &self,
        members: &[&Step<'_>],
        hardware: &Hardware,
        prediction: &mut Prediction,
    ) -> Option<f64> {
        let last = members.last()?;
        let (rounds, moved) = (last.rounds.as_int()? as f64, last.bytes_moved.as_int()?);
        if moved == 0 || rounds == 0.0 {
            return Some(0.0);
        }
        let writes = self.accesses[last.accesses.clone()].iter();
        let written = (writes.filter(|access| access.writes))
            .map(|access| terms::number(access.bytes))
            .sum::<Option<f64>>()?;
        let bytes = moved as f64 / rounds;
        let kernel = Kernel {
            site: last.site,
            bytes,
            written: written.min(bytes),
            flops: last.flops.map_or(Some(0.0), terms::number)? / rounds,
        };
        let terms = match super::flops::formula(last.site).filter(|_| kernel.flops > 0.0) {
            Some(Flops::Convolution { .. }) => convolution::terms(kernel, false, hardware),
            Some(Flops::ConvolutionBackward) => convolution::terms(kernel, true, hardware),
            Some(Flops::Attention {
                positions_first,
                is_backward,
            }) => attention::terms(kernel, positions_first, is_backward, hardware),
            Some(formula) => Some(product::terms(kernel, formula, hardware)),
            None => region::terms(kernel, members, hardware),
        }?;
        let bound = hardware.time(last)?.seconds();
        Some(prediction.count(&terms, rounds).max(bound))
    }
}

impl Hardware {
    /// The time of a kernel that only moves bytes.
    pub(crate) fn streaming_seconds(&self, read: f64, written: f64) -> f64 {
        region::pointwise(self, read, written).seconds()
    }
}

impl Prediction {
    /// Adds up terms that apply `rounds` times, and gives their seconds.
    fn count(&mut self, terms: &Terms<'_>, rounds: f64) -> f64 {
        for &(name, nominal) in terms.nominal() {
            *self.terms.entry(name).or_default() += nominal * rounds;
        }
        terms.seconds() * rounds
    }
}
