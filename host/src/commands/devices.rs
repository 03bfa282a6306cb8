//! `host devices`

use app::{Result, text};

use crate::console;
use crate::machine::Machine;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let machine = Machine::probe();
        if self.json {
            return console::print_json(&machine);
        }
        let threads = text::counted(machine.cpu.threads as u64, "thread");
        console::print(format_args!("cpu    {}, {threads}", machine.cpu.name))?;
        for gpu in &machine.gpus {
            let (major, minor) = gpu.compute_capability;
            console::print(format_args!(
                "gpu {}  {}, {:.1} GB, compute capability {major}.{minor}{}",
                gpu.index,
                gpu.name,
                gpu.memory_bytes as f64 / 1e9,
                gpu.unusable
                    .as_ref()
                    .map(|why| format!("; cannot be used: {why}"))
                    .unwrap_or_default(),
            ))?;
        }
        machine.no_gpu.map_or(Ok(()), |why| console::print(format_args!("gpu    none: {why}")))
    }
}
