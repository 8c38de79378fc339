/* What the flags of a long job ask of one shot, and its checkpoint. */
#pragma once
#include "../job.h"

#define PART_EXTENSION ".photic"
#define SLICE_SECONDS 0.1 /* of sampling, between reports of progress */

typedef struct Request {
    char checkpoint[PATH_MAX]; /* empty for none */
    bool is_shared_name;       /* other shots have the same --checkpoint, so this one's file has a suffix */
    double interval;           /* infinite without a checkpoint */
    bool resumes;
    uint32_t first, count; /* of its range; a count of 0 is the whole image */
} Request;

photic_status request_parse(const Arguments *arguments, Request *request, photic_error *error);
/* Fits it to the job's shot, and checks that its files may be written. */
photic_status request_complete(Request *request, const Job *job, bool is_only_shot, photic_error *error);

/* Gives a new render its range, and takes up a checkpoint that is there or moves it aside. */
photic_status request_begin(const Request *request, Job *job, photic_error *error);
/* Does nothing without a checkpoint. */
photic_status request_save_checkpoint(const Request *request, const Job *job, photic_error *error);
/* Writes the last checkpoint, and the picture or the part. */
photic_status request_finish(const Request *request, Job *job, photic_error *error);

/* Goes on from `hash`, which starts at 0. */
uint64_t hash_text(uint64_t hash, const char *text);
