//! Writing Parquet, a batch of rows at a time.

use std::io::{self, Write};
use std::sync::Arc;

use ::parquet::arrow::ArrowWriter;
use ::parquet::basic::Compression;
use ::parquet::errors::ParquetError;
use ::parquet::file::metadata::KeyValue;
use ::parquet::file::properties::WriterProperties;
use arrow_array::{
    ArrayRef, BooleanArray, Float32Array, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use arrow_schema::{Field, Schema};

/// Every file says which version of the layout it has, under this key.
const VERSION: (&str, &str) = ("warpsweep.version", "1");
/// Bounds the rows that a writer holds in memory, by their cells.
const CELLS_A_GROUP: usize = 1 << 23;

/// The writer has buffers for each column, however few the rows.
const MOST_COLUMNS: usize = 16_384;
/// A dictionary is by far the largest of them.
const MOST_DICTIONARIES: usize = 1_024;

pub fn check_parquet_width(columns: usize) -> io::Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    let fault = format!(
        "{columns} columns are past the limit of {MOST_COLUMNS} for Parquet; write fewer, or a .csv file"
    );
    Err(io::Error::new(io::ErrorKind::InvalidInput, fault))
}

/// One column of a batch, with `None` where a value is absent.
#[derive(Debug, Clone)]
pub enum Values {
    F32(Vec<Option<f32>>),
    F64(Vec<Option<f64>>),
    Whole(Vec<Option<i64>>),
    Bool(Vec<Option<bool>>),
    /// Microseconds since 1970, in UTC.
    Time(Vec<Option<i64>>),
    Text(Vec<Option<String>>),
}

impl Values {
    pub fn push_absent(&mut self) {
        match self {
            Self::F32(values) => values.push(None),
            Self::F64(values) => values.push(None),
            Self::Whole(values) | Self::Time(values) => values.push(None),
            Self::Bool(values) => values.push(None),
            Self::Text(values) => values.push(None),
        }
    }

    fn into_array(self) -> ArrayRef {
        match self {
            Self::F32(values) => Arc::new(Float32Array::from(values)),
            Self::F64(values) => Arc::new(Float64Array::from(values)),
            Self::Whole(values) => Arc::new(Int64Array::from(values)),
            Self::Bool(values) => Arc::new(BooleanArray::from(values)),
            Self::Time(values) => {
                Arc::new(TimestampMicrosecondArray::from(values).with_timezone("UTC"))
            }
            Self::Text(values) => Arc::new(StringArray::from(values)),
        }
    }
}

/// A Parquet file in the making, compressed with Snappy, which every reader knows.
pub struct ParquetWriter<W: Write + Send> {
    writer: ArrowWriter<W>,
    schema: Arc<Schema>,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// Each column has a name, and values that show only its type.
    pub fn new<'a>(
        out: W,
        columns: impl IntoIterator<Item = (&'a str, &'a Values)>,
    ) -> io::Result<Self> {
        let field = |(name, values): (&str, &Values)| {
            Field::new(name, values.clone().into_array().data_type().clone(), true)
        };
        let schema = Arc::new(Schema::new(columns.into_iter().map(field).collect::<Vec<_>>()));
        let width = schema.fields().len();
        check_parquet_width(width)?;
        let group_rows = (CELLS_A_GROUP / width.max(1)).max(1_024);
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(width <= MOST_DICTIONARIES)
            .set_max_row_group_row_count(Some(group_rows))
            .build();
        let writer = ArrowWriter::try_new(out, schema.clone(), Some(properties)).map_err(to_io)?;
        let mut writer = Self { writer, schema };
        writer.label(VERSION.0, VERSION.1.into());
        Ok(writer)
    }

    /// Adds to the file's metadata.
    pub(crate) fn label(&mut self, key: &str, value: String) {
        self.writer.append_key_value_metadata(KeyValue::new(key.into(), value));
    }

    /// Appends rows, given as columns of one length with the types of the file's.
    pub fn append(&mut self, columns: impl IntoIterator<Item = Values>) -> io::Result<()> {
        let arrays = columns.into_iter().map(Values::into_array).collect();
        let batch = RecordBatch::try_new(self.schema.clone(), arrays).map_err(io::Error::other)?;
        self.writer.write(&batch).map_err(to_io)
    }

    /// Ends the file, which is not valid before.
    pub fn finish(self) -> io::Result<W> {
        self.writer.into_inner().map_err(to_io)
    }
}

/// Keeps the kind of a failure to write, which tells a closed pipe from a full disk.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}
