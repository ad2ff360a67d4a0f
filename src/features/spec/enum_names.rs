//! Public enums in files, by name. Deriving that on them would make serde a part of the API.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::wording::{clip, either};

#[derive(Debug, thiserror::Error)]
#[error("there is no {noun} called `{}`: expected {}", clip(.name, 40), either(.known.iter().map(|own| format!("`{own}`"))))]
pub(crate) struct UnknownName {
    noun: &'static str,
    name: String,
    known: Vec<&'static str>,
}

pub(crate) trait Named: Copy + PartialEq + 'static {
    /// What one is called in a message.
    const NOUN: &'static str;
    const ALL: &'static [(Self, &'static str)];

    fn name(self) -> &'static str {
        Self::ALL
            .iter()
            .find(|(own, _)| *own == self)
            .map_or("", |(_, name)| name)
    }

    fn named(name: &str) -> Result<Self, UnknownName> {
        Self::ALL
            .iter()
            .find(|(_, own)| *own == name)
            .map(|&(value, _)| value)
            .ok_or_else(|| {
                let known = Self::ALL.iter().map(|&(_, own)| own).collect();
                UnknownName {
                    noun: Self::NOUN,
                    name: name.into(),
                    known,
                }
            })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ByName<T>(pub(crate) T);

impl<T: Named> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

impl<'de, T: Named> Deserialize<'de> for ByName<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<ByName<T>, D::Error> {
        T::named(&String::deserialize(deserializer)?)
            .map(ByName)
            .map_err(de::Error::custom)
    }
}
