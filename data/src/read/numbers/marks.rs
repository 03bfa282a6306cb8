//! Whether the mark in `1.234` is a decimal point or a thousands separator.
//!
//! In order of strength: the column's own cells, the other prices, prices that would otherwise
//! leap a thousandfold, the other columns, and last the conventions of the kind of file.

use super::{Example, NumberColumn};
use crate::error::refusal;
use crate::read::Decimal;
use crate::read::report::Remarks;
use crate::text::quote;
use crate::{Error, Mention, Result, message};

/// What the kind of file suggests, where no cell proves a mark.
pub struct Conventions {
    /// "line" or "row".
    pub unit: &'static str,
    pub separator: Option<u8>,
    pub machine_made: bool,
    /// The header is in a language other than English.
    pub foreign: bool,
}

/// Resolves every ambiguous cell, and returns the decimal mark of the prices if they show one.
///
/// `prices` and `required` are indices: the price columns, and all that the bars cannot do without.
/// Any other column that stays unclear is emptied.
pub fn settle(
    columns: &mut [NumberColumn],
    prices: &[usize],
    required: &[usize],
    conventions: &Conventions,
    remarks: &mut Remarks,
) -> Result<Option<Decimal>> {
    let price_columns: Vec<&NumberColumn> = prices.iter().map(|&at| &columns[at]).collect();
    let of_prices = agreed(price_columns.iter().copied()).or_else(|| smoother(&price_columns));
    let of_file = of_prices.or_else(|| agreed(columns.iter()));
    let ungrouped = columns.iter().any(|column| column.ungrouped);
    let mut used = of_prices;

    for (at, column) in columns.iter_mut().enumerate() {
        let mark = match (&column.point, &column.comma, &column.first_ambiguous) {
            (Some(point), Some(comma), _) => Err(mixed(column, point, comma, conventions.unit)),
            (_, _, None) => continue,
            (_, _, Some(ambiguous)) => column
                .proven()
                .or(of_file)
                .or_else(|| conventions.suggest(column, ungrouped))
                .ok_or_else(|| unclear(column, ambiguous, conventions)),
        };
        match mark {
            Ok(mark) => {
                column.resolve(mark);
                used = used.or(prices.contains(&at).then_some(mark));
            }
            Err(error) if required.contains(&at) => return Err(error),
            Err(error) => {
                remarks.note(message!("left out the column ", quote(&column.name), ": ", error));
                column.values.fill(f32::NAN);
            }
        }
    }
    Ok(used)
}

/// The one mark that these columns show, if they do not differ.
fn agreed<'a>(columns: impl Iterator<Item = &'a NumberColumn>) -> Option<Decimal> {
    let mut marks = columns.filter_map(NumberColumn::proven);
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}

/// Among `987`, `1.012` is over a thousand; among `109`, `108.712` is not.
fn smoother(prices: &[&NumberColumn]) -> Option<Decimal> {
    if prices.iter().all(|column| column.ambiguous.is_empty()) {
        return None;
    }
    let leaps = |mark| {
        let mut ambiguous: Vec<_> =
            prices.iter().map(|column| column.ambiguous.iter().peekable()).collect();
        let (mut leaps, mut previous) = (0, f32::NAN);
        for row in 0..prices[0].values.len() {
            for (column, ambiguous) in prices.iter().zip(&mut ambiguous) {
                let price = match ambiguous.next_if(|&&(at, _)| at as usize == row) {
                    Some(&(_, with_comma)) if mark == Decimal::Comma => with_comma,
                    _ => column.values[row],
                };
                if price > 0.0 && price.is_finite() {
                    leaps += usize::from(price > 100.0 * previous || previous > 100.0 * price);
                    previous = price;
                }
            }
        }
        leaps
    };
    match (leaps(Decimal::Point), leaps(Decimal::Comma)) {
        (0, 1..) => Some(Decimal::Point),
        (1.., 0) => Some(Decimal::Comma),
        _ => None,
    }
}

impl Conventions {
    fn suggest(&self, column: &NumberColumn, ungrouped: bool) -> Option<Decimal> {
        let &(row, with_comma) = column.ambiguous.first()?;
        let shows_a_point = column.values[row as usize].abs() < with_comma.abs();
        if shows_a_point {
            let is_usual = self.separator == Some(b',') || ungrouped;
            (self.machine_made || is_usual && !self.foreign).then_some(Decimal::Point)
        } else {
            (self.separator == Some(b';') && ungrouped && column.is_price_sized())
                .then_some(Decimal::Comma)
        }
    }
}

impl NumberColumn {
    /// Whether every cell is ambiguous. Among plain whole numbers, `1,234` is more likely one of them.
    fn is_price_sized(&self) -> bool {
        self.ambiguous.len() == self.values.iter().filter(|value| value.is_finite()).count()
    }
}

fn unclear(column: &NumberColumn, ambiguous: &Example, conventions: &Conventions) -> Error {
    let (point, comma) = column
        .ambiguous
        .first()
        .map_or((0.0, 0.0), |&(row, with_comma)| (column.values[row as usize], with_comma));
    let (unit, line, found, name) =
        (conventions.unit, ambiguous.line, &ambiguous.quoted, quote(&column.name));
    refusal! {
        "{unit} {line}: {found} in {name} could be {point} or {comma}, and nothing in the file \
         decides; pass ", Mention::choice("decimal", "point"), " for the first or ",
        Mention::choice("decimal", "comma"), " for the second",
    }
}

fn mixed(column: &NumberColumn, point: &Example, comma: &Example, unit: &str) -> Error {
    let [point, comma] = [point, comma].map(|it| format!("{unit} {} ({})", it.line, it.quoted));
    refusal!(
        quote(&column.name),
        " needs a decimal point on {point} and a decimal comma on {comma}; correct one of them, or \
         name the right mark with ",
        Mention::named("decimal")
    )
}
