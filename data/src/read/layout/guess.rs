//! Which columns hold the prices and the volume, where no name says: the high is the one that is
//! never below the other three, and the low never above.

use std::ops::RangeInclusive;

use super::{Content, Fit, Layout, Role, Sniffer};
use crate::error::refusal;
use crate::text::{quote, quote_some};
use crate::{Mention, Result, message};

/// Where the open, high, low and close stand among four neighbours. The usual order comes first.
const ORDERS: [[usize; 4]; 8] = [
    [0, 1, 2, 3],
    [0, 2, 3, 1],
    [0, 2, 1, 3],
    [0, 3, 2, 1],
    [2, 1, 0, 3],
    [2, 0, 1, 3],
    [1, 2, 0, 3],
    [1, 0, 2, 3],
];

impl Sniffer<'_> {
    pub(super) fn guess(&self, layout: &mut Layout) -> Result<()> {
        let is_open = |at: &usize| {
            self.body.contents[*at] == Content::Number
                && self.meanings[*at].is_none_or(|meaning| meaning.role == Role::Time)
        };
        let columns: Vec<usize> = layout.numeric.iter().copied().filter(is_open).collect();
        let values: Vec<_> = columns.iter().map(|&column| self.body.numbers(column)).collect();
        if let [only] = columns[..] {
            layout.close = only;
            layout.notes.push(format!("took {} as the close", quote(&layout.names[only])).into());
            return Ok(());
        }
        let found = (0..columns.len().saturating_sub(3))
            .take(8)
            .find_map(|start| Some((start, self.order(&values[start..start + 4], start)?)));
        let Some((start, order)) = found else { return Err(self.cannot_tell(layout, &columns)) };
        let [open, high, low, close] = order.map(|offset| columns[start + offset]);
        (layout.range, layout.close) = ([open, high, low].map(Some), close);
        layout.is_guessed = true;

        let [_, highs, lows, closes] = order.map(|offset| &values[start + offset][..]);
        let mut next = start + 4;
        // The volume is the first column after the prices that is no price itself.
        let is_followed = columns.get(next + 1).is_some_and(|&after| after == columns[next] + 1);
        let is_price = |values: &Vec<f32>| {
            (is_followed && follows(values, closes))
                || is_multiple(values, closes)
                || is_average(values, lows, highs, if is_followed { 1 } else { 20 })
        };
        if values.get(next).is_some_and(is_price) {
            next += 1;
        }
        let mut near = (start + 4..columns.len()).take(2);
        if layout.adjusted.is_none()
            && !self.columns.settles(Role::AdjustedClose)
            && let Some(at) = near.find(|&at| is_multiple(&values[at], closes))
        {
            layout.adjusted = Some(columns[at]);
        }
        if layout.volumes.is_empty() && !self.columns.settles(Role::Volume) {
            layout.volumes.extend(columns.get(next).map(|&column| (column, Fit::Exact)));
        }
        if self.has_header || (start, order) != (0, ORDERS[0]) || next > start + 4 {
            let names = quote_some(layout.prices().map(|column| &layout.names[column]));
            let volume = layout.volumes.first().map(|&(column, _)| quote(&layout.names[column]));
            let volume =
                volume.map(|name| format!(", and {name} as the volume")).unwrap_or_default();
            layout.notes.push(message!(
                "took {names} as the open, high, low and close{volume}, by their values; ",
                Mention::named("columns"),
                " changes that"
            ));
        }
        Ok(())
    }

    /// The order that makes the most rows into sound bars, if that is most of them.
    fn order(&self, values: &[Vec<f32>], start: usize) -> Option<[usize; 4]> {
        let bars = |order: [usize; 4]| {
            let rows = (0..values[0].len()).map(move |row| order.map(|offset| values[offset][row]));
            rows.filter(|prices| prices.iter().all(|&price| price > 0.0))
        };
        let is_usual = |order| start == 0 && order == ORDERS[0];
        let sound = |order: [usize; 4]| {
            // Out of the usual place, a volume could pass for a high.
            let is_sound = |&[open, high, low, close]: &[f32; 4]| {
                low <= open.min(close)
                    && open.max(close) <= high
                    && (is_usual(order) || high <= 2.0 * low)
            };
            bars(order).filter(is_sound).count()
        };
        let best = ORDERS.into_iter().rev().max_by_key(|&order| sound(order))?;
        // The closes of four symbols can pass for a bar too. In real bars the close is often
        // above the open and often below it.
        let crosses = || {
            let rises = bars(best).filter(|[open, .., close]| open < close).count();
            let falls = bars(best).filter(|[open, .., close]| open > close).count();
            best == ORDERS[0] && 5 * rises.min(falls) > rises.max(falls)
        };
        let tenths = if is_usual(best) { 5 } else { 8 };
        let is_enough = 10 * sound(best) >= tenths * bars(best).count().max(1);
        (is_enough && (!self.has_header || crosses())).then_some(best)
    }

    /// Whether the columns beside a lone close hold its open, high and low under unknown names.
    pub(super) fn has_unnamed_range(&self, layout: &Layout) -> bool {
        let is_unnamed = |&at: &usize| at == layout.close || self.meanings[at].is_none();
        let mut near = layout.numeric.windows(4).filter(|four| four.contains(&layout.close));
        near.any(|four| {
            let others =
                || four.iter().filter(|&&at| at != layout.close).map(|&at| self.body.numbers(at));
            let close = self.body.numbers(layout.close);
            let stays = |values: &[f32], ratios: RangeInclusive<f32>| {
                values.iter().zip(&close).all(|(value, close)| ratios.contains(&(value / close)))
            };
            four.iter().all(is_unnamed)
                && others().all(|values| stays(&values, 0.5..=2.0))
                && others().any(|values| stays(&values, 1.0..=2.0))
                && others().any(|values| stays(&values, 0.5..=1.0))
        })
    }

    fn cannot_tell(&self, layout: &Layout, columns: &[usize]) -> crate::Error {
        if let Some(row) = self.body.rows.first().filter(|_| !self.has_header) {
            let (unit, line) = (self.unit, row.line);
            return refusal!(
                "{unit} {line}: there is no header, and the values do not show which columns are \
                 the prices; list them in order, as in ",
                Mention::example("columns", "time,open,high,low,close,volume")
            );
        }
        let names = quote_some(&layout.names);
        let or_symbol =
            message!(", or if each is a symbol, choose one with ", Mention::named("symbol"));
        refusal!(
            "expected a column of closes among {names}; name it with ",
            Mention::example("columns", "close=NAME"),
            (columns.len() > 1).then_some(or_symbol)
        )
    }
}

/// Whether a column stays near the close, as another price does.
fn follows(values: &[f32], close: &[f32]) -> bool {
    let ratios: Vec<f32> = values.iter().zip(close).map(|(value, close)| value / close).collect();
    let steady = ratios.windows(2).filter(|pair| (pair[1] / pair[0] - 1.0).abs() < 0.03).count();
    let moves = values.windows(2).any(|pair| pair[0] != pair[1]);
    moves && 10 * steady >= 8 * (ratios.len() - 1) && !ratios.iter().any(|&ratio| ratio > 1.2)
}

/// Whether a column is the close times a factor that seldom changes, as an adjusted close is. The
/// errors of rounding are far smaller than the close's own moves.
fn is_multiple(values: &[f32], close: &[f32]) -> bool {
    let moves = (1..close.len()).filter(|&row| (close[row] / close[row - 1] - 1.0).abs() > 1e-4);
    let is_alike = |&row: &usize| {
        let (own, closes) = (values[row] / values[row - 1], close[row] / close[row - 1]);
        (own - closes).abs() < 0.1 * (closes - 1.0).abs()
    };
    let (count, alike) = (moves.clone().count(), moves.filter(is_alike).count());
    // The money traded is such a multiple too, where the volume never changes.
    let is_smaller = !values.iter().zip(close).all(|(value, close)| value > &(1.2 * close));
    count >= 4 && 4 * alike >= 3 * count && is_smaller
}

/// Whether a column lies within its bars, as a VWAP does, in `least` rows or more. It may be 0 where
/// nothing traded.
fn is_average(values: &[f32], low: &[f32], high: &[f32], least: usize) -> bool {
    let traded = (0..values.len()).filter(|&row| values[row] > 0.0);
    let is_within = |&row: &usize| (0.999 * low[row]..=1.001 * high[row]).contains(&values[row]);
    let (count, within) = (traded.clone().count(), traded.filter(is_within).count());
    count >= least && 10 * within >= 9 * count
}
