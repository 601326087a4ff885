// One invocation per frame and search. Search l probes tracking layer l, or counts a DUT's fake hits; the last one finds
// the tracks proper, which probe the DUTs. Mirrors `cpu/kernel.ts`.

const CROSSINGS_AT = TRACK_SIZE + 2u * LAYERS;
const TRACK_WORDS = CROSSINGS_AT + CROSSING_WORDS * DUTS;

fn track_count(frame: u32) -> u32 {
  return results[frame] & ((1u << CHECKSUM_SHIFT) - 1u);
}

// See `checksum.ts`.
fn track_checksum(state: vec4f) -> u32 {
  let steps = vec4u(CHECKSUM_STEPS_PER_X_MM, CHECKSUM_STEPS_PER_Y_MM, CHECKSUM_STEPS_PER_SLOPE_X, CHECKSUM_STEPS_PER_SLOPE_Y);
  return bitcast<u32>(i32(floor(dot(vec4f(steps), vec4f(state.xy, abs(state.zw))))));
}

// Where the frame's next track is kept.
fn next_track_at(frame: u32) -> u32 {
  return input[HEADER_FRAME_COUNT] + TRACK_WORDS * (frame_field(frame, FRAME_FIRST_HIT) / MIN_TRACK_PLANES + track_count(frame));
}

fn keep_track(at: u32, chi2: f32, state: vec4f) {
  results[at + TRACK_TIME] = u32(track.earliest);
  results[at + TRACK_LAYERS] = track.layer_set;
  results[at + TRACK_CHI2] = bitcast<u32>(chi2);
  for (var component = 0u; component < 4u; component++) {
    results[at + TRACK_X + component] = bitcast<u32>(state[component]);
  }
  for (var rest = track.layer_set; rest != 0u; rest &= rest - 1u) {
    let layer = firstTrailingBit(rest);
    let local = bitcast<vec2u>(cluster_local(track_cluster[layer]));
    results[at + TRACK_SIZE + 2u * layer] = local.x;
    results[at + TRACK_SIZE + 2u * layer + 1u] = local.y;
  }
}

fn report_track(frame: u32) {
  var chi2 = 0.0;
  for (var rest = track.layer_set; rest != 0u; rest &= rest - 1u) {
    let layer = firstTrailingBit(rest);
    let fitted = predict(CUT_FIT_TABLES_AT, layer).fitted;
    let residual = cluster_local(track_cluster[layer]) - fitted;
    let sigma = layer_pair(layer, LAYER_SIGMA);
    // The product of offset and residual includes the kinks' share of χ².
    chi2 += dot(track_offset[layer] / sigma, residual / sigma);
    if (gives_residuals(layer, fitted)) {
      fill(layer_histogram(layer, LAYER_HISTOGRAM_BIASED_RESIDUAL_X), 1000.0 * residual.x);
      fill(layer_histogram(layer, LAYER_HISTOGRAM_BIASED_RESIDUAL_Y), 1000.0 * residual.y);
    }
  }
  chi2 = max(0.0, chi2);
  let state = track_state();
  add_to_bin(HISTOGRAM_TRACKS, 0u, 1u);
  fill(HISTOGRAM_CHI2, chi2 / track_ndf());
  fill(HISTOGRAM_SLOPE_X, 1000.0 * state.z);
  fill(HISTOGRAM_SLOPE_Y, 1000.0 * state.w);
  if (KEEP_TRACKS == 1u) {
    keep_track(next_track_at(frame), chi2, state);
  }
  results[frame] = (results[frame] + 1u + (track_checksum(state) << CHECKSUM_SHIFT)) & ~SHOWER;
}

fn count_in_gap(frame: u32) {
  let tracking = search_field(LAYERS, SEARCH_LAYER_SET);
  var hits = 0u;
  var tracking_hits = 0u;
  for (var hit = 0u; hit < frame_field(frame, FRAME_HIT_COUNT); hit++) {
    let at = HEADER_SIZE + HIT_SIZE * (frame_field(frame, FRAME_FIRST_HIT) + hit);
    if (owns(frame, hit_ticks(at))) {
      hits++;
      tracking_hits += (tracking >> (input[at + HIT_TAG] & PLANE_BITS)) & 1u;
    }
  }
  let frames = u32(frame_kind(frame) != FRAME_KIND_SHOWER_CONTINUED);
  add_to_bin(HISTOGRAM_IN_GAPS, IN_GAPS_FRAMES, frames);
  add_to_bin(HISTOGRAM_IN_GAPS, IN_GAPS_HITS, hits);
  if ((gap_layers(frame) & tracking) != 0u) {
    add_to_bin(HISTOGRAM_IN_GAPS, IN_GAPS_TRACKING_FRAMES, frames);
    add_to_bin(HISTOGRAM_IN_GAPS, IN_GAPS_TRACKING_HITS, tracking_hits);
    add_to_bin(HISTOGRAM_IN_GAPS, IN_GAPS_TRACKS, track_count(frame));
  }
}

fn use_track(frame: u32, search: u32) {
  let is_main = search == LAYERS;
  if (is_main) {
    match_all(frame);
  }
  // One loop for both kinds of search, since the driver copies `probe_layer` to wherever it is called.
  for (var dut = 0u; dut < select(1u, DUTS, is_main); dut++) {
    let layer = select(search, dut_field(dut, DUT_LAYER), is_main);
    let is_confirmed = !is_main || !needs_required(layer) || required_cluster != NONE;
    let probe = probe_layer(frame, layer, is_confirmed);
    if (DUTS > 0u && is_main) {
      measure_dut(dut, layer, probe, is_confirmed, next_track_at(frame) + CROSSINGS_AT);
    }
  }
  if (is_main) {
    report_track(frame);
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn track_frames(@builtin(global_invocation_id) id: vec3u) {
  let frame = input[HEADER_CONTEXT_FRAMES] + id.x;
  let search = id.y;
  if (frame >= input[HEADER_FRAME_COUNT]) {
    return;
  }
  if (search != LAYERS && layer_field(search, LAYER_DUT) != NONE) {
    if (!is_shower(frame)) {
      count_fake_hits(frame, layer_field(search, LAYER_DUT));
    }
    return;
  }
  var step = STEP_SHOWER;
  if (!is_shower(frame)) {
    step = find_tracks(frame, search);
  }
  if (search != LAYERS) {
    return;
  }
  end_frame_on_duts(track_count(frame));
  if (step == STEP_SHOWER) {
    results[frame] |= SHOWER;
  } else {
    fill(HISTOGRAM_TRACKS_PER_FRAME, f32(track_count(frame)));
  }
  if (frame_kind(frame) != FRAME_KIND_SHOWER_CONTINUED) {
    add_to_bin(HISTOGRAM_CUT_FLOW, step, 1u);
  }
  if (gap_layers(frame) != 0u) {
    count_in_gap(frame);
  }
}
