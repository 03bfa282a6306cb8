//! Random bars in a random dialect come back exactly, or are refused with the flag that then works.

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use warpsweep_data::{Bar, read_bytes};

use crate::common::*;

/// `strftime` patterns, each with the order that `--date-format` would name.
const PATTERNS: [(&str, &str); 9] = [
    ("%Y-%m-%dT%H:%M:%SZ", "ymd"),
    ("%d/%m/%Y %H:%M", "dmy"),
    ("%-m/%-d/%Y %-I:%M %p", "mdy"),
    ("%d.%m.%y %H:%M:%S", "dmy"),
    ("%m-%d-%y %H:%M", "mdy"),
    ("%Y%m%d %H%M%S", "ymd"),
    ("%b %-d, %Y %H:%M", "mdy"),
    ("%s", "s"),
    ("%s000", "ms"),
];

#[derive(Debug, Clone)]
struct Dialect {
    separator: &'static str,
    line_end: &'static str,
    /// The decimal mark, and the thousands mark.
    marks: (&'static str, &'static str),
    pattern: (&'static str, &'static str),
    order: Vec<usize>,
    has_title: bool,
    is_newest_first: bool,
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let marks = vec![(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u{a0}")];
    let order = Just((0..6).collect::<Vec<_>>()).prop_shuffle();
    let parts =
        (select(vec![",", ";", "\t", "|"]), select(vec!["\n", "\r\n", "\r"]), select(marks));
    (parts, select(PATTERNS.to_vec()), order, any::<[bool; 2]>()).prop_map(
        |((separator, line_end, marks), pattern, order, [has_title, is_newest_first])| Dialect {
            separator,
            line_end,
            marks,
            pattern,
            order,
            has_title,
            is_newest_first,
        },
    )
}

/// Times in seconds, with the open, high, low, close and volume as plain decimals.
fn series() -> impl Strategy<Value = Vec<(i64, [String; 5])>> {
    let steps = prop::collection::vec(
        (select(vec![1, 1, 1, 1, 1, 3]), 0..20_u64, 0..20_u64, 0..3_000_000_u64),
        2..40,
    );
    (11_000..22_000_i64, select(vec![60, 3_600, 86_400]), 2..8_u32, 0..5_usize, steps).prop_map(
        |(day, interval, digits, places, steps)| {
            let (mut time, base) = (day * 86_400, 3 * 10_u64.pow(digits));
            let decimal =
                |units: u64| format!("{:.places$}", units as f64 / 10_f64.powi(places as i32));
            let bar = |(step, open, close, volume): (i64, u64, u64, u64)| {
                time += step * interval;
                let [open, high, low, close] =
                    [open, open.max(close) + 1, 0, close].map(|it| decimal(base + it));
                (time, [open, high, low, close, volume.to_string()])
            };
            steps.into_iter().map(bar).collect()
        },
    )
}

impl Dialect {
    fn number(&self, plain: &str) -> String {
        let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
        let groups: Vec<_> =
            whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        groups.join(self.marks.1) + &fraction.replace('.', self.marks.0)
    }

    fn line(&self, cells: &[String]) -> String {
        let quoted = |&at: &usize| match &cells[at] {
            cell if cell.contains(self.separator) => format!("\"{cell}\""),
            cell => cell.clone(),
        };
        self.order.iter().map(quoted).collect::<Vec<_>>().join(self.separator)
    }

    fn write(&self, series: &[(i64, [String; 5])]) -> String {
        let row = |(time, numbers): &(i64, [String; 5])| {
            let time = Timestamp::from_second(*time).unwrap().strftime(self.pattern.0).to_string();
            self.line(
                &[time]
                    .into_iter()
                    .chain(numbers.iter().map(|it| self.number(it)))
                    .collect::<Vec<_>>(),
            )
        };
        let mut lines: Vec<String> = series.iter().map(row).collect();
        if self.is_newest_first {
            lines.reverse();
        }
        lines.insert(
            0,
            self.line(&["Date", "Open", "High", "Low", "Close", "Volume"].map(String::from)),
        );
        lines.splice(..0, self.has_title.then(|| "Prices; daily, for 2 years".into()));
        lines.join(self.line_end)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_dialect_is_misread(series in series(), dialect in dialects()) {
        let bar = |(time, numbers): &(i64, [String; 5])| {
            let [open, high, low, close, volume] = numbers.each_ref().map(|it| it.parse().unwrap());
            Bar { time: time * 1_000_000, open, high, low, close, volume: Some(volume) }
        };
        let (file, expected): (_, Vec<Bar>) = (dialect.write(&series), series.iter().map(bar).collect());
        match read_bytes(file.as_str(), &options("")) {
            Ok(loaded) => prop_assert!(loaded.bars.iter().eq(expected.iter().copied()), "{file}\n{}", lines(&loaded.bars)),
            Err(error) => {
                let names_a_flag = ["--date-format", "--decimal"].iter().any(|flag| error.to_string().contains(flag));
                prop_assert!(names_a_flag, "{file}\n{error}");
            }
        }
        let flags = format!("--date-format {} --decimal {}", dialect.pattern.1, dialect.marks.0);
        prop_assert_eq!(load(&file, &flags).bars.iter().collect::<Vec<_>>(), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 50, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn resampling_in_two_steps_gives_the_prices_of_one(seed in any::<u64>(), count in 200..3_000_usize) {
        let resample = |bars: &warpsweep_data::Bars, to: &str| bars.resample(to.parse().unwrap(), None).unwrap();
        let minutes = warpsweep_data::synthetic(count, seed).unwrap();
        let prices = |bars| resample(&bars, "1h").iter().map(|bar| Bar { volume: None, ..bar }).collect::<Vec<_>>();
        let direct = prices(minutes.clone());
        prop_assert_eq!(direct.len(), count.div_ceil(60));
        prop_assert_eq!(prices(resample(&minutes, "15m")), direct);
    }
}
