//! 32 lanes that move together: a warp on the GPU, a few vector registers on the CPU.
//!
//! A plain value in a kernel is the same in every lane, and only such values steer control flow
//! around the methods here. What differs by lane lives in `Self` or in `Self::Each`. On the GPU every
//! lane writes a plain value to the same place, which is cheaper than choosing one of them.

use core::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;

use crate::math::Math;
use crate::{CHUNK, LANES};

/// An `f32` in each of 32 lanes. A `u32` of tests has lane 0 in its lowest bit.
pub trait Lanes:
    Math + Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// Whether each lane is a thread with registers of its own.
    const THREADS: bool;

    /// A `T` in each lane.
    type Each<T: Copy>: Copy;

    fn each<T: Copy>(f: impl FnMut(u32) -> T) -> Self::Each<T>;
    /// A lane's own value. `lane` must be the one that the enclosing closure was given.
    fn own<T: Copy>(values: &Self::Each<T>, lane: u32) -> T;
    /// One lane's value, for all lanes. `lane` is below 32.
    fn pick<T: Pod>(values: &Self::Each<T>, lane: u32) -> T;
    /// Lane `i` takes the value of lane `i - by`, or keeps its own if there is none.
    fn up<T: Pod>(values: &Self::Each<T>, by: u32) -> Self::Each<T>;
    /// Lane `i` takes the value of lane `i + by`, or keeps its own if there is none.
    fn down<T: Pod>(values: &Self::Each<T>, by: u32) -> Self::Each<T>;
    fn vote(f: impl FnMut(u32) -> bool) -> u32;
    fn for_each(f: impl FnMut(u32));
    /// Makes each lane's earlier writes visible to the others.
    fn sync();
    /// Runs `f`, on the CPU as a function of its own that all of its callers share.
    fn apart<T>(f: impl FnOnce() -> T) -> T;

    fn pack(values: Self::Each<f32>) -> Self;
    fn unpack(self) -> Self::Each<f32>;
    fn splat(x: f32) -> Self;
    /// # Safety
    /// 32 values must be readable at `from`.
    unsafe fn load(from: *const f32) -> Self;
    /// # Safety
    /// 32 values must be writable at `to`.
    unsafe fn store(self, to: *mut f32);

    /// Where a lane's share of the 32 values at `from` is, for [`Lanes::load_own`].
    #[inline(always)]
    fn own_place(from: *const f32) -> *const f32 {
        from
    }

    /// # Safety
    /// As for [`Lanes::load`], at the place that [`Lanes::own_place`] was given.
    #[inline(always)]
    unsafe fn load_own(from: *const f32) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::load(from) }
    }

    /// The place of the lowest set bit. It is 32 or more if there is none.
    #[inline(always)]
    fn lowest_bit(bits: u32) -> u32 {
        bits.trailing_zeros()
    }

    /// `self * factor + term`, rounded once.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// `other` must not be NaN, and wins over a NaN. The sign of a zero result is unspecified.
    fn min(self, other: Self) -> Self;
    /// As [`Lanes::min`].
    fn max(self, other: Self) -> Self;
    /// The largest value in each lane and those before it. No lane may be NaN.
    fn prefix_max(self) -> Self;
    /// The lanes in which `self > other`.
    fn above(self, other: Self) -> u32;
    /// `self` in the chosen lanes, and `other` in the rest.
    fn select(self, chosen: u32, other: Self) -> Self;
    /// A first guess at `1 / self`, within 5.1%, by subtracting its bits from [`RECIPROCAL_SEED`].
    fn rough_reciprocal(self) -> Self;
    /// The lanes that are not 0.
    fn nonzero(values: &Self::Each<u32>) -> u32;

    /// The place of the first set bit from the place `from` on, with 32 places in each lane. If
    /// there is none it is at least 1024. `any` has the lanes that are not 0, and `from` is below 1024.
    #[inline(always)]
    fn next_bit(chunks: &Self::Each<u32>, any: u32, from: u32) -> u32 {
        // No branch: whether the bit is in the same chunk cannot be predicted.
        let own = from / CHUNK;
        let near = Self::pick(chunks, own) & u32::MAX << (from % CHUNK);
        let later = (any & !1 << (own % CHUNK)).trailing_zeros();
        let far = (later, Self::pick(chunks, later % CHUNK));
        let (chunk, bits) = core::hint::select_unpredictable(near != 0, (own, near), far);
        chunk * CHUNK + bits.trailing_zeros()
    }

    /// Replaces each lane's value with what `f` makes of it.
    #[inline(always)]
    fn update<T: Copy>(values: &mut Self::Each<T>, mut f: impl FnMut(u32, T) -> T) {
        *values = Self::each(|lane| f(lane, Self::own(values, lane)));
    }

    /// What `f` gives in one lane, for all lanes.
    #[inline(always)]
    fn ask(lane: u32, f: impl Fn(u32) -> u32) -> u32 {
        if Self::THREADS { Self::pick(&Self::each(f), lane) } else { f(lane) }
    }

    /// The first of a pair or the second, for [`Lanes::pick`] and its like.
    #[inline(always)]
    fn either<T>(
        pair: &[Self::Each<u32>; 2],
        second: bool,
        f: impl FnOnce(&Self::Each<u32>) -> T,
    ) -> T {
        if Self::THREADS {
            // Indexing would move the pair out of registers.
            f(&if second { pair[1] } else { pair[0] })
        } else {
            f(&pair[usize::from(second)])
        }
    }

    /// `self` in the first `count` lanes, and `other` in the rest.
    #[inline(always)]
    fn first(self, count: i32, other: Self) -> Self {
        self.select(((1u64 << count.clamp(0, 32)) - 1) as u32, other)
    }

    #[inline(always)]
    fn from_fn(f: impl FnMut(u32) -> f32) -> Self {
        Self::pack(Self::each(f))
    }

    #[inline(always)]
    fn map(self, f: impl Fn(f32) -> f32) -> Self {
        let values = self.unpack();
        Self::from_fn(
            #[inline(always)]
            |lane| f(Self::own(&values, lane)),
        )
    }

    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(f32, f32) -> f32) -> Self {
        let (a, b) = (self.unpack(), other.unpack());
        Self::from_fn(
            #[inline(always)]
            |lane| f(Self::own(&a, lane), Self::own(&b, lane)),
        )
    }

    #[inline(always)]
    fn get(self, lane: u32) -> f32 {
        Self::pick(&self.unpack(), lane)
    }

    /// Each lane takes the value of the one before it. Lane 0 keeps its own.
    #[inline(always)]
    fn previous(self) -> Self {
        Self::pack(Self::up(&self.unpack(), 1))
    }

    /// The lanes that are not 0.
    #[inline(always)]
    fn truths(self) -> u32 {
        self.map(f32::abs).above(Self::splat(0.0))
    }
}

/// See [`Lanes::rough_reciprocal`].
pub const RECIPROCAL_SEED: u32 = 0x7ef3_11c7;

/// `1 / x` within 2e-7. Unlike a division it has no slow path, and costs five multiply-adds.
#[inline(always)]
pub(crate) fn reciprocal<L: Lanes>(x: L) -> L {
    let (minus, one) = (x * L::splat(-1.0), L::splat(1.0));
    let rough = x.rough_reciprocal();
    let error = minus.mul_add(rough, one);
    let close = rough.mul_add(error.mul_add(error, error), rough);
    close.mul_add(minus.mul_add(close, one), close)
}

/// As [`reciprocal`], of one value.
#[inline(always)]
pub(crate) fn reciprocal_of<M: Math>(x: f32) -> f32 {
    let rough = f32::from_bits(RECIPROCAL_SEED.wrapping_sub(x.to_bits()));
    let error = M::fma32(-x, rough, 1.0);
    let close = M::fma32(rough, M::fma32(error, error, error), rough);
    M::fma32(close, M::fma32(-x, close, 1.0), close)
}

/// As [`Lanes::min`], of two values, in the form that is one instruction on each target.
#[inline(always)]
pub(crate) fn least<L: Lanes>(x: f32, other: f32) -> f32 {
    match L::THREADS {
        true => x.min(other),
        false if x < other => x,
        false => other,
    }
}

#[inline(always)]
pub(crate) fn most<L: Lanes>(x: f32, other: f32) -> f32 {
    match L::THREADS {
        true => x.max(other),
        false if x > other => x,
        false => other,
    }
}

/// Keeps a CPU's loop over the lanes scalar. Where each lane has addresses of its own, the compiler
/// would use gather instructions, which many processors run slower than plain loads.
#[inline(always)]
pub(crate) fn scalar_loop<L: Lanes>() {
    if !L::THREADS {
        core::hint::black_box(());
    }
}

/// Repeats some statements for each number. A loop that the compiler left rolled would index its arrays,
/// and so move them out of registers.
macro_rules! unrolled {
    (|$each:ident| in [$($number:literal)*] $step:block) => {{
        $({
            let $each = $number;
            $step
        })*
    }};
}
pub(crate) use unrolled;

/// Each lane merges the values of all lanes up to its own, in one fixed tree.
#[inline(always)]
pub(crate) fn prefix<L: Lanes, T: Pod>(
    mut values: L::Each<T>,
    merge: impl Fn(T, T) -> T,
) -> L::Each<T> {
    unrolled!(|by| in [1 2 4 8 16] {
        let earlier = L::up(&values, by);
        values = L::each(
            #[inline(always)]
            |lane| {
                let own = L::own(&values, lane);
                if lane >= by { merge(L::own(&earlier, lane), own) } else { own }
            },
        );
    });
    values
}

/// Merges the values of all lanes, in one fixed tree.
#[inline(always)]
pub(crate) fn reduce<L: Lanes, T: Pod>(values: L::Each<T>, merge: impl Fn(T, T) -> T) -> T {
    L::pick(&prefix::<L, T>(values, merge), LANES - 1)
}

/// Runs 32 stretches that each start from the state in which the one before ends, and gives the
/// last state. Each lane starts from a guess, and runs again until no start changes. That takes two
/// passes where a stretch forgets its start, and at most 32.
#[inline(always)]
pub fn speculate<L: Lanes, S: Pod + PartialEq>(first: S, stretch: impl Fn(u32, S) -> S) -> S {
    let mut starts = L::each(|lane| if lane == 0 { first } else { S::zeroed() });
    // Each pass makes at least one more lane right.
    let mut passes = LANES;
    loop {
        let ends = L::each(
            #[inline(always)]
            |lane| stretch(lane, L::own(&starts, lane)),
        );
        let before = L::up(&ends, 1);
        let next = L::each(|lane| if lane == 0 { first } else { L::own(&before, lane) });
        passes -= 1;
        if L::vote(|lane| L::own(&next, lane) != L::own(&starts, lane)) == 0 || passes == 0 {
            return L::pick(&ends, LANES - 1);
        }
        starts = next;
    }
}
