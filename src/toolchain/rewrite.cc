// A kernel becomes a stub in the host pass, which finds the device passes' versions of it by a key. The
// macros that this file writes are in the dialect's opsmith/launch.h.

#include "toolchain/rewrite.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "toolchain/edits.h"
#include "toolchain/kernel_kind.h"
#include "toolchain/statements.h"
#include "toolchain/variables.h"

namespace opsmith::toolchain {
namespace {

// With C linkage a kernel of such a name would clash with the C library's function.
constexpr std::string_view kLibraryNames =
    "abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh div erf erfc exp exp2 expm1 fabs "
    "floor fma fmax fmin fmod gamma hypot index isinf isnan ldexp lgamma log log10 log1p log2 logb nextafter "
    "pow rand random remainder rint round select sin sinh sqrt tan tanh trunc read write open close link "
    "sync "
    "pipe time clock signal remove rename memcpy memmove memset";

using AllEdits = std::array<Edits, kPasses.size()>;

Edits& edits_of(AllEdits& edits, Pass pass) { return edits[static_cast<std::size_t>(pass)]; }

/// The first token of a name that a macro may paste together.
std::size_t start_of_name(const Tokens& tokens, std::size_t last) {
  while (last >= 2 && tokens.text(last - 1) == "##") last -= 2;
  return last;
}

bool is_inside(const ArrayDeclaration& array, const std::vector<DeviceFunction>& functions) {
  return std::ranges::any_of(
      functions, [&](const DeviceFunction& each) { return each.body < array.start && array.end < each.end; });
}

bool mentions_word(const Tokens& tokens, std::size_t begin, std::size_t end, std::string_view word) {
  return std::any_of(tokens.data() + begin, tokens.data() + end,
                     [&](const Token& each) { return each.text == word; });
}

class Rewriter {
 public:
  Rewriter(const Unit& unit, std::size_t number, const RewriteOptions& options)
      : unit_(unit),
        number_(number),
        options_(options),
        macros_(plain_macros(unit)),
        mentions_(unit),
        variables_(variables_of(unit, macros_)) {}

  RewrittenUnit run() {
    for (const SourceFile& file : unit_.files) {
      collect_shared_arrays(file.tokens.code);
      for (const auto& [name, tokens] : file.tokens.directives) {
        if (name == "define")
          defined_[tokens.text(0)] |= mentions_word(tokens, 0, tokens.size(), "__global__");
      }
    }
    for (std::size_t i = 0; i < unit_.files.size(); ++i) {
      const SourceFile& file = unit_.files[i];
      edits_ = {};
      redirect_includes(file);
      for (const Tokens* tokens : file.streams()) rewrite_stream(*tokens, tokens != &file.tokens.code);
      for (std::size_t pass = 0; pass < kPasses.size(); ++pass) {
        result_.passes[pass].push_back(
            {copy_name(i),
             fmt::format("#line 1 {}\n{}\n", string_literal(file.path), edits_[pass].apply(file.text))});
      }
    }
    for (const std::string& kernel : named_launches(unit_)) {
      for (std::vector<RewrittenFile>& files : result_.passes)
        files.push_back(
            {fmt::format("aclrtlaunch_{}.h", kernel),
             fmt::format(
                 "#pragma once\n#include <opsmith/named_launch.h>\nOPSMITH_DECLARE_NAMED_LAUNCH({})\n",
                 kernel)});
    }
    return std::move(result_);
  }

 private:
  static std::string copy_name(std::size_t file) {
    return fmt::format("opsmith-{}.{}", file, file ? "h" : "cc");
  }

  void replace_everywhere(const Token& token, const std::string& text) {
    for (Edits& edits : edits_) edits.replace(token, text);
  }

  /// The compiler reports it, and so only if the code is not in a branch that it skips.
  void refuse(const Token& brace, std::string_view what) {
    for (Edits& edits : edits_)
      edits.append(brace, fmt::format(" static_assert(false, \"{} is not supported yet\");", what));
  }

  /// Left as they are, they would run on the host.
  void refuse_unread_kernels(const Tokens& tokens, const std::vector<DeviceFunction>& functions,
                             bool is_macro) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens.text(i) != "__global__" || (is_macro && i == 0)) continue;
      edits_of(edits_, Pass::host).replace(tokens[i], "");
      std::size_t body = i;
      while (body < tokens.size() && !is_one_of(tokens.text(body), "; {")) body = tokens.skip(body);
      if (tokens.text(body) == "{" && std::ranges::count(functions, body, &DeviceFunction::body) == 0)
        refuse(tokens[body], "a kernel whose list of parameters is a macro");
    }
  }

  void redirect_includes(const SourceFile& file) {
    for (const auto& [directive, target] : file.includes) {
      const Tokens& tokens = file.tokens.directives[directive].tokens;
      for (const Token& token : tokens) replace_everywhere(token, "");
      replace_everywhere(tokens[0], string_literal(copy_name(target)));
    }
  }

  void rewrite_stream(const Tokens& tokens, bool is_macro) {
    const std::vector<DeviceFunction> functions = device_functions(tokens, macros_);
    for (const DeviceFunction& function : functions) {
      result_.has_device_functions = true;
      if (function.is_kernel() && is_one_of(tokens.text(function.name), kLibraryNames))
        drop_c_linkage(tokens, function);
      if (function.body == kNoToken) continue;
      bind_shared_arrays(tokens, function);
      mark_statements(tokens, function);
      const bool shares_body = std::ranges::count(functions, function.end, &DeviceFunction::end) > 1;
      if (function.is_kernel()) rewrite_kernel(tokens, function, shares_body);
      if (!function.is_kernel() && !shares_body) hide_from_host(tokens, function);
      const std::string_view head(tokens[function.name].text.begin(),
                                  tokens.peek(tokens.skip(function.name + 1) - 1).text.end());
      if (function.is_kernel() && contains(head, "#if"))
        refuse(tokens[function.body], "a conditional among a kernel's parameters");
      if (function.is_kernel() &&
          function.has("__mix__") + function.has("__vector__") + function.has("__cube__") > 1)
        refuse(tokens[function.body], "a conditional that chooses a kernel's kind of core");
      if (function.is_kernel() && shares_body)
        edits_of(edits_, Pass::host).restore(tokens, function.start, function.body + 1);
    }
    for (const ArrayDeclaration& array : on_chip_arrays(tokens))
      rewrite_array(tokens, array, is_macro || is_inside(array, functions));
    for (LaunchSyntax launch : launches(tokens)) {
      if (is_macro) launch.callee = std::max(launch.callee, macro_body(tokens));
      if (launch.callee < launch.open) rewrite_launch(tokens, launch);
    }
    refuse_unread_kernels(tokens, functions, is_macro);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const bool is_attribute =
          tokens.text(i) == "[" && tokens.text(i + 1) == "aicore" && is_one_of(tokens.text(i + 2), "] ,") &&
          (tokens.peek(tokens.skip(i)).is_word() || (is_macro && tokens.skip(i) == tokens.size()));
      for (std::size_t at = i; is_attribute && at < tokens.skip(i); ++at) replace_everywhere(tokens[at], " ");
      const auto macro = defined_.find(tokens.text(i));
      if (macro != defined_.end() && macro->second && tokens.text(i + 1) == "(" &&
          tokens.text(tokens.skip(i + 1)) == "{" && !(is_macro && i == 0))
        refuse(tokens[tokens.skip(i + 1)], "a kernel whose head alone is a macro");
      // With main unused, the device passes generate little of the host's code.
      if (tokens.text(i) == "main" && tokens.text(i - 1) == "int" && tokens.text(i + 1) == "(") {
        for (const Pass pass : {Pass::cube, Pass::vector})
          edits_of(edits_, pass).replace(tokens[i], "inline main$");
      }
    }
  }

  /// The statement that makes `name` refer to the array's storage on the chip.
  std::string binding(std::string_view name, const ArrayDeclaration& array) {
    if (array.is_dynamic) return fmt::format(" OPSMITH_ARRAY({}, ub, 0, 0)", name);
    return fmt::format(" OPSMITH_ARRAY({0}, {1}, {2}ul << 32 | {3}, sizeof(opsmith_type_of_{0}))", name,
                       array.memory, number_, ++arrays_);
  }

  /// Each core has its own copy of an array at namespace scope, so each function that uses one looks it up.
  void collect_shared_arrays(const Tokens& tokens) {
    const std::vector<DeviceFunction> functions = device_functions(tokens, macros_);
    for (const ArrayDeclaration& array : on_chip_arrays(tokens)) {
      if (is_inside(array, functions)) continue;
      for (const std::size_t name : array.names)
        shared_arrays_[tokens.text(name)] = binding(tokens.text(name), array);
    }
  }

  void bind_shared_arrays(const Tokens& tokens, const DeviceFunction& function) {
    for (const auto& [name, statement] : shared_arrays_) {
      if (!mentions_word(tokens, function.body, function.end, name) ||
          mentions_word(tokens, function.name, function.body, name))
        continue;
      for (Edits& edits : edits_) edits.prepend(tokens[function.body + 1], statement);
    }
  }

  void rewrite_array(const Tokens& tokens, const ArrayDeclaration& array, bool is_local) {
    for (std::size_t i = array.start; i < array.end; ++i) {
      if (is_one_of(tokens.text(i), "extern static")) replace_everywhere(tokens[i], "");
      for (std::size_t at = i; tokens.text(i) == "alignas" && at < tokens.skip(i + 1); ++at)
        replace_everywhere(tokens[at], "");
    }
    for (Edits& edits : edits_) edits.prepend(tokens[array.start], " typedef ");
    for (const std::size_t name : array.names) {
      replace_everywhere(tokens[name], fmt::format("opsmith_type_of_{}", tokens.text(name)));
      const std::string statement = is_local ? binding(tokens.text(name), array) : "";
      for (Edits& edits : edits_) edits.append(tokens[array.end], statement);
    }
  }

  void mark_statements(const Tokens& tokens, const DeviceFunction& function) {
    const std::vector<std::size_t> starts = statement_starts(tokens, function);
    variables_.own_doubles = doubles_of(tokens, function);
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (!takes_mark(tokens, function, starts[i])) continue;
      const std::size_t end = i + 1 < starts.size() ? starts[i + 1] : function.end;
      std::string_view word = host_only_word(tokens, starts[i], end);
      if (word.empty()) word = host_only_variable(tokens, starts[i], end, variables_);
      std::string mark = word.empty() ? "" : fmt::format(" OPSMITH_MARK(opsmith_uses_{}); ", word);
      // A line that only calls our inlined functions would have no instruction to stop at.
      if (options_.debuggable) mark += " __asm__(\"nop\"); ";
      for (const Pass pass : {Pass::cube, Pass::vector})
        edits_of(edits_, pass).prepend(tokens[starts[i]], mark);
    }
  }

  void drop_c_linkage(const Tokens& tokens, const DeviceFunction& kernel) {
    for (std::size_t i = kernel.start; i < kernel.name; ++i) {
      if (tokens.text(i) == "\"C\"") replace_everywhere(tokens[i], "\"C++\"");
    }
  }

  /// The host pass need not compile device code, which may use what only `__NPU_ARCH__` declares.
  void hide_from_host(const Tokens& tokens, const DeviceFunction& function) {
    // Declarations may depend on these, and host code may share a type's constructors and operators.
    for (const char* specifier : {"constexpr", "auto", "__host__", "__host_aicore__", "operator"}) {
      if (function.has(specifier)) return;
    }
    // A macro of the user's may make it a host function as well.
    const bool is_plainly_marked =
        std::any_of(&tokens[function.start], &tokens[function.name], is_device_marker);
    if (!function.has("void") || !is_plainly_marked || defined_.contains("__aicore__")) return;
    Edits& host = edits_of(edits_, Pass::host);
    host.replace(tokens[function.body], "{ opsmith_device_only();");
    host.remove(tokens, function.body + 1, function.end);
  }

  /// Branches of a conditional may give one body several heads. Their edits of it then have to agree.
  void rewrite_kernel(const Tokens& tokens, const DeviceFunction& kernel, bool shares_body) {
    KernelKind kind = kind_of(kernel, tokens, mentions_);
    if (shares_body) kind.may_use_cube = kind.may_use_vector = true;
    std::string arguments;
    std::vector<std::string> parameters;
    for (const auto& [name, type, is_pack] : kernel.parameters) {
      if (name.empty()) continue;
      arguments += fmt::format(", {}{}", name, is_pack ? "..." : "");
      parameters.push_back(fmt::format("decltype({0}){1} {0}", name, is_pack ? "..." : ""));
    }
    if (const std::string_view name = tokens.text(kernel.name);
        options_.launched_by_name.contains(std::string(name)))
      edits_of(edits_, Pass::host)
          .replace(tokens[kernel.end], fmt::format("}} OPSMITH_DEFINE_NAMED_LAUNCH({})", name));
    // Under the kernel's own name a debugger finds the body, but that would hide a namesake that it calls.
    std::string name = tokens.spell(start_of_name(tokens, kernel.name), kernel.name + 1);
    if (shares_body || mentions_word(tokens, kernel.body, kernel.end, name)) name = "opsmith_kernel";

    for (const Pass pass : kPasses) {
      Edits& edits = edits_of(edits_, pass);
      const bool runs =
          (pass == Pass::cube && kind.may_use_cube) || (pass == Pass::vector && kind.may_use_vector);
      result_.has_kernels[static_cast<std::size_t>(pass)] |= runs;
      if (runs) {
        edits.replace(tokens[kernel.body], fmt::format("{{ OPSMITH_BEGIN_KERNEL({}) {}({}) {{", number_, name,
                                                       join(parameters, ", ")));
        edits.replace(tokens[kernel.end], fmt::format("}} OPSMITH_END_KERNEL({}) }}", name));
        continue;
      }
      edits.remove(tokens, kernel.body + 1, kernel.end);
      if (pass == Pass::host) {
        edits.replace(tokens[kernel.body], fmt::format("{{ OPSMITH_KERNEL_STUB({}, ({}){})", number_,
                                                       kind.initializer, arguments));
      }
    }
  }

  void rewrite_launch(const Tokens& tokens, const LaunchSyntax& launch) {
    result_.has_launches = true;
    // Elsewhere it stays void, so that a void function can return it.
    const std::size_t last = tokens.peek(launch.close + 3).partner;
    const bool has_status = is_one_of(tokens.text(launch.callee - 1), "= (") && tokens.text(last) == ")";
    for (Edits& edits : edits_) {
      if (has_status) {
        edits.prepend(tokens[launch.callee], "(");
        edits.append(tokens[last], ", 0u)");
      }
      edits.prepend(tokens[launch.callee],
                    fmt::format(" OPSMITH_LAUNCH({}) ", tokens.spell(launch.open + 3, launch.close)));
      edits.remove(tokens, launch.open, launch.close + 3);
    }
  }

  const Unit& unit_;
  std::size_t number_;
  const RewriteOptions& options_;
  Macros macros_;
  Mentions mentions_;
  Variables variables_;
  std::map<std::string_view, std::string> shared_arrays_;
  std::size_t arrays_ = 0;
  std::map<std::string_view, bool> defined_;  ///< For each macro, whether it has `__global__` in it.
  AllEdits edits_;
  RewrittenUnit result_;
};

}  // namespace

RewrittenUnit rewrite(const Unit& unit, std::size_t number, const RewriteOptions& options) {
  return Rewriter(unit, number, options).run();
}

std::set<std::string> named_launches(const Unit& unit) {
  constexpr std::string_view kLead = "aclrtlaunch_";
  std::set<std::string> kernels;
  for (const std::string& header : unit.other_includes) {
    if (header.starts_with(kLead) && header.ends_with(".h") && !contains(header, "/"))
      kernels.insert(header.substr(kLead.size(), header.size() - kLead.size() - 2));
  }
  return kernels;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text)
    literal += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return literal + '"';
}

}  // namespace opsmith::toolchain
