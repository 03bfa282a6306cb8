//! Shows each bar the value of the latest longer bar that has closed, and 0 before the first.

use crate::job::Gather;
use crate::kernel::Job;
use crate::lanes::Lanes;
use crate::memory::Memory;
use crate::{BLOCK, CHUNK};

#[inline(always)]
pub fn run<L: Lanes>(memory: &Memory, job: Job, block: i32) {
    let record: Gather = job.record.read(0);
    let (closed, values) = (memory.series(record.closed), memory.account(record.at));
    let output = memory.series(job.output);
    for chunk in 0..(BLOCK / CHUNK) as i32 {
        let bar = block + chunk * CHUNK as i32;
        // A tile runs on past the plan's last bar, and the values do not.
        let latest = |lane| match closed.read::<u32>(bar + lane as i32).min(record.count) {
            0 => 0.0,
            count => values.read(count as i32 - 1),
        };
        output.store(bar, L::from_fn(latest));
    }
}
