#include "toolchain/kernel_kind.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace opsmith::toolchain {
namespace {

// Words that show which unit a kernel uses. Every vector API needs a tensor in UB, so positions suffice.
constexpr std::string_view kCubeWords =
    "Mmad MmadWithSparse LoadData LoadDataWithTranspose Fixpipe Gemm Conv2D Matmul MatmulImpl "
    "REGIST_MATMUL_OBJ __cbuf__ __ca__ __cb__ __cc__";
constexpr std::string_view kVectorWords = "VECIN VECOUT VECCALC LCM __ubuf__ ASCEND_IS_AIV REGIST_MATMUL_OBJ";
constexpr std::string_view kCubePositions = "A1 A2 B1 B2 CO1 L1 L0A L0B L0C";
constexpr std::string_view kCrossCoreWords = "SyncAll CrossCoreSetFlag CrossCoreWaitFlag";

KernelKind fixed_kind(int cube, int vector, bool mixed) {
  return {cube > 0, vector > 0, fmt::format("{}, {}, {}", cube, vector, mixed)};
}

KernelKind declared_mix(const std::vector<std::string>& specifiers) {
  auto at = std::ranges::find(specifiers, "__mix__") + 1;
  std::string ratio;
  for (int depth = 0; at != specifiers.end(); ++at) {
    depth += *at == "(" ? 1 : *at == ")" ? -1 : 0;
    if (depth == 0) break;
    ratio += *at;
  }
  ratio.erase(0, 1);
  return {!ratio.starts_with("0,"), !ratio.ends_with(",0"), ratio + ", true"};
}

bool has_any(const std::set<std::string_view>& words, std::string_view list) {
  return std::ranges::any_of(split(list, ' '), [&](std::string_view word) { return words.contains(word); });
}

KernelKind inferred_kind(const std::set<std::string_view>& words) {
  const auto mentions = [&](std::string_view list) { return has_any(words, list); };
  const bool cube = mentions(kCubeWords);
  // TBuf<> and LocalMemAllocator<> are in UB by default.
  const bool vector = mentions(kVectorWords) || !cube;
  return cube && vector ? fixed_kind(1, 2, true) : fixed_kind(cube, vector, mentions(kCrossCoreWords));
}

/// A position counts as the keyword of its address space: A1 or L1 alone may be a name of the user's.
std::string_view word_at(const Tokens& tokens, std::size_t at) {
  if (tokens.text(at - 1) == "::" && is_one_of(tokens.text(at - 2), "TPosition QuePosition Hardware")) {
    if (is_one_of(tokens.text(at), kCubePositions)) return "__cbuf__";
    if (tokens.text(at) == "UB") return "__ubuf__";
  }
  const bool by_default = tokens.text(at + 1) != "<" || tokens.text(at + 2) == ">";
  return by_default && is_one_of(tokens.text(at), "TBuf LocalMemAllocator") ? "__ubuf__" : tokens.text(at);
}

/// What a declaration at namespace scope defines. A member's definition counts as its class's.
std::string_view defined_name(const Tokens& tokens, std::size_t begin, std::size_t end) {
  std::string_view name;
  int angles = 0;
  for (std::size_t i = begin; i < end; i = tokens.skip(i)) {
    const std::string_view text = tokens.text(i);
    angles += text == "<" ? 1 : text == ">" && angles > 0 ? -1 : 0;
    if (angles > 0 || text == "final") continue;
    if (is_one_of(text, "{ = :") || (text == "(" && !tokens.text(i - 1).starts_with("__"))) break;
    const bool is_member = tokens.text(i - 1) == "::" && tokens.text(i + 1) == "(";
    if (tokens[i].is_word() && !is_member) name = text;
  }
  return name;
}

}  // namespace

Mentions::Mentions(const Unit& unit) {
  for (const SourceFile& file : unit.files) {
    add_declarations(file.tokens.code);
    for (const auto& [name, tokens] : file.tokens.directives) {
      if (name == "define") add(tokens.text(0), tokens, 1, tokens.size());
    }
  }
}

void Mentions::add(std::string_view name, const Tokens& tokens, std::size_t begin, std::size_t end) {
  std::set<std::string_view>& words = words_[name];
  for (std::size_t i = begin; i < end; ++i) {
    if (tokens[i].is_word()) words.insert(word_at(tokens, i));
  }
}

void Mentions::add_declarations(const Tokens& tokens) {
  for (std::size_t begin = 0, i = 0; i < tokens.size();) {
    const bool opens_scope = tokens.text(i) == "{" && (tokens.text(begin) == "namespace" ||
                                                       tokens.peek(i - 1).kind == Token::Kind::literal);
    const bool ends = is_one_of(tokens.text(i), "; { }");
    i = opens_scope ? i + 1 : tokens.skip(i);
    if (!ends) continue;
    // No function calls a kernel, so a word that is also a kernel's name means something else.
    const bool is_kernel = std::any_of(&tokens[begin], &tokens[i - 1],
                                       [](const Token& token) { return token.text == "__global__"; });
    if (!opens_scope && !is_kernel) add(defined_name(tokens, begin, i), tokens, begin, i);
    begin = i;
  }
}

std::set<std::string_view> Mentions::reached_from(const Tokens& tokens, std::size_t begin,
                                                  std::size_t end) const {
  std::set<std::string_view> reached;
  std::vector<std::string_view> pending;
  for (std::size_t i = begin; i < end; ++i) {
    if (tokens[i].is_word()) pending.push_back(word_at(tokens, i));
  }
  while (!pending.empty()) {
    const auto [word, is_new] = reached.insert(pending.back());
    pending.pop_back();
    if (const auto definition = words_.find(*word); is_new && definition != words_.end())
      pending.insert(pending.end(), definition->second.begin(), definition->second.end());
  }
  return reached;
}

std::set<std::string_view> Mentions::all() const {
  std::set<std::string_view> words;
  for (const auto& [name, own] : words_) words.insert(own.begin(), own.end());
  return words;
}

KernelKind kind_of(const DeviceFunction& kernel, const Tokens& tokens, const Mentions& mentions) {
  const std::set<std::string_view> words = mentions.reached_from(tokens, kernel.body, kernel.end);
  // A template that shows no unit of its own may be given any class to run.
  const bool is_open = (kernel.has("class") || kernel.has("typename")) && !has_any(words, kCubeWords) &&
                       !has_any(words, kVectorWords);
  KernelKind kind = kernel.has("__mix__")      ? declared_mix(kernel.specifiers)
                    : kernel.has("__vector__") ? fixed_kind(0, 1, false)
                    : kernel.has("__cube__")   ? fixed_kind(1, 0, false)
                                               : inferred_kind(is_open ? mentions.all() : words);
  if (!words.contains("KERNEL_TASK_TYPE_DEFAULT")) return kind;
  for (const std::string_view word : words) {
    if (!word.starts_with("KERNEL_TYPE_")) continue;
    kind.may_use_cube |= contains(word, "AIC");
    kind.may_use_vector |= !word.ends_with("AIC_ONLY") && !word.ends_with("AIC_1_0");
  }
  return kind;
}

}  // namespace opsmith::toolchain
