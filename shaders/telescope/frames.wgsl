// A batch's frames, and their clusters in the scratch buffer (`gpu-layout.ts`).
// A frame has a slot for each of its hits, layer after layer. A layer's clusters fill its first slots, in order of local x.

const NONE = 0xffffffffu;

fn frame_field(frame: u32, field: u32) -> u32 {
  return input[input[HEADER_FRAMES_AT] + FRAME_SIZE * frame + field];
}

fn frame_kind(frame: u32) -> u32 {
  return frame_field(frame, FRAME_KIND) & ((1u << GAP_LAYERS_SHIFT) - 1u);
}

fn gap_layers(frame: u32) -> u32 {
  return frame_field(frame, FRAME_KIND) >> GAP_LAYERS_SHIFT;
}

fn owns(frame: u32, ticks: i32) -> bool {
  return ticks >= i32(frame_field(frame, FRAME_OWN_START)) && ticks < i32(frame_field(frame, FRAME_OWN_END));
}

fn order_at(hit: u32) -> u32 {
  return hit;
}

// Once a layer is clustered, the order of its hits gives way to each cluster's `LAYERS * frame + layer`.
fn owner_at(cluster: u32) -> u32 {
  return order_at(cluster);
}

fn link_at(hit: u32) -> u32 {
  return input[HEADER_HIT_COUNT] + hit;
}

fn cluster_at(cluster: u32) -> u32 {
  return 2u * input[HEADER_HIT_COUNT] + CLUSTER_SIZE * cluster;
}

// Of the DUT's cluster whose earliest hit has this number.
fn shape_at(first_hit: u32) -> u32 {
  return (2u + CLUSTER_SIZE) * input[HEADER_HIT_COUNT] + SHAPE_SIZE * first_hit;
}

fn score_at(search: u32, cluster: u32) -> u32 {
  return (2u + CLUSTER_SIZE + SHAPE_SIZE + search) * input[HEADER_HIT_COUNT] + cluster;
}

fn bound_at(frame: u32, layer: u32) -> u32 {
  return score_at(LAYERS + 1u, 0u) + 2u * (LAYERS * frame + layer);
}

fn clusters_start(frame: u32, layer: u32) -> u32 {
  return scratch[bound_at(frame, layer)];
}

fn clusters_end(frame: u32, layer: u32) -> u32 {
  return scratch[bound_at(frame, layer) + 1u];
}

fn cluster_x(cluster: u32) -> f32 {
  return bitcast<f32>(scratch[cluster_at(cluster) + CLUSTER_X]);
}

fn cluster_local(cluster: u32) -> vec2f {
  return vec2f(cluster_x(cluster), bitcast<f32>(scratch[cluster_at(cluster) + CLUSTER_Y]));
}

fn cluster_ticks(cluster: u32) -> i32 {
  return i32(scratch[cluster_at(cluster) + CLUSTER_TIME]);
}

fn cluster_first_hit(cluster: u32) -> u32 {
  return scratch[cluster_at(cluster) + CLUSTER_FIRST_HIT];
}

fn cluster_shape(cluster: u32, field: u32) -> f32 {
  return bitcast<f32>(scratch[shape_at(cluster_first_hit(cluster)) + field]);
}

// The first of a layer's clusters at or beyond this local x.
fn first_cluster_from(frame: u32, layer: u32, x: f32) -> u32 {
  var low = clusters_start(frame, layer);
  var high = clusters_end(frame, layer);
  while (low < high) {
    let middle = (low + high) >> 1u;
    if (cluster_x(middle) < x) {
      low = middle + 1u;
    } else {
      high = middle;
    }
  }
  return low;
}

// Too large to reconstruct: by its hits, or by the combinations that the finder would have to try.
fn is_shower(frame: u32) -> bool {
  var most = 1.0;
  var second = 1.0;
  var product = 1.0;
  for (var rest = search_field(LAYERS, SEARCH_LAYER_SET); rest != 0u; rest &= rest - 1u) {
    let layer = firstTrailingBit(rest);
    let count = f32(max(1u, clusters_end(frame, layer) - clusters_start(frame, layer)));
    second = max(second, min(most, count));
    most = max(most, count);
    product = min(product * count, 1e30);
  }
  let combinations = select(most * second, product, IS_EXHAUSTIVE == 1u);
  return frame_kind(frame) != FRAME_KIND_NORMAL || combinations > real(CUT_SHOWER_COMBINATIONS);
}
