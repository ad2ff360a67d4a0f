//! Devices.

use std::fmt;

use crate::base::intern;

/// Where a tensor lives: a kind such as `cuda`, and perhaps an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    // The second reference keeps the type at two words.
    kind: &'static &'static str,
    index: Option<u16>,
}

impl Device {
    /// `cpu`
    pub const CPU: Device = Device {
        kind: &"cpu",
        index: None,
    };

    /// Reads `cpu`, `cuda` or `cuda:1`. Back ends add kinds of their own, so any name is a kind.
    pub fn parse(text: &str) -> Option<Device> {
        match text.split_once(':') {
            Some((kind, index)) => Device::new(kind, Some(index.parse().ok()?)),
            None => Device::new(text, None),
        }
    }

    pub(crate) fn new(kind: &str, index: Option<u16>) -> Option<Device> {
        static KINDS: intern::Interner<&'static str> = intern::Interner::new();
        let is_name = !kind.is_empty()
            && kind
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let kind = match kind {
            // A tensor on `cpu:0` reports plain `cpu`.
            "cpu" => return Some(Device::CPU),
            "cuda" => &"cuda",
            _ if is_name => KINDS.intern(Box::new(intern::name(kind))),
            _ => return None,
        };
        Some(Device { kind, index })
    }

    /// The kind: `cpu`, `cuda`, `meta` and so on.
    pub fn kind(self) -> &'static str {
        self.kind
    }

    /// Which device of that kind, if it is stated.
    pub fn index(self) -> Option<u16> {
        self.index
    }

    pub(crate) fn is_cpu(self) -> bool {
        self.kind() == "cpu"
    }

    pub(crate) fn is_cuda(self) -> bool {
        self.kind() == "cuda"
    }

    /// The more exact of the two, unless they cannot be the same device. `cuda` may be any `cuda:N`.
    pub(crate) fn unify(self, other: Device) -> Option<Device> {
        match (self.index, other.index) {
            _ if self.kind != other.kind => None,
            (Some(a), Some(b)) => (a == b).then_some(self),
            (Some(_), None) => Some(self),
            (None, _) => Some(other),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind)?;
        self.index.map_or(Ok(()), |index| write!(f, ":{index}"))
    }
}
