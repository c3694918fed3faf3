// Contexts, streams, events and captured graphs. Work is done at once, in the order of the calls.
#include <fmt/core.h>

#include <chrono>
#include <fstream>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/acl_call.h"

namespace opsmith::ascendc {
namespace {

using Clock = std::chrono::steady_clock;
using Moment = std::optional<Clock::time_point>;

struct HandleKind {
  const char* name;
  aclError error;
};

constexpr HandleKind kContext = {"a context", ACL_ERROR_RT_CONTEXT_NULL};
constexpr HandleKind kStream = {"a stream", ACL_ERROR_RT_STREAM_CONTEXT};
constexpr HandleKind kEvent = {"an event", ACL_ERROR_RT_INVALID_HANDLE};
constexpr HandleKind kGraph = {"a model", ACL_ERROR_RT_INVALID_HANDLE};

struct Graph {
  struct Task {
    const char* name;
    std::function<aclError()> work;
  };

  std::vector<Task> tasks;
  bool is_open = true;
};

struct Handle {
  const HandleKind* kind;
  Moment recorded;
  std::shared_ptr<Graph> graph;  ///< A model's own, or the last capture that a stream or event was part of.

  [[nodiscard]] bool is_captured() const { return graph && graph->is_open; }
};

/// A number is never used twice, so a destroyed handle stays wrong.
struct Handles {
  static constexpr machine::Address kDefaultContext = 0x100;

  std::mutex mutex;
  machine::Address last = kDefaultContext;
  std::unordered_map<void*, Handle> live = {{machine::pointer_to(kDefaultContext), {&kContext}}};
};

/// Never destroyed: the destructors of a program's globals use it.
Handles& handles() {
  static Handles& all = *new Handles;
  return all;
}

thread_local aclrtContext current_context = nullptr;

aclError create(const HostCall& call, const HandleKind& kind, void** result) {
  if (!result) return call.no_place();
  Handles& all = handles();
  const std::lock_guard lock(all.mutex);
  *result = machine::pointer_to(all.last += 16);
  all.live[*result] = {&kind};
  return ACL_SUCCESS;
}

/// Calls `use(Handle&)` if the handle is live.
template <typename Use>
aclError with_handle(const HostCall& call, const HandleKind& kind, void* handle, const Use& use) {
  if (!handle) return call.refuse(ACL_ERROR_INVALID_PARAM, fmt::format("is given null for {}", kind.name));
  Handles& all = handles();
  const std::lock_guard lock(all.mutex);
  const auto found = all.live.find(handle);
  if (found == all.live.end() || found->second.kind != &kind) {
    return call.misuse(kind.error, fmt::format("is given {} that was destroyed or never created", kind.name));
  }
  use(found->second);
  return ACL_SUCCESS;
}

aclError check(const HostCall& call, const HandleKind& kind, void* handle) {
  return with_handle(call, kind, handle, [](Handle&) {});
}

aclError destroy(const HostCall& call, const HandleKind& kind, void* handle) {
  return with_handle(call, kind, handle, [&](Handle&) { handles().live.erase(handle); });
}

aclError look_up(const HostCall& call, const HandleKind& kind, void* handle, Handle& copy) {
  if (!handle && &kind == &kStream) return ACL_SUCCESS;
  return with_handle(call, kind, handle, [&](Handle& found) { copy = found; });
}

aclError stamp(const HostCall& call, aclrtEvent event, aclrtStream stream, Moment moment) {
  Handle on = {};
  if (const aclError error = look_up(call, kStream, stream, on)) return error;
  return with_handle(call, kEvent, event, [&](Handle& handle) { handle = {&kEvent, moment, on.graph}; });
}

}  // namespace

aclError HostCall::check_stream(aclrtStream stream) const {
  return stream ? check(*this, kStream, stream) : ACL_SUCCESS;
}

aclError HostCall::submit(aclrtStream stream, std::function<aclError()> work) const {
  Handle on = {};
  if (const aclError error = look_up(*this, kStream, stream, on)) return error;
  if (!on.is_captured()) return work();
  const std::lock_guard lock(handles().mutex);
  on.graph->tasks.push_back({site.name, std::move(work)});
  return ACL_SUCCESS;
}

OPSMITH_ENTRY aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  const HostCall call = enter_host("aclrtCreateContext");
  if (const aclError error = call.select_device(deviceId)) return error;
  if (const aclError error = create(call, kContext, context)) return error;
  current_context = *context;
  return ACL_SUCCESS;
}

OPSMITH_ENTRY aclError aclrtDestroyContext(aclrtContext context) {
  if (context == current_context) current_context = nullptr;
  return destroy(enter_host("aclrtDestroyContext"), kContext, context);
}

OPSMITH_ENTRY aclError aclrtSetCurrentContext(aclrtContext context) {
  return with_handle(enter_host("aclrtSetCurrentContext"), kContext, context,
                     [&](Handle&) { current_context = context; });
}

OPSMITH_ENTRY aclError aclrtGetCurrentContext(aclrtContext* context) {
  return enter_host("aclrtGetCurrentContext")
      .answer(context, current_context ? current_context : machine::pointer_to(Handles::kDefaultContext));
}

OPSMITH_ENTRY aclError aclrtCreateStream(aclrtStream* stream) {
  return create(enter_host("aclrtCreateStream"), kStream, stream);
}

OPSMITH_ENTRY aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) {
  return create(enter_host("aclrtCreateStreamWithConfig"), kStream, stream);
}

OPSMITH_ENTRY aclError aclrtDestroyStream(aclrtStream stream) {
  return destroy(enter_host("aclrtDestroyStream"), kStream, stream);
}

OPSMITH_ENTRY aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return destroy(enter_host("aclrtDestroyStreamForce"), kStream, stream);
}

OPSMITH_ENTRY aclError aclrtSynchronizeStream(aclrtStream stream) {
  return enter_host("aclrtSynchronizeStream").check_stream(stream);
}

OPSMITH_ENTRY aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return enter_host("aclrtSynchronizeStreamWithTimeout").check_stream(stream);
}

// A fault that a device would not survive ends the program, so the mode never comes into play.
OPSMITH_ENTRY aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t) {
  return enter_host("aclrtSetStreamFailureMode").check_stream(stream);
}

OPSMITH_ENTRY aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  const HostCall call = enter_host("aclrtStreamQuery");
  if (const aclError error = call.check_stream(stream)) return error;
  return call.answer(status, ACL_STREAM_STATUS_COMPLETE);
}

OPSMITH_ENTRY aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  const HostCall call = enter_host("aclrtStreamWaitEvent");
  Handle awaited = {};
  if (const aclError error = look_up(call, kEvent, event, awaited)) return error;
  if (!awaited.is_captured()) return call.check_stream(stream);
  return with_handle(call, kStream, stream, [&](Handle& handle) { handle.graph = awaited.graph; });
}

OPSMITH_ENTRY aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
  const HostCall call = enter_host("aclrtLaunchHostFunc");
  if (!fn) return call.misuse(ACL_ERROR_INVALID_PARAM, "is given no function");
  return call.submit(stream, [=] {
    fn(args);
    return ACL_SUCCESS;
  });
}

OPSMITH_ENTRY aclError aclrtCreateEvent(aclrtEvent* event) {
  return create(enter_host("aclrtCreateEvent"), kEvent, event);
}

OPSMITH_ENTRY aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) {
  return create(enter_host("aclrtCreateEventWithFlag"), kEvent, event);
}

OPSMITH_ENTRY aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) {
  return create(enter_host("aclrtCreateEventExWithFlag"), kEvent, event);
}

OPSMITH_ENTRY aclError aclrtDestroyEvent(aclrtEvent event) {
  return destroy(enter_host("aclrtDestroyEvent"), kEvent, event);
}

OPSMITH_ENTRY aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return stamp(enter_host("aclrtRecordEvent"), event, stream, Clock::now());
}

OPSMITH_ENTRY aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return stamp(enter_host("aclrtResetEvent"), event, stream, std::nullopt);
}

OPSMITH_ENTRY aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  const HostCall call = enter_host("aclrtQueryEvent");
  if (const aclError error = check(call, kEvent, event)) return error;
  return call.answer(status, ACL_EVENT_STATUS_COMPLETE);
}

OPSMITH_ENTRY aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  const HostCall call = enter_host("aclrtQueryEventStatus");
  if (const aclError error = check(call, kEvent, event)) return error;
  return call.answer(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
}

OPSMITH_ENTRY aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return check(enter_host("aclrtSynchronizeEvent"), kEvent, event);
}

OPSMITH_ENTRY aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) {
  return check(enter_host("aclrtSynchronizeEventWithTimeout"), kEvent, event);
}

OPSMITH_ENTRY aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  const HostCall call = enter_host("aclrtEventElapsedTime");
  Handle start = {};
  Handle end = {};
  if (const aclError error = look_up(call, kEvent, startEvent, start)) return error;
  if (const aclError error = look_up(call, kEvent, endEvent, end)) return error;
  if (!start.recorded || !end.recorded) {
    return call.misuse(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "is given an event that was not recorded",
                       "call aclrtRecordEvent on both events first");
  }
  return call.answer(ms, std::chrono::duration<float, std::milli>(*end.recorded - *start.recorded).count());
}

OPSMITH_ENTRY aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode) {
  const HostCall call = enter_host("aclmdlRICaptureBegin");
  Handle on = {};
  if (const aclError error = look_up(call, kStream, stream, on)) return error;
  if (!stream || on.is_captured()) {
    return call.misuse(ACL_ERROR_RT_PARAM_INVALID,
                       "needs a stream of the program's own that is not being captured");
  }
  return with_handle(call, kStream, stream, [](Handle& handle) { handle.graph = std::make_shared<Graph>(); });
}

OPSMITH_ENTRY aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  const HostCall call = enter_host("aclmdlRICaptureEnd");
  Handle on = {};
  if (const aclError error = look_up(call, kStream, stream, on)) return error;
  if (!on.is_captured())
    return call.misuse(ACL_ERROR_RT_PARAM_INVALID, "is given a stream that is not being captured");
  if (const aclError error = create(call, kGraph, modelRI)) return error;
  on.graph->is_open = false;
  return with_handle(call, kGraph, *modelRI, [&](Handle& handle) { handle.graph = on.graph; });
}

OPSMITH_ENTRY aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  const HostCall call = enter_host("aclmdlRIExecuteAsync");
  Handle model = {};
  if (const aclError error = look_up(call, kGraph, modelRI, model)) return error;
  return call.submit(stream, [graph = model.graph] {
    for (const Graph::Task& task : graph->tasks) {
      if (const aclError error = task.work()) return error;
    }
    return ACL_SUCCESS;
  });
}

OPSMITH_ENTRY aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  return destroy(enter_host("aclmdlRIDestroy"), kGraph, modelRI);
}

OPSMITH_ENTRY aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t) {
  const HostCall call = enter_host("aclmdlRIDebugJsonPrint");
  Handle model = {};
  if (const aclError error = look_up(call, kGraph, modelRI, model)) return error;
  std::string tasks;
  for (const Graph::Task& task : model.graph->tasks) {
    tasks += fmt::format(R"({}{{"name": "{}"}})", tasks.empty() ? "" : ", ", task.name);
  }
  std::ofstream file(path ? path : "");
  return file << '[' << tasks << "]\n"
              << std::flush
             ? ACL_SUCCESS
             : call.refuse(ACL_ERROR_WRITE_FILE, "cannot write its file");
}

}  // namespace opsmith::ascendc
