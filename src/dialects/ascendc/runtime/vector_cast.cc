#include "opsmith/vector_cast.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "runtime/vector_arithmetic.h"

namespace opsmith::ascendc {
namespace {

using AscendC::RoundMode;
using enum Element;

constexpr std::array kModeNames = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                   "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};

// Sets of round modes, a bit for each.
constexpr unsigned kNone = 0b1;
constexpr unsigned kRounded = 0b111110;
constexpr unsigned kOdd = 0b1000000;
constexpr unsigned kIgnored = 0xFF;

struct Conversion {
  TypePair types;
  unsigned modes;
};

/// The commonest first.
constexpr std::array<Conversion, 25> kConversions = {{
    {{f16, f32}, kNone},
    {{f32, f16}, kNone | kRounded | kOdd},
    {{bf16, f32}, kNone},
    {{f32, bf16}, kRounded},
    {{f32, i32}, kRounded},
    {{i32, f32}, kNone | kRounded},
    {{f32, f32}, kRounded},
    {{f32, i16}, kRounded},
    {{f32, i64}, kRounded},
    {{f16, i4}, kNone | kRounded},
    {{f16, i8}, kNone | kRounded},
    {{f16, u8}, kNone | kRounded},
    {{f16, i16}, kRounded},
    {{f16, i32}, kRounded},
    {{bf16, i32}, kRounded},
    {{i4, f16}, kNone},
    {{i8, f16}, kNone},
    {{u8, f16}, kNone},
    {{i16, f16}, kNone | kRounded},
    {{i16, f32}, kNone},
    {{i32, f16}, kIgnored},
    {{i32, i16}, kNone},
    {{i32, i64}, kNone},
    {{i64, i32}, kNone},
    {{i64, f32}, kRounded},
}};

constexpr auto kCastPairs = [] {
  std::array<TypePair, kConversions.size()> pairs = {};
  std::ranges::transform(kConversions, pairs.begin(), &Conversion::types);
  return pairs;
}();

constexpr std::array<TypePair, 3> kDequantPairs = {{{i16, i8}, {i16, u8}, {i32, f16}}};

void report_mode(const Call& call, const Conversion& conversion, std::size_t mode) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < kModeNames.size(); ++i) {
    if ((conversion.modes >> i & 1) != 0) names.emplace_back(kModeNames[i]);
  }
  call.report("invalid-argument", Severity::error,
              fmt::format("has no {} from {} to {} on this chip", kModeNames[mode],
                          name_of(conversion.types.from), name_of(conversion.types.to)),
              "use " + join(names, ", "));
}

void cast(const Call& call, const Tensor& dst, const Tensor& src, RoundMode given_mode,
          const Repeats& repeats) {
  const TypePair types = {src.element, dst.element};
  if (!require_pair(call, types, kCastPairs)) return;
  const Conversion& conversion = *std::ranges::find(kConversions, types, &Conversion::types);
  const std::size_t mode = std::min(static_cast<std::size_t>(given_mode), kModeNames.size() - 1);
  machine::Elementwise how;
  if (types.from == types.to) how.function = machine::Function::round;
  if (conversion.modes == kIgnored) {
    how.scale = dequant_scale(call);
  } else if ((conversion.modes >> mode & 1) == 0) {
    // It goes on to the nearest, so that one mistake makes one finding.
    report_mode(call, conversion, mode);
  } else if (mode > 0) {
    how.rounding = static_cast<machine::Rounding>(mode - 1);
  }
  issue_elementwise(call, how, dst, src, nullptr, repeats);
}

/// Each block of the source fills one half of a block of the destination.
void rescale(const Call& call, Tensor dst, const Tensor& src, bool by_lane, bool second_half,
             const Repeats& repeats) {
  const auto& dequant = call.state<DequantRegister>();
  if (!call.require(!by_lane || dequant.rules.address != 0,
                    "with isVecDeq needs SetDeqScale with a tensor first"))
    return;
  const Walk walk = walk_of(call, repeats, lanes_in_repeat(src.element));
  if (walk.empty()) return;
  if (second_half) dst.address += kBlockBytes / 2;
  std::array streams = {
      stream_of(dst, Use::write, walk, false, repeats.dense ? abi::Strides{1, 8} : repeats.dst),
      stream_of(src, Use::read, walk, repeats.dense, repeats.src0)};
  streams[0].alignment = streams[0].block_bytes = kBlockBytes / 2;
  machine::Rescale how = {.rule = dequant.bits};
  const Operand rules = elements(dequant.rules, Use::read, machine::Rescale::kRules);
  issue_walk(call, walk, {machine::kRescale, how, how.lanes, streams, Sharing::any_lanes, {&rules, by_lane}});
}

}  // namespace

OPSMITH_ENTRY void opsmith_cast(Tensor dst, Tensor src, RoundMode mode, Repeats repeats) {
  const Call call = enter("Cast");
  if (takes_vectors(call, dst, src)) cast(call, dst, src, mode, repeats);
}

OPSMITH_ENTRY void opsmith_cast_dequant(const char* name, Tensor dst, Tensor src, bool by_lane,
                                        bool second_half, Repeats repeats) {
  const Call call = enter(name);
  if (!takes_vectors(call, dst, src) || !require_pair(call, {src.element, dst.element}, kDequantPairs))
    return;
  if (src.element == i32) return cast(call, dst, src, RoundMode::CAST_RINT, repeats);
  rescale(call, dst, src, by_lane, second_half, repeats);
}

OPSMITH_ENTRY void opsmith_set_half_scale(std::uint16_t bits) {
  enter("SetDeqScale").state<DequantRegister>() = {bits};
}

OPSMITH_ENTRY void opsmith_set_deq_rule(float scale, std::int16_t offset, bool is_signed) {
  enter("SetDeqScale").state<DequantRegister>() = {machine::Rescale::make_rule(scale, offset, is_signed)};
}

OPSMITH_ENTRY void opsmith_set_deq_rules(Tensor table, const AscendC::VdeqInfo& rules) {
  const Call call = enter("SetDeqScale");
  if (!takes_vectors(call, table) || !call.require_type(table.element, {u64, i64})) return;
  const Address end = table.address + byte_size(u64, machine::Rescale::kRules);
  if (!call.require(table.end == 0 || end <= table.end, "needs a tensor of 128 bytes")) return;
  if (!call.core.scalar_access({table.address, end}, true, call.site)) return;
  for (std::size_t i = 0; i < machine::Rescale::kRules; ++i) {
    machine::store(
        machine::pointer_to(table.address), i,
        machine::Rescale::make_rule(rules.vdeqScale[i], rules.vdeqOffset[i], rules.vdeqSignMode[i]));
  }
  call.state<DequantRegister>() = {0, table};
}

}  // namespace opsmith::ascendc
