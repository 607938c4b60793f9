// What every kind of vertex has, and what it hands to its pixels.

override MOVING: bool;
override TANGENT_NORMALS: bool;
override OBJECT_NORMALS: bool;
override FLAT: bool;
override EXTRA_UVS: bool;
override DEFORMED: bool;
override INSTANCED: bool;
override IMPOSTOR: bool;
override CLIPPED: bool;
override SHADOW: bool;
override GLASS: bool;

@group(0) @binding(3) var<uniform> view: PassView;
@group(0) @binding(4) var<storage> draws: array<PackedDraw>;
@group(0) @binding(5) var<storage> joints: array<mat4x4f>;
// The draw that each instance of a call stands for.
@group(0) @binding(6) var<storage> order: array<u32>;
// A mesh's morph targets and extra joints or, for instances, its place in their prototype.
@group(1) @binding(0) var<storage> extras: array<u32>;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    // `w` is the packed tangent.
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(6) extra_uvs: vec4f,
    @location(7) last_uv: vec2f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) uvs: vec4f,
    @location(2) color: vec4f,
    @location(3) relative: vec3f,
    @location(4) previous_clip: vec4f,
    // For an instance, the bits of its fade.
    @location(5) @interpolate(flat) draw: u32,
    // `w` is the bitangent's sign, or 0 if the mesh has no tangents. For an instance with a normal
    // map in object space it is the instance's rotation.
    @location(6) tangent: vec4f,
    @location(7) extra_uvs: vec4f,
    @location(8) last_uv: vec2f,
}

fn extra_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(extras[at], extras[at + 1u], extras[at + 2u]));
}

// From a mesh of a prototype to that prototype's space.
fn part_normal_matrix() -> mat3x3f {
    return mat3x3f(extra_vector(16u), extra_vector(19u), extra_vector(22u));
}

// The twin of `pack_tangent`, which stores an angle about the normal, with the bitangent's sign.
fn world_tangent(vertex: Vertex, offset: vec3f, axes: mat3x3f, world_normal: vec3f) -> vec4f {
    let normal = normalize(vertex.normal.xyz);
    let turns = (abs(vertex.normal.w) * 32767.0 - 1.0) / 32766.0;
    let tangent = basis_around(normal) * spherical(0.0, turns) + offset;
    let bitangent = cross(normal, tangent) * sign(vertex.normal.w);
    let x = normalize_or(axes * tangent, vec3f(0.0));
    return vec4f(x, sign(dot(cross(world_normal, x), axes * bitangent)));
}

fn at_point(relative: vec3f) -> Varyings {
    var out: Varyings;
    out.clip = view.clip_from_relative * vec4f(relative, 1.0);
    if TANGENT_NORMALS || FLAT || CLIPPED || GLASS {
        out.relative = relative;
    }
    return out;
}

fn placed(vertex: Vertex, relative: vec3f, normal: vec3f) -> Varyings {
    var out = at_point(relative);
    out.normal = normalize_or(normal, frame.up);
    out.uvs = vertex.uvs;
    // A cutout's shadow then reads only three values, and NVIDIA's cards rasterise that twice as fast as four.
    if SHADOW && material.uv_offsets[0].z > 0.0 {
        out.uvs = vertex.uvs.zwzw;
    }
    out.color = vertex.color;
    if EXTRA_UVS {
        out.extra_uvs = vertex.extra_uvs;
        out.last_uv = vertex.last_uv;
    }
    return out;
}
