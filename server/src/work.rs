//! The server as a job's caller: resident bars for inputs, the job's status for progress.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use app::args::{DataArgs, EngineArgs, Reading};
use app::{
    Backtest, Caller, Done, Failure, Form, Headline, Instrument, Level, Mention, Message, Outcome,
    Pace, Result, Stage,
};
use dsl::words::clip;
use serde_json::value::RawValue;
use warpsweep::{
    Claude, ClaudeError, ClaudeOptions, Market, Metrics, Progress, Settings, Strategy,
};

use crate::account::Account;
use crate::datasets::Dataset;
use crate::jobs::{Details, Task};
use crate::store::Record;
use crate::{State, fault, wire};

/// Of the chart that the history keeps.
const KEPT_COLUMNS: usize = 1_000;
const MAX_PLOTS: usize = 8;

/// The key is in the server's environment, and never reaches a client.
pub fn has_claude() -> bool {
    !matches!(Claude::from_env(&ClaudeOptions::default()), Err(ClaudeError::NoKey))
}

/// Does a job, and gives its result with its entry in the history.
pub fn perform(state: &State, task: &Task) -> fault::Result<(Box<RawValue>, Option<i64>)> {
    let work = Work { state, task, dataset: OnceLock::new(), compiled: AtomicUsize::new(0) };
    let Done { outcome, trouble } = task.request.kind.perform(&task.request.words, &work)?;
    if let Some(trouble) = trouble.filter(|trouble| !matches!(trouble, Failure::Interrupted(_))) {
        work.say(Level::Warning, trouble.message());
    }
    work.keep(&*outcome)?;
    let result = wire::to_raw(&outcome.result(&work));
    let entry = outcome.headline().filter(|_| task.live.is_none()).and_then(|headline| {
        let kept = work.record(headline, &result);
        kept.map_err(|why| task.warn(format!("this result was not kept: {why}"))).ok()
    });
    Ok((result, entry))
}

struct Work<'a> {
    state: &'a State,
    task: &'a Task,
    dataset: OnceLock<Arc<Dataset>>,
    /// How many of the request's sources have been asked for.
    compiled: AtomicUsize,
}

impl Work<'_> {
    fn load(&self, data: &DataArgs) -> Result<&Dataset> {
        self.task.stage("reading the bars", None);
        let set =
            self.state.datasets.get(&self.state.store.files, data, &self.task.request.data)?;
        Ok(self.dataset.get_or_init(|| set))
    }

    /// Keeps what the result's charts and exports are made from, once it has that.
    fn keep(&self, outcome: &dyn Outcome) -> Result {
        let (Some(dataset), Err(_)) = (self.dataset.get(), self.task.details()) else {
            return Ok(());
        };
        if let Some(study) = outcome.rows() {
            let Backtest { strategy, settings, .. } = study.backtest.clone();
            self.task.keep(dataset, Details::Sweep(strategy, settings, study.options.clone()));
        } else if let Some((account, backtest)) = outcome.account().zip(outcome.backtest()) {
            let Backtest { strategy, settings, .. } = backtest;
            let plots = account.plotted.and_then(|run| {
                if strategy.program().plots().len() > MAX_PLOTS {
                    self.task.warn(format!("only the first {MAX_PLOTS} plots are drawn"));
                }
                // A plot changes no result, so one that cannot be drawn takes none away.
                let plots = backtest.market().plots(strategy, settings, run, MAX_PLOTS);
                plots.map_err(|why| self.say(Level::Warning, Failure::from(why).message())).ok()
            });
            let holding = dataset.holding(settings, account.bars)?;
            let account = Account::new(account, holding, plots.unwrap_or_default());
            self.task.keep(dataset, Details::Account(account));
        }
        Ok(())
    }

    fn record(&self, headline: Headline, result: &RawValue) -> fault::Result<i64> {
        let chart = self.task.details().ok().and_then(|(dataset, details)| {
            let Details::Account(account) = &*details else { return None };
            let whole = [f64::MIN, f64::MAX];
            Some(wire::to_raw(&account.chart(&dataset.reading.bars, whole, KEPT_COLUMNS)))
        });
        let (request, metrics) = (&self.task.request, headline.metrics.as_ref().map(wire::to_raw));
        let unnamed = if request.word("strategy").is_some() { "untitled" } else { "evolved" };
        self.state.store.history.add(&Record {
            kind: request.kind,
            name: request.word("name").unwrap_or(unnamed),
            data: request.word("data"),
            fingerprint: &self.fingerprint().unwrap_or_default(),
            conclusion: headline.conclusion,
            metrics: metrics.as_deref().map(RawValue::get),
            request: self.task.text.get(),
            result: result.get(),
            chart: chart.as_deref().map(RawValue::get),
        })
    }
}

impl Caller for Work<'_> {
    fn form(&self) -> Form {
        Form::Ide
    }

    fn spell(&self, mention: &Mention) -> String {
        fault::spell(mention)
    }

    fn say(&self, level: Level, message: Message) {
        if level != Level::Log {
            self.task.warn(message.worded(fault::spell));
        }
    }

    fn progress(&self) -> Progress {
        self.task.progress.clone()
    }

    fn doing(&self, label: &str, rows_left: Option<f64>) -> Stage {
        self.task.stage(label, rows_left.map(|left| self.task.progress.rows() + left));
        None
    }

    fn downloaded(&self, files: usize, planned: usize, _: u64) {
        self.task.stage(format!("downloaded {files} of {planned} files"), None);
        self.task.share(files as f64 / planned.max(1) as f64);
    }

    fn strategy(&self, start: &Path) -> Result<Strategy> {
        let request = &self.task.request;
        let own = request.word("strategy").map(|_| request.word("name").unwrap_or("strategy"));
        let name = own.map_or(start.to_string_lossy(), clip);
        Ok(Strategy::named(&name, &request.sources[self.compiled.fetch_add(1, Relaxed)])?)
    }

    fn read(&self, data: &DataArgs) -> Result<Reading> {
        Ok(self.load(data)?.reading.clone())
    }

    fn instruments(
        &self,
        data: &DataArgs,
        _: &EngineArgs,
        work: app::Work,
    ) -> Result<Vec<Instrument>> {
        let (dataset, name) =
            (self.load(data)?, self.task.request.word("data").unwrap_or_default());
        work(&[(name, &dataset.reading.bars)])?;
        let market = match self.task.request.kind.pace() {
            Pace::Long => dataset.sweeping(&self.state.datasets.engines)?,
            Pace::Quick | Pace::Remote => dataset.running.clone(),
        };
        Ok(vec![Instrument { name: name.into(), market }])
    }

    fn fingerprint(&self) -> Option<String> {
        self.dataset.get().map(|dataset| dataset.fingerprint.clone())
    }

    fn buy_and_hold(&self, market: &Market, settings: &Settings) -> Result<Metrics> {
        let Some(dataset) = self.dataset.get() else { return Ok(market.buy_and_hold(settings)?) };
        Ok(dataset.holding(settings, &market.bars().window(settings.from, settings.to)?)?.metrics)
    }

    fn publish(&self, outcome: &dyn Outcome) {
        // If this fails, it fails again at the end, where it is reported.
        if self.keep(outcome).is_ok() {
            self.task.publish(wire::to_raw(&outcome.result(self)));
        }
    }
}
