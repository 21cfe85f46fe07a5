#include <gtest/gtest.h>
#include <unistd.h>

#include "trace/import/load.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/support.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::test {
namespace {

/// Events are written with single quotes, and without their braces.
std::string chrome_events(std::initializer_list<std::string> events) {
  std::string text;
  for (const std::string& event : events) text += (text.empty() ? "{" : ",\n{") + event + "}";
  std::replace(text.begin(), text.end(), '\'', '"');
  return text;
}

std::string chrome_list(std::initializer_list<std::string> events) {
  return "[" + chrome_events(events) + "]";
}

TEST(ChromeJson, WholeNumbersMayHaveAFractionOfZero) {
  const std::string json = chrome_list(
      {"'ph':'B','name':'a','ts':1,'pid':40.0,'tid':40.00", "'ph':'E','ts':2,'pid':40,'tid':40",
       "'ph':'b','name':'b','ts':3,'pid':40,'tid':40,'id':7.0", "'ph':'e','ts':5,'pid':40,'tid':40,'id':7",
       "'ph':'X','name':'c','ts':6,'dur':-1.0,'pid':40,'tid':40"});
  EXPECT_EQ(ask(json, "select name, dur, pid from slice"), "a,1000,40; b,2000,40; c,NULL,40");
  EXPECT_EQ(ask(json, "select tid, name from thread"), "40,NULL");
}

TEST(ChromeJson, ABadEscapeInKernelTextCostsNoLine) {
  const std::string json = R"({"traceEvents":[],"systemTraceEvents":"a-1 [000] 1.0: tick: \ud83d\n)"
                           R"(a-1 [000] 2.0: tick: \e\\e\u12\na-1 [000] 3.0: tick: \ud83d\ude00\udce4\n"})";
  EXPECT_EQ(ask(json, "select args from event"), "\ufffd; ?e\\e?u12; \U0001f600\ufffd");
}

TEST(ChromeJson, SlicesNestWhateverOrderTheyAreWrittenIn) {
  const struct {
    const char* why;
    std::string json;
    const char* rows;
  } cases[] = {
      {"a complete slice is written after its child",
       chrome_list({"'ph':'X','name':'in','ts':1,'dur':2", "'ph':'X','name':'out','ts':1,'dur':5"}),
       "out,1000,5000,0,3000,thread; in,1000,2000,1,2000,thread"},
      {"one that starts where another ends is its sibling",
       chrome_list({"'ph':'X','name':'b','ts':3,'dur':1", "'ph':'X','name':'a','ts':1,'dur':2"}),
       "a,1000,2000,0,2000,thread; b,3000,1000,0,1000,thread"},
      {"begins and ends with one time keep their order",
       chrome_list({"'ph':'B','name':'a','ts':1", "'ph':'E','ts':1", "'ph':'B','name':'b','ts':1",
                    "'ph':'E','ts':2"}),
       "a,1000,0,0,0,thread; b,1000,1000,0,1000,thread"},
      {"a complete slice holds a pair that starts with it",
       chrome_list(
           {"'ph':'B','name':'in','ts':1", "'ph':'E','ts':2", "'ph':'X','name':'out','ts':1,'dur':5"}),
       "out,1000,5000,0,4000,thread; in,1000,1000,1,1000,thread"},
      {"and follows a pair that ends as it starts",
       chrome_list({"'ph':'X','name':'b','ts':2,'dur':5", "'ph':'B','name':'a','ts':1", "'ph':'E','ts':2"}),
       "a,1000,1000,0,1000,thread; b,2000,5000,0,5000,thread"},
      {"rounding lets a child overhang",
       chrome_list({"'ph':'X','name':'out','ts':1,'dur':9", "'ph':'X','name':'in','ts':1.5,'dur':9.4"}),
       "out,1000,9000,0,0,thread; in,1500,9400,1,9400,thread"},
      {"or siblings touch",
       chrome_list({"'ph':'X','name':'a','ts':1,'dur':9.001", "'ph':'X','name':'b','ts':10,'dur':5"}),
       "a,1000,9001,0,9001,thread; b,10000,5000,0,5000,thread"},
      {"what really overlaps keeps its length, apart",
       chrome_list({"'ph':'X','name':'a','ts':0,'dur':10", "'ph':'X','name':'b','ts':5,'dur':10"}),
       "a,0,10000,0,10000,thread; b,5000,10000,0,10000,async"},
      {"no length means still open",
       chrome_list({"'ph':'X','name':'a','ts':1", "'ph':'i','name':'i','ts':2"}),
       "a,1000,NULL,0,NULL,thread; i,2000,0,0,0,instant"},
      {"async events with one id nest",
       chrome_list({"'ph':'b','name':'a','id':'0x1f','ts':1", "'ph':'b','name':'b','id':31,'ts':2,'tid':2",
                    "'ph':'e','name':'b','id':31,'ts':3", "'ph':'e','id':31,'ts':5,'pid':9"}),
       "a,1000,4000,0,3000,async; b,2000,1000,1,1000,async"},
      {"unless their names say that they cross",
       chrome_list({"'ph':'b','name':'a','id':0,'ts':1", "'ph':'b','name':'b','id':0,'ts':2",
                    "'ph':'e','name':'a','id':0,'ts':3", "'ph':'e','name':'b','id':0,'ts':7"}),
       "a,1000,2000,0,2000,async; b,2000,5000,0,5000,async"},
      {"or two processes use the id",
       chrome_list({"'ph':'S','name':'a','id':1,'ts':1,'pid':1", "'ph':'S','name':'a','id':1,'ts':2,'pid':2",
                    "'ph':'F','name':'a','id':1,'ts':3,'pid':1",
                    "'ph':'F','name':'a','id':1,'ts':7,'pid':2"}),
       "a,1000,2000,0,2000,async; a,2000,5000,0,5000,async"},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(ask(c.json, "select name, ts, dur, depth, self_dur, kind from slice"), c.rows) << c.why;
  }
}

TEST(ChromeJson, MicrosecondsBecomeExactNanoseconds) {
  const std::pair<std::string, const char*> cases[] = {
      {"1766690000123456.789", "1766690000123456789"},
      {"0.30000000000000004", "300"},
      {"2.9999999999999996", "3000"},
      {"1.5e3", "1500000"},
      {"1.766690000123456E+15", "1766690000123456000"},
      {"25e-3", "25"},
      {"1e-9", "0"},
      {"'12.5'", "12500"},
  };
  for (const auto& [ts, expected] : cases) {
    EXPECT_EQ(ask(chrome_list({"'ph':'i','ts':" + ts}), "select ts from slice"), expected) << ts;
  }
  EXPECT_NE(error_of(chrome_list({"'ph':'i','ts':1766690000123456789"})).find("1766690000123456789"),
            std::string::npos);
  const Trace early = load(chrome_list({"'ph':'i','ts':-2", "'ph':'i','ts':1"}));
  EXPECT_EQ(ask(early, "select ts from slice"), "0; 3000");
  EXPECT_EQ(diagnosed(early, "shifted_times"), 1);
}

TEST(ChromeJson, AnyIdNamesAThread) {
  const Trace trace = load(chrome_list({
      "'ph':'X','name':'a','ts':1,'dur':9,'pid':0,'tid':0",
      "'ph':'X','name':'b','ts':2,'dur':1,'pid':1,'tid':1",
      "'ph':'X','name':'c','ts':3,'dur':1,'pid':'2','tid':1",
      "'ph':'X','name':'d','ts':4,'dur':1,'pid':'GPU','tid':'stream 7'",
      "'ph':'X','name':'e','ts':5,'dur':1,'pid':1,'tid':140737353971520",
      "'ph':'M','name':'thread_name','pid':2,'tid':1,'args':{'name':'caf\\u00e9 \\'1\\''}",
      "'ph':'M','name':'process_name','pid':0,'args':{'name':'game'}",
  }));
  EXPECT_EQ(
      ask(trace, "select name, thread_name, process_name, depth from slice"),
      "a,NULL,game,0; b,NULL,NULL,0; c,caf\xc3\xa9 \"1\",NULL,0; d,stream 7,GPU,0; e,140737353971520,NULL,0");
  EXPECT_EQ(ask(trace, "select tid, pid, first_ts, last_ts from thread limit 3"),
            "0,0,1000,10000; 1,1,2000,3000; 1,2,3000,4000");
  EXPECT_EQ(rows_of(trace.summary()->overview, {"format", "dur", "threads", "trust"}), "chrome,9000,5,good");
}

TEST(ChromeJson, ANullNameIsNoName) {
  const Trace trace = load(chrome_list(
      {"'ph':'M','name':'process_name','pid':1,'args':{'name':null}", "'ph':'i','ts':1,'pid':1"}));
  EXPECT_EQ(ask(trace, "select pid, name from process"), "1,NULL");
}

TEST(ChromeJson, CountersArgsFlowsAndSamplesHaveTables) {
  const Trace trace = load(
      R"({"traceEvents":)" +
      chrome_list(
          {"'ph':'C','name':'heap','ts':1,'pid':3,'args':{'used':9007199254740993,'ratio':0.5,'value':'7.0'}",
           "'ph':'B','name':'post','cat':'task','ts':1,'tid':1,'args':{ 'a': [1, {'b': '}'}] }",
           "'ph':'s','name':'f','id':1,'ts':2,'tid':1", "'ph':'E','ts':3,'tid':1,'args':{'c':2}",
           "'ph':'f','name':'f','id':1,'ts':4,'tid':2",
           "'ph':'X','name':'run','ts':5,'dur':1,'tid':2,'bind_id':'x','flow_out':true",
           "'ph':'X','name':'reply','ts':7,'dur':1,'tid':1,'bind_id':'x','flow_in':true",
           "'ph':'O','ts':1"}) +
      R"(,"samples":[{"ts":6,"tid":2,"cpu":1,"sf":2,"name":"cycles","weight":40},{"ts":7,"tid":2,"sf":"loop"}],
      "stackFrames":{"2":{"name":"leaf","parent":"1","category":"app"},"1":{"name":"main"},
                     "loop":{"name":"own","parent":"loop"}}})");
  EXPECT_EQ(ask(trace, "select name, value, pid from counter"),
            "heap used,9007199254740993,3; heap ratio,0.500000,3; heap,7,3");
  EXPECT_EQ(ask(trace, "select * from slice_detail limit 2"),
            R"(0,task,{"a":[1,{"b":"}"}],"c":2},NULL; 1,NULL,NULL,NULL)");
  EXPECT_EQ(ask(trace, "select * from flow"), "0,1; 1,2");
  EXPECT_EQ(
      ask(trace,
          "select cpu, event, period, s.function, p.function from sample s join stack f on f.id = stack_id "
          "left join stack p on p.id = f.parent_id"),
      "1,cycles,40,leaf,main; NULL,NULL,NULL,own,NULL");
  EXPECT_EQ(rows_of(trace.table("sample", {.names = {"main"}}), {"function"}), "leaf");
  EXPECT_EQ(ask(trace, "select count(*) from thread where tid = 2"), "1");
  EXPECT_EQ(diagnosed(trace, "skipped_json_events"), 1);
}

TEST(ChromeJson, EveryFormOfTheFileGivesTheSameRows) {
  const std::string first = chrome_events({"'ph':'X','name':'a \\\\','ts':1,'dur':1"});
  const std::string second = chrome_events({"'ph':'X','name':'\\'}]','ts':3,'dur':1"});
  const std::string both = first + ",\n" + second;
  const std::pair<std::string, const char*> forms[] = {
      {"[" + both + "]", ""},
      {"[\r\n" + both + ",\r\n{}]\r\n", ""},
      {R"({"otherData": {"x": [1]}, "n": 1, "traceEvents": [)" + both + R"(,], "displayTimeUnit": "ms"})",
       ""},
      {first + "\n" + second + "\n", ""},
      {"[" + first + "]\n[" + second + "]", ""},
      {"me@box:~$ cat t.json\n[" + both + "]\n[me@box ~]$ ", ""},
      {"<html>\n<script class=\"trace-data\">\n[" + both + "]</script>", ""},
      {"[" + both + ",\n", "unclosed_json"},
      {"[" + both, "unclosed_json"},
      {"[" + both + R"(,{"ph":"X","na)", "truncated"},
      {R"({"traceEvents":[)" + both, "truncated"},
      {"[" + first + ",\n{\"ph\":\"X\",\"name\":\"lost quote,\"args\":{\"a\":[1]}},\n" + second + "]",
       "malformed_json_events"},
      {"[" + first + R"(,{"ph":"X","args":{"a":[{},{"b":1}]},)" + second + "]", "malformed_json_events"},
      {"[" + first + R"(,{"ph":"X","args":{"a":1)" + second + "]", "malformed_json_events"},
      {"[" + both + "]}," + first + "]", "truncated"},
      {"[" + first + ",\nwarning: low [memory]\n" + second + "]", "malformed_json_events"},
      {"[" + first + R"(,{"ph":"X","ts":2,"dur":-7},{"ts":1},{"ph" "X"},)" + second + "]",
       "malformed_json_events"},
  };
  for (const auto& [json, diagnostic] : forms) {
    const Trace trace = load(json);
    EXPECT_EQ(ask(trace, "select name, ts from slice"), "a \\,1000; \"}],3000") << json;
    EXPECT_EQ(ask(trace, "select name from diagnostic"), diagnostic) << json;
  }
}

TEST(ChromeJson, ACutAnywhereKeepsTheWholeEventsWhateverTheWindow) {
  std::string json = R"({"traceEvents":[)";
  std::vector<std::size_t> ends;
  for (int i = 0; i < 5; ++i) {
    json += chrome_events(
        {"'ph':'i','ts':" + std::to_string(i) + ",'name':'" + std::string(20 + 2 * i, '\\') + "\\''"});
    ends.push_back(json.size());
    json += ",";
  }
  for (std::size_t size = ends.front(); size < json.size(); ++size) {
    const Trace trace = trace::trace_of(trace::load_model(
        std::make_unique<trace::PeekStream>(json.substr(0, size)), nullptr, {.threads = 2}, 16 + size % 90));
    EXPECT_EQ(trace.slices()->row_count(), std::upper_bound(ends.begin(), ends.end(), size) - ends.begin());
    EXPECT_EQ(diagnosed(trace, "truncated"), 1) << size;
  }
}

TEST(ChromeJson, EventsBesideKernelTextMoveToItsClockAndAreExplained) {
  const auto with_marker = [](const std::string& marker) {
    std::string text = Script()
                           .at(1'000'000)
                           .switch_to(0, "R", 7)
                           .mark(7, marker)
                           .at(1'004'000)
                           .switch_to(7, "S", 0)
                           .at(1'009'000)
                           .switch_to(0, "R", 7);
    for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) text.replace(at, 1, "\\n");
    return load(R"({"traceEvents":)" +
                chrome_list({"'ph':'c','ts':499,'args':{'sync_id':'k'}",
                             "'ph':'X','name':'a','ts':501,'dur':5,'pid':7,'tid':7"}) +
                R"(,"systemTraceEvents":")" + text + "\"}");
  };
  const Trace by_clock = with_marker("trace_event_clock_sync: parent_ts=0.000500");
  EXPECT_EQ(ask(by_clock, "select ts, thread_name from slice"), "1001000,t7");
  EXPECT_EQ(rows_of(by_clock.why({.slices = {0}}), {"cause", "dur"}), "running,3000; sleeping,2000");
  EXPECT_EQ(ask(with_marker("trace_event_clock_sync: name=k"), "select ts from slice"), "1002000");
  EXPECT_EQ(diagnosed(by_clock, "unaligned_clocks"), 0);
  EXPECT_EQ(diagnosed(with_marker("hello"), "unaligned_clocks"), 1);
}

TEST(ChromeJson, KernelTextIsReadInPiecesAndKeepsItsWholeLinesWhenCut) {
  const std::string_view feeds[] = {"\\n", "\\u000a", "\\u000A"};
  std::string json =
      R"({"traceEvents":)" + chrome_list({"'ph':'i','name':'json','ts':2"}) + R"(,"systemTraceEvents":")";
  std::vector<std::size_t> ends;
  for (std::size_t line = 0; line < 7; ++line) {
    json += "a-7 [000] 1.00000" + std::to_string(line) + ": tracing_mark_write: ";
    json += line == 3 ? "trace_event_clock_sync: parent_ts=0.000001" : R"(I|7|C:\\new \"\u00e9\\)";
    ends.push_back(json.append(feeds[line % 3]).size());
  }
  const auto read = [](std::string text, std::size_t window) {
    return trace::trace_of(
        trace::load_model(std::make_unique<trace::PeekStream>(std::move(text)), nullptr, {}, window));
  };
  const Trace whole = read(json + "\"}", 32);
  EXPECT_EQ(ask(whole, "select name, min(ts), count(*) from slice group by 1"),
            "C:\\new \"\u00e9\\,1000000000,6; json,1000004000,1");
  for (std::size_t size = ends[1] - 30; size < ends[2] + 3; ++size) {
    const Trace trace = read(json.substr(0, size), 16 + size % 90);
    EXPECT_EQ(trace.events()->row_count(), std::upper_bound(ends.begin(), ends.end(), size) - ends.begin());
    EXPECT_EQ(diagnosed(trace, "truncated"), 1) << size;
  }
}

TEST(ChromeJson, EveryQuestionCanBeAskedOfATraceWithNoCpu) {
  const Trace trace = load(chrome_list({"'ph':'X','name':'Choreographer#doFrame','ts':1,'dur':90000",
                                        "'ph':'C','name':'cpufreq','ts':2,'args':{'value':1}"}));
  for (const Filter& filter : {Filter{}, Filter{.cpus = {0}}}) {
    for (const std::string& name : Trace::table_names()) EXPECT_TRUE(trace.table(name, filter)) << name;
    EXPECT_TRUE(trace.summary(filter));
    EXPECT_TRUE(trace.explain({filter}, 3));
  }
  EXPECT_EQ(rows_of(trace.why(), {"cause", "dur"}), "unknown,90000000");
}

TEST(ChromeJson, WhatIsNoTraceOrPastALimitIsRefused) {
  EXPECT_NE(error_of(R"({"name": "a package"})").find("JSON, but no trace"), std::string::npos);
  EXPECT_NE(error_of(R"([{"name": "a row"}])").find("a row"), std::string::npos);
  EXPECT_NE(error_of(R"([{"args":)" + std::string(5000, '[')).find("1,024 deep"), std::string::npos);
}

TEST(ChromeJson, TheProfilersTimelineOpens) {
  Profiler profiler;
  ASSERT_TRUE(profiler.start_timeline());
  profiler.enter("frame");
  profiler.enter("physics");
  profiler.leave();
  profiler.leave();
  const std::string path = ::testing::TempDir() + "zonetrace-timeline-" + std::to_string(getpid());
  ASSERT_TRUE(profiler.write_timeline(path));
  const auto trace = Trace::load(path);
  std::filesystem::remove(path);
  EXPECT_EQ(ask(*trace, "select name, depth from slice"), "frame,0; physics,1");
}

}  // namespace
}  // namespace zonetrace::test
