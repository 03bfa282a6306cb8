//! The front end as `npm run build` leaves it in `dist`, so that building Warpsweep needs no Node.

/// Draws a report from the JSON in the element whose id is `report`.
pub const REPORT_SCRIPT: &str = include_str!("dist/report.js");
/// Its styles.
pub const REPORT_STYLE: &str = include_str!("dist/report.css");
