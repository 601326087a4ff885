// An event's clusters, sorted by strip within each sensor, and what the strips mean.

const PI = 3.14159265358979;
const NO_HIT = 0xffffu;
const SENSORS = 4u * STATIONS;

var<workgroup> sensor_starts: array<u32, SENSORS + 1u>;
var<workgroup> sensor_z: array<f32, SENSORS>;
// Per module, where each zone of its R sensor starts, and where the last ends.
var<workgroup> zone_starts: array<u32, 2u * STATIONS * (ZONES + 1u)>;

fn cluster_at(hit: u32) -> u32 {
  return event.finder + CLUSTER_SIZE * hit;
}

fn strip_of(hit: u32) -> f32 {
  return f32(scratch[cluster_at(hit) + CLUSTER_KEY] >> 16u) / f32(STEPS_PER_STRIP);
}

fn radius_of(hit: u32) -> f32 {
  return real(cluster_at(hit) + CLUSTER_RADIUS);
}

fn tag_of(hit: u32) -> u32 {
  return scratch[cluster_at(hit) + CLUSTER_IS_TAGGED];
}

// The sensor's first cluster at or beyond this strip; its end if there is none.
fn first_from(sensor: u32, strip: f32) -> u32 {
  var low = sensor_starts[sensor];
  var high = sensor_starts[sensor + 1u];
  while (low < high) {
    let middle = (low + high) / 2u;
    if (strip_of(middle) < strip) {
      low = middle + 1u;
    } else {
      high = middle;
    }
  }
  return low;
}

// The cluster of an R sensor's zone that is nearest to a radius.
fn nearest_radius(half_station: u32, zone: u32, radius: f32) -> u32 {
  var low = zone_starts[(ZONES + 1u) * half_station + zone];
  let end = zone_starts[(ZONES + 1u) * half_station + zone + 1u];
  if (low == end) {
    return NO_HIT;
  }
  var high = end - 1u;
  while (low < high) {
    let middle = (low + high) / 2u;
    if (radius_of(middle) + radius_of(middle + 1u) < 2.0 * radius) {
      low = middle + 1u;
    } else {
      high = middle;
    }
  }
  return low;
}

fn packet_key(index: u32) -> u32 {
  return (packet_half(event.packet, PACKET_HEADER_HALVES + index) << 16u) | index;
}

fn sort_clusters() {
  for (var sensor = lane; sensor < SENSORS; sensor += WORKGROUP_SIZE) {
    sensor_starts[sensor + 1u] = hits_before(event.packet, sensor + 1u);
    sensor_z[sensor] = bitcast<f32>(conditions[sensor]);
  }
  workgroupBarrier();
  var sensor = 0u;
  for (var index = lane; index < event.hit_count; index += WORKGROUP_SIZE) {
    while (index >= sensor_starts[sensor + 1u]) {
      sensor++;
    }
    let key = packet_key(index);
    var hit = sensor_starts[sensor];
    for (var other = hit; other < sensor_starts[sensor + 1u]; other++) {
      hit += u32(packet_key(other) < key);
    }
    scratch[cluster_at(hit) + CLUSTER_KEY] = key;
    scratch[cluster_at(hit) + CLUSTER_RADIUS] = conditions[SENSORS + (key >> 16u) % (ZONE_STRIPS * STEPS_PER_STRIP)];
  }
  synchronise();
  for (var edge = lane; edge < 2u * STATIONS * (ZONES + 1u); edge += WORKGROUP_SIZE) {
    zone_starts[edge] = first_from(2u * (edge / (ZONES + 1u)), f32(ZONE_STRIPS * (edge % (ZONES + 1u))));
  }
  workgroupBarrier();
}

fn pitch_at(radius: f32) -> f32 {
  return STRIPS_FIRST_PITCH_MM + STRIPS_PITCH_GROWTH * (radius - STRIPS_FIRST_RADIUS_MM);
}

// A φ sensor's strips at one radius: those from `first` to `end`, at azimuth `zero + pitch * strip` in its half.
struct Fan {
  first: f32,
  end: f32,
  zero: f32,
  pitch: f32,
}

// WGSL's own trigonometry may be far coarser than a strip, hence these series.
fn small_arcsine(sine: f32) -> f32 {
  let square = sine * sine;
  return sine * (1.0 + square * (1.0 / 6.0 + square * (3.0 / 40.0 + square * 15.0 / 336.0)));
}

fn unit_vector(angle: f32) -> vec2f {
  let eighth = angle / 8.0;
  let square = eighth * eighth;
  var v = vec2f(
    1.0 - square / 2.0 * (1.0 - square / 12.0 * (1.0 - square / 30.0 * (1.0 - square / 56.0))),
    eighth * (1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0))),
  );
  for (var doubling = 0u; doubling < 3u; doubling++) {
    v = vec2f(1.0 - 2.0 * v.y * v.y, 2.0 * v.x * v.y);
  }
  return v;
}

fn arctangent(tangent: f32) -> f32 {
  let half = tangent / (1.0 + sqrt(1.0 + tangent * tangent));
  return 2.0 * small_arcsine(half * inverseSqrt(1.0 + half * half));
}

fn fan_at(half_station: u32, radius: f32) -> Fan {
  let is_inner = radius < STRIPS_BOUNDARY_MM;
  let mirror = select(1.0, -1.0, (half_station & 2u) != 0u);
  let offset = select(STRIPS_OUTER_OFFSET_MM, STRIPS_INNER_OFFSET_MM, is_inner);
  let first = f32(select(INNER_STRIPS, 0u, is_inner));
  let end = f32(select(SENSOR_STRIPS, INNER_STRIPS, is_inner));
  let pitch = mirror * select(STRIPS_OUTER_PITCH_RAD, STRIPS_INNER_PITCH_RAD, is_inner);
  let lean = small_arcsine(offset / STRIPS_BOUNDARY_MM) - small_arcsine(offset / radius);
  return Fan(first, end, mirror * lean - pitch * (first + end - 1.0) / 2.0, pitch);
}
