//! The sections that show one account: its figures, its charts and its trades.

use std::ops::Range;

use dsl::words::thousands;
use serde_json::{Value, json};

use super::table::{self, columns, row_text};
use super::{Body, Report, Section, span};
use crate::charts::{self, Columns, MAX_MARKED_TRADES, seconds};
use crate::error::{Result, input};
use crate::plots::Plot;
use crate::{Bars, Market, Metrics, Robustness, Run, Trade};

/// About two a pixel, which leaves some room to zoom.
const COLUMNS: usize = 2_000;
const MAX_LISTED_TRADES: usize = 200;
/// More would take the page past its size.
const MAX_PLOTS: usize = 4;

/// An equity curve with its trades.
pub(super) struct Account<'a> {
    pub bars: Range<usize>,
    pub equity: &'a [f64],
    pub trades: &'a [Trade],
    pub metrics: &'a Metrics,
    /// What it is compared with, in place of a backtest of buying and holding.
    pub holding: Option<(&'a [f64], &'a Metrics)>,
}

impl<'a> From<&'a Run> for Account<'a> {
    fn from(run: &'a Run) -> Self {
        let Run { bars, equity, trades, metrics, .. } = run;
        Self { bars: bars.clone(), equity, trades, metrics, holding: None }
    }
}

impl Report<'_> {
    /// The page of one backtest, with what [`Market::robustness`] made of it.
    pub fn run(&self, run: &Run, robustness: Option<&Robustness>) -> Result<String> {
        let (name, market) = &self.markets[0];
        let mut sections = self.account(market, &run.into(), "Results", "")?;
        // Under the prices, and above the months.
        let place = sections.len() - 1;
        sections.splice(place..place, self.plots(market, run)?);
        if let Some(robustness) = robustness {
            let facts = json!({"kind": "facts", "facts": robustness.points()});
            sections.insert(1, Section::new("How far to trust it", "", facts));
        }
        sections.extend(trade_list(market.bars(), &run.trades));
        let row = row_text(self.strategy, &run.params);
        self.page(Body {
            kind: "Backtest",
            subtitle: format!("{name}: {}", span(market.bars(), &run.bars)),
            verdict: None,
            sections,
            choices: (!row.is_empty()).then_some(("params", row)).into_iter().collect(),
        })
    }

    fn plots(&self, market: &Market, run: &Run) -> Result<Vec<Section>> {
        let all = self.strategy.program().plots().len();
        let chart = Columns::new(market.bars(), run.bars.clone(), COLUMNS);
        let section = |(index, Plot { label, first, values }): (usize, Plot)| {
            let title = format!("Plot: {}", dsl::words::clip(&label));
            let mut note = match index + 1 == MAX_PLOTS && all > MAX_PLOTS {
                true => format!("Only the first {MAX_PLOTS} of {all} plots are drawn. "),
                false => String::new(),
            };
            if values.is_empty() {
                note += "It is not formed on any of these bars.";
                return Section::new(&title, note, json!({"kind": "facts", "facts": []}));
            }
            let lines = chart.lines(first, &[&values]);
            Section::new(&title, note, json!({"kind": "plot", "lines": lines}))
        };
        let plots = market.plots(self.strategy, self.settings, run, MAX_PLOTS)?;
        Ok(plots.into_iter().enumerate().map(section).collect())
    }

    /// The figures under `title` and `note`, and then the charts.
    pub(super) fn account(
        &self,
        market: &Market,
        account: &Account,
        title: &str,
        note: &str,
    ) -> Result<Vec<Section>> {
        let Account { bars: window, equity, trades, metrics, holding } = account;
        let bars = market.bars();
        let Some(time) = bars.time().get(window.clone()) else {
            return Err(input!("a report needs the bars that its result came from"));
        };
        let run;
        let (held_equity, held_metrics) = match *holding {
            Some(given) => given,
            None => {
                run = market.run_holding(self.settings, window)?;
                (&run.equity[..], &run.metrics)
            }
        };

        let chart = Columns::new(bars, window.clone(), COLUMNS);
        let worth = chart.lines(window.start, &[equity, held_equity]);
        let [own, held] = [*equity, held_equity].map(charts::drawdown);
        let falls = chart.lines(window.start, &[&own, &held]);
        let (candles, marks) = (chart.candles(), charts::marks(bars, trades));
        let marked = (trades.len() > MAX_MARKED_TRADES).then(|| {
            let (some, all) = (MAX_MARKED_TRADES as u64, trades.len() as u64);
            format!(" The {} largest of {} trades are marked.", thousands(some), thousands(all))
        });
        let zooming = "Drag across a chart to zoom, and double-click to go back.";
        Ok(vec![
            Section::new(title, note, table::figures(metrics, held_metrics)),
            Section::new("Equity", zooming, json!({"kind": "equity", "lines": worth})),
            Section::new("Drawdown", "", json!({"kind": "drawdown", "lines": falls})),
            Section::new(
                "Price and trades",
                format!(
                    "A triangle is an entry, up for a long. A dot is an exit.{}",
                    marked.unwrap_or_default()
                ),
                json!({"kind": "price", "candles": candles, "trades": marks}),
            ),
            Section::new(
                "Monthly returns",
                "",
                json!({"kind": "months", "months": charts::months(bars.calendar(), time, equity)}),
            ),
        ])
    }
}

fn trade_list(bars: &Bars, trades: &[Trade]) -> Option<Section> {
    trades.first()?;
    let columns = columns(&[
        ("side", "text"),
        ("entered", "time"),
        ("left", "time"),
        ("reason", "text"),
        ("entry", "price"),
        ("exit", "price"),
        ("best", "percent"),
        ("worst", "percent"),
        ("pnl", "profit"),
    ]);
    let row = |trade: &Trade| -> Vec<Value> {
        let (time, excursion) =
            (|bar: usize| seconds(bars.time()[bar]).into(), trade.excursion(bars));
        let numbers =
            [trade.entry_price, trade.exit_price, excursion.mfe, excursion.mae, trade.pnl];
        let (side, reason) = (trade.side.name().into(), trade.reason.name().into());
        let labels = [side, time(trade.entry_bar), time(trade.exit_bar), reason];
        labels.into_iter().chain(numbers.map(Value::from)).collect()
    };
    let mut note = "Best and worst are how far the price went for and against each.".to_owned();
    if trades.len() > MAX_LISTED_TRADES {
        note += &format!(
            " These are the {MAX_LISTED_TRADES} largest of {}.",
            thousands(trades.len() as u64)
        );
    }
    let rows = charts::largest(trades, MAX_LISTED_TRADES).into_iter().map(row);
    Some(Section::new("Trades", note, table::table(columns, rows)))
}
