#include "opsmith/system.h"

#include "runtime/fractals.h"
#include "runtime/launch.h"
#include "runtime/vector_call.h"

namespace opsmith::ascendc {
namespace {

struct Workspace {
  std::uint8_t* system = nullptr;
};

}  // namespace

OPSMITH_ENTRY std::int64_t opsmith_sub_block_index() { return enter("GetSubBlockIdx").core.place().rank; }

OPSMITH_ENTRY std::int64_t opsmith_sub_block_count() {
  const std::uint8_t kind = enter("GetBlockIdx").core.place().kind;
  return current_launch().cores_per_block[kind];
}

/// The counter runs at 50 MHz.
OPSMITH_ENTRY std::int64_t opsmith_system_cycle() {
  return static_cast<std::int64_t>(enter("GetSystemCycle").core.cycles() / 36);
}

void init_soc_state(const Call& call) {
  call.state<AtomicRegister>() = {};
  call.state<MaskRegister>() = {};
  if (call.on_cube()) reset_image_registers(call);
}

OPSMITH_ENTRY void opsmith_init_soc_state() { init_soc_state(enter("InitSocState")); }

OPSMITH_ENTRY void opsmith_set_atomic(const char* name, abi::AtomicMode mode, Element element) {
  const Call call = enter(name);
  if (!call.require_type(
          element, {Element::i8, Element::i16, Element::f16, Element::bf16, Element::i32, Element::f32}))
    return;
  call.state<AtomicRegister>().set_at = call.site;
  machine::Atomic& atomic = call.state<AtomicRegister>().atomic;
  atomic = {mode == abi::AtomicMode::unchanged ? atomic.mode : static_cast<machine::Atomic::Mode>(mode),
            element};
}

OPSMITH_ENTRY void opsmith_flush_cache(std::uintptr_t address, bool entire) {
  const Call call = enter("DataCacheCleanAndInvalid");
  if (entire) return call.core.flush_cache({}, call.site);
  if (address != 0 && address < UINTPTR_MAX / 2) call.core.flush_cache({address, address + 1}, call.site);
}

OPSMITH_ENTRY void opsmith_set_system_workspace(std::uint8_t* workspace) {
  enter("SetSysWorkspace").state<Workspace>().system = workspace;
}

OPSMITH_ENTRY std::uint8_t* opsmith_system_workspace() {
  return enter("GetSysWorkSpacePtr").state<Workspace>().system;
}

}  // namespace opsmith::ascendc
