#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "trace/import/containers/size_limit.hpp"

namespace zonetrace::trace {

/// What the containers around a trace have to say about it. Complete once the stream has ended.
struct ContainerReport {
  /// Given beforehand: the member of an archive to read, with `*` as a wildcard. Empty for its first trace.
  std::string wanted_member;
  /// Given beforehand too.
  SizeLimit size_limit;
  bool found_wanted_member = false;
  /// The member that is read. Within an inner archive, it starts with that archive's name and a slash.
  std::string member;
  /// Members that would have done as well.
  std::vector<std::string> other_traces;
  /// Outermost first.
  std::vector<std::string> layers;
  /// An editor, a terminal or a browser changed the text, which says nothing about the recording.
  bool resaved = false;
  /// Why the data stops early; empty if it does not.
  std::string cut;
  std::vector<std::string> skipped_members;
  /// Those of them that are logs beside a trace, a bugreport's main text first.
  std::vector<std::string> skipped_logs;
};

/// The input is of another kind altogether, and not a trace that is empty or damaged.
class NoTrace : public Failure {
 public:
  using Failure::Failure;
};

/// "a, b, c", or for many, the first few and how many more.
std::string list_members(const std::vector<std::string>& names);

/// Bytes that can be read once, and looked into before that. Throws Failure.
class PeekStream {
 public:
  /// Gives 0 only at the end.
  using Source = std::function<std::size_t(char* to, std::size_t size)>;

  explicit PeekStream(Source source) : source_(std::move(source)) {}
  /// Over bytes that are already in memory.
  explicit PeekStream(std::string bytes) : buffer_(std::move(bytes)) {}

  /// The next `size` bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t size);
  /// Only bytes that peek() has shown.
  void skip(std::size_t size) { used_ += size; }
  /// Gives 0 only at the end.
  std::size_t read(char* to, std::size_t size);
  /// Fails if there are more than `limit` bytes, naming them `what`.
  std::string read_all(std::size_t limit, std::string_view what);

 private:
  Source source_;
  std::string buffer_;
  std::size_t used_ = 0;
};

using Input = std::shared_ptr<PeekStream>;

inline Input stream_of(PeekStream::Source source) { return std::make_shared<PeekStream>(std::move(source)); }

/// `produce` appends the next piece, which may be empty, and gives false once there is no more.
Input stream_of_pieces(std::function<bool(std::string& out)> produce);

/// The same bytes. `meter` is told the size of each read, and throws to end the load.
Input metered(Input input, std::function<void(std::size_t)> meter);

/// How many bytes a container or a format is known by.
inline constexpr std::size_t head_size = 16 << 10;

/// How much a container takes from its input at a time.
inline constexpr std::size_t input_piece_size = 128 << 10;

}  // namespace zonetrace::trace
