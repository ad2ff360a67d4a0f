//! Floats of 8 and 16 bits, as the `f32` values that they can hold. There are no branches in the
//! 16-bit ones, so that loops over them vectorise.

use crate::ir::meta::DType;

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;

#[inline(always)]
fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << 23)
}

#[inline(always)]
pub(super) fn round_bf16(value: f32) -> f32 {
    let bits = value.to_bits();
    if value.is_nan() {
        f32::NAN
    } else {
        f32::from_bits(bits.wrapping_add(0x7fff + (bits >> 16 & 1)) & 0xffff_0000)
    }
}

/// Rounds to nearest even by adding a number whose last place is the format's.
#[inline(always)]
fn round_magnitude(value: f32, mantissa: i32, bias: i32) -> f32 {
    let scale = (value.to_bits() & EXPONENT)
        .clamp(power_of_two(1 - bias).to_bits(), power_of_two(64).to_bits());
    let shift = f32::from_bits(scale) * power_of_two(23 - mantissa);
    (value.abs() + shift) - shift
}

#[inline(always)]
pub(super) fn round_f16(value: f32) -> f32 {
    let magnitude = round_magnitude(value, 10, 15);
    (if magnitude > 65504.0 {
        f32::INFINITY
    } else {
        magnitude
    })
    .copysign(value)
}

#[inline(always)]
pub(super) fn decode_f16(bits: u16) -> f32 {
    let (sign, rest) = (
        u32::from(bits & 0x8000) << 16,
        u32::from(bits & 0x7fff) << 13,
    );
    let finite = (f32::from_bits(rest) * power_of_two(112)).to_bits();
    f32::from_bits(
        sign | if rest >= 0x7c00 << 13 {
            rest | EXPONENT
        } else {
            finite
        },
    )
}

/// `value` has been rounded.
#[inline(always)]
pub(super) fn encode_f16(value: f32) -> u16 {
    let finite = ((value.abs() * power_of_two(-112)).to_bits() >> 13).min(0x7c00);
    ((value.to_bits() & SIGN) >> 16 | if value.is_nan() { 0x7e00 } else { finite }) as u16
}

/// The bits of the mantissa, the bias of the exponent, and the largest finite value.
fn format(dtype: DType) -> (i32, i32, f32) {
    match dtype {
        DType::F8E4M3Fn => (3, 7, 448.0),
        DType::F8E4M3Fnuz => (3, 8, 240.0),
        DType::F8E5M2 => (2, 15, 57344.0),
        _ => (2, 16, 57344.0),
    }
}

pub(super) fn decode_f8(dtype: DType, bits: u8) -> f32 {
    let (mantissa, bias, _) = format(dtype);
    match (dtype, bits) {
        (DType::F8E8M0Fnu, 0xff) | (DType::F8E4M3Fn, 0x7f | 0xff) => f32::NAN,
        (DType::F8E8M0Fnu, 0) => f32::MIN_POSITIVE / 2.0,
        (DType::F8E8M0Fnu, _) => f32::from_bits(u32::from(bits) << 23),
        (DType::F8E4M3Fnuz | DType::F8E5M2Fnuz, 0x80) => f32::NAN,
        (DType::F8E5M2, _) => decode_f16(u16::from(bits) << 8),
        _ => {
            let magnitude = f32::from_bits(u32::from(bits & 0x7f) << (23 - mantissa))
                * power_of_two(127 - bias);
            if bits < 0x80 { magnitude } else { -magnitude }
        }
    }
}

pub(super) fn encode_f8(dtype: DType, value: f32) -> u8 {
    if dtype == DType::F8E8M0Fnu {
        let (exponent, rest) = (value.to_bits() >> 23 & 0xff, value.to_bits() & 0x7f_ffff);
        return (exponent + u32::from(rest > 1 << 22 || (rest == 1 << 22 && exponent > 0))).min(0xff)
            as u8;
    }
    let (mantissa, bias, largest) = format(dtype);
    let (magnitude, sign) = (
        round_magnitude(value, mantissa, bias),
        (value.to_bits() >> 24) as u8 & 0x80,
    );
    let finite =
        ((magnitude.min(largest) * power_of_two(bias - 127)).to_bits() >> (23 - mantissa)) as u8;
    match dtype {
        DType::F8E4M3Fnuz | DType::F8E5M2Fnuz if value.is_nan() || magnitude > largest => 0x80,
        DType::F8E4M3Fnuz | DType::F8E5M2Fnuz if finite == 0 => 0,
        _ if value.is_nan() => sign | 0x7f,
        DType::F8E5M2 if magnitude > largest => sign | 0x7c,
        _ => sign | finite,
    }
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    #[test]
    fn rounding_agrees_with_the_half_crate() {
        for value in (0..=u32::MAX)
            .step_by(0x1000 * 13)
            .map(f32::from_bits)
            .filter(|value| !value.is_nan())
        {
            assert_eq!(
                round_bf16(value).to_bits(),
                bf16::from_f32(value).to_f32().to_bits()
            );
            assert_eq!(
                encode_f16(round_f16(value)),
                f16::from_f32(value).to_bits(),
                "{value}"
            );
            assert_eq!(
                decode_f16(f16::from_f32(value).to_bits()),
                f16::from_f32(value).to_f32()
            );
        }
    }

    #[test]
    fn every_byte_survives_decoding_and_encoding() {
        use DType::*;
        for dtype in [F8E4M3Fn, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0Fnu] {
            for bits in (0..=255).filter(|&bits| !decode_f8(dtype, bits).is_nan()) {
                assert_eq!(encode_f8(dtype, decode_f8(dtype, bits)), bits, "{dtype}");
            }
        }
    }
}
