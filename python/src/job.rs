//! Doing a job, and handing over what it came to.

use std::path::PathBuf;

use app::jobs::Untagged;
use app::output::table::{trade_cells, trade_columns};
use app::{Account, Done, Kind};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::caller::Call;
use crate::convert::{self, Dict, dict, plain};
use crate::failure::{Result, input};
use crate::watch::watched;
use crate::words::Words;

#[pyclass(frozen, module = "warpsweep._native")]
pub struct Outcome(Box<dyn app::Outcome>);

/// The job's JSON, and its outcome for all else.
#[pyfunction]
pub fn perform<'py>(
    kind: &str,
    words: Words,
    call: Bound<'py, PyAny>,
) -> Result<(Bound<'py, PyAny>, Outcome)> {
    let (py, found) = (call.py(), Kind::ALL.iter().find(|own| own.name() == kind));
    let kind = found.ok_or_else(|| input!("there is no job `{kind}`"))?;
    let (inputs, has_cluster) = (call.extract()?, !call.getattr("client")?.is_none());
    let (tick, call) = (call.getattr("tick")?.unbind(), call.unbind());
    let (result, outcome) = watched(py, Some(tick), |watcher| {
        let caller = Call::new(watcher, Some(call), inputs, has_cluster);
        let Done { outcome, trouble } = kind.perform(&words.list(), &caller)?;
        trouble.map_or(Ok(()), Err)?;
        Ok((Untagged(outcome.result(&caller)), outcome))
    })?;
    Ok((plain(py, &result)?, Outcome(outcome)))
}

#[pymethods]
impl Outcome {
    /// Its equity curve and its trades, if it has them.
    fn account<'py>(&self, py: Python<'py>) -> Result<Option<Dict<'py>>> {
        let Some((account, backtest)) = self.0.account().zip(self.0.backtest()) else {
            return Ok(None);
        };
        let (Account { bars: window, equity, trades, .. }, bars) =
            (account, backtest.market().bars());
        let lines = trades.iter().map(|trade| trade_cells(trade, bars));
        // Money can overflow, and what is not finite is absent.
        let equity = equity.iter().map(|&money| if money.is_finite() { money } else { f64::NAN });
        Ok(Some(dict!(py,
            "time": PyArray1::from_slice(py, &bars.time()[window.clone()]),
            "equity": PyArray1::from_iter(py, equity),
            "trades": convert::table(py, trade_columns().into(), lines)?,
        )))
    }

    fn tables<'py>(&self, py: Python<'py>) -> Result<Dict<'py>> {
        let all = PyDict::new(py);
        for app::Table { name, columns, lines } in self.0.tables() {
            all.set_item(name, convert::table(py, columns, lines)?)?;
        }
        Ok(all)
    }

    /// `call` is the code that repeats the result.
    fn report(&self, py: Python, path: PathBuf, call: &str) -> Result<()> {
        watched(py, None, |_| Ok(app::args::write_report(&*self.0, &path, call, || ())?))
    }
}
