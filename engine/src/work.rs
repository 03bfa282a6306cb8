//! One kernel's jobs on one tile, and how long they take.

use dsl::plan::{Plan, Step, Stepped};
use vm::kernel::Kernel;
use vm::memory::Launch;

#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub kernel: Kernel,
    pub launch: Launch,
    /// As [`weight`].
    pub weight: u64,
    /// The strategies among the jobs, if these are the stepping broker's.
    pub stepped: &'a [Stepped],
}

impl<'a> Work<'a> {
    pub fn new(plan: &'a Plan, step: &Step, tile: Launch) -> Self {
        let launch = Launch { jobs: step.jobs, job_count: step.job_count, ..tile };
        let stepped = if step.kernel == Kernel::Step { &plan.stepped[..] } else { &[] };
        Self { kernel: step.kernel, launch, weight: weight(plan, step), stepped }
    }
}

/// How many ordinary jobs the heaviest of a step's may cost on a bar. The figures allow for a
/// consumer card, which is slow at `f64`.
pub fn weight(plan: &Plan, step: &Step) -> u64 {
    let length = u64::from(step.length);
    match step.kernel {
        Kernel::Cci => 1 + length / 8,
        Kernel::Filter => 1 + length / 256,
        Kernel::Formula | Kernel::TradeMoving => 1 + length / 16,
        Kernel::Follow => 16,
        Kernel::Step => {
            plan.stepped.iter().map(|stepped| group_weight(stepped, false)).max().unwrap_or(1)
        }
        _ => 1,
    }
}

/// The same for a group of stepped rows.
pub fn group_weight(stepped: &Stepped, compiled: bool) -> u64 {
    32 + u64::from(stepped.operations) * if compiled { 1 } else { 4 }
}
