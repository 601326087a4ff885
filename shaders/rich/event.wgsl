// The kernels' only way to a batch's hits; the twin of building/event-reader.ts.

struct Event {
  timestamp: u32,
  level0: u32,
  hit_count: u32,
  // Of each link: its fragment word, and how many hits the links before it have.
  fragments: vec4u,
  hits_before: vec4u,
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
  let at = input[HEADER_EVENTS_AT] + EVENT_SIZE * index;
  let first = at + EVENT_FRAGMENTS;
  let fragments = vec4u(input[first], input[first + 1u], input[first + 2u], input[first + 3u]);
  let hits = (fragments >> vec4u(FRAGMENT_HITS_SHIFT)) & vec4u(FRAGMENT_MAX_HITS);
  let before = vec4u(0u, hits.x, hits.x + hits.y, hits.x + hits.y + hits.z);
  var level0 = 0u;
  for (var link = 0u; link < 4u; link++) {
    if (fragments[link] != 0u) {
      level0 |= input[input[HEADER_LINKS_AT + link] + (fragments[link] & FRAGMENT_OFFSET_MASK) - 1u] >> 16u;
    }
  }
  return Event(input[at + EVENT_TIMESTAMP], level0, before.w + hits.w, fragments, before);
}

fn event_hit(event: Event, index: u32) -> Hit {
  let link = dot(vec3u(event.hits_before.yzw <= vec3u(index)), vec3u(1u));
  let fragment = event.fragments[link];
  let first = input[HEADER_LINKS_AT + link] + (fragment & FRAGMENT_OFFSET_MASK);
  let own = index - event.hits_before[link];
  let encoding = fragment >> FRAGMENT_ENCODING_SHIFT;
  if (encoding == ENCODING_POSITION) {
    let at = first + 2u * own;
    return Hit(NO_CHANNEL, bitcast<vec2f>(vec2u(input[at], input[at + 1u])));
  }
  let half = select(2u * own + 1u, own, encoding == ENCODING_PACKED);
  let channel = (input[first + (half >> 1u)] >> (16u * (half & 1u))) & 0xffffu;
  if (channel >= CHANNELS) {
    return Hit(channel, vec2f(NO_POSITION_MM));
  }
  return Hit(channel, bitcast<vec2f>(vec2u(conditions[2u * channel], conditions[2u * channel + 1u])));
}
