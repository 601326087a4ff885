// One invocation per frame and layer: pairs its clusters with the reference layer's nearby in time, without any
// tracking. A pair belongs to the frame that owns its later cluster. Mirrors `cpu/correlations.ts`.

// Centres of even clusters lie on bin edges, where float32 and float64 would round apart.
const TIE_BREAK_PIXELS = 1.0 / 256.0;

// `lead_ticks` is how much later the layer's frame starts than the reference's.
fn pair_up(layer: u32, frame: u32, reference_frame: u32, lead_ticks: i32) {
  let base = layer_histogram(layer, 0u);
  let reference_end = clusters_end(reference_frame, REFERENCE_LAYER);
  for (var cluster = clusters_start(frame, layer); cluster < clusters_end(frame, layer); cluster++) {
    if (!owns(frame, cluster_ticks(cluster))) {
      continue;
    }
    let pixels = to_pixels(layer, cluster_local(cluster)) + TIE_BREAK_PIXELS;
    for (var other = clusters_start(reference_frame, REFERENCE_LAYER); other < reference_end; other++) {
      if (!owns(reference_frame, cluster_ticks(other))) {
        continue;
      }
      let delay_ticks = cluster_ticks(cluster) - cluster_ticks(other) + lead_ticks;
      fill(base + LAYER_HISTOGRAM_TIME_CORRELATION, (f32(delay_ticks) + 0.5) / f32(TICKS_PER_NS));
      if (abs(delay_ticks) <= cut_ticks(CUT_WINDOW_TICKS)) {
        let reference = to_pixels(REFERENCE_LAYER, cluster_local(other)) + TIE_BREAK_PIXELS;
        fill_map(base + LAYER_HISTOGRAM_CORRELATION_XX, reference.x, pixels.x);
        fill_map(base + LAYER_HISTOGRAM_CORRELATION_YY, reference.y, pixels.y);
        fill_map(base + LAYER_HISTOGRAM_CORRELATION_XY, reference.y, pixels.x);
        fill_map(base + LAYER_HISTOGRAM_CORRELATION_YX, reference.x, pixels.y);
      }
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn correlate_frames(@builtin(global_invocation_id) id: vec3u) {
  let frame = input[HEADER_CONTEXT_FRAMES] + id.x;
  let layer = id.y;
  if (frame >= input[HEADER_FRAME_COUNT] || layer == REFERENCE_LAYER || is_shower(frame)) {
    return;
  }
  pair_up(layer, frame, frame, 0);
  var ago_ticks = i32(frame_field(frame, FRAME_GAP));
  for (var back = 1u; back <= frame; back++) {
    let earlier = frame - back;
    if (frame_kind(earlier) != FRAME_KIND_NORMAL) {
      continue;
    }
    if (ago_ticks - i32(frame_field(earlier, FRAME_OWN_END)) >= cut_ticks(CUT_CORRELATION_TICKS)) {
      break;
    }
    pair_up(layer, frame, earlier, ago_ticks);
    pair_up(layer, earlier, frame, -ago_ticks);
    ago_ticks += i32(frame_field(earlier, FRAME_GAP));
  }
}
