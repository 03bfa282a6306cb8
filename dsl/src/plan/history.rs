//! Numbers the series or the masks, and tracks the halo of earlier bars that each needs.

use std::collections::BTreeMap;

use vm::CHUNK;

use super::field::Field;

/// The words that one job moves, unless a single history is longer.
const JOB_WORDS: usize = 128;

#[derive(Default)]
pub struct Outputs {
    /// The stage that makes each.
    stages: Vec<u32>,
    /// The bars that each keeps.
    histories: Vec<u32>,
}

impl Outputs {
    /// Makes room for `count` more, and returns the first one's number.
    #[inline]
    pub fn add(&mut self, count: u32, stage: u32) -> u32 {
        let first = self.count();
        self.stages.resize((first + count) as usize, stage);
        first
    }

    pub fn count(&self) -> u32 {
        self.stages.len() as u32
    }

    /// Notes that all of `ids` may be read so many bars back.
    pub fn reach(&mut self, ids: &Field, bars: u32) {
        if bars > 0 {
            self.histories.resize(self.stages.len(), 0);
            for &id in ids.words() {
                self.histories[id as usize] = self.histories[id as usize].max(bars);
            }
        }
    }

    pub fn longest_history(&self) -> u32 {
        self.histories.iter().copied().max().unwrap_or(0)
    }

    /// Writes a [`vm::job::History`] for each run of neighbours, and lists its place by stage.
    pub fn history_jobs(
        &self,
        masks: bool,
        table: &mut Vec<u32>,
        jobs: &mut BTreeMap<u32, Vec<u32>>,
    ) {
        let mut id = 0;
        while id < self.histories.len() {
            let (first, stage) = (id, self.stages[id]);
            let words = |id: usize| match self.histories[id] {
                bars if masks => bars.div_ceil(CHUNK),
                bars => bars,
            };
            let mut longest = words(id);
            id += 1;
            if longest == 0 {
                continue;
            }
            while id < self.histories.len()
                && self.stages[id] == stage
                && longest.max(words(id)) as usize * (id + 1 - first) <= JOB_WORDS
            {
                longest = longest.max(words(id));
                id += 1;
            }
            jobs.entry(stage).or_default().push(table.len() as u32);
            table.extend([first as u32, (id - first) as u32, longest, masks.into()]);
        }
    }
}
