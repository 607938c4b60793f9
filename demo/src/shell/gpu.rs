//! Opening the GPU.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use tracing::debug;

/// The device, with the optional features and larger limits that its adapter offers.
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Checking indirect arguments costs a dispatch each, and ours come from our own shaders.
        // Direct3D needs that dispatch for its built-in values.
        if cfg!(not(any(debug_assertions, windows))) {
            descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        }
        wgpu::Instance::new(descriptor.with_env())
    }

    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .inspect_err(|error| debug!("{error}"))
            .ok()
            .context(
                "no GPU adapter; on Linux, install your card's Vulkan driver or Mesa's lavapipe",
            )?;
        let wanted = wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS
            | wgpu::Features::SUBGROUP;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .with_context(|| format!("cannot open {}", adapter.get_info().name))?;

        // wgpu's own handler panics. Only the first fault is kept: the rest follow from it.
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, why| {
            drop(on_loss.set(format!("device lost: {why}")))
        });
        Ok(Self { adapter, device, queue, fault })
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails once the device has reported an error, such as running out of memory.
    pub fn check(&self) -> Result<()> {
        match self.fault.get() {
            Some(fault) => bail!("the GPU failed: {fault}"),
            None => Ok(()),
        }
    }

    /// Waits for a submission, or for all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        waited.map(drop).context("the GPU stopped answering")
    }
}
