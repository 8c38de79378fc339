/* Defined in a source file that tools/make_tables.c writes during the build. */
#pragma once
#include "kernel/material_data.h"

extern const KernelTables KERNEL_TABLES;
