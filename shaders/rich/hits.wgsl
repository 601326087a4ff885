// Brings an event's distinct hits into workgroup memory, sorted by x and then y.

var<workgroup> hits: array<vec2f, MAX_HITS>;
// Each step uses this in its own way. Workgroup memory limits how many events a GPU works on at once, and so its speed.
var<workgroup> work: array<vec4f, max(MAX_HITS, 2u * SUMMING_LANES)>;
// A bit for each place in the sorted order. Repeated hits leave gaps.
var<workgroup> taken_ranks: array<atomic<u32>, MAX_HITS / 32u>;
var<workgroup> shared_count: u32;

// Lane 0's value, in a form that barriers may depend on.
fn broadcast(value: u32, lane: u32) -> u32 {
  if (lane == 0u) {
    shared_count = value;
  }
  return workgroupUniformLoad(&shared_count);
}

// Loops over hits take several at a time, so that their reads overlap. Lists are padded to this length for them.
fn padded(count: u32) -> u32 {
  return (count + 31u) & ~31u;
}

fn hits_sorted_before(hit: vec2f, count: u32) -> u32 {
  var rank = 0u;
  for (var turn = 0u; turn < MAX_HITS / 4u; turn++) {
    if (4u * turn >= count) {
      break;
    }
    for (var index = 0u; index < 4u; index++) {
      let other = hits[4u * turn + index];
      rank += u32((other.x < hit.x) | ((other.x == hit.x) & (other.y < hit.y)));
    }
  }
  return rank;
}

// Returns their number.
fn load_hits(event: Event, lane: u32) -> u32 {
  let count = min(event.hit_count, MAX_HITS);
  for (var index = lane; index < padded(count); index += WORKGROUP_SIZE) {
    var hit = Hit(NO_CHANNEL, vec2f(NO_POSITION_MM));
    if (index < count) {
      hit = event_hit(event, index);
    }
    hits[index] = hit.position;
    if (hit.channel < CHANNELS) {
      add_to_bin(HISTOGRAM_CHANNELS, hit.channel, 1u);
    }
  }
  workgroupBarrier();
  for (var index = lane; index < count; index += WORKGROUP_SIZE) {
    let hit = hits[index];
    let rank = hits_sorted_before(hit, count);
    let is_mapped = hit.x != NO_POSITION_MM;
    let bit = u32(is_mapped) << (rank % 32u);
    if ((bit & ~atomicOr(&taken_ranks[rank / 32u], bit)) != 0u) {
      work[rank] = vec4f(hit, 0.0, 0.0);
      fill_map(HISTOGRAM_PMT_MAP, hit.x, hit.y);
    } else {
      add_to_bin(HISTOGRAM_IGNORED_HITS, u32(is_mapped), 1u);
    }
  }
  workgroupBarrier();
  var distinct = 0u;
  for (var word = 0u; word < MAX_HITS / 32u; word++) {
    let taken = atomicLoad(&taken_ranks[word]);
    if (lane < 32u && ((taken >> lane) & 1u) == 1u) {
      hits[distinct + countOneBits(taken & ((1u << lane) - 1u))] = work[32u * word + lane].xy;
    }
    distinct += countOneBits(taken);
  }
  return broadcast(distinct, lane);
}
