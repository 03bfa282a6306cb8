//! A search's folder: the checkpoint, the winner and the result.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::outputs::{check_writable, refuse_overwrite};
use super::table::json;
use super::{SearchJson, write_atomically};
use crate::error::{Result, input};
use crate::{Search, Strategy};

pub struct SearchFolder {
    checkpoint: PathBuf,
    winner: PathBuf,
    result: PathBuf,
}

impl SearchFolder {
    /// Makes the folder. What another search left there is never replaced.
    pub fn open(path: &Path, resume: bool, inputs: &[&Path]) -> Result<Self> {
        let files = ["checkpoint.json", "best.dsl", "result.json"].map(|name| path.join(name));
        if path.exists() && !path.is_dir() {
            return Err(input!("--out {}: expected a folder, found a file", path.display()));
        }
        fs::create_dir_all(path).map_err(|cause| data::Error::io("write", path, &cause))?;
        let has_checkpoint = files[0].exists();
        for file in &files {
            refuse_overwrite("--out", file, inputs)?;
            if file.exists() && !(resume && has_checkpoint) {
                let or = if has_checkpoint { "add --resume to go on with it, or " } else { "" };
                let file = file.display();
                return Err(input!("{file} is from an earlier search; {or}choose another folder"));
            }
            check_writable(file)?;
        }
        let [checkpoint, winner, result] = files;
        Ok(Self { checkpoint, winner, result })
    }

    /// Whether there was a checkpoint to go on from. A search that was killed in its first
    /// generation has left none, and starts again.
    pub fn resume(&self, search: &mut Search) -> Result<bool> {
        self.checkpoint
            .exists()
            .then(|| search.resume(&self.checkpoint))
            .transpose()
            .map(|done| done.is_some())
    }

    /// What to say of a search that goes on after it has ended once.
    pub fn warning(&self, search: &Search) -> Option<&'static str> {
        (self.result.exists() && !search.is_done())
            .then_some("this search has had its holdout; each further look weakens that test")
    }

    pub fn save(&self, search: &Search) -> Result<()> {
        search.save(&self.checkpoint)
    }

    pub fn keep(&self, winner: &Strategy, result: &SearchJson) -> Result<()> {
        write_atomically(&self.winner, |file| file.write_all(winner.source().as_bytes()))?;
        Ok(write_atomically(&self.result, |file| {
            json::write(&mut *file, result).and_then(|()| writeln!(file))
        })?)
    }
}
