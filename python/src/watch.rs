//! Long work without the GIL, which Ctrl-C can stop.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use warpsweep::Progress;

use crate::failure::{Result, system};

const POLL: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Is called now and then with the rows done. If it raises, the work is cancelled.
pub type Tick = Option<Py<PyAny>>;

/// Does `work` on another thread, since Python runs signal handlers only on the caller's.
pub fn watched<T: Send>(
    py: Python,
    tick: Tick,
    work: impl FnOnce(&Progress) -> Result<T> + Send,
) -> Result<T> {
    let progress = &Progress::default();
    let poll = |py: Python| {
        py.check_signals()?;
        tick.as_ref().map_or(Ok(()), |tick| tick.call1(py, (progress.rows(),)).map(drop))
    };
    py.detach(|| {
        thread::scope(|scope| {
            let (working, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                let _working = working;
                work(progress)
            });
            let (worker, mut polled) = (worker.map_err(system)?, Ok(()));
            while polled.is_ok() && ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                polled = Python::attach(poll).inspect_err(|_| progress.cancel());
            }
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            polled?;
            outcome
        })
    })
}
