// One workgroup per event: loads the hits, runs the chosen finder's `find`, and leaves the rings for the selection.

// Centre, radius and hits. A finder that has a further ring and no room for it returns MAX_RINGS + 1.
var<workgroup> rings: array<vec4f, MAX_RINGS>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_rings(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = group.y * ROW_EVENTS + group.x;
  if (index >= event_count()) {
    return;
  }
  let event = open_event(index);
  let hit_count = load_hits(event, lane);
  let found = find(hit_count, lane);
  workgroupBarrier();

  let ring_count = min(found, MAX_RINGS);
  let at = FOUND_SIZE * index;
  if (lane < RING_SIZE * ring_count) {
    scratch[at + FOUND_RINGS + lane] = bitcast<u32>(rings[lane / RING_SIZE][lane % RING_SIZE]);
  }
  if (lane == 0u) {
    let excess = event.hit_count - min(event.hit_count, MAX_HITS);
    scratch[at + FOUND_COUNTS] = (u32(excess > 0u) << CONDITION_TOO_MANY_HITS)
      | (u32(found > MAX_RINGS) << CONDITION_TOO_MANY_RINGS)
      | (ring_count << DECISION_SHIFT_RINGS)
      | (min(hit_count + excess, 0xffffffffu >> DECISION_SHIFT_HITS) << DECISION_SHIFT_HITS);
  }
}
