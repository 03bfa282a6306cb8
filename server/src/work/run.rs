//! One backtest.

use std::time::Instant;

use warpsweep::support::charts;
use warpsweep::support::words::thousands;

use super::{Ground, Work, compile};
use crate::account::Account;
use crate::fault::Result;
use crate::jobs::Details;
use crate::wire::{Bins, Metrics, Outcome, Params, RunRequest, RunResult, facts};

const MAX_PLOTS: usize = 8;

impl Work<'_> {
    pub(super) fn run(&self, request: &RunRequest) -> Result<Outcome> {
        let (job, backtest) = (self.job, request.backtest());
        let strategy = compile(backtest)?;
        strategy.row()?;
        let ground = self.ground(backtest.data, backtest.settings)?;
        let Ground { dataset, settings } = &ground;
        let (market, start) = (&dataset.running, Instant::now());
        job.stage("running", None);
        let run = market.run(&strategy, settings)?;
        let measured = ground.measured(market, &run.bars, start.elapsed());

        if run.metrics.size_clipped() {
            job.warn("an order's `size` was outside 0..1, and was clipped");
        }
        if run.warmup >= run.bars.end - 1 {
            let warmup = thousands(run.warmup as u64);
            job.warn(format_args!(
                "the warm-up lasts until bar {warmup}, which leaves none to trade on"
            ));
        }
        if strategy.program().plots().len() > MAX_PLOTS {
            job.warn(format_args!("only the first {MAX_PLOTS} plots are drawn"));
        }
        // A plot changes no result, so one that cannot be drawn takes none away.
        let plots = market.plots(&strategy, settings, &run, MAX_PLOTS).map_err(|why| job.warn(why));
        let holding = dataset.holding(settings, &run.bars)?;
        let mut outcome = Outcome::Run(RunResult {
            measured,
            params: Params::new(&strategy, &run.params),
            warmup: run.warmup,
            metrics: Metrics(run.metrics),
            buy_and_hold: Metrics(holding.metrics),
            pnl: Bins::of(run.trades.iter().map(|trade| trade.pnl)),
            months: charts::months(
                dataset.bars.calendar(),
                &dataset.bars.time()[run.bars.clone()],
                &run.equity,
            ),
            robustness: None,
        });

        let examined = request.verdict.unwrap_or(true).then(|| run.clone());
        let account =
            Account::new(run.bars, (run.equity, run.trades), holding, plots.unwrap_or_default());
        job.keep(dataset, Details::Account(account));
        if let Some(run) = examined.filter(|_| !job.progress.is_cancelled()) {
            job.publish(&outcome);
            job.stage("examining the run", None);
            let points = market.robustness(&strategy, settings, &run, 0)?.points();
            if let Outcome::Run(result) = &mut outcome {
                result.robustness = Some(facts(points));
            }
        }
        Ok(outcome)
    }
}
