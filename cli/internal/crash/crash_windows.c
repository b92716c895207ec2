#include <signal.h>
#include <windows.h>

#include "crash.h"

static HANDLE crashed;

static void park(void) {
	SetEvent(crashed);
	Sleep(1000 * patienceSeconds);
	DWORD written;
	WriteFile(GetStdHandle(STD_ERROR_HANDLE), stuckMessage, sizeof stuckMessage - 1, &written, NULL);
	TerminateProcess(GetCurrentProcess(), exitCode);
}

// The WebGPU library panics by an exception that cannot unwind through Go, so it
// is caught as it is raised.
static LONG WINAPI onRaise(EXCEPTION_POINTERS* exception) {
	const DWORD gccThrow = 0x20474343;
	const ULONG64 rustClass = 0x4d4f5a0052555354; // "MOZ\0RUST"
	const EXCEPTION_RECORD* record = exception->ExceptionRecord;
	if (record->ExceptionCode == gccThrow && record->NumberParameters > 0 && *(ULONG64*)record->ExceptionInformation[0] == rustClass) {
		park();
	}
	return EXCEPTION_CONTINUE_SEARCH;
}

// Go has taken its own exceptions by now, and drivers theirs.
static LONG WINAPI onException(EXCEPTION_POINTERS* exception) {
	park();
	return EXCEPTION_CONTINUE_SEARCH;
}

static void onAbort(int number) { park(); }

// crashWatch returns 0, or -1 for a failure.
int crashWatch(void) {
	if ((crashed = CreateEvent(NULL, TRUE, FALSE, NULL)) == NULL) {
		return -1;
	}
	AddVectoredExceptionHandler(TRUE, onRaise);
	SetUnhandledExceptionFilter(onException);
	signal(SIGABRT, onAbort);
	return 0;
}

void crashWait(void) { WaitForSingleObject(crashed, INFINITE); }
