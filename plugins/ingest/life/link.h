#pragma once

#include "ingest/facts.h"

/* Rebuilds the life of every bug that the facts stored since the last time have a bearing on. */
bool link_bugs(intake *in);
