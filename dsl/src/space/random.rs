//! Seeded random rows. Each row has its own generator, so it depends only on the seed and its number.
//!
//! The generator is xoshiro256++ by name, and its output is scaled here because `rand`'s
//! distributions may change between releases.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::SpaceError;
use super::axis::Axis;
use super::gate::{Requires, describe_requires};
use crate::program::Program;

/// A `require` is too narrow to sample unless so many of `MAX_PROBES` rows pass: 1 in 10,000.
const MIN_PASSING: u64 = 16;
const MAX_PROBES: u64 = 160_000;
/// Fewer are tried in a huge strategy, to keep the refusal prompt.
const MAX_NODE_VISITS: u64 = 200_000_000;

#[derive(Clone, Debug)]
pub(super) struct Random {
    axes: Vec<Axis>,
    key: u64,
}

impl Random {
    pub fn new(program: &Program, axes: Vec<Axis>, seed: u64) -> Result<Self, SpaceError> {
        // Mixing the seed keeps seeds 1 and 2 from giving the same rows, one place apart.
        let random = Self { axes, key: Xoshiro256PlusPlus::seed_from_u64(seed).next_u64() };

        // The probe has a seed of its own, so whether a sweep is refused is not a matter of luck.
        let (mut rng, mut requires) =
            (Xoshiro256PlusPlus::seed_from_u64(0), Requires::new(program));
        let mut row = vec![0.0; random.axes.len()];
        let tried = MAX_PROBES.min(MAX_NODE_VISITS / (program.graph.ids().len() as u64 + 1));
        let passes = (0..tried).filter(|_| {
            random.draw(&mut rng, &mut row);
            requires.pass(&row)
        });
        match passes.take(MIN_PASSING as usize).count() as u64 {
            MIN_PASSING => Ok(random),
            passed => {
                Err(SpaceError::TooNarrow { passed, tried, requires: describe_requires(program) })
            }
        }
    }

    pub fn fill(&self, program: &Program, rows: Range<u64>, out: &mut Vec<f32>) {
        let mut requires = Requires::new(program);
        for number in rows {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.key.wrapping_add(number));
            let start = out.len();
            out.resize(start + self.axes.len(), 0.0);
            // The probe showed that this ends soon.
            loop {
                self.draw(&mut rng, &mut out[start..]);
                if program.requires.is_empty() || requires.pass(&out[start..]) {
                    break;
                }
            }
        }
    }

    /// A param with one value takes a draw too, so that fixing it leaves the others as they were.
    #[inline]
    fn draw(&self, rng: &mut Xoshiro256PlusPlus, row: &mut [f32]) {
        for (axis, value) in self.axes.iter().zip(row) {
            *value =
                axis.value(((u128::from(rng.next_u64()) * u128::from(axis.len())) >> 64) as u64);
        }
    }
}
