use warpsweep_dsl::compile_expression;
use warpsweep_dsl::space::{Overrides, ParamRange, RowSet, Space};

use crate::program;

fn overrides(set: &[(&str, f64)], ranges: &[(&str, &str)]) -> Overrides {
    Overrides {
        set: set.iter().map(|&(name, value)| (name.to_owned(), value)).collect(),
        ranges: ranges
            .iter()
            .map(|&(name, text)| (name.to_owned(), text.parse().unwrap()))
            .collect(),
        points: None,
    }
}

fn all(rows: &RowSet) -> Vec<f32> {
    rows.values(0..rows.count()).unwrap()
}

fn grid(source: &str, overrides: &Overrides) -> Result<Vec<f32>, String> {
    let program = program(source);
    let rows = Space::new(&program, overrides).and_then(|space| space.grid());
    rows.and_then(|rows| rows.values(0..u64::MAX)).map_err(|error| error.to_string())
}

fn random(source: &str, count: u64, seed: u64) -> Result<Vec<f32>, String> {
    let program = program(source);
    let rows = Space::new(&program, &Overrides::default()).unwrap().random(count, seed);
    rows.map(|rows| all(&rows)).map_err(|error| error.to_string())
}

#[test]
fn a_param_takes_its_documented_values() {
    let cases: [(&str, &str, &[f32]); 11] = [
        ("[0.1, 0.3] step 0.1", "p", &[0.1, 0.2, 0.3]),
        ("[5, 12] step 5", "p", &[5.0, 10.0]),
        ("[-0.3, 0.3] step 0.3", "p", &[-0.3, 0.0, 0.3]),
        ("[1e-40, 3e-40] step 1e-40", "p", &[1e-40, 2e-40, 3e-40]),
        ("[0, 3e38] step 1.5e38", "p", &[0.0, 1.5e38, 3e38]),
        ("[0.1, 1]", "p", &[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]),
        ("[2, 2]", "p", &[2.0]),
        ("[2, 5]", "sma(close, p)", &[2.0, 3.0, 4.0, 5.0]),
        ("[1, 3] step 0.5", "close[(p)]", &[1.0, 2.0, 3.0]),
        ("[1, 2] step 0.5", "sma(close, 2 * p)", &[1.0, 1.5, 2.0]),
        ("[1, 2] step 0.5", "sma(close, p) > p", &[1.0, 1.5, 2.0]),
    ];
    for (range, rule, expected) in cases {
        let source = format!("param p = 1 in {range}\nbuy when {rule}");
        assert_eq!(grid(&source, &Overrides::default()).unwrap(), expected, "{source}");
    }
    let source = "param p = 1 in [1, 10]\nrequire p > 0\nlet n = p\nbuy when atr(n)";
    let points = Overrides { points: Some(3), ..Overrides::default() };
    assert_eq!(grid(source, &points).unwrap(), [1.0, 5.0, 10.0]);
}

#[test]
fn overrides_replace_what_is_declared() {
    let source = "param a = 1 in [1, 9] step 1\nparam b = 2 in [1, 9] step 1\nparam c = 3";
    let rows = grid(source, &overrides(&[("a", 50.0)], &[("b", "1:2:1"), ("c", "7:8:1")]));
    assert_eq!(rows.unwrap(), [50.0, 1.0, 7.0, 50.0, 1.0, 8.0, 50.0, 2.0, 7.0, 50.0, 2.0, 8.0]);
}

#[test]
fn any_stretch_of_a_grid_is_that_of_plain_loops() {
    type Test = fn([f32; 3]) -> bool;
    let tests: [(&str, Test); 5] = [
        ("1", |_| true),
        ("a < b", |[a, b, _]| a < b),
        ("b > 2 * c", |[_, b, c]| b > 2.0 * c),
        ("c != 3", |[_, _, c]| c != 3.0),
        ("a * c == 12 or b == 40", |[a, b, c]| a * c == 12.0 || b == 40.0),
    ];
    for (require, passes) in tests {
        let program = program(&format!(
            "param a = 1 in [1, 30] step 1\nparam b = 1 in [1, 40] step 1\n\
             param c = 1 in [1, 7] step 1\nrequire {require}"
        ));
        let combinations =
            (0..30 * 40 * 7).map(|i| [i / 280, i / 7 % 40, i % 7].map(|k| k as f32 + 1.0));
        let expected: Vec<f32> = combinations.filter(|&row| passes(row)).flatten().collect();
        let rows = Space::new(&program, &Overrides::default()).unwrap().grid().unwrap();
        assert_eq!(rows.count() as usize * 3, expected.len(), "{require}");
        for size in [1, 37, 5000] {
            let starts = (0..rows.count()).step_by(size);
            let chunks = starts.flat_map(|start| rows.values(start..start + size as u64).unwrap());
            assert!(chunks.eq(expected.iter().copied()), "{require}, {size} at a time");
        }
    }
}

#[test]
fn a_billion_rows_are_counted_without_being_made() {
    let params =
        ["a", "b", "c"].map(|name| format!("param {name} = 1 in [1, 1000] step 1\n")).concat();
    let halved = program(&format!("{params}require b < c"));
    let rows = Space::new(&halved, &Overrides::default()).unwrap().grid().unwrap();
    assert_eq!(rows.count(), 499_500_000);
    assert_eq!(rows.values(499_499_999..u64::MAX).unwrap(), [1000.0, 999.0, 1000.0]);

    let none = grid(&format!("{params}require a + b < c - 1000"), &Overrides::default());
    assert!(none.unwrap_err().contains("none of its 1,000,000,000 passes `require a + b <"));
    let more = grid(&format!("{params}param d = 1 in [1, 2]"), &Overrides::default()).unwrap_err();
    assert!(more.contains("10,000,000,000 rows") && more.contains("--random"), "{more}");
}

const MIXED: &str = "param n = 5 in [2, 9]\nparam f = 0 in [0, 1]\nparam s = 0 in [0, 1] step 0.25\n\
                     require f < s\nbuy when sma(close, n) > f + s";

#[test]
fn a_random_row_depends_only_on_the_seed_and_its_number() {
    let program = program(MIXED);
    let space = Space::new(&program, &Overrides::default()).unwrap();
    let (few, many) = (space.random(100, 7).unwrap(), space.random(1_000_000_000, 7).unwrap());
    assert_eq!(many.values(60..100).unwrap(), all(&few)[180..]);
    let others = random(MIXED, 100, 8).unwrap();
    assert!(all(&few).chunks(3).all(|row| others.chunks(3).all(|other| other != row)));
}

#[test]
fn a_seed_means_the_same_in_every_release() {
    assert_eq!(random(MIXED, 2, 7).unwrap(), [8.0, 0.023848137, 0.25, 8.0, 0.49869257, 0.75]);
}

#[test]
fn random_rows_respect_steps_wholes_and_require() {
    let values = random(MIXED, 8000, 1).unwrap();
    let (rows, _) = values.as_chunks::<3>();
    assert!(rows.iter().all(|&[n, f, s]| n.fract() == 0.0 && (s * 4.0).fract() == 0.0 && f < s));
    for n in 2..=9 {
        assert!((900..1100).contains(&rows.iter().filter(|row| row[0] == n as f32).count()));
    }
}

#[test]
fn a_require_that_almost_nothing_passes_is_refused() {
    let narrow = |width| random(&format!("param p = 0 in [0, 1]\nrequire p < {width}"), 5, 1);
    assert!(narrow("1e-3").unwrap().iter().all(|&p| p < 1e-3));
    assert!(
        narrow("1e-6").unwrap_err().starts_with("too few rows pass `require p < 1e-6` (line 2)")
    );
    assert!(narrow("0").unwrap_err().contains("0 of 160,000 tried"));
}

#[test]
fn bad_overrides_are_named() {
    let source = "param fast = 5 in [2, 9]\nparam s = 6\nrequire fast != 3\nbuy when alma(close, fast, 1, s)";
    for (overrides, expected) in [
        (overrides(&[("fsat", 1.0)], &[]), "there is no param `fsat`: did you mean `fast`?"),
        (overrides(&[("s", f64::NAN)], &[]), "`s` is NaN, which is not a finite"),
        (overrides(&[("s", 1e39)], &[]), "`s` is 1e39, which is not a finite"),
        (overrides(&[("s", 1.0)], &[("s", "1:2")]), "`s` is given both a value and a range"),
        (
            overrides(&[("s", 0.0)], &[]),
            "line 4 of the strategy: `sigma` of `alma` is 0 when s = 0",
        ),
        (
            overrides(&[], &[("fast", "1:5000")]),
            "line 4 of the strategy: `alma` has a length of 5,000",
        ),
        (overrides(&[("fast", 3.0)], &[]), "the sweep has no row left"),
    ] {
        let error = grid(source, &overrides).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    for text in ["1", "1:x", "2:1", "1:2:0", "1:inf", "1:2:3:4"] {
        assert!(text.parse::<ParamRange>().is_err(), "{text}");
    }
    let program = program(source);
    let run = Space::new(&program, &overrides(&[("fast", 3.0)], &[])).unwrap().row();
    assert!(
        run.unwrap_err()
            .to_string()
            .starts_with("`require fast != 3` (line 3) fails when fast = 3")
    );
}

#[test]
fn listed_rows_are_filtered_and_checked() {
    let program = program("param n = 5\nrequire n != 3\nbuy when sma(equity, n)");
    let space = Space::new(&program, &Overrides::default()).unwrap();
    assert_eq!(all(&space.listed([[2.0], [3.0], [4.5]]).unwrap()), [2.0, 4.5]);
    let error = space.listed([[2.0], [9000.0]]).unwrap_err().to_string();
    assert!(
        error.starts_with("row 2: line 3 of the strategy: `sma` has a length of 9,000"),
        "{error}"
    );
}

#[test]
fn a_limit_that_ranges_do_not_reveal_stops_the_rows() {
    // Intervals cannot see that `a - a` is 0, so the search gives up before it comes to 7.
    let source =
        "param a = 1 in [1, 1e5] step 1\nbuy when sma(close, (a - a) * 1e7 + (a == 7) * 2e6)";
    assert!(grid(source, &Overrides::default()).unwrap_err().contains("2,000,000 when a = 7"));
}

#[test]
fn a_free_name_needs_a_value() {
    let program = compile_expression("sma(clsoe, n)").unwrap().program;
    let error = |overrides| Space::new(&program, &overrides).unwrap_err().to_string();
    assert_eq!(error(overrides(&[], &[])), "`clsoe` has no value: did you mean `close`?");
    assert!(error(overrides(&[("clsoe", 1.0)], &[])).contains("--range n=LO:HI:STEP"));
}

#[test]
fn a_strategy_with_no_params_has_one_row() {
    let program = program("buy when 1");
    let rows = Space::new(&program, &Overrides::default()).unwrap().grid().unwrap();
    assert_eq!((rows.count(), all(&rows)), (1, vec![]));
}
