// Contact with what a depth buffer shows. Each pixel is a piece of a plane, fitted to its neighbours.
//
// The camera's parameters are two matrices, to clip space from offsets from the camera and back; its
// position, with a flag for having a depth at all; and its direction, with a flag for being orthographic.
// Points here are offsets from the camera, with their distance along its direction in w.

@group(1) @binding(1) var scene_depth: texture_2d<f32>;

// The distance of a pixel that shows nothing.
const NOTHING = 1e30;
// A segment is tested this many pixels apart, in at most so many places.
const DEPTH_STRIDE = 3.0;
const MAX_DEPTH_TESTS = 16.0;

fn camera_matrix(first: u32) -> mat4x4f {
    let at = CAMERA_PARAMETER + first;
    return mat4x4f(parameter(at), parameter(at + 1u), parameter(at + 2u), parameter(at + 3u));
}

fn with_distance(offset: vec3f) -> vec4f {
    return vec4f(offset, dot(offset, parameter(CAMERA_PARAMETER + 9u).xyz));
}

// Far outside the picture for a point behind the camera.
fn pixel_of(offset: vec3f, size: vec2f) -> vec2f {
    let clip = camera_matrix(0u) * vec4f(offset, 1.0);
    let place = (vec2f(0.5, -0.5) * clip.xy / max(clip.w, 1e-9) + 0.5) * size;
    return floor(select(vec2f(-1e6), clamp(place, vec2f(-1e6), vec2f(1e6)), clip.w > 1e-9));
}

fn unprojected(pixel: vec2f, size: vec2f, depth: f32) -> vec4f {
    let point = camera_matrix(4u) * vec4f(vec2f(2.0, -2.0) * ((pixel + 0.5) / size - 0.5), depth, 1.0);
    return with_distance(point.xyz / point.w);
}

// The point that a pixel shows, and in the second column's x its depth.
fn seen_at(pixel: vec2f, size: vec2f) -> mat2x4f {
    if all(pixel >= vec2f()) && all(pixel < size) {
        let depth = textureLoad(scene_depth, vec2u(pixel), 0).x;
        // Whichever end of the range is far, it is the sky.
        if depth > 0.0 && depth < 1.0 {
            return mat2x4f(unprojected(pixel, size, depth), vec4f(depth));
        }
    }
    return mat2x4f(vec4f(NOTHING), vec4f());
}

// The way along the surface to the next pixel. Of the two neighbours, the one whose distance is the
// more alike is the less likely to lie across an edge.
fn tangent_at(pixel: vec2f, size: vec2f, here: mat2x4f, next: vec2f) -> vec4f {
    let ahead = seen_at(pixel + next, size)[0] - here[0];
    let back = here[0] - seen_at(pixel - next, size)[0];
    let tangent = select(back, ahead, abs(ahead.w) < abs(back.w));
    let facing = unprojected(pixel + next, size, here[1].x) - here[0];
    // Steeper than this, both neighbours are some other thing.
    return select(facing, tangent, abs(tangent.w) < 100.0 * length(facing.xyz));
}

fn sweep_depth(a: vec3f, b: vec3f, thickness: f32) -> Hit {
    if parameter_bits(CAMERA_PARAMETER + 8u).w == 0u {
        return MISS;
    }
    let size = vec2f(textureDimensions(scene_depth));
    let start = with_distance(a - parameter(CAMERA_PARAMETER + 8u).xyz);
    let way = with_distance(b - a);
    let ends = mat2x2f(pixel_of(start.xyz, size), pixel_of(start.xyz + way.xyz, size));
    if any(max(ends[0], ends[1]) < vec2f()) || any(min(ends[0], ends[1]) >= size) {
        return MISS;
    }
    let tests = clamp(ceil(distance(ends[0], ends[1]) / DEPTH_STRIDE), 1.0, MAX_DEPTH_TESTS);
    for (var nth = 1.0; nth <= tests; nth += 1.0) {
        let span = vec2f(nth - 1.0, nth) / tests;
        let point = start + way * span.y;
        let pixel = pixel_of(point.xyz, size);
        let seen = seen_at(pixel, size);
        // Most particles are well in front of what is behind them.
        if point.w < seen[0].w - 0.05 * abs(seen[0].w) - 0.05 {
            continue;
        }
        let across = tangent_at(pixel, size, seen, vec2f(1.0, 0.0));
        let down = tangent_at(pixel, size, seen, vec2f(0.0, 1.0));
        let direction = parameter(CAMERA_PARAMETER + 9u);
        let ray = select(seen[0].xyz, direction.xyz, direction.w != 0.0);
        var normal = unit_or(cross(unit_or(across.xyz, vec3f()), unit_or(down.xyz, vec3f())), -direction.xyz);
        normal *= select(1.0, -1.0, dot(normal, ray) > 0.0);
        let heights = dot(start.xyz - seen[0].xyz, normal) + dot(way.xyz, normal) * span;
        if heights.y >= 0.0 {
            continue;
        }
        // It has crossed the plane, or was behind it already. Either may be far behind an edge.
        let crosses = heights.x > skin(a);
        let t = select(span.x, mix(span.x, span.y, heights.x / (heights.x - heights.y)), crosses);
        let there = start + way * t;
        var surface = seen[0].w;
        if crosses {
            surface = seen_at(pixel_of(there.xyz, size), size)[0].w;
        }
        let slack = thickness + 2.0 * (abs(across.w) + abs(down.w)) + skin(a);
        let is_near = abs(there.w - surface) <= slack || abs(point.w - seen[0].w) <= slack;
        if is_near && heights.x >= -thickness - skin(a) {
            return Hit(t, onto_surface(a + (b - a) * t, select(heights.x, 0.0, crosses), normal), normal);
        }
    }
    return MISS;
}
