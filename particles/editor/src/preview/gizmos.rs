//! Outlines of shapes, colliders and forces, with handles to drag. They go by the names and roles of
//! keys, so a new modifier with a `center` and a `radius` has a ball without a word here.

use std::f32::consts::TAU;

use eframe::egui::{Color32, Id, Pos2, Rect, Sense, Ui, Vec2, pos2, vec2};
use particles::View;
use particles::description::{Record, Role};
use particles::glam::{EulerRot, Mat4, Quat, Vec3};
use serde_json::Value;

use crate::document::Path;
use crate::document::format::{default_of, entries, number, numbers, record_of, slot_at};
use crate::{theme, widgets};

/// Points on the screen: of a handle, of an axis's arm, and of a direction's arrow.
const GRIP: f32 = 6.0;
const ARM: f32 = 52.0;
const ARROW: f32 = 84.0;
const CIRCLE_POINTS: u32 = 48;

pub struct Gizmos<'a> {
    pub ui: &'a Ui,
    pub rect: Rect,
    pub view: &'a View,
}

/// An object of the effect, in the frame that its numbers are in.
struct Object<'a> {
    path: &'a Path,
    value: Value,
    record: &'static Record,
    frame: Mat4,
    color: Color32,
}

impl Object<'_> {
    fn numbers(&self, name: &str) -> Option<Vec<f64>> {
        let key = self.record.key(name)?;
        numbers(&self.value.get(name).cloned().or_else(|| default_of(key))?)
    }

    fn scalar(&self, name: &str) -> Option<f32> {
        self.numbers(name).filter(|it| it.len() == 1).map(|it| it[0] as f32)
    }

    fn vector(&self, name: &str) -> Option<Vec3> {
        self.numbers(name)
            .filter(|it| it.len() == 3)
            .map(|it| Vec3::new(it[0] as f32, it[1] as f32, it[2] as f32))
    }

    fn center(&self) -> Vec3 {
        let between = |a, b| Some(self.vector(a)?.midpoint(self.vector(b)?));
        self.vector("center")
            .or(self.vector("position"))
            .or(between("start", "end"))
            .or(between("min", "max"))
            .unwrap_or_default()
    }

    /// About its centre, with +Y along any axis or normal.
    fn own_frame(&self) -> Mat4 {
        let axis = self.vector("axis").or(self.vector("normal")).and_then(Vec3::try_normalize);
        let turn = axis.map_or_else(
            || turn_by(self.vector("rotation").unwrap_or_default()),
            |axis| Quat::from_rotation_arc(Vec3::Y, axis),
        );
        self.frame * Mat4::from_rotation_translation(turn, self.center())
    }
}

fn turn_by(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z)
}

fn in_millimetres(value: f32) -> Value {
    number((f64::from(value) * 1e3).round() / 1e3)
}

fn to_value(vector: Vec3) -> Value {
    vector.to_array().map(in_millimetres).into_iter().collect()
}

impl Gizmos<'_> {
    fn project(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.view.clip_from_view * self.view.view_from_world * point.extend(1.0);
        let place = pos2(0.5 + 0.5 * clip.x / clip.w, 0.5 - 0.5 * clip.y / clip.w);
        Some(self.rect.lerp_inside(place.to_vec2()))
            .filter(|it| clip.w > 1e-4 && it.is_finite() && it.distance(self.rect.center()) < 1e5)
    }

    /// What a point of the screen covers at a place in the world.
    fn metres_per_point(&self, at: Vec3) -> f32 {
        -2.0 * self.view.view_from_world.transform_point3(at).z
            / self.view.clip_from_view.y_axis.y
            / self.rect.height()
    }

    fn line(&self, points: impl IntoIterator<Item = Vec3>, color: Color32) {
        let points: Vec<_> = points.into_iter().map(|point| self.project(point)).collect();
        for run in points.split(Option::is_none).filter(|run| run.len() > 1) {
            self.ui
                .painter_at(self.rect)
                .line(run.iter().flatten().copied().collect(), (1.3, color));
        }
    }

    /// In the XZ plane of `frame`.
    fn circle(&self, frame: Mat4, height: f32, radius: f32, color: Color32) {
        let point = |nth: u32| {
            Quat::from_rotation_y(TAU * nth as f32 / CIRCLE_POINTS as f32)
                * Vec3::new(radius, height, 0.0)
        };
        self.line((0..=CIRCLE_POINTS).map(|nth| frame.transform_point3(point(nth))), color);
    }

    fn ball(&self, frame: Mat4, radius: f32, color: Color32) {
        for turn in
            [Mat4::IDENTITY, Mat4::from_rotation_x(TAU / 4.0), Mat4::from_rotation_z(TAU / 4.0)]
        {
            self.circle(frame * turn, 0.0, radius, color);
        }
    }

    fn cuboid(&self, frame: Mat4, half: Vec3, color: Color32) {
        let corner = |bits: u32| {
            frame.transform_point3(
                half * Vec3::from_array(
                    [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }),
                ),
            )
        };
        let edges = (0..8)
            .flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]))
            .filter(|it| it[0] != it[1]);
        edges.for_each(|edge| self.line(edge.map(corner), color));
    }

    /// Gives how far it was dragged in this frame.
    fn handle(&self, name: &str, at: Vec3, color: Color32) -> Option<Vec2> {
        let center = self.project(at).filter(|it| self.rect.contains(*it))?;
        let grip = self.ui.interact(
            Rect::from_center_size(center, Vec2::splat(2.5 * GRIP)),
            Id::unique(name),
            Sense::drag(),
        );
        let grip = widgets::named(grip, name).on_hover_text(name);
        self.ui.painter_at(self.rect).circle(
            center,
            if grip.hovered() || grip.dragged() { GRIP } else { GRIP - 1.5 },
            color,
            (1.0, Color32::BLACK),
        );
        Some(grip.drag_delta()).filter(|it| *it != Vec2::ZERO)
    }

    /// Gives the metres by which it was dragged along `way`, which has unit length.
    fn slider(&self, name: &str, at: Vec3, way: Vec3, color: Color32) -> Option<f32> {
        let (drag, metres) = (self.handle(name, at, color)?, self.metres_per_point(at));
        let on_screen = self.project(at + way * metres)? - self.project(at)?;
        Some(drag.dot(on_screen) / on_screen.length_sq().max(0.05) * metres)
    }

    /// Gives how far it was dragged, across the view.
    fn free_handle(&self, name: &str, at: Vec3, color: Color32) -> Option<Vec3> {
        let drag = self.handle(name, at, color)? * vec2(1.0, -1.0) * self.metres_per_point(at);
        Some(self.view.view_from_world.inverse().transform_vector3(Vec3::new(drag.x, drag.y, 0.0)))
    }

    /// A point with an arm along each of the world's axes. Gives how far it was dragged.
    pub fn mover(&self, name: &str, at: Vec3) -> Option<Vec3> {
        let mut moved = None;
        for ((axis, color), letter) in Vec3::AXES.into_iter().zip(theme::AXES).zip(["X", "Y", "Z"])
        {
            let tip = at + axis * ARM * self.metres_per_point(at);
            self.line([at, tip], color);
            moved = moved.or(self
                .slider(&format!("Move {name} along {letter}"), tip, axis, color)
                .map(|metres| axis * metres));
        }
        moved.or(self.free_handle(&format!("Move {name}"), at, Color32::WHITE))
    }

    /// Draws what the `selected` layer has, or the effect's own solids, and lets the selected one be dragged.
    pub fn show(&self, effect: &mut Value, selected: &Path, emitter: Mat4) {
        let origin = Mat4::from_translation(emitter.w_axis.truncate());
        let Some(layer) = selected.layer_index().map(Path::layer) else {
            let frame = if effect["sdf_space"] == "emitter" { origin } else { Mat4::IDENTITY };
            self.solids(effect, &Path::default().key("sdf"), frame);
            return self.object(effect, &Path::default().key("culling"), emitter, true);
        };
        let Some(own) = self.describe(effect, &layer, emitter, true) else { return };
        let (shape, offset) = (layer.key("shape"), own.vector("offset").unwrap_or_default());
        let frame = emitter
            * Mat4::from_rotation_translation(
                turn_by(own.vector("rotation").unwrap_or_default()),
                offset,
            );
        self.object(effect, &shape, frame, *selected == shape);
        let has_ends = shape.key("start").get(effect).is_some();
        if (*selected == layer || (*selected == shape && !has_ends))
            && let Some(moved) =
                self.mover(&layer.key("offset").to_string(), frame.w_axis.truncate())
        {
            layer
                .key("offset")
                .set(effect, to_value(offset + emitter.inverse().transform_vector3(moved)));
        }
        let carried = if own.value["space"] == "local" { emitter } else { origin };
        for index in 0..entries(&own.value["modifiers"]).len() {
            let (path, modifier) =
                (layer.key("modifiers").index(index), &own.value["modifiers"][index]);
            let has_space = self
                .describe(effect, &path, origin, false)
                .is_some_and(|it| it.record.key("space").is_some());
            let frame =
                if has_space && modifier["space"] != "emitter" { Mat4::IDENTITY } else { carried };
            self.object(effect, &path, frame, *selected == path);
        }
    }

    fn solids(&self, effect: &mut Value, path: &Path, frame: Mat4) {
        self.object(effect, path, frame, true);
        for index in 0..path.key("shapes").get(effect).map_or(0, |it| entries(it).len()) {
            self.solids(effect, &path.key("shapes").index(index), frame);
        }
    }

    fn describe<'a>(
        &self,
        effect: &Value,
        path: &'a Path,
        frame: Mat4,
        is_active: bool,
    ) -> Option<Object<'a>> {
        let value = path.get(effect)?;
        let color = if is_active { theme::ACCENT } else { Color32::from_white_alpha(44) };
        Some(Object {
            path,
            record: record_of(slot_at(effect, path)?.kind, value)?,
            value: value.clone(),
            frame,
            color,
        })
    }

    fn object(&self, effect: &mut Value, path: &Path, frame: Mat4, is_active: bool) {
        let Some(object) = self.describe(effect, path, frame, is_active) else { return };
        self.outline(&object);
        if is_active {
            self.handles(&object, effect);
        }
    }

    fn outline(&self, object: &Object) {
        let (frame, color, kind) = (object.own_frame(), object.color, object.record.name);
        let ends = object
            .vector("start")
            .zip(object.vector("end"))
            .map(|(a, b)| [a, b].map(|it| object.frame.transform_point3(it)));
        let span =
            object.vector("min").zip(object.vector("max")).map(|(low, high)| (high - low) / 2.0);
        object
            .vector("half_extents")
            .or(span)
            .into_iter()
            .for_each(|half| self.cuboid(frame, half, color));
        ends.into_iter().for_each(|ends| self.line(ends, color));
        if object.record.key("normal").is_some() {
            let reach = 2.0 * ARROW * self.metres_per_point(frame.w_axis.truncate());
            self.cuboid(frame, Vec3::new(reach, 0.0, reach), color);
        }
        match (object.scalar("radius").or(object.scalar("major_radius")), kind, ends) {
            (None, ..) => {}
            (Some(radius), _, Some(ends)) => ends
                .into_iter()
                .for_each(|end| self.ball(Mat4::from_translation(end), radius, color)),
            (Some(radius), "Cone", _) => {
                let (sine, cosine) = object.scalar("angle").unwrap_or(0.0).sin_cos();
                let (height, rim) = (0.5 * cosine, radius + 0.5 * sine);
                self.circle(frame, 0.0, radius, color);
                self.circle(frame, height, rim, color);
                for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                    self.line(
                        [side * radius, side * rim + Vec3::Y * height]
                            .map(|it| frame.transform_point3(it)),
                        color,
                    );
                }
            }
            (Some(radius), "Disc" | "Ring" | "Torus" | "Cylinder", _) => {
                let band = object
                    .scalar("minor_radius")
                    .or(object.scalar("thickness").map(|it| it / 2.0))
                    .unwrap_or(0.0);
                let height = object.scalar("half_height").unwrap_or(0.0);
                self.circle(frame, -height, radius - band, color);
                self.circle(frame, height, radius + band, color);
            }
            (Some(radius), ..) => self.ball(frame, radius, color),
        }
    }

    fn handles(&self, object: &Object, effect: &mut Value) {
        let (own, to_own) = (object.own_frame(), object.frame.inverse());
        let center = own.w_axis.truncate();
        for key in object.record.keys() {
            let (path, least) = (object.path.key(key.name), *key.range.start() as f32);
            let name = format!("Drag {path}");
            let changed = match (key.role, object.vector(key.name), object.scalar(key.name)) {
                (Role::Position, Some(point), _) => self
                    .mover(&path.to_string(), object.frame.transform_point3(point))
                    .map(|moved| to_value(point + to_own.transform_vector3(moved))),
                (Role::Direction, Some(direction), _) => {
                    let arrow = object.frame.transform_vector3(direction).normalize_or_zero()
                        * ARROW
                        * self.metres_per_point(center);
                    self.line([center, center + arrow], object.color);
                    self.free_handle(&name, center + arrow, object.color).map(|moved| {
                        to_value(to_own.transform_vector3(arrow + moved).normalize_or(Vec3::Y))
                    })
                }
                (_, Some(half), _) if key.name == "half_extents" => {
                    (0..3).fold(None, |changed, axis| {
                        let way = own.transform_vector3(Vec3::AXES[axis]);
                        let metres = self.slider(
                            &format!("{name}[{axis}]"),
                            center - way * half[axis],
                            -way,
                            object.color,
                        );
                        changed.or(metres
                            .map(|it| to_value((half + Vec3::AXES[axis] * it).max(Vec3::ZERO))))
                    })
                }
                (_, _, Some(radius))
                    if key.name.ends_with("radius") && key.name != "minor_radius" =>
                {
                    let way = own.transform_vector3(Vec3::NEG_X);
                    self.slider(&name, center + way * radius, way, object.color)
                        .map(|metres| in_millimetres((radius + metres).max(least.max(0.0) * 1e3)))
                }
                (_, _, Some(strength)) if object.record.name == "Gravity" => {
                    // A metre of arrow is 10 m/s².
                    let tip = center - Vec3::Y * strength / 10.0;
                    self.line([center, tip], object.color);
                    self.slider(&name, tip, Vec3::NEG_Y, object.color)
                        .map(|metres| in_millimetres(strength + 10.0 * metres))
                }
                _ => None,
            };
            changed.into_iter().for_each(|value| path.set(effect, value));
        }
    }
}
