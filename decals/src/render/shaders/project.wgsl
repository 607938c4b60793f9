// One thread for each decal: its state at this moment, and the tiles that it can reach.

@group(0) @binding(5) var<storage> order: array<u32>;
@group(1) @binding(0) var<storage, read_write> live: array<Live>;
@group(1) @binding(1) var<storage, read_write> bounds: array<Bounds>;

const HUGE = 1e30;

// A volume is cut off just ahead of the eye, where projection is still defined.
const NEAREST_W = 1e-4;

fn animate(slot: u32) -> Live {
    let decal = decals[slot];
    // After days an `f32` age moves in steps longer than a frame, so whatever is still quick by
    // then takes the whole seconds as an integer.
    let seconds = frame.seconds - decal.birth.seconds;
    let fraction = frame.fraction - decal.birth.fraction;
    let age = max(f32(seconds) + fraction, 0.0);
    let seconds_left = i32(min(decal.lifetime, 2e9)) - i32(seconds);
    let life_left = f32(seconds_left) + (fract(decal.lifetime) - fraction);
    let opacity = decal.tint.a * ramp(age, decal.fade_seconds.x)
        * ramp(life_left, decal.fade_seconds.y);

    let to_grow = 1.0 - saturate(age / decal.growth_seconds);
    let scale = mix(1.0, decal.first_scale, to_grow * to_grow);

    let frames = max(frame_count(slot), 1u);
    var position = min(age * decal.frame_rate, f32(frames - 1u));
    if (decal.flags & LOOPS) != 0u {
        let phase = f32(seconds * decal.cycle_step) / 4294967296.0;
        position = fract(phase + fraction * decal.frame_rate / f32(frames)) * f32(frames);
    }
    let layers = (decal.layers & 0xffffu) + (u32(position) + vec2(0u, 1u)) % frames;

    return Live(
        decal.origin - frame.camera, decal.mask,
        decal.right, decal.near,
        decal.up, decal.far,
        decal.forward, opacity,
        decal.extent * scale,
        layers, fract(position), slot,
    );
}

fn corner(decal: Live, index: u32) -> vec3<f32> {
    let along = select(decal.near, decal.far, (index & 4u) != 0u);
    let side = vec2(f32(index & 1u), f32((index >> 1u) & 1u)) * 2.0 - 1.0;
    let across = side * (decal.extent.xy + decal.extent.zw * along);
    return decal.origin + decal.right * across.x + decal.up * across.y + decal.forward * along;
}

fn reach(decal: Live) -> Bounds {
    var low = vec3(HUGE);
    var high = vec3(-HUGE);
    for (var index = 0u; index < 8u; index++) {
        let point = corner(decal, index);
        low.z = min(low.z, view_depth(point));
        high.z = max(high.z, view_depth(point));
        let clip = frame.clip_from_local * vec4(point, 1.0);
        if clip.w >= NEAREST_W {
            low = vec3(min(low.xy, clip.xy / clip.w), low.z);
            high = vec3(max(high.xy, clip.xy / clip.w), high.z);
            continue;
        }
        // A corner behind the eye is replaced by the points where its edges come in front.
        for (var axis = 1u; axis < 8u; axis <<= 1u) {
            let other = frame.clip_from_local * vec4(corner(decal, index ^ axis), 1.0);
            if other.w >= NEAREST_W {
                let cut = mix(clip.xy, other.xy, (NEAREST_W - clip.w) / (other.w - clip.w));
                low = vec3(min(low.xy, cut / NEAREST_W), low.z);
                high = vec3(max(high.xy, cut / NEAREST_W), high.z);
            }
        }
    }

    let faded = max(low.z, -high.z) > decals[decal.slot].fade_distances.y;
    if decal.opacity <= 0.0 || faded || any(low.xy > vec2(1.0)) || any(high.xy < vec2(-1.0)) {
        return Bounds(pack_tile(vec2(1u)), 0u, vec2(0.0));
    }
    let in_tiles = vec2<f32>(frame.size) / f32(TILE);
    let first = saturate(vec2(low.x, -high.y) * 0.5 + 0.5) * in_tiles;
    let last = saturate(vec2(high.x, -low.y) * 0.5 + 0.5) * in_tiles;
    return Bounds(pack_tile(vec2<u32>(first)), pack_tile(vec2<u32>(last)), vec2(low.z, high.z));
}

@compute @workgroup_size(GROUP)
fn project(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x == 0u {
        reset_work();
    }
    if id.x < frame.count {
        let decal = animate(order[id.x]);
        live[id.x] = decal;
        bounds[id.x] = reach(decal);
    }
}
