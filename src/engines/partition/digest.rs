//! The digits of a hash.

use md5::{Digest, Md5};

/// The first `digits` hex digits of the MD5 of `text`.
pub(crate) fn digest(text: &str, digits: usize) -> String {
    let mut hex = format!("{:032x}", u128::from_be_bytes(Md5::digest(text).into()));
    hex.truncate(digits);
    hex
}
