//! Runs one body of tests under several named settings.

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::thread;

use crate::ir::meta::{DType, Device, MemoryFormat, TensorType};
use crate::ir::sym::Dim;

type Body<S> = Arc<dyn Fn(S) -> Result<(), Box<dyn Error>> + Send + Sync>;

/// Tests, and the settings that each runs under. A setting is a [`Setting`], or any type of your own.
///
/// ```
/// use fxi::testing::{Setting, Variants};
/// use fxi::{DType, GraphBuilder, MemoryFormat, call};
///
/// let variants = Variants::new([
///     ("static", Setting::new()),
///     ("dynamic", Setting::new().symbolic(true).dtype(DType::BF16)),
///     ("nhwc", Setting::new().layout(MemoryFormat::ChannelsLast)),
/// ])
/// .test("flatten", |setting| {
///     let mut g = GraphBuilder::new();
///     let x = g.input("x", &setting.tensor(&[2, 3, 4, 5]))?;
///     call!(g, aten.view.default(x, [-1]))?;
///     Ok(())
/// })
/// .expect_failure("flatten", "nhwc");
///
/// assert_eq!(variants.cases()[1].name(), "flatten_dynamic");
/// variants.assert();
/// ```
pub struct Variants<S = Setting> {
    settings: Vec<(String, S)>,
    cases: Vec<Case<S>>,
}

/// One test under one setting.
#[derive(Clone)]
pub struct Case<S = Setting> {
    name: String,
    setting: S,
    body: Body<S>,
    skipped_because: Option<String>,
    should_fail: bool,
}

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It passed.
    Passed,
    /// It did not run, for this reason.
    Skipped(String),
    /// It failed with this message, and was expected to.
    FailedAsExpected(String),
    /// It returned this error, or panicked with this message.
    Failed(String),
    /// It was expected to fail. That is a failure.
    PassedUnexpectedly,
}

impl<S: Clone + Send> Variants<S> {
    /// No tests yet, and these settings with their names.
    pub fn new<'a>(settings: impl IntoIterator<Item = (&'a str, S)>) -> Variants<S> {
        let settings = settings
            .into_iter()
            .map(|(name, setting)| (name.into(), setting))
            .collect();
        Variants {
            settings,
            cases: Vec::new(),
        }
    }

    /// Adds a case for each setting, named `<test>_<variant>`. It fails by an error or by a panic.
    ///
    /// # Panics
    /// If a case has that name already.
    #[track_caller]
    pub fn test(
        mut self,
        test: &str,
        body: impl Fn(S) -> Result<(), Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        let body: Body<S> = Arc::new(body);
        for (variant, setting) in &self.settings {
            let (name, setting, body) =
                (format!("{test}_{variant}"), setting.clone(), body.clone());
            assert!(
                self.cases.iter().all(|case| case.name != name),
                "two cases are called `{name}`"
            );
            self.cases.push(Case {
                name,
                setting,
                body,
                skipped_because: None,
                should_fail: false,
            });
        }
        self
    }

    /// Leaves a test out for one variant.
    ///
    /// # Panics
    /// If there is no such case.
    #[track_caller]
    pub fn skip(mut self, test: &str, variant: &str, reason: &str) -> Self {
        self.case(test, variant).skipped_because = Some(reason.into());
        self
    }

    /// Requires a test to fail for one variant.
    ///
    /// # Panics
    /// If there is no such case.
    #[track_caller]
    pub fn expect_failure(mut self, test: &str, variant: &str) -> Self {
        self.case(test, variant).should_fail = true;
        self
    }

    /// The cases, for a harness that lists, filters or spreads them.
    pub fn cases(&self) -> &[Case<S>] {
        &self.cases
    }

    /// Runs every case.
    ///
    /// # Panics
    /// With a line for each case, if any has failed or there is none.
    #[track_caller]
    pub fn assert(&self) {
        assert!(!self.cases.is_empty(), "there is no case to run");
        let endings = Vec::from_iter(self.cases.iter().map(|case| (case.name(), case.run())));
        let lines: String = endings
            .iter()
            .map(|(name, ending)| format!("\n{name}: {ending}"))
            .collect();
        let failed = endings
            .iter()
            .filter(|(_, ending)| ending.is_failure())
            .count();
        assert!(
            failed == 0,
            "{failed} of {} cases failed:{lines}",
            endings.len()
        );
    }

    #[track_caller]
    fn case(&mut self, test: &str, variant: &str) -> &mut Case<S> {
        let name = format!("{test}_{variant}");
        let Some(case) = self.cases.iter_mut().find(|case| case.name == name) else {
            panic!("there is no case `{name}`")
        };
        case
    }
}

impl<S: Clone + Send> Case<S> {
    /// `<test>_<variant>`
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs the test on a thread and with a copy of the setting that are its own, so that nothing leaks to the next.
    pub fn run(&self) -> Ending {
        if let Some(reason) = &self.skipped_because {
            return Ending::Skipped(reason.clone());
        }
        let (setting, body) = (self.setting.clone(), &self.body);
        let joined = thread::scope(|scope| {
            let thread = thread::Builder::new().name(self.name.clone());
            let run = || body(setting).map_err(|error| error.to_string());
            thread.spawn_scoped(scope, run).map(|handle| handle.join())
        });
        let result = match joined {
            Ok(Ok(result)) => result,
            Ok(Err(panic)) => {
                let text = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref().copied());
                Err(text.unwrap_or("it panicked").into())
            }
            Err(error) => return Ending::Failed(format!("it could not start: {error}")),
        };
        match (result, self.should_fail) {
            (Ok(()), false) => Ending::Passed,
            (Ok(()), true) => Ending::PassedUnexpectedly,
            (Err(message), false) => Ending::Failed(message),
            (Err(message), true) => Ending::FailedAsExpected(message),
        }
    }
}

impl Ending {
    /// Whether this fails the suite.
    pub fn is_failure(&self) -> bool {
        matches!(self, Ending::Failed(_) | Ending::PassedUnexpectedly)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Passed => f.write_str("ok"),
            Ending::Skipped(reason) => write!(f, "skipped, {reason}"),
            Ending::FailedAsExpected(_) => f.write_str("failed, as expected"),
            Ending::Failed(message) => write!(f, "FAILED: {message}"),
            Ending::PassedUnexpectedly => {
                f.write_str("FAILED: it passed, but was expected to fail")
            }
        }
    }
}

/// The kind of tensors that a test is to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// Whether sizes are symbols.
    pub symbolic: bool,
    /// The type of the elements.
    pub dtype: DType,
    /// The device.
    pub device: Device,
    /// The layout of the tensors whose rank it suits. The others are contiguous.
    pub layout: MemoryFormat,
}

impl Default for Setting {
    fn default() -> Setting {
        Setting {
            symbolic: false,
            dtype: DType::F32,
            device: Device::CPU,
            layout: MemoryFormat::Contiguous,
        }
    }
}

impl Setting {
    /// Contiguous `f32` on the CPU, with sizes that are numbers.
    pub fn new() -> Setting {
        Setting::default()
    }

    /// Makes each size from 2 on a symbol. As in PyTorch, equal sizes share one: 64 becomes `s64`.
    pub fn symbolic(self, symbolic: bool) -> Setting {
        Setting { symbolic, ..self }
    }

    /// The type of the elements.
    pub fn dtype(self, dtype: DType) -> Setting {
        Setting { dtype, ..self }
    }

    /// The device.
    pub fn device(self, device: Device) -> Setting {
        Setting { device, ..self }
    }

    /// The layout.
    pub fn layout(self, layout: MemoryFormat) -> Setting {
        Setting { layout, ..self }
    }

    /// The annotation of a tensor of this shape, for [`GraphBuilder::input`](crate::GraphBuilder::input).
    ///
    /// ```
    /// assert_eq!(fxi::testing::Setting::new().symbolic(true).tensor(&[1, 8]), "f32[1, s8][s8, 1]cpu");
    /// ```
    pub fn tensor(&self, shape: &[u32]) -> String {
        let size = |&size: &u32| match size {
            2.. if self.symbolic => Dim::symbol(&format!("s{size}")),
            _ => i64::from(size).into(),
        };
        let shape = Vec::from_iter(shape.iter().map(size));
        let plain = TensorType::contiguous(self.dtype, &shape, Some(self.device));
        let suits = self.layout.rank() == Some(shape.len());
        if suits {
            plain.new_in(&shape, Some(self.layout))
        } else {
            plain
        }
        .to_string()
    }
}
