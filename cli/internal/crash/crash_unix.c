//go:build unix

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "crash.h"

static const char bugMessage[] = "vatbake: crashed; the lines above say why, and belong in a bug report\n";

// Pipes, as a signal handler may use little else.
static int wakeUp[2], witness[2];
static volatile sig_atomic_t watching;

static void quit(const char* message) {
	if (write(STDERR_FILENO, message, strlen(message)) < 0) {
		// The exit code still tells.
	}
	_exit(exitCode);
}

static void onCrash(int number) {
	if (!watching) {
		signal(number, SIG_DFL);
		raise(number);
		return;
	}
	struct pollfd account = {.fd = witness[0], .events = POLLIN};
	if (poll(&account, 1, 0) > 0 && (account.revents & POLLIN)) {
		quit(bugMessage);
	}
	if (write(wakeUp[1], "", 1) == 1) {
		sleep(patienceSeconds);
	}
	quit(stuckMessage);
}

static void handle(int number) {
	struct sigaction action = {.sa_handler = onCrash, .sa_flags = SA_ONSTACK};
	sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
}

// Go needs these signals for its panics. It passes those of native code on to
// handlers that were there before it started.
__attribute__((constructor)) static void handleFaults(void) {
	handle(SIGSEGV);
	handle(SIGBUS);
	handle(SIGFPE);
}

static int openPipe(int ends[2]) {
	return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

// crashWatch returns the end of the witness that is written, or -1.
int crashWatch(void) {
	// Nothing reads the witness, so a long account must not block on it.
	if (!openPipe(wakeUp) || !openPipe(witness) || fcntl(witness[1], F_SETFL, O_NONBLOCK) != 0) {
		return -1;
	}
	watching = 1;
	handle(SIGABRT);
	handle(SIGILL);
	handle(SIGTRAP);
	return witness[1];
}

void crashWait(void) {
	for (char byte; read(wakeUp[0], &byte, 1) != 1;) {
		// A signal interrupted it.
	}
}
