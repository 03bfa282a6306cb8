//! One series, written in many ways, always gives the same bars with no flags.

use crate::common::*;

const HEADER: &str = "time,open,high,low,close,volume";

pub fn layouts() -> Vec<String> {
    let body = &CLEAN[HEADER.len() + 1..];
    let headed = |header: &str| format!("{header}\n{body}");
    let each_line =
        |change: &dyn Fn(&str) -> String| CLEAN.lines().map(change).collect::<Vec<_>>().join("\n");
    let order = |places: &[usize]| {
        each_line(&|line| {
            places.iter().map(|&at| line.split(',').nth(at).unwrap()).collect::<Vec<_>>().join(",")
        })
    };
    let headless = |text: String| text.split_once('\n').unwrap().1.to_owned();
    let mut files =
        [";", "\t", "|", " ", "   ", ", ", " ; "].map(|mark| CLEAN.replace(',', mark)).to_vec();
    files.extend(["\r\n", "\r", "\n\n", "\r\r\n", ",\n"].map(|end| CLEAN.replace('\n', end)));
    files.extend([
        format!("\u{feff}{CLEAN}\x1a"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Prices, daily\n\nExported,2024-02-01\nRows,3\n{CLEAN},,,,,\nSource: my broker\n"),
        format!("# made by a script\n{CLEAN}Total,,,,,1204000\n"),
        format!("{CLEAN}Average,1208,1216,1195,1205,401333\n"),
        format!("{CLEAN}{CLEAN}"),
        format!("{HEADER}\n{}", body.lines().rev().collect::<Vec<_>>().join("\n")),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(&|line| format!("\"{}\", \"a,\"\"b\"\"\nc\"", line.replace(',', "\", \""))),
        each_line(&|line| format!(",{line}")),
        order(&[5, 4, 3, 2, 1, 0]),
        body.into(),
        format!("My prices\n{body}"),
        headless(order(&[0, 1, 4, 2, 3, 5])),
        headless(order(&[0, 3, 2, 1, 4, 5])),
        headed("0,1,2,3,4,5"),
        headed("open,high,low,close,volume"),
        headed(",Open,High,Low,Close,Volume"),
        headed("<DATE>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>"),
        headed("Index,SPY.Open,SPY.High,SPY.Low,SPY.Close,SPY.Volume"),
        headed("Date,Open,High,Low,Close,Volume\n,USD,USD,USD,USD,shares"),
        headed("Date,Prices,,,,\n,Open,High,Low,Close,Volume"),
        headed("Price,Open,High,Low,Close,Volume\nTicker,X,X,X,X,X\nDate,,,,,"),
        headed("Price,Open,High,Low,Close,Volume\nTicker,7203,7203,7203,7203,7203\nDate,,,,,"),
        headed("Datum,Eröffnung,Hoch,Tief,Schluss,Volumen"),
        headed("Datum,Eröffn.,Hoch,Tief,Zuletzt,Vol."),
        headed("Date,Ouverture,Plus haut,Plus bas,Clôture,Volume"),
        headed("Fecha,Apertura,Máximo,Mínimo,Cierre,Volumen"),
        headed("Data,Apertura,Massimo,Minimo,Chiusura,Volume"),
        headed("Datum,Openingskoers,Hoog,Laag,Slotkoers,Volume"),
        headed("Дата,Откр.,Макс.,Мин.,Цена,Объём"),
    ]);
    files
}

#[test]
fn separators_line_ends_titles_and_headers() {
    all_clean(layouts(), "");
}

#[test]
fn encodings() {
    let named = |header| CLEAN.replace(HEADER, header);
    let french = named("Date,Ouverture,Plus haut,Plus bas,Clôture,Quantité");
    let russian = named("Дата,Открытие,Максимум,Минимум,Закрытие,Объём");
    let wide = |mark: &str, order: fn(u16) -> [u8; 2]| {
        format!("{mark}{french}").encode_utf16().flat_map(order).collect()
    };
    let files: [Vec<u8>; 4] = [
        wide("\u{feff}", u16::to_le_bytes),
        wide("\u{feff}", u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(&french).0.into(),
        encoding_rs::WINDOWS_1251.encode(&russian).0.into(),
    ];
    all_clean(files, "");
    refuses(wide("", u16::to_le_bytes), "", &["UTF-16 with no byte order mark"]);
}

pub fn dates() -> Vec<String> {
    let spelt = |spell: &dyn Fn(i64) -> String| {
        (15..18).fold(CLEAN.replace(',', ";"), |text, day| {
            text.replace(&format!("2024-01-{day}"), &spell(day))
        })
    };
    let patterns = [
        "_/01/2024",
        "1/_/2024",
        "_.01.24",
        "01/_/24",
        "2024.01._ 00:00",
        "202401_",
        "202401_000000",
        "_-Jan-24",
        "Jan _, 2024",
        "_ janvier 2024",
        "2024年1月_日",
        "1/_/2024 12:00:00 AM",
        "2024-01-_T05:30:00+05:30",
    ];
    let mut files =
        patterns.map(|pattern| spelt(&|day| pattern.replace('_', &day.to_string()))).to_vec();
    let seconds = |day: i64| 1_705_276_800 + (day - 15) * 86_400;
    files.extend(
        ["", ".0", "000", "000000", "000000000"]
            .map(|zeros| spelt(&|day| format!("{}{zeros}", seconds(day)))),
    );
    files.push(spelt(&|day| {
        format!("{}{}", seconds(day), if day == 15 { "000" } else { "000000" })
    }));
    files.push(spelt(&|day| (45_291 + day).to_string()));
    files.push(spelt(&|day| format!("2024;1;{day};0")).replace("time", "Year;Month;Day;Hour"));
    let local_too = spelt(&|day| format!("2024-01-{day} 09:00;{}", seconds(day)));
    files.push(local_too.replace("time", "date;timestamp"));
    for clock in ["00:00", "000000", "12:00 AM"] {
        files.push(spelt(&|day| format!("{day}.01.2024;{clock}")).replace("time", "date;time"));
    }
    files
}

#[test]
fn dates_and_times() {
    all_clean(dates(), "");
}

pub const NUMBERS: [&str; 3] = [
    "Datum;Erster;Hoch;Tief;Schluss;Volumen\n15.01.2024;1.200,5;1.210,25;1.195;1.205,75;1.500\n\
     16.01.2024;1.205,75;1.220;1.201,5;1.218,5;2.500\n17.01.2024;1.218,5;1.219;1.190,25;1.192;1.200.000",
    "Date,Open,High,Low,Close,Vol.\n2024-01-15,\"$1,200.50\",\"$1,210.25\",\"$1,195\",\"$1,205.75\",1.5K\n\
     2024-01-16,\"$1,205.75\",\"$1,220\",\"$1,201.50\",\"$1,218.50\",2.5K\n\
     2024-01-17,\"$1,218.50\",\"$1,219\",\"$1,190.25\",\"$1,192\",1.2M",
    "2024-01-15\t1 200,5 €\t1 210,25 €\t1 195 €\t1 205,75 €\t1 500\n\
     2024-01-16\t1 205,75 €\t1 220 €\t1 201,5 €\t1 218,5 €\t2 500\n\
     2024-01-17\t1 218,5 €\t1 219 €\t1 190,25 €\t1 192 €\t1,2E+06",
];

#[test]
fn numbers() {
    all_clean(NUMBERS, "");
}

pub fn json() -> Vec<String> {
    let rows: Vec<Vec<&str>> =
        CLEAN.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let each = |form: &str, joint: &str| {
        let fill = |row: &Vec<&str>| {
            (0..6).fold(form.to_owned(), |text, at| text.replace(&format!("${at}"), row[at]))
        };
        rows.iter().map(fill).collect::<Vec<_>>().join(joint)
    };
    let columns = |wrap: &dyn Fn(usize) -> String| {
        HEADER
            .split(',')
            .enumerate()
            .skip(1)
            .map(|(at, name)| format!("\"{name}\":{}", wrap(at)))
            .collect::<Vec<_>>()
            .join(",")
    };
    let (array, object) =
        (r#"["$0",$1,$2,$3,$4,$5]"#, r#"{"v":$5,"c":"$4","l":$3,"h":$2,"o":$1,"t":"$0"}"#);
    let (arrays, times) =
        (columns(&|at| format!("[{}]", each(&format!("${at}"), ","))), each("\"$0\"", ","));
    vec![
        format!("[{}]", each(array, ",")),
        format!("[\n {}\n]", each(object, ",\n ")),
        each(object, "\n"),
        format!(r#"{{"status":"ok","result":{{"candles":[{}]}}}}"#, each(array, ",")),
        format!(
            "[{}]",
            each(r#"{"time":"$0","volume":$5,"mid":{"o":"$1","h":"$2","l":"$3","c":"$4"}}"#, ",")
        ),
        format!(
            r#"{{"Series":{{{}}}}}"#,
            each(
                r#""$0":{"1. open":$1,"2. high":$2,"3. low":$3,"4. close":$4,"5. volume":$5}"#,
                ","
            )
        ),
        format!(r#"{{"s":"ok","t":[{times}],{arrays}}}"#),
        format!(
            r#"{{"result":[{{"timestamp":[{times}],"indicators":{{"quote":[{{{arrays}}}]}}}}]}}"#
        ),
        format!("{{{}}}", columns(&|at| format!("{{{}}}", each(&format!("\"$0\":${at}"), ",")))),
        format!(
            r#"{{"columns":["open","high","low","close","volume"],"index":[{times}],"data":[{}]}}"#,
            each("[$1,$2,$3,$4,$5]", ",")
        ),
    ]
}

#[test]
fn json_of_every_usual_shape() {
    all_clean(json(), "");
}

#[test]
fn of_two_volumes_the_one_in_units_is_taken_and_named() {
    let file = "date,close,Volume USD,Volume BTC\n2024-01-01,100,500,5\n2024-01-02,101,707,7";
    let loaded = load(file, "");
    assert_eq!(loaded.bars.volume().unwrap(), [5.0, 7.0]);
    assert!(loaded.report.columns.contains(&("volume", "Volume BTC".into())));
    assert_eq!(loaded.bars.column("Volume USD").unwrap(), [500.0, 707.0]);
}
