// Any bytes as a profile, through every reader, rule and renderer. Only an Error may come out.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "analysis/diagnose.h"
#include "base/error.h"
#include "readers/read_profile.h"
#include "render/view.h"

namespace {

using namespace opsmith;

Profile read(const std::string& bytes) {
  if (!bytes.starts_with("SQLite format 3")) return read_profile_bytes("input", bytes);
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("opsmith-fuzz-{}", getpid());
  std::ofstream(path, std::ios::binary) << bytes;
  const std::shared_ptr<void> remover(nullptr, [&](void*) { std::filesystem::remove(path); });
  return read_profile({path});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const ChipTable chips = builtin_chips();
  try {
    const Report report = diagnose(read({data, size}), chips, {.tasks = true});
    const View view = report_view(report, std::nullopt);
    std::ostringstream out;
    write_json(view.json_head, view.json_lists, out);
    write_csv(view.csv, out);
    write_text(view.document(true), {}, out);
    write_markdown(view.document(false), out);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
