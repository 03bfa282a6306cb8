//! Finding the right CUDA driver under WSL 2.
//!
//! There the driver is Windows's, but the loader's cache lists it only as `libcuda.so.1`. `cudarc`
//! asks for `libcuda.so` first, and so may get a toolkit's stub or a stray Linux driver. The loader
//! reads its search path once, at start, so the program starts again with WSL's folder in front.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

const DEVICE: &str = "/dev/dxg";
const DRIVER_FOLDER: &str = "/usr/lib/wsl/lib";
const SEARCH_PATH: &str = "LD_LIBRARY_PATH";
/// Set in the second start, and by a user who wants the search path left alone.
const SETTLED: &str = "WARPSWEEP_KEEP_LIBRARY_PATH";

/// Does not return under WSL, unless the path is already right or the program cannot be restarted.
pub fn prefer_its_driver() {
    if !Path::new(DEVICE).exists() || env::var_os(SETTLED).is_some() {
        return;
    }
    let path = with_driver_first(Path::new(DRIVER_FOLDER), env::var_os(SEARCH_PATH));
    if let (Some(path), Ok(program)) = (path, env::current_exe()) {
        let mut again = Command::new(program);
        // If this fails the CPU still works, and `devices` says what is wrong with the GPU.
        let _ = again.args(env::args_os().skip(1)).env(SEARCH_PATH, path).env(SETTLED, "1").exec();
    }
}

/// The search path with `folder` in front, if it holds the driver and is not there already.
fn with_driver_first(folder: &Path, path: Option<OsString>) -> Option<OsString> {
    // An empty entry would mean the working folder.
    let path = path.filter(|path| !path.is_empty());
    let others: Vec<_> = path.iter().flat_map(env::split_paths).collect();
    if !folder.join("libcuda.so").exists() || others.first().is_some_and(|first| first == folder) {
        return None;
    }
    env::join_paths([folder.to_owned()].into_iter().chain(others)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drivers_folder_goes_first_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = |old: Option<&str>| with_driver_first(folder.path(), old.map(Into::into));
        assert_eq!(path(None), None);

        std::fs::write(folder.path().join("libcuda.so"), "").unwrap();
        assert_eq!(path(None).unwrap(), folder.path());
        assert_eq!(path(Some("")).unwrap(), folder.path());
        let both = format!("{}:/cuda/stubs", folder.path().display());
        assert_eq!(path(Some("/cuda/stubs")).unwrap(), both.as_str());
        assert_eq!(path(Some(&both)), None);
    }
}
