#include <fmt/core.h>

#include "base/units.h"
#include "render/view.h"

namespace opsmith {
namespace {

std::string tflops_text(double tflops) {
  return tflops >= 1 ? fmt::format("{:.2f} TFLOP/s", tflops) : fmt::format("{:.3g} TFLOP/s", tflops);
}

Document calculation_document(const Calculation& result) {
  const Derivation& work = result.work;
  const std::string percent = result.rate.mfu >= 0.01 ? fmt::format("{:.2f}%", result.rate.mfu * 100)
                                                      : fmt::format("{:.3g}%", result.rate.mfu * 100);
  Entry entry = {
      .tag = "MFU",
      .headline = known(result.rate.mfu) ? fmt::format("{} ({})", percent, result.rating) : "none"};
  if (known(result.rate.tflops)) entry.headline += ", at " + tflops_text(result.rate.tflops);
  if (!known(result.rate.tflops)) entry.headline += "; the time's unit is probably wrong";
  if (!result.chip.chip.name.empty()) entry.lines.emplace_back("chip", describe_chip(result.chip));
  entry.lines.emplace_back("formula", "FLOPs = " + work.formula);
  entry.lines.emplace_back("FLOPs", fmt::format("{} = {}", work.substitution, format_count(work.flops)));
  if (known(result.rate.tflops)) {
    entry.lines.emplace_back("rate", fmt::format("{} / {:g} us = {}", format_count(work.flops),
                                                 result.time_us, tflops_text(result.rate.tflops)));
  }
  if (known(result.peak_tflops)) {
    entry.lines.emplace_back("peak", fmt::format("{} = {} in {}", result.peak_substitution,
                                                 tflops_text(result.peak_tflops), name_of(result.dtype)));
  }
  if (known(result.rate.mfu)) {
    entry.lines.emplace_back("MFU", fmt::format("{} / {} = {}", tflops_text(result.rate.tflops),
                                                tflops_text(result.peak_tflops), percent));
    entry.lines.emplace_back(
        "rating", "under 20% low, 20-40 below average, 40-60 medium, 60-80 good, over 80 excellent");
  }
  return {entry};
}

}  // namespace

View calculation_view(const Calculation& calculation) {
  const auto fields = [&](Record& record) {
    record.object("chip", [&](Record& chip) { add_chip_fields(calculation.chip, chip); });
    record.text("formula", calculation.work.formula);
    record.text("substitution", calculation.work.substitution);
    record.number("flops", calculation.work.flops);
    record.text("flops_kind", name_of(calculation.work.kind));
    record.text("dtype", name_of(calculation.dtype));
    record.number("time_us", calculation.time_us);
    record.number("tflops", calculation.rate.tflops);
    record.number("peak_tflops", calculation.peak_tflops);
    record.number("mfu", calculation.rate.mfu);
    record.text("rating", calculation.rating);
    record.text("warning", calculation.warning);
  };
  return {[&](bool /*brief*/) { return calculation_document(calculation); },
          fields,
          {},
          {"result", 1, [=](std::size_t, Record& record) { fields(record); }}};
}

}  // namespace opsmith
