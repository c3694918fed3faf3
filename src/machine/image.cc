#include "machine/image.h"

#include <link.h>

#include <array>
#include <span>

namespace opsmith::machine {

Allocation& image_allocation() {
  constexpr Address kEnd = UINTPTR_MAX / 2;
  static Allocation all = {{0, kEnd}, kEnd, kEnd};
  return all;
}

bool in_device_image(Span span) {
  // A loop may take turns among constants, variables and built-in variables.
  thread_local std::array<Span, 4> known;
  thread_local std::size_t found = 0;
  for (const Span segment : known) {
    if (segment.covers(span) && !segment.empty()) return true;
  }
  const auto search = [](dl_phdr_info* library, std::size_t, void* wanted) {
    for (const auto& header :
         std::span(library->dlpi_phdr, *library->dlpi_name == 0 ? 0 : library->dlpi_phnum)) {
      const bool is_local = header.p_type == PT_TLS && library->dlpi_tls_data;
      const Address start =
          is_local ? address_of(library->dlpi_tls_data) : library->dlpi_addr + header.p_vaddr;
      const Span segment = {start, start + header.p_memsz};
      if ((header.p_type == PT_LOAD || is_local) && segment.covers(*static_cast<Span*>(wanted))) {
        known[found++ % known.size()] = segment;
        return 1;
      }
    }
    return 0;
  };
  return dl_iterate_phdr(search, &span) != 0;
}

}  // namespace opsmith::machine
