//! Correctly rounded scalar operations that `core` lacks.

/// Each target's own instruction for these gives the same bits, as IEEE 754 requires.
pub trait Math {
    fn fma32(a: f32, b: f32, c: f32) -> f32;
    fn fma64(a: f64, b: f64, c: f64) -> f64;
    fn sqrt32(x: f32) -> f32;
    fn sqrt64(x: f64) -> f64;
}

/// The operations in software, for work outside the kernels.
pub struct Soft;

impl Math for Soft {
    fn fma32(a: f32, b: f32, c: f32) -> f32 {
        libm::fmaf(a, b, c)
    }

    fn fma64(a: f64, b: f64, c: f64) -> f64 {
        libm::fma(a, b, c)
    }

    fn sqrt32(x: f32) -> f32 {
        libm::sqrtf(x)
    }

    fn sqrt64(x: f64) -> f64 {
        libm::sqrt(x)
    }
}

/// The language's rule that a result which is not finite gives 0.
#[inline(always)]
pub fn finite(x: f32) -> f32 {
    if x.abs() <= f32::MAX { x } else { 0.0 }
}

/// Divides many numbers by one, in three operations each.
///
/// The remainder corrects the product with the reciprocal, so an exact quotient is always found,
/// and with a whole divisor up to 2^32 the result has the bits of a true division.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Divisor {
    value: f64,
    reciprocal: f64,
}

impl Divisor {
    #[inline(always)]
    pub fn new(value: f64) -> Self {
        Self { value, reciprocal: 1.0 / value }
    }

    #[inline(always)]
    pub fn value(self) -> f64 {
        self.value
    }

    #[inline(always)]
    pub fn divide<M: Math>(self, x: f64) -> f64 {
        let guess = x * self.reciprocal;
        M::fma64(M::fma64(-guess, self.value, x), self.reciprocal, guess)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_divisor_gives_the_bits_of_a_division() {
        let mut bits = 1u64;
        for n in (1..3000).chain([65_535, 999_983, 1_000_000]) {
            let divisor = Divisor::new(f64::from(n));
            for _ in 0..200 {
                bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                let x = (bits >> 11) as f64 / 1024.0;
                assert_eq!(divisor.divide::<Soft>(x), x / f64::from(n), "{x} / {n}");
            }
        }
    }
}
