#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readers/read_profile.h"
#include "render/view.h"

namespace opsmith {

struct Option {
  /// `values` may be given many times; `rest` takes all that follows "--".
  enum class Kind : std::uint8_t { value, values, flag, positional, positionals, rest };

  std::string_view name;  ///< Without dashes; further spellings follow after commas.
  std::string_view placeholder;
  std::string_view help;
  Kind kind = Kind::value;
  bool required = false;
};

/// The options' values as text, by their first name. A value of the wrong form is an Error.
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> values;

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  /// Empty if not given.
  [[nodiscard]] std::string text(std::string_view name) const;
  /// A whole number from `least` up.
  [[nodiscard]] std::optional<int> count(std::string_view name, int least) const;
  /// Unknown if not given.
  [[nodiscard]] double positive(std::string_view name) const;
};

/// What a command needs from whoever runs it.
struct Context {
  std::function<void(const View&)> show;
  std::function<void(const std::string&)> warn;
  Progress progress;
  /// Takes a large result that is no longer needed. A process about to end need not spend time freeing it.
  std::function<void(std::shared_ptr<const void>)> discard;
};

/// Front ends are made from these alone.
struct Command {
  std::string_view name;  ///< "mfu matmul" is a subcommand of "mfu".
  std::string_view summary;
  std::string_view examples;
  std::vector<Option> options;

  /// Returns the exit status. Null for a command that only groups others.
  int (*run)(const Arguments& arguments, const Context& context) = nullptr;
  /// Standard output is a program's, so the result goes to standard error.
  bool lends_output = false;
};

const std::vector<Command>& commands();

// One file each.
std::vector<Command> diagnose_commands();
std::vector<Command> run_commands();
std::vector<Command> mfu_commands();
std::vector<Command> lookup_commands();

inline constexpr Option kChipOption = {"chip", "NAME", "The chip, such as 910B2 or ascend910b4"};
inline constexpr Option kChipFileOption = {"chip-file", "FILE", "A TOML file that changes or adds chips"};

/// The built-in chips, and those of `--chip-file`.
ChipTable load_chips(const Arguments& arguments);

/// Unknown if `--dtype` is not given.
DType dtype_argument(const Arguments& arguments);

}  // namespace opsmith
