//! The parameters and gradients of one repetition of a piece, which FSDP2 gathers and reduces as a unit.

use super::Sharding;
use super::ledger::{Id, Ledger, Purpose};
use super::optimizer::Optimizer;
use crate::engines::cost::outline::{Input, Kind};
use crate::engines::cost::{Clock, Hardware};
use crate::ops::facts::collectives::CollectiveKind;

const GATHER_STREAM: u64 = 1;
const REDUCE_STREAM: u64 = 2;

/// One rank's memory and time, and the buffers that FSDP2 frees one unit late.
pub(super) struct Device<'a> {
    pub(super) hardware: &'a Hardware,
    pub(super) sharding: Sharding,
    pub(super) ledger: Ledger,
    pub(super) clock: Clock,
    pub(super) last_gather: Option<Id>,
    pub(super) last_reduction: Option<Id>,
}

pub(super) struct Weights<'a> {
    parameters: Vec<&'a Input>,
    /// Whether the graphs take a copy of what is stored.
    is_gathered: bool,
    /// What the graphs take, if it is there now.
    whole: Option<Vec<Id>>,
    /// Of an all-gather that has begun: its result, and when that is complete.
    buffer: Option<Id>,
    arrival: Option<f64>,
    /// The sum of the gradients that no other rank has seen yet, and then the rank's own part.
    unreduced: Vec<Id>,
    pub(super) gradients: Vec<Id>,
}

fn total(sizes: impl Iterator<Item = i64>) -> i64 {
    sizes.fold(0, i64::saturating_add)
}

impl Sharding {
    /// A rank's part of a parameter, whose rows are padded to a multiple of the shards.
    fn shard(self, parameter: &Input) -> Kind {
        let Kind { dtype, elements } = parameter.port.kind;
        let rows = (parameter.rows - 1) / self.shards + 1;
        Kind {
            dtype,
            elements: rows * (elements / parameter.rows),
        }
    }

    fn stored(self, parameter: &Input) -> Kind {
        let shard = self.shard(parameter);
        Kind {
            dtype: self
                .dtype
                .filter(|_| shard.dtype.is_float())
                .unwrap_or(shard.dtype),
            ..shard
        }
    }

    fn reduced(self, parameter: &Input) -> Kind {
        let shard = self.shard(parameter);
        Kind {
            dtype: self.reduce_dtype.unwrap_or(shard.dtype),
            ..shard
        }
    }
}

impl Device<'_> {
    fn copy(&mut self, read: i64, written: i64) {
        self.clock.now += self.hardware.streaming_seconds(read as f64, written as f64);
    }

    /// Starts a collective among the shards, each of which has `bytes`.
    fn among_shards(&mut self, kind: CollectiveKind, bytes: i64) -> f64 {
        let Sharding { shards, stride, .. } = self.sharding;
        let sent = bytes as f64 * (shards - 1) as f64;
        self.clock.send(
            self.hardware
                .links
                .seconds(kind, sent, shards, shards * stride),
        )
    }

    fn among_replicas(&mut self, bytes: i64) {
        let Sharding {
            shards,
            replicas,
            stride,
            ..
        } = self.sharding;
        let sent = 2.0 * bytes as f64 * (replicas - 1) as f64 / replicas as f64;
        let reach = replicas * shards * stride;
        self.clock.send(self.hardware.links.seconds(
            CollectiveKind::AllReduce,
            sent,
            replicas,
            reach,
        ));
    }
}

impl<'a> Weights<'a> {
    /// Allocates what is stored for them.
    pub(super) fn new(
        parameters: Vec<&'a Input>,
        optimizer: Option<Optimizer>,
        device: &mut Device<'_>,
    ) -> Weights<'a> {
        let Device {
            sharding, ledger, ..
        } = device;
        let is_gathered = (parameters.iter())
            .any(|own| sharding.shards > 1 || sharding.stored(own) != own.port.kind);
        let stored = parameters
            .iter()
            .map(|own| ledger.open_resident(sharding.stored(own).bytes(), Purpose::Parameter));
        let whole = Some(stored.collect()).filter(|_| !is_gathered);
        for trained in parameters
            .iter()
            .filter(|own| own.gradient.is_some())
            .map(|own| sharding.stored(own))
        {
            for bytes in optimizer.map_or(Vec::new(), |own| own.state(trained)) {
                ledger.open_resident(bytes, Purpose::OptimizerState);
            }
            // DDP's buckets.
            if sharding.replicas > 1 && !is_gathered {
                ledger.open_resident(trained.bytes(), Purpose::Buffer);
            }
        }
        Weights {
            parameters,
            is_gathered,
            whole,
            buffer: None,
            arrival: None,
            unreduced: Vec::new(),
            gradients: Vec::new(),
        }
    }

    pub(super) fn trained(&self) -> impl Iterator<Item = &'a Input> + use<'a, '_> {
        self.parameters
            .iter()
            .copied()
            .filter(|own| own.gradient.is_some())
    }

    /// The bytes of each stored parameter that the optimizer updates.
    pub(super) fn updated(&self, sharding: Sharding) -> impl Iterator<Item = i64> {
        self.trained().map(move |own| sharding.stored(own).bytes())
    }

    fn shard_bytes(&self, sharding: Sharding) -> i64 {
        total(
            self.parameters
                .iter()
                .map(|own| sharding.shard(own).bytes()),
        )
    }

    /// Starts the all-gather on the links. In a forward the CPU runs ahead, so this comes before its memory is taken.
    pub(super) fn request(&mut self, device: &mut Device<'_>) {
        if self.whole.is_none() && self.arrival.is_none() {
            self.arrival = Some(
                device.among_shards(CollectiveKind::AllGather, self.shard_bytes(device.sharding)),
            );
        }
    }

    /// Starts the all-gather, and takes its memory.
    pub(super) fn prefetch(&mut self, device: &mut Device<'_>) {
        let sharding = device.sharding;
        if self.whole.is_none() && self.buffer.is_none() && sharding.shards > 1 {
            self.request(device);
            let (bytes, ledger) = (self.shard_bytes(sharding), &mut device.ledger);
            if sharding.dtype.is_some() {
                ledger.open_on(GATHER_STREAM, bytes, Purpose::Buffer);
            }
            self.buffer = Some(ledger.open_on(
                GATHER_STREAM,
                bytes.saturating_mul(sharding.shards),
                Purpose::Buffer,
            ));
            ledger.advance();
        }
    }

    /// Gives each parameter's tensor in the outline, with its memory.
    pub(super) fn gather(&mut self, device: &mut Device<'_>, is_forward: bool) -> Vec<(usize, Id)> {
        if self.whole.is_none() {
            self.prefetch(device);
            device.ledger.hold_all(device.last_gather.take());
            device.ledger.advance();
            let (sharding, ledger) = (device.sharding, &mut device.ledger);
            let padded = |own: &&Input| sharding.shard(own).bytes().saturating_mul(sharding.shards);
            self.whole = Some(
                self.parameters
                    .iter()
                    .map(|own| ledger.open(padded(own), Purpose::GatheredWeight))
                    .collect(),
            );
            ledger.hold_all(self.buffer);
            ledger.advance();
            device.last_gather = self.buffer.take().filter(|_| is_forward);
            device.clock.wait(self.arrival.take().unwrap_or(0.0));
            let bytes = total(self.parameters.iter().map(padded));
            device.copy(bytes, bytes);
        }
        let tensors = self.parameters.iter().map(|own| own.port.tensor);
        tensors.zip(self.whole.iter().flatten().copied()).collect()
    }

    pub(super) fn release(&mut self, ledger: &mut Ledger) {
        ledger.hold_all(
            self.whole
                .take_if(|_| self.is_gathered)
                .into_iter()
                .flatten(),
        );
    }

    /// Takes the gradients that a backward has just returned.
    pub(super) fn accumulate(&mut self, fresh: Vec<Id>, reduces: bool, device: &mut Device<'_>) {
        if fresh.is_empty() {
            return;
        }
        let sharding = device.sharding;
        let bytes = total(self.trained().map(|own| own.port.kind.bytes()));
        let sum = if self.is_gathered {
            &mut self.unreduced
        } else {
            &mut self.gradients
        };
        device.ledger.hold_all(fresh.iter().copied());
        if !sum.is_empty() {
            device.copy(bytes.saturating_mul(2), bytes);
        } else if self.is_gathered && !reduces && sharding.reduce_dtype.is_some() {
            let widened = |own| {
                sharding
                    .reduced(own)
                    .bytes()
                    .saturating_mul(sharding.shards)
            };
            self.unreduced = Vec::from_iter(
                self.trained()
                    .map(|own| device.ledger.open(widened(own), Purpose::Gradient)),
            );
        } else {
            *sum = fresh;
        }
        match (reduces, self.is_gathered) {
            (true, true) => self.reduce(bytes, device),
            (true, false) => device.among_replicas(bytes),
            (false, _) => {}
        }
    }

    /// `bytes` is the size of the whole gradients.
    fn reduce(&mut self, bytes: i64, device: &mut Device<'_>) {
        let (sharding, ledger) = (device.sharding, &mut device.ledger);
        let part = total(self.trained().map(|own| sharding.reduced(own).bytes()));
        let whole = part.saturating_mul(sharding.shards);
        ledger.hold_all(device.last_reduction);
        ledger.advance();
        device.last_reduction = Some(ledger.open(whole, Purpose::Buffer));
        ledger.hold_all(self.unreduced.iter().copied());
        ledger.advance();
        // A variable of FSDP2 keeps the last gradient a little longer.
        ledger.hold_all(std::mem::take(&mut self.unreduced).pop());
        let (mut result, stored) = (
            ledger.open_on(REDUCE_STREAM, part, Purpose::Gradient),
            total(self.updated(sharding)),
        );
        if stored != part {
            result = ledger.open_on(REDUCE_STREAM, stored, Purpose::Gradient);
        }
        if self.gradients.is_empty() {
            self.gradients.push(result);
        }
        device.copy(bytes, whole);
        device.among_shards(CollectiveKind::ReduceScatter, part);
        device.among_replicas(part);
    }
}
