// Usage: baselines exhaustive|rings|round-trip
// Reads its buffers from files in the working directory, writes `results` there, and prints each repeat's nanoseconds.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "exhaustive.cuh"
#include "rings.cuh"

using Words = std::vector<unsigned>;

constexpr int KERNEL_REPEATS = 30;
constexpr int WARMING_TRIPS = 2000, TIMED_TRIPS = 10000, SAMPLES = 1024;
// As many as a pipeline may declare.
constexpr size_t MAX_BINS = 1 << 24;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

Words read_words(const char* path) {
  Words words(std::filesystem::file_size(path) / 4);
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(words.data()), 4 * words.size());
  return words;
}

void write_results(const unsigned* source, size_t count) {
  Words words(count);
  check(cudaMemcpy(words.data(), source, 4 * count, cudaMemcpyDefault));
  std::ofstream("results", std::ios::binary).write(reinterpret_cast<char*>(words.data()), 4 * count);
}

template <class Element = unsigned>
Element* upload(const Words& words) {
  Element* memory;
  check(cudaMalloc(&memory, 4 * words.size()));
  check(cudaMemcpy(memory, words.data(), 4 * words.size(), cudaMemcpyHostToDevice));
  return memory;
}

// Filled with ones, so that a result which no kernel wrote fails its check.
unsigned* poisoned(size_t count) { return upload(Words(count, ~0u)); }

template <class Launch>
void time_kernel(Launch launch) {
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  for (int repeat = 0; repeat < KERNEL_REPEATS; repeat++) {
    // The first launch keeps the GPU busy while the second is sent.
    launch();
    check(cudaEventRecord(start));
    launch();
    check(cudaGetLastError());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float duration_ms;
    check(cudaEventElapsedTime(&duration_ms, start, end));
    std::printf("%.0f\n", 1e6 * duration_ms);
  }
}

void run_exhaustive() {
  using namespace exhaustive;
  const Words input = read_words("input");
  const unsigned frames = input[0];
  Telescope telescope;
  std::memcpy(&telescope, read_words("conditions").data(), sizeof telescope);
  const uint4* planes = upload<uint4>(Words(input.begin() + HEADER_WORDS, input.end()));
  unsigned* results = poisoned(RESULT_SIZE * frames);
  time_kernel([&] { fit_frames<<<(frames + BLOCK - 1) / BLOCK, BLOCK>>>(planes, frames, telescope, results); });
  write_results(results, RESULT_SIZE * frames);
}

void run_rings() {
  using namespace rich;
  const Words input = read_words("input");
  const unsigned events = input[HEADER_EVENT_COUNT];
  const Batch batch{upload(input), upload<float2>(read_words("conditions")), upload<float>(read_words("axes")),
                    upload(Words(MAX_BINS)), poisoned(FOUND_SIZE * events)};
  time_kernel([&] { find_rings<<<events, WARP>>>(batch); });
  write_results(batch.found, FOUND_SIZE * events);
}

__global__ void sample_input(const unsigned* input, unsigned* results) {
  const unsigned sample = blockIdx.x * blockDim.x + threadIdx.x;
  results[sample] = ~input[input[0] / SAMPLES * (sample + 1) - 1];
}

// Pinned memory, results written straight to the host, and a spinning wait.
void run_round_trip() {
  check(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  const Words input = read_words("input");
  const size_t bytes = 4 * input.size();
  unsigned *staging, *results, *on_device = poisoned(input.size());
  check(cudaMallocHost(&staging, bytes));
  check(cudaMallocHost(&results, 4 * SAMPLES));
  for (int trip = -WARMING_TRIPS; trip < TIMED_TRIPS; trip++) {
    std::memset(results, 0, 4 * SAMPLES);
    const auto start = std::chrono::steady_clock::now();
    std::memcpy(staging, input.data(), bytes);
    check(cudaMemcpyAsync(on_device, staging, bytes, cudaMemcpyHostToDevice));
    sample_input<<<SAMPLES / 64, 64>>>(on_device, results);
    check(cudaStreamSynchronize(nullptr));
    const std::chrono::duration<double, std::nano> duration = std::chrono::steady_clock::now() - start;
    if (trip >= 0) std::printf("%.0f\n", duration.count());
  }
  write_results(results, SAMPLES);
}

int main(int count, char** words) {
  const std::string name = count == 2 ? words[1] : "";
  if (name == "exhaustive") run_exhaustive();
  else if (name == "rings") run_rings();
  else if (name == "round-trip") run_round_trip();
  else return std::fputs("Give exhaustive, rings or round-trip.\n", stderr), 2;
}
