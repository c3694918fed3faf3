#include "execute/rules.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr RuleText rule(Severity severity, std::string_view name, std::string_view summary,
                        std::string_view when, std::string_view fix) {
  return {.name = name, .summary = summary, .when = when, .fix = fix, .severity = severity};
}

using enum Severity;

constexpr std::array kRules = {
    rule(error, "race", "Two accesses to the same bytes, one of them a write, have nothing that orders them.",
         "Two pipes of a core, two instructions of one pipe or two cores touch the same bytes with no event, "
         "barrier or flag between them, whatever the timing of this run. Also a scalar read of GM that may "
         "return a stale cache line, and a scalar write that is read before it is flushed.",
         "order the two with SetFlag and WaitFlag, a queue, PipeBarrier or a cross-core flag"),
    rule(error, "deadlock", "No pipe of any core can advance.",
         "A wait has no set, a core skips a SyncAll or a cross-core flag, a queue has no free buffer, or a "
         "core polls GM that nobody will write. The program ends here.",
         "give each wait its set on every path and on every core"),
    rule(error, "double-set", "A flag is set twice with no wait between.",
         "SetFlag repeats an event and id, in program order, before its WaitFlag. A flag is one bit, so one "
         "set is lost.",
         "wait before setting it again, or use another event id"),
    rule(error, "flag-left-set", "A kernel ends with a flag still set.",
         "A SetFlag has no WaitFlag. The flag outlives the kernel and releases a wait of the next one.",
         "wait for the flag before the kernel ends"),
    rule(error, "out-of-bounds", "An access leaves its tensor, its allocation or its memory.",
         "An instruction or a scalar access touches bytes beyond the buffer that its tensor was cut from, or "
         "GM that is not allocated.",
         "check the count, the offset and the strides, above all on the last tile and the last core"),
    rule(error, "misaligned", "An address lacks the alignment that its memory needs.",
         "An operand does not start on a multiple of 32 bytes in UB or L1, 512 in L0A or L0B, 64 in L0C, or "
         "its element's size in GM.",
         "round the offset up to the alignment; DataCopyPad moves pieces of any length"),
    rule(error, "capacity", "A kernel asks for more than a core has.",
         "Buffers do not fit in their memory, or a kernel takes more buffers or event ids than there are.",
         "use smaller tiles or fewer buffers"),
    rule(error, "uninitialized", "A value that nothing ever wrote is used.",
         "Such data is followed through copies and arithmetic, and is reported when it reaches the host or a "
         "scalar read. Computing on padding is not reported.",
         "write those bytes first, or leave them out of the copy"),
    rule(error, "lost-update", "Scalar writes of two cores share a cache line.",
         "Cores write different bytes of one 64-byte line of GM through their data caches. Each writes back "
         "the whole line, so one undoes the other.",
         "give each core whole 64-byte lines, or write through UB with DataCopyPad"),
    rule(error, "queue-misuse", "A queue or its tensors are used out of turn.",
         "A queue is used without InitBuffer, DeQue finds it empty, EnQue exceeds its depth, or a tensor is "
         "freed twice or to the wrong queue.",
         "keep to AllocTensor, EnQue, DeQue, FreeTensor, once each for a tensor"),
    rule(error, "unsupported-dtype", "The chip lacks this API for this type.",
         "The vendor's reference does not list the element type for the API on dav-2201.",
         "Cast to a type that the API takes"),
    rule(error, "invalid-argument", "An argument is outside its documented range.",
         "A count, stride, mask, mode or tensor position is not one that the API allows, or a launch has no "
         "blocks.",
         "see the API's reference for its limits"),
    rule(error, "assertion", "An assertion in a kernel failed.",
         "A kernel's assert is false, or it calls Trap. The program ends here.",
         "find out why the condition does not hold"),
    rule(error, "timeout", "The program ran out of time.",
         "It has not ended within --time-limit. The finding gives the line that each core, or the host code, "
         "had reached.",
         "look for a loop that cannot end; if the work is just large, raise --time-limit"),
    rule(error, "memory-limit", "The program used too much memory.",
         "Its resident memory, which includes the device's and that of the checks, exceeded --memory-limit.",
         "look for a size that is wrong; if it is right, raise --memory-limit"),
    rule(error, "crash", "The program was ended by a signal.",
         "Its own code followed a bad pointer, divided by zero, overflowed its stack or aborted.",
         "run it with --keep, and then in gdb"),
    rule(error, "host-access", "Host code touches device memory.",
         "A pointer from aclrtMalloc is dereferenced outside a kernel. The program ends here, as it would on "
         "a device.",
         "copy the data with aclrtMemcpy"),
    rule(error, "device-code", "Device code uses something that only the host has.",
         "Code that a kernel reaches computes in double, or uses the C math library, the heap, exceptions, "
         "files or a global that only the host sets. Constant expressions and literals such as 0.5 are fine.",
         "compute it on the host and pass it in, or use float and the vector APIs"),
    rule(error, "runtime-misuse", "Host code uses the runtime wrongly.",
         "An acl call gets a bad pointer, size or handle, or host code calls a kernel or a device function "
         "directly.",
         "check the call's arguments, and the order of the calls"),
    rule(error, "compile-error", "The program does not compile or link.",
         "The host's compiler refuses it, and not because of an API that opsmith lacks.", ""),
    rule(warning, "rounded-copy", "A DataCopy moves fewer bytes than it was asked to.",
         "Its count is not a multiple of 32 bytes, and the chip silently rounds it down.",
         "use DataCopyPad, or round the count up to 32 bytes"),
    rule(warning, "flag-overflow", "A cross-core flag may be set more often than its counter holds.",
         "More than 15 sets of one flag can be outstanding, since nothing makes the sender wait for the "
         "receiver.",
         "let the receiver answer with a flag of its own, and wait for that"),
};

}  // namespace

std::span<const RuleText> fault_rules() { return kRules; }

const RuleText& fault_rule(const std::string& name) {
  const auto* const found = std::ranges::find(kRules, name, &RuleText::name);
  if (found == kRules.end()) fail("the program's log names an unknown rule, '{}'", name);
  return *found;
}

bool can_be_suppressed(const RuleText& rule) {
  return !is_one_of(rule.name, "deadlock assertion timeout memory-limit crash host-access compile-error");
}

}  // namespace opsmith
