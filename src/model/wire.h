// The form in which settings reach a program and its log comes back: lines of fields, separated by tabs.
#pragma once

#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "model/run_log.h"

namespace opsmith::wire {

// Variables of the program's environment. Started by hand, it reads its settings from a file beside it.
inline constexpr const char* kSettingsVariable = "OPSMITH_SETTINGS";
inline constexpr const char* kLogVariable = "OPSMITH_LOG_FD";
inline constexpr const char* kSettingsSuffix = ".settings";

// From opsmith to the program: the scheduler should end it; and, failing that, say where you are and end.
inline constexpr int kOutOfTimeSignal = SIGXCPU;
inline constexpr int kStopSignal = SIGPWR;

// The first field of each line of the log.
inline constexpr std::string_view kModule =
    "module";  ///< Load bias, start, end, path, and 1 for the runtime.
inline constexpr std::string_view kFault = "fault";
inline constexpr std::string_view kLaunch = "launch";
inline constexpr std::string_view kUnsupported = "unsupported";  ///< What, return address.
inline constexpr std::string_view kStopped = "stopped";          ///< By the runtime, after a fault.
/// Number, address, 1 if that is device memory, kernel, then the stack from the innermost frame.
inline constexpr std::string_view kSignal = "signal";

using Fields = std::vector<std::string>;

std::string to_line(const Fields& fields);
Fields from_line(std::string_view line);

// A missing or damaged field is empty, or 0.
std::string text_at(const Fields& fields, std::size_t index);
std::uint64_t number_at(const Fields& fields, std::size_t index);

Fields fields_of(const RunSettings& settings);
Fields fields_of(const Fault& fault);
Fields fields_of(const LaunchRecord& launch);

RunSettings settings_from(const Fields& fields);
Fault fault_from(const Fields& fields);
LaunchRecord launch_from(const Fields& fields);

}  // namespace opsmith::wire
