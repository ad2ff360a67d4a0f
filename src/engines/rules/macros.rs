//! The `rules!` macro.

use super::Rules;
use crate::base::diag::Diagnostic;

/// Makes [`Rules`](crate::Rules) from patterns and replacements that are written as [`call!`](crate::call) writes calls.
///
/// A body is any `let`s and `assert!`s, and then its result. The expressions are those of a file of rules.
/// The replacement may be left out.
///
/// ```
/// use fxi::{GraphBuilder, call, rules};
///
/// let rules = rules! {
///     Silu(x) {
///         let gate = aten.sigmoid.default(x);
///         assert!(x.dim() == 2);
///         aten.mul.Tensor(x, gate)
///     } => { aten.silu.default(x) }
/// }?;
///
/// let mut g = GraphBuilder::new();
/// let x = g.input("x", "f32[4, 8]")?;
/// let gate = call!(g, aten.sigmoid.default(x))?;
/// let y = call!(g, aten.mul.Tensor(gate, x))?;
/// g.output([y])?;
///
/// let found = rules.find(&g.finish()?)?;
/// assert_eq!((found[0].rule(), found[0].nodes()), ("Silu", &[gate, y][..]));
/// # Ok::<(), fxi::Diagnostic>(())
/// ```
#[macro_export]
macro_rules! rules {
    ($($name:ident ($($parameter:ident $(: $ty:tt)?),* $(,)?) { $($pattern:tt)+ } $(=> { $($replacement:tt)+ })?)+) => {
        $crate::Rules::__from_tokens(&[$([
            stringify!($name),
            concat!($(stringify!($parameter), $(": ", stringify!($ty),)? ", "),*),
            stringify!($($pattern)+),
            concat!($(stringify!($($replacement)+))?),
        ]),+])
    };
}

impl Rules {
    /// The name, the parameters and the two bodies of each rule of a [`rules!`](crate::rules).
    #[doc(hidden)]
    pub fn __from_tokens(rules: &[[&str; 4]]) -> Result<Rules, Diagnostic> {
        let mut text = String::from("true = True\nfalse = False\n");
        for [name, parameters, pattern, replacement] in rules {
            text += &format!("class {name}:\n");
            for (method, body) in [("pattern", pattern), ("replacement", replacement)] {
                let body = body.replace('\n', " ");
                let (statements, result) = body.rsplit_once(';').unwrap_or(("", &body));
                if result.is_empty() && statements.is_empty() {
                    continue;
                }
                text += &format!("    def {method}({parameters}):\n");
                for statement in statements.split(';').map(str::trim) {
                    let line = statement.strip_prefix("let ").unwrap_or(statement);
                    let line = match line.strip_prefix('(').and_then(|line| line.split_once(')')) {
                        Some((names, value)) => format!("{names}{value}"),
                        None => line.replacen("assert!", "assert ", 1),
                    };
                    text += &format!("        {line}\n");
                }
                text += &format!("        return {result}\n");
            }
        }
        Rules::parse(&text)
    }
}
