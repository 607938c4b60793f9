// Placing and skinning vertices.

override MOVING: bool;
override TANGENT_NORMALS: bool;
override FLAT: bool;
override EXTRA_UVS: bool;

@group(0) @binding(3) var<uniform> view: PassView;
@group(0) @binding(4) var<storage> instances: array<Instance>;
@group(0) @binding(5) var<storage> joints: array<mat4x4f>;

struct Vertex {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    // `w` is the packed tangent.
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(6) extra_uvs: vec4f,
    @location(7) last_uv: vec2f,
}

struct Skin {
    @location(4) joints: vec4u,
    @location(5) weights: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) uvs: vec4f,
    @location(2) color: vec4f,
    @location(3) relative: vec3f,
    @location(4) previous_clip: vec4f,
    @location(5) @interpolate(flat) instance: u32,
    // `w` is the bitangent's sign, or 0 if the mesh has no tangents.
    @location(6) tangent: vec4f,
    @location(7) extra_uvs: vec4f,
    @location(8) last_uv: vec2f,
}

fn skin_matrix(skin: Skin, first: u32) -> mat4x4f {
    let at = skin.joints + first;
    return joints[at.x] * skin.weights.x + joints[at.y] * skin.weights.y
        + joints[at.z] * skin.weights.z + joints[at.w] * skin.weights.w;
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

// The twin of `pack_tangent`, which stores an angle about the normal, with the bitangent's sign.
fn world_tangent(vertex: Vertex, skin: mat4x4f, world_normal: vec3f) -> vec4f {
    let normal = normalize(vertex.normal.xyz);
    let turns = (abs(vertex.normal.w) * 32767.0 - 1.0) / 32766.0;
    let tangent = basis_around(normal) * spherical(0.0, turns);
    let bitangent = cross(normal, tangent) * sign(vertex.normal.w);
    let model = instances[vertex.instance].model * skin;
    let x = normalize_or((model * vec4f(tangent, 0.0)).xyz, vec3f(0.0));
    let y = (model * vec4f(bitangent, 0.0)).xyz;
    return vec4f(x, sign(dot(cross(world_normal, x), y)));
}

fn place(vertex: Vertex, position: vec4f, previous: vec4f, normal: vec3f) -> Varyings {
    let relative = instances[vertex.instance].model * position;
    var out: Varyings;
    out.clip = view.clip_from_relative * relative;
    out.normal = normalize_or(instances[vertex.instance].normal_matrix * normal, frame.up);
    out.uvs = vertex.uvs;
    out.color = vertex.color;
    out.instance = vertex.instance;
    if EXTRA_UVS {
        out.extra_uvs = vertex.extra_uvs;
        out.last_uv = vertex.last_uv;
    }
    if TANGENT_NORMALS || FLAT {
        out.relative = relative.xyz;
    }
    if MOVING {
        let before = instances[vertex.instance].previous_model * previous;
        out.previous_clip = frame.previous_clip_from_relative * before;
    }
    return out;
}

@vertex
fn rigid(vertex: Vertex) -> Varyings {
    let position = vec4f(vertex.position, 1.0);
    var out = place(vertex, position, position, vertex.normal.xyz);
    if TANGENT_NORMALS {
        let unskinned = mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
        out.tangent = world_tangent(vertex, unskinned, out.normal);
    }
    return out;
}

@vertex
fn skinned(vertex: Vertex, skin: Skin) -> Varyings {
    let position = vec4f(vertex.position, 1.0);
    let now = skin_matrix(skin, instances[vertex.instance].first_joint);
    let before = skin_matrix(skin, instances[vertex.instance].previous_first_joint);
    var out = place(vertex, now * position, before * position, skin_normal(now, vertex.normal.xyz));
    if TANGENT_NORMALS {
        out.tangent = world_tangent(vertex, now, out.normal);
    }
    return out;
}

@vertex
fn rigid_depth(
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
) -> @builtin(position) vec4f {
    return view.clip_from_relative * (instances[instance].model * vec4f(position, 1.0));
}

@vertex
fn skinned_depth(
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    skin: Skin,
) -> @builtin(position) vec4f {
    let posed = skin_matrix(skin, instances[instance].first_joint) * vec4f(position, 1.0);
    return view.clip_from_relative * (instances[instance].model * posed);
}
