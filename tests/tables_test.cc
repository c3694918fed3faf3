// Task tables as people save, damage and slice them.

#include <fmt/core.h>
#include <hwy/targets.h>

#include <random>
#include <regex>

#include "readers/fast_cells.h"
#include "support.h"

namespace opsmith::test {
namespace {

std::string clean_table() {
  return table_of({{.type = "MatMul",
                    .engine = "AI_CORE",
                    .us = 1234.5,
                    .blocks = 24,
                    .inputs = "4096,512;512,256",
                    .outputs = "4096,256",
                    .busy = {{"aic_mac", 0.25}}},
                   {.type = "Add",
                    .us = 12.125,
                    .inputs = "64,100;100",
                    .outputs = "64,100",
                    .busy = {{"aiv_vec", 0.9}},
                    .gap_us = 40},
                   collective(70.25)});
}

/// Rewrites each cell as a spreadsheet would, quoting it where the separator needs that.
std::string resaved(char separator, const std::function<std::string(const std::string&)>& change) {
  std::string text;
  std::string cell;
  bool quoted = false;
  for (const char c : clean_table()) {
    quoted = quoted != (c == '"');
    if (quoted || (c != ',' && c != '\n')) {
      cell += c;
      continue;
    }
    cell = change(cell);
    text += cell.find('"') == std::string::npos && cell.find(separator) != std::string::npos
                ? '"' + cell + '"'
                : cell;
    text += c == '\n' ? c : separator;
    cell.clear();
  }
  return text;
}

json without_places(json report) {
  for (json& op : report["operators"]) op.erase("line");
  for (json& each : report["findings"]) each.erase("locations");
  return report;
}

TEST(Tables, ResavedFilesGiveTheSameReport) {
  const std::string clean = clean_table();
  const std::string header = clean.substr(0, clean.find('\n') + 1);
  const std::string body = clean.substr(header.size());
  const auto same = [](const std::string& cell) { return cell; };
  const auto decimal_comma = [](std::string cell) {
    std::ranges::replace(cell, '.', ',');
    return cell;
  };
  std::string upper = header;
  std::ranges::transform(upper, upper.begin(), toupper);
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  const std::map<std::string, std::string> variants = {
      {"CRLF", replaced(clean, "\n", "\r\n")},
      {"CR", replaced(clean, "\n", "\r")},
      {"no last line end", clean.substr(0, clean.size() - 1)},
      {"BOM", "\xEF\xBB\xBF" + clean},
      {"UTF-16", utf16},
      {"upper case", upper + body},
      {"title", "My profile, step 1\n\n" + clean},
      {"empty rows", header + "\n,,,,\n" + body + "\n\n"},
      {"header again", header + header + body},
      {"closing commas", replaced(clean, "\n", ",\n")},
      {"semicolons", resaved(';', same)},
      {"tabs", resaved('\t', same)},
      {"decimal commas", resaved(';', decimal_comma)},
      {"quoted decimal commas", resaved(',', decimal_comma)},
      {"decimal commas in one column",
       replaced(replaced(replaced(clean, "1234.500", "\"1234,5\""), ",12.125,", ",\"12,125\","), "70.250",
                "\"70,25\"")},
      {"thousands points beside untouched start times", replaced(resaved(';',
                                                                         [&](const std::string& cell) {
                                                                           return cell.ends_with('\t')
                                                                                      ? cell
                                                                                      : decimal_comma(cell);
                                                                         }),
                                                                 ";53287200;", ";53.287.200;")},
      {"thousands", replaced(clean, "1234.500", "\"1,234.500\"")},
      {"blanks", resaved(',', [](const std::string& cell) { return " " + cell + " "; })},
      {"all quoted",
       resaved(',', [](const std::string& cell) { return cell.starts_with('"') ? cell : '"' + cell + '"'; })},
      {"single quotes around shapes", replaced(clean, "\"\"\"", "\"")},
      {"empty for N/A", replaced(clean, "N/A", "")},
      {"op_summary's names", replaced(replaced(replaced(clean, ",Name,Type,", ",Op Name,OP Type,"),
                                               "Accelerator Core,Start Time(us),Duration(us),Wait",
                                               "Task Type,Task Start Time(us),Task Duration(us),Task Wait"),
                                      "Block Dim", "Block Num")},
  };
  const json wanted = without_places(diagnose(write("table.csv", clean), {"--tasks"}));
  EXPECT_EQ(wanted["total_us"], 1234.5 + 12.125 + 70.25);
  for (const auto& [name, text] : variants) {
    EXPECT_EQ(json::diff(wanted, without_places(diagnose(write("table.csv", text), {"--tasks"}))),
              json::array())
        << name;
  }
}

TEST(Tables, RoundedStartTimesCostOnlyTheTimeline) {
  for (const char* rounded : {"1.8E+15", "1800000000000000"}) {
    const json report = diagnose(
        write("table.csv", std::regex_replace(clean_table(), std::regex(R"(18\d{14}\.\d+\t)"), rounded)));
    EXPECT_EQ(report["total_us"], 1234.5 + 12.125 + 70.25);
    EXPECT_EQ(report["steps"], json::array());
    EXPECT_THAT(skipped_in(report), Contains("wall-time split"));
  }
}

TEST(Tables, DamagedRowsAreCountedWithLineAndCause) {
  const std::string clean = clean_table();
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {clean.substr(0, clean.size() - 40), 4, "ends in the middle of a row"},
      {replaced(clean, ",12.125,", ",12.125,,"), 3, "35 cells, but the header has 34"},
      {replaced(clean, ",12.125,", ",fast,"), 3, "the duration 'fast'"},
      {replaced(clean, ",12.125,", ",-12.125,"), 3, "the duration '-12.125'"},
      {replaced(clean, ",12.125,", ",1e300,"), 3, "from 0 to a day"},
      {replaced(clean, "Add,Add", "A\"dd,Add"), 3, "quote is not closed"},
  };
  for (const auto& [text, line, cause] : cases) {
    const json report = diagnose(write("table.csv", text));
    EXPECT_EQ(report["dropped_rows"], 1) << cause;
    EXPECT_EQ(report["task_count"], 2);
    EXPECT_EQ(finding(report, "truncated-input")["locations"][0]["line"], line);
    EXPECT_THAT(finding(report, "truncated-input")["evidence"], HasSubstr(cause));
  }
  EXPECT_EQ(
      diagnose(write("table.csv", clean + "Total,,,,,,,1316.875" + std::string(26, ',') + "\n"))["total_us"],
      1316.875);
}

TEST(Tables, UselessFilesAreRefusedWithPlaceAndCause) {
  const std::string clean = clean_table();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "input.csv:1: the file is empty"},
      {clean.substr(0, clean.find('\n') + 1), "input.csv:1: a header, but no rows"},
      {clean.substr(0, clean.find('\n') + 30), "input.csv:2: the file ends in the middle of a row"},
      {replaced(clean, "Duration(us)", "Length"), "input.csv:1: the header has no 'Task Duration(us)'"},
      {"city,people\nOslo,700000\n", "input.csv:1: not a profile"},
      {std::string("\x7F"
                   "ELF\0\0\1",
                   7),
       "input.csv:1: not a profile"},
      {"PK\3\4", "workbook"},
      {R"([{"name": "a", "ph": "X"}])", "is a timeline"},
      {"Device_id,Level,API Name,Time(us)\nhost,acl,aclInit,3\n", "lists host calls"},
      {std::string("SQLite format 3\0", 16) + std::string(200, 'x'), "input.csv: file is not a database"},
      {clean + std::string(3 << 20, 'x'), "longer than the limit of 1 MiB"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(refusal({"diagnose", write("input.csv", text)}), HasSubstr(message));
  EXPECT_THAT(refusal({"diagnose", scratch("absent.csv")}), HasSubstr("absent.csv: No such file"));
  write("folder/notes.txt", "hello");
  EXPECT_THAT(refusal({"diagnose", scratch("folder")}), HasSubstr("no device tasks found"));
}

TEST(Tables, ManyChunksInAnyOrderGiveExactStatistics) {
  std::mt19937 random(7);
  std::vector<Launch> launches;
  std::map<std::string, std::vector<double>> durations;
  for (int i = 0; i < 6000; ++i) {
    const std::string type = "Op" + std::string(random() % 40, 'x');
    launches.push_back({.type = type, .us = 1 + static_cast<double>(random() % 800'000) / 8, .gap_us = 1});
    durations[type].push_back(launches.back().us);
  }
  std::istringstream table(table_of(launches));
  Words lines;
  for (std::string line; std::getline(table, line);) lines.push_back(line + "\n");
  std::shuffle(lines.begin() + 1, lines.end(), random);
  std::string shuffled;
  for (const std::string& line : lines) shuffled += line;

  for (const std::string& text : {table.str(), shuffled}) {
    const json report = diagnose(write("table.csv", text + "damaged\n"));
    ASSERT_EQ(report["operators"].size(), durations.size());
    EXPECT_EQ(report["wall"]["idle_us"], 5999);
    EXPECT_EQ(finding(report, "truncated-input")["locations"][0]["line"], 6002);
    for (const json& op : report["operators"]) {
      std::vector<double>& us = durations[op["type"]];
      std::ranges::sort(us);
      EXPECT_EQ(op["calls"], us.size());
      EXPECT_EQ(op["median_us"], (us[(us.size() - 1) / 2] + us[us.size() / 2]) / 2);
      EXPECT_EQ(op["min_us"], us.front());
      EXPECT_EQ(op["max_us"], us.back());
    }
  }
}

TEST(Tables, EveryInstructionSetFindsTheSeparators) {
  std::mt19937 random(3);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (int round = 0; round < 200; ++round) {
      std::vector<bool> recorded(150);
      for (auto&& each : recorded) each = random() % 3 == 0;
      std::string text;
      std::vector<std::uint32_t> wanted = {UINT32_MAX};
      for (int line = 0; line < 3; ++line) {
        bool quoted = false;
        for (std::size_t length = random() % 300, separators = 0; length > 0; --length) {
          text += ",,,\"abcdefg"[random() % 11];
          quoted = quoted != (text.back() == '"');
          if (text.back() == ',' && !quoted && recorded.at(separators++)) wanted.push_back(text.size() - 1);
        }
        wanted.push_back(text.size());
        text += '\n';
      }
      CsvIndex index;
      const std::string padded = text + std::string(kCsvPadding, ',');
      index_csv({padded.data(), text.size()}, ',', '\n', CsvProjection(recorded), index);
      ASSERT_EQ(index.line_count, 3);
      ASSERT_EQ(std::vector(index.cell_ends.begin(), index.cell_ends.begin() + index.lines[3].end + 1),
                wanted)
          << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Tables, TimesKeepEveryNanosecond) {
  std::mt19937_64 random(5);
  StartCell start;
  CsvLines lines;
  for (int round = 0; round < 3000; ++round) {
    const auto ns =
        static_cast<std::int64_t>(random() % 3'000'000'000'000'000'000 >> (round % 2 * (random() % 62)));
    std::string text = fmt::format("{}.{:03}", ns / 1000, ns % 1000);
    if (round % 3 == 0) text.erase(text.find_last_not_of('0') + 1);
    lines.assign(text + (round % 5 == 0 ? "\t,1" : ",1"), {});
    ASSERT_EQ(start.read(lines[0], 0), ns) << text;
    ASSERT_EQ(time_ns(lines[0], 0), ns) << text;
    ASSERT_EQ(whole_us(lines[0], 0), ns / 1000) << text;
  }
}

}  // namespace
}  // namespace opsmith::test
