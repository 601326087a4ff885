// A workgroup works on one event. Where that event's data lies.

// Passed by value where a loop with a barrier depends on it: WGSL takes no private variable to be uniform.
struct Event {
  packet: u32,
  hit_count: u32,
  is_refused: bool,
  track_room: u32,
  list_room: u32,
  result: u32,
  result_tracks: u32,
  fitted: u32,
  at_beam: u32,
  list: u32,
  finder: u32,
}

var<private> event: Event;
var<private> lane: u32;

fn open_event(index: u32, own_lane: u32) -> Event {
  let at = input[HEADER_EVENTS_AT] + EVENT_SIZE * index;
  let track_room = input[at + EVENT_TRACK_ROOM];
  let list_room = input[at + EVENT_LIST_ROOM];
  let result = input[at + EVENT_RESULT_AT];
  let fitted = input[at + EVENT_FITTED_AT];
  let at_beam = fitted + FITTED_SIZE * track_room;
  let list = at_beam + AT_BEAM_SIZE * track_room;
  let opened = Event(
    input[at + EVENT_PACKET_AT], input[at + EVENT_HIT_COUNT], input[at + EVENT_IS_REFUSED] != 0u, track_room, list_room,
    result, result + TRACKS_OFFSET, fitted, at_beam, list, input[at + EVENT_FINDER_AT],
  );
  event = opened;
  lane = own_lane;
  return opened;
}

fn packet_half(packet: u32, index: u32) -> u32 {
  return (input[packet + (index >> 1u)] >> (16u * (index & 1u))) & 0xffffu;
}

// The hits in this many of the first modules or sensors.
fn hits_before(packet: u32, group: u32) -> u32 {
  return select(packet_half(packet, 2u * PACKET_GROUP_ENDS + group - 1u), 0u, group == 0u);
}

fn real(at: u32) -> f32 {
  return bitcast<f32>(scratch[at]);
}

fn real_pair(at: u32) -> vec2f {
  return vec2f(real(at), real(at + 1u));
}

fn set_real(at: u32, value: f32) {
  scratch[at] = bitcast<u32>(value);
}

fn norm2(v: vec2f) -> f32 {
  return dot(v, v);
}

fn cross2(a: vec2f, b: vec2f) -> f32 {
  return a.x * b.y - a.y * b.x;
}

fn synchronise() {
  storageBarrier();
  workgroupBarrier();
}
