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

fn gradient_noise(point: vec3f) -> Noise {
    let cell = floor(point);
    let f = point - cell;
    let fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let fade_rate = 30.0 * f * f * (1.0 - f) * (1.0 - f);
    var sum = Noise();
    for (var corner = 0u; corner < 8u; corner++) {
        let side = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let node = bitcast<vec3u>(vec3i(cell)) + side;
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
// The field slides this way with time: along no axis, so that it does not repeat soon.
const NOISE_DRIFT = vec3f(0.53, 0.71, 0.46);

// Each channel reaches about -1 to 1.
fn noise(point: vec3f) -> vec3f {
    return 2.0 * gradient_noise(point + OFF_LATTICE).value;
}

// The curl of a noise potential (Bridson et al., 2007), of about unit length.
fn curl_noise(point: vec3f) -> vec3f {
    let g = gradient_noise(point + OFF_LATTICE).gradients;
    return vec3f(g[2].y - g[1].z, g[0].z - g[2].x, g[1].x - g[0].y);
}

fn curl_octaves(point: vec3f, octaves: u32) -> vec3f {
    var sum = vec3f();
    var frequency = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += curl_noise(point * frequency + 17.0 * f32(octave)) / frequency;
        frequency *= 2.0;
    }
    return sum;
}

// Smooth, from 0 to 2 with a mean of 1, and the same for every particle and emitter.
fn gust(time: f32) -> f32 {
    let beat = u32(time);
    return 2.0 * mix(unit_float(hash(beat)), unit_float(hash(beat + 1u)), smoothstep(0.0, 1.0, fract(time)));
}
