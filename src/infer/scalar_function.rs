//! The functions on numbers that graphs call: `math.floor`, `torch.sym_max`, `int`.

/// A function of Python's numbers, whichever module the graph takes it from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScalarFunction {
    /// `torch._check` and `torch._assert`, which raise unless their first operand is true.
    Check,
    Float,
    /// `torch.sym_ite`: the second operand if the first is true, and else the third.
    IfThenElse,
    Len,
    Max,
    Min,
    Not,
    Pow,
    /// From a number to a float. `Log` may have a base as its second operand.
    Real(RealFunction),
    /// From a number to an integer. `Nearest` may have a number of digits as its second operand.
    Round(Rounding),
    Sum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Down,
    Up,
    TowardZero,
    Nearest,
}

/// A function of `math` from one float to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RealFunction(u8);

/// A function's name in Python, and the function.
type Named = (&'static str, fn(f64) -> f64);

const REAL: [Named; 13] = [
    ("log", f64::ln),
    ("log2", f64::log2),
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
];

impl ScalarFunction {
    /// By the path that a graph calls. FX flattens the names of functions that it imports: `math_floor`.
    pub(crate) fn find(path: &str) -> Option<ScalarFunction> {
        let modules = ["math.", "math_", "torch.sym_", "torch._sym_", "builtins."];
        let name = match path {
            "torch._check" | "torch._assert" => return Some(ScalarFunction::Check),
            "int" | "float" | "max" | "min" | "round" | "len" => path,
            _ => modules
                .iter()
                .find_map(|module| path.strip_prefix(module))?,
        };
        Some(match name {
            "float" => ScalarFunction::Float,
            "ite" => ScalarFunction::IfThenElse,
            "len" => ScalarFunction::Len,
            "max" => ScalarFunction::Max,
            "min" => ScalarFunction::Min,
            "not" => ScalarFunction::Not,
            "pow" => ScalarFunction::Pow,
            "sum" => ScalarFunction::Sum,
            "floor" => ScalarFunction::Round(Rounding::Down),
            "ceil" => ScalarFunction::Round(Rounding::Up),
            "int" | "trunc" => ScalarFunction::Round(Rounding::TowardZero),
            "round" => ScalarFunction::Round(Rounding::Nearest),
            _ => ScalarFunction::Real(RealFunction(
                REAL.iter().position(|real| real.0 == name)? as u8
            )),
        })
    }
}

impl Rounding {
    pub(crate) fn apply(self, number: f64) -> f64 {
        match self {
            Rounding::Down => number.floor(),
            Rounding::Up => number.ceil(),
            Rounding::TowardZero => number.trunc(),
            Rounding::Nearest => number.round_ties_even(),
        }
    }

    /// Its name in PyTorch's symbolic expressions.
    pub(super) fn symbolic_name(self) -> &'static str {
        match self {
            Rounding::Down => "FloorToInt",
            Rounding::Up => "CeilToInt",
            Rounding::TowardZero => "TruncToInt",
            Rounding::Nearest => "RoundToInt",
        }
    }
}

impl RealFunction {
    pub(crate) const LOG: RealFunction = RealFunction(0);

    pub(crate) fn name(self) -> &'static str {
        REAL[usize::from(self.0)].0
    }

    pub(crate) fn apply(self, number: f64) -> f64 {
        REAL[usize::from(self.0)].1(number)
    }
}
