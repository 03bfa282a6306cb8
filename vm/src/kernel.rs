//! The kernels, and how each one's work is cut into tasks. A task is one part of one job.

use crate::indicator::{cci, filter, path, recurrence, scan, window};
use crate::lanes::Lanes;
use crate::memory::{Memory, Span};
use crate::stage::{clean, compare, extremes, formula, gather, history, logic};
use crate::{PAGE, broker, rank};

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
            TradeMoving trade_moving, TradeLive trade_live, TradeFull trade_full,
        }
    };
}

macro_rules! declare {
    ($($kernel:ident $name:ident,)*) => {
        /// Each runs the record of its name in [`crate::job`]. The last five run rows: they are one
        /// broker, with more of it left in. `SlideWide` has the windows that need many registers,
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

/// A job's output, and its record.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub output: u32,
    pub record: Span,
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
            _ => tile_bars / PAGE,
        }
    }

    /// Does one task.
    #[inline(always)]
    pub fn run<L: Lanes>(self, memory: &Memory, job: u32, part: u32) {
        let place = memory.table(memory.table(memory.launch.jobs).read(job as i32));
        let job = Job { output: place.read(0), record: place.at(1) };
        let page = (memory.launch.start + part * PAGE) as i32;
        match self {
            Self::Formula => formula::run::<L>(memory, job, page),
            Self::Compare => compare::run::<L>(memory, job, page),
            Self::Logic => logic::run::<L>(memory, job, part),
            Self::Extremes => extremes::run::<L>(memory, job, page),
            Self::Summarise => window::summarise::<L, false>(memory, job, page),
            Self::SummariseMore => window::summarise::<L, true>(memory, job, page),
            Self::Slide => window::slide::<L, false>(memory, job, page),
            Self::SlideWide => window::slide::<L, true>(memory, job, page),
            Self::SlideMore => window::slide_more::<L>(memory, job, page),
            Self::Cci => cci::run::<L>(memory, job, page),
            Self::Follow => path::run::<L>(memory, job),
            Self::Gather => gather::run::<L>(memory, job, page),
            Self::Smooth => recurrence::run::<L>(memory, job),
            Self::Scan => scan::run::<L>(memory, job),
            Self::Filter => filter::run::<L>(memory, job, page),
            Self::History => history::run::<L>(memory, job),
            Self::Clean => clean::run::<L>(memory, page),
            Self::Rank => rank::run::<L>(memory, job, page),
            Self::Trade => broker::run::<L, { broker::SIGNALS }>(memory, job),
            Self::TradeLevels => broker::run::<L, { broker::LEVELS }>(memory, job),
            Self::TradeMoving => broker::run::<L, { broker::MOVING }>(memory, job),
            Self::TradeLive => broker::run::<L, { broker::LIVE }>(memory, job),
            Self::TradeFull => broker::run::<L, { broker::FULL }>(memory, job),
        }
    }
}
