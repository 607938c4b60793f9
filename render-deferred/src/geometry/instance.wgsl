// Placing the meshes and the impostors of instances. `extras` holds a mesh's matrix in its
// prototype, its normal matrix, and the prototype's height, sway and yielding.

const IMPOSTOR_CELLS = 8.0;
const GREATEST_LEAN = 0.3;

// A `PackedInstance`.
struct Instance {
    // Position and scale.
    @location(8) place: vec4f,
    @location(9) rotation: vec4f,
    @location(10) tint: vec4f,
    @location(11) fade: f32,
}

fn part_axes() -> mat3x3f {
    return mat3x3f(extra_vector(0u), extra_vector(4u), extra_vector(8u));
}

// About 1. Gusts cross the land in waves, and each plant also nods at a phase of its own. The
// periods divide those of `frame.time` and `frame.detail_origin`.
fn gust(instance: Instance) -> f32 {
    let ground = map_place(instance.place.xyz);
    let wave = fract(frame.time / 4.0) - dot(fract(ground / vec2f(64.0, 128.0)), vec2f(1.0));
    let nod = fract(frame.time * 0.625) + dot(fract(ground / vec2f(2.0, 4.0)), vec2f(1.0));
    return 1.0 + 0.5 * sin(TAU * wave) + 0.3 * sin(TAU * nod);
}

// How far the benders move a point that stands `rise` above its root: outwards and down, as on a hinge.
fn parting(position: vec3f, rise: f32) -> vec3f {
    // Blades lean on their neighbours, and so give way this many metres before they are touched.
    const CUSHION = 0.3;
    var push = vec3f(0.0);
    for (var index = 0u; index < frame.bender_count; index++) {
        let away = position - frame.benders[index].xyz;
        let level = normalize_or(away - frame.up * dot(away, frame.up), vec3f(0.0));
        push += level * saturate(1.0 + (frame.benders[index].w - length(away)) / CUSHION);
    }
    let lean = min(length(push), 0.8);
    return rise * (normalize_or(push, vec3f(0.0)) * lean - frame.up * (1.0 - sqrt(1.0 - lean * lean)));
}

fn instance_position(instance: Instance, vertex: vec3f) -> vec3f {
    let local = part_axes() * vertex + extra_vector(12u);
    var offset = rotate(normalize(instance.rotation), local);
    let height = bitcast<f32>(extras[25]);
    let sway = bitcast<f32>(extras[26]) * instance.tint.a;
    if sway > 0.0 {
        let lean = frame.wind / 10.0 * sway * gust(instance);
        let limited = lean * min(1.0, GREATEST_LEAN / max(length(lean), 1e-6));
        // As a beam bends: by the square of the height.
        offset += limited * height * square(saturate(local.y / height));
    }
    var position = instance.place.xyz + offset * instance.place.w;
    let yielding = bitcast<f32>(extras[27]) * instance.tint.a;
    if yielding > 0.0 {
        position += yielding * parting(position, max(local.y, 0.0) * instance.place.w);
    }
    return position;
}

@vertex
fn instanced(vertex: Vertex, instance: Instance) -> Varyings {
    let rotation = normalize(instance.rotation);
    let normal = rotate(rotation, part_normal_matrix() * vertex.normal.xyz);
    var out = placed(vertex, instance_position(instance, vertex.position), normal);
    out.color *= vec4f(instance.tint.rgb, 1.0);
    out.draw = bitcast<u32>(instance.fade);
    if TANGENT_NORMALS {
        let own = part_axes();
        let axes =
            mat3x3f(rotate(rotation, own[0]), rotate(rotation, own[1]), rotate(rotation, own[2]));
        out.tangent = world_tangent(vertex, vec3f(0.0), axes, out.normal);
    } else if OBJECT_NORMALS {
        out.tangent = rotation;
    }
    return out;
}

@vertex
fn instanced_depth(@location(0) position: vec3f, instance: Instance) -> @builtin(position) vec4f {
    return view.clip_from_relative * vec4f(instance_position(instance, position), 1.0);
}

// The atlas's cell that was drawn from nearest to a direction in the prototype's space.
fn nearest_cell(to_eye: vec3f) -> vec2f {
    let level = to_eye.xz / max(abs(to_eye.x) + max(to_eye.y, 0.0) + abs(to_eye.z), 1e-9);
    let unit = vec2f(level.x + level.y, level.x - level.y) * 0.5 + 0.5;
    return round(saturate(unit) * (IMPOSTOR_CELLS - 1.0));
}

fn cell_direction(cell: vec2f) -> vec3f {
    let place = cell / (IMPOSTOR_CELLS - 1.0) * 2.0 - 1.0;
    let level = vec2f(place.x + place.y, place.x - place.y) / 2.0;
    return normalize(vec3f(level.x, 1.0 - abs(level.x) - abs(level.y), level.y));
}

// A square through the centre of the instance's sphere, in the plane of its cell's picture.
@vertex
fn impostor(@builtin(vertex_index) index: u32, instance: Instance) -> Varyings {
    let rotation = normalize(instance.rotation);
    let to_eye = view.eye.xyz - instance.place.xyz * view.eye.w;
    let cell = nearest_cell(rotate(vec4f(-rotation.xyz, rotation.w), to_eye));
    let own_back = cell_direction(cell);
    let back = rotate(rotation, own_back);
    let right = rotate(rotation, normalize(cross(vec3f(0.0, 1.0, 0.0), own_back)));
    let corner = vec2f(vec2u(index >> 1u, index & 1u));
    var offset = right * (2.0 * corner.x - 1.0) + cross(back, right) * (1.0 - 2.0 * corner.y);
    // Set back from the light, or it would cut the square that the camera sees in two.
    if SHADOW {
        offset -= 0.4 * normalize_or(to_eye, back);
    }
    var out = at_point(instance.place.xyz + offset * instance.place.w);
    out.normal = back;
    out.tangent = vec4f(right, 1.0);
    out.uvs = (cell + corner).xyxy / IMPOSTOR_CELLS;
    out.color = vec4f(instance.tint.rgb, 1.0);
    out.draw = bitcast<u32>(instance.fade);
    return out;
}
