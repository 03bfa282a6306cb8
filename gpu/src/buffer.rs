//! Memory on a GPU.

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdeviceptr, CUresult, CUstream};
use cudarc::driver::{CudaContext, DriverError, result};

use crate::driver::{During, GpuError};

/// Words on a device. Copies wait for the thread's launches before them, and are done when they return.
#[derive(Debug)]
pub struct Buffer {
    pub(crate) context: Arc<CudaContext>,
    pub(crate) address: CUdeviceptr,
    words: usize,
}

impl Buffer {
    pub(crate) fn zeroed(context: &Arc<CudaContext>, words: usize) -> Result<Self, GpuError> {
        const TASK: &str = "allocating memory";
        let bytes = 4 * words.max(1);
        context.bind_to_thread().during(TASK)?;
        // SAFETY: the context is current, and the memory is cleared before anything reads it.
        let address = match unsafe { result::malloc_sync(bytes) } {
            Err(error) if error.0 == CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
                return Err(GpuError::OutOfMemory { bytes: bytes as u64 });
            }
            allocated => allocated.during(TASK)?,
        };
        let buffer = Self { context: context.clone(), address, words };
        // SAFETY: those are the bytes that were allocated.
        let clear = |stream| unsafe { result::memset_d8_async(address, 0, bytes, stream) };
        buffer.finish(TASK, clear)?;
        Ok(buffer)
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    fn place(&self, at: usize, words: usize) -> CUdeviceptr {
        assert!(at + words <= self.words, "a copy stays inside its buffer");
        self.address + 4 * at as u64
    }

    /// Queues something for this thread, and waits for it.
    fn finish(
        &self,
        task: &'static str,
        queue: impl FnOnce(CUstream) -> Result<(), DriverError>,
    ) -> Result<(), GpuError> {
        let stream = self.context.per_thread_stream();
        self.context.bind_to_thread().during(task)?;
        queue(stream.cu_stream()).and(stream.synchronize()).during(task)
    }

    pub fn write(&mut self, at: usize, words: &[u32]) -> Result<(), GpuError> {
        let place = self.place(at, words.len());
        // SAFETY: the place has room for the words, and they outlive the copy.
        self.finish("copying to the device", |stream| unsafe {
            result::memcpy_htod_async(place, words, stream)
        })
    }

    pub fn fill(&mut self, places: Range<usize>, word: u32) -> Result<(), GpuError> {
        let place = self.place(places.start, places.len());
        // SAFETY: the place has room for that many words.
        self.finish("filling memory", |stream| unsafe {
            sys::cuMemsetD32Async(place, word, places.len(), stream).result()
        })
    }

    pub fn read(&self, at: usize, words: &mut [u32]) -> Result<(), GpuError> {
        let place = self.place(at, words.len());
        // SAFETY: the place has that many words, and the copy is done before they are read.
        self.finish("copying from the device", |stream| unsafe {
            result::memcpy_dtoh_async(words, place, stream)
        })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // If the context has failed, its memory goes with it.
        if self.context.bind_to_thread().is_ok() {
            // SAFETY: the memory is this buffer's alone, and the driver waits for launches that use it.
            let _ = unsafe { result::free_sync(self.address) };
        }
    }
}
