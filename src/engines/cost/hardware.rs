//! A device, as its file describes it. The named ones are the files in `devices/`, beside this one.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};
use toml::{Table, Value};

use crate::base::limits;
use crate::base::wording::{cause, either, nearest};
use crate::ir::meta::DType;
use crate::ir::units;
use crate::source::Source;

const NAMED: [(&str, &str); 6] = [
    ("v100", include_str!("devices/v100.toml")),
    ("a100", include_str!("devices/a100.toml")),
    ("h100", include_str!("devices/h100.toml")),
    ("h200", include_str!("devices/h200.toml")),
    ("b200", include_str!("devices/b200.toml")),
    ("mi300x", include_str!("devices/mi300x.toml")),
];

/// The device that has every field, from which the others take what they leave out.
const COMPLETE: &str = "b200";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hardware {
    pub(crate) name: String,
    pub(crate) rates: Rates,
    pub(crate) links: Links,
    pub(crate) memory: Overheads,
    pub(crate) fit: Calibration,
    /// By the kind of kernel and then by term, what its nominal time is multiplied by.
    pub(super) kernels: BTreeMap<String, BTreeMap<String, f64>>,
}

/// Peak FLOPs a second by the bits of the operands, and bytes a second.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rates {
    #[serde(deserialize_with = "amount")]
    flops8: f64,
    #[serde(deserialize_with = "amount")]
    flops16: f64,
    #[serde(deserialize_with = "amount")]
    pub(super) flops32: f64,
    #[serde(deserialize_with = "amount")]
    flops64: f64,
    /// cuDNN computes these in TF32 by default.
    #[serde(deserialize_with = "amount")]
    convolutions32: f64,
    #[serde(deserialize_with = "amount")]
    pub(crate) bandwidth: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Links {
    pub(crate) devices_per_node: u32,
    pub(crate) node: Link,
    pub(crate) network: Link,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Link {
    /// Bytes a second that one device sends in a large collective.
    #[serde(deserialize_with = "amount")]
    pub(crate) bandwidth: f64,
    /// For each hop.
    #[serde(deserialize_with = "amount")]
    pub(crate) microseconds: f64,
}

/// Bytes that hold no tensor.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Overheads {
    #[serde(deserialize_with = "amount")]
    pub(crate) context: f64,
    /// For each process group.
    #[serde(deserialize_with = "amount")]
    pub(crate) communicator: f64,
    /// For each thread that multiplies matrices.
    #[serde(deserialize_with = "amount")]
    pub(crate) blas_workspace: f64,
}

/// Where the constants of `kernels` come from.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calibration {
    pub(crate) device: String,
    /// Measured over predicted time, between which 80% of the kernels that were left out of the fit lie.
    #[serde(deserialize_with = "amount")]
    pub(crate) low: f64,
    #[serde(deserialize_with = "amount")]
    pub(crate) high: f64,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum HardwareError {
    #[error("did you mean `{0}`?")]
    Near(&'static str),
    #[error("a device is {}, a .toml file, or two rates: flops=100T,bandwidth=2TB", either(NAMED.map(|named| named.0)))]
    Unknown,
    #[error("{0}")]
    Unreadable(String),
    #[error("{}", .0.to_string().trim_end())]
    Malformed(#[from] toml::de::Error),
    #[error("`like` must be {}", either(NAMED.map(|named| named.0)))]
    UnknownModel,
    #[error("a device has no field called `{0}`")]
    UnknownField(String),
    #[error("`{0}` must be a number from 0 to 1e9")]
    BadConstant(String),
}

impl FromStr for Hardware {
    type Err = HardwareError;

    /// A name, a file, or `flops=100T,bandwidth=2TB`.
    fn from_str(text: &str) -> Result<Hardware, HardwareError> {
        let lower = text.to_lowercase();
        let own = match named(&lower) {
            Some(own) => own,
            None if lower.ends_with(".toml") => read(Path::new(text))?,
            None => two_rates(text).ok_or_else(|| {
                nearest(&lower, NAMED.map(|named| named.0))
                    .map_or(HardwareError::Unknown, HardwareError::Near)
            })?,
        };
        let hardware: Hardware = completed(own)?.try_into()?;
        for (kind, terms) in &hardware.kernels {
            if let Some((term, _)) = terms.iter().find(|(_, own)| !(0.0..=1e9).contains(*own)) {
                return Err(HardwareError::BadConstant(format!("kernels.{kind}.{term}")));
            }
        }
        Ok(hardware)
    }
}

impl Hardware {
    /// The device whose kernels have been measured.
    pub(crate) fn measured() -> Result<Hardware, HardwareError> {
        COMPLETE.parse()
    }

    /// The device whose efficiencies this one takes, if nobody has fitted its own.
    pub(crate) fn borrows_from(&self) -> Option<&str> {
        (self.fit.device != self.name).then_some(&self.fit.device)
    }
}

impl Rates {
    pub(super) fn of(&self, dtype: DType, is_convolution: bool) -> f64 {
        match dtype.real().item_size() {
            _ if dtype == DType::F32 && is_convolution => self.convolutions32,
            ..2 => self.flops8,
            2 => self.flops16,
            3..8 => self.flops32,
            _ => self.flops64,
        }
    }
}

fn named(name: &str) -> Option<Table> {
    NAMED.iter().find(|own| own.0 == name)?.1.parse().ok()
}

fn read(path: &Path) -> Result<Table, HardwareError> {
    let source =
        Source::read_pasted(path).map_err(|error| HardwareError::Unreadable(cause(&error)))?;
    if source.text().len() > limits::PLAN_BYTES {
        let most = limits::PLAN_BYTES >> 20;
        return Err(HardwareError::Unreadable(format!(
            "a device may have at most {most} MiB"
        )));
    }
    let mut own: Table = source.text().parse()?;
    if own.is_empty() {
        return Err(HardwareError::Unreadable(format!(
            "{} is empty",
            path.display()
        )));
    }
    // Otherwise it would pass for the device that it is like.
    own.entry("name")
        .or_insert_with(|| path.display().to_string().into());
    Ok(own)
}

fn two_rates(text: &str) -> Option<Table> {
    let rate = |key: &str| {
        let mut parts = text.split(',');
        let given = parts.find_map(|part| part.trim().strip_prefix(key)?.strip_prefix('='))?;
        units::quantity(given.trim_end_matches("/s")).filter(|&rate| rate > 0.0)
    };
    let (flops, bandwidth) = (rate("flops")?, rate("bandwidth")?);
    (text.split(',').count() == 2).then(|| {
        toml::toml! {
            name = text
            [rates]
            flops8 = flops
            flops16 = flops
            flops32 = flops
            flops64 = flops
            convolutions32 = flops
            bandwidth = bandwidth
        }
    })
}

/// Fills in what a device leaves out from the one that it is `like`.
fn completed(mut own: Table) -> Result<Table, HardwareError> {
    let mut all = match own.remove("like") {
        Some(like) => completed(
            like.as_str()
                .and_then(named)
                .ok_or(HardwareError::UnknownModel)?,
        )?,
        None => named(COMPLETE).ok_or(HardwareError::UnknownModel)?,
    };
    replace(&mut all, own, "")?;
    Ok(all)
}

fn replace(all: &mut Table, own: Table, place: &str) -> Result<(), HardwareError> {
    for (key, value) in own {
        match (all.get_mut(&key), value) {
            (None, _) => return Err(HardwareError::UnknownField(format!("{place}{key}"))),
            (Some(Value::Table(all)), Value::Table(own)) => {
                replace(all, own, &format!("{place}{key}."))?
            }
            (Some(earlier), value) => *earlier = value,
        }
    }
    Ok(())
}

/// A positive number, or one with a unit: `"8TB"`.
fn amount<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let number = match Value::deserialize(deserializer)? {
        Value::Integer(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        Value::String(text) => units::quantity(text.trim_end_matches("/s")),
        _ => None,
    };
    number
        .filter(|number| number.is_normal() && *number > 0.0)
        .ok_or_else(|| de::Error::custom("expected a positive amount, such as 2.5 or \"8TB\""))
}
