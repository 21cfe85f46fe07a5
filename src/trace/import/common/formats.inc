// Every format, in the order in which a file's first bytes are shown to them. Each line names a
// `const Format` that its reader defines.
ZT_FORMAT(trace_dat_format)
ZT_FORMAT(method_trace_format)
ZT_FORMAT(perfetto_format)
ZT_FORMAT(page_format)
ZT_FORMAT(bugreport_format)
ZT_FORMAT(logcat_format)
ZT_FORMAT(chrome_json_format)
ZT_FORMAT(systrace_html_format)
ZT_FORMAT(function_graph_format)
ZT_FORMAT(perf_script_format)
ZT_FORMAT(ftrace_text_format)
