//! Series to and from DLPack capsules, with no copy.

use std::sync::atomic::Ordering;

use dlpark::ffi::{DLDataType, DLDevice};
use dlpark::metadata::Dynamic;
pub use dlpark::python::ExportRequest as Request;
use dlpark::python::from_dlpack;
use dlpark::{DlpackFlags, Managed, ManagedTensorBase};
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;
use warpsweep::Engine;

use crate::failure::{Result, input};
use crate::series::{Memory, Series};

fn device(engine: &Engine) -> DLDevice {
    engine.device().map_or(DLDevice::CPU, |device| DLDevice::cuda(device as i32))
}

pub fn export<'py>(
    py: Python<'py>,
    series: &Series,
    flat: bool,
    request: Request<'py>,
) -> PyResult<Py<PyAny>> {
    let memory = &series.memory;
    let flags = if memory.read_only { DlpackFlags::READ_ONLY } else { DlpackFlags::empty() };
    // The consumer's stream has nothing of the engine's to wait for, but may have another library's.
    py.detach(|| series.view("the series", &memory.engine).map(drop))?;
    memory.shared.store(true, Ordering::SeqCst);
    let (legacy, versioned) = (|| tensor(series, flat, flags), || tensor(series, flat, flags));
    request.export_zero_copy(py, device(&memory.engine), flags, legacy, versioned)
}

fn tensor<M: ManagedTensorBase>(
    series: &Series,
    flat: bool,
    flags: DlpackFlags,
) -> PyResult<Managed<M>> {
    let refuse = |why: &dyn std::fmt::Display| PyBufferError::new_err(why.to_string());
    let (shape, strides) = ([series.first_valid.len(), series.bars], [series.stride, 1]);
    let axes = usize::from(flat)..;
    let tensor = Dynamic::new(&shape[axes.clone()], &strides[axes]);
    let mut tensor = tensor.initialize_as::<M>(series.memory.clone()).map_err(|e| refuse(&e))?;
    tensor.set_data(std::ptr::with_exposed_provenance_mut(series.address));
    tensor.set_device(device(&series.memory.engine)).set_dtype(DLDataType::of::<f32>());
    tensor.set_flags(flags).map_err(|e| refuse(&e))?;
    // SAFETY: that is the layout of the values, and the tensor keeps their memory until it is deleted.
    Ok(unsafe { tensor.finish() })
}

pub fn import(engine: &Engine, capsule: &Bound<PyAny>) -> Result<Series> {
    let owner = from_dlpack(capsule.as_borrowed(), None, None)?;
    let malformed = |why| input!("the array's DLPack description is malformed: {why}");
    let tensor = owner.validate().map_err(malformed)?;
    if tensor.device() != device(engine) {
        return Err(input!("the array is not on the engine's device"));
    }
    if !tensor.dtype().is::<f32>() {
        return Err(input!("expected an array of float32; convert it first"));
    }
    let (rows, bars, stride) =
        match (tensor.shape(), &*tensor.strides_or_compact().map_err(malformed)?) {
            (&[bars], [1]) | (&[1, bars], [_, 1]) => (1, bars, bars),
            (&[rows, bars], &[stride, 1]) if stride >= bars => (rows, bars, stride),
            ([_] | [_, _], _) => {
                return Err(input!(
                    "expected each series' values to follow one another in memory; make the array \
                     contiguous first, with the bars along its last axis"
                ));
            }
            (shape, _) => {
                return Err(input!("expected the shape (bars,) or (rows, bars), found {shape:?}"));
            }
        };
    let address = tensor.data_ptr().expose_provenance() + tensor.byte_offset() as usize;
    let read_only = owner.flags().contains(DlpackFlags::READ_ONLY);
    let mut memory = Memory::new(engine, owner)?;
    (memory.read_only, memory.shared) = (read_only, true.into());
    let [rows, bars, stride] = [rows, bars, stride].map(|count| count as usize);
    Ok(Series { memory: memory.into(), address, bars, stride, first_valid: vec![0; rows] })
}
