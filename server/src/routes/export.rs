//! `/jobs/{id}/export`: the files that the command line writes, streamed as they are made.

use std::thread;
use std::time::{Duration, Instant};

use actix_web::http::header::ContentDisposition;
use actix_web::web::{Bytes, Path};
use actix_web::{HttpResponse, get};
use app::output::table::{Cell, csv, row_cells, row_columns, trade_cells, trade_columns};
use tokio::sync::mpsc::{self, error::TrySendError};
use warpsweep::Progress;

use super::{Shared, jobs};
use crate::account::Account;
use crate::datasets::Dataset;
use crate::fault::{Result, fault};
use crate::jobs::Details;

const LINES_A_PIECE: usize = 256;
/// A client that reads nothing for this long gives up its place.
const PATIENCE: Duration = Duration::from_secs(120);

/// `None` is the end of the text, so that a file which breaks off never looks whole.
type Piece = Result<Option<Bytes>>;

struct Outlet {
    text: Vec<u8>,
    sender: mpsc::Sender<Piece>,
}

impl Outlet {
    /// So many lines, a few at a time.
    fn lines<'a, C>(&mut self, count: usize, line: impl Fn(usize) -> C) -> Result<()>
    where
        C: IntoIterator<Item = Cell<'a>>,
    {
        (0..count).step_by(LINES_A_PIECE).try_for_each(|first| {
            csv::lines(&mut self.text, (first..count).take(LINES_A_PIECE).map(&line));
            self.flush()
        })
    }

    fn flush(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.text);
        if text.is_empty() { Ok(()) } else { self.send(Ok(Some(text.into()))) }
    }

    fn send(&self, mut piece: Piece) -> Result<()> {
        let start = Instant::now();
        loop {
            match self.sender.try_send(piece) {
                Ok(()) => return Ok(()),
                Err(TrySendError::Full(back)) if start.elapsed() < PATIENCE => piece = back,
                Err(_) => return Err(fault!(System, "the client has stopped reading")),
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// An account's trades, or every row of a sweep, as CSV
///
/// A sweep's rows are computed again as they are sent, so any number can be exported.
#[utoipa::path(responses((status = 200, description = "The file.", content_type = "text/csv", body = String)))]
#[get("/jobs/{id}/export")]
pub async fn export(state: Shared, id: Path<String>) -> Result<HttpResponse> {
    let (dataset, details) = jobs::details(&state, &id)?;
    let place = state.exports.clone().try_acquire_owned();
    let place = place.map_err(|_| fault!(Busy, "too many exports are running; try again soon"))?;
    let name = if matches!(*details, Details::Account(_)) { "trades.csv" } else { "rows.csv" };

    let (sender, mut pieces) = mpsc::channel(16);
    let writing = thread::Builder::new().spawn(move || {
        let (mut outlet, _place) = (Outlet { text: Vec::new(), sender }, place);
        let written = write(&state, &dataset, &details, &mut outlet).and_then(|()| outlet.flush());
        // If this fails too, there is nobody left to tell.
        let _ = outlet.send(written.map(|()| None));
    });
    writing.map_err(|cause| fault!(System, "cannot start the export: {cause}"))?;
    let stream = futures_util::stream::poll_fn(move |context| {
        let broken = || Err(fault!(System, "the export broke off"));
        pieces.poll_recv(context).map(|piece| piece.unwrap_or_else(broken).transpose())
    });
    let mut answer = HttpResponse::Ok();
    answer
        .content_type("text/csv; charset=utf-8")
        .insert_header(ContentDisposition::attachment(name));
    Ok(answer.streaming(stream))
}

fn write(state: &Shared, dataset: &Dataset, details: &Details, outlet: &mut Outlet) -> Result<()> {
    match details {
        Details::Account(account) => {
            csv::header(&mut outlet.text, &trade_columns());
            let Account { trades, .. } = account;
            outlet.lines(trades.len(), |at| trade_cells(&trades[at], &dataset.reading.bars))
        }
        Details::Sweep(strategy, settings, options) => {
            csv::header(&mut outlet.text, &row_columns(strategy));
            outlet.flush()?;
            let (market, mut options) =
                (dataset.sweeping(&state.datasets.engines)?, options.clone());
            options.progress = Progress::default();
            let sweep = market.sweep_each(strategy, settings, &options, |batch| {
                outlet.lines(batch.len(), |row| row_cells(batch.params(row), batch.metrics(row)))
            });
            sweep.map(drop)
        }
    }
}
