//! Ring buffers of a stepped value's past, and the delays and filters that read them.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::across::{Across, gather, lanes_where, scatter};
use super::code::{A, B, C};
use super::operate::{Context, Operands};
use crate::indicator::filter;
use crate::job::words_of;
use crate::lanes::Lanes;
use crate::math::finite;
use crate::memory::Span;

/// Each row's array of `T`s, laid out as slots are.
#[derive(Clone, Copy)]
pub struct Ring<T, const N: usize> {
    words: Span,
    pitch: u32,
    entries: PhantomData<T>,
}

impl<T: Pod, const N: usize> Ring<T, N> {
    /// The one that starts `at` words into each row's rings.
    #[inline(always)]
    pub fn new(Context { rings, pitch, .. }: Context, at: u32) -> Self {
        Self { words: rings.past(at * pitch), pitch, entries: PhantomData }
    }

    #[inline(always)]
    fn place(self, index: u32, word: u32) -> i32 {
        ((index * words_of::<T>() + word) * self.pitch) as i32
    }

    #[inline(always)]
    fn places(self, index: Across<u32, N>, word: u32) -> Across<u32, N> {
        Across::from_fn(|lane| self.place(index.at(lane), word) as u32 + lane)
    }

    /// The start of one entry, in every row.
    #[inline(always)]
    fn read_all<U: Pod>(self, index: u32) -> Across<U, N> {
        Across::from_words(
            #[inline(always)]
            |word| self.words.read(self.place(index, word)),
        )
    }

    #[inline(always)]
    fn write_all<U: Pod>(self, index: u32, values: Across<U, N>) {
        values.for_words(
            #[inline(always)]
            |word, values| self.words.write(self.place(index, word), values),
        );
    }

    /// The start of an entry that each row chooses.
    #[inline(always)]
    pub fn read<L: Lanes, U: Pod>(self, index: Across<u32, N>) -> Across<U, N> {
        if index.is_uniform::<L>() {
            return self.read_all(index.at(0));
        }
        Across::from_words(
            #[inline(always)]
            |word| gather::<L, N>(self.words, self.places(index, word)),
        )
    }

    #[inline(always)]
    pub fn write<L: Lanes, U: Pod>(self, index: Across<u32, N>, values: Across<U, N>) {
        if index.is_uniform::<L>() {
            return self.write_all(index.at(0), values);
        }
        values.for_words(
            #[inline(always)]
            |word, values| scatter::<L, N>(self.words, self.places(index, word), values),
        );
    }
}

/// The operands from `c` on: a ring of the latest values, the same for all rows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Past {
    at: u32,
    /// Its capacity less one: the capacity is a power of two.
    wrap: u32,
}

#[inline(always)]
fn past<const N: usize>(o: &impl Operands<N>) -> (Ring<f32, N>, u32) {
    let Past { at, wrap } = o.get(C).at(0);
    (Ring::new(o.context(), at), wrap)
}

/// Stores `a` as this bar's value.
#[inline(always)]
pub fn record<const N: usize>(o: &mut impl Operands<N>) {
    let (ring, wrap) = past(o);
    ring.write_all(o.context().bar & wrap, o.word(A));
}

/// The value of `a` bars ago. The first bar stands in for any before it.
#[inline(always)]
pub fn recall<L: Lanes, const N: usize>(o: &mut impl Operands<N>) {
    let ((ring, wrap), bar, lag) = (past(o), o.context().bar, o.word(A));
    let values =
        ring.read::<L, f32>(Across::from_fn(|lane| bar.saturating_sub(lag.at(lane)) & wrap));
    o.give(|lane| values.at(lane));
}

/// `alma`, whose `b` weights are at `a` in the table.
#[inline(always)]
pub fn filter<L: Lanes, const N: usize>(o: &mut impl Operands<N>) {
    let ((ring, wrap), Context { memory, bar, .. }) = (past(o), o.context());
    let (taps, count) = (o.word(A), o.word(B));
    let shared =
        lanes_where::<L, N>(|lane| taps.at(lane) != taps.at(0) || count.at(lane) != count.at(0))
            == 0;
    let mut back = (0..N as u32).fold(0, |most, lane| count.at(lane).max(most));
    let mut before = ring.read_all::<f32>(bar.saturating_sub(back) & wrap);
    let mut sums = Across::<f32, N>::zeroed();
    while back > 0 {
        // A row with fewer weights has none yet.
        let weight = |lane| match count.at(lane).checked_sub(back) {
            Some(tap) => memory.table(taps.at(lane)).read(tap as i32),
            None => 0f32,
        };
        let first = weight(0);
        let weights: Across<f32, N> =
            if shared { Across::from_fn(|_| first) } else { Across::from_fn(weight) };
        back -= 1;
        let now = ring.read_all::<f32>(bar.saturating_sub(back) & wrap);
        sums.update(
            #[inline(always)]
            |lane, sum| {
                *sum = L::fma32(weights.at(lane), finite(now.at(lane) - before.at(lane)), *sum)
            },
        );
        before = now;
    }
    o.give(|lane| filter::value(before.at(lane), sums.at(lane)));
}
