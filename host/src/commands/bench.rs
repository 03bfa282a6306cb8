//! `host bench`

use app::args::{DataArgs, ResourceArgs};
use app::figures::Repeats;
use app::{Caller, Failure, Result, message, text, units};
use bench::{Job, Workload};
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser};
use serde::Serialize;
use warpsweep::{Engine, EngineKind, Market, Progress};

use crate::machine::Machine;
use crate::{console, watch};

/// Without `--repeat`, repeats stop at this count, or once they have taken this long together.
const MAX_REPEATS: u32 = 9;
const ENOUGH_SECONDS: f64 = 2.0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Engines {
    /// The CPU, and a GPU if there is one
    Auto,
    Cpu,
    Gpu,
}

#[derive(clap::Args)]
pub struct Args {
    /// The workloads to run [default: all but the variants and the search]
    #[arg(value_name = "WORKLOAD", ignore_case = true, value_parser = workload_names())]
    only: Vec<String>,
    /// Also run the four variants of w1
    #[arg(long, conflicts_with = "only")]
    variants: bool,
    /// Time indicators instead, each over 250 lengths [default: all of them]
    #[arg(
        long,
        value_name = "NAME",
        num_args = 0..,
        conflicts_with_all = ["only", "variants"],
        hide_possible_values = true,
        value_parser = PossibleValuesParser::new(bench::INDICATORS.iter().map(|w| w.name))
    )]
    indicators: Option<Vec<String>>,
    /// Cut each workload to its first rows, for a quick look
    #[arg(long, value_name = "N", value_parser = units::count::<u64>)]
    max_rows: Option<u64>,
    /// Repeats of each [default: up to 9, and fewer of a slow one]
    #[arg(long, value_name = "N", value_parser = units::count::<u32>)]
    repeat: Option<u32>,
    #[command(flatten)]
    data: DataArgs,
    /// The engines to time
    #[arg(long, value_enum, default_value = "auto", help_heading = "Engine")]
    engine: Engines,
    #[command(flatten)]
    resources: ResourceArgs,
    /// Print JSON, with each repeat's time
    #[arg(long, help_heading = "Output")]
    json: bool,
}

fn named_workloads() -> impl Iterator<Item = &'static Workload> {
    bench::all().chain([&bench::SEARCH])
}

fn workload_names() -> PossibleValuesParser {
    PossibleValuesParser::new(named_workloads().map(|w| PossibleValue::new(w.name).help(w.about)))
}

#[derive(Serialize)]
struct Report {
    version: &'static str,
    machine: Machine,
    /// The file's name, or none for the built-in bars.
    data: Option<String>,
    workloads: Vec<Measured>,
}

#[derive(Serialize)]
struct Measured {
    name: &'static str,
    about: &'static str,
    rows: u64,
    bars: usize,
    /// Of a search's strategies.
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_size: Option<f64>,
    /// Whether the engines gave the same bits; absent with only one engine.
    identical: Option<bool>,
    engines: Vec<Timed>,
}

#[derive(Serialize)]
struct Timed {
    engine: String,
    engine_name: String,
    seconds: f64,
    /// What a GPU took, once, to compile the strategy into a kernel. It is not in `seconds`.
    #[serde(skip_serializing_if = "Option::is_none")]
    compile_seconds: Option<f64>,
    repeats: Repeats,
}

impl Args {
    pub fn run(self, caller: &dyn Caller) -> Result {
        let chosen = self.chosen();
        let engines = caller.timed("open engines", || self.engines())?;
        let longest = chosen.iter().map(|workload| workload.bars).max().unwrap_or_default();
        let (_, bars) =
            caller.timed("read bars", || self.data.load(caller, Some(longest)))?.remove(0);
        let markets =
            engines.iter().map(|engine| engine.upload(&bars)).collect::<Result<Vec<_>, _>>()?;

        let progress = caller.interruptible();
        let mut workloads = Vec::new();
        for workload in &chosen {
            let job = workload.job(bars.len(), self.max_rows)?;
            match caller.timed(workload.name, || self.measure(workload, &job, &markets, &progress))
            {
                Err(Failure::Interrupted(_)) if !workloads.is_empty() => break,
                measured => workloads.push(measured?),
            }
        }

        let data = self.data.path().and_then(|path| Some(path.file_name()?.display().to_string()));
        let report = Report {
            version: env!("CARGO_PKG_VERSION"),
            machine: Machine::probe(),
            data,
            workloads,
        };
        let printed = if self.json {
            console::print_json(&report)
        } else {
            console::print(report.text(&engines))
        };
        if let Some(differing) = report.workloads.iter().find(|w| w.identical == Some(false)) {
            return Err(Failure::System(format!(
                "the CPU and the GPU gave different results on {}; `verify` finds the place",
                differing.name
            )));
        }
        match report.workloads.len() {
            done if done < chosen.len() => Err(Failure::Interrupted(message!(
                "finished {done} of ",
                chosen.len().to_string(),
                " workloads"
            ))),
            _ => printed,
        }
    }

    fn chosen(&self) -> Vec<&'static Workload> {
        let Some(names) = &self.indicators else {
            return named_workloads().filter(|workload| self.wants(workload)).collect();
        };
        let named = |w: &&Workload| names.is_empty() || names.iter().any(|name| name == w.name);
        bench::INDICATORS.iter().filter(named).collect()
    }

    fn wants(&self, workload: &Workload) -> bool {
        if self.only.is_empty() {
            let variants = bench::VARIANTS.iter().filter(|_| self.variants);
            return bench::MAIN.iter().chain(variants).any(|usual| usual.name == workload.name);
        }
        self.only.iter().any(|name| name.eq_ignore_ascii_case(workload.name))
    }

    fn engines(&self) -> Result<Vec<Engine>> {
        let open = |kind| Engine::open(&self.resources.options(Some(kind)));
        let mut engines = Vec::new();
        if self.engine != Engines::Gpu {
            engines.push(open(EngineKind::Cpu)?);
        }
        if self.engine != Engines::Cpu {
            match open(EngineKind::Gpu) {
                Err(why) if self.engine == Engines::Auto && !why.is_input() => {
                    console::note(format_args!("timing only the CPU: {why}"));
                }
                opened => engines.push(opened?),
            }
        }
        Ok(engines)
    }

    fn measure(
        &self,
        workload: &Workload,
        job: &Job,
        markets: &[Market],
        progress: &Progress,
    ) -> Result<Measured> {
        let (mut fingerprints, mut engines) = (Vec::new(), Vec::new());
        for market in markets {
            let engine = market.engine();
            let label = format!("{} on the {}", workload.name, engine.kind());
            let once = || {
                let time = watch::with_bar(&label, job.rows as f64, || job.time(market, progress));
                time.map(|time| time.as_secs_f64())
            };

            // The first pass warms the engine up. One that is slow and timed is worth keeping.
            let (mut repeats, before) = (Vec::new(), engine.usage().compile_microseconds);
            if markets.len() > 1 {
                let hash =
                    watch::with_bar(&label, job.rows as f64, || job.fingerprint(market, progress));
                fingerprints.push(hash?);
            } else {
                repeats.extend(Some(once()?).filter(|&seconds| seconds >= ENOUGH_SECONDS));
            }
            while repeats.len() < self.repeat.unwrap_or(MAX_REPEATS) as usize
                && (self.repeat.is_some() || repeats.iter().sum::<f64>() < ENOUGH_SECONDS)
            {
                repeats.push(once()?);
            }
            let repeats = Repeats(repeats);
            let compiling = engine.usage().compile_microseconds - before;
            let compile_seconds = (compiling > 0).then_some(compiling as f64 / 1e6);
            let (engine, engine_name) = (engine.kind().to_string(), engine.name());
            let seconds = repeats.median();
            engines.push(Timed { engine, engine_name, seconds, compile_seconds, repeats });
        }
        Ok(Measured {
            name: workload.name,
            about: workload.about,
            rows: job.rows,
            bars: job.bars,
            mean_size: job.mean_size(),
            identical: fingerprints
                .first()
                .map(|first| fingerprints.iter().all(|other| other == first)),
            engines,
        })
    }
}

impl Report {
    fn text(&self, engines: &[Engine]) -> String {
        let mut header = ["", "workload", "rows", "bars"].map(String::from).to_vec();
        for kind in engines.iter().map(Engine::kind) {
            header.extend([format!("{kind} time"), format!("{kind} bars a second")]);
        }
        header.extend((engines.len() > 1).then(|| "same bits".into()));
        let rows = self.workloads.iter().map(|workload| {
            let &Measured { name, about, rows, bars, mean_size, identical, ref engines } = workload;
            let about =
                mean_size.map_or(about.into(), |size| format!("{about}, mean size {size:.1}"));
            let mut row = vec![name.into(), about, text::count(rows), text::count(bars as u64)];
            for Timed { seconds, .. } in engines {
                row.extend([
                    text::seconds(*seconds),
                    text::large(rows as f64 * bars as f64 / seconds),
                ]);
            }
            row.extend(identical.map(|same| if same { "yes" } else { "NO" }.into()));
            row
        });
        let compiled = self.workloads.iter().filter_map(|Measured { name, engines, .. }| {
            let seconds = engines.iter().find_map(|timed| timed.compile_seconds)?;
            Some(format!("compiling {name}'s kernel took {} more, once", text::seconds(seconds)))
        });
        let engines: Vec<_> = engines.iter().map(text::engine).chain(compiled).collect();
        format!("{}\n\n{}", text::table(header, 2, rows), engines.join("\n"))
    }
}
