/* Refusing a job that cannot keep within its budgets. */
#pragma once
#include "job.h"

/* Under --memory-budget, checks that the shot fits and has the engine plan for it. */
photic_status job_check_memory(Job *job, photic_error *error);

/* For a step before sampling: running out of a budget there is a refusal, not a failure. */
photic_status refuse_past_budget(const Job *job, photic_status status, photic_error *error);
