//! `host check`

use dsl::limits::MAX_ROWS;
use dsl::space::SpaceError;
use dsl::words::amount;
use serde::Serialize;

use super::explain::{self, Step};
use crate::args::{RangeArgs, StrategyArg};
use crate::console;
use crate::failure::Result;
use crate::output::text;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    strategy: StrategyArg,
    #[command(flatten)]
    params: RangeArgs,
    /// Show what rows share, what each row computes, and what is computed bar by bar
    #[arg(long, help_heading = "Output")]
    explain: bool,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    strategy: &'a str,
    params: Vec<Param<'a>>,
    /// Before `require`.
    grid: f64,
    /// After it; absent for a grid that is too large to sweep.
    rows: Option<u64>,
    /// Of the row that `run` would use.
    warmup: u32,
    /// Inputs and longer bars can make it longer.
    warmup_depends_on_bars: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Vec<Step>>,
}

#[derive(Serialize)]
struct Param<'a> {
    name: &'a str,
    default: f32,
    lo: Option<f64>,
    hi: Option<f64>,
    step: Option<f64>,
    values: u64,
}

impl Args {
    pub fn run(self) -> Result {
        let strategy = self.strategy.load(self.params.overrides())?;
        let (program, space) = (strategy.program(), strategy.space()?);
        let rows = match space.grid() {
            Ok(grid) => Some(grid.count()),
            Err(SpaceError::GridTooLarge(_)) => None,
            Err(refusal @ SpaceError::NoRowLeft { .. }) => {
                console::warn(refusal);
                Some(0)
            }
            Err(refusal) => return Err(warpsweep::Error::from(refusal).into()),
        };
        if let Err(refusal) = space.row() {
            console::warn(format_args!("`run` would refuse this row: {refusal}"));
        }
        let shape = space.grid_shape();
        let params = strategy.params().into_iter().enumerate().map(|(place, name)| {
            let range = space.ranges()[place];
            Param {
                name,
                default: space.defaults()[place],
                lo: range.map(|range| range.lo),
                hi: range.map(|range| range.hi),
                step: range.and_then(|range| range.step),
                values: shape[place],
            }
        });
        let grid = space.grid_size();
        let report = Report {
            strategy: strategy.name(),
            params: params.collect(),
            grid,
            rows,
            warmup: program.warmup(space.defaults()),
            warmup_depends_on_bars: program.warmup_needs_bars(),
            explain: self
                .explain
                .then(|| explain::steps(program, &shape, rows.map_or(grid, |n| n.max(1) as f64))),
        };
        if self.json { console::print_json(&report) } else { console::print(report.text()) }
    }
}

impl Report<'_> {
    fn text(&self) -> String {
        let mut parts = vec![format!("{} compiles.", self.strategy)];
        if !self.params.is_empty() {
            let cell = |value: Option<f64>| value.map_or("-".into(), |value| value.to_string());
            let rows = self.params.iter().map(|param| {
                let Param { name, default, lo, hi, step, values } = *param;
                vec![
                    name.into(),
                    default.to_string(),
                    cell(lo),
                    cell(hi),
                    cell(step),
                    text::count(values),
                ]
            });
            parts.push(text::table(["param", "default", "lo", "hi", "step", "values"], 1, rows));
        }
        let grid = match self.rows {
            Some(rows) if rows as f64 == self.grid => text::counted(rows, "row"),
            Some(rows) => {
                format!("{}, of {} before `require`", text::counted(rows, "row"), amount(self.grid))
            }
            None => format!(
                "{} rows, past the limit of {}; sweep it with --random N",
                amount(self.grid),
                text::count(MAX_ROWS)
            ),
        };
        let mut warmup = text::counted(self.warmup, "bar");
        if self.warmup_depends_on_bars {
            warmup = format!("depends on the data; at least {warmup}");
        }
        parts.push(format!("grid:     {grid}\nwarm-up:  {warmup} with the defaults"));
        parts.extend(self.explain.as_deref().map(explain::text));
        parts.join("\n\n")
    }
}
