//! The configuration of each document, read again only when its file changes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use crate::config::Config;

#[derive(Default)]
pub(super) struct Configs {
    /// Declared operators last as long as the process, so a file is not read twice for nothing.
    by_file: FxHashMap<PathBuf, (Option<(SystemTime, u64)>, Config)>,
    /// What was wrong with the files, until the user has been told.
    pub(super) complaints: Vec<String>,
}

impl Configs {
    /// The default stands in for a file that is broken.
    pub(super) fn of_folder(&mut self, folder: &Path) -> Config {
        let Some(file) = Config::find(folder) else {
            return Config::default();
        };
        let stamp = file
            .metadata()
            .ok()
            .and_then(|about| Some((about.modified().ok()?, about.len())));
        if let Some((_, config)) = self.by_file.get(&file).filter(|(known, _)| *known == stamp) {
            return config.clone();
        }
        let config = Config::read(&file).unwrap_or_else(|error| {
            self.complaints.push(error.to_string());
            Config::default()
        });
        self.by_file.insert(file, (stamp, config.clone()));
        config
    }
}
