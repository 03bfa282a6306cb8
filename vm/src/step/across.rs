//! A value for each of the rows that step together.

use core::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};

use crate::job::words_of;
use crate::lanes::{Lanes, scalar_loop};
use crate::memory::Span;

/// A `T` for each of `N` rows, as a structure of arrays: every row's first word, then every row's
/// second. So a plain loop over the rows vectorises, whatever `T` is. `N` is 1 or 32.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Across<T, const N: usize>([T; N]);

// SAFETY: it is an array of `T`s.
unsafe impl<T: Pod, const N: usize> Zeroable for Across<T, N> {}
// SAFETY: as above.
unsafe impl<T: Pod, const N: usize> Pod for Across<T, N> {}

impl<T: Pod, const N: usize> Across<T, N> {
    #[inline(always)]
    pub fn from_fn(mut f: impl FnMut(u32) -> T) -> Self {
        let mut all = MaybeUninit::<Self>::uninit();
        for lane in 0..N as u32 {
            // SAFETY: the pointer is to a whole `Self`.
            unsafe { Self::put(all.as_mut_ptr(), lane, f(lane)) };
        }
        // SAFETY: every lane has been written.
        unsafe { all.assume_init() }
    }

    /// From all rows' first words, and so on.
    #[inline(always)]
    pub fn from_words(mut f: impl FnMut(u32) -> Across<u32, N>) -> Self {
        let mut all = MaybeUninit::<Self>::uninit();
        for word in 0..words_of::<T>() {
            // SAFETY: a `Self` is so many of these.
            unsafe { all.as_mut_ptr().cast::<Across<u32, N>>().add(word as usize).write(f(word)) };
        }
        // SAFETY: every word has been written, and any bits are a `T`.
        unsafe { all.assume_init() }
    }

    /// Hands over all rows' first words, and so on.
    #[inline(always)]
    pub fn for_words(&self, mut f: impl FnMut(u32, Across<u32, N>)) {
        for word in 0..words_of::<T>() {
            // SAFETY: a `Self` is so many of these.
            f(word, unsafe {
                (&raw const *self).cast::<Across<u32, N>>().add(word as usize).read()
            });
        }
    }

    /// # Safety
    /// `all` must be writable.
    #[inline(always)]
    unsafe fn put(all: *mut Self, lane: u32, value: T) {
        const { assert!(align_of::<T>() >= 4) };
        for word in 0..words_of::<T>() as usize {
            // SAFETY: both words are inside their values.
            unsafe {
                let bits = (&raw const value).cast::<u32>().add(word).read();
                all.cast::<u32>().add(word * N + lane as usize % N).write(bits);
            }
        }
    }

    #[inline(always)]
    pub fn at(&self, lane: u32) -> T {
        let mut value = T::zeroed();
        for word in 0..words_of::<T>() as usize {
            // SAFETY: both words are inside their values, and any bits are a `T`.
            unsafe {
                let bits =
                    (&raw const *self).cast::<u32>().add(word * N + lane as usize % N).read();
                (&raw mut value).cast::<u32>().add(word).write(bits);
            }
        }
        value
    }

    #[inline(always)]
    pub fn set(&mut self, lane: u32, value: T) {
        // SAFETY: it is borrowed for writing.
        unsafe { Self::put(self, lane, value) }
    }

    /// Lets `change` at each row's value.
    #[inline(always)]
    pub fn update(&mut self, mut change: impl FnMut(u32, &mut T)) {
        for lane in 0..N as u32 {
            let mut value = self.at(lane);
            change(lane, &mut value);
            self.set(lane, value);
        }
    }
}

impl<const N: usize> Across<u32, N> {
    /// Whether all rows have one value.
    #[inline(always)]
    pub fn is_uniform<L: Lanes>(&self) -> bool {
        N == 1 || lanes_where::<L, N>(|lane| self.at(lane) != self.at(0)) == 0
    }
}

/// The rows for which a test holds, a bit each.
#[inline(always)]
pub fn lanes_where<L: Lanes, const N: usize>(mut test: impl FnMut(u32) -> bool) -> u32 {
    const { assert!(N == 1 || N == crate::LANES as usize) };
    if N == 1 { test(0).into() } else { L::vote(test) }
}

/// Each row's word from its own place.
#[inline(always)]
pub(super) fn gather<L: Lanes, const N: usize>(
    words: Span,
    places: Across<u32, N>,
) -> Across<u32, N> {
    L::apart(
        #[inline(always)]
        || {
            Across::from_fn(|lane| {
                scalar_loop::<L>();
                words.past(places.at(lane)).read(0)
            })
        },
    )
}

#[inline(always)]
pub(super) fn scatter<L: Lanes, const N: usize>(
    words: Span,
    places: Across<u32, N>,
    values: Across<u32, N>,
) {
    L::apart(
        #[inline(always)]
        || {
            for lane in 0..N as u32 {
                scalar_loop::<L>();
                words.past(places.at(lane)).write(0, values.at(lane));
            }
        },
    );
}

/// Takes some rows one at a time.
#[inline(always)]
pub fn for_lanes<const N: usize>(mut lanes: u32, mut f: impl FnMut(u32)) {
    while lanes != 0 {
        f(if N == 1 { 0 } else { lanes.trailing_zeros() });
        lanes = if N == 1 { 0 } else { lanes & (lanes - 1) };
    }
}
