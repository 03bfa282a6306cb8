//! `host data convert`

use std::path::PathBuf;

use app::args::{ReadArgs, WindowArgs};
use app::output::table::{Cell, Column, Kind};
use app::output::{Destination, InUse};
use app::{Caller, Failure, Mention, Result, message, text};
use serde::Serialize;

use crate::console;

/// Bars that are written between two looks at Ctrl-C.
const BARS_A_WRITE: usize = 1 << 18;

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of bars, or fetched ones such as BTCUSDT:1m
    #[arg(value_name = "IN")]
    source: PathBuf,
    /// The file to write: .csv, .json or .parquet
    out: PathBuf,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    reading: ReadArgs,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    bars: usize,
    columns: Vec<&'a str>,
}

impl Args {
    pub fn run(self, caller: &dyn Caller) -> Result {
        let out = Destination::check(
            format!("OUT {}", self.out.display()),
            &self.out,
            &mut InUse::reading([&*self.source]),
        )?;
        let bars = caller.timed("read bars", || self.reading.read(&self.source))?.tell(caller).bars;
        let window = self.window.resolve(caller, &bars)?;
        let (calendar, timezone) = (bars.calendar(), Mention::named("timezone"));
        match calendar.zone().map(ToString::to_string) {
            _ if calendar.is_dated() => {}
            None => caller.warn(message!("the times name no zone, and are written as if in UTC; if they are on another clock, convert again with ", timezone)),
            Some(zone) if zone == "UTC" => {}
            Some(zone) => caller.note(message!("the times are written in UTC; read them with ", timezone, " {zone} to keep their clock")),
        }
        let prices = [
            ("open", bars.open()),
            ("high", bars.high()),
            ("low", bars.low()),
            ("close", bars.close()),
        ];
        let others = bars.columns().iter().map(|column| (column.name.as_str(), &column.values[..]));
        let volume = bars.volume().map(|volume| ("volume", volume));
        let numbers: Vec<_> = prices.into_iter().chain(volume).chain(others).collect();
        let mut columns = vec![Column::new("time", Kind::Time)];
        columns.extend(numbers.iter().map(|&(name, _)| Column::new(name, Kind::F32)));

        let progress = caller.interruptible();
        caller.timed("write", || {
            let mut file = out.create(&columns, &[])?;
            for start in window.clone().step_by(BARS_A_WRITE) {
                if progress.is_cancelled() {
                    return Err(Failure::Interrupted(message!(
                        self.out.display().to_string(),
                        " was not written"
                    )));
                }
                file.append(BARS_A_WRITE.min(window.end - start), |index| {
                    let values = numbers.iter().map(move |(_, values)| values[start + index]);
                    let cells = values
                        .map(|value| if value.is_nan() { Cell::Absent } else { Cell::F32(value) });
                    [Cell::Time(bars.time()[start + index])].into_iter().chain(cells)
                })?;
            }
            file.commit()
        })?;

        if self.json {
            let columns = columns.iter().map(|column| column.name.as_str()).collect();
            return console::print_json(&Report { bars: window.len(), columns });
        }
        let count = text::counted(window.len() as u64, "bar");
        // A name with no extension may be standard output itself.
        if self.out.extension().is_none() {
            return Ok(());
        }
        console::print(format_args!("Wrote {count} to {}", self.out.display()))
    }
}
