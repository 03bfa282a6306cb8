//! The scanning broker: one row a warp, or a set of vector registers.
//!
//! Finding trades is apart from measuring them. [`scanner`] walks the signals and notes each trade's
//! bars and exit price. Every 32 trades, [`settle`] does their `f64` ledger, one a lane, and
//! [`walk`] takes the returns and the drawdown of the bars inside them in `f32`. The totals so
//! depend only on the list of trades, and never on where a tile ended.

mod block;
mod coded;
mod latch;
mod live;
mod position;
mod protect;
mod round_trip;
mod scanner;
mod settings;
mod settle;
mod stops;
mod walk;

pub use round_trip::{Logged, Replay};
pub use settings::SETTING_WORDS;

use crate::job::{NONE, Program, Row, words_of};
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::{Memory, Span};
use crate::{CHUNK, LANES};
use live::Live;
use round_trip::RoundTrip;
use scanner::{Scan, TradeScanner};
use settle::{Ledger, Sums};

/// What a strategy's code reads and works out, as bits of [`Program::uses`].
pub mod uses {
    use crate::op::TradeState;

    /// The slot in which the broker leaves a value of trade state. Its bit has the same number.
    pub const fn state_slot(state: TradeState) -> u32 {
        state as u32
    }

    /// The slots in which code leaves its results. Their bits have the same numbers. This is the
    /// first of the trail, the stop, the target and the size.
    pub const SETTINGS: u32 = 4;
    /// And the next for a short.
    pub const ENTER: u32 = 8;
    /// And the next for a short.
    pub const EXIT: u32 = 10;
    /// The slot for the first input of a recurrence that has two.
    pub const EARLIER: u32 = 12;
    /// The first slot that code may use as it likes.
    pub const FREE: u32 = 13;

    /// The first of four bits, for the settings that are not fixed.
    pub const MOVING: u32 = 12;
    /// The bits for a strategy that may go short, and for one that may go either way.
    pub const SHORTS: u32 = 16;
    pub const BOTH_SIDES: u32 = 17;
}

/// How much of the broker a kernel has. What a strategy does not need would only take registers.
pub(crate) type Mode = u8;
/// Long trades that only masks open and close.
pub(crate) const SIGNALS: Mode = 0;
/// Also shorts, time limits, and a stop and a target that stand still.
pub(crate) const LEVELS: Mode = 1;
/// Also a trail, and settings that move with the market.
pub(crate) const MOVING: Mode = 2;
/// Also code of trade state.
pub(crate) const LIVE: Mode = 3;
/// Also the rarer actions of such code.
pub(crate) const FULL: Mode = 4;

/// The series that a row's log takes: a count, and from [`LOG_START`] on the trades settled in the
/// tile. There is at most one entry a bar, and 32 more from the tile before.
pub const LOG_SERIES: u32 = 8;
pub const LOG_START: u32 = 4;

const PENDING: i32 = 0;
const SUMS: i32 = PENDING + (LANES * words_of::<RoundTrip>()) as i32;
const SCAN: i32 = SUMS + (LANES * words_of::<Sums>()) as i32;
const LEDGER: i32 = SCAN + words_of::<Scan>() as i32;

/// The words of an account. The memory of the row's code follows them.
pub const ACCOUNT_WORDS: u32 = (LEDGER as u32 + words_of::<Ledger>()).next_multiple_of(CHUNK);

/// One row's records and memory.
#[derive(Clone, Copy)]
struct Account<'a> {
    memory: &'a Memory,
    record: Span,
    program: Span,
    state: Span,
}

/// Reads one field of a record where it is needed, which keeps it out of registers until then.
macro_rules! field {
    ($span:expr, $record:ident.$name:ident) => {
        $crate::broker::field!($span, $record.$name[0])
    };
    ($span:expr, $record:ident.$name:ident[$index:expr]) => {
        $span.read((core::mem::offset_of!($record, $name) / 4) as i32 + $index as i32)
    };
}
use field;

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
        save(Scan::new(&launch.terms));
    }
    if let Some(log) = account.log() {
        log.write(0, 0u32);
    }
    let mut live = Live::<L>::new(MODE >= LIVE);
    let last_tile = launch.end >= launch.terms.to;
    loop {
        // The scan's state is spilled while trades are settled, to keep register pressure down.
        let mut scanner = TradeScanner::<L, MODE>::new(account, state.read_wide(SCAN), &mut live);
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

    /// The memory of the row's code.
    #[inline(always)]
    fn own(self) -> Span {
        self.state.at(ACCOUNT_WORDS as i32)
    }

    #[inline(always)]
    fn log(self) -> Option<Span> {
        let id: u32 = field!(self.record, Row.log);
        (id != NONE).then(|| self.memory.scratch(id, LOG_SERIES))
    }
}
