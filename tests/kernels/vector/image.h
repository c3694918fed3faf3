// A vector test loads an image of UB, calls the API, and stores the image again. The host changes its own
// copy by plain loops, so what a call must leave alone is checked too.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "../harness.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kSlotBytes = 16384;
constexpr uint32_t kImageBytes = 4 * kSlotBytes;
constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <typename T = float>
__aicore__ inline LocalTensor<T> slot(uint32_t index) {
  return LocalTensor<uint8_t>(TPosition::VECCALC, index * kSlotBytes, kSlotBytes).ReinterpretCast<T>();
}

/// Keeps the image in UB while it lives.
struct Loaded {
  __aicore__ explicit Loaded(GM_ADDR address) {
    image.SetGlobalBuffer(address);
    DataCopy(all, image, kImageBytes);
    PipeBarrier<PIPE_ALL>();
  }
  __aicore__ ~Loaded() {
    PipeBarrier<PIPE_ALL>();
    DataCopy(image, all, kImageBytes);
  }

  GlobalTensor<uint8_t> image;
  LocalTensor<uint8_t> all{TPosition::VECCALC, 0, kImageBytes};
};

struct Image {
  template <typename T>
  T get(uint32_t slot, size_t index) const {
    T value;
    std::memcpy(&value, &bytes.at(slot * kSlotBytes + index * sizeof(T)), sizeof(T));
    return value;
  }

  template <typename T>
  void set(uint32_t slot, size_t index, T value) {
    std::memcpy(&bytes.at(slot * kSlotBytes + index * sizeof(T)), &value, sizeof(T));
  }

  template <typename T>
  Image& fill(uint32_t slot, const std::vector<T>& values) {
    std::memcpy(&bytes.at(slot * kSlotBytes), values.data(), values.size() * sizeof(T));
    return *this;
  }

  /// Whole numbers from `low` to `high`, all over the slot.
  template <typename T>
  Image& scatter(uint32_t slot, int low, int high) {
    for (size_t i = 0; i < kSlotBytes / sizeof(T); ++i)
      set(slot, i, test::convert<T>(low + static_cast<int>(test::random_bits() % (high - low + 1))));
    return *this;
  }

  template <typename T>
  std::vector<T> first(uint32_t slot, size_t count) const {
    std::vector<T> values(count);
    std::memcpy(values.data(), &bytes.at(slot * kSlotBytes), count * sizeof(T));
    return values;
  }

  std::vector<uint8_t> bytes = std::vector<uint8_t>(kImageBytes, 0x11);
};

template <typename Launch>
Image launched(const Image& image, const Launch& launch) {
  const test::Buffer<uint8_t> memory(image.bytes);
  launch(memory.address());
  return {memory.download()};
}

/// The image after the kernel.
#define RUN(image, kernel, ...) \
  launched(image, [&](GM_ADDR memory) { kernel<<<1, nullptr, nullptr>>>(memory, ##__VA_ARGS__); })

/// The same bytes, but that one NaN of type T matches another.
template <typename T = uint8_t>
void expect_image(const std::string& what, const Image& got, const Image& wanted) {
  if (got.bytes == wanted.bytes) return;
  test::expect_equal(what.c_str(), got.first<T>(0, kImageBytes / sizeof(T)),
                     wanted.first<T>(0, kImageBytes / sizeof(T)));
}

inline uint32_t below(uint32_t limit) { return test::random_bits() % limit; }

/// A mask in either form, with its repeats.
struct Picks {
  uint64_t words[2];
  uint32_t leading;  ///< 0 if the words are passed.
  uint32_t repeats;

  bool has(uint32_t lane) const {
    return leading > 0 ? lane < leading : (words[lane / 64] >> lane % 64 & 1) != 0;
  }
};

inline Picks random_picks(uint32_t lanes) {
  Picks picks = {
      {test::random_bits() & test::random_bits(), lanes > 64 ? test::random_bits() : 0}, 0, 1 + below(9)};
  if (below(4) == 0) picks.words[0] &= 0xFFFF0000FFFF00F1;
  if (below(3) > 0) picks.leading = below(3) == 0 ? lanes : 1 + below(lanes);
  return picks;
}

/// In a kernel: the call, in which `mask` has the form that was picked.
#define WITH_MASK(picks, ...)                \
  do {                                       \
    if ((picks).leading > 0) {               \
      const uint32_t mask = (picks).leading; \
      __VA_ARGS__;                           \
    } else {                                 \
      uint64_t* const mask = (picks).words;  \
      __VA_ARGS__;                           \
    }                                        \
  } while (false)

/// Where a lane of a repeat lies, in elements. Strides are in blocks.
template <typename T>
size_t place(uint32_t repeat, uint32_t lane, uint32_t block_stride, uint32_t repeat_stride) {
  constexpr uint32_t kPerBlock = 32 / sizeof(T);
  return (repeat * repeat_stride + lane / kPerBlock * block_stride) * kPerBlock + lane % kPerBlock;
}
