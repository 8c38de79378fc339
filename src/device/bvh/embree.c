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

enum { MATRIX_BYTES = 64, MOST_GEOMETRY_BYTES = 512 };

/* Once Embree has the memory it cannot be refused. Nor can a geometry's own struct: an instance asks for that after its
 * matrix, which it would leak. */
static bool count_memory(void *memory, ssize_t bytes, bool is_taken) {
    bool must_have = is_taken || (bytes > MATRIX_BYTES && bytes <= MOST_GEOMETRY_BYTES);
    if (must_have) memory_count_taken(memory, bytes);
    return must_have || memory_count(memory, bytes);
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
