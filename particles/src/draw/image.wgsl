// A layer's texture, filtered trilinearly. A sampler would mix the colour of transparent texels into
// their neighbours, and one frame of a flipbook into the next. A premultiplied copy would not follow
// a host that draws into its texture.

@group(1) @binding(2) var image: texture_2d<f32>;

fn premultiplied_texel(at: vec2f, level: u32) -> vec4f {
    let texel = textureLoad(image, vec2u(at), level);
    return vec4f(texel.rgb * select(texel.a, 1.0, BLEND == PREMULTIPLIED), texel.a);
}

// `cell` is the frame's column and row, and `within` runs from 0 to 1 across it.
fn filter_level(cell: vec2f, within: vec2f, level: u32) -> vec4f {
    let size = vec2f(max(textureDimensions(image) >> vec2u(level), vec2u(1u)));
    let texels = size / FRAMES;
    // The first and last texels that lie wholly in the frame, allowing for the division's rounding.
    let first = min(ceil(cell * texels - 0.01), size - 1.0);
    let last = max(floor((cell + 1.0) * texels + 0.01) - 1.0, first);
    let place = clamp((cell + within) * texels - 0.5, first, last);
    let low = floor(place);
    let high = min(low + 1.0, last);
    let share = place - low;
    let above = mix(premultiplied_texel(low, level), premultiplied_texel(vec2f(high.x, low.y), level), share.x);
    let below = mix(premultiplied_texel(vec2f(low.x, high.y), level), premultiplied_texel(high, level), share.x);
    return mix(above, below, share.y);
}

// Premultiplied. `uv` runs from -1 to 1 with y up, and a pixel is `pixel` wide in those units.
fn filter_image(frame: u32, uv: vec2f, pixel: vec2f) -> vec4f {
    let texels = vec2f(textureDimensions(image)) / FRAMES;
    let footprint = 0.5 * pixel * texels;
    // Along an axis with several frames, none may shrink below a texel.
    let halvings = select(vec2u(31u), firstLeadingBit(max(vec2u(texels + 0.01), vec2u(1u))), FRAMES > vec2f(1.0));
    let last_level = min(textureNumLevels(image) - 1u, min(halvings.x, halvings.y));
    let level = min(log2(max(max(footprint.x, footprint.y), 1.0)), f32(last_level));
    let cell = vec2f(vec2u(frame % u32(FRAMES.x), frame / u32(FRAMES.x)));
    let within = vec2f(0.5, -0.5) * uv + 0.5;
    var color = filter_level(cell, within, u32(level));
    if fract(level) > 0.0 {
        color = mix(color, filter_level(cell, within, u32(level) + 1u), fract(level));
    }
    return color;
}
