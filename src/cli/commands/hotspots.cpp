#include "cli/input/profile_input.hpp"
#include "trace/api/zones_of_run.hpp"

namespace zonetrace::cli {
namespace {

class HotspotsCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"FILE", &path_, "A saved profile, folded stacks or a trace; - for standard input", "", true});
    arguments.push_back({"--view",
                         &view_,
                         "Zones under their callers (default), callers under their zones, or each name once",
                         "V",
                         false,
                         {"top-down", "bottom-up", "flat"}});
    arguments.push_back(
        {"--min-share", &min_share_, "Leave out smaller rows (default: 0.5% in a table, else 0)", "PERCENT"});
    input_.declare(arguments);
    output_.declare(arguments);
    output_.declare_row_flags(arguments);
  }

  Result<Exit> run() override {
    const bool for_people = output_.write_options().format == Format::table;
    const auto min_share = parse_percentage("--min-share", min_share_.value_or(for_people ? "0.5" : "0"));
    if (!min_share) return min_share.error();
    auto options = input_.zone_options(path_, output_);
    const auto zones = options ? trace::zones_of({path_}, *options) : options.error();
    if (!zones) return zones.error();
    options->load = {};  // wipes the progress bar
    options->view = view_ == "flat"        ? ZoneView::flat
                    : view_ == "bottom-up" ? ZoneView::bottom_up
                                           : ZoneView::top_down;
    const auto found = trace::hot_spots_of(*zones, *options, *min_share, for_people);
    if (!found) return found.error();
    auto printed = output_.print(found->table, found->main_columns);
    print_messages("warning", zones->warnings);
    return printed;
  }

 private:
  std::string path_;
  std::string view_;
  std::optional<std::string> min_share_;
  ProfileInput input_;
  Output output_;
};

const Registration<HotspotsCommand> hotspots_command(
    {"hotspots",
     40,
     "Where the time lives, in a profile, folded stacks or a trace's slices or samples",
     {"hotspots run.json", "hotspots run.json --view flat --limit 10", "hotspots perf.txt --event cycles",
      R"(hotspots trace.html --name "Choreographer*" --view bottom-up)"}});

}  // namespace
}  // namespace zonetrace::cli
