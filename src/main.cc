#include "app/cli.h"

int main(int argc, char** argv) {
  return opsmith::run_cli({argv + 1, argv + argc}, opsmith::standard_console());
}
