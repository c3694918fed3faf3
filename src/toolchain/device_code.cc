#include "toolchain/device_code.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>
#include <optional>

#include "base/text.h"
#include "toolchain/sources.h"

namespace opsmith::toolchain {
namespace {

// The scalar unit has a square root and an absolute value, so those are not here.
constexpr std::string_view kMathFunctions =
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fmod hypot lgamma "
    "log "
    "log10 log1p log2 pow remainder sin sincos sinh tan tanh tgamma";
constexpr const char* kUseVectorApis = "use the vector APIs, or compute it on the host and pass it in";

/// A use, in code, of a symbol.
struct Reference {
  std::string_view from_section;
  std::uint64_t address;
  std::string_view symbol;
  std::string_view to_section;  ///< Empty if the file does not define the symbol.
};

std::optional<Complaint> complaint_about(const Reference& use) {
  if (use.to_section == kUnsetSection)
    return {{"device code uses a global whose initialiser runs only on the host",
             "make it constexpr, or a local, or pass it in"}};
  const std::string_view symbol = use.symbol;
  if (!use.to_section.empty() || symbol.starts_with("__tsan") || symbol.starts_with("__sanitizer"))
    return std::nullopt;
  if (symbol == "opsmith_uses_double")
    return {{"device code computes in double, which the chip lacks",
             "use float, or compute it on the host and pass it in"}};
  if (symbol == "opsmith_uses_host_global")
    return {{"device code uses a global that host code sets, which a core does not see",
             "pass it to the kernel"}};
  if (is_one_of(symbol, "opsmith_uses_new malloc calloc realloc aligned_alloc posix_memalign") ||
      symbol.starts_with("_Znw") || symbol.starts_with("_Zna"))
    return {
        {"device code allocates on the heap, which a core lacks", "use a TBuf, or an array of fixed size"}};
  if (is_one_of(symbol, "__cxa_throw __cxa_rethrow"))
    return {{"device code throws an exception", "return a status, or use ascendc_assert"}};
  if (is_one_of(symbol, "fopen fopen64 fread fwrite fprintf open open64 read write _ZSt4cout _ZSt4cerr"))
    return {{"device code uses a file or a stream", "use AscendC::printf, or pass the data through GM"}};
  if (is_one_of(symbol, kMathFunctions) ||
      (symbol.ends_with('f') && is_one_of(symbol.substr(0, symbol.size() - 1), kMathFunctions)))
    return {{fmt::format("device code calls {} of the C math library, which a core lacks", symbol),
             kUseVectorApis}};
  return std::nullopt;
}

/// What the compiler or the linker has just made. What lies outside it reads as zeros.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : bytes_(read_source(path)), header_(at<Elf64_Ehdr>(0)) {}

  template <typename Visit>
  void for_each_reference(const Visit& visit) const {
    for (std::size_t i = 0; i < header_.e_shnum; ++i) {
      const Elf64_Shdr uses = section(i);
      if (uses.sh_type != SHT_RELA || (section(uses.sh_info).sh_flags & SHF_EXECINSTR) == 0) continue;
      const Elf64_Shdr symbols = section(uses.sh_link);
      for (std::size_t offset = 0; offset < uses.sh_size; offset += sizeof(Elf64_Rela)) {
        const auto use = at<Elf64_Rela>(uses.sh_offset + offset);
        const auto symbol = at<Elf64_Sym>(symbols.sh_offset + ELF64_R_SYM(use.r_info) * sizeof(Elf64_Sym));
        visit(Reference{section_name(uses.sh_info), use.r_offset, text(symbols.sh_link, symbol.st_name),
                        symbol.st_shndx < header_.e_shnum ? section_name(symbol.st_shndx) : "*"});
      }
    }
  }

 private:
  template <typename T>
  [[nodiscard]] T at(std::size_t offset) const {
    T value = {};
    if (offset <= bytes_.size() && sizeof value <= bytes_.size() - offset)
      std::memcpy(&value, &bytes_[offset], sizeof value);
    return value;
  }

  [[nodiscard]] Elf64_Shdr section(std::size_t index) const {
    return at<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr));
  }

  [[nodiscard]] std::string_view text(std::size_t table, std::size_t offset) const {
    offset += section(table).sh_offset;
    return offset < bytes_.size() ? &bytes_[offset] : "";
  }

  [[nodiscard]] std::string_view section_name(std::size_t index) const {
    return text(header_.e_shstrndx, section(index).sh_name);
  }

  std::string bytes_;
  Elf64_Ehdr header_;
};

}  // namespace

std::set<std::string> sections_set_at_startup(const std::string& object) {
  std::set<std::string> sections;
  ElfFile(object).for_each_reference([&](const Reference& use) {
    if (!contains_one_of(use.from_section, ".text.startup _GLOBAL__sub_I __static_initialization_and"))
      return;
    // A constant of which only some members are known is in .data. A function's statics set themselves.
    const std::string_view to = use.to_section;
    if ((to.starts_with(".bss.") || to.starts_with(".data._ZL") || to.starts_with(".data._ZN")) &&
        !contains_one_of(to, "._ZZ ._ZGVZ"))
      sections.emplace(to);
  });
  return sections;
}

std::vector<Complaint> host_only_uses(const Program& program) {
  std::map<CodeAddress, Complaint> uses;
  std::set<CodeAddress> addresses;
  for (const std::filesystem::path& library : program.device_libraries) {
    ElfFile(library).for_each_reference([&](const Reference& use) {
      if (const std::optional<Complaint> complaint = complaint_about(use))
        uses[*addresses.insert({library, use.address}).first] = *complaint;
    });
  }
  std::vector<Complaint> complaints;
  std::set<std::string> located;
  for (const auto& [address, lines] : find_lines(addresses, program.user_files)) {
    complaints.push_back({uses[address].text, uses[address].note, lines});
    located.insert(uses[address].text);
  }
  // The standard library's functions that were not inlined have no line of the user's.
  for (const auto& [address, use] : uses) {
    if (located.insert(use.text).second)
      complaints.push_back({use.text + ", through the standard library", use.note});
  }
  return complaints;
}

}  // namespace opsmith::toolchain
