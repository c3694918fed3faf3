// Transposes are not recorded, but M and N show in the output, and K is what is left of A and B.

#include <optional>

#include "analysis/work/formulas.h"
#include "analysis/work/work.h"
#include "base/text.h"

namespace opsmith {
namespace {

struct Extent {
  double stored;
  double granule = 1;  ///< What it is padded to.
  double logical = kUnknown;
};

struct Matrix {
  Extent rows;
  Extent columns;
  double batch;

  [[nodiscard]] Matrix transposed() const { return {columns, rows, batch}; }
  [[nodiscard]] Matrix flattened() const {
    return {{rows.stored * batch, rows.granule, rows.logical * batch}, columns, 1};
  }
};

std::optional<Matrix> matrix_of(const Tensor* tensor, const LogicalShapes& shapes) {
  const bool nz = tensor && tensor->layout == Layout::fractal_nz;
  if (!tensor || tensor->dims.size() < (nz ? 4U : 2U) || (!nz && is_padded(*tensor))) return std::nullopt;
  const auto back = [](const Tensor& of, std::size_t i) {
    return static_cast<double>(of.dims[of.dims.size() - i]);
  };
  Matrix matrix = nz ? Matrix{{back(*tensor, 3) * back(*tensor, 2), back(*tensor, 2)},
                              {back(*tensor, 4) * back(*tensor, 1), back(*tensor, 1)}}
                     : Matrix{{back(*tensor, 2)}, {back(*tensor, 1)}};
  matrix.batch = ratio(elements(*tensor), matrix.rows.stored * matrix.columns.stored);
  if (const Tensor* logical = shapes.find(*tensor); logical && logical->dims.size() >= 2) {
    matrix.rows.logical = back(*logical, 2);
    matrix.columns.logical = back(*logical, 1);
  }
  return matrix;
}

/// The one dimension that both describe, from the less padded of the two.
std::optional<Extent> common(const Extent& a, const Extent& b) {
  const Extent& small = a.stored < b.stored || (a.stored == b.stored && a.granule <= b.granule) ? a : b;
  const Extent& large = &small == &a ? b : a;
  if (large.stored - small.stored >= large.granule) return std::nullopt;
  return Extent{small.stored, small.granule, value_or(small.logical, large.logical)};
}

Work product(const Matrix& a, const Matrix& b, const Matrix& out, double batch) {
  for (const Matrix& left : {a, a.transposed(), a.flattened()}) {
    for (const Matrix& right : {b, b.transposed()}) {
      const auto m = common(left.rows, out.rows);
      const auto n = common(right.columns, out.columns);
      const auto k = common(left.columns, right.rows);
      if (!m || !n || !k) continue;
      Work work = {.flops = matmul_flops(batch, m->stored, n->stored, k->stored), .kind = FlopsKind::exact};
      const double logical_flops = matmul_flops(batch, m->logical, n->logical, k->logical);
      if (logical_flops != work.flops) {
        work.kind = FlopsKind::padded;
        work.logical_flops = logical_flops;
        work.note = "counted from NZ storage, which pads each dimension";
      }
      return work;
    }
  }
  return {};
}

}  // namespace

Work count_matmul(const WorkClues& clues) {
  const auto a = matrix_of(tensor_at(clues.kernel.inputs, 0), clues.logical);
  const auto b = matrix_of(tensor_at(clues.kernel.inputs, 1), clues.logical);
  const auto out = matrix_of(tensor_at(clues.kernel.outputs, 0), clues.logical);
  if (!a || !b || !out || !known(out->batch))
    return {.note = "the operands are not two matrices and their product"};

  if (clues.kernel.inputs[0].dtype == DType::int32) return {.note = "the operands are packed into int32"};

  // Each row of a grouped matmul meets one expert, so the number of experts is no factor.
  const bool grouped = clues.type.starts_with("grouped");
  Work work = product(*a, *b, *out, grouped ? 1 : out->batch);
  if (!known(work.flops) && contains_one_of(clues.type, "allgather reducescatter")) {
    // One of the two has only this rank's rows.
    const Extent rows = a->rows.stored > out->rows.stored ? a->rows : out->rows;
    work = product({rows, a->columns, 1}, *b, {rows, out->columns, 1}, 1);
  }
  if (!known(work.flops)) {
    // Other types pack, permute or list their operands in ways that the profile does not record.
    const bool plain =
        is_one_of(clues.type, "matmul matmulv2 matmulv3 batchmatmul batchmatmulv2 batchmatmulv3");
    return {.kind = plain ? FlopsKind::inconsistent : FlopsKind::unknown,
            .note = "the operands' shapes do not multiply to the output's"};
  }
  if (grouped) {
    work.kind = FlopsKind::upper_bound;
    work.may_overstate = true;
    work.note = "the row count is the buffer's capacity; the real one is a value in group_list";
  }
  return work;
}

}  // namespace opsmith
