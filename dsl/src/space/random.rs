//! Seeded random rows. Each row has its own generator, so it depends only on the seed and its number.
//!
//! The generator is xoshiro256++ by name, and its output is scaled here because `rand`'s
//! distributions may change between releases.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::{Axis, Requires, SpaceError, describe_requires, refuse};
use crate::program::Program;
use crate::words::thousands;

/// A `require` is too narrow to sample unless so many of `MAX_PROBES` rows pass: 1 in 10,000.
const MIN_PASSING: usize = 16;
const MAX_PROBES: u64 = 160_000;
/// Fewer are tried in a huge strategy, to keep the refusal prompt.
const MAX_NODE_VISITS: u64 = 200_000_000;
const MAX_LISTED: u64 = 1024;

#[derive(Clone, Debug)]
pub(super) struct Random {
    axes: Vec<Axis>,
    /// Each axis's values if they are few, since a lookup is quicker than working one out.
    listed: Vec<Vec<f32>>,
    key: u64,
}

impl Random {
    pub fn new(program: &Program, axes: Vec<Axis>, seed: u64) -> Result<Self, SpaceError> {
        let list = |axis: &Axis| match axis.len() {
            count @ ..=MAX_LISTED => (0..count).map(|k| axis.value(k)).collect(),
            _ => Vec::new(),
        };
        let listed = axes.iter().map(list).collect();
        // Mixing the seed keeps seeds 1 and 2 from giving the same rows, one place apart.
        let random = Self { axes, listed, key: Xoshiro256PlusPlus::seed_from_u64(seed).next_u64() };

        // The probe has a seed of its own, so whether a sweep is refused is not a matter of luck.
        let (mut rng, mut requires) =
            (Xoshiro256PlusPlus::seed_from_u64(0), Requires::new(program));
        let mut row = vec![0.0; random.axes.len()];
        let tried = MAX_PROBES.min(MAX_NODE_VISITS / (program.graph.ids().len() as u64 + 1));
        let passes = (0..tried).filter(|_| {
            random.draw(&mut rng, &mut row);
            requires.pass(&row)
        });
        let passed = passes.take(MIN_PASSING).count();
        let (tried, requires) = (thousands(tried), describe_requires(program));
        (passed == MIN_PASSING).then_some(random).ok_or(refuse!(
            "too few rows pass {requires} to draw them at random: {passed} of {tried} tried; \
             narrow the ranges, or loosen the `require`"
        ))
    }

    pub fn fill(&self, program: &Program, rows: Range<u64>, out: &mut Vec<f32>) {
        let mut requires = Requires::new(program);
        let (first, width) = (out.len(), self.axes.len());
        out.resize(first + (rows.end - rows.start) as usize * width, 0.0);
        for (number, row) in rows.zip(out[first..].chunks_exact_mut(width.max(1))) {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.key.wrapping_add(number));
            // Rejection sampling. The probe in `new` showed that enough rows pass for it to end.
            loop {
                self.draw(&mut rng, row);
                if program.requires.is_empty() || requires.pass(row) {
                    break;
                }
            }
        }
    }

    /// A param with one value takes a draw too, so that fixing it leaves the others as they were.
    #[inline(always)]
    fn draw(&self, rng: &mut Xoshiro256PlusPlus, row: &mut [f32]) {
        for ((axis, listed), value) in self.axes.iter().zip(&self.listed).zip(row) {
            let k = ((u128::from(rng.next_u64()) * u128::from(axis.len())) >> 64) as u64;
            *value = if listed.is_empty() { axis.value(k) } else { listed[k as usize] };
        }
    }
}
