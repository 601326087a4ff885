// Circles through triplets of free hits, scored by what all hits would gain from them.

const SEED_BITS = 11u;

// x, y, x² + y² and the gain on offer. Positions count from the middle hit, which keeps the squares precise.
var<workgroup> offers: array<vec4f, MAX_HITS>;
var<workgroup> free_hits: array<vec2f, MAX_HITS>;
var<workgroup> free_masks: array<atomic<u32>, MAX_HITS / 32u>;
var<workgroup> density_steps: atomic<i32>;
var<workgroup> best_key: atomic<u32>;

fn radius_cost(radius: f32) -> f32 {
  let excess = radius - SET_FULL_RADIUS_MM;
  let sigmas = excess * (1.0 / SET_HIT_SIGMA_MM);
  return select(excess * (-TUNING_SMALL_RING_COST / SET_FULL_RADIUS_MM), sigmas * sigmas, excess > 0.0);
}

// Weighs the hits against the rings. Returns how many are free; lane 0 also gets the sum of the log-densities.
fn make_offers(count: u32, ring_count: u32, lane: u32, steps: ptr<function, i32>) -> u32 {
  for (var hit = lane; hit < count; hit += WORKGROUP_SIZE) {
    let density = density_at(hits[hit], ring_count);
    let position = hits[hit] - hits[count / 2u];
    let log_density = log(density);
    offers[hit] = vec4f(position, dot(position, position), log(1.0 + density) - log_density - TUNING_SHARING_COST);
    atomicAdd(&density_steps, i32(floor(GAIN_STEPS * log_density)));
    atomicOr(&free_masks[hit / 32u], u32(density < TUNING_FREE_DENSITY) << (hit % 32u));
  }
  workgroupBarrier();
  let masks = vec4u(
    atomicLoad(&free_masks[0]),
    atomicLoad(&free_masks[1]),
    atomicLoad(&free_masks[2]),
    atomicLoad(&free_masks[3]),
  );
  let counts = countOneBits(masks);
  for (var hit = lane; hit < count; hit += WORKGROUP_SIZE) {
    let mask = atomicLoad(&free_masks[hit / 32u]);
    let earlier = select(vec3u(0u), counts.xyz, vec3u(hit) >= vec3u(32u, 64u, 96u));
    if (((mask >> (hit % 32u)) & 1u) == 1u) {
      free_hits[dot(earlier, vec3u(1u)) + countOneBits(mask & ((1u << (hit % 32u)) - 1u))] = offers[hit].xy;
    }
  }
  if (lane == 0u) {
    *steps = atomicExchange(&density_steps, 0);
    atomicStore(&best_key, 0u);
  }
  return broadcast(dot(counts, vec4u(1u)), lane);
}

// Callers pass a barrier between this and the next `make_offers`.
fn forget_offers(lane: u32) {
  if (lane < MAX_HITS / 32u) {
    atomicStore(&free_masks[lane], 0u);
  }
}

// Radius 0 if the triplet's circle is out of range.
fn seed_circle(number: u32, free_count: u32) -> vec3f {
  var bits = (number + 1u) * 0x9e3779b1u;
  bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
  let first = ((bits >> 22u) * free_count) >> 10u;
  let second = (((bits >> 12u) & 1023u) * (free_count - 1u)) >> 10u;
  var third = (((bits >> 2u) & 1023u) * (free_count - 2u)) >> 10u;
  third += u32(third >= second);
  let a = free_hits[first];
  let u = free_hits[second + u32(second >= first)] - a;
  let v = free_hits[third + u32(third >= first)] - a;
  let area = 2.0 * (u.x * v.y - u.y * v.x);
  let to_centre = (vec2f(v.y, -v.x) * dot(u, u) - vec2f(u.y, -u.x) * dot(v, v)) / select(area, 1e-3, abs(area) < 1e-3);
  let circle = vec3f(a + to_centre, length(to_centre));
  return select(vec3f(0.0), circle, is_in_range(circle));
}

// Near the circle, d² - r² is 2r times the residual. So a residual, in units of the reach, is linear in the offer.
fn residual_terms(circle: vec3f) -> vec4f {
  let scale = 1.0 / (2.0 * TUNING_REACH_SIGMAS * SET_HIT_SIGMA_MM * max(circle.z, 1.0));
  return scale * vec4f(-2.0 * circle.xy, 1.0, dot(circle.xy, circle.xy) - circle.z * circle.z);
}

fn closeness(terms: vec4f, offer: vec4f) -> f32 {
  let residual = fma(terms.x, offer.x, fma(terms.y, offer.y, fma(terms.z, offer.z, terms.w)));
  return saturate(fma(-residual, residual, 1.0));
}

// The highest gain wins, and of equal ones the first seed.
fn key_of(circle: vec3f, gain: f32, seed: u32) -> u32 {
  let steps = u32(max(0.0, GAIN_STEPS * (gain - radius_cost(circle.z))));
  return select(0u, (steps << SEED_BITS) | ((1u << SEED_BITS) - 1u - seed), circle.z > 0.0);
}

// Writes the best seed to `rings[slot]`, which is visible after the next barrier, and returns its gain.
fn search_seeds(count: u32, free_count: u32, search: u32, slot: u32, lane: u32) -> f32 {
  let rounds = min(1u + free_count * free_count / u32(TUNING_FREE_SQUARED_PER_ROUND), u32(TUNING_MAX_ROUNDS));
  let half = rounds * u32(TUNING_ROUND_SEEDS) / 2u;
  var own_key = 0u;
  var own_circle = vec3f(0.0);
  // Two seeds at a time halve the reads of workgroup memory, which would otherwise set the pace.
  for (var seed = lane; seed < half; seed += WORKGROUP_SIZE) {
    let first = seed_circle((search << 16u) + seed, free_count);
    let second = seed_circle((search << 16u) + seed + half, free_count);
    let first_terms = residual_terms(first);
    let second_terms = residual_terms(second);
    var gains = vec2f(0.0);
    // Offers beyond the count are zero.
    for (var pair = 0u; pair < (count + 1u) / 2u; pair++) {
      let even = offers[2u * pair];
      let odd = offers[2u * pair + 1u];
      gains += even.w * vec2f(closeness(first_terms, even), closeness(second_terms, even));
      gains += odd.w * vec2f(closeness(first_terms, odd), closeness(second_terms, odd));
    }
    let keys = vec2u(key_of(first, gains.x, seed), key_of(second, gains.y, seed + half));
    own_circle = select(own_circle, select(first, second, keys.y > keys.x), max(keys.x, keys.y) > own_key);
    own_key = max(own_key, max(keys.x, keys.y));
  }
  atomicMax(&best_key, own_key);
  workgroupBarrier();
  let key = atomicLoad(&best_key);
  if (own_key == key && key > 0u) {
    rings[slot] = vec4f(own_circle.xy + hits[count / 2u], own_circle.z, 0.0);
  }
  return f32(key >> SEED_BITS) / GAIN_STEPS;
}
