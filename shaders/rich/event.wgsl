// The kernels' only way to a batch's hits; the twin of building/event-reader.ts.

struct Event {
  level0: u32,
  hit_count: u32,
  // Of each link: its fragment word, where its hits begin, and how many hits the links before it have.
  fragments: vec4u,
  hits_at: vec4u,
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

// Where the record of the event's segment begins.
fn segment_of(index: u32) -> u32 {
  var low = 0u;
  var high = input[HEADER_SEGMENT_COUNT];
  while (high - low > 1u) {
    let middle = (low + high) >> 1u;
    let is_before = input[HEADER_SIZE + SEGMENT_SIZE * middle + SEGMENT_FIRST_EVENT] <= index;
    low = select(low, middle, is_before);
    high = select(middle, high, is_before);
  }
  return HEADER_SIZE + SEGMENT_SIZE * low;
}

fn words_at(at: vec4u) -> vec4u {
  return vec4u(input[at.x], input[at.y], input[at.z], input[at.w]);
}

// A link without a fragment reads the header instead, and is masked out, so that all four reads go at once.
fn open_event(index: u32) -> Event {
  let segment = segment_of(index);
  let first_entries = words_at(segment + SEGMENT_ENTRIES + vec4u(0u, 1u, 2u, 3u));
  let has_fragment = first_entries != vec4u(0u);
  let offset = INDEX_ENTRY_SIZE * (index - input[segment + SEGMENT_FIRST_EVENT]);
  let entries = select(vec4u(0u), first_entries + offset, has_fragment);
  let fragments = select(vec4u(0u), words_at(entries + INDEX_ENTRY_FRAGMENT), has_fragment);
  let hits_at = select(vec4u(1u), entries - (fragments & vec4u(FRAGMENT_DISTANCE_MASK)), has_fragment);
  let hits = (fragments >> vec4u(FRAGMENT_HITS_SHIFT)) & vec4u(FRAGMENT_MAX_HITS);
  let before = vec4u(0u, hits.x, hits.x + hits.y, hits.x + hits.y + hits.z);
  let has_level0 = has_fragment & ((fragments >> vec4u(FRAGMENT_ENCODING_SHIFT)) != vec4u(ENCODING_MERGED));
  let level0 = select(vec4u(0u), words_at(hits_at - 1u) >> vec4u(16u), has_level0);
  return Event(level0.x | level0.y | level0.z | level0.w, before.w + hits.w, fragments, hits_at, before);
}

fn event_hit(event: Event, index: u32) -> Hit {
  let link = dot(vec3u(event.hits_before.yzw <= vec3u(index)), vec3u(1u));
  let fragment = event.fragments[link];
  let first = event.hits_at[link];
  let own = index - event.hits_before[link];
  let encoding = fragment >> FRAGMENT_ENCODING_SHIFT;
  if (encoding == ENCODING_POSITION) {
    let at = first + 2u * own;
    return Hit(NO_CHANNEL, bitcast<vec2f>(vec2u(input[at], input[at + 1u])));
  }
  let half = select(own, 2u * own + 1u, encoding == ENCODING_UPPER_HALF);
  let channel = (input[first + (half >> 1u)] >> (16u * (half & 1u))) & 0xffffu;
  if (channel >= CHANNELS) {
    return Hit(channel, vec2f(NO_POSITION_MM));
  }
  return Hit(channel, bitcast<vec2f>(vec2u(conditions[2u * channel], conditions[2u * channel + 1u])));
}
