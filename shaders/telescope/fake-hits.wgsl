// Counts a DUT's hits that no particle explains. Mirrors `cpu/fake-hits.ts`, which explains the steps.

fn mixed(word: u32) -> u32 {
  let once = (word ^ (word >> 16u)) * 0x45d9f3bu;
  let twice = (once ^ (once >> 16u)) * 0x45d9f3bu;
  return twice ^ (twice >> 16u);
}

fn witness_layer(dut: u32, witness: u32) -> u32 {
  return dut_field(dut, DUT_WITNESSES + witness % WITNESSES);
}

fn cluster_count(frame: u32, layer: u32) -> f32 {
  return f32(clusters_end(frame, layer) - clusters_start(frame, layer));
}

fn can_watch(frame: u32, dut: u32, layer: u32) -> bool {
  var most = 0.0;
  for (var witness = 0u; witness < WITNESSES; witness++) {
    most = max(most, cluster_count(frame, witness_layer(dut, witness)));
  }
  return (gap_layers(frame) & (search_field(LAYERS, SEARCH_LAYER_SET) | (1u << layer))) == 0u
    && most * most * cluster_count(frame, layer) <= f32(conditions[CUT_MAX_WORK]);
}

fn is_near_in_time(cluster: u32, ticks: i32) -> bool {
  return abs(cluster_ticks(cluster) - ticks) <= cut_ticks(CUT_WINDOW_TICKS);
}

// `place` is global.
fn is_explained(frame: u32, dut: u32, place: vec3f, ticks: i32) -> bool {
  for (var pair = 0u; pair < WITNESSES; pair++) {
    let one_layer = witness_layer(dut, pair);
    let other_layer = witness_layer(dut, pair + 1u);
    let tolerance = real(dut_at(dut, DUT_TOLERANCES + pair));
    for (var one = clusters_start(frame, one_layer); one < clusters_end(frame, one_layer); one++) {
      let start = to_global(one_layer, cluster_local(one)) - place;
      if (!is_near_in_time(one, ticks) || max(abs(start.x), abs(start.y)) > tolerance + real(CUT_MAX_SLOPE) * abs(start.z)) {
        continue;
      }
      for (var other = clusters_start(frame, other_layer); other < clusters_end(frame, other_layer); other++) {
        let end = to_global(other_layer, cluster_local(other)) - place;
        let miss = abs(start.xy + start.z / (start.z - end.z) * (end.xy - start.xy));
        if (is_near_in_time(other, ticks) && max(miss.x, miss.y) < tolerance) {
          return true;
        }
      }
    }
  }
  return false;
}

fn count_fake_hits(frame: u32, dut: u32) {
  let layer = dut_field(dut, DUT_LAYER);
  let counters = dut_field(dut, DUT_HISTOGRAMS_AT) + DUT_HISTOGRAM_COUNTERS;
  let watched = dut_field(dut, DUT_WATCHED_AT);
  if (!can_watch(frame, dut, layer)) {
    return;
  }
  add_to_bin(counters, DUT_COUNTER_WATCHED_FRAMES, 1u);
  for (var cluster = clusters_start(frame, layer); cluster < clusters_end(frame, layer); cluster++) {
    let ticks = cluster_ticks(cluster);
    let hit = HEADER_SIZE + HIT_SIZE * cluster_first_hit(cluster);
    if (!owns(frame, ticks) || !map_has(watched, layer, hit_pixel(hit))
      || is_explained(frame, dut, to_global(layer, cluster_local(cluster)), ticks)) {
      continue;
    }
    add_to_bin(counters, DUT_COUNTER_FAKE_HITS, u32(cluster_shape(cluster, SHAPE_PIXELS)));

    let random = mixed(input[hit + HIT_PIXEL] ^ mixed(frame_field(frame, FRAME_START_LOW)));
    let corner = vec2u(dut_field(dut, DUT_CORNER), dut_field(dut, DUT_CORNER + 1u));
    let span = vec2u(dut_field(dut, DUT_SPAN), dut_field(dut, DUT_SPAN + 1u));
    let pixel = vec2i(corner + ((vec2u(random & 0xffffu, random >> 16u) * span) >> vec2u(16u)));
    if (map_has(watched, layer, pixel)) {
      let local = (vec2f(pixel) - centre_pixel(layer)) * layer_pair(layer, LAYER_PITCH);
      add_to_bin(counters, DUT_COUNTER_TRIALS, 1u);
      add_to_bin(counters, DUT_COUNTER_HIDDEN_TRIALS, u32(is_explained(frame, dut, to_global(layer, local), ticks)));
    }
  }
}
