//! Runs steps on a GPU.

use dsl::plan::Plan;
use gpu::{Buffers, Device};
use vm::kernel::Kernel;
use vm::memory::Launch;

use super::Result;

/// The jobs times bars in one launch. It keeps a launch on a small card well under the two seconds
/// after which Windows resets a display's GPU.
const LAUNCH: u64 = 1 << 32;

/// More working memory than this, in words, gains nothing and is slow to allocate.
const AMPLE: u64 = 1 << 29;

pub fn tile(plan: &Plan) -> u32 {
    if let Ok(v) = std::env::var("WS_TILE") {
        return v.parse().unwrap();
    }
    let jobs = plan.steps.iter().map(|step| step.job_count).max().unwrap_or(1);
    let words_a_bar = u64::from(plan.series) + u64::from(plan.masks) / 32;
    (LAUNCH / u64::from(jobs)).min(AMPLE / words_a_bar.max(1)).clamp(1 << 13, 1 << 21) as u32
}

/// # Safety
/// As for [`Device::launch`].
pub unsafe fn run(device: &Device, steps: &[(Kernel, Launch)], buffers: Buffers) -> Result<()> {
    for &(kernel, launch) in steps {
        let t = std::time::Instant::now();
        // SAFETY: the caller's promise.
        unsafe { device.launch(kernel, buffers, launch) }?;
        if std::env::var("WS_STEPS").is_ok() {
            device.wait()?;
            eprintln!(
                "STEP {} {} {} {}",
                kernel.name(),
                launch.jobs,
                launch.job_count,
                t.elapsed().as_micros()
            );
        }
    }
    Ok(device.wait()?)
}
