#pragma once

#include <span>
#include <string_view>

#include "readers/capture.h"

namespace opsmith {

/// A kind of file, known by its content. Either `has_header` or `has_head` is set.
struct Format {
  bool (*has_header)(const CsvHeader& header) = nullptr;
  bool (*has_head)(std::string_view head) = nullptr;
  void (*read)(const Input& input, Capture& capture) = nullptr;

  /// For a file that we know but have no use for: what it is, and what to give instead.
  std::string_view refusal;
};

// One per file of this folder.
extern const Format kDeviceInfo;
extern const Format kProfilerInfo;
extern const Format kOpBasicInfo;
extern const Format kOpMetrics;
extern const Format kVisualizeData;
extern const Format kTaskTable;
extern const Format kTaskDatabase;
extern const Format kOpStatistic;
extern const Format kStepTrace;

/// In the order in which a capture's files are read.
std::span<const Format* const> formats();

/// Reads the top of the file into `input`. Null if no format fits.
const Format* recognise(Input& input);

}  // namespace opsmith
