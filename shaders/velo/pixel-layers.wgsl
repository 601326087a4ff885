// Sorts an event's free hits by layer (a pair of modules), and within a layer by azimuth.

const STEPS_PER_RAD = 32768.0 / 3.14159265358979;
const SECTOR_SHIFT = 12u;
const SECTORS = 0x10000u >> SECTOR_SHIFT;
const CELLS = LAYERS * SECTORS;
const NO_HIT = 0xffffu;
// In `link_at`: the hit is on no finished track.
const FREE = 0xffffffffu;

// Where each sector of each layer starts among the sorted hits. It shortens every binary search to a few steps;
// more sectors would cost more in workgroup memory than they save.
var<workgroup> cell_starts: array<atomic<u32>, CELLS + 1u>;
var<workgroup> layer_totals: array<u32, LAYERS>;
var<workgroup> middle_z: array<f32, LAYERS>;

// By a hit's index in the packet: the next hit downstream on its finished track.
fn link_at(index: u32) -> u32 {
  return event.finder + HIT_SIZE * event.hit_count + index;
}

// By a hit's place among the sorted.
fn hit_at(hit: u32) -> u32 {
  return event.finder + HIT_SIZE * hit;
}

fn cell_start(cell: u32) -> u32 {
  return atomicLoad(&cell_starts[cell]);
}

fn layer_start(layer: u32) -> u32 {
  return cell_start(SECTORS * min(layer, LAYERS));
}

fn packet_step(index: u32, axis: u32) -> u32 {
  return packet_half(event.packet, PACKET_HEADER_HALVES + 3u * index + axis);
}

fn signed_low(word: u32) -> f32 {
  return f32(i32(word << 16u) >> 16u);
}

fn position_of(hit: u32) -> vec3f {
  let xy = scratch[hit_at(hit) + HIT_XY];
  let z = signed_low(scratch[hit_at(hit) + HIT_STATE]);
  return vec3f(signed_low(xy), signed_low(xy >> 16u), z) * vec3f(STEP_XY_MM, STEP_XY_MM, STEP_Z_MM);
}

// A polynomial, because the built-in atan2 is allowed to be coarse, and is undefined on the y axis.
fn azimuth_of(point: vec2f) -> u32 {
  let size = abs(point);
  let t = min(size.x, size.y) / max(max(size.x, size.y), 1e-9);
  let t2 = t * t;
  var angle = t * (AZIMUTH_LINEAR + t2 * (AZIMUTH_CUBIC + t2 * AZIMUTH_QUINTIC));
  angle = select(angle, 16384.0 - angle, size.y > size.x);
  angle = select(angle, 32768.0 - angle, point.x < 0.0);
  return u32(32768.0 + select(angle, -angle, point.y < 0.0)) & 0xffffu;
}

// The layer's first hit at or after this azimuth; its end if there is none.
fn first_from(layer: u32, azimuth: u32) -> u32 {
  let cell = SECTORS * layer + (azimuth >> SECTOR_SHIFT);
  var low = cell_start(cell);
  var high = cell_start(cell + 1u);
  while (low < high) {
    let middle = (low + high) / 2u;
    if ((scratch[hit_at(middle) + HIT_KEY] >> 16u) < azimuth) {
      low = middle + 1u;
    } else {
      high = middle;
    }
  }
  return low;
}

fn open_layers() {
  for (var index = lane; index < event.hit_count; index += WORKGROUP_SIZE) {
    scratch[link_at(index)] = FREE;
  }
  for (var layer = lane; layer < LAYERS; layer += WORKGROUP_SIZE) {
    let start = hits_before(event.packet, 2u * layer);
    let end = hits_before(event.packet, 2u * layer + 2u);
    if (start < end) {
      middle_z[layer] = (signed_low(packet_step(start, 2u)) + signed_low(packet_step(end - 1u, 2u))) * STEP_Z_MM / 2.0;
    }
  }
}

// Counts the free hits of each cell, or with `is_placing` moves their keys there. Each cell is kept one entry up,
// so that placing turns the cell's start into that of the next.
fn visit_cells(is_placing: bool) {
  var layer = 0u;
  for (var index = lane; index < event.hit_count; index += WORKGROUP_SIZE) {
    if (scratch[link_at(index)] != FREE) {
      continue;
    }
    while (index >= hits_before(event.packet, 2u * layer + 2u)) {
      layer++;
    }
    if (!is_placing) {
      let azimuth = azimuth_of(vec2f(signed_low(packet_step(index, 0u)), signed_low(packet_step(index, 1u))));
      scratch[hit_at(index) + HIT_BID_KEY] = azimuth;
    }
    let azimuth = scratch[hit_at(index) + HIT_BID_KEY];
    let slot = atomicAdd(&cell_starts[SECTORS * layer + (azimuth >> SECTOR_SHIFT) + 1u], 1u);
    if (is_placing) {
      scratch[event.list + slot] = (azimuth << 16u) | index;
    }
  }
}

fn counts_to_starts() {
  for (var layer = lane; layer < LAYERS; layer += WORKGROUP_SIZE) {
    var total = 0u;
    for (var sector = 1u; sector <= SECTORS; sector++) {
      total += cell_start(SECTORS * layer + sector);
    }
    layer_totals[layer] = total;
  }
  workgroupBarrier();
  for (var layer = lane; layer < LAYERS; layer += WORKGROUP_SIZE) {
    var start = 0u;
    for (var earlier = 0u; earlier < layer; earlier++) {
      start += layer_totals[earlier];
    }
    for (var sector = 1u; sector <= SECTORS; sector++) {
      start += atomicExchange(&cell_starts[SECTORS * layer + sector], start);
    }
  }
  workgroupBarrier();
}

// A counting sort into cells; then each hit ranks itself in its cell.
fn sort_free_hits() {
  for (var cell = lane; cell <= CELLS; cell += WORKGROUP_SIZE) {
    atomicStore(&cell_starts[cell], 0u);
  }
  synchronise();
  visit_cells(false);
  workgroupBarrier();
  counts_to_starts();
  visit_cells(true);
  synchronise();
  var layer = 0u;
  for (var slot = lane; slot < cell_start(CELLS); slot += WORKGROUP_SIZE) {
    while (slot >= layer_start(layer + 1u)) {
      layer++;
    }
    let key = scratch[event.list + slot];
    let cell = SECTORS * layer + (key >> (16u + SECTOR_SHIFT));
    let end = cell_start(cell + 1u);
    var hit = cell_start(cell);
    for (var other = hit; other < end; other++) {
      hit += u32(scratch[event.list + other] < key);
    }
    let index = key & 0xffffu;
    scratch[hit_at(hit) + HIT_KEY] = key;
    scratch[hit_at(hit) + HIT_XY] = packet_step(index, 0u) | (packet_step(index, 1u) << 16u);
    scratch[hit_at(hit) + HIT_STATE] = packet_step(index, 2u);
  }
  synchronise();
}
