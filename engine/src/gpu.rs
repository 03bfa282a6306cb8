//! Runs steps on a GPU.

use dsl::plan::Plan;
use gpu::{Buffers, Device};
use vm::kernel::Kernel;
use vm::memory::Launch;

use crate::Result;

/// The jobs times bars in one launch, for each multiprocessor. It keeps the slowest kernel under
/// the two seconds after which Windows resets a display's GPU.
const LAUNCH: u64 = 1 << 27;

/// More working memory than this, in words, gains nothing and is slow to allocate.
pub const AMPLE: u64 = 1 << 30;

/// Long, since the device idles while each launch's busiest rows finish.
pub fn tile(device: &Device, plan: &Plan) -> u32 {
    let jobs = plan.steps.iter().map(|step| u64::from(step.job_count) * weight(step.kernel));
    let jobs = jobs.max().unwrap_or(1);
    let words_a_bar = u64::from(plan.series) + u64::from(plan.masks) / 32;
    let timely = LAUNCH * u64::from(device.multiprocessors()) / jobs;
    timely.min(AMPLE / words_a_bar.max(1)).clamp(1 << 13, 1 << 21) as u32
}

/// How many ordinary jobs one may cost on a consumer card, which is slow at `f64`.
fn weight(kernel: Kernel) -> u64 {
    match kernel {
        Kernel::Cci => 256,
        Kernel::Follow => 16,
        _ => 1,
    }
}

/// # Safety
/// As for [`Device::launch`].
pub unsafe fn run(device: &Device, steps: &[(Kernel, Launch)], buffers: Buffers) -> Result<()> {
    for &(kernel, launch) in steps {
        // SAFETY: the caller's promise.
        unsafe { device.launch(kernel, buffers, launch) }?;
    }
    Ok(device.wait()?)
}
