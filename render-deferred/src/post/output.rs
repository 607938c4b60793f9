//! Tone mapping into the host's texture.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::error::{Result, ensure};
use crate::gpu::{self, Binding, Context, Shader, bindings, size_of_view};

pub(super) static SHADER: Shader = Shader {
    label: "tone map",
    files: &[include_str!("tone_map.wgsl"), include_str!("output.wgsl")],
};

/// What to show.
pub(crate) struct Picture<'a> {
    pub hdr: &'a wgpu::TextureView,
    pub bloom: Option<&'a wgpu::TextureView>,
    pub exposure: &'a wgpu::Buffer,
    pub is_sharpened: bool,
    /// False for a debug view, which is shown as it is.
    pub is_graded: bool,
}

type Constants = [(&'static str, f64); 6];

#[derive(Default)]
pub(crate) struct Output {
    pixels: Option<wgpu::Buffer>,
}

pub(crate) fn validate_output(device: &wgpu::Device, output: &wgpu::Texture) -> Result {
    let kind = output.format().sample_type(None, Some(device.features()));
    let is_color = matches!(kind, Some(wgpu::TextureSampleType::Float { .. }));
    ensure(is_color, "output", "must have a normalised or float colour format")?;
    let is_plain = output.dimension() == wgpu::TextureDimension::D2 && output.sample_count() == 1;
    ensure(is_plain, "output", "must be two-dimensional and single-sampled")?;
    let is_drawable = output.usage().contains(TextureUsages::RENDER_ATTACHMENT);
    ensure(is_drawable, "output", "needs the RENDER_ATTACHMENT usage")
}

impl Output {
    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        picture: &Picture,
        output: &wgpu::Texture,
        part: Option<[UVec2; 2]>,
    ) {
        use TextureFormat::*;
        let format = output.format();
        let is_float = matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat);
        let constants = [
            ("BLOOM", picture.bloom.is_some()),
            ("SHARPEN", picture.is_sharpened),
            ("GRADED", picture.is_graded),
            ("LINEAR_TARGET", is_float),
            ("SRGB_TARGET", format.is_srgb()),
            ("BGRA", format.remove_srgb_suffix() == Bgra8Unorm),
        ]
        .map(|(name, on)| (name, f64::from(on)));
        let uses = bindings![
            0 => context.frame, 1 => context.clamped, 27 => picture.exposure, 28 => picture.hdr,
            29 => picture.bloom.unwrap_or(&context.blank),
        ];
        let size = UVec2::new(output.width(), output.height());
        let can_copy = part.is_none()
            && matches!(format.remove_srgb_suffix(), Rgba8Unorm | Bgra8Unorm)
            && output.usage().contains(TextureUsages::COPY_DST)
            && size == size_of_view(picture.hdr)
            && copy_size(size) <= context.device.limits().max_storage_buffer_binding_size;
        if can_copy {
            self.compute_and_copy(context, encoder, &constants, &uses, output);
        } else {
            Self::rasterise(context, encoder, constants, &uses, output, part);
        }
    }

    /// A buffer carries the pixels, since neither BGRA nor sRGB can be a storage texture.
    fn compute_and_copy(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        constants: &Constants,
        uses: &[(u32, Binding)],
        output: &wgpu::Texture,
    ) {
        let size = UVec2::new(output.width(), output.height());
        self.pixels.take_if(|pixels| pixels.size() != copy_size(size));
        let buffer = self.pixels.get_or_insert_with(|| {
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
            gpu::buffer(&context.device, "pixels", copy_size(size), usage)
        });
        let mut pass = context.compute(encoder, "tone map");
        let uses = [uses, &bindings![30 => buffer]].concat();
        context.kernels.run(
            &mut pass,
            SHADER.kernel("pack").with(constants),
            &uses,
            size.extend(1),
        );
        drop(pass);
        let bytes_per_row = Some(row_bytes(size.x));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..output.size() };
        let source = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_buffer_to_texture(source, output.as_image_copy(), extent);
    }

    /// `part` is a corner and a size.
    fn rasterise(
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        constants: Constants,
        uses: &[(u32, Binding)],
        output: &wgpu::Texture,
        part: Option<[UVec2; 2]>,
    ) {
        let pipeline = &context.compiler.overlay(&SHADER, &constants, output.format().into());
        let resources = uses.iter().map(|(slot, binding)| (*slot, binding.resource()));
        let group = gpu::bind_group(&context.device, &pipeline.get_bind_group_layout(0), resources);
        let view = output.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            array_layer_count: Some(1),
            ..Default::default()
        });
        let mut pass = context.raster(encoder, "tone map", &[(&view, part.is_none())], None);
        if let Some([corner, size]) = part.map(|part| part.map(|pair| pair.as_vec2())) {
            pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        }
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn row_bytes(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn copy_size(size: UVec2) -> u64 {
    u64::from(row_bytes(size.x)) * u64::from(size.y)
}
