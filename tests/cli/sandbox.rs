//! A folder to run the program in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Five days on which `BUYS_A_DIP` buys at 100 and sells at 110.
pub const FIVE_DAYS: &str = "\
time,open,high,low,close,volume
2024-01-01,100,101,95,96,10
2024-01-02,100,104,99,103,10
2024-01-03,103,109,102,108,10
2024-01-04,110,111,104,105,10
2024-01-05,105,106,104,105,10
";

pub const BUYS_A_DIP: &str = "\
param floor = 97 in [90, 98] step 4
enter_long when close < floor
exit_long when close > 107
";

pub struct Sandbox(TempDir);

impl Sandbox {
    /// It starts with `days.csv` and `dip.dsl`.
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("days.csv", FIVE_DAYS);
        sandbox.write("dip.dsl", BUYS_A_DIP);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// The program with the words of `line`. Single quotes keep a word together.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_host"));
        for (index, part) in line.split('\'').enumerate() {
            if index % 2 == 1 {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(self.0.path()).env("WARPSWEEP_HOME", self.path("home"));
        // No test may spend a real key.
        for name in
            ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "WARPSWEEP_TOKEN"]
        {
            command.env_remove(name);
        }
        command
    }

    /// Runs a command that must end with `status`.
    #[track_caller]
    pub fn ends(&self, status: i32, line: &str) -> Printed {
        let output = self.command(line).output().unwrap();
        let (code, printed) = (output.status.code(), Printed::from(output));
        assert_eq!(code, Some(status), "host {line}\n{}{}", printed.out, printed.err);
        printed
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Printed {
        self.ends(0, line)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("{line} --json")).json()
    }

    /// Runs a command whose input is at fault, and whose error must hold `expected`.
    #[track_caller]
    pub fn refuses(&self, line: &str, expected: &str) {
        let printed = self.ends(2, line);
        assert_has(&printed.err, expected);
        assert_eq!(printed.out, "", "host {line}");
    }
}

pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Printed {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl From<Output> for Printed {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { out: text(output.stdout), err: text(output.stderr) }
    }
}

#[track_caller]
pub fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected `{expected}` in:\n{text}");
}

/// The cells of one column of CSV that has no quotes.
pub fn column<'a>(csv: &'a str, name: &str) -> Vec<&'a str> {
    let mut lines = csv.lines().map(|line| line.split(','));
    let place = lines.next().unwrap().position(|heading| heading == name).unwrap();
    lines.map(|mut cells| cells.nth(place).unwrap()).collect()
}

/// A quoted path in the reference material beside the repository.
pub fn shared(path: &str) -> String {
    format!("'{}/../../shared/{path}'", env!("CARGO_MANIFEST_DIR"))
}
