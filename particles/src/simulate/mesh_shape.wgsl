// Births on a mesh: its number of triangles, the share of its area up to the end of each as a fraction
// of 2³², and then their corners.

// A position, a normal and texture coordinates.
const CORNER_WORDS = 8u;

fn start_on_mesh(mesh: u32) -> Start {
    let triangles = assets[mesh];
    let pick = min(random_bits(PLACE_CHANNELS), 0xfffffffeu);
    var low = 0u;
    var high = triangles - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if pick < assets[mesh + 1u + middle] {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    // Even over the triangle (Turk, "Generating Random Points in Triangles", 1990).
    let reach = sqrt(random(PLACE_CHANNELS + 1u));
    let across = random(PLACE_CHANNELS + 2u);
    let weights = vec3f(1.0 - reach, reach * (1.0 - across), reach * across);
    let at = mesh + 1u + triangles + CORNER_WORDS * (3u * low + vec3u(0u, 1u, 2u));
    let places = mat3x3f(asset_vector(at.x), asset_vector(at.y), asset_vector(at.z));
    let normals = mat3x3f(asset_vector(at.x + 3u), asset_vector(at.y + 3u), asset_vector(at.z + 3u));
    let uvs = mat3x2f(asset_vector(at.x + 5u).yz, asset_vector(at.y + 5u).yz, asset_vector(at.z + 5u).yz);
    let face = unit_or(cross(places[1] - places[0], places[2] - places[0]), vec3f(0.0, 1.0, 0.0));
    return Start(places * weights, unit_or(normals * weights, face), uvs * weights);
}
