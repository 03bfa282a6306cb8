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
mod clock;
mod error;
#[cfg(feature = "fetch")]
pub mod fetch;
mod frame;
#[cfg(feature = "http")]
pub mod http;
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
mod window;

#[cfg(feature = "columnar")]
pub use self::parquet::{ParquetWriter, Values};
pub use atomic::{AtomicFile, write_atomically};
pub use bars::{Bar, Bars, Column, MAX_BARS};
pub use clock::Clock;
pub use error::{Error, Result};
pub use interval::Interval;
pub use longer::Longer;
pub use message::{Mention, Message, Offer};
pub use read::{
    Columns, DateFormat, Decimal, Loaded, ReadOptions, Remark, Report, Timezone, read, read_bytes,
};
pub use spacing::Gap;
pub use synthetic::synthetic;
pub use time::{format_time, parse_time};
pub use window::Bound;
