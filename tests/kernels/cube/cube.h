// What the cube's tests share: plain matrices and the fractal layouts for the host, and the steps of a
// kernel that are not under test. L0A and L0B can only be seen through a product.
#pragma once

#include <cstring>

#include "../harness.h"
#include "kernel_operator.h"

using namespace AscendC;
using Bytes = std::vector<std::uint8_t>;

constexpr int up(int count, int multiple) { return (count + multiple - 1) / multiple * multiple; }

/// Elements in 32 bytes.
template <typename T>
constexpr int kC0 = std::is_same_v<T, int4b_t> ? 64 : 32 / sizeof(T);

template <typename T>
using Sum = std::conditional_t<(kC0<T> > 16), std::int32_t, float>;

struct Matrix {
  int rows;
  int columns;
  std::vector<double> values = std::vector<double>(rows * columns);

  double& at(int row, int column) { return values[row * columns + column]; }
  double at(int row, int column) const { return values[row * columns + column]; }

  template <typename Function>
  static Matrix of(int rows, int columns, Function value_at) {
    return {rows, columns, test::generate<double>(rows * columns, [&](int i) {
              return value_at(i / columns, i % columns);
            })};
  }

  /// Small whole numbers, so that sums are exact in any order.
  static Matrix random(int rows, int columns, int low = -8, int high = 7) {
    const auto whole = test::random<int>(rows * columns, low, high);
    return {rows, columns, {whole.begin(), whole.end()}};
  }

  Matrix transposed() const {
    return of(columns, rows, [&](int i, int j) { return at(j, i); });
  }

  Matrix operator*(const Matrix& right) const {
    return of(rows, right.columns, [&](int i, int j) {
      double sum = 0;
      for (int k = 0; k < columns; ++k) sum += at(i, k) * right.at(k, j);
      return sum;
    });
  }

  /// Element (i, j) goes to `offset(i, j)`. All other bits are ones: NaN, or -1.
  template <typename T, typename Offset>
  Bytes placed(int count, Offset offset) const {
    Bytes bytes(up(count * 32 / kC0<T>, 512), 0xFF);
    for (int i = 0; i < rows * columns; ++i) {
      const int place = offset(i / columns, i % columns);
      if constexpr (std::is_same_v<T, int4b_t>) {
        bytes[place / 2] ^= (~static_cast<int>(values[i]) & 15) << place % 2 * 4;
      } else {
        const T value = test::convert<T>(values[i]);
        std::memcpy(&bytes[place * sizeof(T)], &value, sizeof(T));
      }
    }
    return bytes;
  }

  template <typename T>
  Bytes nd() const {
    return placed<T>(rows * columns, [&](int i, int j) { return i * columns + j; });
  }

  template <typename T>
  Bytes nz(int row_multiple = 16) const {
    const int c0 = kC0<T>, height = up(rows, row_multiple);
    return placed<T>(height * up(columns, c0),
                     [&](int i, int j) { return j / c0 * height * c0 + i * c0 + j % c0; });
  }

  template <typename T>
  Bytes zz(int column_multiple = kC0<T>) const {
    const int c0 = kC0<T>, width = up(columns, column_multiple);
    return placed<T>(up(rows, 16) * width, [&](int i, int j) {
      return i / 16 * 16 * width + j / c0 * 16 * c0 + i % 16 * c0 + j % c0;
    });
  }

  template <typename T>
  Bytes zn() const {
    return transposed().nz<T>();
  }
};

/// Bytes in GM, as a kernel's argument.
struct Input {
  GM_ADDR address;
  std::uint32_t bytes;
};

struct Upload : test::Buffer<std::uint8_t> {
  explicit Upload(const Bytes& bytes) : Buffer(bytes) {}
  Input input() const { return {address(), static_cast<std::uint32_t>(size())}; }
};

template <typename T>
void expect_matrix(const char* what, const test::Buffer<T>& got, const Matrix& wanted) {
  test::expect_near(what, got.download(), wanted.values, 0);
}

template <typename T>
__aicore__ inline GlobalTensor<T> global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

/// All 64 KiB of L0A, L0B or half of L0C.
template <typename T>
__aicore__ inline LocalTensor<T> whole(TPosition position) {
  return LocalTensor<T>(position, 0, 2048 * kC0<T>);
}

template <HardEvent event>
__aicore__ inline void sync() {
  SetFlag<event>(EVENT_ID0);
  WaitFlag<event>(EVENT_ID0);
}

/// Copies it as it is to the `slot`-th 64 KiB of L1, and waits.
template <typename T>
__aicore__ inline LocalTensor<T> to_l1(Input input, int slot) {
  const LocalTensor<std::uint8_t> bytes(TPosition::A1, slot * 65536, input.bytes);
  DataCopy(bytes, global<std::uint8_t>(input.address), input.bytes);
  PipeBarrier<PIPE_ALL>();
  return bytes.ReinterpretCast<T>();
}

/// The same, on to L0A or L0B.
template <typename T>
__aicore__ inline LocalTensor<T> to_l0(Input input, TPosition position) {
  LoadData(whole<T>(position), to_l1<T>(input, position == TPosition::A2 ? 6 : 5),
           LoadData2DParams(0, input.bytes / 512, 1, 0, 0, false, 0));
  PipeBarrier<PIPE_ALL>();
  return whole<T>(position);
}

inline MmadParams shape(int m, int n, int k) { return MmadParams(m, n, k, 0, false, true); }

template <typename S>
__aicore__ inline void store_rows(GM_ADDR c, const MmadParams& params) {
  sync<HardEvent::M_FIX>();
  Fixpipe(global<S>(c), whole<S>(TPosition::CO1),
          FixpipeParamsV220(params.n, params.m, up(params.m, 16), params.n, false));
}

/// Multiplies what L0A and L0B hold, and stores the product in rows.
template <typename T>
__aicore__ inline void multiply_and_store(GM_ADDR c, const MmadParams& params) {
  PipeBarrier<PIPE_ALL>();
  Mmad(whole<Sum<T>>(TPosition::CO1), whole<T>(TPosition::A2), whole<T>(TPosition::B2), params);
  store_rows<Sum<T>>(c, params);
}
