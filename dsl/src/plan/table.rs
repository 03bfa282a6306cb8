//! The table under construction: jobs, with common subexpressions merged, and the stage of each.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use vm::indicator::filter::{alma_taps, tap_count};
use vm::job::Group;
use vm::kernel::Kernel;

use super::classes::{Classes, Classifier, Kind};
use super::field::Field;
use super::history::Outputs;
use super::layout::{Plan, Step, Tiles};
use super::memo::{Memo, MemoKey};
use super::outside::Outside;
use super::queue::Queue;
use super::request::{Request, Shortcuts};
use super::step::Stepped;

const BATCH_WORDS: usize = 4096;

/// The stage of the brokers.
pub const LAST_STAGE: u32 = u32::MAX;

/// A series or a mask for each row, and the stage after which all of them are ready.
#[derive(Clone, Debug)]
pub struct Output {
    pub id: Field,
    pub stage: u32,
}

/// What a job makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Makes {
    Series,
    /// A series from so many words of code, which reads no mask.
    Computed(u32),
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
    hash: u64,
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
    /// The jobs of each stage and kernel.
    jobs: BTreeMap<(u32, Kernel), Queue>,
    pub stepped: Vec<Stepped>,
    pub rows: u32,
    pub account_words: u64,
    accounts: Range<u64>,
    spare_accounts: u32,
    pub outside: Outside,
    pub memo: Memo,
}

impl Table {
    pub fn new(request: &Request, mut words: Vec<u32>, mut memo: Memo) -> Self {
        words.clear();
        memo.start();
        let mut series = Outputs::default();
        series.add(memo.count(), 0);
        Self {
            words,
            limit: request.table_words,
            bars: request.bars,
            shortcuts: request.shortcuts,
            series,
            memo,
            masks: Outputs::default(),
            known: HashTable::new(),
            constants: FxHashMap::default(),
            taps: FxHashMap::default(),
            jobs: BTreeMap::new(),
            stepped: Vec::new(),
            rows: 0,
            account_words: 0,
            accounts: 0..0,
            spare_accounts: request.spare_accounts,
            outside: Outside::default(),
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

    /// The place of words that are read 16 bytes at a time.
    pub fn aligned(&mut self, words: &[u32]) -> u32 {
        let place = self.words.len().next_multiple_of(4);
        self.words.resize(place, 0);
        self.words.extend(words);
        place as u32
    }

    /// Notes the [`Step::length`] of a job.
    pub fn weigh(&mut self, stage: u32, kernel: Kernel, length: u32) {
        let jobs = self.jobs.entry((stage, kernel)).or_default();
        jobs.length = jobs.length.max(length);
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
        // A batch at a time, so that each field finds it in the cache.
        let batch = first.repeat((BATCH_WORDS / stride).clamp(1, classes.count()));
        self.words.reserve(classes.count() * stride);
        for class in (0..classes.count()).step_by(batch.len() / stride) {
            let place = self.words.len();
            self.words.extend(&batch[..batch.len().min((classes.count() - class) * stride)]);
            for (index, field) in record.iter().enumerate().filter(|(_, field)| field.params() != 0)
            {
                let records = self.words[place..].chunks_exact_mut(stride);
                field.spread(classes, class, records, |record, word| record[1 + index] = word);
            }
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
    ) -> Output {
        self.add_near(classifier, kernel, record, makes, after, &[])
    }

    /// As [`Table::add`]. `reads` are the places in the record of series that jobs may share.
    pub fn add_near(
        &mut self,
        classifier: &Classifier,
        kernel: Kernel,
        record: &[Field],
        makes: Makes,
        after: u32,
        reads: &[usize],
    ) -> Output {
        let mut reads = reads.iter().filter(|&&place| record[place].params() != 0);
        let reads = [reads.next(), reads.next()];
        let classes = classifier.of(record.iter().fold(0, |all, field| all | field.params()));
        let stride = 1 + record.len() + usize::from(makes == Makes::SeriesAndCarry);
        let start = self.lay(&classes, record, stride);
        // Looking up a cheap job costs more than it saves where nearly every row has its own.
        let cheap = matches!(kernel, Kernel::Formula | Kernel::Compare | Kernel::Logic);
        let lone = matches!(classes.kind, Kind::Each(_)) && after > 0;
        let merge = self.shortcuts.share && !(cheap && lone);

        self.known.reserve(if merge { classes.count() } else { 0 }, |job| job.hash);
        let (stage, mut ready, mut end) = (after + 1, after + 1, start);
        let jobs = self.jobs.entry((stage, kernel)).or_default();
        jobs.reserve(classes.count());
        let (outputs, each) = match makes {
            Makes::Masks(count) => (&mut self.masks, count),
            _ => (&mut self.series, 1),
        };
        // Masks are numbered afresh in each plan, so what reads one is not recalled.
        let code = match makes {
            Makes::Computed(words) => Some(words),
            _ => (kernel != Kernel::Formula).then_some(0),
        };
        let (mut ids, mut next) = (Vec::with_capacity(classes.count()), outputs.count());
        let words = &mut self.words[..];
        for place in (start..words.len()).step_by(stride) {
            if merge {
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
                let job = code.map(|code| MemoKey { kernel, record: own, code });
                if let Some(id) = job.and_then(|job| self.memo.recall(job, words, next)) {
                    ids.push(id);
                    continue;
                }
                words.copy_within(place..place + stride, end);
                let job =
                    Known { place: end as u32, words: record.len() as u32, kernel, stage, hash };
                self.known.insert_unique(hash, job, |job| job.hash);
            }
            words[end] = next;
            ids.push(next);
            let key = |axis: usize| reads[axis].map_or(0, |place| words[end + 1 + place]);
            jobs.push(end as u32, [key(0), key(1)]);
            (next, end) = (next + each, end + stride);
        }
        outputs.add(next - outputs.count(), stage);
        if makes == Makes::SeriesAndCarry {
            for job in words[start..end].chunks_exact_mut(stride) {
                job[stride - 1] = self.masks.add(1, stage);
            }
        }
        self.words.truncate(end);
        Output { id: Field::new(classes, ids), stage: ready }
    }

    /// Makes room for a strategy's accounts and their spare copies, and gives their first word.
    pub fn add_accounts(&mut self, words: u64) -> u64 {
        self.accounts = self.account_words..self.account_words + words;
        self.account_words += words * u64::from(1 + self.spare_accounts);
        self.accounts.start
    }

    /// Adds the next rows' jobs for the scanning broker. Those with the least `start_order` start first.
    pub fn add_rows(
        &mut self,
        each: &Classes,
        kernel: Kernel,
        record: &[Field],
        start_order: &Field,
    ) {
        let stride = 1 + record.len();
        let start = self.lay(each, record, stride);
        let jobs = self.jobs.entry((LAST_STAGE, kernel)).or_default();
        jobs.reserve(each.count());
        start_order.spread(
            each,
            0,
            (start..self.words.len()).step_by(stride),
            |place, start_order| {
                self.words[place] = self.rows;
                self.rows += 1;
                jobs.push(place as u32, [start_order, 0]);
            },
        );
    }

    /// Writes a record for each row, and gives the place of a list of their places in `order`.
    /// Unless they are `numbered`, they have no totals.
    pub fn list_rows(
        &mut self,
        each: &Classes,
        record: &[Field],
        order: &[u32],
        numbered: bool,
    ) -> u32 {
        let stride = 1 + record.len();
        let start = self.lay(each, record, stride);
        for place in (start..self.words.len()).step_by(stride).filter(|_| numbered) {
            self.words[place] = self.rows;
            self.rows += 1;
        }
        let list = self.words.len() as u32;
        self.words.extend(order.iter().map(|row| start as u32 + row * stride as u32));
        list
    }

    pub fn add_group(&mut self, group: Group) {
        let jobs = self.jobs.entry((LAST_STAGE, Kernel::Step)).or_default();
        jobs.push(self.words.len() as u32, [0; 2]);
        self.words.push(0);
        self.words.extend(bytemuck::cast_slice(&[group]));
    }

    /// A step of the jobs that `write` lists.
    fn step(
        &mut self,
        kernel: Kernel,
        tiles: Tiles,
        write: impl FnOnce(&mut Vec<u32>),
    ) -> Option<Step> {
        let jobs = self.words.len() as u32;
        write(&mut self.words);
        let job_count = self.words.len() as u32 - jobs;
        (job_count > 0).then_some(Step { kernel, jobs, job_count, tiles, length: 0 })
    }

    pub fn finish(mut self, kept: Vec<u32>, logs: Vec<u32>) -> Plan {
        let mut histories = BTreeMap::new();
        self.series.history_jobs(false, &mut self.words, &mut histories);
        self.masks.history_jobs(true, &mut self.words, &mut histories);
        let all = |table: &mut Vec<u32>| table.extend(histories.values().flatten());
        let mut steps = vec![self.step(Kernel::History, Tiles::Later, all)];
        let recalled = histories.remove(&0).unwrap_or_default();
        steps.push(self.step(Kernel::History, Tiles::First, |table| table.extend(recalled)));
        self.memo.history = self.memo.history.max(self.series.longest_history());

        let (mut jobs, sort) =
            (std::mem::take(&mut self.jobs).into_iter().peekable(), self.shortcuts.reorder);
        while let Some(((stage, kernel), queue)) = jobs.next() {
            let step = self.step(kernel, Tiles::All, |table| queue.write(table, sort));
            steps.push(step.map(|step| Step { length: queue.length, ..step }));
            if jobs.peek().is_none_or(|((next, _), _)| *next > stage) {
                let places = histories.remove(&stage).unwrap_or_default();
                steps.push(self.step(Kernel::History, Tiles::First, |table| table.extend(places)));
            }
        }
        Plan {
            steps: steps.into_iter().flatten().collect(),
            stepped: self.stepped,
            outside: self.outside,
            kept,
            logs,
            rows: self.rows,
            bars: self.bars,
            series: self.series.count(),
            masks: self.masks.count(),
            series_history: self.memo.history,
            mask_history: self.masks.longest_history(),
            account_words: self.account_words,
            accounts: self.accounts,
            memo: self.memo,
            table: self.words,
        }
    }
}
