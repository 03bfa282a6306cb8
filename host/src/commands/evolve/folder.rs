//! `--out DIR`: the checkpoint, the winner and the result.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use warpsweep::{Search, Strategy};

use crate::console;
use crate::failure::{Failure, Result, input};
use crate::output::{file, json};

pub struct Folder {
    checkpoint: PathBuf,
    winner: PathBuf,
    result: PathBuf,
}

impl Folder {
    /// Makes the folder. What another search left there is never replaced.
    pub fn open(path: &Path, resume: bool, inputs: &[Option<&Path>]) -> Result<Self> {
        let files = ["checkpoint.json", "best.dsl", "result.json"].map(|name| path.join(name));
        if path.exists() && !path.is_dir() {
            return Err(input!("--out {}: expected a folder, found a file", path.display()));
        }
        fs::create_dir_all(path).map_err(|cause| Failure::writing(path, &cause))?;
        let (inputs, has_checkpoint) =
            (inputs.iter().copied().flatten().collect::<Vec<_>>(), files[0].exists());
        for file in &files {
            file::refuse_overwrite("--out", file, &inputs)?;
            if file.exists() && !(resume && has_checkpoint) {
                let or = if has_checkpoint { "add --resume to go on with it, or " } else { "" };
                let file = file.display();
                return Err(input!("{file} is from an earlier search; {or}choose another folder"));
            }
            file::check_writable(file)?;
        }
        let [checkpoint, winner, result] = files;
        Ok(Self { checkpoint, winner, result })
    }

    /// A search that was killed in its first generation has left no checkpoint, and starts again.
    pub fn resume(&self, search: &mut Search) -> Result {
        if !self.checkpoint.exists() {
            let name = self.checkpoint.display();
            console::note(format_args!("there is no {name} yet, so the search starts afresh"));
            return Ok(());
        }
        search.resume(&self.checkpoint)?;
        console::note(format_args!("resuming after generation {}", search.generations().len()));
        if self.result.exists() && !search.is_done() {
            console::warn("this search has had its holdout; each further look weakens that test");
        }
        Ok(())
    }

    pub fn save(&self, search: &Search) -> Result {
        Ok(search.save(&self.checkpoint)?)
    }

    pub fn keep(&self, winner: &Strategy, result: &impl Serialize) -> Result {
        let mut text = Vec::new();
        json::write(&mut text, result).expect("writing to memory cannot fail");
        text.push(b'\n');
        file::write_whole(&self.winner, winner.source().as_bytes())?;
        file::write_whole(&self.result, &text)
    }
}
