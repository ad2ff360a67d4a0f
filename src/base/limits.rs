//! The limits on input, in one place. `docs/reference/limits.md` states them, and a test keeps that page true.

/// The most text that is held at once, in bytes: a file, or the graphs of a log. It also keeps every offset within 32 bits.
pub(crate) const FILE_BYTES: usize = 256 << 20;

/// The largest file that the command reads whole, in bytes. Of a larger one it holds only the graphs.
pub(crate) const WHOLE_BYTES: usize = 8 << 20;

/// The most text of a run's graphs that waits in memory, in bytes. Past it the text waits in a temporary file.
pub(crate) const SHELF_BYTES: usize = 64 << 20;

/// How many times its own size a gzip or zstd stream, or the JSON in a `.pt2` archive, may unpack to, once it is past [`WHOLE_BYTES`].
pub(crate) const PACKING_RATIO: usize = 400;

/// The largest `.pt2` archive that is copied from a pipe to a temporary file, in bytes.
pub(crate) const PIPED_ARCHIVE_BYTES: u64 = 4 << 30;

/// The most lines of other writers that may lie between two lines of one graph in a log.
pub(crate) const GAP_LINES: usize = 20_000;

/// The longest statement, in bytes, over however many lines it is written.
pub(crate) const STATEMENT_BYTES: usize = 16 << 20;

/// The deepest nesting of brackets in a statement or an annotation. CPython has the same limit.
pub(crate) const BRACKET_DEPTH: usize = 200;

/// The deepest nesting of classes, and so of subgraphs. CPython allows as many levels of indentation.
pub(crate) const CLASS_DEPTH: usize = 100;

/// The most dimensions that a tensor may have. PyTorch's kernels stop there too.
pub(crate) const RANK: usize = 64;

/// The most results that are tracked for one call, such as `split`. Past it the results are unknown.
pub(crate) const RESULTS: usize = 1 << 16;

/// The most results that are tracked for all such calls of a graph, besides [`NODE_RESULTS`] for each of its nodes.
pub(crate) const GRAPH_RESULTS: usize = 4096;

/// How many results any call may have, and each node adds to [`GRAPH_RESULTS`].
pub(crate) const NODE_RESULTS: usize = 16;

/// The most symbols and operations in one symbolic size. Past it the size is unknown.
pub(crate) const EXPRESSION_SIZE: usize = 256;

/// The most findings that are listed for one file, errors first. The rest are counted.
pub(crate) const FINDINGS: usize = 1000;

/// The most operands of an `einsum`. Each product looks at all that remain.
pub(crate) const EINSUM_OPERANDS: usize = 1000;

/// The most nodes that are drawn, in all of a page's graphs together.
pub(crate) const DRAWN_NODES: usize = 200_000;

/// The most files that are worked on at once.
pub(crate) const THREADS: usize = 256;

/// How often a file is mended and checked again. Each round can bring the next fixes to light.
pub(crate) const FIX_ROUNDS: usize = 32;

/// The most rows that `--bind` may ask for.
pub(crate) const BOUND_ROWS: usize = 1024;

/// Subgraphs are entered until this many of their nodes have been read. Nested calls could multiply them without end.
pub(crate) const NESTED_NODES: usize = 2_000_000;

/// Modules are told apart down to this depth.
pub(crate) const MODULE_DEPTH: usize = 32;

/// The most bytes of a plan.
pub(crate) const PLAN_BYTES: usize = 4 << 20;

/// The most ranks of a run.
pub(crate) const WORLD_SIZE: usize = 1 << 16;

/// The most pieces of a step.
pub(crate) const PIECES: usize = 1024;

/// The most repetitions of a piece, and the most micro-batches, shards or replicas.
pub(crate) const REPEATS: usize = 1 << 16;

/// The most calls that are run for one stage of a step. Micro-batches that only repeat earlier ones do not count.
pub(crate) const STEP_CALLS: usize = 2_000_000;

/// The most files in which `ranks` follows sums without being given placements, since it must keep their graphs for that.
pub(crate) const FOLLOWED_RANKS: usize = 8;

/// The dimensions of a device mesh.
#[cfg(feature = "eval")]
pub(crate) const MESH_DIMENSIONS: usize = 6;

/// The longest glob of a rule.
pub(crate) const GLOB_LENGTH: usize = 1000;

/// The most experts of a layer.
pub(crate) const EXPERTS: i64 = 1 << 16;

/// The most brackets and bindings in one builder. It bounds every recursion over one.
pub(crate) const BUILDER_PARTS: usize = 256;

/// The most bytes of a file of rules.
pub(crate) const RULE_BYTES: usize = 1 << 20;

/// The deepest nesting of a rule's expressions, with the functions that they call.
pub(crate) const RULE_DEPTH: usize = 64;

/// The most values that are worked out for one use of a rule. Each item of a list counts.
pub(crate) const RULE_STEPS: usize = 200_000;

/// The most orders of operands and choices of nodes that are tried for one pattern at one node.
pub(crate) const MATCH_TRIES: usize = 4096;

/// How often `rewrite` goes through the rules.
#[cfg(feature = "eval")]
pub(crate) const REWRITE_ROUNDS: usize = 100;

/// How many nodes it may add for each that the graph has, and how many beyond those.
#[cfg(feature = "eval")]
pub(crate) const REWRITE_GROWTH: usize = 16;
#[cfg(feature = "eval")]
pub(crate) const REWRITE_NODES: usize = 10_000;

/// How many rows may stand above the header, such as a title or Excel's `sep=;`.
pub(crate) const CSV_PREAMBLE: usize = 20;

/// How many operators around a launch get its kernel, from the outermost on.
pub(crate) const TRACE_DEPTH: usize = 256;

/// The most bytes that the live tensors of a run may take, unless another limit is given.
#[cfg(feature = "eval")]
pub(crate) const RUN_BYTES: u64 = 8 << 30;

/// The most rounds of one `while_loop`.
#[cfg(feature = "eval")]
pub(crate) const LOOP_ROUNDS: usize = 100_000;

/// Past this degree the result is NaN, so that one element cannot take for ever.
#[cfg(feature = "eval")]
pub(crate) const POLYNOMIAL_DEGREE: f64 = 100_000.0;

/// The most factors that are written down while one difference of two polynomials is multiplied out.
#[cfg(feature = "eval")]
pub(crate) const PROOF_FACTORS: usize = 4000;

/// How deep one definition may call others.
#[cfg(feature = "eval")]
pub(crate) const DEFINITION_DEPTH: usize = 24;

/// The most steps of a proved change that is searched for edges.
#[cfg(feature = "eval")]
pub(crate) const PROVED_WINDOW: usize = 256;

/// How many steps may be looked at for each step of two graphs, to find where they agree again after a difference.
#[cfg(feature = "eval")]
pub(crate) const GUESS_STEPS: usize = 40;

/// The most elements that one run of two graphs may compute in a search. 32 products count as one.
#[cfg(feature = "eval")]
pub(crate) const RUN_WORK: u64 = 1 << 27;

/// The most elements that all runs of one search may compute, after the first.
#[cfg(feature = "eval")]
pub(crate) const SEARCH_WORK: u64 = 1 << 27;
