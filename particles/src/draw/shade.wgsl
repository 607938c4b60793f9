// A particle's colour and its coverage of a pixel. The compute and hardware paths share all of it.

@group(1) @binding(0) var<uniform> layer: Layer;
@group(1) @binding(1) var<storage, read> particles: array<vec4u>;

const DISC = 0u;
const SOFT = 1u;
const SQUARE = 2u;

const ALPHA = 0u;
const ADDITIVE = 1u;
const PREMULTIPLIED = 2u;
const OPAQUE = 3u;

const MAGNITUDE_BITS = 0x7fffffffu;
// 1e9, the largest number that an effect may hold.
const LARGEST_BITS = 0x4e6e6b28u;

// An expression can overflow a particle's looks, and one NaN in a target spreads through whatever
// filters it. Bits are compared, since a compiler may assume that no float is infinite or NaN.
fn in_range(values: vec4f) -> bool {
    return all((bitcast<vec4u>(values) & vec4u(MAGNITUDE_BITS)) <= vec4u(LARGEST_BITS));
}

struct Paint {
    // Premultiplied, lit, dimmed by fog and exposed.
    color: vec4f,
    // The light of the fog in front, for each unit of alpha.
    haze: vec3f,
    // The flipbook's column and row, for this frame and for the next.
    cells: vec4f,
    // What `measure_image` gives, and how far this frame has faded into the next.
    image: vec4f,
}

// From the camera towards a point.
fn view_ray(relative: vec3f) -> vec3f {
    return select(unit_or(relative, -view.back), -view.back, view.orthographic != 0u);
}

// The column and row of the frame that comes so many after the particle's first.
fn cell_after(played: f32) -> vec2f {
    let first = FIRST_FRAME + random_bits(FRAME_CHANNEL) % FIRST_FRAME_CHOICES;
    let frame = (first + u32(played)) % u32(FRAMES.x * FRAMES.y);
    return vec2f(vec2u(frame % u32(FRAMES.x), frame / u32(FRAMES.x)));
}

// Frames since the first, less whole loops.
fn frames_played() -> f32 {
    let frames = FRAMES.x * FRAMES.y;
    if STILL {
        return 0.0;
    }
    if FPS > 0.0 {
        return floor(p.loop_age * FPS) % frames + select(0.0, fract(p.loop_age * FPS), CROSS_FADE);
    }
    return min(life() * frames, frames - 1.0);
}

// `light` is what `particle_light` gives.
fn paint(relative: vec3f, own: vec4f, light: vec3f) -> Paint {
    let range = length(relative);
    let alpha = saturate(own.a);
    var color = vec4f(max(own.rgb, vec3f()) * select(alpha, 1.0, BLEND == PREMULTIPLIED), alpha);
    if BLEND == ADDITIVE {
        color.a = 0.0;
    }
    if NEAR_FADE.y > 0.0 {
        color *= saturate((range - NEAR_FADE.x) / max(NEAR_FADE.y - NEAR_FADE.x, 1e-6));
    }
    var lit = color.rgb * light * view.exposure;
    var haze = vec3f();
    if view.fog_opacity > 0.0 {
        let thickness = view.squared_density * range;
        let grey = exp(-thickness * thickness) * (1.0 - saturate((range - view.fog_ramp.x) * view.fog_ramp.y));
        lit *= mix(vec3f(1.0), grey * exp(-view.extinction * range), view.fog_opacity);
        haze = view.fog_color * view.fog_opacity * (1.0 - grey * exp(-view.inscattering * range)) * view.exposure;
    }
    let played = frames_played();
    let cells = vec4f(cell_after(played), select(vec2f(), cell_after(played + 1.0), CROSS_FADE));
    return Paint(vec4f(lit, color.a), haze, cells, vec4f(measure_image(), select(0.0, fract(played), CROSS_FADE)));
}

// The least that `uv` is taken to change over a pixel, since coverage divides by that.
const FINEST_PIXEL = 1e-4;

// The integral from 0 of the soft profile along one axis, (1 - x²)².
fn soft_integral(place: vec2f) -> vec2f {
    let x = clamp(place, vec2f(-1.0), vec2f(1.0));
    return x * (1.0 + x * x * (x * x / 5.0 - 2.0 / 3.0));
}

// The mean of the profile along each axis over a pixel at `uv` that is `pixel` wide in those
// units. Being an integral, it keeps a sprite's total light however thin the sprite is.
fn axis_coverage(uv: vec2f, pixel: vec2f) -> vec2f {
    let per_pixel = 1.0 / pixel;
    if PROFILE == SOFT && !TEXTURED {
        return (soft_integral(uv + 0.5 * pixel) - soft_integral(uv - 0.5 * pixel)) * per_pixel;
    }
    return min(saturate((1.0 - abs(uv)) * per_pixel + 0.5), 2.0 * per_pixel);
}

// Gauss-Legendre quadrature over 0 to 1, which is exact up to the seventh degree.
const NODES = vec4f(0.06943184, 0.33000948, 0.66999052, 0.93056816);
const WEIGHTS = vec4f(0.17392742, 0.32607258, 0.32607258, 0.17392742);

// The mean over a pixel of the bell (1 - r²)². That is (1 - y²)² (1 - x²/c²)², where c is half the
// chord at y. With one mean chord for a whole row of pixels, the row's light is exact.
fn bell_coverage(uv: vec2f, pixel: vec2f) -> f32 {
    let rows = clamp(uv.y + vec2f(-0.5, 0.5) * pixel.y, vec2f(-1.0), vec2f(1.0));
    let y = rows.x + (rows.y - rows.x) * NODES;
    let chords_squared = saturate(1.0 - y * y);
    let heights = WEIGHTS * chords_squared * chords_squared;
    let height = dot(heights, vec4f(1.0));
    let chord = max(dot(heights, sqrt(chords_squared)) / max(height, 1e-20), 1e-6);
    let columns = clamp(uv.x + vec2f(-0.5, 0.5) * pixel.x, vec2f(-chord), vec2f(chord));
    let x = (columns.x + (columns.y - columns.x) * NODES) / chord;
    let across = dot(WEIGHTS, (1.0 - x * x) * (1.0 - x * x));
    return height * across * ((rows.y - rows.x) / pixel.y) * ((columns.y - columns.x) / pixel.x);
}

// The profile at one point of the square. An opaque particle covers a pixel wholly or not at all.
fn profile_at(uv: vec2f) -> f32 {
    if PROFILE == SQUARE || TEXTURED {
        return 1.0;
    }
    let inside = saturate(1.0 - dot(uv, uv));
    return select(f32(inside > 0.0), inside * inside, PROFILE == SOFT);
}

fn sprite_coverage(uv: vec2f, pixel: vec2f) -> f32 {
    if PROFILE == SOFT && !TEXTURED {
        return bell_coverage(uv, pixel);
    }
    let axes = axis_coverage(uv, pixel);
    if PROFILE != DISC || TEXTURED {
        return axes.x * axes.y;
    }
    // A disc under two pixels wide is a square of the same area; from four it has its own edge.
    if max(pixel.x, pixel.y) >= 1.0 {
        return axes.x * axes.y * (TAU / 8.0);
    }
    let radius = max(length(uv), 1e-6);
    let edge = saturate(0.5 + (1.0 - radius) * radius / max(length(uv * pixel), 1e-12));
    return mix(edge, axes.x * axes.y * (TAU / 8.0), saturate(2.0 * max(pixel.x, pixel.y) - 1.0));
}

// The paint at `uv`, which runs from -1 to 1 with y up.
fn textured(paint: Paint, uv: vec2f, pixel: vec2f) -> vec4f {
    var color = paint.color;
    if TEXTURED {
        color *= filter_image(paint, uv, pixel);
    }
    return vec4f(color.rgb + paint.haze * color.a, color.a);
}

fn view_z(depth: f32) -> f32 {
    let w = view.unproject.z * depth + view.unproject.w;
    // An infinite far plane has a w of zero.
    return abs(view.unproject.x * depth + view.unproject.y) / max(abs(w), 1e-20);
}

// 0 at the scene's surface, and 1 from SOFTNESS metres before it.
fn soft_edge(depth: f32, scene: f32) -> f32 {
    return saturate(abs(view_z(scene) - view_z(depth)) / max(SOFTNESS, 1e-20));
}

// What the depth test and the soft edge leave of a particle's pixel.
fn share_shown(depth: f32, scene: f32) -> f32 {
    let passes = f32((depth - scene) * view.nearer >= 0.0);
    if SOFTNESS > 0.0 {
        return passes * soft_edge(depth, scene);
    }
    return passes;
}

// A quad on the screen, taken as a parallelogram about its centre.
struct Footprint {
    clip: vec4f,
    clip_u: vec4f,
    clip_v: vec4f,
    // Pixels, and depth in z.
    center: vec3f,
    u: vec3f,
    v: vec3f,
    area: f32,
    // How u and v change from pixel to pixel, and the lengths of those two.
    u_rate: vec2f,
    v_rate: vec2f,
    pixel: vec2f,
}

fn footprint(quad: Quad) -> Footprint {
    var f: Footprint;
    f.clip = view.clip_from_relative * vec4f(quad.center, 1.0);
    f.clip_u = view.clip_from_relative * vec4f(quad.u, 0.0);
    f.clip_v = view.clip_from_relative * vec4f(quad.v, 0.0);
    let per_w = 1.0 / max(f.clip.w, 1e-6);
    let ndc = f.clip.xyz * per_w;
    let scale = vec3f(vec2f(0.5, -0.5) * view.size, 1.0);
    f.center = ndc * scale + vec3f(0.5 * view.size, 0.0);
    f.u = (f.clip_u.xyz - ndc * f.clip_u.w) * per_w * scale;
    f.v = (f.clip_v.xyz - ndc * f.clip_v.w) * per_w * scale;
    let signed_area = f.u.x * f.v.y - f.u.y * f.v.x;
    f.area = abs(signed_area);
    let per_area = sign(signed_area) / max(f.area, 1e-20);
    f.u_rate = vec2f(f.v.y, -f.v.x) * per_area;
    f.v_rate = vec2f(-f.u.y, f.u.x) * per_area;
    f.pixel = vec2f(length(f.u_rate), length(f.v_rate));
    return f;
}
