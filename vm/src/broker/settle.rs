//! The ledger: up to 32 trades at once, one a lane, in `f64`.
//!
//! Returns compound, so a prefix product gives each trade the equity before it. The returns of the
//! bars on which trades open and close are taken here, and [`super::walk`] takes those between.

use bytemuck::{Pod, Zeroable};

use super::position::Position;
use super::round_trip::RoundTrip;
use super::scanner::Scan;
use super::walk::{LEVELS, Leg, Walk};
use super::{Account, LEDGER, PENDING, SCAN, SUMS};
use crate::job::words_of;
use crate::lanes::{Lanes, prefix, reduce};
use crate::ledger::is_ruin;
use crate::log::Log;
use crate::memory::{Span, column};
use crate::record::{Reason, Totals};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Ledger {
    cash: f64,
    peak: f64,
    /// If the last trade was reversed, what its exit multiplied the equity by. Otherwise 1.
    carried: f64,
    trades: u32,
    wins: u32,
    /// The trades whose size was above 1.
    clipped: u32,
    /// The bar of the ruin, or else one past any bar.
    ruin_bar: u32,
}

/// One lane's share of a row's totals.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sums {
    pub returns: f64,
    pub squares: f64,
    pub downside_squares: f64,
    gains: f64,
    losses: f64,
    /// The lowest ratio of the equity to its peak.
    pub worst: f32,
    exposed_bars: u32,
}

impl Sums {
    #[inline(always)]
    pub fn update(state: Span, lane: u32, change: impl FnOnce(&mut Self)) {
        let place = SUMS + (lane * words_of::<Self>()) as i32;
        let mut sums = state.read_wide(place);
        change(&mut sums);
        state.write_wide(place, sums);
    }

    /// Takes in a bar that multiplied the equity by `growth`.
    #[inline(always)]
    fn add_bar(&mut self, growth: f64) {
        let r = growth - 1.0;
        self.returns += r;
        self.squares += r * r;
        self.downside_squares += if r < 0.0 { r * r } else { 0.0 };
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self {
            returns: self.returns + other.returns,
            squares: self.squares + other.squares,
            downside_squares: self.downside_squares + other.downside_squares,
            gains: self.gains + other.gains,
            losses: self.losses + other.losses,
            worst: self.worst.min(other.worst),
            exposed_bars: self.exposed_bars + other.exposed_bars,
        }
    }
}

/// One trade, in multiples of the equity before it.
#[derive(Clone, Copy)]
struct Settled {
    trip: RoundTrip,
    leg: Leg,
    gain: f64,
    /// The equity after its exit.
    worth: f64,
    /// The equity at its first close and its last, if it was open at any.
    first: f64,
    last: f64,
}

#[inline(always)]
fn settled<L: Lanes>(account: Account, index: u32) -> Settled {
    let (memory, terms) = (account.memory, &account.memory.launch.terms);
    let price = |column, bar: u32| memory.column(column).read::<f32>(bar as i32);
    let trip = pending(account, index);
    let (entry_bar, exit_bar) = (trip.entry_bar(), trip.exit_bar());
    let position =
        Position::new(terms, trip.is_short(), price(column::OPEN, entry_bar), trip.size());
    let closed = position.close::<L>(terms, trip.price(price(column::OPEN, exit_bar)));
    let closes = exit_bar - entry_bar;
    let first = position.worth::<L>(price(column::CLOSE, entry_bar));
    let last = position.worth::<L>(price(column::CLOSE, exit_bar - 1));
    let (first, last) = if closes == 0 { (1.0, 1.0) } else { (first, last) };
    let leg = Leg { bar: entry_bar, closes, line: position.line::<L>(), before: 0.0, after: 0.0 };
    Settled { trip, leg, gain: closed.gain, worth: closed.worth, first, last }
}

#[inline(always)]
fn level(ratio: f64) -> f32 {
    (ratio as f32).min(LEVELS)
}

#[inline(always)]
pub fn open<L: Lanes>(account: Account) {
    let cash = account.memory.launch.terms.cash;
    let ledger = Ledger {
        cash,
        peak: cash,
        carried: 1.0,
        trades: 0,
        wins: 0,
        clipped: 0,
        ruin_bar: u32::MAX,
    };
    account.state.write(LEDGER, ledger);
    L::for_each(|lane| {
        let place = SUMS + (lane * words_of::<Sums>()) as i32;
        account.state.write_wide(place, Sums { worst: 1.0, ..Sums::zeroed() });
    });
}

/// Settles the `count` pending trades, and says whether one of them ruined the row.
#[inline(always)]
pub fn batch<L: Lanes>(account: Account, count: u32) -> bool {
    L::apart(
        #[inline(always)]
        move || settle::<L>(account, count),
    )
}

#[inline(always)]
fn settle<L: Lanes>(account: Account, count: u32) -> bool {
    let (state, terms) = (account.state, &account.memory.launch.terms);
    let ledger: Ledger = state.read(LEDGER);
    let trades = L::each(
        #[inline(always)]
        |lane| settled::<L>(account, lane.min(count - 1)),
    );
    let after = prefix::<L, f64>(L::each(|lane| L::own(&trades, lane).worth), |a, b| a * b);
    let before = L::up(&after, 1);
    let ruins = L::vote(|lane| {
        let broke = is_ruin(terms, ledger.cash * L::own(&after, lane));
        (lane < count) & (broke | L::own(&trades, lane).trip.ended_by(Reason::Ruin))
    });
    let ruin = ruins.trailing_zeros();
    let count = count.min(ruin + 1);

    // A reversal's exit and entry fall on one bar, which has one return.
    let exits = L::each(|lane| {
        let settled = L::own(&trades, lane);
        if lane == ruin { 0.0 } else { settled.worth / settled.last }
    });
    let joined = |lane| L::own(&trades, lane).trip.is_reversed() & (lane != ruin);
    let carries = L::each(|lane| if joined(lane) { L::own(&exits, lane) } else { 1.0 });
    let carried = L::up(&carries, 1);
    let log = account.log().map(|log| (log, log.count()));

    let legs = L::each(
        #[inline(always)]
        |lane| {
            let Settled { trip, leg, gain, first, last, .. } = L::own(&trades, lane);
            let (before, carried) = match lane {
                0 => (1.0, ledger.carried),
                _ => (L::own(&before, lane), L::own(&carried, lane)),
            };
            let (gain, after) =
                if lane == ruin { (-1.0, 0.0) } else { (gain, L::own(&after, lane)) };
            if lane < count {
                let (exit, pnl) = (L::own(&exits, lane), ledger.cash * before * gain);
                Sums::update(
                    state,
                    lane,
                    #[inline(always)]
                    |sums| {
                        sums.add_bar(carried * if leg.closes == 0 { exit } else { first });
                        sums.add_bar(if (leg.closes == 0) | joined(lane) { 1.0 } else { exit });
                        sums.gains += if gain > 0.0 { pnl } else { 0.0 };
                        sums.losses -= if gain < 0.0 { pnl } else { 0.0 };
                        sums.exposed_bars += leg.closes + u32::from(trip.ended_by(Reason::End));
                    },
                );
                if let Some((log, logged)) = log {
                    let equity = [ledger.cash * before, ledger.cash * after];
                    log.place(logged + 2 * lane).write(0, equity);
                }
            }
            // Between a reversal's two fills there is no close.
            let seen = if joined(lane) { before * last } else { after };
            Leg { before: level(before), after: level(seen), ..leg }
        },
    );
    let wins = L::vote(|lane| (lane < count) & (lane != ruin) & (L::own(&trades, lane).gain > 0.0));
    let clipped = L::vote(|lane| (lane < count) & L::own(&trades, lane).trip.is_clipped());
    let next = Ledger {
        cash: if ruins == 0 { ledger.cash * L::pick(&after, count - 1) } else { 0.0 },
        carried: L::pick(&carries, count - 1),
        trades: ledger.trades + count,
        wins: ledger.wins + wins.count_ones(),
        clipped: ledger.clipped + clipped.count_ones(),
        ruin_bar: if ruins == 0 {
            u32::MAX
        } else {
            L::ask(count - 1, |lane| L::own(&trades, lane).trip.exit_bar())
        },
        ..ledger
    };
    state.write(LEDGER, next);

    let peak = level(ledger.peak / ledger.cash);
    let mut walk = Walk::<L>::new(account, peak);
    walk.trades(&legs, count);
    let higher = walk.finish();
    if higher > peak {
        let place = LEDGER + (core::mem::offset_of!(Ledger, peak) / 4) as i32;
        state.write(place, ledger.cash * f64::from(higher));
    }
    if let Some(log) = account.log() {
        write_fills::<L>(account, log, count);
    }
    ruins != 0
}

/// Logs the trades that were just settled, in whose places the equity around each is waiting. Doing
/// all of this there would take registers from the rows that have no log.
#[inline(always)]
fn write_fills<L: Lanes>(account: Account, log: Log, count: u32) {
    let (memory, logged) = (account.memory, log.count());
    L::sync();
    L::for_each(
        #[inline(always)]
        |lane| {
            if lane < count {
                let (trip, first) = (pending(account, lane), logged + 2 * lane);
                let open = |bar| memory.column(column::OPEN).read(bar as i32);
                let opens = [open(trip.entry_bar()), open(trip.exit_bar())];
                let [entry, exit] =
                    trip.fills::<L>(&memory.launch.terms, opens, log.place(first).read(0));
                log.place(first).write_wide(0, entry);
                log.place(first + 1).write_wide(0, exit);
            }
        },
    );
    log.set_count(logged + 2 * count);
}

#[inline(always)]
fn pending(account: Account, index: u32) -> RoundTrip {
    account.state.read_wide(PENDING + (index * words_of::<RoundTrip>()) as i32)
}

/// Writes the totals of the row with this number.
#[inline(always)]
pub fn report<L: Lanes>(account: Account, row: u32) {
    L::sync();
    let totals = L::apart(
        #[inline(always)]
        move || totals::<L>(account),
    );
    account.memory.totals(row).write(0, totals);
}

#[inline(always)]
fn totals<L: Lanes>(account: Account) -> Totals {
    let (state, terms) = (account.state, &account.memory.launch.terms);
    let ledger: Ledger = state.read(LEDGER);
    let each = L::each(|lane| state.read_wide(SUMS + (lane * words_of::<Sums>()) as i32));
    let sums = reduce::<L, Sums>(each, Sums::merge);
    // The scan runs ahead of the ledger, so it may have seen orders that a ruin forestalls.
    let clipped = ledger.clipped > 0 || state.read::<Scan>(SCAN).negative < ledger.ruin_bar;
    Totals {
        final_equity: ledger.cash,
        returns: sums.returns,
        squares: sums.squares,
        downside_squares: sums.downside_squares,
        gains: sums.gains,
        losses: sums.losses,
        max_drawdown: 0.0,
        trades: ledger.trades,
        wins: ledger.wins,
        exposed_bars: sums.exposed_bars,
        flags: if clipped { Totals::SIZE_CLIPPED } else { 0 }
            | if ledger.cash == 0.0 { Totals::RUINED } else { 0 },
    }
    .finished::<L>(sums.worst, terms)
}
