//! `/strategies`

use actix_web::web::{Path, Payload, Query};
use actix_web::{HttpRequest, HttpResponse, delete, get, patch, put};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{Shared, acknowledge, answer, body};
use crate::fault::Result;
use crate::store::{Saved, StrategyFile};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Save {
    source: String,
    /// That of the text being replaced, or null for a new file. Any other is a conflict.
    revision: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Rename {
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Revision {
    /// That of the text being deleted.
    revision: String,
}

/// The saved strategies, by name
#[utoipa::path(responses((status = 200, description = "The files.", body = Vec<StrategyFile>)))]
#[get("/strategies")]
pub async fn list_strategies(state: Shared) -> Result<HttpResponse> {
    answer(move || state.store.strategies.list()).await
}

/// A saved strategy
#[utoipa::path(responses((status = 200, description = "Its text.", body = Saved)))]
#[get("/strategies/{name}")]
pub async fn read_strategy(state: Shared, name: Path<String>) -> Result<HttpResponse> {
    answer(move || state.store.strategies.read(&name)).await
}

/// Saves a strategy, which need not compile
#[utoipa::path(request_body = Save, responses((status = 200, description = "It is on disk.", body = Saved)))]
#[put("/strategies/{name}")]
pub async fn save_strategy(
    state: Shared,
    name: Path<String>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse> {
    let Save { source, revision } = body::read(&request, payload).await?;
    answer(move || state.store.strategies.save(&name, source, revision.as_deref())).await
}

/// Gives a strategy a name that is free
#[utoipa::path(request_body = Rename, responses((status = 200, description = "It is renamed.", body = Saved)))]
#[patch("/strategies/{name}")]
pub async fn rename_strategy(
    state: Shared,
    name: Path<String>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse> {
    let Rename { name: new } = body::read(&request, payload).await?;
    answer(move || state.store.strategies.rename(&name, &new)).await
}

/// Deletes a strategy
#[utoipa::path(params(Revision), responses((status = 204, description = "It is deleted.")))]
#[delete("/strategies/{name}")]
pub async fn delete_strategy(
    state: Shared,
    name: Path<String>,
    query: Query<Revision>,
) -> Result<HttpResponse> {
    acknowledge(move || state.store.strategies.delete(&name, &query.revision)).await
}
