// Layouts, which map coordinates to indexes, and the TensorTrait that gives one to a tensor.
#pragma once

#include "opsmith/standard.h"
#include "opsmith/tensor.h"

namespace AscendC {

#define OPSMITH_TUPLE_NAMED(Name)                                          \
  template <typename... Types>                                             \
  using Name = Std::tuple<Types...>;                                       \
  template <typename... Types>                                             \
  OPSMITH_API constexpr Name<Types...> Make##Name(const Types&... parts) { \
    return Name<Types...>(parts...);                                       \
  }
OPSMITH_TUPLE_NAMED(Shape)
OPSMITH_TUPLE_NAMED(Stride)
OPSMITH_TUPLE_NAMED(Coord)
#undef OPSMITH_TUPLE_NAMED

}  // namespace AscendC

namespace opsmith::abi {

/// How many coordinates a shape has. Constants stay constants, here and below.
template <typename Shape>
constexpr auto volume_of(const Shape& shape) {
  if constexpr (AscendC::Std::is_tuple_v<Shape>) {
    return std::apply([](auto... parts) { return (AscendC::Std::Int<1>() * ... * volume_of(parts)); }, shape);
  } else {
    return shape;
  }
}

/// Sums over the dimensions from `first` on. One number for several dimensions is taken apart, the first
/// dimension fastest; the last takes all that is left.
template <std::size_t first = 0, typename Coord, typename Shape, typename Stride>
constexpr auto index_of(const Coord& coord, const Shape& shape, const Stride& stride) {
  using std::get;
  if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
    return coord * stride;
  } else if constexpr (first == std::tuple_size_v<Shape>) {
    return AscendC::Std::integral_constant<int, 0>();
  } else if constexpr (AscendC::Std::is_tuple_v<Coord>) {
    return index_of(get<first>(coord), get<first>(shape), get<first>(stride)) +
           index_of<first + 1>(coord, shape, stride);
  } else if constexpr (first + 1 == std::tuple_size_v<Shape>) {
    return index_of(coord, get<first>(shape), get<first>(stride));
  } else {
    const auto size = volume_of(get<first>(shape));
    return index_of(coord % size, get<first>(shape), get<first>(stride)) +
           index_of<first + 1>(coord / size, shape, stride);
  }
}

}  // namespace opsmith::abi

namespace AscendC {

template <typename CoordType, typename ShapeType, typename StrideType>
OPSMITH_API constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return opsmith::abi::index_of(coord, shape, stride);
}

template <typename ShapeType, typename StrideType>
class Layout {
 public:
  OPSMITH_API constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : shape_(shape), stride_(stride) {}

  OPSMITH_API constexpr Layout& layout() { return *this; }
  OPSMITH_API constexpr const Layout& layout() const { return *this; }
  OPSMITH_API constexpr ShapeType& GetShape() { return shape_; }
  OPSMITH_API constexpr const ShapeType& GetShape() const { return shape_; }
  OPSMITH_API constexpr StrideType& GetStride() { return stride_; }
  OPSMITH_API constexpr const StrideType& GetStride() const { return stride_; }
  OPSMITH_API constexpr auto GetSize() const { return opsmith::abi::volume_of(shape_); }

  template <typename CoordType>
  OPSMITH_API constexpr auto operator()(const CoordType& coord) const {
    return Crd2Idx(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <typename CoordType, typename ShapeType, typename StrideType>
OPSMITH_API constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
  return layout(coord);
}

template <typename ShapeType, typename StrideType>
OPSMITH_API constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape,
                                                               const StrideType& stride) {
  return {shape, stride};
}

template <typename T, TPosition pos = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = pos;

  OPSMITH_API constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

  OPSMITH_API LayoutType& GetLayout() { return layout_; }
  OPSMITH_API const LayoutType& GetLayout() const { return layout_; }
  OPSMITH_API void SetLayout(const LayoutType& layout) { layout_ = layout; }

 private:
  LayoutType layout_;
};

template <typename T, TPosition pos, typename LayoutType>
OPSMITH_API constexpr TensorTrait<T, pos, LayoutType> MakeTensorTrait(const LayoutType& layout) {
  return layout;
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};

template <typename T>
struct is_tensorTrait : Std::false_type {};
template <typename T, TPosition pos, typename LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : Std::true_type {};

}  // namespace AscendC
