//! `/jobs`

use std::sync::Arc;
use std::time::Duration;

use actix_web::web::{Path, Payload, Query};
use actix_web::{HttpRequest, HttpResponse, delete, get, post};
use dsl::words::clip;
use serde::Deserialize;
use utoipa::IntoParams;
use warpsweep::Bars;

use super::{Shared, answer, body, json, within};
use crate::account::Account;
use crate::datasets::Dataset;
use crate::fault::{Result, fault};
use crate::jobs::{Details, JobView, Task};
use crate::wire::{Charted, Request, TradePage};

const MAX_WAIT_MS: u64 = 30_000;
const MAX_KEY_BYTES: usize = 100;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Start {
    /// The longest wait for a result, in milliseconds: none by default, and at most 30,000.
    wait: Option<u64>,
    /// The job replaces older ones with this key, and is not kept in the history.
    live: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Watch {
    /// The longest wait for news, in milliseconds: none by default, and at most 30,000.
    wait: Option<u64>,
    /// The version that is no news. Without it, any result is.
    after: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct View {
    /// In seconds since 1970.
    from: Option<f64>,
    to: Option<f64>,
    /// 1,000 by default, and at most 4,096.
    columns: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Page {
    /// Any key of a trade: `number` by default.
    sort: Option<String>,
    descending: Option<bool>,
    offset: Option<usize>,
    /// 100 by default, and at most 1,000.
    limit: Option<usize>,
}

fn longest(wait: Option<u64>) -> Result<Duration> {
    within("wait", wait.unwrap_or(0), [0, MAX_WAIT_MS]).map(Duration::from_millis)
}

fn find(state: &Shared, id: &str) -> Result<Arc<Task>> {
    let missing =
        || fault!(NotFound, "there is no job {}; the server may have been restarted", clip(id));
    state.jobs.find(id).ok_or_else(missing)
}

pub(super) fn details(state: &Shared, id: &str) -> Result<(Arc<Dataset>, Arc<Details>)> {
    let gone = || fault!(Gone, "job {} has been let go; run it again", clip(id));
    state.jobs.find(id).ok_or_else(gone)?.details()
}

fn with_account<T>(
    state: &Shared,
    id: &str,
    show: impl FnOnce(&Account, &Bars) -> Result<T>,
) -> Result<T> {
    let (dataset, details) = details(state, id)?;
    match &*details {
        Details::Account(account) => show(account, &dataset.reading.bars),
        Details::Sweep(..) => Err(fault!(NotFound, "a sweep has no account; run one of its rows")),
    }
}

/// Starts a job
///
/// A request of the wrong shape is refused here. What else is wrong with it is the job's `error`.
#[utoipa::path(
    params(Start),
    request_body = Request,
    responses((status = 200, description = "The job, as far as it has come.", body = JobView)),
)]
#[post("/jobs")]
pub async fn start_job(
    state: Shared,
    query: Query<Start>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse> {
    let (text, Start { wait, live }) =
        (body::json_text(&request, payload).await?, query.into_inner());
    if live.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
        return Err(fault!(Input, "expected at most {MAX_KEY_BYTES} bytes").of_option("live"));
    }
    let (longest, job) = (longest(wait)?, state.jobs.submit(Task::new(&text, live)?)?);
    job.wait(None, longest).await;
    Ok(json(&job.view(true)))
}

/// The jobs that are not live, newest first, without their requests and results
#[utoipa::path(responses((status = 200, description = "The jobs.", body = Vec<JobView>)))]
#[get("/jobs")]
pub async fn list_jobs(state: Shared) -> HttpResponse {
    json(&state.jobs.list())
}

/// A job, at once or when there is news of it
#[utoipa::path(params(Watch), responses((status = 200, description = "The job.", body = JobView)))]
#[get("/jobs/{id}")]
pub async fn read_job(
    state: Shared,
    id: Path<String>,
    query: Query<Watch>,
) -> Result<HttpResponse> {
    let job = find(&state, &id)?;
    job.wait(query.after, longest(query.wait)?).await;
    Ok(json(&job.view(true)))
}

/// Cancels a job
///
/// A sweep or a permutation test keeps what it has finished. A search tests its best on the holdout.
#[utoipa::path(responses((status = 200, description = "The job, which ends soon.", body = JobView)))]
#[delete("/jobs/{id}")]
pub async fn cancel_job(state: Shared, id: Path<String>) -> Result<HttpResponse> {
    let job = find(&state, &id)?;
    job.cancel();
    Ok(json(&job.view(true)))
}

/// The charts of a run, of a walk-forward's tests or of a search's holdout
#[utoipa::path(params(View), responses((status = 200, description = "The series.", body = Charted)))]
#[get("/jobs/{id}/chart")]
pub async fn chart(state: Shared, id: Path<String>, view: Query<View>) -> Result<HttpResponse> {
    let columns = within("columns", view.columns.unwrap_or(1_000), [1, 4_096])?;
    let times = [view.from.unwrap_or(f64::MIN), view.to.unwrap_or(f64::MAX)];
    if !times.is_sorted() {
        return Err(fault!(Input, "expected `from` to be no later than `to`"));
    }
    answer(move || {
        with_account(&state, &id, |account, bars| Ok(account.chart(bars, times, columns)))
    })
    .await
}

/// A page of the same account's trades
#[utoipa::path(params(Page), responses((status = 200, description = "The trades.", body = TradePage)))]
#[get("/jobs/{id}/trades")]
pub async fn trades(state: Shared, id: Path<String>, page: Query<Page>) -> Result<HttpResponse> {
    let Page { sort, descending, offset, limit } = page.into_inner();
    let (offset, limit) = (offset.unwrap_or(0), within("limit", limit.unwrap_or(100), [1, 1_000])?);
    let page = move |account: &Account, bars: &Bars| {
        let (key, places) =
            (sort.as_deref().unwrap_or("number"), offset..offset.saturating_add(limit));
        account.page(bars, key, descending.unwrap_or(false), places)
    };
    answer(move || with_account(&state, &id, page)).await
}
