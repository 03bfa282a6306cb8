//! What a sweep prints.

use serde::Serialize;
use warpsweep::{Metric, Metrics, Sweep};

use super::Job;
use crate::output::json::Object;
use crate::output::text;
use crate::timings::Trials;

/// The table's metrics, after the one that ranks.
const SHOWN: [Metric; 5] =
    [Metric::Sharpe, Metric::TotalReturn, Metric::MaxDrawdown, Metric::Trades, Metric::WinRate];

pub(super) struct Outcome<'a> {
    pub job: Job<'a>,
    pub sweep: Sweep,
    pub trials: Trials,
    pub buy_and_hold: Metrics,
}

#[derive(Serialize)]
pub(super) struct Json<'a> {
    engine: String,
    device: String,
    bars: usize,
    bars_per_year: f64,
    rows: u64,
    planned_rows: u64,
    seconds: f64,
    trials: &'a Trials,
    by: &'static str,
    buy_and_hold: Metrics,
    top: Vec<TopRow<'a>>,
}

#[derive(Serialize)]
struct TopRow<'a> {
    row: u64,
    params: Object<'a, f32>,
    metrics: Metrics,
}

impl Outcome<'_> {
    pub fn json(&self) -> Json<'_> {
        let Self { job, sweep, trials, buy_and_hold } = self;
        let names = job.strategy.params();
        let top = sweep.top.iter().map(|row| TopRow {
            row: row.index,
            params: Object::params(&names, &row.params),
            metrics: row.metrics,
        });
        Json {
            engine: job.market.engine().kind().to_string(),
            device: job.market.engine().name(),
            bars: sweep.bars.len(),
            bars_per_year: sweep.bars_per_year,
            rows: sweep.rows,
            planned_rows: sweep.planned_rows,
            seconds: trials.median(),
            trials,
            by: job.options.by.name(),
            buy_and_hold: *buy_and_hold,
            top: top.collect(),
        }
    }

    /// Why the ranking means nothing, if so.
    pub fn advice(&self) -> Option<String> {
        let options = self.job.options;
        if self.sweep.ranked_rows == 0 {
            return Some(format!(
                "no row has {} or more trades; lower --min-trades",
                options.min_trades
            ));
        }
        let best = self.sweep.top.first()?.metrics;
        (best.get(options.by).is_none() || best.ruined()).then(|| {
            format!(
                "every row is ruined or has no {}, so these are only the first rows",
                options.by
            )
        })
    }

    pub fn text(&self) -> String {
        let Self { job, sweep, trials, .. } = self;
        let (rows, seconds) = (sweep.rows as f64, trials.median());
        let median = match trials.0.len() {
            1 => String::new(),
            count => format!(" (median of {count})"),
        };
        format!(
            "{}: {}, ranked by {}\n{}\n\n{}\n\n{}\n{}{median}: {} backtests a second, {} bars a second",
            job.strategy.name(),
            text::counted(sweep.rows, "row"),
            job.options.by,
            text::window(job.market.bars(), &sweep.bars, sweep.bars_per_year),
            self.table(),
            text::engine(job.market.engine()),
            text::seconds(seconds),
            text::large(rows / seconds),
            text::large(rows * sweep.bars.len() as f64 / seconds),
        )
    }

    fn table(&self) -> String {
        let (names, by) = (self.job.strategy.params(), self.job.options.by);
        let shown: Vec<_> =
            [by].into_iter().chain(SHOWN.into_iter().filter(|&m| m != by)).collect();
        let line = |label: String, params: Vec<String>, metrics: &Metrics| {
            let metrics = shown.iter().map(|&metric| text::metric(metrics, metric));
            [label].into_iter().chain(params).chain(metrics).collect()
        };
        let top = self.sweep.top.iter().zip(1..).map(|(row, rank): (_, u64)| {
            let label =
                if row.metrics.ruined() { format!("{rank} (ruined)") } else { rank.to_string() };
            line(label, row.params.iter().map(f32::to_string).collect(), &row.metrics)
        });
        let holding =
            line("buy and hold".into(), vec![String::new(); names.len()], &self.buy_and_hold);
        let header =
            ["rank"].into_iter().chain(names).chain(shown.iter().map(|metric| metric.name()));
        text::table(header, 1, top.chain([holding]))
    }
}
