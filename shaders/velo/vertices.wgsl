// Primary vertices from peaks in z along the beam line, then every track's impact parameter.

const MAX_SEEDS = PEAK_BINS / (PEAK_HALF_WIDTH_BINS + 1u);
// A team of lanes fits one vertex.
const TEAM = 8u;
const TEAMS = WORKGROUP_SIZE / TEAM;

var<workgroup> density: array<atomic<u32>, PEAK_BINS>;
var<workgroup> peak_bits: array<atomic<u32>, PEAK_BINS / 32u>;
// x, y, z and the number of tracks.
var<workgroup> seeds: array<vec4f, MAX_SEEDS>;
var<workgroup> vertices: array<vec4f, MAX_VERTICES>;
var<workgroup> partial_sums: array<mat2x4f, WORKGROUP_SIZE>;

// Position at z = 0, and slopes.
fn line_of(track: u32) -> vec4f {
  let at = event.result_tracks + TRACK_SIZE * track;
  return bitcast<vec4f>(vec4u(results[at + TRACK_X], results[at + TRACK_Y], results[at + TRACK_SLOPE_X], results[at + TRACK_SLOPE_Y]));
}

fn enter_track(track: u32) {
  let line = line_of(track);
  let z = real(event.at_beam + AT_BEAM_SIZE * track + AT_BEAM_Z);
  let weight = real(event.at_beam + AT_BEAM_SIZE * track + AT_BEAM_WEIGHT);
  let sharpness = weight * norm2(line.zw);
  let miss2 = norm2(line.xy + line.zw * z - vec2f(BEAM_X_MM, BEAM_Y_MM));
  if (!(sharpness * PV_MAX_SIGMA_Z_MM * PV_MAX_SIGMA_Z_MM > 1.0 && miss2 < PV_BEAM_RADIUS_MM * PV_BEAM_RADIUS_MM + 9.0 / weight)) {
    return;
  }
  let centre = (z - PV_MIN_Z_MM) / PV_BIN_MM - 0.5;
  let half_width = 1.0 + 2.0 / (sqrt(sharpness) * PV_BIN_MM);
  let last = min(f32(PEAK_BINS - 1u), centre + half_width);
  for (var bin = max(0.0, ceil(centre - half_width)); bin <= last; bin += 1.0) {
    atomicAdd(&density[u32(bin)], u32(PV_ENTRY * max(0.0, 1.0 - abs(bin - centre) / half_width) / half_width));
  }
}

fn is_peak(bin: u32) -> bool {
  let height = atomicLoad(&density[bin]);
  if (f32(height) < PV_MIN_PEAK_TRACKS * PV_ENTRY) {
    return false;
  }
  for (var step = 1u; step <= PEAK_HALF_WIDTH_BINS; step++) {
    if (atomicLoad(&density[bin - step]) >= height || atomicLoad(&density[bin + step]) > height) {
      return false;
    }
  }
  return true;
}

fn find_seeds(track_count: u32) -> u32 {
  for (var track = lane; track < track_count; track += WORKGROUP_SIZE) {
    enter_track(track);
  }
  workgroupBarrier();
  for (var bin = PEAK_HALF_WIDTH_BINS + lane; bin < PEAK_BINS - PEAK_HALF_WIDTH_BINS; bin += WORKGROUP_SIZE) {
    if (is_peak(bin)) {
      atomicOr(&peak_bits[bin / 32u], 1u << (bin % 32u));
    }
  }
  workgroupBarrier();
  if (lane == 0u) {
    var count = 0u;
    for (var word = 0u; word < PEAK_BINS / 32u; word++) {
      for (var bits = atomicLoad(&peak_bits[word]); bits != 0u; bits &= bits - 1u) {
        let bin = 32u * word + firstTrailingBit(bits);
        seeds[count] = vec4f(BEAM_X_MM, BEAM_Y_MM, PV_MIN_Z_MM + (f32(bin) + 0.5) * PV_BIN_MM, 0.0);
        count++;
      }
    }
    shared_count = count;
  }
  return workgroupUniformLoad(&shared_count);
}

// This lane's share of the normal equations: (weight, slopes, slope squared), then (pulls, tracks).
fn sum_tracks(vertex: vec3f, seed_z: f32, slack: f32, track_count: u32) -> mat2x4f {
  var sum = mat2x4f();
  for (var track = lane % TEAM; track < track_count; track += TEAM) {
    let at_beam = real_pair(event.at_beam + AT_BEAM_SIZE * track);
    let line = line_of(track);
    let miss = line.xy + line.zw * vertex.z - vertex.xy;
    let sharpness = 1.0 / (1.0 / at_beam[AT_BEAM_WEIGHT] + slack);
    let closeness = 1.0 - norm2(miss) * sharpness / PV_MAX_CHI2;
    if (abs(at_beam[AT_BEAM_Z] - seed_z) < PV_REACH_MM && closeness > 0.0) {
      let weight = sharpness * closeness * closeness;
      sum += mat2x4f(weight * vec4f(1.0, line.zw, norm2(line.zw)), vec4f(weight * miss, weight * dot(miss, line.zw), 1.0));
    }
  }
  return sum;
}

fn improved(vertex: vec3f, sum: mat2x4f) -> vec4f {
  let total = max(sum[0].x, 1e-20);
  let stiffness = sum[0].w - norm2(sum[0].yz) / total;
  if (!(sum[1].w >= 2.0 && stiffness > 0.01)) {
    return vec4f(vertex, 0.0);
  }
  let step_z = (dot(sum[0].yz, sum[1].xy) / total - sum[1].z) / stiffness;
  return vec4f(vertex + vec3f((sum[1].xy + sum[0].yz * step_z) / total, step_z), sum[1].w);
}

fn fit_seeds(seed_count: u32, track_count: u32) {
  for (var first = 0u; first < seed_count; first += TEAMS) {
    let seed = first + lane / TEAM;
    var vertex = seeds[min(seed, seed_count - 1u)];
    let seed_z = vertex.z;
    var slack = PV_SEED_VARIANCE_MM2;
    for (var iteration = 0u; iteration < PEAK_ITERATIONS; iteration++) {
      partial_sums[lane] = sum_tracks(vertex.xyz, seed_z, slack, select(0u, track_count, seed < seed_count));
      workgroupBarrier();
      var sum = mat2x4f();
      for (var member = 0u; member < TEAM; member++) {
        sum += partial_sums[lane - lane % TEAM + member];
      }
      workgroupBarrier();
      vertex = improved(vertex.xyz, sum);
      slack *= PV_ANNEALING;
    }
    if (seed < seed_count && lane % TEAM == 0u) {
      seeds[seed] = vertex;
    }
  }
  workgroupBarrier();
}

fn overshadows(other: vec4f, vertex: vec4f, is_earlier: bool) -> bool {
  let apart = abs(other.z - vertex.z);
  return (apart < PV_SHADOW_MM && other.w >= PV_SHADOW_RATIO * vertex.w)
    || (apart < PV_MERGE_MM && (other.w > vertex.w || (other.w == vertex.w && is_earlier)));
}

// Returns how many there are, which may be more than there is room for.
fn keep_vertices(seed_count: u32) -> u32 {
  var count = 0u;
  for (var seed = 0u; seed < seed_count; seed++) {
    let vertex = seeds[seed];
    var is_kept = vertex.w >= f32(MIN_VERTEX_TRACKS);
    for (var other = 0u; other < seed_count && is_kept; other++) {
      is_kept = !overshadows(seeds[other], vertex, other < seed);
    }
    if (is_kept && count < MAX_VERTICES) {
      vertices[count] = vertex;
      let at = event.result + RESULT_SIZE + VERTEX_SIZE * count;
      results[at + VERTEX_X] = bitcast<u32>(vertex.x);
      results[at + VERTEX_Y] = bitcast<u32>(vertex.y);
      results[at + VERTEX_Z] = bitcast<u32>(vertex.z);
      results[at + VERTEX_TRACKS] = u32(vertex.w);
      fill(HISTOGRAM_VERTEX_Z, vertex.z);
      fill_map(HISTOGRAM_VERTEX_XY, vertex.x, vertex.y);
      fill(HISTOGRAM_VERTEX_TRACKS, vertex.w);
    }
    count += u32(is_kept);
  }
  return count;
}

fn finish_track(track: u32, vertex_count: u32) {
  let line = line_of(track);
  let slope2 = norm2(line.zw);
  var nearest = NO_VERTEX;
  var least = 1e30;
  for (var vertex = 0u; vertex < vertex_count; vertex++) {
    let miss = line.xy + line.zw * vertices[vertex].z - vertices[vertex].xy;
    let along = dot(miss, line.zw);
    let distance2 = norm2(miss) - along * along / (1.0 + slope2);
    if (distance2 < least) {
      least = distance2;
      nearest = vertex;
    }
  }
  let distance_um = select(min(65535.0, 1000.0 * sqrt(max(0.0, least))), 0.0, nearest == NO_VERTEX);
  let at = event.result_tracks + TRACK_SIZE * track + TRACK_SUMMARY;
  let summary = results[at];
  let direction = select(1.0, -1.0, (summary & BACKWARD) != 0u);
  fill(HISTOGRAM_TRACK_HITS, f32(summary & (BACKWARD - 1u)));
  fill(HISTOGRAM_ETA, direction * asinh(inverseSqrt(slope2 + 1e-12)));
  fill(HISTOGRAM_PHI, atan2(direction * line.w, direction * line.z));
  if (nearest != NO_VERTEX) {
    fill(HISTOGRAM_IMPACT_PARAMETER, distance_um);
  }
  results[at] = summary | (nearest << 8u) | (u32(distance_um + 0.5) << 16u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_vertices(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own_lane: u32) {
  open_event(group.y, own_lane);
  let track_count = results[event.result + RESULT_TRACK_COUNT];
  let seed_count = find_seeds(track_count);
  fit_seeds(seed_count, track_count);
  if (lane == 0u) {
    let found = keep_vertices(seed_count);
    shared_count = min(found, MAX_VERTICES);
    results[event.result + RESULT_VERTEX_COUNT] = shared_count;
    if (results[event.result + RESULT_STATUS] == STATUS_OK) {
      fill(HISTOGRAM_HITS, f32(event.hit_count));
      fill(HISTOGRAM_TRACKS, f32(track_count));
      fill(HISTOGRAM_VERTICES, f32(shared_count));
      results[event.result + RESULT_STATUS] = select(STATUS_OK, STATUS_TOO_MANY_VERTICES, found > MAX_VERTICES);
    }
    add_to_bin(HISTOGRAM_STATUS, results[event.result + RESULT_STATUS], 1u);
  }
  let vertex_count = workgroupUniformLoad(&shared_count);
  for (var track = lane; track < track_count; track += WORKGROUP_SIZE) {
    finish_track(track, vertex_count);
  }
}
