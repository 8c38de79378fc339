#include "device/bvh/embree.h"

#include "base/parallel.h"
#include "base/text.h"

photic_status embree_status(RTCDevice device, photic_error *error) {
    enum RTCError code = rtcGetDeviceError(device);
    if (code == RTC_ERROR_NONE) return PHOTIC_OK;
    if (code == RTC_ERROR_CANCELLED) return fail(error, PHOTIC_CANCELLED, "cancelled");
    if (code == RTC_ERROR_OUT_OF_MEMORY) return out_of_memory(error);
    return fail(error, PHOTIC_FAILED, "Embree failed: %s", rtcGetErrorString(code));
}

/* Once Embree has the memory it cannot be refused. */
static bool count_memory(void *memory, ssize_t bytes, bool is_taken) {
    if (is_taken) memory_count_taken(memory, bytes);
    return is_taken || memory_count(memory, bytes);
}

photic_status embree_open(const Host *host, RTCDevice *device, photic_error *error) {
    /* `threads` would cap TBB for the whole process. Reserving the other cores' slots limits only this device. */
    int spare_cores = core_count() - host->threads;
    char settings[64];
    text_format(settings, sizeof settings, "user_threads=%d", spare_cores > 0 ? spare_cores + 1 : 1);
    *device = rtcNewDevice(settings);
    if (!*device) return embree_status(NULL, error);
    rtcSetDeviceMemoryMonitorFunction(*device, count_memory, host->memory);
    return PHOTIC_OK;
}
