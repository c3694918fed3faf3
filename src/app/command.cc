#include "app/command.h"

#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"

namespace opsmith {

const std::vector<Command>& commands() {
  static const std::vector<Command> all = [] {
    std::vector<Command> list;
    for (const auto family : {diagnose_commands, run_commands, mfu_commands, lookup_commands}) {
      for (Command& command : family()) list.push_back(std::move(command));
    }
    return list;
  }();
  return all;
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? std::vector<std::string>() : found->second;
}

std::string Arguments::text(std::string_view name) const { return has(name) ? all(name).back() : ""; }

std::optional<int> Arguments::count(std::string_view name, int least) const {
  if (!has(name)) return std::nullopt;
  const int value = parse_count(text(name), -1);
  if (value < least)
    fail("--{} '{}': expected a whole number from {} to 2147483647", name, text(name), least);
  return value;
}

double Arguments::positive(std::string_view name) const {
  const double value = positive_or_unknown(parse_number(text(name)));
  if (has(name) && !known(value)) fail("--{} '{}': expected a positive number", name, text(name));
  return value;
}

ChipTable load_chips(const Arguments& arguments) {
  constexpr std::uint64_t kMaxBytes = 256 << 10;
  ChipTable table = builtin_chips();
  for (const std::string& path : arguments.all("chip-file"))
    add_chips(table, InputFile(path).whole(kMaxBytes), path);
  return table;
}

DType dtype_argument(const Arguments& arguments) {
  const std::string text = arguments.text("dtype");
  const DType dtype = parse_dtype(text);
  if (arguments.has("dtype") && dtype == DType::unknown)
    fail("--dtype '{}': unknown type{}", text, suggestion(text, dtype_names()));
  return dtype;
}

}  // namespace opsmith
