// Grzesik's finder: the straight-line χ² of every combination of one point a plane, keeping the best.
// Mirrors `cpu/exhaustive.ts`. The includer supplies LAYERS and:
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
}

fn chi2_with(line: Line, point: vec4f, weight: vec2f) -> f32 {
  let dz = point.z - line.mean_z;
  let inverse_zz = 1.0 / line.sum_zz;
  let miss = point.xy - line.mean - line.sum_xz * inverse_zz * dz;
  let variance = 1.0 / weight + 1.0 / line.weight + dz * dz * inverse_zz;
  // One division serves both projections.
  return line.chi2 + dot(miss * miss, variance.yx) / (variance.x * variance.y);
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
    line.sum_xz + share * line.weight * dz * dx,
    chi2,
    min(line.earliest, point.w),
    max(line.latest, point.w),
  );
}

// Each layer offers `count` indices from `first`; at least three have some, and `last` is the last of those.
fn best_combination(
  first: array<u32, LAYERS>,
  count: array<u32, LAYERS>,
  last: u32,
  max_spread: f32,
  max_slope: f32,
) -> Combination {
  var best = Combination(NEVER, 0u);
  var digit: array<u32, LAYERS>;
  let last_weight = search_weight(last);
  let last_first = first[last];
  let last_count = count[last];
  for (var serial = 0u; ; serial += last_count) {
    // Not a bare `var`: under SwiftShader that is zeroed once, not on every turn of the loop.
    var line = EMPTY_LINE;
    for (var layer = 0u; layer < LAYERS - 1u; layer++) {
      if (layer < last && count[layer] > 0u) {
        line = line_with(line, search_point(layer, first[layer] + digit[layer]), search_weight(layer));
      }
    }
    for (var index = 0u; index < last_count; index++) {
      let point = search_point(last, last_first + index);
      let chi2 = chi2_with(line, point, last_weight);
      if (chi2 < best.chi2 && max(line.latest, point.w) - min(line.earliest, point.w) <= max_spread) {
        let whole = line_with(line, point, last_weight);
        let slope = whole.sum_xz / whole.sum_zz;
        if (dot(slope, slope) <= max_slope * max_slope) {
          best = Combination(chi2, serial + index);
        }
      }
    }
    // An odometer in a loop of fixed length, which compilers keep in registers.
    var carry = true;
    for (var back = 0u; back < LAYERS - 1u; back++) {
      let layer = LAYERS - 2u - back;
      if (carry && layer < last) {
        carry = digit[layer] + 1u >= count[layer];
        digit[layer] = select(digit[layer] + 1u, 0u, carry);
      }
    }
    if (carry) {
      break;
    }
  }
  return best;
}
