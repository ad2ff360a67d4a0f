//! The ATen calls that a call in a pattern may stand for. Its operands have no types yet, so there may be several.

use crate::infer::wrapped_call;
use crate::ir::meta::DType;
use crate::ir::{Arg, ArgKind, Keyword, Node, PythonOperator, Target};
use crate::ops::Operator;

/// Functions of `torch.nn.functional` whose parameters are not in ATen's order, beside those that only wrap a call.
const REORDERED: [(&str, &str, &str); 3] = [
    (
        "softmax",
        "input, dim, _stacklevel, dtype=None",
        "*(input, dim, dtype)",
    ),
    (
        "log_softmax",
        "input, dim, _stacklevel, dtype=None",
        "*(input, dim, dtype)",
    ),
    (
        "embedding",
        "input, weight, padding_idx=-1",
        "*(weight, input, padding_idx)",
    ),
];

const CASTS: [(&str, DType); 7] = [
    ("half", DType::F16),
    ("bfloat16", DType::BF16),
    ("float", DType::F32),
    ("double", DType::F64),
    ("int", DType::I32),
    ("long", DType::I64),
    ("bool", DType::Bool),
];

pub(super) fn spellings(node: &Node) -> Vec<(&'static Operator, Node)> {
    let mut found = match node.target.overload().and_then(Operator::find) {
        Some(operator) => vec![(operator, node.clone())],
        None => packet_of(node).map_or(Vec::new(), |(packet, call)| overloads(&packet, &call)),
    };
    // Dynamo writes `1 - x` as `rsub(x, 1)`.
    let plain = found
        .iter()
        .find(|(operator, call)| operator.packet() == "aten.sub" && call.keywords.is_empty());
    if let Some([a, b]) = plain.map(|(_, call)| call.args()) {
        let turned = Node::new("", node.target.clone(), [b.clone(), a.clone()]);
        found.extend(overloads("aten.rsub", &turned));
    }
    found
}

/// The packet, and the call with its arguments in that packet's order.
fn packet_of(node: &Node) -> Option<(String, Node)> {
    let mut call = node.clone();
    let name = match &node.target {
        Target::Operator(operator) => match operator {
            PythonOperator::TrueDiv => "div".into(),
            PythonOperator::FloorDiv => "floor_divide".into(),
            PythonOperator::Mod => "remainder".into(),
            PythonOperator::Invert => "bitwise_not".into(),
            PythonOperator::And | PythonOperator::Or | PythonOperator::Xor => {
                format!("bitwise_{}", operator.name().trim_end_matches('_'))
            }
            _ => operator.name().into(),
        },
        Target::Method(name) => match CASTS.iter().find(|(method, _)| *method == &**name) {
            Some(&(_, dtype)) => {
                call.args = [node.args.first()?.clone(), dtype.into()].into();
                "to".into()
            }
            None => name.to_string(),
        },
        Target::Function(path) => match path.rsplit_once('.').unwrap_or(("torch", path)) {
            (module, _) if module.starts_with("torch.ops.") => {
                return Some((node.target.overload()?.into(), call));
            }
            ("torch.nn.functional", name) => unwrapped(name, &mut call)?,
            ("torch" | "torch._C._nn" | "torch.Tensor", name) => name.into(),
            (module @ ("torch.linalg" | "torch.special"), name) => {
                format!("{}_{name}", &module["torch.".len()..])
            }
            _ => return None,
        },
        _ => return None,
    };
    Some((format!("aten.{name}"), call))
}

/// Turns `call` into the one that a function of `torch.nn.functional` makes, and gives that one's name.
fn unwrapped(name: &str, call: &mut Node) -> Option<String> {
    let reordered = REORDERED
        .iter()
        .find(|own| own.0 == name)
        .map(|own| (own.1, own.2));
    let Some((parameters, body)) = reordered.or_else(|| wrapped_call(name)) else {
        return Some(name.into());
    };
    let parameters = parameters.replace("LEGACY", "size_average, reduce");
    let parameters = Vec::from_iter(
        parameters
            .split(", ")
            .map(|own| own.split_once('=').unwrap_or((own, ""))),
    );
    let given = |name: &str| {
        let place = parameters.iter().position(|own| own.0 == name)?;
        call.args.get(place).or(call.keyword(name))
    };
    let (operator, operands) = body.trim_end_matches(')').split_once('(')?;
    let operands = Vec::from_iter(operands.split(", "));
    let is_lost = |name: &str| {
        !operands.contains(&name)
            && name != "_stacklevel"
            && given(name)
                .is_some_and(|arg| !matches!(arg.kind, ArgKind::None | ArgKind::Bool(false)))
    };
    let is_known = |(name, _): (&str, _)| parameters.iter().any(|own| own.0 == name);
    if parameters.iter().any(|own| is_lost(own.0)) || !call.keywords().all(is_known) {
        return None;
    }
    let argument = |&operand: &&str| {
        let default = parameters
            .iter()
            .find(|own| own.0 == operand)
            .map_or(operand, |own| own.1);
        let arg = given(operand).cloned().or_else(|| literal(default))?;
        let reduction = ["none", "mean", "sum"]
            .iter()
            .position(|&own| operand == "reduction" && arg == own.into());
        Some(reduction.map_or(arg, |number| (number as i64).into()))
    };
    (call.args, call.keywords) = (
        operands.iter().map(argument).collect::<Option<_>>()?,
        Default::default(),
    );
    Some(operator.replace('*', name))
}

fn literal(text: &str) -> Option<Arg> {
    use crate::syntax::literal::{constant, number};
    match text.strip_prefix('\'') {
        Some(quoted) => Some(quoted.trim_end_matches('\'').into()),
        None => constant(text)
            .or_else(|| text.parse::<f64>().is_ok().then(|| number(text)))
            .map(Arg::from),
    }
}

fn overloads(packet: &str, call: &Node) -> Vec<(&'static Operator, Node)> {
    let prefix = format!("{packet}.");
    let operators = Operator::names(&prefix).filter_map(Operator::find);
    operators
        .filter_map(|operator| Some((operator, fitted(operator, call)?)))
        .collect()
}

/// The call with the keywords and lists of the operator's schema, if it has the right number of arguments.
fn fitted(operator: &Operator, call: &Node) -> Option<Node> {
    let (schema, mut call) = (&operator.schema, call.clone());
    let renamed = |(name, value): (crate::ir::Name, Keyword)| match &*name {
        "input" if schema.position("input").is_none() => ("self".into(), value),
        "axis" => ("dim".into(), value),
        _ => (name, value),
    };
    call.keywords = call.keywords.into_iter().map(renamed).collect();
    let placed = Vec::from_iter(schema.parameters.iter().filter(|own| !own.keyword_only));
    // `x.view(2, 3)`
    if let ([_, last], [first, rest @ ..]) = (&placed[..], call.args())
        && last.ty.list == Some(0)
        && (rest.len() > 1 || rest.first().is_some_and(|only| only.as_int().is_some()))
    {
        let span = rest[0].span.to(rest[rest.len() - 1].span);
        call.args = [
            first.clone(),
            Arg {
                kind: ArgKind::List(rest.into()),
                span,
            },
        ]
        .into();
    }
    let later = schema
        .parameters
        .get(call.args.len()..)
        .filter(|_| call.args.len() <= placed.len())?;
    let is_whole = later
        .iter()
        .all(|own| own.default.is_some() || call.keyword(own.name).is_some());
    let is_taken = call
        .keywords()
        .all(|(name, _)| later.iter().any(|own| own.name == name));
    (is_whole && is_taken).then_some(call)
}

/// The order that `t`, `transpose` or `permute` gives the axes of a tensor of this rank, if its arguments are literals.
pub(super) fn permutation<'a>(
    operator: &Operator,
    arg: impl Fn(usize) -> Option<&'a Arg>,
    rank: usize,
) -> Option<Vec<usize>> {
    let axis = |arg: &Arg| {
        let axis = arg.as_int()?;
        usize::try_from(if axis < 0 { axis + rank as i64 } else { axis })
            .ok()
            .filter(|&own| own < rank)
    };
    let mut order = is_permutation(operator).then(|| Vec::from_iter(0..rank))?;
    match operator.name {
        "aten.t.default" if rank == 2 => order.swap(0, 1),
        "aten.transpose.int" => order.swap(axis(arg(1)?)?, axis(arg(2)?)?),
        "aten.permute.default" => {
            order = arg(1)?.items()?.iter().map(axis).collect::<Option<_>>()?
        }
        _ => return None,
    }
    Some(order)
}

/// Whether [`permutation`] reads it.
pub(super) fn is_permutation(operator: &Operator) -> bool {
    matches!(
        operator.name,
        "aten.t.default" | "aten.transpose.int" | "aten.permute.default"
    )
}
