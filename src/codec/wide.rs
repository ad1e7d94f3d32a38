//! Runs plain Rust with the newer instructions that the processor has.

/// Calls `work`, which on x86-64 is also compiled for AVX2 and the bit instructions that came with it.
///
/// Only what is inlined gains, so mark the closure and all that it calls `#[inline(always)]`. The result is the
/// same either way: Rust neither fuses nor reorders the arithmetic of floats.
#[inline(always)]
pub(crate) fn widely<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: each of the function's features was just detected.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}
