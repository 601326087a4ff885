// Brings an event's distinct hits into workgroup memory, sorted by x and then y.

var<workgroup> hits: array<vec2f, MAX_HITS>;
// Each step uses this in its own way. Workgroup memory limits how many events a GPU works on at once, and so its speed.
var<workgroup> work: array<vec4f, MAX_HITS>;
var<workgroup> distinct_hits: atomic<u32>;
var<workgroup> shared_count: u32;

// Lane 0's value, in a form that barriers may depend on.
fn broadcast(value: u32, lane: u32) -> u32 {
  if (lane == 0u) {
    shared_count = value;
  }
  return workgroupUniformLoad(&shared_count);
}

// Returns their number.
fn load_hits(event: Event, lane: u32) -> u32 {
  let count = min(event.hit_count, MAX_HITS);
  for (var index = lane; index < count; index += WORKGROUP_SIZE) {
    let hit = event_hit(event, index);
    hits[index] = hit.position;
    if (hit.channel < CHANNELS) {
      add_to_bin(HISTOGRAM_CHANNELS, hit.channel, 1u);
    }
  }
  workgroupBarrier();
  for (var index = lane; index < count; index += WORKGROUP_SIZE) {
    let hit = hits[index];
    var is_repeated = false;
    for (var other = 0u; other < MAX_HITS; other++) {
      if (other >= index) {
        break;
      }
      is_repeated |= all(hits[other] == hit);
    }
    let is_mapped = hit.x != NO_POSITION_MM;
    if (is_mapped && !is_repeated) {
      work[atomicAdd(&distinct_hits, 1u)] = vec4f(hit, 0.0, 0.0);
      fill_map(HISTOGRAM_PMT_MAP, hit.x, hit.y);
    } else {
      add_to_bin(HISTOGRAM_IGNORED_HITS, u32(is_mapped), 1u);
    }
  }
  workgroupBarrier();
  let distinct = atomicLoad(&distinct_hits);
  for (var index = lane; index < distinct; index += WORKGROUP_SIZE) {
    let hit = work[index].xy;
    var rank = 0u;
    for (var other = 0u; other < MAX_HITS; other++) {
      if (other >= distinct) {
        break;
      }
      let before = work[other].xy;
      rank += u32((before.x < hit.x) | ((before.x == hit.x) & (before.y < hit.y)));
    }
    hits[rank] = hit;
  }
  return broadcast(distinct, lane);
}
