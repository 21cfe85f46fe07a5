#include "trace/import/chrome/json_input.hpp"

#include "trace/import/chrome/json_extent.hpp"
#include "trace/import/containers/containers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {

void JsonInput::skip(std::size_t size) {
  stream_.skip(size);
  position_ += size;
  if (!is_plain_file_) settings_.check_unpacked_size(position_);
  settings_.progress(position_);
}

char JsonInput::next(std::string_view passed_over) {
  for (std::string_view text; !(text = peek(4096)).empty(); skip(text.size())) {
    const auto* found = std::find_if(text.begin(), text.end(),
                                     [&](char c) { return !is_blank(c) && passed_over.find(c) == npos; });
    if (found == text.end()) continue;
    skip(static_cast<std::size_t>(found - text.begin()));
    return *found;
  }
  return 0;
}

std::string JsonInput::take_value(bool& whole) {
  const char first = next();
  for (std::size_t wanted = 4096;; wanted = std::min(wanted * 4, json_size_limit)) {
    const std::string_view text = peek(wanted);
    std::size_t size = text.find_first_of(",}]");
    if (first == '{' || first == '[' || first == '"') {
      const Extent extent = extent_of(text, false);
      size = extent.end == Extent::End::whole ? extent.size : npos;
    }
    whole = size != npos;
    if (whole || text.size() < wanted) {
      std::string value(text.substr(0, size));
      skip(value.size());
      return value;
    }
    if (!is_plain_file_) settings_.check_unpacked_size(position_ + text.size());
    if (wanted == json_size_limit) throw Failure("one value of its JSON is larger than the limit of 4 GiB");
  }
}

}  // namespace zonetrace::trace::chrome
