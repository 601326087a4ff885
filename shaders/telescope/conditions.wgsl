// Cuts, layers and pixel maps, as `gpu-conditions.ts` packs them. Lengths are in mm.

fn real(at: u32) -> f32 {
  return bitcast<f32>(conditions[at]);
}

fn cut_ticks(cut: u32) -> i32 {
  return i32(conditions[cut]);
}

fn layer_at(layer: u32, field: u32) -> u32 {
  return CUT_SIZE + LAYER_SIZE * layer + field;
}

fn layer_pair(layer: u32, field: u32) -> vec2f {
  let at = layer_at(layer, field);
  return vec2f(real(at), real(at + 1u));
}

fn layer_vector(layer: u32, field: u32) -> vec3f {
  let at = layer_at(layer, field);
  return vec3f(real(at), real(at + 1u), real(at + 2u));
}

fn layer_counts(layer: u32, field: u32) -> vec2i {
  let at = layer_at(layer, field);
  return vec2i(i32(conditions[at]), i32(conditions[at + 1u]));
}

fn search_field(search: u32, field: u32) -> u32 {
  return conditions[CUT_SIZE + LAYER_SIZE * LAYERS + SEARCH_SIZE * search + field];
}

fn layer_field(layer: u32, field: u32) -> u32 {
  return conditions[layer_at(layer, field)];
}

fn dut_at(dut: u32, field: u32) -> u32 {
  return CUT_SIZE + LAYER_SIZE * LAYERS + SEARCH_SIZE * (LAYERS + 1u) + DUT_SIZE * dut + field;
}

fn dut_field(dut: u32, field: u32) -> u32 {
  return conditions[dut_at(dut, field)];
}

fn pixel_index(layer: u32, pixel: vec2i) -> u32 {
  return u32(pixel.y * layer_counts(layer, LAYER_PIXELS).x + pixel.x);
}

fn map_has(map_at: u32, layer: u32, pixel: vec2i) -> bool {
  let index = pixel_index(layer, pixel);
  return ((conditions[map_at + (index >> 5u)] >> (index & 31u)) & 1u) == 1u;
}

// `map` is the layer's field that says where the map lies.
fn has_pixel(layer: u32, map: u32, pixel: vec2i) -> bool {
  return map_has(layer_field(layer, map), layer, pixel);
}

fn half_size(layer: u32) -> vec2f {
  return 0.5 * vec2f(layer_counts(layer, LAYER_PIXELS)) * layer_pair(layer, LAYER_PITCH);
}

// The column and row of the matrix's centre.
fn centre_pixel(layer: u32) -> vec2f {
  return vec2f(layer_counts(layer, LAYER_PIXELS) - 1) * 0.5;
}

fn to_pixels(layer: u32, local: vec2f) -> vec2f {
  return local / layer_pair(layer, LAYER_PITCH) + centre_pixel(layer);
}

fn to_global(layer: u32, local: vec2f) -> vec3f {
  return layer_vector(layer, LAYER_POSITION) + layer_vector(layer, LAYER_AXIS_X) * local.x
    + layer_vector(layer, LAYER_AXIS_Y) * local.y;
}

fn layer_histogram(layer: u32, histogram: u32) -> u32 {
  return HISTOGRAM_SIZE + LAYER_HISTOGRAM_SIZE * layer + histogram;
}

fn count_on_layer(layer: u32, counter: u32) {
  add_to_bin(layer_histogram(layer, LAYER_HISTOGRAM_COUNTERS), counter, 1u);
}
