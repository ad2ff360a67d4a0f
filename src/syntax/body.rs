//! Lowers one `forward` into a graph, a line at a time.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{LineParser, Rule, Token, Tokens, Tree};
use super::lines::Line;
use super::scope::Scope;
use super::{literal, parse_annotation, recover};
use crate::diag::{Code, Diagnostic, Span};
use crate::ir::{Annotation, Arg, ArgKind, Comment, Graph, Name, Node, NodeId, Target};
use crate::meta::Value;

/// What the graphs of one file have in common.
pub(super) struct Shared<'a> {
    /// Up to the end of the section that is being read.
    pub(super) text: &'a str,
    parser: LineParser,
    names: FxHashSet<Name>,
    annotations: FxHashMap<&'a str, Arc<Annotation>>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl<'a> Shared<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Shared {
            text,
            parser: LineParser::default(),
            names: FxHashSet::default(),
            annotations: FxHashMap::default(),
            diagnostics: Vec::new(),
        }
    }

    /// The one copy of a function's or keyword's name.
    pub(super) fn name(&mut self, text: &str) -> Name {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.names.insert(name.clone());
            name
        })
    }
}

pub(super) fn parse(shared: &mut Shared<'_>, name: &str, header: &Line, body: &[Line]) -> Graph {
    let mut lowering = Lowering::new(shared, name, header.range.clone(), body.len());
    lowering.read(header, Rule::header);
    let (text, margin) = (lowering.shared.text, usual_indent(body));
    for line in body {
        let is_elision = recover::is_elision(&text[line.range.clone()]);
        if lowering.graph.output().is_some() {
            // Other output may follow a graph that was printed to a terminal.
            if line.indent == margin && !is_elision {
                let finding = Diagnostic::new(Code::SyntaxError, "the graph goes on after its `return`");
                lowering.report(finding.label(Span::new(line.range.clone()), "this never runs"), None);
            }
            break;
        }
        if let Some(offset) = recover::eliding_comment(&text[line.comments.clone()]) {
            lowering.elide(Span::new(line.comments.start + offset..line.comments.start + offset + 1));
        }
        if let Some(comment) = Comment::new(&lowering.shared.text[line.comments.clone()]) {
            lowering.comment = Some(Arc::new(comment));
        }
        if line.indent != margin && line.defect.is_none() && !is_elision {
            let finding = Diagnostic::new(Code::SyntaxError, "this line is not indented like the rest of the graph");
            let label = format!("indented by {}, not {margin}", line.indent);
            lowering.report(
                finding.label(Span::new(line.range.clone()), label).with_help("a graph has no nested blocks"),
                None,
            );
        }
        lowering.read(line, Rule::line);
    }
    lowering.finish()
}

/// The indentation of most lines, so that the odd one is blamed even if it comes first.
fn usual_indent(body: &[Line]) -> usize {
    let mut indents: Vec<usize> = body.iter().map(|line| line.indent).collect();
    if indents.is_empty() { 0 } else { *indents.select_nth_unstable((body.len() - 1) / 2).1 }
}

/// The state of reading one graph.
pub(super) struct Lowering<'s, 'a> {
    pub(super) shared: &'s mut Shared<'a>,
    pub(super) graph: Graph,
    scope: Scope<'a>,
    /// The line being read. The grammar's offsets count from its start.
    pub(super) line: Range<usize>,
    comment: Option<Arc<Comment>>,
    /// Where the latest broken line ends.
    broken_until: usize,
}

impl<'s, 'a> Lowering<'s, 'a> {
    pub(super) fn new(shared: &'s mut Shared<'a>, name: &str, header: Range<usize>, lines: usize) -> Self {
        let (mut graph, scope) = (Graph::with_capacity(name, lines), Scope::with_capacity(lines));
        graph.printing.extent = header.clone();
        Lowering { shared, graph, scope, line: header, comment: None, broken_until: 0 }
    }

    fn elide(&mut self, gap: Span) {
        if !std::mem::replace(&mut self.graph.printing.is_elided, true) {
            let finding = Diagnostic::new(Code::IncompleteGraph, "part of the graph is left out")
                .label(gap, "it is shortened here");
            self.report(
                finding.with_help("what is there has been checked; save the dump in full to check the rest"),
                None,
            );
        }
    }

    fn read(&mut self, line: &Line, rule: Rule) {
        let text = self.shared.text;
        self.line = line.range.clone();
        let code = if line.defect.is_none() { line.code(text) } else { "".into() };
        let outcome = match line.defect {
            Some(defect) => Err(recover::describe_defect(defect, text, &self.line)),
            None => match if rule == Rule::line { self.shared.parser.parse(&code) } else { Tree::parse(rule, &code) } {
                Ok(tree) if rule == Rule::header => self.parameters(tree.tokens(&code)),
                Ok(tree) => self.statements(tree.tokens(&code)),
                Err(error) => Err(recover::describe_error(&error, &code, self.line.start)),
            },
        };
        if let Err(finding) = outcome {
            self.salvage(finding, rule == Rule::header);
        }
    }

    fn parameters(&mut self, tokens: Tokens<'_>) -> Result<(), Diagnostic> {
        for parameter in tokens.filter(|token| token.as_rule() == Rule::parameter) {
            let mut tokens = Tokens::inside(parameter);
            let target = match tokens.accept(&[Rule::stars]).map(|stars| stars.as_str()) {
                None => Target::Input,
                Some("*") => Target::InputArgs,
                Some(_) => Target::InputKwargs,
            };
            let name = tokens.next().ok_or_else(|| self.malformed())?;
            let annotation = self.annotation_span(&mut tokens);
            let default = tokens.accept(&[Rule::equals]).map(|_| self.next_argument(&mut tokens)).transpose()?;
            if self.scope.knows(name.as_str()) {
                let finding = Diagnostic::new(Code::SyntaxError, format!("two inputs are called `{}`", name.as_str()));
                return Err(finding
                    .label(self.span(&name), "the second one")
                    .with_help("give each input its own name"));
            }
            if name.as_str() != "self" {
                self.define(Node::new(name.as_str(), target, Vec::from_iter(default)), self.span(&name), annotation);
            }
        }
        Ok(())
    }

    fn statements(&mut self, mut tokens: Tokens<'_>) -> Result<(), Diagnostic> {
        while let Some(first) = tokens.next() {
            match first.as_rule() {
                Rule::name => self.named_statement(first, &mut tokens)?,
                Rule::release => self.release(&first),
                Rule::output => self.output(first)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn named_statement(&mut self, name: Token<'_>, tokens: &mut Tokens<'_>) -> Result<(), Diagnostic> {
        let annotation = self.annotation_span(tokens);
        let node = match tokens.accept(&[Rule::equals, Rule::update, Rule::store, Rule::unpacking]) {
            // Joint graphs declare their inputs this way.
            None => {
                let parameter = self.scope.get(name.as_str()).filter(|&id| self.graph[id].target == Target::Input);
                if let Some((id, span)) = parameter.zip(annotation) {
                    self.annotate(id, span);
                    return Ok(());
                }
                Node::new(name.as_str(), Target::Input, [])
            }
            Some(token) if token.as_rule() == Rule::equals => self.operation(name.as_str(), tokens)?,
            Some(token) if token.as_rule() == Rule::unpacking => return self.unpack_inputs(name, token),
            Some(token) => return self.mutation(name, token, tokens),
        };
        self.define(node, self.span(&name), annotation);
        Ok(())
    }

    /// `x += 1;  y = x` and `x[0] = 1;  y = x` are each the one node `y`.
    fn mutation(&mut self, subject: Token<'_>, change: Token<'_>, tokens: &mut Tokens<'_>) -> Result<(), Diagnostic> {
        let (mut name_span, mut annotation) = (self.span(&subject), None);
        let target_span = name_span.to(self.span(&change));
        let mut args = vec![Arg { kind: self.atom(subject)?, span: name_span }];
        let mut parts = Tokens::inside(change);
        let first = parts.next().ok_or_else(|| self.malformed())?;
        let target = if first.as_rule() == Rule::binary {
            Target::InPlaceOperator(self.operator(&first, 2)?)
        } else {
            args.push(self.next_argument(&mut Tokens::inside(first))?);
            Target::SetItem
        };
        args.push(self.next_argument(&mut parts)?);
        if let Some(name) = tokens.accept(&[Rule::name]) {
            (name_span, annotation) = (self.span(&name), self.annotation_span(tokens));
            let renamed = tokens.accept(&[Rule::equals]).and_then(|_| tokens.accept(&[Rule::path]));
            if renamed.is_none_or(|value| value.as_str() != subject.as_str()) {
                return Err(self.nested(target_span));
            }
        }
        self.define(Node { target_span, ..Node::new(self.source(name_span), target, args) }, name_span, annotation);
        Ok(())
    }

    /// `a, b, = fx_pytree.tree_flatten_spec([params], ...)` names the real inputs: the leaves of the parameters.
    fn unpack_inputs(&mut self, first: Token<'_>, rest: Token<'_>) -> Result<(), Diagnostic> {
        let mut tokens = Tokens::inside(rest);
        let names: Vec<Token> =
            std::iter::once(first).chain(std::iter::from_fn(|| tokens.accept(&[Rule::name]))).collect();
        let flattening = self.next_argument(&mut tokens);
        let Ok(Arg { kind: ArgKind::Object(call), .. }) = flattening else { return Err(self.unpacked()) };
        if !call.constructor.ends_with("tree_flatten_spec") {
            return Err(self.unpacked());
        }
        let mut containers = Vec::new();
        call.args.iter().for_each(|arg| arg.for_each_leaf(&mut |leaf| containers.extend(leaf.as_node())));
        // A parameter that is a plain tensor is its own leaf.
        let leaves: FxHashSet<&str> = names.iter().map(Token::as_str).collect();
        for id in containers {
            if self.graph.contains(id) && self.graph[id].target.is_input() && !leaves.contains(self.graph[id].name()) {
                self.scope.release(self.graph[id].name(), Span::new(self.line.clone()));
                self.graph.erase(id);
            }
        }
        for name in names {
            if self.scope.get(name.as_str()).is_none() {
                self.define(Node::new(name.as_str(), Target::Input, []), self.span(&name), None);
            }
        }
        Ok(())
    }

    fn unpacked(&self) -> Diagnostic {
        Diagnostic::new(Code::SyntaxError, "a line of a graph defines one name, and this has several")
            .label(Span::new(self.line.clone()), "results are unpacked here")
            .with_help("name the whole result, then take each item on its own line: `getitem = result[0]`")
    }

    fn release(&mut self, clause: &Token<'_>) {
        let mut start = self.span(clause).range().start;
        for piece in clause.as_str().split_inclusive('=').filter_map(|piece| piece.strip_suffix('=')) {
            let from_name = piece.trim_start_matches([' ', '(']);
            let (name, name_start) = (from_name.trim_end_matches([' ', ')']), start + piece.len() - from_name.len());
            self.scope.release(name, Span::new(name_start..name_start + name.len()));
            start += piece.len() + 1;
        }
    }

    fn output(&mut self, statement: Token<'_>) -> Result<(), Diagnostic> {
        let span = self.span(&statement);
        let is_bare = statement.as_str().trim_end() == "return";
        let result = match self.parenthesized(statement)? {
            _ if is_bare => ArgKind::None.into(),
            ArgKind::Object(call) if call.constructor.ends_with("tree_unflatten") && !call.args.is_empty() => {
                call.args[0].clone()
            }
            kind => Arg { kind, span },
        };
        self.push(Node { name_span: span, target_span: span, ..Node::new("output", Target::Output, [result]) });
        Ok(())
    }

    /// Reports a broken line, and keeps what it seems to define.
    pub(super) fn salvage(&mut self, finding: Diagnostic, is_header: bool) {
        let code = self.source(Span::new(self.line.clone()));
        let start = self.line.start;
        self.scope.forgive_from(start);
        self.broken_until = self.line.end;
        let place = |range: Range<usize>| Span::new(start + range.start..start + range.end);
        let mut node = None;
        for found in recover::names(code) {
            let (name, annotation) = (&code[found.name.clone()], found.annotation.map(place));
            let leads = found.name.start == 0;
            if is_header && annotation.is_some() && !self.scope.knows(name) {
                self.define(Node::new(name, Target::Input, []), place(found.name), annotation);
            } else if leads && name == "return" {
                if self.graph.output().is_none() {
                    self.push(Node::new(
                        "output",
                        Target::Output,
                        [ArgKind::Unresolved(code[name.len()..].trim().into()).into()],
                    ));
                }
            } else if leads && !is_header {
                node =
                    Some(self.define(Node::new(name, Target::Broken(code.into()), []), place(found.name), annotation));
            } else if is_header || found.is_assigned {
                self.scope.excuse(name);
            }
        }
        match recover::gap_within(code).filter(|_| finding.code() == Code::SyntaxError) {
            Some(gap) => self.elide(place(gap)),
            None => self.report(finding, node),
        }
    }

    pub(super) fn finish(mut self) -> Graph {
        let end = self.line.end;
        self.graph.printing.extent.end = end;
        let has_output = self.graph.nodes().any(|(_, node)| node.target == Target::Output);
        if !has_output && !self.graph.printing.is_elided {
            // Text that stops within a line was cut there, and what is wrong with that line follows from it.
            if end == self.shared.text.trim_end_matches(' ').len() || self.broken_until == end {
                self.scope.forgive_from(self.line.start);
                let on_last_line = |finding: &mut Diagnostic| {
                    finding.span().range().start >= self.line.start && finding.code() != Code::LimitExceeded
                };
                while self.shared.diagnostics.pop_if(on_last_line).is_some() {}
                let is_cut = |node: &Node| !node.target.is_input() && node.span().range().start >= self.line.start;
                if let Some((id, _)) = self.graph.nodes().last().filter(|(_, node)| is_cut(node)) {
                    self.graph.node_mut(id).target = Target::Broken(self.shared.text[self.line.clone()].into());
                }
            }
            let last = self.shared.text.floor_char_boundary(end.saturating_sub(1));
            let finding = Diagnostic::new(Code::IncompleteGraph, "the graph ends before its `return`");
            self.report(finding.label(Span::new(last..end), "it ends here"), None);
        }
        let by_index: FxHashMap<usize, &Node> = match self.scope.findings().next() {
            Some(_) => self.graph.nodes().map(|(id, node)| (id.index(), node)).collect(),
            None => FxHashMap::default(),
        };
        for (user, finding) in self.scope.findings() {
            let node = by_index.get(&user);
            self.shared
                .diagnostics
                .push(finding.with_node(node.map(|node| node.name()), node.and_then(|node| node.origin())));
        }
        self.graph
    }

    fn annotation_span(&self, tokens: &mut Tokens<'_>) -> Option<Span> {
        tokens.accept(&[Rule::string, Rule::annotation]).map(|token| self.span(&token))
    }

    pub(super) fn define(&mut self, node: Node, name_span: Span, annotation: Option<Span>) -> NodeId {
        let id = self.push(Node { name_span, ..node });
        self.scope.define(self.source(name_span), id, name_span);
        if let Some(span) = annotation {
            self.annotate(id, span);
        }
        id
    }

    fn annotate(&mut self, id: NodeId, span: Span) {
        let annotation = self.annotation(span, id);
        let node = self.graph.node_mut(id);
        (node.annotation, node.annotation_span) = (Some(annotation), span);
    }

    pub(super) fn push(&mut self, mut node: Node) -> NodeId {
        if !node.target.is_input() && node.target != Target::Output {
            node.comment = self.comment.clone();
        }
        self.graph.insert(node, None)
    }

    fn annotation(&mut self, span: Span, node: NodeId) -> Arc<Annotation> {
        let source = self.source(span);
        if let Some(known) = self.shared.annotations.get(source) {
            return known.clone();
        }
        match parse_annotation(source, span) {
            Ok(annotation) => self.shared.annotations.entry(source).or_insert(Arc::new(annotation)).clone(),
            Err(finding) => {
                self.report(finding, Some(node));
                Arc::new(Annotation { source: source.into(), claim: Value::Unknown })
            }
        }
    }

    fn report(&mut self, finding: Diagnostic, node: Option<NodeId>) {
        let origin = self.comment.as_ref().and_then(|comment| comment.origin()).filter(|_| node.is_some());
        self.shared.diagnostics.push(finding.with_node(node.map(|id| self.graph[id].name()), origin));
    }

    /// What a name or dotted path stands for.
    pub(super) fn reference(&mut self, path: &'a str, span: Span) -> ArgKind {
        if let Some(node) = self.scope.get(path) {
            ArgKind::Node(node)
        } else if let Some(constant) = literal::constant(path) {
            constant
        } else if path.contains('.') {
            ArgKind::Global(self.shared.name(path))
        } else if self.graph.printing.is_elided && !self.scope.knows(path) {
            let missing = self.push(Node { name_span: span, ..Node::new(path, Target::Broken("...".into()), []) });
            self.scope.define(path, missing, span);
            ArgKind::Node(missing)
        } else {
            self.scope.misused(path, span, self.graph.id_bound());
            ArgKind::Unresolved(path.into())
        }
    }

    /// Whether a dotted path starts at one of the graph's own names.
    pub(super) fn is_local(&self, path: &str) -> bool {
        !path.starts_with("torch.") && self.scope.knows(path.split('.').next().unwrap_or(path))
    }

    pub(super) fn span(&self, token: &Token<'_>) -> Span {
        Span::new(self.line.start + token.range().start..self.line.start + token.range().end)
    }

    /// The token's text, borrowed from the file and not from the line's copy.
    pub(super) fn text(&self, token: &Token<'_>) -> &'a str {
        self.source(self.span(token))
    }

    pub(super) fn source(&self, span: Span) -> &'a str {
        &self.shared.text[span.range()]
    }

    /// For a run of tokens that the grammar does not produce.
    pub(super) fn malformed(&self) -> Diagnostic {
        Diagnostic::new(Code::SyntaxError, "this is not a line of a graph")
            .label(Span::new(self.line.clone()), "not understood")
    }
}
