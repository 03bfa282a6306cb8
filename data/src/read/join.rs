//! The tables of all files as one series: one symbol, oldest first, one bar for each time.

use std::collections::HashSet;

use super::check::{check, refuse_faults};
use super::numbers::NumberColumn;
use super::order::{Origins, order};
use super::pick::{BarColumns, pick};
use super::report::{Remarks, Report};
use super::table::{Table, check_density, is_same_symbol};
use super::times::{self, Times, rises_and_falls};
use super::{ReadOptions, adjust, spikes};
use crate::error::{input, refusal};
use crate::frame::{Frame, select};
use crate::text::{quote, quote_some};
use crate::time::DAY;
use crate::{Calendar, Mention, Result, Timezone, message};

/// 2000-01-01, from which bars with no times are counted.
const UNTIMED_START: i64 = 10_957 * DAY;

/// One table's sound bars, in its own order.
struct Part {
    label: String,
    frame: Frame,
    adjusted: Option<NumberColumn>,
}

pub fn join(
    mut tables: Vec<Table>,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<(Frame, Report)> {
    if options.adjust && options.no_adjust {
        let [one, other] = ["adjust", "no_adjust"].map(Mention::named);
        return Err(refusal!(one, " cannot go with ", other));
    }
    let symbol = one_symbol(&tables, options)?;
    for table in &mut tables {
        remarks.faults.absorb(std::mem::take(&mut table.faults));
        remarks.text_lines.absorb(std::mem::take(&mut table.text_lines));
    }
    tables.retain(|table| !table.lines.is_empty());
    let (all_times, clock) = settle_times(&mut tables, options, remarks)?;
    let is_wall_clock = all_times.iter().any(|times| times.is_wall_clock);

    let rows = remarks.faults.count + tables.iter().map(|table| table.lines.len()).sum::<usize>();
    let (mut parts, mut first_report) = (Vec::new(), None);
    for (table, times) in tables.iter_mut().zip(all_times) {
        let Times { micros, format: date_format, zone: timezone, .. } = times;
        let format = table.dialect.description.clone();
        let (calendar, stamps) = (Calendar::new(clock.clone(), None), table.layout.stamps);
        let mut report =
            Report { format, date_format, timezone, calendar, stamps, ..Report::default() };
        parts.push(bars_of(table, micros, &mut report, options, remarks)?);
        first_report.get_or_insert(report);
    }
    refuse_faults(rows, options, remarks)?;
    let (mut frame, mut adjusted) = concatenate(parts, options, remarks)?;
    let origins = Origins::of(&tables);
    let order = order(&frame, &origins, is_wall_clock, options, remarks)?;
    if let Some(order) = &order {
        frame.select(order);
        adjusted.iter_mut().for_each(|adjusted| select(&mut adjusted.values, order));
    }
    if let Some(adjusted) = adjusted {
        adjust::adjust(&mut frame, &adjusted, remarks);
    }
    if !options.keeps_spikes {
        let place = |row: usize| origins.place(order.as_ref().map_or(row as u32, |it| it[row]));
        let faulty = spikes::find(&frame, place, remarks);
        refuse_faults(rows, options, remarks)?;
        if !faulty.is_empty() {
            let kept = (0..frame.len() as u32).filter(|row| faulty.binary_search(row).is_err());
            frame.select(&kept.collect::<Vec<_>>());
        }
    }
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
    remarks.confirm(format!("there are no times, so the rows are taken as oldest first, {interval} apart from 2000-01-01"));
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

/// `table.lines` is cut down to the bars that are kept.
fn bars_of(
    table: &mut Table,
    time: Vec<i64>,
    report: &mut Report,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Part> {
    table.layout.notes.drain(..).for_each(|note| remarks.note(note));
    let mut picked =
        pick(table, options, report, remarks).map_err(|error| error.within(&table.label))?;
    let kept = check(table, &mut picked, remarks).map_err(|error| error.within(&table.label))?;
    let BarColumns { prices, volume, mut adjusted, others } = picked;
    let (prices, volume) = (prices.map(|it| it.values), volume.map(|it| it.values));
    let mut frame = Frame { time, prices, volume, columns: others };
    if kept.len() < frame.len() {
        frame.select(&kept);
        select(&mut table.lines, &kept);
        adjusted.iter_mut().for_each(|adjusted| select(&mut adjusted.values, &kept));
    }
    if let Some(adjusted) = &mut adjusted {
        adjust::check(adjusted, |row| table.times.place(table.lines[row]))?;
    }
    let (rises, falls) = rises_and_falls(&frame.time);
    if rises > 0 && falls > 0 {
        remarks.note("some rows were out of order, and were sorted by time");
    } else if falls > 0 {
        report.format += ", newest first";
    }
    Ok(Part { label: table.label.clone(), frame, adjusted })
}

/// The parts one after another, with the adjusted closes if the prices are to be scaled.
fn concatenate(
    mut parts: Vec<Part>,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<(Frame, Option<NumberColumn>)> {
    parts.retain(|part| part.frame.len() > 0);
    if let Some(without) = parts.iter().find(|part| part.adjusted.is_none()) {
        let is_scaled = |part: &&Part| {
            let adjusted = part.adjusted.iter().flat_map(|adjusted| &adjusted.values);
            adjusted.zip(&part.frame.prices[3]).any(|(one, other)| !one.is_nan() && one != other)
        };
        if let Some(with) = parts.iter().find(is_scaled) {
            return Err(refusal! {
                quote(&with.label), " has an adjusted close and ", quote(&without.label),
                " has none, so they cannot be adjusted alike; take the prices as printed with ",
                Mention::switch("no_adjust"),
            });
        }
        if options.adjust {
            return Err(adjust::nothing_to_adjust_by().within(&without.label));
        }
        parts.iter_mut().for_each(|part| part.adjusted = None);
    }
    if let Some(without) = parts.iter().find(|part| part.frame.volume.is_none())
        && parts.iter().any(|part| part.frame.volume.is_some())
    {
        let without = quote(&without.label);
        remarks.warn(format!("{without} has no volume column, so the joined bars have none"));
        parts.iter_mut().for_each(|part| part.frame.volume = None);
    }
    let frames = || parts.iter().map(|part| &part.frame);
    let names: HashSet<_> = frames().flat_map(|it| &it.columns).map(|it| &it.name).collect();
    let filled = || frames().map(|it| it.len() * it.columns.len()).sum();
    check_density(names.len(), frames().map(Frame::len).sum(), filled)?;

    let (mut frame, mut adjusted) = (Frame::default(), None::<NumberColumn>);
    for part in parts {
        frame.append(part.frame);
        match (&mut adjusted, part.adjusted) {
            (Some(all), Some(more)) => all.values.extend(more.values),
            (_, first) => adjusted = first,
        }
    }
    Ok((frame, adjusted))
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
