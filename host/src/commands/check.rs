//! `host check`

use app::args::{RangeArgs, StrategyArg};
use app::{Caller, Result, text};
use dsl::limits::MAX_ROWS;
use dsl::words::amount;
use serde::Serialize;
use warpsweep::{Broker, Outline, Param, Stage, Step};

use crate::console;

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
    #[serde(flatten)]
    outline: &'a Outline,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<&'a [Step]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    broker: Option<&'a Broker>,
}

impl Args {
    pub fn run(self, caller: &dyn Caller) -> Result {
        let strategy = self.strategy.load(caller, self.params.overrides())?;
        let outline = &strategy.outline()?;
        outline.warnings.iter().for_each(console::warn);
        let explain = self.explain.then_some(&outline.steps[..]);
        let broker = self.explain.then_some(&outline.broker);
        let report = Report { strategy: strategy.name(), outline, explain, broker };
        if self.json { console::print_json(&report) } else { console::print(report.text()) }
    }
}

impl Report<'_> {
    fn text(&self) -> String {
        let (mut parts, outline) = (vec![format!("{} compiles.", self.strategy)], self.outline);
        if !outline.params.is_empty() {
            let cell = |value: Option<f64>| value.map_or("-".into(), |value| value.to_string());
            let rows = outline.params.iter().map(|param| {
                let Param { ref name, default, lo, hi, step, values, .. } = *param;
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
        let grid = match outline.rows {
            Some(rows) if rows as f64 == outline.grid => text::counted(rows, "row"),
            Some(rows) => {
                format!(
                    "{}, of {} before `require`",
                    text::counted(rows, "row"),
                    amount(outline.grid)
                )
            }
            None => format!(
                "{} rows, past the limit of {}; sweep it with --random N",
                amount(outline.grid),
                text::count(MAX_ROWS)
            ),
        };
        let mut warmup = text::counted(outline.warmup, "bar");
        if outline.warmup_depends_on_bars {
            warmup = format!("depends on the data; at least {warmup}");
        }
        parts.push(format!("grid:     {grid}\nwarm-up:  {warmup} with the defaults"));
        parts.extend(self.broker.map(|broker| format!("broker:   {broker}")));
        parts.extend(self.explain.map(explained));
        parts.join("\n\n")
    }
}

fn explained(steps: &[Step]) -> String {
    let rows = steps.iter().map(|step| {
        let stage = match step.stage {
            Stage::Fixed => "fixed for a row",
            Stage::Shared => "shared",
            Stage::PerRow => "per row",
            _ => "bar by bar",
        };
        vec![stage.into(), step.expression.clone(), step.line.to_string(), amount(step.distinct)]
    });
    text::table(["stage", "expression", "line", "distinct, at most"], 2, rows)
}
