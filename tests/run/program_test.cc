// `opsmith run` from the outside: files, options, reports.

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "base/subprocess.h"
#include "base/text.h"
#include "tool.h"

namespace opsmith::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kHead =
    "#include \"kernel_operator.h\"\n#include \"acl/acl.h\"\nusing namespace AscendC;\n";

/// The race is between lines 8 and 9, and arises in each of two launches of a template.
std::string racy(const std::string& first_comment = "", const std::string& second_comment = "") {
  return kHead + fmt::format(R"(template <typename T> __global__ __vector__ void twice(GM_ADDR data) {{
  GlobalTensor<T> gm;
  gm.SetGlobalBuffer((__gm__ T*)data);
  LocalTensor<T> x(TPosition::VECIN, 0, 64), y(TPosition::VECOUT, 256, 64); {}
  DataCopy(x, gm, 64);
  Adds(y, x, T(1), 64); {}
}}
int main() {{
  void* data;
  aclrtMalloc(&data, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(data, 256, 0, 256);
  for (int i = 0; i < 3; ++i) twice<float><<<8, nullptr, nullptr>>>((GM_ADDR)data);
  twice<int32_t><<<2, nullptr, nullptr>>>((GM_ADDR)data);
  puts("done");
}}
)",
                             first_comment, second_comment);
}

struct Program : testing::Test {
  Folder folder;

  Verdict run(const std::string& source, Words options = {}) {
    folder.write("a.asc", source);
    options.insert(options.begin(), "a.asc");
    return run_program(folder, options);
  }

  /// With the report on standard error.
  Verdict show(Words arguments) {
    arguments.insert(arguments.begin(), {OPSMITH_PROGRAM, "run"});
    return run_in(folder, arguments);
  }

  Verdict run_body(const std::string& body) {
    return run(kHead + ("__global__ __vector__ void k() {\n" + body) + "\n}\nint main() { k<<<1>>>(); }");
  }
};

TEST_F(Program, ARaceIsOneFindingInEachFormat) {
  const Verdict verdict = run(racy());
  EXPECT_EQ(verdict.status, 1);
  EXPECT_EQ(verdict.out, "done\n");
  EXPECT_THAT(verdict.findings(), ElementsAre("error race a.asc:9"));
  const json& report = verdict.report;
  EXPECT_EQ(report["chip"]["name"], "910B2");
  EXPECT_EQ(report["findings"][0]["locations"][0]["code"], "DataCopy(x, gm, 64);");
  EXPECT_EQ(report["findings"][0]["operator"], "twice");
  ASSERT_EQ(report["operators"].size(), 2);
  EXPECT_EQ(report["operators"][0]["calls"], 3);
  EXPECT_EQ(report["operators"][0]["blocks"], 8);
  EXPECT_TRUE(report["operators"][0]["total_us"].is_null());

  EXPECT_THAT(show({"a.asc"}).err,
              AllOf(testing::StartsWith("virtual 910B2 (assumed)"), HasSubstr("(all 8 cores)"),
                    HasSubstr("  --> a.asc:8  DataCopy(x, gm, 64);"), HasSubstr("1 error in 4 launches")));
  EXPECT_THAT(show({"a.asc", "--format", "md"}).err, HasSubstr("### error\\[race\\]"));
  EXPECT_THAT(show({"a.asc", "--format", "csv"}).err,
              AllOf(HasSubstr("\nrace,error,P0,twice,"), HasSubstr(",a.asc,9\n")));

  show({"a.asc", "-o", "out.sarif"});
  const json sarif = json::parse(folder.read("out.sarif"));
  const json& result = sarif["runs"][0]["results"][0];
  EXPECT_EQ(sarif["version"], "2.1.0");
  EXPECT_EQ(sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
  EXPECT_EQ(result["level"], "error");
  EXPECT_EQ(result["locations"][0]["physicalLocation"],
            json::parse(R"({"artifactLocation": {"uri": "a.asc"}, "region": {"startLine": 9}})"));
  EXPECT_EQ(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 8);
  EXPECT_THAT(folder.read("out.sarif"), Not(HasSubstr("null")));
  EXPECT_EQ(folder.read("a.asc"), racy());
}

TEST_F(Program, ACommentSuppressesItsRuleAtItsLine) {
  const Verdict quiet = run(racy("", "// opsmith: ignore misaligned, race: y is never used"));
  EXPECT_EQ(quiet.status, 0);
  EXPECT_EQ(quiet.report["suppressed"], 1);
  EXPECT_EQ(run(racy("\n  // opsmith: ignore race")).status, 0);
  // The first belongs to its own line, and the second names another rule.
  EXPECT_EQ(run(racy("// opsmith: ignore race", "// opsmith: ignore capacity as it is no race")).status, 1);
}

TEST_F(Program, BuildFilesChooseModeAndChipUnlessOptionsDo) {
  const std::string source = kHead + std::string(R"(__global__ __vector__ void k() {
    LocalTensor<float> x(TPosition::VECCALC, 0, 64);
    Duplicate(x, 1.0f, 64);
    Adds(x, x, 1.0f, 64);
  }
  int main() { k<<<1>>>(); })");
  EXPECT_EQ(run(source).status, 0);
  folder.write("CMakeLists.txt", "set(SOC_VERSION Ascend910B4)\nadd_compile_options(--cce-auto-sync=off)");
  const Verdict off = run(source);
  EXPECT_THAT(off.findings(), ElementsAre("error race a.asc:7"));
  EXPECT_EQ(off.report["chip"]["name"], "910B4");
  EXPECT_EQ(run(source, {"--auto-sync", "on"}).status, 0);

  folder.write("CMakeLists.txt", "set(CMAKE_ASC_ARCHITECTURES dav-3510)");
  const Verdict newer = run(source);
  EXPECT_EQ(newer.status, 2);
  EXPECT_THAT(newer.err, HasSubstr("dav-3510 (from CMakeLists.txt) is not supported yet"));
  EXPECT_EQ(run(source, {"--chip", "910B"}).status, 0);
}

TEST_F(Program, SeveralFilesMakeOneProgram) {
  folder.write("my headers/go.h",
               "#pragma once\n#include \"kernel_operator.h\"\n"
               "static __global__ __vector__ void own() { AscendC::printf(\"%d \", OWN); }\n"
               "static inline void go() { own<<<1>>>(); }\n");
  // A byte order mark, CRLF and a comment in GBK.
  folder.write(
      "a b/kernels.asc",
      "\xEF\xBB\xBF#define OWN 1\r\n#include <go.h>\r\n// \xC4\xE3\xBA\xC3\r\nstruct Tiling { int n; };\r\n"
      "extern \"C\" __global__ __aicore__ void far(GM_ADDR, Tiling tiling, float x) {\r\n"
      "  AscendC::printf(\"%d \", tiling.n + int(x) + N);\r\n}\r\nvoid go_there() { go(); }\r\n");
  folder.write("launch.asc",
               "#define OWN 2\n#include \"go.h\"\nstruct Tiling { int n; };\n"
               "extern \"C\" __global__ __aicore__ void far(GM_ADDR, Tiling, float);\n"
               "void go_here() { go(); far<<<1>>>(nullptr, {10}, 1); }");
  folder.write("main.cpp",
               "#include <cstdio>\n#include \"aclrtlaunch_far.h\"\nvoid go_here(), go_there();\n"
               "int main(int, char** argv) { go_there(); go_here(); struct { int n = 20; } tiling;\n"
               "ACLRT_LAUNCH_KERNEL(far)(1, nullptr, nullptr, &tiling, 2); std::puts(argv[1]); return 3; }");
  const Verdict verdict = run_program(folder, {"-DN=1", "a b/kernels.asc", "-I", "my headers", "launch.asc",
                                               "-D", "N=100", "main.cpp", "--", "--help"});
  EXPECT_THAT(verdict.out, testing::MatchesRegex(".*] 1 .*] 2 .*] 111 .*] 122 --help\n"))
      << verdict.err << verdict.report;
  EXPECT_EQ(verdict.status, 1);
  EXPECT_EQ(verdict.report["exit_status"], 3);
}

TEST_F(Program, NothingStaleComesFromTheCache) {
  folder.write("plain.h", "#define PLAIN 1");
  folder.write("computed.h", "#define COMPUTED 1");
  const std::string source =
      "#include \"plain.h\"\n#define NAME \"computed.h\"\n#include NAME\n"
      "int main() { __builtin_printf(\"%d%d%d\", PLAIN, COMPUTED, GIVEN); }";
  EXPECT_EQ(run(source, {"-DGIVEN=1"}).out, "111");
  folder.write("plain.h", "#define PLAIN 2");
  EXPECT_EQ(run(source, {"-DGIVEN=1"}).out, "211");
  folder.write("computed.h", "#define COMPUTED 2");
  EXPECT_EQ(run(source, {"-DGIVEN=1"}).out, "221");
  EXPECT_EQ(run(source, {"-DGIVEN=2"}).out, "222");
}

TEST_F(Program, NoCompilerRunsWhenNothingHasChanged) {
  folder.write("counting", "#!/bin/sh\necho >>calls\nexec g++ \"$@\"\n");
  fs::permissions(folder.path("counting"), fs::perms::owner_all);
  folder.write("a.asc", "int main() {}");
  const auto calls = [&] {
    EXPECT_EQ(run_program(folder, {"a.asc"}, {"CXX=" + folder.path("counting")}).status, 0);
    return folder.read("calls").size();
  };
  const std::size_t first = calls();
  EXPECT_EQ(calls(), first);
  folder.write("counting", folder.read("counting") + "# A new version.\n");
  EXPECT_EQ(calls(), 2 * first);
}

TEST_F(Program, NamesOfTheStandardLibraryAreFreeUnlessItIsIncluded) {
  EXPECT_EQ(
      run("int y1 = 0;\n__global__ __vector__ void k() {}\nint main() { k<<<1>>>(); return y1; }").status, 0);
}

TEST_F(Program, WhatWeLackIsNamedAsOurs) {
  for (const auto& [body, named] : std::initializer_list<std::pair<const char*, const char*>>{
           {"LocalTensor<float> x; AscendC::Digamma(x, x);", "a.asc:5: Digamma (of the high-level API)"},
           {"GET_TILING_DATA(tiling, nullptr);", "GET_TILING_DATA (of operator projects)"},
           {"__VEC_SCOPE__ { }", "__VEC_SCOPE__"},
           {"int i = threadIdx.x;", "threadIdx (of SIMT)"},
           {"#include \"c_api/asc_simd.h\"", "c_api/asc_simd.h"},
           {"struct S { void f(__gm__ int*) {}\nvoid f(__ubuf__ int*) {} };",
            "overloading by address space"}}) {
    const Verdict verdict = run_body(body);
    EXPECT_EQ(verdict.status, 2) << body;
    EXPECT_THAT(verdict.err, AllOf(HasSubstr(named), HasSubstr("is not supported yet")));
    EXPECT_THAT(verdict.findings(), IsEmpty());
  }
}

TEST_F(Program, AKernelThatCannotBeSeenIsNotRunOnTheHost) {
  const Verdict verdict =
      run("#define HEAD(name) __global__ __vector__ void name()\nHEAD(k) {}\nint main() { k<<<1>>>(); }");
  EXPECT_EQ(verdict.status, 2);
  EXPECT_THAT(verdict.err, HasSubstr("a.asc:2: a kernel whose head alone is a macro is not supported yet"));
  EXPECT_THAT(run("__global__ void k(int a\n#ifdef B\n, int b\n#endif\n) {}").err,
              HasSubstr("a conditional among a kernel's parameters"));
  folder.write("k.h", "__global__ void hidden() {}");
  EXPECT_THAT(
      run("#define LIST (int a)\n__global__ void k LIST {}\n#define FILE_NAME \"k.h\"\n#include FILE_NAME\n"
          "__global__\n#ifdef B\n__cube__\n#else\n__vector__\n#endif\nvoid either() {}\n"
          "int main() { either<<<1>>>(); }")
          .err,
      AllOf(HasSubstr("list of parameters is a macro"), HasSubstr("chooses a kernel's kind of core")));
  EXPECT_THAT(run("#define FILE_NAME \"k.h\"\n#include FILE_NAME\nint main() { hidden<<<1>>>(); }").err,
              HasSubstr("included through a macro is not supported yet"));
}

TEST_F(Program, AKernelWhoseFileIsNotNamedGetsAHint) {
  EXPECT_THAT(
      run("#include \"aclrtlaunch_k.h\"\nint main() { ACLRT_LAUNCH_KERNEL(k)(1, nullptr); }").report.dump(),
      HasSubstr("no source defines the kernel k"));
}

TEST_F(Program, ItDiesWithOpsmith) {
  // It ends opsmith itself, and would then outlive the test.
  const Verdict verdict =
      run("#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\n"
          "int main() { printf(\"%d\", getpid()); fflush(stdout); kill(getppid(), SIGKILL); sleep(20); }");
  const auto is_alive = [&] {
    std::string state;
    std::ifstream("/proc/" + verdict.out + "/stat") >> state >> state >> state;
    return state == "S" || state == "R";
  };
  ASSERT_THAT(verdict.out, Not(IsEmpty()));
  for (int i = 0; i < 500 && is_alive(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(is_alive());
}

TEST_F(Program, AMistakeStaysTheUsers) {
  const Verdict typo = run_body("LocalTensor<float> x;\nDuplicat(x, 1.0f, 8);");
  EXPECT_EQ(typo.status, 1);
  EXPECT_THAT(typo.findings(), ElementsAre("error compile-error a.asc:6"));
  EXPECT_THAT(typo.report["findings"][0].dump(), HasSubstr("did you mean 'Duplicate'"));
  EXPECT_EQ(run_body("aclrtMaloc(nullptr);").status, 1);
  EXPECT_EQ(run_body("#include \"mine.h\"").status, 1);
  EXPECT_THAT(run_body("void absent(); absent();").report["findings"].dump(), HasSubstr("absent()"));
  EXPECT_THAT(run("int f();").report["findings"].dump(), HasSubstr("needs a host main"));
}

TEST_F(Program, BadRequestsAreRefused) {
  folder.write("a.asc", "#include \"a.txt\"\nint main() {}");
  folder.write("a.txt", "// A header.");
  for (const auto& [arguments, message] : std::initializer_list<std::pair<Words, const char*>>{
           {{"absent.asc"}, "absent.asc"},
           {{"."}, "."},
           {{"a.asc", "-o", "a.asc", "--format", "json"}, "source file"},
           {{"a.asc", "-o", "a.txt"}, "source file"},
           {{"a.asc", "--auto-sync", "maybe"}, "on or off"},
           {{"a.asc", "--time-limit", "5"}, "unit"},
           {{"a.asc", "--threads", "0"}, "--threads"},
           {{"a.asc", "-D", "a b"}, "NAME=VALUE"},
           {{"a.asc", "--chip", "950PR"}, "not supported yet"},
           {{"a.asc", "--compiler", "no-such-compiler"}, "not found"}}) {
    const Verdict verdict = show(arguments);
    EXPECT_EQ(verdict.status, 2) << arguments.back();
    EXPECT_THAT(verdict.err, HasSubstr(message));
  }
  EXPECT_EQ(folder.read("a.txt"), "// A header.");
}

TEST_F(Program, AKeptProgramRunsByHandAndInGdb) {
  EXPECT_EQ(run(racy(), {"--keep"}).report["program"], "a.opsmith/a");
  const Verdict by_hand = run_in(folder, {"a.opsmith/a"});
  EXPECT_EQ(by_hand.out, "done\n");
  EXPECT_THAT(by_hand.err, AllOf(HasSubstr("error[race]"), HasSubstr("a.asc:9")));
  if (find_program("gdb").empty()) GTEST_SKIP() << "gdb is not installed";
  const Verdict gdb =
      run_in(folder, {"gdb", "-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "break a.asc:8",
                      "-ex", "run", "-ex", "next", "-ex", "info args", "a.opsmith/a"});
  if (contains(gdb.err, "ptrace")) GTEST_SKIP() << "this system allows no debugging";
  EXPECT_THAT(gdb.out, AllOf(HasSubstr("Adds(y, x"), HasSubstr("data = 0x")));
}

/// The kernel tests use the default compiler; these show that the others see the same.
struct EachCompiler : Program, testing::WithParamInterface<const char*> {};

TEST_P(EachCompiler, TakesTheLanguageAndFindsTheLines) {
  if (find_program(GetParam()).empty()) GTEST_SKIP() << GetParam() << " is not installed";
  const std::string kernels = OPSMITH_SOURCE_DIR "/tests/kernels";
  for (const auto& [name, findings] :
       {std::pair("launches", 0), {"kinds", 0}, {"arrays", 0}, {"leniency", 0}, {"host_only", 13}}) {
    const Verdict verdict = run_program(
        folder, {fmt::format("{}/language/{}.asc", kernels, name), "-I", kernels, "--compiler", GetParam()});
    EXPECT_EQ(verdict.report["exit_status"], 0) << name << verdict.out << verdict.err;
    EXPECT_EQ(verdict.findings().size(), findings) << name;
  }
  const Words compiler = {"--compiler", GetParam()};
  EXPECT_THAT(run(racy(), compiler).findings(), ElementsAre("error race a.asc:9"));
  EXPECT_THAT(run(kHead + std::string("void f() { AscendC::Digamma(); }"), compiler).err,
              HasSubstr("a.asc:4: Digamma"));
  EXPECT_THAT(
      run(kHead + std::string("template <class T> void f(T x) {\nx.a(); }\nint main() { f(1); }"), compiler)
          .findings(),
      ElementsAre("error compile-error a.asc:5"));
}

INSTANTIATE_TEST_SUITE_P(, EachCompiler, testing::Values("g++-11", "g++-12"),
                         [](const auto& test) { return fold(test.param); });

}  // namespace
}  // namespace opsmith::test
