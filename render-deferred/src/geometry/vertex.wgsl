// Placing and skinning vertices.

override MOVING: bool;
override TANGENT_NORMALS: bool;

@group(0) @binding(3) var<uniform> view: PassView;
@group(0) @binding(4) var<storage> instances: array<Instance>;
@group(0) @binding(5) var<storage> joints: array<mat4x4f>;

struct Vertex {
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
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

fn place(vertex: Vertex, position: vec4f, previous: vec4f, normal: vec3f) -> Varyings {
    let relative = instances[vertex.instance].model * position;
    var out: Varyings;
    out.clip = view.clip_from_relative * relative;
    out.normal = normalize_or(instances[vertex.instance].normal_matrix * normal, frame.up);
    out.uvs = vertex.uvs;
    out.color = vertex.color;
    out.instance = vertex.instance;
    if TANGENT_NORMALS {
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
    return place(vertex, position, position, vertex.normal.xyz);
}

@vertex
fn skinned(vertex: Vertex, skin: Skin) -> Varyings {
    let position = vec4f(vertex.position, 1.0);
    let now = skin_matrix(skin, instances[vertex.instance].first_joint);
    let before = skin_matrix(skin, instances[vertex.instance].previous_first_joint);
    return place(vertex, now * position, before * position, skin_normal(now, vertex.normal.xyz));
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
