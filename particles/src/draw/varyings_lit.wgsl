// What the vertices of a sprite or a mesh hand to its pixels, when each of those is lit.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) haze: vec3f,
    @location(3) @interpolate(flat) cells: vec4f,
    @location(4) @interpolate(flat) image: vec4f,
    // From the camera.
    @location(5) place: vec3f,
    @location(6) normal: vec3f,
}

fn varyings(clip: vec4f, uv: vec2f, paint: Paint, place: vec3f, normal: vec3f) -> Varyings {
    return Varyings(clip, uv, paint.color, paint.haze, paint.cells, paint.image, place, normal);
}

fn surface(in: Varyings) -> Surface {
    let pixel = max(rates_of(in.uv), vec2f(FINEST_PIXEL));
    let color = in.color * vec4f(light_at(in.place, unit_or(in.normal, view.back), 0.0), 1.0);
    return Surface(Paint(color, in.haze, in.cells, in.image), in.uv, pixel, coverage(in.uv, pixel));
}
