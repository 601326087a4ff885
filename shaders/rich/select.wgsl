// One invocation per event: judges it by every condition, and fills the histograms of whole events.

// Every event adds to the same few bins, so a workgroup sums them first.
var<workgroup> condition_sums: array<atomic<u32>, FLAG_COUNT + 1u>;

// The best of the three charge assignments, from this hypothesis on.
fn least_chi2(event: u32, first: u32) -> f32 {
  let at = FOUND_SIZE * event + FOUND_CHI2 + first;
  let chi2 = bitcast<vec3f>(vec3u(scratch[at], scratch[at + 1u], scratch[at + 2u]));
  return min(chi2.x, min(chi2.y, chi2.z));
}

fn decide(event: u32) -> u32 {
  let counts = scratch[FOUND_SIZE * event + FOUND_COUNTS];
  let hit_count = f32(counts >> DECISION_SHIFT_HITS);
  let ring_count = (counts >> DECISION_SHIFT_RINGS) & 15u;

  let word = open_event(event).level0;
  let chod = f32(countOneBits(word & (word >> 4u) & 15u)) >= SET_LEVEL0_MIN_QUADRANTS;
  let rich_hits = hit_count >= SET_LEVEL0_MIN_HITS && hit_count <= SET_LEVEL0_MAX_HITS;
  let muv3 = f32((word >> 8u) & 15u) >= SET_LEVEL0_MIN_MUONS;
  let level0 = chod && rich_hits && muv3;

  var invariant_mass = NO_VALUE;
  var missing_excess = NO_VALUE;
  var chi2 = vec2f(NO_VALUE);
  if (ring_count == 2u) {
    missing_excess = missing_excess_mev(found_ring(event, 0u), found_ring(event, 1u));
  } else if (ring_count >= FITTED_RINGS) {
    invariant_mass = invariant_mass_mev(found_ring(event, 0u), found_ring(event, 1u), found_ring(event, 2u));
    chi2 = vec2f(least_chi2(event, 0u), least_chi2(event, FITTED_RINGS));
  }
  let has_hits = hit_count >= SET_MIN_HITS && hit_count <= SET_MAX_HITS;
  let has_rings = f32(ring_count) >= SET_MIN_RINGS;
  let masses = abs(invariant_mass - 1000.0 * MASS_KAON) <= SET_MASS_WINDOW_MEV
    || missing_excess <= SET_MISSING_MASS_EXCESS_MEV;
  let fit = chi2.x <= SET_MAX_FIT_CHI2 && chi2.y - chi2.x >= SET_MIN_FIT_CHI2_GAP;
  let is_selected = (fit || NEEDS_FIT == 0u) && (masses || NEEDS_MASSES == 0u);
  let is_overflowing = (counts & ((1u << FLAG_TOO_MANY_HITS) | (1u << FLAG_TOO_MANY_RINGS))) != 0u;
  let ring_trigger = select(has_hits && has_rings && is_selected, ACCEPTS_OVERFLOW == 1u, is_overflowing);
  let accepted = (level0 || NEEDS_LEVEL0 == 0u) && (ring_trigger || NEEDS_RINGS == 0u);

  let is_detailed = event < DETAILED_EVENTS;
  let detail = event_count() + DETAIL_SIZE * event;
  if (is_detailed) {
    results[detail + DETAIL_INVARIANT_MASS] = bitcast<u32>(invariant_mass);
    results[detail + DETAIL_MISSING_MASS_EXCESS] = bitcast<u32>(missing_excess);
    results[detail + DETAIL_SIGNAL_CHI2] = bitcast<u32>(chi2.x);
    results[detail + DETAIL_THREE_PION_CHI2] = bitcast<u32>(chi2.y);
  }
  for (var index = 0u; index < ring_count; index++) {
    let ring = found_ring(event, index);
    fill(HISTOGRAM_RADII, ring.z);
    fill(HISTOGRAM_RING_HITS, ring.w);
    fill_map(HISTOGRAM_CENTRES, ring.x, ring.y);
    for (var field = 0u; field < RING_SIZE && is_detailed; field++) {
      results[detail + DETAIL_RINGS + RING_SIZE * index + field] = bitcast<u32>(ring[field]);
    }
  }
  fill(HISTOGRAM_HITS, hit_count);
  add_to_bin(HISTOGRAM_RING_COUNTS, ring_count, 1u);
  fill(HISTOGRAM_INVARIANT_MASS, invariant_mass);
  fill(HISTOGRAM_MISSING_MASS, missing_excess);
  fill(HISTOGRAM_SIGNAL_CHI2, chi2.x);
  if (chi2.x != NO_VALUE) {
    fill(HISTOGRAM_CHI2_GAP, chi2.y - chi2.x);
  }
  return counts
    | (u32(accepted) << FLAG_ACCEPTED)
    | (u32(chod) << FLAG_CHOD)
    | (u32(rich_hits) << FLAG_RICH_HITS)
    | (u32(muv3) << FLAG_MUV3)
    | (u32(level0) << FLAG_LEVEL0)
    | (u32(has_hits) << FLAG_HITS)
    | (u32(has_rings) << FLAG_RINGS)
    | (u32(masses) << FLAG_MASSES)
    | (u32(fit) << FLAG_FIT);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn select_events(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  if (id.x < event_count()) {
    let decision = decide(id.x);
    results[id.x] = decision;
    for (var condition = 0u; condition < FLAG_COUNT; condition++) {
      atomicAdd(&condition_sums[condition], (decision >> condition) & 1u);
    }
    atomicAdd(&condition_sums[FLAG_COUNT], 1u);
  }
  workgroupBarrier();
  if (lane <= FLAG_COUNT) {
    add_to_bin(HISTOGRAM_CONDITIONS, lane, atomicLoad(&condition_sums[lane]));
  }
}
