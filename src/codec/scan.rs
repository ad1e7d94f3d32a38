//! Finds the words that differ between two blocks, with the widest instructions that the processor has.

use super::set_bits;
use crate::Result;
use crate::error::ensure;

/// The words that one mask describes.
const GROUP: usize = 64;
/// Masks computed by one call into a SIMD kernel.
const BATCH: usize = 16;

type Group = [u32; GROUP];

/// A set of instructions that this processor can scan with. Every one gives the same result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simd(Path);

/// Private, so that a value proves that the processor has the instructions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Path {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse2,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Simd {
    /// One word at a time; available everywhere.
    pub const SCALAR: Self = Self(Path::Scalar);

    /// The fastest available path, which the library itself uses.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::SCALAR)
    }

    /// Every path that this processor can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            Some(Path::Scalar),
            #[cfg(target_arch = "x86_64")]
            Some(Path::Sse2),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2").then_some(Path::Avx2),
            #[cfg(target_arch = "aarch64")]
            Some(Path::Neon),
        ]
        .into_iter()
        .flatten()
        .map(Self)
    }

    /// `"avx2"`, `"sse2"`, `"neon"` or `"scalar"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Path::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Path::Sse2 => "sse2",
            #[cfg(target_arch = "x86_64")]
            Path::Avx2 => "avx2",
            #[cfg(target_arch = "aarch64")]
            Path::Neon => "neon",
        }
    }

    /// Calls `visit` with the index of each word that differs, in order.
    ///
    /// # Errors
    /// `InvalidArgument` if the blocks' lengths differ.
    #[inline]
    pub fn changed_words(
        self,
        baseline: &[u32],
        current: &[u32],
        mut visit: impl FnMut(usize),
    ) -> Result<()> {
        let (old, new) = (baseline.len(), current.len());
        ensure!(old == new, InvalidArgument, "the baseline has {old} words, but the current block has {new}");
        let mut scanned = 0;
        if self != Self::SCALAR {
            let batches = baseline.as_chunks().0.chunks(BATCH).zip(current.as_chunks().0.chunks(BATCH));
            for (baseline, current) in batches {
                for &mask in &self.masks(baseline, current)[..current.len()] {
                    set_bits(mask).for_each(|bit| visit(scanned + bit));
                    scanned += GROUP;
                }
            }
        }
        (scanned..new).filter(|&index| baseline[index] != current[index]).for_each(visit);
        Ok(())
    }

    fn masks(self, baseline: &[Group], current: &[Group]) -> [u64; BATCH] {
        match self.0 {
            Path::Scalar => each_group(baseline, current, |old, new| {
                (0..GROUP).fold(0, |mask, bit| mask | u64::from(old[bit] != new[bit]) << bit)
            }),
            // SAFETY: SSE2 is part of x86-64.
            #[cfg(target_arch = "x86_64")]
            Path::Sse2 => unsafe { x86::sse2(baseline, current) },
            // SAFETY: only `available` makes this value, after detecting AVX2.
            #[cfg(target_arch = "x86_64")]
            Path::Avx2 => unsafe { x86::avx2(baseline, current) },
            // SAFETY: NEON is part of AArch64.
            #[cfg(target_arch = "aarch64")]
            Path::Neon => unsafe { arm::neon(baseline, current) },
        }
    }
}

#[inline(always)]
fn each_group(
    baseline: &[Group],
    current: &[Group],
    differs: impl Fn(&Group, &Group) -> u64,
) -> [u64; BATCH] {
    let mut masks = [0; BATCH];
    for ((mask, old), new) in masks.iter_mut().zip(baseline).zip(current) {
        *mask = differs(old, new);
    }
    masks
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{BATCH, Group};

    // These are plain loops because closures with a target feature are not reliably inlined.

    #[target_feature(enable = "sse2")]
    pub(super) fn sse2(baseline: &[Group], current: &[Group]) -> [u64; BATCH] {
        let mut masks = [u64::MAX; BATCH];
        for ((mask, old), new) in masks.iter_mut().zip(baseline).zip(current) {
            for part in 0..4 {
                let old: [__m128i; 4] = cast(old.as_chunks::<16>().0[part]);
                let new: [__m128i; 4] = cast(new.as_chunks::<16>().0[part]);
                let low = _mm_packs_epi32(_mm_cmpeq_epi32(old[0], new[0]), _mm_cmpeq_epi32(old[1], new[1]));
                let high = _mm_packs_epi32(_mm_cmpeq_epi32(old[2], new[2]), _mm_cmpeq_epi32(old[3], new[3]));
                *mask ^= (_mm_movemask_epi8(_mm_packs_epi16(low, high)) as u64) << (part * 16);
            }
        }
        masks
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn avx2(baseline: &[Group], current: &[Group]) -> [u64; BATCH] {
        // Packing works within each 128-bit half; this puts the bytes back in the words' order.
        let in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
        let mut masks = [u64::MAX; BATCH];
        for ((mask, old), new) in masks.iter_mut().zip(baseline).zip(current) {
            for half in 0..2 {
                let old: [__m256i; 4] = cast(old.as_chunks::<32>().0[half]);
                let new: [__m256i; 4] = cast(new.as_chunks::<32>().0[half]);
                let low = _mm256_packs_epi32(
                    _mm256_cmpeq_epi32(old[0], new[0]),
                    _mm256_cmpeq_epi32(old[1], new[1]),
                );
                let high = _mm256_packs_epi32(
                    _mm256_cmpeq_epi32(old[2], new[2]),
                    _mm256_cmpeq_epi32(old[3], new[3]),
                );
                let bytes = _mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high), in_order);
                *mask ^= u64::from(_mm256_movemask_epi8(bytes).cast_unsigned()) << (half * 32);
            }
        }
        masks
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use bytemuck::cast;

    use super::{BATCH, Group, each_group};

    #[target_feature(enable = "neon")]
    pub(super) fn neon(baseline: &[Group], current: &[Group]) -> [u64; BATCH] {
        let weights: uint16x8_t = cast([1u16, 2, 4, 8, 16, 32, 64, 128]);
        each_group(baseline, current, |old, new| {
            let (old, new) = (old.as_chunks::<4>().0, new.as_chunks::<4>().0);
            let equal = |at: usize| vmovn_u32(vceqq_u32(cast(old[at]), cast(new[at])));
            let eight = |at: usize| vaddvq_u16(vandq_u16(vcombine_u16(equal(at), equal(at + 1)), weights));
            !(0..8).fold(0, |mask, byte| mask | u64::from(eight(byte * 2)) << (byte * 8))
        })
    }
}
