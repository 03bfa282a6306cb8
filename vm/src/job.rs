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

    /// What the scanned rows of one strategy share.
    Program {
        /// The bits of [`crate::broker::uses`].
        uses: u32,
        /// The first of two masks that hold each chunk's lowest low and highest high.
        extremes: u32,
        /// The place of the code that works out the settings that move, or [`NONE`].
        block: u32,
    }

    /// Scans one row, whose number is in the place of an output. Its code's arguments follow.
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
        /// The first of [`crate::log::LOG_SERIES`] series that take its fills.
        log: u32,
        /// Trail, stop, target and size, where no code works them out.
        settings: [f32; 4],
    }

    /// What the stepped rows of one strategy share. All but `uses` and the counts are places.
    StepProgram {
        /// The bits of [`crate::step::code::uses`].
        uses: u32,
        /// The sections of its code.
        chunk: u32,
        close: u32,
        restate: u32,
        /// The count of slots, and a first value for each.
        slots: u32,
        initial: u32,
        /// The count of each row's own arguments, and the slot of each.
        arguments: u32,
        homes: u32,
    }

    /// A stepped row, whose number is in the place of an output. Its arguments follow.
    StepRow {
        warmup: u32,
        log: u32,
    }

    /// Steps up to 32 rows of one strategy.
    Group {
        program: u32,
        /// Where its account starts among the accounts, in words.
        account: u32,
        /// The lanes that the account has: 32, or 1 where there are only a few rows.
        pitch: u32,
        /// The count of its rows, and where the table lists their places.
        rows: u32,
        places: u32,
    }
}

/// Reads one field of a record where it is needed, which keeps it out of registers until then.
macro_rules! field {
    ($span:expr, $record:ident.$name:ident) => {
        $crate::job::field!($span, $record.$name[0])
    };
    ($span:expr, $record:ident.$name:ident[$index:expr]) => {
        $span.read((core::mem::offset_of!($record, $name) / 4) as i32 + $index as i32)
    };
}
pub(crate) use field;

/// The words that a record takes in the table.
pub const fn words_of<T>() -> u32 {
    (size_of::<T>() / 4) as u32
}
