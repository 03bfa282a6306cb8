//! The calls that compute an indicator: on bars, or on series alone.

use std::ops::Range;

use data::{Bars, Column};
use dsl::graph::Node;

use super::Indicator;
use super::job::{Job, Source};
use crate::error::{Error, Result, input};
use crate::{DeviceSeries, Engine, EngineKind, Market, Series, Target, ToHost, View};
use engine::Resident;

impl Market {
    /// Computes every row of an indicator.
    ///
    /// ```
    /// use warpsweep::{Engine, Indicator, ToDevice, ToHost};
    ///
    /// let market = Engine::cpu()?.upload(&warpsweep::synthetic_bars(1_000, 1)?)?;
    /// let averages = Indicator::compile("sma(close, n)")?.range("n", 10.0, 50.0, Some(10.0));
    /// let here = market.indicator(&averages, ToHost)?;
    /// assert_eq!((here.rows(), here.first_valid(4)), (5, 49));
    /// assert_eq!(market.indicator(&averages, ToDevice)?.download()?, here);
    /// # Ok::<(), warpsweep::Error>(())
    /// ```
    pub fn indicator<T: Target>(&self, indicator: &Indicator, _target: T) -> Result<T::Series> {
        let grid = indicator.grid()?;
        let job = Job::on_market(self, indicator, &grid)?;
        T::series(
            || job.download(),
            || {
                let (engine, bars) = (self.engine().clone(), job.bars.clone());
                Ok(DeviceSeries {
                    engine,
                    matrix: job.keep()?,
                    bars,
                    first_valid: job.first_valid()?,
                })
            },
        )
    }

    /// Hands an indicator to the host in pieces, so that it may be larger than any memory. `each`
    /// gets a row, a bar and the row's values from that bar on, in no set order.
    #[doc(hidden)]
    pub fn indicator_each(
        &self,
        indicator: &Indicator,
        each: impl FnMut(usize, usize, &[f32]),
    ) -> Result<()> {
        Job::on_market(self, indicator, &indicator.grid()?)?.each(each)
    }
}

impl Engine {
    /// Computes an indicator of series that are on the engine, with no bars.
    ///
    /// `inputs` go with the names in [`Indicator::with_inputs`], and cover the same bars. The
    /// result has the indicator's rows for their first row, then for their second, and so on. An
    /// input of one row serves for all.
    ///
    /// ```
    /// use warpsweep::{Engine, Indicator, ToHost};
    ///
    /// let engine = Engine::cpu()?;
    /// let series = engine.upload_series(&[f32::NAN, 1.0, 3.0, 7.0])?;
    /// let mean = Indicator::with_inputs("sma(x, 2)", &["x"])?;
    /// let result = engine.indicator(&mean, &[series.view()], ToHost)?;
    /// assert_eq!([1, 2, 3].map(|bar| result.get(0, bar)), [None, Some(2.0), Some(5.0)]);
    /// # Ok::<(), warpsweep::Error>(())
    /// ```
    pub fn indicator<T: Target>(
        &self,
        indicator: &Indicator,
        inputs: &[View],
        _target: T,
    ) -> Result<T::Series> {
        let (rows, all) = check_inputs(self, indicator, inputs)?;
        let (grid, bars) = (indicator.grid()?, indicator.window(&all)?);
        let each_row = |work: &mut dyn FnMut(usize, &Job) -> Result<()>| {
            let mut first_valid = Vec::new();
            for row in 0..rows {
                let bound = Bound::new(self, indicator, inputs, row)?;
                let (bars, source) = (bars.start - all.start..bars.end - all.start, bound.source());
                let job = Job { engine: self, indicator, grid: &grid, source, bars };
                work(row * grid.count, &job)?;
                first_valid.extend(job.first_valid()?.into_iter().map(|bar| bar + all.start));
            }
            Ok::<_, Error>(first_valid)
        };
        let to_host = || {
            let mut series = Series::zeroed(bars.clone(), vec![0; rows * grid.count])?;
            let first_valid =
                each_row(&mut |first, job| job.fill(&mut series.values[first * bars.len()..]))?;
            Ok(series.valid_from(first_valid))
        };
        let to_device = || {
            let several = (rows > 1).then(|| self.runtime().matrix(rows * grid.count, bars.len()));
            let mut matrix = several.transpose()?;
            let first_valid = each_row(&mut |first, job| {
                match &mut matrix {
                    Some(matrix) => self.runtime().place(&job.keep()?, matrix, first)?,
                    None => matrix = Some(job.keep()?),
                }
                Ok(())
            })?;
            let matrix = matrix.expect("there is a row");
            Ok(DeviceSeries { engine: self.clone(), matrix, bars: bars.clone(), first_valid })
        };
        T::series(to_host, to_device)
    }

    /// Uploads slices, computes an [`indicator`](Self::indicator) of them, and downloads its rows.
    /// Both have NaN before their first valid bar.
    ///
    /// ```
    /// # use warpsweep::{Engine, Indicator};
    /// let spread = Indicator::with_inputs("a - b", &["a", "b"])?;
    /// let rows = Engine::cpu()?.indicator_from_slices(&spread, &[&[5.0, 7.0], &[1.0, 2.0]])?;
    /// assert_eq!(rows, [[4.0, 5.0]]);
    /// # Ok::<(), warpsweep::Error>(())
    /// ```
    pub fn indicator_from_slices(
        &self,
        indicator: &Indicator,
        inputs: &[&[f32]],
    ) -> Result<Vec<Vec<f32>>> {
        let uploads = inputs.iter().map(|values| self.upload_series(values));
        let uploads = uploads.collect::<Result<Vec<_>>>()?;
        let views: Vec<_> = uploads.iter().map(DeviceSeries::view).collect();
        Ok(self.indicator(indicator, &views, ToHost)?.to_vectors())
    }
}

/// The inputs' rows and bars, if they suit the indicator, the engine and each other.
fn check_inputs(
    engine: &Engine,
    indicator: &Indicator,
    inputs: &[View],
) -> Result<(usize, Range<usize>)> {
    let (names, graph) =
        (indicator.expression.program.bound_inputs(), indicator.expression.program.graph());
    let reads_bars =
        |id| matches!(graph.node(id), Node::Column(_) | Node::Clock(_) | Node::On { .. });
    if names.is_empty() || graph.ids().any(reads_bars) {
        return Err(input!(
            "the expression reads prices or times, or has no inputs; compute it on bars, with \
             any inputs bound to them"
        ));
    }
    if inputs.len() != names.len() {
        return Err(input!("expected a series for each of {names:?}, found {}", inputs.len()));
    }
    let (rows, bars) = (inputs.iter().map(View::rows).fold(1, usize::max), inputs[0].bars());
    for (name, view) in names.iter().zip(inputs) {
        view.check(name, engine, &bars)?;
        if view.rows() != 1 && view.rows() != rows {
            return Err(input!("expected `{name}` to have 1 row or {rows}, found {}", view.rows()));
        }
    }
    crate::series::check_bars(bars.len())?;
    indicator.expression.program.check_bar_index(bars.len())?;
    Ok((rows, bars))
}

/// One row of each input, as an engine reads them.
enum Bound {
    Resident(Resident),
    /// Made-up bars with the inputs as columns, for the reference.
    Columns(Bars),
}

impl Bound {
    fn new(engine: &Engine, indicator: &Indicator, inputs: &[View], row: usize) -> Result<Self> {
        let len = inputs[0].bars().len();
        let mut pairs = indicator.expression.program.bound_inputs().iter().zip(inputs);
        if engine.kind() == EngineKind::Reference {
            let column = |(name, view): (&String, &View)| {
                Ok(Column { name: name.clone(), values: own(view, row)?.column()? })
            };
            let columns = pairs.map(column).collect::<Result<_>>()?;
            return Ok(Self::Columns(data::synthetic(len, 0)?.with_columns(columns)?));
        }
        let bind =
            |resident, (name, view): (&String, _)| engine.bind(&resident, name, own(view, row)?);
        pairs.try_fold(engine.runtime().no_bars(len)?, bind).map(Self::Resident)
    }

    fn source(&self) -> Source<'_> {
        match self {
            Self::Resident(resident) => Source::Resident(resident),
            Self::Columns(bars) => Source::Reference(bars),
        }
    }
}

/// A row of a view, or its only one.
fn own<'a>(view: &View<'a>, row: usize) -> Result<View<'a>> {
    view.row(row.min(view.rows() - 1))
}
