// What a tiling function asks about the chip.
#pragma once

#include <cstdint>

#include "opsmith/abi.h"
#include "platform/soc_spec.h"

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

enum class CoreMemType : std::uint8_t { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize : std::uint8_t { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

enum class SocVersion : int {
  ASCEND910 = 0,
  ASCEND910B = 1,
  ASCEND310P = 2,
  ASCEND310B = 3,
  ASCEND950 = 4,
  ASCEND910_95 = ASCEND950,
  ASCEND910_93 = 100,  ///< Never returned: an A3 part answers ASCEND910B.
  RESERVED_VERSION = 99999,
};

}  // namespace platform_ascendc

OPSMITH_ENTRY std::uint32_t opsmith_core_count(opsmith::abi::CoreKind kind);

/// Less what the system keeps of UB and L1.
OPSMITH_ENTRY std::uint64_t opsmith_usable_bytes(platform_ascendc::CoreMemType memory);

/// One cube core's share of the chip table's bandwidth; 0 but for L2 and HBM.
OPSMITH_ENTRY std::uint64_t opsmith_bytes_per_cycle(platform_ascendc::CoreMemType memory);

namespace platform_ascendc {

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos*) {}

  std::uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  std::uint32_t GetCoreNumAic() const { return opsmith_core_count(opsmith::abi::CoreKind::cube); }
  std::uint32_t GetCoreNumAiv() const { return opsmith_core_count(opsmith::abi::CoreKind::vector); }
  std::uint32_t GetCoreNumVector() const { return 0; }
  std::uint32_t GetVecRegLen() const { return 0; }
  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
  NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }

  std::uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
  std::uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
  std::uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }

  void GetCoreMemSize(const CoreMemType& memType, std::uint64_t& size) const {
    size = opsmith_usable_bytes(memType) - (memType == CoreMemType::UB ? reserved_ub_bytes_ : 0);
  }
  void GetCoreMemBw(const CoreMemType& memType, std::uint64_t& bwSize) const {
    bwSize = opsmith_bytes_per_cycle(memType);
  }
  void ReserveLocalMemory(ReservedSize size) { reserved_ub_bytes_ = 8192U << static_cast<int>(size); }

  /// The blocks of a mixed launch that give each slice a vector core; 0 if the chip has too few.
  std::uint32_t CalcTschNumBlocks(std::uint32_t sliceNum, std::uint32_t aicCoreNum,
                                  std::uint32_t aivCoreNum) const {
    const std::uint32_t per_block = aicCoreNum > 0 && aivCoreNum > aicCoreNum ? aivCoreNum / aicCoreNum : 1;
    const std::uint32_t blocks = (sliceNum + per_block - 1) / per_block;
    return per_block == 2 && blocks > aicCoreNum ? 0 : blocks;
  }
  std::uint32_t CalcTschBlockDim(std::uint32_t sliceNum, std::uint32_t aicCoreNum,
                                 std::uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }

 private:
  std::uint32_t reserved_ub_bytes_ = 0;
};

struct PlatformAscendCManager {
  /// Describes the chip of the run, whichever one is named.
  static PlatformAscendC* GetInstance(const char* /*customSocVersion*/ = nullptr) {
    static PlatformAscendC platform(nullptr);
    return &platform;
  }
};

}  // namespace platform_ascendc
