#include "trace/record/packets.hpp"

#include <optional>
#include <protozero/pbf_writer.hpp>

#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"

namespace zonetrace::record {
namespace {

namespace proto = trace::perfetto;

/// A copy of `message`, in which each field with this number holds what `change` makes of it, or is left out.
template <class Change>
std::string with_changed(std::string_view message, std::uint32_t number, Change change) {
  std::string copy;
  const char* start = message.data();
  for (proto::Fields fields = proto::Fields(message).begin(); fields != fields.end(); ++fields) {
    if ((*fields).number != number) {
      copy.append(start, fields.position());
    } else if (const std::optional<std::string> changed = change((*fields).bytes)) {
      protozero::pbf_writer(copy).add_bytes(number, *changed);
    }
    start = fields.position();
  }
  return copy;
}

std::string process_without_arguments(std::string_view process) {
  bool is_first = true;
  return with_changed(process, proto::field::listed_process::cmdline, [&](std::string_view word) {
    return std::exchange(is_first, false) ? std::optional<std::string>(word) : std::nullopt;
  });
}

std::string packet_without_arguments(std::string_view packet) try {
  return with_changed(packet, proto::field::packet::process_tree, [](std::string_view tree) {
    return with_changed(tree, proto::field::process_tree::process, process_without_arguments);
  });
} catch (const proto::Damage&) {
  // Whoever reads the trace counts it as damaged.
  return std::string(packet);
}

}  // namespace

std::string annotations_packet(const std::string& annotations) {
  namespace field = proto::field;
  std::string bytes;
  protozero::pbf_writer file(bytes);
  {
    protozero::pbf_writer packet(file, field::trace::packet);
    protozero::pbf_writer attributes(packet, field::packet::attributes);
    protozero::pbf_writer attribute(attributes, field::attributes::attribute);
    attribute.add_string(field::attribute::key, field::attribute::annotations_key);
    attribute.add_string(field::attribute::text, annotations);
  }
  return bytes;
}

std::string take_packets(std::string& pending, bool keep_arguments) {
  std::string packets;
  std::size_t used = 0;
  try {
    for (proto::Fields fields = proto::Fields(pending).begin(); fields != fields.end(); ++fields) {
      const proto::Field& packet = *fields;
      if (packet.number != proto::field::trace::packet || !packet.is_bytes) break;
      protozero::pbf_writer(packets).add_bytes(
          packet.number, keep_arguments ? std::string(packet.bytes) : packet_without_arguments(packet.bytes));
      used = static_cast<std::size_t>(fields.position() - pending.data());
    }
  } catch (const proto::Damage&) {  // NOLINT(bugprone-empty-catch): the next piece may complete the packet
  }
  pending.erase(0, used);
  return packets;
}

}  // namespace zonetrace::record
