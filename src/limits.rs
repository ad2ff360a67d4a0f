//! The limits on input, in one place. `docs/limits.md` states them, and a test keeps that page true.

/// The most text that is held at once, in bytes: a file, or the graphs of a log. It also keeps every offset within 32 bits.
pub const FILE_BYTES: usize = 256 << 20;

/// The largest file that the command reads whole, in bytes. Of a larger one it holds only the graphs.
pub const WHOLE_BYTES: usize = 8 << 20;

/// How many times its own size a gzip stream may unpack to, once it is past [`WHOLE_BYTES`].
pub const GZIP_RATIO: usize = 400;

/// The most lines of other writers that may lie between two lines of one graph in a log.
pub const GAP_LINES: usize = 20_000;

/// The longest statement, in bytes, over however many lines it is written.
pub const STATEMENT_BYTES: usize = 16 << 20;

/// The deepest nesting of brackets in a statement or an annotation. CPython has the same limit.
pub const BRACKET_DEPTH: usize = 200;

/// The deepest nesting of classes, and so of subgraphs. CPython allows as many levels of indentation.
pub const CLASS_DEPTH: usize = 100;

/// The most dimensions that a tensor may have. PyTorch's kernels stop there too.
pub const RANK: usize = 64;

/// The most results that are tracked for one call, such as `split`. Past it the results are unknown.
pub const RESULTS: usize = 1 << 16;

/// The most symbols and operations in one symbolic size. Past it the size is unknown.
pub const EXPRESSION_SIZE: usize = 256;

/// The most findings that are listed for one file, errors first. The rest are counted.
pub const FINDINGS: usize = 1000;
