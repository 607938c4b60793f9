//! Opening the GPU.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

/// The device, with the optional features and larger limits that its adapter offers.
#[derive(Clone)]
pub struct Gpu {
    /// What it runs on.
    pub adapter: wgpu::Adapter,
    /// Its errors are kept for the shell to report.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// Whether it runs on the CPU.
    pub(crate) is_software: bool,
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub(crate) const POWER: wgpu::PowerPreference = wgpu::PowerPreference::HighPerformance;

    pub(crate) fn instance_descriptor() -> wgpu::InstanceDescriptor {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Checking indirect arguments costs a dispatch each, and ours come from our own shaders.
        // Direct3D needs that dispatch for its built-in values.
        if cfg!(not(any(debug_assertions, windows))) {
            descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        }
        // Labels are for debuggers, and each is a call to the driver.
        if cfg!(not(debug_assertions)) {
            descriptor.flags.insert(wgpu::InstanceFlags::DISCARD_HAL_LABELS);
        }
        descriptor.with_env()
    }

    pub(crate) fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let wanted = wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS
            | wgpu::Features::SUBGROUP;
        wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// Takes over a device's errors.
    pub(crate) fn adopt(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        // wgpu's own handler panics. Only the first fault is kept: the rest follow from it.
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, why| {
            drop(on_loss.set(format!("device lost: {why}")))
        });
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Self { adapter, device, queue, is_software, fault }
    }

    /// A browser may keep it to itself.
    pub(crate) fn name(&self) -> String {
        let name = self.adapter.get_info().name;
        if name.is_empty() { "WebGPU".into() } else { name }
    }

    /// Fails once the device has reported an error, such as running out of memory.
    pub(crate) fn check(&self) -> Result<()> {
        match self.fault.get() {
            Some(fault) => bail!("the GPU failed: {fault}"),
            None => Ok(()),
        }
    }
}
