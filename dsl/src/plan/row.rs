//! The broker's job for each row.

use vm::broker::{ACCOUNT_WORDS, LOG_SERIES, SETTING_WORDS, uses};
use vm::code::{FORMULA_SLOTS, action};
use vm::job::NONE;
use vm::kernel::Kernel;

use super::code::{Code, Scratch};
use super::field::{Field, fields};
use super::live::{Live, Role};
use super::market::Market;
use super::request::{Request, Rows};
use super::rules::{Parts, Rule, TimeLimit};
use super::table::Makes;
use crate::fixed;
use crate::graph::Varies;

/// More lengths than this would cost more to sort by than they tell.
const RANKED_LENGTHS: usize = 4;

/// Adds the rows' jobs. `kept` are the series of the request's nodes. Returns each row's log.
pub fn trade(
    market: &mut Market,
    rows: &Rows,
    parts: &Parts,
    request: &Request,
    kept: &[Field],
) -> Vec<u32> {
    let (graph, each) = (market.graph, market.classifier.each());
    let traced = request.keep.iter().copied().zip(kept.iter().cloned());
    let traced = traced.filter(|&(id, _)| graph.varies(id) == Varies::Trading);
    let buffers = parts.moving().last().map_or(0, |(number, ..)| number + 1);
    let mut live = Live::new(market, buffers * SETTING_WORDS, traced);
    let (program, kernel) = program(market, &mut live, parts);

    let enter = parts.enter.each_ref().map(|rule| match rule.is_empty() {
        true => NONE.into(),
        false => market.mask_of_all(&rule.masked).id,
    });
    let exit = parts.exit.each_ref().map(|rule| match rule.masked.is_empty() {
        true => NONE.into(),
        false => market.mask_of_any(&rule.masked).id,
    });
    let max_hold_bars = parts.exit.each_ref().map(|rule| max_hold_bars(market, rule));
    let log = if request.log { market.row_series(LOG_SERIES) } else { NONE.into() };
    let warmup = rows.warmup.map_or_else(|| market.formed(rows.rules.nodes()), Field::from);

    let (first, words) = (market.table.account_words, u64::from(ACCOUNT_WORDS + live.words));
    market.table.accounts = first..first + words * rows.count as u64;
    market.table.account_words += words * rows.count as u64 * u64::from(1 + request.spare_accounts);
    // An arena that these overflow is refused when it is laid out.
    let accounts = (0..rows.count as u64).map(|row| (first + row * words) as u32).collect();

    let mut record = fields![program, &Field::new(each.clone(), accounts), &warmup].to_vec();
    record.extend(enter.into_iter().chain(exit).chain(max_hold_bars).chain(fields![&log]));
    for (setting, unset) in parts.settings.into_iter().zip([0f32, 0.0, 0.0, 1.0]) {
        record.push(match setting {
            Some((id, Varies::Row)) => market.fixed(id).clone(),
            _ => unset.to_bits().into(),
        });
    }
    record.extend(live.arguments.fields);
    let start_order = start_order(market);
    market.table.add_rows(&each, kernel, &record, &start_order);
    (0..rows.count).filter(|_| request.log).map(|row| log.at(row)).collect()
}

/// The logarithm of the product of a row's lengths. Short windows trade often, and the busiest rows
/// should start first, or a GPU idles while they finish.
fn start_order(market: &Market) -> Field {
    let (graph, mut lengths) = (market.graph, Vec::new());
    for id in graph.ids().filter(|&id| market.needs.of(id).reached) {
        if let Some((length, _)) = fixed::lookback(graph.node(id))
            && graph.params(length) != 0
            && lengths.len() < RANKED_LENGTHS
            && !lengths.contains(&length)
        {
            lengths.push(length);
        }
    }
    lengths.into_iter().fold(0.into(), |sum: Field, length| {
        let logarithm = market.length(length).map(|length| (length as f32).to_bits() >> 20);
        sum.zip(&logarithm, market.classifier, |sum, more| sum + more)
    })
}

/// The bars held at which the first of a rule's time limits falls.
fn max_hold_bars(market: &Market, rule: &Rule) -> Field {
    rule.timed.iter().fold(TimeLimit::NEVER.into(), |least, time_limit| {
        let bars = market.fixed(time_limit.limit).map(|bits| time_limit.bars(f32::from_bits(bits)));
        least.zip(&bars, market.classifier, u32::min)
    })
}

/// Writes a [`vm::job::Program`], and returns its place and the least kernel that can run it.
fn program(market: &mut Market, live: &mut Live, parts: &Parts) -> (u32, Kernel) {
    let outcomes = parts.outcomes();
    let mut section = |role, wanted: &dyn Fn(u32) -> bool| {
        let wanted = outcomes.iter().filter(|outcome| wanted(outcome.slot));
        live.section(market, role, &wanted.cloned().collect::<Vec<_>>())
    };
    let watch = section(Role::Watch, &|_| false);
    let order = section(Role::Order, &|slot| slot < uses::EXIT);
    let [long, short] = [0, 1].map(|side| {
        section(Role::Hold, &|slot| slot < uses::SETTINGS + 3 || slot == uses::EXIT + side)
    });
    let block = block_code(market, live, parts);
    let shorts = !parts.enter[1].is_empty();
    let kernel = if live.needs_full_broker() {
        Kernel::TradeFull
    } else if [order, long, short] != [NONE; 3] {
        Kernel::TradeLive
    } else if block != NONE || parts.settings[0].is_some() {
        Kernel::TradeMoving
    } else if shorts || parts.settings[1..3] != [None, None] || !parts.exit[0].timed.is_empty() {
        Kernel::TradeLevels
    } else {
        Kernel::Trade
    };
    let extremes = match kernel != Kernel::Trade && market.table.shortcuts.skip_chunks {
        true => {
            market.table.add(market.classifier, Kernel::Extremes, &[], Makes::Masks(2), 0).id.at(0)
        }
        false => NONE,
    };
    let slots = outcomes.iter().map(|outcome| outcome.slot);
    let bits = slots.chain(parts.moving().map(|(number, ..)| uses::MOVING + number));
    let sides = [(shorts, uses::SHORTS), (shorts && !parts.enter[0].is_empty(), uses::BOTH_SIDES)];
    let bits = bits.chain(sides.into_iter().filter_map(|(holds, bit)| holds.then_some(bit)));
    let uses = bits.fold(live.states, |all, bit| all | 1 << bit);
    (market.table.constant(vec![uses, extremes, block, watch, order, long, short]), kernel)
}

/// Code that fills the buffers of the settings that move with the market alone.
fn block_code(market: &mut Market, live: &mut Live, parts: &Parts) -> u32 {
    let mut code = Code::default();
    for (buffer, id, varies) in parts.moving() {
        if varies == Varies::Market {
            let value = market.operand(id, &mut code, &mut live.arguments);
            code.act(action::EMIT, buffer * SETTING_WORDS, Some(value));
        }
    }
    if code.is_empty() {
        return NONE;
    }
    code.end(action::END, &[]);
    market.table.constant(code.assemble(&Scratch { slots: 0..FORMULA_SLOTS, spills: 0 }).0)
}
