//! Runs steps on a GPU, in launches that are short enough.

use std::ops::Range;

use dsl::plan::Plan;
use gpu::{Buffers, Device, Spliced};
use vm::CHUNK;
use vm::kernel::Kernel;
use vm::memory::Launch;

use crate::work::{Work, group_weight, weight};
use crate::{EngineError, Result, Runtime, Watch};

/// The ordinary jobs times bars in one launch, for each multiprocessor. It keeps a launch far under
/// the two seconds after which Windows resets a display's GPU.
const LAUNCH: u64 = 1 << 27;

/// The same for one group of stepped rows, whose bars cannot be shared out.
const GROUP: u64 = 1 << 24;

/// More working memory than this, in words, gains nothing and is slow to allocate.
pub const AMPLE: u64 = 1 << 30;

fn budget(device: &Device) -> u64 {
    LAUNCH * u64::from(device.multiprocessors())
}

/// Long, since the device idles while each launch's busiest rows finish.
pub fn tile(device: &Device, plan: &Plan) -> u32 {
    // The stepping broker can pause inside a tile, which then only has to keep progress moving.
    let share = |kernel| if kernel == Kernel::Step { 8 } else { 1 };
    let jobs = plan
        .steps
        .iter()
        .map(|step| u64::from(step.job_count) * weight(plan, step) / share(step.kernel));
    let words_a_bar = u64::from(plan.series) + u64::from(plan.masks) / 32;
    let timely = budget(device) / jobs.max().unwrap_or(1).max(1);
    timely.min(AMPLE / words_a_bar.max(1)).clamp(1 << 13, 1 << 21) as u32
}

/// Cuts a launch into those that fit `budget`, where a job costs `weight` a bar. Rows that step are
/// cut by bars first, so that all of them keep the device full.
fn cut(kernel: Kernel, launch: Launch, weight: u64, budget: u64) -> impl Iterator<Item = Launch> {
    let (all, count) = (launch.pause - launch.resume, u64::from(launch.job_count));
    let mut bars = all;
    if kernel == Kernel::Step {
        let most = (budget / (weight * count)).min(GROUP / weight).clamp(CHUNK.into(), all.into());
        bars = all.div_ceil(all.div_ceil(most as u32)).next_multiple_of(CHUNK);
    }
    let jobs = (budget / (weight * u64::from(bars))).clamp(1, count) as u32;
    let end = if kernel == Kernel::Step { launch.pause.min(launch.terms.to) } else { launch.pause };
    (launch.resume..end).step_by(bars as usize).flat_map(move |resume| {
        (0..launch.job_count).step_by(jobs as usize).map(move |first| Launch {
            resume,
            pause: launch.pause.min(resume + bars),
            jobs: launch.jobs + first,
            job_count: jobs.min(launch.job_count - first),
            ..launch
        })
    })
}

impl Runtime {
    /// # Safety
    /// As for [`Device::launch`].
    pub(super) unsafe fn run_on_gpu(
        &self,
        device: &Device,
        steps: &[Work],
        buffers: Buffers,
        watch: &dyn Watch,
    ) -> Result<()> {
        let (budget, mut queued) = (budget(device), 0);
        let mut run = |kernel, spliced: Option<&Spliced>, launch, weight| {
            for launch in cut(kernel, launch, weight, budget) {
                // What is queued cannot be called back.
                if queued > 2 * budget {
                    device.wait()?;
                    queued = 0;
                    if watch.cancelled() {
                        return Err(EngineError::Cancelled);
                    }
                }
                let one = weight * u64::from(launch.pause - launch.resume);
                let serial = if kernel == Kernel::Step { one * (budget / GROUP) } else { 0 };
                queued += serial.max(one * u64::from(launch.job_count));
                // SAFETY: the caller's promise, and a spliced kernel is given only its own strategy's jobs.
                unsafe { device.launch(kernel, spliced, buffers, launch) }?;
            }
            Ok(())
        };
        // A module must outlast its launches.
        let mut in_use = Vec::new();
        let outcome =
            steps.iter().try_for_each(|work @ &Work { kernel, launch, weight, stepped }| {
                let compile = self.limits.compile.filter(|_| !stepped.is_empty());
                let kernels = match stepped {
                    [] => None,
                    _ => self.compiled.kernels(device, work, compile, self.meter())?,
                };
                let Some(kernels) = kernels else { return run(kernel, None, launch, weight) };
                in_use.extend(kernels.iter().cloned());
                stepped.iter().zip(&kernels).try_for_each(|(stepped, spliced)| {
                    let Range { start, end } = stepped.jobs;
                    let (jobs, job_count) =
                        (launch.jobs + start, end.min(launch.job_count) - start);
                    run(
                        kernel,
                        Some(spliced),
                        Launch { jobs, job_count, ..launch },
                        group_weight(stepped, true),
                    )
                })
            });
        outcome.and(device.wait().map_err(EngineError::from))
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use vm::record::Terms;

    use super::*;

    #[test]
    fn heavy_work_is_cut_to_the_budget_and_done_once() {
        let terms = Terms { to: 9_000, ..Terms::zeroed() };
        let tile = Launch {
            terms,
            resume: 1024,
            pause: 9216,
            jobs: 7,
            job_count: 500,
            ..Launch::zeroed()
        };
        for (kernel, weight) in
            [(Kernel::Cci, 1), (Kernel::Cci, 513), (Kernel::Step, 40), (Kernel::Step, 90_000)]
        {
            let (budget, mut done) = (1 << 26, [1024; 500]);
            for launch in cut(kernel, tile, weight, budget) {
                let bars = launch.pause - launch.resume;
                assert!(weight * u64::from(bars * launch.job_count) <= budget + budget / 100);
                for next in &mut done[launch.jobs as usize - 7..][..launch.job_count as usize] {
                    assert_eq!(std::mem::replace(next, launch.pause), launch.resume);
                }
            }
            assert!(done.iter().all(|&end| (9_000..=9216).contains(&end)));
        }
        assert_eq!(cut(Kernel::Cci, tile, 1, 1 << 26).count(), 1);
    }
}
