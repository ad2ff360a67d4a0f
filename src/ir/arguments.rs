//! The two lists of a call's arguments. A dump has a great many nodes, so a usual one takes no memory beside its own.

use std::fmt::{self, Debug};
use std::ops::{Deref, DerefMut};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Arg, Name, OrderedMap};
use crate::base::diag::Span;

/// The positional arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Args(SmallVec<[Arg; 2]>);

impl Args {
    pub(crate) fn push(&mut self, arg: Arg) {
        self.0.push(arg);
    }
}

impl Deref for Args {
    type Target = [Arg];

    #[inline]
    fn deref(&self) -> &[Arg] {
        &self.0
    }
}

impl DerefMut for Args {
    fn deref_mut(&mut self) -> &mut [Arg] {
        &mut self.0
    }
}

impl FromIterator<Arg> for Args {
    fn from_iter<I: IntoIterator<Item = Arg>>(args: I) -> Args {
        Vec::from_iter(args).into()
    }
}

impl From<Vec<Arg>> for Args {
    fn from(args: Vec<Arg>) -> Args {
        Args(args.into())
    }
}

impl From<Box<[Arg]>> for Args {
    fn from(args: Box<[Arg]>) -> Args {
        args.into_vec().into()
    }
}

impl From<&[Arg]> for Args {
    fn from(args: &[Arg]) -> Args {
        args.to_vec().into()
    }
}

impl<const N: usize> From<[Arg; N]> for Args {
    fn from(args: [Arg; N]) -> Args {
        Args(SmallVec::from_iter(args))
    }
}

impl From<Args> for Box<[Arg]> {
    fn from(args: Args) -> Box<[Arg]> {
        args.0.into_boxed_slice()
    }
}

impl<'a> IntoIterator for &'a Args {
    type Item = &'a Arg;
    type IntoIter = std::slice::Iter<'a, Arg>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// A keyword argument's value, and where its name is written.
#[derive(Clone, Debug)]
pub(crate) struct Keyword {
    pub(crate) name_span: Span,
    pub(crate) value: Arg,
}

impl PartialEq for Keyword {
    fn eq(&self, other: &Keyword) -> bool {
        self.value == other.value
    }
}

type ByName = OrderedMap<Name, Keyword>;

/// The keyword arguments, as a map that is made when it is first changed.
#[derive(Clone, Default)]
pub(crate) struct Keywords(Option<Box<ByName>>);

impl Keywords {
    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Keyword> {
        self.0.iter_mut().flat_map(|given| given.values_mut())
    }
}

impl Deref for Keywords {
    type Target = ByName;

    #[inline]
    fn deref(&self) -> &ByName {
        static NONE: ByName = ByName::with_hasher(FxBuildHasher);
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl DerefMut for Keywords {
    fn deref_mut(&mut self) -> &mut ByName {
        self.0.get_or_insert_default()
    }
}

impl PartialEq for Keywords {
    fn eq(&self, other: &Keywords) -> bool {
        **self == **other
    }
}

impl Debug for Keywords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl FromIterator<(Name, Keyword)> for Keywords {
    fn from_iter<I: IntoIterator<Item = (Name, Keyword)>>(given: I) -> Keywords {
        let given = ByName::from_iter(given);
        Keywords((!given.is_empty()).then(|| given.into()))
    }
}

impl IntoIterator for Keywords {
    type Item = (Name, Keyword);
    type IntoIter = indexmap::map::IntoIter<Name, Keyword>;

    fn into_iter(self) -> Self::IntoIter {
        self.0
            .map_or_else(ByName::default, |given| *given)
            .into_iter()
    }
}

impl<'a> IntoIterator for &'a Keywords {
    type Item = (&'a Name, &'a Keyword);
    type IntoIter = indexmap::map::Iter<'a, Name, Keyword>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
