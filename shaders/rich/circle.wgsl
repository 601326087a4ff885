// A circle is a vec3f: centre and radius. A set of hits is a vec4u, with a bit for each.

fn has_hit(chosen: vec4u, hit: u32) -> bool {
  return ((chosen[hit >> 5u] >> (hit & 31u)) & 1u) == 1u;
}

fn hit_bit(hit: u32, is_set: bool) -> vec4u {
  return select(vec4u(0u), vec4u(u32(is_set) << (hit & 31u)), vec4u(hit >> 5u) == vec4u(0u, 1u, 2u, 3u));
}

fn hits_in(chosen: vec4u) -> u32 {
  return dot(countOneBits(chosen), vec4u(1u));
}

fn is_in_range(circle: vec3f) -> bool {
  return circle.z >= SET_MIN_RADIUS_MM && circle.z <= SET_MAX_RADIUS_MM;
}

// Crawford's fit, the algebraic least-squares circle. Hits on a line give radius 0.
fn fit_circle(count: u32, chosen: vec4u) -> vec3f {
  var total = vec3f(0.0);
  for (var hit = 0u; hit < count; hit++) {
    total += select(vec3f(0.0), vec3f(hits[hit], 1.0), has_hit(chosen, hit));
  }
  let mean = total.xy / max(total.z, 1.0);
  var second = vec3f(0.0);
  var third = vec2f(0.0);
  for (var hit = 0u; hit < count; hit++) {
    let p = select(vec2f(0.0), hits[hit] - mean, has_hit(chosen, hit));
    second += p.xxy * p.xyy;
    third += p * dot(p, p);
  }
  let determinant = second.x * second.z - second.y * second.y;
  let spread = second.x + second.z;
  if (determinant <= 1e-5 * spread * spread) {
    return vec3f(0.0);
  }
  let centre = (third * second.zx - third.yx * second.y) / (2.0 * determinant);
  return vec3f(mean + centre, sqrt(dot(centre, centre) + spread / total.z));
}
