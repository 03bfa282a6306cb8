//! Result files: the choice of format, and writing them whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use warpsweep::support::AtomicFile;
pub use warpsweep::support::outputs::{check_writable, refuse_overwrite};

use super::table::{Cell, Column, Format, Writer};
use crate::failure::{Failure, Result, input};

/// A place for a result, checked before the work so that a slip costs no time.
pub struct Destination {
    path: PathBuf,
    format: Format,
}

impl Destination {
    /// [`check`](Self::check), for a flag that may be absent and inputs that may be no files.
    pub fn wanted(
        flag: &str,
        path: Option<&Path>,
        taken: &[Option<&Path>],
    ) -> Result<Option<Self>> {
        let taken: Vec<_> = taken.iter().copied().flatten().collect();
        path.map(|path| Self::check(flag, path, &taken)).transpose()
    }

    /// Refuses an unknown format, a path that cannot be written, and any of `taken`.
    pub fn check(flag: &str, path: &Path, taken: &[&Path]) -> Result<Self> {
        refuse_overwrite(flag, path, taken)?;
        let format = Format::of(path).map_err(|why| input!("{flag} {}: {why}", path.display()))?;
        check_writable(path)?;
        Ok(Self { path: path.into(), format })
    }

    pub fn path(&self) -> &Path {
        &self.path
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
