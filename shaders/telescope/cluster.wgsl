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
  return i32(input[hit + HIT_TIME] & conditions[CUT_TIME_BITS]);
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

// In electrons if the layer has a calibration: see `hit-calibration.ts`.
fn hit_charge(layer: u32, hit: u32) -> f32 {
  let read_out = bitcast<f32>(input[hit + HIT_TAG] & ~PLANE_BITS);
  let table = layer_field(layer, LAYER_CALIBRATION_AT);
  if (table == 0u) {
    return read_out;
  }
  let at = table + layer_field(layer, LAYER_CALIBRATION_STRIDE) * pixel_index(layer, hit_pixel(hit));
  let a = real(at);
  let b = real(at + 1u);
  let c = real(at + 2u);
  let d = real(at + 3u);
  if (layer_field(layer, LAYER_IS_SURROGATE) == 0u) {
    return a + read_out * (b + read_out * (c + read_out * d));
  }
  let above = read_out - b - a * d;
  return d + (above + sqrt(max(0.0, above * above + 4.0 * a * c))) / (2.0 * a);
}

// Along one axis of a DUT's cluster, in pixels: its centre of gravity with the η correction, if it is two pixels wide.
fn with_eta(layer: u32, axis: u32, centre: f32, first: i32, last: i32) -> f32 {
  let curve = layer_field(layer, LAYER_ETA_AT + axis);
  if (curve == 0u || last != first + 1) {
    return centre;
  }
  let step = (centre - f32(first)) * f32(ETA_KNOTS - 1u);
  let knot = clamp(floor(step), 0.0, f32(ETA_KNOTS - 2u));
  return f32(first) + mix(real(curve + u32(knot)), real(curve + u32(knot) + 1u), step - knot);
}

fn store_shape(first_hit: u32, charge: f32, seed_charge: f32, pixels: f32, widths: vec2i) {
  let at = shape_at(first_hit);
  scratch[at + SHAPE_CHARGE] = bitcast<u32>(charge);
  scratch[at + SHAPE_SEED_CHARGE] = bitcast<u32>(seed_charge);
  scratch[at + SHAPE_PIXELS] = bitcast<u32>(pixels);
  scratch[at + SHAPE_COLUMNS] = bitcast<u32>(f32(widths.x));
  scratch[at + SHAPE_ROWS] = bitcast<u32>(f32(widths.y));
}

fn store_cluster(frame: u32, layer: u32, seed: u32, slot: u32, fills: bool) {
  let seed_pixel = hit_pixel(hit_of(seed));
  var size = 0.0;
  var weights = 0.0;
  var moment = vec2f(0.0);
  // The sum and the largest.
  var charges = vec2f(0.0);
  // Counted from the seed.
  var low = vec2i(0);
  var high = vec2i(0);
  var earliest_hit = hit_of(seed);
  var member = seed;
  loop {
    let hit = hit_of(member);
    let charge = max(0.0, hit_charge(layer, hit));
    let weight = max(charge, MIN_WEIGHT);
    let apart = hit_pixel(hit) - seed_pixel;
    size += 1.0;
    weights += weight;
    moment += weight * vec2f(apart);
    charges = vec2f(charges.x + charge, max(charges.y, charge));
    low = min(low, apart);
    high = max(high, apart);
    earliest_hit = select(earliest_hit, hit, i32(input[hit + HIT_TIME]) < i32(input[earliest_hit + HIT_TIME]));
    if (scratch[link_at(member)] == member) {
      break;
    }
    member = scratch[link_at(member)];
  }
  let earliest = hit_ticks(earliest_hit);
  let first_hit = (earliest_hit - HEADER_SIZE) / HIT_SIZE;
  var centre = moment / weights;
  if (layer_field(layer, LAYER_DUT) != NONE) {
    store_shape(first_hit, charges.x, charges.y, size, high - low + 1);
    centre = vec2f(with_eta(layer, 0u, centre.x, low.x, high.x), with_eta(layer, 1u, centre.y, low.y, high.y));
  }
  let local = (vec2f(seed_pixel) - centre_pixel(layer) + centre) * layer_pair(layer, LAYER_PITCH);
  var to = slot;
  for (; to > clusters_start(frame, layer) && cluster_x(to - 1u) > local.x; to--) {
    for (var word = 0u; word < CLUSTER_SIZE; word++) {
      scratch[cluster_at(to) + word] = scratch[cluster_at(to - 1u) + word];
    }
  }
  scratch[cluster_at(to) + CLUSTER_X] = bitcast<u32>(local.x);
  scratch[cluster_at(to) + CLUSTER_Y] = bitcast<u32>(local.y);
  scratch[cluster_at(to) + CLUSTER_TIME] = u32(earliest);
  scratch[cluster_at(to) + CLUSTER_FIRST_HIT] = first_hit;

  if (fills && owns(frame, earliest)) {
    count_on_layer(layer, COUNTER_CLUSTERS);
    fill(layer_histogram(layer, LAYER_HISTOGRAM_CLUSTER_SIZE), size);
    fill(layer_histogram(layer, LAYER_HISTOGRAM_CLUSTER_CHARGE), log2(weights) * LOG10_OF_2);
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
