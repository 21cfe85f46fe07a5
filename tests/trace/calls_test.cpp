#include <gtest/gtest.h>

#include <filesystem>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

/// Writes binder's events. The server of every call is in process 8, and no line has a TGID.
struct BinderScript : Script {
  BinderScript& send(std::int64_t ts, int tid, int id, int code = 7, bool oneway = false) {
    at(ts).log(tid, "binder_transaction: transaction=" + std::to_string(id) +
                        " dest_node=1 dest_proc=8 dest_thread=0 reply=0 flags=0x1" + (oneway ? "1" : "0") +
                        " code=0x" + std::to_string(code));
    return *this;
  }
  BinderScript& receive(std::int64_t ts, int tid, int id) {
    at(ts).log(tid, "binder_transaction_received: transaction=" + std::to_string(id));
    return *this;
  }
  BinderScript& reply(std::int64_t ts, int server, int caller, int id) {
    at(ts).log(server, "binder_transaction: transaction=" + std::to_string(id) + " dest_node=0 dest_proc=" +
                           std::to_string(caller) + " dest_thread=0 reply=1 flags=0x0 code=0x0");
    return receive(ts + 1, caller, id);
  }
  BinderScript& begin(std::int64_t ts, int tid, const std::string& name) {
    at(ts).mark(tid, "B|" + std::to_string(tid == 9 ? 8 : tid) + "|" + name);
    return *this;
  }
  BinderScript& end(std::int64_t ts, int tid) {
    at(ts).mark(tid, "E");
    return *this;
  }
};

TEST(BinderCall, IsNamedByAMarkerOrTheServersWorkOrItsCode) {
  struct Case {
    std::string client, server, name;
  };
  const Case cases[] = {
      {"", "AIDL::java::IWindowSession::relayout::server", "IWindowSession::relayout"},
      {"AIDL::cpp::IServiceManager::addService::cppClient", "work", "IServiceManager::addService"},
      {"", "AIDL::ndk::android.os.IHintSession::sendHint::server", "IHintSession::sendHint"},
      {"AIDL::rust::IKeystoreService::getKeyEntry::client", "", "IKeystoreService::getKeyEntry"},
      {"HIDL::IPower::powerHint::client", "HIDL::IPower::powerHint::server", "IPower::powerHint"},
      {"", "IFoo::bar::cppServer", "IFoo::bar"},
      {"AIDL::cpp::IFoo::bar::cppClient", "AIDL::cpp::android.IFoo::#3::server", "IFoo::bar"},
      {"AIDL::ndk::IFoo::Unknown_Transaction_Code:3::client", "", "IFoo::Unknown_Transaction_Code:3"},
      {"layout", "relayoutWindow 12", "relayoutWindow"},
      {"", "Lock contention on a monitor lock (owner tid: 3)", "code 7"},
      {"", "HIDL::IMapper::lock::passthrough", "code 7"},
      {"", "", "code 7"},
  };
  for (const Case& c : cases) {
    BinderScript s;
    if (!c.client.empty()) s.begin(5, 5, c.client);
    s.send(10, 5, 1).receive(12, 9, 1);
    if (!c.server.empty()) s.begin(13, 9, c.server).end(20, 9);
    s.reply(22, 9, 5, 2).begin(30, 9, "later work").end(90, 9);
    EXPECT_EQ(
        ask(s,
            "select ts, dur, tid, name, oneway, server_tid, server_pid, server_dur, code from binder_call"),
        "10,13,5," + c.name + ",0,9,8,10,7")
        << c.client << c.server;
  }
}

TEST(BinderCall, ACallFromWithinACallbackDoesNotTakeTheOuterCallsName) {
  BinderScript s;
  s.begin(1, 5, "AIDL::cpp::IFoo::outer::cppClient").send(2, 5, 1).receive(3, 9, 1);
  s.send(4, 9, 2, 2).receive(5, 5, 2).begin(6, 5, "AIDL::java::IBack::call::server");
  s.send(7, 5, 3, 3)
      .receive(8, 9, 3)
      .reply(9, 9, 5, 4)
      .end(11, 5)
      .reply(12, 5, 9, 5)
      .reply(20, 9, 5, 6)
      .end(22, 5);
  EXPECT_EQ(ask(s, "select tid, name, dur from binder_call"),
            "5,IFoo::outer,19; 9,IBack::call,9; 5,code 3,3");
}

TEST(BinderCall, AOneWayCallCostsItsCallerNothing) {
  BinderScript s;
  s.send(1, 5, 1, 1, true).send(1, 5, 2, 2, true).receive(3, 9, 1);
  s.begin(4, 9, "AIDL::java::IFoo::tell::server").end(9, 9).receive(10, 9, 2);
  s.begin(50 * ms, 9, "its own work").end(51 * ms, 9);
  EXPECT_EQ(ask(s, "select name, oneway, dur, server_dur, code from binder_call"),
            "IFoo::tell,1,0,5,1; code 2,1,0,NULL,2");
  EXPECT_EQ(ask(s, "select count(*) from binder_stats"), "0");
}

TEST(BinderCall, OneThatFailsHasNoLengthButOneThatHangsCountsSoFar) {
  BinderScript s;
  s.send(10, 5, 1, 1).send(20, 5, 2, 2).receive(21, 9, 2).send(30, 6, 3, 3).at(100).log(7, "tick:");
  EXPECT_EQ(ask(s, "select name, dur, server_tid, server_pid from binder_call"),
            "code 1,NULL,NULL,8; code 2,NULL,9,8; code 3,NULL,NULL,8");
  EXPECT_EQ(ask(s, "select name, total_dur from binder_stats where total_dur > 0"), "code 2,80");
}

TEST(BinderStats, ALongPollComesAfterTheCallsOfAThreadThatDraws) {
  BinderScript s;
  s.send(1, 6, 1, 1).receive(2, 10, 1).begin(3, 5, "Choreographer#doFrame");
  s.send(10, 5, 2, 2)
      .receive(11, 9, 2)
      .reply(14, 9, 5, 3)
      .send(20, 5, 4, 3)
      .receive(21, 9, 4)
      .reply(26, 9, 5, 5);
  s.send(30, 5, 6, 2).receive(31, 9, 6).reply(33, 9, 5, 7).end(40, 5).reply(900, 10, 6, 8);
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, "select tid, role, name, calls, total_dur, max_dur from binder_stats"),
            "5,main,code 2,2,9,5; 5,main,code 3,1,7,7; 6,NULL,code 1,1,900,900");
  EXPECT_EQ(rows_of(trace.table("binder_call", {.names = {"code 2"}}), {"id"}), "1; 3");
  EXPECT_EQ(rows_of(trace.table("binder_call", {.threads = {"5"}, .from = "+15ns"}), {"id"}), "2; 3");
}

const std::string owner_place = " at void com.ex.Cache.put(java.lang.String, int)(Cache.java:31)";
const std::string blocked_place = " blocking from int com.ex.Cache$Key.get()(Cache.java:58)";

/// Thread 5 waits within these markers, and 7 is another thread of its process.
Script waiting_in(const std::vector<std::string>& markers) {
  Script s;
  s.log(5, "tick:", 5).log(7, "tick:", 5).log(3, "tick:", 3);
  for (const std::string& marker : markers) s.at(10).mark(5, "B|5|" + marker);
  for (std::size_t i = 0; i < markers.size(); ++i) s.at(30).mark(5, "E");
  return s;
}

TEST(LockWait, EverySpellingGivesTheColumnsThatItHas) {
  const std::string with = "monitor contention with owner ";
  const std::pair<std::string, std::string> cases[] = {
      {with + "t7 (7)" + owner_place + " waiters=2" + blocked_place,
       "monitor,7,t7,com.ex.Cache.put,Cache.java,31,com.ex.Cache$Key.get,Cache.java,58,2"},
      {with + "t7 (7) waiters=0 blocking from null(null:0)", "monitor,7,t7,NULL,NULL,NULL,NULL,NULL,NULL,0"},
      {with + "pool (1) x (4000) at void a.b()(:c@1 (2-3):9) waiters=0 blocking from int "
              "L.read(byte[])(L.java:-2)",
       "monitor,4000,pool (1) x,a.b,:c@1 (2-3),9,L.read,L.java,NULL,0"},
      {with + "t7 (7)" + owner_place + " waiters=2 blocking from int com.ex.Cache.get(java.la",
       "monitor,7,t7,com.ex.Cache.put,Cache.java,31,com.ex.Cache.get,NULL,NULL,2"},
      {with + "t7 (7) at void com.ex.Ca", "monitor,7,t7,NULL,NULL,NULL,NULL,NULL,NULL,NULL"},
      {with + "t7 (", "monitor,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL"},
      {"Contended on monitor with owner t7", "monitor,7,t7,NULL,NULL,NULL,NULL,NULL,NULL,NULL"},
      {"Lock contention on a monitor lock (owner tid: 7)", "monitor,7,t7,NULL,NULL,NULL,NULL,NULL,NULL,NULL"},
      {"Lock contention on mutator lock (owner tid: 18446744073709551615)",
       "mutator lock,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL"},
      {"Contending for pthread mutex", "pthread mutex,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL"},
  };
  for (const auto& [marker, row] : cases) {
    EXPECT_EQ(ask(waiting_in({marker}),
                  "select lock, owner_tid, owner_name, owner_method, owner_file, owner_line, blocked_method,"
                  " blocked_file, blocked_line, waiters from lock_wait"),
              row)
        << marker;
  }
}

TEST(LockWait, TheRuntimesOwnNumberIsNotTakenForATid) {
  const auto owner = [](const std::string& who, const std::string& inner = "") {
    std::vector<std::string> markers = {"monitor contention with owner " + who + " waiters=0" +
                                        blocked_place};
    if (!inner.empty()) markers.push_back("Lock contention on " + inner);
    return ask(waiting_in(markers), "select dur, owner_tid from lock_wait");
  };
  EXPECT_EQ(owner("worker (3)", "a monitor lock (owner tid: 7)"), "20,7");
  EXPECT_EQ(owner("worker (3)", "thread list lock (owner tid: 7)"), "20,NULL");
  EXPECT_EQ(owner("worker (7)"), "20,NULL");
  EXPECT_EQ(owner("t7 (3)", "a monitor lock (owner tid: 0)"), "20,7");
  EXPECT_EQ(owner("main (1)"), "20,5");
  // Where the outer marker has a tid, the inner one is of a mutex that any waiter may hold.
  EXPECT_EQ(owner("t7 (7)", "a monitor lock (owner tid: 4242)"), "20,7");
}

TEST(LockWait, WaitsAtOnePlaceShareABaseNameWhoeverTheOwner) {
  const auto base_name = [](const std::string& marker) {
    return ask(waiting_in({marker}), "select base_name from slice");
  };
  const std::string name = "monitor contention in Cache$Key.get(Cache.java:58)";
  EXPECT_EQ(
      base_name("monitor contention with owner binder:1_A (9)" + owner_place + " waiters=2" + blocked_place),
      name);
  EXPECT_EQ(base_name("monitor contention with owner main (1) waiters=0" + blocked_place), name);
  EXPECT_EQ(base_name(name), name);
  EXPECT_EQ(base_name("Contended on monitor with owner main"), "monitor contention");
  EXPECT_EQ(base_name("Lock contention on thread list lock (owner tid: 7)"),
            "Lock contention on thread list lock");
}

TEST(LockWait, IsFoundByTheNameOfEitherMethod) {
  const Trace trace =
      load(waiting_in({"monitor contention with owner t7 (7)" + owner_place + " waiters=0" + blocked_place}));
  for (const std::string name : {"Cache.put", "com.ex.Cache$Key.get", "monitor"})
    EXPECT_EQ(rows_of(trace.table("lock_stats", {.names = {name}}), {"tid", "waits", "total_dur"}), "5,1,20")
        << name;
  EXPECT_EQ(rows_of(trace.table("lock_wait", {.names = {"Cache.clear"}})), "");
}

class CallsOnPhones : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << "the shared recordings are not here";
  }
  Trace recording(const std::string& name) const { return Trace::load(folder_ + name).value(); }

 private:
  const std::string folder_ = ZONETRACE_SHARED_DIR "/traces/";
};

TEST_F(CallsOnPhones, TheWorstLockWaitOfThePixel6a) {
  const Trace trace = recording("perfetto-pixel6a-startup.pftrace");
  EXPECT_EQ(ask(trace,
                "select (ts + 500) / 1000, round(dur / 1e4) = 936, pid, thread_name, owner_tid, owner_method "
                "from lock_wait"
                " order by dur desc limit 1"),
            "157479789355,1,1858,android.display,11237,com.android.server.wm.ActivityStarter.execute");
  EXPECT_EQ(ask(trace, "select count(*) from lock_wait where lock = 'monitor'"), "111");
}

TEST_F(CallsOnPhones, TheFlutterAppsMainThreadKeepsCallingSystemServer) {
  EXPECT_EQ(ask(recording("phone/systrace-flutter.html.gz"),
                "select sum(calls), round(sum(total_dur) / 1e6) = 318, (select tid from binder_stats limit 1)"
                " from binder_stats where tid = 1259 and server_name = 'system_server'"),
            "496,1,1259");
}

}  // namespace
}  // namespace zonetrace::test
