//! From a table's columns of numbers to the parts of a bar, now that every row is known.

use std::collections::HashSet;

use super::ReadOptions;
use super::layout::{Fit, words};
use super::numbers::{self, Conventions, NumberColumn, UNREADABLE};
use super::report::{Remarks, Report};
use super::table::Table;
use crate::bars::STANDARD_NAMES;
use crate::frame::PRICE_NAMES;
use crate::text::{counted, quote};
use crate::{Column, Mention, Result, message};

/// A table's numbers by their parts. Cells that are missing or unreadable are still in place.
pub struct BarColumns {
    pub prices: [NumberColumn; 4],
    pub volume: Option<NumberColumn>,
    pub adjusted: Option<NumberColumn>,
    pub others: Vec<Column>,
}

/// Also describes the columns in `report`.
pub fn pick(
    table: &mut Table,
    options: &ReadOptions,
    report: &mut Report,
    remarks: &mut Remarks,
) -> Result<BarColumns> {
    let mut numbers = std::mem::take(&mut table.numbers);
    let Table { layout, dialect, .. } = &*table;
    let index = |column: usize| layout.numeric.partition_point(|&other| other < column);
    let (close, mut range) = (index(layout.close), layout.range.map(|column| column.map(index)));
    if range.iter().flatten().all(|&at| numbers[at].is_void()) && !numbers[close].is_void() {
        range = [None; 3];
        remarks.note(
            "there are only closes, so each bar is flat: its open, high and low are its close",
        );
    }
    let prices: Vec<usize> = range.into_iter().flatten().chain([close]).collect();
    let volumes: Vec<(usize, Fit)> =
        layout.volumes.iter().map(|&(at, fit)| (index(at), fit)).collect();
    let adjusted = layout.adjusted.map(index).filter(|&at| !numbers[at].is_void());
    let named_volume = volume(&volumes, &numbers, close);
    let sides = layout.sides.filter(|_| named_volume.is_none()).map(|sides| sides.map(index));
    let required = prices.iter().copied().chain(named_volume).chain(sides.into_iter().flatten());
    let required = required.chain(adjusted.filter(|_| !options.no_adjust));
    let required: Vec<usize> = required.collect();
    let conventions = Conventions {
        unit: dialect.unit(),
        separator: dialect.separator,
        machine_made: dialect.machine_made,
        foreign: layout.is_foreign,
    };
    report.decimal = numbers::settle(&mut numbers, &prices, &required, &conventions, remarks)?;
    let volume = volume(&volumes, &numbers, close);
    let total = sides.and_then(|sides| total(sides.map(|at| &numbers[at]), options, remarks));

    let times = layout.time.iter().flat_map(|time| time.columns());
    let parts = PRICE_NAMES.into_iter().zip(range.into_iter().chain([Some(close)]));
    let parts = parts.chain([("volume", volume), ("adj_close", adjusted)]);
    let parts = parts.map(|(part, at)| (part, at.map(|at| layout.numeric[at])));
    let used = parts.chain([("symbol", layout.symbol)]);
    let used: Vec<_> =
        times.chain(used.filter_map(|(part, column)| Some((part, column?)))).collect();
    report.columns =
        used.iter().map(|&(part, column)| (part, layout.names[column].clone())).collect();
    report.columns.extend(total.as_ref().map(|total| ("volume", total.name.clone())));
    let is_unused = |column: &usize| {
        !layout.numeric.contains(column) && used.iter().all(|(_, other)| other != column)
    };
    report.unused =
        (0..layout.width).filter(is_unused).map(|at| layout.names[at].clone()).collect();

    let adjusted = adjusted.filter(|_| !options.no_adjust).map(|at| numbers[at].clone());
    let mut slots: Vec<Option<NumberColumn>> = numbers.into_iter().map(Some).collect();
    // `--columns` may give one column several parts.
    let mut wanted: Vec<usize> = prices.iter().copied().chain(volume).collect();
    let mut take = |at: usize| {
        wanted.iter().position(|&other| other == at).map(|once| wanted.swap_remove(once));
        if wanted.contains(&at) { slots[at].clone() } else { slots[at].take() }
    };
    let [open, high, low] = range.map(|at| at.and_then(&mut take));
    let (close, volume) = (take(close).unwrap_or_default(), volume.and_then(take).or(total));
    let open = open.unwrap_or_else(|| close.clone());
    let bound = |outer: fn(f32, f32) -> f32| {
        let values =
            open.values.iter().zip(&close.values).map(|(&open, &close)| outer(open, close));
        let mut bound = close.clone();
        bound.values = values.collect();
        bound
    };
    let (high, low) =
        (high.unwrap_or_else(|| bound(f32::max)), low.unwrap_or_else(|| bound(f32::min)));
    let others = others(slots.into_iter().flatten(), report, remarks);
    Ok(BarColumns { prices: [open, high, low, close], volume, adjusted, others })
}

/// The volume, from that of upticks and that of downticks.
fn total(
    [up, down]: [&NumberColumn; 2],
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Option<NumberColumn> {
    if words(&up.name) == ["up"] {
        // So short a name may as well be that of a band around the price, or of a signal.
        let mut values = up.values.iter().chain(&down.values).filter(|value| value.is_finite());
        let are_counts = values.clone().all(|&value| value >= 0.0 && value.fract() == 0.0);
        if !(are_counts && values.any(|&value| value > 1.0)) {
            return None;
        }
        if options.stamps.is_none() {
            remarks.note(message!(
                "the volume is `Up` plus `Down`, as in TradeStation's files; those give the time at \
                 which a bar ends, and need ",
                Mention::choice("stamps", "end")
            ));
        }
    }
    let mut total = NumberColumn::new(format!("{} + {}", up.name, down.name), None);
    total.values = up.values.iter().zip(&down.values).map(|(up, down)| up + down).collect();
    Some(total)
}

/// The best-named volume column that is not all zeros. If that is in money, one in units (times the
/// close, it gives the money) is taken instead, if it comes first or is as well named.
fn volume(claims: &[(usize, Fit)], numbers: &[NumberColumn], close: usize) -> Option<usize> {
    let mut filled = claims.iter().copied().filter(|&(at, _)| !numbers[at].is_void());
    let Some((best, best_fit)) = filled.next() else {
        let has_cells = |&at: &usize| !numbers[at].is_blank() || !numbers[at].unreadable.is_empty();
        return claims.iter().map(|&(at, _)| at).find(has_cells);
    };
    let is_in_units = |at: usize| {
        let [units, money, close] = [at, best, close].map(|at| &numbers[at].values);
        let rows = (0..close.len()).filter(|&row| money[row] > 0.0).take(1_000);
        let is_near = |ratio: f32| (0.8..1.25).contains(&ratio);
        let matches =
            |&row: &usize| is_near(units[row] * close[row] / money[row]) && !is_near(close[row]);
        2 * rows.clone().filter(matches).count() > rows.count()
    };
    let rival = filled.find(|&(at, fit)| (at < best || fit == best_fit) && is_in_units(at));
    Some(rival.map_or(best, |(at, _)| at))
}

/// The remaining columns that hold numbers, under names that differ.
fn others(
    numbers: impl Iterator<Item = NumberColumn>,
    report: &mut Report,
    remarks: &mut Remarks,
) -> Vec<Column> {
    let (mut columns, mut names) = (Vec::new(), HashSet::new());
    for mut column in numbers {
        let unreadable = column.values.iter().filter(|&&value| value == UNREADABLE).count();
        if column.values.iter().filter(|value| value.is_finite()).count() <= unreadable {
            report.unused.extend((unreadable > 0).then_some(column.name));
            continue;
        }
        if let Some((_, first)) = column.unreadable.first() {
            let (cells, name) = (counted(unreadable, "cell"), quote(&column.name));
            remarks
                .note(format!("took {cells} of {name} with no number as empty, such as {first}"));
            column
                .values
                .iter_mut()
                .filter(|value| **value == UNREADABLE)
                .for_each(|value| *value = f32::NAN);
        }
        let is_taken = |name: &String| {
            STANDARD_NAMES.iter().any(|standard| standard.eq_ignore_ascii_case(name))
                || names.contains(name)
        };
        let numbered = (2..).map(|number| format!("{}_{number}", column.name));
        let name =
            std::iter::once(column.name.clone()).chain(numbered).find(|name| !is_taken(name));
        names.extend(name.clone());
        columns.push(Column { name: name.unwrap_or_default(), values: column.values });
    }
    columns
}
