//! Bars in detail: how files are read, other columns, times, and fetching from Binance.

#[cfg(feature = "formats")]
pub use data::fetch;
#[cfg(feature = "formats")]
#[doc(hidden)]
pub use data::is_panic_caught;
pub use data::{
    Bar, Calendar, Column, Columns, DateFormat, Decimal, Error, Gap, Interval, Loaded, ReadOptions,
    Remark, Report, Session, Stamps, Timezone, format_time, parse_time,
};
#[doc(hidden)]
pub use data::{read_bytes, read_made};
