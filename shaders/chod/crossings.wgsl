// One invocation per event: correct both times of every crossing from the table, and count those that agree.

fn fill_ticks(histogram: u32, ticks: i32) {
  if (abs(ticks) <= i32(RANGE_TICKS)) {
    add_to_bin(histogram, u32(ticks + i32(RANGE_TICKS)), 1u);
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn match_crossings(@builtin(global_invocation_id) id: vec3u) {
  let event = id.x;
  if (event >= input[HEADER_EVENT_COUNT]) {
    return;
  }
  let at = input[input[HEADER_EVENTS_AT] + event];
  let first = at + EVENT_SIZE;
  let end = first + input[at + EVENT_HIT_COUNT];
  if (end - first > MAX_HITS) {
    results[event] = PASSED | TOO_BUSY;
    add_to_bin(HISTOGRAM_TOO_BUSY, 0u, 1u);
    add_to_bin(HISTOGRAM_DECISIONS, 1u, 1u);
    return;
  }
  var crossings = 0u;
  var best_gap = 0x7fffffff;
  var best_time = 0;
  for (var one = first; one < end; one++) {
    let horizontal = input[one] >> 16u;
    for (var other = first; horizontal < SLABS && other < end; other++) {
      // A horizontal slab wraps around to a large number.
      let vertical = (input[other] >> 16u) - SLABS;
      if (vertical >= SLABS) {
        continue;
      }
      let crossing = horizontal * SLABS + vertical;
      let cell = CUTS_SIZE + CORRECTION_SIZE * crossing;
      let measured = vec2i(vec2u(input[one], input[other]) & vec2u(0xffffu));
      let times = measured - vec2i(vec2u(conditions[cell + CORRECTION_HORIZONTAL], conditions[cell + CORRECTION_VERTICAL]));
      fill_ticks(HISTOGRAM_RAW_DIFFERENCE, measured.x - measured.y);
      fill_ticks(HISTOGRAM_DIFFERENCE, times.x - times.y);
      let gap = abs(times.x - times.y);
      if (gap > i32(conditions[CUTS_WINDOW_TICKS])) {
        continue;
      }
      crossings++;
      add_to_bin(HISTOGRAM_CROSSING_MAP, crossing, 1u);
      if (gap < best_gap) {
        best_gap = gap;
        best_time = (times.x + times.y) >> 1u;
      }
    }
  }
  let passes = crossings >= conditions[CUTS_MIN_CROSSINGS];
  results[event] = select(0u, PASSED, passes) | (crossings << CROSSINGS_SHIFT) | (u32(best_time) & 0xffffu);
  fill(HISTOGRAM_CROSSINGS, f32(crossings));
  add_to_bin(HISTOGRAM_DECISIONS, u32(passes), 1u);
}
