// The fitted candidates of an event, their last clean-up, and their way into the results.
// The finder supplies `list_hits(source, at)`, which writes a track's hits to scratch.

var<workgroup> fitted_count: atomic<u32>;
var<workgroup> shared_count: u32;
var<workgroup> kept: atomic<u32>;
var<workgroup> listed: atomic<u32>;
// All pairs of tracks are compared, a tile at a time.
var<workgroup> tile_slopes: array<vec2f, WORKGROUP_SIZE>;
var<workgroup> tile_orders: array<u32, WORKGROUP_SIZE>;

// Slots are handed out in any order. Only `key` orders the output, so results repeat exactly.
fn add_fitted(key: u32, hit_count: u32, source: u32, fit: Fit) {
  let slot = atomicAdd(&fitted_count, 1u);
  let at = event.fitted + FITTED_SIZE * slot;
  let beam_z = fit.z - dot(fit.position - vec2f(BEAM_X_MM, BEAM_Y_MM), fit.slope) / (norm2(fit.slope) + 1e-12);
  scratch[at + FITTED_ORDER] = (key << 8u) | hit_count;
  scratch[at + FITTED_SOURCE] = source;
  set_real(at + FITTED_X, fit.position.x);
  set_real(at + FITTED_Y, fit.position.y);
  set_real(at + FITTED_Z, fit.z);
  set_real(at + FITTED_SLOPE_X, fit.slope.x);
  set_real(at + FITTED_SLOPE_Y, fit.slope.y);
  set_real(at + FITTED_FAR_Z, fit.far_z);
  set_real(at + FITTED_BEAM_Z, beam_z);
  set_real(at + FITTED_WEIGHT, 1.0 / variance_after(fit, beam_z - fit.z));
}

// Lane 0's reading of a counter, in a form that may steer barriers. Synchronise before it is read.
fn settled(count: u32) -> u32 {
  if (lane == 0u) {
    shared_count = count;
  }
  return workgroupUniformLoad(&shared_count);
}

fn runs_backward(at: u32) -> bool {
  return real(at + FITTED_FAR_Z) < real(at + FITTED_Z);
}

// Whether the other track, of much the same direction, is the same line with more hits or an earlier key.
fn repeats(at: u32, other: u32, angle2: f32) -> bool {
  let order = scratch[at + FITTED_ORDER];
  let other_order = scratch[other + FITTED_ORDER];
  let lead = i32(other_order & 0xffu) - i32(order & 0xffu);
  if (lead < 0 || (lead == 0 && other_order >= order) || runs_backward(at) != runs_backward(other)) {
    return false;
  }
  let half = (real(other + FITTED_Z) - real(at + FITTED_Z)) / 2.0;
  let slopes = real_pair(at + FITTED_SLOPE_X) + real_pair(other + FITTED_SLOPE_X);
  let miss = real_pair(other + FITTED_X) - real_pair(at + FITTED_X) - half * slopes;
  return norm2(miss) < CLONE_DISTANCE_MM2 + CLONE_GAP_SHARE * angle2 * half * half;
}

fn mark_clones(count: u32) {
  for (var first = 0u; first < count; first += WORKGROUP_SIZE) {
    let at = event.fitted + FITTED_SIZE * min(first + lane, count - 1u);
    let slope = real_pair(at + FITTED_SLOPE_X);
    let angle2 = CLONE_ANGLE2 + CLONE_ANGLE2_PER_SLOPE2 * norm2(slope);
    var is_clone = false;
    for (var tile = 0u; tile < count; tile += WORKGROUP_SIZE) {
      tile_slopes[lane] = real_pair(event.fitted + FITTED_SIZE * min(tile + lane, count - 1u) + FITTED_SLOPE_X);
      workgroupBarrier();
      for (var other = 0u; other < min(WORKGROUP_SIZE, count - tile); other++) {
        if (norm2(tile_slopes[other] - slope) < angle2 && tile + other != first + lane) {
          is_clone = is_clone || repeats(at, event.fitted + FITTED_SIZE * (tile + other), angle2);
        }
      }
      workgroupBarrier();
    }
    if (first + lane < count) {
      scratch[at + FITTED_IS_CLONE] = u32(is_clone);
      atomicAdd(&kept, u32(!is_clone));
      atomicAdd(&listed, select(scratch[at + FITTED_ORDER] & 0xffu, 0u, is_clone));
    }
  }
}

fn write_track(at: u32, track: u32, list_at: u32) {
  let to = event.result_tracks + TRACK_SIZE * track;
  let origin = real_pair(at + FITTED_X) - real_pair(at + FITTED_SLOPE_X) * real(at + FITTED_Z);
  results[to + TRACK_X] = bitcast<u32>(origin.x);
  results[to + TRACK_Y] = bitcast<u32>(origin.y);
  results[to + TRACK_SLOPE_X] = scratch[at + FITTED_SLOPE_X];
  results[to + TRACK_SLOPE_Y] = scratch[at + FITTED_SLOPE_Y];
  results[to + TRACK_SUMMARY] = (scratch[at + FITTED_ORDER] & 0xffu) | select(0u, BACKWARD, runs_backward(at));
  scratch[event.at_beam + AT_BEAM_SIZE * track + AT_BEAM_Z] = scratch[at + FITTED_BEAM_Z];
  scratch[event.at_beam + AT_BEAM_SIZE * track + AT_BEAM_WEIGHT] = scratch[at + FITTED_WEIGHT];
  list_hits(scratch[at + FITTED_SOURCE], event.list + list_at);
}

// A clone sorts after everything.
fn order_of(slot: u32) -> u32 {
  let at = event.fitted + FITTED_SIZE * slot;
  return select(scratch[at + FITTED_ORDER], 0xffffffffu, scratch[at + FITTED_IS_CLONE] != 0u);
}

fn write_in_order(count: u32) {
  for (var first = 0u; first < count; first += WORKGROUP_SIZE) {
    let order = order_of(min(first + lane, count - 1u));
    var track = 0u;
    var list_at = 0u;
    for (var tile = 0u; tile < count; tile += WORKGROUP_SIZE) {
      tile_orders[lane] = order_of(min(tile + lane, count - 1u));
      workgroupBarrier();
      for (var other = 0u; other < min(WORKGROUP_SIZE, count - tile); other++) {
        if (tile_orders[other] < order) {
          track++;
          list_at += tile_orders[other] & 0xffu;
        }
      }
      workgroupBarrier();
    }
    if (first + lane < count && order != 0xffffffffu) {
      write_track(event.fitted + FITTED_SIZE * (first + lane), track, list_at);
    }
  }
}

fn write_results(list_room: u32) {
  synchronise();
  let count = settled(atomicLoad(&fitted_count));
  mark_clones(count);
  synchronise();
  let list_length = settled(atomicLoad(&listed));
  if (list_length > list_room) {
    refuse(STATUS_TOO_MANY_TRACKS);
    return;
  }
  write_in_order(count);
  storageBarrier();
  for (var pair = 2u * lane; pair < list_length; pair += 2u * WORKGROUP_SIZE) {
    let second = select(0u, scratch[event.list + pair + 1u], pair + 1u < list_length);
    results[event.result_tracks + TRACK_SIZE * event.track_room + pair / 2u] = scratch[event.list + pair] | (second << 16u);
  }
  if (lane == 0u) {
    results[event.result + RESULT_TRACK_COUNT] = atomicLoad(&kept);
    results[event.result + RESULT_LIST_LENGTH] = list_length;
  }
}

fn refuse(status: u32) {
  if (lane == 0u) {
    results[event.result + RESULT_STATUS] = status;
  }
}
