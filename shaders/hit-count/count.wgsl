// One invocation per event: count the hits over their channels' thresholds.

@compute @workgroup_size(WORKGROUP_SIZE)
fn count_hits(@builtin(global_invocation_id) id: vec3u) {
  let event = id.x;
  if (event >= input[HEADER_EVENT_COUNT]) {
    return;
  }
  let at = input[input[HEADER_EVENTS_AT] + event];
  let end = at + EVENT_SIZE + input[at + EVENT_HIT_COUNT];
  var counted = 0u;
  for (var hit = at + EVENT_SIZE; hit < end; hit++) {
    let channel = input[hit] >> 16u;
    if (channel >= conditions[CUTS_CHANNELS]) {
      add_to_bin(HISTOGRAM_UNKNOWN_CHANNELS, 0u, 1u);
    } else if ((input[hit] & 0xffffu) > conditions[CUTS_SIZE + channel]) {
      counted++;
      add_to_bin(HISTOGRAM_OCCUPANCY, channel, 1u);
    }
  }
  let passes = counted > conditions[CUTS_COUNT_THRESHOLD];
  results[event] = select(counted, counted | PASSED, passes);
  fill(HISTOGRAM_MULTIPLICITY, f32(counted));
  add_to_bin(HISTOGRAM_DECISIONS, u32(passes), 1u);
}
