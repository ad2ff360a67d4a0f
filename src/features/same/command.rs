//! `fxi same`

use std::path::PathBuf;

use anyhow::bail;

use super::{Same, report};
use crate::command::flags::TextOrJson;
use crate::command::{Exit, Sink, summarize};
use crate::engines::eval::NamedData;

/// Compare the tensors of two safetensors files
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The safetensors file that is taken to be right
    #[arg(value_name = "REF")]
    reference: PathBuf,

    /// The safetensors file that is held to it
    #[arg(value_name = "RES")]
    result: PathBuf,

    /// The same results computed in f64; floats pass if RES is about as near to them as REF is
    #[arg(long, value_name = "FILE")]
    fp64_ref: Option<PathBuf>,

    /// Ignore a leading `_orig_mod.`, and take a gradient that is absent for zeros
    #[arg(long)]
    model_names: bool,

    /// How to show the differences
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    tolerance: Tolerance,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Comparing")]
pub(crate) struct Tolerance {
    /// Floats are close if |ref - res| <= TOL + TOL * |res| [default: 0.0001 for same; equiv judges by rounding]
    #[arg(long, value_parser = tolerance)]
    tol: Option<f64>,

    /// Take a NaN to be close to a NaN
    #[arg(long)]
    equal_nan: bool,

    /// Let two float or two integer dtypes differ
    #[arg(long)]
    no_exact_dtype: bool,

    /// Pass integer and boolean tensors unseen
    #[arg(long)]
    ignore_non_fp: bool,

    /// Pass floats whose cosine similarity is at least 0.99, whatever their scale
    #[arg(long)]
    cosine: bool,

    /// Pass boolean tensors whose intersection over union is at least this [default: 0.99]
    #[arg(long, value_name = "LEAST", num_args = 0..=1, require_equals = true, default_missing_value = "0.99", value_parser = fraction)]
    iou: Option<f64>,

    /// Against an f64 reference, allow 10 times the reference's error
    #[arg(long)]
    force_max_multiplier: bool,

    /// Against an f64 reference, allow 10 times its error for up to 10 elements, and 8 times for up to 500
    #[arg(long)]
    larger_multiplier_for_small: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|tol| (0.0..f64::INFINITY).contains(tol))
        .ok_or("it is a number from 0 up, such as 1e-3")
}

pub(crate) fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("it is a number from 0 to 1")
}

impl Tolerance {
    /// Whether a flag says which values count as close.
    pub(crate) fn is_explicit(&self) -> bool {
        let loosens = self.no_exact_dtype || self.ignore_non_fp || self.cosine;
        self.tol.is_some() || self.iou.is_some() || loosens
    }

    pub(crate) fn same(&self) -> Same {
        Same::new()
            .tol(self.tol.unwrap_or(Same::DEFAULT_TOL))
            .equal_nan(self.equal_nan)
            .exact_dtype(!self.no_exact_dtype)
            .ignore_non_fp(self.ignore_non_fp)
            .cosine(self.cosine)
            .iou(self.iou)
            .force_max_multiplier(self.force_max_multiplier)
            .larger_multiplier_for_small(self.larger_multiplier_for_small)
    }
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    // PyTorch reads a saved number as a tensor of rank 0, and writes it back as one.
    let load = |path: &PathBuf| -> anyhow::Result<NamedData> {
        let values = NamedData::load(path)?;
        Ok(values
            .iter()
            .map(|(name, data)| {
                (
                    name,
                    data.to_tensor().map_or_else(|| data.clone(), Into::into),
                )
            })
            .collect())
    };
    let (reference, result) = (load(&arguments.reference)?, load(&arguments.result)?);
    let same = arguments
        .tolerance
        .same()
        .model_names(arguments.model_names);
    let same = arguments.fp64_ref.iter().try_fold(same, |same, path| {
        load(path).map(|exact| same.fp64_ref(&exact))
    })?;
    let found = same.compare(&reference, &result);
    if found.verdicts.is_empty() {
        bail!("neither file holds a tensor");
    }
    match arguments.format {
        TextOrJson::Json => sink.json(&report::Compared::new(&found))?,
        TextOrJson::Text => sink.text(&report::text(&found))?,
    };
    summarize(&report::summary(&found));
    Ok(if found.is_same() {
        Exit::Clean
    } else {
        Exit::Faults
    })
}
