#include "trace/import/perfetto/packet_pass.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "runtime/text/quantities.hpp"
#include "trace/import/common/pipeline.hpp"
#include "trace/import/containers/unpack.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::perfetto {
namespace {

/// The most that Perfetto's own writer can put in a packet (protozero's proto_utils.h, kMaxMessageLength).
constexpr std::size_t packet_size_limit = 256 << 20;
constexpr char packet_tag = '\n';

/// A tag and a length, which may promise more than is there.
struct Header {
  std::uint64_t tag = 0;
  std::uint64_t body_size = 0;
  /// 0 if the header itself is not whole.
  std::size_t size = 0;

  explicit Header(std::string_view bytes) {
    const auto ends_varint = [](char c) { return (c & 0x80) == 0; };
    const std::string_view start = bytes.substr(0, 8);
    if (std::count_if(start.begin(), start.end(), ends_varint) < 2) return;
    const char* at = bytes.data();
    tag = protozero::decode_varint(&at, at + bytes.size());
    body_size = protozero::decode_varint(&at, bytes.data() + bytes.size());
    size = static_cast<std::size_t>(at - bytes.data());
  }
};

/// Removes the first packet, if it is whole.
std::optional<std::string_view> take_packet(std::string_view& bytes) {
  if (!bytes.starts_with(packet_tag)) return std::nullopt;
  const Header header(bytes);
  if (header.size == 0 || header.body_size > bytes.size() - header.size) return std::nullopt;
  const std::string_view packet = bytes.substr(header.size, header.body_size);
  bytes.remove_prefix(header.size + packet.size());
  return packet;
}

bool holds_packets(std::uint64_t number) {
  return number == field::packet::zlib_packets || number == field::packet::zstd_packets;
}

class PacketPass {
 public:
  PacketPass(PeekStream& stream, bool can_reread, const ReadSettings& settings,
             const std::function<void(Packet&)>& take)
      : stream_(stream),
        can_reread_(can_reread),
        settings_(settings),
        take_(take),
        claimed_(settings.workers),
        slots_(pipeline_slots(settings.workers)) {}

  PacketsRead run() {
    run_pipeline({std::bind_front(&PacketPass::claim, this), std::bind_front(&PacketPass::prepare, this),
                  std::bind_front(&PacketPass::commit, this)},
                 claimed_.size());
    return read_;
  }

 private:
  /// Whole packets, but for the last of a file that was cut.
  struct Window {
    std::vector<char> buffer;
    std::string_view bytes;
    std::uint64_t offset = 0;
  };

  struct alignas(128) Slot {
    Window window;
    std::deque<std::string> unpacked;
    std::size_t unpacked_size = 0;
    std::vector<Packet> packets;
    std::int64_t damaged = 0;
  };

  /// The buffer grows with what arrives, and never by what a length claims.
  std::string_view fill(std::vector<char>& buffer, std::size_t filled) {
    const std::size_t wanted = std::max(filled + filled / 2 + 1, settings_.window_size);
    if (buffer.size() < wanted) buffer.resize(wanted);
    while (!ended_ && filled < wanted) {
      const std::size_t got = stream_.read(buffer.data() + filled, wanted - filled);
      ended_ = got == 0;
      filled += got;
    }
    return {buffer.data(), filled};
  }

  bool claim(std::size_t worker) {
    if (ended_) return false;
    Window& window = claimed_[worker];
    if (window.buffer.size() < left_over_.size()) window.buffer.resize(left_over_.size());
    std::copy(left_over_.begin(), left_over_.end(), window.buffer.begin());
    std::string_view bytes(window.buffer.data(), left_over_.size());
    std::string_view rest;
    do {
      rest = bytes = fill(window.buffer, bytes.size());
      while (take_packet(rest)) {
      }
      if (!rest.empty()) check_unfinished(rest, read_.bytes + bytes.size() - rest.size());
    } while (!ended_ && rest.size() == bytes.size());
    if (!ended_) bytes.remove_suffix(rest.size());
    left_over_ = rest;
    window.bytes = bytes;
    window.offset = std::exchange(read_.bytes, read_.bytes + bytes.size());
    return true;
  }

  void check_unfinished(std::string_view rest, std::uint64_t offset) {
    const Header header(rest);
    const std::string place = text::format_count(static_cast<std::int64_t>(offset));
    if (rest.front() != packet_tag || (header.size == 0 && rest.size() >= 8)) {
      read_.cut = "the file is damaged: no packet starts at byte " + place;
    } else if (header.body_size > packet_size_limit) {
      read_.cut = fmt::format("the packet at byte {} claims more than the limit of 256 MiB", place);
    } else if (ended_) {
      read_.cut = "the file stops in the middle of the packet at byte " + place;
    }
    ended_ = !read_.cut.empty() || ended_;
  }

  void prepare(std::size_t worker, std::size_t index) {
    Slot& slot = slots_[index];
    std::swap(slot.window, claimed_[worker]);
    slot.packets.clear();
    slot.unpacked.clear();
    slot.unpacked_size = 0;
    slot.damaged = 0;
    std::string_view rest = slot.window.bytes;
    while (const auto packet = take_packet(rest)) add_packet(slot, *packet, false);

    // One compressed packet may be most of a trace, so what is left of it is worth unpacking.
    if (!rest.starts_with(packet_tag)) return;
    rest.remove_prefix(Header(rest).size);
    if (const Header inner(rest); inner.size != 0 && holds_packets(inner.tag >> 3)) {
      add_unpacked(slot, static_cast<std::uint32_t>(inner.tag >> 3), rest.substr(inner.size));
    }
  }

  /// From any thread, so that the limit holds for all slots together while they fill.
  void count_unpacked(std::size_t size) { settings_.check_unpacked_size(unpacked_total_ += size); }

  /// False unless all of it could be read.
  bool add_unpacked(Slot& slot, std::uint32_t number, std::string_view packed) {
    std::string& bytes = slot.unpacked.emplace_back();
    const auto unpack = number == field::packet::zlib_packets ? unpack_zlib : unpack_zstd;
    const bool whole = unpack(packed, bytes, packet_size_limit - slot.unpacked_size,
                              [this](std::size_t size) { count_unpacked(size); });
    if ((slot.unpacked_size += bytes.size()) > packet_size_limit) {
      throw Failure("its compressed packets unpack to more than 256 MiB at once, which is the limit");
    }
    if (bytes.size() * 2 < bytes.capacity()) bytes.shrink_to_fit();
    std::string_view rest = bytes;
    while (const auto packet = take_packet(rest)) add_packet(slot, *packet, true);
    return whole && rest.empty();
  }

  void add_packet(Slot& slot, std::string_view bytes, bool was_packed) try {
    Packet packet{bytes};
    for (const Field& part : Fields(bytes)) {
      if (holds_packets(part.number)) {
        if (was_packed || !add_unpacked(slot, part.number, part.bytes)) ++slot.damaged;
        return;
      }
      if (part.number != field::packet::ftrace_events || !part.is_bytes) continue;
      packet.outline = outline_bundle(part.bytes);
      if (can_reread_ && !was_packed) {
        packet.outline->bundle.address = slot.window.offset + (part.bytes.data() - slot.window.bytes.data());
      } else {
        packet.packed_bundle = PackedText::pack(part.bytes, 0);
      }
    }
    slot.packets.push_back(std::move(packet));
  } catch (const Damage&) {
    ++slot.damaged;
  }

  void commit(std::size_t index) {
    Slot& slot = slots_[index];
    if (!can_reread_) count_unpacked(slot.window.bytes.size());
    read_.damaged += slot.damaged;
    for (Packet& packet : slot.packets) {
      try {
        take_(packet);
      } catch (const Damage&) {
        ++read_.damaged;
      }
    }
    settings_.progress(slot.window.offset + slot.window.bytes.size());
  }

  PeekStream& stream_;
  const bool can_reread_;
  const ReadSettings& settings_;
  const std::function<void(Packet&)>& take_;
  std::vector<Window> claimed_;
  std::vector<Slot> slots_;

  std::string left_over_;
  bool ended_ = false;
  std::atomic<std::uint64_t> unpacked_total_ = 0;
  PacketsRead read_;
};

}  // namespace

PacketsRead read_packets(PeekStream& stream, bool can_reread, const ReadSettings& settings,
                         const std::function<void(Packet&)>& take) {
  return PacketPass(stream, can_reread, settings, take).run();
}

// Text that starts with a blank line can look like this too, but it has no bytes below a tab.
bool starts_with_packets(std::string_view head) {
  if (std::none_of(head.begin(), head.end(), [](char c) { return static_cast<unsigned char>(c) < '\t'; })) {
    return false;
  }
  int packets = 0;
  while (packets < 3 && take_packet(head)) ++packets;
  return packets == 3 || head.empty() || head.front() == packet_tag;
}

}  // namespace zonetrace::trace::perfetto
