// The kernels' only way to a batch's hits; the twin of building/event-reader.ts.

struct Event {
  timestamp: u32,
  level0: u32,
  hit_count: u32,
  first_hit: u32,
  has_positions: bool,
}

struct Hit {
  channel: u32,
  // NO_POSITION_MM for an unmapped channel.
  position: vec2f,
}

fn event_count() -> u32 {
  return input[HEADER_EVENT_COUNT];
}

fn open_event(index: u32) -> Event {
  let at = input[input[HEADER_EVENTS_AT] + index];
  return Event(
    input[at + EVENT_TIMESTAMP],
    input[at + EVENT_LEVEL0],
    input[at + EVENT_HIT_COUNT],
    at + EVENT_SIZE,
    input[at + EVENT_HAS_POSITIONS] == 1u,
  );
}

fn event_hit(event: Event, index: u32) -> Hit {
  if (event.has_positions) {
    let at = event.first_hit + 2u * index;
    return Hit(NO_CHANNEL, bitcast<vec2f>(vec2u(input[at], input[at + 1u])));
  }
  let channel = input[event.first_hit + index];
  if (channel >= CHANNELS) {
    return Hit(channel, vec2f(NO_POSITION_MM));
  }
  return Hit(channel, bitcast<vec2f>(vec2u(conditions[2u * channel], conditions[2u * channel + 1u])));
}
