//! The records that the planner writes into the table and the kernels read.
//!
//! A job that makes a series or a mask is that output's number, then its record. Series and masks
//! are numbered apart.

use bytemuck::{Pod, Zeroable};

/// In place of a series, a mask or a place in the table.
pub const NONE: u32 = u32::MAX;

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name { $($(#[$note])* pub $field: $kind,)* }
    )*};
}

records! {
    /// A series or a mask, as it was `lag` bars ago.
    Lagged {
        id: u32,
        lag: u32,
    }

    /// Runs bytecode, whose arguments follow. It makes a series, or two masks as [`Compare`] does.
    Formula {
        code: u32,
    }

    /// Makes two masks: where `a > b`, and where `a < b`.
    Compare {
        a: Lagged,
        b: Lagged,
    }

    /// Makes a mask of where all of the `count` [`Term`]s that follow hold.
    Logic {
        count: u32,
        /// All ones to negate the result.
        flip: u32,
    }

    Term {
        mask: Lagged,
        /// All ones to negate the mask.
        flip: u32,
    }

    /// Makes one level of summaries: from a series at level 0, and then from the level below.
    Summarise {
        /// A [`crate::op::Window`].
        kind: u32,
        level: u32,
        /// The same twice, unless the window has two.
        inputs: [u32; 2],
    }

    /// Makes a window's series. The series of [`crate::indicator::window::levels`] summaries follow.
    Slide {
        /// A [`crate::op::Window`].
        kind: u32,
        inputs: [u32; 2],
        length: u32,
    }

    /// How a recurrence weighs each bar.
    Smoothing {
        /// A [`crate::op::Recurrence`].
        kind: u32,
        /// The first bar on which its inputs are formed.
        first: u32,
        length: u32,
        /// The bits of the `f64` weight of a bar once `length` bars are in.
        weight: [u32; 2],
    }

    /// Makes a recurrence's series. What it carries between tiles is in the mask `carry`.
    Smooth {
        smoothing: Smoothing,
        inputs: [Lagged; 3],
        carry: u32,
    }

    /// Makes a path's series. What it carries between tiles is in the mask `carry`.
    Follow {
        /// A [`crate::op::Path`].
        kind: u32,
        /// The first bar on which its inputs are formed.
        first: u32,
        settings: [f32; 2],
        inputs: [u32; 3],
        carry: u32,
    }

    /// Makes a series from the values of an expression on longer bars.
    Gather {
        /// The series that counts, as a `u32`, the longer bars that have closed.
        closed: u32,
        /// Where the `count` values are among the accounts, which outlast a tile.
        at: u32,
        count: u32,
    }

    /// The weights of a filter, oldest first.
    Taps {
        at: u32,
        /// A multiple of [`crate::indicator::filter::TAP_GROUP`].
        count: u32,
    }

    /// Makes a series: `input` less a weighted sum of its latest `steps`.
    Filter {
        input: u32,
        steps: u32,
        taps: Taps,
    }

    /// Keeps a halo of `words` before the tile, in each of `count` series or masks.
    History {
        count: u32,
        words: u32,
        is_mask: u32,
    }

    /// One [`crate::rank::step`] of ranking rows.
    Rank {
        step: u32,
        rows: u32,
        /// A [`crate::metric::kind`].
        metric: u32,
        min_trades: u32,
        /// The bits of a [`crate::metric::Basis`].
        basis: [u32; 6],
        /// Where the arena has the lists that are read.
        from: u32,
        run: u32,
        keep: u32,
        /// Where the table has the starts of the cells.
        cells: u32,
    }

    /// The latest values of an expression of trade state, in the row's memory.
    Ring {
        at: u32,
        /// Its capacity less one: the capacity is a power of two.
        wrap: u32,
    }

    /// An indicator of trade state that reads a ring.
    Look {
        ring: Ring,
        /// A window's [`crate::op::Window`], or where a filter's weights are.
        detail: u32,
        /// A delay's bars, a window's length, or a filter's count of weights.
        length: u32,
    }

    /// A recurrence of trade state. Its last input is the accumulator.
    Running {
        smoothing: Smoothing,
        /// Where the row's memory has [`crate::indicator::recurrence::RUNNING_WORDS`] for it.
        at: u32,
    }

    /// What is kept of the accumulator over the open trade.
    Holding {
        /// A [`crate::op::Held`].
        kind: u32,
        /// Where the row's memory has [`crate::indicator::recurrence::RUNNING_WORDS`] for it.
        at: u32,
    }

    /// What the rows of one strategy share. Its code is at these places in the table, or [`NONE`].
    Program {
        /// The bits of [`crate::broker::uses`].
        uses: u32,
        /// The first of two masks that hold each chunk's lowest low and highest high.
        extremes: u32,
        /// Works out the settings that move with the market alone.
        block: u32,
        /// Keeps indicators of trade state current, and nothing else.
        watch: u32,
        /// Works out the entry signals and the settings of an order.
        order: u32,
        /// Works out the exit signal and the protective fractions: for a long, and for a short.
        hold: [u32; 2],
    }

    /// Trades one row, whose number is in the place of an output. Its code's arguments follow.
    Row {
        program: u32,
        /// Where its account starts among the accounts, in words.
        account: u32,
        warmup: u32,
        /// Masks outside which there is no entry signal, long and short.
        enter: [u32; 2],
        /// Masks inside which there is an exit signal.
        exit: [u32; 2],
        /// The bars held at which there is an exit signal too.
        max_hold_bars: [u32; 2],
        /// The first of [`crate::broker::LOG_SERIES`] series that take its trades.
        log: u32,
        /// Trail, stop, target and size, where no code works them out.
        settings: [f32; 4],
    }
}

/// The words that a record takes in the table.
pub const fn words_of<T>() -> u32 {
    (size_of::<T>() / 4) as u32
}
