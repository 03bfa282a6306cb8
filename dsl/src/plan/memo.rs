//! The series that earlier plans have left in an arena, so that a later one need not make them.
//!
//! The cached series are numbered from 0 with no gap. So the inputs of each are cached too, and a
//! job's record, which names its inputs by number, is a key that holds across plans.

use rustc_hash::FxHashMap;
use vm::kernel::Kernel;

use super::outside::Feed;

#[derive(Debug, Default)]
pub struct Memo {
    /// Those that were there before the plan in hand, by key.
    series: FxHashMap<Vec<u32>, u32>,
    /// Those of the plan in hand, each with the end of its key in `keys`. They are indexed only if a plan follows.
    noted: Vec<(u32, usize)>,
    keys: Vec<u32>,
    feeds: Vec<(Feed, u32)>,
    count: u32,
    capacity: u32,
    pub(super) history: u32,
    /// How many of the old ones the last plan used.
    pub recalled: u32,
}

impl Memo {
    /// An empty one, which takes up to `capacity` series.
    pub fn new(capacity: u32) -> Self {
        Self { capacity, ..Self::default() }
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub(super) fn start(&mut self) {
        let mut start = 0;
        for (id, end) in self.noted.drain(..) {
            self.series.insert(self.keys[start..end].into(), id);
            start = end;
        }
        self.keys.clear();
        self.recalled = 0;
    }

    /// Takes the series `id` in, if it leaves no gap.
    fn takes(&mut self, id: u32) -> bool {
        let takes = id == self.count && id < self.capacity;
        self.count += u32::from(takes);
        takes
    }

    /// Finds the series of a job, or notes that it is to be `next`. `words` is the table.
    pub(super) fn recall(&mut self, job: MemoKey, words: &[u32], next: u32) -> Option<u32> {
        if self.series.is_empty() && (next != self.count || next >= self.capacity) {
            return None;
        }
        let start = self.keys.len();
        job.write_key(words, &mut self.keys)?;
        let found = self.series.get(&self.keys[start..]).copied();
        self.recalled += u32::from(found.is_some());
        if found.is_none() && self.takes(next) {
            self.noted.push((next, self.keys.len()));
        } else {
            self.keys.truncate(start);
        }
        found
    }

    /// The same for a feed. Only its number is reused: its values are copied in again.
    pub(super) fn recall_feed(&mut self, feed: &Feed, next: u32) -> Option<u32> {
        let found = self.feeds.iter().find(|(known, _)| known == feed).map(|&(_, id)| id);
        if found.is_none() && self.takes(next) {
            self.feeds.push((feed.clone(), next));
        }
        found
    }
}

/// A job that makes a series.
pub(super) struct MemoKey<'a> {
    pub kernel: Kernel,
    pub record: &'a [u32],
    /// The length of its code, if it is a formula.
    pub code: u32,
}

impl MemoKey<'_> {
    /// Appends the kernel and the record, with what it points to in the table for a pointer.
    fn write_key(&self, words: &[u32], keys: &mut Vec<u32>) -> Option<()> {
        use Kernel::*;
        let pointer = match self.kernel {
            Formula => Some((0, self.code)),
            Filter => Some((2, self.record[3])),
            Summarise | SummariseMore | Slide | SlideWide | SlideMore | Cci | Smooth | Scan
            | Follow => None,
            // It reads the accounts, and the rest make no series.
            Gather | Compare | Logic | Extremes | History | Clean | Rank | Trade | TradeLevels
            | TradeMoving | Step => return None,
        };
        keys.push(self.kernel as u32);
        let start = keys.len();
        keys.extend(self.record);
        if let Some((place, length)) = pointer {
            let at = std::mem::replace(&mut keys[start + place], length) as usize;
            keys.extend(&words[at..][..length as usize]);
        }
        Some(())
    }
}
