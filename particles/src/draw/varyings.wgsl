// What the vertices of a sprite or a mesh hand to its pixels.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) haze: vec3f,
    @location(3) @interpolate(flat) cells: vec4f,
    @location(4) @interpolate(flat) image: vec4f,
}

fn varyings(clip: vec4f, uv: vec2f, paint: Paint, place: vec3f, normal: vec3f) -> Varyings {
    return Varyings(clip, uv, paint.color, paint.haze, paint.cells, paint.image);
}

fn surface(in: Varyings) -> Surface {
    let pixel = max(rates_of(in.uv), vec2f(FINEST_PIXEL));
    return Surface(Paint(in.color, in.haze, in.cells, in.image), in.uv, pixel, coverage(in.uv, pixel));
}
