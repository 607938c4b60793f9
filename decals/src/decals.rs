//! The facade over the pool, its textures and its passes.

use std::fmt;

use glam::{DAffine3, DQuat};

use crate::error::{Error, Result, not_negative, require, rigid};
use crate::host::check_texture;
use crate::pool::Pool;
use crate::render::{self, Renderer};
use crate::texture::{Frames, Textures};
use crate::{
    Decal, DecalHandle, Host, Images, Layers, Settings, Stats, Surface, TextureHandle, View,
};

/// A pool of decals, and the passes that draw them.
///
/// It writes to the queue and records into the host's encoder, and never submits or waits. One
/// submit may hold any number of passes, and each draws the decals as they were when it was recorded.
pub struct Decals {
    host: Host,
    pool: Pool,
    textures: Textures,
    renderer: Renderer,
}

impl Decals {
    /// Compiles the passes for a host, and takes the memory for the pool and its textures.
    ///
    /// It needs no more than WebGPU's default limits and features.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        host: Host,
        settings: Settings,
    ) -> Result<Self> {
        render::check_limits(&device.limits())?;
        host.validate(device.features())?;
        settings.validate(&device.limits())?;
        let textures = Textures::new(device, queue, &settings);
        Ok(Self {
            host,
            pool: Pool::new(settings.capacity),
            renderer: Renderer::new(device, queue, &host, settings.capacity, &textures.maps),
            textures,
        })
    }

    /// Adds a texture or a flipbook. Its mip levels are made on this thread, so do it when loading.
    pub fn add_texture(&mut self, images: &Images) -> Result<TextureHandle> {
        self.textures.add(images)
    }

    /// Frees a texture's layers. No live decal may be using it.
    pub fn remove_texture(&mut self, texture: TextureHandle) -> Result<()> {
        if self.pool.decals().any(|decal| decal.texture == Some(texture)) {
            return Err(Error::TextureInUse(texture));
        }
        self.textures.remove(texture)
    }

    /// Adds a decal of age zero. If the pool is full, the oldest makes room.
    pub fn insert(&mut self, decal: Decal) -> Result<DecalHandle> {
        let frames = self.check(&decal)?;
        Ok(self.pool.insert(decal, frames))
    }

    /// A decal, if it is still alive.
    pub fn get(&self, handle: DecalHandle) -> Option<&Decal> {
        self.pool.get(handle)
    }

    /// Replaces a live decal, which keeps its age.
    pub fn update(&mut self, handle: DecalHandle, decal: Decal) -> Result<()> {
        let frames = self.check(&decal)?;
        self.pool.update(handle, decal, frames)
    }

    /// Removes a live decal.
    pub fn remove(&mut self, handle: DecalHandle) -> Result<()> {
        self.pool.remove(handle)
    }

    /// Removes every decal. Textures stay.
    pub fn clear(&mut self) {
        self.pool.clear();
    }

    /// Ages every decal, and removes those whose lifetime is over.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        not_negative("seconds", seconds)?;
        self.pool.advance(seconds);
        Ok(())
    }

    /// Carries every projector into another frame, by a rotation and a translation.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        rigid("new_from_old", new_from_old)?;
        let turn = DQuat::from_mat3(&new_from_old.matrix3).as_quat();
        self.pool.change_all(|Decal { projector, .. }| {
            let position = new_from_old.transform_point3(projector.position.as_dvec3());
            projector.position = position.as_vec3();
            projector.rotation = (turn * projector.rotation).normalize();
        });
        Ok(())
    }

    /// How many decals there are and have been.
    pub fn stats(&self) -> Stats {
        self.pool.stats()
    }

    /// Records the lit decals into layers for the host's lighting, which hold until the next call.
    ///
    /// With none alive it records nothing and returns `None`.
    pub fn render_lit(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        surface: &Surface,
    ) -> Result<Option<&Layers>> {
        view.validate()?;
        surface.validate(&self.host, view)?;
        if self.pool.counts.lit == 0 {
            return Ok(None);
        }
        self.textures.before_pass(encoder);
        Ok(Some(self.renderer.lit(encoder, &mut self.pool, view, surface)))
    }

    /// Records the unlit decals over the lit picture in `target`, whose alpha stays as it is.
    /// With none alive it records nothing.
    pub fn render_unlit(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        surface: &Surface,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let format = self.host.unlit_format.ok_or(Error::NoUnlitFormat)?;
        view.validate()?;
        surface.validate(&self.host, view)?;
        let name = "the unlit target";
        check_texture(name, target, wgpu::TextureUsages::RENDER_ATTACHMENT, &self.host, view)?;
        // A view may differ from its texture in being sRGB, and does not say so.
        let found = target.texture().format();
        let fits = found.remove_srgb_suffix() == format.remove_srgb_suffix();
        require(fits, name, format_args!("{format:?}"), found)?;
        if self.pool.counts.unlit > 0 {
            self.textures.before_pass(encoder);
            self.renderer.unlit(encoder, &mut self.pool, view, surface, target);
        }
        Ok(())
    }

    fn check(&self, decal: &Decal) -> Result<Frames> {
        decal.validate()?;
        if !decal.is_lit() && self.host.unlit_format.is_none() {
            return Err(Error::NoUnlitFormat);
        }
        decal.texture.map_or(Ok(Frames::default()), |texture| self.textures.frames(texture))
    }
}

impl fmt::Debug for Decals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Decals");
        fields.field("host", &self.host).field("stats", &self.stats()).finish_non_exhaustive()
    }
}
