// Devices, streams, events and memory. All work is done by the time that its call returns.
#pragma once

#include "acl/acl_base.h"

enum aclrtRunMode : int { ACL_DEVICE, ACL_HOST };
enum aclrtLastErrLevel : int { ACL_RT_THREAD_LEVEL };
enum aclrtEventStatus : int { ACL_EVENT_STATUS_COMPLETE, ACL_EVENT_STATUS_NOT_READY };
enum aclrtEventRecordedStatus : int {
  ACL_EVENT_RECORDED_STATUS_NOT_READY,
  ACL_EVENT_RECORDED_STATUS_COMPLETE
};
enum aclrtStreamStatus : int { ACL_STREAM_STATUS_COMPLETE, ACL_STREAM_STATUS_NOT_READY };
enum aclrtDevResLimitType : int { ACL_RT_DEV_RES_CUBE_CORE, ACL_RT_DEV_RES_VECTOR_CORE };

enum aclmdlRICaptureMode : int {
  ACL_MODEL_RI_CAPTURE_MODE_GLOBAL,
  ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL,
  ACL_MODEL_RI_CAPTURE_MODE_RELAXED
};

enum aclrtMemcpyKind : int {
  ACL_MEMCPY_HOST_TO_HOST,
  ACL_MEMCPY_HOST_TO_DEVICE,
  ACL_MEMCPY_DEVICE_TO_HOST,
  ACL_MEMCPY_DEVICE_TO_DEVICE,
  ACL_MEMCPY_DEFAULT,
  ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE,
  ACL_MEMCPY_INNER_DEVICE_TO_DEVICE,
  ACL_MEMCPY_INTER_DEVICE_TO_DEVICE,
};

enum aclrtMemMallocPolicy : int {
  ACL_MEM_MALLOC_HUGE_FIRST = 0,
  ACL_MEM_MALLOC_HUGE_ONLY = 1,
  ACL_MEM_MALLOC_NORMAL_ONLY = 2,
  ACL_MEM_MALLOC_HUGE_FIRST_P2P = 3,
  ACL_MEM_MALLOC_HUGE_ONLY_P2P = 4,
  ACL_MEM_MALLOC_NORMAL_ONLY_P2P = 5,
  ACL_MEM_MALLOC_HUGE1G_ONLY = 6,
  ACL_MEM_MALLOC_HUGE1G_ONLY_P2P = 7,
  ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100,
  ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000,
};

enum aclrtMemAttr : int {
  ACL_DDR_MEM,
  ACL_HBM_MEM,
  ACL_DDR_MEM_HUGE,
  ACL_DDR_MEM_NORMAL,
  ACL_HBM_MEM_HUGE,
  ACL_HBM_MEM_NORMAL,
};

enum aclrtDevAttr : int {
  ACL_DEV_ATTR_AICPU_CORE_NUM = 1,
  ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
  ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
  ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
  ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE = 204,
  ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE = 204,
  ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE = 301,
  ACL_DEV_ATTR_L2_CACHE_SIZE = 302,
  ACL_DEV_ATTR_NPU_ARCH = 601,
};

inline constexpr uint32_t ACL_EVENT_SYNC = 1;
inline constexpr uint32_t ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2;
inline constexpr uint32_t ACL_EVENT_TIME_LINE = 8;
inline constexpr uint32_t ACL_STREAM_FAST_LAUNCH = 1;
inline constexpr uint32_t ACL_STREAM_FAST_SYNC = 2;
inline constexpr uint64_t ACL_CONTINUE_ON_FAILURE = 0;
inline constexpr uint64_t ACL_STOP_ON_FAILURE = 1;

struct aclrtMallocConfig;
using aclrtHostFunc = void (*)(void* args);

OPSMITH_ENTRY aclError aclInit(const char* configPath);
OPSMITH_ENTRY aclError aclFinalize();

/// Why this thread's last call failed, once; null if none has.
OPSMITH_ENTRY const char* aclGetRecentErrMsg();
OPSMITH_ENTRY aclError aclrtGetLastError(aclrtLastErrLevel level);
OPSMITH_ENTRY aclError aclrtPeekAtLastError(aclrtLastErrLevel level);

// There is one device, and it answers to any id.
OPSMITH_ENTRY aclError aclrtSetDevice(int32_t deviceId);
OPSMITH_ENTRY aclError aclrtResetDevice(int32_t deviceId);
OPSMITH_ENTRY aclError aclrtResetDeviceForce(int32_t deviceId);
OPSMITH_ENTRY aclError aclrtGetDevice(int32_t* deviceId);
OPSMITH_ENTRY aclError aclrtGetDeviceCount(uint32_t* count);
OPSMITH_ENTRY aclError aclrtGetRunMode(aclrtRunMode* runMode);
OPSMITH_ENTRY aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value);
OPSMITH_ENTRY aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value);
OPSMITH_ENTRY aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value);
OPSMITH_ENTRY aclError aclrtSynchronizeDevice();
OPSMITH_ENTRY aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout);

OPSMITH_ENTRY aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId);
OPSMITH_ENTRY aclError aclrtDestroyContext(aclrtContext context);
OPSMITH_ENTRY aclError aclrtSetCurrentContext(aclrtContext context);
OPSMITH_ENTRY aclError aclrtGetCurrentContext(aclrtContext* context);

OPSMITH_ENTRY aclError aclrtCreateStream(aclrtStream* stream);
OPSMITH_ENTRY aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag);
OPSMITH_ENTRY aclError aclrtDestroyStream(aclrtStream stream);
OPSMITH_ENTRY aclError aclrtDestroyStreamForce(aclrtStream stream);
OPSMITH_ENTRY aclError aclrtSynchronizeStream(aclrtStream stream);
OPSMITH_ENTRY aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout);
OPSMITH_ENTRY aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode);
OPSMITH_ENTRY aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status);
OPSMITH_ENTRY aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
OPSMITH_ENTRY aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args);

OPSMITH_ENTRY aclError aclrtCreateEvent(aclrtEvent* event);
OPSMITH_ENTRY aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag);
OPSMITH_ENTRY aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag);
OPSMITH_ENTRY aclError aclrtDestroyEvent(aclrtEvent event);
OPSMITH_ENTRY aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
OPSMITH_ENTRY aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
OPSMITH_ENTRY aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status);
OPSMITH_ENTRY aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status);
OPSMITH_ENTRY aclError aclrtSynchronizeEvent(aclrtEvent event);
OPSMITH_ENTRY aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout);
/// What the emulation took. It says nothing about the chip.
OPSMITH_ENTRY aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent);

// Between Begin and End a stream's work is recorded in place of being done. So is that of a stream that waits
// for one of its events.
OPSMITH_ENTRY aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode);
OPSMITH_ENTRY aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI);
OPSMITH_ENTRY aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream);
OPSMITH_ENTRY aclError aclmdlRIDestroy(aclmdlRI modelRI);
/// Writes a JSON array with the name of each task.
OPSMITH_ENTRY aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t flags);

OPSMITH_ENTRY aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy);
OPSMITH_ENTRY aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy);
OPSMITH_ENTRY aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy);
OPSMITH_ENTRY aclError aclrtMallocWithCfg(void** devPtr, size_t size, aclrtMemMallocPolicy policy,
                                          aclrtMallocConfig* cfg);
OPSMITH_ENTRY aclError aclrtFree(void* devPtr);
OPSMITH_ENTRY aclError aclrtMallocHost(void** hostPtr, size_t size);
OPSMITH_ENTRY aclError aclrtFreeHost(void* hostPtr);
OPSMITH_ENTRY aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total);

OPSMITH_ENTRY aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                                   aclrtMemcpyKind kind);
OPSMITH_ENTRY aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                                        aclrtMemcpyKind kind, aclrtStream stream);
OPSMITH_ENTRY aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                                     size_t height, aclrtMemcpyKind kind);
OPSMITH_ENTRY aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch,
                                          size_t width, size_t height, aclrtMemcpyKind kind,
                                          aclrtStream stream);
OPSMITH_ENTRY aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count);
OPSMITH_ENTRY aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                                        aclrtStream stream);
