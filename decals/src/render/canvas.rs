//! What a pass needs at one view size.

use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::bindings::{bind_group, buffer};
use super::{Shader, Shared, TILE};

/// The size of `Work` in `bin.wgsl`, and where its arguments for drawing begin.
pub(super) const WORK_BYTES: u64 = 32;
pub(super) const DRAW_OFFSET: u64 = 16;

pub(super) struct Canvas {
    pub size: [u32; 2],
    pub outputs: Vec<wgpu::TextureView>,
    /// The tiles to shade, and the indirect arguments that count them.
    pub tiles: wgpu::Buffer,
    pub work: wgpu::Buffer,
    pub binning: wgpu::BindGroup,
    pub shading: wgpu::BindGroup,
}

impl Canvas {
    pub fn new(shared: &Shared, shader: &Shader, size: [u32; 2]) -> Self {
        let device = &shared.device;
        let [columns, rows] = size.map(|side| u64::from(side.div_ceil(TILE)));
        let words = u64::from(shared.capacity.div_ceil(u32::BITS));
        let plain = BufferUsages::empty();
        let lines = buffer(device, "decal lines", 4 * words * (columns + rows), plain);
        let marked = buffer(device, "marked decal tiles", 4 * columns * rows, plain);
        let tiles = buffer(device, "decal tiles", 4 * columns * rows, BufferUsages::VERTEX);
        let work = buffer(device, "decal work", WORK_BYTES, BufferUsages::INDIRECT);

        let output = |&format| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("decal layer"),
                size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::STORAGE_BINDING
                    | TextureUsages::TEXTURE_BINDING
                    | TextureUsages::COPY_SRC,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        };
        let outputs: Vec<_> = shader.formats.iter().map(output).collect();

        let bins = [&shared.live, &shared.bounds, &lines, &tiles, &work];
        let bins = bins.into_iter().map(wgpu::Buffer::as_entire_binding);
        let binning = bins.clone().chain([marked.as_entire_binding()]);
        let shading = bins.chain(outputs.iter().map(BindingResource::TextureView));
        let binning = bind_group(device, &shared.pipelines.binning, binning);
        let shading = bind_group(device, &shader.layout, shading);
        Self { size, outputs, tiles, work, binning, shading }
    }
}
