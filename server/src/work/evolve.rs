//! A search, which shows itself after each generation.

use std::time::Instant;

use warpsweep::support::defaults::{CLAUDE_CALLS, CLAUDE_EVERY};
use warpsweep::{Claude, Error, EvolveOptions, Run, Search, Strategy};

use super::Work;
use crate::account::Account;
use crate::fault::{Result, fault};
use crate::jobs::Details;
use crate::wire::{
    EvolveRequest, EvolveResult, Metrics, Outcome, Params, Span, Survivor, Tested, Winner,
};

const SHOWN_SURVIVORS: usize = 50;

fn options(request: &EvolveRequest) -> Result<EvolveOptions> {
    let mut options = EvolveOptions::default();
    options.population = request.population.unwrap_or(options.population);
    options.generations = request.generations.unwrap_or(options.generations);
    options.rows_each = request.rows_each.unwrap_or(options.rows_each);
    options.periods = request.periods.unwrap_or(options.periods);
    options.min_trades = request.min_trades.unwrap_or(options.min_trades);
    options.seed = request.seed.unwrap_or(options.seed);
    for (source, number) in request.starts.iter().zip(1..) {
        options.starts.push(Strategy::named(&format!("start {number}"), source)?);
    }
    options.validate()?;
    if request.claude_every == Some(0) {
        return Err(
            fault!(Input, "expected 1 or more generations, found 0").of_option("claude_every")
        );
    }
    Ok(options)
}

impl Work<'_> {
    pub(super) fn evolve(&self, request: &EvolveRequest) -> Result<Outcome> {
        let (job, mut options) = (self.job, options(request)?);
        options.progress = job.progress.clone();
        let claude = request.claude.then(|| self.claude()).transpose()?;
        let ground = self.ground(&request.data, &request.settings)?;
        let (market, window, start) = (self.sweeping(&ground)?, ground.window()?, Instant::now());
        let so_far = |search: &Search| EvolveResult {
            measured: ground.measured(&market, &window, start.elapsed()),
            generations: search.generations().iter().map(Into::into).collect(),
            survivors: (search.survivors().take(SHOWN_SURVIVORS))
                .map(|(source, family, size, fitness)| Survivor {
                    source: source.into(),
                    family: family.into(),
                    size,
                    fitness,
                })
                .collect(),
            best: None,
            search: None,
            holdout: None,
            verdict: None,
            claude: claude.as_ref().map(|claude| claude.spent().into()).unwrap_or_default(),
        };

        let (mut search, mut adviser) =
            (Search::new(&market, &ground.settings, &options)?, claude.as_ref());
        while !search.is_done() && !job.progress.is_cancelled() {
            adviser = adviser.filter(|claude| self.consult(&mut search, claude, request));
            let (done, all) = (search.generations().len(), options.generations);
            let left = ((all - done) * options.periods) as f64
                * (options.population * options.rows_each) as f64;
            job.stage(
                format!("generation {} of {all}", done + 1),
                Some(job.progress.rows() + left),
            );
            match search.step() {
                Err(Error::Cancelled) => break,
                generation => _ = generation?,
            }
            job.publish(&Outcome::Evolve(so_far(&search)));
        }

        job.stage("testing on the holdout", None);
        let (result, found) = (so_far(&search), search.finish()?);
        let tested = |run: &Run, holding| Tested {
            span: Span::new(market.bars(), &run.bars),
            metrics: Metrics(run.metrics),
            buy_and_hold: Metrics(holding),
        };
        let result = EvolveResult {
            best: Some(Winner {
                source: found.strategy.source().into(),
                params: Params::new(&found.strategy, &found.search.params),
                fitness: found.fitness,
                size: found.size,
            }),
            search: Some(tested(&found.search, found.search_buy_and_hold)),
            holdout: Some(tested(&found.holdout, found.holdout_buy_and_hold)),
            verdict: Some(found.verdict().into()),
            ..result
        };
        let Run { bars, equity, trades, .. } = found.holdout;
        let holding = ground.dataset.holding(&ground.settings, &bars)?;
        job.keep(
            &ground.dataset,
            Details::Account(Account::new(bars, (equity, trades), holding, Vec::new())),
        );
        Ok(Outcome::Evolve(result))
    }

    /// Whether Claude is worth asking again. No fault of its ends the search.
    fn consult(&self, search: &mut Search, claude: &Claude, request: &EvolveRequest) -> bool {
        self.job.stage("asking Claude", None);
        let every = request.claude_every.unwrap_or(CLAUDE_EVERY);
        let advice = search.consult(claude, every, request.claude_calls.unwrap_or(CLAUDE_CALLS));
        let Some(fault) = advice.and_then(|advice| advice.fault) else { return true };
        if !self.job.progress.is_cancelled() {
            let after = if fault.is_lasting() { ". The search goes on without Claude" } else { "" };
            self.job.warn(format_args!("{fault}{after}"));
        }
        !fault.is_lasting()
    }
}
