//! One file of the cache: the bars of one of the archive's files, as plain Parquet.
//!
//! Its metadata names the series, the period and the source's SHA-256, and holds a checksum of
//! the values, since a flipped bit in a price would still be valid Parquet.

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, TimestampMicrosecondType};
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde::{Deserialize, Serialize};

use super::series::{Period, Series};
use crate::bars::STANDARD_NAMES;
use crate::error::input;
use crate::frame::Frame;
use crate::unwind::catch_panic;
use crate::{Column, Error, ParquetWriter, Result, Values, write_atomically};

pub const VERSION: u32 = 1;
const KEY: &str = "warpsweep.cache";

pub struct CacheFile {
    pub frame: Frame,
    /// Of the zip that it came from.
    pub sha256: String,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Metadata {
    version: u32,
    series: String,
    period: String,
    sha256: String,
    crc32: u32,
}

impl CacheFile {
    fn numbers(&self) -> impl Iterator<Item = (&str, &[f32])> {
        let Frame { prices, volume, columns, .. } = &self.frame;
        let standard = STANDARD_NAMES[1..].iter().copied().zip(prices.iter().chain(volume));
        let others = columns.iter().map(|column| (column.name.as_str(), &column.values));
        standard.chain(others).map(|(name, values)| (name, &values[..]))
    }

    fn metadata(&self, series: &Series, period: Period) -> Metadata {
        let mut crc = crc32fast::Hasher::new();
        crc.update(&self.frame.time.iter().flat_map(|time| time.to_le_bytes()).collect::<Vec<_>>());
        for (name, values) in self.numbers() {
            crc.update(name.as_bytes());
            crc.update(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
        }
        let (series, period) = (series.to_string(), period.to_string());
        let sha256 = self.sha256.clone();
        Metadata { version: VERSION, series, period, sha256, crc32: crc.finalize() }
    }

    pub fn write(&self, path: &Path, series: &Series, period: Period) -> Result<()> {
        let time = ("time", Values::Time(self.frame.time.iter().copied().map(Some).collect()));
        let numbers = self
            .numbers()
            .map(|(name, values)| (name, Values::F32(values.iter().copied().map(Some).collect())));
        let columns: Vec<_> = std::iter::once(time).chain(numbers).collect();
        write_atomically(path, |file| {
            let mut writer =
                ParquetWriter::new(file, columns.iter().map(|(name, values)| (*name, values)))?;
            writer.label(KEY, serde_json::to_string(&self.metadata(series, period))?);
            writer.append(columns.into_iter().map(|(_, values)| values))?;
            writer.finish().map(drop)
        })
    }

    /// An [`Error::Input`] means that the file is damaged.
    pub fn read(path: &Path, series: &Series, period: Period) -> Result<Self> {
        let content = std::fs::read(path)
            .map_err(|cause| Error::System(format!("cannot read {}: {cause}", path.display())))?;
        let builder = catch_panic("Parquet", || {
            ParquetRecordBatchReaderBuilder::try_new(Bytes::from(content))
        })?;
        let mut entries =
            builder.metadata().file_metadata().key_value_metadata().into_iter().flatten();
        let json = entries.find(|entry| entry.key == KEY).and_then(|entry| entry.value.as_ref());
        let metadata: Metadata = json
            .and_then(|json| serde_json::from_str(json).ok())
            .ok_or_else(|| input!("it is not a file of this cache"))?;
        let mut batches = catch_panic("Parquet", || builder.with_batch_size(1 << 16).build())?;
        let mut frame = Frame::default();
        while let Some(batch) = catch_panic("Parquet", || batches.next().transpose())? {
            frame
                .append(frame_of(&batch).ok_or_else(|| input!("its columns are not the cache's"))?);
        }
        let cached = Self { frame, sha256: metadata.sha256.clone() };
        if cached.metadata(series, period) != metadata {
            return Err(input!("its content does not match its name, version or checksum"));
        }
        Ok(cached)
    }
}

fn frame_of(batch: &RecordBatch) -> Option<Frame> {
    let time =
        batch.columns().first()?.as_primitive_opt::<TimestampMicrosecondType>()?.values().to_vec();
    let values = |at: usize| {
        Some(batch.columns().get(at)?.as_primitive_opt::<Float32Type>()?.values().to_vec())
    };
    let other = |at: usize| {
        Some(Column { name: batch.schema().field(at).name().clone(), values: values(at)? })
    };
    Some(Frame {
        time,
        prices: [values(1)?, values(2)?, values(3)?, values(4)?],
        volume: Some(values(5)?),
        columns: (6..batch.num_columns()).map(other).collect::<Option<_>>()?,
    })
}
