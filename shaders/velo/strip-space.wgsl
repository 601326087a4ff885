// Adds φ clusters to a track in r and z. With the track's radius, each is a point in space. Azimuths are those of the
// track's own half, and steps count stations from its outer end.

const ZONE_RAD = PI / f32(ZONES);
const NO_SCORE = -1e9;

var<private> outermost: i32;
var<private> own_direction: i32;
var<private> own_stations: i32;
// By station: the track's radius at its own R sensor, and the slope there.
var<private> profile: array<vec2f, STATIONS>;

// A candidate's hits by station: the R cluster, and above it the φ cluster.
fn station_hits(at: u32, station: i32) -> vec2u {
  let both = scratch[at + CANDIDATE_HITS + u32(station)];
  return vec2u(both & 0xffffu, both >> 16u);
}

fn open_candidate(at: u32) {
  own_half = scratch[at + CANDIDATE_ZONE] / ZONES;
  own_zone = scratch[at + CANDIDATE_ZONE] % ZONES;
  own_direction = select(1, -1, (scratch[at + CANDIDATE_KEY] & 0x10000u) != 0u);
  var lowest = -1;
  var last = -1;
  var last_radius = 0.0;
  for (var station = 0; is_station(station); station++) {
    let hit = station_hits(at, station).x;
    if (hit == NO_HIT) {
      continue;
    }
    let radius = radius_of(hit);
    if (last < 0) {
      lowest = station;
    } else {
      let slope = (radius - last_radius) / (radial_z(station) - radial_z(last));
      for (var between = last; between <= station; between++) {
        profile[between] = vec2f(last_radius + slope * (radial_z(between) - radial_z(last)), slope);
      }
    }
    last = station;
    last_radius = radius;
  }
  outermost = select(lowest, last, own_direction > 0);
  own_stations = last - lowest + 1;
}

fn module_at(step: i32) -> u32 {
  return 2u * u32(outermost - own_direction * step) + own_half;
}

// At a module's φ sensor.
fn radius_at(half_station: u32) -> f32 {
  let station = i32(half_station >> 1u);
  let dz = sensor_z[2u * half_station + 1u] - radial_z(station);
  return max(profile[station].x + profile[station].y * dz, STRIPS_INNER_RADIUS_MM);
}

// From the track's half to a module's, or back.
fn turned(azimuth: f32, half_station: u32) -> f32 {
  return select(azimuth + select(PI, -PI, azimuth > 0.0), azimuth, (half_station & 1u) == own_half);
}

fn azimuth_of(hit: u32, half_station: u32) -> f32 {
  let fan = fan_at(half_station, radius_at(half_station));
  return turned(fan.zero + fan.pitch * strip_of(hit), half_station);
}

fn space_point(half_station: u32, azimuth: f32) -> vec3f {
  return vec3f(radius_at(half_station) * unit_vector(azimuth), sensor_z[2u * half_station + 1u]);
}

// The first and the end of the clusters around an azimuth, in the track's own half.
fn strip_window(step: i32, middle_rad: f32, half_width_rad: f32) -> vec2u {
  let half_station = module_at(step);
  let fan = fan_at(half_station, radius_at(half_station));
  let middle = (middle_rad - fan.zero) / fan.pitch;
  let half_width = half_width_rad / abs(fan.pitch);
  let start = first_from(2u * half_station + 1u, max(fan.first, middle - half_width));
  let end = first_from(2u * half_station + 1u, min(fan.end, middle + half_width));
  return vec2u(start, min(end, start + LIMIT_PARTNERS));
}

// Within the fan's region.
fn nearest_strip(sensor: u32, aim: f32, fan: Fan) -> u32 {
  let above = first_from(sensor, aim);
  var up = 1e9;
  var down = 1e9;
  if (above < sensor_starts[sensor + 1u] && strip_of(above) < fan.end) {
    up = strip_of(above) - aim;
  }
  if (above > sensor_starts[sensor] && strip_of(above - 1u) >= fan.first) {
    down = aim - strip_of(above - 1u);
  }
  return select(select(NO_HIT, above - 1u, down < 1e9), above, up < down);
}

// Follows two clusters inwards through the track's other stations.
fn follow(first: i32, first_hit: u32, second: i32, second_hit: u32) -> f32 {
  clear_trial();
  trial[module_at(first) >> 1u] = first_hit;
  trial[module_at(second) >> 1u] = second_hit;
  // Turned so that the first point lies on the x axis, where every angle is small.
  let base_rad = azimuth_of(first_hit, module_at(first));
  let outer = space_point(module_at(first), 0.0);
  var behind = outer;
  var last = space_point(module_at(second), azimuth_of(second_hit, module_at(second)) - base_rad);
  var count = 2u;
  var misses = 0u;
  var score = 2.0 * SPACE_HIT_BONUS - SPACE_MISS_PENALTY * f32(second - 1) - SPACE_USED_PENALTY * f32(tag_of(second_hit));
  for (var step = second + 1; step < own_stations; step++) {
    let slope = (last.xy - behind.xy) / (last.z - behind.z);
    var half_station = module_at(step);
    var hit = NO_HIT;
    var chi2 = SPACE_MAX_CHI2;
    // The φ sensors' edges are dog-legs, so near them a track may cross the other half's instead.
    for (var attempt = 0u; attempt < 2u && misses < 2u; attempt++) {
      let dz = sensor_z[2u * half_station + 1u] - last.z;
      let ahead = last.xy + slope * dz;
      let fan = fan_at(half_station, radius_at(half_station));
      let aim = (turned(base_rad + arctangent(ahead.y / max(ahead.x, 1.0)), half_station) - fan.zero) / fan.pitch;
      if (!(aim >= fan.first - 0.5 && aim < fan.end - 0.5)) {
        half_station ^= 1u;
        continue;
      }
      hit = nearest_strip(2u * half_station + 1u, aim, fan);
      if (hit != NO_HIT) {
        let lever = dz / (last.z - behind.z);
        let kink = SPACE_KINK_VARIANCE + SPACE_KINK_VARIANCE_PER_SLOPE2 * norm2(slope);
        let miss = (strip_of(hit) - aim) * fan.pitch * radius_at(half_station);
        chi2 = miss * miss / (2.0 * SPACE_HIT_VARIANCE_MM2 * (1.0 + lever + lever * lever) + kink * dz * dz);
      }
      break;
    }
    if (!(chi2 < SPACE_MAX_CHI2)) {
      score -= SPACE_MISS_PENALTY;
      misses++;
      continue;
    }
    score += SPACE_HIT_BONUS - min(chi2, SPACE_HIT_BONUS) - SPACE_USED_PENALTY * f32(tag_of(hit));
    trial[half_station >> 1u] = hit;
    count++;
    misses = 0u;
    behind = last;
    last = space_point(half_station, azimuth_of(hit, half_station) - base_rad);
  }
  let miss2 = outer.x * outer.x * last.y * last.y / (norm2(outer.xy - last.xy) + 1e-6);
  return select(score - SPACE_MISS_COST * log(1.0 + miss2 / SPACE_MISS_MM2), NO_SCORE, count < LIMIT_MIN_AZIMUTHAL_HITS);
}

// Gives the track its best φ clusters and new score; false if that is too low.
fn complete(at: u32, cuts: Pass) -> bool {
  open_candidate(at);
  let middle_rad = ZONE_RAD * (f32(own_zone) + 0.5) - PI / 2.0;
  var best = NO_SCORE;
  for (var second = 1; second < min(i32(LIMIT_SEED_STATIONS), own_stations - 1); second++) {
    for (var first = max(0, second - 2); first < second; first++) {
      let firsts = strip_window(first, middle_rad, ZONE_RAD / 2.0 + SPACE_ZONE_MARGIN_RAD);
      for (var hit = firsts.x; hit < firsts.y; hit++) {
        if (tag_of(hit) != 0u) {
          continue;
        }
        let seconds = strip_window(second, azimuth_of(hit, module_at(first)), cuts.window_rad);
        for (var next = seconds.x; next < seconds.y; next++) {
          let score = follow(first, hit, second, next);
          if (score > best) {
            best = score;
            best_trial = trial;
          }
        }
      }
    }
  }
  let score = SPACE_RZ_WEIGHT * real(at + CANDIDATE_SCORE) + best;
  set_real(at + CANDIDATE_SCORE, score);
  for (var station = 0; is_station(station) && score > cuts.min_score; station++) {
    scratch[at + CANDIDATE_HITS + u32(station)] = station_hits(at, station).x | (best_trial[station] << 16u);
  }
  return score > cuts.min_score;
}

fn fit_candidate(at: u32) -> Fit {
  open_candidate(at);
  let turn = select(1.0, -1.0, own_half == 1u);
  var fit = Fit();
  for (var step = 0; step < own_stations; step++) {
    let own = module_at(step);
    let hit = station_hits(at, i32(own >> 1u)).y;
    if (hit != NO_HIT) {
      let half_station = select(own ^ 1u, own, hit >= sensor_starts[2u * own + 1u] && hit < sensor_starts[2u * own + 2u]);
      fit = with_point(fit, space_point(half_station, azimuth_of(hit, half_station)) * vec3f(turn, turn, 1.0));
    }
  }
  return fit;
}
