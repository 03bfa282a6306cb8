//! Series in an engine's memory, which may be shared with another library.
//!
//! The engines' calls end only when their kernels have, so a result is ready for any stream. The
//! other way round, nothing says which streams still use shared memory. So the whole device is
//! waited for before the engine reads such memory, and before it is given up for reuse.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::CudaContext;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use warpsweep::{DeviceSeries, Error, View};

use crate::dlpack;
use crate::engine::Engine;
use crate::failure::{Result, input, system};

pub type Matrix<'py> = Bound<'py, PyArray2<f32>>;

/// A row of the array for each of the series', with NaN before its first valid bar.
pub fn matrix(py: Python, series: warpsweep::Series) -> Result<Matrix> {
    let shape = [series.rows(), series.bars().len()];
    Ok(PyArray1::from_vec(py, py.detach(|| series.into_values())).reshape(shape)?)
}

pub struct Memory {
    pub engine: warpsweep::Engine,
    /// The GPU's primary context, which PyTorch and CuPy use too.
    context: Option<Arc<CudaContext>>,
    /// Whether another library can reach it.
    pub shared: AtomicBool,
    pub read_only: bool,
    _owner: Box<dyn Send + Sync>,
}

impl Memory {
    pub fn new(engine: &warpsweep::Engine, owner: impl Send + Sync + 'static) -> Result<Self> {
        let context = engine.device().map(CudaContext::new).transpose().map_err(gpu)?;
        let (engine, shared) = (engine.clone(), AtomicBool::new(false));
        Ok(Self { engine, context, shared, read_only: false, _owner: Box::new(owner) })
    }

    fn settle(&self) -> Result<(), Error> {
        let context = self.context.as_ref().filter(|_| self.shared.load(Ordering::SeqCst));
        context.map_or(Ok(()), |context| context.synchronize().map_err(gpu))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // If the device has failed, the next call says so.
        let _ = self.settle();
    }
}

fn gpu(cause: cudarc::driver::DriverError) -> Error {
    Error::Gpu(format!("the GPU failed while its memory was shared: {cause}"))
}

/// Its bars count from its own first.
#[pyclass(frozen, module = "warpsweep._native")]
#[derive(Clone)]
pub struct Series {
    pub memory: Arc<Memory>,
    pub address: usize,
    #[pyo3(get)]
    pub bars: usize,
    pub stride: usize,
    #[pyo3(get)]
    pub first_valid: Vec<usize>,
}

impl Series {
    pub fn own(series: DeviceSeries) -> Result<Self> {
        let view = series.view();
        let (engine, bars) = (view.engine().clone(), view.bars());
        let within = |&bar: &usize| bar.clamp(bars.start, bars.end) - bars.start;
        Ok(Self {
            address: view.as_ptr().expose_provenance(),
            bars: bars.len(),
            stride: view.stride().max(bars.len()),
            first_valid: view.first_valid().iter().map(within).collect(),
            memory: Memory::new(&engine, series)?.into(),
        })
    }

    /// As the input `name` of any engine on its device.
    pub fn view<'a>(&'a self, name: &str, engine: &'a warpsweep::Engine) -> Result<View<'a>> {
        let devices = [self.memory.engine.device(), engine.device()];
        if devices[0] != devices[1] {
            let [own, other] =
                devices.map(|at| at.map_or("the CPU".into(), |n| format!("GPU {n}")));
            return Err(input!(
                "`{name}` is on {own}, and the engine that is to read it is on {other}; pass its \
                 to_numpy() to copy it there"
            ));
        }
        self.memory.settle()?;
        let pointer = std::ptr::with_exposed_provenance(self.address);
        // SAFETY: `memory` keeps the values allocated on that device, and earlier writes to them
        // have been waited for. As with any array, no other thread may write them during a call.
        Ok(unsafe { View::from_raw(engine, pointer, self.bars, self.stride, &self.first_valid) }?)
    }
}

#[pymethods]
impl Series {
    #[staticmethod]
    fn upload(py: Python, to: &Engine, values: PyReadonlyArray1<f32>, rows: usize) -> Result<Self> {
        let values = values.as_slice().map_err(system)?;
        py.detach(|| Self::own(to.0.upload_matrix(values, rows)?))
    }

    /// Takes over a DLPack capsule. Every bar of it is valid.
    #[staticmethod]
    fn borrow(py: Python, to: &Engine, capsule: &Bound<PyAny>) -> Result<Self> {
        let series = dlpack::import(&to.0, capsule)?;
        py.detach(|| series.view("the array", &to.0).map(drop))?;
        Ok(series)
    }

    /// A DLPack capsule of it, with one axis if it is `flat`.
    fn lend<'py>(
        &self,
        py: Python<'py>,
        flat: bool,
        stream: Option<Bound<'py, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Py<PyAny>> {
        let request = dlpack::Request::parse(stream.as_ref(), max_version, dl_device, copy)?;
        dlpack::export(py, self, flat, request)
    }

    fn valid_from(&self, first_valid: Vec<usize>) -> Result<Self> {
        let (rows, bars) = (self.first_valid.len(), self.bars);
        if first_valid.len() != rows || first_valid.iter().any(|&bar| bar > bars) {
            return Err(input!(
                "first_valid: expected a bar from 0 to {bars} for each of {rows} rows"
            ));
        }
        Ok(Self { first_valid, ..self.clone() })
    }

    fn row(&self, row: usize) -> Result<Self> {
        let first_valid =
            *self.first_valid.get(row).ok_or_else(|| input!("there is no row {row}"))?;
        let (memory, address) = (self.memory.clone(), self.address + 4 * row * self.stride);
        Ok(Self { memory, address, first_valid: vec![first_valid], ..*self })
    }

    fn download<'py>(&self, py: Python<'py>) -> Result<Matrix<'py>> {
        let download = || Ok(self.view("the series", &self.memory.engine)?.download()?);
        matrix(py, py.detach::<Result<_>, _>(download)?)
    }
}
