//! Verifies the rows of a sweep.

use data::{Mention, message};
use dsl::space::RowSet;
use engine::Trace;
use reference::verify::{Backtest, Difference, Probe, Tie, same_totals};
use vm::record::Totals;

use crate::error::{Error, Result, input};
use crate::settings::Resolved;
use crate::{Market, Progress, Rows, Settings, Strategy};

/// A trace keeps every expression's value on every bar: 2 GB at this many.
const MAX_TRACED_VALUES: u64 = 1 << 29;

/// What [`Market::verify`] is to look at.
#[derive(Clone, Debug)]
pub struct VerifyOptions {
    /// The rows that both engines sweep, if there are two.
    pub rows: Rows,
    /// How many of them, evenly spread, are followed bar by bar.
    pub sample: u64,
    /// It gains a row for each that is followed or swept, on each engine.
    pub progress: Progress,
}

/// The result of [`Market::verify`]. It ends at the first disagreement.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    /// The rows whose totals were compared between two engines.
    pub swept: u64,
    /// The rows that were followed bar by bar, in row order unless one differed in the sweep.
    pub followed: Vec<Followed>,
    /// It is of the last row followed.
    pub disagreement: Option<Disagreement>,
}

/// One row, with the decisions that rounding settled in it.
#[derive(Clone, Debug)]
pub struct Followed {
    pub row: u64,
    pub params: Vec<f32>,
    pub ties: Vec<Tie>,
}

#[derive(Clone, Debug)]
pub struct Disagreement {
    /// Whose each of the difference's values is.
    pub between: [String; 2],
    pub difference: Difference,
}

impl Market {
    /// Holds this engine to the reference, and to the bits of `other`, which has the same bars.
    #[doc(hidden)]
    pub fn verify(
        &self,
        other: Option<&Market>,
        strategy: &Strategy,
        settings: &Settings,
        options: &VerifyOptions,
    ) -> Result<Verification> {
        let program = strategy.program();
        self.check_columns(strategy.name(), |column| program.reads(column))?;
        self.check_outside(program)?;
        let (settings, probe) = (settings.resolve(self.bars())?, Probe::new(program));
        let most_bars = MAX_TRACED_VALUES / probe.width().max(1) as u64;
        if u64::from(settings.terms.to) > most_bars {
            let (width, name) = (probe.width(), strategy.name());
            return Err(Error::from(message!(
                "the {width} expressions of {name} can be followed for at most {most_bars} bars; add ",
                Mention::example("to", most_bars)
            )));
        }
        let set = options.rows.resolve(strategy)?;
        let job = Job { strategy, settings, probe, set, progress: &options.progress };

        let mut verification = Verification::default();
        let mut odd_row = None;
        if let Some(other) = other {
            odd_row = job.sweep(self, other)?;
            verification.swept = odd_row.as_ref().map_or(job.set.count(), |(row, _)| row + 1);
        }
        let (count, sample) = (job.set.count(), options.sample.min(job.set.count()));
        let rows: Vec<u64> = match &odd_row {
            Some((row, _)) => vec![*row],
            None => (0..sample).map(|index| (2 * index + 1) * count / (2 * sample)).collect(),
        };
        for row in rows {
            let params = job.set.values(row..row + 1)?;
            let (ties, disagreement) = match job.follow(self, other, &params)? {
                Ok(ties) => (ties, odd_row.take().map(|(_, in_sweep)| in_sweep)),
                Err(disagreement) => (Vec::new(), Some(disagreement)),
            };
            verification.followed.push(Followed { row, params, ties });
            verification.disagreement = disagreement;
            if verification.disagreement.is_some() {
                break;
            }
        }
        Ok(verification)
    }
}

struct Job<'a> {
    strategy: &'a Strategy,
    settings: Resolved,
    probe: Probe<'a>,
    set: RowSet<'a>,
    progress: &'a Progress,
}

fn between(a: impl ToString, b: impl ToString) -> impl FnOnce(Difference) -> Disagreement {
    move |difference| Disagreement { between: [a.to_string(), b.to_string()], difference }
}

impl Job<'_> {
    /// The first row whose totals differ between two engines.
    fn sweep(&self, a: &Market, b: &Market) -> Result<Option<(u64, Disagreement)>> {
        let batch = a.batch_rows(&self.settings);
        for first in (0..self.set.count()).step_by(batch) {
            let end = self.set.count().min(first + batch as u64);
            let (values, count) = (self.set.values(first..end)?, (end - first) as usize);
            let (left, right) = (self.totals(a, &values, count)?, self.totals(b, &values, count)?);
            for (row, (left, right)) in (first..).zip(left.iter().zip(&right)) {
                if let Err(difference) = same_totals(left, right) {
                    return Ok(Some((
                        row,
                        between(a.engine().kind(), b.engine().kind())(difference),
                    )));
                }
            }
        }
        Ok(None)
    }

    fn totals(&self, market: &Market, values: &[f32], count: usize) -> Result<Vec<Totals>> {
        market.totals(self.strategy.program(), values, count, &self.settings, self.progress)
    }

    fn follow(
        &self,
        market: &Market,
        other: Option<&Market>,
        row: &[f32],
    ) -> Result<Result<Vec<Tie>, Disagreement>> {
        let Resolved { ref terms, warmup, .. } = self.settings;
        let backtest = Backtest { bars: market.bars(), row, terms, warmup };
        let trace = |market: &Market| -> Result<Trace> {
            let resident =
                market.resident().ok_or_else(|| input!("the reference cannot verify itself"))?;
            Ok(self.probe.trace(market.engine().runtime(), resident, backtest)?)
        };
        let (own, kind) = (trace(market)?, market.engine().kind());
        if let Some(other) = other
            && let Err(difference) = self.probe.identical(&own, &trace(other)?, backtest)
        {
            return Ok(Err(between(kind, other.engine().kind())(difference)));
        }
        // Keeping every value changes the plan, so a sweep's own is tried too.
        let swept = self.totals(market, row, 1)?[0];
        if let Err(difference) = same_totals(&own.totals, &swept) {
            return Ok(Err(between(format!("{kind}, followed"), format!("{kind}, swept"))(
                difference,
            )));
        }
        Ok(self.probe.faithful(&own, backtest).map_err(between(kind, "reference")))
    }
}
