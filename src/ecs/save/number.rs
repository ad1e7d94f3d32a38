//! Converting a saved number to the type that its field has now.

use std::fmt;

use crate::schema::Scalar;

#[derive(Clone, Copy)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    /// `bytes` has the size of `scalar`.
    pub(crate) fn read(scalar: Scalar, bytes: &[u8]) -> Self {
        let mut padded = [0; 8];
        padded[..bytes.len()].copy_from_slice(bytes);
        let (bits, unused) = (u64::from_le_bytes(padded), 64 - 8 * bytes.len());
        match scalar {
            Scalar::Bool => Self::Integer((bits != 0).into()),
            Scalar::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Self::Float(f64::from_bits(bits)),
            _ if scalar.is_signed() => Self::Integer(((bits << unused) as i64 >> unused).into()),
            _ => Self::Integer(bits.into()),
        }
    }

    /// Writes the nearest value of `scalar` to the front of `out`, and returns whether the number is in its range.
    pub(crate) fn write(self, scalar: Scalar, out: &mut [u8]) -> bool {
        let (float, integer) = match self {
            Self::Integer(integer) => (integer as f64, integer),
            Self::Float(float) => (float, libm::round(float) as i128),
        };
        let (bits, fits) = match scalar {
            Scalar::F64 => (float.to_bits(), true),
            Scalar::F32 => {
                let overflows = float.is_finite() && (float as f32).is_infinite();
                let nearest = if overflows { f32::MAX.copysign(float as f32) } else { float as f32 };
                (nearest.to_bits().into(), !overflows)
            }
            Scalar::Bool => ((integer != 0).into(), matches!(integer, 0 | 1) && !float.is_nan()),
            _ => {
                let span = 1i128 << (8 * scalar.size());
                let lowest = if scalar.is_signed() { -span / 2 } else { 0 };
                let nearest = integer.clamp(lowest, lowest + span - 1);
                (nearest as u64, nearest == integer && !float.is_nan())
            }
        };
        out[..scalar.size()].copy_from_slice(&bits.to_le_bytes()[..scalar.size()]);
        fits
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::{Pod, bytes_of, bytes_of_mut};

    use super::*;
    use crate::schema::Scalar::*;

    fn convert<T: Pod>(from: Scalar, value: impl Pod, to: Scalar) -> (T, bool) {
        let mut out = T::zeroed();
        let fits = Number::read(from, bytes_of(&value)).write(to, bytes_of_mut(&mut out));
        (out, fits)
    }

    #[test]
    fn integers_keep_their_sign_and_clamp_at_the_ends_of_a_range() {
        assert_eq!(convert(I8, -128i8, I64), (-128i64, true));
        assert_eq!(convert(I32, -129i32, I8), (-128i8, false));
        assert_eq!(convert(I16, -1i16, U64), (0u64, false));
        assert_eq!(convert(U64, u64::MAX, I64), (i64::MAX, false));
        assert_eq!(convert(U16, 255u16, U8), (255u8, true));
        assert_eq!(convert(U8, 2u8, Bool), (1u8, false));
        assert_eq!(convert(Bool, 7u8, I32), (1i32, true));
    }

    #[test]
    fn floats_round_and_only_what_is_out_of_range_does_not_fit() {
        assert_eq!(convert(F32, -2.5f32, I16), (-3i16, true));
        assert_eq!(convert(F64, f64::NAN, I32), (0i32, false));
        assert_eq!(convert(F32, f32::INFINITY, U8), (255u8, false));
        assert_eq!(convert(F64, 0.1f64, F32), (0.1f32, true));
        assert_eq!(convert(F64, -1e300f64, F32), (f32::MIN, false));
        assert_eq!(convert(F64, f64::INFINITY, F32), (f32::INFINITY, true));
        assert_eq!(convert(I32, -7i32, F64), (-7f64, true));
    }
}
