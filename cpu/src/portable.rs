//! Plain arrays, which the compiler vectorises as far as the target's baseline allows.

use core::array::from_fn;

use crate::vector::Register;
use vm::lanes::RECIPROCAL_SEED;

pub const WIDTH: usize = 4;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Plain([f32; WIDTH]);

macro_rules! lanewise {
    ($($name:ident |$a:ident, $b:ident| $value:expr;)*) => {$(
        #[inline]
        fn $name(self, other: Self) -> Self {
            Self(from_fn(|lane| {
                let ($a, $b) = (self.0[lane], other.0[lane]);
                $value
            }))
        }
    )*};
}

#[inline]
fn bits(test: impl Fn(usize) -> bool) -> u32 {
    (0..WIDTH).fold(0, |bits, lane| bits | u32::from(test(lane)) << lane)
}

impl Register for Plain {
    lanewise! {
        add |a, b| a + b;
        sub |a, b| a - b;
        mul |a, b| a * b;
        div |a, b| a / b;
        min |a, b| if a < b { a } else { b };
        max |a, b| if a > b { a } else { b };
    }

    #[inline(never)]
    fn apart<T>(f: impl FnOnce() -> T) -> T {
        f()
    }

    #[inline]
    fn splat(x: f32) -> Self {
        Self([x; WIDTH])
    }

    #[inline]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].mul_add(factor.0[lane], term.0[lane])))
    }

    #[inline]
    fn above(self, other: Self) -> u32 {
        bits(|lane| self.0[lane] > other.0[lane])
    }

    #[inline]
    fn nonzero(self) -> u32 {
        bits(|lane| self.0[lane].to_bits() != 0)
    }

    #[inline]
    fn select(self, chosen: u32, other: Self) -> Self {
        Self(from_fn(|lane| if chosen >> lane & 1 != 0 { self.0[lane] } else { other.0[lane] }))
    }

    #[inline]
    fn rough_reciprocal(self) -> Self {
        Self(self.0.map(|x| f32::from_bits(RECIPROCAL_SEED.wrapping_sub(x.to_bits()))))
    }

    #[inline]
    fn permute(self, from: impl Fn(usize) -> usize) -> Self {
        Self(from_fn(|lane| self.0[from(lane)]))
    }
}
