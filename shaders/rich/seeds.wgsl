// Circles through triplets of free hits, scored by what all hits would gain from them.

const SEED_BITS = 11u;
const ROUND_SEEDS = u32(TUNING_ROUND_SEEDS);
// Several seeds at a time share the reads of workgroup memory, which would otherwise set the pace.
const LANE_SEEDS = max(1u, ROUND_SEEDS / WORKGROUP_SIZE);

var<workgroup> free_masks: array<atomic<u32>, MAX_HITS / 32u>;
var<workgroup> density_steps: atomic<i32>;
var<workgroup> best_key: atomic<u32>;

fn radius_cost(radius: f32) -> f32 {
  let excess = radius - SET_FULL_RADIUS_MM;
  let sigmas = excess * (1.0 / SET_HIT_SIGMA_MM);
  return select(excess * (-TUNING_SMALL_RING_COST / SET_FULL_RADIUS_MM), sigmas * sigmas, excess > 0.0);
}

fn free_hits_before(hit: u32) -> u32 {
  var count = countOneBits(atomicLoad(&free_masks[hit / 32u]) & ((1u << (hit % 32u)) - 1u));
  for (var word = 0u; word < MAX_HITS / 32u - 1u; word++) {
    if (word >= hit / 32u) {
      break;
    }
    count += countOneBits(atomicLoad(&free_masks[word]));
  }
  return count;
}

// Weighs the hits against the rings. Returns how many are free; lane 0 also gets the sum of the log-densities.
// Leaves an offer for each hit in `work`, the free ones first: x, y, x² + y² and the gain. Positions count from the
// middle hit, which keeps the squares precise.
fn make_offers(count: u32, ring_count: u32, lane: u32, steps: ptr<function, i32>) -> u32 {
  for (var first = 0u; first < count; first += WORKGROUP_SIZE) {
    let hit = min(first + lane, MAX_HITS - 1u);
    let is_hit = first + lane < count;
    let density = density_at(hits[hit], ring_count);
    let log_density = log(density);
    let is_free = is_hit & (density < TUNING_FREE_DENSITY);
    atomicAdd(&density_steps, select(0, i32(floor(GAIN_STEPS * log_density)), is_hit));
    atomicOr(&free_masks[hit / 32u], u32(is_free) << (hit % 32u));
    workgroupBarrier();
    let free_before = free_hits_before(hit);
    let position = hits[hit] - hits[count / 2u];
    let gain = log(1.0 + density) - log_density - TUNING_SHARING_COST;
    if (is_hit) {
      work[select(count - 1u - (hit - free_before), free_before, is_free)] = vec4f(position, dot(position, position), gain);
    }
  }
  var free_count = 0u;
  if (lane == 0u) {
    // Offers are read in pairs.
    if (count % 2u == 1u) {
      work[count] = vec4f(0.0);
    }
    for (var word = 0u; word < MAX_HITS / 32u; word++) {
      free_count += countOneBits(atomicLoad(&free_masks[word]));
    }
    *steps = atomicExchange(&density_steps, 0);
    atomicStore(&best_key, 0u);
  }
  return broadcast(free_count, lane);
}

// Callers pass a barrier between this and the next `make_offers`.
fn forget_offers(lane: u32) {
  if (lane < MAX_HITS / 32u) {
    atomicStore(&free_masks[lane], 0u);
  }
}

fn seed_circle(number: u32, free_count: u32) -> vec3f {
  var bits = (number + 1u) * 0x9e3779b1u;
  bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
  let first = ((bits >> 22u) * free_count) >> 10u;
  let second = (((bits >> 12u) & 1023u) * (free_count - 1u)) >> 10u;
  var third = (((bits >> 2u) & 1023u) * (free_count - 2u)) >> 10u;
  third += u32(third >= second);
  let a = work[first].xy;
  let u = work[second + u32(second >= first)].xy - a;
  let v = work[third + u32(third >= first)].xy - a;
  let area = 2.0 * (u.x * v.y - u.y * v.x);
  let to_centre = (vec2f(v.y, -v.x) * dot(u, u) - vec2f(u.y, -u.x) * dot(v, v)) / select(area, 1e-3, abs(area) < 1e-3);
  return vec3f(a + to_centre, length(to_centre));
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
  return select(0u, (steps << SEED_BITS) | ((1u << SEED_BITS) - 1u - seed), is_in_range(circle));
}

// Writes the best seed to `rings[slot]`, which is visible after the next barrier, and returns its gain.
fn search_seeds(count: u32, free_count: u32, search: u32, slot: u32, lane: u32) -> f32 {
  let rounds = min(1u + free_count * free_count / u32(TUNING_FREE_SQUARED_PER_ROUND), u32(TUNING_MAX_ROUNDS));
  var own_key = 0u;
  var own_circle = vec3f(0.0);
  for (var first = LANE_SEEDS * lane; first < rounds * ROUND_SEEDS; first += LANE_SEEDS * WORKGROUP_SIZE) {
    var circles = array<vec3f, LANE_SEEDS>();
    var terms = array<vec4f, LANE_SEEDS>();
    var gains = array<f32, LANE_SEEDS>();
    for (var seed = 0u; seed < LANE_SEEDS; seed++) {
      circles[seed] = seed_circle((search << 16u) + first + seed, free_count);
      terms[seed] = residual_terms(circles[seed]);
    }
    for (var pair = 0u; pair < MAX_HITS / 2u; pair++) {
      if (2u * pair >= count) {
        break;
      }
      let even = work[2u * pair];
      let odd = work[2u * pair + 1u];
      for (var seed = 0u; seed < LANE_SEEDS; seed++) {
        gains[seed] = fma(odd.w, closeness(terms[seed], odd), fma(even.w, closeness(terms[seed], even), gains[seed]));
      }
    }
    for (var seed = 0u; seed < LANE_SEEDS; seed++) {
      let key = key_of(circles[seed], gains[seed], first + seed);
      own_circle = select(own_circle, circles[seed], key > own_key);
      own_key = max(own_key, key);
    }
  }
  atomicMax(&best_key, own_key);
  workgroupBarrier();
  let key = atomicLoad(&best_key);
  if (own_key == key && key > 0u) {
    rings[slot] = vec4f(own_circle.xy + hits[count / 2u], own_circle.z, 0.0);
  }
  return f32(key >> SEED_BITS) / GAIN_STEPS;
}
