//! Runs the lines of a rule on what was matched. Arithmetic is folded, and calls go into a [`Sketch`].

use rustc_hash::FxHashMap;

use super::Helpers;
use super::compare::{equal, integer, relate};
use super::sketch::Sketch;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::wording::count;
use crate::config::Config;
use crate::infer::Inference;
use crate::ir::meta::Value;
use crate::ir::sym::{Relation, Truth};
use crate::ir::{Arg, ArgKind, Keyword, Keywords, Name, Node, PythonOperator, Target};
use crate::syntax::rules::tree::{Callee, Expression, Function, Operation, Statement, Variables};

/// Why a rule's lines gave no value.
#[derive(Clone, Debug)]
pub(super) enum Halt {
    /// An `assert` is false.
    Unmet(Span),
    /// The answer depends on a symbol, or on a type that is not known.
    Undecided(Span),
    Fault(Diagnostic),
}

impl From<Diagnostic> for Halt {
    fn from(finding: Diagnostic) -> Halt {
        Halt::Fault(finding)
    }
}

pub(super) type Evaluated<T = ArgKind> = Result<T, Halt>;

pub(super) fn invalid<T>(span: Span, message: impl Into<String>) -> Evaluated<T> {
    let finding = Diagnostic::new(Code::InvalidValue, message);
    Err(finding.label(span, "this cannot be worked out").into())
}

/// How many arguments this one is made of.
pub(super) fn weight(arg: &Arg) -> usize {
    let parts = match &arg.kind {
        ArgKind::Object(object) => &object.args,
        ArgKind::Str(text) => return 1 + text.len(),
        _ => arg.items().unwrap_or_default(),
    };
    1 + parts.iter().map(weight).sum::<usize>()
}

pub(super) fn too_many_steps(span: Span) -> Diagnostic {
    let message = format!("a rule works out more than {} values", limits::RULE_STEPS);
    Diagnostic::new(Code::LimitExceeded, message).label(span, "the limit is passed here")
}

pub(super) struct Evaluator<'a> {
    pub(super) sketch: Sketch,
    pub(super) locals: FxHashMap<Name, Arg>,
    /// The values of the pattern's calls that were matched, by their places.
    pub(super) matched: FxHashMap<Span, Arg>,
    helpers: &'a Helpers,
    steps: usize,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(helpers: &'a Helpers, config: &Config) -> Evaluator<'a> {
        Evaluator {
            sketch: Sketch::new(config),
            locals: FxHashMap::default(),
            matched: FxHashMap::default(),
            helpers,
            steps: 0,
            depth: 0,
        }
    }

    pub(super) fn values(&self) -> &Inference {
        self.sketch.typed().inference
    }

    pub(super) fn spend(&mut self, steps: usize, span: Span) -> Evaluated<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > limits::RULE_STEPS {
            return Err(too_many_steps(span).into());
        }
        Ok(())
    }

    /// Runs a function whose parameters are among the locals.
    pub(super) fn run(&mut self, function: &Function) -> Evaluated<Arg> {
        for statement in &function.statements {
            self.execute(statement)?;
        }
        self.evaluate(&function.result)
    }

    pub(super) fn execute(&mut self, statement: &Statement) -> Evaluated<()> {
        match statement {
            Statement::Assign(variables, value) => {
                let value = self.evaluate(value)?;
                self.assign(variables, value)
            }
            Statement::Assert(condition) if self.holds(condition)? => Ok(()),
            Statement::Assert(condition) => Err(Halt::Unmet(condition.span)),
        }
    }

    fn assign(&mut self, variables: &Variables, value: Arg) -> Evaluated<()> {
        let (span, names) = (value.span, variables.all());
        let values = match variables {
            Variables::One(_) => vec![value],
            Variables::Unpacked(_) => self.items(&value)?,
        };
        if values.len() != names.len() {
            let (given, taken) = (count(values.len(), "value"), count(names.len(), "name"));
            return invalid(span, format!("this has {given} for {taken}"));
        }
        let names = names.iter().map(|variable| variable.name.clone());
        self.locals.extend(names.zip(values));
        Ok(())
    }

    pub(super) fn evaluate(&mut self, expression: &Expression) -> Evaluated<Arg> {
        let span = expression.span;
        if let Some(known) = self.matched.get(&span) {
            return Ok(known.clone());
        }
        if self.depth == limits::RULE_DEPTH {
            let message = format!("a rule's calls nest more than {} deep", limits::RULE_DEPTH);
            let finding = Diagnostic::new(Code::LimitExceeded, message);
            return Err(finding.label(span, "the limit is passed here").into());
        }
        self.depth += 1;
        let kind = self.operate(&expression.operation, span);
        self.depth -= 1;
        let value = Arg { kind: kind?, span };
        self.spend(weight(&value), span)?;
        Ok(value)
    }

    fn operate(&mut self, operation: &Operation, span: Span) -> Evaluated {
        Ok(match operation {
            Operation::Literal(literal) => literal.clone(),
            Operation::Local(name) => match self.locals.get(name) {
                Some(value) => value.kind.clone(),
                None => return invalid(span, format!("the match gives `{name}` no value")),
            },
            Operation::List(items) => ArgKind::List(self.spread(items)?.into()),
            Operation::Tuple(items) => ArgKind::Tuple(self.spread(items)?.into()),
            Operation::Starred(_) => return invalid(span, "`*` needs a list or a call around it"),
            Operation::Comprehension {
                item,
                variables,
                source,
                filter,
            } => self.comprehension(item, variables, source, filter.as_ref())?,
            Operation::Call {
                callee,
                args,
                keywords,
            } => self.call(callee, args, keywords, span)?,
            Operation::Attribute(owner, name) => {
                let owner = self.evaluate(owner)?;
                self.attribute(owner, name, span)?
            }
            Operation::Subscript(owner, index) => {
                let (owner, index) = (self.evaluate(owner)?, self.evaluate(index)?);
                self.subscript(owner, index, span)?
            }
            Operation::Operator(operator, operands) => {
                let operands = self.spread(operands)?;
                self.operator(*operator, operands, span)?
            }
            Operation::Not(condition) => ArgKind::Bool(!self.holds(condition)?),
            Operation::And(first, second) | Operation::Or(first, second) => {
                let first = self.evaluate(first)?;
                match self.truth(&first)? == matches!(operation, Operation::Or(..)) {
                    true => first.kind,
                    false => self.evaluate(second)?.kind,
                }
            }
            Operation::Is(a, b) => {
                let (a, b) = (self.evaluate(a)?, self.evaluate(b)?);
                let is_open =
                    |arg: &Arg| arg.as_node().is_some() && !self.sketch.value(arg).is_known();
                decided(
                    if is_open(&a) || is_open(&b) {
                        Truth::Unknown
                    } else {
                        (a == b).into()
                    },
                    span,
                )?
            }
            Operation::In(item, items) => {
                let (item, items) = (self.evaluate(item)?, self.evaluate(items)?);
                if let (ArgKind::Str(part), ArgKind::Str(text)) = (&item.kind, &items.kind) {
                    return Ok(ArgKind::Bool(text.contains(&**part)));
                }
                let items = self.items(&items)?;
                let answers = items.iter().map(|own| equal(&item, own, self.values()));
                decided(answers.max().unwrap_or(Truth::No), span)?
            }
            Operation::Conditional([condition, if_true, if_false]) => {
                let chosen = if self.holds(condition)? {
                    if_true
                } else {
                    if_false
                };
                self.evaluate(chosen)?.kind
            }
        })
    }

    fn holds(&mut self, condition: &Expression) -> Evaluated<bool> {
        let value = self.evaluate(condition)?;
        self.truth(&value)
    }

    pub(super) fn truth(&self, arg: &Arg) -> Evaluated<bool> {
        let truth = match (
            &arg.kind,
            integer(arg, self.values()),
            self.sketch.value(arg),
        ) {
            (_, Some(number), _) => !number.equals(0),
            (ArgKind::None, ..) => Truth::No,
            (ArgKind::Float(number), ..) => (*number != 0.0).into(),
            (ArgKind::Str(text), ..) => (!text.is_empty()).into(),
            (ArgKind::List(items) | ArgKind::Tuple(items), ..) => (!items.is_empty()).into(),
            (.., Value::Tensor(_)) => {
                return invalid(arg.span, "a rule cannot ask about the elements of a tensor");
            }
            (ArgKind::Node(_), ..) => Truth::Unknown,
            _ => Truth::Yes,
        };
        truth.known().ok_or(Halt::Undecided(arg.span))
    }

    /// The values of a list's or a call's items, with those of each `*items` in its place.
    fn spread(&mut self, expressions: &[Expression]) -> Evaluated<Vec<Arg>> {
        let mut values = Vec::with_capacity(expressions.len());
        for expression in expressions {
            match &*expression.operation {
                Operation::Starred(items) => {
                    let items = self.evaluate(items)?;
                    values.extend(self.items(&items)?);
                }
                _ => values.push(self.evaluate(expression)?),
            }
        }
        Ok(values)
    }

    /// The items of a list or a tuple, or the results of a call that has several.
    pub(super) fn items(&mut self, arg: &Arg) -> Evaluated<Vec<Arg>> {
        let span = arg.span;
        match (arg.items(), self.sketch.value(arg)) {
            (Some(items), _) => Ok(items.to_vec()),
            _ if let ArgKind::Str(text) = &arg.kind => Ok(text
                .chars()
                .map(|letter| letter.to_string().as_str().into())
                .collect()),
            (_, Value::Tuple(results)) => {
                let indices = 0..results.len() as i64;
                let item = |index: i64| {
                    let kind = self.subscript(arg.clone(), index.into(), span)?;
                    Ok(Arg { kind, span })
                };
                indices.map(item).collect()
            }
            (_, Value::Unknown) if arg.as_node().is_some() => Err(Halt::Undecided(span)),
            _ => invalid(span, "this is neither a list nor a tuple"),
        }
    }

    fn comprehension(
        &mut self,
        item: &Expression,
        variables: &Variables,
        source: &Expression,
        filter: Option<&Expression>,
    ) -> Evaluated {
        let source = self.evaluate(source)?;
        let names = variables.all().iter().map(|variable| &variable.name);
        let hidden = Vec::from_iter(names.filter_map(|name| self.locals.remove_entry(name)));
        let mut values = Vec::new();
        for value in self.items(&source)? {
            self.assign(variables, value)?;
            if filter.map_or(Ok(true), |condition| self.holds(condition))? {
                values.push(self.evaluate(item)?);
            }
        }
        self.locals.extend(hidden);
        Ok(ArgKind::List(values.into()))
    }

    fn call(
        &mut self,
        callee: &Callee,
        args: &[Expression],
        named: &[(Name, Span, Expression)],
        span: Span,
    ) -> Evaluated {
        let (args, mut keywords) = (self.spread(args)?, Keywords::default());
        for &(ref name, name_span, ref value) in named {
            let value = self.evaluate(value)?;
            keywords.insert(name.clone(), Keyword { name_span, value });
        }
        let (target, own) = match callee {
            Callee::Helper(name) => return self.helper(name, args, keywords, span),
            Callee::Function(path) if keywords.is_empty() => (
                Target::Function(path.clone().into()),
                self.built_in(path, &args, span)?,
            ),
            Callee::Function(path) => (Target::Function(path.clone().into()), None),
            Callee::Method(name) => (
                Target::Method(name.clone().into()),
                self.method(name, &args, span)?,
            ),
        };
        let node = || Node {
            keywords,
            ..Node::new("", target, args)
        };
        own.map_or_else(|| Ok(self.sketch.add(node(), span)?), Ok)
    }

    fn helper(&mut self, name: &str, args: Vec<Arg>, keywords: Keywords, span: Span) -> Evaluated {
        let Some(function) = self.helpers.get(name) else {
            return invalid(span, format!("`{name}` is no function"));
        };
        let (parameters, given) = (&function.parameters, args.len() + keywords.len());
        let names = parameters.iter().map(|parameter| parameter.name.clone());
        let mut locals = FxHashMap::from_iter(names.zip(args));
        locals.extend(keywords.into_iter().map(|(name, own)| (name, own.value)));
        if given != parameters.len() || parameters.iter().any(|own| !locals.contains_key(&own.name))
        {
            let taken = count(parameters.len(), "argument");
            return invalid(span, format!("`{name}` takes {taken}, each once"));
        }
        let outer = std::mem::replace(&mut self.locals, locals);
        let result = self.run(function);
        self.locals = outer;
        Ok(result?.kind)
    }

    pub(super) fn operator(
        &mut self,
        operator: PythonOperator,
        operands: Vec<Arg>,
        span: Span,
    ) -> Evaluated {
        let has_tensor = (operands.iter()).any(|arg| self.sketch.value(arg).as_tensor().is_some());
        if let ([a, b], false) = (&operands[..], has_tensor) {
            let answer = match Relation::from_symbol(operator.symbol()) {
                Some(Relation::Eq) => Some(equal(a, b, self.values())),
                Some(Relation::Ne) => Some(!equal(a, b, self.values())),
                Some(order) => relate(a, order, b, self.values()),
                None => None,
            };
            match (answer, operator, a.items(), b.items(), b.as_int()) {
                (Some(answer), ..) => return decided(answer, span),
                (_, PythonOperator::Add, Some(first), Some(second), _) => {
                    return Ok(ArgKind::List([first, second].concat().into()));
                }
                (_, PythonOperator::Mul, Some(items), _, Some(times)) => {
                    let times = usize::try_from(times).unwrap_or(0);
                    self.spend(weight(a).saturating_mul(times), span)?;
                    return Ok(ArgKind::List(vec![items; times].concat().into()));
                }
                _ => {}
            }
        }
        let node = Node::new("", Target::Operator(operator), operands);
        Ok(self.sketch.add(node, span)?)
    }
}

pub(super) fn decided(answer: Truth, span: Span) -> Evaluated {
    answer
        .known()
        .map(ArgKind::Bool)
        .ok_or(Halt::Undecided(span))
}
