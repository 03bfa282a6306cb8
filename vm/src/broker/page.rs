//! A page of a row's signals, a word in each lane, so that one vote finds the next word to visit.

use super::{Account, field};
use crate::WORD;
use crate::job::{NONE, Row};
use crate::lanes::Lanes;

pub struct Page<L: Lanes> {
    /// Where an order may be placed, and which of those may be short, or long.
    orders: L::Each<u32>,
    enter: [L::Each<u32>; 2],
    exit: [L::Each<u32>; 2],
    lows: L,
    highs: L,
    /// The words with any order.
    pub order_words: u32,
    exit_words: [u32; 2],
}

/// The bits of the word at `first` that stand for `bar` and later.
#[inline(always)]
fn from_bar(bar: u32, first: u32) -> u32 {
    u32::MAX.checked_shl(bar.saturating_sub(first)).unwrap_or(0)
}

#[inline(always)]
fn side<T: Copy>(sides: &[T; 2], short: bool) -> T {
    if short { sides[1] } else { sides[0] }
}

impl<L: Lanes> Page<L> {
    /// The page at `first`. With `exact`, no code narrows the entry masks further.
    #[inline(always)]
    pub fn load(account: Account, first: u32, exact: bool) -> Self {
        let (memory, record, word) = (account.memory, account.record, (first / WORD) as i32);
        let terms = &memory.launch.terms;
        let masks = |id: u32| {
            if id == NONE {
                return L::each(|_| 0);
            }
            let mask = memory.mask(id).at(word);
            L::each(|lane| mask.read::<u32>(lane as i32))
        };
        let enter = [masks(field!(record, Row.enter[0])), masks(field!(record, Row.enter[1]))];
        let mut exit = [masks(field!(record, Row.exit[0])), masks(field!(record, Row.exit[1]))];
        let mut orders = L::each(|lane| {
            let (long, short) = (L::own(&enter[0], lane), L::own(&enter[1], lane));
            if exact { long ^ short } else { long | short }
        });

        // An order on the last bar never fills, and whatever is open there must close.
        let (earliest, last) = (terms.from.max(field!(record, Row.warmup)), terms.to - 1);
        if earliest > first || last < first + WORD * WORD {
            let over = L::each(|lane| from_bar(last, first + lane * WORD));
            orders = L::each(|lane| {
                L::own(&orders, lane)
                    & from_bar(earliest, first + lane * WORD)
                    & !L::own(&over, lane)
            });
            for exit in &mut exit {
                *exit = L::each(|lane| L::own(exit, lane) | L::own(&over, lane));
            }
        }

        let (mut lows, mut highs) = (L::splat(0.0), L::splat(f32::INFINITY));
        let extremes: u32 = field!(record, Row.extremes);
        if extremes != NONE {
            lows = memory.mask(extremes).load(word);
            highs = memory.mask(extremes + 1).load(word);
        }
        let order_words = L::nonzero(&orders);
        let exit_words = [L::nonzero(&exit[0]), L::nonzero(&exit[1])];
        Self { orders, enter, exit, lows, highs, order_words, exit_words }
    }

    #[inline(always)]
    pub fn orders(&self, word: u32) -> u32 {
        L::pick(&self.orders, word)
    }

    #[inline(always)]
    pub fn entries(&self, short: bool, word: u32) -> u32 {
        L::pick_either(&self.enter, short, word)
    }

    #[inline(always)]
    pub fn exits(&self, short: bool, word: u32) -> u32 {
        L::pick_either(&self.exit, short, word)
    }

    #[inline(always)]
    pub fn exit_words(&self, short: bool) -> u32 {
        side(&self.exit_words, short)
    }

    /// The words in which a price may be at or outside `floor` or `ceiling`.
    #[inline(always)]
    pub fn touching(&self, floor: f32, ceiling: f32) -> u32 {
        !(self.lows.above(L::splat(floor)) & L::splat(ceiling).above(self.highs))
    }
}
