//! Reads the `step` of a plan.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::edits::STATED_WEIGHT;
use super::optimizer::Optimizer;
use super::{Body, Piece, Sharding, WholeStep};
use crate::base::limits;
use crate::engines::cost::outline::Outline;
use crate::engines::plan::field::Content;
use crate::engines::plan::reading::amount_of_memory;
use crate::engines::plan::{Field, Plan, PlanError};
use crate::ir::OrderedMap;
use crate::ir::meta::DType;

/// Stands for a value that somebody has yet to fill in.
const UNKNOWN: &str = "unknown";

/// Notes the values that are unknown.
struct Reader<'a> {
    folder: &'a Path,
    missing: Vec<String>,
}

fn is_word(field: &Field, word: &str) -> bool {
    matches!(&field.content, Content::Text(text) if text == word)
}

/// A list of strings, or one alone.
fn names(field: Option<&Field>) -> Result<Vec<String>, PlanError> {
    let items = field.map_or(&[][..], |field| {
        field.list().unwrap_or(std::slice::from_ref(field))
    });
    items
        .iter()
        .map(|item| item.text().map(Into::into))
        .collect()
}

fn flag(field: Option<&Field>, default: bool) -> Result<bool, PlanError> {
    field.map_or(Ok(default), Field::bool)
}

fn dtype(field: &Field) -> Result<DType, PlanError> {
    let text = field.text()?;
    let named = DType::from_short_name(text).or_else(|| DType::from_torch_name(text));
    named.ok_or_else(|| field.expected("a dtype such as f32 or bf16"))
}

impl Reader<'_> {
    /// `None` if it is absent or unknown.
    fn known<'f>(&mut self, field: Option<&'f Field>) -> Option<&'f Field> {
        let unknown = field.filter(|field| is_word(field, UNKNOWN));
        self.missing
            .extend(unknown.map(|field| format!("`{}` is unknown", field.place)));
        field.filter(|_| unknown.is_none())
    }

    fn count(&mut self, field: Option<&Field>) -> Result<usize, PlanError> {
        let number = self
            .known(field)
            .map(|field| field.int_in(1..=limits::REPEATS as i64));
        Ok(number.transpose()?.unwrap_or(1) as usize)
    }

    fn sharding(
        &mut self,
        field: Option<&Field>,
        is_pipeline: bool,
    ) -> Result<(Sharding, bool), PlanError> {
        let keys = [
            "dtype",
            "shards",
            "replicas",
            "reduce_dtype",
            "keep_gathered",
            "reduce_once",
        ];
        let given = self
            .known(field)
            .map(|field| field.fields(keys))
            .transpose()?;
        let [stored, shards, replicas, reduced, keeps, once] = given.unwrap_or_default();
        let sharding = Sharding {
            shards: self.count(shards)? as i64,
            replicas: self.count(replicas)? as i64,
            stride: 1,
            dtype: self.known(stored).map(dtype).transpose()?,
            reduce_dtype: self.known(reduced).map(dtype).transpose()?,
            reduces_once: flag(once, is_pipeline)?,
        };
        Ok((sharding, flag(keeps, false)?))
    }

    fn piece(
        &mut self,
        field: &Field,
        stage: usize,
        keeps_gathered: bool,
    ) -> Result<Piece, PlanError> {
        let common = ["name", "repeat", "stage", "parameters", "keep_gathered"];
        let [a, b, c, d, e] = common;
        if field.required("graph").is_err() {
            field.fields([a, b, c, d, e, "graph", "dtype", "saved", "working_memory"])?;
        } else {
            field.fields([
                a,
                b,
                c,
                d,
                e,
                "graph",
                "backward",
                "recompute",
                "recompute_repeats",
                "regather",
                "narrow_logits",
            ])?;
        }
        let get = |key| field.required(key).ok();
        let (repeat, parameters) = (
            self.count(get("repeat"))?,
            self.known(Some(field.required("parameters")?)),
        );
        let (body, parameters) = match get("graph") {
            Some(graph) => {
                let path = |file: &Field| Ok::<PathBuf, PlanError>(self.folder.join(file.text()?));
                (
                    Body::Graphs(path(graph)?, get("backward").map(path).transpose()?),
                    names(parameters)?,
                )
            }
            None => {
                let elements = parameters.map_or(Ok(0), |own| own.int_in(0..=1 << 48))?;
                (
                    self.stated(field, elements)?,
                    Vec::from_iter((elements > 0).then(|| STATED_WEIGHT.into())),
                )
            }
        };
        let lacks_backward = ["recompute", "regather"]
            .into_iter()
            .find_map(get)
            .filter(|_| get("backward").is_none());
        if let Some(field) = lacks_backward {
            return Err(field.error("this needs a `backward`"));
        }
        // The stages come in order, from 0.
        let stages = if field.place.ends_with("[0]") {
            0..=0
        } else {
            stage as i64..=stage as i64 + 1
        };
        let repeats = get("recompute_repeats").map(|own| {
            field
                .required("recompute")
                .and_then(|_| own.int_in(0..=repeat as i64))
        });
        Ok(Piece {
            name: field.required("name")?.text()?.into(),
            body,
            repeat,
            stage: get("stage").map_or(Ok(stage as i64), |own| own.int_in(stages))? as usize,
            parameters,
            keeps_gathered: flag(get("keep_gathered"), keeps_gathered)?,
            recomputed: names(get("recompute"))?,
            recomputed_repeats: repeats.transpose()?.map_or(repeat, |count| count as usize),
            regathers: flag(get("regather"), false)?,
            has_narrow_logits: flag(get("narrow_logits"), false)?,
            field: field.clone(),
        })
    }

    fn stated(&mut self, field: &Field, parameters: i64) -> Result<Body, PlanError> {
        let mut amount = |key| match self.known(Some(field.required(key)?)) {
            Some(own) if own.int() != Ok(0) => amount_of_memory(own),
            _ => Ok(0),
        };
        Ok(Body::Stated {
            parameters,
            saved: amount("saved")?,
            working: amount("working_memory")?,
            dtype: if parameters > 0 {
                dtype(field.required("dtype")?)?
            } else {
                DType::F32
            },
        })
    }
}

impl WholeStep {
    /// The files are relative to `folder`.
    pub(in crate::engines::plan) fn read(
        field: &Field,
        folder: &Path,
    ) -> Result<WholeStep, PlanError> {
        let [
            _,
            parameters,
            optimizer,
            micro_batches,
            schedule,
            sizes,
            missing,
        ] = field.fields([
            "pieces",
            "parameters",
            "optimizer",
            "micro_batches",
            "schedule",
            "sizes",
            "missing",
        ])?;
        let mut reader = Reader {
            folder,
            missing: names(missing)?,
        };
        let listed = field.required("pieces")?;
        let is_later = |piece: &Field| {
            piece
                .required("stage")
                .is_ok_and(|stage| stage.int() != Ok(0))
        };
        let (sharding, keeps_gathered) =
            reader.sharding(parameters, listed.list()?.iter().any(is_later))?;
        if !(1..=limits::PIECES).contains(&listed.list()?.len()) {
            return Err(listed.error(format!("a step has from 1 to {} pieces", limits::PIECES)));
        }
        let (mut pieces, mut seen) = (Vec::<Piece>::new(), FxHashSet::default());
        for own in listed.list()? {
            let piece = reader.piece(
                own,
                pieces.last().map_or(0, |last| last.stage),
                keeps_gathered,
            )?;
            if !seen.insert(piece.name.clone()) {
                return Err(own.error(format!("there is already a piece called `{}`", piece.name)));
            }
            pieces.push(piece);
        }
        let size = |(name, symbols): &(String, Field)| Ok((name.clone(), names(Some(symbols))?));
        let schedule = schedule.map(|own| own.one_of("schedule", ["1f1b", "gpipe"]));
        let mut step = WholeStep {
            pieces,
            sharding,
            optimizer: reader
                .known(optimizer)
                .filter(|own| !is_word(own, "none"))
                .map(Optimizer::read)
                .transpose()?,
            micro_batches: reader.count(micro_batches)?,
            is_gpipe: schedule.transpose()? == Some("gpipe"),
            sizes: sizes
                .map_or(Ok(&[][..]), Field::entries)?
                .iter()
                .map(size)
                .collect::<Result<_, PlanError>>()?,
            missing: reader.missing,
            is_one_graph: false,
            field: field.clone(),
        };
        if step.trains() && optimizer.is_none() {
            step.missing
                .push("there is no `step.optimizer`, which may be `none`".into());
        }
        Ok(step)
    }

    pub(crate) fn trains(&self) -> bool {
        self.optimizer.is_some()
            || self
                .pieces
                .iter()
                .any(|piece| matches!(piece.body, Body::Graphs(_, Some(_))))
    }

    /// Gives the number of ranks, which is `stated` or else the least that the step needs.
    pub(in crate::engines::plan) fn settle_world(
        &mut self,
        stated: Option<&(usize, Field)>,
    ) -> Result<usize, PlanError> {
        let Sharding {
            shards, replicas, ..
        } = self.sharding;
        let least = self.stages() * (shards * replicas) as usize;
        let product = format!("stages, shards and replicas multiply to {least}");
        match stated {
            None if least > limits::WORLD_SIZE => Err(self.field.error(format!(
                "{product}, and there may be {} ranks",
                limits::WORLD_SIZE
            ))),
            None => Ok(least),
            Some((size, field)) if size % least != 0 => {
                Err(field.error(format!("the {product}, which does not divide {size}")))
            }
            Some((size, _)) => {
                self.sharding.stride = (size / least) as i64;
                Ok(*size)
            }
        }
    }

    /// Fails if `sizes` names a symbol that no graph has.
    pub(crate) fn require_sizes(&self, has: impl Fn(&str) -> bool) -> Result<(), PlanError> {
        match self.sizes.values().flatten().find(|symbol| !has(symbol)) {
            Some(symbol) => Err(self
                .field
                .required("sizes")?
                .error(format!("no graph has a symbol called `{symbol}`"))),
            None => Ok(()),
        }
    }
}

impl Plan {
    /// A plan without `step`, as a step of one piece.
    pub(crate) fn as_one_piece(&self, outline: &Outline) -> WholeStep {
        let is_trained =
            |gradient: &str| self.untrained.iter().all(|own| own.text() != Ok(gradient));
        let trained = outline.inputs.iter().filter(|input| {
            input
                .gradient
                .as_ref()
                .is_some_and(|own| is_trained(&own.name))
        });
        let field = Field::outside("graphs", 0);
        let piece = Piece {
            name: String::new(),
            body: Body::Graphs(PathBuf::new(), None),
            repeat: 1,
            stage: 0,
            parameters: trained.map(|input| input.port.name.to_string()).collect(),
            keeps_gathered: false,
            recomputed: Vec::new(),
            recomputed_repeats: 1,
            regathers: false,
            has_narrow_logits: false,
            field: field.clone(),
        };
        WholeStep {
            pieces: vec![piece],
            sharding: Sharding {
                shards: 1,
                replicas: 1,
                stride: 1,
                dtype: None,
                reduce_dtype: None,
                reduces_once: false,
            },
            optimizer: self.optimizer_bytes.map(Optimizer::of_size),
            micro_batches: 1,
            is_gpipe: false,
            sizes: OrderedMap::default(),
            missing: Vec::new(),
            is_one_graph: true,
            field,
        }
    }
}
