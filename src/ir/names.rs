//! Gives nodes names that are distinct, and safe in the printed Python.

use rustc_hash::FxHashMap;

use super::Name;

/// Python's keywords, and the globals and built-ins that printed graphs read or that FX avoids.
const RESERVED: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield \
    self torch device inf nan math fx_pytree pytree Ellipsis \
    abs all any bool complex float getattr int max min pow range round slice sum";

/// Each name that is taken, with the next suffix to try after it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(FxHashMap<Name, usize>);

impl Names {
    pub(crate) fn reserve(&mut self, name: Name) {
        self.0.insert(name, 1);
    }

    /// `wanted`, or the nearest name that is free: `add`, `add_1`, `add_2`.
    pub(crate) fn unique(&mut self, wanted: &str) -> Name {
        let mut base: String = wanted
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
            .collect();
        if !is_identifier(&base) {
            base.insert(0, '_');
        }
        let mut name = base.clone();
        while self.0.contains_key(&*name) || RESERVED.split(' ').any(|reserved| reserved == name) {
            let suffix = self.0.entry(base.as_str().into()).or_insert(1);
            name = format!("{base}_{suffix}");
            *suffix += 1;
        }
        let name = Name::from(name);
        self.0.insert(name.clone(), 1);
        name
    }
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// What a user may call a target: `aten.mm.default` also goes by `mm.default`, `aten.mm` and `mm`, and
/// `torch.nn.functional.relu` by each of its ends.
pub(crate) fn short_names(target: &str, is_overload: bool) -> impl Iterator<Item = &str> {
    fn ends(name: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1))
    }
    let packet = target.rsplit_once('.').filter(|_| is_overload);
    ends(target)
        .filter(move |end| !is_overload || end.contains('.'))
        .chain(packet.into_iter().flat_map(|(packet, _)| ends(packet)))
}

/// An attribute's path without the prefix that `torch.compile`'s wrapper gives it.
#[cfg(feature = "eval")]
pub(crate) fn uncompiled(path: &str) -> &str {
    path.trim_start_matches("_orig_mod.")
}
