//! Bars while they are being put together: any number of them, in any order.

use crate::{Bars, Column, Result};

pub(crate) const PRICE_NAMES: [&str; 4] = ["open", "high", "low", "close"];

/// Columns of equal length.
#[derive(Debug, Default)]
pub(crate) struct Frame {
    pub time: Vec<i64>,
    /// In the order of [`PRICE_NAMES`].
    pub prices: [Vec<f32>; 4],
    pub volume: Option<Vec<f32>>,
    pub columns: Vec<Column>,
}

impl Frame {
    pub fn len(&self) -> usize {
        self.time.len()
    }

    pub fn prices_at(&self, row: usize) -> [f32; 4] {
        self.prices.each_ref().map(|prices| prices[row])
    }

    /// Keeps these rows, in this order.
    pub fn select(&mut self, rows: &[u32]) {
        select(&mut self.time, rows);
        self.numbers().for_each(|values| select(values, rows));
    }

    pub fn truncate(&mut self, count: usize) {
        self.time.truncate(count);
        self.numbers().for_each(|values| values.truncate(count));
    }

    fn numbers(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        let others = self.columns.iter_mut().map(|column| &mut column.values);
        self.prices.iter_mut().chain(&mut self.volume).chain(others)
    }

    /// Adds rows at the end. Where one side lacks a column, volumes are 0 and other values absent.
    pub fn append(&mut self, other: Self) {
        let (before, after) = (self.len(), self.len() + other.len());
        if before == 0 {
            *self = other;
            return;
        }
        self.time.extend(other.time);
        for (prices, more) in self.prices.iter_mut().zip(other.prices) {
            prices.extend(more);
        }
        if let Some(more) = other.volume {
            self.volume.get_or_insert_with(|| vec![0.0; before]).extend(more);
        }
        self.volume.iter_mut().for_each(|volume| volume.resize(after, 0.0));
        for Column { name, values } in other.columns {
            match self.columns.iter_mut().find(|column| column.name == name) {
                Some(column) => column.values.extend(values),
                None => {
                    let values = [vec![f32::NAN; before], values].concat();
                    self.columns.push(Column { name, values });
                }
            }
        }
        self.columns.iter_mut().for_each(|column| column.values.resize(after, f32::NAN));
    }

    /// The rows by time. Those of one time keep their order.
    pub fn time_order(&self) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..self.len() as u32).collect();
        rows.sort_by_key(|&row| self.time[row as usize]);
        rows
    }

    pub fn into_bars(self) -> Result<Bars> {
        let [open, high, low, close] = self.prices;
        Bars::new(self.time, open, high, low, close, self.volume)?.with_columns(self.columns)
    }
}

pub(crate) fn select<T: Copy>(values: &mut Vec<T>, rows: &[u32]) {
    *values = rows.iter().map(|&row| values[row as usize]).collect();
}
