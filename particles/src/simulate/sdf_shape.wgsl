// Births on the surface of the effect's distance field.
//
// The nearest of many points in a box around it lies in a thin shell, where it is spread evenly by
// area. Moving just one point to the surface would favour what bulges.

const SDF_CANDIDATES = 96u;

// `bounds` is the first word of the box's two corners.
fn start_on_sdf(bounds: u32) -> Start {
    var nearest = 1e30;
    var point = vec3f();
    for (var nth = 0u; nth < SDF_CANDIDATES; nth++) {
        let candidate = from_field(mix(asset_vector(bounds), asset_vector(bounds + 3u), random_in_cube(SDF_CHANNELS + 3u * nth)));
        let apart = abs(sdf(candidate));
        if apart < nearest {
            nearest = apart;
            point = candidate;
        }
    }
    // Newton steps, since blended and sampled fields are not exact distances.
    var normal: vec3f;
    for (var round = 0u; round < 5u; round++) {
        let slope = sdf_slope(point, usual_reach(point));
        normal = unit_or(slope, vec3f(0.0, 1.0, 0.0));
        point -= normal * (sdf(point) / max(length(slope), 0.25));
    }
    return Start(point, normal, vec2f());
}
