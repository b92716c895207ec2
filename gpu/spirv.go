package gpu

/*
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern void* wgpuDeviceCreateShaderModule(void* device, const void* descriptor);
extern void wgpuDevicePushErrorScope(void* device, uint32_t filter);
extern void wgpuDevicePopErrorScope(void* device, void (*callback)(uint32_t, const char*, void*), void* userdata);

static void keepMessage(uint32_t type, const char* message, void* target) {
	if (type != 0) *(char**)target = strdup(message);
}

static void* createSPIRVModule(void* device, const void* code, uint32_t words, char** message) {
	struct {
		struct { const void* next; uint32_t sType; } chain;
		uint32_t words;
		const void* code;
	} source = {.chain.sType = 5, .words = words, .code = code};
	struct { const void *next, *label; size_t hintCount; const void* hints; } descriptor = {.next = &source};
	wgpuDevicePushErrorScope(device, 0); // validation errors
	void* module = wgpuDeviceCreateShaderModule(device, &descriptor);
	wgpuDevicePopErrorScope(device, keepMessage, message);
	return module;
}
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

// SPIRVKernel is Kernel for a SPIR-V module. Since that need not name its
// resources, declarations gives them as WGSL variables.
func (d *Device) SPIRVKernel(name string, code []byte, declarations string) (*Kernel, error) {
	return d.kernel(name, declarations, code, func() (*wgpu.ShaderModule, error) { return createSPIRVModule(d.native, code) })
}

// createSPIRVModule replaces the binding's, which gives the code's size in
// bytes where the library reads that many words.
func createSPIRVModule(device *wgpu.Device, code []byte) (*wgpu.ShaderModule, error) {
	const wordBytes, magic = 4, "\x03\x02\x23\x07"
	if len(code) == 0 || len(code)%wordBytes != 0 || string(code[:wordBytes]) != magic {
		return nil, errors.New("the code is not SPIR-V")
	}
	aligned := C.CBytes(code)
	defer C.free(aligned)
	var message *C.char
	handle := *(*unsafe.Pointer)(unsafe.Pointer(device))
	module := (*wgpu.ShaderModule)(unsafe.Pointer(&struct{ ref unsafe.Pointer }{
		C.createSPIRVModule(handle, aligned, C.uint32_t(len(code)/wordBytes), &message),
	}))
	if message != nil {
		defer C.free(unsafe.Pointer(message))
		module.Release()
		return nil, errors.New(C.GoString(message))
	}
	return module, nil
}
