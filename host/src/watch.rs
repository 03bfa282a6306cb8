//! The progress bar and Ctrl-C.

use std::ops::Range;
use std::process;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{LazyLock, Once};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use warpsweep::Progress;

use crate::console;

/// Work that ends sooner than this never shows a bar.
const REDRAW: Duration = Duration::from_millis(100);
/// A bar counts whole steps, and cannot tell the time left until it has moved by one.
const STEPS: u64 = 1 << 40;

/// That of the program's one job.
pub fn progress() -> Progress {
    static PROGRESS: LazyLock<Progress> = LazyLock::new(Progress::default);
    PROGRESS.clone()
}

/// From now on Ctrl-C or SIGTERM cancels the [`progress`], and a second one ends the program.
pub fn catch_interrupts() {
    static CAUGHT: Once = Once::new();
    let cancel = || if progress().is_cancelled() { process::exit(1) } else { progress().cancel() };
    CAUGHT.call_once(|| {
        if let Err(error) = ctrlc::set_handler(cancel) {
            console::warn(format_args!("Ctrl-C will not keep finished work: {error}"));
        }
        #[cfg(unix)]
        interrupt_on_sigterm();
    });
}

/// `ctrlc` would catch SIGHUP along with it, and so undo `nohup`.
#[cfg(unix)]
fn interrupt_on_sigterm() {
    extern "C" fn interrupt(_: libc::c_int) {
        // SAFETY: `raise` may be called in a signal handler.
        unsafe { libc::raise(libc::SIGINT) };
    }
    // SAFETY: the handler has the signature that `signal` expects, and nothing else handles SIGTERM.
    unsafe { libc::signal(libc::SIGTERM, interrupt as *const () as libc::sighandler_t) };
}

/// It shows only if standard error is a terminal.
pub fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(STEPS).with_style(style)
}

/// Follows the [`progress`] until it is dropped.
pub struct Bar(Option<(Sender<()>, JoinHandle<()>)>);

impl Bar {
    /// It is empty at the first of these counts of rows, and full at the second.
    pub fn start(label: &str, rows: Range<f64>) -> Option<Self> {
        let share = move || (progress().rows() - rows.start) / (rows.end - rows.start);
        let position = move || (share() * STEPS as f64) as u64;
        let bar = bar("{msg} {wide_bar} {percent:>3}%  {eta} left");
        if bar.is_hidden() {
            return None;
        }
        let bar = bar.with_message(label.to_owned()).with_position(position());
        let (working, ended) = mpsc::channel();
        let drawing = thread::spawn(move || {
            while ended.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                bar.set_position(position());
            }
            bar.finish_and_clear();
        });
        Some(Self(Some((working, drawing))))
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((working, drawing)) = self.0.take() {
            drop(working);
            let _ = drawing.join();
        }
    }
}

/// Does `work`, which adds `rows` to the progress, under a bar.
pub fn with_bar<T>(label: &str, rows: f64, work: impl FnOnce() -> T) -> T {
    let before = progress().rows();
    let _bar = Bar::start(label, before..before + rows);
    work()
}
