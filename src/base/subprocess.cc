#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace opsmith {

ToolResult run_tool(const std::vector<std::string>& command) {
  Channel pipe;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe.input.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipe.input.get(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const std::vector<std::string> environment = environment_with({"LC_ALL=C"});
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, c_strings(command).data(),
                                 c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}: {}", command[0], std::strerror(error));
  pipe.input.close();

  ToolResult result;
  while (pipe.output.read_some(result.output)) continue;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) fail("{} was ended by a signal: {}", command[0], strsignal(WTERMSIG(status)));
  result.succeeded = status == 0;
  return result;
}

std::string find_program(const std::string& name) {
  const auto runs = [](const std::string& path) {
    std::error_code absent;
    return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, absent);
  };
  if (contains(name, "/")) return runs(name) ? name : "";
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : split(folders ? folders : "/usr/bin:/bin", ':')) {
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (runs(path)) return path;
  }
  return "";
}

std::vector<std::string> environment_with(std::vector<std::string> settings) {
  const auto given = static_cast<std::ptrdiff_t>(settings.size());
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto replaces = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::none_of(settings.begin(), settings.begin() + given, replaces)) settings.emplace_back(*entry);
  }
  return settings;
}

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace opsmith
