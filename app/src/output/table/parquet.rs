//! Rows as Parquet, which keeps each column's type.

use std::io;

use data::{AtomicFile, ParquetWriter, Values};

use super::{Cell, Column, Kind};

/// Rows are turned into columns about this many cells at a time.
const CELLS_A_BATCH: usize = 1 << 20;

pub struct Writer {
    writer: ParquetWriter<AtomicFile>,
    /// One for each column, to copy for a batch.
    empty: Vec<Values>,
}

impl Writer {
    pub fn new(file: AtomicFile, columns: &[Column]) -> io::Result<Self> {
        let empty = |column: &Column| match column.kind {
            Kind::F32 => Values::F32(Vec::new()),
            Kind::F64 => Values::F64(Vec::new()),
            Kind::Whole => Values::Whole(Vec::new()),
            Kind::Bool => Values::Bool(Vec::new()),
            Kind::Time => Values::Time(Vec::new()),
            Kind::Text => Values::Text(Vec::new()),
        };
        let empty: Vec<_> = columns.iter().map(empty).collect();
        let writer = ParquetWriter::new(
            file,
            columns.iter().map(|column| column.name.as_str()).zip(&empty),
        )?;
        Ok(Self { writer, empty })
    }

    pub fn append<'a, C>(&mut self, count: usize, row: impl Fn(usize) -> C) -> io::Result<()>
    where
        C: IntoIterator<Item = Cell<'a>>,
    {
        let batch_rows = (CELLS_A_BATCH / self.empty.len()).max(1);
        for start in (0..count).step_by(batch_rows) {
            let mut batch = self.empty.clone();
            for index in (start..count).take(batch_rows) {
                batch
                    .iter_mut()
                    .zip(row(index))
                    .try_for_each(|(values, cell)| push(values, cell))?;
            }
            self.writer.append(batch)?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<AtomicFile> {
        self.writer.finish()
    }
}

fn push(values: &mut Values, cell: Cell<'_>) -> io::Result<()> {
    match (values, cell) {
        (values, Cell::Absent) => values.push_absent(),
        (Values::F32(values), Cell::F32(value)) => values.push(Some(value)),
        (Values::F64(values), Cell::F64(value)) => values.push(Some(value)),
        (Values::Whole(values), Cell::Whole(value)) => values.push(value.try_into().ok()),
        (Values::Bool(values), Cell::Bool(value)) => values.push(Some(value)),
        (Values::Time(values), Cell::Time(value)) => values.push(Some(value)),
        (Values::Text(values), Cell::Text(value)) => values.push(Some(value.into())),
        (_, cell) => return Err(io::Error::other(format!("{cell:?} is not of its column's type"))),
    }
    Ok(())
}
