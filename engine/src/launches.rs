//! Kernels that run outside a plan, on one flat arena.

use bytemuck::{Pod, Zeroable};
use vm::BLOCK;
use vm::kernel::Kernel;
use vm::memory::{Launch, Layout};

use crate::backend::Buffers;
use crate::buffer::Buffer;
use crate::work::Work;
use crate::{Result, Runtime};

/// The items in one launch: a GPU's grid has no more parts than this.
const LAUNCH: usize = u16::MAX as usize * BLOCK as usize;

#[derive(Default)]
pub struct Launches {
    pub table: Vec<u32>,
    /// Each step's kernel, the place of its one job, and its items.
    steps: Vec<(Kernel, u32, usize)>,
}

impl Launches {
    pub fn add(&mut self, kernel: Kernel, output: usize, record: impl Pod, items: usize) {
        let place = self.table.len() as u32;
        self.table.extend([place + 1, output as u32]);
        self.table.extend(bytemuck::pod_collect_to_vec::<u8, u32>(bytemuck::bytes_of(&record)));
        self.steps.push((kernel, place, items.next_multiple_of(BLOCK as usize)));
    }
}

impl Runtime {
    /// # Safety
    /// The jobs must keep inside the three buffers, none of which may have over 2^31 words.
    pub(super) unsafe fn run_launches(
        &self,
        launches: &Launches,
        arena: &mut Buffer,
        bars: &Buffer,
    ) -> Result<()> {
        let words = arena.words() as u32;
        let whole = Launch {
            layout: Layout { totals: words, words, ..Layout::default() },
            column_stride: bars.words() as u32,
            table_words: launches.table.len() as u32,
            job_count: 1,
            ..Launch::zeroed()
        };
        let steps = launches.steps.iter().flat_map(|&(kernel, jobs, items)| {
            (0..items).step_by(LAUNCH).map(move |start| {
                let (start, end) = (start as u32, items.min(start + LAUNCH) as u32);
                let launch = Launch { jobs, start, end, resume: start, pause: end, ..whole };
                Work { kernel, launch, weight: 1, stepped: &[] }
            })
        });
        let copied = if self.device().is_some() { &launches.table[..] } else { &[] };
        let mut table = self.hold(copied.len())?;
        table.write_table(copied)?;
        let buffers = Buffers { arena, table: (&launches.table, &table), bars };
        // SAFETY: the caller's promise.
        unsafe { self.run_steps(&steps.collect::<Vec<_>>(), buffers, &()) }
    }
}
