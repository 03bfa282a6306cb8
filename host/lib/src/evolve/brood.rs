//! Breeds a generation of strategies that have never been tried.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::EvolveOptions;
use super::candidate::Candidate;
use super::genome::{Genome, Grower};
use crate::dice::{Dice, Purpose};
use crate::error::{Error, Result, input};

/// A child may pass these only as far as its parent did.
const MAX_SIZE: usize = 60;
const MAX_PARAMS: usize = 8;
/// A child needs this many different rows, if so many are wanted. Otherwise losing its params would
/// spare it the test of its rows.
const LEAST_ROWS: usize = 64;
/// One child in so many is a random newcomer.
const NEWCOMERS: u64 = 8;
/// A parent is the fittest of so many.
const TOURNAMENT: usize = 3;
/// After so many failures a place goes to a newcomer, and after the last to nobody.
const PATIENCE: u64 = 20;
const ATTEMPTS: u64 = 1 << 10;

pub(super) struct Brood<'a> {
    /// The fittest first.
    pub parents: &'a [Genome],
    pub tried: &'a BTreeSet<u64>,
    pub options: &'a EvolveOptions,
    pub generation: usize,
    pub has_volume: bool,
}

impl Brood<'_> {
    /// Those of `given` that are new, and then children. Each attempt at each place has dice of its
    /// own, and clashes are settled in order, so threads change nothing.
    pub fn fill(&self, given: Vec<Candidate>) -> Result<Vec<Candidate>> {
        let (population, mut keys) = (self.options.population, HashSet::new());
        let mut is_new = |new: &Candidate| !self.tried.contains(&new.key) && keys.insert(new.key);
        let mut brood: Vec<_> = given.into_iter().filter(&mut is_new).take(population).collect();
        let mut open: Vec<_> = (brood.len() as u64..population as u64).map(|at| (at, 0)).collect();
        while !open.is_empty() {
            let born = open.par_iter().map(|&(place, first)| self.first_viable(place, first));
            let born = born.collect::<Result<Vec<_>>>()?;
            let places = std::mem::take(&mut open).into_iter().map(|(place, _)| place);
            for (place, (attempt, child)) in places.zip(born) {
                match is_new(&child) {
                    true => brood.push(child),
                    false => open.push((place, attempt + 1)),
                }
            }
        }
        Ok(brood)
    }

    fn first_viable(&self, place: u64, first: u64) -> Result<(u64, Candidate)> {
        if self.options.progress.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let viable = |attempt| Some((attempt, self.child(place, attempt)?));
        (first..ATTEMPTS).find_map(viable).ok_or_else(|| {
            input!("no untried strategy could be bred for generation {}", self.generation)
        })
    }

    fn child(&self, place: u64, attempt: u64) -> Option<Candidate> {
        let number = ((self.generation as u64) << 32) + place * ATTEMPTS + attempt;
        let mut dice = Dice::new(self.options.seed, Purpose::Breed, number);
        let is_newcomer = self.parents.is_empty() || place % NEWCOMERS == 1 || attempt >= PATIENCE;
        let (start, donor) = match is_newcomer {
            true => (Genome::default(), None),
            false => {
                (self.parent(&mut dice).clone(), dice.one_in(3).then(|| self.parent(&mut dice)))
            }
        };
        let (size, params) = (start.size().max(MAX_SIZE), start.params().max(MAX_PARAMS));
        let mutations = usize::from(donor.is_none()) + usize::from(dice.one_in(3));
        let mut grower = Grower::new(start, &mut dice, self.has_volume);
        if is_newcomer {
            grower.sow();
        } else {
            donor.into_iter().for_each(|donor| grower.cross(donor));
            (0..mutations).for_each(|_| grower.mutate());
        }
        let genome = grower.finish();
        if !genome.is_sound() || genome.size() > size || genome.params() > params {
            return None;
        }
        let key = Some(genome.key()).filter(|key| !self.tried.contains(key))?;
        // A moved range can leave no row that passes a `require`.
        let child = Candidate::new("child", &genome, key, self.options).ok()?;
        let is_clean = child.strategy.program().warnings().is_empty();
        (is_clean && child.rows >= self.options.rows_each.min(LEAST_ROWS)).then_some(child)
    }

    fn parent(&self, dice: &mut Dice) -> &Genome {
        let ranks = (0..TOURNAMENT).map(|_| dice.below(self.parents.len() as u64));
        &self.parents[ranks.min().unwrap_or(0) as usize]
    }
}
