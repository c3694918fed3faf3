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

std::optional<Complaint> complaint_about(std::string_view symbol) {
  if (symbol == "opsmith_uses_double")
    return {{"device code computes in double, which the chip lacks",
             "use float, or compute it on the host and pass it in"}};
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

/// A library that the linker has just made. What lies outside it reads as zeros.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : bytes_(read_source(path)), header_(at<Elf64_Ehdr>(0)) {}

  /// Calls `visit(symbol, address)` for each use, in code, of a symbol that it does not define.
  template <typename Visit>
  void for_each_import(const Visit& visit) const {
    for (std::size_t i = 0; i < header_.e_shnum; ++i) {
      const Elf64_Shdr uses = section(i);
      if (uses.sh_type != SHT_RELA || (section(uses.sh_info).sh_flags & SHF_EXECINSTR) == 0) continue;
      const Elf64_Shdr symbols = section(uses.sh_link);
      for (std::size_t offset = 0; offset < uses.sh_size; offset += sizeof(Elf64_Rela)) {
        const auto use = at<Elf64_Rela>(uses.sh_offset + offset);
        const auto symbol = at<Elf64_Sym>(symbols.sh_offset + ELF64_R_SYM(use.r_info) * sizeof(Elf64_Sym));
        const std::size_t name = section(symbols.sh_link).sh_offset + symbol.st_name;
        if (symbol.st_shndx == SHN_UNDEF && name < bytes_.size()) visit(&bytes_[name], use.r_offset);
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

  std::string bytes_;
  Elf64_Ehdr header_;
};

}  // namespace

std::vector<Complaint> host_only_uses(const Program& program) {
  std::map<CodeAddress, Complaint> uses;
  std::set<CodeAddress> addresses;
  for (const std::filesystem::path& library : program.device_libraries) {
    ElfFile(library).for_each_import([&](std::string_view symbol, std::uint64_t address) {
      if (symbol.starts_with("__tsan") || symbol.starts_with("__sanitizer")) return;
      if (const std::optional<Complaint> complaint = complaint_about(symbol))
        uses[*addresses.insert({library, address}).first] = *complaint;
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
