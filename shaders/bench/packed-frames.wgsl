// The exhaustive search on frames of two bytes a hit. The conditions are pitch, weight and each plane's z.

const MAX_SEARCH_POINTS = PLANE_HITS;

// Read once: neighbouring lanes' frames lie far apart, which makes each read from the batch slow.
var<private> planes: array<vec4u, LAYERS>;
var<private> plane_z: array<f32, LAYERS>;
var<private> pitch: vec2f;
var<private> plane_weight: vec2f;

fn real_pair(at: u32) -> vec2f {
  return bitcast<vec2f>(vec2u(conditions[at], conditions[at + 1u]));
}

fn search_point(layer: u32, hit: u32) -> vec4f {
  let words = select(planes[layer].xy, planes[layer].zw, hit >= 4u);
  let bytes = select(words.x, words.y, (hit & 2u) != 0u) >> (16u * (hit & 1u));
  return vec4f(vec2f(vec2u(bytes, bytes >> 8u) & vec2u(0xffu)) * pitch, plane_z[layer], 0.0);
}

fn search_weight(layer: u32) -> vec2f {
  return plane_weight;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn fit_frames(@builtin(global_invocation_id) id: vec3u) {
  const_assert PLANE_HITS == 8u;
  let frame = id.x;
  if (frame >= input[0]) {
    return;
  }
  pitch = real_pair(0u);
  plane_weight = real_pair(2u);
  var count: array<u32, LAYERS>;
  for (var layer = 0u; layer < LAYERS; layer++) {
    let at = HEADER_WORDS + 4u * (frame * LAYERS + layer);
    planes[layer] = vec4u(input[at], input[at + 1u], input[at + 2u], input[at + 3u]);
    plane_z[layer] = bitcast<f32>(conditions[4u + layer]);
    count[layer] = PLANE_HITS;
  }
  let best = best_combination(array<u32, LAYERS>(), count, LAYERS - 1u, 0.0, 1.0);
  results[RESULT_SIZE * frame + RESULT_SERIAL] = best.serial;
  results[RESULT_SIZE * frame + RESULT_CHI2] = bitcast<u32>(best.chi2);
}
