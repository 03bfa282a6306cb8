//! Some rows' ranking, and the bytes in which it travels between the processes of one release.

use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use warpsweep::shards;

use crate::failure::{Result, system};

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_extend(value, Vec::new()).map_err(system)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|why| system(format_args!("a shard is damaged: {why}")))
}

#[pyclass(from_py_object, module = "warpsweep._native")]
#[derive(Clone)]
pub struct Shard(pub shards::Shard);

#[pymethods]
impl Shard {
    fn encode(&self, py: Python) -> Result<Vec<u8>> {
        py.detach(|| encode(&self.0))
    }

    fn merge(&mut self, py: Python, encoded: &[u8]) -> Result<()> {
        py.detach(|| Ok(self.0.merge(decode(encoded)?)?))
    }
}
