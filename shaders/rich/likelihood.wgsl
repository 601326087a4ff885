// Adds rings while they pay, then takes each out in turn and seeks it again. See cpu/likelihood.ts.

var<workgroup> best_rings: array<vec4f, MAX_CANDIDATES>;
// The last entry counts the hits that no ring owns.
var<workgroup> own_hits: array<atomic<u32>, MAX_CANDIDATES + 1u>;

fn needed_gain(count: u32, free_count: u32, ring_count: u32, gain: f32) -> f32 {
  let crowd = max(0.0, f32(free_count) - gain / TUNING_HIT_GAIN - 2.0);
  let brightness = max(1.0, f32(count - free_count) / (TUNING_BRIGHT_HITS * f32(max(ring_count, 1u))));
  let needed = (SET_MIN_RING_GAIN - TUNING_REFIT_GAIN) * brightness;
  return needed + select(0.0, TUNING_PILE_UP_COST, ring_count >= FITTED_RINGS) + min(TUNING_CROWD_COST * crowd, TUNING_MAX_CROWD_COST);
}

fn ring_cost_steps(ring_count: u32) -> i32 {
  var steps = 0;
  for (var ring = 0u; ring < ring_count; ring++) {
    steps += i32(GAIN_STEPS * (SET_MIN_RING_GAIN + min(radius_cost(rings[ring].z), 100.0)));
  }
  return steps;
}

fn count_own_hits(count: u32, ring_count: u32, lane: u32) {
  for (var hit = lane; hit < count; hit += WORKGROUP_SIZE) {
    var owner = MAX_CANDIDATES;
    var nearest = TUNING_REACH_SIGMAS * SET_HIT_SIGMA_MM;
    for (var ring = 0u; ring < ring_count; ring++) {
      let offset = abs(distance(hits[hit], rings[ring].xy) - rings[ring].z);
      owner = select(owner, ring, offset < nearest);
      nearest = min(nearest, offset);
    }
    atomicAdd(&own_hits[owner], 1u);
  }
  workgroupBarrier();
  if (lane < ring_count) {
    let own = f32(atomicLoad(&own_hits[lane]));
    let noise = f32(atomicLoad(&own_hits[MAX_CANDIDATES]));
    let needed = min(TUNING_MIN_OWN_HITS + TUNING_OWN_HITS_PER_NOISE * (noise - 1.0), TUNING_SURE_OWN_HITS);
    rings[lane].w = select(0.0, own, own >= needed);
  }
}

fn find(count: u32, lane: u32) -> u32 {
  var ring_count = 0u;
  var best_count = 0u;
  var best_steps = -0x7fffffff;
  var searches = 0u;
  var singles = 0u;
  var trials = 0u;
  var turn = 0u;
  var replaced = 0u;
  var limit = MAX_CANDIDATES;
  var needs_refit = false;
  // The first pass starts from nothing; each further one is a trial.
  for (var trial = 0u; ; trial++) {
    var steps = 0;
    loop {
      if (needs_refit) {
        refit(count, ring_count, lane);
      }
      let free_count = make_offers(count, ring_count, lane, &steps);
      forget_offers(lane);
      if (ring_count == limit || f32(free_count) < TUNING_MIN_FREE_HITS) {
        break;
      }
      let gain = search_seeds(count, free_count, searches, ring_count, lane);
      searches++;
      let needed = select(needed_gain(count, free_count, ring_count, gain), SET_MIN_RING_GAIN / 2.0, replaced > 0u);
      if (broadcast(u32(gain > needed), lane) == 0u) {
        break;
      }
      ring_count++;
      needs_refit = true;
    }
    if (lane == 0u) {
      steps -= ring_cost_steps(ring_count);
    }
    steps = bitcast<i32>(broadcast(bitcast<u32>(steps), lane));
    turn++;
    if (steps > best_steps) {
      best_steps = steps;
      best_count = ring_count;
      turn = 0u;
      if (lane < ring_count) {
        best_rings[lane] = rings[lane];
      }
    }
    if (trial == 0u && ring_count > 1u) {
      singles = ring_count;
      trials = select(singles, 2u * singles, f32(ring_count) >= TUNING_CROWDED_RINGS);
    }
    let is_done = trial == trials || best_count <= 1u;
    replaced = select(select(1u, 2u, trial < trials - singles), 0u, is_done);
    ring_count = best_count - replaced;
    limit = best_count;
    needs_refit = trials > singles;
    workgroupBarrier();
    if (lane < ring_count) {
      rings[lane] = best_rings[(select(turn + replaced, 0u, is_done) + lane) % best_count];
    }
    workgroupBarrier();
    if (is_done) {
      break;
    }
  }
  for (var repeat = 0u; repeat < u32(TUNING_FINAL_REFITS) && ring_count > 0u; repeat++) {
    refit(count, ring_count, lane);
  }
  count_own_hits(count, ring_count, lane);
  return ring_count;
}
