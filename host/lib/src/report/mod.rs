//! One self-contained HTML page for a result.
//!
//! The page is the front end's script and the result as JSON, whose shape `frontend/src/report/
//! page.ts` declares. Users' text reaches it only as JSON strings, which the script sets as text.
//! Every list here has a bound, so that the page stays under 2 MB whatever the size of the study.

mod backtest;
mod evolution;
mod studies;
mod table;
mod walkforward;

use dsl::words::thousands;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::charts::Clock;
use crate::{Bars, Market, Result, Settings, Strategy, Verdict};

const MAX_LABEL_CHARS: usize = 120;
const MAX_COMMAND_CHARS: usize = 20_000;
const MAX_INSTRUMENTS: usize = 200;

/// Nothing may be fetched, whatever the page holds.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

/// Writes results as web pages that need no network and no other file.
///
/// ```
/// # use warpsweep::{Engine, Report, Settings, Strategy};
/// let market = Engine::cpu()?.upload(&warpsweep::synthetic_bars(2_000, 1)?)?;
/// let (strategy, settings) = (Strategy::sample("sma_cross")?, Settings::default());
/// let run = market.run(&strategy, &settings)?;
/// let html = Report::new(&strategy, &settings, "synthetic", &market).run(&run, None)?;
/// assert!(html.starts_with("<!doctype html>"));
/// # Ok::<(), warpsweep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report<'a> {
    strategy: &'a Strategy,
    settings: &'a Settings,
    markets: Vec<(String, &'a Market)>,
    command: Option<String>,
}

#[derive(Serialize)]
struct Section {
    title: String,
    note: String,
    block: Value,
}

impl Section {
    fn new(title: impl Into<String>, note: impl Into<String>, block: Value) -> Self {
        Self { title: title.into(), note: note.into(), block }
    }
}

/// What differs between the kinds of report.
struct Body {
    kind: &'static str,
    subtitle: String,
    verdict: Option<Verdict>,
    sections: Vec<Section>,
    /// Settings beyond the account's.
    choices: Vec<(&'static str, String)>,
}

impl<'a> Report<'a> {
    /// For results of this strategy, with these settings, on the bars that are called `data`.
    pub fn new(
        strategy: &'a Strategy,
        settings: &'a Settings,
        data: &str,
        market: &'a Market,
    ) -> Self {
        Self { strategy, settings, markets: Vec::new(), command: None }.market(data, market)
    }

    /// Adds the next market of a [`Market::sweep_across`].
    #[must_use]
    pub fn market(mut self, data: &str, market: &'a Market) -> Self {
        self.markets.push((label(data), market));
        self
    }

    /// Shows the command, or the code, that repeats the result.
    #[must_use]
    pub fn command(self, command: &str) -> Self {
        Self { command: Some(clipped(command, MAX_COMMAND_CHARS)), ..self }
    }

    fn page(&self, mut body: Body) -> Result<String> {
        let code = |text: &str| json!({"kind": "code", "text": text});
        body.sections.extend([
            Section::new("Strategy", "", code(self.strategy.program().source())),
            Section::new("Settings", "", self.terms(body.choices)),
            Section::new("Data", FINGERPRINT_NOTE, self.data()?),
        ]);
        body.sections.extend(self.command.iter().map(|c| Section::new("Command", "", code(c))));
        let page = json!({
            "kind": body.kind,
            "title": label(self.strategy.name()),
            "subtitle": format!("{}, with {}", body.subtitle, self.settings.costs()),
            "version": env!("CARGO_PKG_VERSION"),
            "clock": Clock::of(self.markets[0].1.bars()),
            "verdict": body.verdict,
            "sections": body.sections,
        });
        // Inside a script element, only `<` can start markup.
        let data = page.to_string().replace('<', "\\u003c");
        Ok(format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <title>Warpsweep report</title>\n<style>{}</style>\n</head>\n<body>\n\
             <noscript>This report is drawn by a script. Allow scripts to read it.</noscript>\n\
             <script id=\"report\" type=\"application/json\">{data}</script>\n\
             <script>{}</script>\n</body>\n</html>\n",
            frontend::REPORT_STYLE,
            frontend::REPORT_SCRIPT,
        ))
    }

    fn terms(&self, mut facts: Vec<(&'static str, String)>) -> Value {
        // The bars measured are shown with the data.
        let Settings { cash, fee, slippage, warmup, from: _, to: _, bars_per_year: _ } =
            self.settings;
        let engine = self.markets[0].1.engine();
        facts.extend([
            ("cash", format!("{cash:?}").trim_end_matches(".0").into()),
            ("fee", format!("{fee:?} of each fill")),
            ("slippage", format!("{slippage:?} of each price")),
            ("warm-up", warmup.map_or("each row's own".into(), |bar| format!("until bar {bar}"))),
            ("engine", format!("{}: {}", engine.kind(), engine.name())),
        ]);
        json!({"kind": "facts", "facts": facts})
    }

    fn data(&self) -> Result<Value> {
        let mut facts = Vec::new();
        for (name, market) in self.markets.iter().take(MAX_INSTRUMENTS) {
            let (bars, resolved) = (market.bars(), self.settings.resolve(market.bars())?);
            let measured = format!(
                "{} (bars {:?} of {}), at {:.0} bars a year",
                span(bars, &resolved.window()),
                resolved.window(),
                thousands(bars.len() as u64),
                resolved.bars_per_year
            );
            facts.extend([("bars", name.clone()), ("measured", measured)]);
            facts.push(("fingerprint", market.fingerprint()));
            facts.push(("clock", bars.calendar().to_string()));
        }
        Ok(json!({"kind": "facts", "facts": facts}))
    }
}

const FINGERPRINT_NOTE: &str =
    "The fingerprint is a SHA-256 of the bars as they were read, whatever the file's format.";

impl Market {
    /// The SHA-256 of the bars in hexadecimal: their times, prices, volumes and other columns.
    pub fn fingerprint(&self) -> String {
        let (bars, mut hash) = (self.bars(), Sha256::new());
        let prices = [bars.open(), bars.high(), bars.low(), bars.close()];
        let columns = ["open", "high", "low", "close"].into_iter().zip(prices);
        let others = bars.columns().iter().map(|column| (&column.name[..], &column.values[..]));
        hash.update((bars.len() as u64).to_le_bytes());
        bars.time().iter().for_each(|time| hash.update(time.to_le_bytes()));
        for (name, values) in columns.chain(bars.volume().map(|v| ("volume", v))).chain(others) {
            hash.update((name.len() as u64).to_le_bytes());
            hash.update(name);
            // A missing value may be any NaN.
            let bits = |value: &f32| if value.is_nan() { u32::MAX } else { value.to_bits() };
            values.iter().for_each(|value| hash.update(bits(value).to_le_bytes()));
        }
        format!("{:x}", hash.finalize())
    }
}

fn clipped(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn label(text: &str) -> String {
    clipped(text, MAX_LABEL_CHARS)
}

/// `1,440 bars, 2024-01-01T00:00:00Z to 2024-01-01T23:59:00Z`
fn span(bars: &Bars, window: &std::ops::Range<usize>) -> String {
    let [first, last] = [window.start, window.end - 1].map(|at| bars.format_time(at));
    format!("{} bars, {first} to {last}", thousands(window.len() as u64))
}
