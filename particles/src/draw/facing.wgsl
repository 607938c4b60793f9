// Which way a sprite or a mesh is turned.

const CAMERA = 0u;
const VELOCITY = 1u;
const AXIS = 2u;
const UPRIGHT = 3u;
const TUMBLE = 4u;
const SHAPE = 5u;

// Two more channels of `random`, far above those of any modifier.
const TUMBLE_AXIS_CHANNELS = 0x80000000u;

// Before a local layer's turn.
fn own_axis() -> vec3f {
    return select(FACING_AXIS, p.heading, FACING == SHAPE);
}

fn facing_axis() -> vec3f {
    return in_world(FACING_AXIS);
}

fn axes_in_world(axes: mat3x3f) -> mat3x3f {
    return mat3x3f(in_world(axes[0]), in_world(axes[1]), in_world(axes[2]));
}

fn turn_about_y(angle: f32) -> mat3x3f {
    let turn = vec2f(cos(angle), sin(angle));
    return mat3x3f(vec3f(turn.x, 0.0, -turn.y), vec3f(0.0, 1.0, 0.0), vec3f(turn.y, 0.0, turn.x));
}

// The particle's rotation, about the random axis that two channels give.
fn turn_about_own_axis(channels: u32) -> mat3x3f {
    let own = turn_up_to(random_direction(channels, -1.0));
    return own * turn_about_y(p.rotation) * transpose(own);
}

// A random direction for +Y and a random turn about it make all orientations equally likely.
fn tumbled() -> mat3x3f {
    let start = turn_up_to(random_direction(TUMBLE_CHANNELS, -1.0)) * turn_about_y(TAU * random(TUMBLE_CHANNELS + 2u));
    return axes_in_world(turn_about_own_axis(TUMBLE_AXIS_CHANNELS) * start);
}

// +Y along the axis, and +Z as near to the camera as that allows.
fn upright() -> mat3x3f {
    let up = facing_axis();
    let right = unit_or(cross(view_ray(p.position - view.camera), up), turn_up_to(up)[0]);
    return mat3x3f(right, up, cross(right, up));
}

fn mesh_orientation() -> mat3x3f {
    if FACING == CAMERA {
        return axes_in_world(turn_about_own_axis(TUMBLE_CHANNELS));
    }
    if FACING == TUMBLE {
        return tumbled();
    }
    let spin = turn_about_y(p.rotation);
    if FACING == UPRIGHT {
        return upright() * spin;
    }
    if FACING == VELOCITY {
        return turn_up_to(unit_or(p.velocity, facing_axis())) * spin;
    }
    return axes_in_world(turn_up_to(own_axis()) * spin);
}

// A sprite's centre and half-axes, measured from the camera.
struct Quad {
    center: vec3f,
    u: vec3f,
    v: vec3f,
}

// The sprite whose width and height lie along two unit vectors.
fn quad_along(across: vec3f, up: vec3f) -> Quad {
    let half = 0.5 * max(p.size, 0.0);
    let u = across * half;
    let v = up * (half * max(p.aspect, 0.0));
    var center = p.position - view.camera;
    if any(PIVOT != vec2f()) {
        center -= 2.0 * (u * PIVOT.x + v * PIVOT.y);
    }
    return Quad(center, u, v);
}

// The axes of a sprite with this normal, the first of them level.
fn level_axes(normal: vec3f) -> mat3x3f {
    let across = unit_or(vec3f(normal.z, 0.0, -normal.x), vec3f(1.0, 0.0, 0.0));
    return mat3x3f(across, cross(normal, across), normal);
}

fn sprite_quad() -> Quad {
    var axes = mat3x3f(view.right, view.up, view.back);
    if p.stuck && any(p.velocity != vec3f()) {
        axes = level_axes(-p.velocity);
    } else if FACING == AXIS || FACING == SHAPE {
        axes = axes_in_world(level_axes(own_axis()));
    } else if FACING == UPRIGHT {
        axes = upright();
    } else if FACING == TUMBLE {
        let turned = tumbled();
        return quad_along(turned[0], turned[1]);
    } else if FACING == VELOCITY {
        // The particle is the streak's head. Seen end on, the streak shrinks to a dot.
        let ray = view_ray(p.position - view.camera);
        let across = unit_or(cross(ray, p.velocity), view.right);
        let head = quad_along(across, cross(across, ray));
        let trail = p.velocity * (0.5 * STRETCH);
        return Quad(head.center - trail, head.u, head.v + trail);
    }
    let turn = vec2f(cos(p.rotation), sin(p.rotation));
    return quad_along(axes[0] * turn.x + axes[1] * turn.y, axes[1] * turn.x - axes[0] * turn.y);
}
