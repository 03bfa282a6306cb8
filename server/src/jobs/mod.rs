//! The queue. Jobs wait in lanes, each with threads of its own, so that short work is never
//! behind long work. Both the waiting jobs and the finished ones are bounded.

mod task;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::{io, thread};

use app::{Kind, Pace};
pub use task::{Details, JobView, Task};

use crate::fault::{Result, fault};
use crate::{State, lock, work};

/// Past either, finished jobs are let go: live ones first, and those asked for longest ago.
const MAX_FINISHED: usize = 200;
const MAX_FINISHED_BYTES: usize = 512 << 20;
/// A client may still be drawing the one before its latest.
const FINISHED_A_KEY: usize = 2;

#[derive(Clone, Copy)]
enum Lane {
    /// Lone backtests, and reading bars.
    Quick,
    /// Sweeps that follow the typing.
    Live,
    Long,
    /// Work that waits for another machine.
    Remote,
}

impl Lane {
    const ALL: [Self; 4] = [Self::Quick, Self::Live, Self::Long, Self::Remote];

    fn of(job: &Task) -> Self {
        match job.request.kind.pace() {
            Pace::Quick => Self::Quick,
            Pace::Long if job.live.is_some() && job.request.kind == Kind::Sweep => Self::Live,
            Pace::Long => Self::Long,
            Pace::Remote => Self::Remote,
        }
    }

    /// Its threads, and how many jobs may wait.
    fn size(self) -> (usize, usize) {
        match self {
            Self::Quick => (2, 64),
            Self::Live => (1, 64),
            Self::Long => (1, 16),
            Self::Remote => (2, 16),
        }
    }
}

#[derive(Default)]
struct Board {
    /// With the tick at which each was last asked for. The oldest comes first.
    all: Vec<(Arc<Task>, u64)>,
    waiting: [VecDeque<Arc<Task>>; Lane::ALL.len()],
    tick: u64,
}

#[derive(Default)]
pub struct Jobs {
    board: Mutex<Board>,
    arrived: Condvar,
}

impl Jobs {
    pub fn submit(&self, job: Task) -> Result<Arc<Task>> {
        let (mut board, lane, job) = (lock(&self.board), Lane::of(&job), Arc::new(job));
        let is_replaced = |old: &Task| job.live.is_some() && old.live == job.live;
        let queue = &mut board.waiting[lane as usize];
        queue.retain(|old| !old.phase().has_ended());
        if queue.iter().filter(|old| !is_replaced(old)).count() >= lane.size().1 {
            let count = lane.size().1;
            return Err(fault!(
                Busy,
                "{count} jobs like this one are waiting; try again soon, or cancel some"
            ));
        }
        queue.push_back(job.clone());
        board.all.iter().filter(|(old, _)| is_replaced(old)).for_each(|(old, _)| old.replace());
        board.tick += 1;
        let tick = board.tick;
        board.all.push((job.clone(), tick));
        board.trim(&job);
        self.arrived.notify_all();
        Ok(job)
    }

    pub fn find(&self, id: &str) -> Option<Arc<Task>> {
        let Board { all, tick, .. } = &mut *lock(&self.board);
        let (job, asked) = all.iter_mut().find(|(job, _)| job.id == id)?;
        *tick += 1;
        *asked = *tick;
        Some(job.clone())
    }

    /// Those that are not live, newest first.
    pub fn list(&self) -> Vec<JobView> {
        let board = lock(&self.board);
        let jobs = board.all.iter().rev().filter(|(job, _)| job.live.is_none());
        jobs.map(|(job, _)| job.view(false)).collect()
    }

    fn next(&self, lane: Lane) -> Arc<Task> {
        let mut board = lock(&self.board);
        loop {
            match board.waiting[lane as usize].pop_front() {
                Some(job) if job.begin() => return job,
                Some(_) => {}
                None => board = self.arrived.wait(board).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }
}

impl Board {
    /// `latest` stays, however large it is, and so does what its client may be drawing.
    fn trim(&mut self, latest: &Task) {
        let is_kin = |job: &Task| job.live.is_some() && job.live == latest.live;
        let mut done = self
            .all
            .iter()
            .rev()
            .filter(|(job, _)| is_kin(job) && job.phase() == task::Phase::Done);
        if let Some(oldest) = done.nth(FINISHED_A_KEY - 1).map(|(job, _)| job.clone()) {
            let mut is_older = true;
            self.all.retain(|(job, _)| {
                is_older &= !Arc::ptr_eq(job, &oldest);
                !(is_older && is_kin(job))
            });
        }

        let ended =
            self.all.iter().filter(|(job, _)| job.phase().has_ended() && job.id != latest.id);
        let mut ended: Vec<_> = ended.cloned().collect();
        ended.sort_by_key(|(job, asked)| std::cmp::Reverse((job.live.is_none(), *asked)));
        let mut bytes = 0;
        for (place, (job, _)) in ended.iter().enumerate() {
            bytes += job.bytes();
            if place >= MAX_FINISHED || place > 0 && bytes > MAX_FINISHED_BYTES {
                self.all.retain(|(other, _)| !Arc::ptr_eq(other, job));
            }
        }
    }
}

/// The threads end with the process.
pub fn start_workers(state: &Arc<State>) -> io::Result<()> {
    for lane in Lane::ALL {
        for _ in 0..lane.size().0 {
            let state = state.clone();
            thread::Builder::new().name("job".into()).spawn(move || serve(&state, lane))?;
        }
    }
    Ok(())
}

fn serve(state: &State, lane: Lane) {
    loop {
        let job = state.jobs.next(lane);
        let ended = catch_unwind(AssertUnwindSafe(|| work::perform(state, &job)));
        job.finish(ended.unwrap_or_else(|_| {
            Err(fault!(
                System,
                "a fault in Warpsweep stopped this job; the server's output names it"
            ))
        }));
        lock(&state.jobs.board).trim(&job);
    }
}
