//! Results are written whole or not at all, and never over an input.

use std::io;
use std::process::Stdio;

use crate::sandbox::{BUYS_A_DIP, FIVE_DAYS, Sandbox};

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", "floor\n97\n");
    std::fs::hard_link(sandbox.path("days.csv"), sandbox.path("link.csv")).unwrap();
    for line in [
        "sweep dip.dsl --out ./days.csv",
        "sweep dip.dsl --out link.csv",
        "sweep dip.dsl --out dip.dsl",
        "sweep dip.dsl --rows rows.csv --out rows.csv",
        "run dip.dsl --trades a.csv --equity ./a.csv",
        "indicator close --out days.csv",
    ] {
        sandbox.refuses(&format!("{line} --data days.csv"), "would overwrite");
    }
    assert_eq!([sandbox.read("days.csv"), sandbox.read("dip.dsl")], [FIVE_DAYS, BUYS_A_DIP]);
}

#[test]
fn no_output_lands_inside_an_input() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("dir")).unwrap();
    std::fs::hard_link(sandbox.path("days.csv"), sandbox.path("dir/a.csv")).unwrap();
    for line in [
        "sweep dip.dsl --out dir/a.csv",
        "sweep dip.dsl --out dir/new.csv",
        "run dip.dsl --trades dir/a.csv",
        "run dip.dsl --report ./dir/../dir/a.html",
        "walkforward dip.dsl --equity dir/a.csv",
        "indicator close --out dir/a.csv",
        "evolve --out dir",
        "evolve --out new/../dir/search",
    ] {
        sandbox.refuses(&format!("{line} --data dir"), "is in the folder dir");
    }
    sandbox.refuses("sweep dip.dsl --data dir --out days.csv", "would overwrite");
    sandbox.refuses("data convert dir dir/b.csv", "is in the folder dir");
    let cached = "home/binance/v1/spot/BTCUSDT/1h/2024-01.parquet";
    sandbox.refuses(&format!("data convert BTCUSDT:1h {cached}"), "is in the folder");
    assert_eq!(sandbox.read("dir/a.csv"), FIVE_DAYS);
    assert_eq!(std::fs::read_dir(sandbox.path("dir")).unwrap().count(), 1);
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl", "dir"]);
}

#[test]
#[cfg(unix)]
fn no_output_lands_on_what_a_folder_of_bars_links_to() {
    let sandbox = Sandbox::new();
    for folder in ["dir/deep", "store"] {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    for (target, link) in [("store", "dir/2024"), ("days.csv", "dir/deep/a.csv")] {
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    sandbox.refuses("sweep dip.dsl --data dir --out store/a.csv", "is in the folder dir/2024");
    sandbox.refuses("sweep dip.dsl --data dir --out days.csv", "would overwrite dir/deep/a.csv");
}

#[test]
fn a_failed_sweep_leaves_the_old_file_and_no_draft() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "old");
    sandbox.write("prices.csv", FIVE_DAYS.replace(",volume", "").replace(",10\n", "\n"));
    sandbox.write("volume.dsl", "buy when volume");
    let before = sandbox.files();
    sandbox.ends(2, "sweep volume.dsl --data prices.csv --out a.csv");
    assert_eq!((sandbox.read("a.csv"), sandbox.files()), ("old".into(), before));
}

#[test]
fn a_closed_pipe_is_no_error_and_loses_no_file() {
    let sandbox = Sandbox::new();
    for line in
        ["sweep dip.dsl --data days.csv --out a.csv", "run sma_cross --json", "completions zsh"]
    {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let status = sandbox.command(line).stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert!(status.success(), "{line}");
    }
    assert_eq!(sandbox.read("a.csv").lines().count(), 4);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_not_the_inputs_fault() {
    let printed = Sandbox::new().ends(1, "sweep dip.dsl --data days.csv --out /dev/full");
    crate::sandbox::assert_has(&printed.err, "cannot write /dev/full");
    assert_eq!(printed.out, "");
}
