// Returns the complement of evenly spaced words, the last one among them. The first word is the input's length.

@compute @workgroup_size(WORKGROUP_SIZE)
fn sample_input(@builtin(global_invocation_id) id: vec3u) {
  results[id.x] = ~input[input[0] / SAMPLES * (id.x + 1u) - 1u];
}
