// Looks for free hits that continue a line.

// In a hit's state, above its z: its place on its track, from 1 at the downstream end, and whether it is the last.
const PLACE_SHIFT = 16u;
const IS_HEAD = 0x80000000u;

struct Sweep {
  window_rad: f32,
  max_slope: f32,
  max_chi2: f32,
  max_cost: f32,
  overlaps: u32,
  span: u32,
  triplet_cost: f32,
  quadruplet_cost: f32,
}

struct Match {
  outer: u32,
  inner: u32,
  chi2: f32,
  // The logarithm of the odds that the match is chance, but for a constant.
  cost: f32,
}

fn place_of(hit: u32) -> u32 {
  return (scratch[hit_at(hit) + HIT_STATE] >> PLACE_SHIFT) & 0xffu;
}

fn miss_variance(dz: f32, per_base: f32, kink_variance: f32) -> f32 {
  let lever = dz * per_base;
  return 2.0 * PIXEL_HIT_VARIANCE_MM2 * (1.0 + lever + lever * lever) + kink_variance * dz * dz;
}

// In a crowded layer windows narrow, to half of the hits that a search may look at. That bounds the work.
fn half_window(wanted_rad: f32, layer_hits: u32) -> u32 {
  let crowded = 16384u * SEARCH_MAX_SCANNED_HITS / max(layer_hits, SEARCH_MAX_SCANNED_HITS);
  return u32(min(wanted_rad * STEPS_PER_RAD, f32(crowded)));
}

// The free hit of `layer` that best continues the line from `outer` through `middle`.
fn continue_line(outer: vec3f, middle: vec3f, layer: u32, max_chi2: f32) -> Match {
  var best = Match(NO_HIT, NO_HIT, max_chi2, 0.0);
  let start = layer_start(layer);
  let end = layer_start(layer + 1u);
  let per_base = 1.0 / (middle.z - outer.z);
  let slope = (middle.xy - outer.xy) * per_base;
  let reach = middle_z[layer] - middle.z;
  let aim = middle.xy + slope * reach;
  let radius2 = norm2(aim) + 1.0;
  // A line that goes on across the beam axis would join two particles that fly apart.
  let crosses_axis = dot(aim, middle.xy) < 0.0;
  if (start == end || crosses_axis || !(radius2 < PIXEL_OUTER_RADIUS_MM * PIXEL_OUTER_RADIUS_MM)) {
    return best;
  }
  let kink = PIXEL_KINK_VARIANCE + PIXEL_KINK_VARIANCE_PER_SLOPE2 * norm2(slope);
  let scatter_rad = sqrt(max_chi2 * miss_variance(-abs(reach) - PIXEL_HALF_DEPTH_MM, per_base, kink) / radius2);
  let drift_rad = PIXEL_HALF_DEPTH_MM * abs(cross2(aim, slope)) / radius2;
  let half = half_window(scatter_rad + drift_rad, end - start);
  let opening = (azimuth_of(aim) - half) & 0xffffu;
  var best_variance = 1.0;
  var next = first_from(layer, opening);
  for (var left = min(end - start, SEARCH_MAX_SCANNED_HITS); left > 0u; left--) {
    let hit = select(next, start, next == end);
    next = hit + 1u;
    // Read together, ahead of any branch, so that the waits for memory overlap.
    let key = scratch[hit_at(hit) + HIT_KEY];
    let is_taken = place_of(hit) != 0u;
    let step = position_of(hit) - middle;
    if ((((key >> 16u) - opening) & 0xffffu) > 2u * half) {
      break;
    }
    let variance = miss_variance(step.z, per_base, kink);
    let chi2 = norm2(step.xy - slope * step.z) / variance;
    if (!is_taken && step.z < -STEP_Z_MM / 2.0 && chi2 < best.chi2) {
      best.inner = hit;
      best.chi2 = chi2;
      best_variance = variance;
    }
  }
  best.cost = log((best.chi2 + PIXEL_CHI2_FLOOR) * best_variance);
  return best;
}

// The best triplet of free hits around a middle one that ends in `layer`.
fn best_seed(middle_hit: u32, middle_layer: u32, layer: u32, sweep: Sweep) -> Match {
  var best = Match(NO_HIT, NO_HIT, 0.0, sweep.max_cost);
  let middle = position_of(middle_hit);
  let azimuth = scratch[hit_at(middle_hit) + HIT_KEY] >> 16u;
  let last_layer = min(LAYERS - 1u, layer + sweep.span);
  for (var outer_layer = max(layer + 1u, middle_layer + 1u - sweep.overlaps); outer_layer <= last_layer; outer_layer++) {
    let start = layer_start(outer_layer);
    let end = layer_start(outer_layer + 1u);
    let half = half_window(sweep.window_rad, end - start);
    let opening = (azimuth - half) & 0xffffu;
    var next = first_from(outer_layer, opening);
    for (var left = min(end - start, SEARCH_MAX_SCANNED_HITS); left > 0u; left--) {
      let hit = select(next, start, next == end);
      next = hit + 1u;
      let key = scratch[hit_at(hit) + HIT_KEY];
      let is_taken = place_of(hit) != 0u;
      let outer = position_of(hit);
      if ((((key >> 16u) - opening) & 0xffffu) > 2u * half) {
        break;
      }
      if (is_taken || outer.z - middle.z < STEP_Z_MM / 2.0) {
        continue;
      }
      let slope = (outer.xy - middle.xy) / (outer.z - middle.z);
      let slope2 = norm2(slope) + 1e-8;
      if (slope2 > sweep.max_slope * sweep.max_slope) {
        continue;
      }
      let found = continue_line(outer, middle, layer, sweep.max_chi2);
      let moment = cross2(middle.xy, slope);
      let beam_z = middle.z - dot(middle.xy, slope) / slope2;
      let cost = found.cost
        + PIXEL_MISS_COST * log(1.0 + moment * moment / slope2 / PIXEL_MISS_MM2)
        + PIXEL_BEAM_Z_COST * log(1.0 + beam_z * beam_z / PIXEL_BEAM_Z_MM2)
        + select(0.0, PIXEL_GAP_COST, outer_layer > layer + 2u);
      if (found.inner != NO_HIT && cost < best.cost) {
        best = Match(hit, found.inner, found.chi2, cost);
      }
    }
  }
  return best;
}
