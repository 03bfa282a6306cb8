//! Rows of words in a GPU's memory, whoever allocated them, and copies of them.

use std::ffi::c_void;

use cudarc::driver::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use cudarc::driver::sys::CUpointer_attribute as Attribute;
use cudarc::driver::sys::{self, CUDA_MEMCPY2D};

use crate::Device;
use crate::driver::{During, GpuError};

/// `rows` stretches of `width` words, which start `stride` words apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub address: u64,
    pub rows: usize,
    pub width: usize,
    pub stride: usize,
}

/// One end of a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Host,
    Device,
}

/// What the driver knows of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub device: usize,
    /// One past its last byte.
    pub end: u64,
}

impl Device {
    /// Copies after this thread's launches, and waits for it. The regions have one shape.
    ///
    /// # Safety
    /// Each must lie in memory of its side, and nothing else may use `to` or write `from` meanwhile.
    pub unsafe fn copy(&self, from: (Side, Region), to: (Side, Region)) -> Result<(), GpuError> {
        const TASK: &str = "copying";
        let kind =
            |side| if side == Side::Host { CU_MEMORYTYPE_HOST } else { CU_MEMORYTYPE_DEVICE };
        let ((source, from), (target, to)) = (from, to);
        let copy = CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: kind(source),
            srcHost: from.address as *const c_void,
            srcDevice: from.address,
            srcArray: std::ptr::null_mut(),
            srcPitch: 4 * from.stride,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: kind(target),
            dstHost: to.address as *mut c_void,
            dstDevice: to.address,
            dstArray: std::ptr::null_mut(),
            dstPitch: 4 * to.stride,
            WidthInBytes: 4 * from.width,
            Height: from.rows,
        };
        self.context.bind_to_thread().during(TASK)?;
        let stream = self.context.per_thread_stream();
        let row = |row: usize| {
            let place = |region: Region| region.address + 4 * (row * region.stride) as u64;
            // SAFETY: the caller's promise, and the copy is done before this returns.
            unsafe {
                sys::cuMemcpyAsync(place(to), place(from), 4 * from.width, stream.cu_stream())
            }
            .result()
        };
        // SAFETY: as for a row.
        let all = || unsafe { sys::cuMemcpy2DAsync_v2(&copy, stream.cu_stream()) }.result();
        // The driver may refuse a stride that it did not choose.
        let queued = match from.rows > 1 && all().is_ok() {
            true => Ok(()),
            false => (0..from.rows).try_for_each(row),
        };
        queued.and(stream.synchronize()).during(TASK)
    }

    /// The allocation that holds an address, if it is in the memory of any GPU.
    pub fn allocation(&self, address: u64) -> Option<Allocation> {
        self.context.bind_to_thread().ok()?;
        let ask = |attribute| {
            let mut value = 0u64;
            // SAFETY: none of these attributes is longer than the value, which is little-endian.
            let asked =
                unsafe { sys::cuPointerGetAttribute((&raw mut value).cast(), attribute, address) };
            asked.result().ok().map(|()| value)
        };
        if ask(Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE)? != CU_MEMORYTYPE_DEVICE as u64 {
            return None;
        }
        let start = ask(Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)?;
        Some(Allocation {
            device: ask(Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)? as usize,
            end: start + ask(Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE)?,
        })
    }
}
