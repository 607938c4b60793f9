// Morphing and skinning. `deform.rs` lays out the lists in `extras`.

struct Skin {
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
}

struct Offsets {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
}

// Where a vertex's morphs begin, where its extra joints do, and where those end.
fn lists_of(vertex: u32) -> vec3u {
    let at = 2u * (vertex - extras[0]) + 1u;
    return vec3u(extras[at], extras[at + 1u], extras[at + 2u]);
}

fn morph(vertex: u32, first_weights: u32) -> Offsets {
    var sum: Offsets;
    if DEFORMED {
        let lists = lists_of(vertex);
        for (var at = lists.x; at < lists.y; at += 10u) {
            let nth = extras[at];
            let weight = joints[first_weights + nth / 16u][nth / 4u % 4u][nth % 4u];
            if weight != 0.0 {
                sum.position += weight * extra_vector(at + 1u);
                sum.normal += weight * extra_vector(at + 4u);
                sum.tangent += weight * extra_vector(at + 7u);
            }
        }
    }
    return sum;
}

fn skin_matrix(vertex: u32, skin: Skin, first: u32) -> mat4x4f {
    let at = skin.joints + first;
    var sum = joints[at.x] * skin.weights.x + joints[at.y] * skin.weights.y
        + joints[at.z] * skin.weights.z + joints[at.w] * skin.weights.w;
    if DEFORMED {
        let lists = lists_of(vertex);
        for (var extra = lists.y; extra < lists.z; extra += 2u) {
            sum += joints[first + extras[extra]] * bitcast<f32>(extras[extra + 1u]);
        }
    }
    return sum;
}

// By the inverse transpose, up to a positive scale, so that joints may stretch and mirror.
fn skin_normal(skin: mat4x4f, normal: vec3f) -> vec3f {
    let size = max(length(abs(skin[0].xyz) + abs(skin[1].xyz) + abs(skin[2].xyz)), 1e-18);
    let x = skin[0].xyz / size;
    let y = skin[1].xyz / size;
    let z = skin[2].xyz / size;
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    return cofactors * normal * select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);
}

// `now` and `before` are the vertex's skinning matrices in this frame and the last.
fn deformed(vertex: Vertex, draw: u32, now: mat4x4f, before: mat4x4f, is_skinned: bool) -> Varyings {
    let offsets = morph(vertex.index, draws[draw].first_weights);
    var normal = vertex.normal.xyz + offsets.normal;
    var position = vec4f(vertex.position + offsets.position, 1.0);
    if is_skinned {
        normal = skin_normal(now, normal);
        position = now * position;
    }
    let model = draws[draw].model;
    var out = placed(vertex, (model * position).xyz, draws[draw].normal_matrix * normal);
    out.draw = draw;
    if TANGENT_NORMALS {
        let posed = model * now;
        let axes = mat3x3f(posed[0].xyz, posed[1].xyz, posed[2].xyz);
        out.tangent = world_tangent(vertex, offsets.tangent, axes, out.normal);
    }
    if MOVING {
        let morphed = vertex.position + morph(vertex.index, draws[draw].previous_first_weights).position;
        let previous = draws[draw].previous_model * (before * vec4f(morphed, 1.0));
        out.previous_clip = frame.previous_clip_from_relative * previous;
    }
    return out;
}

@vertex
fn rigid(vertex: Vertex, @builtin(instance_index) slot: u32) -> Varyings {
    let unskinned = mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    return deformed(vertex, order[slot], unskinned, unskinned, false);
}

@vertex
fn skinned(vertex: Vertex, skin: Skin, @builtin(instance_index) slot: u32) -> Varyings {
    let draw = order[slot];
    let now = skin_matrix(vertex.index, skin, draws[draw].first_joint);
    let before = skin_matrix(vertex.index, skin, draws[draw].previous_first_joint);
    return deformed(vertex, draw, now, before, true);
}

struct BareVertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) slot: u32,
    @location(0) position: vec3f,
}

fn morphed_position(vertex: BareVertex) -> vec4f {
    let offset = morph(vertex.index, draws[order[vertex.slot]].first_weights).position;
    return vec4f(vertex.position + offset, 1.0);
}

@vertex
fn rigid_depth(vertex: BareVertex) -> @builtin(position) vec4f {
    return view.clip_from_relative * (draws[order[vertex.slot]].model * morphed_position(vertex));
}

@vertex
fn skinned_depth(vertex: BareVertex, skin: Skin) -> @builtin(position) vec4f {
    let draw = order[vertex.slot];
    let posed = skin_matrix(vertex.index, skin, draws[draw].first_joint) * morphed_position(vertex);
    return view.clip_from_relative * (draws[draw].model * posed);
}
