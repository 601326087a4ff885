// Adds rings while they pay, then takes each out in turn and seeks it again. See cpu/likelihood.ts.

var<workgroup> best_rings: array<vec4f, MAX_CANDIDATES>;
// Never cleared: a trial's log-likelihood is what the trial adds.
var<workgroup> summed_steps: atomic<i32>;
// The last entry counts the hits that no ring owns.
var<workgroup> own_hits: array<atomic<u32>, MAX_CANDIDATES + 1u>;

fn needed_gain(count: u32, free_count: u32, ring_count: u32, gain: f32) -> f32 {
  let crowd = max(0.0, f32(free_count) - gain / TUNING_HIT_GAIN - 2.0);
  let brightness = max(1.0, f32(count - free_count) / (TUNING_BRIGHT_HITS * f32(max(ring_count, 1u))));
  let needed = (SET_MIN_RING_GAIN - TUNING_REFIT_GAIN) * brightness;
  return needed + select(0.0, TUNING_PILE_UP_COST, ring_count >= FITTED_RINGS) + min(TUNING_CROWD_COST * crowd, TUNING_MAX_CROWD_COST);
}

fn ring_cost_steps(ring: vec4f) -> i32 {
  return i32(GAIN_STEPS * (SET_MIN_RING_GAIN + min(radius_cost(ring.z), 100.0)));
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
  var earlier_steps = 0;
  var searches = 0u;
  var spent = 0u;
  var is_cut = false;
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
      spent += WORK_STEP;
      if (ring_count == limit) {
        steps = weigh_hits(count, ring_count, lane);
        break;
      }
      let free_count = make_offers(count, ring_count, lane, &steps);
      if (f32(free_count) < TUNING_MIN_FREE_HITS) {
        break;
      }
      spent += rounds_for(free_count) * (WORK_ROUND + count);
      is_cut = f32(spent) > SET_MAX_WORK;
      if (is_cut) {
        break;
      }
      let gain = search_seeds(count, free_count, searches, ring_count, lane);
      searches++;
      workgroupBarrier();
      if (gain <= select(needed_gain(count, free_count, ring_count, gain), SET_MIN_RING_GAIN / 2.0, replaced > 0u)) {
        break;
      }
      ring_count++;
      needs_refit = true;
    }
    if (lane < ring_count) {
      steps -= ring_cost_steps(rings[lane]);
    }
    atomicAdd(&summed_steps, steps);
    let total_steps = workgroupUniformLoad(&summed_steps);
    let trial_steps = total_steps - earlier_steps;
    earlier_steps = total_steps;
    turn++;
    if (trial_steps > best_steps) {
      best_steps = trial_steps;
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
    let is_done = trial == trials || best_count <= 1u || is_cut;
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
  is_cut_short = is_cut;
  return ring_count;
}
