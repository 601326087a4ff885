// NaNet's finder, a lane to each group of 2 × 2 grid points. See cpu/histogram.ts.

const CELL_MM = GRID_RADII * SET_FULL_RADIUS_MM / SET_GRID_CELLS;
const COARSE_CELLS = u32(SET_GRID_CELLS) / 2u;

// A peak's height, then its grid point counted backwards, then its bin: the highest wins, and of equal ones the first.
var<workgroup> best_peak: atomic<u32>;

// Height and upper bin of the fullest window of two bins, each half a cell wide.
fn peak(count: u32, used: vec4u, centre: vec2f, width: f32) -> vec2u {
  let bin_width = width / 2.0;
  let last = min(u32(ceil(SET_MAX_RADIUS_MM / bin_width)), DISTANCE_BINS - 1u);
  // Four bins to a word.
  var words = array<u32, DISTANCE_BINS / 4u>();
  for (var hit = 0u; hit < count; hit++) {
    let bin = u32(distance(hits[hit], centre) / bin_width);
    if (bin <= last && !has_hit(used, hit)) {
      words[bin / 4u] += 1u << (8u * (bin % 4u));
    }
  }
  var best = vec2u(0u);
  for (var bin = max(1u, u32(SET_MIN_RADIUS_MM / bin_width)); bin <= last; bin++) {
    let below = bin - 1u;
    let height = extractBits(words[below / 4u], 8u * (below % 4u), 8u) + extractBits(words[bin / 4u], 8u * (bin % 4u), 8u);
    best = select(best, vec2u(height, bin), height > best.x);
  }
  return best;
}

fn coarse_centre(corner: vec2f, coarse: u32) -> vec2f {
  return corner + CELL_MM * vec2f(2u * vec2u(coarse % COARSE_CELLS, coarse / COARSE_CELLS) + 1u);
}

fn grid_point(corner: vec2f, index: u32) -> vec2f {
  return coarse_centre(corner, index / 4u) + CELL_MM * (vec2f(vec2u(index, index >> 1u) & vec2u(1u)) - 0.5);
}

fn hits_near(count: u32, used: vec4u, circle: vec3f, reach: f32) -> vec4u {
  var chosen = vec4u(0u);
  for (var hit = 0u; hit < count; hit++) {
    chosen |= hit_bit(hit, abs(distance(hits[hit], circle.xy) - circle.z) <= reach);
  }
  return chosen & ~used;
}

fn find(count: u32, lane: u32) -> u32 {
  var low = vec2f(NO_VALUE);
  var high = vec2f(-NO_VALUE);
  for (var hit = 0u; hit < count; hit++) {
    low = min(low, hits[hit]);
    high = max(high, hits[hit]);
  }
  let corner = (low + high - SET_GRID_CELLS * CELL_MM) / 2.0;
  var used = vec4u(0u);
  var found = 0u;
  for (; found < MAX_CANDIDATES; found++) {
    var key = 0u;
    for (var coarse = lane; coarse < COARSE_CELLS * COARSE_CELLS; coarse += WORKGROUP_SIZE) {
      if (IS_TWO_STEP == 1u && f32(peak(count, used, coarse_centre(corner, coarse), 2.0 * CELL_MM).x) < SET_MIN_RING_HITS) {
        continue;
      }
      for (var index = 4u * coarse; index < 4u * coarse + 4u; index++) {
        let best = peak(count, used, grid_point(corner, index), CELL_MM);
        key = max(key, (best.x << 24u) | ((0xffffu - index) << 8u) | best.y);
      }
    }
    atomicMax(&best_peak, key);
    workgroupBarrier();
    if (lane == 0u) {
      key = atomicExchange(&best_peak, 0u);
    }
    key = broadcast(key, lane);
    if (f32(key >> 24u) < SET_MIN_RING_HITS) {
      break;
    }
    let rough = vec3f(grid_point(corner, 0xffffu - ((key >> 8u) & 0xffffu)), f32(key & 0xffu) * CELL_MM / 2.0);
    let fitted = fit_circle(count, hits_near(count, used, rough, CELL_MM / 2.0));
    let chosen = hits_near(count, used, fitted, TUNING_REACH_SIGMAS * SET_HIT_SIGMA_MM);
    used |= chosen;
    if (lane == 0u) {
      rings[found] = vec4f(fit_circle(count, chosen), f32(hits_in(chosen)));
    }
  }
  return found;
}
