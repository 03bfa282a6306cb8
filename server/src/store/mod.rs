//! All that the server keeps on disk: strategies, uploaded bars and the history.

mod files;
mod folder;
mod history;
mod strategies;

use std::path::PathBuf;

pub use files::{DataFile, Files, Stamp};
pub use history::{Entry, History, Kept, Record};
pub use strategies::{Saved, Strategies, StrategyFile};

use crate::fault::{Result, fault};
use folder::Folder;

pub struct Store {
    pub home: PathBuf,
    pub strategies: Strategies,
    pub files: Files,
    pub history: History,
}

impl Store {
    /// Under `WARPSWEEP_HOME`, or else in the user's data folder, which unlike a cache is not wiped.
    pub fn open(given: &[PathBuf]) -> Result<Self> {
        let home = std::env::var_os("WARPSWEEP_HOME").filter(|home| !home.is_empty());
        let home = (home.map(PathBuf::from))
            .or_else(|| Some(dirs::data_dir()?.join("warpsweep")))
            .ok_or_else(|| {
                fault!(Input, "this user has no data folder; set WARPSWEEP_HOME to one")
            })?;
        Ok(Self {
            strategies: Strategies(Folder::open(home.join("strategies"))?),
            files: Files::new(Folder::open(home.join("data"))?, given)?,
            history: History::open(&home.join("history.sqlite"))?,
            home,
        })
    }
}
