// Masses as in Pantaleo's section 6.3, which ignores the magnet. See cpu/masses.ts.

// Momentum, px, py and (m² + pt²)/p: these add up over particles.
fn light_cone(ring: vec4f, is_pion: bool) -> vec4f {
  let mass = select(MASS_MUON, MASS_PION, is_pion);
  let reach = SET_FOCAL_LENGTH_MM * mass;
  let least = reach / SET_BEAM_MOMENTUM_GEV;
  let p = reach / sqrt(max(SET_FULL_RADIUS_MM * SET_FULL_RADIUS_MM - ring.z * ring.z, least * least));
  let pt = p * ring.xy / SET_FOCAL_LENGTH_MM;
  return vec4f(p, pt, (mass * mass + dot(pt, pt)) / p);
}

fn mass_squared(sum: vec4f) -> f32 {
  return sum.x * sum.w - dot(sum.yz, sum.yz);
}

fn invariant_mass_mev(a: vec4f, b: vec4f, c: vec4f) -> f32 {
  var nearest = NO_VALUE;
  for (var pion = 0u; pion < 3u; pion++) {
    let sum = light_cone(a, pion == 0u) + light_cone(b, pion == 1u) + light_cone(c, pion == 2u);
    let mass = sqrt(max(0.0, mass_squared(sum)));
    nearest = select(nearest, mass, abs(mass - MASS_KAON) < abs(nearest - MASS_KAON));
  }
  return 1000.0 * nearest;
}

fn missing_excess_mev(a: vec4f, b: vec4f) -> f32 {
  let kaon = vec4f(SET_BEAM_MOMENTUM_GEV, 0.0, 0.0, MASS_KAON * MASS_KAON / SET_BEAM_MOMENTUM_GEV);
  var least = NO_VALUE;
  for (var pion = 0u; pion < 3u; pion++) {
    let missing = kaon - light_cone(a, pion == 0u) - light_cone(b, pion == 1u);
    let squared = mass_squared(missing);
    if (missing.x > 0.0 && squared > 0.0) {
      least = min(least, 1000.0 * (sqrt(squared) - select(MASS_MUON, MASS_PION, pion == 2u)));
    }
  }
  return least;
}
