//! The web IDE's server: JSON routes over the library, and the pages that call them.
//!
//! `routes` only read requests and shape answers. Whatever touches bars is a job of the `app`
//! crate: `wire` reads its request, `jobs` queues it, and `work` is its caller.
//! `store` has all that is written to disk.

mod account;
mod datasets;
mod fault;
mod guard;
mod jobs;
mod peer;
mod routes;
mod store;
mod wire;
mod work;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use actix_web::{App, HttpServer, middleware, web};
use tokio::sync::Semaphore;
use warpsweep::{EngineOptions, Error, Result};

use crate::datasets::{Datasets, Engines};
use crate::guard::Guard;
use crate::jobs::Jobs;
use crate::store::Store;

/// They only pass bytes along.
const HTTP_THREADS: usize = 2;
/// For each of those. They read files and thin charts, so this bounds the memory of such work.
const BLOCKING_THREADS: usize = 4;
const EXPORTS_AT_ONCE: usize = 4;

pub struct Options {
    pub address: SocketAddr,
    /// What every request must carry. Without it one is made up, which the server's own user can do without.
    pub token: Option<String>,
    /// Files and folders of bars to offer beside the uploads.
    pub data: Vec<PathBuf>,
    pub engine: EngineOptions,
    pub max_upload_bytes: u64,
}

/// What the routes and the jobs share.
struct State {
    store: Store,
    datasets: Datasets,
    jobs: Jobs,
    exports: Arc<Semaphore>,
    max_upload_bytes: u64,
}

/// A server that has its port, and answers once it is [run](Self::run).
pub struct Server {
    listener: TcpListener,
    guard: Guard,
    state: Arc<State>,
}

impl Server {
    pub fn open(options: Options) -> Result<Self> {
        let Options { address, token, data, engine, max_upload_bytes } = options;
        let listener = TcpListener::bind(address).map_err(|cause| {
            Error::Input(format!(
                "cannot listen on {address}: {cause}; choose another --port or --bind"
            ))
        })?;
        let guard = Guard::new(listener.local_addr().map_err(failed)?, token)?;
        let state = Arc::new(State {
            store: Store::open(&data)?,
            datasets: Datasets::new(Engines::open(&engine)?),
            jobs: Jobs::default(),
            exports: Semaphore::new(EXPORTS_AT_ONCE).into(),
            max_upload_bytes,
        });
        Ok(Self { listener, guard, state })
    }

    /// Where a browser finds the IDE, with the token.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// The one that sweeps.
    pub fn engine(&self) -> &warpsweep::Engine {
        &self.state.datasets.engines.sweeping
    }

    pub fn home(&self) -> &std::path::Path {
        &self.state.store.home
    }

    /// Serves until Ctrl-C.
    pub fn run(self) -> Result<()> {
        jobs::start_workers(&self.state).map_err(failed)?;
        let (state, guard) = (web::Data::from(self.state), web::Data::new(self.guard));
        let app = move || {
            App::new()
                .app_data(state.clone())
                .app_data(guard.clone())
                .wrap(middleware::from_fn(guard::admit))
                .wrap(guard::headers())
                .configure(routes::all)
        };
        let serving = async {
            HttpServer::new(app)
                .on_connect(|_, known| _ = known.insert(guard::IsOwn::default()))
                .workers(HTTP_THREADS)
                .worker_max_blocking_threads(BLOCKING_THREADS)
                .tcp_nodelay(true)
                .shutdown_timeout(1)
                .listen(self.listener)?
                .run()
                .await
        };
        actix_web::rt::System::new().block_on(serving).map_err(failed)
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::System(format!("the server cannot run: {cause}"))
}

/// No update under these locks can stop half way, so a thread's panic leaves them usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// 128 bits that nobody can guess, in hexadecimal.
fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
