// What host code can ask about the device, through acl or platform_ascendc.
#include <fmt/core.h>

#include <cmath>

#include "base/small_float.h"
#include "machine/device.h"
#include "machine/process.h"
#include "runtime/acl_call.h"
#include "tiling/platform/platform_ascendc.h"

namespace opsmith::ascendc {
namespace {

using platform_ascendc::CoreMemType;

constexpr double kKib = 1 << 10;
constexpr double kMib = 1 << 20;
constexpr double kGib = 1 << 30;

thread_local std::int32_t current_device = 0;

const Chip& chip() { return machine::run_settings().chip; }

/// 0 for a figure that the chip table lacks.
std::uint64_t whole(double figure) {
  return figure > 0 ? static_cast<std::uint64_t>(std::llround(figure)) : 0;
}

std::uint64_t memory_bytes(CoreMemType memory) {
  // Programs size their work by the free memory, so a part of unknown size gets the family's smallest.
  constexpr double kLeastMemoryGib = 32;
  switch (memory) {
    case CoreMemType::L0_A: return whole(chip().l0a_kib * kKib);
    case CoreMemType::L0_B: return whole(chip().l0b_kib * kKib);
    case CoreMemType::L0_C: return whole(chip().l0c_kib * kKib);
    case CoreMemType::L1: return whole(chip().l1_kib * kKib);
    case CoreMemType::L2: return whole(chip().l2_mib * kMib);
    case CoreMemType::UB: return whole(chip().ub_kib * kKib);
    case CoreMemType::HBM: return whole((chip().memory_gib > 0 ? chip().memory_gib : kLeastMemoryGib) * kGib);
    case CoreMemType::FB: return 2048;
    case CoreMemType::BT: return 1024;
    default: return 0;
  }
}

aclError answer_attribute(const HostCall& call, aclrtDevAttr attribute, std::int64_t* value) {
  switch (attribute) {
    case ACL_DEV_ATTR_AICPU_CORE_NUM: return call.answer(value, 0);
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM: return call.answer(value, whole(chip().cube_cores));
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return call.answer(value, whole(chip().vector_cores));
    case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE: return call.answer(value, memory_bytes(CoreMemType::UB));
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE: return call.answer(value, memory_bytes(CoreMemType::HBM));
    case ACL_DEV_ATTR_L2_CACHE_SIZE: return call.answer(value, memory_bytes(CoreMemType::L2));
    case ACL_DEV_ATTR_NPU_ARCH: return call.answer(value, whole(chip().arch));
  }
  return call.refuse(ACL_ERROR_RT_PARAM_INVALID,
                     fmt::format("has no attribute {}", static_cast<int>(attribute)));
}

aclError answer_cores(const HostCall& call, aclrtDevResLimitType type, std::uint32_t* value) {
  return call.answer(value, opsmith_core_count(type == ACL_RT_DEV_RES_CUBE_CORE ? abi::CoreKind::cube
                                                                                : abi::CoreKind::vector));
}

}  // namespace

// Programs hard-code the card that their author had, so any id that a server could have will do.
aclError HostCall::select_device(std::int32_t id) const {
  if (id < 0) return misuse(ACL_ERROR_RT_INVALID_DEVICEID, fmt::format("is given the device id {}", id));
  current_device = id;
  return ACL_SUCCESS;
}

// The virtual device is always ready, as the real runtime is for the many programs that never call aclInit.
OPSMITH_ENTRY aclError aclInit(const char*) { return ACL_SUCCESS; }
OPSMITH_ENTRY aclError aclFinalize() { return ACL_SUCCESS; }
OPSMITH_ENTRY aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
OPSMITH_ENTRY aclError aclrtResetDeviceForce(int32_t) { return ACL_SUCCESS; }
OPSMITH_ENTRY aclError aclrtSynchronizeDevice() { return ACL_SUCCESS; }
OPSMITH_ENTRY aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return ACL_SUCCESS; }

OPSMITH_ENTRY aclError aclrtSetDevice(int32_t deviceId) {
  return enter_host("aclrtSetDevice").select_device(deviceId);
}

OPSMITH_ENTRY aclError aclrtGetDevice(int32_t* deviceId) {
  return enter_host("aclrtGetDevice").answer(deviceId, current_device);
}

OPSMITH_ENTRY aclError aclrtGetDeviceCount(uint32_t* count) {
  return enter_host("aclrtGetDeviceCount").answer(count, 1);
}

OPSMITH_ENTRY aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return enter_host("aclrtGetRunMode").answer(runMode, ACL_HOST);
}

OPSMITH_ENTRY const char* aclrtGetSocName() {
  static const std::string name = "Ascend" + chip().name;
  return name.c_str();
}

OPSMITH_ENTRY aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attr, int64_t* value) {
  return answer_attribute(enter_host("aclrtGetDeviceInfo"), attr, value);
}

OPSMITH_ENTRY aclError aclGetDeviceCapability(uint32_t, aclDeviceInfo deviceInfo, int64_t* value) {
  const HostCall call = enter_host("aclGetDeviceCapability");
  switch (deviceInfo) {
    case ACL_DEVICE_INFO_AI_CORE_NUM: return answer_attribute(call, ACL_DEV_ATTR_AICORE_CORE_NUM, value);
    case ACL_DEVICE_INFO_VECTOR_CORE_NUM: return answer_attribute(call, ACL_DEV_ATTR_VECTOR_CORE_NUM, value);
    case ACL_DEVICE_INFO_L2_SIZE: return answer_attribute(call, ACL_DEV_ATTR_L2_CACHE_SIZE, value);
    default: return call.refuse(ACL_ERROR_INVALID_PARAM, "has no such capability");
  }
}

OPSMITH_ENTRY aclError aclrtGetDeviceResLimit(int32_t, aclrtDevResLimitType type, uint32_t* value) {
  return answer_cores(enter_host("aclrtGetDeviceResLimit"), type, value);
}

OPSMITH_ENTRY aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value) {
  return answer_cores(enter_host("aclrtGetResInCurrentThread"), type, value);
}

OPSMITH_ENTRY aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
  const HostCall call = enter_host("aclrtGetMemInfo");
  const std::uint64_t bytes = memory_bytes(CoreMemType::HBM);
  if (const aclError error = call.answer(total, bytes)) return error;
  return call.answer(free, bytes - std::min(bytes, machine::allocated_bytes()));
}

OPSMITH_ENTRY float aclFloat16ToFloat(aclFloat16 value) { return fp16_to_float(value); }
OPSMITH_ENTRY aclFloat16 aclFloatToFloat16(float value) { return float_to_fp16(value); }

OPSMITH_ENTRY size_t aclDataTypeSize(aclDataType dataType) {
  switch (dataType) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_BOOL:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0: return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16: return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_COMPLEX32: return 4;
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_DOUBLE:
    case ACL_COMPLEX64: return 8;
    case ACL_COMPLEX128: return 16;
    default: return 0;
  }
}

OPSMITH_ENTRY std::uint32_t opsmith_core_count(abi::CoreKind kind) {
  return whole(kind == abi::CoreKind::cube ? chip().cube_cores : chip().vector_cores);
}

OPSMITH_ENTRY std::uint64_t opsmith_usable_bytes(CoreMemType memory) {
  constexpr std::uint64_t kReservedBytes = 256;
  return memory_bytes(memory) - (memory == CoreMemType::UB || memory == CoreMemType::L1 ? kReservedBytes : 0);
}

OPSMITH_ENTRY std::uint64_t opsmith_bytes_per_cycle(CoreMemType memory) {
  const double gbs = memory == CoreMemType::L2    ? chip().l2_gbs
                     : memory == CoreMemType::HBM ? chip().memory_gbs
                                                  : 0;
  return whole(gbs * 1000 / chip().mhz / chip().cube_cores);
}

}  // namespace opsmith::ascendc
