// What the vertices of an untextured sprite that faces the camera hand to its pixels.
//
// NVIDIA's cards rasterise tiny triangles twice as fast when a fragment reads at most three values
// besides its position. Two are `uv`, so the colour has one word and the position's w. That is free for
// it: the sprite is all at one distance, so its corners can be scaled to any w without changing it.

struct Varyings {
    // The brightest channel is in w, from 1 to 2.
    @builtin(position) clip: vec4f,
    // Linear interpolation would be cheaper, but Mesa's software GPU gets it wrong in clipped triangles.
    @location(0) uv: vec2f,
    // Ten bits each for the next two channels, as shares of the brightest, and for alpha, all as square
    // roots. Then two for which is the brightest. No channel is out by over 0.2% of it, nor alpha by 0.002.
    @location(1) @interpolate(flat) shares: u32,
}

// The brightest channel may be this many stops above or below 1.
const STOPS = 48.0;
const SHARE_STEPS = 1023.0;
const SHARE_SHIFTS = vec3u(0u, 10u, 20u);
const BRIGHTEST_SHIFT = 30u;

fn varyings(clip: vec4f, uv: vec2f, paint: Paint, place: vec3f, normal: vec3f) -> Varyings {
    let color = textured(paint, uv, vec2f());
    let brightest = max(max(color.r, color.g), color.b);
    let channel = select(select(2u, 1u, color.g == brightest), 0u, color.r == brightest);
    let others = select(select(color.rg, color.br, channel == 1u), color.gb, channel == 0u);
    let roots = sqrt(saturate(vec3f(others / max(brightest, exp2(-STOPS)), color.a)));
    // Rounding alpha at random keeps the mean of many faint sprites.
    let rounding = vec3f(0.5, 0.5, unit_float(hash(p.seed)));
    let shares = vec3u(min(roots * SHARE_STEPS + rounding, vec3f(SHARE_STEPS))) << SHARE_SHIFTS;
    let w = 1.5 + 0.5 * min(log2(max(brightest, exp2(-STOPS))) / STOPS, 1.0);
    let scaled = vec4f(clip.xyz / max(abs(clip.w), 1e-6), sign(clip.w)) * w;
    return Varyings(scaled, uv, shares.x | shares.y | shares.z | (channel << BRIGHTEST_SHIFT));
}

fn surface(in: Varyings) -> Surface {
    // A fragment gets 1 / w, except on DirectX, where it gets w.
    let w = max(in.clip.w, 1.0 / in.clip.w);
    let roots = vec3f((vec3u(in.shares) >> SHARE_SHIFTS) & vec3u(u32(SHARE_STEPS))) / SHARE_STEPS;
    let turned = exp2((w - 1.5) * (2.0 * STOPS)) * vec3f(1.0, roots.xy * roots.xy);
    let channel = in.shares >> BRIGHTEST_SHIFT;
    let color = select(select(turned.yzx, turned.zxy, channel == 1u), turned, channel == 0u);
    let pixel = max(rates_of(in.uv), vec2f(FINEST_PIXEL));
    let paint = Paint(vec4f(color, roots.z * roots.z), vec3f(), vec4f(), vec4f());
    return Surface(paint, in.uv, pixel, coverage(in.uv, pixel));
}
