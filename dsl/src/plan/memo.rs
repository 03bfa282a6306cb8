//! The series that earlier plans have left in an arena, so that a later one need not make them.
//!
//! They are the first series, with no gap. So all that one was made from is there too, and the
//! numbers in its record mean the same in every plan.

use rustc_hash::FxHashMap;
use vm::kernel::Kernel;

use super::Feed;

#[derive(Debug, Default)]
pub struct Memo {
    series: FxHashMap<Vec<u32>, u32>,
    feeds: Vec<(Feed, u32)>,
    room: u32,
    /// Those that were there before the plan in hand.
    old: u32,
    pub(super) history: u32,
    /// How many of them the last plan used.
    pub recalled: u32,
}

impl Memo {
    /// An empty one, which takes up to `room` series.
    pub fn new(room: u32) -> Self {
        Self { room, ..Self::default() }
    }

    pub fn count(&self) -> u32 {
        (self.series.len() + self.feeds.len()) as u32
    }

    pub(super) fn start(&mut self) {
        (self.old, self.recalled) = (self.count(), 0);
    }

    fn takes(&self, id: u32) -> bool {
        id == self.count() && id < self.room
    }

    /// Finds the series of a job, or notes that it is to be `next`. `words` is the table.
    pub(super) fn recall(&mut self, job: Job, words: &[u32], next: u32) -> Option<u32> {
        if self.old == 0 && !self.takes(next) {
            return None;
        }
        let key = job.key(words)?;
        let found = self.series.get(&key).copied().filter(|&id| id < self.old);
        match found {
            Some(_) => self.recalled += 1,
            None if self.takes(next) => drop(self.series.entry(key).or_insert(next)),
            None => {}
        }
        found
    }

    /// The same for a feed, which is written again all the same.
    pub(super) fn recall_feed(&mut self, feed: &Feed, next: u32) -> Option<u32> {
        let found = self.feeds.iter().find(|(known, _)| known == feed).map(|&(_, id)| id);
        if found.is_none() && self.takes(next) {
            self.feeds.push((feed.clone(), next));
        }
        found
    }
}

/// A job that makes a series.
pub(super) struct Job<'a> {
    pub kernel: Kernel,
    pub record: &'a [u32],
    /// The length of its code, if it is a formula.
    pub code: u32,
}

impl Job<'_> {
    /// The record, with what it points to in the place of a pointer into the table.
    fn key(&self, words: &[u32]) -> Option<Vec<u32>> {
        use Kernel::*;
        let pointer = match self.kernel {
            Formula => Some((0, self.code)),
            Filter => Some((2, self.record[3])),
            Summarise | SummariseMore | Slide | SlideWide | SlideMore | Cci | Smooth | Scan
            | Follow => None,
            // It reads the accounts, and the rest make no series.
            Gather | Compare | Logic | Extremes | History | Clean | Rank | Trade | TradeLevels
            | TradeMoving | TradeLive | TradeFull => return None,
        };
        let mut key = [self.record, &[self.kernel as u32]].concat();
        if let Some((place, length)) = pointer {
            let at = std::mem::replace(&mut key[place], length) as usize;
            key.extend(&words[at..][..length as usize]);
            // The kernel ends every key, so that no two kinds can be mistaken.
            key.push(self.kernel as u32);
        }
        Some(key)
    }
}
