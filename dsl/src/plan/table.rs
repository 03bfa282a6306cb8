//! The table under construction: jobs, merged where they are equal, and the stage of each.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use vm::indicator::filter::{alma_taps, tap_count};
use vm::kernel::Kernel;

use super::classes::{Classes, Classifier, Kind};
use super::field::Field;
use super::history::Outputs;
use super::layout::{Plan, Step, Tiles};
use super::{Request, Shortcuts};

/// A series or a mask for each row, and the stage after which all of them are ready.
#[derive(Clone, Debug)]
pub struct Made {
    pub id: Field,
    pub stage: u32,
}

/// What a job makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Makes {
    Series,
    /// A series, and a mask for its own use, whose number ends the record.
    SeriesAndCarry,
    Masks(u32),
}

/// A job that a later one may turn out to equal.
struct Known {
    place: u32,
    words: u32,
    kernel: Kernel,
    stage: u32,
}

pub struct Table {
    words: Vec<u32>,
    limit: usize,
    pub bars: u32,
    pub shortcuts: Shortcuts,
    pub series: Outputs,
    pub masks: Outputs,
    known: HashTable<Known>,
    constants: FxHashMap<Vec<u32>, u32>,
    taps: FxHashMap<[u32; 3], u32>,
    /// The places of the jobs of each stage and kernel.
    jobs: BTreeMap<(u32, Kernel), Vec<u32>>,
    /// Each row's job, with a guess at its cost: the lower, the busier.
    traders: BTreeMap<Kernel, Vec<(u32, u32)>>,
    pub rows: u32,
    pub account_words: u64,
}

impl Table {
    pub fn new(request: &Request) -> Self {
        Self {
            words: Vec::new(),
            limit: request.table_words,
            bars: request.bars,
            shortcuts: request.shortcuts,
            series: Outputs::default(),
            masks: Outputs::default(),
            known: HashTable::new(),
            constants: FxHashMap::default(),
            taps: FxHashMap::default(),
            jobs: BTreeMap::new(),
            traders: BTreeMap::new(),
            rows: 0,
            account_words: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.words.len() > self.limit
    }

    /// The place of code, or of another stretch of words that jobs refer to.
    pub fn constant(&mut self, words: Vec<u32>) -> u32 {
        *self.constants.entry(words).or_insert_with_key(|words| {
            self.words.extend(words);
            (self.words.len() - words.len()) as u32
        })
    }

    /// The place of the weights of `alma`, from its length and the bits of its offset and sigma.
    pub fn taps(&mut self, key: [u32; 3]) -> u32 {
        if self.is_full() {
            return 0;
        }
        let [length, offset, sigma] = key;
        *self.taps.entry(key).or_insert_with(|| {
            // The kernel reads them 16 bytes at a time.
            let place = self.words.len().next_multiple_of(4);
            self.words.resize(place + tap_count(length) as usize, 0);
            let taps = bytemuck::cast_slice_mut(&mut self.words[place..]);
            let mut shape = vec![0.0; length as usize];
            alma_taps(f32::from_bits(offset), f32::from_bits(sigma), &mut shape, taps);
            place as u32
        })
    }

    /// Writes a record for each class at the table's end, `stride` apart, after a word for its output.
    fn lay(&mut self, classes: &Classes, record: &[Field], stride: usize) -> usize {
        let start = self.words.len();
        let mut first = vec![0; stride];
        first[1..].iter_mut().zip(record).for_each(|(word, field)| *word = field.at(0));
        self.words.reserve(classes.count() * stride);
        (0..classes.count()).for_each(|_| self.words.extend_from_slice(&first));
        for (index, field) in record.iter().enumerate().filter(|(_, field)| field.params() != 0) {
            let places = self.words[start + 1 + index..].iter_mut().step_by(stride);
            field.spread(classes, places, |place, word| *place = word);
        }
        start
    }

    /// Adds a job for each distinct record, to run after the stage `after`.
    pub fn add(
        &mut self,
        classifier: &Classifier,
        kernel: Kernel,
        record: &[Field],
        makes: Makes,
        after: u32,
    ) -> Made {
        let classes = classifier.of(record.iter().fold(0, |all, field| all | field.params()));
        let stride = 1 + record.len() + usize::from(makes == Makes::SeriesAndCarry);
        let start = self.lay(&classes, record, stride);
        // Looking up a cheap job costs more than it saves where nearly every row has its own.
        let cheap = matches!(kernel, Kernel::Formula | Kernel::Compare | Kernel::Logic);
        let lone = matches!(classes.kind, Kind::Each(_)) && after > 0;
        let merge = self.shortcuts.share && !(cheap && lone);

        let (stage, mut ready, mut end) = (after + 1, after + 1, start);
        let jobs = self.jobs.entry((stage, kernel)).or_default();
        let mut ids = Vec::with_capacity(classes.count());
        for place in (start..self.words.len()).step_by(stride) {
            if merge {
                let words = &self.words;
                let of = |job: &Known| &words[job.place as usize + 1..][..job.words as usize];
                let own = &words[place + 1..][..record.len()];
                let hash = FxBuildHasher.hash_one(own);
                if let Some(job) =
                    self.known.find(hash, |job| job.kernel == kernel && of(job) == own)
                {
                    ids.push(words[job.place as usize]);
                    ready = ready.max(job.stage);
                    continue;
                }
                self.words.copy_within(place..place + stride, end);
                let words = &self.words;
                let job = Known { place: end as u32, words: record.len() as u32, kernel, stage };
                self.known.insert_unique(hash, job, |job| {
                    FxBuildHasher.hash_one(&words[job.place as usize + 1..][..job.words as usize])
                });
            }
            self.words[end] = match makes {
                Makes::Series | Makes::SeriesAndCarry => self.series.add(1, stage),
                Makes::Masks(count) => self.masks.add(count, stage),
            };
            if makes == Makes::SeriesAndCarry {
                self.words[end + stride - 1] = self.masks.add(1, stage);
            }
            ids.push(self.words[end]);
            jobs.push(end as u32);
            end += stride;
        }
        self.words.truncate(end);
        Made { id: Field::new(classes, ids), stage: ready }
    }

    /// Adds the next rows' jobs for the broker.
    pub fn add_rows(&mut self, each: &Classes, kernel: Kernel, record: &[Field], warmup: &Field) {
        let stride = 1 + record.len();
        let start = self.lay(each, record, stride);
        let traders = self.traders.entry(kernel).or_default();
        warmup.spread(each, (start..self.words.len()).step_by(stride), |place, warmup| {
            self.words[place] = self.rows;
            self.rows += 1;
            // Short windows trade often.
            traders.push((warmup, place as u32));
        });
    }

    fn step(&mut self, kernel: Kernel, places: &[u32], tiles: Tiles) -> Option<Step> {
        let step =
            Step { kernel, jobs: self.words.len() as u32, job_count: places.len() as u32, tiles };
        self.words.extend(places);
        (!places.is_empty()).then_some(step)
    }

    pub fn finish(mut self, kept: Vec<u32>, logs: Vec<u32>) -> Plan {
        let mut histories = BTreeMap::new();
        self.series.history_jobs(false, &mut self.words, &mut histories);
        self.masks.history_jobs(true, &mut self.words, &mut histories);
        let all: Vec<u32> = histories.values().flatten().copied().collect();
        let mut steps = vec![self.step(Kernel::History, &all, Tiles::Later)];

        let mut jobs = std::mem::take(&mut self.jobs).into_iter().peekable();
        while let Some(((stage, kernel), places)) = jobs.next() {
            steps.push(self.step(kernel, &places, Tiles::All));
            if jobs.peek().is_none_or(|((next, _), _)| *next > stage) {
                let places = histories.remove(&stage).unwrap_or_default();
                steps.push(self.step(Kernel::History, &places, Tiles::First));
            }
        }
        for (kernel, traders) in std::mem::take(&mut self.traders) {
            let places = match self.shortcuts.reorder {
                true => roughly_sorted(&traders),
                false => traders.iter().map(|&(_, place)| place).collect(),
            };
            steps.push(self.step(kernel, &places, Tiles::All));
        }
        Plan {
            steps: steps.into_iter().flatten().collect(),
            kept,
            logs,
            rows: self.rows,
            bars: self.bars,
            series: self.series.count(),
            masks: self.masks.count(),
            series_history: self.series.longest_history(),
            mask_history: self.masks.longest_history(),
            account_words: self.account_words,
            table: self.words,
        }
    }
}

/// The places in the order of their keys, to within an eighth of a key, in two passes.
fn roughly_sorted(keyed: &[(u32, u32)]) -> Vec<u32> {
    let bucket = |key: u32| ((key as f32 + 1.0).to_bits() - 1f32.to_bits()) as usize >> 20;
    let mut starts = [0; 33 * 8 + 1];
    keyed.iter().for_each(|&(key, _)| starts[bucket(key) + 1] += 1);
    (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut places = vec![0; keyed.len()];
    for &(key, place) in keyed {
        places[starts[bucket(key)]] = place;
        starts[bucket(key)] += 1;
    }
    places
}
