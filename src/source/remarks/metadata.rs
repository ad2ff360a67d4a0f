//! Reads the `ViewAndMutationMeta` that AOTAutograd prints, which says how its graph stands to the traced function.

const CLASS: &str = "ViewAndMutationMeta(";

/// The graph takes the tokens and then the inputs. It returns the tokens, the inputs whose mutation is
/// [`Mutation::Returned`], the outputs, the intermediate bases, and then what it saves or the gradients.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(dead_code)]
pub(crate) struct AotMetadata {
    pub(crate) inputs: Vec<AotInput>,
    /// The traced function's own results.
    pub(crate) outputs: Vec<AotOutput>,
    /// Tensors that are returned only so that outputs can be made as views of them.
    pub(crate) intermediate_bases: usize,
    /// Values that only order effects.
    pub(crate) tokens: usize,
    pub(crate) tangents: usize,
    /// If there are tensor subclasses: the same for the plain tensors within them, which the graph takes and returns.
    pub(crate) inner: Option<Box<AotMetadata>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(dead_code)]
pub(crate) struct AotInput {
    pub(crate) mutation: Mutation,
    pub(crate) mutates_data: bool,
    pub(crate) requires_grad: bool,
    pub(crate) subclass: Option<Subclass>,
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
#[allow(dead_code)]
pub(crate) struct AotOutput {
    /// PyTorch's name: `non_alias`, `alias_of_input`, `is_input`, `alias_of_intermediate` and so on.
    pub(crate) aliasing: String,
    /// The input, intermediate base or output of which it is a view.
    pub(crate) base: Option<usize>,
    pub(crate) requires_grad: bool,
    pub(crate) subclass: Option<Subclass>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(dead_code)]
pub(crate) struct Subclass {
    /// `DTensor`, unless the metadata came from a cache.
    pub(crate) name: Option<String>,
    /// Where its plain tensors and symbolic sizes begin among the graph's inputs or results, and how many they are.
    pub(crate) start: usize,
    pub(crate) count: usize,
}

impl AotMetadata {
    /// From a text that holds one, and perhaps the inner one after it.
    pub(super) fn read(text: &str) -> Option<AotMetadata> {
        let mut printed = text.match_indices(CLASS).map(|(at, _)| &text[at..]);
        let mut outer = AotMetadata::read_one(printed.next()?)?;
        let has_subclasses = (outer.inputs.iter().map(|input| &input.subclass))
            .chain(outer.outputs.iter().map(|output| &output.subclass))
            .any(Option::is_some);
        let inner = printed.next().filter(|_| has_subclasses);
        outer.inner = inner.and_then(AotMetadata::read_one).map(Box::new);
        Some(outer)
    }

    fn read_one(text: &str) -> Option<AotMetadata> {
        let fields = Fields::of(text)?;
        let list = |name: &str| items(fields.get(name)?);
        let subclasses = |name: &str| {
            let listed = list(name).unwrap_or_default().into_iter().map(subclass);
            listed.chain(std::iter::repeat(None))
        };
        let inputs = (list("input_info")?
            .into_iter()
            .zip(subclasses("subclass_inp_meta")))
        .map(|(text, subclass)| input(&Fields::of(text)?, &fields, subclass))
        .collect::<Option<Vec<_>>>()?;
        let returned = inputs
            .iter()
            .filter(|input| input.mutation == Mutation::Returned);
        let of_outputs = subclasses("subclass_fw_graph_out_meta").skip(returned.count());
        let outputs = (list("output_info")?.into_iter().zip(of_outputs))
            .map(|(text, subclass)| output(&Fields::of(text)?, subclass))
            .collect::<Option<_>>()?;
        Some(AotMetadata {
            inputs,
            outputs,
            intermediate_bases: fields.number("num_intermediate_bases")?,
            tokens: list("tokens").map_or(0, |tokens| tokens.len()),
            tangents: list("traced_tangents").map_or(0, |tangents| tangents.len()),
            inner: None,
        })
    }
}

fn input(own: &Fields<'_>, whole: &Fields<'_>, subclass: Option<Subclass>) -> Option<AotInput> {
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
        requires_grad,
        subclass,
    })
}

fn output(own: &Fields<'_>, subclass: Option<Subclass>) -> Option<AotOutput> {
    let (aliasing, _) = own
        .get("output_type")?
        .strip_prefix("<OutputType.")?
        .split_once(':')?;
    Some(AotOutput {
        aliasing: aliasing.into(),
        base: own.number("base_idx"),
        requires_grad: own.is("requires_grad"),
        subclass,
    })
}

fn subclass(text: &str) -> Option<Subclass> {
    let own = Fields::of(text).filter(|_| text.starts_with("SubclassCreationMeta("))?;
    let name = own
        .get("original_subclass")
        .and_then(|shown| shown.split_once('('));
    Some(Subclass {
        name: name.map(|(name, _)| name.into()),
        start: own.number("flat_tensor_start_idx")?,
        count: own.number("arg_count")?,
    })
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
        let [output] = &read.outputs[..] else {
            panic!("{read:?}")
        };
        assert_eq!(
            (&*output.aliasing, output.base),
            ("alias_of_input", Some(1))
        );
        let subclass = output.subclass.as_ref().unwrap();
        assert_eq!(
            (subclass.name.as_deref(), subclass.start, subclass.count),
            (Some("TwoTensor"), 1, 2)
        );
        assert_eq!(
            (
                read.tangents,
                read.tokens,
                read.inner.unwrap().intermediate_bases
            ),
            (1, 0, 3)
        );
        assert_eq!(AotMetadata::read(&text[..200]), None);
    }
}
