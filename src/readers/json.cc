#include "readers/json.h"

#include "base/error.h"
#include "base/number.h"

namespace opsmith {

Json parse_json(simdjson::dom::parser& parser, std::string_view text, const std::string& place) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const Json document = parser.parse(text.data(), text.size());
  if (document.error() != simdjson::SUCCESS) {
    fail("{}: not valid JSON: {}", place, simdjson::error_message(document.error()));
  }
  return document;
}

double json_number(Json value) {
  double number = 0;
  return value.get(number) == simdjson::SUCCESS ? number : parse_number(json_text(value));
}

std::string_view json_text(Json value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : "";
}

std::vector<Json> json_items(Json value) {
  std::vector<Json> items;
  simdjson::dom::array array;
  if (value.get(array) != simdjson::SUCCESS) return items;
  for (const simdjson::dom::element item : array) items.emplace_back(simdjson::dom::element(item));
  return items;
}

}  // namespace opsmith
