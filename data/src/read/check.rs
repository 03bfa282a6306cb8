//! Each row on its own: a bar, a row to skip, or a fault.

use super::numbers::{NumberColumn, UNREADABLE};
use super::pick::BarColumns;
use super::report::Remarks;
use super::table::Table;
use crate::error::refusal;
use crate::text::quote;
use crate::{Mention, Result};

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
    let mut outside = 0;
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
            verdict => verdict,
        };
        match verdict {
            Verdict::Missing => remarks.skipped.add(place),
            Verdict::Fault(fault) => remarks.faults.add(|| format!("{}: {fault}", place())),
            Verdict::Sound | Verdict::Outside => {
                if matches!(verdict, Verdict::Outside) {
                    let [open, high, low, close] =
                        picked.prices.each_mut().map(|it| &mut it.values[row]);
                    (*high, *low) = (high.max(*open).max(*close), low.min(*open).min(*close));
                    remarks.widened.add(place);
                    outside += 1;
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
    if outside >= 10 && 2 * outside > kept.len() && !table.layout.is_chosen {
        let [open, high, low, close] = picked.prices.each_ref().map(|column| quote(&column.name));
        let count = kept.len();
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

fn unreadable(column: &NumberColumn, row: usize) -> Option<String> {
    (column.values[row] == UNREADABLE).then(|| {
        let known = column.unreadable.binary_search_by_key(&row, |&(row, _)| row);
        let found = known.map_or("something else", |at| &column.unreadable[at].1);
        let mark = column.forced.map(|mark| format!(" with a decimal {}", mark.name()));
        let (mark, name) = (mark.unwrap_or_default(), quote(&column.name));
        format!("expected a number{mark} in {name}, found {found}")
    })
}
