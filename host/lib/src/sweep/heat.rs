//! A slice through the params: the score over two of them, with the others held.

use serde::Serialize;

use super::{Axis, Objective, Rows, SweepOptions};
use crate::error::{Result, input};
use crate::{Market, Settings, Strategy};

/// The result of [`Market::heat_map`] and [`DeviceSweep::heat_map`](crate::DeviceSweep::heat_map).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeatMap {
    /// The params across and up. A map of one param is a line.
    pub params: Vec<String>,
    /// The values of each, rising.
    pub axes: Vec<Vec<f32>>,
    /// The first param varies fastest. A cell that fails `require` or has no score is `None`.
    pub scores: Vec<Option<f64>>,
}

impl Market {
    /// Scores the grid of one or two `params`, with the others as in the row `through`. An axis
    /// with over `most` values is thinned evenly. Each also gets the row's own value.
    pub fn heat_map(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        by: &Objective,
        params: &[&str],
        through: &[f32],
        most: usize,
    ) -> Result<HeatMap> {
        let (space, all) = (strategy.space()?, Axis::all(strategy)?);
        let places = places(strategy, params)?;
        if through.len() != all.len() {
            return Err(input!("expected a row of {} values, found {}", all.len(), through.len()));
        }
        let axes: Vec<_> = places.iter().map(|&at| thinned(&all[at], through[at], most)).collect();

        let (mut cells, mut values, mut row) = (Vec::new(), Vec::new(), through.to_vec());
        let mut scores = vec![None; axes.iter().map(Vec::len).product()];
        for cell in 0..scores.len() {
            let digits = [cell % axes[0].len(), cell / axes[0].len()];
            for ((&place, axis), digit) in places.iter().zip(&axes).zip(digits) {
                row[place] = axis[digit];
            }
            if space.check(&row).is_ok() {
                cells.push(cell);
                values.extend_from_slice(&row);
            }
        }
        if !cells.is_empty() {
            let rows = Rows::given(strategy.params(), values);
            let options = SweepOptions { rows, top: 0, ..SweepOptions::default() };
            self.sweep_each(strategy, settings, &options, |batch| -> Result<()> {
                let cells = cells[batch.first_row() as usize..].iter().take(batch.len());
                cells.enumerate().for_each(|(row, &at)| scores[at] = by.score(&batch.metrics(row)));
                Ok(())
            })?;
        }
        Ok(HeatMap { params: params.iter().map(|&name| name.into()).collect(), axes, scores })
    }
}

/// Where a row has each of the params that are to be mapped.
pub(crate) fn places(strategy: &Strategy, params: &[&str]) -> Result<Vec<usize>> {
    if !matches!(params, [_] | [_, _]) || params.first() == params.get(1) {
        return Err(input!("expected one or two different params to map, found {params:?}"));
    }
    let space = strategy.space()?;
    Ok(params.iter().map(|name| space.index_of(name)).collect::<Result<_, _>>()?)
}

fn thinned(axis: &Axis, own: f32, most: usize) -> Vec<f32> {
    let count = axis.len().min(most.max(2) as u64);
    let places = (0..count).map(|place| place * (axis.len() - 1) / (count - 1).max(1));
    let mut values: Vec<_> = places.map(|place| axis.at(place)).chain([own]).collect();
    values.sort_unstable_by(f32::total_cmp);
    values.dedup();
    values
}
