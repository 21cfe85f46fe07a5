add_custom_target(bench)
zonetrace_add_subfolders()
