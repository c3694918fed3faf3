#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "render/document.h"

namespace opsmith {

struct Console {
  std::ostream& out;
  std::ostream& err;
  Terminal terminal;  ///< Of `out`.
  bool err_is_terminal = false;
  Terminal err_terminal;
};

/// The process's own streams, with the width and colour that they allow.
Console standard_console();

/// Takes the words after the program's name and returns the exit status.
int run_cli(std::vector<std::string> words, const Console& console);

}  // namespace opsmith
