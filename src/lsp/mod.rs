//! The language server. Start at [`serve`].
//!
//! One thread reads messages, and one answers them in order. A document is checked whole, when it
//! is first asked about after an edit or when no message is waiting, so a burst of edits costs one check.
//!
//! Invariants:
//! - Only `exit`, or a header that does not say how long its message is, ends the server. A malformed body is logged.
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

use lsp_server::Message;

use self::server::Server;
use self::transport::ReadError;

/// How many messages are read ahead of the one that is being answered.
const READ_AHEAD: usize = 256;

/// How a session ended.
enum Ending {
    /// The client asked for a shutdown first.
    Orderly,
    Abrupt,
    Unreadable(ReadError),
}

/// Answers a client until it says `exit` or hangs up. Fails if the output does.
fn serve(mut input: impl BufRead + Send + 'static, output: impl Write) -> io::Result<Ending> {
    let (sender, messages) = mpsc::sync_channel(READ_AHEAD);
    std::thread::spawn(move || {
        std::iter::from_fn(|| transport::read(&mut input).transpose())
            .try_for_each(|it| sender.send(it).ok())
    });
    let mut server = Server::new(output);
    loop {
        let message = match messages.try_recv() {
            Ok(message) => Some(message),
            Err(_) => server.publish().map(|()| messages.recv().ok())?,
        };
        match message {
            None => break,
            Some(Ok(Message::Notification(notice))) if notice.method == "exit" => break,
            Some(Ok(message)) => server.handle(message)?,
            Some(Err(error @ ReadError::Body(_))) => server.log(&error.to_string())?,
            Some(Err(error)) => return Ok(Ending::Unreadable(error)),
        }
    }
    Ok(if server.is_shut_down() {
        Ending::Orderly
    } else {
        Ending::Abrupt
    })
}
