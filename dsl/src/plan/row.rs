//! The broker's job for each row.

use rustc_hash::FxHashSet;
use vm::broker::{ACCOUNT_WORDS, LOG_SERIES, uses};
use vm::job::NONE;
use vm::kernel::Kernel;

use super::field::{Field, fields};
use super::live::{Live, Outcome};
use super::market::Market;
use super::table::Makes;
use super::{Request, Rows};
use crate::graph::{Binary, Graph, Node, NodeId, Varies};

/// A rule, cut at its outermost `and`s or `or`s into what masks can decide and what needs code.
#[derive(Default)]
struct Rule {
    masked: Vec<NodeId>,
    coded: Vec<NodeId>,
}

impl Rule {
    fn new(graph: &Graph, root: Option<NodeId>, join: Binary, split: bool) -> Self {
        let (mut rule, mut seen) = (Self::default(), FxHashSet::default());
        let mut open: Vec<_> = root.into_iter().collect();
        while let Some(id) = open.pop() {
            match *graph.node(id) {
                _ if !seen.insert(id) => {}
                _ if graph.varies(id) != Varies::Trading => rule.masked.push(id),
                Node::Binary(op, a, b) if op == join && split => open.extend([a, b]),
                _ => rule.coded.push(id),
            }
        }
        rule
    }

    fn exists(&self) -> bool {
        !(self.masked.is_empty() && self.coded.is_empty())
    }
}

/// A strategy's rules and settings, as the broker takes them. Sides are long, then short.
#[derive(Default)]
pub struct Parts {
    enter: [Rule; 2],
    exit: [Rule; 2],
    /// Stop, target, trail and size, each either fixed for a row or worked out by code.
    fixed: [Option<NodeId>; 4],
    moving: [Option<NodeId>; 4],
}

impl Parts {
    pub fn new(rows: &Rows, request: &Request) -> Self {
        if !request.trade {
            return Self::default();
        }
        let Rows { graph, rules, .. } = *rows;
        let rule = |join| move |root| Rule::new(graph, root, join, request.shortcuts.split_rules);
        let settings = [rules.stop_loss, rules.take_profit, rules.trail_stop, rules.size];
        let those =
            |fixed| settings.map(|id| id.filter(|&id| (graph.varies(id) == Varies::Row) == fixed));
        Self {
            enter: [rules.enter_long, rules.enter_short].map(rule(Binary::And)),
            exit: [rules.exit_long, rules.exit_short].map(rule(Binary::Or)),
            fixed: those(true),
            moving: those(false),
        }
    }

    /// The nodes that are wanted as tests.
    pub fn masked(&self) -> impl Iterator<Item = NodeId> {
        self.enter.iter().chain(&self.exit).flat_map(|rule| rule.masked.iter().copied())
    }

    /// The nodes that the broker's code works out.
    pub fn coded(&self) -> impl Iterator<Item = NodeId> {
        let rules = self.enter.iter().chain(&self.exit).flat_map(|rule| rule.coded.iter().copied());
        rules.chain(self.moving.into_iter().flatten())
    }

    /// Everything that code may work out, in the order of the slots that take it.
    fn outcomes(&self) -> Vec<Outcome> {
        let settings = self.moving.iter().map(|id| (Binary::And, id.iter().copied().collect()));
        let entries = self.enter.iter().map(|rule| (Binary::And, rule.coded.clone()));
        let exits = self.exit.iter().map(|rule| (Binary::Or, rule.coded.clone()));
        let all = (uses::STOP..).zip(settings.chain(entries).chain(exits));
        let all = all.map(|(slot, (join, nodes))| Outcome { slot, join, nodes });
        all.filter(|outcome| !outcome.nodes.is_empty()).collect()
    }
}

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
    let mut live = Live::new(market, traced.filter(|&(id, _)| graph.varies(id) == Varies::Trading));
    let program = program(market, &mut live, &parts.outcomes());
    let coded = program[1..].iter().any(|&code| code != NONE);

    let enter = parts.enter.each_ref().map(|rule| match rule.exists() {
        true => market.mask_of_all(&rule.masked).id,
        false => NONE.into(),
    });
    let exit = parts.exit.each_ref().map(|rule| match rule.masked.is_empty() {
        true => NONE.into(),
        false => market.mask_of_any(&rule.masked).id,
    });
    let guarded = coded || parts.enter[1].exists() || parts.fixed[..2].iter().any(Option::is_some);
    let extremes = match guarded && request.shortcuts.skip_words {
        true => market.table.add(market.classifier, Kernel::Extremes, &[], Makes::Masks(2), 0).id,
        false => NONE.into(),
    };
    let log = if request.log { market.row_series(LOG_SERIES) } else { NONE.into() };
    let warmup = rows.warmup.map_or_else(|| market.formed(rows.rules.nodes()), Field::from);

    let (first, words) = (market.table.account_words, u64::from(ACCOUNT_WORDS + live.words));
    market.table.account_words += words * rows.count as u64;
    // An arena that these overflow is refused when it is laid out.
    let accounts = (0..rows.count as u64).map(|row| (first + row * words) as u32).collect();
    let place = market.table.constant(program);

    let mut record = fields![place, &Field::new(each.clone(), accounts), &warmup].to_vec();
    record.extend(enter.into_iter().chain(exit).chain(fields![&extremes, &log]));
    for (id, unset) in parts.fixed.into_iter().zip([0f32, 0.0, 0.0, 1.0]) {
        record.push(id.map_or(unset.to_bits().into(), |id| market.fixed(id).clone()));
    }
    record.extend(live.arguments.fields);
    let kernel = if coded { Kernel::TradeLive } else { Kernel::Trade };
    market.table.add_rows(&each, kernel, &record, &warmup);
    (0..rows.count).filter(|_| request.log).map(|row| log.at(row)).collect()
}

/// The words of a [`vm::job::Program`].
fn program(market: &mut Market, live: &mut Live, outcomes: &[Outcome]) -> Vec<u32> {
    let mut section = |wanted: &dyn Fn(u32) -> bool| {
        let outcomes: Vec<_> =
            outcomes.iter().filter(|outcome| wanted(outcome.slot)).cloned().collect();
        live.section(market, &outcomes)
    };
    let watch = section(&|_| false);
    let order = section(&|slot| slot < uses::EXIT);
    let hold = [0, 1].map(|side| section(&|slot| slot < uses::SIZE || slot == uses::EXIT + side));
    let uses = outcomes.iter().fold(live.states, |uses, outcome| uses | 1 << outcome.slot);
    vec![uses, watch, order, hold[0], hold[1]]
}
