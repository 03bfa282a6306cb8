//! The command line from outside: the built program, on files in a folder of each test's own.

mod archive;
mod bars;
mod bench;
mod check;
mod claude;
mod cookbook;
mod evolve;
mod examples;
mod fetch;
mod files;
mod generated;
mod indicator;
#[cfg(unix)]
mod interrupt;
mod language;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod messages;
mod network;
mod pinned;
mod refusals;
mod report;
mod run;
mod sandbox;
mod serve;
mod stored;
mod sweep;
mod time;
mod validation;
