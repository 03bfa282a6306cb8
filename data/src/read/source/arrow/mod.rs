//! Parquet, and Arrow's own files (Feather).

mod cells;
mod feather;
mod period;

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Compression;

use self::cells::{Getter, getter, other};
use self::period::Period;
use super::Collector;
use crate::Result;
use crate::bars::check_room;
use crate::error::input;
use crate::read::cell::{Cell, Dialect, Row};
use crate::unwind::catch_panic;

const BATCH_CELLS: usize = 1 << 17;
const PARQUET: &str = "Parquet";
const FEATHER: &str = "Feather";

/// Every column of a file, and batches of those that are read.
type Batches = (SchemaRef, Box<dyn RecordBatchReader>);

struct BatchRow<'a, 'b> {
    columns: &'b [Getter<'a>],
    row: usize,
}

impl Row for BatchRow<'_, '_> {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.columns.get(column).map_or(Cell::Empty, |get| get(self.row))
    }
}

impl Collector<'_> {
    pub(super) fn columnar(&mut self, content: Bytes) -> Result<()> {
        let (format, (schema, mut batches)) = match content.starts_with(b"PAR1") {
            true => (PARQUET, self.parquet(content)?),
            false => (FEATHER, self.feather(content)?),
        };
        let zones = schema.fields().iter().map(|field| match field.data_type() {
            DataType::Timestamp(_, Some(zone)) => zone.parse().ok(),
            _ => None,
        });
        let dialect = Dialect { zones: zones.collect(), ..Dialect::typed(format, true) };
        let mut reader = self.reader(dialect);
        let names: Vec<_> =
            schema.fields().iter().map(|field| Cell::from_text(field.name().as_bytes())).collect();
        reader.push(0, &names)?;
        let mut count = 0;
        while let Some(batch) = catch_panic(format, || batches.next().transpose())? {
            if batch.num_rows() > self.options.row_limit() - count {
                return Err(self.options.too_many_rows());
            }
            let mut arrays = batch.columns().iter();
            let column = |field: &FieldRef| -> Getter<'_> {
                let array = (format == FEATHER || is_flat(field)).then(|| arrays.next()).flatten();
                let get = array.map_or_else(other, |array| getter(array));
                match Period::of(field) {
                    Some(period) => Box::new(move |row| period.start(get(row))),
                    None => get,
                }
            };
            let columns: Vec<_> = schema.fields().iter().map(column).collect();
            for row in 0..batch.num_rows() {
                count += 1;
                reader.push(count as u32, &BatchRow { columns: &columns, row })?;
            }
        }
        self.collect(reader)
    }

    fn feather(&mut self, content: Bytes) -> Result<Batches> {
        let size = feather::unpacked_size(&content);
        self.unpacked.add(size)?;
        check_room(size, "its columns; save fewer of them")?;
        let batches: Box<dyn RecordBatchReader> = if content.starts_with(feather::FILE_MARK) {
            Box::new(catch_panic(FEATHER, || FileReader::try_new(Cursor::new(content), None))?)
        } else {
            Box::new(catch_panic(FEATHER, || StreamReader::try_new(Cursor::new(content), None))?)
        };
        Ok((batches.schema(), batches))
    }

    fn parquet(&mut self, content: Bytes) -> Result<Batches> {
        let stored =
            catch_panic(PARQUET, || ArrowReaderMetadata::load(&content, Default::default()))?;
        let (metadata, schema) = (stored.metadata(), stored.schema());
        if metadata.file_metadata().num_rows() > self.options.row_limit() as i64 {
            return Err(self.options.too_many_rows());
        }
        for column in metadata.row_groups().iter().flat_map(|group| group.columns()) {
            if matches!(column.compression(), Compression::BROTLI(_)) {
                return Err(input!(
                    "it is compressed with Brotli; save it with Snappy or Zstandard"
                ));
            }
            let size = column.uncompressed_size().max(column.num_values().saturating_mul(4));
            self.unpacked.add(size.max(0) as usize)?;
        }
        let viewed = Arc::new(Schema::new(schema.fields().iter().map(as_view).collect::<Vec<_>>()));
        let flat = (0..schema.fields().len()).filter(|&at| is_flat(&schema.fields()[at]));
        let batches = catch_panic(PARQUET, || {
            let options = ArrowReaderOptions::new().with_schema(viewed);
            let metadata = ArrowReaderMetadata::try_new(metadata.clone(), options)?;
            ParquetRecordBatchReaderBuilder::new_with_metadata(content, metadata)
                .with_projection(ProjectionMask::roots(stored.parquet_schema(), flat))
                .with_batch_size(BATCH_CELLS / schema.fields().len().max(1) + 1)
                .build()
        })?;
        Ok((schema.clone(), Box::new(batches)))
    }
}

/// No other column of Parquet holds bars, so none is decoded.
fn is_flat(field: &FieldRef) -> bool {
    !field.data_type().is_nested() && !matches!(field.data_type(), DataType::FixedSizeBinary(_))
}

/// Text as views, so that a value which many rows share is not copied for each.
fn as_view(field: &FieldRef) -> FieldRef {
    let view = match field.data_type() {
        DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
        _ => return field.clone(),
    };
    Arc::new((**field).clone().with_data_type(view))
}
