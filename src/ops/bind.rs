//! Matches a node's arguments with a schema's parameters, as `torch.ops` does.

use smallvec::{SmallVec, smallvec};

use super::schema::{Base, Type};
use super::{Blame, Context, Operator};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, nearest};
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Node, NodeId};

/// For each parameter, the argument that was given for it.
pub(super) type Bound<'a> = SmallVec<[Option<&'a Arg>; 12]>;

pub(super) fn bind<'a>(
    operator: &Operator,
    node: &'a Node,
    context: &Context<'a>,
) -> Result<Bound<'a>, Diagnostic> {
    let (name, schema) = (operator.name, &operator.schema);
    let mismatch = |message| {
        Diagnostic::new(Code::ArgumentMismatch, message)
            .with_help(format!("the schema is {name}{}", schema.text))
    };
    let mut bound: Bound = smallvec![None; schema.parameters.len()];

    for (index, arg) in node.args.iter().enumerate() {
        match schema.parameters.get(index) {
            Some(parameter) if !parameter.keyword_only => bound[index] = Some(arg),
            _ if schema.variadic => break,
            next => {
                let message = format!(
                    "`{name}` takes {}, but gets {}",
                    count(index, "positional argument"),
                    node.args.len()
                );
                let label = next.map_or("one too many".into(), |next| {
                    format!("`{}` can only be given by keyword", next.name)
                });
                return Err(mismatch(message).label(arg.span, label));
            }
        }
    }
    for (keyword, given) in &node.keywords {
        let Some(index) = schema.position(keyword) else {
            let near = nearest(
                keyword,
                schema.parameters.iter().map(|parameter| parameter.name),
            );
            let label = near.map_or("unknown keyword".into(), |near| {
                format!("did you mean `{near}`?")
            });
            return Err(
                mismatch(format!("`{name}` has no parameter called `{keyword}`"))
                    .label(given.name_span, label),
            );
        };
        if let Some(first) = bound[index].replace(&given.value) {
            let finding = mismatch(format!("`{name}` gets `{keyword}` twice"));
            return Err(finding
                .label(given.name_span, "given by keyword")
                .label(first.span, "and by position"));
        }
    }

    let acceptor = Acceptor { context, operator };
    for (parameter, arg) in schema.parameters.iter().zip(&bound) {
        match arg {
            None if parameter.default.is_none() => {
                let finding = mismatch(format!(
                    "`{name}` needs an argument for `{}`",
                    parameter.name
                ));
                return Err(
                    finding.label(node.target_span, format!("`{}` is missing", parameter.name))
                );
            }
            Some(arg) if !acceptor.accepts(parameter.ty, arg) => {
                let (wanted, written) = (describe(parameter.ty), arg.repr(context.graph));
                let finding = mismatch(format!(
                    "`{}` of `{name}` must be {wanted}, but is `{written}`",
                    parameter.name
                ));
                let finding = finding.label(arg.span, format!("this is not {wanted}"));
                return Err(node_operands(arg).fold(finding, |finding, id| {
                    finding.definition(&context.graph[id], context.value(id))
                }));
            }
            _ => {}
        }
    }
    Ok(bound)
}

/// The first few nodes that an argument reads.
fn node_operands(arg: &Arg) -> impl Iterator<Item = NodeId> {
    arg.items()
        .unwrap_or(std::slice::from_ref(arg))
        .iter()
        .filter_map(Arg::as_node)
        .take(3)
}

struct Acceptor<'c, 'a> {
    context: &'c Context<'a>,
    operator: &'c Operator,
}

impl Acceptor<'_, '_> {
    /// What is not known to be wrong is accepted.
    fn accepts(&self, ty: Type, arg: &Arg) -> bool {
        let item = Type {
            list: None,
            optional: ty.items_optional,
            ..ty
        };
        match (&arg.kind, ty.list) {
            _ if ty.base == Base::Other => true,
            (&ArgKind::Node(id), _) => self.accepts_value(ty, self.context.value(id)),
            (ArgKind::Unresolved(_) | ArgKind::Object(_), _) => true,
            (ArgKind::None, _) => takes_none(ty),
            (ArgKind::List(items) | ArgKind::Tuple(items), list) => {
                let is_missing = |arg: &Arg| {
                    matches!(arg.kind, ArgKind::None)
                        && ty.base == Base::Tensor
                        && !ty.items_optional
                };
                let fits = |arg: &Arg| self.accepts(item, arg) && !is_missing(arg);
                // A `Type` does not tell a list of lists, which only `c10d` has, from a list.
                let is_inner_list =
                    |arg: &Arg| self.operator.schema.text.contains("[][]") && self.accepts(ty, arg);
                list.is_some() && items.iter().all(|arg| fits(arg) || is_inner_list(arg))
            }
            (ArgKind::Int(_) | ArgKind::Float(_), Some(1..)) => {
                ty.base != Base::Bool && self.accepts(item, arg)
            }
            (_, Some(_)) => false,
            (literal, None) => self.accepts_literal(ty.base, literal),
        }
    }

    fn accepts_literal(&self, base: Base, literal: &ArgKind) -> bool {
        let takes_numbers =
            base == Base::Scalar || (base == Base::Tensor && self.operator.numbers_as_tensors);
        let takes_floats = takes_numbers || matches!(base, Base::Float | Base::Bool);
        let takes_integers = takes_floats || matches!(base, Base::Int | Base::SymInt);
        match literal {
            ArgKind::Bool(_) => takes_integers,
            // The enums are integers underneath, and a device may be just an index.
            ArgKind::Int(_) => {
                takes_integers
                    || matches!(
                        base,
                        Base::ScalarType | Base::Layout | Base::MemoryFormat | Base::Device
                    )
            }
            ArgKind::BigInt(digits) => {
                base == Base::Float || (takes_floats && digits.parse::<u64>().is_ok())
            }
            ArgKind::Float(_) => takes_floats,
            ArgKind::Complex(..) => takes_numbers,
            ArgKind::Str(_) => matches!(base, Base::Str | Base::Device),
            ArgKind::DType(_) => matches!(base, Base::ScalarType | Base::Int),
            ArgKind::MemoryFormat(_) => matches!(base, Base::MemoryFormat | Base::Int),
            ArgKind::Device(_) => base == Base::Device,
            ArgKind::Global(name) => !(name.as_ref() == "torch.strided" && base != Base::Layout),
            _ => false,
        }
    }

    fn accepts_value(&self, ty: Type, value: &Value) -> bool {
        let item = Type {
            list: None,
            optional: ty.items_optional,
            ..ty
        };
        match (value, ty.list) {
            (Value::Unknown, _) => true,
            (Value::None, _) => takes_none(ty),
            (Value::Tuple(items), list) => {
                list.is_some() && items.iter().all(|value| self.accepts_value(item, value))
            }
            (Value::Int(_), Some(1..)) => self.accepts_value(item, value),
            (_, Some(_)) => false,
            (Value::Tensor(_), None) if ty.base == Base::Tensor => true,
            // Python converts a tensor with one element to a plain number.
            (Value::Tensor(tensor), None) => {
                matches!(ty.base, Base::Int | Base::SymInt | Base::Float | Base::Bool)
                    && !tensor.numel().differs(1)
            }
            (Value::Float(_), None) => self.accepts_literal(ty.base, &ArgKind::Float(0.0)),
            (Value::Int(_) | Value::Condition(_) | Value::Opaque(_), None) => {
                self.accepts_literal(ty.base, &ArgKind::Bool(true))
            }
        }
    }
}

/// For a tensor, `None` is PyTorch's undefined tensor, which some kernels allow. For a flag it is false.
fn takes_none(ty: Type) -> bool {
    ty.optional || (ty.list.is_none() && matches!(ty.base, Base::Tensor | Base::Bool))
}

fn describe(ty: Type) -> String {
    let (article, noun) = match ty.base {
        Base::Tensor => ("a", "tensor"),
        Base::Int | Base::SymInt => ("an", "integer"),
        Base::Float => ("a", "float"),
        Base::Bool => ("a", "boolean"),
        Base::Scalar => ("a", "number"),
        Base::Str => ("a", "string"),
        Base::ScalarType => ("a", "dtype"),
        Base::Layout => ("a", "layout"),
        Base::Device => ("a", "device"),
        Base::MemoryFormat => ("a", "memory format"),
        Base::Other => ("an", "object"),
    };
    if ty.list.is_some() {
        format!("a list of {noun}s")
    } else {
        format!("{article} {noun}")
    }
}
