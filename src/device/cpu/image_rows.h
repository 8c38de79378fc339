/* Image kernels on the CPU. image_rows.c is compiled once for each vector width. */
#pragma once
#include "device/image_program.h"

typedef void RunImageRow(const ImageStep *step, uint32_t y);
RunImageRow run_image_row_1, run_image_row_4, run_image_row_8, run_image_row_16;

photic_status run_image_rows(RunImageRow *run_row, const Host *host, const ImageProgram *program, photic_error *error);
