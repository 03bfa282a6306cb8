//! Bars on the host. A frame becomes an Arrow stream, so that the file reader checks it.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use app::args::{DataArgs, ReadArgs, WindowArgs};
use arrow_array::{
    ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray, TimestampMicrosecondArray,
};
use arrow_ipc::writer::StreamWriter;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use warpsweep::data::{Calendar, Column, Error, Loaded};

use crate::convert::{Dict, dict};
use crate::failure::{Result, input, system};
use crate::watch::watched;
use crate::words::{Words, spell};

/// NumPy's `NaT`.
const NO_TIME: i64 = i64::MIN;

#[pyclass(frozen, from_py_object, module = "warpsweep._native")]
#[derive(Clone)]
pub struct Bars {
    pub bars: warpsweep::Bars,
    /// What the user should hear about how they were read.
    #[pyo3(get)]
    remarks: Vec<String>,
}

impl From<Loaded> for Bars {
    fn from(Loaded { bars, remarks, .. }: Loaded) -> Self {
        let surprises = remarks.iter().filter(|remark| !remark.is_confirmation);
        Self { bars, remarks: surprises.map(|remark| remark.message.worded(spell)).collect() }
    }
}

impl From<warpsweep::Bars> for Bars {
    fn from(bars: warpsweep::Bars) -> Self {
        Self { bars, remarks: Vec::new() }
    }
}

fn vector<T: numpy::Element + Clone>(values: &Bound<PyAny>) -> Result<Vec<T>> {
    let values: PyReadonlyArray1<T> = values.extract()?;
    Ok(values.as_array().to_vec())
}

fn parsed<T: FromStr<Err = Error>>(text: Option<String>) -> Result<Option<T>> {
    Ok(text.map(|text| text.parse()).transpose().map_err(warpsweep::Error::from)?)
}

/// The `kind` of times is their zone, or `wall` if they have none.
fn array(kind: &str, values: &Bound<PyAny>) -> Result<ArrayRef> {
    Ok(match kind {
        "float" => Arc::new(Float64Array::from(vector::<f64>(values)?)),
        "whole" => Arc::new(Int64Array::from(vector::<i64>(values)?)),
        "text" => Arc::new(StringArray::from(values.extract::<Vec<Option<String>>>()?)),
        _ => {
            let times = vector::<i64>(values)?.into_iter().map(|t| (t != NO_TIME).then_some(t));
            let zone = (kind != "wall").then_some(kind);
            Arc::new(times.collect::<TimestampMicrosecondArray>().with_timezone_opt(zone))
        }
    })
}

#[pymethods]
impl Bars {
    #[staticmethod]
    fn read(py: Python, path: PathBuf, words: Words) -> Result<Self> {
        let options = words.parse::<ReadArgs>()?.options();
        watched(py, None, |_| Ok(warpsweep::read_bars_with(path, &options)?.into()))
    }

    #[staticmethod]
    fn of_bytes(py: Python, content: &[u8], words: Words) -> Result<Self> {
        let options = words.parse::<ReadArgs>()?.options();
        watched(py, None, |_| Ok(warpsweep::data::read_bytes(content, &options)?.into()))
    }

    #[staticmethod]
    fn of_columns(
        py: Python,
        columns: Vec<(String, String, Bound<PyAny>)>,
        words: Words,
    ) -> Result<Self> {
        let arrays = columns.iter().map(|(name, kind, values)| Ok((name, array(kind, values)?)));
        let (arrays, options) =
            (arrays.collect::<Result<Vec<_>>>()?, words.parse::<ReadArgs>()?.options());
        watched(py, None, |_| {
            let stream = RecordBatch::try_from_iter(arrays).and_then(|batch| {
                let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema())?;
                writer.write(&batch)?;
                writer.into_inner()
            });
            Ok(warpsweep::data::read_bytes(stream.map_err(system)?, &options)?.into())
        })
    }

    #[staticmethod]
    fn synthetic(py: Python, words: Words) -> Result<Self> {
        let request: DataArgs = words.parse()?;
        Ok(py.detach(|| request.read(None))?.bars.into())
    }

    /// Undoes [`arrays`](Self::arrays).
    #[staticmethod]
    fn of_arrays(arrays: Dict) -> Result<Self> {
        let (mut time, mut calendar, mut columns) = (Vec::new(), Calendar::default(), Vec::new());
        for (name, values) in arrays.iter() {
            match name.extract::<String>()? {
                name if name == "time" => {
                    let (times, zone, hours): (Bound<PyAny>, Option<String>, Option<String>) =
                        values.extract()?;
                    time = vector(&times)?;
                    calendar = Calendar::new(parsed(zone)?, parsed(hours)?);
                }
                name => columns.push(Column { name, values: vector(&values)? }),
            }
        }
        let mut take = |name| Some(columns.remove(columns.iter().position(|c| c.name == name)?));
        let named = ["open", "high", "low", "close", "volume"].map(|name| Some(take(name)?.values));
        let [Some(open), Some(high), Some(low), Some(close), volume] = named else {
            return Err(input!("expected the four prices among the arrays"));
        };
        Ok(warpsweep::Bars::new(time, open, high, low, close, volume)?
            .with_columns(columns)?
            .with_calendar(calendar)
            .into())
    }

    /// Copies of every column, by name. The times come with their zone and their session.
    fn arrays<'py>(&self, py: Python<'py>) -> Result<Dict<'py>> {
        let (bars, copy) = (&self.bars, |values| PyArray1::<f32>::from_slice(py, values));
        let zone = bars.calendar().zone().map(ToString::to_string);
        let hours = bars.calendar().session().map(|hours| hours.to_string());
        let arrays = dict!(py,
            "time": (PyArray1::from_slice(py, bars.time()), zone, hours),
            "open": copy(bars.open()), "high": copy(bars.high()),
            "low": copy(bars.low()), "close": copy(bars.close()),
        );
        let others = bars.columns().iter().map(|column| (&*column.name, &*column.values));
        for (name, values) in bars.volume().map(|all| ("volume", all)).into_iter().chain(others) {
            arrays.set_item(name, copy(values))?;
        }
        Ok(arrays)
    }

    fn __len__(&self) -> usize {
        self.bars.len()
    }

    fn times<'py>(&self, py: Python<'py>, start: usize, end: usize) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_slice(py, self.bars.time().get(start..end).unwrap_or_default())
    }

    #[getter]
    fn other_columns(&self) -> Vec<&str> {
        self.bars.columns().iter().map(|column| &*column.name).collect()
    }

    /// A bar's time on the bars' own clock.
    fn format_time(&self, index: usize) -> String {
        self.bars.format_time(index)
    }

    #[getter]
    fn calendar(&self) -> String {
        self.bars.calendar().to_string()
    }

    #[getter]
    fn is_dated(&self) -> bool {
        self.bars.calendar().is_dated()
    }

    #[getter]
    fn interval(&self) -> String {
        self.bars.interval().to_string()
    }

    /// The bars that are measured.
    fn window(&self, words: Words) -> Result<(usize, usize)> {
        let window = words.parse::<WindowArgs>()?.of(&self.bars)?;
        Ok((window.start, window.end))
    }
}
