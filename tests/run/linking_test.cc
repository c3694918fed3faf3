#include <gmock/gmock.h>

#include "tool.h"

namespace opsmith::test {
namespace {

TEST(Linking, KernelsCallDeviceFunctionsOfOtherSources) {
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

}  // namespace
}  // namespace opsmith::test
