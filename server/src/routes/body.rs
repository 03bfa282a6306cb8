//! Reading a request's body, within a limit.

use actix_web::http::{StatusCode, header};
use actix_web::web::{Bytes, Payload};
use actix_web::{HttpMessage, HttpRequest};
use dsl::words::thousands;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use crate::fault::{Result, fault};

/// Room for the largest strategy with every character escaped.
const MAX_JSON_BYTES: u64 = 1 << 20;

pub struct Body {
    payload: Payload,
    received: u64,
    limit: u64,
}

impl Body {
    /// A body that says it is too long is refused before any of it is read.
    pub fn new(request: &HttpRequest, payload: Payload, limit: u64) -> Result<Self> {
        let length = request.headers().get(header::CONTENT_LENGTH);
        check(length.and_then(|text| text.to_str().ok()?.parse().ok()).unwrap_or(0), limit)?;
        Ok(Self { payload, received: 0, limit })
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let piece = self.payload.next().await.transpose();
        let piece = piece.map_err(|why| fault!(Input, "the body broke off: {why}"))?;
        self.received += piece.as_ref().map_or(0, Bytes::len) as u64;
        check(self.received, self.limit).map(|()| piece)
    }
}

fn check(bytes: u64, limit: u64) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let refusal = fault!(Input, "the body is larger than the limit of {} bytes", thousands(limit));
    Err(refusal.with_status(StatusCode::PAYLOAD_TOO_LARGE))
}

/// No form on another site can send this type.
pub async fn json_text(request: &HttpRequest, payload: Payload) -> Result<Vec<u8>> {
    if !request.content_type().eq_ignore_ascii_case("application/json") {
        let refusal = fault!(Input, "expected a body with the Content-Type application/json");
        return Err(refusal.with_status(StatusCode::UNSUPPORTED_MEDIA_TYPE));
    }
    let (mut body, mut text) = (Body::new(request, payload, MAX_JSON_BYTES)?, Vec::new());
    while let Some(piece) = body.next().await? {
        text.extend_from_slice(&piece);
    }
    Ok(text)
}

pub async fn read<T: DeserializeOwned>(request: &HttpRequest, payload: Payload) -> Result<T> {
    crate::wire::from_json(&json_text(request, payload).await?)
}
