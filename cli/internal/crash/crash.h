// The exit code is that of fault.System.
enum { exitCode = 3, patienceSeconds = 5 };

// For when the crash has also stopped Go, as by holding the lock of malloc.
static const char stuckMessage[] = "vatbake: the GPU was lost or its driver crashed; try again, or with another --adapter\n";
