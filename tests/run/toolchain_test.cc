// The parts of the toolchain that need no compiler.

#include <atomic>
#include <thread>

#include "base/text.h"
#include "tool.h"
#include "toolchain/cache.h"
#include "toolchain/project.h"
#include "toolchain/rewrite.h"

namespace opsmith::test {
namespace {

namespace fs = std::filesystem;
using namespace toolchain;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Words texts_of(std::string_view source) {
  Words texts;
  for (const Token& token : tokenize(source).code) texts.emplace_back(token.text);
  return texts;
}

RewrittenUnit rewritten(const std::string& source) {
  Unit unit;
  unit.files.emplace_back("a.asc", source);
  return rewrite(unit, 0);
}

TEST(Tokens, LiteralsAndCommentsHideWhatIsInThem) {
  EXPECT_THAT(texts_of("a/*}*/'\\''1'000 // b \\\n c\n\"\\\"//\"R\"x()\")x\"1e+5::"),
              ElementsAre("a", "'\\''", "1'000", "\"\\\"//\"", "R\"x()\")x\"", "1e+5", "::"));
}

TEST(Tokens, DirectivesStandApartAndLinesAreCounted) {
  const TokenizedFile file = tokenize("#define A(x) \\\r\n x\r\n#if 0\ndon't {\n#else\n/*\n*/ b\n#endif");
  ASSERT_EQ(file.code.size(), 1);
  EXPECT_EQ(file.code[0].line, 7);
  EXPECT_EQ(file.directives[0].tokens.spell(0, 9), "A(x) x");
}

TEST(Tokens, EachBranchMayOpenTheSameBracket) {
  const Tokens code = tokenize("#if A\n{\n#else\n{\n#endif\n( ) }").code;
  EXPECT_EQ(code[0].partner, 4);
  EXPECT_EQ(code[1].partner, 4);
}

TEST(Rewrite, KeepsEveryLineInPlace) {
  const RewrittenUnit unit = rewritten(
      "__global__ __mix__(1, 2) void k(\nint a) {\nf(R\"(\n)\");\n__ubuf__ int\nx[4];\n}\n"
      "#define GO k<<<1, \\\n 0>>>(1)\nint main() { k\n<<<1,\n// one\n0>>>\n(2); }\nlast");
  for (const std::vector<RewrittenFile>& files : unit.passes) {
    EXPECT_EQ(split(files[0].text, '\n').at(15), "last");
    EXPECT_THAT(files[0].text, Not(HasSubstr("<<<")));
  }
}

TEST(Rewrite, LeavesLookalikesAlone) {
  const std::string source =
      "friend A& operator<<<T>(A&, B<C<T>>>); auto s = \"k<<<1>>>()\"; int y = x[aicore];";
  EXPECT_THAT(rewritten(source).passes[0][0].text, HasSubstr(source));
}

TEST(Rewrite, AsksOnlyForThePassesThatKernelsNeed) {
  EXPECT_THAT(rewritten("__global__ __vector__ void k() {}").has_kernels, ElementsAre(false, false, true));
  EXPECT_THAT(rewritten("__global__ __mix__(1, 0) void k() {}").has_kernels, ElementsAre(false, true, false));
  EXPECT_THAT(rewritten("__global__ __aicore__ void k();").has_kernels, ElementsAre(false, false, false));
}

struct BuildFiles : testing::Test {
  Folder folder;

  Project read(const Words& definitions = {}, const std::string& source = "add.asc") {
    return read_project({{folder.path(source)}, definitions});
  }
};

TEST_F(BuildFiles, WithoutThemAutoSyncIsOn) {
  EXPECT_TRUE(read().auto_sync);
  EXPECT_EQ(read().chip, "");
}

TEST_F(BuildFiles, ConditionsAndDefaultsAreFollowed) {
  folder.write("inc/a.h", "");
  folder.write("CMakeLists.txt", R"script(
    project(p LANGUAGES ASC)
    set(ARCH "dav-2201" CACHE STRING "dav-2201 (or dav-3510)")
    if(NOT DEFINED MODE)
      set(MODE 1)
    endif()
    add_executable(demo add.asc)
    add_executable(other other.asc)
    target_compile_definitions(other PRIVATE OTHER)
    target_compile_definitions(demo PRIVATE MODE=${MODE} UNSET=${UNSET})
    target_include_directories(demo PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/inc $ENV{ASCEND_HOME_PATH}/include)
    target_compile_options(demo PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${ARCH}>)
    # target_compile_options(demo PRIVATE --cce-auto-sync=off)
    if(MODE EQUAL 2 AND (ARCH STREQUAL "dav-2201" OR FALSE))
      target_compile_options(demo PRIVATE --cce-auto-sync=off)
    elseif(ARCH MATCHES "3510")
      add_definitions(-DNEW)
    else()
      add_definitions(-DOLD)
    endif())script");
  EXPECT_EQ(read().chip, "dav-2201");
  EXPECT_THAT(read().definitions, ElementsAre("MODE=1", "OLD"));
  EXPECT_THAT(read().include_folders, ElementsAre(folder.path("inc")));
  EXPECT_TRUE(read().auto_sync);
  EXPECT_FALSE(read({"MODE=2"}).auto_sync);
  EXPECT_EQ(read({"ARCH=dav-3510"}).chip, "dav-3510");
  EXPECT_THAT(read({"ARCH=dav-3510"}).definitions, ElementsAre("MODE=1", "NEW"));
}

TEST_F(BuildFiles, AParentsSettingsReachItsFolders) {
  folder.write("CMakeLists.txt", "project(p)\nset(SOC_VERSION Ascend910B4)\nadd_subdirectory(kernel)");
  folder.write("kernel/CMakeLists.txt", "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)");
  EXPECT_EQ(read({}, "kernel/add.asc").chip, "Ascend910B4");
  EXPECT_FALSE(read({}, "kernel/add.asc").auto_sync);
}

TEST_F(BuildFiles, IncludedFilesCount) {
  folder.write("CMakeLists.txt", "project(p)\nset(SOC_VERSION Ascend910B4)\ninclude(cmake/lib.cmake)");
  folder.write("cmake/lib.cmake",
               "include(${CMAKE_CURRENT_LIST_DIR}/lib.cmake)\nascendc_library(k add.asc)\n"
               "ascendc_compile_options(k PRIVATE -DTILE=8 --cce-auto-sync=off)");
  EXPECT_THAT(read({}, "add.asc").definitions, ElementsAre("TILE=8"));
  EXPECT_FALSE(read({}, "add.asc").auto_sync);
}

TEST_F(BuildFiles, AMakefileCanTurnAutoSyncOff) {
  folder.write("Makefile", "all:\n\tbisheng add.asc # --cce-auto-sync=off");
  EXPECT_TRUE(read({}, "add.asc").auto_sync);
  folder.write("Makefile", "all:\n\tbisheng add.asc --cce-auto-sync=off");
  EXPECT_FALSE(read({}, "add.asc").auto_sync);
}

TEST_F(BuildFiles, AnUnrelatedProjectIsIgnored) {
  folder.write("CMakeLists.txt", "project(p)\nadd_definitions(-DHOST)");
  EXPECT_THAT(read({}, "scratch/add.asc").definitions, IsEmpty());
}

TEST_F(BuildFiles, TheOperatorListGivesEachOperatorItsMode) {
  folder.write("ascendc_config.json",
               R"([{"name": "AddCustom", "auto_sync": false}, {"name": "Mul", "auto_sync": true},
    {"auto_sync": {"ascend950": true, "ascend910b": false}, "name": "Div"}])");
  EXPECT_FALSE(read({}, "op_kernel/add_custom.cpp").auto_sync);
  EXPECT_TRUE(read({}, "op_kernel/mul.cpp").auto_sync);
  EXPECT_FALSE(read({}, "op_kernel/div.cpp").auto_sync);
}

struct BuildCache : testing::Test {
  Folder folder;
  Cache cache = {folder.path("cache"), 250'000};
  std::atomic<int> builds = 0;

  fs::path get(const std::string& key) {
    return cache.get({key}, [&](const fs::path& draft) {
      ++builds;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      write_file(draft / "result", std::string(100'000, 'x'));
      return Words{folder.path("input")};
    });
  }
};

TEST_F(BuildCache, BuildsOnceHoweverManyAsk) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 8; ++i)
    threads.emplace_back([&] { EXPECT_EQ(fs::file_size(get("a") / "result"), 100'000); });
  threads.clear();
  EXPECT_EQ(builds, 1);
}

TEST_F(BuildCache, BuildsAgainWhenAnInputChanges) {
  const fs::path first = get("a");
  folder.write("input", "new");
  EXPECT_NE(get("a"), first);
  EXPECT_EQ(builds, 2);
}

TEST_F(BuildCache, KeepsNothingOfAFailure) {
  const auto failing = [](const fs::path&) -> Words { throw std::runtime_error("no"); };
  EXPECT_THROW((void)cache.get({"a"}, failing), std::runtime_error);
  EXPECT_TRUE(fs::exists(get("a") / "result"));
}

TEST_F(BuildCache, DropsTheOldestBeyondItsLimitAndOnlyItsOwn) {
  folder.write("cache/notes/mine", std::string(300'000, 'x'));
  const std::vector<fs::path> results = {get("a"), get("b"), get("c"), folder.path("cache/notes")};
  for (std::size_t i = 0; i < results.size(); ++i)
    fs::last_write_time(results[i], fs::file_time_type::clock::now() - std::chrono::hours(1 + i));
  cache.trim();
  EXPECT_TRUE(fs::exists(results[0]) && fs::exists(results[1]) && fs::exists(results[3]));
  EXPECT_FALSE(fs::exists(results[2]));
}

}  // namespace
}  // namespace opsmith::test
