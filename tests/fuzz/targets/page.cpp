#include <vector>

#include "fuzz/model_checks.hpp"
#include "fuzz/target.hpp"
#include "fuzz/uses.hpp"
#include "trace/import/page/stored_columns.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::fuzz {
namespace {

using trace::page::Coding;

void read_page(std::string_view input) {
  if (!trace::page_format.recognises(input.substr(0, trace::head_size))) return;
  const Result<Trace> trace = Trace::from_bytes(std::string(input), {.max_unpacked_bytes = 1 << 20});
  if (!trace) return;
  check_columns(*trace::model_of(*trace));
  check_structure(*trace::model_of(*trace));
  use_trace(*trace, input);
}

std::string with_another_number(std::string_view bytes, Coding coding, std::minstd_rand& random) {
  std::vector<std::int64_t> numbers = trace::page::decode_numbers(bytes, coding);
  if (numbers.empty()) return std::string(bytes);
  const auto pick = [&](auto& among) -> auto& { return among[random() % std::size(among)]; };
  const std::int64_t values[] = {static_cast<std::int64_t>(random() % 14) - 1,
                                 trace::page::wrapping_sum(pick(numbers), random() % 2 == 0 ? 0 : 1),
                                 INT64_MAX >> random() % 64, INT64_MIN >> random() % 64, INT64_MAX / 2};
  pick(numbers) = pick(values);
  return trace::page::encode_numbers(numbers, coding);
}

/// Changes what one column holds, and packs it again.
void mutate_page(std::string& html, std::minstd_rand& random, Mutator blindly) {
  constexpr std::string_view size_is = "data-bytes=\"";
  const std::size_t start = html.find("data-coding=", random() % (html.size() + 1));
  const std::size_t size_at = html.find(size_is, start), content_at = html.find('>', size_at);
  const std::size_t end = html.find('<', content_at);
  if (end == trace::npos || random() % 16 == 0) return blindly(html);

  const std::string tag = html.substr(start, content_at - start);
  const auto changed = trace::without_throwing<std::string>([&] {
    const auto size = trace::to_integer<std::uint16_t>(trace::page::attribute(tag, "data-bytes"));
    std::string bytes = trace::page::unpack(html.substr(content_at, end - content_at), size.value_or(0));
    const std::string_view coding = trace::page::attribute(tag, "data-coding");
    if ((coding == "plain" || coding == "delta") && random() % 8 != 0)
      return with_another_number(bytes, coding == "plain" ? Coding::plain : Coding::delta, random);
    blindly(bytes);
    return bytes;
  });
  if (!changed) return blindly(html);
  html.replace(size_at, end - size_at,
               std::string(size_is) + std::to_string(changed->size()) + "\">" + trace::page::pack(*changed));
}

const Registration page("page", {read_page, mutate_page});

}  // namespace
}  // namespace zonetrace::fuzz
