//! Reads the `ViewAndMutationMeta` that AOTAutograd prints, which says how its graph stands to the traced function.

const CLASS: &str = "ViewAndMutationMeta(";

/// The graph takes the tokens and then the inputs. It returns the tokens, the inputs whose mutation is
/// [`Mutation::Returned`], the outputs, the intermediate bases, and then what it saves or the gradients.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct AotMetadata {
    pub(crate) inputs: Vec<AotInput>,
    /// The traced function's own results.
    pub(crate) outputs: Vec<AotOutput>,
    /// Tensors that are returned only so that outputs can be made as views of them.
    pub(crate) intermediate_bases: usize,
    /// Values that only order effects.
    pub(crate) tokens: usize,
    /// The places of the parameters and buffers among the inputs. Early versions do not print them.
    pub(crate) static_inputs: Option<Vec<usize>>,
    /// The first tensor subclass among the inputs and outputs, such as `DTensor`.
    pub(crate) subclass: Option<String>,
    /// If there is one: the same for the plain tensors within them, which the graph takes and returns.
    pub(crate) inner: Option<Box<AotMetadata>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AotInput {
    pub(crate) mutation: Mutation,
    pub(crate) mutates_data: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mutation {
    None,
    /// The graph writes to the input, as with `copy_`.
    InGraph,
    /// The graph returns the new value, and AOTAutograd writes it.
    Returned,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AotOutput {
    /// Whether it is an input or a view, which AOTAutograd takes again from its base.
    pub(crate) is_made_again: bool,
}

impl AotMetadata {
    /// From a text that holds one, and perhaps the inner one after it.
    pub(super) fn read(text: &str) -> Option<AotMetadata> {
        let mut printed = text.match_indices(CLASS).map(|(at, _)| &text[at..]);
        let mut outer = AotMetadata::read_one(printed.next()?)?;
        let inner = printed.next().filter(|_| outer.subclass.is_some());
        outer.inner = inner.and_then(AotMetadata::read_one).map(Box::new);
        Some(outer)
    }

    fn read_one(text: &str) -> Option<AotMetadata> {
        let fields = Fields::of(text)?;
        let list = |name: &str| items(fields.get(name)?);
        let inputs = list("input_info")?
            .into_iter()
            .map(|text| input(&Fields::of(text)?, &fields));
        let outputs = list("output_info")?
            .into_iter()
            .map(|text| output(&Fields::of(text)?));
        let described = ["subclass_inp_meta", "subclass_fw_graph_out_meta"]
            .into_iter()
            .filter_map(list);
        Some(AotMetadata {
            inputs: inputs.collect::<Option<_>>()?,
            outputs: outputs.collect::<Option<_>>()?,
            intermediate_bases: fields.number("num_intermediate_bases")?,
            tokens: list("tokens").map_or(0, |tokens| tokens.len()),
            subclass: described.flatten().find_map(subclass),
            static_inputs: list("static_input_indices")
                .and_then(|all| all.iter().map(|index| index.parse().ok()).collect()),
            inner: None,
        })
    }
}

fn input(own: &Fields<'_>, whole: &Fields<'_>) -> Option<AotInput> {
    let (mutates_data, mutates_metadata) = (
        own.get("mutates_data")? == "True",
        own.is("mutates_metadata"),
    );
    let requires_grad = own.is("requires_grad");
    let is_unseen_by_autograd = own.is("mutations_hidden_from_autograd")
        || own.is("mutations_under_no_grad_or_inference_mode")
        || !(mutates_metadata || requires_grad);
    let resizes = own.is("mutation_inductor_storage_resize");
    let writes = mutates_data || resizes || own.is("mutates_storage_metadata");
    let mutation = if !(mutates_data || mutates_metadata || resizes) {
        Mutation::None
    } else if writes && is_unseen_by_autograd && whole.is("keep_input_mutations") {
        Mutation::InGraph
    } else {
        Mutation::Returned
    };
    Some(AotInput {
        mutation,
        mutates_data,
    })
}

fn output(own: &Fields<'_>) -> Option<AotOutput> {
    let kind = own.get("output_type")?.strip_prefix("<OutputType.")?;
    let is_made_again = kind.starts_with("alias_of_") || kind.starts_with("is_input");
    Some(AotOutput { is_made_again })
}

/// Metadata from a cache does not have the name.
fn subclass(text: &str) -> Option<String> {
    let own = Fields::of(text).filter(|_| text.starts_with("SubclassCreationMeta("))?;
    let name = own
        .get("original_subclass")
        .and_then(|shown| shown.split_once('('));
    Some(name.map_or("Tensor", |(name, _)| name).into())
}

/// The `name=value` pairs in the `repr` of a dataclass.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let pairs = items(text)?
            .into_iter()
            .filter_map(|item| item.split_once('='));
        Some(Fields(pairs.collect()))
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.0
            .iter()
            .find(|(own, _)| *own == name)
            .map(|pair| pair.1)
    }

    fn is(&self, name: &str) -> bool {
        self.get(name) == Some("True")
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.get(name)?.parse().ok()
    }
}

/// What commas part within the first pair of brackets. `None` if that is never closed.
fn items(text: &str) -> Option<Vec<&str>> {
    let mut start = text.find(['(', '[', '{'])? + 1;
    let (mut found, mut depth, mut quote) = (Vec::new(), 0, None);
    let mut bytes = text.bytes().enumerate().skip(start);
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') if depth > 0 => depth -= 1,
            (None, b',' | b')' | b']' | b'}') if depth == 0 => {
                found.extend(Some(text[start..at].trim()).filter(|item| !item.is_empty()));
                if byte != b',' {
                    return Some(found);
                }
                start = at + 1;
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutations_aliases_and_subclasses_are_read() {
        let text = "fw_metadata=ViewAndMutationMeta(input_info=[InputAliasInfo(mutates_data=True, requires_grad=True), \
            InputAliasInfo(mutates_data=True,\n requires_grad=False)], output_info=[OutputAliasInfo(\
            output_type=<OutputType.alias_of_input: 2>, raw_type=<class 'a.B'>, base_idx=1, requires_grad=False)], \
            num_intermediate_bases=0, keep_input_mutations=True, traced_tangents=[FakeTensor(..., size=(4, 4))], \
            subclass_fw_graph_out_meta=[0, SubclassCreationMeta(flat_tensor_start_idx=1, arg_count=2, \
            original_subclass=TwoTensor(a, b))], tokens={}, traces=['f(x[\\'']), inner_meta=\
            ViewAndMutationMeta(input_info=[], output_info=[], num_intermediate_bases=3)";
        let read = AotMetadata::read(text).unwrap();
        let mutations = Vec::from_iter(read.inputs.iter().map(|input| input.mutation));
        assert_eq!(mutations, [Mutation::Returned, Mutation::InGraph]);
        assert_eq!(
            read.outputs,
            [AotOutput {
                is_made_again: true
            }]
        );
        assert_eq!(read.subclass.as_deref(), Some("TwoTensor"));
        assert_eq!(
            (read.tokens, read.inner.unwrap().intermediate_bases),
            (0, 3)
        );
        assert_eq!(AotMetadata::read(&text[..200]), None);
    }
}
