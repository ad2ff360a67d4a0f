//! Finds the configuration for each file, and reads each one once.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::flags::Settings;
use super::inputs::Input;
use crate::config::Config;

pub(crate) struct Configs<'a> {
    settings: &'a Settings,
    /// Set by `--config` or `--isolated`.
    fixed: Option<Config>,
    by_folder: HashMap<PathBuf, Config>,
    by_file: HashMap<PathBuf, Config>,
}

impl<'a> Configs<'a> {
    pub(crate) fn new(settings: &'a Settings) -> io::Result<Self> {
        let fixed = settings
            .file
            .config
            .as_ref()
            .map(Config::read)
            .transpose()?
            .or(settings.file.isolated.then(Config::default));
        Ok(Configs {
            settings,
            fixed,
            by_folder: HashMap::new(),
            by_file: HashMap::new(),
        })
    }

    pub(crate) fn of_folder(&mut self, folder: &Path) -> io::Result<Config> {
        if let Some(known) = self.by_folder.get(folder) {
            return Ok(known.clone());
        }
        let mut config = match (&self.fixed, Config::find(folder)) {
            (Some(fixed), _) => fixed.clone(),
            (None, Some(file)) if self.by_file.contains_key(&file) => self.by_file[&file].clone(),
            (None, Some(file)) => self
                .by_file
                .entry(file.clone())
                .or_insert(Config::read(file)?)
                .clone(),
            (None, None) => Config::default(),
        };
        // As in ruff, a selection on the command line starts afresh.
        if !self.settings.select.is_empty() {
            (config.select, config.ignore) = (Some(self.settings.select.clone()), Vec::new());
        }
        config.ignore.extend(&self.settings.ignore);
        config.advice |= self.settings.advice;
        config.input_types = self.settings.input_types.clone();
        self.by_folder.insert(folder.into(), config.clone());
        Ok(config)
    }

    /// Standard input is governed by the current folder.
    pub(crate) fn of_input(&mut self, input: &Input) -> io::Result<Config> {
        self.of_folder(input.path().parent().unwrap_or(Path::new(".")))
    }

    /// Each input with its configuration. All are read first, so that a broken one stops the run before any output.
    pub(crate) fn attach(
        settings: &Settings,
        inputs: Vec<Input>,
    ) -> io::Result<Vec<(Config, Input)>> {
        let mut configs = Configs::new(settings)?;
        inputs
            .into_iter()
            .map(|input| Ok((configs.of_input(&input)?, input)))
            .collect()
    }
}
