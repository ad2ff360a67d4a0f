//! What an optimizer keeps, and what its step holds and takes.

use super::ledger::{Ledger, Purpose};
use crate::engines::cost::Hardware;
use crate::engines::cost::outline::Kind;
use crate::engines::plan::{Field, PlanError};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Implementation {
    Fused,
    Foreach,
    Loop,
}

#[derive(Clone, Copy)]
pub(super) struct Optimizer {
    /// The tensors that it keeps for each parameter.
    states: i64,
    /// Whether weight decay is added to a copy of the gradients.
    may_copy_gradients: bool,
    /// In place of the states' own size.
    bytes_per_parameter: Option<i64>,
    pub(super) implementation: Implementation,
}

impl Optimizer {
    pub(super) fn read(field: &Field) -> Result<Optimizer, PlanError> {
        let [_, implementation, bytes] =
            field.fields(["kind", "implementation", "bytes_per_parameter"])?;
        let kind = field
            .required("kind")?
            .one_of("optimizer", ["adamw", "adam", "momentum", "sgd"])?;
        let implementation =
            implementation.map(|own| own.one_of("implementation", ["foreach", "fused", "loop"]));
        Ok(Optimizer {
            states: match kind {
                "sgd" => 0,
                "momentum" => 1,
                _ => 2,
            },
            may_copy_gradients: kind != "adamw",
            bytes_per_parameter: bytes.map(|own| own.int_in(0..=1024)).transpose()?,
            implementation: match implementation.transpose()? {
                Some("fused") => Implementation::Fused,
                Some("loop") => Implementation::Loop,
                _ => Implementation::Foreach,
            },
        })
    }

    /// One that has state and no temporaries.
    pub(super) fn of_size(bytes_per_parameter: i64) -> Optimizer {
        Optimizer {
            states: 2,
            may_copy_gradients: false,
            bytes_per_parameter: Some(bytes_per_parameter),
            implementation: Implementation::Fused,
        }
    }

    /// The bytes of each tensor that it keeps for a parameter.
    pub(super) fn state(self, parameter: Kind) -> Vec<i64> {
        match self.bytes_per_parameter {
            Some(bytes) => vec![parameter.elements.saturating_mul(bytes)],
            None => vec![parameter.bytes(); self.states as usize],
        }
    }

    /// Updates parameters of these bytes, and gives the seconds that it takes.
    pub(super) fn step(self, sizes: &[i64], ledger: &mut Ledger, hardware: &Hardware) -> f64 {
        let (is_adam, mut held) = (self.states == 2, Vec::new());
        for &bytes in sizes
            .iter()
            .filter(|_| self.implementation != Implementation::Fused)
        {
            let is_loop = self.implementation == Implementation::Loop;
            let mut own =
                Vec::from_iter(self.may_copy_gradients.then(|| ledger.open_unsure(bytes)));
            // The root of the second moment. A loop then divides it out of place, and keeps that until the next one.
            own.extend(is_adam.then(|| ledger.open(bytes, Purpose::Temporary)));
            if is_loop {
                if is_adam {
                    ledger.open(bytes, Purpose::Temporary);
                }
                ledger.hold_all(std::mem::take(&mut held));
                ledger.advance();
            }
            held.extend(own);
        }
        // How often a tensor of the parameters' size is read, and how often written.
        let (reads, writes, launches) = match self.implementation {
            Implementation::Fused => (2 + self.states, 1 + self.states, 1),
            Implementation::Foreach => (2 + 5 * self.states, 1 + 3 * self.states, 1),
            Implementation::Loop => (
                2 + 5 * self.states,
                1 + 3 * self.states,
                sizes.len().max(1) * (1 + 3 * self.states as usize),
            ),
        };
        let share = sizes.iter().map(|&bytes| bytes as f64).sum::<f64>() / launches as f64;
        launches as f64 * hardware.streaming_seconds(share * reads as f64, share * writes as f64)
    }
}
