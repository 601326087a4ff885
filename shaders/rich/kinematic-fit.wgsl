// The fit of an event under one hypothesis: which ring is the π⁻, and whether the others are muons or pions.
// The rows of a vec4f are the constraints: momentum along z, x and y, and the mass. See cpu/kinematic-fit.ts.

struct Track {
  mass: f32,
  kick: f32,
  // x, y and radius.
  measured: vec3f,
  covariance: mat3x3f,
  // x, y and momentum.
  fitted: vec3f,
  // At the fitted momentum.
  radius: f32,
  momentum_per_radius: f32,
  levers: mat3x4f,
}

struct Constraints {
  system: mat4x4f,
  misfit: vec4f,
}

fn found_ring(event: u32, ring: u32) -> vec4f {
  let at = FOUND_SIZE * event + FOUND_RINGS + RING_SIZE * ring;
  return bitcast<vec4f>(vec4u(scratch[at], scratch[at + 1u], scratch[at + 2u], scratch[at + 3u]));
}

fn covariance_of(event: u32, ring: u32) -> mat3x3f {
  let at = FOUND_SIZE * event + FOUND_SPREADS + SPREAD_SIZE * ring;
  let n = bitcast<f32>(scratch[at + SPREAD_N]) + 0.01;
  let c = bitcast<f32>(scratch[at + SPREAD_C]);
  let s = bitcast<f32>(scratch[at + SPREAD_S]);
  let cc = bitcast<f32>(scratch[at + SPREAD_CC]);
  let cs = bitcast<f32>(scratch[at + SPREAD_CS]);
  let rows = mat3x3f(cc + 0.01, cs, c, cs, n - cc, s, c, s, n);
  let adjugate = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
  return adjugate * (SET_HIT_SIGMA_MM * SET_HIT_SIGMA_MM / dot(rows[0], adjugate[0]));
}

fn start_track(event: u32, ring: u32, negative: u32, positive_mass: f32) -> Track {
  let mass = select(positive_mass, MASS_PION, ring == negative);
  let measured = found_ring(event, ring).xyz;
  let reach = SET_FOCAL_LENGTH_MM * mass;
  let least = 2.0 * reach / SET_BEAM_MOMENTUM_GEV;
  let p = reach / sqrt(max(SET_FULL_RADIUS_MM * SET_FULL_RADIUS_MM - measured.z * measured.z, least * least));
  let kick = select(SET_KICK_GEV, -SET_KICK_GEV, ring == negative);
  return Track(mass, kick, measured, covariance_of(event, ring), vec3f(measured.xy, p), 0.0, 0.0, mat3x4f());
}

fn linearise(track: ptr<function, Track>, total: f32, constraints: ptr<function, Constraints>) {
  const BEAM = SET_BEAM_MOMENTUM_GEV;
  const FULL_SQUARED = SET_FULL_RADIUS_MM * SET_FULL_RADIUS_MM;
  let p = track.fitted.z;
  let slope = track.fitted.xy * (1.0 / SET_FOCAL_LENGTH_MM);
  let pt = p * slope - vec2f(track.kick, 0.0);
  let reach = SET_FOCAL_LENGTH_MM * track.mass / p;
  track.radius = sqrt(max(FULL_SQUARED - reach * reach, 0.01 * FULL_SQUARED));
  track.momentum_per_radius = p * track.radius / (reach * reach);
  let term = (track.mass * track.mass + dot(pt, pt)) / p;
  let mass_per_momentum = BEAM * ((2.0 * dot(pt, slope) - term) / p + MASS_KAON * MASS_KAON / (total * total));
  let gradients = mat3x4f(
    vec4f(0.0, p, 0.0, 2.0 * BEAM * pt.x) * (1.0 / SET_FOCAL_LENGTH_MM),
    vec4f(0.0, 0.0, p, 2.0 * BEAM * pt.y) * (1.0 / SET_FOCAL_LENGTH_MM),
    vec4f(1.0, slope, mass_per_momentum) * track.momentum_per_radius,
  );
  track.levers = gradients * track.covariance;
  constraints.system += track.levers * transpose(gradients);
  constraints.misfit += vec4f(p, pt, BEAM * term) + gradients * (track.measured - vec3f(track.fitted.xy, track.radius));
}

// The Lagrange multipliers. The system is positive definite: no pivoting.
fn solve(constraints: Constraints) -> vec4f {
  var rows = constraints.system;
  var right = constraints.misfit;
  for (var pivot = 0; pivot < 4; pivot++) {
    let inverse = 1.0 / rows[pivot][pivot];
    rows[pivot] *= inverse;
    right[pivot] *= inverse;
    for (var row = 0; row < 4; row++) {
      let factor = select(rows[row][pivot], 0.0, row == pivot);
      rows[row] -= factor * rows[pivot];
      right[row] -= factor * right[pivot];
    }
  }
  return right;
}

fn move_track(track: ptr<function, Track>, multipliers: vec4f) {
  let moved = track.measured - multipliers * track.levers;
  let p = track.fitted.z;
  track.fitted = vec3f(moved.xy, clamp(p + (moved.z - track.radius) * track.momentum_per_radius, 0.7 * p, 1.5 * p));
}

fn fitted_chi2(event: u32, hypothesis: u32) -> f32 {
  const TRANSVERSE = SET_TRANSVERSE_SPREAD_MEV * SET_TRANSVERSE_SPREAD_MEV * 1e-6;
  const BEAM_VARIANCE = mat4x4f(
    vec4f(SET_BEAM_SPREAD_GEV * SET_BEAM_SPREAD_GEV, 0.0, 0.0, 0.0),
    vec4f(0.0, TRANSVERSE, 0.0, 0.0),
    vec4f(0.0, 0.0, TRANSVERSE, 0.0),
    vec4f(0.0, 0.0, 0.0, TRANSVERSE * MASS_KAON * MASS_KAON),
  );
  let negative = hypothesis % FITTED_RINGS;
  let positive_mass = select(MASS_MUON, MASS_PION, hypothesis >= FITTED_RINGS);
  var a = start_track(event, 0u, negative, positive_mass);
  var b = start_track(event, 1u, negative, positive_mass);
  var c = start_track(event, 2u, negative, positive_mass);
  var chi2 = 0.0;
  for (var repeat = 0u; repeat < FIT_STEPS; repeat++) {
    let total = a.fitted.z + b.fitted.z + c.fitted.z;
    let wanted = SET_BEAM_MOMENTUM_GEV * vec4f(1.0, 0.0, 0.0, MASS_KAON * MASS_KAON / total);
    var constraints = Constraints(BEAM_VARIANCE, -wanted);
    linearise(&a, total, &constraints);
    linearise(&b, total, &constraints);
    linearise(&c, total, &constraints);
    let multipliers = solve(constraints);
    chi2 = dot(multipliers, constraints.misfit);
    move_track(&a, multipliers);
    move_track(&b, multipliers);
    move_track(&c, multipliers);
  }
  // Absurd rings can make the system singular in f32; such a fit has failed.
  return select(MAX_CHI2, chi2, chi2 >= 0.0 && chi2 < MAX_CHI2);
}
