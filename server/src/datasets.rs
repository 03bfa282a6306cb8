//! Bars that stay resident between requests, on the engines that use them.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use app::Result;
use app::args::{DataArgs, Reading};
use app::keys::Word;
use warpsweep::{Engine, EngineKind, EngineOptions, Market, Metrics, Settings};

use crate::lock;
use crate::store::{Files, Stamp};

/// Past either, the sets used longest ago are let go. The latest always stays.
const MAX_SETS: usize = 8;
const MAX_BARS: usize = 20_000_000;

pub struct Engines {
    pub sweeping: Engine,
    /// For lone backtests. It has threads of its own, so that a slider never waits for a sweep.
    running: Engine,
}

impl Engines {
    pub fn open(options: &EngineOptions) -> warpsweep::Result<Self> {
        let (sweeping, mut lone) = (Engine::open(options)?, options.clone());
        lone.kind = Some(options.kind.unwrap_or(EngineKind::Cpu));
        let shared = options.kind == Some(EngineKind::Gpu);
        Ok(Self { running: if shared { sweeping.clone() } else { Engine::open(&lone)? }, sweeping })
    }
}

/// Bars, with what was made of their file.
pub struct Dataset {
    pub reading: Reading,
    pub fingerprint: String,
    /// For lone backtests.
    pub running: Arc<Market>,
    sweeping: Mutex<Option<Arc<Market>>>,
    /// The latest, which every move of a slider needs again.
    holding: Mutex<Option<Arc<Holding>>>,
}

/// Buying and holding.
pub struct Holding {
    asked: (Settings, Range<usize>),
    pub metrics: Metrics,
    pub equity: Vec<f64>,
}

impl Dataset {
    pub fn sweeping(&self, engines: &Engines) -> Result<Arc<Market>> {
        let mut market = lock(&self.sweeping);
        if let Some(market) = &*market {
            return Ok(market.clone());
        }
        Ok(market.insert(engines.sweeping.upload(&self.reading.bars)?.into()).clone())
    }

    pub fn holding(&self, settings: &Settings, bars: &Range<usize>) -> Result<Arc<Holding>> {
        let asked = (settings.clone(), bars.clone());
        if let Some(holding) = lock(&self.holding).as_ref().filter(|known| known.asked == asked) {
            return Ok(holding.clone());
        }
        let run = self.running.run_holding(settings, bars)?;
        let holding = Arc::new(Holding { asked, metrics: run.metrics, equity: run.equity });
        Ok(lock(&self.holding).insert(holding).clone())
    }
}

/// Requests that come while a set is being read wait for that one reading.
struct Slot {
    key: (Vec<Word>, Stamp),
    set: OnceLock<Result<Arc<Dataset>>>,
}

pub struct Datasets {
    pub engines: Engines,
    /// The latest used comes last.
    slots: Mutex<Vec<Arc<Slot>>>,
}

impl Datasets {
    pub fn new(engines: Engines) -> Self {
        Self { engines, slots: Mutex::default() }
    }

    /// `words` are those that `data` was read from. A file that has changed is read again.
    pub fn get(&self, files: &Files, data: &DataArgs, words: &[Word]) -> Result<Arc<Dataset>> {
        let found = data.path().map(|name| files.find(&name.to_string_lossy()));
        let (path, stamp) = found.transpose()?.unzip();
        let slot = self.slot((words.into(), stamp.unwrap_or_default()));
        let set = slot.set.get_or_init(|| self.upload(data.read(path.as_deref())?)).clone();

        let mut slots = lock(&self.slots);
        slots.retain(|slot| !matches!(slot.set.get(), Some(Err(_))));
        let bars = |slot: &Arc<Slot>| {
            slot.set.get().into_iter().flatten().map(|set| set.reading.bars.len()).sum::<usize>()
        };
        while slots.len() > MAX_SETS
            || slots.len() > 1 && slots.iter().map(bars).sum::<usize>() > MAX_BARS
        {
            slots.remove(0);
        }
        set
    }

    fn slot(&self, key: (Vec<Word>, Stamp)) -> Arc<Slot> {
        let mut slots = lock(&self.slots);
        let known = slots.iter().position(|slot| slot.key == key).map(|at| slots.remove(at));
        let slot = known.unwrap_or_else(|| Arc::new(Slot { key, set: OnceLock::new() }));
        slots.push(slot.clone());
        slot
    }

    fn upload(&self, reading: Reading) -> Result<Arc<Dataset>> {
        let running = Arc::new(self.engines.running.upload(&reading.bars)?);
        let (fingerprint, (sweeping, holding)) = (running.fingerprint(), Default::default());
        Ok(Arc::new(Dataset { reading, fingerprint, running, sweeping, holding }))
    }
}
