// Measures a layer with a track that was found and fitted without it. Mirrors `cpu/probe.ts`.

// The nearest cluster inside the match window and in time, or NONE. Off time, only owned clusters count.
fn match_cluster(crossing: vec2f, frame: u32, layer: u32, is_off_time: bool, shift_ticks: i32) -> u32 {
  let window = layer_pair(layer, LAYER_MATCH);
  let end = clusters_end(frame, layer);
  var nearest = NONE;
  var nearest_distance = NEVER;
  for (var cluster = first_cluster_from(frame, layer, crossing.x - window.x); cluster < end; cluster++) {
    let miss = (cluster_local(cluster) - crossing) / window;
    if (miss.x >= 1.0) {
      break;
    }
    let ticks = cluster_ticks(cluster);
    if (abs(miss.y) < 1.0 && dot(miss, miss) < nearest_distance && is_in_time(ticks + shift_ticks)
      && (!is_off_time || owns(frame, ticks))) {
      nearest = cluster;
      nearest_distance = dot(miss, miss);
    }
  }
  return nearest;
}

// The same match among clusters from well before the track, which can only be chance.
fn matches_off_time(crossing: vec2f, frame: u32, layer: u32) -> bool {
  var shift_ticks = cut_ticks(CUT_OFF_TIME_TICKS);
  for (var back = 0u; back <= frame; back++) {
    let earlier = frame - back;
    if (frame_kind(earlier) != FRAME_KIND_NORMAL) {
      continue;
    }
    if (shift_ticks + i32(frame_field(earlier, FRAME_OWN_END)) <= track.latest - cut_ticks(CUT_WINDOW_TICKS)) {
      break;
    }
    if (match_cluster(crossing, earlier, layer, true, shift_ticks) != NONE) {
      return true;
    }
    shift_ticks -= i32(frame_field(earlier, FRAME_GAP));
  }
  return false;
}

fn time_residual_ns(cluster: u32) -> f32 {
  var sum_ticks = 0;
  for (var rest = track.layer_set; rest != 0u; rest &= rest - 1u) {
    sum_ticks += cluster_ticks(cluster) - cluster_ticks(track_cluster[firstTrailingBit(rest)]);
  }
  // The added tenth of a tick keeps whole-numbered times off the bin edges.
  return (f32(sum_ticks) + 0.1) / f32(countOneBits(track.layer_set) * TICKS_PER_NS);
}

fn gives_residuals(layer: u32, crossing: vec2f) -> bool {
  if (layer_field(layer, LAYER_RESIDUAL_AREA_AT) == 0u) {
    return true;
  }
  let pixel = floor(to_pixels(layer, crossing) + 0.5);
  return all(pixel >= vec2f(0.0)) && all(pixel < vec2f(layer_counts(layer, LAYER_PIXELS)))
    && has_pixel(layer, LAYER_RESIDUAL_AREA_AT, vec2i(pixel));
}

// `cpu/probe.ts` explains these.
struct Probe {
  crossing: vec2f,
  cluster: u32,
  pixel: vec2i,
  is_inside: bool,
  is_sound: bool,
  in_pixel_um: vec2f,
}

fn probe_layer(frame: u32, layer: u32, is_confirmed: bool) -> Probe {
  let base = layer_histogram(layer, 0u);
  let prediction = predict(CUT_FIT_TABLES_AT, layer);
  let crossing = prediction.fitted;
  let pixels = to_pixels(layer, crossing);
  let cluster = match_cluster(crossing, frame, layer, false, 0);
  if (cluster != NONE && is_confirmed && gives_residuals(layer, crossing)) {
    let residual = cluster_local(cluster) - crossing;
    fill(base + LAYER_HISTOGRAM_RESIDUAL_X, 1000.0 * residual.x);
    fill(base + LAYER_HISTOGRAM_RESIDUAL_Y, 1000.0 * residual.y);
    fill(base + LAYER_HISTOGRAM_PULL_X, residual.x / real(prediction.at + PREDICTION_SIGMA_X));
    fill(base + LAYER_HISTOGRAM_PULL_Y, residual.y / real(prediction.at + PREDICTION_SIGMA_Y));
    fill_map(base + LAYER_HISTOGRAM_RESIDUAL_X_VS_Y, pixels.y, 1000.0 * residual.x);
    fill_map(base + LAYER_HISTOGRAM_RESIDUAL_Y_VS_X, pixels.x, 1000.0 * residual.y);
    fill(base + LAYER_HISTOGRAM_TIME_RESIDUAL, time_residual_ns(cluster));
  }

  let pixel = vec2i(clamp(floor(pixels + 0.5), vec2f(0.0), vec2f(layer_counts(layer, LAYER_PIXELS) - 1)));
  let is_probed = !has_pixel(layer, LAYER_UNPROBED_AT, pixel);
  let is_in_gap = (gap_layers(frame) & (1u << layer)) != 0u;
  let is_inside = is_probed && all(abs(crossing) < half_size(layer) - layer_pair(layer, LAYER_EDGE));
  // A cell of two pixels begins at an even one.
  let odd = vec2i(i32(conditions[CUT_IN_PIXEL_CELL]) - 1);
  let in_pixel_um = 1000.0 * (pixels - vec2f(pixel) + vec2f(pixel & odd) - 0.5 * vec2f(odd)) * layer_pair(layer, LAYER_PITCH);
  let probe = Probe(crossing, cluster, pixel, is_inside, is_probed && is_confirmed && !is_in_gap, in_pixel_um);
  if (!is_inside || !is_confirmed) {
    return probe;
  }
  if (is_in_gap) {
    count_on_layer(layer, COUNTER_PROBES_IN_GAPS);
    return probe;
  }
  count_on_layer(layer, COUNTER_PROBES);
  fill_map(base + LAYER_HISTOGRAM_PROBE_MAP, pixels.x, pixels.y);
  fill_map(base + LAYER_HISTOGRAM_IN_PIXEL_PROBES, in_pixel_um.x, in_pixel_um.y);
  if (matches_off_time(crossing, frame, layer)) {
    count_on_layer(layer, COUNTER_ACCIDENTAL);
  }
  if (cluster != NONE) {
    count_on_layer(layer, COUNTER_MATCHED);
    fill_map(base + LAYER_HISTOGRAM_EFFICIENCY_MAP, pixels.x, pixels.y);
    fill_map(base + LAYER_HISTOGRAM_IN_PIXEL_EFFICIENCY, in_pixel_um.x, in_pixel_um.y);
  }
  return probe;
}
