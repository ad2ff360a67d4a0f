//! `operator_debug`: results for single calls, chosen by node or by the line of the model.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::branch::{give_scalar, require_scalar};
use super::{Field, Handler, PlanError, Request};
use crate::base::arrange::Arrange;
use crate::base::wording::{count, list};
use crate::infer::Site;
use crate::ir::meta::{DType, Value};
use crate::ir::{Arg, OrderedMap, Target};

pub(super) struct Mocks {
    mocks: OrderedMap<Selector, Mock>,
    /// By the number of their line.
    lines: FxHashMap<i64, OrderedMap<Calls, ()>>,
}

struct Mock {
    field: Field,
    result: Returned,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Selector {
    Node(String),
    Call(Calls, usize),
}

/// The calls of one overload at one line.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Calls {
    file: String,
    function: String,
    line: i64,
    operator: String,
}

struct Returned {
    field: Field,
    form: Mocked,
}

enum Mocked {
    Scalar,
    Tensor(Vec<i64>, DType),
    Items(Vec<Returned>),
    ByRank(BTreeMap<usize, Returned>),
}

impl Handler for Mocks {
    fn new(_: Option<&str>, inputs: &Field) -> Result<Mocks, PlanError> {
        inputs.fields(["mocks"])?;
        let list = inputs.required("mocks")?;
        let (mut mocks, mut lines) = (
            OrderedMap::default(),
            FxHashMap::<_, OrderedMap<_, _>>::default(),
        );
        for field in list.list()? {
            let selector = Selector::new(field)?;
            if let Selector::Call(calls, _) = &selector {
                lines
                    .entry(calls.line)
                    .or_default()
                    .insert(calls.clone(), ());
            }
            let mock = Mock {
                field: field.clone(),
                result: Returned::new(field.required("return")?)?,
            };
            if let Some(earlier) = mocks.insert(selector, mock) {
                return Err(repeated(field, &earlier.field));
            }
        }
        if mocks.is_empty() {
            Err(list.error("at least one mock is needed"))
        } else {
            Ok(Mocks { mocks, lines })
        }
    }

    fn resolve(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError> {
        request.note_entries(self.mocks.iter().map(|(selector, mock)| match selector {
            Selector::Node(name) => (&mock.field, Some(name.as_str())),
            Selector::Call(..) => (&mock.field, None),
        }));
        // Each node with the number of its mock, and for each line that has mocks, all of its calls.
        let (mut chosen, mut at_lines) =
            (Vec::new(), OrderedMap::<&Calls, Vec<Site<'_>>>::default());
        for &site in request.nodes() {
            let mut choose = |selector| {
                chosen.extend(self.mocks.get_index_of(&selector).map(|mock| (mock, site)))
            };
            choose(Selector::Node(site.node().name().into()));
            let on_line = site
                .traced_from()
                .and_then(|(_, line)| self.lines.get(&line.into()));
            for calls in on_line
                .into_iter()
                .flat_map(OrderedMap::keys)
                .filter(|calls| calls.include(site))
            {
                let earlier = at_lines.entry(calls).or_default();
                choose(Selector::Call(calls.clone(), earlier.len()));
                earlier.push(site);
            }
        }
        chosen.arrange_by(|&(mock, _)| mock);
        let mut mocked: FxHashMap<_, &Field> = FxHashMap::default();
        for (mock, site) in chosen {
            let Mock { field, result } = &self.mocks[mock];
            if let Some(earlier) = mocked.insert(site.key(), field) {
                return Err(repeated(field, earlier));
            }
            request.note_use(field, true);
            result.give(request, site)?;
        }
        for (calls, sites) in at_lines {
            if let Some(mock) = sites.iter().find_map(|site| mocked.get(&site.key()))
                && let Some(missing) = sites
                    .iter()
                    .position(|site| !mocked.contains_key(&site.key()))
            {
                let (all, name) = (count(sites.len(), "call"), sites[missing].node().name());
                return Err(mock.error(format!(
                    "that line has {all} of {}, and occurrence {missing} (`{name}`) has no mock",
                    calls.operator
                )));
            }
        }
        Ok(())
    }
}

fn repeated(mock: &Field, earlier: &Field) -> PlanError {
    mock.error(format!("this selects the same call as {}", earlier.place))
}

impl Selector {
    fn new(field: &Field) -> Result<Selector, PlanError> {
        let [node, source, operator, occurrence, _] =
            field.fields(["node", "source", "op", "occurrence", "return"])?;
        Ok(match (node, source.or(operator).or(occurrence)) {
            (Some(_), Some(other)) => {
                return Err(
                    other.error("`node` takes the place of `source`, `op` and `occurrence`")
                );
            }
            (Some(node), None) => Selector::Node(node.text()?.into()),
            (None, None) => return Err(field.error("a mock needs `node`, or `source` and `op`")),
            (None, Some(_)) => {
                let source = field.required("source")?;
                source.fields(["file", "function", "line"])?;
                let calls = Calls {
                    file: source.required("file")?.text()?.replace('\\', "/"),
                    function: source.required("function")?.text()?.into(),
                    line: source.required("line")?.int_in(1..=i64::MAX)?,
                    operator: field
                        .required("op")?
                        .text()?
                        .trim_start_matches("torch.ops.")
                        .replace("::", "."),
                };
                Selector::Call(
                    calls,
                    occurrence.map_or(Ok(0), |occurrence| occurrence.int_in(0..=i64::MAX))?
                        as usize,
                )
            }
        })
    }
}

impl Calls {
    fn include(&self, site: Site<'_>) -> bool {
        let Some(comment) = site
            .node()
            .comment
            .as_ref()
            .filter(|_| site.node().target.is_call())
        else {
            return false;
        };
        comment.place().is_some_and(|(file, line)| {
            i64::from(line) == self.line
                && file
                    .replace('\\', "/")
                    .strip_suffix(&self.file)
                    .is_some_and(|rest| {
                        rest.is_empty() || rest.ends_with('/') || self.file.starts_with('/')
                    })
                && comment
                    .function()
                    .is_none_or(|function| function == self.function)
                && [site.callee().to_string(), site.node().target.to_string()]
                    .contains(&self.operator)
        })
    }
}

impl Returned {
    fn new(field: &Field) -> Result<Returned, PlanError> {
        field.fields(["scalar", "tensor", "tuple", "list", "by_global_rank"])?;
        let [(kind, field)] = field.entries()? else {
            return Err(field.error(
                "expected exactly one of `scalar`, `tensor`, `tuple`, `list` and `by_global_rank`",
            ));
        };
        let form = match kind.as_str() {
            "scalar" => require_scalar(field).map(|()| Mocked::Scalar)?,
            "tensor" => {
                field.fields(["shape", "dtype"])?;
                let shape = field
                    .required("shape")?
                    .list()?
                    .iter()
                    .map(|size| size.int_in(0..=i64::MAX))
                    .collect::<Result<_, _>>()?;
                let dtype = field.required("dtype")?;
                let name = dtype.text()?.trim_start_matches("torch.");
                let unknown = || {
                    dtype.unknown(
                        "dtype",
                        name,
                        DType::ALL.iter().map(|dtype| dtype.torch_name()),
                    )
                };
                Mocked::Tensor(
                    shape,
                    DType::from_torch_name(name)
                        .or(DType::from_short_name(name))
                        .ok_or_else(unknown)?,
                )
            }
            "by_global_rank" => {
                let entry = |(rank, result): &(String, Field)| {
                    Ok((
                        rank.parse()
                            .map_err(|_| result.error(format!("`{rank}` is not a rank")))?,
                        Returned::new(result)?,
                    ))
                };
                Mocked::ByRank(
                    field
                        .entries()?
                        .iter()
                        .map(entry)
                        .collect::<Result<_, PlanError>>()?,
                )
            }
            _ => Mocked::Items(
                field
                    .list()?
                    .iter()
                    .map(Returned::new)
                    .collect::<Result<_, _>>()?,
            ),
        };
        Ok(Returned {
            field: field.clone(),
            form,
        })
    }

    fn give<'a>(&self, request: &mut Request<'_, 'a>, site: Site<'a>) -> Result<(), PlanError> {
        let (name, field) = (site.node().name(), &self.field);
        let unfit = |given: String| {
            Err(field.error(format!(
                "`{name}` is {}, but the mock is {given}",
                site.value()
            )))
        };
        match (&self.form, site.value()) {
            (Mocked::ByRank(results), _) => match results.get(&request.rank()) {
                Some(result) => result.give(request, site),
                None => Err(field.error(format!("rank {} is missing", request.rank()))),
            },
            (Mocked::Scalar, Value::Tuple(_)) => unfit("a scalar".into()),
            (Mocked::Scalar, Value::Tensor(_)) if field.bool().is_err() => unfit("a scalar".into()),
            (Mocked::Scalar, _) => give_scalar(request, site, field),
            (Mocked::Tensor(shape, dtype), Value::Tensor(tensor))
                if tensor.dtype == *dtype && tensor.rank() == shape.len() =>
            {
                request.record(name, format_args!("{dtype}{}", list(shape)));
                tensor
                    .shape
                    .iter()
                    .zip(shape)
                    .try_for_each(|(&size, &value)| request.bind(size, value, field))
            }
            (Mocked::Tensor(shape, dtype), _) => unfit(format!("{dtype}{}", list(shape))),
            (Mocked::Items(items), Value::Tuple(own)) if own.len() != items.len() => {
                unfit(format!("a tuple of {}", items.len()))
            }
            // The annotations, and so the dump's symbols, are on the lines that take the items out.
            (Mocked::Items(items), Value::Tuple(_) | Value::Unknown) => {
                let takers = site.users().filter(|taker| {
                    taker.node().target == Target::GetItem
                        && taker.at(0).and_then(Arg::as_node) == Some(site.id)
                });
                for taker in takers {
                    let index = taker.at(1).and_then(Arg::as_int).map(|index| {
                        if index < 0 {
                            index + items.len() as i64
                        } else {
                            index
                        }
                    });
                    match index.and_then(|index| items.get(usize::try_from(index).ok()?)) {
                        Some(item) => item.give(request, taker)?,
                        None => {
                            return Err(field.error(format!(
                                "`{}` takes an item that the mock lacks",
                                taker.node().name()
                            )));
                        }
                    }
                }
                Ok(())
            }
            (Mocked::Items(items), _) => unfit(format!("a tuple of {}", items.len())),
        }
    }
}
