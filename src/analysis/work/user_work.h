#pragma once

#include <string>

#include "model/operator.h"

namespace opsmith {

/// What a directly launched kernel's profile lacks, from `--shape`, `--flops` and `--dtype`.
struct UserWork {
  std::string shape;
  double flops = kUnknown;
  DType dtype = DType::unknown;

  [[nodiscard]] bool given() const { return !shape.empty() || known(flops); }
};

/// Replaces the operator's work and traffic. A shape that cannot be read is an Error.
void apply_user_work(const UserWork& user, bool on_cube, Operator& op);

}  // namespace opsmith
