#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "base/units.h"
#include "render/view.h"

namespace opsmith {
namespace {

std::string plain(double value) { return known(value) ? fmt::format("{}", value) : "-"; }

std::string peak_text(const Chip& chip, DType dtype) {
  const double tflops = cube_peak_tflops(chip, dtype);
  return known(tflops) ? fmt::format("{:.2f}", tflops) : "-";
}

constexpr std::array kCubeTypes = {DType::fp16, DType::bf16, DType::hf32, DType::fp32,
                                   DType::int8, DType::fp8,  DType::int4, DType::fp4};

void add_table_fields(const Chip& chip, Record& record) {
  record.text("name", chip.name);
  record.text("family", chip.family);
  for (const ChipFigure& figure : chip_figures()) {
    record.number(figure.key, figure.value == &Chip::peak_tflops ? cube_peak_tflops(chip, DType::fp16)
                                                                 : chip.*figure.value);
  }
  record.object("peak_tflops_by_dtype", [&](Record& peaks) {
    for (const DType dtype : kCubeTypes) peaks.number(name_of(dtype), cube_peak_tflops(chip, dtype));
  });
  record.object("evidence", [&](Record& evidence) {
    for (const auto& [key, text] : chip.evidence) evidence.text(key, text);
  });
}

void add_sources(const ChipTable& table, Record& record) {
  record.object("sources", [&](Record& sources) {
    for (const auto& [tag, meaning] : table.sources) sources.text(tag, meaning);
  });
}

Document list_document(const ChipTable& chips, bool brief) {
  Table table = {"lrrrrrl", {"family", "cube", "vector", "MHz", "fp16 TFLOP/s", "GB/s", "chips"}};
  std::vector<std::vector<std::string>> names;
  for (const Chip& chip : chips.chips) {
    const std::vector<std::string> row = {
        chip.family,     plain(chip.cube_cores),       plain(chip.vector_cores),
        plain(chip.mhz), peak_text(chip, DType::fp16), plain(chip.memory_gbs)};
    const auto index = static_cast<std::size_t>(std::ranges::find(table.rows, row) - table.rows.begin());
    if (index == table.rows.size()) {
      table.rows.push_back(row);
      names.emplace_back();
    }
    names[index].push_back(chip.name);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t more = brief && names[i].size() > 4 ? names[i].size() - 3 : 0;
    names[i].resize(names[i].size() - more);
    table.rows[i].push_back(join(names[i], ", ") + (more > 0 ? fmt::format(" and {} more", more) : ""));
  }
  return {table, Paragraph{"`opsmith chips NAME` gives every figure with its evidence; '-' is unknown."}};
}

Document chip_document(const Chip& chip, const ChipTable& chips) {
  Table figures = {"lrll", {"figure", "value", "meaning", "evidence"}};
  for (const ChipFigure& figure : chip_figures()) {
    const auto evidence = chip.evidence.find(figure.key);
    if (evidence == chip.evidence.end()) continue;
    figures.rows.push_back(
        {std::string(figure.key), plain(chip.*figure.value), std::string(figure.meaning), evidence->second});
  }
  std::vector<std::string> peaks;
  for (const DType dtype : kCubeTypes) {
    if (known(cube_peak_tflops(chip, dtype)))
      peaks.push_back(fmt::format("{} {}", name_of(dtype), peak_text(chip, dtype)));
  }
  Table sources = {"ll", {"evidence", "source"}};
  for (const auto& [tag, meaning] : chips.sources) sources.rows.push_back({tag, meaning});
  return {Heading{chip.family.empty() ? chip.name : fmt::format("{} ({} family)", chip.name, chip.family)},
          Paragraph{"Cube peak in TFLOP/s: " + (peaks.empty() ? "unknown" : join(peaks, ", "))}, figures,
          sources};
}

}  // namespace

View chip_list_view(const ChipTable& table) {
  const RecordList list = {"chips", table.chips.size(),
                           [&](std::size_t i, Record& record) { add_table_fields(table.chips[i], record); }};
  return {[&](bool brief) { return list_document(table, brief); },
          [&](Record& record) { add_sources(table, record); },
          {list},
          list};
}

View chip_view(const Chip& chip, const ChipTable& table) {
  const auto head = [&](Record& record) {
    record.object("chip", [&](Record& fields) { add_table_fields(chip, fields); });
    add_sources(table, record);
  };
  return {[&](bool /*brief*/) { return chip_document(chip, table); },
          head,
          {},
          {"chips", 1, [&](std::size_t, Record& record) { add_table_fields(chip, record); }}};
}

std::string describe_chip(const ChipChoice& choice) {
  const Chip& chip = choice.chip;
  std::string text = chip.name.empty() ? "unknown chip" : chip.name;
  if (!chip.name.empty() && chip.name == chip.family && !known(chip.cube_cores)) text += " family";
  if (!choice.alternatives.empty() && chip.name != chip.family) text += " class";
  std::vector<std::string> remarks;
  if (!choice.source.empty()) remarks.push_back("from " + choice.source);
  if (!choice.remark.empty()) remarks.push_back(choice.remark);
  if (!remarks.empty()) text += fmt::format(" ({})", join(remarks, "; "));
  std::vector<std::string> figures;
  if (known(chip.cube_cores))
    figures.push_back(
        counted(static_cast<std::size_t>(chip.cube_cores), chip.fused_cores == 1 ? "AI core" : "cube core"));
  if (known(chip.mhz)) figures.push_back(fmt::format("{} MHz", chip.mhz));
  if (known(cube_peak_tflops(chip, DType::fp16)))
    figures.push_back(format_digits(cube_peak_tflops(chip, DType::fp16)) + " TFLOP/s in fp16");
  if (known(chip.memory_gbs)) figures.push_back(format_digits(chip.memory_gbs) + " GB/s");
  return figures.empty() ? text : text + ": " + join(figures, ", ");
}

bool has_one_chip(const Report& report) {
  const auto identity = [](const RunReport& run) {
    return std::tuple(run.chip.chip.name, value_or(run.chip.chip.cube_cores, 0),
                      value_or(run.chip.chip.mhz, 0));
  };
  return std::ranges::all_of(report.runs,
                             [&](const RunReport& run) { return identity(run) == identity(report.runs[0]); });
}

void add_chip_fields(const ChipChoice& choice, Record& record) {
  record.text("name", choice.chip.name);
  record.number("cube_cores", choice.chip.cube_cores);
  record.number("vector_cores", choice.chip.vector_cores);
  record.number("mhz", choice.chip.mhz);
  record.number("peak_tflops", cube_peak_tflops(choice.chip, DType::fp16));
  record.number("memory_gbs", choice.chip.memory_gbs);
  record.text("source", choice.source);
  record.text("remark", choice.remark);
  record.texts("alternatives", choice.alternatives);
}

}  // namespace opsmith
