//! 32 lanes as the threads of a warp.
//!
//! Votes and shuffles are LLVM's intrinsics and never inline assembly, which the compiler would
//! feel free to copy into both arms of a branch.

use core::arch::asm;
use core::arch::nvptx::_thread_idx_x;
use core::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;
use vm::lanes::{Lanes, RECIPROCAL_SEED};
use vm::math::Math;
use vm::{BLOCK, CHUNK, LANES};

const ALL: u32 = u32::MAX;

// SAFETY: the vm only reaches these with all 32 lanes active.
unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    safe fn ballot(lanes: u32, vote: bool) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    safe fn shuffle(lanes: u32, value: u32, from: u32, bound: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.up.i32"]
    safe fn shuffle_up(lanes: u32, value: u32, by: u32, bound: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.down.i32"]
    safe fn shuffle_down(lanes: u32, value: u32, by: u32, bound: u32) -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    safe fn barrier(lanes: u32);
}

#[inline(always)]
fn lane() -> u32 {
    // SAFETY: it only reads a register.
    unsafe { _thread_idx_x() as u32 % LANES }
}

/// The first lane's value, which tells the assembler that all lanes agree.
#[inline(always)]
pub fn uniform(value: u32) -> u32 {
    shuffle(ALL, value, 0, LANES - 1)
}

/// A shift that gives 0 from 32 places on, as the hardware's does.
#[inline(always)]
fn shift_left(bits: u32, by: u32) -> u32 {
    let shifted;
    // SAFETY: it only reads and writes registers.
    unsafe {
        asm!("shl.b32 {}, {}, {};", out(reg32) shifted, in(reg32) bits, in(reg32) by, options(pure, nomem, nostack))
    };
    shifted
}

/// The place of the lowest set bit, or all ones. `trailing_zeros` takes twice the instructions.
#[inline(always)]
fn lowest_bit(bits: u32) -> u32 {
    let place;
    // SAFETY: it only reads and writes registers.
    unsafe {
        asm!("bfind.shiftamt.u32 {}, {};", out(reg32) place, in(reg32) bits.reverse_bits(), options(pure, nomem, nostack))
    };
    place
}

/// Moves a value between lanes, a word at a time.
#[inline(always)]
fn by_word<T: Pod>(mut value: T, exchange: impl Fn(u32) -> u32) -> T {
    const { assert!(align_of::<T>() >= 4) };
    for word in 0..size_of::<T>() / 4 {
        // SAFETY: the word is inside the value, and any bits are a `T`.
        unsafe {
            let word = (&raw mut value).cast::<u32>().add(word);
            *word = exchange(*word);
        }
    }
    value
}

#[derive(Clone, Copy)]
pub struct Warp(f32);

macro_rules! operators {
    ($($operator:ident $name:ident)*) => {$(
        impl $operator for Warp {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(self.0.$name(other.0))
            }
        }
    )*};
}
operators!(Add add Sub sub Mul mul Div div);

impl Math for Warp {
    #[inline(always)]
    fn fma32(a: f32, b: f32, c: f32) -> f32 {
        core::f32::math::mul_add(a, b, c)
    }

    #[inline(always)]
    fn fma64(a: f64, b: f64, c: f64) -> f64 {
        core::f64::math::mul_add(a, b, c)
    }

    #[inline(always)]
    fn sqrt32(x: f32) -> f32 {
        core::f32::math::sqrt(x)
    }

    #[inline(always)]
    fn sqrt64(x: f64) -> f64 {
        core::f64::math::sqrt(x)
    }
}

impl Lanes for Warp {
    const THREADS: bool = true;

    type Each<T: Copy> = T;

    #[inline(always)]
    fn each<T: Copy>(mut f: impl FnMut(u32) -> T) -> T {
        f(lane())
    }

    #[inline(always)]
    fn own<T: Copy>(value: &T, _: u32) -> T {
        *value
    }

    #[inline(always)]
    fn pick<T: Pod>(value: &T, lane: u32) -> T {
        by_word(*value, |word| shuffle(ALL, word, lane, LANES - 1))
    }

    #[inline(always)]
    fn up<T: Pod>(value: &T, by: u32) -> T {
        by_word(*value, |word| shuffle_up(ALL, word, by, 0))
    }

    #[inline(always)]
    fn down<T: Pod>(value: &T, by: u32) -> T {
        by_word(*value, |word| shuffle_down(ALL, word, by, LANES - 1))
    }

    #[inline(always)]
    fn vote(mut f: impl FnMut(u32) -> bool) -> u32 {
        ballot(ALL, f(lane()))
    }

    #[inline(always)]
    fn for_each(mut f: impl FnMut(u32)) {
        f(lane());
    }

    #[inline(always)]
    fn sync() {
        barrier(ALL);
    }

    #[inline(always)]
    fn apart<T>(f: impl FnOnce() -> T) -> T {
        f()
    }

    #[inline(always)]
    fn pack(value: f32) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn unpack(self) -> f32 {
        self.0
    }

    #[inline(always)]
    fn splat(x: f32) -> Self {
        Self(x)
    }

    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { *from.add(lane() as usize) })
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut f32) {
        // SAFETY: the caller's promise.
        unsafe { *to.add(lane() as usize) = self.0 }
    }

    /// The offset is hidden, or the compiler would add it last again, in every load.
    #[inline(always)]
    fn own_place(from: *const f32) -> *const f32 {
        from.wrapping_add(shift_left(lane(), 0) as usize)
    }

    #[inline(always)]
    unsafe fn load_own(from: *const f32) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { *from })
    }

    #[inline(always)]
    fn lowest_bit(bits: u32) -> u32 {
        lowest_bit(bits)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(Self::fma32(self.0, factor.0, term.0))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline(always)]
    fn prefix_max(mut self) -> Self {
        for step in 0..LANES.ilog2() {
            self = self.max(Self(Self::up(&self.0, 1 << step)));
        }
        self
    }

    #[inline(always)]
    fn above(self, other: Self) -> u32 {
        ballot(ALL, self.0 > other.0)
    }

    #[inline(always)]
    fn select(self, chosen: u32, other: Self) -> Self {
        if chosen >> lane() & 1 != 0 { self } else { other }
    }

    #[inline(always)]
    fn rough_reciprocal(self) -> Self {
        Self(f32::from_bits(RECIPROCAL_SEED.wrapping_sub(self.0.to_bits())))
    }

    #[inline(always)]
    fn nonzero(value: &u32) -> u32 {
        ballot(ALL, *value != 0)
    }

    /// Each lane looks in its own chunk, which takes half the instructions of the general form.
    #[inline(always)]
    fn next_bit(words: &u32, _: u32, from: u32) -> u32 {
        let first = lane() * CHUNK;
        let bits = words & shift_left(ALL, (from as i32 - first as i32).max(0) as u32);
        let place = (first | lowest_bit(bits)).min(BLOCK);
        shuffle(ALL, place, lowest_bit(ballot(ALL, bits != 0)), LANES - 1)
    }

    #[inline(always)]
    fn first(self, count: i32, other: Self) -> Self {
        if (lane() as i32) < count { self } else { other }
    }
}
