//! Result files: the choice of format, and writing them whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use warpsweep::support::AtomicFile;

use super::table::{Cell, Column};
use super::{csv, json, parquet};
use crate::failure::{Failure, Result, input};

/// One thread formats about this many cells at a time.
const CELLS_A_PIECE: usize = 32_768;
/// Pieces that are formatted at once for each thread, which bounds the text held in memory.
const PIECES_A_THREAD: usize = 4;

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Json,
    Parquet,
}

impl Format {
    fn of(flag: &str, path: &Path) -> Result<Self> {
        let extension = path.extension().map(|text| text.to_string_lossy().to_lowercase());
        match extension.as_deref() {
            // With no extension it may well be a pipe, such as /dev/stdout.
            Some("csv") | None => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            Some("parquet" | "pq") => Ok(Self::Parquet),
            Some(other) => Err(input!(
                "{flag} {}: expected a name that ends in .csv, .json or .parquet, found .{other}",
                path.display()
            )),
        }
    }
}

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
        let format = Format::of(flag, path)?;
        check_writable(path)?;
        Ok(Self { path: path.into(), format })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Starts a draft. JSON rows have a key for each of `groups`, even one with no columns.
    pub fn create(&self, columns: &[Column], groups: &[&str]) -> Result<TableFile> {
        let (mut file, path) = (AtomicFile::create(&self.path)?, self.path.clone());
        let mut start = Vec::new();
        let layout = match self.format {
            Format::Csv => {
                csv::header(&mut start, columns);
                Layout::Csv
            }
            Format::Json => {
                start.push(b'[');
                Layout::Json(json::Template::new(columns, groups))
            }
            Format::Parquet => {
                let writer = parquet::Writer::new(file, columns)
                    .map_err(|cause| Failure::writing(&path, &cause))?;
                return Ok(TableFile { path, body: Body::Parquet(Box::new(writer)) });
            }
        };
        file.write_all(&start).map_err(|cause| Failure::writing(&path, &cause))?;
        let text = TextFile { file, layout, width: columns.len(), rows: 0, pieces: Vec::new() };
        Ok(TableFile { path, body: Body::Text(text) })
    }
}

/// Refuses a path that cannot be written.
pub fn check_writable(path: &Path) -> Result {
    // Opening and closing a pipe would tell its reader that the output had ended.
    if !path.exists() || path.is_file() || path.is_dir() {
        AtomicFile::create(path)?;
    }
    Ok(())
}

/// Writes a small file whole, or not at all.
pub fn write_whole(path: &Path, content: &[u8]) -> Result {
    let mut file = AtomicFile::create(path)?;
    file.write_all(content).map_err(|cause| Failure::writing(path, &cause))?;
    Ok(file.commit()?)
}

/// Refuses a path that is one of `taken`.
pub fn refuse_overwrite(flag: &str, path: &Path, taken: &[&Path]) -> Result {
    if let Some(other) = taken.iter().find(|other| same_file(path, other)) {
        return Err(input!(
            "{flag} {} would overwrite {}, which this command also uses; choose another name",
            path.display(),
            other.display()
        ));
    }
    Ok(())
}

/// Whether two paths name one file, by any link, or would once it exists.
fn same_file(a: &Path, b: &Path) -> bool {
    let planned = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    if a.exists() {
        a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
    } else {
        planned(a).is_some_and(|a| Some(a) == planned(b))
    }
}

enum Layout {
    Csv,
    Json(json::Template),
}

/// A result file that takes its name only on [`commit`](Self::commit).
pub struct TableFile {
    path: PathBuf,
    body: Body,
}

enum Body {
    Text(TextFile),
    Parquet(Box<parquet::Writer>),
}

impl TableFile {
    /// Appends `count` rows. Text is formatted in parallel in the caller's thread pool.
    pub fn append<'a, C>(&mut self, count: usize, row: impl Fn(usize) -> C + Sync) -> Result
    where
        C: IntoIterator<Item = Cell<'a>>,
    {
        let appended = match &mut self.body {
            Body::Text(text) => text.append(count, row),
            Body::Parquet(writer) => writer.append(count, row),
        };
        appended.map_err(|cause| Failure::writing(&self.path, &cause))
    }

    pub fn commit(self) -> Result {
        let ended = match self.body {
            Body::Text(text) => text.finish(),
            Body::Parquet(writer) => writer.finish(),
        };
        let flushed = ended.and_then(|mut file| file.flush().map(|()| file));
        Ok(flushed.map_err(|cause| Failure::writing(&self.path, &cause))?.commit()?)
    }
}

struct TextFile {
    file: AtomicFile,
    layout: Layout,
    width: usize,
    rows: usize,
    /// Kept between calls for their capacity.
    pieces: Vec<Vec<u8>>,
}

impl TextFile {
    fn append<'a, C>(&mut self, count: usize, row: impl Fn(usize) -> C + Sync) -> io::Result<()>
    where
        C: IntoIterator<Item = Cell<'a>>,
    {
        let Self { file, layout, width, rows: written, pieces } = self;
        let piece_rows = (CELLS_A_PIECE / *width).max(1);
        pieces.resize(rayon::current_num_threads() * PIECES_A_THREAD, Vec::new());
        for start in (0..count).step_by(piece_rows * pieces.len()) {
            pieces.par_iter_mut().enumerate().for_each(|(number, piece)| {
                // Neighbouring vectors share a cache line, which every push would fight over.
                let mut out = std::mem::take(piece);
                out.clear();
                for index in (start + number * piece_rows..count).take(piece_rows) {
                    let cells = row(index).into_iter();
                    match &*layout {
                        Layout::Csv => csv::line(&mut out, cells),
                        Layout::Json(template) => {
                            out.extend_from_slice(if *written + index > 0 {
                                b",\n"
                            } else {
                                b"\n"
                            });
                            template.row(&mut out, cells);
                        }
                    }
                }
                *piece = out;
            });
            for piece in &*pieces {
                file.write_all(piece)?;
            }
        }
        *written += count;
        Ok(())
    }

    fn finish(mut self) -> io::Result<AtomicFile> {
        let end: &[u8] = match self.layout {
            Layout::Csv => b"",
            Layout::Json(_) => b"\n]\n",
        };
        self.file.write_all(end).map(|()| self.file)
    }
}

#[cfg(test)]
mod tests {
    use super::super::table::Kind;
    use super::*;

    fn written(name: &str, columns: &[Column], appends: &[usize]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        let destination = Destination::check("--out", &path, &[]).unwrap();
        let mut file = destination.create(columns, &["params"]).unwrap();
        for &count in appends {
            file.append(count, |row| vec![Cell::Whole(row as u64); columns.len()]).unwrap();
        }
        file.commit().unwrap();
        std::fs::read_to_string(path).unwrap()
    }

    #[test]
    fn rows_keep_their_order_across_pieces_and_calls() {
        let count = CELLS_A_PIECE * PIECES_A_THREAD * rayon::current_num_threads() + 7;
        let text = written("a.csv", &[Column::new("n", Kind::Whole)], &[count, 0, 2]);
        assert!(
            text.lines()
                .skip(1)
                .map(|line| line.parse::<usize>().unwrap())
                .eq((0..count).chain(0..2))
        );
    }

    #[test]
    fn json_nests_groups_and_keeps_empty_ones() {
        let column = |name, group| Column::new(name, Kind::Whole).in_group(group);
        let columns = [column("a", "params"), column("b", "metrics"), column("c", "metrics")];
        let row = r#"{"params":{"a":0},"metrics":{"b":0,"c":0}}"#;
        assert_eq!(written("a.json", &columns, &[1, 1]), format!("[\n{row},\n{row}\n]\n"));
        assert_eq!(
            written("a.json", &columns[2..], &[1]),
            "[\n{\"params\":{},\"metrics\":{\"c\":0}}\n]\n"
        );
        assert_eq!(written("a.json", &columns, &[]), "[\n]\n");
    }
}
