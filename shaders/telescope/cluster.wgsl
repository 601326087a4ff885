// One invocation per frame and layer: masks hits and joins neighbours in space and time. Mirrors `cpu/clusterer.ts`.
// A hit is named by where it lies in the input, and a rank is a place in the layer's sorted order.

const MIN_WEIGHT = 1e-6;
const LOG10_OF_2 = 0.30102999566;

fn hit_layer(hit: u32) -> u32 {
  return input[hit + HIT_TAG] & PLANE_BITS;
}

fn hit_pixel(hit: u32) -> vec2i {
  return vec2i(i32(input[hit + HIT_PIXEL] >> 16u), i32(input[hit + HIT_PIXEL] & 0xffffu));
}

fn hit_ticks(hit: u32) -> i32 {
  return i32(input[hit + HIT_TIME]);
}

fn hit_of(rank: u32) -> u32 {
  return scratch[order_at(rank)];
}

// The layer's first slot, and where its last hit ends in the input.
fn place_layer(frame: u32, layer: u32) -> vec2u {
  let first = frame_field(frame, FRAME_FIRST_HIT);
  var place = vec2u(first, 0u);
  for (var index = 0u; index < frame_field(frame, FRAME_HIT_COUNT); index++) {
    let hit = HEADER_SIZE + HIT_SIZE * (first + index);
    place.x += u32(hit_layer(hit) < layer);
    place.y = select(place.y, hit + HIT_SIZE, hit_layer(hit) == layer);
  }
  return place;
}

// Returns the rank after the last unmasked hit.
fn collect_hits(frame: u32, layer: u32, first_rank: u32, hits_end: u32, fills: bool) -> u32 {
  var end = first_rank;
  for (var hit = HEADER_SIZE + HIT_SIZE * frame_field(frame, FRAME_FIRST_HIT); hit < hits_end; hit += HIT_SIZE) {
    // Skipping in a loop of its own keeps neighbouring invocations in step for the work below.
    while (hit_layer(hit) != layer) {
      hit += HIT_SIZE;
    }
    let pixel = hit_pixel(hit);
    let is_masked = has_pixel(layer, LAYER_MASKED_AT, pixel);
    if (!is_masked) {
      scratch[order_at(end)] = hit;
      end++;
    }
    if (fills && owns(frame, hit_ticks(hit))) {
      count_on_layer(layer, COUNTER_HITS);
      if (is_masked) {
        count_on_layer(layer, COUNTER_MASKED_HITS);
      }
      let map = select(LAYER_HISTOGRAM_HIT_MAP, LAYER_HISTOGRAM_MASKED_HIT_MAP, is_masked);
      fill_map(layer_histogram(layer, map), f32(pixel.x), f32(pixel.y));
    }
  }
  return end;
}

fn comes_before(a: u32, b: u32) -> bool {
  return select(input[a + HIT_PIXEL] < input[b + HIT_PIXEL], a < b, input[a + HIT_PIXEL] == input[b + HIT_PIXEL]);
}

// Shell sort: in place, and as quick as insertion on the usual handful of hits.
fn sort_hits(first: u32, end: u32) {
  var gap = 1u;
  while (9u * gap < end - first) {
    gap = 3u * gap + 1u;
  }
  for (; gap > 0u; gap /= 3u) {
    for (var rank = first + gap; rank < end; rank++) {
      let hit = hit_of(rank);
      var to = rank;
      for (; to >= first + gap && comes_before(hit, hit_of(to - gap)); to -= gap) {
        scratch[order_at(to)] = hit_of(to - gap);
      }
      scratch[order_at(to)] = hit;
    }
  }
}

// Links the seed's cluster breadth first; its last member links to itself.
fn grow_cluster(layer: u32, seed: u32, end: u32) {
  let reach = layer_counts(layer, LAYER_REACH);
  var last = seed;
  var member = seed;
  scratch[link_at(seed)] = seed;
  loop {
    let pixel = hit_pixel(hit_of(member));
    let ticks = hit_ticks(hit_of(member));
    var other = member;
    while (other > seed && pixel.x - hit_pixel(hit_of(other - 1u)).x <= reach.x) {
      other--;
    }
    for (; other < end; other++) {
      let apart = hit_pixel(hit_of(other)) - pixel;
      if (apart.x > reach.x) {
        break;
      }
      if (scratch[link_at(other)] == NONE && abs(apart.y) <= reach.y
        && abs(hit_ticks(hit_of(other)) - ticks) <= cut_ticks(CUT_WINDOW_TICKS)) {
        scratch[link_at(last)] = other;
        scratch[link_at(other)] = other;
        last = other;
      }
    }
    if (member == last) {
      break;
    }
    member = scratch[link_at(member)];
  }
}

fn store_cluster(frame: u32, layer: u32, seed: u32, slot: u32, fills: bool) {
  let seed_pixel = hit_pixel(hit_of(seed));
  var size = 0.0;
  var charge = 0.0;
  var moment = vec2f(0.0);
  var earliest = hit_ticks(hit_of(seed));
  var member = seed;
  loop {
    let hit = hit_of(member);
    let weight = max(bitcast<f32>(input[hit + HIT_TAG] & ~PLANE_BITS), MIN_WEIGHT);
    size += 1.0;
    charge += weight;
    moment += weight * vec2f(hit_pixel(hit) - seed_pixel);
    earliest = min(earliest, hit_ticks(hit));
    if (scratch[link_at(member)] == member) {
      break;
    }
    member = scratch[link_at(member)];
  }
  let local = (vec2f(seed_pixel) - centre_pixel(layer) + moment / charge) * layer_pair(layer, LAYER_PITCH);
  var to = slot;
  for (; to > clusters_start(frame, layer) && cluster_x(to - 1u) > local.x; to--) {
    for (var word = 0u; word < CLUSTER_SIZE; word++) {
      scratch[cluster_at(to) + word] = scratch[cluster_at(to - 1u) + word];
    }
  }
  scratch[cluster_at(to) + CLUSTER_X] = bitcast<u32>(local.x);
  scratch[cluster_at(to) + CLUSTER_Y] = bitcast<u32>(local.y);
  scratch[cluster_at(to) + CLUSTER_TIME] = u32(earliest);

  if (fills && owns(frame, earliest)) {
    count_on_layer(layer, COUNTER_CLUSTERS);
    fill(layer_histogram(layer, LAYER_HISTOGRAM_CLUSTER_SIZE), size);
    fill(layer_histogram(layer, LAYER_HISTOGRAM_CLUSTER_CHARGE), log2(charge) * LOG10_OF_2);
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn cluster_frames(@builtin(global_invocation_id) id: vec3u) {
  let frame = id.x;
  let layer = id.y;
  if (frame >= input[HEADER_FRAME_COUNT]) {
    return;
  }
  let fills = frame >= input[HEADER_CONTEXT_FRAMES];
  let place = place_layer(frame, layer);
  let first = place.x;
  let end = select(first, collect_hits(frame, layer, first, place.y, fills), frame_kind(frame) == FRAME_KIND_NORMAL);
  sort_hits(first, end);
  for (var rank = first; rank < end; rank++) {
    scratch[link_at(rank)] = NONE;
  }

  scratch[bound_at(frame, layer)] = first;
  var slot = first;
  for (var seed = first; seed < end; seed++) {
    if (scratch[link_at(seed)] == NONE) {
      grow_cluster(layer, seed, end);
      store_cluster(frame, layer, seed, slot, fills);
      slot++;
    }
  }
  scratch[bound_at(frame, layer) + 1u] = slot;
  for (var cluster = first; cluster < slot; cluster++) {
    scratch[owner_at(cluster)] = LAYERS * frame + layer;
  }
}
