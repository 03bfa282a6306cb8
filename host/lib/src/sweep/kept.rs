//! Sweeps that keep every row's result, on the host or on the engine.

use std::fmt;
use std::ops::Range;

use dsl::space::RowSet;
use dsl::words::thousands;
use vm::record::Totals;

use super::{HeatMap, Objective, Row, Rows, rows};
use crate::error::{Error, Result, input};
use crate::metrics::Basis;
use crate::{Bars, Engine, Market, Metric, Metrics, Progress, Settings, Strategy, Target, ToHost};
use engine::{KeptTotals, MAX_CELLS, MAX_KEPT_ROWS, SortBy};

/// Every row's result, in an engine's memory. It is ranked there, and only the answer comes back.
pub struct DeviceSweep {
    engine: Engine,
    strategy: Strategy,
    rows: Rows,
    totals: KeptTotals,
    basis: Basis,
    min_trades: u32,
}

impl Market {
    /// Backtests up to 50 million rows, and keeps the result of each. [`Strategy::rows`] gives
    /// their params. Cancelling is an error.
    ///
    /// ```
    /// use warpsweep::{Engine, Metric, Progress, Rows, Settings, Strategy, ToDevice};
    ///
    /// let market = Engine::cpu()?.upload(&warpsweep::synthetic_bars(2_000, 1)?)?;
    /// let (strategy, rows) = (Strategy::sample("sma_cross")?, Rows::random(500, 7));
    /// let (settings, progress) = (Settings::default(), Progress::default());
    /// let results = market.sweep_rows(&strategy, &settings, &rows, &progress, ToDevice)?;
    /// let top = results.top(Metric::Sharpe, 3)?;
    /// assert_eq!(top[0].metrics, results.download()?[top[0].row as usize]);
    /// # Ok::<(), warpsweep::Error>(())
    /// ```
    pub fn sweep_rows<T: Target>(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        rows: &Rows,
        progress: &Progress,
        _target: T,
    ) -> Result<T::Sweep> {
        let (engine, program) = (self.engine(), strategy.program());
        self.check_columns(strategy.name(), |column| program.reads(column))?;
        let (settings, set) = (settings.resolve(self.bars())?, rows.resolve(strategy)?);
        if set.count() > MAX_KEPT_ROWS as u64 {
            let [found, most] = [set.count(), MAX_KEPT_ROWS as u64].map(thousands);
            return Err(input!(
                "{found} rows are too many to keep, and the limit is {most}; `Market::sweep` ranks \
                 any number as they finish"
            ));
        }
        let (count, basis) = (set.count() as usize, settings.basis);
        let size = count.div_ceil(count.div_ceil(self.batch_rows(&settings)));
        let batches = (0..count).step_by(size).map(|first| {
            let end = count.min(first + size);
            Ok::<_, Error>((first..end, rows::make(engine, &set, first as u64..end as u64)?))
        });
        let to_host = || {
            let mut all = room_for(count)?;
            for batch in batches.clone() {
                let (rows, values) = batch?;
                let totals = self.totals(program, &values, rows.len(), &settings, progress)?;
                all.extend(totals.into_iter().map(|totals| Metrics::new(totals, basis)));
            }
            Ok(all)
        };
        let to_device = || {
            let mut totals = engine.runtime().kept_totals(count)?;
            for batch in batches.clone() {
                let (rows, values) = batch?;
                self.keep_totals(program, &values, rows, &settings, progress, &mut totals)?;
            }
            let (engine, strategy, rows) = (engine.clone(), strategy.clone(), rows.clone());
            Ok(DeviceSweep { engine, strategy, rows, totals, basis, min_trades: 0 })
        };
        T::sweep(to_host, to_device)
    }
}

fn room_for<T>(rows: usize) -> Result<Vec<T>> {
    let mut all = Vec::new();
    let short = |_| Error::OutOfMemory(format!("the results of {rows} rows do not fit in memory"));
    all.try_reserve_exact(rows).map_err(short)?;
    Ok(all)
}

impl Engine {
    /// Uploads bars, [sweeps](Market::sweep_rows) them, and downloads every row's figures. Each
    /// row has a value for each of the strategy's params, in their declared order.
    ///
    /// ```
    /// use warpsweep::{Engine, Settings, Strategy};
    ///
    /// let strategy = Strategy::compile("param n = 9\nenter_long when bar_index == n")?;
    /// let (bars, settings) = (warpsweep::synthetic_bars(100, 1)?, Settings::default());
    /// let rows = Engine::cpu()?.sweep_from_slices(&bars, &strategy, &settings, &[&[5.0], &[500.0]])?;
    /// assert_eq!((rows[0].trades(), rows[1].trades()), (1, 0));
    /// # Ok::<(), warpsweep::Error>(())
    /// ```
    pub fn sweep_from_slices(
        &self,
        bars: &Bars,
        strategy: &Strategy,
        settings: &Settings,
        rows: &[&[f32]],
    ) -> Result<Vec<Metrics>> {
        let names = strategy.params();
        if let Some(row) = rows.iter().position(|row| row.len() != names.len()) {
            let found = rows[row].len();
            return Err(input!("row {row}: expected a value for each of {names:?}, found {found}"));
        }
        let rows = Rows::given(names, rows.concat());
        self.upload(bars)?.sweep_rows(strategy, settings, &rows, &Progress::default(), ToHost)
    }
}

impl DeviceSweep {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.totals.rows()
    }

    /// Leaves rows with fewer trades out of [`top`](Self::top) and [`heat_map`](Self::heat_map).
    #[must_use]
    pub fn min_trades(self, min_trades: u32) -> Self {
        Self { min_trades, ..self }
    }

    /// A row that never traded has no score, and is left out.
    fn sort_by(&self, by: Metric) -> SortBy {
        SortBy { metric: by.kind(), min_trades: self.min_trades.max(1), basis: self.basis.of(by) }
    }

    /// The best rows, best first, as [`Market::sweep`] would rank them.
    pub fn top(&self, by: Metric, count: usize) -> Result<Vec<Row>> {
        let (set, objective) = (self.rows.resolve(&self.strategy)?, Objective::from(by));
        let mut best = self.engine.runtime().best(&self.totals, self.sort_by(by), count)?;
        if self.min_trades == 0 && best.len() < count.min(self.rows()) {
            // By their number of trades, the idle rows follow the others in row order.
            let by = SortBy { min_trades: 0, ..self.sort_by(Metric::Trades) };
            let all = self.engine.runtime().best(&self.totals, by, count)?.into_iter();
            best.extend(all.filter(|row| row.totals.trades == 0).take(count - best.len()));
        }
        let row = |picked: vm::rank::Picked| {
            let metrics = Metrics::new(picked.totals, self.basis);
            Ok(Row {
                row: picked.row,
                params: set.values(picked.row..picked.row + 1)?,
                score: objective.score_of(objective.sort_key(objective.score(&metrics))),
                metrics,
                market: 0,
                parts: Vec::new(),
                spread: None,
            })
        };
        best.into_iter().map(row).collect()
    }

    /// The best score for each value of one or two `params`, whatever the others are. A param with
    /// over `most` values is cut into that many groups, each named by its lowest.
    pub fn heat_map(&self, by: Metric, params: &[&str], most: usize) -> Result<HeatMap> {
        let places = super::heat::places(&self.strategy, params)?;
        if !(1..=MAX_CELLS.isqrt()).contains(&most) {
            return Err(input!("expected 1 to {} values an axis, found {most}", MAX_CELLS.isqrt()));
        }
        let set = self.rows.resolve(&self.strategy)?;
        let (mut cells, mut count, mut axes) = (vec![0; self.rows()], 1, Vec::new());
        for place in places {
            let values = self.param(&set, place)?;
            let axis = groups(values.clone(), most);
            for (cell, value) in cells.iter_mut().zip(values) {
                *cell += (count * (axis.partition_point(|&lowest| lowest <= value) - 1)) as u32;
            }
            count *= axis.len();
            axes.push(axis);
        }
        let keys =
            self.engine.runtime().best_in_cells(&self.totals, self.sort_by(by), (&cells, count))?;
        let by = Objective::from(by);
        let scores = keys.into_iter().map(|key| by.score_of(key?)).collect();
        Ok(HeatMap { params: params.iter().map(|&name| name.into()).collect(), axes, scores })
    }

    /// One param's value in every row.
    fn param(&self, set: &RowSet, place: usize) -> Result<Vec<f32>> {
        let mut all = room_for(self.rows())?;
        for rows in pieces(self.rows()) {
            let values = rows::make(&self.engine, set, rows.start as u64..rows.end as u64)?;
            all.extend(values.chunks(set.width()).map(|row| row[place]));
        }
        Ok(all)
    }

    /// Copies every row's figures to the host.
    pub fn download(&self) -> Result<Vec<Metrics>> {
        let mut all = room_for(self.rows())?;
        for rows in pieces(self.rows()) {
            let mut totals = vec![Totals::default(); rows.len()];
            self.totals.read(rows.start, &mut totals)?;
            all.extend(totals.into_iter().map(|totals| Metrics::new(totals, self.basis)));
        }
        Ok(all)
    }
}

/// Stretches of rows that take little memory.
fn pieces(rows: usize) -> impl Iterator<Item = Range<usize>> {
    const ROWS: usize = 1 << 17;
    (0..rows).step_by(ROWS).map(move |first| first..rows.min(first + ROWS))
}

/// The lowest of each of up to `most` groups, which have equally many distinct values.
fn groups(mut values: Vec<f32>, most: usize) -> Vec<f32> {
    values.sort_unstable_by(f32::total_cmp);
    values.dedup();
    let count = values.len().min(most);
    (0..count).map(|group| values[group * values.len() / count]).collect()
}

impl fmt::Debug for DeviceSweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DeviceSweep");
        fields.field("engine", &self.engine).field("rows", &self.rows()).finish_non_exhaustive()
    }
}
