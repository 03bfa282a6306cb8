//! The front end as `npm run build` leaves it in `dist`, so that building Warpsweep needs no Node.

/// Draws a report from the JSON in the element whose id is `report`.
pub const REPORT_SCRIPT: &str = include_str!("dist/report.js");
/// Its styles.
pub const REPORT_STYLE: &str = include_str!("dist/report.css");

/// The IDE's files: a path, a media type and the content.
pub const IDE: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("dist/ide/index.html")),
    ("/ide.js", "text/javascript; charset=utf-8", include_str!("dist/ide/ide.js")),
    ("/ide.css", "text/css; charset=utf-8", include_str!("dist/ide/ide.css")),
    ("/icon.svg", "image/svg+xml", include_str!("dist/ide/icon.svg")),
];
