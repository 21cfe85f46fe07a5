# Apart from the other trace tests because it needs no library, and so also runs on Arm.
zonetrace_test(scan_tests scan_test.cpp)
