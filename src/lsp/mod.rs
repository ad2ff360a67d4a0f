//! The language server. Start at [`serve`].
//!
//! One thread reads messages, and one answers them in order. A document is checked whole, when it
//! is first asked about after an edit or when no message is waiting, so a burst of edits costs one check.
//!
//! Invariants:
//! - No message ends the server but `exit`. One that is malformed gets an error, if it can get one.
//! - A document that holds no graph gets no diagnostics and empty answers.
//! - Nothing is kept of an earlier version of a document.

pub(crate) mod command;
mod configs;
mod document;
mod features;
mod names;
mod server;
mod text;
mod transport;
mod uri;

use std::io::{self, BufRead, Write};
use std::sync::mpsc;

use self::server::Server;

/// How many messages are read ahead of the one that is being answered.
const READ_AHEAD: usize = 256;

/// Answers a client until it says `exit` or hangs up. True if it asked for a shutdown first.
fn serve(mut input: impl BufRead + Send + 'static, output: impl Write) -> io::Result<bool> {
    let (sender, messages) = mpsc::sync_channel(READ_AHEAD);
    std::thread::spawn(move || {
        std::iter::from_fn(|| transport::read(&mut input)).try_for_each(|it| sender.send(it).ok())
    });
    let mut server = Server::new(output);
    loop {
        let message = match messages.try_recv() {
            Ok(message) => Some(message),
            Err(_) => server.publish().map(|()| messages.recv().ok())?,
        };
        match message {
            Some(message) if !message.is_exit() => server.handle(message)?,
            _ => return Ok(server.is_shut_down()),
        }
    }
}
