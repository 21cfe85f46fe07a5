#include "cli/input/profile_input.hpp"
#include "trace/api/zones_of_run.hpp"

namespace zonetrace::cli {
namespace {

Result<Exit> run_hotspots(Arguments& arguments) {
  std::string path, view_name;
  std::optional<std::string> typed_share;
  ProfileInput input;
  Output output;
  arguments.add_required("FILE", &path, "A saved profile, folded stacks or a trace; - for standard input");
  arguments.add("--view", &view_name,
                "Zones under their callers (default), callers under their zones, or each name once", "V",
                {"top-down", "bottom-up", "flat"});
  arguments.add("--min-share", &typed_share, "Leave out smaller rows (default: 0.5% in a table, else 0)",
                "PERCENT");
  input.declare(arguments);
  output.declare(arguments);
  arguments.parse(output);

  const bool for_people = output.format == "table";
  const auto min_share = parse_percentage("--min-share", typed_share.value_or(for_people ? "0.5" : "0"));
  const auto zones = checked(trace::zones_of({path}, input.zone_options(path, output)));
  const ZoneView view = view_name == "flat"        ? ZoneView::flat
                        : view_name == "bottom-up" ? ZoneView::bottom_up
                                                   : ZoneView::top_down;
  const auto found = checked(
      trace::hot_spots_of(zones, input.weight(), {view, min_share, for_people, /*for_drawing=*/false}));
  auto printed = output.print(found.table, found.main_columns);
  print_messages("warning", zones.warnings);
  return printed;
}

const Registration hotspots_command(
    {"hotspots",
     40,
     run_hotspots,
     "Where the time lives, in a profile, folded stacks or a trace's slices or samples",
     {"hotspots run.json", "hotspots run.json --view flat --limit 10", "hotspots perf.txt --event cycles",
      R"(hotspots trace.html --name "Choreographer*" --view bottom-up)"}});

}  // namespace
}  // namespace zonetrace::cli
