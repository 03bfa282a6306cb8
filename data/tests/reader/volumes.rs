//! Volumes that stand in an odd place, or in two.

use crate::common::*;

#[test]
fn a_vwap_before_the_volume_is_not_taken_for_it() {
    let file = r#"{"result":{"XBTUSD":[
        [1705276800,"1200","1200","1200","1200","0.0","0.0",0],
        [1705276860,"1200","1210","1195","1205","1203.1","2.5",7],
        [1705276920,"1205","1205","1205","1205","0.0","0.0",0]],"last":1705276920}}"#;
    assert_eq!(load(file, "").bars.volume().unwrap(), [0.0, 2.5, 0.0]);
}

#[test]
fn up_and_down_add_up_to_the_volume() {
    let file = "Date,Time,Open,High,Low,Close,Up,Down\n\
                05/23/2025,09:45,65,66,64,65,500,30\n05/23/2025,10:00,65,66,64,65,7,1\n\
                05/27/2025,09:45,65,66,64,65,20,2";
    assert_eq!(load(file, "").bars.volume().unwrap(), [530.0, 8.0, 22.0]);
    assert_eq!(load(file, "--resample 1d").bars.column("Up").unwrap(), [507.0, 20.0]);
    assert_eq!(load(file, "--columns volume=Up").bars.volume().unwrap(), [500.0, 7.0, 20.0]);
    assert_eq!(load(file, "--columns volume=none").bars.volume(), None);
    let grouped = file.replace("500,30", r#""1,500,000","30,000""#);
    assert_eq!(load(grouped, "").bars.volume().unwrap()[0], 1_530_000.0);
    assert_eq!(load(file.replace("500,30", "66.2,63.8"), "").bars.volume(), None);
}

#[test]
fn a_week_of_flat_bars_with_none_at_the_end_is_a_delisting() {
    let flat =
        |days: u32| (18..18 + days).map(|day| format!("2024-01-{day},1192,1192,1192,1192,0\n"));
    let file = |days| flat(days).fold(CLEAN.to_owned(), |all, line| all + &line);
    assert_eq!(load(file(4), "").bars.len(), 7);
    assert_eq!(lines(&load(file(7), "").bars), CLEAN);
    assert_has(&said(&load(file(7), "")), "trading ended at 2024-01-17");
    assert_eq!(load(file(7) + "2024-01-25,1193,1193,1193,1193,0", "").bars.len(), 11);
}

#[test]
fn files_of_which_only_some_have_a_volume_join_with_none() {
    let without = "date,open,high,low,close\n2024-01-18,1192,1199,1190,1195";
    let loaded = load(zip(&[("a.csv", CLEAN.as_bytes()), ("b.csv", without.as_bytes())]), "");
    assert_eq!((loaded.bars.len(), loaded.bars.volume()), (4, None));
    assert_has(&loaded.warnings[0], "`b.csv` has no volume column");
}
