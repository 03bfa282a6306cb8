//! Price bars: reading, checking, caching and fetching them.
//!
//! A [`Bars`] is valid by construction, so the engines never check prices again. [`read`] gives
//! exactly the bars of a file, or an [`Error`] that says what is unclear. Times are microseconds
//! since 1970 in UTC throughout.
//!
//! ```
//! let bars = warpsweep_data::synthetic(1_000, 7)?;
//! let window = bars.window(Some("2024-01-01T10:00".parse()?), None)?;
//! assert_eq!(window, 600..1_000);
//! # Ok::<(), warpsweep_data::Error>(())
//! ```

mod atomic;
mod bars;
mod calendar;
mod error;
#[cfg(feature = "fetch")]
pub mod fetch;
mod frame;
mod hole;
#[cfg(feature = "http")]
pub mod http;
mod idle;
mod interval;
mod longer;
mod message;
#[cfg(feature = "columnar")]
mod parquet;
mod read;
mod resample;
mod spacing;
mod synthetic;
mod text;
mod time;
#[cfg(any(feature = "columnar", feature = "xlsx"))]
mod unwind;
mod window;

#[cfg(feature = "columnar")]
pub use self::parquet::{ParquetWriter, Values, check_parquet_width};
pub use atomic::{AtomicFile, write_atomically};
pub use bars::{Bar, Bars, Column, MAX_BARS, RAW_CLOSE};
pub use calendar::{Calendar, Clock, Session};
pub use error::{Error, Result};
pub use interval::Interval;
pub use longer::Longer;
pub use message::{Mention, Message, Offer};
pub use read::{
    Columns, DateFormat, Decimal, Loaded, ReadOptions, Remark, Report, Stamps, Timezone,
    read_bytes, read_made,
};
pub use spacing::Gap;
pub use synthetic::synthetic;
pub use time::{format_time, parse_time};
#[cfg(any(feature = "columnar", feature = "xlsx"))]
#[doc(hidden)]
pub use unwind::is_panic_caught;
pub use window::Bound;

/// Reads the bars of a file or a folder. Where there is no such file, a name such as `BTCUSDT:1m`
/// reads fetched bars.
pub fn read(path: impl AsRef<std::path::Path>, options: &ReadOptions) -> Result<Loaded> {
    let path = path.as_ref();
    #[cfg(feature = "fetch")]
    if !path.exists()
        && let Some(series) = fetch::Series::named_by(path)
    {
        return fetch::Cache::at(options.home.clone())?.load(&series?, options);
    }
    read::read_path(path, options)
}
