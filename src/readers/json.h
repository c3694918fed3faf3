#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>
#include <vector>

namespace opsmith {

/// A JSON value or the lack of one, so that look-ups can be chained.
using Json = simdjson::simdjson_result<simdjson::dom::element>;

/// The result lives in `parser`. An Error names `place`.
Json parse_json(simdjson::dom::parser& parser, std::string_view text, const std::string& place);

/// Profilers write numbers as strings as often as not. Unknown if it is neither.
double json_number(Json value);

// Empty if the value is of another kind.
std::string_view json_text(Json value);
std::vector<Json> json_items(Json value);

}  // namespace opsmith
