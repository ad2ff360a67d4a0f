//! Changing a graph that exists: users, insertion, replacement and erasure.

use super::GraphBuilder;
use crate::base::diag::{Code, Diagnostic};
use crate::infer::Interpreter;
use crate::ir::names::Names;
use crate::ir::{Graph, NodeId, Target};

impl GraphBuilder {
    /// Opens a graph for rewriting. Its node ids stay valid.
    ///
    /// ```
    /// use fxi::{GraphBuilder, Source, call};
    ///
    /// let source = Source::from_text(r#"
    /// def forward(self, x: "f32[4][1]cpu"):
    ///     pow_1 = torch.ops.aten.pow.Tensor_Scalar(x, 2);  x = None
    ///     return (pow_1,)
    /// "#)?;
    /// let mut g = GraphBuilder::edit(fxi::parse(&source).graphs.remove(0));
    /// let power = g.graph().find("pow_1").unwrap();
    /// let x = g.graph()[power].operands()[0];
    ///
    /// g.insert_before(power)?;
    /// let square = call!(g, aten.mul.Tensor(x, x))?;
    /// g.replace_uses(power, square)?;
    /// g.erase(power)?;
    ///
    /// assert!(g.finish()?.to_string().ends_with(r#"
    ///         mul: "f32[4][1]cpu" = torch.ops.aten.mul.Tensor(x, x);  x = None
    ///         return (mul,)
    /// "#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn edit(mut graph: Graph) -> GraphBuilder {
        // Only the annotations show an outer autocast region, and those are about to be renewed.
        crate::infer::spell_out_autocast(&mut graph);
        let ids: Vec<NodeId> = graph.nodes().map(|(id, _)| id).collect();
        let last_input = ids
            .iter()
            .copied()
            .take_while(|&id| graph[id].target == Target::Input)
            .last();
        let interpreter = Interpreter::run(&graph, Default::default(), &[]);
        let mut builder = GraphBuilder {
            graph,
            interpreter,
            names: Names::default(),
            users: Vec::new(),
            cursor: None,
            last_input,
        };
        ids.into_iter().for_each(|id| builder.register(id));
        builder
    }

    /// The nodes that read `node`, each once.
    pub fn users(&self, node: NodeId) -> Vec<NodeId> {
        self.users
            .get(node.index())
            .into_iter()
            .flatten()
            .copied()
            .collect()
    }

    /// Makes new calls go just before `node`. Before the output is where they go at first.
    ///
    /// # Errors
    /// If `node` is an input, or is not in the graph.
    pub fn insert_before(&mut self, node: NodeId) -> Result<(), Diagnostic> {
        if !self.graph.contains(node) || self.graph[node].target.is_input() {
            let finding = Diagnostic::new(
                Code::UndefinedName,
                "a call cannot go before an input or an erased node",
            );
            return Err(finding.with_help("choose a call of this graph, or its output"));
        }
        self.cursor = Some(node).filter(|&node| self.graph.output() != Some(node));
        Ok(())
    }

    /// Makes every user of `old` read `new`, except for `new` itself, which may wrap `old`.
    ///
    /// `new` must come before those users. [`GraphBuilder::infer`] and [`GraphBuilder::finish`]
    /// check that, and that its type suits them.
    ///
    /// # Errors
    /// If either node is not in the graph.
    pub fn replace_uses(&mut self, old: NodeId, new: NodeId) -> Result<(), Diagnostic> {
        self.require(old).and(self.require(new))?;
        for user in std::mem::take(&mut self.users[old.index()]) {
            let read = if user == new { old } else { new };
            self.graph
                .node_mut(user)
                .map_operands(|operand| if operand == old { read } else { operand });
            self.users[read.index()].insert(user);
        }
        Ok(())
    }

    /// Removes a node.
    ///
    /// # Errors
    /// If it still has a user, or is not in the graph.
    pub fn erase(&mut self, node: NodeId) -> Result<(), Diagnostic> {
        self.require(node)?;
        if let Some(&user) = self.users[node.index()].first() {
            let message = format!(
                "cannot erase `{}`, because `{}` reads it",
                self.graph[node].name(),
                self.graph[user].name()
            );
            return Err(
                Diagnostic::new(Code::UndefinedName, message).with_help("replace its uses first")
            );
        }
        self.unlink(node);
        Ok(())
    }

    pub(super) fn unlink(&mut self, node: NodeId) {
        for operand in self.graph[node].operands() {
            self.users[operand.index()].swap_remove(&node);
        }
        if self.cursor == Some(node) {
            self.cursor = self
                .graph
                .next(node)
                .filter(|&next| self.graph.output() != Some(next));
        }
        if self.last_input == Some(node) {
            self.last_input = self.graph.previous(node);
        }
        self.graph.erase(node);
    }
}
