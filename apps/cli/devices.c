/* photic devices: what can render here, and why the rest cannot. */
#include <stdio.h>

#include "arguments.h"
#include "report.h"

static void print_device(void *user, const photic_device_info *info) {
    (void)user;
    printf("%-6s", info->device == PHOTIC_DEVICE_CUDA ? "cuda" : "cpu");
    if (info->problem)
        printf("unavailable: %s\n", info->problem);
    else if (info->memory_bytes)
        printf("%s, %.1f GiB\n", info->name, (double)info->memory_bytes / (1 << 30));
    else
        printf("%s\n", info->name);
}

static photic_status run_devices(const Arguments *arguments, photic_error *error) {
    if (arguments->operand_count) return refuse(error, "photic devices takes no arguments");
    photic_list_devices(print_device, NULL);
    return PHOTIC_OK;
}

const Command DEVICES_COMMAND = {.name = "devices",
                                 .usage = "",
                                 .summary = "List the devices that can render, and why the others cannot",
                                 .run = run_devices};
