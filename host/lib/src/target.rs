//! Where a result goes.

use crate::{DeviceSeries, DeviceSweep, Metrics, Result, Series};

/// Brings the result into the host's memory.
#[derive(Clone, Copy, Debug)]
pub struct ToHost;

/// Leaves the result in the engine's memory, where later work can read it.
#[derive(Clone, Copy, Debug)]
pub struct ToDevice;

/// [`ToHost`] or [`ToDevice`]. A request names one, and that fixes the type of its result.
pub trait Target: sealed::Sealed {
    /// What an indicator gives.
    type Series;
    /// What a sweep gives.
    type Sweep;

    #[doc(hidden)]
    fn series(
        host: impl FnOnce() -> Result<Series>,
        device: impl FnOnce() -> Result<DeviceSeries>,
    ) -> Result<Self::Series>;

    #[doc(hidden)]
    fn sweep(
        host: impl FnOnce() -> Result<Vec<Metrics>>,
        device: impl FnOnce() -> Result<DeviceSweep>,
    ) -> Result<Self::Sweep>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::ToHost {}
    impl Sealed for super::ToDevice {}
}

impl Target for ToHost {
    type Series = Series;
    type Sweep = Vec<Metrics>;

    fn series(
        host: impl FnOnce() -> Result<Series>,
        _: impl FnOnce() -> Result<DeviceSeries>,
    ) -> Result<Series> {
        host()
    }

    fn sweep(
        host: impl FnOnce() -> Result<Vec<Metrics>>,
        _: impl FnOnce() -> Result<DeviceSweep>,
    ) -> Result<Vec<Metrics>> {
        host()
    }
}

impl Target for ToDevice {
    type Series = DeviceSeries;
    type Sweep = DeviceSweep;

    fn series(
        _: impl FnOnce() -> Result<Series>,
        device: impl FnOnce() -> Result<DeviceSeries>,
    ) -> Result<DeviceSeries> {
        device()
    }

    fn sweep(
        _: impl FnOnce() -> Result<Vec<Metrics>>,
        device: impl FnOnce() -> Result<DeviceSweep>,
    ) -> Result<DeviceSweep> {
        device()
    }
}
