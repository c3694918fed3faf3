#include "opsmith/mmad.h"

#include <utility>

#include "machine/ops/matmul.h"
#include "runtime/fractals.h"

namespace opsmith::ascendc {
namespace {

using enum machine::Element;
using machine::Matmul;

/// HF32 keeps 11 of a float's 23 mantissa bits.
constexpr std::uint8_t kHf32DroppedBits = 12;

/// With so many fractals in C, an Mmad has stored its first sums before the next one needs them.
constexpr std::uint32_t kSelfOrderedFractals = 10;

struct MmadState {
  bool is_hf32 = false;
  Matmul::Ties ties = Matmul::Ties::to_even;
  bool last_was_large = false;
};

bool is_valid(const Call& call, const Tensor& c, const Tensor& a, const Tensor& b,
              const AscendC::MmadParams& params) {
  return call.require_in(c, Memory::l0c) && call.require_in(a, Memory::l0a) &&
         call.require_in(b, Memory::l0b) && call.require_type(a.element, {i4, i8, f16, bf16, f32}) &&
         call.require_type(b.element, {a.element}, " for B beside this A") &&
         call.require_type(c.element, {a.element == i4 || a.element == i8 ? i32 : f32},
                           " for C from these inputs") &&
         require_range(call, "m", params.m, 0, 4095) && require_range(call, "n", params.n, 0, 4095) &&
         require_range(call, "k", params.k, 0, 4095) && require_unit_flag(call, params.unitFlag);
}

/// Starts from `bias` if there is one, else from zero or from C.
void multiply(const Call& call, const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias,
              const AscendC::MmadParams& params, bool is_sparse) {
  auto& state = call.state<MmadState>();
  const Matmul shape = {.rows = params.m,
                        .columns = params.n,
                        .depth = params.k,
                        .start = params.cmatrixInitVal ? Matmul::Start::zero
                                 : bias                ? Matmul::Start::bias
                                                       : Matmul::Start::accumulator,
                        .is_vector = params.m == 1 && !is_sparse,
                        .is_sparse = is_sparse,
                        .dropped_bits = state.is_hf32 ? kHf32DroppedBits : std::uint8_t{0},
                        .ties = state.ties};
  const std::uint32_t m_fractals = pieces_of(params.m, kFractalRows);
  const std::uint32_t n_fractals = pieces_of(params.n, kFractalRows);
  const std::uint32_t k_fractals = pieces_of(byte_size(a.element, params.k), kBlockBytes);
  const std::uint32_t k_pairs = pieces_of(k_fractals, 2);
  const bool is_paired = is_sparse || (params.kDirectionAlign && a.element == f32);
  const std::uint64_t a_stride = (is_paired ? 2 * k_pairs : k_fractals) * kFractalBytes;
  const std::uint64_t b_fractals = (is_sparse ? k_pairs : k_fractals) * n_fractals;

  const bool replaces = shape.start != Matmul::Start::accumulator && !shape.is_vector;
  std::array<Operand, 5> operands = {
      operand(c, replaces ? Use::write : Use::update, {.bytes = m_fractals * n_fractals * kSumFractalBytes}),
      shape.is_vector
          ? elements(a, Use::read, params.k)
          : operand(a, Use::read, {0, k_fractals * kFractalBytes, {machine::Step{m_fractals, a_stride}}}),
      operand(b, Use::read, {.bytes = b_fractals * kFractalBytes})};
  operands[0].alignment = kSumFractalBytes;
  if (params.unitFlag != 0)
    operands[0].gate = params.unitFlag == 3 ? machine::Gate::fill : machine::Gate::when_empty;
  std::size_t count = 3;
  if (shape.start == Matmul::Start::bias) operands[count++] = elements(*bias, Use::read, params.n);
  if (is_sparse) operands[count++] = sparse_indices(call, b, Use::read, b_fractals);

  const bool is_large = m_fractals * n_fractals >= kSelfOrderedFractals;
  call.issue({.operation = &machine::kMatmul,
              .pipe = PIPE_M,
              .operands = std::span(operands).first(count),
              .parameters = shape,
              .multiply_adds = std::uint64_t{params.m} * params.n * params.k,
              .after_previous = std::exchange(state.last_was_large, is_large) || is_large});
}

/// A call without a bias tensor finds its bias at the start of the table.
void multiply_without_tensor(const Call& call, const Tensor& c, const Tensor& a, const Tensor& b,
                             const AscendC::MmadParams& params, bool is_sparse) {
  const Tensor table = {call.start_of(Memory::bias), 0, 0, c.element, Memory::bias};
  multiply(call, c, a, b, params.cmatrixSource ? &table : nullptr, params, is_sparse);
}

bool has_work(const Call& call, const AscendC::MmadParams& params) {
  return call.computes_on(abi::CoreKind::cube) && params.m > 0 && params.n > 0 && params.k > 0;
}

}  // namespace

OPSMITH_ENTRY void opsmith_mmad(const Tensor& c, const Tensor& a, const Tensor& b, const Tensor* bias,
                                const AscendC::MmadParams& params) {
  const Call call = enter("Mmad");
  if (!has_work(call, params) || !is_valid(call, c, a, b, params)) return;
  if (!bias) {
    AscendC::MmadParams merged = params;
    merged.cmatrixInitVal = params.cmatrixInitVal && !params.isBias;
    multiply_without_tensor(call, c, a, b, merged, false);
  } else if (bias->memory == Memory::l0c) {
    // The cube has one address in L0C, so such a bias can only be what C already holds.
    multiply(call, c, a, b, nullptr, params, false);
  } else if (call.require_in(*bias, Memory::bias) &&
             call.require_type(bias->element, {c.element}, " for the bias of this C")) {
    multiply(call, c, a, b, bias, params, false);
  }
}

OPSMITH_ENTRY void opsmith_mmad_sparse(const Tensor& c, const Tensor& a, const Tensor& b,
                                       const AscendC::MmadParams& params) {
  const Call call = enter("MmadWithSparse");
  if (has_work(call, params) && call.require_type(a.element, {i8}) && is_valid(call, c, a, b, params)) {
    multiply_without_tensor(call, c, a, b, params, true);
  }
}

OPSMITH_ENTRY void opsmith_set_hf32(bool is_on) { enter("SetHF32Mode").state<MmadState>().is_hf32 = is_on; }

OPSMITH_ENTRY void opsmith_set_hf32_ties(bool to_zero) {
  enter("SetHF32TransMode").state<MmadState>().ties = to_zero ? Matmul::Ties::to_zero : Matmul::Ties::to_even;
}

}  // namespace opsmith::ascendc
