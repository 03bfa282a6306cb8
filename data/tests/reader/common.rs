use std::io::{Cursor, Write};

use warpsweep_data::{Bars, Loaded, ReadOptions, format_time, read_bytes};

/// The three days that most tests spell in other ways.
pub const CLEAN: &str = "\
time,open,high,low,close,volume
2024-01-15,1200.5,1210.25,1195,1205.75,1500
2024-01-16,1205.75,1220,1201.5,1218.5,2500
2024-01-17,1218.5,1219,1190.25,1192,1200000
";

/// Options as the command line spells them.
pub fn options(flags: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    let mut words = flags.split_whitespace();
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap();
        match flag {
            "--repair" => options.repair = true,
            "--no-adjust" => options.no_adjust = true,
            "--adjust" => options.adjust = true,
            "--date-format" => options.date_format = Some(value().parse().unwrap()),
            "--decimal" => options.decimal = Some(value().parse().unwrap()),
            "--columns" => options.columns = Some(value().parse().unwrap()),
            "--timezone" => options.timezone = Some(value().parse().unwrap()),
            "--session" => options.session = Some(value().parse().unwrap()),
            "--stamps" => options.stamps = Some(value().parse().unwrap()),
            "--interval" => options.interval = Some(value().parse().unwrap()),
            "--resample" => options.resample = Some(value().parse().unwrap()),
            "--symbol" => options.symbol = Some(value().into()),
            "--sheet" => options.sheet = Some(value().into()),
            "--max-bars" => options.max_bars = value().parse().unwrap(),
            _ => panic!("{flag}"),
        }
    }
    options
}

#[track_caller]
pub fn load(content: impl AsRef<[u8]>, flags: &str) -> Loaded {
    match read_bytes(content.as_ref(), &options(flags)) {
        Ok(loaded) => loaded,
        Err(error) => panic!("{error}\n{}", String::from_utf8_lossy(content.as_ref())),
    }
}

#[track_caller]
pub fn refuses(content: impl AsRef<[u8]>, flags: &str, expected: &[&str]) {
    let error = read_bytes(content.as_ref(), &options(flags)).unwrap_err();
    assert!(error.is_input(), "{error}");
    expected.iter().for_each(|part| assert_has(&error.to_string(), part));
}

#[track_caller]
pub fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected `{expected}` in:\n{text}");
}

/// The notes and the warnings.
pub fn said(loaded: &Loaded) -> String {
    [&loaded.notes[..], &loaded.warnings[..]].concat().join("\n")
}

pub fn times(bars: &Bars) -> Vec<String> {
    bars.time().iter().map(|&time| format_time(time)).collect()
}

/// Bars as the lines of [`CLEAN`], which the reader has no part in writing.
pub fn lines(bars: &Bars) -> String {
    let line = |bar: warpsweep_data::Bar| {
        let time = format_time(bar.time).replace("T00:00:00Z", "");
        let volume = bar.volume.map(|volume| volume.to_string()).unwrap_or_default();
        format!("{time},{},{},{},{},{volume}\n", bar.open, bar.high, bar.low, bar.close)
    };
    bars.iter().map(line).fold("time,open,high,low,close,volume\n".into(), |all, line| all + &line)
}

/// Every file must give the bars of [`CLEAN`]. All that do not are shown.
#[track_caller]
pub fn all_clean<T: AsRef<[u8]>>(files: impl IntoIterator<Item = T>, flags: &str) {
    let misread = |file: T| {
        let read = read_bytes(file.as_ref(), &options(flags));
        let read = read.map_or_else(|error| error.to_string(), |loaded| lines(&loaded.bars));
        (read != CLEAN)
            .then(|| format!("{}\ngave {read}\n\n", String::from_utf8_lossy(file.as_ref())))
    };
    let misreads: String = files.into_iter().filter_map(misread).collect();
    assert!(misreads.is_empty(), "{misreads}");
}

/// A file of closes at these times.
pub fn at_times(times: &[&str]) -> String {
    times
        .iter()
        .zip(10..)
        .fold("date;close\n".into(), |all, (time, close)| format!("{all}{time};{close}\n"))
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(content.as_ref()).unwrap();
    packer.finish().unwrap()
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        packer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        packer.write_all(content).unwrap();
    }
    packer.finish().unwrap().into_inner()
}
