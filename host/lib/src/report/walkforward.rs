//! The pages of a walk-forward, and of all three tests together.

use dsl::words::thousands;
use serde_json::{Value, json};

use super::backtest::Account;
use super::studies::{MAX_LISTED, first_of, shuffled_scores, times};
use super::table::{self, columns, param_cells, param_columns, row_text, score_format};
use super::{Body, Report, Section, label, span};
use crate::{Fold, Market, Metric, Result, SweepOptions, Validation, Verdict, WalkForward};

impl Report<'_> {
    /// The page of a walk-forward whose sweeps had these `options`.
    pub fn walkforward(&self, options: &SweepOptions, walk: &WalkForward) -> Result<String> {
        let (name, market) = &self.markets[0];
        let (folds, tested) = (walk.folds.len(), span(market.bars(), &walk.bars));
        self.page(Body {
            kind: "Walk-forward",
            subtitle: format!("{folds} folds on {name}, tested on {tested}"),
            verdict: Some(walk.verdict()),
            sections: self.walked(market, options, walk)?,
            choices: self.choices(options)?,
        })
    }

    /// The page of a validation whose sweeps had these `options`.
    pub fn validation(&self, options: &SweepOptions, found: &Validation) -> Result<String> {
        let (name, market) = &self.markets[0];
        let Validation { sweep, sweep_verdict, walk, permutation } = found;
        let said = |title, Verdict { headline, points, .. }| {
            Section::new(title, headline, json!({"kind": "facts", "facts": points}))
        };
        let mut sections =
            vec![said("The sweep", sweep_verdict.into()), self.top_rows(options, sweep)];
        sections.extend(self.heat_maps(market, options, &permutation.best)?);
        sections.push(said("The walk-forward", walk.verdict()));
        sections.extend(self.walked(market, options, walk)?);
        sections.push(said("The permutation test", permutation.verdict()));
        sections.extend(shuffled_scores(permutation));
        let (rows, bars) = (thousands(sweep.rows), span(market.bars(), &sweep.bars));
        self.page(Body {
            kind: "Validation",
            subtitle: format!("{rows} rows on {name}: {bars}"),
            verdict: Some(found.verdict()),
            sections,
            choices: self.choices(options)?,
        })
    }

    fn walked(
        &self,
        market: &Market,
        options: &SweepOptions,
        walk: &WalkForward,
    ) -> Result<Vec<Section>> {
        let WalkForward { bars, equity, trades, out_of_sample: metrics, next, .. } = walk;
        let holding = Some((&walk.holding_equity[..], &walk.buy_and_hold));
        let account = Account { bars: bars.clone(), equity, trades, metrics, holding };
        let note = "The test windows joined into one account.";
        let mut sections = self.account(market, &account, "Out of sample", note)?;
        let row = Some(row_text(self.strategy, &next.params)).filter(|row| !row.is_empty());
        let next = row.map(|row| {
            let how = if next.in_sample.is_ok() { "chosen on" } else { "kept, as none won on" };
            let facts = [("params", row), (how, span(market.bars(), &next.train))];
            let block = json!({"kind": "facts", "facts": facts});
            Section::new("The row to trade next", "Nothing has tested this choice.", block)
        });
        sections.splice(1..1, self.folds(market, options, &walk.folds).into_iter().chain(next));
        Ok(sections)
    }

    fn folds(&self, market: &Market, options: &SweepOptions, folds: &[Fold]) -> [Section; 2] {
        let (by, format) = (options.by.alone(), score_format(&options.by));
        let listed = || folds.iter().take(MAX_LISTED);
        let gain =
            |fold: &Fold| fold.traded.as_ref().and(fold.out_of_sample.get(Metric::TotalReturn));
        let lanes = listed().map(|fold| {
            json!({"train": times(market, &fold.train), "test": times(market, &fold.test), "gain": gain(fold)})
        });
        let mut heads = columns(&[("fold", "count"), ("tested from", "time")]);
        heads.extend(param_columns(self.strategy));
        heads.extend(columns(&[
            ("training score", format),
            ("test score", format),
            ("test return", "percent"),
            ("test trades", "count"),
        ]));
        let rows = listed().zip(1u32..).map(|(fold, number)| {
            let mut row = vec![number.into(), times(market, &fold.test)[0].into()];
            if let Some(params) = &fold.traded {
                row.extend(param_cells(params));
                let trained =
                    fold.choice.as_ref().ok().and_then(|choice| by.score(&choice.in_sample));
                row.extend([trained, by.score(&fold.out_of_sample), gain(fold)].map(Value::from));
                row.push(fold.out_of_sample.trades().into());
            }
            row
        });
        let lanes = json!({"kind": "folds", "folds": lanes.collect::<Vec<_>>()});
        let more = first_of(folds.len());
        let (chart, scores) = (
            format!("Each row was chosen on the grey bars, and traded on the coloured ones.{more}"),
            format!(
                "The scores are {}. A fold with no training score kept the last row, if there was one.{more}",
                label(&by.to_string())
            ),
        );
        [
            Section::new("Folds", chart, lanes),
            Section::new("Chosen rows", scores, table::table(heads, rows)),
        ]
    }
}
