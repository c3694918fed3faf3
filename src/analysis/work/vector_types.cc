#include "analysis/work/vector_types.h"

#include <array>
#include <unordered_map>

#include "base/number.h"
#include "base/text.h"

namespace opsmith {
namespace {

struct Row {
  VectorType type;
  std::string_view names;  ///< Folded, without a closing "D" or version.
};

constexpr auto kRows = std::to_array<Row>({
    {{Access::whole, 1, true},
     "add adds sub mul muls div realdiv maximum minimum abs neg relu relugrad exp log sqrt rsqrt reciprocal "
     "square "
     "cast equal notequal less lessequal greater greaterequal logicaland logicalor logicalnot bitwiseand "
     "bitwiseor "
     "select maskedfill floor ceil round sign reducesum reducemax reducemin reducemean reduceprod reduceall "
     "reduceany argmax argmin argmaxwithvalue argminwithvalue cumsum"},
    {{Access::whole, 2, true}, "axpy clipbyvalue leakyrelu squaresum"},
    {{Access::whole, 3, true}, "addcmul addcdiv lerp"},
    {{Access::whole, 1, false},
     "pow pows sin cos tanh erf sigmoid gelu fastgelu gelugrad fastgelugrad swish silu swiglu swiglugrad "
     "geglu "
     "lpnorm lpnormreduce dropoutdomask topk sort maxpool maxpoolwithargmax maxpoolgradwithargmax avgpool "
     "dynamicquant ascendquant"},
    {{Access::whole, 3, false},
     "softmax logsoftmax softmaxgrad logsoftmaxgrad scaledmaskedsoftmax rmsnorm rmsnormgrad addrmsnorm "
     "layernorm "
     "layernormgrad groupnorm batchnorm rotarypositionembedding rotarypositionembeddinggrad rotarymul"},
    {{Access::whole, 0, true},
     "tensormove identity transpose transdata concat pack unpack split splitv broadcastto tile pad reverse "
     "tril triu"},
    {{Access::fills, 0, true}, "zeroslike oneslike fill fills memset range"},
    {{Access::gathers, 0, true},
     "gather gathernd gatherelements embedding index indexselect slice stridedslice asstrided"},
    {{Access::scatters, 0, true},
     "scatter scatterupdate scatternd scatterndupdate scatterelements scatterlist indexput"},
    {{Access::scatters, 1, true}, "scatteradd scatterndadd scatteraddwithsorted indexadd inplaceindexadd"},
    {{Access::optimizer, 10, false}, "applyadam applyadamw"},
    {{Access::unknown, kUnknown, false},
     "viewcopy nonzero maskedselect maskedscatter nllloss nlllossgrad reshapeandcache scatterpakvcache"},
});

}  // namespace

const VectorType* find_vector_type(const std::string& type) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, const VectorType*> by_name;
    for (const Row& row : kRows) {
      for (const std::string_view name : split(row.names, ' ')) by_name.emplace(name, &row.type);
    }
    return by_name;
  }();
  // "ConcatV2D" is "Concat".
  std::string_view name = type;
  for (int suffixes = 0; suffixes <= 2; ++suffixes) {
    if (const auto found = kByName.find(name); found != kByName.end()) return found->second;
    const bool versioned = name.size() > 2 && name[name.size() - 2] == 'v' && name.back() <= '9';
    name.remove_suffix(versioned ? 2 : name.ends_with('d') ? 1 : 0);
  }
  return nullptr;
}

}  // namespace opsmith
