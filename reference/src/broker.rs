//! The broker's five steps and the metrics' sums, as the manual gives them.

use data::Bar;
use vm::record::{Balance, Fill, Reason, Terms, Totals, Trade};

use crate::Run;

/// What the strategy's rules said at one close.
#[derive(Clone, Copy)]
pub(super) struct Signals {
    pub enter_long: bool,
    pub exit_long: bool,
    pub enter_short: bool,
    pub exit_short: bool,
}

/// Its settings at that close.
#[derive(Clone, Copy, Default)]
pub(super) struct Settings {
    pub stop_loss: f32,
    pub take_profit: f32,
    pub trail_stop: f32,
    pub size: f32,
}

/// The trade state that the strategy reads.
#[derive(Clone, Copy, Default)]
pub(super) struct Account {
    pub position: f64,
    pub entry_price: f64,
    pub equity: f64,
    pub bars_held: usize,
    quantity: f64,
    last_fill: f64,
    last_pnl: f64,
    closed_trades: usize,
    /// The equity before the last closed trade or after it, whichever is more.
    pub last_stake: f64,
}

impl Account {
    /// `None` if no value of trade state has this name.
    pub fn state(&self, name: &str) -> Option<f64> {
        Some(match name {
            "position" => self.position,
            "entry_price" => self.entry_price,
            "equity" => self.equity,
            "bars_held" => self.bars_held as f64,
            "quantity" => self.quantity,
            // A trade has one opening fill, and its one closing fill ends it.
            "entries" | "positions" => self.position.abs(),
            "exits" => 0.0,
            "last_fill" => self.last_fill,
            "last_pnl" => self.last_pnl,
            "closed_trades" => self.closed_trades as f64,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
struct Position {
    /// 1 for a long, -1 for a short.
    side: f64,
    bar: usize,
    price: f64,
    size: f64,
    qty: f64,
    /// The entry, and then the latest close.
    mark: f64,
    /// The best price of the trade's finished bars.
    anchor: f32,
    /// The tightest level that the trail has had.
    trail: Option<f32>,
}

pub(super) struct Broker<'a> {
    terms: &'a Terms,
    /// The equity when flat, and before the entry when not.
    cash: f64,
    position: Option<Position>,
    /// The exit in hand is at a stop, on a bar that reached the target too.
    ambiguous: bool,
    exit_order: bool,
    /// The side to enter.
    entry_order: Option<f64>,
    /// Those of the bar before, restated if a trade has just opened.
    pub settings: Settings,
    /// The equity that the last closed trade started from.
    last_stake: f64,
    /// The money made on each measured bar. The ratio of two equities would lose a tiny return.
    moves: Vec<f64>,
    run: Run,
}

impl<'a> Broker<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        Self {
            terms,
            cash: terms.cash,
            position: None,
            ambiguous: false,
            exit_order: false,
            entry_order: None,
            settings: Settings::default(),
            last_stake: 0.0,
            moves: vec![0.0; (terms.to - terms.from) as usize],
            run: Run::default(),
        }
    }

    /// Step 1: the orders. Gives whether a trade has opened.
    pub fn fill_orders(&mut self, t: usize, bar: &Bar) -> bool {
        if self.exit_order {
            self.exit(t, bar.open, Reason::Signal);
        }
        if let Some(side) = self.entry_order.filter(|_| !self.ruined()) {
            self.enter(t, bar.open, side);
        }
        self.position.is_some_and(|position| position.bar == t)
    }

    /// Steps 2 and 3: the protective exits, and ruin at the close.
    pub fn protect(&mut self, t: usize, bar: &Bar) {
        if let Some((price, reason)) = self.protective_exit(bar) {
            self.exit(t, price, reason);
        }
        if self.account(t, bar).equity <= 0.0 {
            self.exit(t, bar.close, Reason::Ruin);
        }
    }

    pub fn account(&self, t: usize, bar: &Bar) -> Account {
        let last = self.run.trades.last();
        let last_pnl = last.map_or(0.0, |trade| trade.pnl);
        let flat = Account {
            equity: self.cash,
            last_fill: last.map_or(0.0, |trade| trade.exit_price),
            last_pnl,
            closed_trades: self.run.trades.len(),
            last_stake: self.last_stake + last_pnl.max(0.0),
            ..Account::default()
        };
        let Some(open @ Position { side, price, qty, .. }) = self.position else { return flat };
        Account {
            position: side,
            entry_price: price,
            equity: self.equity(open, bar.close.into(), 0.0),
            bars_held: t - open.bar,
            quantity: side * qty,
            last_fill: price,
            ..flat
        }
    }

    /// `E0 + s * qty * (price - entry) - qty * entry * fee - qty * price * exit_fee`, with `qty`
    /// written out and like terms gathered, so that a nearly total loss does not cancel to noise.
    fn equity(
        &self,
        Position { side, price: entry, size, .. }: Position,
        price: f64,
        exit_fee: f64,
    ) -> f64 {
        let cost = entry * (1.0 + self.terms.fee);
        let back = if side > 0.0 {
            price * (1.0 - exit_fee)
        } else {
            2.0 * entry - price * (1.0 + exit_fee)
        };
        self.cash * (1.0 - size + size * (back / cost))
    }

    /// Step 4: the orders for the next bar. Gives whether one of them is an entry.
    pub fn order(&mut self, t: usize, signals: Signals) -> bool {
        let held = self.position.map(|position| position.side);
        self.exit_order = held
            .is_some_and(|side| if side > 0.0 { signals.exit_long } else { signals.exit_short });
        let wanted = match (signals.enter_long, signals.enter_short) {
            (true, false) => Some(1.0),
            (false, true) => Some(-1.0),
            _ => None,
        };
        let last = t + 1 == self.terms.to as usize;
        self.entry_order = wanted
            .filter(|&side| held.is_none() || self.exit_order && held == Some(-side))
            .filter(|_| !last && !self.ruined());
        self.entry_order.is_some()
    }

    /// The rest of step 4, and step 5.
    pub fn close_bar(&mut self, t: usize, bar: &Bar, settings: Settings) {
        if self.entry_order.is_some() && !(0.0..=1.0).contains(&settings.size) {
            self.run.totals.flags |= Totals::SIZE_CLIPPED;
        }
        self.settings = settings;
        self.run.totals.exposed_bars += u32::from(self.position.is_some());

        if t + 1 == self.terms.to as usize {
            self.exit(t, bar.close, Reason::End);
        }
        if let Some(open) = &mut self.position {
            let before = std::mem::replace(&mut open.mark, bar.close.into());
            self.moves[t - self.terms.from as usize] += open.side * open.qty * (open.mark - before);
        }
        self.run.equity.push(self.account(t, bar).equity);
    }

    fn ruined(&self) -> bool {
        self.run.totals.flags & Totals::RUINED != 0
    }

    fn enter(&mut self, t: usize, open: f32, side: f64) {
        let price = f64::from(open) * (1.0 + side * self.terms.slippage);
        let size = f64::from(self.settings.size.clamp(0.0, 1.0));
        let qty = self.cash * size / (price * (1.0 + self.terms.fee));
        if qty != 0.0 {
            self.moves[t - self.terms.from as usize] -= qty * price * self.terms.fee;
            self.position = Some(Position {
                side,
                bar: t,
                price,
                size,
                qty,
                mark: price,
                anchor: price as f32,
                trail: None,
            });
            let (fee, free) = (qty * price * self.terms.fee, self.cash * (1.0 - size));
            let after = Balance { cash: self.cash - fee, quantity: side * qty, entry: price, free };
            self.fill(t, Reason::Signal, (open, price), side * qty, -fee, after);
        }
    }

    /// Notes a fill, with its price before slippage and after.
    fn fill(
        &mut self,
        t: usize,
        why: Reason,
        prices: (f32, f64),
        qty: f64,
        pnl: f64,
        after: Balance,
    ) {
        let ((market, price), bar, reason) = (prices, t as u32, why as u32);
        let ambiguous = u32::from(std::mem::take(&mut self.ambiguous) && why != Reason::Ruin);
        let fee = qty.abs() * price * self.terms.fee;
        self.run.fills.push(Fill { bar, reason, market, ambiguous, qty, price, fee, pnl, after });
    }

    /// The price and the reason, if this bar meets a stop, a trail or a target.
    fn protective_exit(&mut self, bar: &Bar) -> Option<(f32, Reason)> {
        let position = self.position.as_mut()?;
        let Settings { stop_loss, take_profit, trail_stop, .. } = self.settings;
        let (long, s, entry) = (position.side > 0.0, position.side as f32, position.price as f32);
        let (worst, best) = if long { (bar.low, bar.high) } else { (bar.high, bar.low) };
        // For a long, a higher price is better. Negating is exact, so a short mirrors it.
        let better = |a: f32, b: f32| s * a > s * b;
        let level = |from: f32, toward: f32, fraction: f32| {
            Some(from + toward * (from * fraction))
                .filter(|level| fraction > 0.0 && level.is_finite())
        };

        if let Some(trail) = level(position.anchor, -s, trail_stop)
            && position.trail.is_none_or(|tightest| better(trail, tightest))
        {
            position.trail = Some(trail);
        }
        if better(best, position.anchor) {
            position.anchor = best;
        }
        let stop_level =
            match (level(entry, -s, stop_loss), position.trail.filter(|_| trail_stop > 0.0)) {
                (Some(stop), Some(trail)) if better(trail, stop) => Some((trail, Reason::Trail)),
                (Some(stop), _) => Some((stop, Reason::Stop)),
                (None, trail) => trail.map(|trail| (trail, Reason::Trail)),
            };
        let target = level(entry, s, take_profit).map(|target| (target, Reason::Target));

        let stop_met = |price: f32| stop_level.filter(|&(level, _)| !better(price, level));
        let target_met = |price: f32| target.filter(|&(level, _)| !better(level, price));
        let at_open = stop_met(bar.open).or(target_met(bar.open)).map(|(_, why)| (bar.open, why));
        self.ambiguous = at_open.is_none() && stop_met(worst).and(target_met(best)).is_some();
        at_open.or(stop_met(worst)).or(target_met(best))
    }

    /// Closes the position, if there is one.
    fn exit(&mut self, t: usize, price: f32, mut reason: Reason) {
        let Some(open @ Position { side, bar, price: entry, qty, mark, .. }) = self.position.take()
        else {
            return;
        };
        let exit = f64::from(price) * (1.0 - side * self.terms.slippage);
        let mut pnl = side * qty * (exit - entry) - qty * (entry + exit) * self.terms.fee;
        let mut left = self.equity(open, exit, self.terms.fee);
        if reason == Reason::Ruin || left <= 1e-30 * self.terms.cash {
            (reason, pnl, left) = (Reason::Ruin, -self.cash, 0.0);
            self.run.totals.flags |= Totals::RUINED;
        }
        self.last_stake = std::mem::replace(&mut self.cash, left);
        self.moves[t - self.terms.from as usize] +=
            side * qty * (exit - mark) - qty * exit * self.terms.fee;
        self.run.trades.push(Trade {
            short: side < 0.0,
            entry_bar: bar as u32,
            exit_bar: t as u32,
            entry_price: entry,
            exit_price: exit,
            qty,
            pnl,
            reason,
        });
        self.fill(t, reason, (price, exit), -side * qty, pnl, Balance::flat(left));
    }

    pub fn finish(mut self) -> Run {
        let Run { totals, trades, equity, .. } = &mut self.run;
        totals.final_equity = self.cash;
        let mut peak = self.terms.cash;
        for (pair, moved) in equity.windows(2).zip(&self.moves[1..]) {
            let (before, now) = (pair[0], pair[1]);
            let r = match now {
                _ if now == before => 0.0,
                0.0 => -1.0,
                _ => moved / before,
            };
            totals.returns += r;
            totals.squares += r * r;
            totals.downside_squares += r.min(0.0) * r.min(0.0);
            peak = peak.max(now);
            totals.max_drawdown = totals.max_drawdown.max(1.0 - now / peak);
        }
        for trade in trades {
            totals.trades += 1;
            totals.wins += u32::from(trade.pnl > 0.0);
            totals.gains += trade.pnl.max(0.0);
            totals.losses += (-trade.pnl).max(0.0);
        }
        self.run
    }
}
