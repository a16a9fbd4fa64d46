/* The store's format. */
#pragma once

/* "kflo", in the file's header. */
#define KF_STORE_APPLICATION_ID 0x6b666c6f

/* Script N takes a store from version N to N + 1. The list ends in NULL. */
extern const char *const kf_store_migrations[];
