#pragma once

#include <fmt/core.h>

#include "support.h"

namespace opsmith::test {

/// A synthetic vector kernel under `msprof op`, on a chip rated at 1800 MHz.
struct OpRun {
  std::vector<double> block_us = std::vector<double>(48, 100);
  double vector = 0.3;
  double mte2 = 0.9;
  double load_kib = 64;
  double loaded_kib = 640;  ///< Per block.
  double path_percent = 70;
  double l2_hit_rate = 0.9;
  double conflicts = 0;
  int current_mhz = 1800;
};

inline std::string write_op_folder(const OpRun& op, const std::string& folder = "OPPROF_1") {
  const std::string common =
      "block_id,sub_block_id,aic_time(us),aic_total_cycles,aiv_time(us),aiv_total_cycles,";
  std::string pipes = common + "aiv_vec_time(us),aiv_scalar_time(us),aiv_mte2_time(us),aiv_mte3_time(us),\n";
  std::string memory =
      common + "aiv_mte2_instructions,GM_to_UB_datas(KB),GM_to_UB_bw_usage_rate(%),UB_to_GM_datas(KB),\n";
  std::string l2 = common + "aiv_r0_read_cache_hit,aiv_r0_read_cache_miss_allocate,\n";
  std::string conflicts = common + "aiv_vec_total_cflt_ratio,aiv_vec_bank_cflt_ratio,\n";
  for (std::size_t block = 0; block < op.block_us.size(); ++block) {
    const double us = op.block_us[block];
    const std::string start = fmt::format("{},vector0,NA,NA,{},{},", block, us, us * 1800);
    pipes += fmt::format("{}{},1,{},1,\n", start, us * op.vector, us * op.mte2);
    memory +=
        fmt::format("{}{},{},{},1,\n", start, op.loaded_kib / op.load_kib, op.loaded_kib, op.path_percent);
    l2 += fmt::format("{}{},{},\n", start, 1000 * op.l2_hit_rate, 1000 * (1 - op.l2_hit_rate));
    conflicts += fmt::format("{0}{1},{1},\n", start, op.conflicts);
  }
  write(
      folder + "/OpBasicInfo.csv",
      fmt::format(
          "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq,\n"
          "synthetic,vector,{},{},NA,0,1,{},1800,\n",
          std::ranges::max(op.block_us) + 2, op.block_us.size(), op.current_mhz));
  write(folder + "/PipeUtilization.csv", pipes);
  write(folder + "/Memory.csv", memory);
  write(folder + "/L2Cache.csv", l2);
  write(folder + "/ResourceConflictRatio.csv", conflicts);
  return scratch(folder);
}

}  // namespace opsmith::test
