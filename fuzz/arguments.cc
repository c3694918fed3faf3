// What users type: quantities, shapes, names and chip files.

#include <functional>

#include "analysis/rules/rule.h"
#include "analysis/work/user_work.h"
#include "base/error.h"
#include "chips/table.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace opsmith;
  static const ChipTable chips = builtin_chips();
  const std::string text(data, size);
  Operator op;
  ChipTable changed = chips;
  for (const std::function<void()>& parse : std::initializer_list<std::function<void()>>{
           [&] { parse_time_us(text); },
           [&] { parse_bandwidth_gbs(text); },
           [&] { parse_flops(text); },
           [&] { parse_dtype(text); },
           [&] { apply_user_work({.shape = text}, true, op); },
           [&] { apply_user_work({.shape = text}, false, op); },
           [&] { require_chip(chips, text); },
           [&] { find_rules(text); },
           [&] { add_chips(changed, text, "chips.toml"); },
       }) {
    try {
      parse();
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
