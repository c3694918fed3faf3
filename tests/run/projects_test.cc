#include <gmock/gmock.h>

#include "tool.h"

namespace opsmith::test {
namespace {

TEST(Projects, KernelsCallDeviceFunctionsOfOtherSources) {
  const Folder folder;
  folder.write(
      "step.asc",
      "#include \"kernel_operator.h\"\n__aicore__ void step(int n) { printf(\"step %d\\n\", n); }\n");
  folder.write("main.asc", R"(#include "kernel_operator.h"
extern __aicore__ void step(int n);
__global__ __vector__ void walk() { step(7); }
int main() { walk<<<1, nullptr, nullptr>>>(); }
)");
  const Verdict verdict = run_program(folder, {"main.asc", "step.asc"});
  EXPECT_EQ(verdict.status, 0) << verdict.err;
  EXPECT_THAT(verdict.out, testing::EndsWith("step 7\n"));
}

TEST(Projects, DefinitionsMayComeFromAMatchInTheBuildFile) {
  const Folder folder;
  folder.write("CMakeLists.txt", R"cmake(set(TARGET_CHIP "dav-2201")
string(REGEX MATCH "([0-9]+)" DIGITS "${TARGET_CHIP}")
add_executable(demo main.asc)
add_definitions(-DCHIP=${DIGITS})
)cmake");
  folder.write("main.asc", "int main() { return CHIP == 2201 ? 0 : 1; }\n");
  const Verdict verdict = run_program(folder, {"main.asc"});
  EXPECT_EQ(verdict.status, 0) << verdict.err;
}

}  // namespace
}  // namespace opsmith::test
