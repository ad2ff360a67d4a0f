//! `fxi verify`

use std::io;
use std::path::{Path, PathBuf};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use serde::Serialize;

use super::report::{StepReport, Totals, Verified};
use super::{Known, Verifier, page};
use crate::base::diag::Code;
use crate::base::wording::{cause, inert, many};
use crate::command::configs::Configs;
use crate::command::flags::{CheckFormat, ConfigFile, Settings, Work};
use crate::command::outputs::Overwrite;
use crate::command::stream_graphs::{ReadFailure, read_run};
use crate::command::{Exit, Sink, complain, has_color, parallel, summarize};
use crate::config::{Config, code_named};
use crate::engines::eval::DEFAULT_SEED;
use crate::features::view::command::SideBySide;
use crate::load::compilations::{Compilation, Run};
use crate::output::{Format, Github, Sarif, Short};

/// Say whether each step of torch.compile kept what the model computes, from its log
#[derive(Debug, clap::Args)]
#[command(
    after_help = "To make the log: TORCH_LOGS=graph_code,aot_joint_graph,aot_graphs,post_grad_graphs python model.py 2> run.log\n\n\
    Exit status: 0 if every step is proved or tested, 1 if one differs or has an edge that is an error, 2 if one is unknown."
)]
pub(crate) struct Arguments {
    /// TORCH_LOGS output, a TORCH_TRACE log, tlparse's folder or torch_compile_debug; - reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Make every edge an error, and not only new aliasing among the results
    #[arg(long)]
    strict: bool,

    /// Leave out these kinds of edge: non-finite, signed-zero, precision, aliasing, layout, raises
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = code_named)]
    ignore: Vec<Code>,

    /// List each stretch that a step rewrote, with the rules that its proof used
    #[arg(long)]
    explain: bool,

    /// The seed of the search
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,

    /// How to show the verdicts
    #[arg(long, default_value = "full")]
    format: CheckFormat,

    #[command(flatten)]
    page: SideBySide,

    #[command(flatten)]
    overwrite: Overwrite,

    #[command(flatten)]
    file: ConfigFile,

    #[command(flatten)]
    work: Work,
}

/// One log, or one folder of stages.
struct Log {
    path: String,
    compilations: Vec<Verified>,
    /// How many of its graphs belong to no compilation.
    unstaged: usize,
    /// Why nothing, or not everything, was compared.
    error: Option<String>,
}

#[derive(Default, Serialize)]
struct Report {
    files: Vec<LogFields>,
    failures: Vec<ReadFailure>,
}

#[derive(Serialize)]
struct LogFields {
    path: String,
    steps: Vec<StepReport>,
    missing: Vec<String>,
    error: Option<String>,
}

const NO_STAGES: &str = "nothing says which stage of a compilation a graph is; log them with \
    TORCH_LOGS=graph_code,aot_joint_graph,aot_graphs,post_grad_graphs, or compare two with `fxi equiv`";

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let settings = Settings {
        ignore: arguments.ignore.clone(),
        ..arguments.file.settings()
    };
    let read = arguments.paths.iter().chain(&arguments.file.config);
    arguments.overwrite.permit(arguments.page.output(), read)?;
    let mut configs = Configs::new(&settings)?;
    let configured = arguments.paths.iter().map(|path| {
        let folder = if path.is_dir() {
            path
        } else {
            path.parent().unwrap_or(Path::new("."))
        };
        Ok((path, configs.of_folder(folder)?))
    });
    let (paths, known) = (
        configured.collect::<io::Result<Vec<_>>>()?,
        Known::default(),
    );
    let mut output = Output {
        format: arguments.format,
        sink,
        totals: Totals::default(),
        report: Report::default(),
        sarif: Sarif::default(),
        separator: "",
    };
    let verifiers = Vec::from_iter(
        paths
            .iter()
            .map(|(path, config)| (*path, arguments.verifier(config, &known))),
    );
    let verify = |(path, verifier): &(&PathBuf, Verifier<'_>)| {
        let (run, failures) = read_run(path);
        let logs = verifier.logs(path, &run, failures.is_empty());
        (logs, failures, arguments.page.output().map(|_| run))
    };
    let mut runs = Vec::new();
    parallel::in_order(
        &verifiers,
        &arguments.work,
        verify,
        |(logs, failures, run), bar| {
            runs.extend(run);
            output.totals.failures += failures.len();
            output.report.failures.extend(failures);
            bar.suspend(|| logs.into_iter().try_for_each(|log| output.add(log)))
        },
    )?;
    let exit = output.finish()?;
    if !runs.is_empty() {
        let verifiers = verifiers.into_iter().map(|(_, verifier)| verifier);
        page::write(
            &arguments.page,
            &Vec::from_iter(runs.into_iter().zip(verifiers)),
        )?;
    }
    Ok(exit)
}

impl Arguments {
    fn verifier<'v>(&self, config: &'v Config, known: &'v Known) -> Verifier<'v> {
        Verifier {
            config,
            seed: self.seed,
            is_strict: self.strict,
            explains: self.explain,
            known,
        }
    }
}

impl Verifier<'_> {
    fn logs(&self, path: &Path, run: &Run, is_read: bool) -> Vec<Log> {
        let verify = |path: &Path, compilations: &[Compilation], unstaged| {
            let current = Vec::from_iter(compilations.iter().filter(|it| it.is_current()));
            let verified: io::Result<Vec<Verified>> = current
                .par_iter()
                .map(|it| self.compilation(run, it))
                .collect();
            let error = verified.as_ref().err().map(|error| cause(error));
            Log {
                path: path.to_string_lossy().into(),
                compilations: verified.unwrap_or_default(),
                unstaged,
                error,
            }
        };
        let mut logs = Vec::from_iter(
            run.logs
                .iter()
                .map(|log| verify(&log.path, &log.compilations, log.unstaged.len())),
        );
        logs.retain(|log| !log.compilations.is_empty() || log.error.is_some());
        if logs.is_empty() && is_read {
            logs.push(Log {
                error: Some(NO_STAGES.into()),
                ..verify(path, &[], 0)
            });
        }
        logs
    }
}

struct Output<'o> {
    format: CheckFormat,
    sink: &'o Sink,
    totals: Totals,
    report: Report,
    sarif: Sarif,
    separator: &'static str,
}

impl Output<'_> {
    fn add(
        &mut self,
        Log {
            path,
            compilations,
            unstaged,
            error,
        }: Log,
    ) -> io::Result<()> {
        compilations
            .iter()
            .for_each(|verified| self.totals.add(verified));
        self.totals.failures += usize::from(error.is_some());
        error
            .iter()
            .for_each(|error| complain(&inert(&format!("error: {path}: {error}"))));
        if unstaged > 0 {
            summarize(&inert(&format!(
                "note: {path}: nothing gives the stage of {}, so no step has them",
                many(unstaged, "graph")
            )));
        }
        let missing = Vec::from_iter(compilations.iter().flat_map(Verified::remarks));
        let steps = compilations.iter().flat_map(|verified| &verified.steps);
        let files = steps
            .flat_map(|step| &step.findings)
            .map(|found| found.file());
        let text: String = match self.format {
            CheckFormat::Full => {
                let texts = compilations.iter().map(|it| {
                    std::mem::replace(&mut self.separator, "\n").to_owned() + &it.text(&path)
                });
                return self.sink.text(&String::from_iter(texts)).map(drop);
            }
            CheckFormat::Json => {
                let mut steps =
                    Vec::from_iter(compilations.into_iter().flat_map(|verified| verified.steps));
                steps.iter_mut().for_each(|step| step.findings.clear());
                self.report.files.push(LogFields {
                    path,
                    steps,
                    missing,
                    error,
                });
                return Ok(());
            }
            CheckFormat::Short => files
                .map(|file| {
                    Short {
                        color: has_color(io::stdout()),
                    }
                    .file(&file)
                })
                .collect(),
            CheckFormat::Github => files.map(|file| Github.file(&file)).collect(),
            CheckFormat::Sarif => {
                files.for_each(|file| self.sarif.append(Sarif::of_file(&file)));
                String::new()
            }
        };
        missing
            .iter()
            .for_each(|remark| summarize(&inert(&format!("{path}, {remark}"))));
        self.sink.text(&text).map(drop)
    }

    fn finish(self) -> io::Result<Exit> {
        match self.format {
            CheckFormat::Json => _ = self.sink.json(&self.report)?,
            CheckFormat::Sarif => {
                let (document, omission) = self.sarif.finish();
                self.sink.text(&document)?;
                omission.iter().for_each(|omission| complain(omission));
            }
            _ => {}
        }
        summarize(&self.totals.summary());
        Ok(self.totals.exit())
    }
}
