// What describes a tensor: its shape, its tag and its place in a list.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include "opsmith/list_tensor.h"
#include "opsmith/tensor.h"
#include "runtime/call.h"

namespace opsmith::ascendc {
namespace {

using AscendC::ShapeInfo;

struct Notes {
  std::vector<ShapeInfo> shapes = {ShapeInfo()};
  std::map<std::vector<std::uint32_t>, std::uint32_t> shape_numbers;
  std::unordered_map<Address, std::int32_t> tags;
};

}  // namespace

OPSMITH_ENTRY std::uint32_t opsmith_keep_shape(const ShapeInfo& shape) {
  const Call call = enter("SetShapeInfo");
  if (!call.require(std::max(shape.shapeDim, shape.originalShapeDim) <= AscendC::K_MAX_DIM,
                    "takes at most {} dimensions", AscendC::K_MAX_DIM)) {
    return 0;
  }
  std::vector<std::uint32_t> key = {shape.shapeDim, shape.originalShapeDim,
                                    static_cast<std::uint32_t>(shape.dataFormat)};
  for (std::uint32_t i = 0; i < AscendC::K_MAX_DIM; ++i) {
    key.push_back(shape.shape[i]);
    key.push_back(shape.originalShape[i]);
  }
  auto& notes = call.state<Notes>();
  const auto [entry, is_new] = notes.shape_numbers.try_emplace(std::move(key), notes.shapes.size());
  if (is_new) notes.shapes.push_back(shape);
  return entry->second;
}

OPSMITH_ENTRY void opsmith_find_shape(std::uint32_t number, ShapeInfo* shape) {
  const auto& shapes = enter("GetShapeInfo").state<Notes>().shapes;
  *shape = shapes[number < shapes.size() ? number : 0];
}

OPSMITH_ENTRY void opsmith_set_tag(std::uintptr_t start, std::int32_t tag) {
  enter("SetUserTag").state<Notes>().tags[start] = tag;
}

OPSMITH_ENTRY std::int32_t opsmith_get_tag(std::uintptr_t start) {
  return enter("GetUserTag").state<Notes>().tags[start];
}

OPSMITH_ENTRY std::uint32_t opsmith_list_index(std::uint32_t index, std::uint32_t count) {
  if (index < count) return index;
  enter("A tensor list")
      .report("out-of-bounds", Severity::error, fmt::format("is asked for entry {} of {}", index, count));
  return 0;
}

}  // namespace opsmith::ascendc
