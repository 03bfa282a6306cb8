//! The walk-forward and the permutation test.

use std::time::Instant;

use warpsweep::support::defaults::SHUFFLES;
use warpsweep::{Split, WalkOptions};

use super::{Study, Work};
use crate::account::Account;
use crate::fault::{Result, fault, reworded};
use crate::jobs::Details;
use crate::wire::{
    Bins, Fold, Metrics, Outcome, Params, PermuteRequest, PermuteResult, Span, TopRow, WalkRequest,
    WalkResult, parsed,
};

fn walk_options(request: &WalkRequest) -> Result<WalkOptions> {
    let mut options = WalkOptions::default();
    options.split =
        match (request.folds, parsed("train", &request.train)?, parsed("test", &request.test)?) {
            (folds, None, None) => folds.map_or(options.split, Split::Folds),
            (None, Some(train), Some(test)) => Split::Lengths { train, test },
            _ => return Err(fault!(Input, "expected either `folds`, or both `train` and `test`")),
        };
    options.gap = parsed("gap", &request.gap)?.unwrap_or(options.gap);
    options.anchored = request.anchored;
    Ok(options)
}

impl Work<'_> {
    pub(super) fn walkforward(&self, request: &WalkRequest) -> Result<Outcome> {
        let (walk, study) =
            (walk_options(request)?, self.study(request.backtest(), &request.rows)?);
        let Study { ground, market, strategy, options, rows } = &study;
        let (bars, start) = (market.bars(), Instant::now());
        let folds = walk.windows(bars, ground.window()?)?.len();
        self.job.stage("walking forward", Some(*rows as f64 * folds as f64));
        let walked = market.walkforward(strategy, &ground.settings, options, &walk)?;

        let fold = |warpsweep::Fold { train, test, choice, .. }: &warpsweep::Fold| {
            let chosen = choice.as_ref().ok();
            Fold {
                train: Span::new(bars, train),
                test: Span::new(bars, test),
                params: chosen.map(|choice| Params::new(strategy, &choice.params)),
                in_sample: chosen.map(|choice| Metrics(choice.in_sample)),
                out_of_sample: chosen.map(|choice| Metrics(choice.out_of_sample)),
                why_flat: choice.as_ref().err().map(|why| reworded(why).0),
            }
        };
        let result = WalkResult {
            ranked: study.ranked(&walked.bars, start.elapsed(), *rows),
            folds: walked.folds.iter().map(fold).collect(),
            out_of_sample: Metrics(walked.out_of_sample),
            buy_and_hold: Metrics(walked.buy_and_hold),
            efficiency: walked.efficiency,
            psr: walked.psr,
            verdict: walked.verdict().into(),
        };
        let holding = ground.dataset.holding(&ground.settings, &walked.bars)?;
        let account =
            Account::new(walked.bars, (walked.equity, walked.trades), holding, Vec::new());
        self.job.keep(&ground.dataset, Details::Account(account));
        Ok(Outcome::Walkforward(result))
    }

    pub(super) fn permute(&self, request: &PermuteRequest) -> Result<Outcome> {
        let study = self.study(request.backtest(), &request.rows)?;
        let Study { ground, market, strategy, options, rows } = &study;
        let (shuffles, start) = (request.shuffles.unwrap_or(SHUFFLES), Instant::now());
        self.job.stage("shuffling", Some(*rows as f64 * (shuffles as f64 + 1.0)));
        let test =
            market.permute(strategy, &ground.settings, options, shuffles, request.rows.seed)?;
        Ok(Outcome::Permute(PermuteResult {
            ranked: study.ranked(&test.bars, start.elapsed(), test.rows),
            shuffles: test.scores.len(),
            as_good: test.as_good,
            p_value: test.p_value,
            best: TopRow::new(strategy, &test.best),
            histogram: Bins::of(test.scores.iter().copied().flatten()),
            verdict: test.verdict().into(),
        }))
    }
}
