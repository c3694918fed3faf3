#include "machine/fiber.h"

#include <sys/mman.h>

#include <array>
#include <new>

#include "machine/address_space.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace opsmith::machine {
namespace {

// A device has 32 KiB, but frames are larger here, and operations run on this stack too.
constexpr std::size_t kStackBytes = 2 << 20;
constexpr std::size_t kGuardBytes = 64 << 20;

struct KeptStack {
  void deallocate(boost::context::stack_context&) const {}
};

}  // namespace

Fiber::Fiber(std::size_t core) {
  static std::array<Span, kMaxCores> stacks;
  if (stacks[core].empty()) {
    void* mapped = mmap(nullptr, kGuardBytes + kStackBytes, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    const Address start = address_of(mapped) + kGuardBytes;
    if (mapped == MAP_FAILED || mprotect(pointer_to(start), kStackBytes, PROT_READ | PROT_WRITE) != 0)
      throw std::bad_alloc();
    madvise(pointer_to(start), kStackBytes, MADV_NOHUGEPAGE);
    stacks[core] = {start, start + kStackBytes};
  }
  stack_ = stacks[core];
}

void Fiber::start(std::function<void()> body) {
#ifdef __SANITIZE_ADDRESS__
  // The last fiber's outermost frames never returned.
  ASAN_UNPOISON_MEMORY_REGION(pointer_to(stack_.end - 65536), 65536);
#endif
  boost::context::stack_context stack;
  stack.size = stack_.bytes();
  stack.sp = pointer_to(stack_.end);
  live_ = true;
  inside_ =
      boost::context::fiber(std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack),
                            KeptStack(), [this, body = std::move(body)](boost::context::fiber&& outside) {
                              outside_ = std::move(outside);
                              body();
                              live_ = false;
                              return std::move(outside_);
                            });
}

void Fiber::resume() { inside_ = std::move(inside_).resume(); }

void Fiber::suspend() { outside_ = std::move(outside_).resume(); }

}  // namespace opsmith::machine
