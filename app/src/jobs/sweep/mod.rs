//! Many backtests of one strategy, and the verdict on the best.

mod heat;
mod result;
mod summary;
mod tables;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::Resettable;
use clap::{ArgAction, Args};
pub use result::SweepResult;
use warpsweep::shards::Cells;
use warpsweep::{Error, Metrics, Sweep, SweepVerdict};

use crate::args::{ReportArg, StudyArgs};
use crate::figures::Repeats;
use crate::keys::IdeOnly;
use crate::output::Destination;
use crate::{
    Backtest, Caller, Done, Failure, Form, Job, Mention, Pace, Result, Study, input, message, text,
    units,
};

const MAX_IDE_ROWS: usize = 1_000;
/// A kept row takes about a kilobyte on its way into a frame.
const MAX_PYTHON_ROWS: u64 = 10_000_000;
const MAX_AXIS_VALUES: usize = 256;

#[derive(Args)]
#[command(mut_arg("seed", |seed| {
    let help = "The seed of random rows and of the verdict's sample and shuffles [default: 0]";
    seed.requires(Resettable::Reset).help(help)
}))]
#[command(mut_arg("data", |data| {
    let help = data.get_help().map(|help| format!("{help}; repeat it for several instruments"));
    data.action(ArgAction::Append).help(help.unwrap_or_default())
}))]
pub struct SweepRequest {
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    report: ReportArg,
    #[command(flatten)]
    own: SweepOptions,
    /// Write every row to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Sweep so many times afresh, and report the median time
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Output")]
    #[arg(value_parser = units::count::<u32>)]
    repeat: u32,
}

#[derive(Args)]
pub struct SweepOptions {
    /// How many of the best rows to show
    #[arg(long, value_name = "N", default_value = "10", help_heading = "Ranking")]
    #[arg(value_parser = units::whole::<usize>)]
    top: usize,
    /// Rank by the mean less the spread over so many periods. This is not out of sample
    #[arg(long, value_name = "K", help_heading = "Ranking", value_parser = units::count::<usize>)]
    folds: Option<usize>,
    /// Skip the verdict on whether the best row is luck
    #[arg(long, help_heading = "Output")]
    no_verdict: bool,
    #[command(flatten)]
    ide: IdeOnly<MapOptions>,
}

#[derive(Args, Default)]
#[command(mut_arg("top", |top| top.default_value("5").help("How many of the best rows, up to 1,000")))]
struct MapOptions {
    /// One or two params to draw a heat map of
    #[arg(long)]
    map: Vec<String>,
}

pub(super) struct Swept {
    study: Study,
    pub sweep: Sweep,
    repeats: Repeats,
    cells: Option<Cells>,
    /// The best row's instrument, which the next two are of.
    instrument: usize,
    buy_and_hold: Metrics,
    pub verdict: Option<SweepVerdict>,
}

impl Job for SweepRequest {
    type Offered = SweepOptions;
    const PACE: Pace = Pace::Long;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let (mut in_use, mut out) = (self.study.inputs(), None);
        match (&self.out, caller.cluster()) {
            (Some(folder), Some(_)) => {
                in_use.claim(Mention::given("out", folder.display()), folder)?
            }
            (file, _) => out = in_use.table("out", file.as_deref())?,
        }
        self.report.check(&mut in_use)?;
        let mut study = self.study.plan(caller)?;
        (study.options.top, study.options.folds) = (self.own.top, self.own.folds);
        self.check_top(caller, &study)?;
        let sweeps = f64::from(self.repeat) * study.backtests() as f64;
        self.study.open(caller, &mut study, |_, _| Ok(sweeps))?;

        let mut swept = self.sweep(caller, study, sweeps, out.as_ref())?;
        let Swept { study, sweep, .. } = &swept;
        if let Err(why) = sweep.winner(&study.options) {
            let shown = if sweep.top.is_empty() { "" } else { ". These are only the first rows" };
            caller.warn(message!(Failure::from(why).message(), shown));
            let (names, idle) = (study.backtest.names(), &sweep.idle_markets);
            if (1..names.len()).contains(&idle.len()) {
                let idle: Vec<_> = idle.iter().map(|&market| names[market]).collect();
                caller.note(format!("nothing traded on {}", idle.join(", ")));
            }
        }
        // Whatever becomes of these, the rows are shown.
        let mut judged = Ok(());
        if !self.own.no_verdict && swept.sweep.best.is_some() {
            caller.publish(&swept);
            judged = swept.judge(caller);
        }
        let ending = self.report.write(caller, &swept).and(self.interruption(&swept)).and(judged);
        Ok(Done::new(swept, ending))
    }
}

impl SweepRequest {
    fn check_top(&self, caller: &dyn Caller, study: &Study) -> Result {
        let (top, [option, out]) = (self.own.top, ["top", "out"].map(Mention::named));
        let [most, rows] = [MAX_PYTHON_ROWS, study.count].map(text::count);
        match caller.form() {
            Form::Ide if top > MAX_IDE_ROWS => Err(input!(
                Mention::given("top", top),
                ": expected at most {MAX_IDE_ROWS}, found {top}"
            )),
            Form::Python if study.count.min(top as u64) > MAX_PYTHON_ROWS => Err(input!(
                "a table holds at most {most} rows, and the sweep has {rows}; lower ",
                option,
                ", and write every row with ",
                out
            )),
            _ => Ok(()),
        }
    }

    fn sweep(
        &self,
        caller: &dyn Caller,
        study: Study,
        sweeps: f64,
        out: Option<&Destination>,
    ) -> Result<Swept> {
        let Study { backtest: Backtest { strategy, settings, .. }, options, .. } = &study;
        let map: Vec<_> = self.own.ide.0.map.iter().map(String::as_str).collect();
        let cells = (!map.is_empty()).then(|| Cells::new(strategy, options, &map, MAX_AXIS_VALUES));
        let (mut cells, markets) = (cells.transpose()?, study.backtest.markets());
        // First, so that Ctrl-C has nothing left to wait for.
        let holding: Vec<_> = caller.timed("buy and hold", || {
            markets
                .iter()
                .map(|market| caller.buy_and_hold(market, settings))
                .collect::<Result<_>>()
        })?;

        let _stage =
            caller.doing("sweeping", Some(study.count as f64 * sweeps * markets.len() as f64));
        let sweep = match caller.cluster() {
            Some(cluster) => study.sweep_on(cluster, self.out.as_deref())?,
            None => sweep_here(caller, &study, out, cells.as_mut())?,
        };
        if sweep.rows == 0 {
            return Err(Error::Cancelled.into());
        }
        let mut repeats = Repeats(vec![sweep.elapsed.as_secs_f64()]);
        for _ in 1..self.repeat {
            // A repeat is timed as if it were the first.
            markets[0].engine().forget();
            let again = sweep_here(caller, &study, None, None)?;
            if again.is_partial() {
                break;
            }
            repeats.0.push(again.elapsed.as_secs_f64());
        }
        let instrument = sweep.best.as_ref().map_or(0, |best| best.market);
        let buy_and_hold = holding[instrument];
        Ok(Swept { study, sweep, repeats, cells, instrument, buy_and_hold, verdict: None })
    }

    /// What Ctrl-C left undone, if anything.
    fn interruption(&self, Swept { sweep, repeats, .. }: &Swept) -> Result {
        let (done, all) = (repeats.0.len(), self.repeat);
        let (rows, planned) = (text::count(sweep.rows), text::counted(sweep.planned_rows, "row"));
        let file = self
            .out
            .as_ref()
            .map(|path| message!(", and wrote them to ", path.display().to_string()));
        Err(Failure::Interrupted(match sweep.is_partial() {
            true => message!("finished the first {rows} of {planned}", file),
            false if done < all as usize => {
                message!("every row is finished, and {done} of {all} repeats")
            }
            false => return Ok(()),
        }))
    }
}

/// Sweeps once, writing and mapping the rows as they finish.
fn sweep_here(
    caller: &dyn Caller,
    study: &Study,
    out: Option<&Destination>,
    mut cells: Option<&mut Cells>,
) -> Result<Sweep> {
    let mut file = out.map(|out| study.create(out)).transpose()?;
    let (start, mut writing) = (Instant::now(), Duration::ZERO);
    let sweep = study.sweep_each(|batch| {
        cells.iter_mut().for_each(|cells| cells.add(batch, &study.options));
        let Some(file) = &mut file else { return Ok(()) };
        let start = Instant::now();
        study.append(file, batch).map(|()| writing += start.elapsed())
    })?;
    caller.took("sweep", start, sweep.elapsed);
    // Only a terminal says that a file has just the first rows. With none, an older file stays.
    let is_kept = !sweep.is_partial() || sweep.rows > 0 && caller.form() == Form::Terminal;
    if let Some(file) = file.filter(|_| is_kept) {
        caller.took("write rows", start, writing);
        caller.timed("close file", || file.commit())?;
    }
    Ok(sweep)
}

impl Swept {
    /// A whole sweep of one instrument. It is refused unless it has a best row to judge.
    pub fn judged(caller: &dyn Caller, study: Study) -> Result<Self> {
        let stage = caller.doing("sweeping", Some(study.count as f64));
        let sweep = caller.timed("sweep", || study.sweep(caller))?;
        drop(stage);
        sweep.winner(&study.options)?;
        let buy_and_hold =
            caller.buy_and_hold(study.backtest.market(), &study.backtest.settings)?;
        let repeats = Repeats(vec![sweep.elapsed.as_secs_f64()]);
        let mut swept =
            Self { study, sweep, repeats, cells: None, instrument: 0, buy_and_hold, verdict: None };
        swept.judge(caller).map(|()| swept)
    }

    fn judge(&mut self, caller: &dyn Caller) -> Result {
        let _stage = caller.doing("judging the best row", None);
        let Study {
            backtest: Backtest { strategy, settings, instruments, .. }, options, seed, ..
        } = &self.study;
        let market = &instruments[self.instrument].market;
        let judge = || market.verdict(strategy, settings, options, &self.sweep, *seed);
        self.verdict = Some(caller.timed("verdict", judge).map_err(|why| match why {
            Error::Cancelled => {
                Failure::Interrupted("every row is finished, but not the verdict".into())
            }
            other => Failure::from(other).at("there is no verdict"),
        })?);
        Ok(())
    }

    /// The name of the best row's instrument, if there are several.
    fn instrument_name(&self) -> Option<&str> {
        let all = &self.study.backtest.instruments;
        (all.len() > 1).then(|| &*all[self.instrument].name)
    }
}
