#include "app/cli.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "app/output.h"
#include "base/error.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr int kCouldNotDoTheJob = 2;

struct BoundCommand {
  const Command* command;
  CLI::App* parser;
  std::vector<std::pair<std::string, CLI::Option*>> options;
};

CLI::Option* add_option(CLI::App& parser, const Option& option) {
  const bool positional = option.kind == Option::Kind::positional || option.kind == Option::Kind::positionals;
  std::vector<std::string> spellings;
  for (const std::string_view name : split(option.name, ',')) {
    if (name.size() == 1) spellings.push_back("-" + std::string(name));
    if (!is_one_of(name, "o D I")) spellings.push_back((positional ? "" : "--") + std::string(name));
  }
  const std::string help(option.help);
  if (option.kind == Option::Kind::flag)
    return parser.add_flag(join(spellings, ","), help)->disable_flag_override();
  CLI::Option* added =
      parser.add_option(join(spellings, ","), help)->type_name(std::string(option.placeholder));
  if (option.kind == Option::Kind::positionals) added->expected(1, -1)->allow_extra_args();
  if (option.kind == Option::Kind::values) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return added->required(option.required);
}

std::vector<BoundCommand> add_commands(CLI::App& program) {
  std::vector<BoundCommand> bound;
  for (const Command& command : commands()) {
    const std::vector<std::string_view> words = split(command.name, ' ');
    CLI::App* parent = words.size() > 1 ? program.get_subcommand(std::string(words[0])) : &program;
    CLI::App* parser = parent->add_subcommand(std::string(words.back()), std::string(command.summary));
    std::string footer = "Examples:";
    for (const std::string_view example : split(command.examples, '\n'))
      footer += "\n  " + std::string(example);
    parser->footer(footer);
    BoundCommand& entry = bound.emplace_back(BoundCommand{&command, parser});
    if (!command.run) continue;
    std::vector<Option> options = command.options;
    options.insert(options.end(), {kFormatOption, kOutputOption});
    for (const Option& option : options) {
      if (option.kind == Option::Kind::rest) {
        parser->footer(fmt::format("After --: {}\n\n{}", option.help, footer));
      } else {
        entry.options.emplace_back(split(option.name, ',')[0], add_option(*parser, option));
      }
    }
  }
  return bound;
}

/// CLI11 would only say that it did not expect the word.
void check_spelling(CLI::App& program, const std::vector<std::string>& words) {
  CLI::App* parser = &program;
  for (const std::string& word : words) {
    if (word == "--") return;
    std::vector<std::string> names;
    if (word.starts_with("--")) {
      const std::string name = word.substr(0, word.find('='));
      if (parser->get_option_no_throw(name)) continue;
      for (const CLI::Option* option : parser->get_options()) {
        for (const std::string& each : option->get_lnames()) names.push_back("--" + each);
      }
      fail("unknown option '{}'{} (--help lists them)", name, suggestion(name, names));
    }
    for (const CLI::App* child : parser->get_subcommands({})) names.push_back(child->get_name());
    if (names.empty() || word.starts_with('-')) continue;
    if (std::ranges::count(names, word) == 0)
      fail("unknown command '{}'{} (there are {})", word, suggestion(word, names), join(names, ", "));
    parser = parser->get_subcommand(word);
  }
}

void keep_until_exit(std::shared_ptr<const void> result) {
  static auto* const kept = new std::shared_ptr<const void>();
  *kept = std::move(result);
}

/// Takes "--" and what follows from the words of a command that passes those on.
Arguments take_rest(std::vector<std::string>& words) {
  Arguments arguments;
  const auto dashes = std::ranges::find(words, "--");
  const auto command = std::ranges::find(commands(), words.empty() ? "" : words[0], &Command::name);
  if (dashes == words.end() || command == commands().end()) return arguments;
  const auto rest = std::ranges::find(command->options, Option::Kind::rest, &Option::kind);
  if (rest == command->options.end()) return arguments;
  arguments.values[std::string(rest->name)] = {dashes + 1, words.end()};
  words.erase(dashes, words.end());
  return arguments;
}

int run_command(const BoundCommand& bound, Arguments arguments, const Console& console,
                ProgressLine& progress) {
  for (const auto& [name, option] : bound.options) {
    if (option->count() > 0) arguments.values[name] = option->results();
  }
  const Console aside = {console.err, console.err, console.err_terminal};
  const Destination destination(arguments, bound.command->lends_output ? aside : console);
  return bound.command->run(
      arguments, {.show =
                      [&](const View& view) {
                        progress.clear();
                        destination.write(view);
                      },
                  .warn =
                      [&](const std::string& warning) {
                        progress.clear();
                        console.err << "opsmith: warning: " << printable(warning) << '\n';
                      },
                  .progress = [&](std::uint64_t done, std::uint64_t total) { progress.update(done, total); },
                  .discard = keep_until_exit});
}

Terminal terminal_of(int descriptor) {
  Terminal terminal;
  winsize size = {};
  if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    terminal.columns = std::clamp<std::size_t>(size.ws_col, 100, 160);
  const char* term = std::getenv("TERM");
  terminal.colour =
      isatty(descriptor) == 1 && !std::getenv("NO_COLOR") && term && std::string_view(term) != "dumb";
  return terminal;
}

}  // namespace

Console standard_console() {
  return {std::cout, std::cerr, terminal_of(STDOUT_FILENO), isatty(STDERR_FILENO) == 1,
          terminal_of(STDERR_FILENO)};
}

int run_cli(std::vector<std::string> words, const Console& console) {
  CLI::App program("A workbench for NPU operator kernels.", "opsmith");
  program.set_version_flag("--version", "opsmith " OPSMITH_VERSION);
  program.require_subcommand(0, 1);
  const std::vector<BoundCommand> commands = add_commands(program);
  program.footer(
      "Examples:\n  opsmith run add.asc\n  opsmith diagnose PROF_000001_*/\n  opsmith mfu matmul --m 4096 "
      "--n 4096 --k 1024 --time "
      "170us --chip 910B4\n  opsmith diagnose --help");
  ProgressLine progress(console);
  try {
    if (!words.empty() && words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    check_spelling(program, words);
    const Arguments rest = take_rest(words);
    std::ranges::reverse(words);
    program.parse(words);
    for (const BoundCommand& bound : commands) {
      if (bound.parser->parsed() && bound.command->run) return run_command(bound, rest, console, progress);
    }
    console.err << program.help();
  } catch (const CLI::Success& request) {
    return program.exit(request, console.out, console.err);
  } catch (const CLI::ParseError& error) {
    console.err << "opsmith: error: " << printable(error.what()) << " (see --help)\n";
  } catch (const std::exception& error) {
    progress.clear();
    for (const std::string_view line : split(error.what(), '\n'))
      console.err << "opsmith: error: " << printable(line) << '\n';
  }
  return kCouldNotDoTheJob;
}

}  // namespace opsmith
