#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "model/run_log.h"

namespace opsmith::machine {

/// What the cores of one launch have found and printed. The outcome does not depend on who comes first.
class Findings {
 public:
  Findings(std::string kernel, std::size_t agents) : kernel_(std::move(kernel)), agents_(agents) {}

  /// The words of the earliest window and lowest agent are kept.
  void add(Fault fault, std::uint32_t agent, std::uint64_t window);
  void print(std::uint32_t agent, std::string_view text);

  void flush_output();
  /// Gives up if another thread does not let go, as may be after a crash.
  void flush_all();

  using Key = std::tuple<std::string, Severity, std::uintptr_t, std::uintptr_t>;
  static Key key_of(const Fault& fault);

 private:
  struct Entry {
    Fault fault;
    std::tuple<std::uint64_t, std::uint32_t, std::size_t> rank;
    std::set<std::uint32_t> agents;
  };

  void write_output();

  std::string kernel_;
  std::size_t agents_;
  std::timed_mutex mutex_;
  std::map<Key, Entry> entries_;
  std::size_t added_ = 0;
  std::map<std::uint32_t, std::string> output_;
};

}  // namespace opsmith::machine
