//! The page of a search.

use serde_json::Value;

use super::table::{self, columns, metric_cells, metric_columns, row_text};
use super::{Body, Report, Section, span};
use crate::charts::seconds;
use crate::error::{Result, input};
use crate::{Evolution, EvolveOptions, Metrics, Run};

const MAX_GENERATIONS: usize = 100;

impl Report<'_> {
    /// The page of a search with these `options`. The report's strategy should be its winner.
    pub fn evolution(&self, options: &EvolveOptions, found: &Evolution) -> Result<String> {
        let (name, market) = &self.markets[0];
        let Evolution { search, holdout, generations, .. } = found;
        let Some(time) = market.bars().time().get(..holdout.bars.end) else {
            return Err(input!("a report needs the bars that its result came from"));
        };
        let mut heads = columns(&[("bars", "text"), ("from", "time"), ("to", "time")]);
        heads.extend(metric_columns());
        let line = |(label, run, metrics): (&str, &Run, &Metrics)| {
            let ends = [run.bars.start, run.bars.end - 1].map(|bar| seconds(time[bar]).into());
            [label.into()].into_iter().chain(ends).chain(metric_cells(metrics)).collect()
        };
        let lines = [
            ("search", search, &search.metrics),
            ("holdout", holdout, &holdout.metrics),
            ("search, holding", search, &found.search_buy_and_hold),
            ("holdout, holding", holdout, &found.holdout_buy_and_hold),
        ];
        let note = "The winner was chosen on the search's bars, so only the holdout tests it.";
        let both = table::table(heads, lines.into_iter().map(line));
        let mut sections = vec![Section::new("Search and holdout", note, both)];
        let row = row_text(self.strategy, &holdout.params);
        sections.extend(self.account(market, &holdout.into(), "The holdout", &row)?);

        let heads = columns(&[
            ("generation", "count"),
            ("best fitness", "ratio"),
            ("mean fitness", "ratio"),
            ("with a fitness", "count"),
            ("mean size", "ratio"),
            ("families", "count"),
        ]);
        let listed =
            generations.iter().rev().step_by(generations.len().div_ceil(MAX_GENERATIONS).max(1));
        let rows = listed.rev().map(|g| -> Vec<Value> {
            let (best, mean, size) = (g.best.into(), g.mean.into(), g.mean_size.into());
            vec![g.generation.into(), best, mean, g.fit.into(), size, g.families.into()]
        });
        let note = "Fitness is the median row's Sharpe ratio in standard errors, less penalties.";
        sections.push(Section::new("Generations", note, table::table(heads, rows)));
        self.page(Body {
            kind: "Evolution",
            subtitle: format!(
                "{} strategies on {name}, tested on {}",
                dsl::words::thousands(found.strategies as u64),
                span(market.bars(), &holdout.bars)
            ),
            verdict: Some(found.verdict()),
            sections,
            choices: vec![
                ("population", options.population.to_string()),
                ("generations", generations.len().to_string()),
                ("rows each", options.rows_each.to_string()),
                ("periods", options.periods.to_string()),
                ("least trades", options.min_trades.to_string()),
                ("seed", options.seed.to_string()),
            ],
        })
    }
}
