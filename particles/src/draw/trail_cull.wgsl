// A trail may cross the view while its head is far outside it.

fn trail_in_view(particle: u32) -> bool {
    let points = trail_length(particle);
    var newer = trail_point(particle, 0u);
    for (var nth = 1u; nth < points; nth++) {
        let older = trail_point(particle, nth);
        let radius = 0.5 * (distance(newer.position, older.position) + max(newer.size, older.size));
        if in_view(0.5 * (newer.position + older.position) - view.camera, radius) {
            return true;
        }
        newer = older;
    }
    return false;
}
