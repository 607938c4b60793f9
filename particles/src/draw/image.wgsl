// A layer's texture, filtered trilinearly. A sampler would mix the colour of transparent texels into
// their neighbours, and one frame of a flipbook into the next. A premultiplied copy would not follow
// a host that draws into its texture.

@group(1) @binding(2) var image: texture_2d<f32>;

fn premultiplied_texel(at: vec2f, level: u32) -> vec4f {
    let texel = textureLoad(image, vec2u(at), level);
    return vec4f(texel.rgb * select(texel.a, 1.0, BLEND == PREMULTIPLIED), texel.a);
}

// The texture's size and the last mip to use, which are too slow to ask for at each pixel.
fn measure_image() -> vec3f {
    if !TEXTURED {
        return vec3f();
    }
    let size = textureDimensions(image);
    // Along an axis with several frames, none may shrink below a texel.
    let halvings = select(vec2u(31u), firstLeadingBit(max(size / vec2u(FRAMES), vec2u(1u))), FRAMES > vec2f(1.0));
    return vec3f(vec3u(size, min(textureNumLevels(image) - 1u, min(halvings.x, halvings.y))));
}

// `within` runs from 0 to 1 across the frame.
fn filter_level(paint: Paint, cell: vec2f, within: vec2f, level: u32) -> vec4f {
    let size = vec2f(max(vec2u(paint.image.xy) >> vec2u(level), vec2u(1u)));
    var first = vec2f();
    var last = size - 1.0;
    var place = within * size;
    if FRAMES.x * FRAMES.y > 1.0 {
        // The texels that lie wholly in the frame, allowing for the division's rounding.
        let texels = size / FRAMES;
        first = min(ceil(cell * texels - 0.01), last);
        last = max(floor((cell + 1.0) * texels + 0.01) - 1.0, first);
        place = (cell + within) * texels;
    }
    place = clamp(place - 0.5, first, last);
    let low = floor(place);
    let high = min(low + 1.0, last);
    let share = place - low;
    let above = mix(premultiplied_texel(low, level), premultiplied_texel(vec2f(high.x, low.y), level), share.x);
    let below = mix(premultiplied_texel(vec2f(low.x, high.y), level), premultiplied_texel(high, level), share.x);
    return mix(above, below, share.y);
}

fn filter_frame(paint: Paint, cell: vec2f, within: vec2f, level: f32) -> vec4f {
    var color = filter_level(paint, cell, within, u32(level));
    if fract(level) > 0.0 {
        color = mix(color, filter_level(paint, cell, within, u32(level) + 1u), fract(level));
    }
    return color;
}

// Premultiplied. `uv` runs from -1 to 1 with y up, and a pixel is `pixel` wide in those units.
fn filter_image(paint: Paint, uv: vec2f, pixel: vec2f) -> vec4f {
    let footprint = 0.5 * pixel * paint.image.xy / FRAMES;
    let level = min(log2(max(max(footprint.x, footprint.y), 1.0)), paint.image.z);
    let within = vec2f(0.5, -0.5) * uv + 0.5;
    let color = filter_frame(paint, paint.cells.xy, within, level);
    if CROSS_FADE {
        return mix(color, filter_frame(paint, paint.cells.zw, within, level), paint.image.w);
    }
    return color;
}
