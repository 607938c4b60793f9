// Turns this layer's events into children, after its gaps have been closed.
//
// When a catch-up follows, each child holds in place of its age the rest of the step, which `update`
// then takes it through.

@compute @workgroup_size(WORKGROUP)
fn bear_children(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let at = state_of(id.z, layer.index);
    let kept = state[at + KEPT];
    let accepted = state[at + ALIVE] - kept;
    let event_count = min(state[at + EVENT_COUNT], INBOX.events);
    load_emitter(id.z);
    // LANES_PER_EVENT is a power of two, so it divides the grid.
    let stride = grid.x * WORKGROUP / LANES_PER_EVENT;
    for (var event = id.x / LANES_PER_EVENT; event < event_count; event += stride) {
        let quad = event_quad(INBOX, event);
        let place = events[quad];
        let detail = events[quad + 1u];
        let normal = select(vec3f(), unpack_normal(detail.x), (detail.y & ON_CONTACT_BIT) != 0u);
        let count = min(detail.y & ~ON_CONTACT_BIT, accepted - min(accepted, place.w));
        for (var child = id.x % LANES_PER_EVENT; child < count; child += LANES_PER_EVENT) {
            let ticket = place.w + child;
            let serial = serial_of(state[at + BORN] - accepted + ticket);
            // The place, and the seconds that are left of the step.
            var birth = bitcast<vec4f>(vec4u(place.xyz, detail.w));
            let gaps = 2u + INBOX.inherited_quads;
            if INBOX.event_quads > gaps {
                birth += f32(child) * bitcast<vec4f>(events[quad + gaps]);
            }
            let seconds_left = max(birth.w, 0.0);
            bear(hash(detail.z ^ hash(child)), serial, birth.xyz, normal, share_of_step(seconds_left));
            if INBOX.inherited_quads > 0u {
                p.velocity += bitcast<vec3f>(events[quad + 2u].xyz);
            }
            if INBOX.event_quads > gaps + 1u {
                p.velocity += f32(child) * bitcast<vec3f>(events[quad + gaps + 1u].xyz);
            }
            if INBOX.inherited_quads > 1u {
                p.color = mix(p.color, bitcast<vec4f>(events[quad + 3u]), bitcast<f32>(events[quad + 2u].w));
            }
            let lives = survives_birth(seconds_left);
            looks_at_birth();
            p.first_age = p.age;
            p.age = select(STILLBORN, select(p.age, seconds_left, layer.catching_up != 0u), lives);
            store(id.z * layer.capacity + kept + ticket);
        }
    }
}
