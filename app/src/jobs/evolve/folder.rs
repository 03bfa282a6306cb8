//! A search's folder: the checkpoint, the winner and the result.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use warpsweep::{Evolution, Search};

use crate::jobs::Untagged;
use crate::output::table::json;
use crate::output::{InUse, check_writable, write_whole};
use crate::{Caller, Failure, Mention, Outcome, Result, input, message};

pub struct SearchFolder {
    checkpoint: PathBuf,
    winner: PathBuf,
    result: PathBuf,
    /// It keeps other searches out, and ends with the process, however that ends.
    _lock: File,
}

impl SearchFolder {
    /// Makes the folder. What another search left there is never replaced.
    pub fn open(path: &Path, resume: bool, in_use: &mut InUse) -> Result<Self> {
        let files = ["checkpoint.json", "best.dsl", "result.json"].map(|name| path.join(name));
        let out = |path: &Path| Mention::given("out", path.display());
        if path.exists() && !path.is_dir() {
            return Err(input!(out(path), ": expected a folder, found a file"));
        }
        in_use.claim(out(path), path)?;
        let failed = |cause| Failure::writing(path, &cause);
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::create(path.join(".lock")))
            .map_err(failed)?;
        lock.try_lock().map_err(|why| match why {
            TryLockError::WouldBlock => input!(
                out(path),
                " is in use by another search; wait for it, or choose another folder"
            ),
            TryLockError::Error(cause) => failed(cause),
        })?;
        let has_checkpoint = files[0].exists();
        for file in &files {
            in_use.claim(out(file), file)?;
            if file.exists() && !(resume && has_checkpoint) {
                let go_on =
                    || message!("pass ", Mention::switch("resume"), " to go on with it, or ");
                let (file, or) = (file.display(), has_checkpoint.then(go_on));
                return Err(input!(
                    "{file} is from an earlier search; ",
                    or,
                    "choose another folder"
                ));
            }
            check_writable(file)?;
        }
        let [checkpoint, winner, result] = files;
        Ok(Self { checkpoint, winner, result, _lock: lock })
    }

    /// A search that was killed in its first generation has left no checkpoint, and starts again.
    pub fn resume(&self, caller: &dyn Caller, search: &mut Search) -> Result {
        if self.checkpoint.exists() {
            search.resume(&self.checkpoint)?;
            caller.log(format!("note: resuming after generation {}", search.generations().len()));
        } else {
            caller.log("note: there is no checkpoint yet, so the search starts afresh");
        }
        search.shown_after = search.shown_after.or_else(|| self.generations_of_result());
        match (search.shown_after, search.generations().len()) {
            (Some(shown), done) if shown >= done && search.is_done() => {
                caller.note(
                    "this search has shown its holdout before; this is the same result again",
                );
            }
            (Some(_), _) => {
                caller.warn("this search has had its holdout; a further look is no fresh test")
            }
            (None, _) => {}
        }
        Ok(())
    }

    /// A checkpoint of 0.1 does not say that the holdout was shown, but a result beside it does.
    fn generations_of_result(&self) -> Option<usize> {
        let result = serde_json::from_slice::<serde_json::Value>(&fs::read(&self.result).ok()?);
        Some(
            result
                .ok()
                .and_then(|result| result["generations"].as_array().map(Vec::len))
                .unwrap_or(0),
        )
    }

    pub fn finish(&self, search: Search) -> warpsweep::Result<Evolution> {
        search.finish_and_save(&self.checkpoint)
    }

    pub fn save(&self, search: &Search) -> Result {
        Ok(search.save(&self.checkpoint)?)
    }

    pub fn keep(&self, caller: &dyn Caller, outcome: &dyn Outcome) -> Result {
        let winner = outcome.backtest().map_or("", |backtest| backtest.strategy.source());
        write_whole(&self.winner, winner.as_bytes())?;
        Ok(data::write_atomically(&self.result, |file| {
            json::write(&mut *file, &Untagged(outcome.result(caller))).and_then(|()| writeln!(file))
        })?)
    }
}
