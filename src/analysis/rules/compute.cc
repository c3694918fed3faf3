// The cube and the vector unit, and the shapes that suit them.

#include <algorithm>

#include "analysis/rules/rule.h"

namespace opsmith {
namespace {

/// The cube's loads are fastest when rows start on this boundary.
constexpr double kRowAlignmentBytes = 512;

MaybeHit cube_bound(const Probe& p) {
  const bool cube_leads =
      p.load.has_pipes() ? p.busy(Metric::cube) >= p.busy(Metric::vector) : p.op.work.on_cube();
  if (p.op.bound != Bound::compute || !cube_leads) return {};
  const bool full_precision = p.op.work.dtype == DType::fp32;
  // Idle cores have a rule of their own.
  const double saving_us = p.load.cores_used <= 0.75 * p.load.cores ? kUnknown : headroom_us(p.op);
  return p.hit(
      saving_us, [&] { return p.figures(); },
      full_precision
          ? "allow HF32, or use fp16 or bf16: the cube runs them two to sixteen times as fast as fp32"
          : "");
}

MaybeHit vector_bound(const Probe& p) {
  if (p.op.bound != Bound::compute) return {};
  return p.hit(p.load.has_pipes() ? p.capped(p.lead_over_next_us(Metric::vector)) : kUnknown,
               [&] { return p.figures(); });
}

MaybeHit bank_conflicts(const Probe& p) {
  const double share =
      std::fmax(p.op.counters.vector[Metric::bank_conflicts], p.op.counters.cube[Metric::bank_conflicts]);
  const bool vector_matters = p.busy(Metric::vector) >= 0.2;
  if (!(share > 0.05) || !vector_matters) return {};
  const double other_pipe = p.load.lead == Metric::vector ? 0 : p.busy(p.load.lead);
  return p.hit(p.capped(std::min({share, p.busy(Metric::vector), 1 - other_pipe}) * p.core_us()), [&] {
    return fmt::format("UB conflicts stall the vector unit for {} of the core time; it is {} busy",
                       format_share(share), format_share(p.busy(Metric::vector)));
  });
}

MaybeHit padded_work(const Probe& p) {
  const Work& work = p.op.work;
  const double useful = work.logical_flops / work.flops;
  if (!(useful <= 0.8) || p.busy(Metric::cube) < 0.25) return {};
  return p.hit(p.core_us() * p.busy(Metric::cube) * (1 - useful), [&] {
    return fmt::format("only {} of its {} are on real data; the rest is padding", format_share(useful),
                       format_flops(work.flops));
  });
}

MaybeHit unaligned_matmul(const Probe& p) {
  if (p.op.work.family != WorkFamily::matmul || p.op.bound == Bound::compute || p.op.call_us < 20 ||
      p.op.work.kind == FlopsKind::inconsistent)
    return {};
  for (const Tensor& operand :
       std::span(p.op.kernel->inputs).first(std::min<std::size_t>(p.op.kernel->inputs.size(), 2))) {
    if (operand.dims.size() < 2 || operand.layout != Layout::plain) continue;
    const double row_bytes = static_cast<double>(operand.dims.back()) * element_bytes(operand.dtype);
    // Rows that divide the boundary never straddle it.
    if (!(std::fmod(row_bytes, kRowAlignmentBytes) > 0) || std::fmod(kRowAlignmentBytes, row_bytes) == 0)
      continue;
    // Loads of misaligned rows were measured at half the speed.
    const double load_us = p.load.has_pipes() ? p.busy(Metric::mte2) * p.core_us() : kUnknown;
    return p.hit(p.capped(load_us / 2), [&] {
      return fmt::format("rows of {} {} elements are {} bytes, no multiple of 512; {}", operand.dims.back(),
                         name_of(operand.dtype), row_bytes, p.figures());
    });
  }
  return {};
}

MaybeHit unaligned_attention(const Probe& p) {
  constexpr double kTile = 128;
  const Work& work = p.op.work;
  const auto fill = [](double size) { return known(size) ? size / (std::ceil(size / kTile) * kTile) : 1; };
  // Decoding has one query a sequence by nature.
  const double filled =
      fill(work.head_dim) * fill(work.key_length) * (work.query_length > 16 ? fill(work.query_length) : 1);
  if (!work.is_attention() || !(filled < 1)) return {};
  const double cube_us = p.load.has_pipes() ? p.busy(Metric::cube) * p.core_us() : kUnknown;
  return p.hit(p.capped(cube_us * (1 - filled)), [&] {
    return fmt::format("head size {} and lengths {} x {} fill {} of their 128-wide tiles",
                       format_count(work.head_dim), format_count(work.query_length),
                       format_count(work.key_length), format_share(filled));
  });
}

constexpr auto kRules = std::to_array<Rule>({
    {.text = {.name = "cube-bound",
              .summary = "The cube sets the pace, which is how a matmul should be.",
              .when = "The operator reaches 70% of the compute roof, or the cube is 70% busy, or it leads at "
                      "50% or more.",
              .saving = "What it would gain at 80% MFU; nothing if it is there.",
              .fix = "little is left to tune: accumulate in L0C, keep the smaller matrix in L1, or use a "
                     "narrower dtype",
              .must_move = "cube time falls",
              .origin = "M5; advisor: Matmul"},
     .role = Rule::Role::cause,
     .on_operator = cube_bound},
    {.text = {.name = "vector-bound",
              .summary = "The vector unit sets the pace.",
              .when = "It is 80% busy, or leads at 50% or more.",
              .saving = "The vector unit's time beyond the next busiest pipe's.",
              .fix =
                  "fewer casts and passes over UB; fused instructions such as Axpy; whole-repeat reductions",
              .must_move = "vector time falls",
              .origin = "M3; advisor: vector"},
     .need = Need::pipes,
     .role = Rule::Role::cause,
     .on_operator = vector_bound},
    {.text = {.name = "bank-conflicts",
              .summary = "Vector operands collide in UB's banks.",
              .when = "Conflicts take over 5% of the core time, and the vector unit is 20% busy or more.",
              .saving = "The stalled time, until another pipe is always busy.",
              .fix = "offset one source by 256 bytes and put the destination in another bank; avoid block "
                     "strides of 16",
              .must_move = "the conflict ratio falls below 5%",
              .origin = "M9"},
     .need = Need::conflicts,
     .on_operator = bank_conflicts},
    {.text = {.name = "padded-work",
              .summary = "The cube mostly multiplies padding.",
              .when = "The TransData launches show that 80% or less of the stored shape is real, and the "
                      "cube is 25% busy or more.",
              .saving = "The padding's share of the cube time.",
              .fix = "make the small dimension a multiple of 16 with real data, as space-to-depth does for a "
                     "first layer",
              .must_move = "cube time falls"},
     .need = Need::shapes,
     .on_operator = padded_work},
    {.text =
         {.name = "unaligned-matmul",
          .summary = "A matmul's rows are not aligned for loading.",
          .when = "A plain operand's inner axis is neither a multiple nor a divisor of 512 bytes, and the "
                  "matmul takes 20 us or more without being cube-bound.",
          .saving =
              "Half of the load time, as misaligned rows were measured to load into L1 at half the speed.",
          .fix = "pad the inner axis to a multiple of 512 bytes, or store the operand as NZ or transposed",
          .must_move = "MTE2 time falls",
          .origin = "advisor: Matmul"},
     .need = Need::shapes,
     .on_operator = unaligned_matmul},
    {.text = {.name = "unaligned-attention",
              .summary = "Attention's sizes do not fill its tiles.",
              .when = "The head size or a sequence length is no multiple of 128.",
              .saving = "The unfilled share of the cube time.",
              .fix = "pack sequences to multiples of 128; prefer a head size of 128",
              .must_move = "MFU rises",
              .origin = "advisor: FlashAttention"},
     .need = Need::shapes,
     .on_operator = unaligned_attention},
});

}  // namespace

std::span<const Rule> compute_rules() { return kRules; }

}  // namespace opsmith
