// Three channels of gradient noise (Perlin, 2002), with their exact derivatives.

struct Noise {
    value: vec3f,
    // Column i is the gradient of channel i.
    gradients: mat3x3f,
}

// Ten bits for each component.
fn lattice_gradient(bits: u32) -> vec3f {
    return vec3f((vec3u(bits) >> vec3u(2u, 12u, 22u)) & vec3u(1023u)) / 511.5 - 1.0;
}

// At `point` from the lattice node `base`.
fn gradient_noise(base: vec3u, point: vec3f) -> Noise {
    let cell = floor(point);
    let f = point - cell;
    let fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let fade_rate = 30.0 * f * f * (1.0 - f) * (1.0 - f);
    var sum = Noise();
    for (var corner = 0u; corner < 8u; corner++) {
        let side = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let node = base + bitcast<vec3u>(vec3i(cell)) + side;
        // Any large odd multipliers serve to fold three coordinates into one.
        let first = hash(node.x * 0x8da6b343u + node.y * 0xd8163841u + node.z * 0xcb1ab31fu);
        let second = hash(first);
        let slopes = mat3x3f(lattice_gradient(first), lattice_gradient(second), lattice_gradient(hash(second)));
        let far = vec3f(side);
        let ramps = (f - far) * slopes;
        let w = mix(1.0 - fade, fade, far);
        let weight = w.x * w.y * w.z;
        let weight_rate = (2.0 * far - 1.0) * fade_rate * w.yxx * w.zzy;
        sum.value += weight * ramps;
        sum.gradients += weight * slopes
            + mat3x3f(weight_rate * ramps.x, weight_rate * ramps.y, weight_rate * ramps.z);
    }
    return sum;
}

// Gradient noise is zero at whole coordinates, where emitters tend to stand.
const OFF_LATTICE = vec3f(0.37, 0.61, 0.23);

fn drifted(point: vec3f, drift: Phase) -> Phase {
    return Phase(drift.whole, point + drift.part);
}

// Each channel reaches about -1 to 1.
fn noise_at(point: Phase) -> vec3f {
    return 2.0 * gradient_noise(point.whole, point.part + OFF_LATTICE).value;
}

fn noise(point: vec3f) -> vec3f {
    return noise_at(Phase(vec3u(), point));
}

// The curl of a noise potential (Bridson et al., 2007), of about unit length.
fn curl_noise_at(point: Phase) -> vec3f {
    let g = gradient_noise(point.whole, point.part + OFF_LATTICE).gradients;
    return vec3f(g[2].y - g[1].z, g[0].z - g[2].x, g[1].x - g[0].y);
}

fn curl_noise(point: vec3f) -> vec3f {
    return curl_noise_at(Phase(vec3u(), point));
}

fn curl_octaves(point: Phase, octaves: u32) -> vec3f {
    var sum = vec3f();
    var frequency = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        let finer = Phase((point.whole << vec3u(octave)) + 17u * octave, point.part * frequency);
        sum += curl_noise_at(finer) / frequency;
        frequency *= 2.0;
    }
    return sum;
}

// Smooth, from 0 to 2 with a mean of 1, and the same for every particle and emitter.
fn gust(beats: Phase) -> f32 {
    let beat = beats.whole.x;
    return 2.0 * mix(unit_float(hash(beat)), unit_float(hash(beat + 1u)), smoothstep(0.0, 1.0, beats.part.x));
}
