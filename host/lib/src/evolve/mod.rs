//! A genetic search over whole strategies. `docs/evolve.md` describes the method.
//!
//! A generation depends only on the options, the search's bars and the [`State`] that the one before
//! left, which is all that a checkpoint holds.

#[cfg(feature = "claude")]
mod advice;
mod batch;
mod breed;
mod candidate;
mod checkpoint;
mod evolution;
mod fitness;
mod genome;
mod options;
mod select;
mod split;

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[cfg(feature = "claude")]
pub use advice::Advice;
pub use evolution::Evolution;
pub use options::EvolveOptions;
pub use split::holdout_start;

use crate::error::{Result, input};
use crate::settings::Resolved;
use crate::{Market, Settings, Strategy, Trials};
use breed::Breeder;
use candidate::Candidate;
use fitness::{Score, Scorer};
use genome::Genome;
use select::Individual;
use split::HoldoutSplit;

/// A search in progress, for a caller who wants to watch it, [save](Self::save) it or add to it.
/// [`Market::evolve`] runs one from start to end.
///
/// ```
/// use warpsweep::{Engine, EvolveOptions, Search, Settings};
///
/// let market = Engine::cpu()?.upload(&warpsweep::synthetic_bars(3_000, 1)?)?;
/// let mut options = EvolveOptions::default();
/// (options.population, options.generations) = (12, 2);
///
/// let mut search = Search::new(&market, &Settings::default(), &options)?;
/// while !search.is_done() {
///     println!("{:?}", search.step()?.best);
/// }
/// let found = search.finish()?;
/// assert_eq!((found.search.bars, found.holdout.bars), (0..2_400, 2_400..3_000));
/// # Ok::<(), warpsweep::Error>(())
/// ```
pub struct Search<'a> {
    /// Only [`finish`](Self::finish) reads it.
    whole: &'a Market,
    split: HoldoutSplit,
    periods: Vec<Resolved>,
    options: EvolveOptions,
    /// The settings and options that a resumed checkpoint must share.
    terms: checkpoint::Terms,
    /// The generation after which its holdout was first shown.
    #[doc(hidden)]
    pub shown_after: Option<usize>,
    #[doc(hidden)]
    pub state: State,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct State {
    generations: Vec<Generation>,
    /// The fittest first.
    survivors: Vec<Individual>,
    /// The [`Genome::key`] of every strategy so far.
    tried: BTreeSet<u64>,
    trials: Trials,
    /// Sources that join the next generation.
    offered: Vec<String>,
    /// The generation after which Claude was last asked.
    asked_after: usize,
    spent: Spent,
}

/// What was asked of Claude.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Spent {
    /// Requests of any kind: repairs and second tries too.
    pub calls: u64,
    /// Tokens sent.
    pub input_tokens: u64,
    /// Tokens received, thinking included.
    pub output_tokens: u64,
}

/// What became of one generation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Generation {
    /// The first is 1.
    pub generation: usize,
    /// The best fitness so far, if any strategy has had one.
    pub best: Option<f64>,
    /// The mean fitness of those of its strategies that have one.
    pub mean: Option<f64>,
    /// Its strategies, none of which was tried before.
    pub strategies: usize,
    /// How many of them traded enough to have a fitness.
    pub fit: usize,
    /// The rows of all of its strategies.
    pub rows: usize,
    /// Their mean size, in rules and different values and operations.
    pub mean_size: f64,
    /// The families among the survivors. A family trades the same sides on the same indicators.
    pub families: usize,
}

impl<'a> Search<'a> {
    /// Sets the last 20% of the chosen bars aside, and checks the options against the rest.
    pub fn new(market: &'a Market, settings: &Settings, options: &EvolveOptions) -> Result<Self> {
        options.validate()?;
        let split = HoldoutSplit::new(market, settings)?;
        let periods = split.periods(options.periods)?;
        let mut starts = Vec::new();
        for start in &options.starts {
            market.check_unbound(start.program(), "cut")?;
            starts.push(admit(&split, start, options)?.key);
        }
        let (terms, options) = (checkpoint::terms(&split, options, &starts), options.clone());
        Ok(Self {
            whole: market,
            split,
            periods,
            options,
            terms,
            shown_after: None,
            state: State::default(),
        })
    }

    /// The generations so far.
    pub fn generations(&self) -> &[Generation] {
        &self.state.generations
    }

    /// Whether it has had all the generations that the options ask for.
    pub fn is_done(&self) -> bool {
        self.state.generations.len() >= self.options.generations
    }

    /// Breeds and tries one more generation. After an error the search is as it was.
    pub fn step(&mut self) -> Result<Generation> {
        let (market, generation) = (&self.split.market, self.state.generations.len() + 1);
        let children = market.engine().install(|| self.breed(generation))?;
        let totals = batch::totals(market, &children, &self.periods, &self.options.progress)?;

        let scorer = Scorer { periods: &self.periods, min_trades: self.options.min_trades };
        let mut firsts = vec![0];
        children.iter().for_each(|child| firsts.push(firsts[firsts.len() - 1] + child.rows));
        let score = |(candidate, first): (&Candidate, usize)| {
            let (&Candidate { size, .. }, mut trials) = (candidate, Trials::default());
            let score = scorer.strategy(&totals, (first, &candidate.tight), size, &mut trials);
            let Some(Score { median, fitness, best_row }) = score else {
                return Ok((None, trials));
            };
            let genome = Genome::read(&candidate.strategy, Some(candidate.row(best_row)))?;
            let (source, family) = (genome.source(), genome.family());
            Ok((Some(Individual { source, family, size, score: median, fitness }), trials))
        };
        let all = || children.par_iter().zip(firsts).map(score).collect::<Result<Vec<_>>>();
        let (members, trials): (Vec<_>, Vec<_>) = market.engine().install(all)?.into_iter().unzip();

        let (state, members) = (&mut self.state, members.into_iter().flatten().collect::<Vec<_>>());
        let (fit, sum) = (members.len(), members.iter().map(|m| m.fitness).sum::<f64>());
        trials.iter().for_each(|trials| state.trials.merge(trials));
        state.tried.extend(children.iter().map(|candidate| candidate.key));
        state.offered.clear();
        let rivals = state.survivors.drain(..).chain(members).collect();
        state.survivors = select::survivors(rivals, self.options.population);
        let summary = Generation {
            generation,
            best: state.survivors.first().map(|best| best.fitness),
            mean: (fit > 0).then(|| sum / fit as f64),
            strategies: children.len(),
            fit,
            rows: totals[0].len(),
            mean_size: children.iter().map(|c| c.size).sum::<usize>() as f64
                / children.len() as f64,
            families: state.survivors.iter().map(|m| &m.family).collect::<HashSet<_>>().len(),
        };
        state.generations.push(summary.clone());
        Ok(summary)
    }

    fn breed(&self, generation: usize) -> Result<Vec<Candidate>> {
        let (Self { options, state, .. }, mut given) = (self, Vec::new());
        if generation == 1 {
            given.clone_from(&options.starts);
            given.extend(Strategy::samples().map(Strategy::sample).collect::<Result<Vec<_>>>()?);
        }
        for source in &state.offered {
            given.push(Strategy::compile(source)?);
        }
        let given = given.iter().map(|strategy| admit(&self.split, strategy, options));
        let parents = state.survivors.par_iter().filter(|_| options.breeding);
        let parents = parents.map(|member| Genome::read(&Strategy::compile(&member.source)?, None));
        let parents = parents.collect::<Result<Vec<_>>>()?;
        let (has_volume, bar) = (self.split.market.bars().volume().is_some(), self.split.bar);
        Breeder { parents: &parents, tried: &state.tried, options, generation, has_volume, bar }
            .fill(given.collect::<Result<_>>()?)
    }
}

/// Refuses a strategy that could not take part.
fn admit(split: &HoldoutSplit, strategy: &Strategy, options: &EvolveOptions) -> Result<Candidate> {
    let rules = strategy.program().rules();
    if rules.enter_long.is_none() && rules.enter_short.is_none() {
        return Err(input!("{} has no entry rule, so it can never trade", strategy.name()));
    }
    split.check(strategy)?;
    let genome = Genome::read(strategy, None)?;
    Candidate::new(strategy.name(), &genome, genome.key(), options, split.bar)
        .map_err(|why| input!("{}: {why}", strategy.name()))
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Search");
        fields.field("bars", &self.split.bars).field("generations", &self.generations().len());
        fields.finish_non_exhaustive()
    }
}

impl Market {
    /// Searches for a strategy on the first 80% of the chosen bars, and tests it on the rest.
    pub fn evolve(&self, settings: &Settings, options: &EvolveOptions) -> Result<Evolution> {
        let mut search = Search::new(self, settings, options)?;
        while !search.is_done() {
            search.step()?;
        }
        search.finish()
    }
}
