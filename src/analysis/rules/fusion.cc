// Operators that follow each other and would be faster as one.

#include <algorithm>
#include <map>

#include "analysis/rules/rule.h"
#include "base/digest.h"

namespace opsmith {
namespace {

constexpr std::size_t kMaxLength = 10;
constexpr std::size_t kMaxFindings = 5;
/// Below this, launching costs more than moving the tensor.
constexpr double kLargeBytes = 4 << 20;

/// What the search needs of a kernel, small enough to stay in the cache.
struct Link {
  std::uint32_t op = OperatorTable::kNone;
  std::uint32_t type_hash = 0;
  bool fusible = false;  ///< A vector operator with known traffic.
  bool ends_sequence = false;
  float read_bytes = 0;     ///< Of the largest input,
  float written_bytes = 0;  ///< and of the largest output.
  float traffic_bytes = 0;
};

std::vector<Link> links_of(const RunFacts& facts) {
  return by_kernel<Link>(facts.table, [&](const Operator& op) {
    const auto index = static_cast<std::uint32_t>(&op - facts.table.operators.data());
    if (op.work.family != WorkFamily::vector || !(op.traffic.bytes < 1e30) || op.kernel->inputs.empty()) {
      return Link{.op = index, .ends_sequence = !op.is_second_half};
    }
    return Link{.op = index,
                .type_hash = static_cast<std::uint32_t>(op.type_hash),
                .fusible = true,
                .read_bytes = op.traffic.largest_input_bytes,
                .written_bytes = op.traffic.largest_output_bytes,
                .traffic_bytes = static_cast<float>(op.traffic.bytes)};
  });
}

/// All occurrences of one sequence of operators.
struct Sequence {
  std::array<std::uint32_t, kMaxLength> ops = {};
  std::size_t length = 0;
  const Task* first = nullptr;
  std::size_t occurrences = 0;
  double kernel_ns = 0;
  double gap_ns = 0;
};

class Sequences {
 public:
  void extend(const Task& task, std::uint32_t op, std::int64_t gap_ns) {
    if (open_.length == kMaxLength) close();
    if (open_.length == 0) open_.first = &task;
    open_.gap_ns += open_.length > 0 ? static_cast<double>(gap_ns) : 0;
    open_.kernel_ns += static_cast<double>(task.duration_ns);
    open_.ops[open_.length++] = op;
    key_.add(op);
  }

  void close() {
    if (open_.length >= 2) {
      const std::uint32_t id = ids_.insert(key_, ids_.size());
      if (id == all.size()) all.push_back({open_.ops, open_.length, open_.first});
      ++all[id].occurrences;
      all[id].kernel_ns += open_.kernel_ns;
      all[id].gap_ns += open_.gap_ns;
    }
    key_ = {};
    open_.length = 0;
    open_.kernel_ns = open_.gap_ns = 0;
  }

  std::vector<Sequence> all;

 private:
  Sequence open_;
  Digest key_;
  DigestMap ids_;
};

std::string name_of(const Sequence& sequence, const RunFacts& facts) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < sequence.length; ++i)
    labels.push_back(facts.table.operators[sequence.ops[i]].label());
  return join(labels, " > ");
}

std::vector<Hit> largest_savings(std::vector<Hit> hits) {
  std::ranges::stable_sort(hits, std::greater(), &Hit::saving_us);
  hits.resize(std::min(hits.size(), kMaxFindings));
  return hits;
}

/// Data flow is not recorded. An operator is taken to feed the next if that one reads a tensor of the
/// size that it wrote, or that it read itself without writing one. Small operators may come between.
Sequences large_tensor_chains(const Run& run, const std::vector<Link>& links) {
  Sequences chains;
  const Link* last = nullptr;
  float carried_bytes = 0;
  for (const Task& task : run.tasks) {
    const Link& link = links[task.kernel];
    const bool small = link.traffic_bytes < std::max<double>(kLargeBytes, carried_bytes / 16);
    if (small && !link.ends_sequence) continue;
    // The same type twice is a loop over tensors, as in an optimizer.
    if (last && (link.ends_sequence || link.read_bytes != carried_bytes || link.type_hash == last->type_hash))
      chains.close();
    last = link.ends_sequence ? nullptr : &link;
    carried_bytes = link.ends_sequence                          ? 0
                    : link.written_bytes < link.read_bytes / 16 ? link.read_bytes
                                                                : link.written_bytes;
    if (last) chains.extend(task, link.op, 0);
  }
  chains.close();
  return chains;
}

/// The chains that work on tensors of one size, which one fused operator would often replace together.
struct RoundTrips {
  const Task* first = nullptr;
  std::vector<std::string> chains;
  double total_us = 0;
  double moved_bytes = 0;
  double spared_bytes = 0;
  double saving_us = 0;
};

void add_chain(const Sequence& chain, const RunFacts& facts, const std::vector<Link>& links,
               RoundTrips& trips) {
  const double chain_us = chain.kernel_ns / 1000;
  const auto runs = static_cast<double>(chain.occurrences);
  double moved_bytes = 0;
  double spared_bytes = 0;
  double memory_bound_us = 0;
  for (std::size_t i = 0; i < chain.length; ++i) {
    const Operator& op = facts.table.operators[chain.ops[i]];
    const Link& link = links[op.sample.kernel];
    moved_bytes += link.traffic_bytes;
    spared_bytes += (i > 0 ? link.read_bytes : 0) + (i + 1 < chain.length ? link.written_bytes : 0);
    memory_bound_us += op.bound == Bound::memory ? op.call_us * runs : 0;
  }
  if (memory_bound_us < 0.5 * chain_us) return;
  spared_bytes = std::min(spared_bytes, moved_bytes - links[chain.first->kernel].read_bytes);
  if (!trips.first) trips.first = chain.first;
  if (trips.chains.size() < 3) trips.chains.push_back(name_of(chain, facts));
  trips.total_us += chain_us;
  trips.moved_bytes += moved_bytes * runs;
  trips.spared_bytes += spared_bytes * runs;
  trips.saving_us += std::min(chain_us, memory_bound_us) * spared_bytes / moved_bytes;
}

std::vector<Hit> gm_round_trip(const RunFacts& facts) {
  if (facts.rows_missing) return {};
  const std::vector<Link> links = links_of(facts);
  std::map<double, RoundTrips> by_elements;
  for (const Sequence& chain : large_tensor_chains(*facts.run, links).all) {
    if (chain.kernel_ns / 1000 < 0.001 * facts.table.total_us) continue;
    add_chain(chain, facts, links,
              by_elements[elements(*largest_tensor(facts.table.operators[chain.ops[1]].kernel->inputs))]);
  }
  std::vector<Hit> hits;
  for (const auto& [count, trips] : by_elements) {
    if (!trips.first || trips.total_us < 0.01 * facts.table.total_us) continue;
    hits.push_back(
        {.saving_us = trips.saving_us,
         .evidence = fmt::format(
             "{} on {} tensors move {}; if each operator feeds the next, {} would do",
             format_time(trips.total_us),
             shapes_text({*largest_tensor(facts.run->kernels[trips.first->kernel].inputs)}),
             format_bytes(trips.moved_bytes), format_bytes(trips.moved_bytes - trips.spared_bytes)),
         .subject = join(trips.chains, ", "),
         .locations = {location_of(*facts.run, *trips.first)}});
  }
  return largest_savings(std::move(hits));
}

std::vector<Hit> fusible_sequence(const RunFacts& facts) {
  if (!facts.timed_by_tasks || !facts.whole_model) return {};
  const std::vector<Link> links = links_of(facts);
  Sequences sequences;
  std::int64_t end_ns = 0;
  for (const Task& task : facts.run->tasks) {
    const Link& link = links[task.kernel];
    if (link.fusible) sequences.extend(task, link.op, std::max<std::int64_t>(task.start_ns - end_ns, 0));
    if (link.ends_sequence) sequences.close();
    end_ns = std::max(end_ns, task.end_ns());
  }
  sequences.close();
  std::vector<Hit> hits;
  for (const Sequence& sequence : sequences.all) {
    const double span_us = (sequence.kernel_ns + sequence.gap_ns) / 1000;
    const double host_share = sequence.gap_ns / 1000 / span_us;
    if (sequence.occurrences < 5 || span_us < 0.01 * facts.wall.whole.wall_us || !(host_share >= 0.4))
      continue;
    hits.push_back(
        {.saving_us = sequence.gap_ns / 1000,
         .evidence = fmt::format("{} of {} vector operators take {}, {} of it between their launches",
                                 counted(sequence.occurrences, "run"), sequence.length, format_time(span_us),
                                 format_share(host_share)),
         .subject = name_of(sequence, facts),
         .locations = {location_of(*facts.run, *sequence.first)}});
  }
  return largest_savings(std::move(hits));
}

MaybeHit layout_conversions(const Probe& p) {
  if (!contains(p.op.kernel->type.empty() ? p.op.name : p.op.kernel->type, "TransData")) return {};
  return p.hit(p.op.typical_us(),
               [] { return "converts between plain and blocked layouts, and computes nothing"; });
}

constexpr auto kRules = std::to_array<Rule>({
    {.text = {.name = "gm-round-trip",
              .summary = "Operators hand a large tensor to each other through memory.",
              .when = "Two to ten vector operators of 4 MiB or more follow each other, each reading a tensor "
                      "of the size that the one before wrote or read. They take 1% of the kernel time or "
                      "more, at least half of it memory-bound.",
              .saving = "Their memory-bound time, times the share of bytes that would stay on the chip. A "
                        "reduction over rows too long for UB needs a second pass and saves less.",
              .fix = "fuse them, so that intermediates stay in UB; look for a fused library operator first",
              .must_move = "bytes moved and kernel time fall",
              .origin = "V8; advisor: fusible sequences, by transfer share"},
     .need = Need::shapes,
     .on_run = gm_round_trip},
    {.text = {.name = "fusible-sequence",
              .summary = "A sequence of small operators recurs, and the device waits between them.",
              .when = "Two to ten vector operators recur 5 times or more and take 1% of the wall time, 40% "
                      "or more of it in gaps.",
              .saving = "The gaps within the sequence; they are also part of host-gaps.",
              .fix = "fuse the sequence, or compute what is the same in every layer once",
              .must_move = "launches and idle time fall",
              .origin = "advisor: fusible sequences, by host share"},
     .need = Need::timeline,
     .on_run = fusible_sequence},
    {.text = {.name = "layout-conversions",
              .summary = "Time goes into TransData.",
              .when = "Any TransData launch.",
              .saving = "All of their time.",
              .fix = "convert weights once and keep them so; keep one layout between neighbouring operators",
              .must_move = "TransData calls fall"},
     .role = Rule::Role::cause,
     .across_types = true,
     .on_operator = layout_conversions},
});

}  // namespace

std::span<const Rule> fusion_rules() { return kRules; }

}  // namespace opsmith
