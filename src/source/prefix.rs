//! What launchers and loggers put before each line.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
enum Prefix {
    /// PyTorch's `[rank0]:`, torchrun's `[default0]:`, mpirun's `[1,0]<stdout>:`.
    #[regex(br"\[[a-z_]+[0-9]+\]:")]
    #[regex(br"\[[0-9]+,[0-9]+\]<std(out|err)>:")]
    Rank,
    /// `srun --label`
    #[regex(br" {0,3}[0-9]+: ")]
    Task,
    /// Ray's and vLLM's `(Worker pid=812) `.
    #[regex(br"\([A-Za-z_][A-Za-z0-9_.]* pid=[0-9]+(, ip=[0-9.]+)?\) ")]
    Worker,
    /// A CI job's or container's time, a Markdown quote, or pytest's mark on an exception's text.
    #[regex(br"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+Z ")]
    #[regex(br"> ?")]
    #[token(b"E  ")]
    Decoration,
    /// `V0516 11:47:27.920000 812 torch/fx/x.py:12] `
    #[regex(br"[VDIWECF][0-9]{4} [0-9:.]+ +[0-9]+ [!-\\^-~]+:[0-9]+\] ?")]
    Glog,
    /// `[2023-10-12 14:41:29,485] [0/10] torch._inductor.scheduler: [ERROR] `
    #[regex(br"\[[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:,.]+\] (\[[0-9/_]+\] )?[A-Za-z0-9_.]+: \[[A-Z]+\] ?")]
    /// vLLM's `INFO 05-16 11:47:27 [backends.py:12] `
    #[regex(br"(DEBUG|INFO|WARNING|ERROR) [0-9]{2}-[0-9]{2} [0-9:.]+ \[?[A-Za-z0-9_./]+:[0-9]+\] ?")]
    Logger,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
enum Tag {
    #[regex(br"\[!?[0-9-]+(/[0-9-]+)*(_[0-9]+)?\] ?")]
    CompileId,
    #[regex(br"\[__[a-z_]+\] ?")]
    Artifact,
}

/// Who wrote a line. The lines of one graph have one writer, and others' lines may lie between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Writer {
    pub(super) rank: Option<u32>,
    worker: Option<u64>,
    /// The process or thread that a logger names, or 0 if it names none.
    pub(super) logger: Option<u64>,
}

/// A line, taken apart.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Record<'a> {
    pub(super) writer: Writer,
    pub(super) compile_id: Option<&'a str>,
    /// The name under which `TORCH_LOGS` asks for it.
    pub(super) artifact: Option<&'a str>,
    pub(super) content: &'a str,
}

pub(super) fn split(line: &str) -> Record<'_> {
    let mut record = Record { content: line, ..Record::default() };
    while let Some((kind, text)) = take::<Prefix>(&mut record.content) {
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        match kind {
            // An inner prefix has the global rank, and an outer one may have only the local rank or the node.
            Prefix::Rank | Prefix::Task => record.writer.rank = numbers.next_back().and_then(|rank| rank.parse().ok()),
            Prefix::Worker => {
                let pid = text.split("pid=").nth(1).and_then(|rest| rest.split([',', ')']).next());
                record.writer.worker = pid.and_then(|pid| pid.parse().ok());
            }
            Prefix::Decoration => {}
            Prefix::Glog => {
                record.writer.logger = text.split_whitespace().nth(2).and_then(|id| id.parse().ok()).or(Some(0));
                record.take_tags();
                break;
            }
            Prefix::Logger => {
                record.writer.logger = Some(0);
                let mut words = text.split_whitespace().skip(2);
                record.compile_id = words.clone().next().filter(|word| word.contains('/')).and_then(bracketed);
                record.artifact = words.find_map(|word| word.strip_suffix(':')?.rsplit_once(".__")).map(|pair| pair.1);
                break;
            }
        }
        // Some write a space after the rank, which would pass for indentation before a logger's prefix.
        if let Some(rest) = record.content.strip_prefix(' ')
            && matches!(take(&mut { rest }), Some((Prefix::Glog | Prefix::Logger | Prefix::Rank, _)))
        {
            record.content = rest;
        }
    }
    record
}

impl Record<'_> {
    fn take_tags(&mut self) {
        while let Some((tag, text)) = take::<Tag>(&mut self.content) {
            match tag {
                Tag::CompileId => self.compile_id = bracketed(text),
                Tag::Artifact => self.artifact = bracketed(text).map(|name| name.trim_start_matches('_')),
            }
        }
    }
}

fn bracketed(text: &str) -> Option<&str> {
    text.trim_end().strip_prefix('[')?.strip_suffix(']')
}

/// Takes a token off the front of `text`.
fn take<'a, T: Logos<'a, Source = [u8], Extras = ()>>(text: &mut &'a str) -> Option<(T, &'a str)> {
    let mut lexer = T::lexer(text.as_bytes());
    let kind = lexer.next()?.ok()?;
    let (taken, rest) = text.split_at_checked(lexer.span().end)?;
    *text = rest;
    Some((kind, taken))
}
