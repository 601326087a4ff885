// FastVelo. Seeds start at the outermost stations, so long tracks come first. Hits are tagged only between steps, never
// within one, so the order of the work within a step does not matter.

var<workgroup> candidate_count: atomic<u32>;
var<workgroup> alive_count: atomic<u32>;

fn candidate_at(slot: u32) -> u32 {
  return event.finder + CLUSTER_SIZE * event.hit_count + CANDIDATE_SIZE * slot;
}

// A dead candidate is in no zone.
const DEAD = 0xffffffffu;

fn is_alive(at: u32) -> bool {
  return scratch[at + CANDIDATE_ZONE] != DEAD;
}

// Lanes may tag the same hit, and write the same value when they do.
fn tag(at: u32) {
  for (var station = 0; is_station(station); station++) {
    let hits = station_hits(at, station);
    for (var kind = 0u; kind < 2u; kind++) {
      if (hits[kind] != NO_HIT) {
        scratch[cluster_at(hits[kind]) + CLUSTER_IS_TAGGED] = 1u;
      }
    }
  }
}

fn tag_only_tracks(count: u32) {
  for (var hit = lane; hit < event.hit_count; hit += WORKGROUP_SIZE) {
    scratch[cluster_at(hit) + CLUSTER_IS_TAGGED] = 0u;
  }
  synchronise();
  for (var slot = lane; slot < count; slot += WORKGROUP_SIZE) {
    if (is_alive(candidate_at(slot))) {
      tag(candidate_at(slot));
    }
  }
  synchronise();
}

fn add_candidate(key: u32, score: f32) {
  let slot = atomicAdd(&candidate_count, 1u);
  if (slot >= CANDIDATES_PER_TRACK * event.track_room) {
    return;
  }
  let at = candidate_at(slot);
  scratch[at + CANDIDATE_KEY] = key;
  scratch[at + CANDIDATE_ZONE] = ZONES * own_half + own_zone;
  set_real(at + CANDIDATE_SCORE, score);
  for (var station = 0u; station < STATIONS; station++) {
    scratch[at + CANDIDATE_HITS + station] = best_trial[station] | (NO_HIT << 16u);
  }
}

// One station for forward tracks, and its opposite for backward ones.
fn seed_stations(step: u32, round: u32) {
  // Both halves of both, forward first.
  let modules = vec4u(2u * (STATIONS - 1u - step), 2u * (STATIONS - 1u - step) + 1u, 2u * step, 2u * step + 1u);
  var side = 0u;
  var before = 0u;
  for (var seed = lane; ; seed += WORKGROUP_SIZE) {
    while (side < 4u && seed - before >= sensor_starts[2u * modules[side] + 1u] - sensor_starts[2u * modules[side]]) {
      before += sensor_starts[2u * modules[side] + 1u] - sensor_starts[2u * modules[side]];
      side++;
    }
    if (side == 4u) {
      return;
    }
    let hit = sensor_starts[2u * modules[side]] + seed - before;
    if (tag_of(hit) == 0u) {
      let score = best_rz_track(hit, modules[side], select(1, -1, side >= 2u), PASSES[round]);
      if (score > 0.0) {
        add_candidate((round << 17u) | ((side >> 1u) << 16u) | hit, score);
      }
    }
  }
}

// R and φ clusters that two candidates have in common.
fn shared_hits(at: u32, other: u32) -> vec2f {
  var count = vec2f();
  for (var station = 0; is_station(station); station++) {
    let hits = station_hits(at, station);
    count += vec2f((hits != vec2u(NO_HIT)) & (hits == station_hits(other, station)));
  }
  return count;
}

fn is_clone(slot: u32, first: u32, count: u32, shares: vec2f) -> bool {
  let at = candidate_at(slot);
  let zone = scratch[at + CANDIDATE_ZONE];
  let key = scratch[at + CANDIDATE_KEY];
  let score = real(at + CANDIDATE_SCORE);
  let most = shares * shared_hits(at, at);
  for (var other_slot = 0u; ; other_slot++) {
    // Lanes each run ahead to a rival of their own zone, and then compare hits together.
    while (other_slot < count && scratch[candidate_at(other_slot) + CANDIDATE_ZONE] != zone) {
      other_slot++;
    }
    if (other_slot >= count) {
      break;
    }
    let other = candidate_at(other_slot);
    let other_score = real(other + CANDIDATE_SCORE);
    let is_better = other_slot < first || other_score > score || (other_score == score && scratch[other + CANDIDATE_KEY] < key);
    if (is_better && any(shared_hits(at, other) > most)) {
      return true;
    }
  }
  return false;
}

// Of the candidates from `first` on, drops those that share more than these parts of their hits with a better one, or
// with an earlier pass's track.
fn kill_clones(first: u32, count: u32, shares: vec2f) {
  for (var slot = first + lane; slot < count; slot += WORKGROUP_SIZE) {
    let at = candidate_at(slot);
    scratch[at + CANDIDATE_IS_CLONE] = u32(is_alive(at) && is_clone(slot, first, count, shares));
  }
  synchronise();
  for (var slot = first + lane; slot < count; slot += WORKGROUP_SIZE) {
    if (scratch[candidate_at(slot) + CANDIDATE_IS_CLONE] != 0u) {
      scratch[candidate_at(slot) + CANDIDATE_ZONE] = DEAD;
    }
  }
  synchronise();
}

fn list_hits(at: u32, list_at: u32) {
  var to = list_at;
  for (var station = 0; is_station(station); station++) {
    let hits = station_hits(at, station);
    for (var kind = 0u; kind < 2u; kind++) {
      if (hits[kind] != NO_HIT) {
        scratch[to] = scratch[cluster_at(hits[kind]) + CLUSTER_KEY] & 0xffffu;
        to++;
      }
    }
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_tracks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own_lane: u32) {
  let own = open_event(group.y, own_lane);
  if (own.is_refused) {
    refuse(STATUS_TOO_MANY_HITS);
    return;
  }
  sort_clusters();
  var count = 0u;
  for (var round = 0u; round < PASS_COUNT; round++) {
    let first = count;
    tag_only_tracks(count);
    for (var step = 0u; step < STATIONS - u32(PASSES[round].min_span); step++) {
      let earlier = count;
      seed_stations(step, round);
      synchronise();
      count = settled(atomicLoad(&candidate_count));
      if (count > CANDIDATES_PER_TRACK * own.track_room) {
        refuse(STATUS_TOO_MANY_TRACKS);
        return;
      }
      for (var slot = earlier + lane; slot < count; slot += WORKGROUP_SIZE) {
        if (real(candidate_at(slot) + CANDIDATE_SCORE) > RZ_TAG_SCORE) {
          tag(candidate_at(slot));
        }
      }
      synchronise();
    }
    kill_clones(first, count, vec2f(RZ_CLONE_SHARE, 1.0));
    for (var slot = first + lane; slot < count; slot += WORKGROUP_SIZE) {
      if (is_alive(candidate_at(slot)) && !complete(candidate_at(slot), PASSES[round])) {
        scratch[candidate_at(slot) + CANDIDATE_ZONE] = DEAD;
      }
    }
    synchronise();
    kill_clones(first, count, vec2f(SPACE_RADIAL_CLONE_SHARE, SPACE_AZIMUTHAL_CLONE_SHARE));
  }
  for (var slot = lane; slot < count; slot += WORKGROUP_SIZE) {
    let at = candidate_at(slot);
    if (is_alive(at) && atomicAdd(&alive_count, 1u) < own.track_room) {
      let hits = shared_hits(at, at);
      add_fitted(scratch[at + CANDIDATE_KEY], u32(hits.x + hits.y), at, fit_candidate(at));
    }
  }
  synchronise();
  if (settled(atomicLoad(&alive_count)) > own.track_room) {
    refuse(STATUS_TOO_MANY_TRACKS);
    return;
  }
  write_results(own.list_room);
}
