//! Survivor selection: which strategies become parents.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

/// One survivor is kept for every so many of the population.
const PER_SURVIVOR: usize = 4;
const MIN_SURVIVORS: usize = 8;
/// No family holds more than one in so many of the places.
const FAMILIES: usize = 6;

/// A strategy that has a fitness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Individual {
    /// Its defaults are its best row.
    pub source: String,
    pub family: String,
    pub size: usize,
    /// Before the penalty for size. Strategies that trade alike have the same.
    pub score: f64,
    pub fitness: f64,
}

impl super::Search<'_> {
    /// The source, family, size and fitness of each survivor, the fittest first.
    #[doc(hidden)]
    pub fn survivors(&self) -> impl Iterator<Item = (&str, &str, usize, f64)> {
        self.state.survivors.iter().map(|m| (&*m.source, &*m.family, m.size, m.fitness))
    }
}

/// The fittest first, one for each score, and capped by family. Older ones win ties.
pub(super) fn survivors(mut members: Vec<Individual>, population: usize) -> Vec<Individual> {
    let places = (population / PER_SURVIVOR).max(MIN_SURVIVORS);
    let (mut scores, mut families) = (HashSet::new(), HashMap::new());
    members.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
    members.retain(|member| {
        scores.insert(member.score.to_bits()) && {
            let count = families.entry(member.family.clone()).or_insert(0);
            *count += 1;
            *count <= places.div_ceil(FAMILIES)
        }
    });
    members.truncate(places);
    members
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_twin_and_a_crowded_family_make_way() {
        let member = |source: &str, family: &str, score, fitness| Individual {
            source: source.into(),
            family: family.into(),
            size: 0,
            score,
            fitness,
        };
        let members = vec![
            member("weak", "rsi", 1.0, 0.0),
            member("twin", "ema", 9.0, 7.0),
            member("best", "sma", 9.0, 8.0),
            member("third", "sma", 7.0, 5.0),
            member("second", "sma", 8.0, 6.0),
        ];
        let kept: Vec<_> = survivors(members, 8).into_iter().map(|m| m.source).collect();
        assert_eq!(kept, ["best", "second", "weak"]);
    }
}
