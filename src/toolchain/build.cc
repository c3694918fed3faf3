#include "toolchain/build.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "toolchain/cache.h"
#include "toolchain/compiler.h"
#include "toolchain/device_code.h"

namespace opsmith::toolchain {
namespace {

namespace fs = std::filesystem;

// Parsing these takes most of a small program's compilation, so they are precompiled with ours.
constexpr std::string_view kCommonHeaders =
    "algorithm cmath cstdio cstdlib cstring fstream iomanip iostream iterator sstream string vector";

// Part of each key. Change it with any step below that no key shows.
constexpr const char* kRecipe = "3";

constexpr const char* kDeviceExports = "{ global: _Z13opsmith_entry*; _Z17opsmith_task_type*; local: *; };";

/// The files in a rule for make, as a compiler writes it.
Words prerequisites(const std::string& rule) {
  Words files(1);
  for (std::size_t i = rule.find(": ") + 1; i < rule.size(); ++i) {
    const bool escapes = (rule[i] == '\\' && contains(" #", rule.substr(i + 1, 1))) || rule[i] == '$';
    if (escapes) {
      files.back() += rule[++i];
    } else if (rule[i] == ' ' || rule[i] == '\n' || rule.substr(i, 2) == "\\\n") {
      files.emplace_back();
    } else {
      files.back() += rule[i];
    }
  }
  std::erase(files, "");
  return files;
}

/// Constructors of globals belong to the host. Without them nothing keeps host code in a device library.
void drop_constructors(const fs::path& object) {
  Words command = {"objcopy", "--remove-section=.init_array*", "--remove-section=.fini_array*", object};
  for (const std::string& section : sections_set_at_startup(object))
    command.push_back(fmt::format("--rename-section={}={}", section, kUnsetSection));
  const ToolResult result = run_tool(command);
  if (!result.succeeded) fail("objcopy failed: {}", trim(result.output));
}

/// There are few different preludes, so that one which is precompiled serves many programs.
std::string prelude_for(const Unit& unit, const RewrittenUnit& rewritten) {
  const auto includes = [&](std::string_view names) {
    return std::ranges::any_of(unit.other_includes,
                               [&](const std::string& name) { return is_one_of(name, names); });
  };
  if (!rewritten.has_device_functions && !rewritten.has_launches && !includes("kernel_operator.h")) return "";
  bool configures_headers = false;
  for (const SourceFile& file : unit.files) {
    for (const auto& [name, tokens] : file.tokens.directives)
      configures_headers |= name == "define" && is_one_of(tokens.text(0), "NDEBUG ASCENDC_DUMP ASSERT");
  }
  std::string prelude = includes("kernel_operator.h") && !configures_headers
                            ? "#include <kernel_operator.h>\n"
                            : "#include <opsmith/keywords.h>\n";
  // Device code takes sqrt and abs for granted.
  prelude += "#include <math.h>\n#include <stdlib.h>\n";
  if (!includes("algorithm fstream iostream sstream string vector")) return prelude;
  for (const std::string_view name : split(kCommonHeaders, ' '))
    prelude += fmt::format("#include <{}>\n", name);
  return prelude;
}

/// One pass over one unit.
struct Job {
  Pass pass;
  std::vector<RewrittenFile> files;
  std::string prelude;  ///< What comes before the source, and is worth precompiling.
  Words folders;
  fs::path object;
};

class Builder {
 public:
  explicit Builder(const BuildRequest& request)
      : request_(request), compiler_(find_compiler(request.compiler, cache_)) {
    Words headers;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(headers_)) {
      if (entry.is_regular_file())
        headers.push_back(entry.path().lexically_relative(headers_).string() + read_source(entry.path()));
    }
    std::ranges::sort(headers);
    headers_hash_ = hash_of(headers);
    add_definitions();
  }

  Program run() {
    Words folders;
    for (const std::string& folder : request_.include_folders) folders.push_back(fs::absolute(folder));
    std::deque<Unit> units;
    RewriteOptions options = {.debuggable = request_.debuggable};
    for (const std::string& source : request_.sources)
      options.launched_by_name.merge(named_launches(units.emplace_back(read_unit(source, folders))));
    for (std::size_t i = 0; i < units.size(); ++i) add_jobs(units[i], rewrite(units[i], i, options), folders);
    std::erase_if(jobs_, [&](const Job& job) { return !is_needed_[static_cast<std::size_t>(job.pass)]; });
    parallel_for(jobs_.size(),
                 [&](std::size_t i, std::size_t /*worker*/) { jobs_[i].object = compile(jobs_[i]); });
    const fs::path folder = link();
    cache_.trim();
    Program program = {folder / "program", {}, user_files_};
    for (const Pass pass : {Pass::cube, Pass::vector}) {
      if (!objects_of(pass).empty()) program.device_libraries.push_back(folder / library_name(pass));
    }
    return program;
  }

 private:
  static std::string library_name(Pass pass) { return fmt::format("libopsmith_{}.so", name_of(pass)); }

  /// Most come after the prelude, where they cannot spoil it or clash with its names.
  void add_definitions() {
    std::map<std::string, std::string> values;
    for (const std::string& definition : request_.definitions) {
      const std::size_t equals = definition.find('=');
      values[definition.substr(0, equals)] =
          equals == std::string::npos ? "1" : definition.substr(equals + 1);
    }
    for (const auto& [name, value] : values) {
      if (name.starts_with('_') || name.starts_with("ASCENDC_") || name == "NDEBUG") {
        early_definitions_.push_back(fmt::format("-D{}={}", name, value));
      } else {
        late_definitions_ += fmt::format("#define {} {}\n", name, value);
      }
    }
  }

  void add_jobs(const Unit& unit, RewrittenUnit rewritten, Words folders) {
    for (const SourceFile& file : unit.files) user_files_.insert(file.path);
    folders.push_back(fs::path(unit.files[0].path).parent_path());

    const std::string prelude = prelude_for(unit, rewritten);
    // Its functions are for the kernels of other sources.
    const bool is_device_library =
        rewritten.has_device_functions && std::ranges::count(rewritten.has_kernels, true) == 0;
    for (const Pass pass : {Pass::vector, Pass::host, Pass::cube}) {
      const auto index = static_cast<std::size_t>(pass);
      if (pass != Pass::host && !rewritten.has_kernels[index] && !is_device_library) continue;
      is_needed_[index] |= pass == Pass::host || rewritten.has_kernels[index];
      rewritten.passes[index][0].text.insert(0, "#line 1 \"<command line>\"\n" + late_definitions_);
      jobs_.push_back({pass, std::move(rewritten.passes[index]), prelude, folders});
    }
  }

  [[nodiscard]] Words options_for(Pass pass) const {
    return compile_options(compiler_, pass, request_.debuggable) + early_definitions_;
  }

  std::string drive(const Words& arguments) const {
    ToolResult result = run_tool(compiler_.command + arguments);
    if (!result.succeeded) throw BuildFailure{std::move(result.output), user_files_};
    return std::move(result.output);
  }

  /// What a compilation in `folder` read that no key covers.
  [[nodiscard]] Words other_inputs(const fs::path& folder) const {
    Words inputs = prerequisites(read_source(folder / "rule"));
    std::erase_if(inputs, [&](const std::string& input) {
      return input.starts_with(folder.parent_path().string() + "/") || input.starts_with(headers_.string());
    });
    fs::remove(folder / "rule");
    return inputs;
  }

  /// Returns the options that use it, and adds what it read to `inputs`.
  Words precompile(const Job& job, Words& inputs) const {
    // A precompiled header remembers where its source is, so that needs a lasting place of its own.
    const fs::path header = cache_.get({"prelude", job.prelude}, [&](const fs::path& folder) {
      write_file(folder / "prelude.h", job.prelude);
      return Words();
    }) / "prelude.h";
    const Words options = options_for(job.pass) + Words{"-isystem", headers_};
    const auto make = [&](const fs::path& folder) {
      const Words extra = compiler_.is_clang
                              ? Words{"-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"}
                              : Words();
      drive(options + extra +
            Words{"-MD", "-MF", folder / "rule", "-x", "c++-header", header, "-o", folder / "prelude.h.gch"});
      fs::copy_file(header, folder / "prelude.h");
      const Words read = other_inputs(folder);
      write_file(folder / "inputs", join(read, "\n"));
      return read;
    };
    const fs::path folder =
        cache_.get(options + Words{kRecipe, compiler_.identity, headers_hash_, header}, make);
    const std::string read = read_source(folder / "inputs");
    for (const std::string_view input : split(read, '\n')) inputs.emplace_back(input);
    return compiler_.is_clang ? Words{"-include-pch", folder / "prelude.h.gch"}
                              : Words{"-include", folder / "prelude.h"};
  }

  /// The options to use in place of `prelude`, if the vendor's compiler may well accept what failed.
  [[nodiscard]] Words remedy(const BuildFailure& failure, Words prelude) const {
    if (prelude.empty()) return prelude;
    // The prelude may have brought a name that the program uses for something else.
    const bool narrows_pointer = compiler_.is_clang && contains(failure.output, "loses information");
    if (narrows_pointer || (contains(failure.output, "/include/") &&
                            contains_one_of(failure.output, "ambiguous redefinition redeclar conflict")))
      prelude = {"-include", headers_ / "opsmith/keywords.h", "-include", "stdlib.h"};
    return narrows_pointer ? prelude + Words{"-include", "math.h", "-fms-extensions"} : prelude;
  }

  [[nodiscard]] fs::path compile(const Job& job) const {
    Words options = options_for(job.pass);
    for (const std::string& folder : job.folders)
      options.push_back((&folder == &job.folders.back() ? "-iquote" : "-I") + folder);
    CacheKey key = options + Words{kRecipe, compiler_.identity, headers_hash_, job.prelude};
    for (const RewrittenFile& file : job.files) key.push_back(file.text);

    const auto make = [&](const fs::path& folder) {
      for (const auto& [name, text] : job.files) write_file(folder / name, text);
      const Words command =
          options +
          Words{"-isystem", headers_,         "-MD", "-MF", folder / "rule", "-c", folder / job.files[0].name,
                "-o",       folder / "unit.o"};
      Words inputs;
      Words prelude = job.prelude.empty() ? Words() : precompile(job, inputs);
      std::string warnings;
      try {
        warnings = drive(command + prelude);
      } catch (const BuildFailure& failure) {
        const Words second_try = remedy(failure, prelude);
        if (second_try == prelude) throw;
        prelude = second_try;
        warnings = drive(command + prelude);
      }
      // Optimising g++ lets a function that forgets its result run on into the next.
      if (contains(warnings, "[-Wreturn-type]")) drive(command + prelude + Words{"-O0"});
      if (job.pass != Pass::host) drop_constructors(folder / "unit.o");
      for (const RewrittenFile& file : job.files) fs::remove(folder / file.name);
      return inputs + other_inputs(folder);
    };
    return cache_.get(key, make) / "unit.o";
  }

  [[nodiscard]] Words objects_of(Pass pass) const {
    Words objects;
    for (const Job& job : jobs_) {
      if (job.pass == pass) objects.push_back(job.object);
    }
    return objects;
  }

  /// Each kind of core gets a library that exports only its kernels, so that no two passes share a function.
  void link_device(Pass pass, const fs::path& folder) const {
    // Away from 0, where the line tables put the functions that were dropped.
    drive(objects_of(pass) +
          Words{"-shared", "-nostdlib", "-fuse-ld=bfd",
                "-Wl,--gc-sections,--emit-relocs,-Ttext-segment=0x10000000",
                "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,-soname=" + library_name(pass), "-Xlinker",
                "--version-script=" + (folder / "exports").string(), "-lgcc", "-o",
                folder / library_name(pass)});
  }

  [[nodiscard]] fs::path link() const {
    const fs::path runtime = support_folder() / "libopsmith_ascendc.so";
    CacheKey key = {kRecipe, compiler_.identity, stamp_of(runtime)};
    for (const Job& job : jobs_) key.push_back(job.object);
    return cache_.get(key, [&](const fs::path& folder) {
      write_file(folder / "exports", kDeviceExports);
      // A runtime that was built with sanitizers needs their libraries to come first.
      Words command = Words{"-Wl,--no-as-needed,--no-allow-shlib-undefined"} +
                      Words{OPSMITH_SANITIZER_LIBRARIES} + objects_of(Pass::host);
      for (const Pass pass : {Pass::cube, Pass::vector}) {
        if (objects_of(pass).empty()) continue;
        link_device(pass, folder);
        command.push_back(folder / library_name(pass));
      }
      if (!find_program("ld.gold").empty()) command.emplace_back("-fuse-ld=gold");
      drive(command + Words{runtime, "-pthread", "-Wl,-rpath,$ORIGIN", "-Xlinker", "-rpath", "-Xlinker",
                            runtime.parent_path(), "-o", folder / "program"});
      fs::remove(folder / "exports");
      return Words();
    });
  }

  const BuildRequest& request_;
  Cache cache_;
  Compiler compiler_;
  fs::path headers_ = support_folder() / "include";
  std::string headers_hash_;
  Words early_definitions_;
  std::string late_definitions_;
  std::vector<Job> jobs_;
  decltype(RewrittenUnit::has_kernels) is_needed_ = {};  ///< By pass.
  std::set<std::string> user_files_;
};

}  // namespace

Program build(const BuildRequest& request) { return Builder(request).run(); }

fs::path support_folder() {
  fs::path folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/opsmith";
  if (!fs::exists(folder / "include"))
    fail("{} is missing; it has to stay beside the folder that holds opsmith", folder.string());
  return folder;
}

}  // namespace opsmith::toolchain
