#include "device/devices.h"

#include "device/cpu/cpu.h"

photic_status devices_open(Host host, const photic_engine_options *options, Devices *devices, photic_error *error) {
    *devices = (Devices){0};
    if (options->device == PHOTIC_DEVICE_CUDA) return fail(error, PHOTIC_UNAVAILABLE, "this build has no CUDA kernels");
    return cpu_device_create(host, options, &devices->cpu, error);
}

void devices_close(Devices *devices) {
    if (devices->cpu) devices->cpu->calls->destroy(devices->cpu);
}

Device *devices_preferred(const Devices *devices) { return devices->cpu; }

photic_status run_image_program(Devices *devices, const ImageProgram *program, photic_error *error) {
    Device *device = devices_preferred(devices);
    if (!device->calls->run_image) device = devices->cpu;
    return device->calls->run_image(device, program, error);
}
