//! Long work without the GIL, which Ctrl-C can stop.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use warpsweep::{Error, Progress};

use crate::failure::{Result, system};

const POLL: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Is called now and then with the rows done. If it raises, the work is cancelled.
pub type Tick = Option<Py<PyAny>>;

type Callback = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The work's way back to the thread that called it, which alone gets signals and has the user's
/// line for a warning.
pub struct Watcher {
    pub progress: Progress,
    callbacks: mpsc::Sender<Callback>,
}

impl Watcher {
    /// Runs Python code on that thread. If it raises, the work is cancelled and the call raises.
    pub fn call<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> app::Result<T> {
        let (answer, answered) = mpsc::channel();
        let sent =
            self.callbacks.send(Box::new(move |py| code(py).map(|value| _ = answer.send(value))));
        sent.ok().and_then(|()| answered.recv().ok()).ok_or_else(|| Error::Cancelled.into())
    }
}

/// Does `work` on another thread, since Python runs signal handlers only on the caller's.
pub fn watched<T: Send>(
    py: Python,
    tick: Tick,
    work: impl FnOnce(&Watcher) -> Result<T> + Send,
) -> Result<T> {
    let progress = &Progress::default();
    let poll = |py: Python| {
        py.check_signals()?;
        tick.as_ref().map_or(Ok(()), |tick| tick.call1(py, (progress.rows(),)).map(drop))
    };
    py.detach(|| {
        thread::scope(|scope| {
            let (callbacks, waiting) = mpsc::channel();
            let watcher = Watcher { progress: progress.clone(), callbacks };
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            let worker = worker.spawn_scoped(scope, move || work(&watcher)).map_err(system)?;
            let raised = loop {
                let called = match waiting.recv_timeout(POLL) {
                    Ok(callback) => Python::attach(callback),
                    Err(RecvTimeoutError::Timeout) => Python::attach(poll),
                    Err(RecvTimeoutError::Disconnected) => break None,
                };
                if let Err(exception) = called {
                    progress.cancel();
                    break Some(exception);
                }
            };
            drop(waiting);
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            raised.map_or(outcome, |exception| Err(exception.into()))
        })
    })
}
