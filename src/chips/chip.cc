#include "chips/chip.h"

#include <algorithm>
#include <array>

namespace opsmith {

std::span<const ChipFigure> chip_figures() {
  static constexpr auto kFigures = std::to_array<ChipFigure>({
      {"arch", &Chip::arch, "architecture number"},
      {"fused_cores", &Chip::fused_cores, "1 if cube and vector share a core"},
      {"cube_cores", &Chip::cube_cores, "cube (AI) cores"},
      {"vector_cores", &Chip::vector_cores, "separate vector cores"},
      {"mhz", &Chip::mhz, "core clock"},
      {"other_mhz", &Chip::other_mhz, "clock by another source"},
      {"peak_tflops", &Chip::peak_tflops, "fp16 cube peak, if not cores x clock"},
      {"memory_gbs", &Chip::memory_gbs, "memory bandwidth, GB/s"},
      {"fastest_memory_gbs", &Chip::fastest_memory_gbs, "of any board in the family"},
      {"memory_gib", &Chip::memory_gib, "memory size"},
      {"l2_gbs", &Chip::l2_gbs, "L2 bandwidth, GB/s"},
      {"l2_mib", &Chip::l2_mib, "L2 size"},
      {"l1_kib", &Chip::l1_kib, "L1 per core"},
      {"l0a_kib", &Chip::l0a_kib, "L0A per core"},
      {"l0b_kib", &Chip::l0b_kib, "L0B per core"},
      {"l0c_kib", &Chip::l0c_kib, "L0C per core"},
      {"ub_kib", &Chip::ub_kib, "usable UB per core"},
      {"fp16_ops", &Chip::fp16_ops, "per cycle and cube core"},
      {"bf16_ops", &Chip::bf16_ops, "per cycle and cube core"},
      {"hf32_ops", &Chip::hf32_ops, "per cycle and cube core"},
      {"fp32_ops", &Chip::fp32_ops, "per cycle and cube core"},
      {"int8_ops", &Chip::int8_ops, "per cycle and cube core"},
      {"fp8_ops", &Chip::fp8_ops, "per cycle and cube core"},
      {"int4_ops", &Chip::int4_ops, "per cycle and cube core"},
      {"fp4_ops", &Chip::fp4_ops, "per cycle and cube core"},
      {"vector_bytes", &Chip::vector_bytes, "per cycle and vector core"},
  });
  return kFigures;
}

double cube_ops_per_cycle(const Chip& chip, DType dtype) {
  switch (dtype) {
    case DType::fp16: return chip.fp16_ops;
    case DType::bf16: return chip.bf16_ops;
    case DType::hf32: return chip.hf32_ops;
    case DType::fp32: return chip.fp32_ops;
    case DType::int8: return chip.int8_ops;
    case DType::fp8: return chip.fp8_ops;
    case DType::int4: return chip.int4_ops;
    case DType::fp4: return chip.fp4_ops;
    default: return kUnknown;
  }
}

double cube_peak_tflops(const Chip& chip, DType dtype) {
  const double ops = cube_ops_per_cycle(chip, dtype);
  if (!known(chip.peak_tflops)) return chip.cube_cores * chip.mhz * ops / 1e6;
  if (known(chip.fp16_ops)) return chip.peak_tflops * ops / chip.fp16_ops;
  return dtype == DType::fp16 || dtype == DType::bf16 ? chip.peak_tflops : kUnknown;
}

double vector_unit_count(const Chip& chip) {
  return chip.fused_cores == 1 ? chip.cube_cores : chip.vector_cores;
}

double vector_peak_tflops(const Chip& chip, DType dtype, double cores) {
  // Byte types are computed as half.
  const double lane_bytes = std::max(element_bytes(dtype), 2.0);
  return cores * chip.vector_bytes / lane_bytes * chip.mhz / 1e6;
}

}  // namespace opsmith
