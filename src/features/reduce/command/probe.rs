//! Runs the user's command on a candidate of `fxi reduce`. No shell is involved.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::anyhow;

use crate::base::wording::cause;
use crate::base::{atomic, limits};

pub(crate) struct Probe<'a> {
    pub(crate) words: &'a [OsString],
    /// What the command has to print.
    pub(crate) wanted: Option<&'a str>,
    pub(crate) timeout: Duration,
}

/// How the command ended. Candidates must end as the original does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    /// `None` if it ran out of time.
    status: Option<ExitStatus>,
    pub(crate) printed_wanted: bool,
}

impl Probe<'_> {
    pub(crate) fn run(&self, text: &str) -> anyhow::Result<Ending> {
        // A folder for each run keeps a cache that goes by the path from answering for another candidate.
        let folder = tempfile::Builder::new().prefix("fxi-reduce").tempdir()?;
        let path = folder.path().join("graph.py");
        atomic::write(&path, text)?;
        let filled = |word: &OsString| {
            word.to_str().map_or(word.clone(), |word| {
                word.replace("{}", &path.to_string_lossy()).into()
            })
        };
        let mut words = Vec::from_iter(self.words.iter().map(filled));
        if words == self.words {
            words.push(path.into());
        }

        // A file, unlike a pipe, cannot fill up or be held open by what the command leaves running.
        let mut output = tempfile::tempfile()?;
        let sink = |file: &File| {
            if self.wanted.is_some() {
                file.try_clone().map(Stdio::from)
            } else {
                Ok(Stdio::null())
            }
        };
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::null())
            .stdout(sink(&output)?)
            .stderr(sink(&output)?);
        let mut child = command
            .spawn()
            .map_err(|error| anyhow!("cannot run `{}`: {}", words[0].display(), cause(&error)))?;
        let start = Instant::now();
        let status = loop {
            match child.try_wait()? {
                None if start.elapsed() < self.timeout => {
                    std::thread::sleep(
                        (start.elapsed() / 8)
                            .clamp(Duration::from_millis(1), Duration::from_millis(50)),
                    );
                }
                None => break child.kill().and_then(|()| child.wait()).map(|_| None)?,
                status => break status,
            }
        };
        let mut printed = Vec::new();
        output.rewind()?;
        output
            .take(limits::FILE_BYTES as u64)
            .read_to_end(&mut printed)?;
        let printed_wanted = self
            .wanted
            .is_none_or(|wanted| memchr::memmem::find(&printed, wanted.as_bytes()).is_some());
        Ok(Ending {
            status,
            printed_wanted,
        })
    }

    /// The end of a sentence about the command.
    pub(crate) fn describe(&self, ending: Ending) -> String {
        let how = match ending.status.map(|status| (status.code(), status)) {
            Some((Some(code), _)) => format!("ends with status {code}"),
            Some((None, status)) => format!("ends with {status}"),
            None => format!("runs for over {} s", self.timeout.as_secs()),
        };
        let verb = if ending.printed_wanted {
            "prints"
        } else {
            "does not print"
        };
        self.wanted
            .map_or(how.clone(), |wanted| format!("{how} and {verb} `{wanted}`"))
    }
}
