#include "trace/import/text_file.hpp"

#include "trace/import/containers/input_file.hpp"
#include "trace/import/containers/unwrap.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {

Result<std::string> read_text_file(const std::string& path, std::size_t size_limit) {
  const auto read = [&] {
    ContainerReport report;
    std::string text =
        unwrap(stream_of(std::make_shared<InputFile>(path)), report)->read_all(size_limit, "it");
    if (!report.cut.empty()) throw Failure(report.cut);
    return text;
  };
  return without_throwing<std::string>(read, shown_name(path) + ": ");
}

}  // namespace zonetrace::trace
