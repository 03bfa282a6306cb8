//! What a sweep tries and how it ranks.

use data::{Mention, Message, message};

use super::plateau::Plateau;
use super::{Filter, Objective, Row, Rows, Sweep};
use crate::{Progress, Result, Strategy};

/// The most instruments that a message names.
const MAX_LISTED: usize = 20;

/// What a sweep tries and how it ranks. Start from `default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepOptions {
    /// The grid by default.
    pub rows: Rows,
    /// What to rank by: the Sharpe ratio by default.
    pub by: Objective,
    /// How many of the best rows to keep: 10 by default.
    pub top: usize,
    /// Rows with fewer trades are not ranked.
    pub min_trades: u32,
    /// Rows that fail it are not ranked.
    pub filter: Option<Filter>,
    /// Cuts the bars into so many periods, and ranks a row by its mean score on them less their
    /// deviation. Every period has a say in the choice, so none is out of sample.
    pub folds: Option<usize>,
    /// Keep a clone to watch the sweep, or to cancel it.
    pub progress: Progress,
}

impl Default for SweepOptions {
    fn default() -> Self {
        let (rows, by, progress) = Default::default();
        Self { rows, by, top: 10, min_trades: 0, filter: None, folds: None, progress }
    }
}

impl SweepOptions {
    /// Whether a backtest traded enough and passes the filter.
    #[inline]
    pub(crate) fn admits(&self, metrics: &crate::Metrics) -> bool {
        metrics.trades() >= self.min_trades
            && self.filter.as_ref().is_none_or(|f| f.passes(metrics))
    }

    /// Checks what can be checked without the bars.
    pub fn validate(&self, strategy: &Strategy) -> Result<()> {
        if self.by.is_plateau() { Plateau::check(strategy, &self.rows) } else { Ok(()) }
    }

    /// What the rows of a sweep on so many markets are ranked by, in words.
    #[doc(hidden)]
    pub fn ranking(&self, markets: usize) -> String {
        let (by, less) = (self.by.alone(), if self.by.lowest_wins() { "plus" } else { "less" });
        let own = match (self.folds, markets) {
            (Some(folds), _) => format!("the mean of {by} over {folds} periods {less} its spread"),
            (None, 2..) => {
                format!("the midpoint of median and worst {by} on {markets} instruments")
            }
            (None, _) => by.to_string(),
        };
        if self.by.is_plateau() {
            format!("{own}, averaged with each row's neighbours")
        } else {
            own
        }
    }
}

impl Sweep {
    /// The best row if it is worth choosing, or else why none is. `options` are the sweep's own.
    pub fn winner(&self, options: &SweepOptions) -> Result<&Row> {
        self.best.as_ref().ok_or_else(|| self.why_no_winner(options).into())
    }

    pub(crate) fn why_no_winner(&self, options: &SweepOptions) -> Message {
        let (by, least) = (options.by.alone(), options.min_trades);
        let lower = message!("lower ", Mention::named("min_trades"));
        let loosen = message!("loosen ", Mention::named("where"));
        let markets = if options.folds.is_some() { 1 } else { self.parts.len().max(1) };
        match (&options.filter, self.parts.len()) {
            _ if self.idle_markets.len() == markets => message!(
                "no row made a trade; check the entry rules, and that the warm-up leaves bars to \
                 trade on"
            ),
            _ if !self.idle_markets.is_empty() && (self.ranked_rows > 0 || least > 0) => {
                let (count, listed) = (self.idle_markets.len(), self.listed_idle_markets());
                message!(
                    "no row has a score on every instrument, as none made a trade on {count} of \
                     the {markets} (in the order given: {listed}); leave those out"
                )
            }
            (_, 0) if self.ranked_rows > 0 => message!("every row is ruined or has no {by}"),
            (_, parts) if self.ranked_rows > 0 => {
                message!("every row is ruined or has no {by} on at least one of the {parts} parts")
            }
            (None, _) => message!("no row has {least} or more trades; ", lower),
            (Some(filter), _) if least == 0 => message!("no row passes `{filter}`; ", loosen),
            (Some(filter), _) => message!(
                "no row passes `{filter}` with {least} or more trades; ",
                loosen,
                " or ",
                lower
            ),
        }
    }

    fn listed_idle_markets(&self) -> String {
        let numbers = self.idle_markets.iter().map(|market| (market + 1).to_string());
        let more = (self.idle_markets.len() > MAX_LISTED).then(|| "...".into());
        numbers.take(MAX_LISTED).chain(more).collect::<Vec<_>>().join(", ")
    }
}
