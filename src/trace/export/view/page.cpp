#include "trace/export/view/page.hpp"

#include <fmt/core.h>

#include "runtime/text/escape.hpp"
#include "trace/export/view/viewer_sources.hpp"

namespace zonetrace::trace::page {
namespace {

// The policy has the browser itself refuse every request.
constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="zonetrace">
<meta name="zonetrace-version" content="{version}">
<meta name="zonetrace-holds" content="{holds}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='-3 -3 22 22'%3E%3Crect x='-3' y='-3' width='22' height='22' rx='5' fill='%233654d6'/%3E%3Cpath d='M2.5 3.5h11M2.5 8h4M9.5 8h4M9.5 12.5h1.5' stroke='white' stroke-width='2.4' stroke-linecap='round'/%3E%3C/svg%3E">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<div id="app"><p class="message">Loading… <span class="later">If this stays, the file is cut off or scripts are turned off.</span></p></div>
)";

std::string as_html_text(std::string_view words) {
  std::string html;
  for (const char c : text::printable(words)) {
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      html += fmt::format("&#{};", int{c});
    } else {
      html += c;
    }
  }
  return html;
}

}  // namespace

void Page::add_bytes(const std::string& name, Coding coding, std::size_t rows, std::string bytes,
                     std::string_view holds) {
  constexpr std::size_t worth_a_thread = 1 << 20;
  const std::string tag = fmt::format(
      R"(<script type="text/plain" data-column="{}"{} data-coding="{}" data-rows="{}" data-bytes="{}">)",
      name, holds.empty() ? "" : fmt::format(R"( data-holds="{}")", holds),
      coding_names[static_cast<std::size_t>(coding)], rows, bytes.size());
  const std::launch when =
      bytes.size() < worth_a_thread ? std::launch::deferred : std::launch::async | std::launch::deferred;
  columns_.push_back(std::async(when, [tag, held = std::move(bytes)]() mutable {
    return tag + pack(std::exchange(held, {})) + "</script>\n";
  }));
}

void Page::add_numbers(const std::string& name, std::span<const std::int64_t> numbers, Coding coding,
                       std::string_view holds) {
  add_bytes(name, coding, numbers.size(), encode_numbers(numbers, coding), holds);
}

void Page::add_texts(const std::string& name, std::size_t rows, std::string bytes, std::string_view holds) {
  add_bytes(name, Coding::text, rows, std::move(bytes), holds);
}

void Page::add_json(const std::string& name, std::string_view json) {
  std::string bytes;
  append_text(bytes, json);
  add_texts(name, 1, std::move(bytes));
}

Result<void> Page::write(std::string_view holds, std::string_view title, const TextSink& sink) && {
  Result<void> written =
      sink(fmt::format(page_head, fmt::arg("version", format_version), fmt::arg("holds", holds),
                       fmt::arg("title", as_html_text(title)), fmt::arg("style", viewer_style)));
  for (std::future<std::string>& column : columns_) {
    if (written) written = sink(column.get());
  }
  return written ? sink(fmt::format("<script>\n{}</script>\n</body>\n</html>\n", viewer_script)) : written;
}

}  // namespace zonetrace::trace::page
