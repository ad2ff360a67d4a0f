//! Writes a program as `print(program)` does: its graphs, its signature and its ranges.

use std::io;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::{Readers, annotated, argument, call, joined, name_like, string};
use super::refusal;
use super::schema::{Argument, Graph, Metadata, Node, Program, Spec};
use crate::base::limits;
use crate::base::wording::inert;
use crate::source::within_limit;

/// Nothing, or what is wrong with the program.
type Printed = Result<(), String>;

pub(super) fn print(program: &Program, text: &mut String) -> io::Result<()> {
    let printed = whole(program, text);
    within_limit(text.len())?;
    printed.map_err(|problem| refusal(&format!("its program is damaged ({problem})")))
}

fn whole(program: &Program, text: &mut String) -> Printed {
    let (graph, signature) = (&program.graph_module.graph, &program.graph_module.signature);
    if graph.inputs.len() != signature.input_specs.len() {
        return Err("its signature does not list its inputs".into());
    }
    let inputs = input_names(graph, &signature.input_specs);
    line(text, 0, "ExportedProgram:")?;
    Class::new(graph, 1, text).write("GraphModule", &inputs)?;

    line(text, 0, "\nGraph signature:\n    # inputs")?;
    for (name, spec) in inputs.iter().zip(&signature.input_specs) {
        line(text, 1, &described(name, spec))?;
    }
    line(text, 0, "\n    # outputs")?;
    for (output, spec) in graph.outputs.iter().zip(&signature.output_specs) {
        line(text, 1, &described(output.name().unwrap_or_default(), spec))?;
    }
    let ranges = program.range_constraints.iter().map(|(size, range)| {
        let [low, high] = [(range.min_val, "-int_oo"), (range.max_val, "int_oo")]
            .map(|(bound, open)| bound.map_or(open.into(), |number| number.to_string()));
        Ok(format!("{}: VR[{low}, {high}]", inert(size)))
    });
    line(
        text,
        0,
        &format!("\nRange constraints: {{{}}}\n", joined(ranges)?),
    )
}

/// A Python constant has its name only in the signature, and a subgraph has no signature.
fn input_names(graph: &Graph, specs: &[IndexMap<String, Spec>]) -> Vec<String> {
    let named = graph.inputs.iter().enumerate().map(|(place, input)| {
        let in_signature = || specs.get(place)?.first()?.1.name.as_deref();
        let name = input
            .name()
            .or_else(in_signature)
            .filter(|name| !name.is_empty());
        name.map_or_else(|| format!("constant_{place}"), name_like)
    });
    named.collect()
}

/// `p_weight: PARAMETER target='weight'`
fn described(name: &str, spec: &IndexMap<String, Spec>) -> String {
    let (kind, target) = spec
        .first()
        .map_or(("", None), |(kind, spec)| (&**kind, spec.target.as_ref()));
    let kind = match kind {
        "tensor_constant" => "CONSTANT_TENSOR".into(),
        "constant_input" => "USER_INPUT".into(),
        other => name_like(other).to_uppercase(),
    };
    let target = target.map(|path| format!(" target={}", string(path)));
    format!("{name}: {kind}{}", target.unwrap_or_default())
}

fn line(text: &mut String, depth: usize, code: &str) -> Printed {
    text.extend(std::iter::repeat_n("    ", depth).chain([code, "\n"]));
    has_room(text.len())
}

/// Many values can share one long type, so the text can far outgrow its JSON.
fn has_room(bytes: usize) -> Printed {
    match bytes > limits::FILE_BYTES {
        true => Err("its text would pass the limit".into()),
        false => Ok(()),
    }
}

/// One graph that is being written.
struct Class<'a> {
    graph: &'a Graph,
    depth: usize,
    text: &'a mut String,
    taken: FxHashSet<String>,
    /// By stem, the next suffix to try.
    suffixes: FxHashMap<String, usize>,
    readers: Readers<'a>,
    subgraphs: Vec<(&'a str, &'a Graph)>,
    comment: String,
}

impl<'a> Class<'a> {
    fn new(graph: &'a Graph, depth: usize, text: &'a mut String) -> Self {
        let scalars = [
            &graph.sym_int_values,
            &graph.sym_bool_values,
            &graph.sym_float_values,
        ];
        let values = graph
            .tensor_values
            .keys()
            .chain(scalars.into_iter().flat_map(IndexMap::keys));
        let nodes = graph
            .nodes
            .iter()
            .filter_map(|node| Some(&node.name.as_ref()?.0));
        Class {
            graph,
            depth,
            text,
            taken: values.chain(nodes).cloned().collect(),
            suffixes: FxHashMap::default(),
            readers: Readers::default(),
            subgraphs: Vec::new(),
            comment: String::new(),
        }
    }

    fn write(mut self, name: &str, inputs: &[String]) -> Printed {
        let graph = self.graph;
        self.taken.extend(inputs.iter().cloned());
        line(
            self.text,
            self.depth,
            &format!("class {name}(torch.nn.Module):"),
        )?;
        let mut header = String::from("def forward(self");
        for input in inputs {
            header += &format!(", {}", annotated(input, graph)?);
            has_room(header.len())?;
        }
        line(self.text, self.depth + 1, &(header + "):"))?;
        graph.nodes.iter().try_for_each(|node| self.node(node))?;
        let results = joined(graph.outputs.iter().map(|own| argument(own, &self.readers)))?;
        self.statement(&match graph.outputs.len() {
            1 if graph.is_single_tensor_return => format!("return {results}"),
            1 => format!("return ({results},)"),
            _ => format!("return ({results})"),
        })?;
        for (name, subgraph) in self.subgraphs {
            self.text.push('\n');
            Class::new(subgraph, self.depth + 1, self.text)
                .write(name, &input_names(subgraph, &[]))?;
        }
        Ok(())
    }

    fn statement(&mut self, code: &str) -> Printed {
        line(self.text, self.depth + 2, code)
    }

    fn define(&mut self, name: &str, value: &str) -> Printed {
        self.statement(&format!("{} = {value}", annotated(name, self.graph)?))
    }

    fn fresh(&mut self, stem: &str) -> String {
        let (suffix, mut name) = (
            self.suffixes.entry(stem.into()).or_default(),
            stem.to_owned(),
        );
        while !self.taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        name
    }

    fn node(&mut self, node: &'a Node) -> Printed {
        let comment = comment(&node.metadata);
        if comment != self.comment {
            if !self.comment.is_empty() {
                self.text.push('\n');
            }
            self.statement(&comment)?;
            self.comment = comment;
        }
        for input in &node.inputs {
            if let Argument::Graph { name, graph } = &input.arg
                && !self.readers.contains_key(&*name.0)
            {
                let reader = self.fresh(&name.0);
                self.statement(&format!("{reader} = self.{}", name.0))?;
                self.readers.insert(&name.0, reader);
                self.subgraphs.push((&name.0, graph));
            }
        }
        let (code, is_tuple) = (
            call(node, &self.readers)?,
            node.is_hop_single_tensor_return == Some(false),
        );
        if let ([only], false) = (&node.outputs[..], is_tuple)
            && let Some(name) = only.name()
        {
            return self.define(name, &code);
        }
        let name = match &node.name {
            Some(name) => name.0.clone(),
            None => self.fresh(&name_like(node.target.split('.').nth(3).unwrap_or("call"))),
        };
        self.statement(&format!("{name} = {code}"))?;
        match &node.outputs[..] {
            [only] if !is_tuple => self.items_of_list(&name, only),
            results => self.results(&name, results),
        }
    }

    /// The JSON names each result of a call, where FX has a `getitem` for it.
    fn results(&mut self, call: &str, results: &[Argument]) -> Printed {
        for (place, result) in results.iter().enumerate() {
            if let Some(name) = result.name() {
                self.item(name, call, place)?;
            } else if let Argument::Tensors(tensors) = result
                && tensors.iter().any(|tensor| !is_unused(&tensor.name.0))
            {
                let list = self.fresh("getitem");
                self.item(&list, call, place)?;
                self.items_of_list(&list, result)?;
            }
        }
        Ok(())
    }

    fn items_of_list(&mut self, list: &str, result: &Argument) -> Printed {
        let Argument::Tensors(tensors) = result else {
            return Ok(());
        };
        (tensors.iter().enumerate())
            .try_for_each(|(place, tensor)| self.item(&tensor.name.0, list, place))
    }

    fn item(&mut self, name: &str, of: &str, place: usize) -> Printed {
        match is_unused(name) {
            true => Ok(()),
            false => self.define(name, &format!("{of}[{place}]")),
        }
    }
}

/// A result that nothing reads is saved as `sort_unused_1`.
fn is_unused(name: &str) -> bool {
    (name.rsplit_once("_unused_"))
        .is_some_and(|(_, places)| places.split('_').all(|place| place.parse::<u32>().is_ok()))
}

/// The innermost module and the innermost frame.
fn comment(metadata: &Metadata) -> String {
    let module = metadata.nn_module_stack.as_deref().and_then(|stack| {
        let (path, class) = stack
            .rsplit(';')
            .next()?
            .split_once(',')?
            .1
            .rsplit_once(',')?;
        let (path, class) = (string(path), string(class.rsplit('.').next()?));
        Some(format!("nn_module_stack: {{'module': ({path}, {class})}} "))
    });
    let frame = metadata.stack_trace.as_deref().and_then(|trace| {
        let mut lines = trace.rsplit_once("File \"")?.1.lines();
        let (file, rest) = lines.next()?.split_once("\", line ")?;
        let (number, function) = rest.split_once(", in ")?;
        let code = lines.next().unwrap_or_default().trim();
        Some(format!("File: {file}:{number} in {function}, code: {code}"))
    });
    let frame = frame
        .as_deref()
        .unwrap_or("No stacktrace found for following nodes");
    inert(&format!("# {}{frame}", module.unwrap_or_default())).into()
}
