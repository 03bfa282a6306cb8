//! All three tests of a sweep, and what they come to together.

use super::{Conclusion, Permutation, Shuffles, SweepVerdict, WalkForward, WalkOptions};
use crate::{Error, Market, Result, Settings, Strategy, Sweep, SweepOptions};

/// The result of [`Market::validate`]. [`verdict`](Self::verdict) gives its one conclusion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// The sweep of all the bars.
    pub sweep: Sweep,
    /// What its best row is worth.
    pub sweep_verdict: SweepVerdict,
    /// The same choice, made on past bars alone.
    pub walk: WalkForward,
    /// The same sweep on shuffled bars.
    pub permutation: Permutation,
}

impl Market {
    /// A [`sweep`](Self::sweep) with its [`verdict`](Self::verdict), a
    /// [`walkforward`](Self::walkforward) and a [`permute`](Self::permute), each with the result
    /// that it has alone. A test that cannot be made is refused before any of them starts.
    pub fn validate(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        walk: &WalkOptions,
        shuffles: usize,
        seed: u64,
    ) -> Result<Validation> {
        let test = Shuffles::new(self, strategy, settings, options, shuffles)?;
        walk.windows(self.bars(), settings.resolve(self.bars())?.window())?;
        let sweep = self.sweep(strategy, settings, options)?;
        if sweep.is_partial() {
            return Err(Error::Cancelled);
        }
        Ok(Validation {
            sweep_verdict: self.verdict(strategy, settings, options, &sweep, seed)?,
            walk: self.walkforward(strategy, settings, options, walk)?,
            permutation: test.finish(&sweep, test.scores(0..shuffles, seed)?)?,
            sweep,
        })
    }
}

impl Validation {
    /// From the three tests' own results.
    #[doc(hidden)]
    pub fn new(
        (sweep, sweep_verdict): (Sweep, SweepVerdict),
        walk: WalkForward,
        permutation: Permutation,
    ) -> Self {
        Self { sweep, sweep_verdict, walk, permutation }
    }
}

/// From the conclusions of the sweep, the walk-forward and the permutation test.
pub(super) fn together(all: [Conclusion; 3]) -> Conclusion {
    use Conclusion::*;
    match all {
        [LikelyReal, LikelyReal, LikelyReal] => LikelyReal,
        _ if all.contains(&LikelyReal) => Unproven,
        [NoEdge, ..] => NoEdge,
        [Unproven, Unproven, Unproven] => Unproven,
        _ => Luck,
    }
}

#[cfg(test)]
mod tests {
    use super::Conclusion::*;
    use super::*;

    #[test]
    fn only_all_three_tests_together_convince() {
        for (all, expected) in [
            ([LikelyReal; 3], LikelyReal),
            ([LikelyReal, NoEdge, LikelyReal], Unproven),
            ([Luck, Unproven, LikelyReal], Unproven),
            ([NoEdge, LikelyReal, NoEdge], Unproven),
            ([NoEdge, Unproven, Luck], NoEdge),
            ([Unproven; 3], Unproven),
            ([Unproven, NoEdge, Unproven], Luck),
            ([Luck, Unproven, Luck], Luck),
        ] {
            assert_eq!(together(all), expected, "{all:?}");
        }
    }
}
