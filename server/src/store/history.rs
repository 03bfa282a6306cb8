//! Finished runs and studies, in SQLite. `user_version` is the schema's version.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use app::{JobResult, Kind};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use warpsweep::data::format_time;
use warpsweep::{Conclusion, Metrics};

use crate::fault::{Fault, Result, fault};
use crate::lock;
use crate::wire::{Charted, Request};

/// Step `n` takes version `n` to `n + 1`. Released steps never change.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time INTEGER NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        data TEXT,
        fingerprint TEXT NOT NULL,
        metrics TEXT,
        conclusion TEXT,
        request TEXT NOT NULL,
        result TEXT NOT NULL,
        chart TEXT
    ) STRICT;"];
const BRIEF: &str = "id, time, kind, name, data, fingerprint, metrics, conclusion";

pub struct History(Mutex<Connection>);

#[derive(Serialize, ToSchema)]
pub struct Entry {
    id: i64,
    time: String,
    #[schema(value_type = Kind)]
    kind: String,
    name: String,
    /// Null for synthetic bars.
    data: Option<String>,
    fingerprint: String,
    /// The run's, the best row's, or those out of sample.
    #[schema(value_type = Option<Metrics>)]
    metrics: Option<Box<RawValue>>,
    #[schema(value_type = Option<Conclusion>)]
    conclusion: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Kept {
    #[serde(flatten)]
    entry: Entry,
    #[schema(value_type = Request)]
    request: Option<Box<RawValue>>,
    #[schema(value_type = JobResult)]
    result: Option<Box<RawValue>>,
    /// The whole account, for a run, a walk-forward or a search.
    #[schema(value_type = Option<Charted>)]
    chart: Option<Box<RawValue>>,
}

/// What is added to the history. The last four are JSON.
pub struct Record<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub data: Option<&'a str>,
    pub fingerprint: &'a str,
    pub conclusion: Option<Conclusion>,
    pub metrics: Option<&'a str>,
    pub request: &'a str,
    pub result: &'a str,
    pub chart: Option<&'a str>,
}

impl History {
    pub fn open(path: &Path) -> Result<Self> {
        let migrated = || -> Result<Connection> {
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(Duration::from_secs(10))?;
            if connection.pragma_query_value(None, "page_count", |row| row.get(0)) == Ok(0) {
                // Deleting an entry then gives its room back.
                connection.pragma_update(None, "auto_vacuum", "FULL")?;
            }
            let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let found: u32 = change.pragma_query_value(None, "user_version", |row| row.get(0))?;
            let known = MIGRATIONS.len() as u32;
            if found > known {
                return Err(fault!(
                    Input,
                    "it has version {found}, and this Warpsweep knows up to {known}; upgrade Warpsweep"
                ));
            }
            for (step, version) in MIGRATIONS.iter().zip(1u32..).skip(found as usize) {
                change.execute_batch(step)?;
                change.pragma_update(None, "user_version", version)?;
            }
            change.commit()?;
            Ok(connection)
        };
        let in_file = |fault: Fault| Fault::new(fault.kind, format!("{}: {fault}", path.display()));
        migrated().map(|connection| Self(connection.into())).map_err(in_file)
    }

    /// It is on disk when this returns its number.
    pub fn add(&self, record: &Record) -> Result<i64> {
        let Record { name, data, fingerprint, metrics, request, result, chart, .. } = record;
        let (kind, conclusion) = (word(record.kind), record.conclusion.map(word));
        let (connection, time) = (lock(&self.0), jiff::Timestamp::now().as_second());
        connection.execute(
            "INSERT INTO entries
             (time, kind, name, data, fingerprint, metrics, conclusion, request, result, chart)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                time,
                kind,
                name,
                data,
                fingerprint,
                metrics,
                conclusion,
                request,
                result,
                chart
            ],
        )?;
        Ok(connection.last_insert_rowid())
    }

    /// Newest first.
    pub fn list(&self, before: i64, limit: u32) -> Result<Vec<Entry>> {
        let connection = lock(&self.0);
        let query = format!("SELECT {BRIEF} FROM entries WHERE id < ? ORDER BY id DESC LIMIT ?");
        let mut query = connection.prepare(&query)?;
        Ok(query.query_map(params![before, limit], entry)?.collect::<Result<_, _>>()?)
    }

    pub fn read(&self, id: i64) -> Result<Kept> {
        let query = format!("SELECT {BRIEF}, request, result, chart FROM entries WHERE id = ?");
        let kept = |row: &Row| {
            let (request, result) = (json(row, "request")?, json(row, "result")?);
            Ok(Kept { entry: entry(row)?, request, result, chart: json(row, "chart")? })
        };
        lock(&self.0).query_row(&query, [id], kept).optional()?.ok_or_else(|| missing(id))
    }

    pub fn delete(&self, id: i64) -> Result<()> {
        match lock(&self.0).execute("DELETE FROM entries WHERE id = ?", [id])? {
            0 => Err(missing(id)),
            _ => Ok(()),
        }
    }
}

fn missing(id: i64) -> Fault {
    fault!(NotFound, "the history has no entry {id}")
}

/// An enum's name in JSON.
fn word(value: impl Serialize) -> Option<String> {
    Some(serde_json::to_value(value).ok()?.as_str()?.into())
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry {
        id: row.get("id")?,
        time: format_time(row.get::<_, i64>("time")?.saturating_mul(1_000_000)),
        kind: row.get("kind")?,
        name: row.get("name")?,
        data: row.get("data")?,
        fingerprint: row.get("fingerprint")?,
        metrics: json(row, "metrics")?,
        conclusion: row.get("conclusion")?,
    })
}

fn json(row: &Row, column: &str) -> rusqlite::Result<Option<Box<RawValue>>> {
    let text = row.get::<_, Option<String>>(column)?.map(RawValue::from_string).transpose();
    text.map_err(|cause| rusqlite::types::FromSqlError::Other(cause.into()).into())
}

impl From<rusqlite::Error> for Fault {
    fn from(cause: rusqlite::Error) -> Self {
        fault!(System, "the history cannot be used: {cause}")
    }
}
