//! The machine's GPUs.

use serde::Serialize;

use super::EngineOptions;
use crate::error::{Error, Result, input};

/// A GPU that the driver knows of.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Device {
    /// Its number, for [`EngineOptions::device`](crate::EngineOptions::device).
    pub index: usize,
    /// The maker's name for it.
    pub name: String,
    /// All of its memory, free or not.
    pub memory_bytes: u64,
    /// Major and minor.
    pub compute_capability: (u32, u32),
    /// Why it cannot be used, if so.
    pub unusable: Option<String>,
}

/// Every GPU. The error says why there is none to be had, and what to do about it.
pub fn devices() -> Result<Vec<Device>> {
    let found = gpu::devices().map_err(|error| Error::Gpu(error.to_string()))?;
    let public = |found: gpu::DeviceInfo| Device {
        index: found.index,
        name: found.name,
        memory_bytes: found.memory_bytes,
        compute_capability: found.compute_capability,
        unusable: found.unusable,
    };
    Ok(found.into_iter().map(public).collect())
}

/// The indexes of the GPUs that are wanted: by default the first usable one.
pub(super) fn chosen(options: &EngineOptions) -> Result<Vec<usize>> {
    if options.all_devices && options.device.is_some() {
        return Err(input!("expected one device or all of them, found both"));
    }
    let devices = devices()?;
    let first = choose_among(&devices, options.device)?;
    let usable = devices.iter().filter(|device| device.unusable.is_none());
    Ok(if options.all_devices { usable.map(|device| device.index).collect() } else { vec![first] })
}

fn choose_among(devices: &[Device], wanted: Option<usize>) -> Result<usize> {
    let first = devices.first().ok_or_else(|| Error::Gpu("the driver reports no GPU".into()))?;
    let device = match wanted {
        Some(index) => devices.iter().find(|device| device.index == index).ok_or_else(|| {
            input!("there is no GPU {index}; this machine has {}, counted from 0", devices.len())
        })?,
        None => devices.iter().find(|device| device.unusable.is_none()).unwrap_or(first),
    };
    match &device.unusable {
        None => Ok(device.index),
        Some(why) => {
            Err(Error::Gpu(format!("GPU {} ({}) cannot be used: {why}", device.index, device.name)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unusable_card_is_passed_over_unless_it_is_asked_for() {
        let device = |index, unusable: Option<&str>| Device {
            index,
            name: "card".into(),
            memory_bytes: 1 << 30,
            compute_capability: (7, 0),
            unusable: unusable.map(Into::into),
        };
        let devices = [device(0, Some("too old")), device(1, None)];
        assert_eq!(choose_among(&devices, None).unwrap(), 1);
        let refusal = choose_among(&devices, Some(0)).unwrap_err();
        assert!(!refusal.is_input() && refusal.to_string().ends_with("too old"));
        assert!(choose_among(&devices, Some(2)).unwrap_err().is_input());
        assert!(choose_among(&devices[..1], None).is_err());
    }
}
