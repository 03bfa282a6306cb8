//! Breeds a generation of strategies that have never been tried.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::EvolveOptions;
use super::candidate::Candidate;
use super::genome::{Genome, MeanBar, Mutator};
use crate::error::{Error, Result, input};
use crate::rng::{Purpose, Rng};

/// A child may exceed these limits only if its parent did, and by no more.
const MAX_SIZE: usize = 60;
const MAX_PARAMS: usize = 8;
/// A child needs this many different rows, if so many are wanted. Otherwise a child with no
/// params would escape being scored by its median row.
const MIN_ROWS: usize = 64;
/// One child in so many is a random newcomer.
const NEWCOMERS: u64 = 8;
/// Tournament selection: a parent is the fittest of so many drawn at random.
const TOURNAMENT: usize = 3;
/// After so many unusable children, a slot is filled with a random newcomer.
const CHILD_ATTEMPTS: u64 = 20;
/// After so many attempts at one slot, the generation fails.
const ATTEMPTS: u64 = 1 << 10;

pub(super) struct Breeder<'a> {
    /// The fittest first.
    pub parents: &'a [Genome],
    pub tried: &'a BTreeSet<u64>,
    pub options: &'a EvolveOptions,
    pub generation: usize,
    pub has_volume: bool,
    pub bar: MeanBar,
}

impl Breeder<'_> {
    /// Those of `given` that are new, and then children. Each attempt at each slot has its own
    /// random stream, and duplicates are dropped in slot order, so threads change nothing.
    pub fn fill(&self, given: Vec<Candidate>) -> Result<Vec<Candidate>> {
        let (population, mut keys) = (self.options.population, HashSet::new());
        let mut is_new = |new: &Candidate| !self.tried.contains(&new.key) && keys.insert(new.key);
        let mut children: Vec<_> = given.into_iter().filter(&mut is_new).take(population).collect();
        let mut open: Vec<_> =
            (children.len() as u64..population as u64).map(|at| (at, 0)).collect();
        while !open.is_empty() {
            let born = open.par_iter().map(|&(slot, first)| self.first_viable(slot, first));
            let born = born.collect::<Result<Vec<_>>>()?;
            let slots = std::mem::take(&mut open).into_iter().map(|(slot, _)| slot);
            for (slot, (attempt, child)) in slots.zip(born) {
                match is_new(&child) {
                    true => children.push(child),
                    false => open.push((slot, attempt + 1)),
                }
            }
        }
        Ok(children)
    }

    fn first_viable(&self, slot: u64, first: u64) -> Result<(u64, Candidate)> {
        if self.options.progress.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let viable = |attempt| Some((attempt, self.child(slot, attempt)?));
        (first..ATTEMPTS).find_map(viable).ok_or_else(|| {
            input!("no untried strategy could be bred for generation {}", self.generation)
        })
    }

    fn child(&self, slot: u64, attempt: u64) -> Option<Candidate> {
        let number = ((self.generation as u64) << 32) + slot * ATTEMPTS + attempt;
        let mut rng = Rng::new(self.options.seed, Purpose::Breed, number);
        let is_newcomer =
            self.parents.is_empty() || slot % NEWCOMERS == 1 || attempt >= CHILD_ATTEMPTS;
        let (start, donor) = match is_newcomer {
            true => (Genome::default(), None),
            false => (self.parent(&mut rng).clone(), rng.one_in(3).then(|| self.parent(&mut rng))),
        };
        let (size, params) = (start.size().max(MAX_SIZE), start.param_count().max(MAX_PARAMS));
        let mutations = usize::from(donor.is_none()) + usize::from(rng.one_in(3));
        let mut mutator = Mutator::new(start, &mut rng, self.has_volume);
        if is_newcomer {
            mutator.randomize();
        } else {
            donor.into_iter().for_each(|donor| mutator.cross(donor));
            (0..mutations).for_each(|_| mutator.mutate());
        }
        let genome = mutator.finish();
        if !genome.is_valid() || genome.size() > size || genome.param_count() > params {
            return None;
        }
        let key = Some(genome.key()).filter(|key| !self.tried.contains(key))?;
        // A moved range can leave no row that passes a `require`.
        let child = Candidate::new("child", &genome, key, self.options, self.bar).ok()?;
        let is_clean =
            child.strategy.program().warnings().is_empty() && !child.tight.contains(&true);
        (is_clean && child.rows >= self.options.rows_each.min(MIN_ROWS)).then_some(child)
    }

    fn parent(&self, rng: &mut Rng) -> &Genome {
        let ranks = (0..TOURNAMENT).map(|_| rng.below(self.parents.len() as u64));
        &self.parents[ranks.min().unwrap_or(0) as usize]
    }
}
