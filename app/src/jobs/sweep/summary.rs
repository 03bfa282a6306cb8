//! What a sweep prints.

use std::ops::Range;

use warpsweep::{Metric, Metrics, Row};

use super::Swept;
use crate::text;

/// A column's heading, and its figure for a row.
type Scoring = (&'static str, fn(&Row) -> Option<f64>);

/// The table's metrics, after the score.
const SHOWN: [Metric; 5] =
    [Metric::Sharpe, Metric::TotalReturn, Metric::MaxDrawdown, Metric::Trades, Metric::WinRate];

pub const NOT_OUT_OF_SAMPLE: &str = "This is not out of sample: every period had a say in the choice. \
                                 `host walkforward` tests on unseen bars.";

impl Swept {
    pub(super) fn summary(&self) -> String {
        let Self { study, sweep, .. } = self;
        let (options, markets) = (&study.options, study.backtest.markets());
        let ranked = (sweep.ranked_rows < sweep.rows).then(|| text::count(sweep.ranked_rows) + " ");
        let mut paragraphs = vec![
            format!(
                "{}: {}, {}ranked by {}\n{}{}\n{}",
                study.backtest.strategy.name(),
                text::counted(sweep.rows, "row"),
                ranked.unwrap_or_default(),
                options.ranking(markets.len()),
                self.instrument_name().map(|name| format!("{name}: ")).unwrap_or_default(),
                text::window(markets[self.instrument].bars(), &sweep.bars, sweep.bars_per_year),
                text::costs(study.backtest.settings.costs()),
            ),
            self.table(),
        ];
        paragraphs.extend(self.parts());
        paragraphs.push(self.speed());
        paragraphs.extend(self.verdict.as_ref().map(|verdict| text::verdict(&verdict.into())));
        paragraphs.join("\n\n")
    }

    fn speed(&self) -> String {
        let Self { study, sweep, repeats, .. } = self;
        let whole = (study.backtest.instruments.len() == 1).then_some(&sweep.bars);
        let windows: Vec<_> = whole.into_iter().chain(&sweep.parts).map(Range::len).collect();
        let (seconds, rows) = (repeats.median(), sweep.rows as f64);
        let median = (repeats.0.len() > 1).then(|| format!(" (median of {})", repeats.0.len()));
        format!(
            "{}\n{}{}: {} backtests a second, {} bars a second",
            text::engine(study.backtest.market().engine()),
            text::seconds(seconds),
            median.unwrap_or_default(),
            text::large(rows * windows.len() as f64 / seconds),
            text::large(rows * windows.iter().sum::<usize>() as f64 / seconds),
        )
    }

    /// The columns that say how a row's score came about, where no metric does.
    fn scoring(&self) -> Vec<Scoring> {
        let (by, folds) = (&self.study.options.by, self.study.options.folds);
        let mut columns: Vec<(_, fn(&Row) -> _)> = vec![("score", |row| row.score)];
        if folds.is_some() {
            columns.push(("mean", |row| Some(row.spread?.mean)));
            columns.push(("spread", |row| Some(row.spread?.deviation)));
        } else if self.instrument_name().is_some() {
            columns.push(("median", |row| Some(row.spread?.median)));
            columns.push(("worst", |row| Some(row.spread?.worst)));
        } else if by.metric().is_some() && !by.is_plateau() {
            columns.clear();
        }
        columns
    }

    fn shown(&self) -> Vec<Metric> {
        let by = self.study.options.by.metric();
        by.into_iter().chain(SHOWN.into_iter().filter(|&metric| Some(metric) != by)).collect()
    }

    fn table(&self) -> String {
        let (names, by) = (self.study.backtest.strategy.params(), &self.study.options.by);
        let (scoring, shown) = (self.scoring(), self.shown());
        let line = |label: String, own: Vec<String>, metrics: &Metrics| {
            let metrics = shown.iter().map(|&metric| text::metric(metrics, metric));
            [label].into_iter().chain(own).chain(metrics).collect()
        };
        let top = self.sweep.top.iter().zip(1..).map(|(row, rank): (_, u64)| {
            let label =
                if row.metrics.ruined() { format!("{rank} (ruined)") } else { rank.to_string() };
            let scores = scoring.iter().map(|(_, value)| text::score(by, value(row)));
            line(label, row.params.iter().map(f32::to_string).chain(scores).collect(), &row.metrics)
        });
        let blanks = vec![String::new(); names.len() + scoring.len()];
        let holding = line("buy and hold".into(), blanks, &self.buy_and_hold);
        let header = ["rank"].into_iter().chain(names).chain(scoring.iter().map(|column| column.0));
        text::table(header.chain(shown.iter().map(|metric| metric.name())), 1, top.chain([holding]))
    }

    /// The best row on each period or instrument.
    fn parts(&self) -> Option<String> {
        let best = self.sweep.best.as_ref().filter(|best| !best.parts.is_empty())?;
        let (shown, by_period) = (self.shown(), self.instrument_name().is_none());
        let lines =
            self.sweep.parts.iter().zip(&best.parts).enumerate().map(|(at, (bars, part))| {
                let label = if by_period {
                    format!("bars {bars:?}")
                } else {
                    self.study.backtest.names()[at].into()
                };
                [label]
                    .into_iter()
                    .chain(shown.iter().map(|&metric| text::metric(part, metric)))
                    .collect()
            });
        let header =
            ["the best row on"].into_iter().chain(shown.iter().map(|metric| metric.name()));
        let note = self.instrument_name().map_or(NOT_OUT_OF_SAMPLE.into(), |name| {
            format!("Each row shows its median instrument, which for the best row is {name}.")
        });
        Some(format!("{}\n{note}", text::table(header, 1, lines)))
    }
}
