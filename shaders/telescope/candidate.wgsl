// The track being built or measured: a straight reference line through its two outer clusters, and the other clusters'
// offsets from that line, which the fit tables turn into corrections. Mirrors `cpu/candidate.ts`.

const PREDICTION_WORDS = PREDICTION_SIZE + 4u * LAYERS;

struct Candidate {
  layer_set: u32,
  earliest: i32,
  latest: i32,
  origin: vec3f,
  slope: vec2f,
}

struct Prediction {
  // Where its covariance lies in the conditions.
  at: u32,
  // Local crossings of the reference line and of the fitted track.
  line: vec2f,
  fitted: vec2f,
}

var<private> track: Candidate;
// Both hold only for layers in the set.
var<private> track_cluster: array<u32, LAYERS>;
var<private> track_offset: array<vec2f, LAYERS>;

fn seed_track(first_layer: u32, first: u32, last_layer: u32, last: u32) {
  track.origin = to_global(first_layer, cluster_local(first));
  let step = to_global(last_layer, cluster_local(last)) - track.origin;
  track.slope = step.xy / step.z;
  track.layer_set = (1u << first_layer) | (1u << last_layer);
  track.earliest = min(cluster_ticks(first), cluster_ticks(last));
  track.latest = max(cluster_ticks(first), cluster_ticks(last));
  track_cluster[first_layer] = first;
  track_cluster[last_layer] = last;
  track_offset[first_layer] = vec2f(0.0);
  track_offset[last_layer] = vec2f(0.0);
}

fn add_to_track(layer: u32, cluster: u32, prediction: Prediction) {
  track.layer_set |= 1u << layer;
  track.earliest = min(track.earliest, cluster_ticks(cluster));
  track.latest = max(track.latest, cluster_ticks(cluster));
  track_cluster[layer] = cluster;
  track_offset[layer] = cluster_local(cluster) - prediction.line;
}

fn is_in_time(ticks: i32) -> bool {
  return max(track.latest, ticks) - min(track.earliest, ticks) <= cut_ticks(CUT_WINDOW_TICKS);
}

// `tables` is CUT_FIND_TABLES_AT or CUT_FIT_TABLES_AT.
fn prediction_at(tables: u32, layer: u32) -> u32 {
  return conditions[tables] + conditions[conditions[CUT_FIT_OFFSETS_AT] + track.layer_set] + layer * PREDICTION_WORDS;
}

// Applies two successive gain rows to the offsets. The outer clusters lie on the line, so they add nothing.
fn correction(rows_at: u32) -> vec2f {
  var sum = vec2f(0.0);
  let inner = (track.layer_set & (track.layer_set - 1u)) ^ (1u << firstLeadingBit(track.layer_set));
  for (var rest = inner; rest != 0u; rest &= rest - 1u) {
    let layer = firstTrailingBit(rest);
    let x_row = rows_at + 2u * layer;
    let y_row = x_row + 2u * LAYERS;
    sum += mat2x2f(real(x_row), real(y_row), real(x_row + 1u), real(y_row + 1u)) * track_offset[layer];
  }
  return sum;
}

fn predict(tables: u32, layer: u32) -> Prediction {
  let normal = layer_vector(layer, LAYER_NORMAL);
  let direction = vec3f(track.slope, 1.0);
  let start = track.origin - layer_vector(layer, LAYER_POSITION);
  let crossing = start - direction * (dot(normal, start) / dot(normal, direction));
  let line = vec2f(dot(layer_vector(layer, LAYER_AXIS_X), crossing), dot(layer_vector(layer, LAYER_AXIS_Y), crossing));
  let at = prediction_at(tables, layer);
  return Prediction(at, line, line + correction(at + PREDICTION_SIZE));
}

// The fitted x, y, slope x and slope y on entering the first layer.
fn track_state() -> vec4f {
  let at = prediction_at(CUT_FIT_TABLES_AT, LAYERS);
  let entry = track.origin.xy + track.slope * (layer_vector(0u, LAYER_POSITION).z - track.origin.z);
  return vec4f(entry + correction(at), track.slope + correction(at + 4u * LAYERS));
}

fn added_chi2(prediction: Prediction, cluster: u32) -> f32 {
  let miss = cluster_local(cluster) - prediction.fitted;
  return real(prediction.at + PREDICTION_INVERSE_XX) * miss.x * miss.x
    + 2.0 * real(prediction.at + PREDICTION_INVERSE_XY) * miss.x * miss.y
    + real(prediction.at + PREDICTION_INVERSE_YY) * miss.y * miss.y;
}

fn track_ndf() -> f32 {
  return f32(2u * (countOneBits(track.layer_set) - 2u));
}
