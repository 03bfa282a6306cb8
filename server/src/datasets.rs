//! Bars that stay resident between requests, on the engines that use them.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use warpsweep::data::Loaded;
use warpsweep::{Bars, Engine, EngineKind, EngineOptions, Market, Metrics, Settings};

use crate::fault::{Result, fault};
use crate::lock;
use crate::store::{Files, Stamp};
use crate::wire::DataRef;

/// Past either, the sets used longest ago are let go. The latest always stays.
const MAX_SETS: usize = 8;
const MAX_BARS: usize = 20_000_000;
const SYNTHETIC_BARS: usize = 100_000;
const SYNTHETIC_SEED: u64 = 1;

pub struct Engines {
    pub sweeping: Engine,
    /// For lone backtests. It has threads of its own, so that a slider never waits for a sweep.
    running: Engine,
}

impl Engines {
    pub fn open(options: &EngineOptions) -> Result<Self> {
        let (sweeping, mut lone) = (Engine::open(options)?, options.clone());
        lone.kind = Some(options.kind.unwrap_or(EngineKind::Cpu));
        let shared = options.kind == Some(EngineKind::Gpu);
        Ok(Self { running: if shared { sweeping.clone() } else { Engine::open(&lone)? }, sweeping })
    }
}

/// Bars, with what was made of their file.
pub struct Dataset {
    pub bars: Bars,
    /// None for synthetic bars.
    pub loaded: Option<Loaded>,
    pub fingerprint: String,
    /// For lone backtests.
    pub running: Market,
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
        Ok(market.insert(engines.sweeping.upload(&self.bars)?.into()).clone())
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
    key: (DataRef, Stamp),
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

    /// A file that has changed is read again.
    pub fn get(&self, files: &Files, data: &DataRef) -> Result<Arc<Dataset>> {
        let (path, stamp) = data.name.as_deref().map(|name| files.find(name)).transpose()?.unzip();
        let slot = self.slot((data.clone(), stamp.unwrap_or_default()));
        let set = slot.set.get_or_init(|| self.read(path.as_deref(), data).map(Arc::new)).clone();

        let mut slots = lock(&self.slots);
        slots.retain(|slot| !matches!(slot.set.get(), Some(Err(_))));
        let bars = |slot: &Arc<Slot>| {
            slot.set.get().into_iter().flatten().map(|set| set.bars.len()).sum::<usize>()
        };
        while slots.len() > MAX_SETS
            || slots.len() > 1 && slots.iter().map(bars).sum::<usize>() > MAX_BARS
        {
            slots.remove(0);
        }
        set
    }

    fn slot(&self, key: (DataRef, Stamp)) -> Arc<Slot> {
        let mut slots = lock(&self.slots);
        let known = slots.iter().position(|slot| slot.key == key).map(|at| slots.remove(at));
        let slot = known.unwrap_or_else(|| Arc::new(Slot { key, set: OnceLock::new() }));
        slots.push(slot.clone());
        slot
    }

    fn read(&self, path: Option<&std::path::Path>, data: &DataRef) -> Result<Dataset> {
        let options = data.options()?;
        let loaded = path.map(|path| warpsweep::read_bars_with(path, &options)).transpose()?;
        let bars = match &loaded {
            Some(_) if data.bars.is_some() => {
                return Err(fault!(
                    Input,
                    "`bars` counts synthetic bars, so it cannot go with `name`"
                ));
            }
            Some(loaded) => loaded.bars.clone(),
            None => {
                data.check_synthetic()?;
                let bars =
                    warpsweep::synthetic_bars(data.bars.unwrap_or(SYNTHETIC_BARS), SYNTHETIC_SEED)?;
                match options.resample {
                    Some(interval) => bars.resample(interval, options.timezone.as_ref())?,
                    None => bars,
                }
            }
        };
        let running = self.engines.running.upload(&bars)?;
        let (sweeping, holding) = Default::default();
        Ok(Dataset { fingerprint: running.fingerprint(), bars, loaded, running, sweeping, holding })
    }
}
