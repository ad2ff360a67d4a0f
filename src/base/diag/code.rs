//! The registry of finding codes. `fxi explain`, SARIF rules and `docs/reference/diagnostics.md` are made from it.
//!
//! A code's doc comment is its explanation. The first line is its summary, and a test checks
//! that the example in it gives that code and no other.

use std::fmt;

use super::Severity;

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal, $severity:ident, $advice:literal;)+) => {
        /// A kind of finding. Its [name](Code::name) is stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant),+];

            /// The name that reports show, such as `shape-mismatch`.
            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)+ }
            }

            /// How much findings of this kind matter.
            pub fn severity(self) -> Severity {
                match self { $(Code::$variant => Severity::$severity,)+ }
            }

            /// The help line of a finding that has none of its own.
            pub(crate) fn advice(self) -> &'static str {
                match self { $(Code::$variant => $advice,)+ }
            }

            fn doc_lines(self) -> &'static [&'static str] {
                match self { $(Code::$variant => &[$($doc),+],)+ }
            }
        }
    };
}

impl Code {
    /// The code with this name.
    pub fn from_name(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// Whether this is advice on a valid graph, which is given only when it is asked for.
    pub fn is_advice(self) -> bool {
        (Code::DoublePrecision..=Code::UnusedInput).contains(&self)
    }

    /// What the code means, in one sentence.
    pub fn summary(self) -> &'static str {
        self.doc_lines()[0].trim()
    }

    /// What the code means and how to mend the fault, in Markdown.
    pub fn explanation(self) -> String {
        self.doc_lines()
            .iter()
            .flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"])
            .collect()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

codes! {
    /// A path could not be read.
    ///
    /// The file is missing, may not be read, or is larger than the limit. The other files are
    /// still checked, and the exit status is 2.
    UnreadableFile = "unreadable-file", Error, "check the path and its permissions";

    /// A file that was named outright holds no FX graph.
    ///
    /// fxi reads the `forward` method that FX generates. The message says what the file looks
    /// like instead, and the exit status is 2. In a folder, such files are passed over.
    NoGraph = "no-graph", Error,
        "save a graph with `gm.print_readable(print_output=False, include_stride=True, include_device=True)`";

    /// Some text looks like a graph, and fxi could not read it as one.
    ///
    /// Nothing in that text has been checked. A chat or a mail may have changed its quotes or
    /// wrapped its lines, or another process may have written into the middle of it.
    UnreadGraph = "unread-graph", Error, "save the text again as PyTorch printed it";

    /// Lines are missing from a log, because Ray dropped those that several workers printed.
    ///
    /// Ray marks the copy that it keeps with `[repeated 3x across cluster]`. The graphs of such a
    /// log have holes, so they are not checked.
    ThinnedLog = "thinned-log", Error, "run again with `RAY_DEDUP_LOGS=0`, or read each worker's own log";

    /// A compressed file ends early, or is damaged.
    ///
    /// It has been read as far as it goes. Any graph after that point has not been checked.
    DamagedArchive = "damaged-archive", Error, "copy or compress the file again, once the job has finished writing it";

    /// A `.pt2` archive has another schema than those that fxi was written for.
    ///
    /// Its major version is the same and every field was understood, so it has been read. PyTorch may have added
    /// something that fxi does not see.
    UnfamiliarSchema = "unfamiliar-schema", Warning, "use a later fxi, or check the text of `print(program)`";

    /// A line is not one that FX could have printed.
    ///
    /// The rest of the graph is still checked, with the broken line's annotation as its type.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]"):
    ///     relu: "f32[4]" = torch.ops.aten.relu.default(x;  x = None
    ///     return (relu,)
    /// ```
    SyntaxError = "syntax-error", Error, "a line of a graph has the form `name: \"type\" = operator(arguments)`";

    /// A graph ends before its `return`.
    ///
    /// The file was probably cut off. What is there has been checked.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]"):
    ///     relu: "f32[4]" = torch.ops.aten.relu.default(x);  x = None
    /// ```
    IncompleteGraph = "incomplete-graph", Error, "the dump looks cut off: save it again in full";

    /// The input is past one of fxi's limits.
    ///
    /// Brackets or classes are nested too deeply, a statement is too long, or a tensor has too many
    /// dimensions. No graph that PyTorch prints comes near these limits.
    LimitExceeded = "limit-exceeded", Error, "docs/reference/limits.md lists the limits";

    /// An annotation begins like a type, but is not one.
    ///
    /// A tensor is written `dtype[sizes][strides]device`. Strides and device may be left out;
    /// if there are strides, there is one for each size.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6][1]cpu"):
    ///     return (x,)
    /// ```
    InvalidAnnotation = "invalid-annotation", Error, "a tensor's type is written like `f32[4, 6][6, 1]cuda:0`";

    /// A name is read that no earlier line defines.
    ///
    /// A pass may have erased a node that still has users, or inserted one after its first user.
    /// Each such name is reported once.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]"):
    ///     add = torch.ops.aten.add.Tensor(x, relu)
    ///     relu = torch.ops.aten.relu.default(x)
    ///     return (add,)
    /// ```
    UndefinedName = "undefined-name", Error, "every value is an input or is defined on an earlier line";

    /// A name is read after `name = None`.
    ///
    /// FX releases each value after its last use. If the text was edited, or the module was not
    /// recompiled after a pass, a later line gets `None` in place of the tensor.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]"):
    ///     relu = torch.ops.aten.relu.default(x);  x = None
    ///     add = torch.ops.aten.add.Tensor(relu, x)
    ///     return (add,)
    /// ```
    UseAfterRelease = "use-after-release", Error, "move the release to the last line that reads the value";

    /// The arguments of a call do not fit the operator's schema.
    ///
    /// One is missing, surplus, given twice, of the wrong type, or has an unknown keyword.
    /// `torch.ops` takes none of the aliases that Python-level functions do.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]"):
    ///     cat = torch.ops.aten.cat.default([x, x], axis = 0)
    ///     return (cat,)
    /// ```
    ArgumentMismatch = "argument-mismatch", Error, "compare the call with the operator's schema";

    /// The sizes of an operand do not fit the operator or another operand.
    ///
    /// Sizes must broadcast, inner sizes of a product must agree, a reshape must keep the number
    /// of elements, and so on. Symbolic sizes are reported only if they can never be equal.
    ///
    /// ```python
    /// def forward(self, x: "f32[8, 64]", w: "f32[10, 64]"):
    ///     mm = torch.ops.aten.mm.default(x, w)
    ///     return (mm,)
    /// ```
    ShapeMismatch = "shape-mismatch", Error, "follow the operands back to where their sizes part";

    /// An operand has the wrong number of dimensions.
    ///
    /// ATen operators are stricter than the Python functions built on them: `mm` takes matrices only.
    ///
    /// ```python
    /// def forward(self, x: "f32[2, 8, 64]", w: "f32[64, 10]"):
    ///     mm = torch.ops.aten.mm.default(x, w)
    ///     return (mm,)
    /// ```
    RankMismatch = "rank-mismatch", Error, "add or remove dimensions with `unsqueeze`, `squeeze` or `reshape`";

    /// An operand has a dtype that the operator does not take, alone or beside another operand.
    ///
    /// Pointwise operators promote their operands. Products, convolutions and scatters do not.
    ///
    /// ```python
    /// def forward(self, x: "bf16[8, 64]", w: "f32[64, 10]"):
    ///     mm = torch.ops.aten.mm.default(x, w)
    ///     return (mm,)
    /// ```
    DtypeMismatch = "dtype-mismatch", Error, "cast with `prims.convert_element_type`";

    /// Operands are on different devices.
    ///
    /// Only a CPU tensor with no dimensions may join others in a pointwise operator. A common
    /// cause is a device that was baked into a factory call during tracing.
    ///
    /// ```python
    /// def forward(self, x: "f32[4][1]cuda:0", y: "f32[4][1]cpu"):
    ///     add = torch.ops.aten.add.Tensor(x, y)
    ///     return (add,)
    /// ```
    DeviceMismatch = "device-mismatch", Error, "create both on one device, or move one with `aten._to_copy`";

    /// A `dim` argument names a dimension that the tensor lacks, or names one twice.
    ///
    /// A tensor with n dimensions takes -n to n - 1.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6]"):
    ///     sum_1 = torch.ops.aten.sum.dim_IntList(x, [2])
    ///     return (sum_1,)
    /// ```
    InvalidDimension = "invalid-dimension", Error, "name each dimension at most once";

    /// A literal index is outside the tensor or tuple that it indexes.
    ///
    /// Indices held in tensors are data, and are not checked.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6]"):
    ///     select = torch.ops.aten.select.int(x, 0, 4)
    ///     return (select,)
    /// ```
    IndexOutOfRange = "index-out-of-range", Error, "indices start at 0, and negative ones count from the end";

    /// An argument has the right type, but a value that the operator rejects.
    ///
    /// For example a negative size, a step of 0, a list of the wrong length or an unknown option.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6]"):
    ///     slice_1 = torch.ops.aten.slice.Tensor(x, 0, 0, 4, 0)
    ///     return (slice_1,)
    /// ```
    InvalidValue = "invalid-value", Error, "PyTorch raises an exception for this value when the graph runs";

    /// A tensor's strides do not allow this view or operator.
    ///
    /// `view` never copies, so it can merge only dimensions that are adjacent in memory. This
    /// fault often appears when a pass removes a `clone` or changes a layout.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6][1, 4]cpu"):
    ///     view = torch.ops.aten.view.default(x, [24])
    ///     return (view,)
    /// ```
    LayoutMismatch = "layout-mismatch", Error, "copy the operand first: `aten.clone` with `torch.contiguous_format`";

    /// A call writes to a tensor whose elements share memory.
    ///
    /// The result of `expand` has a stride of 0, so many of its elements are one location.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6][0, 1]cpu", y: "f32[4, 6][6, 1]cpu"):
    ///     copy_ = torch.ops.aten.copy_.default(x, y)
    ///     return (copy_,)
    /// ```
    OverlappingWrite = "overlapping-write", Error, "clone the tensor before writing to it";

    /// An `out=` tensor has another shape than the result, and is resized.
    ///
    /// PyTorch still does that, with a warning that it is deprecated. Later lines see the new shape.
    /// An empty `out` is resized silently.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]", y: "f32[5]"):
    ///     neg = torch.ops.aten.neg.out(x, out = y)
    ///     return (neg,)
    /// ```
    ResizedOutput = "resized-output", Warning, "give `out` the result's shape, or make it empty";

    /// An assertion of the graph can never hold.
    ///
    /// What an assertion says about symbols is also used on later lines, to prove them right or wrong.
    ///
    /// ```python
    /// def forward(self, n: "Sym(s0)"):
    ///     lt = n < 0
    ///     _assert_scalar = torch.ops.aten._assert_scalar.default(lt, 'negative')
    ///     return (n,)
    /// ```
    FailedAssertion = "failed-assertion", Error, "the graph raises here whenever it runs";

    /// A higher-order operator and its subgraphs do not fit together.
    ///
    /// A subgraph must take the operands that it is given. The branches of a `cond` must return the
    /// same kinds of result, and the body of a loop the types that it carries.
    ///
    /// ```python
    /// class GraphModule(torch.nn.Module):
    ///     def forward(self, x: "f32[4]"):
    ///         body = self.body
    ///         call = torch.ops.higher_order.invoke_subgraph(body, 'body', x)
    ///         return (call,)
    ///
    ///     class body(torch.nn.Module):
    ///         def forward(self, y: "i64[4]"):
    ///             return (y,)
    /// ```
    SubgraphMismatch = "subgraph-mismatch", Error, "a pass may have changed the caller and not the subgraph";

    /// A size, stride or byte count does not fit in 64 bits.
    ///
    /// PyTorch cannot describe such a tensor, even without allocating it.
    ///
    /// ```python
    /// def forward(self):
    ///     empty = torch.ops.aten.empty.memory_format([4294967296, 4294967296])
    ///     return (empty,)
    /// ```
    SizeOverflow = "size-overflow", Error, "sizes, strides and byte counts must stay below 2**63";

    /// An annotation's dtype, shape or device differs from what the call gives.
    ///
    /// Either the call is not the one that was meant, or a pass changed it and kept the old
    /// `meta["val"]`. Later lines are reported only if they are wrong on both readings.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6]"):
    ///     gt: "f32[4, 6]" = torch.ops.aten.gt.Scalar(x, 0)
    ///     return (gt,)
    /// ```
    AnnotationMismatch = "annotation-mismatch", Error,
        "either the call is wrong, or a pass changed it and left a stale annotation";

    /// An annotation's strides differ from those of real execution.
    ///
    /// Dumps print the strides of fake tensors, which for a few operators are not the real ones,
    /// and code that is compiled for them can read the wrong elements. Dimensions of size 1 and
    /// empty tensors are not compared. Later lines are reported only if they fail under both layouts.
    ///
    /// ```python
    /// def forward(self, x: "f32[4, 6][1, 4]cpu"):
    ///     relu: "f32[4, 6][6, 1]cpu" = torch.ops.aten.relu.default(x)
    ///     return (relu,)
    /// ```
    StrideMismatch = "stride-mismatch", Warning,
        "the annotation is stale, or fake tensors and the real kernel disagree about this layout";

    /// A backward graph does not take what its forward graph saves for it.
    ///
    /// The two graphs of one compilation are held against each other wherever a file has both.
    BackwardMismatch = "backward-mismatch", Error, "a pass may have changed one of the two graphs and not the other";

    /// A graph and the sidecar beside it disagree about an input or a tensor attribute.
    ///
    /// `full_graph_000.meta.json` says how to build the inputs of `full_graph_000.py`. The two must
    /// agree on count, kind, name, dtype, shape, strides and device, with one value for each symbol.
    SidecarMismatch = "sidecar-mismatch", Error, "one of the two files is stale: capture them again together";

    /// The sidecar beside a graph cannot be read.
    ///
    /// It is not JSON, is cut off, or has an entry that describes no value. The message gives the place.
    InvalidSidecar = "invalid-sidecar", Error, "mend the sidecar, or remove it and let `fxi ingest` write a new one";

    /// A node cannot be run.
    ///
    /// fxi has no kernel for its operator, too little is known of its operands, or its result would
    /// pass the memory limit. This is found before anything is computed, and the exit status is 2.
    CannotRun = "cannot-run", Error, "`fxi ops` shows which operators have a kernel";

    /// A node failed on the values that it was given.
    ///
    /// An index held in a tensor is out of range, integers are divided by zero, or an assertion
    /// does not hold. PyTorch raises an exception there too.
    RuntimeFault = "runtime-fault", Error, "look at the inputs that this node's operands come from";

    /// A NaN or an infinity that reaches a result begins at this node.
    ///
    /// `fxi run --find-nan` reports it.
    NonFiniteValue = "non-finite-value", Error, "look at the range of this node's operands";

    /// PyTorch has no operator of this name in `aten`, `prims` or `_c10d_functional`.
    ///
    /// It is misspelt, or comes from another version of PyTorch. Its annotation is trusted, and its
    /// calls are counted as unverified. Each such operator is reported once in a file.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]"):
    ///     relu: "f32[4]" = torch.ops.aten.rellu.default(x)
    ///     return (relu,)
    /// ```
    UnknownOperator = "unknown-operator", Warning, "it may come from another version of PyTorch";

    /// fxi cannot infer the result of this operator.
    ///
    /// Its annotation is trusted, and its calls are counted as unverified. Where fxi has the schema,
    /// the arguments are still checked against it. Each such operator is reported once in a file.
    /// An `fxi.toml` can declare the schema and the result of a custom operator.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]"):
    ///     kernel: "f32[4]" = torch.ops.mylib.kernel.default(x)
    ///     return (kernel,)
    /// ```
    NoRule = "no-rule", Warning, "its annotation is trusted, and its calls are counted as unverified";

    /// The members of a group do not make the same collectives.
    ///
    /// They differ in number, or at one position in kind, reduction, source rank, dtype, input shape or splits.
    /// `fxi ranks` reports a group's first difference, on the rank in the minority.
    CollectiveMismatch = "collective-mismatch", Error,
        "the members of a group must make the same collectives in the same order";

    /// A collective does not fit its group's members.
    ///
    /// Its `group_size` or its number of splits is not their number, its peer is not one of them, or its own
    /// rank is not. Unless `fxi ranks` is told, group `'0'` is every rank, and any other the ranks that name it.
    GroupMismatch = "group-mismatch", Error,
        "give a file for every rank, and say who is in each group with `--group` or `groups`";

    /// A send has no receive on its peer, or a receive no send.
    ///
    /// Between two ranks, those with one tag pair up in order, and must agree in dtype and shape.
    UnmatchedTransfer = "unmatched-transfer", Error,
        "each `isend` needs an `irecv` of the same tag, dtype and shape on its peer";

    /// Ranks wait for each other on different groups.
    ///
    /// Each group is consistent, but a collective finishes only when it is next on all of its members,
    /// and none is. `fxi ranks` shows the cycle.
    WaitingCycle = "waiting-cycle", Error,
        "ranks that share several groups must use them in one order";

    /// A rank has no graph, though the others have one.
    ///
    /// The rank may have crashed before it compiled, or its file was not given. The ranks that
    /// share a group with it would wait for it.
    MissingRank = "missing-rank", Error, "give a file with a graph for every rank";

    /// A call may communicate with other ranks, and `fxi ranks` cannot tell how.
    ///
    /// The call has not been compared across the ranks, so a hang that it causes is not found.
    /// The same holds for the sizes of a collective that are different formulas on different ranks.
    UnjudgedCall = "unjudged-call", Warning, "say in `fxi.toml` which collective the operator is, if it is one";

    /// The result of a collective is read before its `wait_tensor`.
    ///
    /// The collective may still be writing it. `fxi ranks` reports this.
    UnwaitedResult = "unwaited-result", Warning,
        "pass the result through `wait_tensor` first";

    /// Only one rank names a group.
    ///
    /// A group may have one member, so this is no proof of a fault. `fxi ranks` reports it, unless it is told the group's members.
    LoneGroup = "lone-group", Warning,
        "if it has other members, their files are missing or do not use it";

    /// A rank's part of a sum is used as if it were the whole sum.
    ///
    /// A product over a sharded dimension leaves each rank one term. That has to be summed over the ranks before it reaches
    /// an operator that is not linear, or a result. `fxi ranks` reports this once `--placement` says which inputs are sharded.
    PartialSum = "partial-sum", Warning,
        "sum it over the ranks first, or say that the result is `Partial`";

    /// A collective sums what is already the same on every rank, and so multiplies it by their number.
    ///
    /// It may be a second `all_reduce`, or a bias that each rank adds before the sum. `fxi ranks` reports this.
    RepeatedSum = "repeated-sum", Warning,
        "remove the collective, or add the whole tensor after it";

    /// A size or a branch needs a value that nothing supplies.
    ///
    /// `fxi dry-run` prints a rule that would supply it, and the exit status is 2.
    UnresolvedValue = "unresolved-value", Error,
        "fxi never guesses: supply it in the plan";

    /// A rank's peak on one device is over `memory_limit`, or too close to call.
    ///
    /// `fxi dry-run` reports it at the peak's node.
    OverMemoryLimit = "over-memory-limit", Error,
        "the report lists the largest storages that are live here";

    /// A step of the compiler changed what a graph computes.
    ///
    /// `fxi verify` reports it at the first node of the later graph that differs, with inputs that show it.
    Miscompilation = "miscompilation", Error, "`fxi reduce` shrinks both graphs to the nodes that differ";

    /// fxi could not tell whether a step of the compiler kept what a graph computes.
    ///
    /// `fxi verify` reports it with the reason, and the exit status is 2.
    UnverifiedStep = "unverified-step", Warning, "`fxi equiv --explain` on the two graphs lists what changed";

    /// The second graph treats a NaN or an infinity otherwise, or overflows where the first does not.
    ///
    /// This is an edge: the graphs agree on ordinary values. `fxi equiv` and `fxi verify` report it.
    NonFinite = "non-finite", Warning, "if such values never reach this node, pass `--ignore non-finite`";

    /// The second graph gives a zero the other sign.
    ///
    /// This is an edge: the two zeros are equal, but a later division or `atan2` tells them apart. `fxi equiv` and
    /// `fxi verify` report it.
    SignedZero = "signed-zero", Warning, "if nothing depends on that sign, pass `--ignore signed-zero`";

    /// The second graph drops or adds a cast to a narrower dtype.
    ///
    /// This is an edge: the graphs differ only in how they round. `fxi equiv` and `fxi verify` report it.
    Precision = "precision", Warning, "if the rounding may change, pass `--ignore precision`";

    /// A result shares memory with an input or another result in one graph, and not in the other.
    ///
    /// This is an edge: the values are equal until a caller writes to one of them. `fxi equiv` reports it. For
    /// `fxi verify` it is an error if the later graph is the one that shares.
    Aliasing = "aliasing", Warning, "if no caller writes to these tensors, pass `--ignore aliasing`";

    /// The second graph gives a result other strides, or leaves an input with others.
    ///
    /// This is an edge: the values are equal, but a caller's `view` may fail. `fxi equiv` and `fxi verify` report it.
    Layout = "layout", Warning, "if no caller depends on the strides, pass `--ignore layout`";

    /// One graph raises an error on inputs that the other accepts.
    ///
    /// This is an edge, such as an assertion that was dropped. `fxi equiv` and `fxi verify` report it.
    Raises = "raises", Warning, "if such inputs never occur, pass `--ignore raises`";

    /// A call brings in `f64`.
    ///
    /// This is advice, given only on request. Most accelerators are slow in double precision, and it doubles the bytes.
    /// At stake are the bytes that this call and those that follow from it move in `f64`.
    ///
    /// ```python
    /// def forward(self, x: "f32[64, 64]"):
    ///     wide = torch.ops.prims.convert_element_type.default(x, torch.float64)
    ///     return (wide,)
    /// ```
    DoublePrecision = "double-precision", Warning,
        "a Python or NumPy float may have become a tensor: give it a dtype";

    /// A product runs in `f32`, in a graph whose products mostly run in a narrower dtype.
    ///
    /// This is advice, given only on request. It has probably escaped autocast. At stake are its FLOPs.
    ///
    /// ```python
    /// def forward(self, x: "bf16[64, 64]", y: "f32[16, 16]"):
    ///     mm = torch.ops.aten.mm.default(x, x)
    ///     mm_1 = torch.ops.aten.mm.default(y, y)
    ///     return (mm, mm_1)
    /// ```
    FullPrecisionProduct = "full-precision-product", Warning,
        "cast its operands, unless it needs the precision";

    /// A tensor is cast to a wider dtype and straight back.
    ///
    /// This is advice, given only on request. The values do not change. At stake are the bytes that the casts move.
    ///
    /// ```python
    /// def forward(self, x: "bf16[64, 64]"):
    ///     wide = torch.ops.prims.convert_element_type.default(x, torch.float32)
    ///     back = torch.ops.prims.convert_element_type.default(wide, torch.bfloat16)
    ///     return (back,)
    /// ```
    CastRoundTrip = "cast-round-trip", Warning,
        "use the first tensor itself";

    /// A tensor is copied from one device to another.
    ///
    /// This is advice, given only on request. The copy is made on every run, and can stall the host. At stake are its bytes.
    ///
    /// ```python
    /// def forward(self, x: "f32[64, 64]cpu"):
    ///     moved = torch.ops.aten._to_copy.default(x, device = device(type='cuda', index=0))
    ///     return (moved,)
    /// ```
    DeviceCopy = "device-copy", Warning,
        "make the tensor on the device that needs it, or keep it there as a buffer";

    /// The host must wait for a device, to read a value or a size.
    ///
    /// This is advice, given only on request. `item`, `nonzero`, `masked_select` and `unique` do this. At stake are the
    /// bytes that the graph has moved since it last waited.
    ///
    /// ```python
    /// def forward(self, x: "i64[]cuda:0"):
    ///     item = torch.ops.aten._local_scalar_dense.default(x)
    ///     return (item,)
    /// ```
    HostSync = "host-sync", Warning,
        "keep the value in a tensor, or read it less often";

    /// A tensor is copied into another layout, though only pointwise calls and reductions read the copy.
    ///
    /// This is advice, given only on request. Those take any layout. At stake are the bytes that the copy moves.
    ///
    /// ```python
    /// def forward(self, x: "f32[64, 64][1, 64]cpu"):
    ///     clone = torch.ops.aten.clone.default(x, memory_format = torch.contiguous_format)
    ///     total = torch.ops.aten.sum.default(clone)
    ///     return (total,)
    /// ```
    NeedlessCopy = "needless-copy", Warning,
        "drop the `contiguous()`, unless a later call needs this layout";

    /// A call has no effect, and nothing reads its result.
    ///
    /// This is advice, given only on request. At stake are the bytes that it moves, with the calls that only it needs.
    ///
    /// ```python
    /// def forward(self, x: "f32[64, 64]"):
    ///     relu = torch.ops.aten.relu.default(x)
    ///     return (x,)
    /// ```
    DeadNode = "dead-node", Warning,
        "remove it, or run `graph.eliminate_dead_code()`";

    /// Nothing reads an input.
    ///
    /// This is advice, given only on request. At stake are its bytes.
    ///
    /// ```python
    /// def forward(self, x: "f32[4]", y: "f32[64, 64]"):
    ///     return (x,)
    /// ```
    UnusedInput = "unused-input", Warning,
        "in a backward graph, this is a tensor that need not have been saved";
}
