// One ring through all hits.

fn find(count: u32, lane: u32) -> u32 {
  if (lane == 0u) {
    rings[0] = vec4f(fit_circle(count, vec4u(0xffffffffu)), f32(count));
  }
  return 1u;
}
