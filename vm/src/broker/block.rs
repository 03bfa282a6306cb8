//! A block of a row's signals, a chunk in each lane, so that the next signal is a few steps away.

use super::{Account, Mode, SIGNALS, field};
use crate::job::{NONE, Program, Row};
use crate::lanes::Lanes;
use crate::{BLOCK, CHUNK};

pub struct Block<L: Lanes> {
    /// Its first bar.
    pub first: u32,
    /// Where an order may be placed, and where the entry masks are, long and short.
    pub orders: L::Each<u32>,
    enter: [L::Each<u32>; 2],
    pub exit: [L::Each<u32>; 2],
    lows: L,
    highs: L,
    /// The chunks with any order.
    pub order_chunks: u32,
    exit_chunks: [u32; 2],
}

/// The bits of the chunk at `first` that stand for `bar` and later.
#[inline(always)]
pub fn from_bar(bar: u32, first: u32) -> u32 {
    u32::MAX.checked_shl(bar.saturating_sub(first)).unwrap_or(0)
}

/// The chunk of its block that a bar is in.
#[inline(always)]
pub fn chunk_of(bar: u32) -> u32 {
    bar / CHUNK % CHUNK
}

/// The first bar from `bar` on that is in one of these chunks of its block, or else past the block.
#[inline(always)]
pub fn first_in(chunks: u32, bar: u32) -> u32 {
    bar.max((bar / CHUNK + (chunks >> chunk_of(bar)).trailing_zeros()) * CHUNK)
}

impl<L: Lanes> Block<L> {
    /// The block at `first`.
    #[inline(always)]
    pub fn load<const MODE: Mode>(account: Account, first: u32) -> Self {
        let (memory, record, terms) =
            (account.memory, account.record, &account.memory.launch.terms);
        let block = |id| memory.mask_block(id, first);
        let masks = |id: u32| {
            if id == NONE {
                return L::each(|_| 0);
            }
            L::each(|lane| block(id).read::<u32>(lane as i32))
        };
        let [enter, exit]: [[u32; 2]; 2] = field!(record, Row.enter);
        let short = |id| if MODE == SIGNALS { NONE } else { id };
        let (enter, exit) =
            ([masks(enter[0]), masks(short(enter[1]))], [masks(exit[0]), masks(short(exit[1]))]);
        let (mut lows, mut highs) = (L::splat(0.0), L::splat(f32::INFINITY));
        let extremes: u32 = field!(account.program, Program.extremes);
        if MODE != SIGNALS && extremes != NONE {
            (lows, highs) = (block(extremes).load(0), block(extremes + 1).load(0));
        }

        let mut orders = L::each(|lane| L::own(&enter[0], lane) ^ L::own(&enter[1], lane));
        // An order on the last bar never fills.
        let (earliest, last) = (terms.from.max(field!(record, Row.warmup)), terms.to - 1);
        if earliest > first || last < first + BLOCK {
            orders = L::each(|lane| {
                let chunk = first + lane * CHUNK;
                L::own(&orders, lane) & from_bar(earliest, chunk) & !from_bar(last, chunk)
            });
        }
        let order_chunks = L::nonzero(&orders);
        let exit_chunks = [L::nonzero(&exit[0]), L::nonzero(&exit[1])];
        Self { first, orders, enter, exit, lows, highs, order_chunks, exit_chunks }
    }

    /// One past its last bar.
    #[inline(always)]
    pub fn end(&self) -> u32 {
        self.first + BLOCK
    }

    /// One side's entry mask in the chunk of `bar`.
    #[inline(always)]
    pub fn entries(&self, short: bool, bar: u32) -> u32 {
        L::either(&self.enter, short, |chunks| L::pick(chunks, chunk_of(bar)))
    }

    /// Whether one side's entry mask has `bar`, and an order may be placed there.
    #[inline(always)]
    pub fn has_order(&self, short: bool, bar: u32) -> bool {
        let (orders, enter) = (&self.orders, &self.enter);
        let side = |lane| if short { L::own(&enter[1], lane) } else { L::own(&enter[0], lane) };
        L::ask(chunk_of(bar), |lane| L::own(orders, lane) & side(lane)) >> (bar % CHUNK) & 1 != 0
    }

    /// The first order from `bar` on. It is past the block if there is none.
    #[inline(always)]
    pub fn next_order(&self, bar: u32) -> u32 {
        self.first + L::next_bit(&self.orders, self.order_chunks, bar - self.first)
    }

    /// As [`Block::next_order`], for one side's exit mask.
    #[inline(always)]
    pub fn next_exit(&self, short: bool, bar: u32) -> u32 {
        let any = if short { self.exit_chunks[1] } else { self.exit_chunks[0] };
        self.first
            + L::either(&self.exit, short, |chunks| L::next_bit(chunks, any, bar - self.first))
    }

    /// The chunks in which a price may be at or outside `floor` or `ceiling`.
    #[inline(always)]
    pub fn touching(&self, floor: f32, ceiling: f32) -> u32 {
        !(self.lows.above(L::splat(floor)) & L::splat(ceiling).above(self.highs))
    }
}
