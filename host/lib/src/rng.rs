//! Seeded random numbers that are the same on every machine and in every release.
//!
//! The generator is fixed and its output scaled here, because `rand`'s distributions may change.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng as _, SeedableRng};

/// What the numbers are for. With one seed, each purpose gets an independent stream.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Hypercube = 1,
    Sample = 2,
    Shuffle = 3,
    Bootstrap = 4,
    Breed = 5,
    Rows = 6,
    Trials = 7,
}

pub(crate) struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// Each `number` has a stream of its own, so work can be shared among threads in any way.
    pub fn new(seed: u64, purpose: Purpose, number: u64) -> Self {
        let mix = |seed| Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        let key = mix(mix(seed).wrapping_add(purpose as u64));
        Self(Xoshiro256PlusPlus::seed_from_u64(key.wrapping_add(number)))
    }

    #[inline]
    pub fn below(&mut self, limit: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(limit)) >> 64) as u64
    }

    /// Above 0, and at most 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 11) + 1) as f64 / (1u64 << 53) as f64
    }

    pub fn one_in(&mut self, chances: u64) -> bool {
        self.below(chances) == 0
    }

    /// One of a list that is not empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    pub fn take<T>(&mut self, items: Vec<T>) -> Option<T> {
        let place = self.below(items.len() as u64) as usize;
        items.into_iter().nth(place)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    /// `count` different numbers below `limit`, rising, or all of them (Floyd's method).
    pub fn sample(&mut self, count: u64, limit: u64) -> Vec<u64> {
        let mut chosen = std::collections::BTreeSet::new();
        for top in limit.saturating_sub(count)..limit {
            if !chosen.insert(self.below(top + 1)) {
                chosen.insert(top);
            }
        }
        chosen.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn every_order_and_every_sample_is_as_likely_as_another() {
        let (mut orders, mut samples) = (BTreeMap::new(), BTreeMap::new());
        for number in 0..6_000 {
            let (mut rng, mut order) = (Rng::new(7, Purpose::Shuffle, number), [0, 1, 2]);
            rng.shuffle(&mut order);
            *orders.entry(order).or_insert(0) += 1;
            *samples.entry(rng.sample(2, 4)).or_insert(0) += 1;
        }
        let counts: Vec<_> = orders.values().chain(samples.values()).collect();
        assert!(
            counts.len() == 12 && counts.iter().all(|n| (900..1_100).contains(*n)),
            "{counts:?}"
        );
        assert_eq!(Rng::new(7, Purpose::Sample, 0).sample(9, 3), [0, 1, 2]);
    }
}
