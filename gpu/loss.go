package gpu

/*
#include <stdint.h>
#include <stdlib.h>

// As in native.go, these mirror the binding's headers.
extern uint32_t wgpuAdapterGetLimits(void* adapter, void* limits);
extern void wgpuAdapterRequestDevice(void* adapter, const void* descriptor,
                                     void (*callback)(uint32_t, void*, const char*, void*), void* userdata);

static void storeDevice(uint32_t status, void* device, const char* message, void* target) {
	*(void**)target = status == 0 ? device : NULL;
}

static void storeLoss(uint32_t reason, const char* message, void* target) { *(int32_t*)target = 1; }

// requestDevice asks for the adapter's own limits but for two, and for a feature unless that is 0.
static void* requestDevice(void* adapter, uint64_t bufferBytes, uint64_t bindingBytes, uint32_t feature, int32_t* lost) {
	struct {
		const void* next;
		uint32_t first[14];
		uint64_t uniformBindingBytes, storageBindingBytes;
		uint32_t middle[3];
		uint64_t bufferBytes;
		uint32_t last[12];
	} limits = {0};
	wgpuAdapterGetLimits(adapter, &limits);
	limits.bufferBytes = bufferBytes;
	limits.storageBindingBytes = bindingBytes;
	struct {
		const void *next, *label;
		size_t featureCount;
		const void *features, *limits, *queue[2];
		void (*onLoss)(uint32_t, const char*, void*);
		void* lost;
		const void* onError[3];
	} descriptor = {.featureCount = feature != 0, .features = &feature, .limits = &limits, .onLoss = storeLoss, .lost = lost};
	void* device = NULL;
	wgpuAdapterRequestDevice(adapter, &descriptor, storeDevice, &device);
	return device;
}
*/
import "C"

import (
	"cmp"
	"errors"
	"strings"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

var (
	// ErrUnusable matches the failure to open an adapter, or to compile a shader
	// on it. Another adapter may succeed.
	ErrUnusable = errors.New("the adapter is unusable")
	// ErrLost reports that the driver gave up on a device. All later work on it
	// fails too. The native library tells of a loss only while it makes resources
	// or records commands; in a submission or a wait, it aborts the process.
	ErrLost = errors.New("the GPU was lost")
)

// unusable is an error that also matches ErrUnusable.
type unusable struct{ error }

func (u unusable) Unwrap() []error { return []error{u.error, ErrUnusable} }

// lossFlag is set by the library. It is never freed, as any resource that is
// still held keeps the native device alive.
type lossFlag struct{ raised *C.int32_t }

// requestDevice replaces the binding's, whose callback for a lost device fails
// cgo's pointer check. Without a callback, every loss aborts. The device may be nil.
func requestDevice(adapter Adapter) (*wgpu.Device, lossFlag) {
	var feature wgpu.FeatureName
	if adapter.Timestamps {
		feature = wgpu.FeatureNameTimestampQuery
	}
	flag := lossFlag{(*C.int32_t)(C.calloc(1, C.sizeof_int32_t))}
	device := &struct{ ref unsafe.Pointer }{C.requestDevice(*(*unsafe.Pointer)(unsafe.Pointer(adapter.native)),
		C.uint64_t(adapter.Limits.BufferBytes), C.uint64_t(adapter.Limits.StorageBindingBytes), C.uint32_t(feature), flag.raised)}
	if device.ref == nil {
		return nil, flag
	}
	return (*wgpu.Device)(unsafe.Pointer(device)), flag
}

// call runs calls into the binding, which reports success when they lose the
// device. The lock is held.
func (d *Device) call(binding func() error) error {
	if d.lost != nil {
		return d.lost
	}
	err := binding()
	// A pass reports the loss as a mistake in its commands.
	if d.lost == nil && (*d.loss.raised != 0 || err != nil && strings.Contains(err.Error(), "Parent device is lost")) {
		d.lost = ErrLost
	}
	return cmp.Or(d.lost, err)
}

// compile is call for the building of a shader. Some drivers give up on a shader
// in a way that counts as a loss, so all who share the device then get ErrUnusable.
func (d *Device) compile(binding func() error) error {
	if d.lost != nil {
		return d.lost
	}
	err := d.call(binding)
	if err == nil {
		return nil
	}
	if d.lost != nil {
		d.lost = unusable{d.lost}
	}
	return cmp.Or[error](d.lost, unusable{err})
}
