//! Result files: the choice of format, and writing them whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use data::AtomicFile;

use super::table::{Cell, Column, Format, Writer};
use super::{InUse, check_writable};
use crate::{Failure, Message, Result, input};

/// A place for a result, checked before the work so that a slip costs no time.
pub struct Destination {
    path: PathBuf,
    format: Format,
}

impl Destination {
    /// Refuses a path that is in use or cannot be written, and an unknown format.
    pub fn check(what: impl Into<Message>, path: &Path, in_use: &mut InUse) -> Result<Self> {
        let what = what.into();
        in_use.claim(what.clone(), path)?;
        Self::new(what, path)
    }

    /// For a path that has been claimed.
    pub fn new(what: impl Into<Message>, path: &Path) -> Result<Self> {
        let format = Format::of(path).map_err(|why| input!(what, ": {why}"))?;
        check_writable(path)?;
        Ok(Self { path: path.into(), format })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses more columns than the format takes.
    pub fn check_width(&self, columns: usize) -> Result {
        let Format::Parquet = self.format else { return Ok(()) };
        data::check_parquet_width(columns).map_err(|cause| Failure::writing(&self.path, &cause))
    }

    /// Starts a draft. JSON rows have a key for each of `groups`, even one with no columns.
    pub fn create(&self, columns: &[Column], groups: &[&str]) -> Result<TableFile> {
        let writer = Writer::new(AtomicFile::create(&self.path)?, self.format, columns, groups);
        let writer = writer.map_err(|cause| Failure::writing(&self.path, &cause))?;
        Ok(TableFile { path: self.path.clone(), writer })
    }
}

/// Writes a small file whole, or not at all.
pub fn write_whole(path: &Path, content: &[u8]) -> Result {
    let mut file = AtomicFile::create(path)?;
    file.write_all(content).map_err(|cause| Failure::writing(path, &cause))?;
    Ok(file.commit()?)
}

/// A result file that takes its name only on [`commit`](Self::commit).
pub struct TableFile {
    path: PathBuf,
    writer: Writer,
}

impl TableFile {
    /// Appends `count` rows. Text is formatted in parallel in the caller's thread pool.
    pub fn append<'a, C>(&mut self, count: usize, row: impl Fn(usize) -> C + Sync) -> Result
    where
        C: IntoIterator<Item = Cell<'a>>,
    {
        self.write(|writer| writer.append(count, row))
    }

    pub fn write(&mut self, rows: impl FnOnce(&mut Writer) -> io::Result<()>) -> Result {
        rows(&mut self.writer).map_err(|cause| Failure::writing(&self.path, &cause))
    }

    pub fn commit(self) -> Result {
        Ok(self.writer.finish().map_err(|cause| Failure::writing(&self.path, &cause))?.commit()?)
    }
}
