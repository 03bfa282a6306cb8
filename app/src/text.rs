//! Tables and figures for reading. Files and `--json` keep every digit; these do not.

use std::ops::Range;

use comfy_table::{CellAlignment, Table, presets};
use warpsweep::{Bars, Costs, Engine, Metric, Metrics, Objective, Spent, Unit, Verdict};

/// Sentences are wrapped to so many columns.
const LINE: usize = 100;

/// A table whose first `labels` columns are set to the left, and the rest to the right.
pub fn table(
    header: impl IntoIterator<Item = impl ToString>,
    labels: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(header.into_iter().map(|name| name.to_string())).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if place >= labels {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A whole number with commas.
pub fn count(number: impl Into<u128>) -> String {
    grouped(&number.into().to_string())
}

/// A number of things, as `1 row` or `2,500 rows`.
pub fn counted(number: impl Into<u128>, thing: &str) -> String {
    match number.into() {
        1 => format!("1 {thing}"),
        number => format!("{} {thing}s", count(number)),
    }
}

fn grouped(digits: &str) -> String {
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `value` to a number of decimal places, or with an exponent where that would be unwieldy.
pub fn fixed(value: f64, places: usize) -> String {
    if !value.is_finite() {
        return "-".into();
    }
    if value.abs() >= 1e12 {
        return format!("{value:.2e}");
    }
    let text = format!("{:.places$}", value.abs());
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    format!("{}{}{fraction}", if value < 0.0 { "-" } else { "" }, grouped(whole))
}

/// `value` to at least `digits` significant digits, which suits any size of price.
pub fn significant(value: f64, digits: i32) -> String {
    match value.abs().log10().floor() as i32 {
        _ if value == 0.0 => "0".into(),
        ..-6 => format!("{value:.*e}", digits as usize - 1),
        magnitude => fixed(value, digits.saturating_sub(magnitude + 1).max(0) as usize),
    }
}

/// A rate or a large count to three digits, as `12,345` or `4.56 billion`.
pub fn large(value: f64) -> String {
    let units = [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")];
    match units.into_iter().find(|&(size, _)| value >= size) {
        Some((size, unit)) => format!("{} {unit}", significant(value / size, 3)),
        None => significant(value, 3),
    }
}

pub fn engine(engine: &Engine) -> String {
    format!("{} engine: {}", engine.kind(), engine.name())
}

pub fn costs(costs: Costs) -> String {
    let advice = if costs == Costs::DEFAULT { "; --costs has usual ones" } else { "" };
    format!("costs: {costs}{advice}")
}

pub fn seconds(seconds: f64) -> String {
    if seconds < 1.0 {
        format!("{} ms", significant(seconds * 1e3, 3))
    } else {
        format!("{} s", significant(seconds, 3))
    }
}

pub fn metric(metrics: &Metrics, metric: Metric) -> String {
    let Some(value) = metrics.get(metric) else { return "-".into() };
    match metric.about().unit {
        Unit::Count => fixed(value, 0),
        Unit::Flag => if value != 0.0 { "yes" } else { "no" }.into(),
        Unit::Share => format!("{}%", fixed(value * 100.0, 1)),
        Unit::Percent => format!("{}%", fixed(value * 100.0, 2)),
        _ => fixed(value, 2),
    }
}

/// Every metric, with a column for each of several backtests.
pub fn side_by_side(columns: &[(&str, &Metrics)]) -> String {
    let rows = Metric::ALL.iter().map(|&name| {
        let cells = columns.iter().map(|(_, metrics)| metric(metrics, name));
        [name.to_string()].into_iter().chain(cells).collect()
    });
    table([""].into_iter().chain(columns.iter().map(|&(title, _)| title)), 1, rows)
}

/// A value in the units of what a sweep ranks by.
pub fn score(by: &Objective, score: Option<f64>) -> String {
    match (score, by.metric().map(|metric| metric.about().unit)) {
        (None, _) => "-".into(),
        (Some(score), Some(Unit::Percent | Unit::Share)) => format!("{}%", fixed(score * 100.0, 2)),
        (Some(score), Some(_)) => fixed(score, 2),
        (Some(score), None) => significant(score, 4),
    }
}

pub fn verdict(verdict: &Verdict) -> String {
    format!("Verdict: {}\n{}", verdict.headline, points(&verdict.points))
}

/// Labels, each with its text wrapped beside it.
pub fn points(points: &[(&str, String)]) -> String {
    let indent = 4 + points.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (label, text) in points {
        let mut line = format!("{:1$}", format!("  {label}"), indent - 1);
        for word in text.split(' ') {
            if line.len() >= indent && line.len() + word.len() >= LINE {
                lines.push(std::mem::replace(&mut line, " ".repeat(indent - 1)));
            }
            line.extend([" ", word]);
        }
        lines.push(line);
    }
    lines.join("\n")
}

/// A row's params, as `fast=20 slow=100`.
pub fn params(names: &[&str], values: &[f32]) -> String {
    let pairs = names.iter().zip(values).map(|(name, value)| format!("{name}={value}"));
    pairs.collect::<Vec<_>>().join(" ")
}

/// Which bars were measured.
pub fn window(bars: &Bars, window: &Range<usize>, bars_per_year: f64) -> String {
    format!(
        "{}, {} to {}, at {} bars a year",
        counted(window.len() as u64, "bar"),
        bars.format_time(window.start),
        bars.format_time(window.end - 1),
        significant(bars_per_year, 3),
    )
}

/// Labels, and what they stand for. A row with nothing to say is left out.
pub fn facts<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let filled = rows.into_iter().filter(|(_, fact)| !fact.is_empty());
    filled.map(|(label, fact)| format!("{label:<15}{fact}")).collect::<Vec<_>>().join("\n")
}

pub fn spent(spent: Spent) -> String {
    let (calls, input) = (counted(spent.calls, "call"), counted(spent.input_tokens, "token"));
    format!("Claude: {calls}, {input} in and {} out", count(spent.output_tokens))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_stay_readable_at_any_size() {
        assert_eq!(fixed(-1_234_567.891, 2), "-1,234,567.89");
        assert_eq!(fixed(3e40, 2), "3.00e40");
        assert_eq!(significant(42_283.58, 6), "42,283.6");
        assert_eq!(significant(1.234_567e-8, 3), "1.23e-8");
        assert_eq!((seconds(0.002_94), seconds(12.34)), ("2.94 ms".into(), "12.3 s".into()));
    }
}
