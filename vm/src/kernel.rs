//! The kernels, and how each one's work is cut into tasks. A task is one part of one job.

use crate::indicator::{cci, filter, path, recurrence, scan, window};
use crate::lanes::Lanes;
use crate::memory::{Memory, Span};
use crate::stage::{clean, compare, extremes, formula, gather, history, logic};
use crate::{BLOCK, broker, rank};

/// Calls a macro with every kernel and the name of its entry point.
#[macro_export]
macro_rules! with_kernels {
    ($apply:ident) => {
        $apply! {
            Formula formula, Compare compare, Logic logic, Extremes extremes, Summarise summarise,
            SummariseMore summarise_more, Slide slide, SlideWide slide_wide, SlideMore slide_more,
            Cci cci, Smooth smooth, Scan scan, Follow follow,
            Filter filter, Gather gather, History history, Clean clean, Rank rank,
            Trade trade, TradeLevels trade_levels,
            TradeMoving trade_moving, Step step,
        }
    };
}

macro_rules! declare {
    ($($kernel:ident $name:ident,)*) => {
        /// Each runs the record of its name in [`crate::job`]. The three `Trade`s are the scanning
        /// broker, with more of it left in, and `Step` reads a `Group`. `SlideWide` has the windows that need many registers,
        /// the two `More`s those that are not basic, `Cci` reads a `Slide`, and `Scan` a `Smooth`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kernel { $($kernel,)* }

        impl Kernel {
            pub const ALL: &[Self] = &[$(Self::$kernel,)*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$kernel => stringify!($name),)* }
            }
        }
    };
}
with_kernels!(declare);

/// A job's output, its record, and the part of it to do.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub output: u32,
    pub record: Span,
    pub part: u32,
}

impl Kernel {
    /// Whether a job goes through a tile from start to end, as one task.
    #[inline(always)]
    pub const fn is_sequential(self) -> bool {
        matches!(self, Self::Smooth | Self::Scan | Self::Follow | Self::History)
            || self as u32 >= Self::Trade as u32
    }

    /// The parts of one job on a tile of so many bars.
    pub const fn parts(self, tile_bars: u32) -> u32 {
        match self {
            _ if self.is_sequential() => 1,
            Self::Logic => tile_bars.div_ceil(logic::PART),
            _ => tile_bars / BLOCK,
        }
    }
}

/// A function for each kernel, which does one part of one job.
pub mod task {
    use super::*;

    macro_rules! tasks {
        (|$memory:ident, $job:ident, $block:ident| $($name:ident => $body:expr,)*) => {$(
            #[inline(always)]
            #[allow(unused_variables)]
            pub fn $name<L: Lanes>($memory: &Memory, job: u32, part: u32) {
                let place = $memory.job(job);
                let $job = Job { output: place.read(0), record: place.at(1), part };
                let $block = ($memory.launch.start + part * BLOCK) as i32;
                $body
            }
        )*};
    }

    tasks! { |memory, job, block|
        formula => formula::run::<L>(memory, job, block),
        compare => compare::run::<L>(memory, job, block),
        logic => logic::run::<L>(memory, job),
        extremes => extremes::run::<L>(memory, job, block),
        summarise => window::summarise::<L, false>(memory, job, block),
        summarise_more => window::summarise::<L, true>(memory, job, block),
        slide => window::slide::<L, false>(memory, job, block),
        slide_wide => window::slide::<L, true>(memory, job, block),
        slide_more => window::slide_more::<L>(memory, job, block),
        cci => cci::run::<L>(memory, job, block),
        follow => path::run::<L>(memory, job),
        gather => gather::run::<L>(memory, job, block),
        smooth => recurrence::run::<L>(memory, job),
        scan => scan::run::<L>(memory, job),
        filter => filter::run::<L>(memory, job, block),
        history => history::run::<L>(memory, job),
        clean => clean::run::<L>(memory, block),
        rank => rank::run::<L>(memory, job, block),
        trade => broker::run::<L, { broker::SIGNALS }>(memory, job),
        trade_levels => broker::run::<L, { broker::LEVELS }>(memory, job),
        trade_moving => broker::run::<L, { broker::MOVING }>(memory, job),
        step => crate::step::interpret::<L>(memory, job),
    }
}
