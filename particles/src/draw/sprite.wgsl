// Sprites as hardware quads or, where they are tiny, as one triangle each.

@group(1) @binding(4) var<storage, read> listed: Arguments;

fn coverage(uv: vec2f, pixel: vec2f) -> f32 {
    if BLEND == OPAQUE {
        return profile_at(uv);
    }
    return sprite_coverage(uv, pixel);
}

// Clipping loses triangles that are millions of times wider than the view. So a quad is cut off at
// this many times its distance, where it is within a ten-thousandth of a radian of its horizon.
const FARTHEST = 1e4;

fn within_reach(quad: Quad, uv: vec2f) -> vec2f {
    let squares = max(vec2f(dot(quad.u, quad.u), dot(quad.v, quad.v)), vec2f(1e-30));
    let nearest = clamp(-vec2f(dot(quad.center, quad.u), dot(quad.center, quad.v)) / squares, vec2f(-1.0), vec2f(1.0));
    // An orthographic view's height stands in for the distance.
    let range = max(length(quad.center + quad.u * nearest.x + quad.v * nearest.y), view.size.y / view.focal);
    let reach = FARTHEST * range * inverseSqrt(squares);
    return clamp(uv, nearest - reach, nearest + reach);
}

// A sprite gets a snug triangle if it reaches less than this many pixels from its centre, and less
// than this share of the way to where perspective would run away.
const SNUG_EXTENT = 2.5;
const SNUG_DEPTH = 0.02;
// Pixels by which such a triangle clears the centres that it must hold.
const SNUG_CLEARANCE = 0.15;

// A corner, from `center`, of a triangle that holds the centres of the pixels within `extent` of it,
// and few others: for two by two, none. Tiny sprites cost the hardware by the 2 × 2 blocks that they touch.
fn snug_corner(center: vec2f, extent: vec2f, corner: u32) -> vec2f {
    let first = ceil(center - extent - 0.5);
    let span = max(floor(center + extent - 0.5) - first, vec2f());
    let apex = max(2.0 * span.y, 1.0) - SNUG_CLEARANCE;
    let base = -2.0 * SNUG_CLEARANCE;
    let half_base = (0.5 * max(span.x, 0.5) + SNUG_CLEARANCE) * (apex - base) / (apex - span.y);
    let place = select(vec2f(select(-half_base, half_base, corner == 1u), base), vec2f(0.0, apex), corner == 2u);
    return first + 0.5 + vec2f(0.5 * span.x, 0.0) + place - center;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    if quad_of(index, instance) >= listed.count {
        return no_vertex();
    }
    load_for_drawing(list[quad_of(index, instance)]);
    let quad = sprite_quad();
    let f = footprint(quad);
    let corner = corner_of(index);
    // A quad seen edge on would grow without bound, and through the camera.
    let room = 0.25 * max(f.clip.w, 0.0) / max(abs(vec2f(f.clip_u.w, f.clip_v.w)), vec2f(1e-20));
    let margin = select(min(view.margin * f.pixel, room), vec2f(), BLEND == OPAQUE);
    let is_triangle = listed.first_index == FIRST_LONE_TRIANGLE;
    let extent = abs(f.u.xy) * (1.0 + 0.5 * f.pixel.x) + abs(f.v.xy) * (1.0 + 0.5 * f.pixel.y);
    var uv: vec2f;
    if is_triangle && SAMPLES == 1u && all(extent < vec2f(SNUG_EXTENT)) && all(1.0 + margin < SNUG_DEPTH * room) {
        let offset = snug_corner(f.center.xy, extent, index % 4u);
        uv = vec2f(dot(f.u_rate, offset), dot(f.v_rate, offset));
    } else {
        uv = within_reach(quad, corner * (1.0 + margin));
        if is_triangle {
            // The first three corners, with sides twice as long, hold the whole quad.
            uv = 2.0 * uv - within_reach(quad, -1.0 - margin);
        }
    }
    let clip = f.clip + f.clip_u * uv.x + f.clip_v * uv.y;
    let place = quad.center + quad.u * uv.x + quad.v * uv.y;
    return varyings(clip, uv, paint(quad.center, p.color, sprite_light(quad)), place, sprite_normal(quad));
}
