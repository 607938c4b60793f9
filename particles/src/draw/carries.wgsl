// Zeroes the blocks of carries that the last view used.

@group(0) @binding(0) var<storage, read_write> carries: array<Carries>;

@compute @workgroup_size(256)
fn clear_carries(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&carries) && carries[id.x].used != 0u {
        carries[id.x].used = 0u;
        for (var word = 0u; word < BLOCK_WORDS; word++) {
            carries[id.x].words[word] = 0u;
        }
    }
}
