//! Damaged files of every format give bars or an error that blames the input, and never a panic.
//!
//! `WARPSWEEP_FUZZ_CASES` and `WARPSWEEP_FUZZ_SEED` make a longer or another run.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use warpsweep_data::read_bytes;

use crate::common::*;
use crate::spellings;

const TOKENS: &str = "\"~,~;~\t~\n~\r~ ~-~.~:~/~0~[~]~{~}~\0~é~1e308~1e-45~-1~NaN~inf~9223372036854775807~\
    -9223372036854775808~99999999999999999~9999-12-31 24:00~0001-01-01~29/02/00~ PM~+18:00~ EST~close~\
    time~date~symbol~Adj Close~volume~#~3.4e38~1.234~1,234";
const FLAGS: [&str; 12] = [
    "",
    "--repair",
    "--repair --adjust --resample 2d",
    "--repair --resample 1mo --timezone America/Sao_Paulo",
    "--interval 1mo --columns time=none",
    "--date-format %d.%m.%y --decimal comma",
    "--date-format excel --repair",
    "--date-format s --timezone -12:00",
    "--symbol X",
    "--columns date,time,close,_,volume,other --repair",
    "--columns time=2,close=2,open=none,adj_close=3,symbol=1 --adjust",
    "--columns close=1,volume=1,clock=3 --interval 1s",
];

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        spellings::layouts(),
        spellings::dates(),
        spellings::json(),
        spellings::NUMBERS.map(String::from).into(),
    ];
    let mut seeds: Vec<Vec<u8>> = texts.concat().into_iter().map(String::into_bytes).collect();
    seeds.extend([gzip(CLEAN), zip(&[("a.csv", CLEAN.as_bytes())])]);
    #[cfg(feature = "full")]
    for _ in 0..4 {
        seeds.extend(
            [
                crate::binary::PARQUET,
                crate::binary::FEATHER,
                crate::binary::TITLED,
                crate::binary::ODS,
                crate::binary::XLS,
            ]
            .map(Vec::from),
        );
    }
    seeds
}

#[test]
fn damaged_files_never_panic() {
    let setting =
        |name, usual| std::env::var(name).map_or(usual, |value| value.parse::<u64>().unwrap());
    let mut rng = ChaCha8Rng::seed_from_u64(setting("WARPSWEEP_FUZZ_SEED", 1));
    let mut below = |end: usize| rng.next_u32() as usize % end;
    let (seeds, tokens, flags) =
        (seeds(), TOKENS.split('~').collect::<Vec<_>>(), FLAGS.map(options));
    let (cases, mut read) = (setting("WARPSWEEP_FUZZ_CASES", 5_000), 0);
    for _ in 0..cases {
        let mut file = seeds[below(seeds.len())].clone();
        for _ in 0..=below(4) {
            let start = below(file.len() + 1);
            let end = file.len().min(start + below(12));
            let token = tokens[below(tokens.len())].bytes();
            match below(5) {
                0 if start < end => file[start] = below(256) as u8,
                1 => drop(file.drain(start..end)),
                2 => drop(file.splice(start..start, token)),
                3 => file[start..].iter_mut().zip(token).for_each(|(old, new)| *old = new),
                _ => {
                    let is_end = |byte: &u8| b",;\t\n".contains(byte);
                    let first = file[..start].iter().rposition(is_end).map_or(0, |at| at + 1);
                    let last =
                        file[start..].iter().position(is_end).map_or(file.len(), |at| start + at);
                    drop(file.splice(first..last, token));
                }
            }
        }
        let flag = below(2) * below(FLAGS.len());
        let outcome = std::panic::catch_unwind(|| read_bytes(file.clone(), &flags[flag]));
        let is_fair = outcome
            .as_ref()
            .is_ok_and(|outcome| outcome.as_ref().err().is_none_or(|error| error.is_input()));
        assert!(is_fair, "with `{}`: {}", FLAGS[flag], file.escape_ascii());
        read += u64::from(matches!(outcome, Ok(Ok(_))));
    }
    assert!(read > cases / 20, "only {read} files got as far as bars");
}
