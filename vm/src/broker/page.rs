//! A page of a row's signals, a word in each lane, so that the next signal is a few steps away.

use super::{Account, Mode, SIGNALS, field};
use crate::job::{NONE, Program, Row};
use crate::lanes::Lanes;
use crate::{PAGE, WORD};

pub struct Page<L: Lanes> {
    /// Its first bar.
    pub first: u32,
    /// Where an order may be placed, and where the entry masks are, long and short.
    pub orders: L::Each<u32>,
    enter: [L::Each<u32>; 2],
    pub exit: [L::Each<u32>; 2],
    lows: L,
    highs: L,
    /// The words with any order.
    pub order_words: u32,
    exit_words: [u32; 2],
}

/// The bits of the word at `first` that stand for `bar` and later.
#[inline(always)]
pub fn from_bar(bar: u32, first: u32) -> u32 {
    u32::MAX.checked_shl(bar.saturating_sub(first)).unwrap_or(0)
}

/// The word of its page that a bar is in.
#[inline(always)]
pub fn word_of(bar: u32) -> u32 {
    bar / WORD % WORD
}

/// The bits of a word from a bar's own on.
#[inline(always)]
pub fn onward(bar: u32) -> u32 {
    u32::MAX << (bar % WORD)
}

/// The first bar from `bar` on that is in one of these words of its page, or else past the page.
#[inline(always)]
pub fn first_in(words: u32, bar: u32) -> u32 {
    bar.max((bar / WORD + (words >> word_of(bar)).trailing_zeros()) * WORD)
}

impl<L: Lanes> Page<L> {
    /// The page at `first`. With `exact`, no code narrows the entry masks further.
    #[inline(always)]
    pub fn load<const MODE: Mode>(account: Account, first: u32, exact: bool) -> Self {
        let (memory, record, terms) =
            (account.memory, account.record, &account.memory.launch.terms);
        let page = |id| memory.mask_page(id, first);
        let masks = |id: u32| {
            if id == NONE {
                return L::each(|_| 0);
            }
            L::each(|lane| page(id).read::<u32>(lane as i32))
        };
        let [enter, exit]: [[u32; 2]; 2] = field!(record, Row.enter);
        let short = |id| if MODE == SIGNALS { NONE } else { id };
        let (enter, exit) =
            ([masks(enter[0]), masks(short(enter[1]))], [masks(exit[0]), masks(short(exit[1]))]);
        let (mut lows, mut highs) = (L::splat(0.0), L::splat(f32::INFINITY));
        let extremes: u32 = field!(account.program, Program.extremes);
        if MODE != SIGNALS && extremes != NONE {
            (lows, highs) = (page(extremes).load(0), page(extremes + 1).load(0));
        }

        let mut orders = L::each(|lane| {
            let (long, short) = (L::own(&enter[0], lane), L::own(&enter[1], lane));
            if exact { long ^ short } else { long | short }
        });
        // An order on the last bar never fills.
        let (earliest, last) = (terms.from.max(field!(record, Row.warmup)), terms.to - 1);
        if earliest > first || last < first + PAGE {
            orders = L::each(|lane| {
                let word = first + lane * WORD;
                L::own(&orders, lane) & from_bar(earliest, word) & !from_bar(last, word)
            });
        }
        let order_words = L::nonzero(&orders);
        let exit_words = [L::nonzero(&exit[0]), L::nonzero(&exit[1])];
        Self { first, orders, enter, exit, lows, highs, order_words, exit_words }
    }

    /// One past its last bar.
    #[inline(always)]
    pub fn end(&self) -> u32 {
        self.first + PAGE
    }

    /// The orders in the word of `bar`, from that bar on.
    #[inline(always)]
    pub fn orders(&self, bar: u32) -> u32 {
        L::pick(&self.orders, word_of(bar)) & onward(bar)
    }

    /// One side's entry mask in the word of `bar`.
    #[inline(always)]
    pub fn entries(&self, short: bool, bar: u32) -> u32 {
        L::either(&self.enter, short, |words| L::pick(words, word_of(bar)))
    }

    /// Whether one side's entry mask has `bar`, and an order may be placed there.
    #[inline(always)]
    pub fn has_order(&self, short: bool, bar: u32) -> bool {
        let (orders, enter) = (&self.orders, &self.enter);
        let side = |lane| if short { L::own(&enter[1], lane) } else { L::own(&enter[0], lane) };
        L::ask(word_of(bar), |lane| L::own(orders, lane) & side(lane)) >> (bar % WORD) & 1 != 0
    }

    /// The first order from `bar` on. It is past the page if there is none.
    #[inline(always)]
    pub fn next_order(&self, bar: u32) -> u32 {
        self.first + L::next_bit(&self.orders, self.order_words, bar - self.first)
    }

    /// As [`Page::next_order`], for one side's exit mask.
    #[inline(always)]
    pub fn next_exit(&self, short: bool, bar: u32) -> u32 {
        let any = if short { self.exit_words[1] } else { self.exit_words[0] };
        self.first + L::either(&self.exit, short, |words| L::next_bit(words, any, bar - self.first))
    }

    /// The words in which a price may be at or outside `floor` or `ceiling`.
    #[inline(always)]
    pub fn touching(&self, floor: f32, ceiling: f32) -> u32 {
        !(self.lows.above(L::splat(floor)) & L::splat(ceiling).above(self.highs))
    }
}
