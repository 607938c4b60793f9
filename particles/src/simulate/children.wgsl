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
        let seconds_left = bitcast<f32>(detail.w);
        let count = min(detail.y & ~ON_CONTACT_BIT, accepted - min(accepted, place.w));
        for (var child = id.x % LANES_PER_EVENT; child < count; child += LANES_PER_EVENT) {
            let ticket = place.w + child;
            let serial = state[at + BORN] - accepted + ticket;
            bear(hash(detail.z ^ hash(child)), serial, bitcast<vec3f>(place.xyz), normal, share_of_step(seconds_left));
            if INBOX.event_quads > 2u {
                p.velocity += bitcast<vec3f>(events[quad + 2u].xyz);
            }
            if INBOX.event_quads > 3u {
                p.color = mix(p.color, bitcast<vec4f>(events[quad + 3u]), bitcast<f32>(events[quad + 2u].w));
            }
            looks_at_birth();
            p.age = select(0.0, seconds_left, layer.catching_up != 0u);
            store(id.z * layer.capacity + kept + ticket);
        }
    }
}
