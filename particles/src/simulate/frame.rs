//! How an emitter's axes change over a step, in the forms that the kernels read.

use glam::{Affine3A, DMat3, Mat3, Mat3A, Quat, Vec3, Vec4};

use crate::codegen::FRAME_QUADS;

/// The shorter way round.
pub(super) fn axis_and_angle(turn: Quat) -> Vec4 {
    let (axis, angle) = if turn.w < 0.0 { -turn } else { turn }.normalize().to_axis_angle();
    axis.extend(angle)
}

/// `TURN_BACK` and `SCALE_BACK` in `bindings.wgsl`. Zeros for axes that no turn relates, as when
/// one set is mirrored: then the step's births all take the new ones.
pub(super) fn change_of_axes(now: Mat3A, last: Mat3A) -> [Vec4; 2] {
    if now == last {
        return [Vec4::ZERO; 2];
    }
    let [(now, now_scale), (last, last_scale)] =
        [now, last].map(|it| (it * Mat3A::from_diagonal(scales(it).recip()), scales(it)));
    let back = last * now.inverse();
    let is_turn = (back * back.transpose()).abs_diff_eq(Mat3A::IDENTITY, 1e-2);
    if !(is_turn && back.determinant() > 0.0) {
        return [Vec4::ZERO; 2];
    }
    [axis_and_angle(Quat::from_mat3a(&back)), (last_scale / now_scale - 1.0).extend(0.0)]
}

/// The parameters of `local.wgsl`, for particles that go from the emitter's place `last` to `now`.
pub(super) fn carriage(now: Affine3A, last: Affine3A, is_carried: bool) -> [Vec4; FRAME_QUADS] {
    let [to, from] = [now, last].map(|it| Mat3::from(it.matrix3).as_dmat3());
    // Axes that lie in one plane tell nothing of where a particle was.
    let change = Some(to * from.inverse() - DMat3::IDENTITY)
        .filter(|change| to != from && change.as_mat3().is_finite())
        .map_or(Mat3::ZERO, |change| change.as_mat3());
    let scale = scales(now.matrix3).to_array().map(f32::cbrt).iter().product::<f32>();
    [
        Vec3::from(last.translation).extend(f32::from_bits(is_carried.into())),
        change.x_axis.extend(0.0),
        change.y_axis.extend(0.0),
        change.z_axis.extend(0.0),
        Vec4::from(nearest_turn(now.matrix3)) * scale,
    ]
}

pub(super) fn scales(axes: Mat3A) -> Vec3 {
    Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
}

/// It keeps Y, and Z as far as it can. So a mirror counts as one of X.
fn nearest_turn(axes: Mat3A) -> Quat {
    let y = Vec3::from(axes.y_axis).normalize();
    let x = y.cross(Vec3::from(axes.z_axis).normalize()).normalize_or(y.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}
