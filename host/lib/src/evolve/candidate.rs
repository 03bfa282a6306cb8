//! A strategy that is ready to be tried: compiled, with its rows.

use std::collections::HashSet;

use super::EvolveOptions;
use super::genome::{Genome, MeanBar};
use crate::rng::{Purpose, Rng};
use crate::{Result, Strategy};

/// A grid up to so many times the rows wanted is listed and sampled. In a larger one, few random
/// rows repeat.
const LISTED: usize = 4;

pub(super) struct Candidate {
    pub strategy: Strategy,
    pub key: u64,
    pub size: usize,
    /// The rows' params, one row after another.
    pub values: Vec<f32>,
    pub rows: usize,
    /// For each row, whether it has a stop far tighter than a bar.
    pub tight: Vec<bool>,
}

impl Candidate {
    pub fn new(
        name: &str,
        genome: &Genome,
        key: u64,
        options: &EvolveOptions,
        bar: MeanBar,
    ) -> Result<Self> {
        let strategy = Strategy::named(name, &genome.source())?;
        let (space, wanted) = (strategy.space()?, options.rows_each);
        let (mut rng, width) = (Rng::new(options.seed, Purpose::Rows, key), space.ranges().len());
        let rows: Vec<Vec<f32>> = if space.grid_size() <= (LISTED * wanted) as f64 {
            let grid = space.grid()?;
            let all = grid.values(0..grid.count())?;
            let chosen = rng.sample(wanted as u64, grid.count()).into_iter();
            chosen.map(|row| all[row as usize * width..][..width].to_vec()).collect()
        } else {
            let drawn = space.random(2 * wanted as u64, rng.below(u64::MAX))?;
            let (drawn, mut seen) = (drawn.values(0..drawn.count())?, HashSet::new());
            let is_new = |row: &&[f32]| seen.insert(bytemuck::cast_slice::<f32, u32>(row).to_vec());
            drawn.chunks(width).filter(is_new).take(wanted).map(<[f32]>::to_vec).collect()
        };
        let (values, rows) = (rows.concat(), rows.len());
        let tight = genome.tight_rows((&values, rows), bar);
        Ok(Self { strategy, key, size: genome.size(), values, rows, tight })
    }

    pub fn row(&self, row: usize) -> &[f32] {
        let width = self.values.len() / self.rows;
        &self.values[row * width..][..width]
    }
}
