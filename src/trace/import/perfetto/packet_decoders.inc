// Every decoder of packets, in the order in which they finish. Each line names the function that makes one.
ZT_PACKET_DECODER(system_facts_decoder)
ZT_PACKET_DECODER(track_event_decoder)
ZT_PACKET_DECODER(heap_profile_decoder)
ZT_PACKET_DECODER(sample_decoder)
ZT_PACKET_DECODER(frame_timeline_decoder)
ZT_PACKET_DECODER(android_log_decoder)
