//! The names in Binance's archive: markets, series and periods.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use percent_encoding::{CONTROLS, utf8_percent_encode};

use crate::error::{input, refusal};
use crate::text::quote;
use crate::time::{DAY, midnight};
use crate::{Error, Interval, Mention, Result};

const INTERVALS: [&str; 16] = [
    "1s", "1m", "3m", "5m", "15m", "30m", "1h", "2h", "4h", "6h", "8h", "12h", "1d", "3d", "1w",
    "1mo",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Market {
    #[default]
    Spot,
    /// Futures settled in dollars, such as `BTCUSDT`.
    UsdFutures,
    /// Futures settled in the coin, such as `BTCUSD_PERP`.
    CoinFutures,
}

impl Market {
    pub(super) const ALL: [Self; 3] = [Self::Spot, Self::UsdFutures, Self::CoinFutures];

    /// `spot`, `um` or `cm`.
    pub fn name(self) -> &'static str {
        ["spot", "um", "cm"][self as usize]
    }
}

impl FromStr for Market {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().replace('-', "/").as_str() {
            "spot" => Ok(Self::Spot),
            "um" | "futures" | "futures/um" => Ok(Self::UsdFutures),
            "cm" | "futures/cm" => Ok(Self::CoinFutures),
            _ => Err(input!(
                "expected spot, um (dollar futures) or cm (coin futures), found {}",
                quote(text)
            )),
        }
    }
}

/// One symbol's bars of one length. It is written `BTCUSDT:1m`, or `BTCUSDT:1m:um` for futures.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Series {
    symbol: String,
    interval: Interval,
    market: Market,
}

impl Series {
    /// Takes `btc/usdt` for `BTCUSDT`.
    pub fn new(symbol: &str, interval: Interval, market: Market) -> Result<Self> {
        // The symbol becomes part of a URL and of a path, so nothing else may pass.
        let plain = symbol.replace(['/', '-'], "").to_ascii_uppercase();
        let is_plain = plain.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        if !is_plain || !(2..=40).contains(&plain.chars().count()) {
            return Err(input!(
                "expected a symbol such as BTCUSDT or BTCUSD_PERP, found {}",
                quote(symbol)
            ));
        }
        if !INTERVALS.contains(&interval.to_string().as_str()) {
            let known = INTERVALS.join(", ");
            return Err(refusal!(
                "Binance has no bars of {interval}; fetch one of {known}, and build others with ",
                Mention::named("resample")
            ));
        }
        Ok(Self { symbol: plain, interval, market })
    }

    /// `None` if it does not look like the name of a series.
    pub(crate) fn named_by(path: &Path) -> Option<Result<Self>> {
        let name = path.to_str().filter(|name| !name.contains(['.', '\\']))?;
        let (symbol, rest) = name.split_once(':')?;
        (symbol.len() > 1 && rest.starts_with(|first: char| first.is_ascii_digit()))
            .then(|| name.parse())
    }

    pub fn symbol(&self) -> &str {
        &self.symbol
    }

    pub fn interval(&self) -> Interval {
        self.interval
    }

    pub fn market(&self) -> Market {
        self.market
    }

    pub(super) fn has_daily_files(&self) -> bool {
        self.interval.micros() <= DAY
    }

    /// The archive's name for a period's file.
    pub(super) fn file_name(&self, period: Period) -> String {
        format!("{}-{}-{period}.zip", self.symbol, self.interval)
    }

    pub(super) fn url(&self, base: &str, period: Period) -> String {
        let market = ["spot", "futures/um", "futures/cm"][self.market as usize];
        let kind = if matches!(period, Period::Month(_)) { "monthly" } else { "daily" };
        let (base, Self { symbol, interval, .. }) = (base.trim_end_matches('/'), self);
        let path =
            format!("data/{market}/{kind}/klines/{symbol}/{interval}/{}", self.file_name(period));
        format!("{base}/{}", utf8_percent_encode(&path, CONTROLS))
    }

    /// The archive's twelve columns, as `--columns` would list them.
    pub(super) fn columns(&self) -> String {
        let other = if self.market == Market::CoinFutures { "base" } else { "quote" };
        format!(
            "time,open,high,low,close,volume,_,{other}_volume,trades,taker_buy_volume,taker_buy_{other}_volume,_"
        )
    }

    /// The command that fetches it, less the months.
    pub(super) fn command(&self) -> String {
        let market = match self.market {
            Market::Spot => String::new(),
            market => format!(" --market {}", market.name()),
        };
        format!("host data fetch --symbol {} --interval {}{market}", self.symbol, self.interval)
    }
}

impl FromStr for Series {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split(':').collect::<Vec<_>>()[..] {
            [symbol, interval] => Self::new(symbol, interval.parse()?, Market::Spot),
            [symbol, interval, market] => Self::new(symbol, interval.parse()?, market.parse()?),
            _ => Err(input!(
                "expected a name such as BTCUSDT:1m or BTCUSDT:1m:um, found {}",
                quote(text)
            )),
        }
    }
}

impl fmt::Display for Series {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.symbol, self.interval)?;
        match self.market {
            Market::Spot => Ok(()),
            market => write!(out, ":{}", market.name()),
        }
    }
}

pub(super) fn date_of(time: i64) -> Date {
    Timestamp::from_microsecond(time).map_or(Date::MAX, |time| Offset::UTC.to_datetime(time).date())
}

/// The days that a span of time touches.
pub(super) fn days_of(span: Range<i64>) -> impl Iterator<Item = Date> + Clone {
    date_of(span.start).series(1.day()).take_while(move |&day| midnight(day) < span.end)
}

/// What one file of the archive covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Period {
    /// By its first day.
    Month(Date),
    Day(Date),
}

impl Period {
    pub fn parse(text: &str) -> Option<Self> {
        let month = || format!("{text}-01").parse().map(Self::Month);
        let period = text.parse().map(Self::Day).or_else(|_| month()).ok()?;
        (period.to_string() == text).then_some(period)
    }

    pub fn month(self) -> Self {
        let (Self::Month(date) | Self::Day(date)) = self;
        Self::Month(date.first_of_month())
    }

    pub fn days(self) -> impl Iterator<Item = Date> + Clone {
        days_of(self.span())
    }

    pub fn span(self) -> Range<i64> {
        match self {
            Self::Month(first) => midnight(first)..midnight(first.last_of_month()) + DAY,
            Self::Day(day) => midnight(day)..midnight(day) + DAY,
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Month(first) => write!(out, "{}", first.strftime("%Y-%m")),
            Self::Day(day) => write!(out, "{day}"),
        }
    }
}
