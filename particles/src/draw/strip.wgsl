// Ribbons and trails: strips through a row of points.
//
// Quads that share their corners would twist, pinch or overlap wherever a strip turns sharply. So
// each segment is a quad of its own, a little too large, and each pixel measures its distance from
// the segment. Where neighbours overlap, the nearer takes the pixel, so none is missed or blended
// twice, and the outside of a turn is round.
//
// The geometry supplies `begin_segment`, which gives the number of a vertex's first point, and
// `strip_point`.

struct StripPoint {
    // False past either end of the strip.
    exists: bool,
    // From the camera.
    position: vec3f,
    radius: f32,
    color: vec4f,
    // The texture's v.
    along: f32,
}

// Metres. Points nearer together than this make no segment, since it would have no direction.
const SHORTEST_SEGMENT = 1e-5;
// The most points at one place that a strip is joined across.
const MOST_COINCIDENT = 256u;
// Steps through the points. Adding the first wraps round, and so subtracts one.
const EARLIER = 0xffffffffu;
const LATER = 1u;

// What lies beyond a joint.
const NO_SEGMENT = 0.0;
const LAST_SEGMENT = 1.0;
const MORE_SEGMENTS = 2.0;

struct Varyings {
    @builtin(position) clip: vec4f,
    // Clip x, y and w, which place the pixel in the view wherever the host's viewport lies.
    @location(0) projected: vec3f,
    // The segment's ends, each with its radius.
    @location(1) @interpolate(flat) start: vec4f,
    @location(2) @interpolate(flat) end: vec4f,
    // As `beyond` gives them.
    @location(3) @interpolate(flat) before: vec4f,
    @location(4) @interpolate(flat) after: vec4f,
    @location(5) @interpolate(flat) start_color: vec4f,
    @location(6) @interpolate(flat) end_color: vec4f,
    // Each with the point's `along`.
    @location(7) @interpolate(flat) start_haze: vec4f,
    @location(8) @interpolate(flat) end_haze: vec4f,
    @location(9) @interpolate(flat) cells: vec4f,
    @location(10) @interpolate(flat) image: vec4f,
    @location(11) @interpolate(flat) axis: vec3f,
}

// The far end of the next segment from the joint at point `nth`, and what kind of segment it is.
fn beyond(nth: u32, joint: vec3f, stride: u32) -> vec4f {
    var found = vec4f(joint, NO_SEGMENT);
    for (var steps = 1u; steps <= MOST_COINCIDENT && found.w != MORE_SEGMENTS; steps++) {
        let point = strip_point(nth + steps * stride);
        if !point.exists {
            break;
        }
        if distance(point.position, found.xyz) > SHORTEST_SEGMENT {
            found = select(vec4f(found.xyz, MORE_SEGMENTS), vec4f(point.position, LAST_SEGMENT), found.w == NO_SEGMENT);
        }
    }
    return found;
}

fn flattened(vector: vec3f, normal: vec3f) -> vec3f {
    return vector - normal * dot(vector, normal);
}

// The normal of a segment that faces `axis` as nearly as its direction allows.
fn segment_normal(span: vec3f, axis: vec3f) -> vec3f {
    let direction = unit_or(span, view.up);
    return unit_or(flattened(axis, direction), turn_up_to(direction)[0]);
}

// How far a quad must reach past a joint to hold the outside of the turn, as a share of its radius.
// `own` and `other` run from the joint along the two segments.
fn overhang(joint: vec3f, radius: f32, own: vec3f, other: vec3f) -> f32 {
    var spans = mat2x3f(own, other);
    var parallax = 0.0;
    if FACING != AXIS {
        let ray = view_ray(joint);
        spans = mat2x3f(flattened(own, ray), flattened(other, ray));
        // Across the strip's width, a segment that points at the camera is seen at other angles.
        let steepness = abs(ray * mat2x3f(own, other)) / max(vec2f(length(spans[0]), length(spans[1])), vec2f(1e-12));
        parallax = (steepness.x + steepness.y) * radius / max(length(joint), 1e-6);
    }
    let first = unit_or(spans[0], view.up);
    let second = unit_or(spans[1], view.up);
    return select(saturate(length(cross(first, second)) + parallax), 1.0, dot(first, second) > 0.0);
}

fn clip_w(relative: vec3f) -> f32 {
    return max((view.clip_from_relative * vec4f(relative, 1.0)).w, 1e-6);
}

// A quad is at most this many times as wide as its strip, and its margin this many times the usual.
const MOST_WIDENING = 4.0;
const MOST_FORESHORTENING = 32.0;

// The corner, on the side `across`, at the end `here` of the segment to `there`.
fn strip_corner(here: vec4f, there: vec4f, neighbour: vec4f, side: vec3f, across: f32) -> vec3f {
    let own = there.xyz - here.xyz;
    // A quad that tapered on the screen would cut into its wider end once it overhangs.
    let as_seen = there.w * clip_w(here.xyz) / clip_w(there.xyz);
    var radius = clamp(as_seen, here.w, MOST_WIDENING * max(here.w, there.w));
    var outwards = -normalize(own);
    var pixel = vec2f(clip_w(here.xyz) / view.focal);
    if FACING == AXIS {
        radius = max(here.w, there.w);
        pixel = clamp(footprint(Quad(here.xyz, side, outwards)).pixel, pixel, MOST_FORESHORTENING * pixel);
    } else {
        outwards = cross(view_ray(here.xyz), side);
        if view.orthographic == 0u {
            // The outline of a tube lies outside its radius, by more as the camera nears it.
            let nearest = here.xyz + own * saturate(-dot(here.xyz, own) / dot(own, own));
            radius *= inverseSqrt(max(1.0 - radius * radius / max(dot(nearest, nearest), 1e-12), 0.25));
        }
    }
    var reach = 0.0;
    if neighbour.w != NO_SEGMENT {
        reach = radius * overhang(here.xyz, radius, own, neighbour.xyz - here.xyz);
    }
    let margin = view.margin * pixel;
    return here.xyz + side * (across * (radius + margin.x)) + outwards * (reach + margin.y);
}

// The unit vector across a segment. The one from its end to its start gives the opposite.
fn side_of(start: vec3f, end: vec3f, axis: vec3f) -> vec3f {
    let toward = select(view_ray(start), segment_normal(end - start, axis), FACING == AXIS);
    return unit_or(cross(toward, normalize(end - start)), turn_up_to(toward)[0]);
}

fn paint_of(point: StripPoint) -> Paint {
    return paint(point.position, point.color, particle_light(point.position, vec3f(), point.radius));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let first = begin_segment(index, instance);
    let end = strip_point(first + 1u);
    let start = strip_point(first);
    if !start.exists || !end.exists || distance(start.position, end.position) <= SHORTEST_SEGMENT {
        return no_vertex();
    }
    let start_paint = paint_of(start);
    let end_paint = paint_of(end);
    var out: Varyings;
    out.start = vec4f(start.position, start.radius);
    out.end = vec4f(end.position, end.radius);
    out.start_color = start_paint.color;
    out.end_color = end_paint.color;
    out.start_haze = vec4f(start_paint.haze, start.along);
    out.end_haze = vec4f(end_paint.haze, end.along);
    out.cells = start_paint.cells;
    out.image = start_paint.image;
    out.axis = facing_axis();
    out.before = beyond(first, start.position, EARLIER);
    out.after = beyond(first + 1u, end.position, LATER);

    let corner = corner_of(index);
    let side = side_of(start.position, end.position, out.axis);
    let at_end = corner.y > 0.0;
    let place = strip_corner(
        select(out.start, out.end, at_end),
        select(out.end, out.start, at_end),
        select(out.before, out.after, at_end),
        select(side, -side, at_end),
        select(corner.x, -corner.x, at_end),
    );
    out.clip = view.clip_from_relative * vec4f(place, 1.0);
    out.projected = out.clip.xyw;
    return out;
}

struct Ray {
    origin: vec3f,
    direction: vec3f,
}

// Pixels. A tidy scene puts pixel centres exactly between two segments, and rounding would decide.
const OFF_CENTER = vec2f(0.0011, 0.0007);

// Interpolation differs a little from quad to quad. The whole number of a pixel does not.
fn pixel_ray(projected: vec3f) -> Ray {
    let pixel = floor((0.5 * projected.xy / projected.z + 0.5) * view.size) + 0.5 + OFF_CENTER;
    let ndc = 2.0 * pixel / view.size - 1.0;
    // The ray is where the plane of its column meets that of its row.
    let rows = transpose(view.clip_from_relative);
    let column = rows[0] - ndc.x * rows[3];
    let row = rows[1] - ndc.y * rows[3];
    let along = cross(column.xyz, row.xyz);
    let origin = (column.w * cross(along, row.xyz) + row.w * cross(column.xyz, along)) / dot(along, along);
    return Ray(origin, faceForward(normalize(along), view.back, along));
}

// Whether the camera sees the side of a plane that its normal points to.
fn seen_from_front(point: vec3f, normal: vec3f) -> bool {
    return dot(view_ray(point), normal) < 0.0;
}

// From `point` to where the ray meets the plane through it.
fn offset_in_plane(ray: Ray, point: vec3f, normal: vec3f) -> vec3f {
    let to_point = point - ray.origin;
    if FACING != AXIS {
        return -flattened(to_point, ray.direction);
    }
    // A ray that passes over the plane's horizon stays on the same side of `point`.
    let slope = dot(ray.direction, normal);
    let steepness = max(abs(slope), 1e-6) * select(1.0, -1.0, seen_from_front(point, normal));
    return (ray.direction * dot(to_point, normal) - to_point * slope) / steepness;
}

// By how much the squared distance to a segment is less than that to its joint. Unlike the distance
// itself, this keeps its precision in a wide strip of short segments.
fn gain(offset: vec3f, span: vec3f, is_last: bool, is_sharp: bool) -> f32 {
    let whole = max(length(span), 1e-12);
    let along = dot(offset, span) / whole;
    let within = clamp(along, 0.0, whole);
    // Past the strip's end a segment draws nothing, so it yields all but the corner's outside. At a
    // sharp corner it yields that too, or a short segment would leave a notch in it.
    return select(within * (2.0 * along - within), select(1e-30, -1.0, is_sharp), is_last && along > whole);
}

// Keeps rounding from deciding between segments that double back exactly.
const LATER_ADVANTAGE = 1.0001;

// 1 if the pixel is the later segment's at a joint, and -1 if it is the earlier one's. 0 if one of
// them shows its back, so that they lie one behind the other. `is_last` is for each in that order.
fn owner(ray: Ray, axis: vec3f, before: vec3f, joint: vec3f, after: vec3f, is_last: vec2<bool>) -> f32 {
    var normal = ray.direction;
    if FACING == AXIS {
        let normals = mat2x3f(segment_normal(joint - before, axis), segment_normal(after - joint, axis));
        if seen_from_front(joint, normals[0]) != seen_from_front(joint, normals[1]) {
            return 0.0;
        }
        normal = unit_or(normals[0] + normals[1], axis);
    }
    let offset = offset_in_plane(ray, joint, normal);
    let spans = mat2x3f(flattened(before - joint, normal), flattened(after - joint, normal));
    let is_sharp = dot(spans[0], spans[1]) > 0.0;
    let earlier = gain(offset, spans[0], is_last.x, is_sharp);
    let later = gain(offset, spans[1], is_last.y, is_sharp);
    return select(1.0, -1.0, earlier > later * LATER_ADVANTAGE);
}

// Whether the segment draws a pixel that lies `share` of the way along it.
fn owns(in: Varyings, ray: Ray, share: f32) -> bool {
    var at_start = 0.0;
    var at_end = 0.0;
    if in.before.w != NO_SEGMENT {
        let is_last = vec2(in.before.w == LAST_SEGMENT, in.after.w == NO_SEGMENT);
        at_start = owner(ray, in.axis, in.before.xyz, in.start.xyz, in.end.xyz, is_last);
    }
    if in.after.w != NO_SEGMENT {
        let is_last = vec2(in.before.w == NO_SEGMENT, in.after.w == LAST_SEGMENT);
        at_end = owner(ray, in.axis, in.start.xyz, in.end.xyz, in.after.xyz, is_last);
    }
    // An end that is not joined is cut square.
    return select(at_start > 0.0, share >= 0.0, at_start == 0.0) && select(at_end < 0.0, share <= 1.0, at_end == 0.0);
}

fn surface(in: Varyings) -> Surface {
    let ray = pixel_ray(in.projected);
    let whole = in.end.xyz - in.start.xyz;
    let normal = select(ray.direction, segment_normal(whole, in.axis), FACING == AXIS);
    let span = flattened(whole, normal);
    let offset = offset_in_plane(ray, in.start.xyz, normal);
    let share = dot(offset, span) / max(dot(span, span), 1e-24);
    let within = saturate(share);
    let away = offset - span * within;
    let side = side_of(in.start.xyz, in.end.xyz, in.axis);
    let sideways = dot(away, side);
    let place = in.start.xyz + whole * within + away;
    // Metres across the strip, and v along it, in one pixel.
    let v_per_metre = 2.0 * abs(in.end_haze.w - in.start_haze.w) / max(length(span), 1e-12);
    let metres = footprint(Quad(place, side, cross(normal, side))).pixel;
    let rates = max(metres * vec2f(1.0, v_per_metre), vec2f(1e-12));

    let radius = mix(in.start.w, in.end.w, within);
    let per_radius = 1.0 / max(radius, 1e-4 * rates.x);
    let haze = mix(in.start_haze, in.end_haze, within);
    let u = select(1.0, -1.0, sideways < 0.0) * length(away) * per_radius;
    let uv = vec2f(u, 1.0 - 2.0 * haze.w);
    let pixel = max(vec2f(rates.x * per_radius, rates.y), vec2f(FINEST_PIXEL));
    let coverage = select(axis_coverage(uv, pixel).x, f32(abs(u) <= 1.0) * profile_at(vec2f(u, 0.0)), BLEND == OPAQUE);
    if !(coverage > 0.0 && radius > 0.0 && owns(in, ray, share)) {
        discard;
    }
    var color = mix(in.start_color, in.end_color, within);
    if LIT_PER_PIXEL {
        color *= vec4f(light_at(place, vec3f(), 0.0), 1.0);
    }
    return Surface(Paint(color, haze.xyz, in.cells, in.image), uv, pixel, coverage);
}
