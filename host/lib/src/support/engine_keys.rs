//! How a result says where it was computed.

use serde::Serialize;

use crate::Engine;

#[derive(Serialize)]
pub struct EngineKeys {
    engine: String,
    engine_name: String,
}

impl From<&Engine> for EngineKeys {
    fn from(engine: &Engine) -> Self {
        Self { engine: engine.kind().to_string(), engine_name: engine.name() }
    }
}
