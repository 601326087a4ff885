// Grzesik's finder: the straight-line χ² of every combination of one point a plane, keeping the best.
// Mirrors `cpu/exhaustive.ts`. The includer supplies LAYERS, MAX_SEARCH_POINTS (a layer) and:
//   fn search_point(layer: u32, index: u32) -> vec4f   global x, y, z and time; a time of NEVER if the point is taken
//   fn search_weight(layer: u32) -> vec2f

const NEVER = 1e30;

// A running weighted straight-line fit in both projections. Centred sums keep float32 from cancelling.
struct Line {
  points: u32,
  weight: vec2f,
  mean_z: vec2f,
  mean: vec2f,
  sum_zz: vec2f,
  sum_xz: vec2f,
  chi2: f32,
  earliest: f32,
  latest: f32,
}

// Its times make the spread of any line with a taken point enormous.
const EMPTY_LINE = Line(0u, vec2f(), vec2f(), vec2f(), vec2f(), vec2f(), 0.0, 0.5 * NEVER, 0.0);

struct Combination {
  // NEVER if no combination is in time and within the slope.
  chi2: f32,
  // Counts through the combinations with the last layer fastest.
  serial: u32,
  is_steep: bool,
}

fn chi2_with(line: Line, point: vec4f, weight: vec2f) -> f32 {
  let dz = point.z - line.mean_z;
  let inverse_zz = 1.0 / line.sum_zz;
  let scale = inverseSqrt(1.0 / weight + 1.0 / line.weight + dz * dz * inverse_zz);
  // In this form, points at one z cost four operations each.
  let miss = fma(point.xy, scale, -scale * (line.mean + line.sum_xz * (inverse_zz * dz)));
  return fma(miss.x, miss.x, fma(miss.y, miss.y, line.chi2));
}

fn line_with(line: Line, point: vec4f, weight: vec2f) -> Line {
  let dz = point.z - line.mean_z;
  let dx = point.xy - line.mean;
  let share = weight / (line.weight + weight);
  var chi2 = 0.0;
  if (line.points >= 2u) {
    chi2 = chi2_with(line, point, weight);
  }
  return Line(
    line.points + 1u,
    line.weight + weight,
    line.mean_z + share * dz,
    line.mean + share * dx,
    line.sum_zz + share * line.weight * dz * dz,
    line.sum_xz + (share * line.weight * dz) * dx,
    chi2,
    min(line.earliest, point.w),
    max(line.latest, point.w),
  );
}

// Each layer offers `count` indices from `first`. `inner` and `last` are the last two that have some.
struct Search {
  first: array<u32, LAYERS>,
  count: array<u32, LAYERS>,
  inner: u32,
  last: u32,
  max_spread: f32,
  max_slope: f32,
}

fn is_steep(line: Line, max_slope: f32) -> bool {
  let slope = line.sum_xz / line.sum_zz;
  return dot(slope, slope) > max_slope * max_slope;
}

// NEVER if the point is out of time, or with `cuts_slope` if it makes the line too steep.
fn last_chi2(search: Search, line: Line, point: vec4f, cuts_slope: bool) -> f32 {
  let weight = search_weight(search.last);
  let is_late = max(line.latest, point.w) - min(line.earliest, point.w) > search.max_spread;
  let is_cut = cuts_slope && is_steep(line_with(line, point, weight), search.max_slope);
  return select(chi2_with(line, point, weight), NEVER, is_late | is_cut);
}

// The line through the layers before `end`. `serial` counts their `combinations`, with the last layer fastest.
fn line_before(search: Search, end: u32, serial: u32, combinations: u32) -> Line {
  var line = EMPTY_LINE;
  var stride = combinations;
  for (var layer = 0u; layer < LAYERS - 1u; layer++) {
    let count = search.count[layer];
    if (layer < end && count > 0u) {
      stride /= count;
      line = line_with(line, search_point(layer, search.first[layer] + serial / stride % count), search_weight(layer));
    }
  }
  return line;
}

// A row is the combinations that differ only in the last layer. The loops keep just the best row, and so have no
// branch; that row is then gone through again.
fn search_rows(search: Search, cuts_slope: bool) -> Combination {
  let inner_count = search.count[search.inner];
  let last_count = search.count[search.last];
  let last_first = search.first[search.last];
  var starts = 1u;
  for (var layer = 0u; layer < LAYERS - 2u; layer++) {
    starts *= select(1u, max(search.count[layer], 1u), layer < search.inner);
  }
  var least = NEVER;
  var best_row = 0u;
  // Constant bounds spare the loops Dawn's guard against endless ones, which keeps drivers from unrolling them.
  for (var start = 0u; start < 0x7fffffffu; start++) {
    if (start >= starts) {
      break;
    }
    let begun = line_before(search, search.inner, start, starts);
    for (var inner = 0u; inner < MAX_SEARCH_POINTS; inner++) {
      if (inner >= inner_count) {
        break;
      }
      let point = search_point(search.inner, search.first[search.inner] + inner);
      let line = line_with(begun, point, search_weight(search.inner));
      let before = least;
      for (var index = 0u; index < MAX_SEARCH_POINTS; index++) {
        if (index >= last_count) {
          break;
        }
        least = min(least, last_chi2(search, line, search_point(search.last, last_first + index), cuts_slope));
      }
      best_row = select(best_row, inner_count * start + inner, least < before);
    }
  }

  let line = line_before(search, search.last, best_row, starts * inner_count);
  var best = Combination(NEVER, 0u, false);
  for (var index = 0u; index < last_count; index++) {
    let point = search_point(search.last, last_first + index);
    let chi2 = last_chi2(search, line, point, cuts_slope);
    if (chi2 < best.chi2) {
      let whole = line_with(line, point, search_weight(search.last));
      best = Combination(chi2, last_count * best_row + index, is_steep(whole, search.max_slope));
    }
  }
  return best;
}

// At least three layers have points, and `last` is the last of those.
fn best_combination(
  first: array<u32, LAYERS>,
  count: array<u32, LAYERS>,
  last: u32,
  max_spread: f32,
  max_slope: f32,
) -> Combination {
  var inner = 0u;
  for (var layer = 0u; layer < LAYERS - 1u; layer++) {
    inner = select(inner, layer, layer < last && count[layer] > 0u);
  }
  let search = Search(first, count, inner, last, max_spread, max_slope);
  // The best is seldom too steep, so only then is the slope of every combination worked out.
  let best = search_rows(search, false);
  if (best.is_steep) {
    return search_rows(search, true);
  }
  return best;
}
