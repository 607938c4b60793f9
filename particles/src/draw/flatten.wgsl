// Blends a run's sums, and then what the hardware drew offscreen, into the flattened picture.

@group(1) @binding(0) var<storage, read_write> sums: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> sum_tiles: array<SumTile>;
@group(1) @binding(2) var<storage, read_write> tiles: array<Tile>;
@group(1) @binding(3) var<storage, read_write> picture: array<vec2u>;
@group(1) @binding(4) var drawn: texture_2d<f32>;
@group(1) @binding(5) var drawn_ceiling: texture_2d<f32>;

// A ceiling that takes away less than one level of an 8-bit target is not worth a draw.
const NEGLIGIBLE = 0.99;

var<workgroup> shared_tile: Tile;
var<workgroup> shared_touched: u32;
var<workgroup> any_clipped: atomic<u32>;

// What some layers make of a background x: min(ceiling, light + transmittance x).
struct Stack {
    light: vec3f,
    transmittance: f32,
    ceiling: vec3f,
}

fn over(top: Stack, under: Stack) -> Stack {
    return Stack(
        top.light + top.transmittance * under.light,
        top.transmittance * under.transmittance,
        min(top.ceiling, top.light + top.transmittance * under.ceiling),
    );
}

// Also zeroes the pixel's sums for the next run.
fn take_sums(pixel: u32) -> Stack {
    let medium = medium_at(pixel);
    if any(medium != vec4f()) {
        sums[pixel] = vec4u();
        let tile = pixel / TILE_PIXELS;
        if sum_tiles[tile].carried != 0u {
            sum_tiles[tile].carries[2u * (pixel % TILE_PIXELS)] = 0u;
            sum_tiles[tile].carries[2u * (pixel % TILE_PIXELS) + 1u] = 0u;
        }
    }
    let color = color_of(medium);
    return Stack(color.rgb, 1.0 - color.a, vec3f(1.0));
}

fn pack(value: vec4f) -> vec2u {
    let finite = min(value, vec4f(LARGEST_HALF_FLOAT));
    return vec2u(pack2x16float(finite.xy), pack2x16float(finite.zw));
}

fn flatten_pixel(place: vec2u, tile: Tile, has_sums: bool) {
    let pixel = place.y * u32(view.size.x) + place.x;
    var stack = Stack(vec3f(), 1.0, vec3f(1.0));
    if tile.flattened != 0u {
        let stored = unpack(picture[pixel]);
        stack = Stack(stored.rgb, stored.a, vec3f(1.0));
        if CLIPS {
            stack.ceiling = unpack(picture[ceiling_of(pixel)]).rgb;
        }
    }
    if has_sums {
        stack = over(take_sums(sum_index(place)), stack);
    }
    if tile.drawn != 0u {
        let texel = min(textureLoad(drawn, place, 0), vec4f(LARGEST_HALF_FLOAT));
        var top = Stack(texel.rgb, texel.a, vec3f(1.0));
        if CLIPS {
            top.ceiling = textureLoad(drawn_ceiling, place, 0).rgb;
        }
        stack = over(top, stack);
    }
    picture[pixel] = pack(vec4f(stack.light, stack.transmittance));
    if CLIPS {
        picture[ceiling_of(pixel)] = pack(vec4f(stack.ceiling, 1.0));
        if any(stack.ceiling < NEGLIGIBLE * min(stack.light + stack.transmittance, vec3f(1.0))) {
            atomicStore(&any_clipped, 1u);
        }
    }
}

// One workgroup a tile.
@compute @workgroup_size(THREADS_ACROSS, THREADS_ACROSS)
fn flatten(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let index = tile_index(workgroup.xy);
    let leader = all(thread == vec3u());
    if leader {
        shared_tile = tiles[index];
        shared_touched = sum_tiles[index].touched;
        atomicStore(&any_clipped, 0u);
    }
    let tile = workgroupUniformLoad(&shared_tile);
    let has_sums = workgroupUniformLoad(&shared_touched) != 0u;
    if !has_sums && tile.drawn == 0u {
        return;
    }
    let end = tile_end(workgroup.xy);
    for (var y = workgroup.y * TILE + thread.y; y < end.y; y += THREADS_ACROSS) {
        for (var x = workgroup.x * TILE + thread.x; x < end.x; x += THREADS_ACROSS) {
            flatten_pixel(vec2u(x, y), tile, has_sums);
        }
    }
    workgroupBarrier();
    storageBarrier();
    if leader {
        tiles[index] = Tile(tile.drawn, 1u, atomicLoad(&any_clipped));
        sum_tiles[index].touched = 0u;
        sum_tiles[index].carried = 0u;
    }
}
