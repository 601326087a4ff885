// One invocation per cluster: pairs the reference layer's clusters with the others' nearby in time, without any
// tracking. A pair belongs to the frame that owns its later cluster. Mirrors `cpu/correlations.ts`.

// Centres of even clusters lie on bin edges, where float32 and float64 would round apart.
const TIE_BREAK_PIXELS = 1.0 / 256.0;

fn fill_pair(layer: u32, cluster: u32, reference_cluster: u32, delay_ticks: i32) {
  let base = layer_histogram(layer, 0u);
  fill(base + LAYER_HISTOGRAM_TIME_CORRELATION, (f32(delay_ticks) + 0.5) / f32(TICKS_PER_NS));
  if (abs(delay_ticks) <= cut_ticks(CUT_WINDOW_TICKS)) {
    let pixels = to_pixels(layer, cluster_local(cluster)) + TIE_BREAK_PIXELS;
    let reference = to_pixels(REFERENCE_LAYER, cluster_local(reference_cluster)) + TIE_BREAK_PIXELS;
    fill_map(base + LAYER_HISTOGRAM_CORRELATION_XX, reference.x, pixels.x);
    fill_map(base + LAYER_HISTOGRAM_CORRELATION_YY, reference.y, pixels.y);
    fill_map(base + LAYER_HISTOGRAM_CORRELATION_XY, reference.y, pixels.x);
    fill_map(base + LAYER_HISTOGRAM_CORRELATION_YX, reference.x, pixels.y);
  }
}

// Pairs a cluster with those that a frame owns on another layer. That frame starts `ago_ticks` before the cluster's.
fn pair_up(cluster: u32, layer: u32, other_frame: u32, other_layer: u32, ago_ticks: i32) {
  let is_reference = layer == REFERENCE_LAYER;
  let ticks = cluster_ticks(cluster) + ago_ticks;
  let end = clusters_end(other_frame, other_layer);
  for (var other = clusters_start(other_frame, other_layer); other < end; other++) {
    if (owns(other_frame, cluster_ticks(other))) {
      let delay_ticks = select(1, -1, is_reference) * (ticks - cluster_ticks(other));
      let pair = select(vec2u(cluster, other), vec2u(other, cluster), is_reference);
      fill_pair(select(layer, other_layer, is_reference), pair.x, pair.y, delay_ticks);
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn correlate_clusters(@builtin(global_invocation_id) id: vec3u) {
  let cluster = id.x;
  if (cluster >= input[HEADER_HIT_COUNT]) {
    return;
  }
  // A slot without a cluster holds anything, but no layer's bounds include it.
  let frame = scratch[owner_at(cluster)] / LAYERS;
  let layer = scratch[owner_at(cluster)] % LAYERS;
  if (frame < input[HEADER_CONTEXT_FRAMES] || frame >= input[HEADER_FRAME_COUNT]
    || cluster < clusters_start(frame, layer) || cluster >= clusters_end(frame, layer)) {
    return;
  }
  if (!owns(frame, cluster_ticks(cluster)) || is_shower(frame)) {
    return;
  }
  let is_reference = layer == REFERENCE_LAYER;
  if (!is_reference) {
    pair_up(cluster, layer, frame, REFERENCE_LAYER, 0);
  }
  var ago_ticks = i32(frame_field(frame, FRAME_GAP));
  for (var back = 1u; back <= frame; back++) {
    let earlier = frame - back;
    if (frame_kind(earlier) != FRAME_KIND_NORMAL) {
      continue;
    }
    if (ago_ticks - i32(frame_field(earlier, FRAME_OWN_END)) >= cut_ticks(CUT_CORRELATION_TICKS)) {
      break;
    }
    for (var partner = 0u; partner < select(1u, LAYERS - 1u, is_reference); partner++) {
      let other_layer = select(REFERENCE_LAYER, partner + u32(partner >= REFERENCE_LAYER), is_reference);
      pair_up(cluster, layer, earlier, other_layer, ago_ticks);
    }
    ago_ticks += i32(frame_field(earlier, FRAME_GAP));
  }
}
