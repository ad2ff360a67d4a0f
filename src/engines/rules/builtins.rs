//! The part of Python that works on lists and on the types of tensors, and so leaves no call in a graph.

use super::compare::{equal, is_instance, relate};
use super::evaluate::{Evaluated, Evaluator, Halt, decided, invalid};
use crate::base::diag::Span;
use crate::ir::meta::Value;
use crate::ir::sym::{Relation, Truth};
use crate::ir::{Arg, ArgKind, Keywords, Name, Node, Object, PythonOperator, Target};

fn list(items: impl IntoIterator<Item = impl Into<Arg>>) -> ArgKind {
    ArgKind::List(items.into_iter().map(Into::into).collect())
}

/// The place of an index that may count from the end.
fn position(index: i64, length: usize) -> Option<usize> {
    let from_start = if index < 0 {
        index + length as i64
    } else {
        index
    };
    usize::try_from(from_start).ok().filter(|&own| own < length)
}

fn whole(arg: &Arg) -> Evaluated<i64> {
    match arg.kind {
        ArgKind::Int(value) => Ok(value),
        ArgKind::Node(_) => Err(Halt::Undecided(arg.span)),
        _ => invalid(arg.span, "this must be an integer"),
    }
}

impl Evaluator<'_> {
    /// `None` for a function that is left to the graph.
    pub(super) fn built_in(
        &mut self,
        path: &str,
        args: &[Arg],
        span: Span,
    ) -> Evaluated<Option<ArgKind>> {
        let is_list = |arg: &Arg| arg.items().is_some() || matches!(arg.kind, ArgKind::Str(_));
        Ok(Some(match (path, args) {
            ("len", [items]) if is_list(items) => ArgKind::Int(self.items(items)?.len() as i64),
            ("list" | "tuple" | "torch.Size", [items]) => list(self.items(items)?),
            ("range", [stop]) => self.range(0, whole(stop)?, span)?,
            ("range", [start, stop]) => self.range(whole(start)?, whole(stop)?, span)?,
            ("sorted", [items]) => {
                let numbers = self
                    .items(items)?
                    .iter()
                    .map(whole)
                    .collect::<Evaluated<Vec<_>>>();
                let mut numbers = numbers?;
                numbers.sort_unstable();
                list(numbers)
            }
            ("enumerate", [items]) => {
                let numbered = (0i64..).zip(self.items(items)?);
                list(numbered.map(|(index, item)| list([index.into(), item])))
            }
            ("zip", lists) => {
                let lists = lists.iter().map(|items| self.items(items));
                let lists = lists.collect::<Evaluated<Vec<_>>>()?;
                let length = lists.iter().map(Vec::len).min().unwrap_or(0);
                list((0..length).map(|index| list(lists.iter().map(|own| own[index].clone()))))
            }
            ("all" | "any", [items]) => {
                let items = self.items(items)?;
                let answers = items.iter().map(|item| self.truth(item));
                let answers = answers.collect::<Evaluated<Vec<_>>>()?;
                let decisive = path == "any";
                ArgKind::Bool(answers.contains(&decisive) == decisive)
            }
            ("sum", [items]) => self.fold(PythonOperator::Add, 0, items)?,
            ("sum", [items, first]) => {
                let kind = list([first.clone()].into_iter().chain(self.items(items)?));
                self.fold(PythonOperator::Add, 0, &Arg { kind, span })?
            }
            ("min" | "max", [a, b])
                if let Some(is_less) =
                    relate(a, Relation::Le, b, self.values()).and_then(Truth::known) =>
            {
                if is_less == (path == "min") { a } else { b }.kind.clone()
            }
            ("math.prod", [items]) => self.fold(PythonOperator::Mul, 1, items)?,
            ("abs", [number]) => match number.kind {
                ArgKind::Int(value) if value > i64::MIN => ArgKind::Int(value.abs()),
                ArgKind::Float(value) => ArgKind::Float(value.abs()),
                _ => {
                    let call = Node::new("", Target::Function("torch.abs".into()), args);
                    self.sketch.add(call, span)?
                }
            },
            ("isinstance", [value, classes]) => {
                let classes = classes.items().unwrap_or(std::slice::from_ref(classes));
                let answers = classes.iter().map(|class| match &class.kind {
                    ArgKind::Global(name) => is_instance(value, name, self.values()),
                    _ => None,
                });
                match answers
                    .collect::<Option<Vec<_>>>()
                    .and_then(|all| all.into_iter().max())
                {
                    Some(answer) => decided(answer, span)?,
                    None => return invalid(span, "a rule cannot ask for this class"),
                }
            }
            ("slice", [_, _, _]) => ArgKind::Object(Box::new(Object {
                constructor: path.into(),
                args: args.into(),
                keywords: Keywords::default(),
            })),
            _ => return Ok(None),
        }))
    }

    fn range(&mut self, start: i64, stop: i64, span: Span) -> Evaluated {
        self.spend(
            usize::try_from(stop.saturating_sub(start)).unwrap_or(0),
            span,
        )?;
        Ok(list(start..stop))
    }

    fn fold(&mut self, operator: PythonOperator, unit: i64, items: &Arg) -> Evaluated {
        let (span, mut items) = (items.span, self.items(items)?.into_iter());
        let first = items.next().map_or(ArgKind::Int(unit), |first| first.kind);
        items.try_fold(first, |kind, item| {
            self.operator(operator, vec![Arg { kind, span }, item], span)
        })
    }

    /// `None` for a method that is left to the graph. The first argument is its receiver.
    pub(super) fn method(
        &mut self,
        name: &Name,
        args: &[Arg],
        span: Span,
    ) -> Evaluated<Option<ArgKind>> {
        let rank = args
            .first()
            .and_then(|own| self.sketch.value(own).as_tensor());
        let Some(rank) = rank.map(|tensor| tensor.rank()) else {
            return match args.first() {
                Some(receiver) if receiver.as_node().is_some() => Ok(None),
                _ => self.method_of_literal(name, args, span).map(Some),
            };
        };
        match (&**name, args) {
            ("dim", [_]) => Ok(Some(ArgKind::Int(rank as i64))),
            ("size", [tensor, axis]) => {
                let axis = axis.as_int().and_then(|axis| position(axis, rank));
                axis.map(|axis| self.size(tensor, axis, span)).transpose()
            }
            _ => Ok(None),
        }
    }

    fn method_of_literal(&mut self, name: &str, args: &[Arg], span: Span) -> Evaluated {
        use ArgKind::Str;
        Ok(
            match (name, &Vec::from_iter(args.iter().map(Arg::kind))[..]) {
                ("split", [Str(text), Str(mark)]) if !mark.is_empty() => list(text.split(&**mark)),
                ("replace", [Str(text), Str(old), Str(new)]) if new.len() <= old.len() => {
                    Str(text.replace(&**old, new).into())
                }
                ("index", [_, _]) => {
                    let items = self.items(&args[0])?;
                    let answers = items
                        .iter()
                        .map(|item| equal(item, &args[1], self.values()));
                    match (0..).zip(answers).find(|(_, answer)| !answer.is_no()) {
                        Some((place, Truth::Yes)) => ArgKind::Int(place),
                        Some(_) => return Err(Halt::Undecided(span)),
                        None => return invalid(span, "the list has no such item"),
                    }
                }
                _ => {
                    return invalid(
                        span,
                        format!("a rule cannot call `{name}` on a literal in this way"),
                    );
                }
            },
        )
    }

    pub(super) fn size(&mut self, tensor: &Arg, axis: usize, span: Span) -> Evaluated {
        let ty = self.sketch.value(tensor).as_tensor();
        if let Some(size) = ty.and_then(|ty| ty.shape[axis].as_int()) {
            return Ok(ArgKind::Int(size));
        }
        let target = Target::Function("torch.ops.aten.sym_size.int".into());
        let call = Node::new("", target, [tensor.clone(), (axis as i64).into()]);
        Ok(self.sketch.add(call, span)?)
    }

    pub(super) fn attribute(&mut self, owner: Arg, name: &Name, span: Span) -> Evaluated {
        match (&owner.kind, self.sketch.value(&owner), &**name) {
            (_, Value::Tensor(tensor), "dtype") => Ok(ArgKind::DType(tensor.dtype)),
            (_, Value::Tensor(tensor), "device") => Ok(Arg::from(tensor.device).kind),
            (_, Value::Tensor(tensor), "shape") => {
                let sizes = (0..tensor.rank()).map(|axis| self.size(&owner, axis, span));
                Ok(list(sizes.collect::<Evaluated<Vec<_>>>()?))
            }
            (ArgKind::DType(dtype), _, "is_floating_point") => Ok(ArgKind::Bool(dtype.is_float())),
            (ArgKind::DType(dtype), _, "itemsize") => Ok(ArgKind::Int(dtype.item_size())),
            (ArgKind::Device(device), _, "type") => {
                let name = device.to_string();
                Ok(ArgKind::Str(name.split(':').next().unwrap_or(&name).into()))
            }
            (ArgKind::Node(_), ..) => {
                let node = Node::new("", Target::GetAttr(name.clone().into()), [owner]);
                Ok(self.sketch.add(node, span)?)
            }
            _ => invalid(span, format!("this is a literal, which has no `{name}`")),
        }
    }

    pub(super) fn subscript(&mut self, owner: Arg, index: Arg, span: Span) -> Evaluated {
        let is_sizes = matches!(self.sketch.value(&owner), Value::Tuple(_))
            && matches!(index.kind, ArgKind::Object(_));
        if owner.items().is_none() && !is_sizes {
            let node = Node::new("", Target::GetItem, [owner, index]);
            let item = Arg::from(self.sketch.add(node, span)?);
            return Ok(match self.sketch.value(&item) {
                Value::None => ArgKind::None,
                _ => item.kind,
            });
        }
        let mut items = self.items(&owner)?;
        let ArgKind::Object(slice) = &index.kind else {
            return match position(whole(&index)?, items.len()) {
                Some(place) => Ok(items.swap_remove(place).kind),
                None => invalid(
                    index.span,
                    format!("a list of {} has no such item", items.len()),
                ),
            };
        };
        let length = items.len() as i64;
        let bound = |arg: &Arg, default: i64| -> Evaluated<usize> {
            let at = if arg.kind == ArgKind::None {
                default
            } else {
                whole(arg)?
            };
            Ok((if at < 0 { at + length } else { at }).clamp(0, length) as usize)
        };
        match &slice.args[..] {
            [start, stop, step] if step.kind == ArgKind::None => {
                let part = items.get(bound(start, 0)?..bound(stop, length)?);
                Ok(list(part.unwrap_or_default().iter().cloned()))
            }
            _ => invalid(index.span, "a slice of a list cannot have a step"),
        }
    }
}
