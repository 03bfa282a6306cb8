//! `host verify`

use std::fmt::Write;

use app::args::{DataArgs, RangeArgs, ResourceArgs, RowArgs, SettingsArgs, StrategyArg};
use app::figures::Params;
use app::{Caller, Failure, Result, text, units};
use serde_json::{Value, json};
use warpsweep::verify::{Disagreement, Followed, Verification, VerifyOptions};
use warpsweep::{Bars, Engine, EngineKind, Strategy};

use crate::{console, watch};

/// `--json` has them all.
const TIES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    strategy: StrategyArg,
    #[command(flatten)]
    params: RangeArgs,
    #[command(flatten)]
    rows: RowArgs,
    /// How many rows, evenly spread, to follow bar by bar
    #[arg(long, value_name = "N", default_value = "8", help_heading = "Rows")]
    #[arg(value_parser = units::count::<u64>)]
    sample: u64,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    /// The engines to hold to the reference
    #[arg(long, value_enum, default_value = "auto", help_heading = "Engine")]
    engine: Engines,
    #[command(flatten)]
    resources: ResourceArgs,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Engines {
    /// The CPU, and a GPU if there is one
    Auto,
    /// Only the CPU
    Cpu,
    /// The CPU and a GPU, or an error
    Gpu,
}

impl Args {
    pub fn run(self, caller: &dyn Caller) -> Result {
        let overrides = self.params.overrides();
        let strategy = self.strategy.load(caller, overrides.clone())?;
        let settings = self.settings.settings()?;
        let (rows, count) = self.rows.load(caller, &strategy, &overrides)?;
        let (_, bars) = self.data.load(caller, None)?.remove(0);
        self.settings.window(caller, &bars)?;

        let open = |kind| Engine::open(&self.resources.options(Some(kind)));
        let cpu = open(EngineKind::Cpu)?.upload(&bars)?;
        let gpu = match (self.engine != Engines::Cpu).then(|| open(EngineKind::Gpu)) {
            Some(Err(why)) if self.engine == Engines::Auto && !why.is_input() => {
                console::note(format_args!("verifying only the CPU: {why}"));
                None
            }
            opened => opened.map(|engine| engine?.upload(&bars)).transpose()?,
        };

        let options = VerifyOptions { rows, sample: self.sample, progress: caller.interruptible() };
        let work = self.sample.min(count) + if gpu.is_some() { 2 * count } else { 0 };
        let verification = watch::with_bar("verifying", work as f64, || {
            cpu.verify(gpu.as_ref(), &strategy, &settings, &options)
        })?;

        let report = Report { strategy: &strategy, bars: &bars, verification, gpu: gpu.is_some() };
        let printed = match self.json {
            true => console::print_json(&report.json()),
            false => console::print(report.text()),
        };
        match report.verification.disagreement {
            Some(_) => Err(Failure::System(
                "the engines disagree. That is a fault in Warpsweep, not in the strategy".into(),
            )),
            None => printed,
        }
    }
}

struct Report<'a> {
    strategy: &'a Strategy,
    bars: &'a Bars,
    verification: Verification,
    gpu: bool,
}

impl Report<'_> {
    fn time(&self, bar: usize) -> Option<String> {
        self.bars.time().get(bar).map(|&time| warpsweep::data::format_time(time))
    }

    fn json(&self) -> Value {
        let Verification { swept, followed, disagreement } = &self.verification;
        let names = self.strategy.params();
        let row = |Followed { row, params, ties }: &Followed| {
            let ties = ties.iter().map(|tie| {
                json!({"bar": tie.bar, "time": self.time(tie.bar), "what": tie.what, "holds": tie.holds})
            });
            // Through text, so that an `f32` keeps its shortest digits.
            let params = serde_json::to_string(&Params::new(&names, params));
            let params: Option<Value> = params.and_then(|text| serde_json::from_str(&text)).ok();
            json!({"row": row, "params": params, "ties": ties.collect::<Value>()})
        };
        let disagreement = disagreement.as_ref().map(|Disagreement { between, difference }| {
            json!({
                "row": followed.last().map(|followed| followed.row),
                "between": between,
                "bar": difference.bar,
                "time": difference.bar.and_then(|bar| self.time(bar)),
                "what": difference.what,
                "values": difference.values,
            })
        });
        json!({
            "engines": &["reference", "cpu", "gpu"][..2 + usize::from(self.gpu)],
            "agree": disagreement.is_none(),
            "swept": swept,
            "followed": followed.iter().map(row).collect::<Value>(),
            "disagreement": disagreement,
        })
    }

    fn text(&self) -> String {
        let Verification { swept, followed, disagreement } = &self.verification;
        if let (Some(disagreement), Some(row)) = (disagreement, followed.last()) {
            return self.disagreement(disagreement, row);
        }
        let rows = text::counted(followed.len() as u64, "row");
        let mut report = String::new();
        if self.gpu {
            let swept = text::counted(*swept, "row");
            let _ = writeln!(
                report,
                "The CPU and the GPU have the same bits in the totals of {swept}, and on every bar of {rows}."
            );
        }
        let _ =
            writeln!(report, "The CPU is within rounding of the reference on every bar of {rows}.");

        let ties = followed.iter().flat_map(|row| row.ties.iter().map(move |tie| (row, tie)));
        let count = ties.clone().count();
        if count == 0 {
            return report + "Rounding settled no decision.";
        }
        let lines = ties.take(TIES_SHOWN).map(|(row, tie)| {
            vec![self.row(row), self.bar(tie.bar), tie.what.clone(), tie.holds.to_string()]
        });
        let _ = write!(
            report,
            "Rounding settled {}, which the reference alone would take the other way:\n\n{}",
            text::counted(count as u64, "decision"),
            text::table(["row", "bar", "expression", "taken as"], 4, lines)
        );
        if count > TIES_SHOWN {
            report += "\n--json lists them all.";
        }
        report
    }

    fn disagreement(&self, found: &Disagreement, row: &Followed) -> String {
        let Disagreement { between, difference } = found;
        let place =
            difference.bar.map_or("its totals".into(), |bar| format!("bar {}", self.bar(bar)));
        let values =
            between.iter().zip(&difference.values).map(|(a, b)| vec![a.clone(), b.clone()]);
        format!(
            "Row {} first differs at {place}, in {}:\n\n{}",
            self.row(row),
            difference.what,
            text::table(["engine", "value"], 2, values)
        )
    }

    fn row(&self, Followed { row, params, .. }: &Followed) -> String {
        match text::params(&self.strategy.params(), params) {
            params if params.is_empty() => row.to_string(),
            params => format!("{row} ({params})"),
        }
    }

    fn bar(&self, bar: usize) -> String {
        let time = self.bars.time().get(bar).map(|&time| self.bars.calendar().format(time));
        time.map_or(bar.to_string(), |time| format!("{bar} ({time})"))
    }
}

#[cfg(test)]
mod tests {
    use warpsweep::{Progress, Rows, Settings};

    use super::*;

    /// An engine that is given one other volume stands in for a faulty GPU.
    #[test]
    fn the_first_row_to_differ_is_followed_to_its_bar() {
        let with_volume = |volume: f32| {
            let prices = || vec![1.0, 2.0, 3.0, 4.0];
            let (time, volumes) =
                (vec![0, 60_000_000, 120_000_000, 180_000_000], vec![0.0, volume, 0.0, 0.0]);
            Bars::new(time, prices(), prices(), prices(), prices(), Some(volumes)).unwrap()
        };
        let [a, b] = [5.0, 2.5].map(|v| Engine::cpu().unwrap().upload(&with_volume(v)).unwrap());
        let strategy =
            Strategy::compile("param v = 1 in [1, 9] step 1\nbuy when volume > v").unwrap();
        let options =
            VerifyOptions { rows: Rows::grid(), sample: 1, progress: Progress::default() };
        let report = |other| {
            let verification = a.verify(Some(other), &strategy, &Settings::default(), &options);
            Report {
                strategy: &strategy,
                bars: a.bars(),
                verification: verification.unwrap(),
                gpu: true,
            }
        };

        assert!(report(&a).text().contains("the totals of 9 rows, and on every bar of 1 row."));
        assert_eq!(
            report(&b).text().lines().collect::<Vec<_>>(),
            [
                "Row 2 (v=3) first differs at bar 1 (1970-01-01T00:01:00Z), in `volume` on line 2:",
                "",
                "engine  value",
                "cpu     5.0 (0x40a00000)",
                "cpu     2.5 (0x40200000)",
            ]
        );
        let json = report(&b).json();
        assert_eq!((&json["agree"], &json["disagreement"]["bar"]), (&false.into(), &1.into()));
    }
}
