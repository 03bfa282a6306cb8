//! Where the rows that step together have their records and their accounts.
//!
//! A group's account has each lane's book, then what the broker keeps between launches, then the
//! slots and the rings. The last two have the lanes' words side by side, so one load serves them all.

use bytemuck::Zeroable;

use super::across::Across;
use super::broker::Row;
use super::desk::Book;
use super::operate::Context;
use crate::job::{Group, StepProgram, StepRow, field, words_of};
use crate::log::Log;
use crate::memory::{Memory, Span};

const ROWS: u32 = words_of::<Book>();

/// The words of a lane's account that come before its slots.
pub const ROW_WORDS: u32 = ROWS + words_of::<Row>();

/// The lanes of a group that one thread steps: one, or all.
#[derive(Clone, Copy)]
pub struct Crew<'a> {
    pub(super) memory: &'a Memory,
    pub(super) program: Span,
    /// The lanes from its first on that have rows.
    pub(super) rows: u32,
    group: Group,
    /// Its first lane's number in the group.
    first: u32,
}

impl<'a> Crew<'a> {
    #[inline(always)]
    pub(super) fn new(memory: &'a Memory, group: Group, first: u32) -> Self {
        let (program, rows) = (memory.table(group.program), group.rows.saturating_sub(first));
        Self { memory, program, rows, group, first }
    }

    /// One lane of a launch's job.
    #[inline(always)]
    pub fn of_lane(memory: &'a Memory, job: u32, lane: u32) -> Self {
        Self::new(memory, memory.job(job).read(1), lane)
    }

    /// Whether it is past its group's last row.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Where among the accounts its first lane's first slot is.
    #[inline(always)]
    pub fn slots(&self) -> u32 {
        self.group.account + ROW_WORDS * self.group.pitch + self.first
    }

    #[inline(always)]
    pub fn pitch(&self) -> u32 {
        self.group.pitch
    }

    #[inline(always)]
    pub(super) fn context(&self) -> Context<'a> {
        let (pitch, slots): (_, u32) = (self.group.pitch, field!(self.program, StepProgram.slots));
        let rings = self.memory.account(self.slots() + slots * pitch);
        Context { memory: self.memory, bar: 0, rings, pitch, rows: self.rows }
    }

    #[inline(always)]
    pub(super) fn price(&self, column: u32, bar: u32) -> f32 {
        self.memory.column(column).past(bar).read(0)
    }

    /// A row's number and then its record. A lane without a row has the last one's.
    #[inline(always)]
    fn job(&self, lane: u32) -> Span {
        let place = self.group.places + self.first + lane.min(self.rows - 1);
        self.memory.table(self.memory.table(place).read(0))
    }

    #[inline(always)]
    pub(super) fn number(&self, lane: u32) -> u32 {
        self.job(lane).read(0)
    }

    #[inline(always)]
    pub(super) fn record(&self, lane: u32) -> Span {
        self.job(lane).at(1)
    }

    /// Empties the logs at the start of a tile, and fills the slots at the start of the first.
    #[inline(always)]
    pub(super) fn prepare<const N: usize>(&self) {
        let (memory, launch) = (self.memory, &self.memory.launch);
        let program: StepProgram = self.program.read(0);
        for lane in 0..if launch.resume == launch.start { N as u32 } else { 0 } {
            let (record, slots) = (self.record(lane), memory.account(self.slots() + lane));
            if let Some(log) = Log::at(memory, field!(record, StepRow.log)) {
                log.set_count(0);
            }
            if launch.resume == 0 {
                let set = |slot: u32, bits: u32| slots.past(slot * self.group.pitch).write(0, bits);
                for slot in 0..program.slots {
                    set(slot, memory.table(program.initial + slot).read(0));
                }
                for argument in 0..program.arguments {
                    let bits = record.past(words_of::<StepRow>() + argument).read(0);
                    set(memory.table(program.homes + argument).read(0), bits);
                }
            }
        }
    }

    /// A lane's `T` in the part of the account that starts after so many words a lane.
    #[inline(always)]
    fn part<T>(&self, after: u32, lane: u32) -> Span {
        let Group { account, pitch, .. } = self.group;
        self.memory.account(account + after * pitch + (self.first + lane) * words_of::<T>())
    }

    #[inline(always)]
    pub(super) fn saved<const N: usize>(&self) -> (Across<Row, N>, [Book; N]) {
        let mut books = [Book::zeroed(); N];
        (0..N).for_each(|lane| books[lane] = self.part::<Book>(0, lane as u32).read_wide(0));
        (self.part::<Row>(ROWS, 0).read(0), books)
    }

    #[inline(always)]
    pub(super) fn save<const N: usize>(&self, rows: &Across<Row, N>, books: &[Book; N]) {
        self.part::<Row>(ROWS, 0).write(0, *rows);
        (0..N).for_each(|lane| self.part::<Book>(0, lane as u32).write_wide(0, books[lane]));
    }
}
