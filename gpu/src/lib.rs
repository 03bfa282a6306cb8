//! NVIDIA GPUs: finding them, their memory, and launches of the `vm`'s kernels.
//!
//! The driver is loaded when it is first needed, so a binary with this crate starts without one.

mod buffer;
mod device;
mod driver;
mod region;
mod splice;

pub use buffer::Buffer;
pub use device::{Buffers, Device, Spliced};
pub use driver::{DeviceInfo, GpuError, devices};
pub use region::{Allocation, Region, Side};
pub use splice::splice;
