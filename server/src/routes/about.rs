//! `/server`

use actix_web::{HttpResponse, get};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Shared, answer};
use crate::fault::Result;

#[derive(Serialize, ToSchema)]
struct Server {
    version: &'static str,
    /// The one that sweeps. A lone backtest takes the CPU, unless `--engine` names another.
    engine: Engine,
    /// Whether the server has a key for Claude.
    claude: bool,
    /// The folder of strategies, uploads and history.
    home: String,
    max_upload_bytes: u64,
}

#[derive(Serialize, ToSchema)]
struct Engine {
    kind: String,
    name: String,
    /// Why it was chosen, if the choice was left open.
    reason: Option<String>,
}

/// What this server is and has
#[utoipa::path(responses((status = 200, description = "The server.", body = Server)))]
#[get("/server")]
pub async fn server(state: Shared) -> Result<HttpResponse> {
    answer(move || {
        let engine = &state.datasets.engines.sweeping;
        let (kind, reason) = (engine.kind().to_string(), engine.reason().map(String::from));
        Ok(Server {
            version: env!("CARGO_PKG_VERSION"),
            engine: Engine { kind, name: engine.name(), reason },
            claude: crate::work::has_claude(),
            home: state.store.home.display().to_string(),
            max_upload_bytes: state.max_upload_bytes,
        })
    })
    .await
}
