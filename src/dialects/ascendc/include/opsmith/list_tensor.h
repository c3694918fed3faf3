// A kernel argument that is a list of tensors. In GM it is 64-bit words: the byte offset of the pointers; for
// each tensor its rank (low half of a word) and its sizes; then the pointers.
#pragma once

#include <cstdint>

#include "opsmith/tensor.h"

/// Reports an index past the end, and returns 0 for it.
OPSMITH_ENTRY std::uint32_t opsmith_list_index(std::uint32_t index, std::uint32_t count);

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  /// Where GetDesc is to put the sizes.
  OPSMITH_API void SetShapeAddr(std::uint64_t* shapePtr) { shape_ = shapePtr; }

  OPSMITH_API std::uint64_t GetDim() const { return rank_; }
  OPSMITH_API std::uint64_t GetIndex() const { return index_; }
  OPSMITH_API std::uint64_t GetShape(std::uint32_t offset) const {
    return shape_[opsmith_list_index(offset, rank_)];
  }
  OPSMITH_API T* GetDataPtr() const { return data_; }

  OPSMITH_API GlobalTensor<T> GetDataObj() const {
    std::uint64_t count = 1;
    for (std::uint32_t i = 0; i < rank_; ++i) count *= shape_[i];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, rank_ > 0 ? count : 0);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  std::uint64_t* shape_ = nullptr;
  T* data_ = nullptr;
  std::uint32_t rank_ = 0;
  std::uint32_t index_ = 0;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  OPSMITH_API ListTensorDesc(void* data, std::uint32_t length = UINT32_MAX,
                             std::uint32_t shapeSize = UINT32_MAX) {
    Init(data, length, shapeSize);
  }

  OPSMITH_API void Init(void* data, std::uint32_t /*length*/ = UINT32_MAX,
                        std::uint32_t /*shapeSize*/ = UINT32_MAX) {
    words_ = static_cast<const std::uint64_t*>(data);
    pointers_ = words_ + words_[0] / 8;
    rank_ = static_cast<std::uint32_t>(words_[1]);
    // Beside the first rank is the count, or else beside each rank its index.
    count_ = words_[1] >> 32;
    if (count_ == 0) count_ = (*(pointers_ - (rank_ > 0 ? rank_ + 1 : 2)) >> 32) + 1;
  }

  OPSMITH_API std::uint32_t GetSize() const { return count_; }

  template <typename T>
  OPSMITH_API T* GetDataPtr(std::uint32_t index) const {
    return reinterpret_cast<T*>(pointers_[opsmith_list_index(index, count_)]);
  }

  template <typename T>
  OPSMITH_API void GetDesc(TensorDesc<T>& desc, std::uint32_t index) const {
    desc.index_ = opsmith_list_index(index, count_);
    desc.data_ = GetDataPtr<T>(desc.index_);
    desc.rank_ = rank_;
    for (std::uint32_t i = 0; i < rank_; ++i) desc.shape_[i] = words_[2 + desc.index_ * (rank_ + 1) + i];
  }

 private:
  const std::uint64_t* words_ = nullptr;
  const std::uint64_t* pointers_ = nullptr;
  std::uint32_t rank_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace AscendC
