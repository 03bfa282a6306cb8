//! The bars that a client can name: those given at the start, uploads, and fetched series.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use data::AtomicFile;
use dsl::words::clip;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::data::fetch::Cache;

use super::Folder;
use crate::fault::{Fault, Result, fault};

/// How far into a folder of bars a change is noticed.
const DEPTH: usize = 4;

pub struct Files {
    uploads: Folder,
    given: Vec<(String, PathBuf)>,
    pub cache: Cache,
}

#[derive(Serialize, ToSchema)]
pub struct DataFile {
    name: String,
    origin: Origin,
    bytes: u64,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Origin {
    Given,
    Upload,
    Fetched,
}

/// The size and the latest change of a file, or of all that a folder holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    fn of(path: &Path, depth: usize) -> Self {
        let Ok(found) = fs::metadata(path) else { return Self::default() };
        if !found.is_dir() {
            return Self(found.len(), found.modified().ok());
        }
        let entries = fs::read_dir(path).into_iter().flatten().flatten().filter(|_| depth > 0);
        let stamps = entries.map(|entry| Self::of(&entry.path(), depth - 1));
        stamps.fold(Self::default(), |all, one| Self(all.0 + one.0, all.1.max(one.1)))
    }
}

impl Files {
    pub(super) fn new(uploads: Folder, paths: &[PathBuf]) -> Result<Self> {
        let mut given: Vec<(String, PathBuf)> = Vec::new();
        for path in paths {
            let whole = fs::metadata(path).and_then(|_| std::path::absolute(path));
            let whole = whole.map_err(|cause| warpsweep::data::Error::io("read", path, &cause))?;
            let name =
                whole.file_name().unwrap_or(whole.as_os_str()).to_string_lossy().into_owned();
            if given.iter().any(|(taken, _)| *taken == name) {
                return Err(fault!(
                    Input,
                    "--data names two files that are called {name}; rename one"
                ));
            }
            given.push((name, whole));
        }
        Ok(Self { uploads, given, cache: Cache::at(None)? })
    }

    fn given(&self, name: &str) -> Option<&PathBuf> {
        self.given.iter().find(|(own, _)| own == name).map(|(_, path)| path)
    }

    pub fn list(&self) -> Result<Vec<DataFile>> {
        let file =
            |name, origin, path: &Path| DataFile { name, origin, bytes: Stamp::of(path, DEPTH).0 };
        let mut all: Vec<_> =
            self.given.iter().map(|(name, path)| file(name.clone(), Origin::Given, path)).collect();
        for (name, _) in self.uploads.list()? {
            let (path, hidden) = (self.uploads.path(&name, "")?, self.given(&name).is_some());
            all.extend((!hidden).then(|| file(name, Origin::Upload, &path)));
        }
        for series in self.cache.series()? {
            all.push(file(series.to_string(), Origin::Fetched, &self.cache.folder(&series)));
        }
        Ok(all)
    }

    /// What the library reads for this name.
    pub fn find(&self, name: &str) -> Result<(PathBuf, Stamp)> {
        let upload = || self.uploads.path(name, "").ok().filter(|path| path.exists());
        if let Some(path) = self.given(name).cloned().or_else(upload) {
            let stamp = Stamp::of(&path, DEPTH);
            return Ok((path, stamp));
        }
        let series = self.cache.series()?.into_iter().find(|series| series.to_string() == name);
        let series =
            series.ok_or_else(|| fault!(NotFound, "there are no bars called `{}`", clip(name)))?;
        Ok((name.into(), Stamp::of(&self.cache.folder(&series), DEPTH)))
    }

    fn free_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.uploads.path(name, "")?;
        if self.given(name).is_some() || fs::symlink_metadata(&path).is_ok() {
            return Err(fault!(Conflict, "there are bars called `{name}` already"));
        }
        Ok(path)
    }

    /// The draft of an upload, which [`keep`](Self::keep) gives its name.
    pub fn begin(&self, name: &str) -> Result<AtomicFile> {
        Ok(AtomicFile::create(self.free_path(name)?)?)
    }

    pub fn keep(&self, name: String, draft: AtomicFile) -> Result<DataFile> {
        let _turn = self.uploads.turn()?;
        let path = self.free_path(&name)?;
        draft.commit()?;
        Ok(DataFile { name, origin: Origin::Upload, bytes: Stamp::of(&path, 0).0 })
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        let (path, _turn) = (self.uploads.path(name, "")?, self.uploads.turn()?);
        if self.given(name).is_some() || !path.is_file() {
            return Err(fault!(
                NotFound,
                "there is no upload `{name}`; only uploads can be deleted"
            ));
        }
        fs::remove_file(&path).map_err(|cause| Fault::io("delete", &path, &cause))
    }
}
