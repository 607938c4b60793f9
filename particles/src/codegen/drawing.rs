//! The shaders that draw a layer.

use glam::Vec2;

use super::layout::LayerLayout;
use super::source::Source;
use super::text::{Literal, block};
use super::{
    BINS, DRAW_ARGUMENTS, LAYER, MARKS, RESOLVE, SUMS, TILES, VIEW, WRITE_ARGUMENTS, looks, shared,
};
use crate::draw::Target;
use crate::effect::{Blend, Facing, Geometry, Layer, Range, Render};

/// What `hardware_offscreen.wgsl` makes of a premultiplied colour: light, and any ceiling.
const ONE_PLANE: &str = "
struct Planes { @location(0) light: vec4f }
fn planes_of(color: vec4f) -> Planes { return Planes(color); }";
const TWO_PLANES: &str = "
struct Planes { @location(0) light: vec4f, @location(1) ceiling: vec4f }
fn planes_of(color: vec4f) -> Planes { return Planes(saturate(color), saturate(color)); }";

/// What `hardware.wgsl` makes of a premultiplied colour. A `discard` would slow a blended layer.
const BLENDED: &str = "fn finished(color: vec4f) -> vec4f { return color; }\n";
const SPLAT: &str = include_str!("../draw/splat.wgsl");
const CUT_OUT: &str = include_str!("../draw/cut_out.wgsl");

#[derive(Clone, Copy)]
pub(super) enum DrawStage {
    /// Culling and the compute rasteriser. A mesh fits in `mesh_radius` at size 1.
    Cull {
        mesh_radius: f32,
        may_bin: bool,
    },
    /// Culling and listing few particles for the hardware.
    ShortList {
        mesh_radius: f32,
    },
    /// Rasterising the sprites that culling has put in bins.
    Bins,
    /// Blending large sprites in compute, for a target that `clips` or not.
    Stack {
        clips: bool,
    },
    Hardware,
    /// The hardware path, for a layer that will be flattened. A target that `clips` has a ceiling.
    Offscreen {
        clips: bool,
    },
}

pub(super) fn draw_shader(
    layer: &Layer,
    layout: &LayerLayout,
    stage: DrawStage,
    target: Target,
) -> Source {
    let render = &layer.render;

    let entry_points = match stage {
        DrawStage::Cull { mesh_radius, may_bin } => {
            let shared = visibility(render.geometry, mesh_radius, "splat_sprite(particle)");
            let own = include_str!("../draw/cull.wgsl");
            format!("const MAY_BIN = {may_bin};\n{shared}{own}{SPLAT}{BINS}{SUMS}{TILES}")
        }
        DrawStage::ShortList { mesh_radius } => {
            let shared = visibility(render.geometry, mesh_radius, "measure_sprite()");
            shared + include_str!("../draw/short_list.wgsl") + WRITE_ARGUMENTS
        }
        DrawStage::Bins => {
            [include_str!("../draw/splat_bins.wgsl"), SPLAT, BINS, SUMS, TILES].concat()
        }
        DrawStage::Stack { clips } => {
            let own = include_str!("../draw/stack.wgsl");
            format!("const CLIPS = {clips};\n{own}{RESOLVE}{SUMS}{TILES}")
        }
        DrawStage::Hardware => hardware(layer, target),
        DrawStage::Offscreen { clips } => {
            let planes = if clips { TWO_PLANES } else { ONE_PLANE };
            let own = include_str!("../draw/hardware_offscreen.wgsl");
            hardware(layer, target) + TILES + own + planes
        }
    };
    let text = [
        constants(render).as_str(),
        &shared::scene_depth(target.samples),
        &entry_points,
        include_str!("../draw/shade.wgsl"),
        include_str!("../draw/light.wgsl"),
        include_str!("../draw/facing.wgsl"),
        include_str!("../draw/image.wgsl"),
        &looks::particle(layer, layout),
        DRAW_ARGUMENTS,
        VIEW,
        LAYER,
    ]
    .join("\n");
    Source(text)
}

fn constants(render: &Render) -> String {
    let flipbook = render.flipbook.as_ref();
    let frames =
        flipbook.map_or(Vec2::ONE, |book| Vec2::new(book.columns as f32, book.rows as f32));
    let first_frame = flipbook.map_or(Range::exactly(0), |book| book.first_frame);
    let material = match (render.geometry, render.facing) {
        (Geometry::Mesh, _) => "SOLID",
        (_, Facing::Tumble | Facing::Shape) => "SHEET",
        _ => "MEDIUM",
    };
    let constants = [
        ("FACING", render.facing.name().to_uppercase()),
        ("FACING_AXIS", render.axis.normalize().wgsl()),
        ("PIVOT", render.pivot.wgsl()),
        ("STRETCH", render.stretch.wgsl()),
        ("STRIP_POINTS", render.strip_points.unwrap_or(u32::MAX).wgsl()),
        ("BLEND", render.blend.name().to_uppercase()),
        ("ALPHA_CUTOFF", render.alpha_cutoff.wgsl()),
        ("PROFILE", render.profile.name().to_uppercase()),
        ("TEXTURED", render.texture.is_some().to_string()),
        ("FRAMES", frames.wgsl()),
        ("FPS", flipbook.map_or(0.0, |book| book.fps).wgsl()),
        ("FIRST_FRAME", first_frame.min.wgsl()),
        ("FIRST_FRAME_CHOICES", (first_frame.max - first_frame.min + 1).wgsl()),
        ("STILL", flipbook.is_none_or(|book| book.still).to_string()),
        ("CROSS_FADE", flipbook.is_some_and(|book| book.cross_fade).to_string()),
        ("SOFTNESS", render.softness.wgsl()),
        ("NEAR_FADE", render.near_fade.unwrap_or_default().wgsl()),
        ("LIT", render.lit.to_string()),
        ("LIT_PER_PIXEL", render.lit_per_pixel.to_string()),
        ("MATERIAL", material.to_owned()),
        ("FORWARD_SCATTER", render.forward_scatter.wgsl()),
        ("MAY_SPLAT", render.may_splat().to_string()),
    ];
    constants.map(|(name, value)| format!("const {name} = {value};\n")).concat()
}

/// `sprite_is_left` is the call that tells whether a sprite in view goes to the hardware.
fn visibility(geometry: Geometry, mesh_radius: f32, sprite_is_left: &str) -> String {
    let (seen, left) = match geometry {
        Geometry::Sprite => ("sprite_in_view()".to_owned(), sprite_is_left),
        Geometry::Mesh => (format!("mesh_in_view({})", mesh_radius.wgsl()), "true"),
        Geometry::Trail => ("true".to_owned(), "trail_in_view(particle)"),
        // A point out of view still shapes the strip.
        Geometry::Ribbon | Geometry::None => ("true".to_owned(), "true"),
    };
    [
        &*block("fn may_be_seen() -> bool", [format!("return {seen};")]),
        &block("fn needs_hardware(particle: u32) -> bool", [format!("return {left};")]),
        if geometry == Geometry::Trail { include_str!("../draw/trail_cull.wgsl") } else { "" },
        include_str!("../draw/visibility.wgsl"),
        MARKS,
    ]
    .concat()
}

fn hardware(layer: &Layer, target: Target) -> String {
    let render = &layer.render;
    let is_flat_on = render.facing == Facing::Camera && !layer.can_stick() && !target.is_canted;
    let varyings = if render.lit_per_pixel {
        include_str!("../draw/varyings_lit.wgsl")
    } else if render.may_stack() && is_flat_on && render.texture.is_none() {
        include_str!("../draw/varyings_packed.wgsl")
    } else {
        include_str!("../draw/varyings.wgsl")
    };
    let strip = include_str!("../draw/strip.wgsl");
    let [own, common] = match render.geometry {
        Geometry::Sprite | Geometry::None => [include_str!("../draw/sprite.wgsl"), varyings],
        Geometry::Mesh => [include_str!("../draw/mesh.wgsl"), varyings],
        Geometry::Ribbon => [include_str!("../draw/ribbon.wgsl"), strip],
        Geometry::Trail => [include_str!("../draw/trail.wgsl"), strip],
    };
    let finish = if render.blend == Blend::Opaque { CUT_OUT } else { BLENDED };
    [own, common, finish, include_str!("../draw/hardware.wgsl")].join("\n")
}
