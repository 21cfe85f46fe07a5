// Every section of `summary`, in the page's order: its label, of at most 8 letters, and its function.
ZT_SECTION("Build", build_section)
ZT_SECTION("Memory", memory_section)
ZT_SECTION("Power", power_section)
ZT_SECTION("Heat", heat_section)
ZT_SECTION("Heap", heap_section)
ZT_SECTION("Methods", methods_section)
ZT_SECTION("Log", log_section)
