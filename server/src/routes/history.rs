//! `/history`

use actix_web::web::{Path, Query};
use actix_web::{HttpResponse, delete, get};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Shared, acknowledge, answer, within};
use crate::fault::Result;
use crate::store::{Entry, Kept};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Page {
    /// Only entries older than this one.
    before: Option<i64>,
    /// 100 by default, and at most 1,000.
    limit: Option<u32>,
}

/// The results of jobs that were not live, newest first
#[utoipa::path(params(Page), responses((status = 200, description = "The entries.", body = Vec<Entry>)))]
#[get("/history")]
pub async fn list_history(state: Shared, page: Query<Page>) -> Result<HttpResponse> {
    let limit = within("limit", page.limit.unwrap_or(100), [1, 1_000])?;
    answer(move || state.store.history.list(page.before.unwrap_or(i64::MAX), limit)).await
}

/// An entry, with its request, its result and its chart
#[utoipa::path(responses((status = 200, description = "The entry.", body = Kept)))]
#[get("/history/{id}")]
pub async fn read_history(state: Shared, id: Path<i64>) -> Result<HttpResponse> {
    answer(move || state.store.history.read(*id)).await
}

/// Deletes an entry
#[utoipa::path(responses((status = 204, description = "It is deleted.")))]
#[delete("/history/{id}")]
pub async fn delete_history(state: Shared, id: Path<i64>) -> Result<HttpResponse> {
    acknowledge(move || state.store.history.delete(*id)).await
}
