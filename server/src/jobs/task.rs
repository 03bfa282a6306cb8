//! A job in the queue: what was asked, how far it is, and what came of it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use app::{JobResult, Kind};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::watch;
use utoipa::ToSchema;
use warpsweep::{Progress, Settings, Strategy, SweepOptions};

use crate::account::Account;
use crate::datasets::Dataset;
use crate::fault::{Fault, Result, fault};
use crate::wire::{self, Request};

const MAX_WARNINGS: usize = 50;

#[derive(Clone, Copy, Default, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = JobState)]
pub enum Phase {
    #[default]
    Queued,
    Running,
    Done,
    Failed,
    Cancelled,
    Replaced,
}

impl Phase {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

/// What a result's charts and exports are made from.
pub enum Details {
    Account(Account),
    /// No rows are kept: the same sweep gives the same bits again.
    Sweep(Strategy, Settings, SweepOptions),
}

#[derive(Clone, Default)]
struct Status {
    phase: Phase,
    version: u64,
    stage: String,
    /// The rows' worth of work in all, or else the share that is done.
    total: Option<f64>,
    share: Option<f64>,
    result: Option<Arc<RawValue>>,
    /// A job keeps no bars in memory by itself.
    details: Option<(Weak<Dataset>, Arc<Details>)>,
    error: Option<Fault>,
    warnings: Vec<String>,
    history: Option<i64>,
}

pub struct Task {
    pub id: String,
    pub live: Option<String>,
    pub request: Request,
    /// As the client wrote it.
    pub text: Arc<RawValue>,
    pub progress: Progress,
    status: watch::Sender<Status>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Job)]
pub struct JobView {
    id: String,
    kind: Kind,
    state: Phase,
    /// It rises whenever the state or the result changes.
    version: u64,
    /// In words.
    stage: String,
    /// From 0 to 1, where it is known.
    progress: Option<f64>,
    #[schema(value_type = Option<Request>)]
    request: Option<Box<RawValue>>,
    /// It can come early: a run's or a sweep's before its verdict, a search's at each generation.
    #[schema(value_type = Option<JobResult>)]
    result: Option<Box<RawValue>>,
    error: Option<Fault>,
    warnings: Vec<String>,
    /// Its entry in the history.
    history: Option<i64>,
}

impl Task {
    pub fn new(body: &[u8], live: Option<String>) -> Result<Self> {
        let request = Request::read(body)?;
        let text = wire::from_json::<Box<RawValue>>(body)?.into();
        let status = watch::Sender::new(Status { stage: "waiting".into(), ..Status::default() });
        Ok(Self {
            id: crate::secret()?,
            live,
            request,
            text,
            progress: Progress::default(),
            status,
        })
    }

    pub fn phase(&self) -> Phase {
        self.status.borrow().phase
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        let status = self.status.borrow();
        let details = match status.details.as_ref().map(|(_, details)| &**details) {
            Some(Details::Account(account)) => account.bytes(),
            _ => 0,
        };
        details
            + 2 * self.text.get().len()
            + status.result.as_ref().map_or(0, |json| json.get().len())
    }

    /// With `whole`, also its request and its result.
    pub fn view(&self, whole: bool) -> JobView {
        let status = self.status.borrow().clone();
        let progress = status.total.map(|total| (self.progress.rows() / total).min(1.0));
        JobView {
            id: self.id.clone(),
            kind: self.request.kind,
            state: status.phase,
            version: status.version,
            stage: status.stage,
            progress: if status.phase == Phase::Done {
                Some(1.0)
            } else {
                progress.or(status.share)
            },
            request: whole.then(|| (*self.text).to_owned()),
            result: status.result.filter(|_| whole).map(|json| (*json).to_owned()),
            error: status.error,
            warnings: status.warnings,
            history: status.history,
        }
    }

    pub fn details(&self) -> Result<(Arc<Dataset>, Arc<Details>)> {
        let Some((dataset, details)) = self.status.borrow().details.clone() else {
            return Err(fault!(NotFound, "job {} has no account and no rows to show", self.id));
        };
        let gone = || fault!(Gone, "the bars of job {} have been let go; run it again", self.id);
        Ok((dataset.upgrade().ok_or_else(gone)?, details))
    }

    /// Until it ends, or passes the version `after`, or without that has a result.
    pub async fn wait(&self, after: Option<u64>, longest: Duration) {
        let mut status = self.status.subscribe();
        let is_news = |status: &Status| {
            status.phase.has_ended()
                || after.map_or(status.result.is_some(), |after| status.version > after)
        };
        // The time running out is an answer too.
        let _ = actix_web::rt::time::timeout(longest, status.wait_for(is_news)).await;
    }

    /// A job that has ended stays as it is.
    fn change(&self, edit: impl FnOnce(&mut Status)) -> bool {
        self.status.send_if_modified(|status| {
            let is_open = !status.phase.has_ended();
            if is_open {
                edit(status);
            }
            is_open
        })
    }

    /// False if it was cancelled or replaced while it waited.
    pub(super) fn begin(&self) -> bool {
        self.change(|status| (status.phase, status.version) = (Phase::Running, status.version + 1))
    }

    /// What it is doing now, and the rows' worth of work that it will have done by the end of that.
    pub fn stage(&self, stage: impl Into<String>, total: Option<f64>) {
        self.change(|status| (status.stage, status.total) = (stage.into(), total));
    }

    /// For work that is not counted in rows.
    pub fn share(&self, share: f64) {
        self.change(|status| status.share = Some(share));
    }

    pub fn warn(&self, warning: String) {
        self.change(|status| {
            if status.warnings.len() < MAX_WARNINGS && !status.warnings.contains(&warning) {
                status.warnings.push(warning);
            }
        });
    }

    pub fn keep(&self, dataset: &Arc<Dataset>, details: Details) {
        self.change(|status| status.details = Some((Arc::downgrade(dataset), details.into())));
    }

    /// Shows a result while the work goes on.
    pub fn publish(&self, result: Box<RawValue>) {
        let result = result.into();
        self.change(|status| (status.result, status.version) = (Some(result), status.version + 1));
    }

    /// With the last result and its entry in the history.
    pub(super) fn finish(&self, ended: Result<(Box<RawValue>, Option<i64>)>) {
        let stopped = self.progress.is_cancelled();
        self.change(|status| {
            match ended {
                Ok((result, history)) => {
                    (status.result, status.history) = (Some(result.into()), history)
                }
                Err(_) if stopped => {}
                Err(fault) => status.error = Some(fault),
            }
            status.end(match status.error {
                Some(_) => Phase::Failed,
                None if stopped => Phase::Cancelled,
                None => Phase::Done,
            });
        });
    }

    /// Running work stops soon, and keeps what it has finished.
    pub fn cancel(&self) {
        self.progress.cancel();
        self.change(|status| match status.phase {
            Phase::Queued => status.end(Phase::Cancelled),
            _ => status.stage = "stopping".into(),
        });
    }

    pub(super) fn replace(&self) {
        self.change(|status| status.end(Phase::Replaced));
        self.progress.cancel();
    }
}

impl Status {
    fn end(&mut self, phase: Phase) {
        (self.phase, self.version) = (phase, self.version + 1);
        self.stage.clear();
    }
}
