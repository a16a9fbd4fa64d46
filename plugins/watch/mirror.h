/* Which patches a public-inbox mirror has, and their mails as they were sent. */
#pragma once

#include "lib/memory/memory.h"

/*
 * Reads the new commits of each epoch in the list of folders MIRRORS. Afterwards the temporary
 * table `mirrored` has the Message-ID of each of their patches and cover letters.
 */
bool mirrors_scan(kflow_call *call, kf_memory *memory, const json_t *mirrors);
/* Appends that mail to MBOX, if the mirrors that the call may read have it. */
void mirrors_add_mail(kf_memory *memory, const char *message_id, GString *mbox);
