#pragma once

#include <cstdint>

#include "opsmith/keywords.h"

namespace AscendC {

enum class EngineType : std::uint8_t { AIC = 1, AIV = 2 };

/// Calls the function on one kind of core.
template <EngineType engine, auto function, typename... Args>
OPSMITH_API void Async([[maybe_unused]] Args... args) {
  if constexpr (static_cast<std::int32_t>(engine) == g_coreType) function(args...);
}

}  // namespace AscendC
