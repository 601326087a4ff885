// Triplet seeding and forwarding, layer by layer against z. Tracks and seeds bid for hits, and the best bid wins, so no
// hit is on two tracks and the order of the work does not matter. A track is a chain of hits, held by its head.

const CLAIMS = 256u;

// The best bid for each of a block of hits. A crowded layer takes several blocks.
var<workgroup> claims: array<atomic<u32>, CLAIMS>;

const NO_BID = 0xffffffffu;

// The lowest wins; the bidder's own hit breaks ties.
fn place_bid(bidder: u32, found: Match, cost: f32) {
  let key = (u32(clamp((cost + 32.0) * 1024.0, 0.0, 65534.0)) << 16u) | bidder;
  scratch[hit_at(bidder) + HIT_BID_KEY] = key;
  scratch[hit_at(bidder) + HIT_BID_HITS] = select(found.inner | (found.outer << 16u), NO_BID, found.inner == NO_HIT);
}

// The hits that a bid wants: a seed wants its middle one too.
fn wanted_by(bidder: u32, bid: u32) -> vec3u {
  return vec3u(bid & 0xffffu, bid >> 16u, select(bidder, NO_HIT, (bid >> 16u) == NO_HIT));
}

// Spoils the key of every bid that another beats for any of its hits. Those lie within `span` hits from `first_hit`.
// A lane reads only the bids that it placed itself.
fn settle_bids(first_bidder: u32, end_bidder: u32, first_hit: u32, span: u32) {
  for (var offset = 0u; offset < span; offset += CLAIMS) {
    for (var claim = lane; claim < min(CLAIMS, span - offset); claim += WORKGROUP_SIZE) {
      atomicStore(&claims[claim], 0xffffffffu);
    }
    synchronise();
    for (var bidder = first_bidder + lane; bidder < end_bidder; bidder += WORKGROUP_SIZE) {
      let bid = scratch[hit_at(bidder) + HIT_BID_HITS];
      let key = (scratch[hit_at(bidder) + HIT_BID_KEY] & 0xffff0000u) | bidder;
      let wanted = wanted_by(bidder, bid);
      for (var which = 0u; which < 3u && bid != NO_BID; which++) {
        let claim = wanted[which] - first_hit - offset;
        if (wanted[which] != NO_HIT && claim < CLAIMS) {
          atomicMin(&claims[claim], key);
        }
      }
    }
    workgroupBarrier();
    for (var bidder = first_bidder + lane; bidder < end_bidder; bidder += WORKGROUP_SIZE) {
      let bid = scratch[hit_at(bidder) + HIT_BID_HITS];
      let wanted = wanted_by(bidder, bid);
      for (var which = 0u; which < 3u && bid != NO_BID; which++) {
        let claim = wanted[which] - first_hit - offset;
        if (wanted[which] != NO_HIT && claim < CLAIMS && (atomicLoad(&claims[claim]) & 0xffffu) != bidder) {
          scratch[hit_at(bidder) + HIT_BID_KEY] |= NO_HIT;
        }
      }
    }
    workgroupBarrier();
  }
}

fn has_won(bidder: u32) -> bool {
  let key = scratch[hit_at(bidder) + HIT_BID_KEY];
  return (scratch[hit_at(bidder) + HIT_BID_HITS] != NO_BID) & ((key & 0xffffu) == bidder);
}

fn set_place(hit: u32, place: u32, previous: u32, head_flag: u32) {
  scratch[hit_at(hit) + HIT_STATE] = (scratch[hit_at(hit) + HIT_STATE] & 0xffffu) | (place << PLACE_SHIFT) | head_flag;
  scratch[hit_at(hit) + HIT_PREVIOUS] = previous;
}

// The sums of χ² and of costs. A bidder parks those that its track would have on a hit that needs none.
fn set_sums(hit: u32, sums: vec2f) {
  set_real(hit_at(hit) + HIT_CHI2_SUM, sums.x);
  set_real(hit_at(hit) + HIT_COST_SUM, sums.y);
}

fn sums_of(hit: u32) -> vec2f {
  return real_pair(hit_at(hit) + HIT_CHI2_SUM);
}

fn forward(layer: u32, layer_hits: u32) {
  let start = layer_start(layer + 1u);
  let end = layer_start(layer + 2u + SEARCH_MAX_SKIPPED_LAYERS);
  for (var head = start + lane; head < end; head += WORKGROUP_SIZE) {
    let previous = scratch[hit_at(head) + HIT_PREVIOUS];
    let so_far = sums_of(head);
    let place = place_of(head);
    let position = position_of(head);
    var found = Match(NO_HIT, NO_HIT, 0.0, 0.0);
    if ((scratch[hit_at(head) + HIT_STATE] & IS_HEAD) != 0u) {
      // A track that has scattered much is a slow one, and will go on doing so.
      let allowed = PIXEL_FORWARD_CHI2 + PIXEL_FORWARD_CHI2_PER_MEAN * so_far.x / f32(place - 2u);
      found = continue_line(position_of(previous), position, layer, min(allowed, PIXEL_MAX_FORWARD_CHI2));
      set_sums(previous, so_far + vec2f(found.chi2, found.cost));
    }
    place_bid(head, found, found.cost - PIXEL_LENGTH_BONUS * f32(min(place, 6u)));
  }
  settle_bids(start, end, layer_start(layer), layer_hits);
  for (var head = start + lane; head < end; head += WORKGROUP_SIZE) {
    if (has_won(head)) {
      let hit = scratch[hit_at(head) + HIT_BID_HITS] & 0xffffu;
      set_sums(hit, sums_of(scratch[hit_at(head) + HIT_PREVIOUS]));
      set_place(hit, place_of(head) + 1u, head, IS_HEAD);
      scratch[hit_at(head) + HIT_STATE] &= ~IS_HEAD;
    }
  }
  synchronise();
}

fn seed(layer: u32, sweep: Sweep, span_hits: u32) {
  var middle_layer = layer + 1u - sweep.overlaps;
  let start = layer_start(middle_layer);
  let end = layer_start(layer + sweep.span + sweep.overlaps);
  for (var middle = start + lane; middle < end; middle += WORKGROUP_SIZE) {
    while (middle >= layer_start(middle_layer + 1u)) {
      middle_layer++;
    }
    var found = Match(NO_HIT, NO_HIT, 0.0, 0.0);
    if (place_of(middle) == 0u) {
      found = best_seed(middle, middle_layer, layer, sweep);
      set_sums(middle, vec2f(found.chi2, found.cost));
    }
    place_bid(middle, found, found.cost);
  }
  settle_bids(start, end, layer_start(layer), span_hits);
  for (var middle = start + lane; middle < end; middle += WORKGROUP_SIZE) {
    if (has_won(middle)) {
      let wanted = wanted_by(middle, scratch[hit_at(middle) + HIT_BID_HITS]);
      set_place(wanted.y, 1u, NO_HIT, 0u);
      set_place(middle, 2u, wanted.y, 0u);
      set_place(wanted.x, 3u, middle, IS_HEAD);
      set_sums(wanted.x, sums_of(middle));
    }
  }
  synchronise();
}

fn index_of(hit: u32) -> u32 {
  return scratch[hit_at(hit) + HIT_KEY] & 0xffffu;
}

// Fits a track, or leaves the hits of a short and doubtful one to the next sweep.
fn finish(head: u32, sweep: Sweep) {
  let hit_count = place_of(head);
  if (hit_count <= 4u && sums_of(head).y > select(sweep.quadruplet_cost, sweep.triplet_cost, hit_count == 3u)) {
    return;
  }
  var chain = array<u32, LAYERS + 1u>();
  var hit = head;
  for (var at = 0u; at < hit_count; at++) {
    chain[at] = hit;
    let previous = scratch[hit_at(hit) + HIT_PREVIOUS];
    scratch[link_at(index_of(hit))] = select(index_of(select(previous, hit, previous == NO_HIT)), NO_HIT, previous == NO_HIT);
    hit = previous;
  }
  let is_backward = norm2(position_of(head).xy) > norm2(position_of(chain[hit_count - 1u]).xy);
  var fit = Fit();
  for (var at = 0u; at < hit_count; at++) {
    fit = with_point(fit, position_of(chain[select(hit_count - 1u - at, at, is_backward)]));
  }
  add_fitted(index_of(head), hit_count, index_of(head), fit);
}

// Heads are gathered first, so that every lane has a track to fit.
fn finish_tracks(sweep: Sweep) {
  if (lane == 0u) {
    atomicStore(&claims[0], 0u);
  }
  workgroupBarrier();
  for (var hit = lane; hit < layer_start(LAYERS); hit += WORKGROUP_SIZE) {
    if ((scratch[hit_at(hit) + HIT_STATE] & IS_HEAD) != 0u) {
      scratch[event.list + atomicAdd(&claims[0], 1u)] = hit;
    }
  }
  synchronise();
  for (var track = lane; track < atomicLoad(&claims[0]); track += WORKGROUP_SIZE) {
    finish(scratch[event.list + track], sweep);
  }
  synchronise();
}

fn list_hits(head: u32, at: u32) {
  var to = at;
  for (var index = head; index != NO_HIT; index = scratch[link_at(index)]) {
    scratch[to] = index;
    to++;
  }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_tracks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own_lane: u32) {
  let own = open_event(group.y, own_lane);
  if (own.is_refused) {
    refuse(STATUS_TOO_MANY_HITS);
    return;
  }
  open_layers();
  for (var round = 0u; round < SWEEP_COUNT; round++) {
    let sweep = SWEEPS[round];
    sort_free_hits();
    for (var done = 0u; done < LAYERS - 1u; done++) {
      let layer = LAYERS - 2u - done;
      // Counts from the packet bound those of the free hits, and may steer barriers.
      let before = hits_before(own.packet, 2u * layer);
      forward(layer, hits_before(own.packet, 2u * layer + 2u) - before);
      seed(layer, sweep, hits_before(own.packet, 2u * min(LAYERS, layer + sweep.span + 1u)) - before);
    }
    finish_tracks(sweep);
  }
  write_results(own.list_room);
}
