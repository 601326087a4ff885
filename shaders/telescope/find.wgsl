// Finds a frame's tracks, best first, each cluster used once. Mirrors `cpu/track-finder.ts`, which explains the steps.

// A cluster's score is that of the best track it seeds, or one of these.
const UNSEARCHED = -1.0;
const NO_TRACK = 1e30;
const TAKEN = 2e30;

struct Finder {
  frame: u32,
  search: u32,
  layer_set: u32,
  furthest_step: u32,
  work: u32,
  chosen_layers: u32,
}

var<private> finder: Finder;
var<private> chosen: array<u32, LAYERS>;

fn score_of(cluster: u32) -> f32 {
  return bitcast<f32>(scratch[score_at(finder.search, cluster)]);
}

fn set_score(cluster: u32, score: f32) {
  scratch[score_at(finder.search, cluster)] = bitcast<u32>(score);
}

fn is_out_of_work() -> bool {
  return finder.work > conditions[CUT_MAX_WORK];
}

fn reach_step(step: u32) {
  finder.furthest_step = max(finder.furthest_step, step);
}

fn layers_with_free_clusters() -> u32 {
  var layers = 0u;
  for (var rest = finder.layer_set; rest != 0u; rest &= rest - 1u) {
    let layer = firstTrailingBit(rest);
    for (var cluster = clusters_start(finder.frame, layer); cluster < clusters_end(finder.frame, layer); cluster++) {
      if (score_of(cluster) != TAKEN) {
        layers |= 1u << layer;
        break;
      }
    }
  }
  return layers;
}

fn passes_chi2(chi2: f32) -> bool {
  reach_step(STEP_BAD_CHI2);
  return chi2 <= real(CUT_MAX_CHI2_PER_NDF) * track_ndf();
}

// Makes the chosen clusters the track, and returns its χ².
fn assemble_chosen() -> f32 {
  let first = firstTrailingBit(finder.chosen_layers);
  let last = firstLeadingBit(finder.chosen_layers);
  seed_track(first, chosen[first], last, chosen[last]);
  var chi2 = 0.0;
  for (var rest = finder.chosen_layers & ~track.layer_set; rest != 0u; rest &= rest - 1u) {
    let layer = firstTrailingBit(rest);
    let prediction = predict(CUT_FIND_TABLES_AT, layer);
    chi2 += added_chi2(prediction, chosen[layer]);
    add_to_track(layer, chosen[layer], prediction);
  }
  return chi2;
}

fn take_track() {
  for (var rest = track.layer_set; rest != 0u; rest &= rest - 1u) {
    set_score(track_cluster[firstTrailingBit(rest)], TAKEN);
  }
  reach_step(STEP_TRACKED);
  if (owns(finder.frame, track.earliest)) {
    use_track(finder.frame, finder.search);
  }
}

fn follow_road(inner_layers: u32, max_missing: u32) -> f32 {
  var chi2 = 0.0;
  var missing = 0u;
  for (var rest = inner_layers; rest != 0u; rest &= rest - 1u) {
    let layer = firstTrailingBit(rest);
    let prediction = predict(CUT_FIND_TABLES_AT, layer);
    let road = sqrt(real(CUT_ROAD_CHI2)) * real(prediction.at + PREDICTION_SIGMA_X);
    let end = clusters_end(finder.frame, layer);
    var best = NONE;
    var best_chi2 = real(CUT_ROAD_CHI2);
    var cluster = first_cluster_from(finder.frame, layer, prediction.fitted.x - road);
    for (; cluster < end && cluster_x(cluster) <= prediction.fitted.x + road; cluster++) {
      finder.work++;
      let added = added_chi2(prediction, cluster);
      if (added < best_chi2 && score_of(cluster) != TAKEN && is_in_time(cluster_ticks(cluster))) {
        best_chi2 = added;
        best = cluster;
      }
    }
    if (best != NONE) {
      add_to_track(layer, best, prediction);
      chi2 += best_chi2;
    } else {
      missing++;
      if (missing > max_missing) {
        return NO_TRACK;
      }
    }
  }
  return chi2;
}

// Skipping in a loop of its own lets neighbouring invocations follow their roads together.
fn next_partner(first: u32, end: u32, seed_ticks: i32) -> u32 {
  var partner = first;
  while (partner < end && (abs(cluster_ticks(partner) - seed_ticks) > cut_ticks(CUT_WINDOW_TICKS) || score_of(partner) == TAKEN)) {
    partner++;
  }
  return partner;
}

fn choose_from_seed(span: u32, seed: u32, max_missing: u32) -> f32 {
  let last = firstLeadingBit(span);
  let max_slope = real(CUT_MAX_SLOPE);
  var best = NO_TRACK;
  let first = clusters_start(finder.frame, last);
  let end = clusters_end(finder.frame, last);
  let seed_ticks = cluster_ticks(seed);
  finder.work += end - first;
  for (var partner = next_partner(first, end, seed_ticks); partner < end; partner = next_partner(partner + 1u, end, seed_ticks)) {
    seed_track(firstTrailingBit(span), seed, last, partner);
    let steepness = dot(track.slope, track.slope) / (max_slope * max_slope);
    if (steepness > 1.0) {
      continue;
    }
    reach_step(STEP_NO_CANDIDATE);
    let chi2 = follow_road(span & ~track.layer_set, max_missing);
    if (chi2 != NO_TRACK && passes_chi2(chi2) && chi2 + steepness < best) {
      best = chi2 + steepness;
      finder.chosen_layers = track.layer_set;
      chosen = track_cluster;
    }
  }
  return best;
}

fn take_best_first(span: u32, max_missing: u32) {
  let first = clusters_start(finder.frame, firstTrailingBit(span));
  let end = clusters_end(finder.frame, firstTrailingBit(span));
  for (var seed = first; seed < end; seed++) {
    if (score_of(seed) != TAKEN) {
      set_score(seed, UNSEARCHED);
    }
  }
  while (!is_out_of_work()) {
    var seed = NONE;
    var lowest = NO_TRACK;
    var runner_up = NO_TRACK;
    for (var other = first; other < end; other++) {
      let score = score_of(other);
      runner_up = min(runner_up, max(lowest, score));
      if (score < lowest) {
        lowest = score;
        seed = other;
      }
    }
    if (seed == NONE) {
      break;
    }
    let fresh = choose_from_seed(span, seed, max_missing);
    set_score(seed, fresh);
    if (fresh != NO_TRACK && fresh <= runner_up) {
      _ = assemble_chosen();
      take_track();
    }
  }
}

fn find_by_roads(max_missing: u32) {
  for (var missing = 0u; missing <= max_missing; missing++) {
    var from_first = finder.layer_set;
    for (var before = 0u; before <= missing; before++) {
      var span = from_first;
      for (var after = 0u; before + after <= missing; after++) {
        take_best_first(span, missing - before - after);
        span ^= 1u << firstLeadingBit(span);
      }
      from_first &= from_first - 1u;
    }
  }
}

const MAX_SEARCH_POINTS = 0x7fffffffu;

fn search_point(layer: u32, cluster: u32) -> vec4f {
  let time = select(f32(cluster_ticks(cluster)), NEVER, score_of(cluster) == TAKEN);
  return vec4f(to_global(layer, cluster_local(cluster)), time);
}

fn search_weight(layer: u32) -> vec2f {
  return layer_pair(layer, LAYER_LINE_WEIGHT);
}

fn take_best_combinations(layer_set: u32) {
  var first: array<u32, LAYERS>;
  var count: array<u32, LAYERS>;
  var combinations = 1u;
  for (var layer = 0u; layer < LAYERS; layer++) {
    first[layer] = clusters_start(finder.frame, layer);
    count[layer] = (clusters_end(finder.frame, layer) - first[layer]) * ((layer_set >> layer) & 1u);
    combinations *= max(1u, count[layer]);
  }
  while (!is_out_of_work() && (layer_set & ~layers_with_free_clusters()) == 0u) {
    finder.work += combinations;
    let max_spread = f32(cut_ticks(CUT_WINDOW_TICKS));
    let best = best_combination(first, count, firstLeadingBit(layer_set), max_spread, real(CUT_MAX_SLOPE));
    if (best.chi2 == NEVER) {
      break;
    }
    var serial = best.serial;
    for (var rest = layer_set; rest != 0u; rest ^= 1u << firstLeadingBit(rest)) {
      let layer = firstLeadingBit(rest);
      chosen[layer] = first[layer] + serial % count[layer];
      serial /= count[layer];
    }
    finder.chosen_layers = layer_set;
    if (!passes_chi2(assemble_chosen())) {
      break;
    }
    take_track();
  }
}

fn find_exhaustively(max_missing: u32) {
  for (var missing = 0u; missing <= max_missing; missing++) {
    for (var subset = finder.layer_set; subset != 0u; subset = (subset - 1u) & finder.layer_set) {
      if (countOneBits(finder.layer_set ^ subset) == missing) {
        take_best_combinations(subset);
      }
      if (missing == 0u) {
        break;
      }
    }
  }
}

// Returns the furthest STEP reached, or STEP_SHOWER if it ran out of its allowance of work.
fn find_tracks(frame: u32, search: u32) -> u32 {
  finder = Finder(frame, search, search_field(search, SEARCH_LAYER_SET), STEP_NO_SEED, 0u, 0u);
  for (var cluster = clusters_start(frame, 0u); cluster < clusters_end(frame, LAYERS - 1u); cluster++) {
    set_score(cluster, UNSEARCHED);
  }
  let max_missing = search_field(search, SEARCH_MAX_MISSING);
  let layer_count = countOneBits(finder.layer_set);
  if (layer_count == 0u || countOneBits(layers_with_free_clusters()) + max_missing < layer_count) {
    return STEP_TOO_FEW_PLANES;
  }
  if (IS_EXHAUSTIVE == 1u && layer_count >= MIN_TRACK_PLANES) {
    find_exhaustively(max_missing);
  } else {
    find_by_roads(max_missing);
  }
  return select(finder.furthest_step, STEP_SHOWER, is_out_of_work());
}
