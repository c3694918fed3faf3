// What the families of elementwise APIs share.
#pragma once

#include <cstdint>

#include "machine/ops/elementwise.h"
#include "runtime/vector_call.h"

namespace opsmith::ascendc {

/// What SetDeqScale left: a half, a rule for Rescale, or where sixteen rules are.
struct DequantRegister {
  std::uint64_t bits = 0;
  Tensor rules = {};
};

float dequant_scale(const Call& call);

/// The types have been checked. Without `src1`, the second argument is the scalar.
void issue_elementwise(const Call& call, machine::Elementwise how, const Tensor& dst, const Tensor& src0,
                       const Tensor* src1, const Repeats& repeats);

}  // namespace opsmith::ascendc
