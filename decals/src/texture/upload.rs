//! Getting a texture's texels into its layers.

use wgpu::util::DeviceExt;

use crate::in_flight::Readers;

/// One mip level of one layer.
pub(super) struct Upload {
    texture: wgpu::Texture,
    layer: u32,
    mip_level: u32,
    /// Rows padded as a copy from a buffer needs them.
    bytes: Vec<u8>,
}

impl Upload {
    pub fn new(texture: &wgpu::Texture, layer: u32, mip_level: u32, texels: &[u8]) -> Self {
        let side = texture.width() >> mip_level;
        let mut bytes = vec![0; pitch(side) as usize * side as usize];
        let rows = texels.chunks(4 * side as usize);
        for (padded, row) in bytes.chunks_mut(pitch(side) as usize).zip(rows) {
            padded[..row.len()].copy_from_slice(row);
        }
        Self { texture: texture.clone(), layer, mip_level, bytes }
    }

    fn target(&self) -> (wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d) {
        let Self { layer, mip_level, .. } = *self;
        let side = self.texture.width() >> mip_level;
        let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
        (
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.texture.as_image_copy() },
            wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        )
    }

    fn write(&self, queue: &wgpu::Queue) {
        let (target, size) = self.target();
        queue.write_texture(target, &self.bytes, layout(size.width), size);
    }

    fn record(&self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("decal texels"),
            contents: &self.bytes,
            usage: wgpu::BufferUsages::COPY_SRC,
        });
        let (target, size) = self.target();
        let source = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: layout(size.width) };
        encoder.copy_buffer_to_texture(source, target, size);
    }
}

fn pitch(side: u32) -> u32 {
    (4 * side).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn layout(side: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch(side)), ..Default::default() }
}

/// Writes to the queue, unless a pass in flight may still show the layer's last texture. Until that
/// pass has run, each later one copies the texels for itself, in its encoder's order.
pub(super) struct Uploader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The passes since a texture was last removed.
    readers: Readers,
    /// The passes before that, which may show removed textures.
    earlier: Vec<Readers>,
    held: Vec<Upload>,
}

impl Uploader {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            readers: Readers::default(),
            earlier: Vec::new(),
            held: Vec::new(),
        }
    }

    pub fn send(&mut self, upload: Upload) {
        self.held.push(upload);
        self.write_if_safe();
    }

    /// Notes that the texture in these layers is gone.
    pub fn vacate(&mut self, layers: std::ops::Range<usize>) {
        self.held.retain(|upload| !layers.contains(&(upload.layer as usize)));
        self.earlier.push(std::mem::take(&mut self.readers));
    }

    /// Comes before each pass that `encoder` gets.
    pub fn before_pass(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.write_if_safe();
        self.held.iter().for_each(|upload| upload.record(&self.device, encoder));
        self.readers.add(encoder);
    }

    fn write_if_safe(&mut self) {
        self.earlier.retain(Readers::any);
        if self.earlier.is_empty() {
            self.held.drain(..).for_each(|upload| upload.write(&self.queue));
        }
    }
}
