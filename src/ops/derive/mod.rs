//! Rules that follow from a schema: the in-place, `out=`, `_foreach_` and copying forms of an operator.
//!
//! Each form finds the overload that it is a form of, runs that one's rule on the same arguments,
//! and then does what the form adds.

mod conventions;
mod writes;

use super::facts::kernel::KernelFact;
use super::operand::{Given, Tensor};
use super::read::{List, Raw};
use super::schema::{Base, Parameter};
use super::{Call, Operator, Outcome, Stop};
use crate::base::diag::Code;
use crate::base::wording::count;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;

/// How one overload stands to another, whose rule it borrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `add_` of `add`
    InPlace,
    /// `add.out` of `add`
    Out,
    /// `_foreach_add` of `add`, and `_foreach_add_` of `add_`
    ForEach,
    /// `permute_copy` of `permute`
    ViewCopy,
    /// `uniform` of `uniform_`: the in-place call, on a copy.
    OnCopy,
    /// The name or the signature that an earlier version of PyTorch has for the same call.
    Earlier,
}

impl Form {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Form::InPlace => "in-place",
            Form::Out => "out",
            Form::ForEach => "foreach",
            Form::ViewCopy => "view copy",
            Form::OnCopy => "on a copy",
            Form::Earlier => "earlier",
        }
    }

    pub(super) fn apply(self, call: &Call<'_>, base: &'static Operator) -> Outcome<Value> {
        let plain = || call.as_call_of(base, None).result();
        match self {
            Form::InPlace if call.operator.has_tag("inplace_view") => plain(),
            Form::InPlace => writes::in_place(call, base, &plain()?),
            Form::Out => writes::out(call, base),
            Form::ForEach => for_each(call, base),
            Form::ViewCopy => Ok(copies(plain()?, |view| view.new_contiguous(view.shape()))),
            Form::OnCopy => on_copies(call, base, plain()?),
            Form::Earlier => plain(),
        }
    }
}

fn copies(mut value: Value, copy: impl Fn(&TensorType) -> TensorType) -> Value {
    value.for_each_tensor(&mut |tensor| *tensor = copy(tensor));
    value
}

/// What the in-place call returns, and then a copy of each further argument that it writes to.
fn on_copies(call: &Call<'_>, base: &Operator, returned: Value) -> Outcome<Value> {
    let mut results = match returned {
        Value::None => Vec::new(),
        view if base.kernel_is(KernelFact::BecomesViewOfSource) => vec![view],
        own => vec![copies(own, TensorType::new_like)],
    };
    let written = base
        .schema
        .parameters
        .iter()
        .enumerate()
        .filter(|(_, parameter)| parameter.ty.written);
    for (index, parameter) in written.skip(results.len()) {
        results.push(match parameter.ty.list {
            Some(_) => Value::tuple(
                call.at::<List<&TensorType>>(index)?
                    .into_iter()
                    .map(TensorType::new_like),
            ),
            None => call.at::<&TensorType>(index)?.new_like().into(),
        });
    }
    Ok(if results.len() == 1 {
        results.remove(0)
    } else {
        Value::tuple(results)
    })
}

/// The overload with a rule that `operator` is a form of.
pub(super) fn origin(operator: &Operator) -> Option<(Form, &'static Operator)> {
    let packet = operator.packet();
    let functional = || match packet.strip_prefix("aten.__i") {
        Some(rest) => Some(format!("aten.__{rest}")),
        None => packet
            .strip_suffix('_')
            .filter(|_| !packet.ends_with("__"))
            .map(String::from),
    };
    let (form, packets) = if operator.schema.outs().next().is_some() {
        (Form::Out, vec![packet.into()])
    } else if let Some(name) = packet.strip_prefix("aten._foreach_") {
        (Form::ForEach, item_operators(name))
    } else if let Some(functional) = functional() {
        (Form::InPlace, vec![functional])
    } else if let Some(view) = packet
        .strip_suffix("_copy")
        .filter(|_| operator.has_tag("view_copy"))
    {
        (Form::ViewCopy, vec![view.into()])
    } else {
        (
            Form::OnCopy,
            vec![format!("{}_", packet.trim_end_matches("_functional"))],
        )
    };
    let has_rule = |base: &Operator| match form {
        // These two forms are each other's, so only a written rule counts.
        Form::InPlace | Form::OnCopy => super::rules::find(base).is_some(),
        _ => base.has_rule(),
    };
    let overloads = packets
        .iter()
        .flat_map(|packet| Operator::names(&format!("{packet}.")).collect::<Vec<_>>());
    let candidates = overloads
        .filter_map(Operator::find)
        .filter(|base| base.schema.outs().next().is_none() && !base.has_tag("script_only"));
    let renamed = |base: &&Operator| {
        base.schema
            .parameters
            .iter()
            .filter(|parameter| operator.schema.position(parameter.name).is_none())
            .count()
    };
    candidates
        .filter(|base| takes_the_same(operator, base, form) && has_rule(base))
        .min_by_key(renamed)
        .map(|base| (form, base))
}

/// What a `_foreach_` operator does to each item.
fn item_operators(name: &str) -> Vec<String> {
    let (name, suffix) = name
        .strip_suffix('_')
        .map_or((name, ""), |name| (name, "_"));
    let other = match name {
        "norm" => "linalg_vector_norm",
        "powsum" => "linalg__powsum",
        "maximum" => "clamp_min",
        "minimum" => "clamp_max",
        _ => name,
    };
    [name, other]
        .map(|name| format!("aten.{name}{suffix}"))
        .into()
}

/// The parameter of `own` that supplies parameter `index` of `base`: the one of that name, or else
/// the one in that place, if no name claims it.
pub(crate) fn counterpart(own: &Operator, base: &Operator, index: usize) -> Option<usize> {
    own.schema
        .position(base.schema.parameters[index].name)
        .or_else(|| {
            let placed = own.schema.parameters.get(index)?;
            (base.schema.position(placed.name).is_none()
                && !(placed.keyword_only && placed.ty.written))
                .then_some(index)
        })
}

fn takes_the_same(own: &Operator, base: &Operator, form: Form) -> bool {
    let kind = |parameter: &Parameter| {
        if parameter.ty.base == Base::SymInt {
            Base::Int
        } else {
            parameter.ty.base
        }
    };
    let fits = |ours: &Parameter, theirs: &Parameter| {
        // The scalars of `_foreach_addcmul` may come in a tensor.
        (kind(ours) == kind(theirs) || (ours.name == "scalars" && theirs.keyword_only))
            && match form {
                Form::ForEach => theirs.ty.optional || !ours.ty.optional,
                _ => ours.ty.list.is_some() == theirs.ty.list.is_some(),
            }
    };
    let mut supplied = 0;
    let all_fit =
        base.schema
            .parameters
            .iter()
            .enumerate()
            .all(|(index, theirs)| match counterpart(own, base, index) {
                Some(source) => {
                    supplied += 1;
                    fits(&own.schema.parameters[source], theirs)
                }
                None => theirs.default.is_some() && (theirs.keyword_only || form == Form::ForEach),
            });
    let outs = own.schema.outs().count();
    all_fit
        && supplied + outs == own.schema.parameters.len()
        && (outs == 0 || outs == base.schema.results.len())
}

/// The results of an in-place call are its operands. Inductor indexes them, although the schema returns nothing.
fn for_each(call: &Call<'_>, base: &'static Operator) -> Outcome<Value> {
    let mut length = None;
    for (index, _) in call
        .operator
        .schema
        .parameters
        .iter()
        .enumerate()
        .filter(|(_, parameter)| parameter.ty.list.is_some())
    {
        let items = call.at::<Given<List<Raw>>>(index)?;
        match *length.get_or_insert(items.len()) {
            0 => return items.invalid("hold at least one tensor", "empty"),
            first if first != items.len() => {
                let message = format!(
                    "the lists must be equally long, but have {first} and {}",
                    count(items.len(), "item")
                );
                return items.reject(
                    Code::InvalidValue,
                    message,
                    format!("this has {}", items.len()),
                );
            }
            _ => {}
        }
    }
    let length = length.ok_or(Stop::Unknown)?;
    // A lone tensor stands for one number, or holds one for each item.
    for (index, parameter) in call.operator.schema.parameters.iter().enumerate() {
        if parameter.ty.base == Base::Tensor && parameter.ty.list.is_none() && index > 0 {
            let shape: &[Dim] = if parameter.name == "scalars" {
                &[(length as i64).into()]
            } else {
                &[]
            };
            call.at::<Tensor>(index)?
                .shaped(shape, "the numbers that it stands for")?
                .packed()?;
        }
    }
    let results = (0..length).map(|item| call.as_call_of(base, Some(item)).result());
    Ok(Value::Tuple(results.collect::<Outcome<_>>()?))
}
