// One workgroup per event: loads the hits, runs the chosen finder, and leaves the rings for the selection.
// A finder is a function `find` that writes candidates to `rings` and returns their number.

// A finder sets this if it runs out of work.
var<private> is_cut_short = false;

fn valid_hits(ring: vec4f) -> f32 {
  return select(0.0, ring.w, is_in_range(ring.xyz) && ring.w >= MIN_KEPT_HITS);
}

// Keeps the candidates that have hits and a radius within the limits, those with the most hits first.
fn keep_rings(candidates: u32, lane: u32) -> u32 {
  let own = rings[min(lane, MAX_CANDIDATES - 1u)];
  var kept = 0u;
  var rank = 0u;
  for (var other = 0u; other < candidates; other++) {
    let other_hits = valid_hits(rings[other]);
    kept += u32(other_hits > 0.0);
    rank += u32((other_hits > own.w) | ((other_hits == own.w) & (other < lane)));
  }
  workgroupBarrier();
  if (lane < candidates && valid_hits(own) > 0.0) {
    rings[rank] = own;
  }
  return broadcast(kept, lane);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_rings(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = group.z * MAX_ROWS + group.y;
  if (index >= event_count()) {
    return;
  }
  let event = open_event(index);
  let hit_count = load_hits(event, lane);
  let candidates = find(hit_count, lane);
  workgroupBarrier();
  let kept = keep_rings(candidates, lane);

  let ring_count = min(kept, MAX_RINGS);
  let at = FOUND_SIZE * index;
  if (ring_count >= FITTED_RINGS) {
    sum_rings(hit_count, ring_count, FITTED_RINGS, lane);
    if (lane < FITTED_RINGS) {
      let sums = sums_of(lane);
      let spread = at + FOUND_SPREADS + SPREAD_SIZE * lane;
      scratch[spread + SPREAD_C] = bitcast<u32>(sums.spread.x);
      scratch[spread + SPREAD_S] = bitcast<u32>(sums.spread.y);
      scratch[spread + SPREAD_N] = bitcast<u32>(sums.spread.z);
      scratch[spread + SPREAD_CC] = bitcast<u32>(sums.spread.w);
      scratch[spread + SPREAD_CS] = bitcast<u32>(sums.pull.w);
    }
  }
  for (var word = lane; word < RING_SIZE * ring_count; word += WORKGROUP_SIZE) {
    scratch[at + FOUND_RINGS + word] = bitcast<u32>(rings[word / RING_SIZE][word % RING_SIZE]);
  }
  if (lane == 0u) {
    let excess = event.hit_count - min(event.hit_count, MAX_HITS);
    scratch[at + FOUND_COUNTS] = (u32(excess > 0u) << FLAG_TOO_MANY_HITS)
      | (u32(kept > MAX_RINGS) << FLAG_TOO_MANY_RINGS)
      | (u32(is_cut_short) << FLAG_TOO_MUCH_WORK)
      | (ring_count << DECISION_SHIFT_RINGS)
      | (min(hit_count + excess, 0xffffffffu >> DECISION_SHIFT_HITS) << DECISION_SHIFT_HITS);
  }
}
