//! Writing a table as CSV, JSON or Parquet, some rows at a time.

use std::io::{self, Write};
use std::path::Path;

use data::AtomicFile;
use rayon::prelude::*;

use super::{Cell, Column, csv, json};

/// One thread formats about this many cells at a time.
const CELLS_A_PIECE: usize = 32_768;
/// Pieces that are formatted at once for each thread, which bounds the text held in memory.
const PIECES_A_THREAD: usize = 4;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Csv,
    Json,
    Parquet,
}

impl Format {
    /// The format that a name asks for, or why it is refused.
    pub fn of(path: &Path) -> Result<Self, String> {
        let extension = path.extension().map(|text| text.to_string_lossy().to_lowercase());
        match extension.as_deref() {
            // With no extension it may well be a pipe, such as /dev/stdout.
            Some("csv") | None => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            Some("parquet" | "pq") => Ok(Self::Parquet),
            Some(other) => {
                Err(format!("expected a name that ends in .csv, .json or .parquet, found .{other}"))
            }
        }
    }
}

pub struct Writer(Body);

enum Body {
    Text(TextFile),
    Parquet(Box<super::parquet::Writer>),
}

impl Writer {
    /// JSON rows have a key for each of `groups`, even one with no columns.
    pub fn new(
        mut file: AtomicFile,
        format: Format,
        columns: &[Column],
        groups: &[&str],
    ) -> io::Result<Self> {
        let mut start = Vec::new();
        let layout = match format {
            Format::Csv => {
                csv::header(&mut start, columns);
                Layout::Csv
            }
            Format::Json => {
                start.push(b'[');
                Layout::Json(json::Template::new(columns, groups))
            }
            Format::Parquet => {
                return Ok(Self(Body::Parquet(super::parquet::Writer::new(file, columns)?.into())));
            }
        };
        file.write_all(&start)?;
        let text = TextFile { file, layout, width: columns.len(), rows: 0, pieces: Vec::new() };
        Ok(Self(Body::Text(text)))
    }

    /// Appends `count` rows. Text is formatted in parallel in the caller's thread pool.
    pub fn append<'a, C>(&mut self, count: usize, row: impl Fn(usize) -> C + Sync) -> io::Result<()>
    where
        C: IntoIterator<Item = Cell<'a>>,
    {
        match &mut self.0 {
            Body::Text(text) => text.append(count, row),
            Body::Parquet(writer) => writer.append(count, row),
        }
    }

    /// Ends the table, and gives the file back to be committed.
    pub fn finish(self) -> io::Result<AtomicFile> {
        let mut file = match self.0 {
            Body::Text(text) => text.finish()?,
            Body::Parquet(writer) => writer.finish()?,
        };
        file.flush().map(|()| file)
    }
}

enum Layout {
    Csv,
    Json(json::Template),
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
                let indices = (start + number * piece_rows..count).take(piece_rows);
                match &*layout {
                    Layout::Csv => csv::lines(&mut out, indices.map(&row)),
                    Layout::Json(template) => indices.for_each(|index| {
                        out.extend_from_slice(if *written + index > 0 { b",\n" } else { b"\n" });
                        template.row(&mut out, row(index).into_iter());
                    }),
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
    use super::super::Kind;
    use super::*;

    fn written(name: &str, columns: &[Column], appends: &[usize]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        let (draft, format) = (AtomicFile::create(&path).unwrap(), Format::of(&path).unwrap());
        let mut file = Writer::new(draft, format, columns, &["params"]).unwrap();
        for &count in appends {
            file.append(count, |row| vec![Cell::Whole(row as u64); columns.len()]).unwrap();
        }
        file.finish().unwrap().commit().unwrap();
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
