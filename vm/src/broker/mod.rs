//! The broker: one row a warp, or a set of vector registers.
//!
//! Finding trades is apart from measuring them. [`search`] walks the signals and notes each trade's
//! bars and exit price. Every 32 trades, [`settle`] does their `f64` ledger, one a lane, and
//! [`walk`] takes the returns and the drawdown of the bars inside them in `f32`. The totals so
//! depend only on the list of trades, and never on where a tile ended.

mod fill;
mod guard;
mod live;
mod page;
mod search;
mod settle;
mod stake;
mod walk;

pub use fill::{Logged, Replay};

use crate::WORD;
use crate::job::{NONE, Program, Row, words_of};
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::{Memory, Span};
use fill::Fill;
use search::{Search, Seeker};
use settle::{Ledger, Sums};

/// What a strategy's code reads and works out, as bits of [`Program::uses`].
pub mod uses {
    use crate::op::TradeState;

    /// The slot in which the broker leaves a value of trade state. Its bit has the same number.
    pub const fn state_slot(state: TradeState) -> u32 {
        state as u32
    }

    /// The slots in which code leaves its results. Their bits have the same numbers.
    pub const STOP: u32 = 4;
    pub const TARGET: u32 = 5;
    pub const TRAIL: u32 = 6;
    pub const SIZE: u32 = 7;
    /// And the next for a short.
    pub const ENTER: u32 = 8;
    /// And the next for a short.
    pub const EXIT: u32 = 10;
    /// The first slot that code may use as it likes.
    pub const FREE: u32 = 12;
}

/// The series that a row's log takes: a count, and from [`LOG_START`] on the trades settled in the
/// tile. There is at most one entry a bar, and 32 more from the tile before.
pub const LOG_SERIES: u32 = 8;
pub const LOG_START: u32 = 4;

const PENDING: i32 = 0;
const SUMS: i32 = PENDING + (WORD * words_of::<Fill>()) as i32;
const LEDGER: i32 = SUMS + (WORD * words_of::<Sums>()) as i32;
const SEARCH: i32 = LEDGER + words_of::<Ledger>() as i32;

/// The words of an account. The memory of the row's code follows them.
pub const ACCOUNT_WORDS: u32 = (SEARCH as u32 + words_of::<Search>()).next_multiple_of(WORD);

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
pub(crate) fn run<L: Lanes, const LIVE: bool>(memory: &Memory, job: Job) {
    let account = Account {
        memory,
        record: job.record,
        program: memory.table(field!(job.record, Row.program)),
        state: memory.account(field!(job.record, Row.account)),
    };
    let launch = &memory.launch;
    if launch.start == 0 {
        settle::open::<L>(account);
    }
    if let Some(log) = account.log() {
        L::once(|| log.write(0, 0u32));
    }
    let search =
        if launch.start == 0 { Search::new(&launch.terms) } else { account.state.read(SEARCH) };
    let mut seeker = Seeker::<L, LIVE>::new(account, search);
    let mut slots = live::slots();
    let last_tile = launch.end >= launch.terms.to;
    loop {
        seeker.seek(&mut slots);
        let pending = seeker.search.pending;
        if pending == WORD || last_tile && pending > 0 {
            seeker.search.pending = 0;
            if let Some(bar) = settle::batch::<L>(account, pending) {
                seeker.search.ruined_on(bar);
            }
        }
        if pending < WORD {
            break;
        }
    }
    L::sync();
    if last_tile {
        let totals = settle::totals::<L>(account, seeker.search.clipped != 0);
        L::once(|| memory.totals(job.output).write(0, totals));
    } else {
        L::once(|| account.state.write(SEARCH, seeker.search));
    }
}

impl Account<'_> {
    #[inline(always)]
    fn uses(self) -> u32 {
        field!(self.program, Program.uses)
    }

    #[inline(always)]
    fn log(self) -> Option<Span> {
        let id: u32 = field!(self.record, Row.log);
        (id != NONE).then(|| self.memory.scratch(id, LOG_SERIES))
    }
}
