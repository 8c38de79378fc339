#include "device/cuda/driver.h"

#include <dlfcn.h>
#include <string.h>

static photic_status find_call(void *library, const char *name, void *call, photic_error *error) {
    void *symbol = dlsym(library, name);
    memcpy(call, &symbol, sizeof symbol);
    return symbol ? PHOTIC_OK : fail(error, PHOTIC_UNAVAILABLE, "the NVIDIA driver is too old: it lacks %s", name);
}

photic_status driver_open(Driver *driver, photic_error *error) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!library) library = dlopen("libcuda.so", RTLD_NOW | RTLD_NODELETE);
    if (!library) return fail(error, PHOTIC_UNAVAILABLE, "no NVIDIA driver (libcuda.so.1) was found");
#define X(name, suffix, ...) TRY(find_call(library, #name #suffix, (void *)&driver->name, error));
    DRIVER_CALLS(X)
#undef X
    DriverResult result = driver->cuInit(0);
    if (!result) return PHOTIC_OK;
    return fail(error, PHOTIC_UNAVAILABLE, "the NVIDIA driver did not start: %s", driver_message(driver, result));
}

const char *driver_message(const Driver *driver, DriverResult result) {
    const char *text = NULL;
    return driver->cuGetErrorString(result, &text) || !text ? "unknown error" : text;
}
