// Finds the best track in r and z that has a given R cluster as the outer end of its seed.

struct Pass {
  min_span: i32,
  max_span: i32,
  min_hits: u32,
  max_tagged: u32,
  max_vertex_z: f32,
  window_rad: f32,
  min_score: f32,
}

// The track that this lane works on: its half and zone, and by station its hits of one kind.
var<private> own_half: u32;
var<private> own_zone: u32;
var<private> trial: array<u32, STATIONS>;
var<private> best_trial: array<u32, STATIONS>;

fn clear_trial() {
  for (var station = 0u; station < STATIONS; station++) {
    trial[station] = NO_HIT;
  }
}

fn is_station(station: i32) -> bool {
  return u32(station) < STATIONS;
}

fn radial_z(station: i32) -> f32 {
  return sensor_z[4u * u32(station) + 2u * own_half];
}

struct Probe {
  hit: u32,
  // Negative off the sensor.
  chi2: f32,
}

// The station's cluster on the line through two points (z, r).
fn probe(first: vec2f, second: vec2f, station: i32, max_chi2: f32) -> Probe {
  let base = second.x - first.x;
  let reach = radial_z(station) - second.x;
  let slope = (second.y - first.y) / base;
  let aim = second.y + slope * reach;
  if (aim < STRIPS_INNER_RADIUS_MM || aim > STRIPS_OUTER_RADIUS_MM) {
    return Probe(NO_HIT, -1.0);
  }
  let hit = nearest_radius(2u * u32(station) + own_half, own_zone, aim);
  if (hit == NO_HIT) {
    return Probe(NO_HIT, 0.0);
  }
  let lever = reach / base;
  // Between the two, scattering shows only as a sagitta.
  let arm = select(reach, reach * (1.0 + lever), lever < 0.0);
  let variance = 2.0 * RZ_HIT_VARIANCE * pitch_at(aim) * pitch_at(aim) * (1.0 + lever + lever * lever)
    + (RZ_KINK_VARIANCE + RZ_KINK_VARIANCE_PER_SLOPE2 * slope * slope) * arm * arm;
  let miss = radius_of(hit) - aim;
  let chi2 = miss * miss / variance;
  return Probe(select(NO_HIT, hit, chi2 < max_chi2), chi2);
}

fn trial_point(station: i32) -> vec2f {
  return vec2f(radial_z(station), radius_of(trial[station]));
}

// Goes on from an end until the track leaves the sensors, or misses twice running.
fn extend(end: i32, step: i32) -> f32 {
  var behind = end - step;
  while (trial[behind] == NO_HIT) {
    behind -= step;
  }
  var first = trial_point(behind);
  var second = trial_point(end);
  var last = end;
  var score = 0.0;
  for (var station = end + step; is_station(station) && abs(station - last) <= 2; station += step) {
    let found = probe(first, second, station, RZ_EXTENSION_CHI2);
    if (found.chi2 < 0.0) {
      break;
    }
    if (found.hit == NO_HIT) {
      score -= RZ_MISS_PENALTY;
      continue;
    }
    score += RZ_HIT_BONUS - min(found.chi2, RZ_HIT_BONUS);
    trial[station] = found.hit;
    first = second;
    second = trial_point(station);
    last = station;
  }
  return score;
}

// Fills in the stations between a seed's ends, and extends it both ways. Returns its score, or 0.
fn grow(outer: u32, station: i32, inner: u32, inner_station: i32, cuts: Pass) -> f32 {
  let direction = sign(station - inner_station);
  let outer_point = vec2f(radial_z(station), radius_of(outer));
  let inner_point = vec2f(radial_z(inner_station), radius_of(inner));
  var found_between = vec4u(NO_HIT);
  var count = 2u;
  var tagged = tag_of(inner);
  var score = 2.0 * RZ_HIT_BONUS;
  let span = abs(station - inner_station);
  for (var step = 1; step < span; step++) {
    let found = probe(outer_point, inner_point, inner_station + direction * step, RZ_SEED_CHI2);
    found_between[step - 1] = found.hit;
    score += select(RZ_HIT_BONUS - found.chi2, -RZ_MISS_PENALTY, found.hit == NO_HIT);
    if (found.hit != NO_HIT) {
      count++;
      tagged += tag_of(found.hit);
    }
    if (count + u32(span - 1 - step) < cuts.min_hits || tagged > cuts.max_tagged) {
      return 0.0;
    }
  }
  clear_trial();
  trial[station] = outer;
  trial[inner_station] = inner;
  for (var step = 1; step < span; step++) {
    trial[inner_station + direction * step] = found_between[step - 1];
  }
  return score + extend(inner_station, -direction) + extend(station, direction);
}

// Leaves the hits in `best_trial`, and returns the score: 0 if there is no track.
fn best_rz_track(outer: u32, half_station: u32, direction: i32, cuts: Pass) -> f32 {
  let station = i32(half_station >> 1u);
  let outer_radius = radius_of(outer);
  own_half = half_station & 1u;
  own_zone = u32(strip_of(outer)) / ZONE_STRIPS;
  var best = 0.0;
  for (var span = cuts.min_span; span <= cuts.max_span && own_zone < ZONES && is_station(station - direction * span); span++) {
    let inner_station = station - direction * span;
    let zone_at = (ZONES + 1u) * (2u * u32(inner_station) + own_half) + own_zone;
    let base = abs(radial_z(station) - radial_z(inner_station));
    var partners = 0u;
    for (var inner = zone_starts[zone_at]; inner < zone_starts[zone_at + 1u] && partners < LIMIT_PARTNERS; inner++) {
      let slope = (outer_radius - radius_of(inner)) / base;
      if (slope <= 0.0) {
        break;
      }
      if (slope > RZ_MAX_SLOPE || abs(radial_z(station) - f32(direction) * outer_radius / slope) > cuts.max_vertex_z) {
        continue;
      }
      partners++;
      let score = grow(outer, station, inner, inner_station, cuts);
      if (score > best) {
        best = score;
        best_trial = trial;
      }
    }
  }
  return best;
}
