//! 32 lanes as a few vector registers.

use core::mem::{MaybeUninit, transmute_copy};
use core::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;

use vm::lanes::Lanes;
use vm::math::Math;

const LANES: usize = vm::LANES as usize;

/// One register: nothing but `f32`s, for which any bits will do. The methods are as in [`Lanes`].
pub trait Register: Copy {
    const WIDTH: usize = size_of::<Self>() / 4;

    fn apart<T>(f: impl FnOnce() -> T) -> T;
    fn splat(x: f32) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn above(self, other: Self) -> u32;
    /// The lanes whose bits are not all 0.
    fn nonzero(self) -> u32;
    fn select(self, chosen: u32, other: Self) -> Self;
    fn rough_reciprocal(self) -> Self;
    /// Lane `i` takes the value of lane `from(i)`.
    fn permute(self, from: impl Fn(usize) -> usize) -> Self;
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Vector<R, const N: usize>([R; N]);

impl<R: Register, const N: usize> Vector<R, N> {
    #[inline(always)]
    fn build(mut f: impl FnMut(usize) -> R) -> Self {
        const { assert!(N * R::WIDTH == LANES) };
        let mut registers = [R::splat(0.0); N];
        for index in 0..N {
            registers[index] = f(index);
        }
        Self(registers)
    }

    #[inline(always)]
    fn bits(f: impl Fn(usize) -> u32) -> u32 {
        let mut bits = 0;
        for index in 0..N {
            bits |= f(index) << (index * R::WIDTH);
        }
        bits
    }
}

/// Applies a register's method to each register of `self` and of the other vectors.
macro_rules! lanewise {
    ($($name:ident($($other:ident),*))*) => {$(
        #[inline(always)]
        fn $name(self $(, $other: Self)*) -> Self {
            Self::build(#[inline(always)] |index| self.0[index].$name($($other.0[index]),*))
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $name:ident)*) => {$(
        impl<R: Register, const N: usize> $operator for Vector<R, N> {
            type Output = Self;
            lanewise!($name(other));
        }
    )*};
}
operators!(Add add Sub sub Mul mul Div div);

impl<R, const N: usize> Math for Vector<R, N> {
    #[inline(always)]
    fn fma32(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }

    #[inline(always)]
    fn fma64(a: f64, b: f64, c: f64) -> f64 {
        a.mul_add(b, c)
    }

    #[inline(always)]
    fn sqrt32(x: f32) -> f32 {
        x.sqrt()
    }

    #[inline(always)]
    fn sqrt64(x: f64) -> f64 {
        x.sqrt()
    }
}

impl<R: Register, const N: usize> Lanes for Vector<R, N> {
    const THREADS: bool = false;

    type Each<T: Copy> = [T; LANES];

    #[inline(always)]
    fn each<T: Copy>(mut f: impl FnMut(u32) -> T) -> [T; LANES] {
        // `array::from_fn` may stay out of line, and would then lack the vector instructions.
        let mut values = MaybeUninit::<[T; LANES]>::uninit();
        // SAFETY: each of the places is written before the array is read.
        unsafe {
            for lane in 0..LANES {
                values.as_mut_ptr().cast::<T>().add(lane).write(f(lane as u32));
            }
            values.assume_init()
        }
    }

    #[inline(always)]
    fn update<T: Copy>(values: &mut [T; LANES], mut f: impl FnMut(u32, T) -> T) {
        for lane in 0..LANES {
            values[lane] = f(lane as u32, values[lane]);
        }
    }

    #[inline(always)]
    fn own<T: Copy>(values: &[T; LANES], lane: u32) -> T {
        values[lane as usize % LANES]
    }

    #[inline(always)]
    fn pick<T: Pod>(values: &[T; LANES], lane: u32) -> T {
        values[lane as usize % LANES]
    }

    #[inline(always)]
    fn up<T: Pod>(values: &[T; LANES], by: u32) -> [T; LANES] {
        let mut moved = *values;
        moved[by as usize..].copy_from_slice(&values[..LANES - by as usize]);
        moved
    }

    #[inline(always)]
    fn down<T: Pod>(values: &[T; LANES], by: u32) -> [T; LANES] {
        let mut moved = *values;
        moved[..LANES - by as usize].copy_from_slice(&values[by as usize..]);
        moved
    }

    #[inline(always)]
    fn vote(mut f: impl FnMut(u32) -> bool) -> u32 {
        Self::nonzero(&Self::each(
            #[inline(always)]
            |lane| u32::from(f(lane)),
        ))
    }

    #[inline(always)]
    fn for_each(mut f: impl FnMut(u32)) {
        for lane in 0..vm::LANES {
            f(lane);
        }
    }

    #[inline(always)]
    fn sync() {}

    #[inline(always)]
    fn apart<T>(f: impl FnOnce() -> T) -> T {
        R::apart(f)
    }

    #[inline(always)]
    fn pack(values: [f32; LANES]) -> Self {
        // SAFETY: both are 32 `f32`s.
        unsafe { transmute_copy(&values) }
    }

    #[inline(always)]
    fn unpack(self) -> [f32; LANES] {
        // SAFETY: both are 32 `f32`s.
        unsafe { transmute_copy(&self) }
    }

    #[inline(always)]
    fn splat(x: f32) -> Self {
        Self([R::splat(x); N])
    }

    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        Self::build(
            // SAFETY: the caller's promise.
            #[inline(always)]
            |index| unsafe { from.cast::<R>().add(index).read_unaligned() },
        )
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut f32) {
        for index in 0..N {
            // SAFETY: the caller's promise.
            unsafe { to.cast::<R>().add(index).write_unaligned(self.0[index]) }
        }
    }

    lanewise!(mul_add(factor, term) min(other) max(other) rough_reciprocal());

    #[inline(always)]
    fn prefix_max(mut self) -> Self {
        for index in 0..N {
            let mut values = self.0[index];
            for step in 0..R::WIDTH.ilog2() {
                values = values.max(values.permute(|lane| lane.saturating_sub(1 << step)));
            }
            if index > 0 {
                values = values.max(self.0[index - 1].permute(|_| R::WIDTH - 1));
            }
            self.0[index] = values;
        }
        self
    }

    #[inline(always)]
    fn previous(self) -> Self {
        Self::build(
            #[inline(always)]
            |index| {
                let moved = self.0[index].permute(|lane| lane.saturating_sub(1));
                if index == 0 {
                    moved
                } else {
                    self.0[index - 1].permute(|_| R::WIDTH - 1).select(1, moved)
                }
            },
        )
    }

    #[inline(always)]
    fn above(self, other: Self) -> u32 {
        Self::bits(
            #[inline(always)]
            |index| self.0[index].above(other.0[index]),
        )
    }

    #[inline(always)]
    fn nonzero(values: &[u32; LANES]) -> u32 {
        let vector = Self::pack(bytemuck::cast(*values));
        Self::bits(
            #[inline(always)]
            |index| vector.0[index].nonzero(),
        )
    }

    #[inline(always)]
    fn select(self, chosen: u32, other: Self) -> Self {
        Self::build(
            #[inline(always)]
            |index| self.0[index].select(chosen >> (index * R::WIDTH), other.0[index]),
        )
    }
}
