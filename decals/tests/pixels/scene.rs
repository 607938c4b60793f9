//! Cameras, and G-buffers traced on the CPU, so that every pixel's true position is known.

use decals::View;
use decals::glam::camera::rh::{proj::directx, view::look_at_mat4};
use decals::glam::{DVec3, Mat4, UVec2, Vec3};

/// Not a multiple of the tile size, so that partial tiles are always in play.
pub const SIZE: UVec2 = UVec2::new(100, 84);
pub const ASPECT: f32 = SIZE.x as f32 / SIZE.y as f32;

pub fn camera(eye: Vec3, target: Vec3) -> View {
    let vertical = (target - eye).normalize().y.abs() > 0.99;
    let view = look_at_mat4(eye, target, if vertical { Vec3::NEG_Z } else { Vec3::Y });
    View::new(view, directx::perspective_infinite_reverse(1.0, ASPECT, 0.05), SIZE)
}

/// From 4 m straight above the origin, with +X to the right and -Z at the top.
pub fn from_above() -> View {
    camera(Vec3::Y * 4.0, Vec3::ZERO)
}

pub fn oblique() -> View {
    camera(Vec3::new(1.0, 2.5, 3.0), Vec3::ZERO)
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// A point and the normal.
    Plane(Vec3, Vec3),
    /// The centre and the radius.
    Sphere(Vec3, f32),
    /// The centre and half the size of a level rectangle.
    Shelf(Vec3, Vec3),
}

/// The shape and its receiver bits.
pub const FLOOR: (Shape, u8) = (Shape::Plane(Vec3::ZERO, Vec3::Y), 1);

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub point: Vec3,
    pub normal: Vec3,
    pub depth: f32,
    pub receiver: u8,
}

impl Shape {
    fn hit(self, from: DVec3, along: DVec3) -> Option<(f64, Vec3)> {
        let found = match self {
            Self::Plane(point, normal) => {
                let n = normal.as_dvec3();
                Some(((point.as_dvec3() - from).dot(n) / along.dot(n), normal))
            }
            Self::Sphere(centre, radius) => {
                let to = centre.as_dvec3() - from;
                let half_chord =
                    (f64::from(radius * radius) - to.reject_from(along).length_squared()).sqrt();
                let distance = to.dot(along) - half_chord;
                Some((distance, (along * distance - to).normalize().as_vec3()))
            }
            Self::Shelf(centre, half) => {
                Self::Plane(centre, Vec3::Y).hit(from, along).filter(|(d, _)| {
                    let offset = ((from + along * *d).as_vec3() - centre).abs();
                    offset.x < half.x && offset.z < half.z
                })
            }
        };
        found.filter(|(distance, _)| *distance > 0.0 && distance.is_finite())
    }
}

pub fn trace(view: &View, shapes: &[(Shape, u8)]) -> Vec<Option<Hit>> {
    let clip_from_world = view.clip_from_view.as_dmat4() * view.view_from_world.as_dmat4();
    let (world_from_clip, view_from_world) =
        (clip_from_world.inverse(), view.view_from_world.as_dmat4());
    let [width, height] = view.size.into();
    let pixel = |index: u32| {
        let x = (f64::from(index % width) + 0.5) / f64::from(width) * 2.0 - 1.0;
        let y = 1.0 - (f64::from(index / width) + 0.5) / f64::from(height) * 2.0;
        let mut ends = [0.01, 0.99].map(|z| world_from_clip.project_point3(DVec3::new(x, y, z)));
        ends.sort_by(|a, b| {
            view_from_world
                .transform_point3(*b)
                .z
                .total_cmp(&view_from_world.transform_point3(*a).z)
        });
        let (from, along) = (ends[0], (ends[1] - ends[0]).normalize());
        let hits = shapes.iter().filter_map(|(shape, bits)| Some((shape.hit(from, along)?, *bits)));
        let ((distance, normal), receiver) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        let point = from + along * distance;
        let depth = clip_from_world.project_point3(point).z as f32;
        (0.0..=1.0).contains(&depth).then_some(Hit {
            point: point.as_vec3(),
            normal,
            depth,
            receiver,
        })
    };
    (0..width * height).map(pixel).collect()
}

/// The index of the pixel in which a point appears.
pub fn pixel_of(view: &View, point: Vec3) -> usize {
    let clip_from_world: Mat4 = view.clip_from_view * view.view_from_world;
    let clip = clip_from_world.project_point3(point);
    assert!(clip.x.abs() < 1.0 && clip.y.abs() < 1.0, "{point} is out of view");
    let [width, height] = view.size.as_vec2().into();
    (((0.5 - clip.y * 0.5) * height).floor() * width + ((clip.x * 0.5 + 0.5) * width).floor())
        as usize
}
