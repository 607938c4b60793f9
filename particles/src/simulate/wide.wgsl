// Numbers of 48 bits as sums of two f32 (Dekker, 1971), for what is worked out from time.
//
// After ten days f32 counts time in sixteenths of a second. These count ten years in microseconds.
// Every value has four components, and the compiler drops those that nothing reads.

struct Wide {
    high: vec4f,
    low: vec4f,
}

// Shader compilers may treat floats as real numbers, and so cancel the very rounding errors that
// this file collects. None can see through a zero that it reads from a buffer.
fn rounded(value: vec4f) -> vec4f {
    return bitcast<vec4f>(bitcast<vec4u>(value) ^ vec4u(inputs[emitter.record + TRAVEL].w));
}

fn widen(value: vec4f) -> Wide {
    return Wide(value, vec4f());
}

fn wide_time() -> Wide {
    return Wide(clock().zzzz, clock().wwww);
}

fn wide_age() -> Wide {
    return Wide(vec4f(p.age), vec4f(age_remainder));
}

fn wide_count(count: u32) -> Wide {
    return exact_sum(vec4f(f32(count & 0xffff0000u)), vec4f(f32(count & 0xffffu)));
}

// Knuth's two-sum.
fn exact_sum(first: vec4f, second: vec4f) -> Wide {
    let a = rounded(first);
    let b = rounded(second);
    let sum = rounded(a + b);
    let from_b = rounded(sum - a);
    return Wide(sum, rounded(a - rounded(sum - from_b)) + rounded(b - from_b));
}

// The leading 12 bits, whose products are exact.
fn leading_half(value: vec4f) -> vec4f {
    return bitcast<vec4f>(bitcast<vec4u>(value) & vec4u(0xfffff000u));
}

fn wide_add(a: Wide, b: Wide) -> Wide {
    let sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

fn wide_neg(a: Wide) -> Wide {
    return Wide(-a.high, -a.low);
}

fn wide_sub(a: Wide, b: Wide) -> Wide {
    return wide_add(a, wide_neg(b));
}

fn wide_mul(a: Wide, b: Wide) -> Wide {
    let a1 = leading_half(a.high);
    let b1 = leading_half(b.high);
    let a2 = rounded(a.high - a1);
    let b2 = rounded(b.high - b1);
    let product = rounded(a.high * b.high);
    let error = rounded(rounded(rounded(a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2;
    return exact_sum(product, error + (a.high * b.low + a.low * b.high));
}

fn wide_select(condition: vec4<bool>, yes: Wide, no: Wide) -> Wide {
    return Wide(select(no.high, yes.high, condition), select(no.low, yes.low, condition));
}

// Zero where `b` is.
fn wide_div(a: Wide, b: Wide) -> Wide {
    let estimate = rounded(a.high / b.high);
    let rest = wide_sub(a, wide_mul(widen(estimate), b));
    return wide_select(b.high == vec4f(), Wide(), exact_sum(estimate, rest.high / b.high));
}

fn wide_floor(a: Wide) -> Wide {
    let whole = floor(a.high);
    return exact_sum(whole, select(vec4f(), floor(a.low), whole == a.high));
}

fn wide_ceil(a: Wide) -> Wide {
    return wide_neg(wide_floor(wide_neg(a)));
}

fn wide_round(a: Wide) -> Wide {
    let whole = round(a.high);
    let rest = exact_sum(a.high - whole, a.low);
    // The low part decides a tie that the high part alone would give to the even side.
    let past_half = (abs(rest.high) == vec4f(0.5)) & (rest.high * rest.low > vec4f());
    return exact_sum(whole, select(round(rest.high), sign(rest.high), past_half));
}

fn wide_fract(a: Wide) -> Wide {
    return wide_sub(a, wide_floor(a));
}

// Zero where `b` is.
fn wide_mod(a: Wide, b: Wide) -> Wide {
    let rest = wide_sub(a, wide_mul(b, wide_floor(wide_div(a, b))));
    return wide_select(b.high == vec4f(), Wide(), rest);
}

fn wide_abs(a: Wide) -> Wide {
    return wide_select(a.high < vec4f(), wide_neg(a), a);
}

fn wide_below(a: Wide, b: Wide) -> vec4<bool> {
    return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

fn wide_min(a: Wide, b: Wide) -> Wide {
    return wide_select(wide_below(a, b), a, b);
}

fn wide_max(a: Wide, b: Wide) -> Wide {
    return wide_select(wide_below(a, b), b, a);
}

fn wide_clamp(x: Wide, low: Wide, high: Wide) -> Wide {
    return wide_min(wide_max(x, low), high);
}

fn wide_mix(a: Wide, b: Wide, share: Wide) -> Wide {
    return wide_add(a, wide_mul(wide_sub(b, a), share));
}

// Of vectors whose spare components are zero. The result is in every component.
fn wide_dot(a: Wide, b: Wide) -> Wide {
    let terms = wide_mul(a, b);
    let pairs = wide_add(terms, Wide(terms.high.yxwz, terms.low.yxwz));
    return wide_add(pairs, Wide(pairs.high.zwxy, pairs.low.zwxy));
}

// One step of Newton's method. Zero where `a` is not positive.
fn wide_sqrt(a: Wide) -> Wide {
    let estimate = widen(rounded(sqrt(max(a.high, vec4f(1e-30)))));
    let rest = wide_sub(a, wide_mul(estimate, estimate));
    return wide_select(a.high > vec4f(), exact_sum(estimate.high, 0.5 * rest.high / estimate.high), Wide());
}

fn wide_length(a: Wide) -> Wide {
    return wide_sqrt(wide_dot(a, a));
}

fn wide_distance(a: Wide, b: Wide) -> Wide {
    return wide_length(wide_sub(a, b));
}

fn wide_cross(a: Wide, b: Wide) -> Wide {
    let ahead = wide_mul(Wide(a.high.yzxw, a.low.yzxw), Wide(b.high.zxyw, b.low.zxyw));
    return wide_sub(ahead, wide_mul(Wide(a.high.zxyw, a.low.zxyw), Wide(b.high.yzxw, b.low.yzxw)));
}

fn wide_smoothstep(low: Wide, high: Wide, x: Wide) -> vec4f {
    let span = wide_sub(high, low).high;
    let along = wide_sub(x, low).high;
    return smoothstep(vec4f(), vec4f(1.0), select(along / span, step(vec4f(), along), span == vec4f()));
}

// Tells whole numbers apart where the high part alone cannot.
fn wide_bits(a: Wide) -> u32 {
    return bitcast<u32>(a.high.x) + select(0u, u32(i32(a.low.x)) * 0x9e3779b9u, abs(a.high.x) >= 16777216.0);
}

// The same angle, within half a turn of zero.
fn wide_angle(angle: Wide) -> vec4f {
    // 1 / TAU in two parts.
    let turns = wide_mul(angle, Wide(vec4f(0.15915494), vec4f(6.4206382e-9)));
    let part = rounded(turns.high - round(turns.high)) + turns.low;
    return TAU * (part - round(part));
}

// A rotation as it is stored: whole turns are dropped once they would cost it its precision.
fn wide_rotation(angle: Wide) -> f32 {
    return select(angle.high.x, wide_angle(angle).x, abs(angle.high.x) > 1024.0);
}

fn wide_phase(point: Wide) -> Phase {
    let whole = wide_floor(point);
    // In halves of 16 bits, so that a cell beyond the range of i32 wraps.
    let upper = round(whole.high / 65536.0);
    let lower = rounded(whole.high - upper * 65536.0) + whole.low;
    let cell = vec4i(upper - 65536.0 * round(upper / 65536.0)) * 65536 + vec4i(lower);
    return Phase(bitcast<vec3u>(cell.xyz), wide_sub(point, whole).high.xyz);
}
