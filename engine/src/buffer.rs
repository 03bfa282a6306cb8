//! Words in a backend's memory, and the count of all that enters and leaves them.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use gpu::{Region, Side};

use crate::backend::Backend;
use crate::cpu::{self, Words};
use crate::{Result, Runtime};

#[derive(Debug, Default)]
pub struct Count(AtomicU64);

impl Count {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(super) fn add(&self, more: usize) {
        self.0.fetch_add(more as u64, Relaxed);
    }

    pub(super) fn sub(&self, fewer: usize) {
        self.0.fetch_sub(fewer as u64, Relaxed);
    }
}

/// What an engine has done with its memory, in words unless it says otherwise.
#[derive(Debug, Default)]
pub struct Meter {
    pub uploaded: Count,
    pub downloaded: Count,
    /// Tables of jobs, which are apart from `uploaded`.
    pub planned: Count,
    /// How many there have been.
    pub allocations: Count,
    /// How many series did not have to be made again.
    pub recalled: Count,
    /// All that is allocated now, and the part of it that holds bars and results.
    pub allocated: Count,
    pub held: Count,
    /// How many strategies a GPU has compiled, and the microseconds that took.
    pub compiled: Count,
    pub compiling: Count,
}

pub enum Storage {
    Cpu(Words),
    Gpu(gpu::Buffer),
}

pub struct Buffer {
    pub memory: Storage,
    meter: Arc<Meter>,
}

impl Buffer {
    pub fn zeroed(backend: &Backend, words: usize, meter: &Arc<Meter>) -> Result<Self> {
        let memory = match backend {
            Backend::Cpu(_) => Storage::Cpu(Words::zeroed(words)?),
            Backend::Gpu(device) => Storage::Gpu(device.zeroed(words)?),
        };
        meter.allocations.add(1);
        meter.allocated.add(words);
        Ok(Self { memory, meter: meter.clone() })
    }

    pub fn words(&self) -> usize {
        match &self.memory {
            Storage::Cpu(words) => words.len(),
            Storage::Gpu(buffer) => buffer.words(),
        }
    }

    pub fn write(&mut self, at: usize, words: &[u32]) -> Result<()> {
        self.meter.uploaded.add(words.len());
        self.put(at, words)
    }

    pub fn write_table(&mut self, words: &[u32]) -> Result<()> {
        self.meter.planned.add(words.len());
        self.put(0, words)
    }

    fn put(&mut self, at: usize, words: &[u32]) -> Result<()> {
        match &mut self.memory {
            Storage::Cpu(own) => own[at..][..words.len()].copy_from_slice(words),
            Storage::Gpu(buffer) => buffer.write(at, words)?,
        }
        Ok(())
    }

    pub fn fill(&mut self, places: Range<usize>, word: u32) -> Result<()> {
        match &mut self.memory {
            Storage::Cpu(own) => own[places].fill(word),
            Storage::Gpu(buffer) => buffer.fill(places, word)?,
        }
        Ok(())
    }

    pub fn read(&self, at: usize, words: &mut [u32]) -> Result<()> {
        self.meter.downloaded.add(words.len());
        match &self.memory {
            Storage::Cpu(own) => words.copy_from_slice(&own[at..][..words.len()]),
            Storage::Gpu(buffer) => buffer.read(at, words)?,
        }
        Ok(())
    }

    /// All of it, as one row.
    pub fn view(&self) -> BufferView<'_> {
        let address = match &self.memory {
            Storage::Cpu(words) => words.as_ptr().expose_provenance() as u64,
            Storage::Gpu(buffer) => buffer.address(),
        };
        BufferView { region: flat(address, self.words()), owner: PhantomData }
    }

    fn region_mut(&mut self) -> Region {
        match &mut self.memory {
            Storage::Cpu(words) => flat(words.as_mut_ptr().expose_provenance() as u64, words.len()),
            Storage::Gpu(buffer) => flat(buffer.address(), buffer.words()),
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.meter.allocated.sub(self.words());
    }
}

fn flat(address: u64, words: usize) -> Region {
    Region { address, rows: 1, width: words, stride: words }
}

/// Rows within a flat region, the first of them `at` words in.
fn within(flat: Region, at: usize, rows: usize, width: usize, stride: usize) -> Region {
    assert!(rows > 0 && at + (rows - 1) * stride + width <= flat.width, "rows lie in their buffer");
    Region { address: flat.address + 4 * at as u64, rows, width, stride }
}

/// Rows of words in a backend's memory, which can be read for as long as they are borrowed.
#[derive(Clone, Copy, Debug)]
pub struct BufferView<'a> {
    region: Region,
    owner: PhantomData<&'a [u32]>,
}

impl BufferView<'_> {
    /// # Safety
    /// The words must be readable, and not be written, while the view lasts.
    pub unsafe fn foreign(region: Region) -> Self {
        Self { region, owner: PhantomData }
    }

    pub fn region(self) -> Region {
        self.region
    }

    /// Rows out of the first row.
    pub fn shaped(self, at: usize, rows: usize, width: usize, stride: usize) -> Self {
        Self { region: within(self.region, at, rows, width, stride), ..self }
    }

    pub fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let Region { address, stride, .. } = self.region;
        assert!(rows.end <= self.region.rows && columns.end <= self.region.width);
        let address = address + 4 * (rows.start * stride + columns.start) as u64;
        Self { region: Region { address, rows: rows.len(), width: columns.len(), stride }, ..self }
    }
}

impl Runtime {
    /// Copies rows to places `stride` apart, within the backend's memory.
    ///
    /// # Safety
    /// Both must be in this backend's memory.
    pub(super) unsafe fn copy(
        &self,
        from: BufferView,
        to: &mut Buffer,
        at: usize,
        stride: usize,
    ) -> Result<()> {
        let to = within(to.region_mut(), at, from.region.rows, from.region.width, stride);
        // SAFETY: the caller's promise, and `to` is borrowed for writing.
        unsafe { self.move_rows(from.region, (Side::Device, to)) }
    }

    /// Brings rows to the host, one after another.
    ///
    /// # Safety
    /// They must be in this backend's memory.
    pub unsafe fn download(&self, from: BufferView, to: &mut [f32]) -> Result<()> {
        let Region { rows, width, .. } = from.region;
        let to = flat(to.as_mut_ptr().expose_provenance() as u64, to.len());
        self.meter().downloaded.add(rows * width);
        // SAFETY: the caller's promise, and `to` is borrowed for writing.
        unsafe { self.move_rows(from.region, (Side::Host, within(to, 0, rows, width, width))) }
    }

    /// # Safety
    /// As for [`gpu::Device::copy`].
    unsafe fn move_rows(&self, from: Region, to: (Side, Region)) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.backend {
                Backend::Cpu(_) => cpu::copy(&self.threads, from, to.1),
                Backend::Gpu(device) => device.copy((Side::Device, from), to)?,
            }
        }
        Ok(())
    }
}
