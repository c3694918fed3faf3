// Random kernels, judged by reachability in a graph that is built straight from the documented rules. The
// product uses clocks and ranges, so the two share no logic.

#include <fmt/core.h>

#include <array>
#include <bitset>
#include <deque>
#include <random>
#include <set>

#include "tool.h"

namespace opsmith::test {
namespace {

constexpr int kKernels = 120;
constexpr int kSteps = 14;
constexpr std::array kPipes = {"MTE2", "V", "MTE3"};

using Nodes = std::bitset<kSteps * 2>;

/// In blocks of 32 bytes. GM begins at 100.
struct Access {
  int start;
  int blocks;
  bool write;
};

struct Work {
  int line;
  std::vector<Access> accesses;
  Nodes after;
};

struct Generated {
  std::string source = "#include \"kernel_operator.h\"\n#include \"acl/acl.h\"\nusing namespace AscendC;\n";
  int line = 3;
  std::set<std::pair<int, int>> races;
  std::vector<std::pair<int, int>> kernel_lines;

  int add(const std::string& text) {
    source += text + "\n";
    return ++line;
  }
};

bool conflict(const Work& a, const Work& b) {
  for (const Access& x : a.accesses) {
    for (const Access& y : b.accesses) {
      if ((x.write || y.write) && x.start < y.start + y.blocks && y.start < x.start + x.blocks) return true;
    }
  }
  return false;
}

Work random_work(Generated& out, int pipe, const std::function<int(int)>& pick) {
  const int blocks = 1 + pick(3);
  const int to = pick(16);
  const int from = pipe == 1 && pick(2) == 0 ? to : (to + 4 + pick(8)) % 16;
  const std::array calls = {"DataCopy(u[{}], g[{}], {});", "Abs(u[{}], u[{}], {});",
                            "DataCopy(g[{}], u[{}], {});"};
  return {out.add(fmt::format(fmt::runtime(calls[pipe]), to * 8, from * 8, blocks * 8)),
          {{to + (pipe == 2 ? 100 : 0), blocks, true}, {from + (pipe == 0 ? 100 : 0), blocks, false}}};
}

void add_kernel(Generated& out, int index, std::mt19937& random) {
  const auto pick = [&](int count) { return static_cast<int>(random() % count); };
  const int first = out.add(fmt::format(
      "__global__ __vector__ void k{}(__gm__ float* p) {{ GlobalTensor<float> g; g.SetGlobalBuffer(p); "
      "LocalTensor<float> u(TPosition::VECCALC, 0, 256); Duplicate(u, 1.0f, 256); PipeBarrier<PIPE_ALL>();",
      index));
  std::vector<Work> works;
  std::array<Nodes, 3> issued;
  std::array<Nodes, 3> awaited;
  struct Set {
    std::string event;
    int to;
    Nodes after;
  };
  std::deque<Set> sets;
  const auto wait = [&] {
    out.add("WaitFlag" + sets.front().event);
    awaited[sets.front().to] |= sets.front().after;
    sets.pop_front();
  };
  for (int step = 0, ids = 0; step < kSteps; ++step) {
    const int pipe = pick(3);
    const int choice = pick(12);
    if (choice < 5) {
      Work work = random_work(out, pipe, pick);
      work.after = awaited[pipe];
      for (std::size_t i = 0; i < works.size(); ++i) {
        if (!work.after[i] && conflict(works[i], work)) out.races.emplace(works[i].line, work.line);
      }
      issued[pipe].set(works.size());
      works.push_back(work);
    } else if (choice < 10 && sets.size() < 4) {
      const int to = (pipe + 1 + pick(2)) % 3;
      sets.push_back({fmt::format("<HardEvent::{}_{}>({});", kPipes[pipe], kPipes[to], ids++ % 6), to,
                      issued[pipe] | awaited[pipe]});
      out.add("SetFlag" + sets.back().event);
      while (!sets.empty() && pick(4) > 0) wait();
    } else if (choice == 10) {
      out.add(fmt::format("PipeBarrier<PIPE_{}>();", kPipes[pipe]));
      awaited[pipe] |= issued[pipe];
    } else {
      out.add("PipeBarrier<PIPE_ALL>();");
      awaited.fill(issued[0] | issued[1] | issued[2]);
    }
  }
  while (!sets.empty()) wait();
  out.kernel_lines.emplace_back(first, out.add("}"));
}

TEST(Races, AgreeWithReachabilityOnRandomKernels) {
  std::mt19937 random(7);
  Generated program;
  std::string launches;
  for (int i = 0; i < kKernels; ++i) {
    add_kernel(program, i, random);
    launches += fmt::format("aclrtMemset(p, 1024, 1, 1024); k{}<<<1, nullptr, nullptr>>>(p);", i);
  }

  program.add("int main() { float* p; aclrtMalloc((void**)&p, 1024, ACL_MEM_MALLOC_HUGE_FIRST);" + launches +
              "}");
  const Folder folder;
  folder.write("random.asc", program.source);
  const Verdict verdict = run_program(folder, {"random.asc", "--auto-sync", "off"});
  ASSERT_EQ(verdict.status, 1) << verdict.err;

  std::set<std::pair<int, int>> found;
  for (const auto& each : verdict.report["findings"]) {
    EXPECT_EQ(each["rule"], "race");
    found.insert(std::minmax(each["locations"].front()["line"].get<int>(),
                             each["locations"].back()["line"].get<int>()));
  }
  EXPECT_THAT(found, testing::IsSubsetOf(program.races));
  // A write hides the accesses before it, so not every pair is named; but each racy kernel is.
  int racy = 0;
  for (const auto& [first, last] : program.kernel_lines) {
    const auto has_one = [&](const auto& pairs) {
      return pairs.lower_bound({first, 0}) != pairs.lower_bound({last, 0});
    };
    EXPECT_EQ(has_one(found), has_one(program.races)) << "the kernel at line " << first;
    racy += has_one(program.races) ? 1 : 0;
  }
  EXPECT_GT(racy, kKernels / 5);
  EXPECT_LT(racy, kKernels * 4 / 5);
}

// The order of these sums changes their rounding, and the cores print as they go.
constexpr const char* kOrderMatters = R"(
#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
__global__ __vector__ void sum(__gm__ float* out) {
  GlobalTensor<float> total;
  total.SetGlobalBuffer(out);
  LocalTensor<float> part(TPosition::VECCALC, 0, 8192);
  SetAtomicAdd<float>();
  for (int i = 0; i < 20; ++i) {
    for (int work = block_idx * 37 % 11 * 40; work >= 0; --work) Duplicate(part, 1.0f / (1 + block_idx * i), 8192);
    PipeBarrier<PIPE_ALL>();
    DataCopy(total, part, 8);
    PipeBarrier<PIPE_ALL>();
    if (i % 9 == 0) printf("%d ", static_cast<int>(block_idx));
  }
  if (block_idx % 7 == 3) SetFlag<HardEvent::V_S>(block_idx % 4);
  SetAtomicNone();
}
int main() {
  float *out, result;
  aclrtMalloc((void**)&out, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(out, 32, 0, 32);
  sum<<<60, nullptr, nullptr>>>(out);
  aclrtMemcpy(&result, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  printf("total %a\n", result);
})";

TEST(Threads, ChangeNoValueOutputOrFinding) {
  const Folder folder;
  folder.write("sum.asc", kOrderMatters);
  const Verdict one = run_program(folder, {"sum.asc", "--threads", "1"});
  ASSERT_THAT(one.out, testing::HasSubstr("total 0x"));
  ASSERT_THAT(one.findings(), testing::ElementsAre("error flag-left-set sum.asc:17"));
  for (const char* threads : {"2", "7"}) {
    const Verdict many = run_program(folder, {"sum.asc", "--threads", threads});
    EXPECT_EQ(many.out, one.out);
    EXPECT_EQ(many.report["findings"], one.report["findings"]);
  }
}

}  // namespace
}  // namespace opsmith::test
