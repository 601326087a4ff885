// Circles through triplets of free hits, scored by what all hits would gain from them.

const SEED_BITS = 11u;
const LAST_SEED = (1u << SEED_BITS) - 1u;
const ROUND_SEEDS = u32(TUNING_ROUND_SEEDS);
// Several seeds at a time share the reads of workgroup memory, which would otherwise set the pace.
const LANE_SEEDS = max(2u, ROUND_SEEDS / WORKGROUP_SIZE);

// A lane with few seeds reads further ahead.
const TURN_OFFERS = select(4u, 8u, LANE_SEEDS == 2u);
const HIT_LANES = min(WORKGROUP_SIZE, MAX_HITS);

var<workgroup> free_masks: array<atomic<u32>, MAX_HITS / 32u>;
var<workgroup> best_key: atomic<u32>;

fn radius_cost(radius: f32) -> f32 {
  let excess = radius - SET_FULL_RADIUS_MM;
  let sigmas = excess * (1.0 / SET_HIT_SIGMA_MM);
  return select(excess * (-TUNING_SMALL_RING_COST / SET_FULL_RADIUS_MM), sigmas * sigmas, excess > 0.0);
}

fn steps_of(log_density: f32) -> i32 {
  return i32(floor(GAIN_STEPS * log_density));
}

// This lane's part of the sum of the log-densities.
fn weigh_hits(count: u32, ring_count: u32, lane: u32) -> i32 {
  var steps = 0;
  for (var hit = lane; hit < count; hit += WORKGROUP_SIZE) {
    steps += steps_of(log(density_at(hits[hit], ring_count)));
  }
  return steps;
}

// Weighs the hits as `weigh_hits` does, into `steps`, and returns how many are free.
// Leaves an offer for each hit in `work`, the free ones first: x, y, x² + y² and the gain. Positions count from the
// middle hit, which keeps the squares precise. Callers pass a barrier before they call it again.
fn make_offers(count: u32, ring_count: u32, lane: u32, steps: ptr<function, i32>) -> u32 {
  // A constant where it can be: drivers then combine the lanes' atomics into one.
  let own_word = select(lane / 32u, 0u, WORKGROUP_SIZE == 32u);
  var free_count = 0u;
  *steps = 0;
  for (var first = 0u; first < count; first += HIT_LANES) {
    let hit = first + lane;
    var offer = vec4f(0.0);
    var is_free = false;
    if (hit < count) {
      let density = density_at(hits[hit], ring_count);
      let log_density = log(density);
      let position = hits[hit] - hits[count / 2u];
      offer = vec4f(position, dot(position, position), log(1.0 + density) - log_density - TUNING_SHARING_COST);
      is_free = density < TUNING_FREE_DENSITY;
      *steps += steps_of(log_density);
      atomicOr(&free_masks[first / 32u + own_word], u32(is_free) << (lane % 32u));
    }
    workgroupBarrier();
    var free_before = free_count;
    for (var word = 0u; word < HIT_LANES / 32u; word++) {
      let mask = atomicLoad(&free_masks[first / 32u + word]);
      let earlier = select(select(0u, 0xffffffffu, word < own_word), (1u << (lane % 32u)) - 1u, word == own_word);
      free_before += countOneBits(mask & earlier);
      free_count += countOneBits(mask);
    }
    if (hit < padded(count)) {
      work[select(select(hit, count - 1u - (hit - free_before), hit < count), free_before, is_free)] = offer;
    }
  }
  if (lane == 0u) {
    atomicStore(&best_key, 0u);
  }
  free_count = broadcast(free_count, lane);
  if (lane < MAX_HITS / 32u) {
    atomicStore(&free_masks[lane], 0u);
  }
  return free_count;
}

// The centre, and the square of the radius.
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
  return vec3f(a + to_centre, max(dot(to_centre, to_centre), 1.0));
}

// Of a `seed_circle`. Near the circle, d² - r² is 2r times the residual. So a residual, in units of the reach, is
// linear in the offer.
fn residual_terms(circle: vec3f) -> vec4f {
  let scale = inverseSqrt(circle.z) * (1.0 / (2.0 * TUNING_REACH_SIGMAS * SET_HIT_SIGMA_MM));
  return vec4f(-2.0 * scale * circle.xy, scale, scale * (dot(circle.xy, circle.xy) - circle.z));
}

fn closeness(terms: vec4f, offer: vec4f) -> f32 {
  let residual = fma(terms.x, offer.x, fma(terms.y, offer.y, fma(terms.z, offer.z, terms.w)));
  return saturate(fma(-residual, residual, 1.0));
}

// The highest gain wins, and of equal ones the first seed.
fn key_of(circle: vec3f, gain: f32, seed: u32) -> u32 {
  let steps = u32(GAIN_STEPS * max(0.0, gain - radius_cost(circle.z)));
  return select(0u, (steps << SEED_BITS) | (LAST_SEED - seed), is_in_range(circle));
}

fn rounds_for(free_count: u32) -> u32 {
  return min(1u + free_count * free_count / u32(TUNING_FREE_SQUARED_PER_ROUND), u32(TUNING_MAX_ROUNDS));
}

// Writes the best seed to `rings[slot]`, which is visible after the next barrier, and returns its gain.
fn search_seeds(count: u32, free_count: u32, search: u32, slot: u32, lane: u32) -> f32 {
  var own_key = 0u;
  var own_circle = vec3f(0.0);
  for (var first = LANE_SEEDS * lane; first < rounds_for(free_count) * ROUND_SEEDS; first += LANE_SEEDS * WORKGROUP_SIZE) {
    var circles = array<vec3f, LANE_SEEDS>();
    var terms = array<vec4f, LANE_SEEDS>();
    var gains = array<f32, LANE_SEEDS>();
    for (var seed = 0u; seed < LANE_SEEDS; seed++) {
      let circle = seed_circle((search << 16u) + first + seed, free_count);
      circles[seed] = vec3f(circle.xy, circle.z * inverseSqrt(circle.z));
      terms[seed] = residual_terms(circle);
    }
    for (var turn = 0u; turn < MAX_HITS / TURN_OFFERS; turn++) {
      if (TURN_OFFERS * turn >= count) {
        break;
      }
      for (var index = 0u; index < TURN_OFFERS; index++) {
        let offer = work[TURN_OFFERS * turn + index];
        for (var seed = 0u; seed < LANE_SEEDS; seed++) {
          gains[seed] = fma(offer.w, closeness(terms[seed], offer), gains[seed]);
        }
      }
    }
    for (var seed = 0u; seed < LANE_SEEDS; seed++) {
      let key = key_of(circles[seed], gains[seed], first + seed);
      own_circle = select(own_circle, circles[seed], key > own_key);
      own_key = max(own_key, key);
    }
  }
  atomicMax(&best_key, own_key);
  let key = workgroupUniformLoad(&best_key);
  if (own_key == key && key > 0u) {
    rings[slot] = vec4f(own_circle.xy + hits[count / 2u], own_circle.z, 0.0);
  }
  return f32(key >> SEED_BITS) / GAIN_STEPS;
}
