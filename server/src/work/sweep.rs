//! A sweep, with its heat map and its verdict.

use warpsweep::support::Cells;
use warpsweep::{Error, Strategy};

use super::{Study, Work};
use crate::fault::{Result, fault};
use crate::jobs::Details;
use crate::wire::{Heat, Metrics, Outcome, Params, SweepRequest, SweepResult, TopRow};

const TOP_ROWS: usize = 5;
const MAX_TOP_ROWS: usize = 1_000;
const MAX_AXIS_VALUES: usize = 256;

impl Work<'_> {
    pub(super) fn sweep(&self, request: &SweepRequest) -> Result<Outcome> {
        let (job, top) = (self.job, request.top.unwrap_or(TOP_ROWS));
        if top > MAX_TOP_ROWS {
            return Err(
                fault!(Input, "expected at most {MAX_TOP_ROWS}, found {top}").of_option("top")
            );
        }
        let mut study = self.study(request.backtest(), &request.rows)?;
        study.options.top = top;
        let Study { ground, market, strategy, options, rows } = &study;
        let (settings, map) =
            (&ground.settings, request.map.iter().map(String::as_str).collect::<Vec<_>>());
        let cells = (!map.is_empty()).then(|| Cells::new(strategy, options, &map, MAX_AXIS_VALUES));
        let mut cells = cells.transpose()?;

        job.stage("sweeping", Some(*rows as f64));
        let sweep = market.sweep_each(strategy, settings, options, |batch| {
            cells.iter_mut().for_each(|cells| cells.add(batch, options));
            Ok::<_, Error>(())
        })?;
        if sweep.rows == 0 {
            return Err(Error::Cancelled.into());
        }
        if let Err(why) = sweep.winner(options) {
            job.warn(why);
        }
        let mut outcome = Outcome::Sweep(SweepResult {
            ranked: study.ranked(&sweep.bars, sweep.elapsed, sweep.rows),
            planned_rows: sweep.planned_rows,
            ranked_rows: sweep.ranked_rows,
            buy_and_hold: Metrics(ground.dataset.holding(settings, &sweep.bars)?.metrics),
            top: sweep.top.iter().map(|row| TopRow::new(strategy, row)).collect(),
            heat: cells.map(|cells| heat(strategy, cells)),
            verdict: None,
        });
        job.keep(
            &ground.dataset,
            Details::Sweep(strategy.clone(), settings.clone(), options.clone()),
        );

        if request.verdict.unwrap_or(true) && sweep.best.is_some() && !job.progress.is_cancelled() {
            job.publish(&outcome);
            job.stage("judging the best row", None);
            match (
                market.verdict(strategy, settings, options, &sweep, request.rows.seed),
                &mut outcome,
            ) {
                (Ok(verdict), Outcome::Sweep(result)) => {
                    result.verdict = Some(warpsweep::Verdict::from(&verdict).into())
                }
                (Ok(_) | Err(Error::Cancelled), _) => {}
                (Err(why), _) => job.warn(format_args!("there is no verdict: {why}")),
            }
        }
        Ok(outcome)
    }
}

/// Lists a param for every cell only if neither an axis nor one value gives it.
fn heat(strategy: &Strategy, cells: Cells) -> Heat {
    let (names, across) = (strategy.params(), cells.axes[0].len());
    let (mut fixed, mut varying) = (Vec::new(), std::collections::BTreeMap::new());
    for (place, &name) in names.iter().enumerate() {
        let values: Vec<_> =
            (0..cells.scores.len()).map(|cell| Some(cells.row(cell)?[place])).collect();
        let Some(&first) = values.iter().flatten().next() else { continue };
        let axis = cells.places.iter().position(|&mapped| mapped == place);
        let implied = |cell: usize| {
            axis.map_or(first, |axis| cells.axes[axis][[cell % across, cell / across][axis]])
        };
        if values
            .iter()
            .enumerate()
            .any(|(cell, value)| value.is_some_and(|value| value != implied(cell)))
        {
            varying.insert(name.into(), values);
        } else if axis.is_none() {
            fixed.push((name.into(), first));
        }
    }
    let params = cells.places.iter().map(|&place| names[place].into()).collect();
    Heat { params, axes: cells.axes, scores: cells.scores, fixed: Params(fixed), varying }
}
