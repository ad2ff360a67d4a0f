//! The operators that the algebra knows at first hand. Every other one has a definition, or is not interpreted.

use smallvec::smallvec;

use super::Views;
use super::functions::kind_of;
use super::layout::{Layout, Mode, row_major};
use super::terms::{Ring, Term, Terms, View};
use super::views::viewed;
use crate::engines::equivalence::program::{Token, spell};
use crate::infer::Site;
use crate::infer::typed::site::spread;
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Node, NodeId};
use crate::ops::{Base, Form, Operator};

/// One call, while its meaning is worked out.
pub(super) struct Reading<'r> {
    pub(super) terms: &'r mut Terms,
    pub(super) has_functions: &'r mut bool,
    pub(super) site: Site<'r>,
    pub(super) operands: &'r dyn Fn(NodeId) -> Option<View>,
}

type Read = fn(&mut Reading<'_>) -> Option<View>;

/// Each with the packets that it reads, and whether the result is more than a polynomial.
pub(crate) const PRIMITIVES: &[(&[&str], bool, Read)] = &[
    (
        &[
            "aten.clone",
            "aten.contiguous",
            "aten._to_copy",
            "aten.to",
            "aten.type_as",
            "aten.lift_fresh_copy",
            "aten.detach_copy",
            "prims.convert_element_type",
            "prims.device_put",
            "prims.clone",
            "prims.inductor_force_stride_order",
        ],
        false,
        |call| call.promoted(0),
    ),
    (&["aten.full"], false, |call| call.promoted(1)),
    (&["prims.iota", "aten.arange"], false, |call| call.range()),
    (&["aten.add", "prims.add"], false, |call| {
        call.sum_of(0, 1, 1.0)
    }),
    (&["aten.sub", "aten.subtract", "prims.sub"], false, |call| {
        call.sum_of(0, 1, -1.0)
    }),
    (&["aten.rsub"], false, |call| call.sum_of(1, 0, -1.0)),
    (&["aten.mul", "aten.multiply", "prims.mul"], false, |call| {
        call.product()
    }),
    (
        &["aten.div", "aten.divide", "aten.true_divide"],
        false,
        |call| call.quotient(),
    ),
    (&["aten.neg", "aten.negative", "prims.neg"], false, |call| {
        let (ring, operand) = (call.ring()?, call.promoted(0)?);
        Some(call.terms.scaled(ring, operand, -1.0))
    }),
    (&["aten.reciprocal"], true, |call| {
        call.real_function(Terms::reciprocal)
    }),
    (&["aten.sqrt"], true, |call| {
        call.real_function(Terms::square_root)
    }),
    (&["aten.pow"], false, |call| {
        let (ring, base, exponent) = (call.ring()?, call.promoted(0)?, call.promoted(1)?);
        let exponent = call.terms.as_number(&exponent)?;
        call.terms.power(ring, base, exponent)
    }),
    (&["aten.sum"], false, |call| call.total(false)),
    (&["aten.mean"], false, |call| call.total(true)),
    (&["aten.amax"], true, |call| call.extreme("max")),
    (&["aten.amin"], true, |call| call.extreme("min")),
    (&["aten.max"], true, |call| call.either("max")),
    (&["aten.min"], true, |call| call.either("min")),
    (&["aten.maximum"], true, |call| call.either("max")),
    (&["aten.minimum"], true, |call| call.either("min")),
    (&["aten.mm", "aten.bmm"], false, |call| {
        call.matrix_product()
    }),
    (
        &["aten.cat", "aten.concat", "aten.concatenate"],
        false,
        |call| call.concatenation(),
    ),
    (&["aten.slice_scatter"], false, |call| {
        call.scatter("aten.slice.Tensor")
    }),
    (&["aten.select_scatter"], false, |call| {
        call.scatter("aten.select.int")
    }),
    (&["aten.diagonal_scatter"], false, |call| {
        call.scatter("aten.diagonal.default")
    }),
    (&["aten.as_strided_scatter"], false, |call| {
        call.scatter("aten.as_strided.default")
    }),
    (&["aten.where"], true, |call| {
        let (condition, yes, no) = (
            call.operand(0, DType::Bool)?,
            call.promoted(1)?,
            call.promoted(2)?,
        );
        Some(call.terms.choice(condition, yes, no))
    }),
    (&["aten.lt"], true, |call| call.ordering("less", 0, 1)),
    (&["aten.gt"], true, |call| call.ordering("less", 1, 0)),
    (&["aten.le"], true, |call| call.ordering("at most", 0, 1)),
    (&["aten.ge"], true, |call| call.ordering("at most", 1, 0)),
    (&["aten.eq"], true, |call| call.equality()),
    (&["aten.ne"], true, |call| {
        call.equality().map(|equal| call.terms.not(equal))
    }),
    (&["aten.logical_not", "aten.bitwise_not"], true, |call| {
        call.truth(0).map(|operand| call.terms.not(operand))
    }),
    (
        &["aten.logical_and", "aten.bitwise_and", "aten.__and__"],
        true,
        |call| call.junction(1.0),
    ),
    (
        &["aten.logical_or", "aten.bitwise_or", "aten.__or__"],
        true,
        |call| call.junction(0.0),
    ),
];

impl<'r> Reading<'r> {
    pub(super) fn primitive(mut self) -> Option<Views> {
        let operator = self.site.operator?;
        if self.result().is_some_and(|ty| ty.numel().is(0)) {
            return Some(smallvec![self.terms.number(0.0, Dim::ZERO)]);
        }
        let packet = operator.packet();
        let is_empty = |site: Site<'_>| site.value().as_tensor().is_some_and(|ty| ty.numel().is(0));
        if self.site.operands().any(is_empty) && packet != "aten.cat" {
            return None;
        }
        match PRIMITIVES
            .iter()
            .find(|(packets, ..)| packets.contains(&packet))
        {
            Some(&(_, is_function, read)) => {
                *self.has_functions |= is_function;
                read(&mut self).map(|view| smallvec![view])
            }
            None => self.picked(operator),
        }
    }

    /// Any function of one element of each operand.
    pub(super) fn pointwise(mut self) -> Option<Views> {
        let operator = self
            .site
            .operator
            .filter(|operator| operator.has_tag("pointwise"))?;
        let result = self.result()?.dtype;
        let is_real = Ring::of(result) == Some(Ring::Real);
        let (mut name, mut views) = (
            vec![Token::Word(operator.packet()), kind_of(result)],
            Vec::new(),
        );
        for (index, parameter) in operator.schema.parameters.iter().enumerate() {
            let arg = self.site.at(index)?;
            let is_number = matches!(parameter.ty.base, Base::Tensor | Base::Scalar) && is_real;
            let dtype = match (self.site.value_of(arg), &arg.kind) {
                (Value::Tensor(ty), _) => ty.dtype,
                (Value::Int(_), _) | (_, ArgKind::Int(_) | ArgKind::Float(_)) if is_number => {
                    result
                }
                _ => {
                    let mut is_literal = true;
                    spell(arg, &mut name, &mut |_, _| is_literal = false);
                    is_literal.then_some(())?;
                    continue;
                }
            };
            name.push(kind_of(dtype));
            views.push(self.operand(index, dtype)?);
        }
        *self.has_functions = true;
        (!views.is_empty()).then(|| smallvec![self.terms.function(name, views)])
    }

    fn result(&self) -> Option<&'r TensorType> {
        self.site.value().as_tensor()
    }

    fn ring(&self) -> Option<Ring> {
        Ring::of(self.result()?.dtype)
    }

    /// A tensor argument in its own shape, converted.
    fn tensor(&mut self, arg: &Arg, dtype: DType) -> Option<(View, &'r TensorType)> {
        let ty = self.site.value_of(arg).as_tensor()?;
        let view = (self.operands)(arg.as_node()?)?;
        Some((self.terms.converted(view, ty.dtype, dtype), ty))
    }

    /// A tensor or a number, converted and broadcast to the result's shape.
    fn broadcast(&mut self, arg: &Arg, dtype: DType) -> Option<View> {
        let result = self.result()?;
        let length = result.numel();
        let (number, from) = match (&arg.kind, self.site.value_of(arg)) {
            (&ArgKind::Bool(value), _) => (self.terms.number(value.into(), length), DType::Bool),
            (&ArgKind::Float(value), _) => (self.terms.number(value, length), DType::F64),
            (&ArgKind::Int(value), _) => (self.terms.size(value.into(), length), DType::I64),
            (_, &Value::Int(size)) => (self.terms.size(size, length), DType::I64),
            _ => {
                let (view, ty) = self.tensor(arg, dtype)?;
                let layout = broadcasting(ty.shape(), result.shape())?;
                return Some(self.terms.look(&view, &layout));
            }
        };
        Some(self.terms.converted(number, from, dtype))
    }

    fn operand(&mut self, index: usize, dtype: DType) -> Option<View> {
        self.broadcast(self.site.at(index)?, dtype)
    }

    fn promoted(&mut self, index: usize) -> Option<View> {
        self.operand(index, self.result()?.dtype)
    }

    fn picked(&mut self, operator: &'static Operator) -> Option<Views> {
        let operator = match operator.form() {
            Some((Form::ViewCopy, view)) => view,
            _ => operator,
        };
        operator.returns_view().then_some(())?;
        let views = viewed(self.site, operator, self.site.node())?;
        let operand = (self.operands)(self.site.at(0)?.as_node()?)?;
        let pairs = views.iter().zip(super::items_of(self.site.value()));
        let look = |(view, own): (&TensorType, &Value)| {
            (own.as_tensor()?.shape() == view.shape()).then_some(())?;
            Some(match view.numel().is(0) {
                true => self.terms.number(0.0, Dim::ZERO),
                false => self.terms.look(&operand, &Layout::of(view)?),
            })
        };
        let looked: Views = pairs.map(look).collect::<Option<_>>()?;
        (looked.len() == super::items_of(self.site.value()).len()).then_some(looked)
    }

    fn range(&mut self) -> Option<View> {
        let (result, ring) = (self.result()?, self.ring()?);
        let iota = self
            .terms
            .view(Term::Iota, Layout::identity(result.numel()));
        let mut range = self.terms.converted(iota, DType::I64, result.dtype);
        if let Some(step) = self.site.arg("step") {
            let step = self.whole_or_real(step)?;
            range = self.terms.mul(ring, range, step);
        }
        if let Some(start) = self.site.arg("start") {
            let start = self.whole_or_real(start)?;
            range = self.terms.add(ring, range, start);
        }
        Some(range)
    }

    /// A fraction in a range of integers is cut off at a point that the kernel chooses.
    fn whole_or_real(&mut self, arg: &Arg) -> Option<View> {
        let is_cut = matches!(arg.kind, ArgKind::Float(_)) && self.ring()? != Ring::Real;
        self.broadcast(arg, self.result().filter(|_| !is_cut)?.dtype)
    }

    fn sum_of(&mut self, first: usize, second: usize, sign: f64) -> Option<View> {
        let (ring, a, mut b) = (self.ring()?, self.promoted(first)?, self.promoted(second)?);
        if let Some(alpha) = self.site.arg("alpha") {
            let alpha = self.broadcast(alpha, self.result()?.dtype)?;
            b = self.terms.mul(ring, b, alpha);
        }
        let b = self.terms.scaled(ring, b, sign);
        Some(self.terms.add(ring, a, b))
    }

    fn product(&mut self) -> Option<View> {
        if self.result()?.dtype == DType::Bool {
            return self.junction(1.0);
        }
        let (ring, a, b) = (self.ring()?, self.promoted(0)?, self.promoted(1)?);
        Some(self.terms.mul(ring, a, b))
    }

    fn quotient(&mut self) -> Option<View> {
        let rounds = self
            .site
            .arg("rounding_mode")
            .is_some_and(|mode| mode.kind != ArgKind::None);
        (!rounds && self.ring()? == Ring::Real).then_some(())?;
        let (a, b) = (self.promoted(0)?, self.promoted(1)?);
        let inverse = self.terms.reciprocal(b);
        Some(self.terms.mul(Ring::Real, a, inverse))
    }

    fn real_function(&mut self, function: fn(&mut Terms, View) -> View) -> Option<View> {
        (self.ring()? == Ring::Real).then_some(())?;
        let operand = self.promoted(0)?;
        Some(function(self.terms, operand))
    }

    /// The operand with the reduced dimensions last, and the number of elements in them.
    fn runs(&mut self) -> Option<(View, Dim)> {
        let (view, ty) = self.tensor(self.site.at(0)?, self.result()?.dtype)?;
        let dims = self.site.arg("dim").filter(|dim| dim.kind != ArgKind::None);
        let dims = dims.map_or(&[][..], spread);
        let mut is_reduced = vec![dims.is_empty(); ty.rank()];
        for dim in dims.iter().filter(|_| ty.rank() > 0) {
            is_reduced[dim.as_int()?.rem_euclid(ty.rank() as i64) as usize] = true;
        }
        let strides = row_major(ty.shape().iter().copied());
        let modes = |wanted: bool| {
            let axes = Vec::from_iter((0..ty.rank()).filter(|&axis| is_reduced[axis] == wanted));
            axes.into_iter()
                .map(|axis| Mode::new(ty.shape()[axis], strides[axis]))
        };
        let layout = Layout::new(modes(false).chain(modes(true)), Dim::ZERO).known()?;
        let count = modes(true).map(|mode| mode.size).product();
        Some((self.terms.look(&view, &layout), count))
    }

    fn total(&mut self, is_mean: bool) -> Option<View> {
        let (ring, length) = (self.ring()?, self.result()?.numel());
        let (view, count) = self.runs()?;
        let sum = self.terms.sum(ring, view, count, length);
        if !is_mean {
            return Some(sum);
        }
        let count = self.terms.size(count, length);
        let share = self.terms.reciprocal(count);
        (ring == Ring::Real).then(|| self.terms.mul(ring, sum, share))
    }

    fn extreme(&mut self, name: &'static str) -> Option<View> {
        let length = self.result()?.numel();
        let (view, count) = self.runs()?;
        Some(self.terms.extreme(name, view, count, length))
    }

    /// Of two tensors, or else of all the elements of one.
    fn either(&mut self, name: &'static str) -> Option<View> {
        if self.site.arg("other").is_none() {
            return self.extreme(name);
        }
        let operands = [self.promoted(0)?, self.promoted(1)?];
        Some(self.terms.symmetric(name, operands))
    }

    fn matrix_product(&mut self) -> Option<View> {
        let (ring, result) = (self.ring()?, self.result()?);
        let (left, ty) = self.tensor(self.site.at(0)?, result.dtype)?;
        let (right, _) = self.tensor(self.site.at(1)?, result.dtype)?;
        let ([batch @ .., rows, columns], &inner) = (result.shape(), ty.shape().last()?) else {
            return None;
        };
        let sizes = [batch.iter().copied().product(), *rows, *columns, inner];
        let layouts = [
            [*rows * inner, inner, Dim::ZERO, Dim::ONE],
            [inner * *columns, Dim::ZERO, Dim::ONE, *columns],
        ];
        let [ours, theirs] = layouts.map(|it| Layout::strided(&sizes, &it, Dim::ZERO).known());
        let (left, right) = (
            self.terms.look(&left, &ours?),
            self.terms.look(&right, &theirs?),
        );
        let products = self.terms.mul(ring, left, right);
        Some(self.terms.sum(ring, products, inner, result.numel()))
    }

    fn concatenation(&mut self) -> Option<View> {
        let result = self.result()?;
        let axis = self
            .site
            .arg("dim")?
            .as_int()?
            .checked_rem_euclid(result.rank() as i64)?;
        let rounds = result.shape()[..axis as usize].iter().copied().product();
        let mut pieces = Vec::new();
        for arg in self.site.at(0)?.items()? {
            let (view, ty) = self.tensor(arg, result.dtype)?;
            pieces.extend((!ty.numel().is(0)).then_some(view));
        }
        Some(self.terms.concatenated(rounds, pieces, result.numel()))
    }

    /// `view` is the operator that reads the places that this one writes, from the same further arguments.
    fn scatter(&mut self, view: &str) -> Option<View> {
        let (dtype, own) = (self.result()?.dtype, self.site.node());
        let further =
            (2..self.site.operator?.schema.parameters.len()).map(|index| self.site.at(index));
        let args: Option<Vec<Arg>> = [self.site.at(0)]
            .into_iter()
            .chain(further)
            .map(|it| it.cloned())
            .collect();
        let node = Node::new("", own.target.clone(), args?);
        let place = viewed(self.site, Operator::find(view)?, &node)?.pop()?;
        let (base, _) = self.tensor(self.site.at(0)?, dtype)?;
        let (source, ty) = self.tensor(self.site.at(1)?, dtype)?;
        let at =
            Layout::of(&place).filter(|at| !at.may_overlap() && ty.shape() == place.shape())?;
        Some(self.terms.put(base, source, at))
    }

    /// Both operands of a comparison, in the dtype in which they are compared.
    fn compared(&mut self) -> Option<[View; 2]> {
        let args = [self.site.at(0)?, self.site.at(1)?];
        let dtypes = args.map(|arg| match (&arg.kind, self.site.value_of(arg)) {
            (ArgKind::Float(_), _) => Some(DType::F64),
            (_, value) => value.as_tensor().map(|ty| ty.dtype),
        });
        let known = Vec::from_iter(dtypes.into_iter().flatten());
        let rings: Vec<Ring> = known
            .iter()
            .map(|&dtype| Ring::of(dtype))
            .collect::<Option<_>>()?;
        let dtype = match rings.contains(&Ring::Real) {
            true => DType::F64,
            false => *known.first().filter(|&first| known.last() == Some(first))?,
        };
        (self.result()?.dtype == DType::Bool).then_some(())?;
        Some([
            self.broadcast(args[0], dtype)?,
            self.broadcast(args[1], dtype)?,
        ])
    }

    fn ordering(&mut self, name: &'static str, first: usize, second: usize) -> Option<View> {
        let both = self.compared()?;
        Some(
            self.terms
                .named(name, vec![both[first].clone(), both[second].clone()]),
        )
    }

    fn equality(&mut self) -> Option<View> {
        let both = self.compared()?;
        Some(self.terms.symmetric("equal", both))
    }

    fn truth(&mut self, index: usize) -> Option<View> {
        (self.result()?.dtype == DType::Bool).then_some(())?;
        self.promoted(index)
    }

    fn junction(&mut self, neutral: f64) -> Option<View> {
        let operands = [self.truth(0)?, self.truth(1)?];
        Some(self.terms.junction(neutral, operands))
    }
}

/// How a tensor of the shape `to` reads one of the shape `from`.
fn broadcasting(from: &[Dim], to: &[Dim]) -> Option<Layout> {
    let (strides, added) = (
        row_major(from.iter().copied()),
        to.len().checked_sub(from.len())?,
    );
    let stride = |(axis, &size): (usize, &Dim)| match axis.checked_sub(added) {
        Some(own) if from[own] == size => Some(Mode::new(size, strides[own])),
        Some(own) if !from[own].is(1) => None,
        _ => Some(Mode::new(size, Dim::ZERO)),
    };
    let modes: Option<Vec<Mode>> = to.iter().enumerate().map(stride).collect();
    Layout::new(modes?, Dim::ZERO).known()
}
