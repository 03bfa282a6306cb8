//! The scanning broker: one row a warp, or a set of vector registers.
//!
//! It is the fast path, for strategies whose trades masks and levels decide. See [`crate::step`] for the rest.
//!
//! Finding trades is apart from measuring them. [`scanner`] walks the signals and notes each trade's
//! bars and exit price. Every 32 trades, [`settle`] does their `f64` ledger, one a lane, and
//! [`walk`] takes the returns and the drawdown of the bars inside them in `f32`. The totals so
//! depend only on the list of trades, and never on where a tile ended.

mod block;
mod latch;
mod position;
mod protect;
mod round_trip;
mod scanner;
mod settings;
mod settle;
mod stops;
mod walk;

pub use settings::SETTING_WORDS;

use crate::job::{Program, Row, field, words_of};
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::log::Log;
use crate::memory::{Memory, Span};
use crate::{CHUNK, LANES};
use round_trip::RoundTrip;
use scanner::{Scan, TradeScanner};
use settle::{Ledger, Sums};

/// What a strategy asks of the broker, as bits of [`Program::uses`].
pub mod uses {
    /// The first of four bits, for the settings that are not fixed.
    pub const MOVING: u32 = 0;
    /// The bits for a strategy that may go short, and for one that may go either way.
    pub const SHORTS: u32 = 4;
    pub const BOTH_SIDES: u32 = 5;
}

/// How much of the broker a kernel has. What a strategy does not need would only take registers.
pub(crate) type Mode = u8;
/// Long trades that only masks open and close.
pub(crate) const SIGNALS: Mode = 0;
/// Also shorts, time limits, and a stop and a target that stand still.
pub(crate) const LEVELS: Mode = 1;
/// Also a trail, and settings that move with the market.
pub(crate) const MOVING: Mode = 2;

const PENDING: i32 = 0;
const SUMS: i32 = PENDING + (LANES * words_of::<RoundTrip>()) as i32;
const SCAN: i32 = SUMS + (LANES * words_of::<Sums>()) as i32;
const LEDGER: i32 = SCAN + words_of::<Scan>() as i32;

/// The words of an account. The buffers of the settings that move follow them.
pub const ACCOUNT_WORDS: u32 = (LEDGER as u32 + words_of::<Ledger>()).next_multiple_of(CHUNK);

/// One row's records and memory.
#[derive(Clone, Copy)]
struct Account<'a> {
    memory: &'a Memory,
    record: Span,
    program: Span,
    state: Span,
}

#[inline(always)]
pub(crate) fn run<L: Lanes, const MODE: Mode>(memory: &Memory, job: Job) {
    let account = Account {
        memory,
        record: job.record,
        program: memory.table(field!(job.record, Row.program)),
        state: memory.account(field!(job.record, Row.account)),
    };
    let (launch, state) = (&memory.launch, account.state);
    let save = |scan: Scan| {
        L::sync();
        state.write_wide(SCAN, scan);
        L::sync();
    };
    if launch.start == 0 {
        settle::open::<L>(account);
        save(Scan::new());
    }
    if let Some(log) = account.log() {
        log.set_count(0);
    }
    let last_tile = launch.end >= launch.terms.to;
    loop {
        // The scan's state is spilled while trades are settled, to keep register pressure down.
        let mut scanner = TradeScanner::<L, MODE>::new(account, state.read_wide(SCAN));
        scanner.scan_tile();
        let (mut scan, pending) = (scanner.scan, scanner.scan.pending);
        let due = pending == LANES || last_tile && pending > 0;
        scan.pending = if due { 0 } else { pending };
        save(scan);
        if due && settle::batch::<L>(account, pending) {
            scan = state.read_wide(SCAN);
            scan.stop();
            save(scan);
        }
        if pending < LANES {
            break;
        }
    }
    if last_tile {
        settle::report::<L>(account, job.output);
    }
}

impl Account<'_> {
    #[inline(always)]
    fn uses(self) -> u32 {
        field!(self.program, Program.uses)
    }

    #[inline(always)]
    fn arguments(self) -> Span {
        self.record.at(words_of::<Row>() as i32)
    }

    /// The buffers of the settings that move.
    #[inline(always)]
    fn own(self) -> Span {
        self.state.at(ACCOUNT_WORDS as i32)
    }

    #[inline(always)]
    fn log(self) -> Option<Log> {
        Log::at(self.memory, field!(self.record, Row.log))
    }
}
