//! The tables of all files as one series: one symbol, oldest first, one bar for each time.

use super::ReadOptions;
use super::adjust::{adjust, nothing_to_adjust_by};
use super::check::check;
use super::pick::{BarColumns, pick};
use super::report::{Remarks, Report, Tally};
use super::table::{Table, is_same_symbol};
use super::times::{self, Times, rises_and_falls};
use crate::error::{input, refusal};
use crate::frame::{Frame, select};
use crate::text::{quote, quote_some};
use crate::time::DAY;
use crate::{Calendar, Mention, Message, Result, Timezone, format_time, message};

/// 2000-01-01, from which bars with no times are counted.
const UNTIMED_START: i64 = 10_957 * DAY;

pub fn join(
    mut tables: Vec<Table>,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<(Frame, Report)> {
    let symbol = one_symbol(&tables, options)?;
    for table in &mut tables {
        remarks.faults.absorb(std::mem::take(&mut table.faults));
        remarks.text_lines.absorb(std::mem::take(&mut table.text_lines));
    }
    tables.retain(|table| !table.lines.is_empty());
    let (all_times, clock) = settle_times(&mut tables, options, remarks)?;
    let is_wall_clock = all_times.iter().any(|times| times.is_wall_clock);

    let (mut frame, mut first_report) = (Frame::default(), None);
    for (table, times) in tables.iter_mut().zip(all_times) {
        let Times { micros, format: date_format, zone: timezone, .. } = times;
        let format = table.dialect.description.clone();
        let (calendar, stamps) = (Calendar::new(clock.clone(), None), table.layout.stamps);
        let mut report =
            Report { format, date_format, timezone, calendar, stamps, ..Report::default() };
        let part = bars_of(table, micros, &mut report, options, remarks)?;
        if frame.len() > 0 && part.len() > 0 && part.volume.is_some() != frame.volume.is_some() {
            remarks.warn("some files have no volume column, so their volumes were taken as 0");
        }
        if part.len() > 0 {
            frame.append(part);
        }
        first_report.get_or_insert(report);
    }
    if remarks.faults.count > 0 && !options.repair {
        let faults = remarks.faults.list("\n  ");
        return Err(refusal!(
            "{faults}\ncorrect the file, or pass ",
            Mention::switch("repair"),
            " to drop such rows"
        ));
    }
    put_in_order(&mut frame, &tables, is_wall_clock, options, remarks)?;
    if tables.iter().all(|table| table.layout.is_guessed) {
        check_direction(&frame)?;
    }
    Ok((frame, Report { files: tables.len(), symbol, ..first_report.unwrap_or_default() }))
}

fn one_symbol(tables: &[Table], options: &ReadOptions) -> Result<Option<String>> {
    let mut symbols: Vec<&String> = tables.iter().flat_map(|table| &table.symbols).collect();
    symbols.sort_by_key(|symbol| symbol.to_lowercase());
    symbols.dedup_by(|one, other| is_same_symbol(one, other));
    match &options.symbol {
        None if symbols.len() > 1 => Err(refusal! {
            "it holds several symbols, ", quote_some(symbols), "; choose one with ",
            Mention::named("symbol"), ", or pass ", Mention::example("columns", "symbol=none"),
            " if they are one series",
        }),
        None => Ok(symbols.first().map(|symbol| crate::text::printable(symbol))),
        Some(wanted)
            if !symbols.is_empty() && tables.iter().all(|table| table.lines.is_empty()) =>
        {
            Err(input!("no row has the symbol {}; it holds {}", quote(wanted), quote_some(symbols)))
        }
        Some(wanted) => Ok(Some(wanted.clone())),
    }
}

fn settle_times(
    tables: &mut [Table],
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<(Vec<Times>, Option<Timezone>)> {
    let untimed = tables.iter().find(|table| table.layout.time.is_none());
    let (Some(untimed), Some(interval)) = (untimed, options.interval) else {
        if options.interval.is_some() {
            remarks.note(message! {
                Mention::named("interval"), " changed nothing, since there are times; ",
                Mention::named("resample"), " builds longer bars",
            });
        }
        let files = tables.iter_mut().map(|table| (table.times.take(), &table.lines[..]));
        let (files, lines): (_, Vec<_>) = files.unzip();
        return times::settle(files, &lines, options, remarks);
    };
    if tables.iter().any(|table| table.layout.time.is_some()) {
        let label = &untimed.label;
        return Err(input!("{label} has no times, so it cannot join the files that have"));
    }
    remarks.note(format!("there are no times, so the rows are taken as oldest first, {interval} apart from 2000-01-01"));
    let mut bars = 0..;
    let times = tables.iter().map(|table| {
        let micros =
            bars.by_ref().take(table.lines.len()).map(|bar| interval.after(UNTIMED_START, bar));
        let micros = micros
            .collect::<Option<_>>()
            .ok_or_else(|| input!("so many bars of {interval} run past the year 9998"))?;
        Ok(Times {
            micros,
            format: "none; counted from 2000-01-01".into(),
            zone: "UTC".into(),
            is_wall_clock: false,
        })
    });
    Ok((times.collect::<Result<_>>()?, Some(Timezone::utc())))
}

/// One table's sound bars, in its own order. `table.lines` is cut down to match.
fn bars_of(
    table: &mut Table,
    time: Vec<i64>,
    report: &mut Report,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Frame> {
    table.layout.notes.drain(..).for_each(|note| remarks.note(note));
    let mut picked = pick(table, report, remarks).map_err(|error| error.within(&table.label))?;
    let kept = check(table, &mut picked, remarks).map_err(|error| error.within(&table.label))?;
    let BarColumns { prices, volume, adjusted, others } = picked;
    let (prices, volume) = (prices.map(|it| it.values), volume.map(|it| it.values));
    let mut frame = Frame { time, prices, volume, columns: others };
    let mut adjusted = adjusted.filter(|_| options.adjust);
    if kept.len() < frame.len() {
        frame.select(&kept);
        select(&mut table.lines, &kept);
        adjusted.iter_mut().for_each(|adjusted| select(&mut adjusted.values, &kept));
    }
    if let Some(adjusted) = adjusted {
        adjust(&mut frame, &adjusted.values, |row| table.times.place(table.lines[row]))?;
        remarks
            .note(format!("scaled the prices by {}; volumes are unchanged", quote(&adjusted.name)));
    } else if options.adjust {
        remarks.warn(nothing_to_adjust_by());
    }
    let (rises, falls) = rises_and_falls(&frame.time);
    if rises > 0 && falls > 0 {
        remarks.note("some rows were out of order, and were sorted by time");
    } else if falls > 0 {
        report.format += ", newest first";
    }
    Ok(frame)
}

fn put_in_order(
    frame: &mut Frame,
    tables: &[Table],
    is_wall_clock: bool,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<()> {
    if frame.time.is_sorted_by(|earlier, later| earlier < later) {
        return Ok(());
    }
    let place = |row: u32| {
        let mut lines =
            tables.iter().flat_map(|table| table.lines.iter().map(move |&line| (table, line)));
        lines.nth(row as usize).map(|(table, line)| table.times.place(line)).unwrap_or_default()
    };
    let bar = |row: u32| {
        (frame.prices_at(row as usize), frame.volume.as_ref().map(|it| it[row as usize]))
    };
    let time = |row: u32| frame.time[row as usize];
    let (mut kept, mut clashes) = (Vec::with_capacity(frame.len()), Tally::default());
    for rows in frame.time_order().chunk_by(|&one, &other| time(one) == time(other)) {
        for pair in rows.windows(2) {
            let (earlier, later) = (pair[0], pair[1]);
            if bar(earlier) == bar(later) {
                remarks.duplicates.add(|| place(later));
            } else {
                clashes.add(|| {
                    let (time, one, other) =
                        (format_time(time(later)), place(earlier), place(later));
                    format!("{one} and {other} have different bars for {time}")
                });
            }
        }
        kept.extend(rows.last());
    }
    if clashes.count > 0 && !options.repair {
        let hint = if 4 * clashes.count > frame.len() {
            message! {
                "; if these are several symbols, choose one with ", Mention::named("symbol"),
                " (and ", Mention::example("columns", "symbol=NAME"), " for their column), and if \
                 the time of day is missing, name it with ",
                Mention::example("columns", "clock=NAME"),
            }
        } else if is_wall_clock && options.timezone.is_none() {
            message!(
                "; if the clocks went back then, name the zone with ",
                Mention::named("timezone")
            )
        } else {
            Message::default()
        };
        let clashes = clashes.list("\n  ");
        return Err(refusal! {
            "{clashes}\npass ", Mention::switch("repair"), " to keep the last for each time", hint,
        });
    }
    remarks.replaced = clashes;
    frame.select(&kept);
    Ok(())
}

/// Refuses guessed columns if the open and the close seem swapped: a bar opens near the last close.
fn check_direction(frame: &Frame) -> Result<()> {
    let [open, _, _, close] = &frame.prices;
    let distance = |from: &[f32], to: &[f32]| -> f64 {
        from.iter()
            .zip(to.iter().skip(1))
            .map(|(from, to)| f64::from((to / from - 1.0).abs().min(0.5)))
            .sum()
    };
    if frame.len() >= 5 && distance(close, open) > 2.0 * distance(open, close) {
        return Err(refusal!(
            "no header names the prices, and the close seems to come before the open; list the \
             columns in order, as in ",
            Mention::example("columns", "time,close,high,low,open,volume")
        ));
    }
    Ok(())
}
