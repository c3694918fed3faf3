#include "toolchain/compiler.h"

#include "base/error.h"
#include "base/number.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "toolchain/cache.h"

namespace opsmith::toolchain {
namespace {

constexpr int kOldestGcc = 11;
constexpr int kOldestClang = 15;

// The vendor's compiler is a clang, so clang comes first: it accepts more of what that one accepts.
constexpr std::string_view kCandidates =
    "clang++-21 clang++-20 clang++-19 clang++ g++ g++-14 g++-13 g++-12 g++-11 c++";

Words words_of(std::string_view text) {
  Words words;
  for (const std::string_view word : split(text, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

int macro_value(const std::string& macros, const std::string& name) {
  const std::size_t at = macros.find("#define " + name + " ");
  if (at == std::string::npos) return 0;
  return parse_count(split(macros.substr(at + name.size() + 9, 8), '\n')[0], 0);
}

Compiler examine(const std::string& name, const Cache& cache) {
  Compiler compiler = {.command = find_program(name).empty() ? words_of(name) : Words{name}};
  if (compiler.command.empty() || find_program(compiler.command[0]).empty())
    fail("the compiler '{}' was not found", name);
  for (const std::string& word : compiler.command) compiler.identity += word + stamp_of(find_program(word));
  const auto probe = [&](const std::filesystem::path& folder) {
    const ToolResult result =
        run_tool(compiler.command + words_of("-x c++ -E -dM -include cstddef /dev/null"));
    if (!result.succeeded) fail("'{}' does not compile C++: {}", name, shorten(trim(result.output), 300));
    write_file(folder / "macros", result.output);
    return Words();
  };
  const std::string macros = read_source(cache.get({"compiler", compiler.identity}, probe) / "macros");
  const int clang = macro_value(macros, "__clang_major__");
  compiler.is_clang = clang > 0;
  compiler.version = compiler.is_clang ? clang : macro_value(macros, "__GNUC__");
  if (compiler.version < (compiler.is_clang ? kOldestClang : kOldestGcc))
    fail("'{}' is not g++ {} or clang++ {} or later", name, kOldestGcc, kOldestClang);
  // The compiler's own search reads these.
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    compiler.identity += fmt::format(" {}", std::getenv(variable) ? std::getenv(variable) : "");
  return compiler;
}

std::string half_options([[maybe_unused]] const Compiler& compiler) {
  std::string options;
#ifdef __x86_64__
  // Without it each conversion of a half is a slow library call.
  if (__builtin_cpu_supports("avx2")) options += " -mf16c";
  // Each operation rounds to half. Older compilers do so anyway, or get our class.
  if (compiler.version >= (compiler.is_clang ? 16 : 12)) options += " -fexcess-precision=16";
#endif
  return options;
}

}  // namespace

Compiler find_compiler(const std::string& name, const Cache& cache) {
  if (!name.empty()) return examine(name, cache);
  if (const char* chosen = std::getenv("CXX"); chosen && *chosen) return examine(chosen, cache);
  for (const std::string& candidate : words_of(kCandidates)) {
    try {
      return examine(candidate, cache);
    } catch (const Error&) {
      continue;
    }
  }
  fail("found no g++ {} or clang++ {} or later; install one, or name it with --compiler", kOldestGcc,
       kOldestClang);
}

Words compile_options(const Compiler& compiler, Pass pass, bool debuggable) {
  // A finding's line comes from a return address, so each call has to stay a call of its own.
  std::string options =
      "-std=gnu++17 -pipe -fPIC -pthread -gdwarf-4 -fno-optimize-sibling-calls -ffp-contract=off "
      "-fno-strict-aliasing -fno-stack-protector -U_FORTIFY_SOURCE -fdiagnostics-color=never";
  options += half_options(compiler);
  options += debuggable ? " -O0 -g2" : " -O1 -g1";
  // Leniency towards what the vendor's compiler accepts.
  options += compiler.is_clang
                 ? " -Wno-everything -Wno-missing-template-arg-list-after-template-kw -fno-strict-return "
                   "-fno-finite-loops -ferror-limit=20 -fno-caret-diagnostics -fno-spell-checking "
                   "-mllvm -enable-tail-merge=false"
                 : " -fpermissive -Wno-narrowing -fno-finite-loops -fmax-errors=20 "
                   "-fno-diagnostics-show-caret";
  if (pass == Pass::host) return words_of(options + " -D__NPU_HOST__");

  options +=
      " -D__NPU_DEVICE__ -D__NPU_ARCH__=2201 -D__CCE_AICORE__=220 -D__CCE_IS_AICORE__=1 -D__DAV_C220__ "
      "-fno-semantic-interposition -ffunction-sections -fdata-sections -fno-plt -fno-math-errno "
      "-fno-threadsafe-statics "
      "-fsanitize=thread -fsanitize-coverage=trace-pc -U__SANITIZE_THREAD__ -fno-builtin-malloc "
      "-fno-builtin-calloc -fno-builtin-free -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset";
  options += pass == Pass::cube ? " -D__DAV_C220_CUBE__ -D__DAV_CUBE__" : " -D__DAV_C220_VEC__ -D__DAV_VEC__";
  options += compiler.is_clang
                 ? " -fno-sanitize-thread-func-entry-exit -mllvm -tsan-distinguish-volatile "
                   "-mllvm -tsan-instrument-read-before-write -mllvm -simplifycfg-sink-common=false "
                   "-mllvm -simplifycfg-hoist-common=false"
                 : " --param tsan-instrument-func-entry-exit=0 --param tsan-distinguish-volatile=1 "
                   "-fno-allocation-dce -fno-gnu-unique";
  return words_of(options);
}

}  // namespace opsmith::toolchain
