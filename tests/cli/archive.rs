//! A stand-in for Binance's archive on a loopback port, with faults on demand.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use sha2::{Digest, Sha256};

const HOUR: i64 = 3_600_000_000;

/// What happens to one request.
#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16),
    /// Half of the body, and then the connection ends.
    Cut,
    /// One byte of the body is changed.
    Garble,
    /// Half of the body, and the rest only on [`Archive::release`].
    Stall,
}

#[derive(Default)]
struct State {
    /// By path.
    files: HashMap<String, Vec<u8>>,
    /// By file name.
    faults: HashMap<String, VecDeque<Fault>>,
    /// The names of the zips that were served, and where in each the answer began.
    served: Vec<(String, usize)>,
    requests: usize,
    is_stalled: bool,
}

pub struct Archive {
    pub url: String,
    /// As a URL has it.
    pub symbol: &'static str,
    state: Arc<(Mutex<State>, Condvar)>,
}

/// The hours since 1970 from one date or time up to another.
pub fn hours(from: &str, to: &str) -> Range<i64> {
    let hour = |time| data::parse_time(time).unwrap() / HOUR;
    hour(from)..hour(to)
}

impl Archive {
    pub fn start() -> Self {
        Self::behind(Some)
    }

    /// `open` speaks whatever comes before HTTP on each connection.
    pub fn behind<S: Read + Write>(
        open: impl Fn(TcpStream) -> Option<S> + Clone + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let archive = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            symbol: "BTCUSDT",
            state: Arc::default(),
        };
        let state = archive.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (state, open) = (state.clone(), open.clone());
                thread::spawn(move || answer(open(stream)?, &state));
            }
        });
        archive
    }

    /// Publishes hourly bars for a month or a day, each of which closes at `close`.
    pub fn publish(
        &self,
        market: &str,
        period: &str,
        hours: impl Iterator<Item = i64>,
        close: u32,
    ) {
        self.publish_with(market, period, hours, |_| format!("100.0,200.0,50.0,{close}.0,2.5"));
    }

    /// `bar` gives the prices and the volume of an hour.
    pub fn publish_with(
        &self,
        market: &str,
        period: &str,
        hours: impl Iterator<Item = i64>,
        bar: impl Fn(i64) -> String,
    ) {
        let is_spot = market == "spot";
        let mut csv = String::from(if is_spot {
            ""
        } else {
            "open_time,open,high,low,close,volume,close_time,quote_volume,count,taker_buy_volume,taker_buy_quote_volume,ignore\n"
        });
        let length = if is_spot && period >= "2025" { HOUR } else { HOUR / 1_000 };
        for hour in hours {
            let (start, end) = (hour * length, (hour + 1) * length - 1);
            csv += &format!("{start},{},{end},250.0,7,1.5,150.0,0\n", bar(hour));
        }
        let symbol = self.symbol;
        let name = format!("{symbol}-1h-{period}");
        let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        packer.start_file(format!("{name}.csv"), zip::write::SimpleFileOptions::default()).unwrap();
        packer.write_all(csv.as_bytes()).unwrap();
        let packed = packer.finish().unwrap().into_inner();

        let kind = if period.len() == "2024-01".len() { "monthly" } else { "daily" };
        let path = format!("/data/{market}/{kind}/klines/{symbol}/1h/{name}.zip");
        let checksum = format!("{:x}  {name}.zip\n", Sha256::digest(&packed));
        let files = [(format!("{path}.CHECKSUM"), checksum.into_bytes()), (path, packed)];
        self.state.0.lock().unwrap().files.extend(files);
    }

    /// The next requests for the file whose name ends in `-{ending}` meet these faults.
    pub fn fail(&self, ending: &str, faults: &[Fault]) {
        let faults = faults.iter().copied().collect();
        self.state.0.lock().unwrap().faults.insert(format!("BTCUSDT-1h-{ending}"), faults);
    }

    /// The periods served since the last call, sorted, each with `+` if it began past its start.
    pub fn served(&self) -> Vec<String> {
        let served = std::mem::take(&mut self.state.0.lock().unwrap().served);
        let period = |(name, start): (String, usize)| {
            name.replace("BTCUSDT-1h-", "").replace(".zip", if start > 0 { "+" } else { "" })
        };
        let mut periods: Vec<_> = served.into_iter().map(period).collect();
        periods.sort();
        periods
    }

    pub fn requests(&self) -> usize {
        self.state.0.lock().unwrap().requests
    }

    pub fn wait_for_stall(&self) {
        let (state, changed) = &*self.state;
        let waited =
            changed.wait_timeout_while(state.lock().unwrap(), Duration::from_secs(300), |state| {
                !state.is_stalled
            });
        assert!(waited.unwrap().0.is_stalled, "the file was never asked for");
    }

    pub fn release(&self) {
        self.state.0.lock().unwrap().is_stalled = false;
        self.state.1.notify_all();
    }
}

fn answer(mut stream: impl Read + Write, (state, changed): &(Mutex<State>, Condvar)) -> Option<()> {
    let lines = BufReader::new(Read::by_ref(&mut stream)).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first()?.split(' ').nth(1)?;
    let name = path.rsplit('/').next()?;
    let range = |line: &String| {
        line.to_lowercase().strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok()
    };
    let start = head.iter().find_map(range).unwrap_or(0);

    let mut state = state.lock().unwrap();
    state.requests += 1;
    let fault = state.faults.get_mut(name).and_then(VecDeque::pop_front);
    let (status, extra, mut body) = match (fault, state.files.get(path)) {
        (Some(Fault::Status(status)), _) => (status, "Retry-After: 0\r\n".into(), Vec::new()),
        (_, None) => (404, String::new(), Vec::new()),
        (_, Some(file)) if start == 0 => (200, String::new(), file.clone()),
        (_, Some(file)) => {
            let range =
                format!("Content-Range: bytes {start}-{}/{}\r\n", file.len() - 1, file.len());
            (206, range, file[start..].to_vec())
        }
    };
    if status < 300 && name.ends_with(".zip") {
        state.served.push((name.into(), start));
    }
    let half = body.len() / 2;
    if let Some(Fault::Garble) = fault {
        body[half] ^= 1;
    }
    write!(
        stream,
        "HTTP/1.1 {status} X\r\n{extra}Content-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    )
    .ok()?;
    stream.write_all(&body[..half]).ok()?;
    match fault {
        Some(Fault::Cut) => return None,
        Some(Fault::Stall) => {
            state.is_stalled = true;
            changed.notify_all();
            drop(changed.wait_while(state, |state| state.is_stalled));
        }
        _ => drop(state),
    }
    stream.write_all(&body[half..]).ok()
}
