//! Public enums in files, by name. Deriving that on them would make serde a part of the API.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::wording::{clip, either};

pub(crate) trait Named: Copy + PartialEq + 'static {
    /// What one is called in a message.
    const NOUN: &'static str;
    const ALL: &'static [(Self, &'static str)];

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|(own, _)| *own == self).map_or("", |(_, name)| name)
    }

    fn named(name: &str) -> Result<Self, String> {
        Self::ALL.iter().find(|(_, own)| *own == name).map(|&(value, _)| value).ok_or_else(|| {
            let choices = either(Self::ALL.iter().map(|(_, name)| format!("`{name}`")));
            format!("there is no {} called `{}`: expected {choices}", Self::NOUN, clip(name, 40))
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
        T::named(&String::deserialize(deserializer)?).map(ByName).map_err(de::Error::custom)
    }
}
