//! Python's own operators, which FX prints as syntax.

macro_rules! operators {
    ($($arity:literal { $($variant:ident $symbol:literal $name:literal,)+ })+) => {
        /// A function of Python's `operator` module that FX prints as a symbol.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum PythonOperator {
            $($(#[doc = concat!("`", $symbol, "`, or `operator.", $name, "`")] $variant,)+)+
        }

        impl PythonOperator {
            /// The symbol: `//`.
            pub fn symbol(self) -> &'static str {
                match self { $($(PythonOperator::$variant => $symbol,)+)+ }
            }

            /// The function's name: `floordiv`.
            pub fn name(self) -> &'static str {
                match self { $($(PythonOperator::$variant => $name,)+)+ }
            }

            pub(crate) fn arity(self) -> usize {
                match self { $($(PythonOperator::$variant => $arity,)+)+ }
            }

            /// `and_` may go without its underscore, as it does in `iand`.
            pub(crate) fn from_name(name: &str) -> Option<PythonOperator> {
                let all = [$($(PythonOperator::$variant,)+)+];
                all.into_iter().find(|operator| operator.name().trim_end_matches('_') == name.trim_end_matches('_'))
            }

            pub(crate) fn from_symbol(symbol: &str, operands: usize) -> Option<PythonOperator> {
                match (symbol, operands) { $($(($symbol, $arity) => Some(PythonOperator::$variant),)+)+ _ => None }
            }
        }
    };
}

operators! {
    1 {
        Neg "-" "neg",
        Pos "+" "pos",
        Invert "~" "invert",
    }
    2 {
        Add "+" "add",
        Sub "-" "sub",
        Mul "*" "mul",
        TrueDiv "/" "truediv",
        FloorDiv "//" "floordiv",
        Mod "%" "mod",
        Pow "**" "pow",
        MatMul "@" "matmul",
        And "&" "and_",
        Or "|" "or_",
        Xor "^" "xor",
        LShift "<<" "lshift",
        RShift ">>" "rshift",
        Eq "==" "eq",
        Ne "!=" "ne",
        Lt "<" "lt",
        Le "<=" "le",
        Gt ">" "gt",
        Ge ">=" "ge",
    }
}
