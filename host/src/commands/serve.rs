//! `host serve`

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use app::args::EngineArgs;
use app::{Result, text, units};
use server::{Options, Server};

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// The port, or 0 for any that is free
    #[arg(long, default_value = "8321")]
    port: u16,
    /// The address to listen on. Other users need the token in the link: WARPSWEEP_TOKEN, or one made up
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// A file or folder of bars to offer beside the uploads; repeat it for several
    #[arg(long, value_name = "FILE")]
    data: Vec<PathBuf>,
    /// The largest upload
    #[arg(long, value_name = "SIZE", default_value = "2GB", value_parser = units::size)]
    max_upload: u64,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    pub fn run(self) -> Result {
        // Never a flag, which other users could read in the list of processes.
        let token = std::env::var_os("WARPSWEEP_TOKEN").filter(|token| !token.is_empty());
        let server = Server::open(Options {
            address: SocketAddr::new(self.bind, self.port),
            token: token.map(|token| token.to_string_lossy().into_owned()),
            data: self.data,
            engine: self.engine.options(),
            max_upload_bytes: self.max_upload,
        })?;
        console::note(text::engine(server.engine()));
        console::note(format_args!("strategies and runs are kept in {}", server.home().display()));
        if !self.bind.is_loopback() {
            console::warn("the token travels unencrypted; across a network, prefer an SSH tunnel");
        }
        console::print(format_args!("The IDE is at {}", server.url()))?;
        Ok(server.run()?)
    }
}
