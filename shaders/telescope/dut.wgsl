// Measures the devices under test with the tracks proper. Mirrors `cpu/dut-probe.ts`.

// Of the track being measured: the DUTs' layers that it matches, and its cluster on the required layer.
var<private> matched_layers: u32;
var<private> required_cluster: u32;
// By DUT, in the frame so far: tracks that count, and their matches. The spare one is for a telescope without a DUT.
var<private> dut_counts: array<vec2u, DUTS + 1u>;

struct Timing {
  is_timed: bool,
  residual_ns: f32,
  // See `cpu/track-clock.ts`. NEVER if there is none.
  error_sample_ns: f32,
}

fn match_all(frame: u32) {
  let required = conditions[CUT_REQUIRED_LAYER];
  matched_layers = 0u;
  required_cluster = NONE;
  if (required != NONE && (track.layer_set & (1u << required)) != 0u) {
    required_cluster = track_cluster[required];
  }
  if (DUTS < 2u) {
    return;
  }
  for (var dut = 0u; dut < DUTS; dut++) {
    let layer = dut_field(dut, DUT_LAYER);
    let cluster = match_cluster(predict(CUT_FIT_TABLES_AT, layer).fitted, frame, layer, false, 0);
    matched_layers |= u32(cluster != NONE) << layer;
    required_cluster = select(required_cluster, cluster, layer == required);
  }
}

fn needs_required(layer: u32) -> bool {
  return conditions[CUT_REQUIRED_LAYER] != NONE && conditions[CUT_REQUIRED_LAYER] != layer;
}

fn fine_ticks(cluster: u32) -> i32 {
  return i32(input[HEADER_SIZE + HIT_SIZE * cluster_first_hit(cluster) + HIT_TIME]);
}

fn has_time(cluster: u32) -> bool {
  return cluster != NONE && (conditions[CUT_TIME_BITS] != 0u || fine_ticks(cluster) != 0);
}

fn time_against_track(cluster: u32, reference: u32) -> Timing {
  if (!has_time(cluster)) {
    return Timing(false, 0.0, NEVER);
  }
  let ticks = fine_ticks(cluster);
  let ns_per_tick = 1.0 / f32(TICKS_PER_NS);
  // The added tenth of a tick keeps whole-numbered times off the bin edges.
  if (has_time(reference)) {
    return Timing(true, (f32(ticks - fine_ticks(reference)) + 0.1) * ns_per_tick, NEVER);
  }
  var timed = 0;
  var sum_ticks = 0;
  var alternating_ticks = 0;
  for (var rest = track.layer_set; rest != 0u; rest &= rest - 1u) {
    let own = track_cluster[firstTrailingBit(rest)];
    if (has_time(own)) {
      sum_ticks += ticks - fine_ticks(own);
      alternating_ticks += select(1, -1, (timed & 1) == 1) * (ticks - fine_ticks(own));
      timed++;
    }
  }
  if (timed == 0) {
    return Timing(true, (f32(ticks - i32(FINE_TIME_ZERO)) + 0.1) * ns_per_tick, NEVER);
  }
  let odd = timed & 1;
  let contrast = f32(alternating_ticks) - f32(odd * sum_ticks) / f32(timed) + 0.1;
  let error_ns = select(NEVER, contrast / sqrt(f32(max(1, timed * timed - odd))) * ns_per_tick, timed > 1);
  return Timing(true, (f32(sum_ticks) + 0.1) / f32(timed) * ns_per_tick, error_ns);
}

fn is_in_range(timing: Timing) -> bool {
  return timing.is_timed && abs(timing.residual_ns) < real(CUT_TIME_RANGE_NS);
}

// The denominator follows its efficiency.
fn fill_efficiency(histogram: u32, x: f32, is_matched: bool) {
  fill(histogram + 1u, x);
  if (is_matched) {
    fill(histogram, x);
  }
}

fn fill_edges(base: u32, layer: u32, probe: Probe) {
  let inside = half_size(layer) - abs(probe.crossing);
  let edge = layer_pair(layer, LAYER_EDGE);
  if (inside.y > edge.y) {
    fill_efficiency(base + DUT_HISTOGRAM_EDGE_EFFICIENCY_X, 1000.0 * inside.x, probe.cluster != NONE);
  }
  if (inside.x > edge.x) {
    fill_efficiency(base + DUT_HISTOGRAM_EDGE_EFFICIENCY_Y, 1000.0 * inside.y, probe.cluster != NONE);
  }
}

// See `common/histograms/spectrum.ts`.
fn spectrum_bin(charge: f32) -> u32 {
  return clamp(bitcast<u32>(abs(charge)) >> SPECTRUM_SHIFT, SPECTRUM_FIRST, SPECTRUM_LAST) - SPECTRUM_FIRST;
}

fn fill_area(base: u32, probe: Probe, timing: Timing) {
  let bin = nearest_map_bin(base + AREA_HISTOGRAM_IN_PIXEL_PROBES, probe.in_pixel_um);
  let cluster = probe.cluster;
  add_to_bin(base + AREA_HISTOGRAM_IN_PIXEL_PROBES, bin, 1u);
  if (cluster == NONE) {
    return;
  }
  let charge = cluster_shape(cluster, SHAPE_CHARGE);
  let seed_charge = cluster_shape(cluster, SHAPE_SEED_CHARGE);
  let pixels = cluster_shape(cluster, SHAPE_PIXELS);
  add_to_bin(base + AREA_HISTOGRAM_IN_PIXEL_EFFICIENCY, bin, 1u);
  add_to_bin(base + AREA_HISTOGRAM_IN_PIXEL_SIZE, bin, u32(pixels));
  add_to_sum(base + AREA_HISTOGRAM_IN_PIXEL_CHARGE, bin, u32(min(f32(MAX_SUM_STEPS), charge * f32(SUM_STEPS_PER_CHARGE) + 0.5)));
  add_to_bin(base + AREA_HISTOGRAM_CLUSTER_CHARGE, spectrum_bin(charge), 1u);
  add_to_bin(base + AREA_HISTOGRAM_SEED_CHARGE, spectrum_bin(seed_charge), 1u);
  fill(base + AREA_HISTOGRAM_CLUSTER_SIZE, pixels);
  let residual_um = 1000.0 * (cluster_local(cluster) - probe.crossing);
  fill_map(base + AREA_HISTOGRAM_RESIDUALS_X, min(f32(MAX_WIDTH), cluster_shape(cluster, SHAPE_COLUMNS)), residual_um.x);
  fill_map(base + AREA_HISTOGRAM_RESIDUALS_Y, min(f32(MAX_WIDTH), cluster_shape(cluster, SHAPE_ROWS)), residual_um.y);
  if (is_in_range(timing)) {
    let steps = (timing.residual_ns / real(CUT_TIME_RANGE_NS) + 1.0) * f32(SUM_STEPS_PER_TIME_RANGE);
    add_to_bin(base + AREA_HISTOGRAM_IN_PIXEL_TIMED, bin, 1u);
    add_to_sum(base + AREA_HISTOGRAM_IN_PIXEL_TIME, bin, u32(steps + 0.5));
    let map = base + AREA_HISTOGRAM_TIME_VS_CHARGE;
    add_to_bin(map, nearest_map_bin(map, vec2f(log2(max(seed_charge, 1e-6)) * LOG10_OF_2, timing.residual_ns)), 1u);
  }
}

// Returns the crossing's flags for the acceptance and the regions.
fn fill_counted(dut: u32, layer: u32, probe: Probe, timing: Timing) -> u32 {
  let base = dut_field(dut, DUT_HISTOGRAMS_AT);
  let is_matched = probe.cluster != NONE;
  let pixel = vec2f(probe.pixel);
  dut_counts[dut] += vec2u(1u, u32(is_matched));
  fill_map(base + DUT_HISTOGRAM_PIXEL_PROBES, pixel.x, pixel.y);
  if (is_matched) {
    fill_map(base + DUT_HISTOGRAM_PIXEL_EFFICIENCY, pixel.x, pixel.y);
  }
  if (DUTS > 1u) {
    for (var rest = matched_layers & ~(1u << layer); rest != 0u; rest &= rest - 1u) {
      fill_efficiency(base + DUT_HISTOGRAM_EFFICIENCY_BY_DUT, f32(layer_field(firstTrailingBit(rest), LAYER_DUT)), is_matched);
    }
  }
  if (is_in_range(timing)) {
    fill_map(base + DUT_HISTOGRAM_TIME_VS_ROW, pixel.y, timing.residual_ns);
    fill(base + DUT_HISTOGRAM_TRACK_TIME_ERROR, timing.error_sample_ns);
  } else if (timing.is_timed) {
    fill(base + DUT_HISTOGRAM_DISTANT_TIMES, clamp(timing.residual_ns, -f32(MAX_FINE_TIME_NS), f32(MAX_FINE_TIME_NS - 1u)));
  }

  // Area 0 is the whole DUT.
  var areas = 0u;
  for (var area = 0u; area <= dut_field(dut, DUT_REGIONS); area++) {
    if (area == 0u || map_has(dut_field(dut, DUT_REGIONS_AT + area - 1u), layer, probe.pixel)) {
      areas |= 1u << area;
      fill_area(base + DUT_HISTOGRAM_SIZE + AREA_HISTOGRAM_SIZE * area, probe, timing);
    }
  }
  return (1u << CROSSING_FLAG_IN_ACCEPTANCE) | ((areas >> 1u) << CROSSING_FLAG_FIRST_REGION);
}

fn keep_crossing(at: u32, probe: Probe, timing: Timing, area_flags: u32) {
  let cluster = probe.cluster;
  let flags = area_flags | (u32(cluster != NONE) << CROSSING_FLAG_MATCHED) | (u32(timing.is_timed) << CROSSING_FLAG_TIMED);
  results[at + CROSSING_FLAGS] = bitcast<u32>(f32(flags));
  results[at + CROSSING_X] = bitcast<u32>(probe.crossing.x);
  results[at + CROSSING_Y] = bitcast<u32>(probe.crossing.y);
  if (cluster == NONE) {
    return;
  }
  results[at + CROSSING_FIRST_HIT] = bitcast<u32>(f32(cluster_first_hit(cluster)));
  results[at + CROSSING_CLUSTER_X] = bitcast<u32>(cluster_local(cluster).x);
  results[at + CROSSING_CLUSTER_Y] = bitcast<u32>(cluster_local(cluster).y);
  results[at + CROSSING_TIME_RESIDUAL] = bitcast<u32>(timing.residual_ns);
  for (var word = 0u; word < SHAPE_SIZE; word++) {
    results[at + CROSSING_SIZE + word] = bitcast<u32>(cluster_shape(cluster, word));
  }
}

// `crossings_at`: where the track's `CROSSING` records go, if tracks are kept.
fn measure_dut(dut: u32, layer: u32, probe: Probe, is_confirmed: bool, crossings_at: u32) {
  let base = dut_field(dut, DUT_HISTOGRAMS_AT);
  let timing = time_against_track(probe.cluster, select(NONE, required_cluster, needs_required(layer)));
  var flags = 0u;
  if (probe.is_inside && !is_confirmed) {
    add_to_bin(base + DUT_HISTOGRAM_COUNTERS, DUT_COUNTER_UNCONFIRMED, 1u);
  }
  if (probe.is_sound) {
    fill_edges(base, layer, probe);
  }
  if (probe.is_sound && probe.is_inside) {
    flags = fill_counted(dut, layer, probe, timing);
  }
  if (KEEP_TRACKS == 1u) {
    keep_crossing(crossings_at + CROSSING_WORDS * dut, probe, timing, flags);
  }
}

fn end_frame_on_duts(tracks: u32) {
  for (var dut = 0u; dut < DUTS; dut++) {
    if (dut_counts[dut].x > 0u) {
      let base = dut_field(dut, DUT_HISTOGRAMS_AT);
      add_to_bin(base + DUT_HISTOGRAM_PROBES_BY_TRACKS, min(tracks, MAX_TRACKS) - 1u, dut_counts[dut].x);
      add_to_bin(base + DUT_HISTOGRAM_EFFICIENCY_BY_TRACKS, min(tracks, MAX_TRACKS) - 1u, dut_counts[dut].y);
    }
  }
}
