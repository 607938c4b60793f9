//! Opening the GPU.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use tracing::debug;

/// The device, with the optional features and larger limits that its adapter offers.
pub struct Gpu {
    /// What it runs on.
    pub adapter: wgpu::Adapter,
    /// Its errors are kept for the shell to report.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub(crate) const POWER: wgpu::PowerPreference = wgpu::PowerPreference::HighPerformance;
    pub(crate) const NO_ADAPTER: &str =
        "no GPU adapter; on Linux, install your card's Vulkan driver or Mesa's lavapipe";

    pub(crate) fn instance_descriptor() -> wgpu::InstanceDescriptor {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Checking indirect arguments costs a dispatch each, and ours come from our own shaders.
        // Direct3D needs that dispatch for its built-in values.
        if cfg!(not(any(debug_assertions, windows))) {
            descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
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

    /// A device for a run without a window.
    pub(crate) fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(Self::instance_descriptor());
        let options =
            wgpu::RequestAdapterOptions { power_preference: Self::POWER, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .inspect_err(|error| debug!("{error}"))
            .ok()
            .context(Self::NO_ADAPTER)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::device_descriptor(&adapter)))
                .with_context(|| format!("cannot open {}", adapter.get_info().name))?;
        Ok(Self::adopt(adapter, device, queue))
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
        Self { adapter, device, queue, fault }
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails once the device has reported an error, such as running out of memory.
    pub(crate) fn check(&self) -> Result<()> {
        match self.fault.get() {
            Some(fault) => bail!("the GPU failed: {fault}"),
            None => Ok(()),
        }
    }

    /// Waits for a submission, or for all of them.
    pub(crate) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        waited.map(drop).context("the GPU stopped answering")
    }
}
