//! The progress bar and Ctrl-C.

use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{process, thread};

use indicatif::{ProgressBar, ProgressStyle};
use warpsweep::Progress;

use crate::console;

/// Work that ends sooner than this never shows a bar.
const REDRAW: Duration = Duration::from_millis(100);
/// A bar counts whole steps, and cannot tell the time left until it has moved by one.
const STEPS: u64 = 1 << 40;

/// The handle that Ctrl-C cancels from now on. A second Ctrl-C ends the program.
pub fn interruptible() -> Progress {
    static PROGRESS: OnceLock<Progress> = OnceLock::new();
    let install = || {
        let progress = Progress::default();
        let handle = progress.clone();
        let installed = ctrlc::set_handler(move || {
            if handle.is_cancelled() {
                process::exit(1);
            }
            handle.cancel();
        });
        if let Err(error) = installed {
            console::warn(format_args!("Ctrl-C will not keep finished work: {error}"));
        }
        progress
    };
    PROGRESS.get_or_init(install).clone()
}

/// Does `work`, which adds `rows` to `progress`, under a bar if standard error is a terminal.
pub fn with_bar<T>(label: &str, progress: &Progress, rows: f64, work: impl FnOnce() -> T) -> T {
    let bar = ProgressBar::new(STEPS);
    if bar.is_hidden() {
        return work();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {eta} left");
    let bar = bar.with_style(style.expect("the template is valid")).with_message(label.to_owned());
    let before = progress.rows();
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                bar.set_position(((progress.rows() - before) / rows * STEPS as f64) as u64);
            }
            bar.finish_and_clear();
        });
        let _working = working;
        work()
    })
}
