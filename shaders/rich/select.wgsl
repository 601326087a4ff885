// Judges each event by every condition, and fills the histograms of whole events. An event has a lane for each of
// its rings. The first of those also fit a hypothesis each, and the last one decides.

const GROUP_EVENTS = WORKGROUP_SIZE / MAX_RINGS;
const DECIDING_ROLE = MAX_RINGS - 1u;
const OVERFLOW_FLAGS = (1u << FLAG_TOO_MANY_HITS) | (1u << FLAG_TOO_MANY_RINGS) | (1u << FLAG_TOO_MUCH_WORK);

// By lane.
var<workgroup> fitted_chi2s: array<f32, WORKGROUP_SIZE>;
var<workgroup> decisions: array<u32, GROUP_EVENTS>;

fn ring_count_of(counts: u32) -> u32 {
  return (counts >> DECISION_SHIFT_RINGS) & 15u;
}

// The best of the three charge assignments, from this hypothesis on.
fn least_chi2(slot: u32, first: u32) -> f32 {
  let at = GROUP_EVENTS * first + slot;
  return min(fitted_chi2s[at], min(fitted_chi2s[at + GROUP_EVENTS], fitted_chi2s[at + 2u * GROUP_EVENTS]));
}

fn report_ring(event: u32, index: u32) {
  let ring = found_ring(event, index);
  fill(HISTOGRAM_RADII, ring.z);
  fill(HISTOGRAM_RING_HITS, ring.w);
  fill_map(HISTOGRAM_CENTRES, ring.x, ring.y);
  if (event < DETAILED_EVENTS) {
    let at = event_count() + DETAIL_SIZE * event + DETAIL_RINGS + RING_SIZE * index;
    for (var field = 0u; field < RING_SIZE; field++) {
      results[at + field] = bitcast<u32>(ring[field]);
    }
  }
}

// Returns the conditions that need no fit, which is meanwhile under way.
fn judge_without_fit(event: u32, counts: u32) -> u32 {
  let hit_count = f32(counts >> DECISION_SHIFT_HITS);
  let ring_count = ring_count_of(counts);

  let word = open_event(event).level0;
  let chod = f32(countOneBits(word & (word >> 4u) & 15u)) >= SET_LEVEL0_MIN_QUADRANTS;
  let rich_hits = hit_count >= SET_LEVEL0_MIN_HITS && hit_count <= SET_LEVEL0_MAX_HITS;
  let muv3 = f32((word >> 8u) & 15u) >= SET_LEVEL0_MIN_MUONS;
  let level0 = chod && rich_hits && muv3;

  var invariant_mass = NO_VALUE;
  var missing_excess = NO_VALUE;
  if (ring_count == 2u) {
    missing_excess = missing_excess_mev(found_ring(event, 0u), found_ring(event, 1u));
  } else if (ring_count >= FITTED_RINGS) {
    invariant_mass = invariant_mass_mev(found_ring(event, 0u), found_ring(event, 1u), found_ring(event, 2u));
  }
  let has_hits = hit_count >= SET_MIN_HITS && hit_count <= SET_MAX_HITS;
  let has_rings = f32(ring_count) >= SET_MIN_RINGS;
  let masses = abs(invariant_mass - 1000.0 * MASS_KAON) <= SET_MASS_WINDOW_MEV
    || missing_excess <= SET_MISSING_MASS_EXCESS_MEV;

  if (event < DETAILED_EVENTS) {
    let detail = event_count() + DETAIL_SIZE * event;
    results[detail + DETAIL_INVARIANT_MASS] = bitcast<u32>(invariant_mass);
    results[detail + DETAIL_MISSING_MASS_EXCESS] = bitcast<u32>(missing_excess);
  }
  fill(HISTOGRAM_HITS, hit_count);
  add_to_bin(HISTOGRAM_RING_COUNTS, ring_count, 1u);
  fill(HISTOGRAM_INVARIANT_MASS, invariant_mass);
  fill(HISTOGRAM_MISSING_MASS, missing_excess);
  return (u32(chod) << FLAG_CHOD)
    | (u32(rich_hits) << FLAG_RICH_HITS)
    | (u32(muv3) << FLAG_MUV3)
    | (u32(level0) << FLAG_LEVEL0)
    | (u32(has_hits) << FLAG_HITS)
    | (u32(has_rings) << FLAG_RINGS)
    | (u32(masses) << FLAG_MASSES);
}

fn meets(decision: u32, flag: u32) -> bool {
  return ((decision >> flag) & 1u) == 1u;
}

// Completes the decision word. `chi2` is that as πμμ, and as πππ.
fn decide(event: u32, so_far: u32, chi2: vec2f) -> u32 {
  let fit = chi2.x <= SET_MAX_FIT_CHI2 && chi2.y - chi2.x >= SET_MIN_FIT_CHI2_GAP;
  let is_selected = (fit || NEEDS_FIT == 0u) && (meets(so_far, FLAG_MASSES) || NEEDS_MASSES == 0u);
  let passes = meets(so_far, FLAG_HITS) && meets(so_far, FLAG_RINGS) && is_selected;
  let ring_trigger = select(passes, ACCEPTS_OVERFLOW == 1u, (so_far & OVERFLOW_FLAGS) != 0u);
  let accepted = (meets(so_far, FLAG_LEVEL0) || NEEDS_LEVEL0 == 0u) && (ring_trigger || NEEDS_RINGS == 0u);

  if (event < DETAILED_EVENTS) {
    let detail = event_count() + DETAIL_SIZE * event;
    results[detail + DETAIL_SIGNAL_CHI2] = bitcast<u32>(chi2.x);
    results[detail + DETAIL_THREE_PION_CHI2] = bitcast<u32>(chi2.y);
  }
  if (chi2.x != NO_VALUE) {
    fill(HISTOGRAM_SIGNAL_CHI2, chi2.x);
    fill(HISTOGRAM_CHI2_GAP, chi2.y - chi2.x);
  }
  return so_far | (u32(accepted) << FLAG_ACCEPTED) | (u32(fit) << FLAG_FIT);
}

// Every event adds to the same few bins, so a lane for each bin sums the workgroup's events first.
fn count_condition(bin: u32, events: u32) {
  var entries = 0u;
  for (var slot = 0u; slot < GROUP_EVENTS; slot++) {
    entries += u32(meets(decisions[slot], bin - u32(bin > ALL_EVENTS_BIN)));
  }
  add_to_bin(HISTOGRAM_CONDITIONS, bin, select(entries, events, bin == ALL_EVENTS_BIN));
}

// The `MAX_RINGS` workgroups of a column share out `WORKGROUP_SIZE` events.
@compute @workgroup_size(WORKGROUP_SIZE)
fn select_events(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  const_assert HYPOTHESES <= DECIDING_ROLE;
  let events = event_count();
  let first = WORKGROUP_SIZE * group.x + GROUP_EVENTS * group.y;
  if (first >= events) {
    return;
  }
  let slot = lane % GROUP_EVENTS;
  let role = lane / GROUP_EVENTS;
  let event = first + slot;
  let is_deciding = event < events && role == DECIDING_ROLE;
  var decision = select(0u, scratch[FOUND_SIZE * min(event, events - 1u) + FOUND_COUNTS], event < events);
  if (role < ring_count_of(decision)) {
    report_ring(event, role);
  }
  var chi2 = NO_VALUE;
  if (is_deciding) {
    decision |= judge_without_fit(event, decision);
  } else if (role < HYPOTHESES && ring_count_of(decision) >= FITTED_RINGS) {
    chi2 = fitted_chi2(event, role);
  }
  fitted_chi2s[lane] = chi2;
  workgroupBarrier();
  if (is_deciding) {
    decision = decide(event, decision, vec2f(least_chi2(slot, 0u), least_chi2(slot, FITTED_RINGS)));
    results[event] = decision;
    decisions[slot] = decision;
  }
  workgroupBarrier();
  if (lane <= FLAG_COUNT) {
    count_condition(lane, min(events - first, GROUP_EVENTS));
  }
}
