//! Loading the driver, listing its GPUs, and its errors in plain words.

use std::path::Path;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{DriverError, result};

/// The kernels are built for this compute capability, the first whose warps vote as they expect.
const OLDEST: (u32, u32) = (7, 0);

/// The oldest driver whose entry points are all there, in its own numbering: CUDA 12.0.
const OLDEST_DRIVER: i32 = 12_000;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("{0}")]
    Unavailable(String),
    /// The device is as it was, and smaller work may succeed.
    #[error("the GPU has too little free memory for {bytes} more bytes")]
    OutOfMemory { bytes: u64 },
    #[error("the GPU failed while {task}: {cause}")]
    Failed { task: &'static str, cause: String },
}

/// Names the task in a driver call's error.
pub(crate) trait During<T> {
    fn during(self, task: &'static str) -> Result<T, GpuError>;
}

impl<T> During<T> for Result<T, DriverError> {
    fn during(self, task: &'static str) -> Result<T, GpuError> {
        self.map_err(|error| GpuError::Failed { task, cause: describe(error) })
    }
}

fn describe(error: DriverError) -> String {
    let text = error.error_string().map_or("unknown error".into(), |text| text.to_string_lossy());
    let advice = advice(error.0, is_wsl()).map(|advice| format!("; {advice}")).unwrap_or_default();
    format!("{text} (CUDA error {}){advice}", error.0 as u32)
}

fn is_wsl() -> bool {
    Path::new("/dev/dxg").exists()
}

fn advice(code: CUresult, wsl: bool) -> Option<&'static str> {
    Some(match (code, wsl) {
        (CUresult::CUDA_ERROR_NO_DEVICE, true) => {
            "under WSL a Linux libcuda can hide the one from Windows: put /usr/lib/wsl/lib first in \
             LD_LIBRARY_PATH, and check that CUDA_VISIBLE_DEVICES is not empty"
        }
        (CUresult::CUDA_ERROR_NO_DEVICE, false) => {
            "check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES is not empty"
        }
        (CUresult::CUDA_ERROR_STUB_LIBRARY, _) => {
            "take the CUDA toolkit's stubs folder off the library path"
        }
        (CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION, _) => "update the NVIDIA driver",
        (CUresult::CUDA_ERROR_OPERATING_SYSTEM, true) => {
            "run `wsl --update` and update the NVIDIA driver in Windows"
        }
        (CUresult::CUDA_ERROR_OPERATING_SYSTEM, false) => {
            "in a container, start it with access to the GPU"
        }
        _ => return None,
    })
}

/// Loads and starts the driver. cudarc panics on a missing library or symbol, so both are tried first.
pub(crate) fn start() -> Result<(), GpuError> {
    // SAFETY: loading NVIDIA's library runs nothing but its own set-up.
    if !unsafe { sys::is_culib_present() } {
        let advice = match is_wsl() {
            true => {
                "install it in Windows, not in WSL, and put /usr/lib/wsl/lib in LD_LIBRARY_PATH"
            }
            false => "a GPU needs only the driver, not the CUDA toolkit",
        };
        return Err(GpuError::Unavailable(format!("no NVIDIA driver was found; {advice}")));
    }
    // SAFETY: the library is there, and the symbol is only looked for.
    if unsafe { sys::culib().get::<*const ()>(b"cuDriverGetVersion\0") }.is_err() {
        return Err(GpuError::Unavailable("the libcuda that was found is not NVIDIA's".into()));
    }
    let unavailable =
        |error| GpuError::Unavailable(format!("the NVIDIA driver: {}", describe(error)));
    result::init().map_err(unavailable)?;
    let mut version = 0;
    // SAFETY: it only writes the number.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(unavailable)?;
    if version < OLDEST_DRIVER {
        let found = format!("{}.{}", version / 1000, version % 1000 / 10);
        let why = format!("the NVIDIA driver supports CUDA {found}, and 12.0 is needed; update it");
        return Err(GpuError::Unavailable(why));
    }
    Ok(())
}

#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub index: usize,
    pub name: String,
    pub memory_bytes: u64,
    pub compute_capability: (u32, u32),
    /// Why it cannot be used, if so.
    pub unusable: Option<String>,
}

/// Every GPU that the driver knows of.
pub fn devices() -> Result<Vec<DeviceInfo>, GpuError> {
    start()?;
    let count = result::device::get_count().during("counting devices")?;
    (0..count).map(|index| info(index as usize).during("describing a device")).collect()
}

pub(crate) fn info(index: usize) -> Result<DeviceInfo, DriverError> {
    let device = result::device::get(index as i32)?;
    // SAFETY: the driver has just given out this handle.
    let (major, minor, memory_bytes) = unsafe {
        let attribute = |attribute| result::device::get_attribute(device, attribute);
        (
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? as u32,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)? as u32,
            result::device::total_mem(device)? as u64,
        )
    };
    let unusable = ((major, minor) < OLDEST).then(|| {
        format!(
            "its compute capability is {major}.{minor}, and {}.{} is needed",
            OLDEST.0, OLDEST.1
        )
    });
    let name = result::device::get_name(device)?;
    Ok(DeviceInfo { index, name, memory_bytes, compute_capability: (major, minor), unusable })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_under_wsl_points_to_the_windows_driver() {
        let said = |wsl| advice(CUresult::CUDA_ERROR_NO_DEVICE, wsl).unwrap();
        assert!(said(true).contains("/usr/lib/wsl/lib"));
        assert!(!said(false).contains("wsl"));
        assert_eq!(advice(CUresult::CUDA_ERROR_ILLEGAL_ADDRESS, true), None);
    }
}
