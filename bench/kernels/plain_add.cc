// The yardstick for vector.asc: one thread, no tiles, no checks. Usage: ELEMENTS.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
  const std::size_t count = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 1;
  const std::vector<float> x(count, 2);
  const std::vector<float> y(count, 3);
  std::vector<float> z(count);
  double best = 1e9;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < count; ++i) z[i] = x[i] + y[i];
    asm volatile("" : : "r"(z.data()) : "memory");
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("seconds=%.6f\n", best);
  return z.back() == 5 ? 0 : 1;
}
