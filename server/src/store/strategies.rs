//! Strategies as plain `.dsl` files, which other programs may edit too.
//!
//! A change names the revision that it replaces, so nothing is overwritten unseen.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use data::write_atomically;
use dsl::limits::MAX_SOURCE_BYTES;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use warpsweep::Strategy;
use warpsweep::data::format_time;

use super::Folder;
use crate::fault::{Fault, Result, fault};

const ENDING: &str = ".dsl";

pub struct Strategies(pub(super) Folder);

#[derive(Serialize, ToSchema)]
pub struct StrategyFile {
    name: String,
    modified: String,
}

#[derive(Serialize, ToSchema)]
pub struct Saved {
    name: String,
    source: String,
    /// It changes whenever the text does.
    revision: String,
}

impl Saved {
    fn new(name: &str, source: String) -> Self {
        Self { name: name.into(), revision: format!("{:x}", Sha256::digest(&source)), source }
    }
}

impl Strategies {
    fn path(&self, name: &str) -> Result<PathBuf> {
        self.0.path(name, ENDING)
    }

    pub fn list(&self) -> Result<Vec<StrategyFile>> {
        let files = self.0.list()?.into_iter().filter(|(_, found)| found.is_file());
        let files = files.filter_map(|(name, found)| {
            let name = name.strip_suffix(ENDING).filter(|name| self.path(name).is_ok())?.into();
            let time = found.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
            let modified = format_time(time.unwrap_or_default().as_second() * 1_000_000);
            Some(StrategyFile { name, modified })
        });
        Ok(files.collect())
    }

    pub fn read(&self, name: &str) -> Result<Saved> {
        let path = self.path(name)?;
        if !path.is_file() {
            return Err(fault!(NotFound, "there is no strategy `{name}`"));
        }
        Ok(Saved::new(name, Strategy::read_source(&path)?))
    }

    /// `revision` is that of the file being replaced, or none for a new one.
    pub fn save(&self, name: &str, source: String, revision: Option<&str>) -> Result<Saved> {
        if source.len() > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES / 1024;
            return Err(fault!(
                Input,
                "the source is larger than {limit} KB, the limit for a strategy"
            ));
        }
        let (path, _turn) = (self.path(name)?, self.0.turn()?);
        match revision {
            None => check_free(name, &path)?,
            Some(revision) => self.check_unchanged(name, revision)?,
        }
        write_atomically(&path, |file| file.write_all(source.as_bytes()))?;
        Ok(Saved::new(name, source))
    }

    pub fn rename(&self, old: &str, new: &str) -> Result<Saved> {
        let (from, to, _turn) = (self.path(old)?, self.path(new)?, self.0.turn()?);
        let saved = self.read(old)?;
        // Where the file system ignores case, a change of case finds the file itself.
        let is_itself = old.to_lowercase() == new.to_lowercase()
            && same_file::is_same_file(&from, &to).unwrap_or(false);
        if !is_itself {
            check_free(new, &to)?;
        }
        fs::rename(&from, &to).map_err(|cause| Fault::io("rename", &from, &cause))?;
        Ok(Saved { name: new.into(), ..saved })
    }

    pub fn delete(&self, name: &str, revision: &str) -> Result<()> {
        let (path, _turn) = (self.path(name)?, self.0.turn()?);
        self.read(name)?;
        self.check_unchanged(name, revision)?;
        fs::remove_file(&path).map_err(|cause| Fault::io("delete", &path, &cause))
    }

    fn check_unchanged(&self, name: &str, revision: &str) -> Result<()> {
        if !self.path(name)?.exists() {
            return Err(fault!(
                Conflict,
                "`{name}` has been deleted or renamed since it was opened"
            ));
        }
        match self.read(name)?.revision == revision {
            true => Ok(()),
            false => Err(fault!(Conflict, "`{name}` has been changed since it was opened")),
        }
    }
}

fn check_free(name: &str, path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Ok(_) => Err(fault!(Conflict, "there is a strategy `{name}` already")),
        Err(_) => Ok(()),
    }
}
