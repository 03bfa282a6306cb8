//! Each row on its own: a bar, a row to skip, or a fault.

use super::ReadOptions;
use super::numbers::{NumberColumn, UNREADABLE};
use super::pick::BarColumns;
use super::report::Remarks;
use super::table::Table;
use crate::error::refusal;
use crate::text::quote;
use crate::{Mention, Result, message};

/// How far outside its range an open or a close may lie, as an auction's or a settlement's can.
const LEEWAY: f32 = 0.02;

enum Verdict {
    Sound,
    /// The open or the close is outside the high and the low.
    Outside,
    Missing,
    Fault(String),
}

/// Widens the bars that need it, fills in missing volumes, and returns the rows to keep.
pub fn check(table: &Table, picked: &mut BarColumns, remarks: &mut Remarks) -> Result<Vec<u32>> {
    let count = table.lines.len();
    let mut kept = Vec::with_capacity(count);
    let mut ragged = table.ragged.iter().peekable();
    let (mut outside, skipped_before) = (0, remarks.skipped.count);
    for row in 0..count {
        let place = || table.times.place(table.lines[row]);
        let is_ragged = ragged.next_if_eq(&&(row as u32)).is_some();
        // A last line that alone is short was cut off, perhaps in the middle of a number.
        let is_cut = is_ragged && row + 1 == count && table.ragged.len() == 1;
        let verdict = match judge(picked, row) {
            Verdict::Sound | Verdict::Outside if is_cut => {
                Verdict::Fault("the line is cut short".into())
            }
            Verdict::Outside if is_ragged => {
                Verdict::Fault(format!("expected {} cells, found fewer", table.layout.width))
            }
            Verdict::Outside => {
                outside += 1;
                far_outside(picked, row).map_or(Verdict::Outside, Verdict::Fault)
            }
            verdict => verdict,
        };
        match verdict {
            Verdict::Missing => remarks.skipped.add(place),
            Verdict::Fault(fault) => {
                let [open, .., close] = &picked.prices;
                remarks.below_zero += usize::from(open.values[row].min(close.values[row]) < 0.0);
                remarks.faults.add(|| format!("{}: {fault}", place()));
            }
            Verdict::Sound | Verdict::Outside => {
                if matches!(verdict, Verdict::Outside) {
                    let [open, high, low, close] =
                        picked.prices.each_mut().map(|it| &mut it.values[row]);
                    (*high, *low) = (high.max(*open).max(*close), low.min(*open).min(*close));
                    remarks.widened.add(place);
                }
                if is_ragged {
                    remarks.ragged.add(place);
                }
                if let Some(volume) = picked.volume.as_mut().map(|volume| &mut volume.values[row])
                    && volume.is_nan()
                {
                    *volume = 0.0;
                    remarks.no_volume.add(place);
                }
                kept.push(row as u32);
            }
        }
    }
    let count = count - (remarks.skipped.count - skipped_before);
    if outside >= 10 && 2 * outside > count && !table.layout.is_chosen {
        let [open, high, low, close] = picked.prices.each_ref().map(|column| quote(&column.name));
        return Err(refusal!(
            "in {outside} of {count} bars {open} or {close} is outside {high} and {low}, so these \
             may not be the prices of one bar; name the close and the others with ",
            Mention::named("columns")
        ));
    }
    Ok(kept)
}

#[inline]
fn judge(picked: &BarColumns, row: usize) -> Verdict {
    let prices @ [open, high, low, close] =
        picked.prices.each_ref().map(|column| column.values[row]);
    let volume = picked.volume.as_ref().map_or(0.0, |volume| volume.values[row]);
    let is_inside = low <= open && open <= high && low <= close && close <= high;
    if is_inside && low > 0.0 && high < UNREADABLE && (0.0..UNREADABLE).contains(&volume) {
        return Verdict::Sound;
    }
    let negative = |column: &NumberColumn| {
        let value = column.values[row];
        (value < 0.0).then(|| format!("{} is negative, {value}", quote(&column.name)))
    };
    if let Some(fault) = picked.prices.iter().find_map(negative) {
        return Verdict::Fault(fault);
    }
    if prices.iter().any(|&price| price.is_nan() || price == 0.0) {
        return Verdict::Missing;
    }
    let fault =
        (picked.prices.iter().chain(&picked.volume).find_map(|column| unreadable(column, row)))
            .or_else(|| picked.volume.as_ref().and_then(negative))
            .or_else(|| (high < low).then(|| format!("the high {high} is below the low {low}")));
    match fault {
        Some(fault) => Verdict::Fault(fault),
        None if is_inside => Verdict::Sound,
        None => Verdict::Outside,
    }
}

fn far_outside(picked: &BarColumns, row: usize) -> Option<String> {
    let [open, high, low, close] = picked.prices.each_ref().map(|column| column.values[row]);
    let is_far = |price: f32| price > high * (1.0 + LEEWAY) || price < low * (1.0 - LEEWAY);
    let (name, price) = [("open", open), ("close", close)].into_iter().find(|it| is_far(it.1))?;
    Some(format!("the {name} {price} is more than 2% outside the range {low} to {high}"))
}

/// Refuses the faults found so far among so many `rows`, unless `repair` drops them. It is offered
/// only where what is left would still be the series.
pub fn refuse_faults(rows: usize, options: &ReadOptions, remarks: &Remarks) -> Result<()> {
    let is_many = |count: usize| count >= 10 && 20 * count > rows;
    let Remarks { faults, below_zero, .. } = remarks;
    if faults.count == 0 || (options.repair && !is_many(*below_zero)) {
        return Ok(());
    }
    let remedy = if *below_zero > 0 {
        message!(
            "a backtest needs prices above 0, and leaving these out would hide real moves; use a \
             series adjusted by ratio, or a part of this one that stays above 0"
        )
    } else if is_many(faults.count) {
        let count = faults.count;
        message!("{count} of {rows} rows are faulty, too many to do without; correct the file")
    } else {
        message!("correct them, or pass ", Mention::switch("repair"), " to drop such rows")
    };
    Err(refusal!(faults.list("\n  "), "\n", remedy))
}

fn unreadable(column: &NumberColumn, row: usize) -> Option<String> {
    (column.values[row] == UNREADABLE).then(|| {
        let known = column.unreadable.binary_search_by_key(&row, |&(row, _)| row);
        let found = known.map_or("something else", |at| &column.unreadable[at].1);
        let mark = column.forced.map(|mark| format!(" with a decimal {}", mark.name()));
        let (mark, name) = (mark.unwrap_or_default(), quote(&column.name));
        format!("expected a number{mark} in {name}, found {found}")
    })
}
