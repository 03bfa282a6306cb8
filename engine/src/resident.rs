//! Bars and inputs, where an engine's kernels can read them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use vm::BLOCK;
use vm::kernel::Kernel;
use vm::memory::column_stride;

use crate::buffer::BufferView;
use crate::launches::Launches;
use crate::outside::Derived;
use crate::pool::PooledBuffer;
use crate::{Result, Runtime};
use data::Bars;

pub struct Resident {
    /// No other has it, so it tells whose series an arena holds.
    pub(super) id: u64,
    pub(super) len: usize,
    /// An expression of inputs alone needs none.
    bars: Option<Bars>,
    pub(super) buffer: Arc<PooledBuffer>,
    pub(super) derived: Arc<Derived>,
    pub(super) inputs: Vec<Input>,
}

/// An input whose values are on the engine, and not among the bars' columns.
#[derive(Clone)]
pub(super) struct Input {
    pub name: String,
    pub first_valid: u32,
    /// In whole blocks.
    pub values: Arc<PooledBuffer>,
}

fn next_id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

impl Resident {
    fn new(len: usize, bars: Option<Bars>, buffer: PooledBuffer) -> Self {
        let (buffer, derived) = (buffer.into(), Arc::default());
        Self { id: next_id(), len, bars, buffer, derived, inputs: Vec::new() }
    }

    pub(super) fn bars(&self) -> &Bars {
        self.bars.as_ref().expect("code that reads bars is refused where there are none")
    }

    pub(super) fn has_bars(&self) -> bool {
        self.bars.is_some()
    }

    pub fn bar_count(&self) -> usize {
        self.len
    }

    /// These bars with the inputs that are bound to `other`, which is no shorter.
    #[must_use]
    pub fn with_inputs_of(self, other: &Self) -> Self {
        assert!(self.len <= other.len, "an input covers the bars");
        Self { inputs: other.inputs.clone(), ..self }
    }

    /// The name and the first valid bar of each bound input.
    pub fn given(&self) -> Vec<(String, u32)> {
        self.inputs.iter().map(|input| (input.name.clone(), input.first_valid)).collect()
    }
}

impl Runtime {
    pub fn upload(&self, bars: &Bars) -> Result<Resident> {
        let stride = column_stride(bars.len() as u32) as usize;
        let prices = [bars.open(), bars.high(), bars.low(), bars.close()];
        let mut buffer = self.hold((prices.len() + 1) * stride)?;
        for (index, column) in prices.into_iter().chain([bars.volume().unwrap_or(&[])]).enumerate()
        {
            let (at, last) = (index * stride, column.last().map_or(0, |value| value.to_bits()));
            buffer.write(at, bytemuck::cast_slice(column))?;
            buffer.fill(at + column.len()..at + stride, last)?;
        }
        Ok(Resident::new(bars.len(), Some(bars.clone()), buffer))
    }

    /// A place for inputs of so many values.
    pub fn no_bars(&self, len: usize) -> Result<Resident> {
        Ok(Resident::new(len, None, self.hold(0)?))
    }

    /// The same bars, with a copy of one row as an input. It is 0 before its first valid bar.
    /// With `clean`, so is any value that is not finite.
    ///
    /// # Safety
    /// The row must be in this backend's memory.
    pub unsafe fn with_input(
        &self,
        resident: &Resident,
        name: &str,
        (row, first_valid): (BufferView, usize),
        clean: bool,
    ) -> Result<Resident> {
        let (len, words) = (resident.len, resident.len.next_multiple_of(BLOCK as usize));
        let mut values = self.hold(words)?;
        values.fill(0..words, 0)?;
        if first_valid < len {
            // SAFETY: the caller's promise.
            unsafe { self.copy(row.part(0..1, first_valid..len), &mut values, first_valid, 0) }?;
        }
        if clean {
            let mut launches = Launches::default();
            launches.add(Kernel::Clean, 0, (), words);
            // SAFETY: the kernel touches those blocks alone.
            unsafe { self.run_launches(&launches, &mut values, &resident.buffer) }?;
        }
        let others = resident.inputs.iter().filter(|input| input.name != name).cloned();
        let input =
            Input { name: name.into(), first_valid: first_valid as u32, values: values.into() };
        Ok(Resident {
            id: next_id(),
            len,
            bars: resident.bars.clone(),
            buffer: resident.buffer.clone(),
            derived: resident.derived.clone(),
            inputs: others.chain([input]).collect(),
        })
    }
}
