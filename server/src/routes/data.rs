//! `/data`

use std::io::Write;

use actix_web::web::{Path, Payload};
use actix_web::{HttpRequest, HttpResponse, delete, get, put};

use super::body::Body;
use super::{Shared, acknowledge, answer, aside};
use crate::fault::{Result, fault};
use crate::store::DataFile;

/// The bars that a request can name
#[utoipa::path(responses((status = 200, description = "The files.", body = Vec<DataFile>)))]
#[get("/data")]
pub async fn list_data(state: Shared) -> Result<HttpResponse> {
    answer(move || state.store.files.list()).await
}

/// Keeps a file of bars under a name that is free
///
/// It is stored as it is. A `data` job reads it.
#[utoipa::path(
    request_body(content_type = "application/octet-stream"),
    responses((status = 200, description = "It is on disk.", body = DataFile)),
)]
#[put("/data/{name}")]
pub async fn upload_data(
    state: Shared,
    name: Path<String>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse> {
    let (mut body, name) =
        (Body::new(&request, payload, state.max_upload_bytes)?, name.into_inner());
    let (files, wanted) = (state.clone(), name.clone());
    let mut draft = aside(move || files.store.files.begin(&wanted)).await?;
    while let Some(piece) = body.next().await? {
        let write = move || match draft.write_all(&piece) {
            Ok(()) => Ok(draft),
            Err(cause) => Err(fault!(System, "cannot write the upload: {cause}")),
        };
        draft = aside(write).await?;
    }
    answer(move || state.store.files.keep(name, draft)).await
}

/// Deletes an upload
#[utoipa::path(responses((status = 204, description = "It is deleted.")))]
#[delete("/data/{name}")]
pub async fn delete_data(state: Shared, name: Path<String>) -> Result<HttpResponse> {
    acknowledge(move || state.store.files.delete(&name)).await
}
