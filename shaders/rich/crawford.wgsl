// One ring through all hits.

fn find(count: u32, lane: u32) -> u32 {
  let circle = fit_circle(count, vec4u(0xffffffffu));
  if (lane == 0u) {
    rings[0] = vec4f(circle, f32(count));
  }
  return u32(f32(count) >= SET_MIN_RING_HITS && is_in_range(circle));
}
