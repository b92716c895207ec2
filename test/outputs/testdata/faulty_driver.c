// A Vulkan driver that passes everything on to Mesa's software one, but fails as
// FAULT says: "FUNCTION N HOW" strikes from the Nth call of a function on.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { initializationFailed = -3, deviceLost = -4, outOfDeviceMemory = -2 };

// No function that is tested has more arguments, or any but integers and pointers.
typedef int (*Function)(void*, void*, void*, void*, void*, void*);
typedef void* (*Finder)(void*, const char*);

static void* mesa;
static Finder findOnDevice;
static Function victim;
static char name[64], how[64];
static int first, calls;

__attribute__((constructor)) static void start(void) {
	mesa = dlopen("libvulkan_lvp.so", RTLD_NOW);
	if (mesa == NULL || sscanf(getenv("FAULT"), "%63s %d %63s", name, &first, how) != 3) {
		abort();
	}
}

static void* segfault(void* nowhere) {
	*(volatile int*)nowhere = 1;
	return NULL;
}

static int strike(void* a, void* b, void* c, void* d, void* e, void* f) {
	if (__atomic_add_fetch(&calls, 1, __ATOMIC_SEQ_CST) < first) {
		return victim(a, b, c, d, e, f);
	}
	if (strcmp(how, "count") == 0) {
		fputs("counted\n", stderr);
		return victim(a, b, c, d, e, f);
	}
	if (strcmp(how, "abort") == 0) {
		abort();
	}
	if (strcmp(how, "segfault") == 0) {
		segfault(NULL);
	}
	if (strcmp(how, "thread") == 0) {
		pthread_t thread;
		pthread_create(&thread, NULL, segfault, NULL);
		pthread_join(thread, NULL);
	}
	return strcmp(how, "lost") == 0 ? deviceLost : strcmp(how, "full") == 0 ? outOfDeviceMemory : initializationFailed;
}

static void* wrapped(const char* wanted, void* found) {
	if (found == NULL || strcmp(wanted, name) != 0) {
		return found;
	}
	victim = (Function)found;
	return strike;
}

static void* getDeviceProcAddr(void* device, const char* wanted) { return wrapped(wanted, findOnDevice(device, wanted)); }

void* vk_icdGetInstanceProcAddr(void* instance, const char* wanted) {
	void* found = ((Finder)dlsym(mesa, __func__))(instance, wanted);
	if (found != NULL && strcmp(wanted, "vkGetDeviceProcAddr") == 0) {
		findOnDevice = (Finder)found;
		return getDeviceProcAddr;
	}
	return wrapped(wanted, found);
}

int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned* version) { return ((int (*)(unsigned*))dlsym(mesa, __func__))(version); }
