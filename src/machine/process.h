// The program's side of its link to `opsmith run`.
#pragma once

#include <string>

#include "model/run_log.h"

namespace opsmith::machine {

/// A program that is started by hand, as under a debugger, gets the settings that it was built with.
const RunSettings& run_settings();

/// Whether the time limit has run out. The scheduler then ends the program, with each core's line.
bool out_of_time();

// These reach opsmith at once, so they survive a crash.
void log_fault(const Fault& fault);
void log_launch(const LaunchRecord& launch);

/// Ends the program after a fault that it cannot go on from. Its output so far is flushed.
[[noreturn]] void stop_program();

/// Ends the program because opsmith lacks something: `what` is named as ours to add, and the status is 2.
[[noreturn]] void stop_unsupported(const std::string& what, std::uintptr_t return_address);

/// Lets a stack overflow on this thread be reported. Each thread that runs cores calls it once.
void prepare_thread_for_crashes();

}  // namespace opsmith::machine
