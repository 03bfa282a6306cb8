//! AVX2 and AVX-512 registers.

use core::arch::x86_64::*;

use crate::vector::Register;
use vm::lanes::RECIPROCAL_SEED;

/// Declares methods made of intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident $arguments:tt -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $arguments -> $result {
            // SAFETY: these types are only used in functions compiled for their instructions,
            // which only run where those were detected.
            unsafe { $body }
        }
    )*};
}

/// Each calls a macro with the attribute that turns its instructions on.
macro_rules! with_avx2 {
    ($apply:ident $($rest:tt)*) => {
        $apply!(#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")] $($rest)*);
    };
}
macro_rules! with_avx512 {
    ($apply:ident $($rest:tt)*) => {
        $apply!(
            #[target_feature(enable = "avx512f,avx512dq,avx512vl,avx512bw,fma,bmi1,bmi2,lzcnt,popcnt")]
            $($rest)*
        );
    };
}
pub(crate) use {with_avx2, with_avx512};

/// Declares [`Register::apart`], which compiles whatever is inlined into it with `features`.
macro_rules! apart {
    (#[$features:meta]) => {
        #[inline(always)]
        fn apart<T>(f: impl FnOnce() -> T) -> T {
            #[$features]
            #[inline(never)]
            fn compiled<T>(f: impl FnOnce() -> T) -> T {
                f()
            }
            // SAFETY: these types are only used where their instructions were detected.
            unsafe { compiled(f) }
        }
    };
}

macro_rules! lanewise {
    ($($name:ident $intrinsic:ident)*) => {
        intrinsics!($(fn $name(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) })*);
    };
}

#[inline(always)]
fn indexes<const N: usize>(from: impl Fn(usize) -> usize) -> [u32; N] {
    let mut indexes = [0; N];
    for lane in 0..N {
        indexes[lane] = from(lane) as u32;
    }
    indexes
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Avx2(__m256);

impl Register for Avx2 {
    with_avx2!(apart);
    lanewise!(add _mm256_add_ps sub _mm256_sub_ps mul _mm256_mul_ps div _mm256_div_ps);
    lanewise!(min _mm256_min_ps max _mm256_max_ps);
    intrinsics! {
        fn splat(x: f32) -> Self {
            Self(_mm256_set1_ps(x))
        }
        fn mul_add(self, factor: Self, term: Self) -> Self {
            Self(_mm256_fmadd_ps(self.0, factor.0, term.0))
        }
        fn above(self, other: Self) -> u32 {
            _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_GT_OQ>(self.0, other.0)) as u32
        }
        fn nonzero(self) -> u32 {
            let zero = _mm256_cmpeq_epi32(_mm256_castps_si256(self.0), _mm256_setzero_si256());
            _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as u32 ^ 0xff
        }
        fn select(self, chosen: u32, other: Self) -> Self {
            let to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
            let signs = _mm256_sllv_epi32(_mm256_set1_epi32(chosen as i32), to_sign);
            Self(_mm256_blendv_ps(other.0, self.0, _mm256_castsi256_ps(signs)))
        }
        fn rough_reciprocal(self) -> Self {
            let seed = _mm256_set1_epi32(RECIPROCAL_SEED as i32);
            Self(_mm256_castsi256_ps(_mm256_sub_epi32(seed, _mm256_castps_si256(self.0))))
        }
        fn permute(self, from: impl Fn(usize) -> usize) -> Self {
            let indexes = _mm256_loadu_si256(indexes::<8>(from).as_ptr().cast());
            Self(_mm256_permutevar8x32_ps(self.0, indexes))
        }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Avx512(__m512);

impl Register for Avx512 {
    with_avx512!(apart);
    lanewise!(add _mm512_add_ps sub _mm512_sub_ps mul _mm512_mul_ps div _mm512_div_ps);
    lanewise!(min _mm512_min_ps max _mm512_max_ps);
    intrinsics! {
        fn splat(x: f32) -> Self {
            Self(_mm512_set1_ps(x))
        }
        fn mul_add(self, factor: Self, term: Self) -> Self {
            Self(_mm512_fmadd_ps(self.0, factor.0, term.0))
        }
        fn above(self, other: Self) -> u32 {
            _mm512_cmp_ps_mask::<_CMP_GT_OQ>(self.0, other.0).into()
        }
        fn nonzero(self) -> u32 {
            let bits = _mm512_castps_si512(self.0);
            _mm512_test_epi32_mask(bits, bits).into()
        }
        fn select(self, chosen: u32, other: Self) -> Self {
            Self(_mm512_mask_blend_ps(chosen as u16, other.0, self.0))
        }
        fn rough_reciprocal(self) -> Self {
            let seed = _mm512_set1_epi32(RECIPROCAL_SEED as i32);
            Self(_mm512_castsi512_ps(_mm512_sub_epi32(seed, _mm512_castps_si512(self.0))))
        }
        fn permute(self, from: impl Fn(usize) -> usize) -> Self {
            let indexes = _mm512_loadu_si512(indexes::<16>(from).as_ptr().cast());
            Self(_mm512_permutexvar_ps(indexes, self.0))
        }
    }
}
