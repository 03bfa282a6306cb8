//! Real files, from the reference material beside the repository.

use std::path::PathBuf;

use warpsweep_data::{format_time, read};

use crate::common::*;

/// The table ignores a zone in a heading, and gives daily bars as instants.
const MOVED: [(&str, [&str; 2]); 3] = [
    ("dukascopy_jforex_semicolon.csv", ["2014-12-31T22:00:00Z", "2015-04-28T16:00:00Z"]),
    ("dukascopy_local_time.csv", ["2003-05-05T00:00:00Z", "2007-09-30T00:00:00Z"]),
    ("yfinance_history_dst_offsets.csv", ["2023-01-03T00:00:00Z", "2024-12-31T00:00:00Z"]),
];

fn shared(path: &str) -> PathBuf {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared");
    PathBuf::from(std::env::var_os("WARPSWEEP_SHARED").unwrap_or(beside.into()))
        .join("data")
        .join(path)
}

#[test]
#[ignore = "needs the reference material"]
fn shared_files_give_their_expected_values() {
    let folder = shared("formats");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let (mut files, mut refused) = (0, Vec::new());
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let path = folder.join(row[0]);
        let loaded = read(&path, &options("--no-adjust")).unwrap_or_else(|error| {
            // The table counts a bar whose high is below its low, which the rules refuse.
            assert_has(&error.to_string(), "is below the low");
            refused.push(row[0]);
            read(&path, &options("--repair")).unwrap()
        });
        assert_eq!(read(&path, &options("--repair")).unwrap().bars.len(), loaded.bars.len());
        let bars = &loaded.bars;
        let (first, last) = (bars.bar(0), bars.bar(bars.len() - 1));
        assert_eq!((bars.len() + loaded.report.repaired).to_string(), row[1], "{}", row[0]);
        let moved = MOVED.iter().find(|(name, _)| *name == row[0]).map(|&(_, ends)| ends);
        let ends = moved.unwrap_or([row[2], row[8]]);
        assert_eq!([first.time, last.time].map(format_time), ends, "{}", row[0]);
        let prices = [first.open, first.high, first.low, first.close, last.close];
        assert_eq!(prices, [3, 4, 5, 6, 9].map(|at| row[at].parse::<f32>().unwrap()), "{}", row[0]);
        assert_eq!(first.volume, row[7].parse().ok(), "{}", row[0]);
        files += 1;
    }
    assert_eq!((files, refused), (32, vec!["nse_niftyindices.csv"]));
}

#[test]
#[ignore = "needs the reference material"]
fn shared_vendors_give_their_volumes() {
    for (file, flags, bar, volume) in [
        ("tradestation_15min.txt", "", 0, 5_416_026.0 + 5_734_010.0),
        ("databento_pretty.csv.zst", "--symbol ESU4", 1, 31.0),
        ("kraken_api.json", "", 2, 0.00032101),
    ] {
        let bars = read(shared("vendors").join(file), &options(flags)).unwrap().bars;
        assert_eq!(bars.bar(bar).volume, Some(volume), "{file}");
    }
}

#[test]
#[ignore = "needs the reference material"]
fn shared_markets_are_adjusted_or_refused() {
    let gain = |flags| {
        let bars = read(shared("markets/etf/TLT.csv"), &options(flags)).unwrap().bars;
        (100.0 * (bars.close()[bars.len() - 1] / bars.close()[0] - 1.0)).round()
    };
    assert_eq!([gain(""), gain("--no-adjust")], [160.0, 45.0]);
    for (path, cause) in [
        ("etf", "different series"),
        ("SOYBEAN_backadjusted.csv", "prices above 0"),
        ("CL_yahoo_negative.csv", "prices above 0"),
    ] {
        let error = read(shared("markets").join(path), &options("")).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("--repair"), "{error}");
    }
}
