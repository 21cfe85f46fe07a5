// What a language binding needs: batches of any question, reports, files, and text.
#include <filesystem>
#include <zonetrace/batch.hpp>
#include <zonetrace/combine.hpp>
#include <zonetrace/convert.hpp>
#include <zonetrace/cpu.hpp>
#include <zonetrace/reports.hpp>
#include <zonetrace/save.hpp>
#include <zonetrace/text.hpp>
#include <zonetrace/view.hpp>

#include "program.hpp"

namespace scripting {

using namespace zonetrace;

const std::string stored = std::filesystem::path(STORED "/../../0.1/stored/").lexically_normal();
const std::string player = stored + "player.txt";

bool holds(const Result<std::string>& text, const char* part) {
  return text && text->find(part) != std::string::npos;
}

void read_text() {
  CHECK(text::printable("a\x1b") == "a\\x1b");
  CHECK(text::valid_utf8("caf\xe9") == "caf\xef\xbf\xbd");
  CHECK(text::parse_duration("1.5ms") == 1'500'000 && !text::parse_duration("soon"));
  CHECK(cpu::parse_cpu_list("0-2,6") == cpu::CpuList{0, 1, 2, 6});
}

void combine_tables() {
  const Trace trace = Trace::load(player).value();
  const NamedValues values{{"a", 1}, {"b", "x"}};
  const Table twins = trace.sql()->query_named("select :a n, :b n", values).value();
  CHECK(unique_names(twins) == std::vector<std::string>{"n", "n:2"});
  CHECK(columns_at(twins, {1}).at(0, 0) == Value("x"));
  const Table parts[] = {labelled(twins, "run", "first"), *trace.query("select 2 n")};
  CHECK(*to_string(*stacked(parts), {Format::csv}) == "run,n,n\nfirst,1,x\n,2,\n");
}

void ask_many() {
  std::vector<BatchAnswer> answers;
  const auto take = [&](BatchAnswer answer) -> Result<void> {
    answers.push_back(std::move(answer));
    return {};
  };
  const BatchQuestion frames = [](const Trace& trace, const std::string&) {
    return trace.frame_stats({}, 1'000'000);
  };
  CHECK(ask_each({player, "gone"}, frames, {.threads = 2}, take));
  CHECK(answers.size() == 2 && answers[0].rows->at(0, "pid") == Value(4100) && !answers[1].rows);
  CHECK(query_each({player}, "select :n", {.named_parameters = NamedValues{{"n", 7}}}, take));
  CHECK(answers[2].rows->at(0, 1) == Value(7));
}

void print_reports() {
  const Trace trace = Trace::load(player).value();
  CHECK(holds(to_string(*trace.summary(), "my.trace"), "my.trace"));
  CHECK(holds(to_string(*trace.explain({.filter = {.names = {"layout"}}}, 1), {}, true), "layout"));
  const CpuTables phone = cpu_tables(stored + "phone-v1.tar").value();
  CHECK(phone.cpus.at(0, "cpu") == Value(0) && !phone.features.empty() && phone.caches.find_column("level"));
  CHECK(tuner_table(stored + "tuner.json")->at(0, "tuner").is_text());
}

void export_runs() {
  std::string text;
  const auto sink = [&](std::string_view piece) -> Result<void> {
    text += piece;
    return {};
  };
  CHECK(profile_format_named("svg") == ProfileFormat::svg);
  CHECK(profile_format_of_path("a.speedscope.json") == ProfileFormat::speedscope);
  CHECK(profile_format_of_path("a.profile.json") == ProfileFormat::profile);
  CHECK(convert(Run{player}, ProfileFormat::folded, sink, {}, FlameOptions{.unit = "ns"})->warnings.empty());
  CHECK(holds(text, "layout"));
  CHECK(convert(Run{player}, ProfileFormat::svg, sink, {}, {.title = "My flames"}) &&
        holds(text, "My flames"));
  text.clear();
  CHECK(write_page(Run{player}, sink, {}, {.by_thread = true}) && Trace::from_bytes(text));
}

void save_files() {
  const auto write = [](const TextSink& sink) { return sink("n\n"); };
  CHECK(save_file("saved-rows.csv", write, SaveOptions{.formats = {"csv"}}));
  CHECK(!save_file("saved-rows.html", write, {.formats = {"csv"}}));
  CHECK(!save_file("saved-rows.csv", write, {.inputs = {"./saved-rows.csv"}}));
  CHECK(!save_file("saved-rows.csv", [](const TextSink&) -> Result<void> { return Error{"no rows"}; }));
  CHECK(std::filesystem::file_size("saved-rows.csv") == 2 && std::filesystem::remove("saved-rows.csv"));
}

const Checks checks([] {
  read_text();
  combine_tables();
  ask_many();
  print_reports();
  export_runs();
  save_files();
});

}  // namespace scripting
