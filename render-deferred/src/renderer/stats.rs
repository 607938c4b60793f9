//! What a frame drew.

/// What the last [`Renderer::geometry`](crate::Renderer::geometry) drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Draws in view.
    pub draws: u32,
    /// Draws out of view.
    pub culled: u32,
    /// Draw calls over all passes.
    pub draw_calls: u32,
    /// Triangles of draws over all passes. Those of instances are known only to the GPU.
    pub triangles: u64,
    /// Those of them drawn into shadow maps. A cascade in which nothing changed draws none.
    pub shadow_triangles: u64,
    /// Point and spot lights in view and used.
    pub lights: u32,
    /// The farthest lights in view, past the 1,024 that there is room for.
    pub lights_dropped: u32,
    /// Lights in view that should cast shadows, and found no shadow map free.
    pub light_shadows_dropped: u32,
    /// Instances near enough to the view to be culled one by one on the GPU.
    pub instances: u64,
    /// The farthest of those, over all passes, for which the device's largest buffer had no room.
    pub instances_dropped: u64,
}
