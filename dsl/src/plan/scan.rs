//! The scanning broker's job for each row.

use vm::broker::{ACCOUNT_WORDS, SETTING_WORDS, uses};
use vm::code::action;
use vm::job::NONE;
use vm::kernel::Kernel;

use super::code::{Arguments, Code};
use super::field::{Field, fields};
use super::market::Market;
use super::request::Rows;
use super::rules::{Parts, Rule, TimeLimit};
use super::table::{LAST_STAGE, Makes};
use crate::fixed;
use crate::graph::Varies;

/// More lengths than this would cost more to sort by than they tell.
const RANKED_LENGTHS: usize = 4;

/// Adds the rows' jobs. `log` has the first series of each one's log.
pub fn add(market: &mut Market, rows: &Rows, parts: &Parts, log: &Field) {
    let (each, mut arguments) = (market.classifier.each(), Arguments::default());
    let buffers = parts.moving().last().map_or(0, |(number, ..)| number + 1);
    let (program, kernel) = program(market, &mut arguments, parts);

    let enter = parts.enter.each_ref().map(|rule| match rule.is_empty() {
        true => NONE.into(),
        false => market.mask_of_all(&rule.masked).id,
    });
    let exit = parts.exit.each_ref().map(|rule| match rule.masked.is_empty() {
        true => NONE.into(),
        false => market.mask_of_any(&rule.masked).id,
    });
    let max_hold_bars = parts.exit.each_ref().map(|rule| max_hold_bars(market, rule));
    let warmup = market.warmup(rows);

    let words = u64::from(ACCOUNT_WORDS + buffers * SETTING_WORDS);
    let first = market.table.add_accounts(words * rows.count as u64);
    // An arena that these overflow is refused when it is laid out.
    let accounts = (0..rows.count as u64).map(|row| (first + row * words) as u32).collect();

    let mut record = fields![program, &Field::new(each.clone(), accounts), &warmup].to_vec();
    record.extend(enter.into_iter().chain(exit).chain(max_hold_bars).chain(fields![log]));
    for (setting, unset) in parts.settings.into_iter().zip([0f32, 0.0, 0.0, 1.0]) {
        record.push(match setting {
            Some((id, Varies::Row)) => market.fixed(id).clone(),
            _ => unset.to_bits().into(),
        });
    }
    record.extend(arguments.fields);
    let start_order = start_order(market);
    market.table.add_rows(&each, kernel, &record, &start_order);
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
fn program(market: &mut Market, arguments: &mut Arguments, parts: &Parts) -> (u32, Kernel) {
    let block = block_code(market, arguments, parts);
    let shorts = !parts.enter[1].is_empty();
    let kernel = if block != NONE || parts.settings[0].is_some() {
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
    let bits = parts.moving().map(|(number, ..)| uses::MOVING + number);
    let sides = [(shorts, uses::SHORTS), (shorts && !parts.enter[0].is_empty(), uses::BOTH_SIDES)];
    let bits = bits.chain(sides.into_iter().filter_map(|(holds, bit)| holds.then_some(bit)));
    let uses = bits.fold(0, |all, bit| all | 1 << bit);
    (market.table.constant(vec![uses, extremes, block]), kernel)
}

/// Code that fills the buffers of the settings that move with the market alone.
fn block_code(market: &mut Market, arguments: &mut Arguments, parts: &Parts) -> u32 {
    let mut code = Code::default();
    for (buffer, id, _) in parts.moving() {
        let value = market.operand(id, &mut code, arguments);
        code.emit(buffer * SETTING_WORDS, value);
    }
    if code.is_empty() {
        return NONE;
    }
    code.end(action::END, &[]);
    let code = code.assemble();
    market.table.weigh(LAST_STAGE, Kernel::TradeMoving, code.len() as u32);
    market.table.constant(code)
}
