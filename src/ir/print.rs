//! Writes a graph as `print_readable` does. Parsing the result gives the same graph.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::meta::Value;
use super::repr::arguments;
use super::{Annotation, ArgKind, Graph, Node, NodeId, PythonOperator, Target};

/// Types to print in place of the graph's own annotations.
pub(crate) trait Types {
    fn value(&self, node: NodeId) -> &Value;

    /// A comment for the end of the node's line.
    fn remark(&self, node: NodeId) -> Option<&str>;

    fn of_subgraph(&self, name: &str) -> Option<&dyn Types>;
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer {
            graph: self,
            types: None,
            depth: 0,
        }
        .fmt(f)
    }
}

pub(crate) fn with_types<'a>(graph: &'a Graph, types: &'a dyn Types) -> impl Display + 'a {
    Printer {
        graph,
        types: Some(types),
        depth: 0,
    }
}

/// One node's line, without what is released after it.
pub(crate) fn line<'a>(graph: &'a Graph, types: &'a dyn Types, id: NodeId) -> impl Display + 'a {
    let (printer, node) = (
        Printer {
            graph,
            types: Some(types),
            depth: 0,
        },
        &graph[id],
    );
    fmt::from_fn(move |f| {
        if node.target.is_input() {
            printer.definition(id, node, f)
        } else {
            printer.statement(id, node, f)
        }
    })
}

struct Printer<'a> {
    graph: &'a Graph,
    types: Option<&'a dyn Types>,
    /// How many classes this one is nested in.
    depth: usize,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let margin = "    ".repeat(self.depth);
        write!(
            f,
            "{margin}class {}(torch.nn.Module):\n{margin}    def forward(self",
            self.graph.name
        )?;
        for (id, node) in self
            .graph
            .nodes()
            .filter(|(_, node)| node.target.is_input())
        {
            self.parameter(id, node, f)?;
        }
        f.write_str("):\n")?;
        self.body(&format!("{margin}        "), f)?;
        for (name, graph) in &self.graph.subgraphs {
            let types = self.types.and_then(|types| types.of_subgraph(name));
            write!(
                f,
                "\n{}",
                Printer {
                    graph,
                    types,
                    depth: self.depth + 1
                }
            )?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn parameter(&self, id: NodeId, node: &Node, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match node.target {
            Target::InputArgs => ", *",
            Target::InputKwargs => ", **",
            _ => ", ",
        })?;
        self.definition(id, node, f)?;
        node.args.first().map_or(Ok(()), |default| {
            write!(f, " = {}", default.repr(self.graph))
        })
    }

    fn body(&self, margin: &str, f: &mut Formatter<'_>) -> fmt::Result {
        let releases = releases(self.graph);
        let mut comment = None;
        for (line, (id, node)) in self
            .graph
            .nodes()
            .filter(|(_, node)| !node.target.is_input())
            .enumerate()
        {
            if node.target != Target::Output && node.comment.as_ref().map(Arc::as_ptr) != comment {
                f.write_str(if line > 0 { "\n" } else { "" })?;
                match &node.comment {
                    Some(own) => own
                        .lines()
                        .try_for_each(|text| writeln!(f, "{margin}{text}"))?,
                    None => writeln!(f, "{margin}# No stacktrace found for following nodes")?,
                }
                comment = node.comment.as_ref().map(Arc::as_ptr);
            }
            f.write_str(margin)?;
            self.statement(id, node, f)?;
            if let released @ [_, ..] = &releases[id.index()][..] {
                f.write_str(";  ")?;
                released
                    .iter()
                    .try_for_each(|name| write!(f, "{name} = "))?;
                f.write_str("None")?;
            }
            match self.types.and_then(|types| types.remark(id)) {
                Some(remark) => writeln!(f, "  # {remark}")?,
                None => writeln!(f)?,
            }
        }
        Ok(())
    }

    /// The name and its annotation.
    fn definition(&self, id: NodeId, node: &Node, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&node.name)?;
        match (self.types.map(|types| types.value(id)), node.annotation()) {
            (Some(value), written)
                if Annotation::fits(value)
                    && written.is_none_or(|own| own.subclass().is_none()) =>
            {
                write!(f, ": \"{value}\"")
            }
            (_, Some(written)) if written.source.starts_with(['"', '\'']) => {
                write!(f, ": {}", written.source)
            }
            (_, Some(written)) if !written.source.is_empty() => write!(f, " : {}", written.source),
            _ => Ok(()),
        }
    }

    fn statement(&self, id: NodeId, node: &Node, f: &mut Formatter<'_>) -> fmt::Result {
        let arg = |index: usize| node.args[index].repr(self.graph);
        let call = |skip: usize| arguments(&node.args[skip..], &node.keywords, " = ", self.graph);
        match &node.target {
            Target::Output => return write!(f, "return {}", arg(0)),
            Target::Broken(text) => return f.write_str(text),
            Target::SetItem => write!(f, "{}[{}] = {};  ", arg(0), arg(1), arg(2))?,
            Target::InPlaceOperator(operator) => {
                write!(f, "{} {}= {};  ", arg(0), operator.symbol(), arg(1))?
            }
            _ => {}
        }
        self.definition(id, node, f)?;
        match &node.target {
            Target::Attribute(path) => write!(f, " = {path}"),
            Target::Function(name) | Target::Module(name) => write!(f, " = {name}({})", call(0)),
            Target::Method(name) => write!(f, " = {}.{name}({})", arg(0), call(1)),
            Target::GetAttr(name) => write!(f, " = {}.{name}", arg(0)),
            Target::GetItem => write!(f, " = {}[{}]", arg(0), arg(1)),
            Target::Operator(operator) if node.args.len() == 1 => {
                write!(f, " = {}{}", operator.symbol(), arg(0))
            }
            Target::Operator(PythonOperator::Pow) if is_negative(&node.args[0].kind) => {
                write!(f, " = ({}) ** {}", arg(0), arg(1))
            }
            Target::Operator(operator) => {
                write!(f, " = {} {} {}", arg(0), operator.symbol(), arg(1))
            }
            _ => write!(f, " = {}", arg(0)),
        }
    }
}

fn is_negative(literal: &ArgKind) -> bool {
    matches!(*literal, ArgKind::Int(..0))
        || matches!(*literal, ArgKind::Float(value) if value.is_sign_negative())
}

/// For each node, the names to set to `None` after it: those that it is the last to read, and its
/// own if nothing reads it.
fn releases(graph: &Graph) -> Vec<SmallVec<[&str; 2]>> {
    let mut last_reader: Vec<Option<NodeId>> = vec![None; graph.id_bound()];
    for (id, node) in graph.nodes() {
        node.for_each_leaf(|arg| {
            arg.as_node()
                .into_iter()
                .for_each(|read| last_reader[read.index()] = Some(id))
        });
    }
    let mut releases = vec![SmallVec::new(); graph.id_bound()];
    let mut bound: FxHashMap<&str, NodeId> =
        FxHashMap::with_capacity_and_hasher(graph.len(), FxBuildHasher);
    for (id, node) in graph.nodes() {
        bound.insert(node.name(), id);
        // Dynamo's aliases are part of their inputs, and nothing is released on their lines.
        if node.target.is_input()
            || matches!(
                node.target,
                Target::Output | Target::Broken(_) | Target::Alias
            )
        {
            continue;
        }
        let unread = last_reader[id.index()].is_none().then_some(id);
        let read_last = node
            .operands()
            .into_iter()
            .filter(|operand| last_reader[operand.index()] == Some(id));
        for value in read_last.chain(unread) {
            // Edited text may give the name to a newer value, which must survive.
            let name = graph[value].name();
            if bound.get(name) == Some(&value) {
                bound.remove(name);
                releases[id.index()].push(name);
            }
        }
    }
    releases
}
