// Which cores a kernel starts.
#pragma once

#include <map>
#include <set>
#include <string>

#include "toolchain/outline.h"

namespace opsmith::toolchain {

struct KernelKind {
  bool may_use_cube = false;
  bool may_use_vector = false;
  /// C++ for cube cores per block, vector cores per block, and whether it is mixed. KERNEL_TASK_TYPE_DEFAULT
  /// overrides it once the compiler has seen which use of that macro counts.
  std::string initializer;
};

/// Which words the definition of each name in a unit mentions. Namesakes are taken together.
class Mentions {
 public:
  explicit Mentions(const Unit& unit);

  /// The words in [begin, end), those in their definitions, and so on.
  [[nodiscard]] std::set<std::string_view> reached_from(const Tokens& tokens, std::size_t begin,
                                                        std::size_t end) const;

  /// The words in all definitions but the kernels'.
  [[nodiscard]] std::set<std::string_view> all() const;

 private:
  void add(std::string_view name, const Tokens& tokens, std::size_t begin, std::size_t end);
  void add_declarations(const Tokens& tokens);

  std::map<std::string_view, std::set<std::string_view>> words_;
};

/// As declared, or else by the APIs that the kernel reaches.
KernelKind kind_of(const DeviceFunction& kernel, const Tokens& tokens, const Mentions& mentions);

}  // namespace opsmith::toolchain
