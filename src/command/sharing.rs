//! The flag of every command whose output is made to be shared.

use crate::base::redact::Redaction;

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Sharing {
    /// Leave out the model's source lines; paths always lose the user's folders
    #[arg(long)]
    no_source: bool,
}

impl Sharing {
    pub(crate) fn redaction(self) -> Redaction {
        if self.no_source {
            Redaction::default().without_source()
        } else {
            Redaction::default()
        }
    }
}
