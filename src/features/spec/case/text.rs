//! A draft on one line, much as builders write it. It says all that makes one case differ from another.

use std::fmt::{self, Display, Formatter};

use super::draft::{Draft, DraftCall, Input, Operand};
use crate::base::wording::{commas, list};
use crate::ir::Graph;

impl Display for Draft {
    /// An input that is read once stands where it is read. The others, and set-up calls, follow a `where`.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut reads = vec![0; self.inputs.len()];
        for (_, operand) in self.steps.iter().flat_map(DraftCall::given) {
            count_reads(operand, &mut reads);
        }
        let line = Line {
            draft: self,
            reads,
            no_names: Graph::with_capacity("", 0),
        };
        line.step(self.call(), f)?;
        let mut separator = " where";
        for (index, input) in self
            .inputs
            .iter()
            .enumerate()
            .filter(|&(index, _)| line.reads[index] > 1)
        {
            write!(f, "{} x{index} = ", std::mem::replace(&mut separator, ","))?;
            line.input(input, f)?;
        }
        for (index, step) in self.steps[..self.steps.len() - 1].iter().enumerate() {
            write!(f, "{} y{index} = ", std::mem::replace(&mut separator, ","))?;
            line.step(step, f)?;
        }
        Ok(())
    }
}

fn count_reads(operand: &Operand, reads: &mut [usize]) {
    match operand {
        &Operand::Input(index) => reads[index] += 1,
        Operand::List(items) => items.iter().for_each(|item| count_reads(item, reads)),
        _ => {}
    }
}

struct Line<'a> {
    draft: &'a Draft,
    reads: Vec<usize>,
    no_names: Graph,
}

impl Line<'_> {
    fn step(&self, step: &DraftCall, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", step.operator.name)?;
        for (index, (keyword, operand)) in step.written().enumerate() {
            f.write_str(if index > 0 { ", " } else { "" })?;
            keyword.map_or(Ok(()), |keyword| write!(f, "{keyword} = "))?;
            self.operand(operand, f)?;
        }
        f.write_str(")")
    }

    fn operand(&self, operand: &Operand, f: &mut Formatter<'_>) -> fmt::Result {
        match *operand {
            Operand::Literal(ref literal) if *literal == self.draft.device.into() => {
                f.write_str("device")
            }
            Operand::Literal(ref literal) => literal.repr(&self.no_names).fmt(f),
            Operand::Input(index) if self.reads[index] > 1 => write!(f, "x{index}"),
            Operand::Input(index) => self.input(&self.draft.inputs[index], f),
            Operand::Result(step, None) => write!(f, "y{step}"),
            Operand::Result(step, Some(item)) => write!(f, "y{step}[{item}]"),
            Operand::List(ref items) => {
                write!(
                    f,
                    "[{}]",
                    commas(
                        items
                            .iter()
                            .map(|item| fmt::from_fn(move |f| self.operand(item, f)))
                    )
                )
            }
        }
    }

    fn input(&self, input: &Input, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", input.dtype, list(&input.shape))?;
        if !input.is_contiguous() {
            list(&input.strides).fmt(f)?;
        }
        if input.device != self.draft.device {
            input.device.fmt(f)?;
        }
        input.alias.map_or(Ok(()), |(buffer, offset)| {
            write!(f, " at buffer{buffer}+{offset}")
        })?;
        input
            .values
            .as_ref()
            .map_or(Ok(()), |values| write!(f, " ~ {values}"))
    }
}
