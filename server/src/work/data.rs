//! Describing bars, and fetching them.

use std::sync::Mutex;

use warpsweep::data::fetch::{Event, FetchOptions, Market, Series, Watcher, fetch};
use warpsweep::data::{Report, parse_time};

use super::Work;
use crate::fault::{Fault, Result, reworded};
use crate::jobs::Job;
use crate::lock;
use crate::wire::{DataInfo, DataRequest, FetchRequest, Outcome, parsed};

impl Work<'_> {
    pub(super) fn describe(&self, request: &DataRequest) -> Result<Outcome> {
        let dataset = self.dataset(&request.data)?;
        let (bars, loaded) = (&dataset.bars, dataset.loaded.as_ref());
        let report = loaded.map(|loaded| loaded.report.clone()).unwrap_or_else(|| {
            let mut report = Report::default();
            (report.format, report.timezone) = ("synthetic minutes".into(), "UTC".into());
            report
        });
        let warnings = loaded.iter().flat_map(|loaded| &loaded.warnings);
        let notes = loaded.iter().flat_map(|loaded| &loaded.notes);
        Ok(Outcome::Data(DataInfo {
            format: report.format,
            symbol: report.symbol,
            columns: report.columns.into_iter().map(|(part, name)| (part.into(), name)).collect(),
            other_columns: bars.columns().iter().map(|column| column.name.clone()).collect(),
            unused_columns: report.unused,
            date_format: report.date_format,
            timezone: report.timezone,
            decimal: report.decimal.map(|mark| mark.name().into()),
            bars: bars.len(),
            interval: bars.interval().to_string(),
            bars_per_year: bars.bars_per_year(),
            gaps: bars.gaps().count(),
            skipped: report.skipped,
            first: bars.bar(0).into(),
            last: bars.bar(bars.len() - 1).into(),
            fingerprint: dataset.fingerprint.clone(),
            notes: notes.map(|note| reworded(note).0).collect(),
            warnings: warnings.map(|warning| reworded(warning).0).collect(),
        }))
    }

    pub(super) fn fetch(&self, request: &FetchRequest) -> Result<Outcome> {
        let interval =
            request.interval.parse().map_err(|why| Fault::from(why).of_option("interval"))?;
        let market = parsed("market", &request.market)?.unwrap_or(Market::Spot);
        let series = Series::new(&request.symbol, interval, market)?;
        let time = |key, text: &Option<String>| {
            text.as_deref()
                .map(parse_time)
                .transpose()
                .map_err(|why| Fault::from(why).of_option(key))
        };
        let mut options = FetchOptions::default();
        (options.from, options.to) = (time("from", &request.from)?, time("to", &request.to)?);

        self.job.stage("downloading", None);
        let tally = Tally { job: self.job, files: Mutex::default() };
        let fetched = fetch(&self.state.store.files.cache, &series, &options, &tally)?;
        fetched.warnings.iter().for_each(|warning| self.job.warn(warning));
        let (downloaded, cached, bars) =
            (fetched.downloaded, fetched.cached, fetched.contents.bars);
        Ok(Outcome::Fetch { name: series.to_string(), downloaded, cached, bars })
    }
}

struct Tally<'a> {
    job: &'a Job,
    /// Finished, and planned.
    files: Mutex<(usize, usize)>,
}

impl Watcher for Tally<'_> {
    fn notice(&self, event: Event<'_>) {
        let (finished, planned) = &mut *lock(&self.files);
        match event {
            Event::Waiting => {
                return self.job.stage("waiting for another fetch of these bars", None);
            }
            Event::Planned { files } => *planned += files,
            Event::Finished => *finished += 1,
            _ => return,
        }
        self.job.stage(format!("downloaded {finished} of {planned} files"), None);
        self.job.share(*finished as f64 / (*planned).max(1) as f64);
    }

    fn should_stop(&self) -> bool {
        self.job.progress.is_cancelled()
    }
}
