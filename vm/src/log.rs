//! Where a broker leaves a row's fills of one tile: a count, and then the records.

use crate::job::{NONE, words_of};
use crate::memory::{Memory, Span};
use crate::record::Fill;

/// The series that a log takes. A bar opens at most one trade, and the scanner may have 32 more
/// from the tile before, for which the series' halos are room.
pub const LOG_SERIES: u32 = 2 * words_of::<Fill>() + 1;
/// The word at which the records start.
pub const LOG_START: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Log(Span);

impl Log {
    /// The log that starts at this series, unless that is [`NONE`].
    #[inline(always)]
    pub fn at(memory: &Memory, id: u32) -> Option<Self> {
        (id != NONE).then(|| Self(memory.scratch(id, LOG_SERIES)))
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.read(0)
    }

    #[inline(always)]
    pub fn set_count(self, count: u32) {
        self.0.write(0, count);
    }

    /// Where the record with this number goes.
    #[inline(always)]
    pub fn place(self, index: u32) -> Span {
        self.0.past(LOG_START + index * words_of::<Fill>())
    }

    #[inline(always)]
    pub fn push(self, fill: Fill) {
        let count = self.count();
        self.place(count).write(0, fill);
        self.set_count(count + 1);
    }
}
