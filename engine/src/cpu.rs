//! Runs steps on the CPU's threads.

use std::ops::{Deref, DerefMut};
use std::ptr::{copy_nonoverlapping, with_exposed_provenance, with_exposed_provenance_mut};

use ::cpu::Instructions;
use dsl::plan::Plan;
use gpu::Region;
use rayon::prelude::*;
use vm::memory::Memory;

use crate::work::{Work, weight};
use crate::{EngineError, Result, Watch};

/// The words in a cache line.
const LINE: usize = 16;

/// The pieces of a step for each thread, so that uneven jobs still keep all of them busy.
const PIECES: u32 = 16;

/// The most work in a piece, in ordinary jobs times bars. A cancellation waits for one piece.
const PIECE: u64 = 1 << 26;

/// A copy of fewer words is not worth waking threads for.
const SHARED_COPY: usize = 1 << 16;

/// Words that start on a cache line.
pub struct Words {
    all: Vec<u32>,
    first: usize,
}

impl Words {
    pub fn zeroed(words: usize) -> Result<Self> {
        let short = |()| {
            EngineError::OutOfMemory(format!("the system has no room for {} more bytes", 4 * words))
        };
        let all: Vec<u32> = bytemuck::allocation::try_zeroed_vec(words + LINE).map_err(short)?;
        Ok(Self { first: all.as_ptr().addr().wrapping_neg() / 4 % LINE, all })
    }
}

impl Deref for Words {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.all[self.first..][..self.all.len() - LINE]
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u32] {
        let words = self.all.len() - LINE;
        &mut self.all[self.first..][..words]
    }
}

/// The memory that this process could still use.
pub fn free_bytes() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container =
        system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    // A system that reports nothing is taken to be small.
    system.available_memory().min(container.unwrap_or(u64::MAX)).max(1 << 29)
}

/// Long enough to spread each job's set-up, and short enough to keep series in the caches.
pub fn tile(plan: &Plan) -> u32 {
    let bytes_a_bar = 4 * u64::from(plan.series) + u64::from(plan.masks) / 8;
    let heaviest = plan.steps.iter().map(|step| weight(plan, step)).max().unwrap_or(1);
    ((16 << 20) / bytes_a_bar.max(1)).clamp(1 << 12, 1 << 16).min(PIECE / heaviest) as u32
}

/// Copies rows of one shape.
///
/// # Safety
/// `from` must be readable and `to` writable, and they must not overlap.
pub unsafe fn copy(threads: &rayon::ThreadPool, from: Region, to: Region) {
    let row = |row: usize| {
        let place = |region: Region| region.address as usize + 4 * row * region.stride;
        let (source, target) =
            (with_exposed_provenance(place(from)), with_exposed_provenance_mut(place(to)));
        // SAFETY: the caller's promise.
        unsafe { copy_nonoverlapping::<u32>(source, target, from.width) }
    };
    match from.rows * from.width < SHARED_COPY {
        true => (0..from.rows).for_each(row),
        false => threads.install(|| (0..from.rows).into_par_iter().for_each(row)),
    }
}

/// The arena, for tasks that each write a part of it that no other touches.
#[derive(Clone, Copy)]
struct Shared(*mut u32);

// SAFETY: the planner gives the jobs of a step outputs of their own, and parts do not overlap.
unsafe impl Sync for Shared {}

impl Shared {
    fn get(&self) -> *mut u32 {
        self.0
    }
}

/// # Safety
/// As for [`Memory::new`].
pub unsafe fn run(
    set: Instructions,
    steps: &[Work],
    arena: &mut [u32],
    table: &[u32],
    bars: &[u32],
    watch: &dyn Watch,
) -> Result<()> {
    let arena = Shared(arena.as_mut_ptr());
    for &Work { kernel, launch, weight, .. } in steps {
        let work = weight * u64::from(launch.job_count) * u64::from(launch.end - launch.start);
        let pieces = (PIECES * rayon::current_num_threads() as u32).max((work / PIECE) as u32);
        let (jobs, parts) = (launch.job_count, kernel.parts(launch.end - launch.start));
        let job_pieces = pieces.min(jobs);
        let part_pieces = (pieces / job_pieces).min(parts);
        let share = |all: u32, piece: u32, pieces: u32| {
            let edge = |piece: u32| (u64::from(all) * u64::from(piece) / u64::from(pieces)) as u32;
            edge(piece)..edge(piece + 1)
        };
        (0..job_pieces * part_pieces).into_par_iter().with_max_len(1).try_for_each(|piece| {
            if watch.cancelled() {
                return Err(EngineError::Cancelled);
            }
            // SAFETY: the caller's promise.
            let memory =
                unsafe { Memory::new(arena.get(), table.as_ptr(), bars.as_ptr().cast(), launch) };
            let jobs = share(jobs, piece / part_pieces, job_pieces);
            set.run(kernel, &memory, jobs, share(parts, piece % part_pieces, part_pieces));
            Ok(())
        })?;
    }
    Ok(())
}
