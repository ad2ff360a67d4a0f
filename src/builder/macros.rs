//! The `call!` macro.

/// Adds a call to a [`GraphBuilder`](crate::GraphBuilder), written as it is in a dump.
///
/// An argument is `None`, a list of arguments in brackets, or any expression that converts into
/// an [`Arg`](crate::Arg). Keywords come last.
///
/// ```
/// use fxi::{DType, GraphBuilder, call};
///
/// let mut g = GraphBuilder::new();
/// let rows = g.input("rows", "Sym(s0)")?;
/// let x = g.input("x", "bf16[s0, 2, 8][16, 8, 1]cuda:0")?;
/// let flat = call!(g, aten.view.default(x, [rows, -1]))?;
/// let left = call!(g, aten.slice.Tensor(flat, 1, None, 4))?;
/// let total = call!(g, aten.sum.dim_IntList(left, [-1], keepdim = true, dtype = DType::F32))?;
/// assert_eq!(g.value(total).to_string(), "f32[s0, 1][1, 1]cuda:0");
/// # Ok::<(), fxi::Diagnostic>(())
/// ```
#[macro_export]
macro_rules! call {
    ($builder:expr, $namespace:ident . $name:ident . $overload:ident ( $($arguments:tt)* )) => {{
        let (args, keywords) = $crate::__arguments!([] [] $($arguments)*);
        $builder.call(concat!(stringify!($namespace), ".", stringify!($name), ".", stringify!($overload)), args, keywords)
    }};
}

/// Sorts the arguments of [`call!`] into positional ones and keywords, one at a time.
#[doc(hidden)]
#[macro_export]
macro_rules! __arguments {
    ([$($args:expr,)*] [$($keywords:expr,)*]) => {{
        let keywords: ::std::vec::Vec<(&str, $crate::Arg)> = ::std::vec![$($keywords),*];
        let args: ::std::vec::Vec<$crate::Arg> = ::std::vec![$($args),*];
        (args, keywords)
    }};
    ($args:tt [$($keywords:tt)*] $key:ident = $value:tt $(, $($rest:tt)*)?) => {
        $crate::__arguments!($args [$($keywords)* (stringify!($key), $crate::__argument!($value)),] $($($rest)*)?)
    };
    ($args:tt [$($keywords:tt)*] $key:ident = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__arguments!($args [$($keywords)* (stringify!($key), $crate::Arg::from($value)),] $($($rest)*)?)
    };
    ([$($args:tt)*] [] $value:tt $(, $($rest:tt)*)?) => {
        $crate::__arguments!([$($args)* $crate::__argument!($value),] [] $($($rest)*)?)
    };
    ([$($args:tt)*] [] $value:expr $(, $($rest:tt)*)?) => {
        $crate::__arguments!([$($args)* $crate::Arg::from($value),] [] $($($rest)*)?)
    };
}

/// Converts an argument of [`call!`] that is one token tree.
#[doc(hidden)]
#[macro_export]
macro_rules! __argument {
    (None) => { $crate::Arg::from($crate::ArgKind::None) };
    ([$($items:tt)*]) => { $crate::Arg::from($crate::__arguments!([] [] $($items)*).0) };
    ($value:expr) => { $crate::Arg::from($value) };
}
