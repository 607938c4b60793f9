//! Opening a device without a window.

use std::future::Future;
use std::pin::pin;
use std::sync::OnceLock;
use std::task::{Context, Poll, Waker};

/// A headless device and its queue.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The device. A validation error on it panics, which fails the test that caused it.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// The adapter's name, kind and driver.
    pub info: wgpu::AdapterInfo,
}

impl Gpu {
    /// The process's one device with WebGPU's default limits and no optional feature.
    ///
    /// Tests use it, so a library that asks for more than the defaults fails them.
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<Gpu> = OnceLock::new();
        SHARED.get_or_init(Self::with_defaults)
    }

    /// A device of the caller's own with WebGPU's default limits, for a test that counts resources.
    pub fn with_defaults() -> Self {
        Self::with_limits(wgpu::Limits::default())
    }

    /// A device of the caller's own with these limits and no optional feature.
    pub fn with_limits(limits: wgpu::Limits) -> Self {
        Self::open(&adapter(), wgpu::Features::empty(), limits)
    }

    /// A device with the adapter's own limits, and timestamps and subgroups where it has them.
    pub fn with_everything() -> Self {
        let adapter = adapter();
        let wanted = wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS
            | wgpu::Features::SUBGROUP;
        Self::open(&adapter, adapter.features() & wanted, adapter.limits())
    }

    fn open(adapter: &wgpu::Adapter, features: wgpu::Features, limits: wgpu::Limits) -> Self {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("harness"),
            required_features: features,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) =
            block_on(adapter.request_device(&descriptor)).expect("the adapter refused a device");
        Self { device, queue, info: adapter.get_info() }
    }

    /// Whether the adapter runs on the CPU, so that a benchmark can name a size that suits it.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Records with `record`, submits, and waits until the GPU has finished.
    pub fn run<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.wait();
        result
    }

    /// Waits for all submitted work and runs the mapping callbacks that it releases.
    pub fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the device was lost");
    }
}

fn adapter() -> wgpu::Adapter {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    block_on(instance.request_adapter(&options)).unwrap_or_else(|error| {
        panic!("no GPU adapter ({error}); `cargo xtask test` installs a software one")
    })
}

/// Native wgpu answers its requests at the first poll, so no executor is needed.
fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => return output,
            Poll::Pending => std::thread::yield_now(),
        }
    }
}
