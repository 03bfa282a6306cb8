//! The three buffers that a kernel sees, and where things are in them.
//!
//! The *table* holds jobs and bytecode. The *bars* are resident, a column after another. The
//! *arena* holds one tile of every series and mask, then the rows' accounts and totals. All are
//! counted in 4-byte words. Debug builds check each access against its own series.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::job::{Lagged, words_of};
use crate::lanes::Lanes;
use crate::record::{Terms, Totals};
use crate::{BLOCK, CHUNK};

/// The columns of the bars, in their order in memory.
pub mod column {
    pub const OPEN: u32 = 0;
    pub const HIGH: u32 = 1;
    pub const LOW: u32 = 2;
    pub const CLOSE: u32 = 3;
    pub const VOLUME: u32 = 4;
}

/// The words from one column to the next. Kernels read whole blocks and a little more, so each
/// column is filled up to this with its last value.
pub const fn column_stride(bars: u32) -> u32 {
    bars.next_multiple_of(BLOCK) + 2 * CHUNK
}

/// Where things are in the arena. Series start at its first word.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Layout {
    /// The words kept before the tile in each series.
    pub series_history: u32,
    pub series_stride: u32,
    pub masks: u32,
    /// The words kept before the tile in each mask.
    pub mask_history: u32,
    pub mask_stride: u32,
    pub accounts: u32,
    pub totals: u32,
    /// The size of the arena.
    pub words: u32,
}

/// One kernel's work on one tile.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Launch {
    pub terms: Terms,
    pub layout: Layout,
    pub column_stride: u32,
    pub table_words: u32,
    /// The tile's first bar.
    pub start: u32,
    /// One past its last, on a block. Only the last tile is shorter than the layout allows.
    pub end: u32,
    /// The bars of the tile that the stepping broker takes in this launch, in whole chunks.
    pub resume: u32,
    pub pause: u32,
    /// Where the table lists the places of the jobs.
    pub jobs: u32,
    pub job_count: u32,
}

/// Four values that move in one access.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Quad([u32; 4]);

/// A stretch of one buffer, indexed from an origin that may lie outside it.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    origin: *mut u32,
    #[cfg(debug_assertions)]
    bounds: (i64, i64),
}

impl Span {
    /// The `words` from `first` on, of which the first has the index `index`.
    #[inline(always)]
    #[cfg_attr(not(debug_assertions), expect(unused_variables))]
    fn new(first: *mut u32, index: i32, words: u32) -> Self {
        Self {
            origin: first.wrapping_offset(-(index as isize)),
            #[cfg(debug_assertions)]
            bounds: (index.into(), i64::from(index) + i64::from(words)),
        }
    }

    /// The same words, with index 0 where `index` was.
    #[inline(always)]
    pub fn at(self, index: i32) -> Self {
        Self {
            origin: self.origin.wrapping_offset(index as isize),
            #[cfg(debug_assertions)]
            bounds: (self.bounds.0 - i64::from(index), self.bounds.1 - i64::from(index)),
        }
    }

    /// As [`Span::at`], for an index that is not negative.
    #[inline(always)]
    pub fn past(self, index: u32) -> Self {
        Self {
            origin: self.origin.wrapping_add(index as usize),
            #[cfg(debug_assertions)]
            bounds: (self.bounds.0 - i64::from(index), self.bounds.1 - i64::from(index)),
        }
    }

    #[inline(always)]
    fn place<T>(self, index: i32) -> *mut T {
        let place = self.origin.wrapping_offset(index as isize).cast::<T>();
        #[cfg(debug_assertions)]
        {
            let (first, end) = (i64::from(index), i64::from(index) + i64::from(words_of::<T>()));
            assert!(self.bounds.0 <= first && end <= self.bounds.1 && place.is_aligned());
        }
        place
    }

    #[inline(always)]
    pub fn read<T: Pod>(self, index: i32) -> T {
        // SAFETY: `Memory::new` was promised a plan whose accesses are in bounds and aligned.
        unsafe { self.place::<T>(index).read() }
    }

    #[inline(always)]
    pub fn write<T: Pod>(self, index: i32, value: T) {
        // SAFETY: as for `read`, and no other task touches what this one writes.
        unsafe { self.place::<T>(index).write(value) }
    }

    /// Words that are no part of the three buffers.
    ///
    /// # Safety
    /// Every access must be valid.
    #[inline(always)]
    pub unsafe fn unbounded(first: *mut u32) -> Self {
        Self::new(first, 0, u32::MAX)
    }

    /// As `read`, in the widest accesses: the place and the size are multiples of 16 bytes.
    #[inline(always)]
    pub fn read_wide<T: Pod>(self, index: i32) -> T {
        const { assert!(size_of::<T>().is_multiple_of(16)) };
        let mut value = T::zeroed();
        for quad in 0..size_of::<T>() / 16 {
            // SAFETY: as for `read`, and any bits are a `T`.
            unsafe {
                let bits = self.at(index).place::<Quad>(4 * quad as i32).read();
                (&raw mut value).cast::<Quad>().add(quad).write_unaligned(bits);
            }
        }
        value
    }

    /// As `write`, in the widest accesses.
    #[inline(always)]
    pub fn write_wide<T: Pod>(self, index: i32, value: T) {
        const { assert!(size_of::<T>().is_multiple_of(16)) };
        for quad in 0..size_of::<T>() / 16 {
            // SAFETY: as for `write`, and a `T` has no padding.
            unsafe {
                let bits = (&raw const value).cast::<Quad>().add(quad).read_unaligned();
                self.at(index).place::<Quad>(4 * quad as i32).write(bits);
            }
        }
    }

    /// The 32 values from `index` on.
    #[inline(always)]
    pub fn load<L: Lanes>(self, index: i32) -> L {
        // SAFETY: as for `read`.
        unsafe { L::load(self.place::<[f32; CHUNK as usize]>(index).cast()) }
    }

    /// For many loads at indexes that are not negative.
    #[inline(always)]
    pub fn stream<L: Lanes>(self) -> Stream<L> {
        Stream { span: self, origin: L::own_place(self.origin.cast()), lanes: PhantomData }
    }

    #[inline(always)]
    pub fn store<L: Lanes>(self, index: i32, values: L) {
        // SAFETY: as for `write`.
        unsafe { values.store(self.place::<[f32; CHUNK as usize]>(index).cast()) }
    }
}

/// A span in which each lane has found its own place, so that a load takes one addition.
#[derive(Clone, Copy)]
pub(crate) struct Stream<L> {
    span: Span,
    origin: *const f32,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Stream<L> {
    /// As [`Span::load`].
    #[inline(always)]
    pub fn load(self, index: u32) -> L {
        self.load_past(index, 0)
    }

    /// The same, a constant number of places later. That costs no further addition.
    #[inline(always)]
    pub fn load_past(self, index: u32, past: u32) -> L {
        self.span.place::<[f32; CHUNK as usize]>((index + past) as i32);
        // SAFETY: as for `Span::read`.
        unsafe { L::load_own(self.origin.wrapping_add(index as usize).wrapping_add(past as usize)) }
    }
}

/// What a kernel may touch.
#[derive(Clone, Copy)]
pub struct Memory {
    arena: *mut u32,
    table: *const u32,
    bars: *const f32,
    pub(crate) launch: Launch,
}

impl Memory {
    /// # Safety
    /// The table, the layout and the order of launches must be the planner's, for these bars. The
    /// buffers must be that large, start on 16 bytes, and be touched by nothing else but the other
    /// tasks of this launch while kernels use the result.
    #[inline(always)]
    pub unsafe fn new(
        arena: *mut u32,
        table: *const u32,
        bars: *const f32,
        launch: Launch,
    ) -> Self {
        Self { arena, table, bars, launch }
    }

    /// The table from `at` on.
    #[inline(always)]
    pub(crate) fn table(&self, at: u32) -> Span {
        let words = self.launch.table_words.wrapping_sub(at);
        Span::new(self.table.cast_mut().wrapping_add(at as usize), 0, words)
    }

    /// The output and the record of one of the launch's jobs.
    #[inline(always)]
    pub(crate) fn job(&self, job: u32) -> Span {
        self.table(self.table(self.launch.jobs).read(job as i32))
    }

    /// A column of the bars, by bar.
    #[inline(always)]
    pub(crate) fn column(&self, column: u32) -> Span {
        let stride = self.launch.column_stride;
        let first = self.bars.wrapping_add(column as usize * stride as usize);
        Span::new(first.cast_mut().cast(), 0, stride)
    }

    /// The arena from `at` on.
    #[inline(always)]
    fn arena(&self, at: u32, index: i32, words: u32) -> Span {
        debug_assert!(at + words <= self.launch.layout.words);
        Span::new(self.arena.wrapping_add(at as usize), index, words)
    }

    /// A series, by bar.
    #[inline(always)]
    pub(crate) fn series(&self, id: u32) -> Span {
        let Layout { series_history, series_stride, .. } = self.launch.layout;
        let first = self.launch.start as i32 - series_history as i32;
        self.arena(id * series_stride, first, series_stride)
    }

    #[inline(always)]
    pub(crate) fn lagged(&self, series: Lagged) -> Span {
        self.series(series.id).at(-(series.lag as i32))
    }

    /// All the words of `count` series from `id` on, as one stretch.
    #[inline(always)]
    pub(crate) fn scratch(&self, id: u32, count: u32) -> Span {
        let stride = self.launch.layout.series_stride;
        self.arena(id * stride, 0, count * stride)
    }

    /// A mask, by chunk.
    #[inline(always)]
    pub(crate) fn mask(&self, id: u32) -> Span {
        let Layout { masks, mask_history, mask_stride, .. } = self.launch.layout;
        let first = (self.launch.start / CHUNK) as i32 - mask_history as i32;
        self.arena(masks + id * mask_stride, first, mask_stride)
    }

    /// The words of a mask on the block at `first`. Unlike [`Memory::mask`] it takes no wide sums.
    #[inline(always)]
    pub(crate) fn mask_block(&self, id: u32, first: u32) -> Span {
        let Layout { masks, mask_history, mask_stride, .. } = self.launch.layout;
        let word = mask_history + (first - self.launch.start) / CHUNK;
        debug_assert!(word + CHUNK <= mask_stride);
        self.arena(masks + word + id * mask_stride, 0, CHUNK)
    }

    /// Where the arena has a series' value on a bar, which may have wrapped below 0.
    #[inline(always)]
    pub(crate) fn series_place(&self, id: u32, bar: u32) -> u32 {
        let Layout { series_history, series_stride, .. } = self.launch.layout;
        let word = bar.wrapping_add(series_history).wrapping_sub(self.launch.start);
        debug_assert!(word < series_stride);
        id * series_stride + word
    }

    /// Where it has the chunk of a mask that a bar is in.
    #[inline(always)]
    pub(crate) fn mask_place(&self, id: u32, bar: u32) -> u32 {
        let Layout { masks, mask_history, mask_stride, .. } = self.launch.layout;
        masks + id * mask_stride + mask_history + (bar - self.launch.start) / CHUNK
    }

    /// All series and masks, for those places.
    #[inline(always)]
    pub(crate) fn words(&self) -> Span {
        self.arena(0, 0, self.launch.layout.accounts)
    }

    #[inline(always)]
    pub(crate) fn account(&self, at: u32) -> Span {
        let Layout { accounts, totals, .. } = self.launch.layout;
        self.arena(accounts + at, 0, totals - accounts - at)
    }

    #[inline(always)]
    pub(crate) fn totals(&self, row: u32) -> Span {
        let words = words_of::<Totals>();
        self.arena(self.launch.layout.totals + row * words, 0, words)
    }
}
