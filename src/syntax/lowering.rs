//! A graph while it is being read: its names and annotations, and how it goes on after a broken line.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grammar::Token;
use super::scope::Scope;
use super::shared::Shared;
use super::{literal, recover};
use crate::base::diag::{Code, Diagnostic, Span};
use crate::ir::meta::Value;
use crate::ir::{Annotation, ArgKind, Comment, Graph, Node, NodeId, Target};

pub(super) struct Lowering<'s, 'a> {
    pub(super) shared: &'s mut Shared<'a>,
    pub(super) graph: Graph,
    pub(super) scope: Scope<'a>,
    /// The line being read. The grammar's offsets count from its start.
    pub(super) line: Range<usize>,
    pub(super) comment: Option<Arc<Comment>>,
    /// Where the latest broken line ends.
    broken_until: usize,
    has_curly_quotes: bool,
}

impl<'s, 'a> Lowering<'s, 'a> {
    pub(super) fn new(
        shared: &'s mut Shared<'a>,
        name: &str,
        header: Range<usize>,
        nodes: usize,
    ) -> Self {
        let (mut graph, scope) = (
            Graph::with_capacity(name, nodes),
            Scope::with_capacity(nodes),
        );
        graph.printing.extent = header.clone();
        Lowering {
            shared,
            graph,
            scope,
            line: header,
            comment: None,
            broken_until: 0,
            has_curly_quotes: false,
        }
    }

    pub(super) fn elide(&mut self, gap: Span) {
        if !std::mem::replace(&mut self.graph.printing.is_elided, true) {
            let finding = Diagnostic::new(Code::IncompleteGraph, "part of the graph is left out")
                .label(gap, "it is shortened here");
            self.report(
                finding.with_help(
                    "what is there has been checked; save the dump in full to check the rest",
                ),
                None,
            );
        }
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
                self.define(
                    Node::new(name, Target::Input, []),
                    place(found.name),
                    annotation,
                );
            } else if leads && name == "return" {
                if self.graph.output().is_none() {
                    self.push(Node::new(
                        "output",
                        Target::Output,
                        [ArgKind::Unresolved(code[name.len()..].trim().into()).into()],
                    ));
                }
            } else if leads && !is_header {
                node = Some(self.define(
                    Node::new(name, Target::Broken(code.into()), []),
                    place(found.name),
                    annotation,
                ));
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
        let is_output = |(_, node): (NodeId, &Node)| node.target == Target::Output;
        let has_output = self.graph.output().is_some() || self.graph.nodes().any(is_output);
        if !has_output && !self.graph.printing.is_elided {
            // Text that stops within a line was cut there, and what is wrong with that line follows from it.
            if end == self.shared.text.trim_end_matches(' ').len() || self.broken_until == end {
                self.scope.forgive_from(self.line.start);
                let on_last_line = |finding: &mut Diagnostic| {
                    finding.span().range().start >= self.line.start
                        && finding.code() != Code::LimitExceeded
                };
                while self.shared.diagnostics.pop_if(on_last_line).is_some() {}
                let is_cut = |node: &Node| {
                    !node.target.is_input() && node.span().range().start >= self.line.start
                };
                if let Some((id, _)) = self.graph.nodes().last().filter(|(_, node)| is_cut(node)) {
                    self.graph.node_mut(id).target =
                        Target::Broken(self.shared.text[self.line.clone()].into());
                }
            }
            let last = self.shared.text.floor_char_boundary(end.saturating_sub(1));
            let finding =
                Diagnostic::new(Code::IncompleteGraph, "the graph ends before its `return`");
            self.report(finding.label(Span::new(last..end), "it ends here"), None);
        }
        let by_index: FxHashMap<usize, &Node> = match self.scope.findings().next() {
            Some(_) => self
                .graph
                .nodes()
                .map(|(id, node)| (id.index(), node))
                .collect(),
            None => FxHashMap::default(),
        };
        for (user, finding) in self.scope.findings() {
            let node = by_index.get(&user);
            self.shared.diagnostics.push(finding.with_node(
                node.map(|node| node.name()),
                node.and_then(|node| node.origin()),
            ));
        }
        self.graph
    }

    pub(super) fn define(
        &mut self,
        node: Node,
        name_span: Span,
        annotation: Option<Span>,
    ) -> NodeId {
        let id = self.push(Node { name_span, ..node });
        self.scope.define(self.source(name_span), id, name_span);
        if let Some(span) = annotation {
            self.annotate(id, span);
        }
        id
    }

    pub(super) fn annotate(&mut self, id: NodeId, span: Span) {
        let annotation = self.shared.annotation(span).unwrap_or_else(|finding| {
            self.report(finding, Some(id));
            Arc::new(Annotation {
                source: self.source(span).into(),
                claim: Value::Unknown,
            })
        });
        let is_curly = annotation
            .source
            .starts_with(['“', '”', '„', '‘', '’', '‚', '«', '»']);
        if is_curly && !std::mem::replace(&mut self.has_curly_quotes, true) {
            let finding = Diagnostic::new(
                Code::UnreadGraph,
                "this graph's types are in curly quotes, and are not read",
            );
            let help =
                "a chat or a word processor has changed the quotes: make them straight again";
            self.report(
                finding.label(span, "the first of them").with_help(help),
                Some(id),
            );
        }
        let node = self.graph.node_mut(id);
        (node.annotation, node.annotation_span) = (Some(annotation), span);
    }

    pub(super) fn push(&mut self, mut node: Node) -> NodeId {
        if !node.target.is_input() && node.target != Target::Output {
            node.comment = self.comment.clone();
        }
        self.graph.insert(node, None)
    }

    pub(super) fn report(&mut self, finding: Diagnostic, node: Option<NodeId>) {
        let origin = self
            .comment
            .as_ref()
            .and_then(|comment| comment.origin())
            .filter(|_| node.is_some());
        self.shared
            .diagnostics
            .push(finding.with_node(node.map(|id| self.graph[id].name()), origin));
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
            let missing = self.push(Node {
                name_span: span,
                ..Node::new(path, Target::Broken("...".into()), [])
            });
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
