//! The command line as a job's caller: files for inputs, standard error for progress.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{env, thread};

use app::args::{DataArgs, EngineArgs, StrategyArg};
use app::jobs::Untagged;
use app::{Caller, Done, Form, Instrument, Level, Mention, Message, Result, Stage, Work};
use indicatif::{HumanBytes, ProgressBar};
use warpsweep::{Engine, EngineKind, EngineOptions, Progress, Strategy};

use crate::timings::Timings;
use crate::{console, watch};

pub struct Terminal {
    pub timings: Timings,
    /// Whether a job's result is printed as JSON.
    pub json: bool,
    pub downloads: OnceLock<ProgressBar>,
}

impl Terminal {
    /// Prints what a job came to, even if it then ran into trouble.
    pub fn show(&self, done: Result<Done>) -> Result {
        self.downloads.get().inspect(|bar| bar.finish_and_clear());
        let Done { outcome, trouble } = done?;
        let printed = match self.json {
            true => console::print_json(&Untagged(outcome.result(self))),
            false => console::print(outcome.text()),
        };
        trouble.map_or(printed, Err)
    }
}

impl Caller for Terminal {
    fn form(&self) -> Form {
        Form::Terminal
    }

    fn spell(&self, mention: &Mention) -> String {
        mention.to_string()
    }

    fn say(&self, level: Level, message: Message) {
        let say = || match level {
            Level::Log => console::aside(message),
            Level::Note => console::note(message),
            Level::Warning => console::warn(message),
        };
        match self.downloads.get() {
            Some(bar) => bar.suspend(say),
            None => say(),
        }
    }

    fn progress(&self) -> Progress {
        watch::progress()
    }

    fn catch_interrupts(&self) {
        watch::catch_interrupts();
    }

    fn doing(&self, label: &str, rows_left: Option<f64>) -> Stage {
        let all = watch::progress().rows() + rows_left?;
        Some(Box::new(watch::Bar::start(label, 0.0..all)?))
    }

    fn downloaded(&self, files: usize, planned: usize, bytes: u64) {
        let bar = self.downloads.get_or_init(|| watch::bar("{wide_bar} {pos}/{len} files  {msg}"));
        bar.set_length(planned as u64);
        bar.set_position(files as u64);
        bar.set_message(HumanBytes(bytes).to_string());
    }

    fn took(&self, part: &'static str, start: Instant, length: Duration) {
        self.timings.record(part, start, length);
    }

    fn strategy(&self, name: &Path) -> Result<Strategy> {
        let strategy = StrategyArg::from(name.to_owned()).read()?;
        strategy.warnings().into_iter().for_each(console::aside);
        Ok(strategy)
    }

    fn instruments(&self, data: &DataArgs, on: &EngineArgs, work: Work) -> Result<Vec<Instrument>> {
        let (caller, options): (&dyn Caller, _) = (self, on.options());
        let open = |options: &EngineOptions| caller.timed("open engine", || Engine::open(options));
        let (all, engine) = thread::scope(|scope| -> Result<_> {
            // A GPU takes about as long to open as a million bars take to read.
            let early =
                (options.kind == Some(EngineKind::Gpu)).then(|| scope.spawn(|| open(&options)));
            let all = caller.timed("read bars", || data.load(caller, None))?;
            let mut sized = options.clone();
            sized.work =
                Some(work(&all.iter().map(|(name, bars)| (&**name, bars)).collect::<Vec<_>>())?);
            let engine = match early {
                Some(opening) => {
                    opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                None => open(&sized),
            };
            Ok((all, engine?))
        })?;
        if let Some(reason) = engine.reason() {
            console::note(format_args!("chose the {} engine: {reason}", engine.kind()));
        }
        let upload =
            |(name, bars)| Ok(Instrument { name, market: Arc::new(engine.upload(&bars)?) });
        caller.timed("upload bars", || all.into_iter().map(upload).collect())
    }

    /// Quoted for a POSIX shell, and without the folder that the program is in.
    fn command(&self) -> String {
        let mut words = env::args_os();
        let program = PathBuf::from(words.next().unwrap_or_default());
        let words = program.file_stem().map(Into::into).into_iter().chain(words);
        let words: Vec<_> = words.map(|word| word.to_string_lossy().into_owned()).collect();
        shlex::try_join(words.iter().map(String::as_str)).expect("an argument cannot hold a NUL")
    }
}
