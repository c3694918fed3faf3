// Synthetic databases in the profilers' schema.

#include <sqlite3.h>

#include <filesystem>

#include "support.h"

namespace opsmith::test {
namespace {

// Two launches of a paged attention kernel, an event and a collective.
constexpr const char* kTables = R"(
  CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
  INSERT INTO STRING_IDS VALUES (1, 'FusedInferAttentionScore'), (2, 'MIX_AIC'), (3, '"4,8,128;9,128,1024;9,128,1024;4,2"'),
    (4, 'FLOAT16;FLOAT16;FLOAT16;INT32'), (5, 'hcom_allGather__1_0_1'), (6, 'aic_total_time'), (7, 'aic_mte2_ratio'),
    (8, 'aic_total_cycles'), (9, 'mfu_flops'), (10, '5000000-npu_fused_infer_attention_score');
  CREATE TABLE TASK (startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER, globalTaskId INTEGER);
  INSERT INTO TASK VALUES (1001000, 1051000, 0, 70, 0), (1060000, 1061000, 0, 71, 1), (1100000, 1170000, 0, 72, 900000000000);
  CREATE TABLE COMPUTE_TASK_INFO (name INTEGER, globalTaskId INTEGER PRIMARY KEY, blockNum INTEGER, taskType INTEGER,
    opType INTEGER, inputDataTypes INTEGER, inputShapes INTEGER);
  INSERT INTO COMPUTE_TASK_INFO VALUES (1, 0, 24, 2, 1, 4, 3), (1, 900000000000, 24, 2, 1, 4, 3);
  CREATE TABLE TASK_PMU_INFO (globalTaskId INTEGER, name INTEGER, value NUMERIC);
  INSERT INTO TASK_PMU_INFO VALUES (0, 6, 48000), (0, 7, 0.875), (0, 8, 2073600), (900000000000, 6, 9000000);
  CREATE TABLE COMMUNICATION_OP (opName INTEGER, startNs INTEGER, endNs INTEGER, opType INTEGER);
  INSERT INTO COMMUNICATION_OP VALUES (5, 1170000, 1200000, 5);
  CREATE TABLE NPU_INFO (id INTEGER, name TEXT);
  INSERT INTO NPU_INFO VALUES (0, 'Ascend910B');
  CREATE TABLE CONNECTION_IDS (id INTEGER, connectionId INTEGER);
  INSERT INTO CONNECTION_IDS VALUES (1, 70), (2, 72);
  CREATE TABLE PYTORCH_API (startNs TEXT, connectionId INTEGER);
  INSERT INTO PYTORCH_API VALUES ('100', 1), ('600', 2);
)";

std::string database(const std::string& more = "", const std::string& name = "odd ?#% name.db") {
  sqlite3* connection = nullptr;
  sqlite3_open(scratch(name).c_str(), &connection);
  EXPECT_EQ(sqlite3_exec(connection, (kTables + more).c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
      << sqlite3_errmsg(connection);
  sqlite3_close(connection);
  return scratch(name);
}

TEST(Database, GivesTasksCountersAndChip) {
  const json report = diagnose(database());
  EXPECT_EQ(report["total_us"], 50 + 70 + 30);
  EXPECT_EQ(report["wall"]["exposed_communication_us"], 30);
  EXPECT_EQ(report["chip"]["cube_cores"], 24);
  const json& op = report["operators"][0];
  EXPECT_EQ(op["cube_core"]["time_us"], 48);
  EXPECT_EQ(op["cube_core"]["mte2"], 0.875);
  EXPECT_EQ(op["corrupt_calls"], 1);
  EXPECT_EQ(op["flops_kind"], "unknown");
}

TEST(Database, IsLeftAsItWas) {
  const std::string path = database("PRAGMA journal_mode = WAL;");
  const std::string before = read(path);
  diagnose(path);
  EXPECT_EQ(read(path), before);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch()), {}), 1);
}

TEST(Database, TasksBelongToTheStepThatLaunchedThem) {
  const json steps =
      diagnose(database("CREATE TABLE STEP_TIME (id, startNs, endNs); INSERT INTO STEP_TIME VALUES (4, 0, "
                        "500), (5, 500, 900);"))["steps"];
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0]["wall_us"], 50);
  EXPECT_EQ(steps[1]["step"], 5);
  EXPECT_EQ(steps[1]["wall_us"], 100);
}

TEST(Database, RecordedFlopsFillInForTensorValues) {
  const json tasks = diagnose(database("CREATE TABLE MSTX_EVENTS (startNs, endNs, message, domainId); INSERT "
                                       "INTO MSTX_EVENTS VALUES (90, 200, 10, 9);"),
                              {"--tasks"})["tasks"];
  EXPECT_EQ(tasks[0]["flops"], 5e6);
  EXPECT_EQ(tasks[0]["flops_kind"], "recorded");
  EXPECT_TRUE(tasks[1]["flops"].is_null());
}

TEST(Database, DamageIsCountedOrRefused) {
  EXPECT_EQ(diagnose(database("UPDATE TASK SET endNs = 5 WHERE globalTaskId = 0;"))["dropped_rows"], 1);
  EXPECT_THAT(refusal({"diagnose", database("DELETE FROM TASK; DELETE FROM COMMUNICATION_OP;", "empty.db")}),
              HasSubstr("empty.db: no task"));
  EXPECT_THAT(refusal({"diagnose", database("DROP TABLE TASK;", "other.db")}),
              HasSubstr("other.db: no device tasks"));
  EXPECT_THAT(refusal({"diagnose", write("cut.db", read(database("", "whole.db")).substr(0, 9000))}),
              HasSubstr("may be cut off"));
}

}  // namespace
}  // namespace opsmith::test
