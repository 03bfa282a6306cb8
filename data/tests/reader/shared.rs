//! Real files, from the reference material beside the repository.

use std::path::PathBuf;

use warpsweep_data::{format_time, read};

use crate::common::*;

#[test]
#[ignore = "needs the reference material"]
fn shared_files_give_their_expected_values() {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared");
    let folder = PathBuf::from(std::env::var_os("WARPSWEEP_SHARED").unwrap_or(beside.into()))
        .join("data/formats");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let (mut files, mut refused) = (0, Vec::new());
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let path = folder.join(row[0]);
        let loaded = read(&path, &options("")).unwrap_or_else(|error| {
            // The table counts a bar whose high is below its low, which the rules refuse.
            assert_has(&error.to_string(), "is below the low");
            refused.push(row[0]);
            read(&path, &options("--repair")).unwrap()
        });
        let bars = &loaded.bars;
        let (first, last) = (bars.bar(0), bars.bar(bars.len() - 1));
        assert_eq!((bars.len() + loaded.report.repaired).to_string(), row[1], "{}", row[0]);
        assert_eq!([first.time, last.time].map(format_time), [row[2], row[8]], "{}", row[0]);
        let prices = [first.open, first.high, first.low, first.close, last.close];
        assert_eq!(prices, [3, 4, 5, 6, 9].map(|at| row[at].parse::<f32>().unwrap()), "{}", row[0]);
        assert_eq!(first.volume, row[7].parse().ok(), "{}", row[0]);
        files += 1;
    }
    assert_eq!((files, refused), (32, vec!["nse_niftyindices.csv"]));
}
