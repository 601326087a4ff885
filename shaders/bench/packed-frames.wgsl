// The exhaustive search on frames of two bytes a hit. The conditions are pitch, weight and each plane's z.

fn real_pair(at: u32) -> vec2f {
  return bitcast<vec2f>(vec2u(conditions[at], conditions[at + 1u]));
}

fn search_point(layer: u32, hit: u32) -> vec4f {
  let bytes = input[HEADER_WORDS + (hit >> 1u)] >> (16u * (hit & 1u));
  let pixel = vec2f(vec2u(bytes, bytes >> 8u) & vec2u(0xffu));
  return vec4f(pixel * real_pair(0u), bitcast<f32>(conditions[4u + layer]), 0.0);
}

fn search_weight(layer: u32) -> vec2f {
  return real_pair(2u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn fit_frames(@builtin(global_invocation_id) id: vec3u) {
  let frame = id.x;
  if (frame >= input[0]) {
    return;
  }
  var first: array<u32, LAYERS>;
  var count: array<u32, LAYERS>;
  for (var layer = 0u; layer < LAYERS; layer++) {
    first[layer] = (frame * LAYERS + layer) * PLANE_HITS;
    count[layer] = PLANE_HITS;
  }
  let best = best_combination(first, count, LAYERS - 1u, 0.0, 1.0);
  results[RESULT_SIZE * frame + RESULT_SERIAL] = best.serial;
  results[RESULT_SIZE * frame + RESULT_CHI2] = bitcast<u32>(best.chi2);
}
